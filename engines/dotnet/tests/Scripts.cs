using System;
using System.IO;
using System.Linq;
using System.Runtime.InteropServices;
using System.Text;
using Ramus.Scripts.Yard;

namespace Ramus.Tests
{
    /// <summary>Compiling, reloading, saving and tracing.</summary>
    internal sealed class Scripts : Suite
    {
        public static void Errors_show_their_lines()
        {
            Refused(ErrorKind.Script, "a.bt:1:10", () => CompiledScript.Compile("a.bt", _ => "tree A { Nothing() }"));
            Refused(ErrorKind.Script, "b.bt", () => CompiledScript.Compile("a.bt", path => path == "a.bt" ? "import \"b.bt\"" : null));
            Refused(ErrorKind.Script, "missing.bt", () => CompiledScript.Compile("missing.bt"));
            Throws<FileNotFoundException>(() => CompiledScript.Compile("missing.bt", File.ReadAllText));
        }

        public static void The_manifest_and_the_assembly_have_the_librarys_version()
        {
            Holds($"\"version\": \"{CompiledScript.LibraryVersion}\"", File.ReadAllText("engines/dotnet/package/package.json"));
            Equal(CompiledScript.LibraryVersion, typeof(Crowd).Assembly.GetName().Version.ToString(3));
        }

        public void A_reload_keeps_keys_and_refuses_what_does_not_fit()
        {
            using var all = new Population();
            using var lone = new Worker(Script, Host);
            foreach (var (whole, crowd) in new (Simulation, Worker)[] { (lone, lone), (all, all.Add(new Worker(Script, Host))) })
            {
                var agent = crowd.Spawn(One);
                whole.Tick(1);
                Equal(7, crowd.Get(agent, Unit.Count));
                Equal(false, whole.Reload(Script).Restarted);
                Refused(ErrorKind.Mismatch, "alias", () => whole.Reload(Edited("extern alias: name?", "extern alias: name")));
                Equal(true, whole.Reload(Edited("Work(level,", "Work(2 * level,")).Restarted);
                whole.Tick(1);
                Heard("#1 Work", "#1 WorkAbort", "#1 Work");
                Equal(21, crowd.Get(agent, Unit.Count));
            }
            Equal(true, all.Reload(CompiledScript.Compile("a.bt", _ => "tree Other { idle() }"), Script).Restarted);
            Refused(ErrorKind.Mismatch, "Mood", () => _ = new Ask(Edited("Calm, Angry", "Angry, Calm"), Host));
        }

        public void A_save_brings_back_keys_and_running_tasks()
        {
            using var first = new Population();
            using var second = new Population();
            using var third = new Worker(Script, Host);
            using var fourth = new Worker(Script, Host);
            var (saved, loaded) = (first.Add(new Worker(Script, Host)), second.Add(new Worker(Script, Host)));
            var agent = saved.Spawn(One);
            first.Tick(1);
            Equal(0, second.Restore(first.Snapshot()).DroppedKeys);
            Equal((7, true), (loaded.Get(agent, Unit.Count), loaded.Finish(Host.Last, Outcome.Success)));

            var moved = third.RestoreAgent(saved.SnapshotAgent(agent), out var carried);
            saved.Forget(agent);
            fourth.Restore(third.Snapshot());
            Equal((false, true), (carried.Restarted, fourth.Finish(new TaskHandle(moved, Host.Last.Run), Outcome.Success)));
            Heard("#1 Work");
            Refused(ErrorKind.Snapshot, "", () => fourth.Restore(third.Snapshot().AsSpan(0, 20)));
            Refused(ErrorKind.Snapshot, "", () => fourth.Restore(default));
        }

        public void A_trace_says_why()
        {
            using var all = new Population();
            using var lone = new Worker(Script, Host);
            foreach (var (whole, crowd) in new (Simulation, Worker)[] { (lone, lone), (all, all.Add(new Worker(Script, Host))) })
            {
                var agent = crowd.Spawn(One);
                void Turn(bool go)
                {
                    crowd.Set(agent, Unit.Go, go);
                    whole.Tick(1);
                }
                crowd.Trace(agent);
                Turn(false);
                Equal("selector Work", string.Join(" ", crowd.ActivePath(agent).Select(node => node.Name)));
                Turn(true);
                var abort = whole.TakeEvents().Single(found => found.Kind == "abort");
                Equal((agent, 2ul, TimeSpan.FromSeconds(2), "Work"), (abort.Agent, abort.Tick, abort.Time, abort.Node!.Name));
                Holds("Work(level", File.ReadAllLines(abort.Node.File)[abort.Node.Line - 1]);
                Holds("go = true", abort.Reason);
                Turn(false);
                Holds("\"abort\"", Encoding.UTF8.GetString(whole.TakeRecording()));
                Turn(true);
                using var ring = new RingRecorder(100);
                whole.TakeInto(ring);
                Holds("\"abort\"", Encoding.UTF8.GetString(ring.Save()));
            }
        }

        public static void A_debugger_holds_its_port_until_it_is_disposed()
        {
            using var debugger = new LiveDebugger();
            var address = new Uri($"http://{debugger.Address}");
            Equal((true, false), (address.IsLoopback, debugger.IsPaused));
            Holds($"{address.Port}", Throws<RamusException>(() => _ = new LiveDebugger(address.Port)).Message);
            debugger.Dispose();
            using var next = new LiveDebugger(address.Port);
        }

        public void An_object_file_needs_no_compiler()
        {
            using var script = CompiledScript.FromObject(Symbol());
            using var crowd = new Worker(script, Host);
            crowd.Spawn(One);
            crowd.Tick(1);
            Heard("#1 Work");
        }

        public static void The_first_generated_file_still_works()
        {
            using var script = CompiledScript.Compile("tests/formats/csharp-v1.bt", Options);
            using var crowd = new Version1.Main(script, new Old());
            var agent = crowd.Spawn(One, new Version1.Note(Version1.Mood.Angry));
            crowd.Tick(1);
            crowd.Send(agent, new Version1.Hit(3));
            crowd.Tick(1);
            Equal("[Note { Mood = Angry, Word = old }]", crowd.Get(agent, Version1.Unit.Notes).ToString());
            Equal(5, crowd.Get(agent, Version1.Unit.Count));
        }

        [DllImport("yard_object", EntryPoint = "worker")]
        private static extern IntPtr Symbol();

        private sealed class Old : Version1.IHost
        {
            public Status Keep(TaskContext task, Version1.Note note, ref Version1.NoteList2 notes, ref int count)
            {
                notes.Add(note);
                return Status.Waiting;
            }

            public Status? KeepMessage(TaskContext task, Message message, Version1.Note note, ref Version1.NoteList2 notes, ref int count)
            {
                count += message.Is(out Version1.Hit hit) ? hit.Damage : 0;
                return null;
            }

            public void Look(HookContext context, TimeSpan elapsed, Vec3 at, float range, ref int count) { }

            public void LookEnter(HookContext context, Vec3 at, float range, ref int count) => count = (int)range;

            public float Reach(HookContext context, Entity? of, bool far, TimeSpan time, string? word) => 2;
        }
    }
}
