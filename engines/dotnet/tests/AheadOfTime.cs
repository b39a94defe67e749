using System;
using System.Linq;
using System.Reflection;

namespace Ramus.Tests
{
    internal sealed class AheadOfTime : Suite
    {
        /// <summary>IL2CPP makes a native entry only for such a method.</summary>
        public static void Every_callback_is_a_static_method_that_names_its_delegate()
        {
            var callbacks = (
                from type in typeof(Crowd).Assembly.GetTypes()
                where !type.ContainsGenericParameters
                from field in type.GetFields(BindingFlags.Static | BindingFlags.Public | BindingFlags.NonPublic)
                where (field.FieldType.GetElementType() ?? field.FieldType).BaseType == typeof(MulticastDelegate)
                from callback in field.GetValue(null) as Delegate[] ?? new[] { (Delegate)field.GetValue(null) }
                where callback?.GetType().DeclaringType?.Name == "Native"
                select callback).ToList();
            Equal(12, callbacks.Count);
            foreach (var callback in callbacks)
            {
                var mark = callback.Method.CustomAttributes.Single(found => found.AttributeType.FullName == "AOT.MonoPInvokeCallbackAttribute");
                Equal((true, callback.GetType()), (callback.Method.IsStatic, (Type)mark.ConstructorArguments[0].Value));
            }
        }
    }
}
