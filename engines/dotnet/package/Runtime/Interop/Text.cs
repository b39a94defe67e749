#nullable enable
using System;
using System.Text;

namespace Ramus.Interop
{
    /// <summary>Text that comes from the library.</summary>
    internal static unsafe class Text
    {
        private const int MostKept = 1 << 16;

        // Open addressing, and at most half full.
        [ThreadStatic] private static string?[]? kept;
        [ThreadStatic] private static int keptCount;
        [ThreadStatic] private static char[]? buffer;

        public static string Copy(byte* text) => Encoding.UTF8.GetString(text, Length(text));

        public static int Length(byte* text)
        {
            var length = 0;
            while (text[length] != 0)
            {
                length++;
            }
            return length;
        }

        public static Span<char> Decode(byte* text, ref char[]? room)
        {
            var length = Length(text);
            if (room == null || room.Length < length)
            {
                room = new char[Math.Max(256, 2 * length)];
            }
            fixed (char* chars = room)
            {
                return room.AsSpan(0, Encoding.UTF8.GetChars(text, length, chars, room.Length));
            }
        }

        /// <summary>A name, which is allocated only when it is new to this thread.</summary>
        public static string Keep(byte* text)
        {
            var chars = Decode(text, ref buffer);
            var known = Place(kept ??= new string?[256], chars);
            if (known != null)
            {
                return known;
            }
            if (++keptCount > kept.Length / 2)
            {
                Grow(kept);
            }
            return Place(kept, chars) = chars.ToString();
        }

        private static ref string? Place(string?[] table, ReadOnlySpan<char> chars)
        {
            var hash = 0;
            foreach (var character in chars)
            {
                hash = (hash ^ character) * 16777619;
            }
            for (var index = hash ^ (hash >> 15); ; index++)
            {
                ref var place = ref table[index & (table.Length - 1)];
                if (place == null || chars.SequenceEqual(place.AsSpan()))
                {
                    return ref place;
                }
            }
        }

        private static void Grow(string?[] old)
        {
            if (keptCount > MostKept)
            {
                Array.Clear(old, 0, old.Length);
                keptCount = 1;
                return;
            }
            kept = new string?[2 * old.Length];
            foreach (var name in old)
            {
                if (name != null)
                {
                    Place(kept, name.AsSpan()) = name;
                }
            }
        }
    }
}
