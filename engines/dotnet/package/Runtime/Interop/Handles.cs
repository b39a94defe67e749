#nullable enable
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using static Ramus.Interop.Native;

namespace Ramus.Interop
{
    /// <summary>Something of the library's. It is not freed while a call is using it, even if a hook disposes it.</summary>
    internal abstract class Handle : SafeHandle
    {
        protected Handle() : base(IntPtr.Zero, ownsHandle: true) { }

        public override bool IsInvalid => handle == IntPtr.Zero;

        /// <summary>Handles come from calls as plain pointers, so that no marshaller has to make one by reflection.</summary>
        public void Own(IntPtr pointer) => SetHandle(pointer);
    }

    internal sealed class ProgramHandle : Handle
    {
        protected override bool ReleaseHandle()
        {
            ramus_program_free(handle);
            return true;
        }
    }

    internal sealed class RingHandle : Handle
    {
        protected override bool ReleaseHandle()
        {
            ramus_ring_free(handle);
            return true;
        }
    }

    internal sealed class DebuggerHandle : Handle
    {
        protected override bool ReleaseHandle()
        {
            ramus_debugger_free(handle);
            return true;
        }
    }

    internal sealed class CrowdHandle : Handle
    {
        private readonly List<GCHandle> lent = new List<GCHandle>();

        /// <summary>The <c>data</c> of a binding. It is weak, so that a host that holds its crowd can be collected.</summary>
        public IntPtr Lend(object target)
        {
            lent.Add(GCHandle.Alloc(target, GCHandleType.Weak));
            return GCHandle.ToIntPtr(lent[lent.Count - 1]);
        }

        public void TakeBack()
        {
            lent.ForEach(target => target.Free());
            lent.Clear();
        }

        protected override bool ReleaseHandle()
        {
            var freed = ramus_crowd_free(handle) == ramus_status.RAMUS_OK;
            TakeBack();
            return freed;
        }
    }

    internal sealed class PopulationHandle : Handle
    {
        private readonly List<CrowdHandle> crowds = new List<CrowdHandle>();

        /// <summary>The population calls a crowd's bindings, so they must last as long as it does.</summary>
        public void Hold(CrowdHandle crowd)
        {
            var held = false;
            crowd.DangerousAddRef(ref held);
            crowds.Add(crowd);
        }

        protected override bool ReleaseHandle()
        {
            var freed = ramus_population_free(handle) == ramus_status.RAMUS_OK;
            if (freed)
            {
                crowds.ForEach(crowd => crowd.DangerousRelease());
            }
            return freed;
        }
    }

    /// <summary>Keeps a handle from being freed, where no P/Invoke does.</summary>
    internal readonly struct Held : IDisposable
    {
        private readonly SafeHandle handle;

        public Held(SafeHandle handle)
        {
            var held = false;
            handle.DangerousAddRef(ref held);
            this.handle = handle;
        }

        public IntPtr Pointer => handle.DangerousGetHandle();

        public void Dispose() => handle?.DangerousRelease();
    }
}
