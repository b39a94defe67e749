using System;
using System.Collections.Generic;
using System.IO;
using System.Numerics;
using Ramus;
using Ramus.Scripts.Camp;

namespace Example
{
    /// <summary>Three guards and an intruder. Camp.cs comes from <c>ramus build camp.bt --emit csharp -o Camp.cs</c>.</summary>
    internal sealed class Game : IHost
    {
        private const float Frame = 0.05f;
        private const float Speed = 4;

        private static readonly TimeSpan SwingTime = TimeSpan.FromSeconds(0.5);
        private static readonly Entity Intruder = new Entity(100);

        // A guard's entity is its index here.
        private readonly List<Body> bodies = new List<Body>();
        private Vector3 intruder = new Vector3(-14, 0, 0);
        private int health = 100;
        private bool seen;
        private int frame;

        public void Look(HookContext context, TimeSpan elapsed, float range, ref Contact? enemy)
        {
            var body = BodyOf(context.Entity);
            if (enemy == null && Vector3.Distance(body.Position, intruder) < range)
            {
                Say($"{body.Name} sees the intruder");
                (enemy, seen) = (new Contact(Intruder, intruder), true);
            }
        }

        // This task costs nothing while it waits. The game finishes it, in Walk.
        public Status MoveTo(TaskContext task, Vec3 goal)
        {
            BodyOf(task.Entity).Move = (goal, task.Handle);
            return Status.Waiting;
        }

        public Status MoveToAbort(TaskContext task, Vec3 goal)
        {
            BodyOf(task.Entity).Move = null;
            return Status.Failure;
        }

        // This one ticks, and counts the time in its own state.
        public Status Swing(TaskContext task) => Status.Running;

        public Status SwingTick(TaskContext task)
        {
            task.State += (ulong)task.Delta.Ticks;
            return task.State < (ulong)SwingTime.Ticks ? Status.Running : Status.Success;
        }

        private static void Main()
        {
            using var script = CompiledScript.Compile(Path.Combine(AppContext.BaseDirectory, "camp.bt"));
            new Game().Play(script);
        }

        private void Play(CompiledScript script)
        {
            using var all = new Population();
            var guards = all.Add(new Guard(script, this));
            var squad = all.AddSquad();
            foreach (var (name, x) in new[] { ("west", -6), ("middle", 0), ("east", 6) })
            {
                var route = new Vec3List4 { new Vec3(x, 2, 0), new Vec3(x, -2, 0) };
                var agent = guards.Spawn(new Entity((ulong)bodies.Count), route);
                bodies.Add(new Body(name, agent) { Position = route[0] });
                all.Join(agent, squad);
            }

            MailReader reader = Read;
            for (; frame < 180; frame++)
            {
                intruder.X += seen ? 0 : Speed * Frame;
                bodies.ForEach(body => Walk(guards, body));
                all.Tick(Frame);
                all.ReadMail(reader);
                all.Set(squad, Watch.Safe, health <= 0);
                if (frame == 60)
                {
                    // In the middle of the fight, and nobody notices.
                    Say($"saved and loaded: {all.Restore(all.Snapshot())}");
                    Say($"reloaded: {all.Reload(script)}");
                }
            }
            bodies.ForEach(body => Say($"{body.Name} is at {string.Join(" > ", guards.ActivePath(body.Agent))}"));
        }

        private static void Walk(Guard guards, Body body)
        {
            if (body.Move is not var (goal, task))
            {
                return;
            }
            var way = goal - body.Position;
            if (way.Length() > Speed * Frame)
            {
                body.Position += Vector3.Normalize(way) * Speed * Frame;
                return;
            }
            body.Move = null;
            guards.Finish(task, Outcome.Success);
        }

        private void Read(Entity from, Entity to, Message message)
        {
            if (message.Is(out Hit hit))
            {
                health -= hit.Damage;
                Say($"{BodyOf(from).Name} hits the intruder, who has {health} left");
            }
        }

        private Body BodyOf(Entity entity) => bodies[(int)entity.Id];

        private void Say(string line) => Console.WriteLine(FormattableString.Invariant($"{frame * Frame:0.00}s  {line}"));

        private sealed record Body(string Name, AgentId Agent)
        {
            public Vector3 Position { get; set; }

            public (Vector3 Goal, TaskHandle Task)? Move { get; set; }
        }
    }
}
