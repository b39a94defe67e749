#nullable enable
using System;
using Ramus.Interop;
using static Ramus.Interop.Native;

namespace Ramus
{
    /// <summary>What became of the agents in a reload or a restore.</summary>
    public sealed class Carried
    {
        private readonly string summary;

        internal unsafe Carried(ramus_carried raw) =>
            (Restarted, DroppedKeys, summary) = (raw.restarted != 0, (int)raw.dropped_keys, Text.Copy(raw.summary));

        /// <summary>Whether a tree has changed, so that running tasks and timers were dropped and a new pass begins.</summary>
        public bool Restarted { get; }

        /// <summary>How many keys lost their values.</summary>
        public int DroppedKeys { get; }

        /// <summary>The same in words, with a line for each crowd.</summary>
        public override string ToString() => summary;
    }

    /// <summary>A node or a service of a tree.</summary>
    public sealed class NodeInfo
    {
        internal unsafe NodeInfo(ramus_node* raw) => (Index, Name, Label, File, Line) =
            (Text.Keep(raw->index), Text.Keep(raw->name), Text.Keep(raw->label), Text.Keep(raw->file), (int)raw->line);

        /// <summary>Its execution index, such as <c>4</c> or <c>12/3</c>.</summary>
        public string Index { get; }

        /// <summary><c>selector</c>, <c>wait</c>, or the name of a task, a service or a called tree.</summary>
        public string Name { get; }

        /// <summary>Empty if it has none.</summary>
        public string Label { get; }

        public string File { get; }

        public int Line { get; }

        public override string ToString() => $"{Name} [{Index}]";
    }

    /// <summary>Something that a traced agent did.</summary>
    public sealed class TraceEvent
    {
        private readonly string text;

        internal unsafe TraceEvent(ramus_event* raw)
        {
            (Agent, Tick, Time, Kind) = (AgentId.Of(raw->agent), raw->tick, Raw.Span(raw->time), Text.Keep(raw->kind));
            (Node, Reason, text) = (raw->node == null ? null : new NodeInfo(raw->node), Text.Copy(raw->reason), Text.Copy(raw->text));
        }

        public AgentId Agent { get; }

        /// <summary>The crowd's tick, from 1.</summary>
        public ulong Tick { get; }

        /// <summary>The crowd's clock.</summary>
        public TimeSpan Time { get; }

        /// <summary><c>start</c>, <c>finish</c>, <c>abort</c>, <c>write</c> and so on, as in <c>ramus run --format json</c>.</summary>
        public string Kind { get; }

        public NodeInfo? Node { get; }

        /// <summary>Why, in words for people.</summary>
        public string Reason { get; }

        /// <summary>All of it as one line of <c>ramus run</c>.</summary>
        public override string ToString() => text;
    }

    /// <summary>Keeps the last events of traced agents, to be saved as a recording when something has gone wrong.</summary>
    public sealed unsafe class RingRecorder : IDisposable
    {
        /// <summary>It holds so many events, of all agents together.</summary>
        public RingRecorder(int capacity)
        {
            IntPtr made;
            RamusException.Check(ramus_ring_new(capacity >= 0 ? (nuint)capacity : throw new ArgumentOutOfRangeException(nameof(capacity)), &made));
            Handle.Own(made);
        }

        internal RingHandle Handle { get; } = new RingHandle();

        /// <summary>A whole recording, for <c>ramus view</c>. The ring stays as it is.</summary>
        public byte[] Save()
        {
            ramus_bytes bytes;
            RamusException.Check(ramus_ring_save(Handle, &bytes));
            return Raw.Take(bytes);
        }

        public void Dispose() => Handle.Dispose();
    }
}
