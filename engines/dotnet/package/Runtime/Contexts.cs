#nullable enable
using System;
using Ramus.Glue.V1;
using Ramus.Interop;
using static Ramus.Interop.Native;

namespace Ramus
{
    /// <summary>
    /// The agent that a hook is called for. What the hook asks of any agent, also of its own, is done when the tick ends,
    /// and is dropped if that agent or task is gone by then.
    /// </summary>
    public readonly unsafe ref struct HookContext
    {
        private readonly ramus_call* call;
        private readonly ramus_frame* direct;

        internal HookContext(Frame frame)
        {
            call = frame.Call;
            direct = frame.Direct;
        }

        public AgentId Agent => direct == null ? AgentId.Of(call->agent) : new AgentId(*direct->slot, direct->generations[*direct->slot]);

        /// <summary>The script's <c>self</c>.</summary>
        public Entity Entity => new Entity(direct == null ? call->entity : Raw.Load<ulong>(*direct->block + direct->entity_at));

        /// <summary>The agent's clock.</summary>
        public TimeSpan Now => Raw.Span(direct == null ? call->now : direct->clock - Raw.Load<long>(*direct->block + direct->birth_at));

        public void Set<T>(AgentId agent, Key<T> key, T value)
        {
            var scratch = Scratch.Begin();
            RamusException.Check(ramus_call_set(call, agent.Raw, scratch.Text(key.Name), key.Codec.Pack(value, scratch)));
        }

        public void Send<T>(AgentId agent, T message) where T : struct, IMessage<T>
        {
            var name = Message.Pack(message, out var args);
            RamusException.Check(ramus_call_send_with(call, agent.Raw, name, args.values, args.count));
        }

        public void Finish(TaskHandle task, Outcome outcome) => RamusException.Check(ramus_call_finish(call, task.Raw, Raw.Answer(outcome)));

        public void Stop(AgentId agent) => RamusException.Check(ramus_call_stop(call, agent.Raw));

        public void Restart(AgentId agent, bool reset = false) => RamusException.Check(ramus_call_restart(call, agent.Raw, Raw.Flag(reset)));

        public void Remove(AgentId agent) => RamusException.Check(ramus_call_remove(call, agent.Raw));
    }

    /// <summary>The run of a task that a hook is called for.</summary>
    public readonly unsafe ref struct TaskContext
    {
        private readonly ramus_call* call;
        private readonly ramus_frame* direct;

        internal TaskContext(Frame frame)
        {
            call = frame.Call;
            direct = frame.Direct;
        }

        /// <summary>The agent's clock, and the requests that a hook can make.</summary>
        public HookContext Context => new HookContext(new Frame(call, direct));

        public AgentId Agent => Context.Agent;

        /// <summary>The script's <c>self</c>.</summary>
        public Entity Entity => Context.Entity;

        /// <summary>The length of this tick.</summary>
        public TimeSpan Delta => Raw.Span(direct == null ? call->dt : direct->dt);

        /// <summary>Keep it to finish the task later.</summary>
        public TaskHandle Handle => new TaskHandle(Agent, direct == null ? call->task.run : Raw.Load<uint>(direct->bytes + direct->run_at));

        /// <summary>Whether it has been aborted and is winding down.</summary>
        public bool IsAborting => (direct == null ? call->aborting : direct->bytes[direct->aborting_at] & direct->aborting_mask) != 0;

        /// <summary>For the game's own use. It starts as zero for each run, and is saved in snapshots.</summary>
        public ulong State
        {
            get => Raw.Load<ulong>(StatePlace);
            set => Raw.Store(StatePlace, value);
        }

        private byte* StatePlace => direct == null ? (byte*)&call->state : direct->bytes + direct->state_at;
    }
}
