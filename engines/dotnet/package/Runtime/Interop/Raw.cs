#nullable enable
using System;
using System.Runtime.InteropServices;
using static Ramus.Interop.Native;

namespace Ramus.Interop
{
    /// <summary>Between the library's small values and ours.</summary>
    internal static unsafe class Raw
    {
        private const long NanosPerTick = 100;

        public static TimeSpan Span(long nanos) => new TimeSpan(nanos / NanosPerTick);

        /// <summary>Saturates at 292 years, so that TimeSpan.MaxValue still means for ever.</summary>
        public static long Nanos(TimeSpan span) =>
            Math.Clamp(span.Ticks, long.MinValue / NanosPerTick, long.MaxValue / NanosPerTick) * NanosPerTick;

        public static long Nanos(double seconds) => seconds >= 0
            ? (long)Math.Round(Math.Min(seconds, 9e9) * 1e9)
            : throw new ArgumentOutOfRangeException(nameof(seconds), seconds, "a tick lasts zero seconds or more");

        public static byte Flag(bool value) => value ? (byte)1 : (byte)0;

        public static ramus_answer Answer(Outcome outcome) =>
            outcome == Outcome.Success ? ramus_answer.RAMUS_SUCCESS : ramus_answer.RAMUS_FAILURE;

        public static ramus_answer Answer(Status? status) => status switch
        {
            null => ramus_answer.RAMUS_UNCHANGED,
            Status.Running => ramus_answer.RAMUS_RUNNING,
            Status.Waiting => ramus_answer.RAMUS_WAITING,
            Status.Success => ramus_answer.RAMUS_SUCCESS,
            Status.Failure => ramus_answer.RAMUS_FAILURE,
            _ => throw new InvalidOperationException($"a hook answered {status}, which is no Status"),
        };

        /// <summary>Copies the bytes and frees them.</summary>
        public static byte[] Take(ramus_bytes bytes)
        {
            try
            {
                return new ReadOnlySpan<byte>(bytes.data, checked((int)bytes.length)).ToArray();
            }
            finally
            {
                ramus_bytes_free(bytes);
            }
        }

        /// <summary>The library packs values without regard to alignment.</summary>
        public static T Load<T>(byte* from) where T : unmanaged =>
            MemoryMarshal.Read<T>(new ReadOnlySpan<byte>(from, sizeof(T)));

        public static void Store<T>(byte* to, T value) where T : unmanaged =>
            MemoryMarshal.Write(new Span<byte>(to, sizeof(T)), ref value);
    }
}
