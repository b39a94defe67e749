using System;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;
using Ramus.Scripts.Yard;

namespace Ramus.Tests
{
    /// <summary>Exceptions, and the lives of handles.</summary>
    internal sealed class Faults : Suite
    {
        private readonly FormatException thrown = new FormatException("the game's own");

        public void An_exception_in_any_hook_faults_its_agent_and_resumes_in_the_caller()
        {
            Host.Answer = Status.Running;
            foreach (var hook in new[] { "SenseEnter", "Sense", "Hear", "Work", "WorkTick", "Obey", "ObeyTick", "Mix", "Pick", "Log" })
            {
                using var crowd = new Busy(Script, Host);
                var (first, second) = (crowd.Spawn(One), crowd.Spawn(Two));
                ThrowIn(hook);
                Host.Calls.Clear();
                Resumes(() => { crowd.Tick(1); crowd.Tick(1); });
                Equal((true, false), (crowd.IsFaulted(first), crowd.IsFaulted(second)));
                Holds($"#1 {hook}", Host.Calls.Last(call => call[1] == '1'));
                Equal('2', Host.Calls[^1][1]);

                Host.Calls.Clear();
                crowd.Tick(1);
                Equal(false, crowd.Get(first, Unit.Go));
                Refused(ErrorKind.Faulted, "has thrown", () => crowd.Set(first, Unit.Go, true));
                crowd.Remove(first);
                Equal("2", string.Concat(Host.Calls.Select(call => call[1]).Distinct()));
            }
        }

        public void Agents_that_only_tick_a_task_go_on_after_one_has_thrown()
        {
            using var crowd = new Worker(Script, Host);
            Array.ForEach(new[] { Two, One, Two }, entity => crowd.Spawn(entity));
            Host.Answer = Status.Running;
            crowd.Tick(1);
            crowd.Tick(1);
            Host.Calls.Clear();
            ThrowIn("WorkTick");
            Resumes(() => crowd.Tick(1));
            crowd.Tick(1);
            Heard("#2 WorkTick 3 1", "#1 WorkTick 3 1", "#2 WorkTick 3 1", "#2 WorkTick 4 1", "#2 WorkTick 4 1");
        }

        public void A_faulted_agent_gives_its_token_back()
        {
            using var all = new Population();
            var crowd = all.Add(new Turns(Script, Host));
            var (first, _) = (crowd.Spawn(One), crowd.Spawn(Two));
            all.Tick(1);
            crowd.Send(first, new Wake());
            ThrowIn("WorkMessage");
            Resumes(() => all.Tick(1));
            all.Tick(1);
            Heard("#1 Work", "#1 WorkMessage Wake", "#2 Work");
        }

        public void It_also_resumes_from_a_removal_a_reload_and_a_batch()
        {
            using var all = new Population();
            var crowd = all.Add(new Worker(Script, Host));
            var (first, _) = (crowd.Spawn(One), crowd.Spawn(One));
            all.Tick(1);
            ThrowIn("WorkAbort");
            Resumes(() => crowd.Remove(first));
            Refused(ErrorKind.StaleAgent, "removed", () => crowd.Pause(first));
            Resumes(() => all.Reload(Edited("Work(level,", "Work(2 * level,")));

            var agents = Enumerable.Range(1, 200).Select(id => crowd.Spawn(new Entity((ulong)id))).ToList();
            ThrowIn("Work");
            Resumes(() => all.TickInBatches(1, 4, (count, tick) => Parallel.For(0, count, tick)));
            Equal(agents[0], agents.Single(crowd.IsFaulted));
            Equal(199, agents.Count(agent => crowd.Get(agent, Unit.Count) == 14));
        }

        public void So_does_one_from_a_reader_or_a_scheduler()
        {
            using var crowd = new Ask(Script, Host);
            var agent = crowd.Spawn(One, default, Two);
            Equal(thrown, Throws<FormatException>(() => crowd.TickInBatches(1, 2, (_, _) => throw thrown)));
            Equal(thrown, Throws<FormatException>(() => crowd.ReadMail((_, _, _) => throw thrown)));
            crowd.Tick(1);
            Equal(Outcome.Success, crowd.Result(agent));
        }

        public void A_hook_cannot_use_its_crowd_but_can_use_another()
        {
            using var crowd = new Worker(Script, Host);
            using var other = new Worker(Script, Host);
            var agent = crowd.Spawn(One);
            other.Spawn(Two);
            Host.During = (_, _) =>
            {
                Host.During = null;
                Refused(ErrorKind.Busy, "in a hook, use its context", () => crowd.Set(agent, Unit.Go, true));
                Refused(ErrorKind.Busy, "in use", () => crowd.Tick(1));
                other.Tick(1);
            };
            crowd.Tick(1);
            Heard("#1 Work", "#2 Work");
        }

        public void What_a_hook_disposes_lasts_until_the_tick_ends()
        {
            var (all, lone) = (new Population(), new Worker(Script, Host));
            foreach (var (whole, crowd) in new (Simulation, Worker)[] { (lone, lone), (all, all.Add(new Worker(Script, Host))) })
            {
                crowd.Spawn(One);
                crowd.Spawn(Two);
                Script.Dispose();
                Host.During = (_, _) =>
                {
                    whole.Dispose();
                    Collect();
                };
                whole.Tick(1);
                Heard("#1 Work", "#2 Work");
                Throws<ObjectDisposedException>(() => whole.Tick(1));
                Throws<ObjectDisposedException>(() => crowd.Spawn(One));
            }
            Throws<ObjectDisposedException>(() => _ = new Worker(Script, Host));
        }

        public void A_host_lives_as_long_as_its_population_and_no_longer()
        {
            WeakReference? host = null;
            // Mono takes whatever is left on a stack for a reference.
            var thread = new Thread(() => host = Abandon());
            thread.Start();
            thread.Join();
            Collect();
            Equal(false, host!.IsAlive);
            Heard("alive");
        }

        private static void Collect()
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }

        [MethodImpl(MethodImplOptions.NoInlining)]
        private WeakReference Abandon()
        {
            var all = new Population();
            var host = Fill(all);
            Collect();
            all.Tick(1);
            return host;
        }

        [MethodImpl(MethodImplOptions.NoInlining)]
        private WeakReference Fill(Population all)
        {
            var host = new Host { During = (_, _) => Host.Calls.Add(all == null ? "" : "alive") };
            all.Add(new Worker(Script, host)).Spawn(One);
            return new WeakReference(host);
        }

        private void ThrowIn(string chosen) => Host.During = (context, hook) =>
        {
            if (hook == chosen && context.Entity == One)
            {
                throw thrown;
            }
        };

        private void Resumes(Action action)
        {
            Equal(thrown, Throws<FormatException>(action));
            Holds("Ramus.Tests.Host.", thrown.StackTrace);
        }
    }
}
