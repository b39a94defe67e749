#nullable enable
using System;
using Ramus.Interop;
using static Ramus.Interop.Native;

namespace Ramus
{
    /// <summary>Why a call was refused. The numbers are those of <c>ramus_status</c>, and later releases may add more.</summary>
    public enum ErrorKind
    {
        /// <summary>A number is out of range.</summary>
        Range = ramus_status.RAMUS_ERROR_RANGE,
        /// <summary>The crowd or its population is ticking, or in use on another thread.</summary>
        Busy = ramus_status.RAMUS_ERROR_BUSY,
        /// <summary>The script has errors or cannot be read. The message holds the diagnostics.</summary>
        Script = ramus_status.RAMUS_ERROR_SCRIPT,
        StaleAgent = ramus_status.RAMUS_ERROR_STALE_AGENT,
        UnknownName = ramus_status.RAMUS_ERROR_UNKNOWN_NAME,
        WrongType = ramus_status.RAMUS_ERROR_WRONG_TYPE,
        /// <summary>The script does not fit the generated file, or the agents that it is to take on.</summary>
        Mismatch = ramus_status.RAMUS_ERROR_MISMATCH,
        /// <summary>The engine cannot run here, or an object file was built for another runtime.</summary>
        Engine = ramus_status.RAMUS_ERROR_ENGINE,
        /// <summary>A snapshot is cut short, damaged, or from a newer release.</summary>
        Snapshot = ramus_status.RAMUS_ERROR_SNAPSHOT,
        /// <summary>A fault in Ramus itself.</summary>
        Internal = ramus_status.RAMUS_ERROR_INTERNAL,
        TooMany = ramus_status.RAMUS_ERROR_TOO_MANY,
        /// <summary>The crowd is in a population, and this can only be done to the whole.</summary>
        Population = ramus_status.RAMUS_ERROR_POPULATION,
        StaleSquad = ramus_status.RAMUS_ERROR_STALE_SQUAD,
        /// <summary>A hook has thrown for this agent, so it can only be inspected or removed.</summary>
        Faulted = ramus_status.RAMUS_ERROR_FAULTED,
        /// <summary>The debugger cannot listen: its port is taken, or the library was built without it.</summary>
        Debugger = ramus_status.RAMUS_ERROR_DEBUGGER,
    }

    /// <summary>A call that Ramus has refused.</summary>
    public sealed class RamusException : Exception
    {
        internal RamusException(ErrorKind kind, string message) : base(message) => Kind = kind;

        public ErrorKind Kind { get; }

        internal static void Check(ramus_status status)
        {
            if (status != ramus_status.RAMUS_OK)
            {
                throw Of((ErrorKind)status);
            }
        }

        // The library words the first two for C and for Rust.
        private static unsafe RamusException Of(ErrorKind kind) => new RamusException(kind, kind switch
        {
            ErrorKind.Busy => "the crowd or its population is in use, by another thread or by the call that led here; in a hook, use its context",
            ErrorKind.Faulted => "a hook of this agent has thrown; it can only be inspected or removed",
            _ => Text.Copy(ramus_error_message()),
        });
    }
}
