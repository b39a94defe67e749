#if !UNITY_5_3_OR_NEWER
using System;

namespace AOT
{
    /// <summary>Stands in for Unity's, which has a compiler make a method's native entry ahead of time.</summary>
    [AttributeUsage(AttributeTargets.Method)]
    internal sealed class MonoPInvokeCallbackAttribute : Attribute
    {
        public MonoPInvokeCallbackAttribute(Type type) => Type = type;

        public Type Type { get; }
    }
}
#endif
