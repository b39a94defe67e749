#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using Ramus.Interop;
using static Ramus.Interop.Native;

// Games check in generated files that call this namespace. So it may grow, but nothing in it may change or go.
namespace Ramus.Glue.V1
{
    /// <summary>Calls the method of the host for a frame's hook. Null changes nothing.</summary>
    public delegate Status? Serve<in THost>(THost host, Frame frame);

    public delegate void Log<in THost>(THost host, HookContext context, ReadOnlySpan<char> line);

    /// <summary>What a host offers a script.</summary>
    public sealed class Bindings<THost> where THost : class
    {
        private readonly List<(string Declaration, Serve<THost> Serve, bool IsDirect)> externs =
            new List<(string, Serve<THost>, bool)>();

        private readonly string[] types;

        /// <summary>The declarations are those of the enums, the structs and the messages.</summary>
        public Bindings(Log<THost> log, params string[] declarations)
        {
            types = declarations;
            externs.Add(("log", ServeLog, false));

            Status? ServeLog(THost host, Frame frame)
            {
                frame.Log(host, log);
                return null;
            }
        }

        /// <summary>The codecs are those of its parameters and its result.</summary>
        public void Add(string declaration, Serve<THost> serve, params Codec[] codecs) =>
            externs.Add((declaration, serve, codecs.Length <= Frame.MostDirectParameters && codecs.All(codec => codec.PackedSize > 0)));

        /// <summary>The declarations are those of the tree's keys and parameters.</summary>
        public Tree Tree(THost host, string name, params string[] declarations) => host == null
            ? throw new ArgumentNullException(nameof(host))
            : new Tree(name, declarations.Concat(types), crowd =>
                externs.Select(bound => (bound.Declaration, (Target)new Bound(crowd, host, bound.Serve), bound.IsDirect)));

        private sealed class Bound : Target
        {
            private readonly THost host;
            private readonly Serve<THost> serve;

            public Bound(Crowd crowd, THost host, Serve<THost> serve) : base(crowd) => (this.host, this.serve) = (host, serve);

            public override Status? Serve(Frame frame) => serve(host, frame);
        }
    }

    /// <summary>All that a crowd is made of, but for its script.</summary>
    public sealed unsafe class Tree
    {
        private readonly string name;
        private readonly string[] expected;
        private readonly Func<Crowd, IEnumerable<(string Declaration, Target Target, bool IsDirect)>> bind;

        internal Tree(string name, IEnumerable<string> expected, Func<Crowd, IEnumerable<(string, Target, bool)>> bind) =>
            (this.name, this.expected, this.bind) = (name, expected.ToArray(), bind);

        /// <summary>Fills the crowd's handle, and gives what the crowd must keep alive.</summary>
        internal Target[] Make(Crowd crowd, CompiledScript script, ulong seed)
        {
            var (externs, scratch) = (bind(crowd).ToArray(), Scratch.Begin());
            var bindings = scratch.Take<ramus_binding>(externs.Length + expected.Length);
            var directs = scratch.Take<ramus_direct_hook>(3 * externs.Length);
            nuint count = 0, directCount = 0;
            foreach (var (declaration, target, isDirect) in externs)
            {
                var text = scratch.Text(declaration);
                bindings[count++] = new ramus_binding { declaration = text, callback = Hooks.CallbackPointer, data = (void*)crowd.Handle.Lend(target) };
                foreach (var hook in isDirect ? DirectHooks(declaration) : Array.Empty<Hook>())
                {
                    var raw = (ramus_hook)hook;
                    directs[directCount++] = new ramus_direct_hook { declaration = text, hook = raw, function = Hooks.DirectPointer(raw) };
                }
            }
            foreach (var declaration in expected)
            {
                bindings[count++] = new ramus_binding { declaration = scratch.Text(declaration) };
            }
            IntPtr made;
            RamusException.Check(ramus_crowd_new(script.Handle, scratch.Text(name), bindings, count, seed, &made));
            crowd.Handle.Own(made);
            RamusException.Check(ramus_crowd_bind_direct(crowd.Handle, directs, directCount));
            return externs.Select(bound => bound.Target).ToArray();
        }

        private static Hook[] DirectHooks(string declaration) => declaration.Split(' ')[0] switch
        {
            "task" => new[] { Hook.Start, Hook.Tick, Hook.Abort },
            "service" => new[] { Hook.Enter, Hook.Tick, Hook.Exit },
            _ => new[] { Hook.Call },
        };
    }

    /// <summary>The arguments for one agent.</summary>
    public unsafe ref struct Arguments
    {
        private readonly Scratch scratch;
        private readonly ramus_argument* values;
        private readonly int most;
        private int count;

        public Arguments(int most)
        {
            scratch = Scratch.Begin();
            values = scratch.Take<ramus_argument>(most);
            (this.most, count) = (most, 0);
        }

        public void Add<T>(Key<T> parameter, OrDefault<T> value)
        {
            if (value.IsGiven)
            {
                values[Lists.Grow(ref count, most)] =
                    new ramus_argument { name = scratch.Text(parameter.Name), value = parameter.Codec.Pack(value.Or(default!), scratch) };
            }
        }

        public readonly AgentId Spawn(Crowd crowd, Entity entity)
        {
            ramus_agent agent;
            RamusException.Check(ramus_crowd_spawn(crowd.Handle, entity.Id, values, (nuint)count, &agent));
            return AgentId.Of(agent);
        }
    }
}
