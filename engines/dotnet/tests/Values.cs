using System;
using System.Linq;
using Ramus.Scripts.Yard;
using Names = Ramus.Scripts.Names;

namespace Ramus.Tests
{
    internal sealed class Values : Suite
    {
        public void Every_type_of_key_comes_back_as_it_was_set()
        {
            using var crowd = new Worker(Script, Host);
            var agent = crowd.Spawn(One);
            void Keeps<T>(Key<T> key, params T[] values) => Array.ForEach(values, value =>
            {
                crowd.Set(agent, key, value);
                Equal(value, crowd.Get(agent, key));
            });
            Keeps(Unit.Go, true, false);
            Keeps(Unit.Count, int.MinValue, 5);
            Keeps(Unit.Speed, -1.5f);
            Keeps(Unit.Pause, TimeSpan.FromTicks(12345));
            Keeps(Unit.Spot, new Vec3(1, 2, 3), null);
            Keeps(Unit.Word, "门 😀", "", new string('x', 10_000));
            Keeps(Unit.Word, Enumerable.Range(0, 600).Select(number => $"name {number}").ToArray());
            Keeps(Unit.Alias, "", null);
            Keeps(Unit.Foe, new Entity(ulong.MaxValue), null);
            Keeps(Unit.Mood, Mood.安静);
            Keeps(Unit.Contacts, new ContactList4 { new Contact(One), new Contact(Two, 1, Mood.Angry) }, default);
            Keeps(Unit.Plan, new Orders(within: null, about: new Contact(Two)), null);
            Keeps(Worker.Parameters.Level, 3);
        }

        public void Defaults_are_those_of_the_script()
        {
            using var crowd = new Worker(Script, Host);
            var orders = crowd.Get(crowd.Spawn(One), Unit.Orders);
            Equal(Orders.Default, orders);
            Equal(Orders.Default.GetHashCode(), orders.GetHashCode());
            Equal(Orders.Default, new Orders(mood: Mood.Angry));
            Equal("hold \"it\" \\ 门 😀", orders.Word);
            Equal("[[1, ], []]", orders.Grid.ToString());
            Equal(true, new Orders(within: null) != orders);
            Equal("Contact { Who = #1, Threat = 0.5, Mood =  }", new Contact(One).ToString());
        }

        public static void A_list_is_a_value_of_a_fixed_capacity()
        {
            var list = new NameList2 { "a", "b" };
            var copy = list;
            copy[1] = "c";
            Equal("a b a c", string.Join(" ", list.Concat(copy)));
            Equal(false, list == copy);
            Refused(ErrorKind.TooMany, "it can hold 2 values", () => list.Add("c"));
            list.Clear();
            Throws<ArgumentOutOfRangeException>(() => _ = list[0]);
        }

        public void Functions_get_their_arguments_and_give_their_results()
        {
            using var crowd = new Ask(Script, Host);
            var agent = crowd.Spawn(One, 5, Two, last: Two);
            crowd.Spawn(new Entity(3), default, Two);
            crowd.Set(agent, Unit.Go, true);
            crowd.Set(agent, Unit.Count, -4);
            crowd.Set(agent, Unit.Speed, 1.5f);
            crowd.Set(agent, Unit.Pause, TimeSpan.FromSeconds(2));
            crowd.Set(agent, Unit.Spot, new Vec3(1, 2, 3));
            crowd.Set(agent, Unit.Foe, Two);
            crowd.Set(agent, Unit.Mood, Mood.Angry);
            crowd.Set(agent, Unit.Alias, "é");
            crowd.Set(agent, Unit.Contacts, new ContactList4 { new Contact(One), new Contact(Two, 1, Mood.Calm) });
            Equal(null, crowd.Result(agent));
            crowd.Tick(0.5);
            Heard(
                "#1 Mix True -4 1.5 2 (1, 2, 3) #2 Angry", "#1 Pick 2 é", "#1 Log 5 entity(2) 安静 Contact(who: entity(2), threat: 1.0, mood: Calm)",
                "#3 Mix False 0 0 0   Calm", "#3 Pick 0 nobody", "#3 Log 1 none 安静 none");
            crowd.Tick(0.5);
            Equal(Outcome.Success, crowd.Result(agent));
        }

        public void What_is_no_value_is_refused()
        {
            using var crowd = new Ask(Script, Host);
            var agent = crowd.Spawn(One, default, Two);
            Refused(ErrorKind.WrongType, "9 is no variant of Mood", () => crowd.Set(agent, Unit.Mood, (Mood)9));
            Refused(ErrorKind.UnknownName, "level", () => crowd.Get(agent, Worker.Parameters.Level));
            Throws<ArgumentException>(() => crowd.Set(agent, Unit.Word, "a\0b"));
            Throws<ArgumentException>(() => crowd.Set(agent, Unit.Word, "\ud800"));
            Throws<ArgumentNullException>(() => crowd.Get<int>(agent, null!));
            Throws<ArgumentOutOfRangeException>(() => crowd.Tick(double.NaN));
            Refused(ErrorKind.Range, "negative", () => crowd.Tick(TimeSpan.FromSeconds(-1)));
            Host.Mixed = (Mood)9;
            Refused(ErrorKind.WrongType, "9 is no variant of Mood", () => crowd.Tick(1));
        }

        public static void Names_that_clash_reach_the_right_keys()
        {
            using var script = CompiledScript.Compile("engines/dotnet/tests/names.bt", Options);
            using var crowd = new Names.Spawn_(script, new Clashing());
            var agent = crowd.Spawn(One, entity_: Two, @new: Names.Status.Class_);
            crowd.Tick(1);
            Equal(1234, crowd.Get(agent, Names.Key.Key_));
            Equal(0, crowd.Get(agent, Names.Key.Key__));
            Equal(Two, crowd.Get(agent, Names.Spawn_.Parameters.Entity));
            Equal(Names.Status.Class_, crowd.Get(agent, Names.Spawn_.Parameters.New));
            Equal(int.MinValue, Names.Equals_.Default.GetHashCode_);
            Equal(1, Names.Equals_.Default.U20BB7);
        }

        private sealed class Clashing : Names.IHost
        {
            public Status Move(TaskContext task, int task_, int message_, int context_, int @int, ref int @ref)
            {
                @ref = (task_ * 1000) + (message_ * 100) + (context_ * 10) + @int;
                return Status.Running;
            }

            public Status MoveTick(TaskContext task, Names.System @params, Names.Glue @object, Names.Default_ @string, Names.IntList2 _0) => default;
            public Status Log_(TaskContext task) => default;
            public void Event(HookContext context, TimeSpan elapsed, TimeSpan elapsed_, int host, int frame) { }
            public string ToString(HookContext context) => "";
            public Names.Status? IHost_(HookContext context, Names.Status @is) => null;
        }
    }
}
