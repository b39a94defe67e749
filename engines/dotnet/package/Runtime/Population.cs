#nullable enable
using System;
using System.Collections.Generic;
using Ramus.Interop;
using static Ramus.Interop.Native;

namespace Ramus
{
    /// <summary>The crowds of several trees, with their squads and mail. It owns them, and disposes them with itself.</summary>
    public sealed unsafe class Population : Simulation
    {
        private readonly List<Crowd> crowds = new List<Crowd>();
        private ramus_key[] keys = Array.Empty<ramus_key>();

        public Population()
        {
            IntPtr made;
            RamusException.Check(ramus_population_new(&made));
            Handle.Own(made);
        }

        internal PopulationHandle Handle { get; } = new PopulationHandle();

        private protected override Handle Owner => Handle;

        /// <summary>Adds a crowd that has had no agents, and gives it back. Crowds tick in the order in which they are added.</summary>
        public T Add<T>(T crowd) where T : Crowd
        {
            RamusException.Check(ramus_population_add(Handle, crowd.Handle));
            Handle.Hold(crowd.Handle);
            crowds.Add(crowd);
            crowd.Population = this;
            return crowd;
        }

        public Crowd CrowdOf(AgentId agent)
        {
            nuint index;
            RamusException.Check(ramus_population_crowd_of(Handle, agent.Raw, &index));
            return crowds[(int)index];
        }

        /// <summary>Reloads each crowd from the first of the scripts that has its tree. If one cannot be reloaded, none is.</summary>
        public Carried Reload(params CompiledScript[] scripts)
        {
            var (held, programs) = (new Held[scripts.Length], new IntPtr[scripts.Length]);
            using var self = new Held(Handle);
            try
            {
                for (var index = 0; index < scripts.Length; index++)
                {
                    held[index] = new Held(scripts[index].Handle);
                    programs[index] = held[index].Pointer;
                }
                ramus_carried carried;
                fixed (IntPtr* first = programs)
                {
                    Played(ramus_population_reload(Handle, null, first, (nuint)programs.Length, &carried));
                }
                return Report(carried);
            }
            finally
            {
                Array.ForEach(held, one => one.Dispose());
            }
        }

        /// <summary>Makes a squad: a new set of values for the <c>shared</c> keys.</summary>
        public SquadId AddSquad()
        {
            ramus_squad squad;
            RamusException.Check(ramus_squad_add(Handle, &squad));
            return SquadId.Of(squad);
        }

        /// <summary>Ends a squad. Its members leave it.</summary>
        public void RemoveSquad(SquadId squad) => RamusException.Check(ramus_squad_remove(Handle, squad.Raw));

        /// <summary>Moves an agent into a squad. Its observers notice the keys that differ there, and its tokens move with it.</summary>
        public void Join(AgentId agent, SquadId squad) => RamusException.Check(ramus_squad_join(Handle, agent.Raw, squad.Raw));

        /// <summary>Moves an agent back into its crowd's own squad, where it was spawned.</summary>
        public void Leave(AgentId agent) => RamusException.Check(ramus_squad_leave(Handle, agent.Raw));

        /// <summary>Null if the agent is in its crowd's own squad.</summary>
        public SquadId? SquadOf(AgentId agent)
        {
            ramus_squad squad;
            RamusException.Check(ramus_squad_of(Handle, agent.Raw, &squad));
            return SquadId.Of(squad) == default ? null : SquadId.Of(squad);
        }

        /// <summary>Replaces what the list holds with the agents of a squad, in the order in which they tick.</summary>
        public void GetMembers(SquadId squad, List<AgentId> members)
        {
            nuint count;
            RamusException.Check(ramus_squad_members(Handle, squad.Raw, null, 0, &count));
            var room = count;
            var agents = Scratch.Begin().Take<ramus_agent>((int)room);
            RamusException.Check(ramus_squad_members(Handle, squad.Raw, agents, room, &count));
            members.Clear();
            for (nuint index = 0; index < room && index < count; index++)
            {
                members.Add(AgentId.Of(agents[index]));
            }
        }

        /// <summary>Reads a <c>shared</c> key of a squad.</summary>
        public T Get<T>(SquadId squad, Key<T> key)
        {
            ramus_value value;
            RamusException.Check(ramus_squad_get_key(Handle, squad.Raw, Find(key), &value));
            var read = key.Codec.Read(&value);
            // The population owns the value's parts.
            GC.KeepAlive(this);
            return read;
        }

        /// <summary>Writes a <c>shared</c> key of a squad, also of one that has no members yet.</summary>
        public void Set<T>(SquadId squad, Key<T> key, T value)
        {
            var found = Find(key);
            RamusException.Check(ramus_squad_set_key(Handle, squad.Raw, found, key.Codec.Pack(value, Scratch.Begin())));
        }

        private protected override ramus_status RawTick(long nanos) =>
            ramus_population_tick(Handle, null, nanos);

        private protected override ramus_status RawTickInBatches(long nanos, nuint most) =>
            ramus_population_tick_in_batches(Handle, null, nanos, most, Visit.Scheduler);

        private protected override ramus_status RawMail() =>
            ramus_population_mail(Handle, Visit.Mail, null);

        private protected override ramus_status RawLostMessages(ulong* count) =>
            ramus_population_lost_messages(Handle, count);

        private protected override ramus_status RawSnapshot(ramus_bytes* bytes) =>
            ramus_population_snapshot(Handle, bytes);

        private protected override ramus_status RawRestore(byte* data, nuint length, ramus_carried* carried) =>
            ramus_population_restore(Handle, data, length, carried);

        private protected override ramus_status RawTakeEvents() =>
            ramus_population_take_events(Handle, Visit.Event, null);

        private protected override ramus_status RawTakeRecording(ramus_bytes* bytes) =>
            ramus_population_take_recording(Handle, bytes);

        private protected override ramus_status RawTakeInto(RingHandle ring) =>
            ramus_population_take_to_ring(Handle, ring);

        private protected override ramus_status RawReload(CompiledScript script, ramus_carried* carried)
        {
            using var held = new Held(script.Handle);
            var program = held.Pointer;
            return ramus_population_reload(Handle, null, &program, 1, carried);
        }

        private protected override void Free()
        {
            crowds.ForEach(crowd => crowd.Dispose());
            Handle.Dispose();
        }

        private ramus_key Find(Key key)
        {
            ref var known = ref Known(ref keys, key ?? throw new ArgumentNullException(nameof(key)));
            for (var index = 0; known.crowd == 0 && index < crowds.Count; index++)
            {
                var status = crowds[index].Find(key, out known);
                if (status is not (ramus_status.RAMUS_ERROR_UNKNOWN_NAME or ramus_status.RAMUS_ERROR_WRONG_TYPE))
                {
                    RamusException.Check(status);
                }
            }
            return known.crowd != 0 ? known : throw new RamusException(ErrorKind.UnknownName, $"no tree of the population has the key `{key}`");
        }
    }
}
