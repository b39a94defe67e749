using System;
using System.Collections.Generic;
using Ramus.Scripts.Yard;

namespace Ramus.Tests
{
    internal delegate void During(HookContext context, string hook);

    /// <summary>Notes each call.</summary>
    internal sealed class Host : IHost
    {
        public List<string> Calls { get; } = new List<string>();

        public During? During { get; set; }

        public Status Answer { get; set; } = Status.Waiting;

        public Status AbortAnswer { get; set; } = Status.Failure;

        public Mood? Mixed { get; set; } = Mood.安静;

        public TaskHandle Last { get; private set; }

        public void Log(HookContext context, ReadOnlySpan<char> line) => Note(context, "Log", $" {line.ToString()}");

        public Status Work(TaskContext task, int level, ref int count)
        {
            count += level;
            return Started(task, "Work");
        }

        public Status WorkTick(TaskContext task, int level, ref int count) => Ticked(task, "WorkTick");

        public Status WorkAbort(TaskContext task, int level, ref int count) => Aborted(task, "WorkAbort");

        public Status? WorkMessage(TaskContext task, Message message, int level, ref int count)
        {
            Note(task.Context, "WorkMessage", $" {(message.Is(out Hit hit) ? hit.ToString() : message.Name)}");
            return message.Is<Wake>() ? Status.Success : null;
        }

        public Status Obey(TaskContext task, Orders orders, ref ContactList4 contacts)
        {
            contacts.Add(orders.About ?? new Contact(task.Entity));
            return Started(task, "Obey");
        }

        public Status ObeyTick(TaskContext task, Orders orders, ref ContactList4 contacts) => Ticked(task, "ObeyTick");

        public Status ObeyAbort(TaskContext task, Orders orders, ref ContactList4 contacts) => Aborted(task, "ObeyAbort");

        public void SenseEnter(HookContext context, ref Vec3? spot, ref int total) => Note(context, "SenseEnter", $"");

        public void SenseExit(HookContext context, ref Vec3? spot, ref int total) => Note(context, "SenseExit", $"");

        public void Sense(HookContext context, TimeSpan elapsed, ref Vec3? spot, ref int total)
        {
            Note(context, "Sense", $" {elapsed.TotalSeconds} at {context.Now.TotalSeconds}");
            (spot, total) = (spot == null ? new Vec3(1, 2, 3) : default(Vec3?), total + 1);
        }

        public void Hear(HookContext context, TimeSpan elapsed, ref string word)
        {
            Note(context, "Hear", $" {elapsed.TotalSeconds} at {context.Now.TotalSeconds}");
            word += "门";
        }

        public Mood? Mix(HookContext context, bool on, int count, float speed, TimeSpan pause, Vec3? spot, Entity? foe, Mood mood)
        {
            Note(context, "Mix", $" {on} {count} {speed} {pause.TotalSeconds} {spot} {foe} {mood}");
            return Mixed;
        }

        public Contact? Pick(HookContext context, ContactList4 among, string? alias)
        {
            Note(context, "Pick", $" {among.Count} {alias ?? "nobody"}");
            return among.Count == 0 ? default(Contact?) : among[^1];
        }

        public Entity Headquarters(HookContext context) => new Entity(99);

        private Status Started(TaskContext task, string hook)
        {
            Last = task.Handle;
            Note(task.Context, hook, $"");
            return Answer;
        }

        private Status Ticked(TaskContext task, string hook)
        {
            Note(task.Context, hook, $" {++task.State} {task.Delta.TotalSeconds}{(task.IsAborting ? " aborting" : "")}");
            return Answer;
        }

        private Status Aborted(TaskContext task, string hook)
        {
            Note(task.Context, hook, $"");
            return AbortAnswer;
        }

        private void Note(HookContext context, string hook, FormattableString more)
        {
            lock (Calls)
            {
                Calls.Add($"{context.Entity} {hook}{FormattableString.Invariant(more)}");
            }
            During?.Invoke(context, hook);
        }
    }
}
