#nullable enable
using System;
using System.Threading;
using static Ramus.Interop.Native;

namespace Ramus.Interop
{
    /// <summary>Lends the library's batches to a scheduler, which may be careless about when it calls.</summary>
    internal sealed unsafe class Batches
    {
        private const int Open = 1 << 30;

        private readonly Action<int> tick;
        private void* batches;

        // Open while the scheduler runs, plus the number of threads in Tick.
        private int state;

        public Batches(Scheduler scheduler) => (Scheduler, tick) = (scheduler, Tick);

        public Scheduler Scheduler { get; }

        public void Schedule(void* lent, int count)
        {
            batches = lent;
            Interlocked.Add(ref state, Open);
            try
            {
                Scheduler(count, tick);
            }
            finally
            {
                Interlocked.Add(ref state, -Open);
                for (var spin = default(SpinWait); Volatile.Read(ref state) != 0;)
                {
                    spin.SpinOnce();
                }
            }
        }

        private void Tick(int index)
        {
            try
            {
                if (Interlocked.Increment(ref state) < Open)
                {
                    throw new InvalidOperationException("a batch can be ticked only until its scheduler returns");
                }
                RamusException.Check(ramus_batch_tick(batches, (nuint)index, null));
            }
            finally
            {
                Interlocked.Decrement(ref state);
            }
        }
    }
}
