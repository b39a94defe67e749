//! Populations of generated trees: their squads are as lone crowds, on any threads, and keep their tokens.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::Duration;

use fastrand::Rng;
use ramus::*;

use crate::game::{Host, TICKS, assert_same, compile};
use crate::generate::script;
use crate::seeds;

const TOKENS: i32 = 2;

/// Scripts with a `@claim`, which now and then talk to their squad.
fn scripts() -> impl Iterator<Item = String> {
    let all = (0..).map(|seed| script(seed, true).extracted).filter(|text| text.contains("@claim"));
    all.map(|text| text.replace("to: self", "to: squad"))
}

struct World {
    all: Population,
    squads: Vec<SquadId>,
    host: Host,
    rng: Rng,
}

impl World {
    /// `place` gives the crowd and the squad of each entity.
    fn new(programs: &[&Program], seed: u64, agents: u64, place: impl Fn(u64) -> (usize, usize)) -> Self {
        let mut all = Population::new();
        let squads: Vec<_> = (0..3).map(|_| all.add_squad()).collect();
        for (index, program) in programs.iter().enumerate() {
            all.add(program.crowd("Main").unwrap().with_seed(seed)).unwrap();
            for entity in (0..agents).filter(|&entity| place(entity).0 == index) {
                let agent = all.spawn("Main", Entity(entity), &[]).unwrap();
                all.join(agent, squads[place(entity).1]).unwrap();
            }
        }
        Self { all, squads, host: Host::default(), rng: Rng::with_seed(seed) }
    }

    /// What the game does before a tick. Gives that tick's length.
    fn meddle(&mut self) -> Duration {
        let Self { all, rng, .. } = self;
        for agent in all.agents().collect::<Vec<_>>() {
            // A faulted agent refuses.
            _ = match rng.u8(..100) {
                0..6 => all.set_by_name(agent, "a", &Value::Bool(rng.bool())),
                6..10 => all.set_by_name(agent, "alarm", &Value::Bool(rng.bool())),
                10..16 => all.send_by_name(agent, "Ping"),
                16 => all.restart(agent, rng.bool()),
                _ => Ok(()),
            };
        }
        self.host.handles.sort_by_key(|handle| handle.agent());
        self.host.handles.extract_if(.., |_| rng.u8(..4) == 0).for_each(|task| _ = all.finish(task, Outcome::Success));
        Duration::from_millis([100, 100, 30, 450][rng.usize(..4)])
    }

    fn play(mut self, mut tick: impl FnMut(&mut Self, Duration)) -> Vec<String> {
        for _ in 0..TICKS {
            let dt = self.meddle();
            tick(&mut self, dt);
            self.host.lines.extend(self.all.take_events().iter().map(|event| format!("{event:?}")));
        }
        self.host.lines
    }

    fn tick(&mut self, dt: Duration) {
        self.all.tick(&mut self.host, dt);
    }
}

/// Hooks of different threads have no order, so this keeps only each agent's own; events follow in theirs.
fn by_entity(mut lines: Vec<String>) -> Vec<String> {
    lines.sort_by_key(|line| line.strip_prefix("Entity(").map(|rest| rest.split(')').next().map(String::from)));
    lines
}

#[test]
fn squads_tick_on_threads_with_the_events_of_one() {
    for (seed, text) in seeds(8).zip(scripts()) {
        let program = compile(&text, if seed % 2 == 0 { Engine::Jit } else { Engine::Interpreter });
        let world = || {
            let mut world = World::new(&[&program; 2], seed, 12, |entity| (entity as usize % 2, entity as usize % 3));
            world
                .all
                .agents()
                .step_by(5)
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|agent| world.all.trace(agent, true).unwrap());
            world
        };
        let threaded = world().play(|world, dt| {
            world.all.tick_in_batches(&mut world.host, dt, 4, |host, split| {
                let mut hosts = vec![Host::default(); 4];
                std::thread::scope(|scope| {
                    let batches = split.batches().zip(&mut hosts);
                    assert_eq!(batches.map(|(batch, host)| scope.spawn(|| batch.tick(host))).count(), 4);
                });
                hosts
                    .into_iter()
                    .for_each(|Host { lines, handles }| _ = (host.lines.extend(lines), host.handles.extend(handles)));
            })
        });
        assert_same(seed, &text, &by_entity(world().play(World::tick)), &by_entity(threaded));
    }
}

/// Each crowd draws its own random numbers, so both worlds start from agents saved from one.
#[test]
fn a_squad_of_several_crowds_is_as_one_of_a_single_crowd() {
    for (seed, text) in seeds(20).zip(scripts()) {
        let program = compile(&text, Engine::Interpreter);
        let play = |crowds: usize| {
            let (model, mut world) =
                (World::new(&[&program], seed, 6, |_| (0, 0)), World::new(&[], seed, 0, |_| (0, 0)));
            for (index, agent) in model.all.agents().enumerate() {
                (index % (6 / crowds) == 0).then(|| world.all.add(program.crowd("Main").unwrap()).unwrap());
                let saved = model.all.crowds()[0].snapshot_agent(agent).unwrap();
                let agent = world.all.restore_agent(&saved).unwrap().0;
                world.all.join(agent, world.squads[index % 2]).unwrap();
            }
            world.play(|world, dt| {
                world.tick(dt);
                world.host.handles.clear();
            })
        };
        assert_same(seed, &text, &play(1), &play(3));
    }
}

#[test]
fn a_population_goes_on_from_a_snapshot_of_any_tick() {
    for (seed, text) in seeds(10).zip(scripts()) {
        let program = compile(&text, Engine::Interpreter);
        let world =
            |agents| World::new(&[&program; 2], seed, agents, |entity| (entity as usize % 2, entity as usize % 3));
        let hopping = world(9).play(|world_now, dt| {
            let stored = postcard::to_stdvec(&world_now.all.snapshot()).unwrap();
            world_now.all = world(0).all;
            world_now.all.restore(&postcard::from_bytes(&stored).unwrap()).unwrap();
            world_now.tick(dt);
        });
        assert_same(seed, &text, &world(9).play(World::tick), &hopping);
    }
}

/// Panics in one of its next hooks.
struct Clumsy<'a>(&'a mut Host, u32);

impl Clumsy<'_> {
    fn stumble(&mut self) {
        self.1 = self.1.wrapping_sub(1);
        (self.1 == 0).then(|| resume_unwind(Box::new(())));
    }
}

impl DynamicHost for Clumsy<'_> {
    fn task(&mut self, call: &Call, task: &Task) -> Status {
        self.stumble();
        self.0.task(call, task)
    }

    fn service(&mut self, _: &Call, _: Duration) {
        self.stumble();
    }

    fn log(&mut self, _: &Context, _: &str) {
        self.stumble();
    }
}

/// The tokens that an agent holds, by its active path: not by the count that the crowd keeps.
fn held(crowd: &Crowd, agent: AgentId) -> i32 {
    let active = crowd.open_parts(agent).unwrap();
    let claims = crowd.schema().parts.iter().filter(|part| part.name == "claim");
    claims.filter(|claim| !crowd.is_faulted(agent) && claim.parent.is_some_and(|node| active.contains(&node))).count()
        as i32
}

#[test]
fn no_token_is_lost_or_made() {
    let mut taken = 0;
    for (seed, (first, second)) in seeds(25).zip(scripts().zip(scripts().skip(1))) {
        let programs = [&first, &second].map(|text| compile(text, Engine::Interpreter));
        let mut world =
            World::new(&[&programs[0], &programs[1]], seed, 8, |entity| (entity as usize % 2, entity as usize % 3));
        let mut saves = (world.all.snapshot(), Vec::new());
        for step in 0..200 {
            let dt = world.meddle();
            let World { all, squads, host, rng } = &mut world;
            let (agent, squad) = (rng.choice(all.agents().collect::<Vec<_>>()), squads[rng.usize(..3)]);
            let (mut host, deed) = (Clumsy(host, rng.u32(1..60)), rng.u8(..24));
            _ = catch_unwind(AssertUnwindSafe(|| match (deed, agent) {
                (0, Some(agent)) => all.remove(&mut host, agent),
                (1, Some(agent)) => all.forget(agent),
                (2..5, Some(agent)) => all.join(agent, squad),
                (5, Some(agent)) => all.leave(agent),
                (6, Some(agent)) => all.crowd(agent)?.snapshot_agent(agent).map(|saved| saves.1.push(saved)),
                (7, _) => saves.1.pop().map_or(Ok(()), |saved| all.restore_agent(&saved).map(drop)),
                (8, _) => all.reload(&mut host, &programs[rng.usize(..2)]).map(drop),
                (9, _) => {
                    saves.0 = all.snapshot();
                    Ok(())
                }
                (10, _) => all.restore(&saves.0).map(drop),
                (11..14, _) => all.spawn("Main", Entity(100 + step), &[]).and_then(|agent| all.join(agent, squad)),
                _ => {
                    all.tick(&mut host, dt);
                    Ok(())
                }
            }))
            .map(Result::unwrap);

            let mut places: Vec<_> =
                squads.iter().map(|&squad| (all.get_shared_by_name(squad, "tokens"), Some(squad), None)).collect();
            places.extend((0..2).map(|index| (all.crowds()[index].get_shared_by_name("tokens"), None, Some(index))));
            for (free, squad, crowd) in places {
                let is_here = |&agent: &AgentId| {
                    all.squad_of(agent) == Ok(squad) && crowd.is_none_or(|crowd| agent.crowd() == crowd)
                };
                let held: i32 = all.agents().filter(is_here).map(|agent| held(all.crowd(agent).unwrap(), agent)).sum();
                assert_eq!(
                    free,
                    Ok(Value::Int(TOKENS - held)),
                    "seed {seed}, step {step}, deed {deed}\n{first}\n{second}"
                );
                taken += held;
            }
        }
    }
    assert!(taken > 1000, "{taken}");
}
