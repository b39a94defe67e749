#nullable enable
using System;
using Ramus.Interop;
using static Ramus.Interop.Native;

namespace Ramus
{
    [Flags]
    public enum CompileOptions
    {
        None = 0,
        /// <summary>Run in the interpreter, for platforms that refuse executable memory.</summary>
        Interpret = RAMUS_INTERPRET,
        /// <summary>Let the script's top-level mocks stand in for the game.</summary>
        Mocks = RAMUS_MOCKS,
    }

    /// <summary>A script without errors, with all that it imports. Its crowds go on when it is disposed.</summary>
    public sealed unsafe class CompiledScript : IDisposable
    {
        private CompiledScript() { }

        /// <summary>The version of the native library that has been loaded.</summary>
        public static string LibraryVersion => Text.Copy(ramus_version());

        internal ProgramHandle Handle { get; } = new ProgramHandle();

        /// <summary>Compiles a file and what it imports.</summary>
        /// <exception cref="RamusException">It has errors, which the message shows with their lines.</exception>
        public static CompiledScript Compile(string path, CompileOptions options = CompileOptions.None) => Compile(path, null, options);

        /// <summary>The same for scripts that are no files. <paramref name="read"/> gives the text at a path, or null.</summary>
        public static CompiledScript Compile(string path, Func<string, string?>? read, CompileOptions options = CompileOptions.None)
        {
            var script = new CompiledScript();
            IntPtr made;
            fixed (byte* text = Scratch.Own(path ?? throw new ArgumentNullException(nameof(path))))
            {
                using var visit = new Visit(read);
                RamusException.Check(ramus_compile(text, (uint)options, read == null ? null : Visit.Reader, null, &made));
                script.Handle.Own(made);
            }
            return script;
        }

        /// <summary>Takes the address of the symbol of an object file, which must stay loaded.</summary>
        public static CompiledScript FromObject(IntPtr symbol)
        {
            if (symbol == IntPtr.Zero)
            {
                throw new ArgumentNullException(nameof(symbol));
            }
            var script = new CompiledScript();
            IntPtr made;
            RamusException.Check(ramus_program_from_object((void*)symbol, &made));
            script.Handle.Own(made);
            return script;
        }

        public void Dispose() => Handle.Dispose();
    }
}
