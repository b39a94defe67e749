#nullable enable
using System;
using System.Collections;
using System.Collections.Generic;

namespace Ramus.Glue.V1
{
    /// <summary>A script's list, which holds its elements in itself.</summary>
    public interface IFixedList<T> : IReadOnlyList<T>
    {
        void Add(T item);
    }

    public static class Lists
    {
        public static int Index(int index, int count) => (uint)index < (uint)count
            ? index
            : throw new ArgumentOutOfRangeException(nameof(index), index, $"the list holds {count} values");

        /// <summary>Counts one more element, and gives its index.</summary>
        public static int Grow(ref int count, int capacity) => count < capacity
            ? count++
            : throw new RamusException(ErrorKind.TooMany, $"the list is full: it can hold {capacity} values");

        public static int Hash<TList, T>(TList list) where TList : struct, IFixedList<T>
        {
            var hash = default(HashCode);
            for (var index = 0; index < list.Count; index++)
            {
                hash.Add(list[index]);
            }
            return hash.ToHashCode();
        }
    }

    public struct ListEnumerator<TList, T> : IEnumerator<T> where TList : struct, IFixedList<T>
    {
        // A read-only one would be copied for each element.
        private TList list;
        private int next;

        public ListEnumerator(TList list) => (this.list, next) = (list, 0);

        public T Current => list[next - 1];

        object? IEnumerator.Current => Current;

        public bool MoveNext() => next++ < list.Count;

        public void Reset() => next = 0;

        public readonly void Dispose() { }
    }
}
