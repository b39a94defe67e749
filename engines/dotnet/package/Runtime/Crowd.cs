#nullable enable
using System;
using System.Collections.Generic;
using Ramus.Glue.V1;
using Ramus.Interop;
using static Ramus.Interop.Native;

namespace Ramus
{
    /// <summary>
    /// All agents of one tree. The generated file has a class for each tree, which adds <c>Spawn</c>. Hooks cannot use
    /// their own crowd while they run; they have their context.
    /// </summary>
    public abstract unsafe class Crowd : Simulation
    {
        private ramus_key[] keys = Array.Empty<ramus_key>();

        protected Crowd(CompiledScript script, Tree tree, ulong seed)
        {
            try
            {
                Targets = tree.Make(this, script ?? throw new ArgumentNullException(nameof(script)), seed);
            }
            catch
            {
                Handle.TakeBack();
                Handle.Dispose();
                throw;
            }
        }

        /// <summary>The one that it has been added to.</summary>
        public Population? Population { get; internal set; }

        internal CrowdHandle Handle { get; } = new CrowdHandle();

        /// <summary>The library reaches them only by weak handles.</summary>
        internal Target[] Targets { get; }

        internal Simulation Whole => Population ?? (Simulation)this;

        private protected sealed override Handle Owner => Handle;

        private CrowdHandle Lone => Population == null
            ? Handle
            : throw new RamusException(ErrorKind.Population, "the crowd is in a population, so call this on the population");

        /// <summary>Reads a key or a parameter. For a <c>shared</c> key the agent may be <c>default</c>.</summary>
        public T Get<T>(AgentId agent, Key<T> key)
        {
            ramus_value value;
            RamusException.Check(Find(key, out var found));
            RamusException.Check(ramus_crowd_get_key(Handle, agent.Raw, found, &value));
            var read = key.Codec.Read(&value);
            // The crowd owns the value's parts.
            GC.KeepAlive(this);
            return read;
        }

        /// <summary>Writes a key or a parameter. For a <c>shared</c> key the agent may be <c>default</c>.</summary>
        public void Set<T>(AgentId agent, Key<T> key, T value)
        {
            RamusException.Check(Find(key, out var found));
            RamusException.Check(ramus_crowd_set_key(Handle, agent.Raw, found, key.Codec.Pack(value, Scratch.Begin())));
        }

        /// <summary>Sends a message, which arrives at the start of the agent's next tick.</summary>
        public void Send<T>(AgentId agent, T message) where T : struct, IMessage<T>
        {
            var name = Message.Pack(message, out var args);
            RamusException.Check(ramus_crowd_send_with(Handle, agent.Raw, name, args.values, args.count));
        }

        /// <summary>Finishes a running task, or completes its abort. False if that run is over or its agent is gone.</summary>
        public bool Finish(TaskHandle task, Outcome outcome)
        {
            var status = ramus_crowd_finish(Handle, task.Raw, Raw.Answer(outcome));
            if (status is ramus_status.RAMUS_ERROR_STALE_TASK or ramus_status.RAMUS_ERROR_STALE_AGENT or ramus_status.RAMUS_ERROR_FAULTED)
            {
                return false;
            }
            RamusException.Check(status);
            return true;
        }

        /// <summary>Begins to stop an agent: its tasks are aborted, slow aborts are awaited, and its result is failure.</summary>
        public void Stop(AgentId agent) => RamusException.Check(ramus_crowd_stop(Handle, agent.Raw));

        /// <summary>Stops an agent and starts it again. A reset gives its own keys, variables and cooldowns their first values.</summary>
        public void Restart(AgentId agent, bool reset = false) => RamusException.Check(ramus_crowd_restart(Handle, agent.Raw, Raw.Flag(reset)));

        /// <summary>Aborts an agent's tasks and stops its services at once, and frees its slot.</summary>
        public void Remove(AgentId agent)
        {
            // A hook may dispose the population.
            using var held = Population == null ? default : new Held(Population.Handle);
            Whole.Played(ramus_crowd_remove(Handle, null, agent.Raw));
        }

        /// <summary>Takes an agent out without calling hooks, as when it has moved to another crowd with its tasks running.</summary>
        public void Forget(AgentId agent) => RamusException.Check(ramus_crowd_forget(Handle, agent.Raw));

        /// <summary>Stops an agent's clock. Writes, messages and finished tasks wait until it is resumed.</summary>
        public void Pause(AgentId agent) => RamusException.Check(ramus_crowd_pause(Handle, agent.Raw));

        public void Resume(AgentId agent) => RamusException.Check(ramus_crowd_resume(Handle, agent.Raw));

        /// <summary>Null until the agent's <c>@run_once</c> tree has ended or it has stopped.</summary>
        public Outcome? Result(AgentId agent)
        {
            ramus_answer result;
            RamusException.Check(ramus_crowd_result(Handle, agent.Raw, &result));
            return result == ramus_answer.RAMUS_RUNNING ? null : result == ramus_answer.RAMUS_SUCCESS ? Outcome.Success : Outcome.Failure;
        }

        /// <summary>Whether a hook has thrown for it. It runs no more, and can only be inspected or removed.</summary>
        public bool IsFaulted(AgentId agent)
        {
            byte faulted;
            RamusException.Check(ramus_crowd_is_faulted(Handle, agent.Raw, &faulted));
            return faulted != 0;
        }

        /// <summary>Its active nodes, from the top down.</summary>
        public IReadOnlyList<NodeInfo> ActivePath(AgentId agent)
        {
            var nodes = new List<NodeInfo>();
            using var visit = new Visit(nodes);
            RamusException.Check(ramus_crowd_active_path(Handle, agent.Raw, Visit.Node, null));
            return nodes;
        }

        /// <summary>Turns an agent's trace on or off. Events pile up until they are taken.</summary>
        public void Trace(AgentId agent, bool on = true) => RamusException.Check(ramus_crowd_trace(Handle, agent.Raw, Raw.Flag(on)));

        public byte[] SnapshotAgent(AgentId agent)
        {
            ramus_bytes bytes;
            RamusException.Check(ramus_crowd_snapshot_agent(Handle, agent.Raw, &bytes));
            return Raw.Take(bytes);
        }

        /// <summary>Adds a saved agent under a new id. Putting that id in its task handles renews them.</summary>
        public AgentId RestoreAgent(ReadOnlySpan<byte> snapshot, out Carried carried)
        {
            ramus_agent agent;
            ramus_carried raw;
            fixed (byte* data = snapshot)
            {
                RamusException.Check(ramus_crowd_restore_agent(Handle, data, (nuint)snapshot.Length, &agent, &raw));
            }
            carried = Report(raw);
            return AgentId.Of(agent);
        }

        /// <summary>Looks a key up the first time, and after that remembers it.</summary>
        internal ramus_status Find(Key key, out ramus_key found)
        {
            found = Known(ref keys, key ?? throw new ArgumentNullException(nameof(key)));
            if (found.crowd != 0)
            {
                return ramus_status.RAMUS_OK;
            }
            ramus_key raw = default;
            var status = ramus_crowd_find_key(Handle, Scratch.Begin().Text(key.Declaration), &raw);
            found = Known(ref keys, key) = raw;
            return status;
        }

        private protected sealed override ramus_status RawTick(long nanos) =>
            ramus_crowd_tick(Lone, null, nanos);

        private protected sealed override ramus_status RawTickInBatches(long nanos, nuint most) =>
            ramus_crowd_tick_in_batches(Lone, null, nanos, most, Visit.Scheduler);

        private protected sealed override ramus_status RawMail() =>
            ramus_crowd_mail(Handle, Visit.Mail, null);

        private protected sealed override ramus_status RawLostMessages(ulong* count) =>
            ramus_crowd_lost_messages(Handle, count);

        private protected sealed override ramus_status RawSnapshot(ramus_bytes* bytes) =>
            ramus_crowd_snapshot(Lone, bytes);

        private protected sealed override ramus_status RawRestore(byte* data, nuint length, ramus_carried* carried) =>
            ramus_crowd_restore(Lone, data, length, carried);

        private protected sealed override ramus_status RawTakeEvents() =>
            ramus_crowd_take_events(Lone, Visit.Event, null);

        private protected sealed override ramus_status RawTakeRecording(ramus_bytes* bytes) =>
            ramus_crowd_take_recording(Lone, bytes);

        private protected sealed override ramus_status RawTakeInto(RingHandle ring) =>
            ramus_crowd_take_to_ring(Lone, ring);

        private protected sealed override ramus_status RawReload(CompiledScript script, ramus_carried* carried) =>
            ramus_crowd_reload(Lone, null, script.Handle, carried);

        private protected sealed override void Free() => Handle.Dispose();
    }
}
