#nullable enable
using System;
using Ramus.Interop;
using static Ramus.Interop.Native;

namespace Ramus.Glue.V1
{
    public enum Hook
    {
        Start = ramus_hook.RAMUS_HOOK_START,
        Tick = ramus_hook.RAMUS_HOOK_TICK,
        Abort = ramus_hook.RAMUS_HOOK_ABORT,
        Message = ramus_hook.RAMUS_HOOK_MESSAGE,
        Enter = ramus_hook.RAMUS_HOOK_ENTER,
        Exit = ramus_hook.RAMUS_HOOK_EXIT,
        Call = ramus_hook.RAMUS_HOOK_CALL,
    }

    /// <summary>One call of a hook, whichever of the library's two ways it has come.</summary>
    public readonly unsafe ref struct Frame
    {
        /// <summary>ramus_frame_write has a bit for each.</summary>
        internal const int MostDirectParameters = 32;

        [ThreadStatic] private static char[]? spareLine;

        /// <summary>For a direct hook this has only the hook, the data and the context.</summary>
        internal readonly ramus_call* Call;

        /// <summary>Null unless it is a direct hook.</summary>
        internal readonly ramus_frame* Direct;

        internal Frame(ramus_call* call, ramus_frame* direct)
        {
            Call = call;
            Direct = direct;
        }

        public Hook Hook => (Hook)Call->hook;

        public HookContext Context => new HookContext(this);

        public TaskContext Task => new TaskContext(this);

        public Message Message => new Message(Call->text, Call->message_args, Call->message_arg_count);

        /// <summary>How long a service has run since its last tick.</summary>
        public TimeSpan Elapsed => Raw.Span(Direct == null ? Call->dt : Raw.Load<long>(Direct->bytes + Direct->elapsed_at));

        public T Arg<T>(int index, Codec<T> codec) =>
            Direct == null ? codec.Read(Call->args + index) : codec.Load(Direct->bytes + Direct->arg_at[index]);

        /// <summary>The value of the key of an <c>out</c> parameter.</summary>
        public T Out<T>(int index, Codec<T> codec)
        {
            if (Direct == null)
            {
                return codec.Read(Call->args + index);
            }
            var key = Raw.Load<ushort>(Direct->bytes + Direct->arg_at[index]);
            if (key < Direct->key_count && Direct->key_at[key] + (ulong)codec.PackedSize <= Direct->block_size)
            {
                return codec.Load(*Direct->block + Direct->key_at[key]);
            }
            ramus_packed packed;
            RamusException.Check(ramus_frame_read(Direct, (nuint)index, &packed));
            return codec.Load(packed.bytes);
        }

        /// <summary>Writes that key if the hook has changed its value.</summary>
        public void Update<T>(int index, Codec<T> codec, T old, T value)
        {
            if (!codec.Same(old, value))
            {
                Write(index, codec, value);
            }
        }

        public void Give<T>(Codec<T> codec, T value)
        {
            if (Direct == null)
            {
                RamusException.Check(ramus_call_give(Call, codec.Pack(value, Scratch.Begin())));
                return;
            }
            codec.Store(value, Direct->result->bytes);
        }

        internal void Log<THost>(THost host, Log<THost> log)
        {
            // The hook may tick another crowd, which logs too.
            var room = spareLine;
            spareLine = null;
            log(host, Context, Text.Decode(Call->text, ref room));
            spareLine = room;
        }

        private void Write<T>(int index, Codec<T> codec, T value)
        {
            if (Direct == null)
            {
                RamusException.Check(ramus_call_write(Call, (nuint)index, codec.Pack(value, Scratch.Begin())));
                return;
            }
            var values = stackalloc ramus_packed[index + 1];
            codec.Store(value, values[index].bytes);
            RamusException.Check(ramus_frame_write(Direct, 1u << index, values));
        }
    }
}
