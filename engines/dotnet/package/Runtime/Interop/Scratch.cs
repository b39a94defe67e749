#nullable enable
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Ramus.Interop
{
    /// <summary>One thread's memory for what a call to the library borrows. Such a call must not lead to a hook.</summary>
    internal sealed unsafe class Scratch
    {
        private static readonly UTF8Encoding Strict = new UTF8Encoding(false, throwOnInvalidBytes: true);

        [ThreadStatic] private static Scratch? current;

        // Only the last is taken from. The others stay, since what is being packed may point to them.
        private readonly List<IntPtr> blocks = new List<IntPtr>();
        private byte* block;
        private int size;
        private int used;

        ~Scratch() => blocks.ForEach(Marshal.FreeHGlobal);

        /// <summary>Takes back all that was lent on this thread.</summary>
        public static Scratch Begin()
        {
            var scratch = current ??= new Scratch();
            scratch.used = 0;
            return scratch;
        }

        /// <summary>For text that must outlast a callback.</summary>
        public static byte[] Own(string text) => Strict.GetBytes(WithoutNul(text) + "\0");

        public T* Take<T>(int count) where T : unmanaged
        {
            var bytes = checked((count * sizeof(T)) + 7) & ~7;
            if (bytes > size - used)
            {
                var larger = Math.Max(4096, checked(2 * (size + bytes)));
                blocks.Add(Marshal.AllocHGlobal(larger));
                block = (byte*)blocks[blocks.Count - 1];
                (size, used) = (larger, 0);
            }
            used += bytes;
            return (T*)(block + used - bytes);
        }

        public byte* Text(string text) => Text(WithoutNul(text), out _);

        public byte* Text(string text, out int length)
        {
            var most = Strict.GetMaxByteCount(text.Length);
            var bytes = Take<byte>(most + 1);
            fixed (char* chars = text)
            {
                length = Strict.GetBytes(chars, text.Length, bytes, most);
            }
            bytes[length] = 0;
            return bytes;
        }

        private static string WithoutNul(string text) =>
            text.Contains('\0') ? throw new ArgumentException("a name or a path cannot hold the character U+0000") : text;
    }
}
