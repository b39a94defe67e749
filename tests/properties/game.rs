//! A game that does seeded random things to a crowd, and writes down all that it is told.

use std::time::Duration;

use fastrand::Rng;
use ramus::*;

pub const TICKS: u64 = 60;

/// It keeps nothing for itself: its choices follow from the agent's clock and the task's state.
#[derive(Clone, Default)]
pub struct Host {
    pub lines: Vec<String>,
    pub handles: Vec<TaskHandle>,
}

impl Host {
    fn note(&mut self, call: &Call, detail: impl std::fmt::Debug) {
        let args: Vec<_> = call.args().collect();
        self.log(call, &format!("{:?} {} {args:?} {detail:?}", call.hook(), call.name()));
    }
}

fn dice(call: &Call, salt: u64) -> Rng {
    Rng::with_seed(call.now().as_millis() as u64 * 1000 + call.entity().0 * 100 + salt)
}

impl DynamicHost for Host {
    fn task(&mut self, call: &Call, task: &Task) -> Status {
        self.note(call, (task.state(), task.aborting()));
        task.set_state(task.state() + 1);
        let mut dice = dice(call, task.state());
        if dice.u8(..4) == 0 && call.name() == "Job" {
            call.set_out("key", &Value::Bool(dice.bool())).unwrap();
        }
        if dice.u8(..8) == 0 {
            call.send_by_name(call.agent(), "Ping").unwrap();
        }
        let status =
            [Status::Success, Status::Failure, Status::Running, Status::Running, Status::Waiting][dice.usize(..5)];
        self.handles.extend((status == Status::Waiting).then(|| task.handle()));
        status
    }

    fn message(&mut self, call: &Call, task: &Task, message: &str) -> Option<Status> {
        self.note(call, message);
        task.state().is_multiple_of(2).then_some(Status::Success)
    }

    fn service(&mut self, call: &Call, dt: Duration) {
        self.note(call, dt);
        call.set_out("x", &Value::Float(dice(call, 50).f32() * 2.0)).unwrap();
    }

    fn function(&mut self, call: &Call) {
        self.note(call, ());
        call.give(&Value::Float(dice(call, 60).f32())).unwrap();
    }

    fn log(&mut self, cx: &Context, line: &str) {
        self.lines.push(format!("{:?} {:?} {line}", cx.entity(), cx.now()));
    }
}

pub fn compile(script: &str, engine: Engine) -> Program {
    Compiler::new().engine(engine).compile(&[("main.bt", script)][..], "main.bt").unwrap()
}

pub struct Game {
    pub crowd: Crowd,
    pub host: Host,
    pub agents: Vec<AgentId>,
    pub rng: Rng,
}

impl Game {
    pub fn new(program: &Program, seed: u64, agents: u64) -> Self {
        let mut crowd = program.crowd("Main").unwrap().with_seed(seed);
        let agents = (0..agents).map(|number| crowd.spawn(Entity(number), &[]).unwrap()).collect();
        Self { crowd, host: Host::default(), agents, rng: Rng::with_seed(seed) }
    }

    pub fn traced(mut self) -> Self {
        self.agents.iter().for_each(|&agent| self.crowd.trace(agent, true).unwrap());
        self
    }

    /// What the game does before a tick. Gives that tick's length.
    pub fn meddle(&mut self) -> Duration {
        let Self { crowd, rng, .. } = self;
        for &agent in &self.agents {
            match rng.u8(..200) {
                0..12 => crowd.set_by_name(agent, "a", &Value::Bool(rng.bool())),
                12..20 => {
                    crowd.set_by_name(agent, "target", &if rng.bool() { Value::None } else { Value::Entity(Entity(9)) })
                }
                20..24 => crowd.set_by_name(agent, "alarm", &Value::Bool(rng.bool())),
                24..28 => crowd.set_by_name(agent, "word", &Value::Name(format!("made up {}", rng.u8(..)).into())),
                28..40 => crowd.send_by_name(agent, "Ping"),
                40 if rng.bool() => crowd.stop(agent),
                41 => crowd.restart(agent, rng.bool()),
                42..50 => crowd.send_with(agent, "Hit", &[("force", Value::Int(rng.i32(0..4))), ("by", Value::None)]),
                _ => Ok(()),
            }
            .unwrap();
        }
        for handle in self.host.handles.extract_if(.., |_| rng.u8(..4) == 0) {
            let finished = crowd.finish(handle, Outcome::Success).map_err(|error| error.kind());
            self.host.lines.push(format!("finish {finished:?}"));
        }
        Duration::from_millis([100, 100, 100, 30, 0, 450][rng.usize(..6)])
    }

    pub fn tick(&mut self) {
        let dt = self.meddle();
        self.crowd.tick(&mut self.host, dt);
    }

    /// Runs a whole game, doing `between` just before each tick, and removes the agents at its end.
    pub fn play(mut self, mut between: impl FnMut(&mut Self)) -> Self {
        for _ in 0..TICKS {
            let dt = self.meddle();
            between(&mut self);
            self.crowd.tick(&mut self.host, dt);
        }
        for &agent in &self.agents {
            // The element of an `@each` is named after its tree, so only the values count.
            let values: Vec<Value> = self.crowd.keys(agent).unwrap().into_iter().map(|(_, value)| value).collect();
            self.host.lines.push(format!("{values:?} {:?}", self.crowd.result(agent)));
            self.crowd.remove(&mut self.host, agent).unwrap();
        }
        self
    }
}

#[track_caller]
pub fn assert_same(seed: u64, script: &str, left: &[String], right: &[String]) {
    let same = left.iter().zip(right).take_while(|(left, right)| left == right).count();
    let from = same.saturating_sub(4);
    let around = |lines: &[String]| lines[from..lines.len().min(same + 2)].join("\n");
    assert!(left == right, "seed {seed}\n{script}\nline {same} differs:\n{}\n---\n{}", around(left), around(right));
}
