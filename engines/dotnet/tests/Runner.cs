using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;

namespace Ramus.Tests
{
    /// <summary>Runs every public method of every <see cref="Suite"/> on both engines, from the root of the checkout.</summary>
    internal static class Runner
    {
        private static int Main()
        {
            var (passed, failed) = (0, 0);
            var tests =
                from type in typeof(Suite).Assembly.GetTypes()
                where type.IsSubclassOf(typeof(Suite))
                from method in type.GetMethods(BindingFlags.Public | BindingFlags.Instance | BindingFlags.Static | BindingFlags.DeclaredOnly)
                from options in new[] { CompileOptions.None, CompileOptions.Interpret }
                select (type, method, options);
            foreach (var (type, method, options) in tests)
            {
                try
                {
                    Suite.Options = options;
                    method.Invoke(Activator.CreateInstance(type), null);
                    passed++;
                }
                catch (TargetInvocationException failure)
                {
                    Console.WriteLine($"FAILED {method.Name} ({options}): {failure.InnerException}\n");
                    failed++;
                }
            }
            Console.WriteLine($"{passed} passed, {failed} failed");
            return failed == 0 && passed > 0 ? 0 : 1;
        }
    }

    internal abstract class Suite
    {
        protected const string Path = "engines/dotnet/tests/yard.bt";

        public static CompileOptions Options { get; set; }

        protected CompiledScript Script { get; } = CompiledScript.Compile(Path, Options);

        protected Host Host { get; } = new Host();

        protected static Entity One => new Entity(1);

        protected static Entity Two => new Entity(2);

        protected static CompiledScript Edited(string old, string text) =>
            CompiledScript.Compile(Path, path => System.IO.File.ReadAllText(path).Replace(old, text), Options);

        protected static void Equal<T>(T expected, T found)
        {
            if (!EqualityComparer<T>.Default.Equals(expected, found))
            {
                throw new InvalidOperationException($"expected `{expected}`, but found `{found}`");
            }
        }

        protected static void Holds(string part, object text) => Equal(part, text.ToString().Contains(part) ? part : text.ToString());

        protected static T Throws<T>(Action action) where T : Exception
        {
            try
            {
                action();
            }
            catch (T exception)
            {
                return exception;
            }
            throw new InvalidOperationException($"expected a {typeof(T).Name}");
        }

        protected static void Refused(ErrorKind kind, string part, Action action)
        {
            var exception = Throws<RamusException>(action);
            Holds(part, exception.Message);
            Equal(kind, exception.Kind);
        }

        /// <summary>The hooks that have been called since this was last asked.</summary>
        protected void Heard(params string[] calls)
        {
            Equal(string.Join("; ", calls), string.Join("; ", Host.Calls));
            Host.Calls.Clear();
        }
    }
}
