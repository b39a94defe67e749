#nullable enable
using System;
using System.Runtime.InteropServices;
using AOT;
using Ramus.Glue.V1;
using static Ramus.Interop.Native;

namespace Ramus.Interop
{
    /// <summary>One extern of one crowd, or its <c>log</c>.</summary>
    internal abstract class Target
    {
        protected Target(Crowd crowd) => Crowd = crowd;

        public Crowd Crowd { get; }

        public abstract Status? Serve(Frame frame);
    }

    /// <summary>Where the library calls hooks. No exception leaves these methods.</summary>
    internal static unsafe class Hooks
    {
        // The delegates must live as long as their pointers.
        private static readonly ramus_callback Callback = Serve;
        private static readonly ramus_direct?[] Directs = { Start, Tick, Abort, null, Enter, Exit, Call };

        public static IntPtr CallbackPointer => Marshal.GetFunctionPointerForDelegate(Callback);

        public static IntPtr DirectPointer(ramus_hook hook) => Marshal.GetFunctionPointerForDelegate(Directs[(int)hook]!);

        [MonoPInvokeCallback(typeof(ramus_callback))]
        private static ramus_answer Serve(void* user, ramus_call* call) => Serve(call, null);

        [MonoPInvokeCallback(typeof(ramus_direct))]
        private static ramus_answer Start(ramus_frame* frame) => Serve(frame, ramus_hook.RAMUS_HOOK_START);

        [MonoPInvokeCallback(typeof(ramus_direct))]
        private static ramus_answer Tick(ramus_frame* frame) => Serve(frame, ramus_hook.RAMUS_HOOK_TICK);

        [MonoPInvokeCallback(typeof(ramus_direct))]
        private static ramus_answer Abort(ramus_frame* frame) => Serve(frame, ramus_hook.RAMUS_HOOK_ABORT);

        [MonoPInvokeCallback(typeof(ramus_direct))]
        private static ramus_answer Enter(ramus_frame* frame) => Serve(frame, ramus_hook.RAMUS_HOOK_ENTER);

        [MonoPInvokeCallback(typeof(ramus_direct))]
        private static ramus_answer Exit(ramus_frame* frame) => Serve(frame, ramus_hook.RAMUS_HOOK_EXIT);

        [MonoPInvokeCallback(typeof(ramus_direct))]
        private static ramus_answer Call(ramus_frame* frame) => Serve(frame, ramus_hook.RAMUS_HOOK_CALL);

        private static ramus_answer Serve(ramus_frame* frame, ramus_hook hook)
        {
            var call = new ramus_call { hook = hook, data = frame->data, context = frame->context };
            return Serve(&call, frame);
        }

        private static ramus_answer Serve(ramus_call* call, ramus_frame* frame)
        {
            Target? target = null;
            try
            {
                target = (Target)GCHandle.FromIntPtr((IntPtr)call->data).Target!;
                return Raw.Answer(target.Serve(new Frame(call, frame)));
            }
            catch (Exception exception)
            {
                target?.Crowd.Whole.Note(exception);
                return ramus_answer.RAMUS_FAULT;
            }
        }
    }
}
