#nullable enable
using System;
using static Ramus.Interop.Native;

namespace Ramus
{
    /// <summary>Names an agent of one crowd, or of one population. The default is no agent.</summary>
    [Serializable]
    public readonly struct AgentId : IEquatable<AgentId>
    {
        public AgentId(uint slot, uint generation) => (Slot, Generation) = (slot, generation);

        /// <summary>A small number that no other living agent of the crowd has, fit to index the game's arrays.</summary>
        public uint Slot { get; }

        public uint Generation { get; }

        internal ramus_agent Raw => new ramus_agent { slot = Slot, generation = Generation };

        internal static AgentId Of(ramus_agent raw) => new AgentId(raw.slot, raw.generation);

        public static bool operator ==(AgentId left, AgentId right) => left.Equals(right);
        public static bool operator !=(AgentId left, AgentId right) => !left.Equals(right);
        public bool Equals(AgentId other) => Slot.Equals(other.Slot) && Generation.Equals(other.Generation);
        public override bool Equals(object? obj) => obj is AgentId other && Equals(other);
        public override int GetHashCode() => HashCode.Combine(Slot, Generation);
        public override string ToString() => FormattableString.Invariant($"agent {Slot}.{Generation}");
    }

    /// <summary>Names a squad of one population. The default is no squad.</summary>
    [Serializable]
    public readonly struct SquadId : IEquatable<SquadId>
    {
        public SquadId(uint number, uint generation) => (Number, Generation) = (number, generation);

        /// <summary>A small number that no other squad has now, fit to index the game's arrays.</summary>
        public uint Number { get; }

        public uint Generation { get; }

        internal ramus_squad Raw => new ramus_squad { number = Number, generation = Generation };

        internal static SquadId Of(ramus_squad raw) => new SquadId(raw.number, raw.generation);

        public static bool operator ==(SquadId left, SquadId right) => left.Equals(right);
        public static bool operator !=(SquadId left, SquadId right) => !left.Equals(right);
        public bool Equals(SquadId other) => Number.Equals(other.Number) && Generation.Equals(other.Generation);
        public override bool Equals(object? obj) => obj is SquadId other && Equals(other);
        public override int GetHashCode() => HashCode.Combine(Number, Generation);
        public override string ToString() => FormattableString.Invariant($"squad {Number}.{Generation}");
    }

    /// <summary>Names one run of one task, so that the game can finish it later.</summary>
    [Serializable]
    public readonly struct TaskHandle : IEquatable<TaskHandle>
    {
        public TaskHandle(AgentId agent, uint run) => (Agent, Run) = (agent, run);

        public AgentId Agent { get; }

        public uint Run { get; }

        internal ramus_task Raw => new ramus_task { agent = Agent.Raw, run = Run };

        public static bool operator ==(TaskHandle left, TaskHandle right) => left.Equals(right);
        public static bool operator !=(TaskHandle left, TaskHandle right) => !left.Equals(right);
        public bool Equals(TaskHandle other) => Agent.Equals(other.Agent) && Run.Equals(other.Run);
        public override bool Equals(object? obj) => obj is TaskHandle other && Equals(other);
        public override int GetHashCode() => HashCode.Combine(Agent, Run);
        public override string ToString() => FormattableString.Invariant($"run {Run} of {Agent}");
    }
}
