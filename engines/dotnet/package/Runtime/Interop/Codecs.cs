#nullable enable
using System;
using Ramus.Glue.V1;
using static Ramus.Interop.Native;

namespace Ramus.Interop
{
    internal sealed unsafe class BoolCodec : Codec<bool>
    {
        public BoolCodec() : base(1) { }

        public override bool Same(bool left, bool right) => left == right;
        internal override bool Read(ramus_value* from) => Expect(from, ramus_kind.RAMUS_KIND_BOOL)->boolean != 0;
        internal override void Write(bool value, ramus_value* to, Scratch scratch) => Mark(to, ramus_kind.RAMUS_KIND_BOOL)->boolean = Raw.Flag(value);
        internal override bool Load(byte* from) => *from != 0;
        internal override void Store(bool value, byte* to) => *to = Raw.Flag(value);
    }

    internal sealed unsafe class IntCodec : Codec<int>
    {
        public IntCodec() : base(4) { }

        public override bool Same(int left, int right) => left == right;
        internal override int Read(ramus_value* from) => Expect(from, ramus_kind.RAMUS_KIND_INT)->integer;
        internal override void Write(int value, ramus_value* to, Scratch scratch) => Mark(to, ramus_kind.RAMUS_KIND_INT)->integer = value;
        internal override int Load(byte* from) => Raw.Load<int>(from);
        internal override void Store(int value, byte* to) => Raw.Store(to, value);
    }

    internal sealed unsafe class FloatCodec : Codec<float>
    {
        public FloatCodec() : base(4) { }

        public override bool Same(float left, float right) => left.Equals(right);
        internal override float Read(ramus_value* from) => Expect(from, ramus_kind.RAMUS_KIND_FLOAT)->real;
        internal override void Write(float value, ramus_value* to, Scratch scratch) => Mark(to, ramus_kind.RAMUS_KIND_FLOAT)->real = value;
        internal override float Load(byte* from) => Raw.Load<float>(from);
        internal override void Store(float value, byte* to) => Raw.Store(to, value);
    }

    internal sealed unsafe class DurationCodec : Codec<TimeSpan>
    {
        public DurationCodec() : base(8) { }

        public override bool Same(TimeSpan left, TimeSpan right) => left == right;
        internal override TimeSpan Read(ramus_value* from) => Raw.Span(Expect(from, ramus_kind.RAMUS_KIND_DURATION)->duration);
        internal override void Write(TimeSpan value, ramus_value* to, Scratch scratch) => Mark(to, ramus_kind.RAMUS_KIND_DURATION)->duration = Raw.Nanos(value);
        internal override TimeSpan Load(byte* from) => Raw.Span(Raw.Load<long>(from));
        internal override void Store(TimeSpan value, byte* to) => Raw.Store(to, Raw.Nanos(value));
    }

    internal sealed unsafe class Vec3Codec : Codec<Vec3>
    {
        public Vec3Codec() : base(12) { }

        public override bool Same(Vec3 left, Vec3 right) => left == right;
        internal override Vec3 Read(ramus_value* from) => *(Vec3*)&Expect(from, ramus_kind.RAMUS_KIND_VEC3)->vec3;
        internal override void Write(Vec3 value, ramus_value* to, Scratch scratch) => Mark(to, ramus_kind.RAMUS_KIND_VEC3)->vec3 = *(ramus_vec3*)&value;
        internal override Vec3 Load(byte* from) => Raw.Load<Vec3>(from);
        internal override void Store(Vec3 value, byte* to) => Raw.Store(to, value);
    }

    internal sealed unsafe class EntityCodec : Codec<Entity>
    {
        public EntityCodec() : base(8) { }

        public override bool Same(Entity left, Entity right) => left == right;
        internal override Entity Read(ramus_value* from) => new Entity(Expect(from, ramus_kind.RAMUS_KIND_ENTITY)->entity);
        internal override void Write(Entity value, ramus_value* to, Scratch scratch) => Mark(to, ramus_kind.RAMUS_KIND_ENTITY)->entity = value.Id;
        internal override Entity Load(byte* from) => Raw.Load<Entity>(from);
        internal override void Store(Entity value, byte* to) => Raw.Store(to, value);
    }

    internal sealed unsafe class NameCodec : Codec<string>
    {
        public NameCodec() : base(0) { }

        public override bool Same(string left, string right) => left == right;
        internal override string Read(ramus_value* from) => Text.Keep(Expect(from, ramus_kind.RAMUS_KIND_NAME)->text);
        internal override void Write(string value, ramus_value* to, Scratch scratch) => Mark(to, ramus_kind.RAMUS_KIND_NAME)->text = scratch.Text(value ?? "");
    }

    internal sealed unsafe class OptionalNameCodec : Codec<string?>
    {
        public OptionalNameCodec() : base(0) { }

        public override bool Same(string? left, string? right) => left == right;
        internal override string? Read(ramus_value* from) => from->kind == ramus_kind.RAMUS_KIND_NONE ? null : Codecs.Name.Read(from);

        internal override void Write(string? value, ramus_value* to, Scratch scratch)
        {
            *to = default;
            if (value != null)
            {
                Codecs.Name.Write(value, to, scratch);
            }
        }
    }

    internal sealed unsafe class OptionalCodec<T> : Codec<T?> where T : struct
    {
        private readonly Codec<T> inner;

        public OptionalCodec(Codec<T> inner) : base(inner.PackedSize == 0 ? 0 : 1 + inner.PackedSize) => this.inner = inner;

        public override bool Same(T? left, T? right) =>
            left.HasValue == right.HasValue && (!left.HasValue || inner.Same(left.GetValueOrDefault(), right.GetValueOrDefault()));

        internal override T? Read(ramus_value* from) => from->kind == ramus_kind.RAMUS_KIND_NONE ? default(T?) : inner.Read(from);
        internal override T? Load(byte* from) => *from == 0 ? default(T?) : inner.Load(from + 1);

        internal override void Write(T? value, ramus_value* to, Scratch scratch)
        {
            *to = default;
            if (value.HasValue)
            {
                inner.Write(value.GetValueOrDefault(), to, scratch);
            }
        }

        internal override void Store(T? value, byte* to)
        {
            *to = Raw.Flag(value.HasValue);
            if (value.HasValue)
            {
                inner.Store(value.GetValueOrDefault(), to + 1);
            }
        }
    }

    internal sealed unsafe class EnumCodec<T> : Codec<T> where T : struct
    {
        private readonly Func<int, T> variant;
        private readonly Func<T, int> number;
        private readonly string[] names;

        public EnumCodec(Func<int, T> variant, Func<T, int> number, string[] names) : base(4) =>
            (this.variant, this.number, this.names) = (variant, number, names);

        public override bool Same(T left, T right) => number(left) == number(right);
        internal override T Load(byte* from) => variant(Raw.Load<int>(from));
        internal override void Store(T value, byte* to) => Raw.Store(to, Checked(value));

        internal override T Read(ramus_value* from)
        {
            var index = Array.IndexOf(names, Text.Keep(Expect(from, ramus_kind.RAMUS_KIND_VARIANT)->text));
            return index >= 0 ? variant(index) : throw Misfit();
        }

        internal override void Write(T value, ramus_value* to, Scratch scratch) =>
            Mark(to, ramus_kind.RAMUS_KIND_VARIANT)->text = scratch.Text(names[Checked(value)]);

        private int Checked(T value) => (uint)number(value) < names.Length
            ? number(value)
            : throw new RamusException(ErrorKind.WrongType, $"{value} is no variant of {typeof(T).Name}");
    }

    internal sealed unsafe class StructCodec<T> : Codec<T> where T : struct, IEquatable<T>
    {
        private readonly int count;
        private readonly ReadFields<T> read;
        private readonly WriteFields<T> write;

        public StructCodec(int count, ReadFields<T> read, WriteFields<T> write) : base(0) =>
            (this.count, this.read, this.write) = (count, read, write);

        public override bool Same(T left, T right) => left.Equals(right);

        internal override T Read(ramus_value* from)
        {
            var parts = Expect(from, ramus_kind.RAMUS_KIND_STRUCT)->parts;
            return (int)parts.count == count ? read(new Fields(parts.values, count, null)) : throw Misfit();
        }

        internal override void Write(T value, ramus_value* to, Scratch scratch)
        {
            var values = scratch.Take<ramus_value>(count);
            write(new Fields(values, count, scratch), value);
            Mark(to, ramus_kind.RAMUS_KIND_STRUCT)->parts = new ramus_parts { values = values, count = (nuint)count };
        }
    }

    internal sealed unsafe class ListCodec<TList, T> : Codec<TList> where TList : struct, IFixedList<T>
    {
        private readonly Codec<T> element;

        public ListCodec(Codec<T> element) : base(0) => this.element = element;

        public override bool Same(TList left, TList right)
        {
            var same = left.Count == right.Count;
            for (var index = 0; same && index < left.Count; index++)
            {
                same = element.Same(left[index], right[index]);
            }
            return same;
        }

        internal override TList Read(ramus_value* from)
        {
            var (parts, list) = (Expect(from, ramus_kind.RAMUS_KIND_LIST)->parts, default(TList));
            for (var index = 0; index < (int)parts.count; index++)
            {
                list.Add(element.Read(parts.values + index));
            }
            return list;
        }

        internal override void Write(TList value, ramus_value* to, Scratch scratch)
        {
            var values = scratch.Take<ramus_value>(value.Count);
            for (var index = 0; index < value.Count; index++)
            {
                element.Write(value[index], values + index, scratch);
            }
            Mark(to, ramus_kind.RAMUS_KIND_LIST)->parts = new ramus_parts { values = values, count = (nuint)value.Count };
        }
    }
}
