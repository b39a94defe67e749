#nullable enable
using System;

namespace Ramus
{
    /// <summary>The game's own number for something in its world. Ramus only stores and compares it.</summary>
    [Serializable]
    public readonly struct Entity : IEquatable<Entity>
    {
        public Entity(ulong id) => Id = id;

        public ulong Id { get; }

        public static bool operator ==(Entity left, Entity right) => left.Equals(right);
        public static bool operator !=(Entity left, Entity right) => !left.Equals(right);
        public bool Equals(Entity other) => Id.Equals(other.Id);
        public override bool Equals(object? obj) => obj is Entity other && Equals(other);
        public override int GetHashCode() => HashCode.Combine(Id);
        public override string ToString() => FormattableString.Invariant($"#{Id}");
    }

    /// <summary>A script's <c>vec3</c>.</summary>
    [Serializable]
    public readonly struct Vec3 : IEquatable<Vec3>
    {
        public Vec3(float x, float y, float z) => (X, Y, Z) = (x, y, z);

        public float X { get; }

        public float Y { get; }

        public float Z { get; }

        public static implicit operator Vec3(System.Numerics.Vector3 value) => new Vec3(value.X, value.Y, value.Z);
        public static implicit operator System.Numerics.Vector3(Vec3 value) => new System.Numerics.Vector3(value.X, value.Y, value.Z);
#if UNITY_5_3_OR_NEWER
        public static implicit operator Vec3(UnityEngine.Vector3 value) => new Vec3(value.x, value.y, value.z);
        public static implicit operator UnityEngine.Vector3(Vec3 value) => new UnityEngine.Vector3(value.X, value.Y, value.Z);
#endif

        public static bool operator ==(Vec3 left, Vec3 right) => left.Equals(right);
        public static bool operator !=(Vec3 left, Vec3 right) => !left.Equals(right);
        public bool Equals(Vec3 other) => X.Equals(other.X) && Y.Equals(other.Y) && Z.Equals(other.Z);
        public override bool Equals(object? obj) => obj is Vec3 other && Equals(other);
        public override int GetHashCode() => HashCode.Combine(X, Y, Z);
        public override string ToString() => FormattableString.Invariant($"({X}, {Y}, {Z})");
    }

    /// <summary>An argument that may be left out, to take the script's default. Pass a plain value to give it.</summary>
    public readonly struct OrDefault<T>
    {
        private readonly T value;

        private OrDefault(T value) => (this.value, IsGiven) = (value, true);

        public bool IsGiven { get; }

        public static implicit operator OrDefault<T>(T value) => new OrDefault<T>(value);

        public T Or(T otherwise) => IsGiven ? value : otherwise;
    }

    /// <summary>What a task's hook answers. From an abort, Running and Waiting mean that it takes time.</summary>
    public enum Status
    {
        /// <summary>The task goes on without ticks, and costs nothing until the game finishes it.</summary>
        Waiting,
        /// <summary>The task goes on, and wants a tick in every frame.</summary>
        Running,
        Success,
        Failure,
    }

    /// <summary>How a task or an agent has ended.</summary>
    public enum Outcome
    {
        Failure,
        Success,
    }
}
