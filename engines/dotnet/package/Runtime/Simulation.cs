#nullable enable
using System;
using System.Collections.Generic;
using System.Runtime.ExceptionServices;
using System.Threading;
using Ramus.Interop;
using static Ramus.Interop.Native;

namespace Ramus
{
    /// <summary>Has <paramref name="tick"/> called for each index below <paramref name="count"/>, on any threads, and waits for that.</summary>
    public delegate void Scheduler(int count, Action<int> tick);

    /// <summary>What ticks as a whole: a population, or a crowd that is in none. One thread uses it at a time.</summary>
    public abstract unsafe class Simulation : IDisposable
    {
        private Exception? thrown;
        private Batches? batches;

        private protected Simulation() { }

        private protected abstract Handle Owner { get; }

        /// <summary>How many messages of scripts were lost, as when 256 already waited for one agent.</summary>
        public ulong LostMessages
        {
            get
            {
                ulong count;
                RamusException.Check(RawLostMessages(&count));
                return count;
            }
        }

        /// <summary>
        /// Advances the clock and ticks every agent that has something to do. If a hook throws, its agent is faulted, the
        /// others finish their tick, and the first such exception then resumes here.
        /// </summary>
        public void Tick(double seconds) => Played(RawTick(Raw.Nanos(seconds)));

        /// <inheritdoc cref="Tick(double)"/>
        public void Tick(TimeSpan delta) => Played(RawTick(Raw.Nanos(delta)));

        /// <summary>A tick with the same events, in up to <paramref name="most"/> batches a crowd. Hooks run on the scheduler's threads.</summary>
        public void TickInBatches(double seconds, int most, Scheduler scheduler)
        {
            _ = scheduler ?? throw new ArgumentNullException(nameof(scheduler));
            if (batches?.Scheduler != scheduler)
            {
                batches = new Batches(scheduler);
            }
            using var visit = new Visit(batches);
            Played(RawTickInBatches(Raw.Nanos(seconds), (nuint)Math.Max(most, 1)));
        }

        /// <summary>Reads what scripts sent in the last tick to entities that are no agents. Answer afterwards: this is busy meanwhile.</summary>
        public void ReadMail(MailReader reader)
        {
            using var visit = new Visit(reader ?? throw new ArgumentNullException(nameof(reader)));
            RamusException.Check(RawMail());
        }

        /// <summary>
        /// Swaps in each tree from another script. Agents of a tree that has changed abort their tasks, keep their keys and
        /// begin a new pass. If a tree does not fit the generated file, nothing changes.
        /// </summary>
        public Carried Reload(CompiledScript script)
        {
            ramus_carried carried;
            // A hook may dispose this, which owns the summary.
            using var held = new Held(Owner);
            Played(RawReload(script ?? throw new ArgumentNullException(nameof(script)), &carried));
            return Report(carried);
        }

        /// <summary>Saves everything. The bytes open on every engine and platform, and in every later release.</summary>
        public byte[] Snapshot()
        {
            ramus_bytes bytes;
            RamusException.Check(RawSnapshot(&bytes));
            return Raw.Take(bytes);
        }

        /// <summary>Replaces all agents with those of a snapshot, without calling hooks. The ids that were saved with it are valid.</summary>
        public Carried Restore(ReadOnlySpan<byte> snapshot)
        {
            ramus_carried carried;
            fixed (byte* data = snapshot)
            {
                RamusException.Check(RawRestore(data, (nuint)snapshot.Length, &carried));
            }
            return Report(carried);
        }

        /// <summary>The events of traced agents since they were last taken.</summary>
        public IReadOnlyList<TraceEvent> TakeEvents()
        {
            var events = new List<TraceEvent>();
            using var visit = new Visit(events);
            RamusException.Check(RawTakeEvents());
            return events;
        }

        /// <summary>Takes the same events as the next piece of a recording. The pieces in one file are what <c>ramus view</c> reads.</summary>
        public byte[] TakeRecording()
        {
            ramus_bytes bytes;
            RamusException.Check(RawTakeRecording(&bytes));
            return Raw.Take(bytes);
        }

        /// <summary>Takes the same events into a ring, which drops its oldest to make room.</summary>
        public void TakeInto(RingRecorder ring) => RamusException.Check(RawTakeInto(ring.Handle));

        /// <summary>Frees the agents without calling hooks.</summary>
        public void Dispose()
        {
            Free();
            GC.SuppressFinalize(this);
        }

        internal void Note(Exception exception) => Interlocked.CompareExchange(ref thrown, exception, null);

        /// <summary>Ends a call that runs hooks. Until here this was needed, since the library reaches it only by weak handles.</summary>
        internal void Played(ramus_status status)
        {
            // If it was busy, then what has been thrown belongs to another call.
            if (status != ramus_status.RAMUS_ERROR_BUSY && Interlocked.Exchange(ref thrown, null) is Exception exception)
            {
                ExceptionDispatchInfo.Capture(exception).Throw();
            }
            RamusException.Check(status);
        }

        private protected static ref ramus_key Known(ref ramus_key[] keys, Key key)
        {
            if (key.Number >= keys.Length)
            {
                Array.Resize(ref keys, (2 * key.Number) + 1);
            }
            return ref keys[key.Number];
        }

        private protected Carried Report(ramus_carried raw)
        {
            var carried = new Carried(raw);
            // This owns the summary.
            GC.KeepAlive(this);
            return carried;
        }

        private protected abstract void Free();
        private protected abstract ramus_status RawTick(long nanos);
        private protected abstract ramus_status RawTickInBatches(long nanos, nuint most);
        private protected abstract ramus_status RawMail();
        private protected abstract ramus_status RawLostMessages(ulong* count);
        private protected abstract ramus_status RawReload(CompiledScript script, ramus_carried* carried);
        private protected abstract ramus_status RawSnapshot(ramus_bytes* bytes);
        private protected abstract ramus_status RawRestore(byte* data, nuint length, ramus_carried* carried);
        private protected abstract ramus_status RawTakeEvents();
        private protected abstract ramus_status RawTakeRecording(ramus_bytes* bytes);
        private protected abstract ramus_status RawTakeInto(RingHandle ring);
    }
}
