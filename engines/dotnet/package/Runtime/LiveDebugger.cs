#nullable enable
using System;
using Ramus.Interop;
using static Ramus.Interop.Native;

namespace Ramus
{
    /// <summary>Lets <c>ramus attach</c> look into every crowd and population of this process, until it is disposed or collected.</summary>
    public sealed unsafe class LiveDebugger : IDisposable
    {
        private readonly DebuggerHandle handle = new DebuggerHandle();

        /// <summary>Listens on this port of 127.0.0.1, or on a free one if that is 0.</summary>
        /// <exception cref="RamusException">The port is taken, or the C library was built without the feature <c>live</c>.</exception>
        public LiveDebugger(int port = 0)
        {
            IntPtr made;
            RamusException.Check(ramus_debugger_listen(checked((ushort)port), &made));
            handle.Own(made);
            Address = Text.Copy(ramus_debugger_address(made));
        }

        /// <summary>What to give to <c>ramus attach</c>.</summary>
        public string Address { get; }

        /// <summary>Whether a viewer has paused the game. One that stops the rest of its world meanwhile must go on ticking.</summary>
        public bool IsPaused => ramus_debugger_is_paused(handle) != 0;

        public void Dispose() => handle.Dispose();
    }
}
