using System;
using System.Collections.Generic;
using Ramus.Scripts.Yard;

namespace Ramus.Tests
{
    internal sealed class Allocation : Suite
    {
        public static void The_counter_sees_one_small_object() => Equal(true, Allocated(() => GC.KeepAlive(new object())) > 0);

        public void A_frame_allocates_nothing()
        {
            using var all = new Population();
            var (host, squad, members, mail) = (new Frugal(), all.AddSquad(), new List<AgentId>(), 0);
            var crowd = all.Add(new Busy(Script, host));
            var workers = all.Add(new Worker(Script, host));
            var agent = crowd.Spawn(One);
            all.Join(agent, squad);
            MailReader reader = (_, _, message) => mail += message.Is(out Hit hit) && hit.Marks[0] == "mark" ? 1 : 0;
            Scheduler scheduler = (_, tick) => tick(0);
            void Frame()
            {
                var worker = workers.Spawn(Two, level: 3);
                crowd.Set(agent, Unit.Orders, crowd.Get(agent, Unit.Orders));
                crowd.Set(agent, Unit.Mood, crowd.Get(agent, Unit.Mood));
                all.Set(squad, Unit.Plan, all.Get(squad, Unit.Plan) ?? Orders.Default);
                crowd.Send(agent, new Wake());
                all.Tick(0.1);
                all.ReadMail(reader);
                workers.Finish(host.Last, Outcome.Success);
                workers.Finish(host.Last, Outcome.Success);
                all.TickInBatches(0.1, 2, scheduler);
                all.GetMembers(squad, members);
                workers.Remove(worker);
            }
            // The first ones meet the names, and make room.
            Allocated(Frame);
            (host.Hooks, mail) = (0, 0);
            Equal(0, Allocated(Frame));
            Equal((100, (1 << 9) - 1), (mail, host.Hooks));
        }

        private static long Allocated(Action action)
        {
            var before = GC.GetAllocatedBytesForCurrentThread();
            for (var round = 0; round < 100; round++)
            {
                action();
            }
            return GC.GetAllocatedBytesForCurrentThread() - before;
        }

        private sealed class Frugal : IHost
        {
            /// <summary>A bit for each that has been called.</summary>
            public int Hooks { get; set; }

            public TaskHandle Last { get; private set; }

            public void Log(HookContext context, ReadOnlySpan<char> line) => Note(0, line.Length);

            public Status Work(TaskContext task, int level, ref int count)
            {
                Last = task.Handle;
                return Note(1, Status.Running);
            }

            public Status WorkTick(TaskContext task, int level, ref int count)
            {
                count++;
                task.Context.Set(task.Agent, Unit.Alias, "later");
                task.Context.Send(task.Agent, new Hit(task.Entity, marks: new NameList2 { "mark" }));
                return Note(2, Status.Running);
            }

            public Status? WorkMessage(TaskContext task, Message message, int level, ref int count) =>
                Note(3, message.Is(out Hit hit) && hit.Damage > 5 ? Status.Failure : default(Status?));

            public Status Obey(TaskContext task, Orders orders, ref ContactList4 contacts) => Status.Running;

            public Status ObeyTick(TaskContext task, Orders orders, ref ContactList4 contacts)
            {
                contacts = new ContactList4 { new Contact(task.Entity, ++task.State, orders.Mood) };
                return Note(4, Status.Running);
            }

            public void Sense(HookContext context, TimeSpan elapsed, ref Vec3? spot, ref int total) =>
                spot = Note(5, new Vec3(++total, 0, 0));

            public void Hear(HookContext context, TimeSpan elapsed, ref string word) => word = Note(6, word == "门" ? "wall" : "门");

            public Mood? Mix(HookContext context, bool on, int count, float speed, TimeSpan pause, Vec3? spot, Entity? foe, Mood mood) => Note(7, mood);

            public Contact? Pick(HookContext context, ContactList4 among, string? alias)
            {
                foreach (var contact in among)
                {
                    return Note(8, contact);
                }
                return null;
            }

            public Entity Headquarters(HookContext context) => new Entity(99);

            private T Note<T>(int hook, T result)
            {
                Hooks |= 1 << hook;
                return result;
            }
        }
    }
}
