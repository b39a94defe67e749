#nullable enable
using System.Threading;
using Ramus.Glue.V1;

namespace Ramus
{
    /// <summary>A key of a blackboard, or a parameter of a tree. The generated file has one for each.</summary>
    public abstract class Key
    {
        private static int count;

        private protected Key(string name, string type) =>
            (Name, Declaration, Number) = (name, $"{name}: {type}", Interlocked.Increment(ref count) - 1);

        /// <summary>As the script spells it.</summary>
        public string Name { get; }

        internal string Declaration { get; }

        /// <summary>Its place in the arrays where crowds keep what they have looked up.</summary>
        internal int Number { get; }

        public override string ToString() => Declaration;
    }

    /// <inheritdoc/>
    public sealed class Key<T> : Key
    {
        internal Key(string name, string type, Codec<T> codec) : base(name, type) => Codec = codec;

        internal Codec<T> Codec { get; }
    }
}
