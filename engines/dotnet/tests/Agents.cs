using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;
using Ramus.Scripts.Yard;

namespace Ramus.Tests
{
    internal sealed class Agents : Suite
    {
        public void A_task_is_the_same_through_a_direct_hook_and_through_a_callback()
        {
            foreach (var task in new[] { "Work", "Obey" })
            {
                using var crowd = new Worker(Script, Host);
                var agent = crowd.Spawn(One);
                crowd.Set(agent, Unit.Go, task == "Obey");
                (Host.Answer, Host.AbortAnswer) = (Status.Running, Status.Running);
                crowd.Tick(0.5);
                Heard($"#1 {task}", $"#1 {task}Tick 1 0.5");
                Equal(agent, Host.Last.Agent);
                Equal(task == "Work" ? (7, 0) : (0, 1), (crowd.Get(agent, Unit.Count), crowd.Get(agent, Unit.Contacts).Count));
                crowd.Stop(agent);
                crowd.Tick(0.25);
                Heard($"#1 {task}Abort", $"#1 {task}Tick 2 0.25 aborting");
                Equal(true, crowd.Finish(Host.Last, Outcome.Success));
                crowd.Tick(0.25);
                Equal(Outcome.Failure, crowd.Result(agent));
                Equal(false, crowd.Finish(Host.Last, Outcome.Success));
            }
        }

        public void Services_write_keys_on_their_agents_clock()
        {
            using var crowd = new Scout(Script, Host);
            crowd.Tick(10);
            var agent = crowd.Spawn(One);
            crowd.Tick(0);
            crowd.Pause(agent);
            crowd.Tick(5);
            crowd.Resume(agent);
            Host.Calls.Clear();
            var (total, word) = (crowd.Get(default, Unit.Total), crowd.Get(agent, Unit.Word));
            crowd.Tick(1);
            Heard("#1 Sense 1 at 1", "#1 Hear 1 at 1");
            Equal((total + 1, word + "门"), (crowd.Get(default, Unit.Total), crowd.Get(agent, Unit.Word)));
            Equal(total % 2 == 0 ? new Vec3(1, 2, 3) : default(Vec3?), crowd.Get(agent, Unit.Spot));
            crowd.Remove(agent);
            Heard("#1 SenseExit");
            Refused(ErrorKind.StaleAgent, "removed", () => crowd.Get(agent, Unit.Word));
        }

        public void Messages_reach_tasks_and_mail_reaches_the_game()
        {
            using var all = new Population();
            var (workers, askers) = (all.Add(new Worker(Script, Host)), all.Add(new Ask(Script, Host)));
            var worker = workers.Spawn(One);
            all.Tick(1);
            workers.Send(worker, new Hit(Two, marks: new NameList2 { "门" }));
            workers.Send(worker, new Wake());
            all.Tick(1);
            Equal("#1 WorkMessage Hit { By = #2, Damage = 1, Marks = [门] }; #1 WorkMessage Wake", string.Join("; ", Host.Calls.Skip(1).Take(2)));
            askers.Spawn(Two, default, new Entity(9));
            all.Tick(1);
            foreach (var reader in new Simulation[] { all, askers })
            {
                var mail = new List<string>();
                reader.ReadMail((from, to, message) => mail.Add($"{from} {to} {(message.Is(out Hit hit) ? hit.ToString() : message.Name)}"));
                Equal("#2 #9 Hit { By = #2, Damage = 3, Marks = [a, 门] }; #2 #9 Wake", string.Join("; ", mail));
                Equal(0ul, reader.LostMessages);
            }
        }

        public void What_a_hook_asks_for_is_done_when_the_tick_ends()
        {
            using var crowd = new Worker(Script, Host);
            var agents = Enumerable.Range(1, 6).Select(id => crowd.Spawn(new Entity((ulong)id))).ToArray();
            crowd.Tick(1);
            var last = Host.Last;
            crowd.Spawn(new Entity(7));
            Host.During = (context, _) =>
            {
                Host.During = null;
                context.Set(agents[0], Unit.Go, true);
                context.Send(agents[1], new Hit(context.Entity));
                context.Stop(agents[2]);
                context.Restart(agents[3]);
                context.Remove(agents[4]);
                context.Finish(last, Outcome.Success);
            };
            Host.Calls.Clear();
            crowd.Tick(1);
            Heard("#7 Work", "#5 WorkAbort");
            crowd.Tick(1);
            crowd.Tick(1);
            Equal(
                "#1 Obey; #1 WorkAbort; #2 WorkMessage Hit { By = #7, Damage = 1, Marks = [] }; #3 WorkAbort; #4 Work; #4 WorkAbort; #6 Work",
                string.Join("; ", Host.Calls.OrderBy(call => call, StringComparer.Ordinal)));
            crowd.Restart(agents[2], reset: true);
            crowd.Tick(1);
            Equal(null, crowd.Result(agents[2]));
        }

        public void Squads_have_their_own_keys_and_tokens()
        {
            using var all = new Population();
            all.Add(new Scout(Script, Host));
            var crowd = all.Add(new Turns(Script, Host));
            var (first, second, squad, members) = (crowd.Spawn(One), crowd.Spawn(Two), all.AddSquad(), new List<AgentId>());
            all.Set(squad, Unit.Plan, Orders.Default);
            all.Join(first, squad);
            all.Join(second, squad);
            all.Tick(1);
            Heard("#1 Work");
            Equal((0, Orders.Default), (all.Get(squad, Base.Tokens), crowd.Get(second, Unit.Plan)));
            all.Leave(second);
            all.Tick(1);
            Heard("#2 Work");
            all.GetMembers(squad, members);
            Equal((first, squad, null), (members.Single(), all.SquadOf(first), all.SquadOf(second)));
            Equal(crowd, all.CrowdOf(first));
            Refused(ErrorKind.Population, "call this on the population", () => crowd.Tick(1));
            Refused(ErrorKind.UnknownName, "level: int", () => all.Get(squad, Worker.Parameters.Level));
            all.RemoveSquad(squad);
            Refused(ErrorKind.StaleSquad, "squad", () => all.Join(first, squad));
        }

        public void Batches_tick_on_the_games_threads()
        {
            using var all = new Population();
            using var lone = new Worker(Script, Host);
            foreach (var (whole, crowd) in new (Simulation, Worker)[] { (lone, lone), (all, all.Add(new Worker(Script, Host))) })
            {
                var (agents, batches) = (Enumerable.Range(0, 256).Select(id => crowd.Spawn(One, id)).ToList(), 0);
                Action<int>? kept = null;
                whole.TickInBatches(1, 4, (count, tick) => Parallel.For(0, batches = count, kept = tick));
                Equal(4, batches);
                agents.ForEach(agent => Equal((int)agent.Slot, crowd.Get(agent, Unit.Count)));
                Throws<InvalidOperationException>(() => kept!(0));
            }
        }
    }
}
