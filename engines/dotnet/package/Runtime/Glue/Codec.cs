#nullable enable
using System;
using Ramus.Interop;
using static Ramus.Interop.Native;

namespace Ramus.Glue.V1
{
    /// <summary>Moves the values of one type to the library and back.</summary>
    public abstract class Codec
    {
        private protected Codec(int packedSize) => PackedSize = packedSize;

        /// <summary>Zero for the types that a direct hook cannot have.</summary>
        internal int PackedSize { get; }
    }

    /// <inheritdoc/>
    public abstract unsafe class Codec<T> : Codec
    {
        private protected Codec(int packedSize) : base(packedSize) { }

        public abstract bool Same(T left, T right);

        public Key<T> Key(string name, string type) => new Key<T>(name, type, this);

        internal abstract T Read(ramus_value* from);
        internal abstract void Write(T value, ramus_value* to, Scratch scratch);
        internal virtual T Load(byte* from) => throw Misfit();
        internal virtual void Store(T value, byte* to) => throw Misfit();

        internal ramus_value Pack(T value, Scratch scratch)
        {
            ramus_value packed = default;
            Write(value, &packed, scratch);
            return packed;
        }

        private protected static ramus_payload* Expect(ramus_value* value, ramus_kind kind) =>
            value->kind == kind ? &value->@as : throw Misfit();

        private protected static ramus_payload* Mark(ramus_value* value, ramus_kind kind)
        {
            value->kind = kind;
            return &value->@as;
        }

        private protected static RamusException Misfit() =>
            new RamusException(ErrorKind.WrongType, $"the script's value is no {typeof(T).Name}; is that type from another script?");
    }

    public delegate T ReadFields<T>(Fields fields);

    public delegate void WriteFields<T>(Fields fields, T value);

    /// <summary>The fields of a struct, in the order of its declaration.</summary>
    public readonly unsafe ref struct Fields
    {
        private readonly ramus_value* values;
        private readonly int count;
        private readonly Scratch? scratch;

        internal Fields(ramus_value* values, int count, Scratch? scratch)
        {
            this.values = values;
            (this.count, this.scratch) = (count, scratch);
        }

        public T Get<T>(int index, Codec<T> codec) => codec.Read(values + Lists.Index(index, count));

        public void Set<T>(int index, Codec<T> codec, T value) => codec.Write(value, values + Lists.Index(index, count), scratch!);
    }

    public static class Codecs
    {
        public static Codec<bool> Bool { get; } = new BoolCodec();
        public static Codec<int> Whole { get; } = new IntCodec();
        public static Codec<float> Real { get; } = new FloatCodec();
        public static Codec<TimeSpan> Duration { get; } = new DurationCodec();
        public static Codec<Vec3> Vec3 { get; } = new Vec3Codec();
        public static Codec<Entity> Entity { get; } = new EntityCodec();
        public static Codec<string> Name { get; } = new NameCodec();
        public static Codec<string?> OptionalName { get; } = new OptionalNameCodec();

        public static Codec<T?> Optional<T>(Codec<T> inner) where T : struct => new OptionalCodec<T>(inner);

        public static Codec<T> Enum<T>(Func<int, T> variant, Func<T, int> number, params string[] names) where T : struct =>
            new EnumCodec<T>(variant, number, names);

        public static Codec<T> Struct<T>(int count, ReadFields<T> read, WriteFields<T> write) where T : struct, IEquatable<T> =>
            new StructCodec<T>(count, read, write);

        public static Codec<TList> List<TList, T>(Codec<T> element) where TList : struct, IFixedList<T> =>
            new ListCodec<TList, T>(element);
    }

    /// <summary>A message of a script.</summary>
    public interface IMessage<T> where T : struct, IMessage<T>
    {
        string Name { get; }

        /// <summary>Null if it has no parameters.</summary>
        Codec<T>? Codec { get; }
    }
}
