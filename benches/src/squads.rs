//! `examples/squad.bt` with a native host: the whole language at once. It has no baseline.
//!
//! Every squad has four soldiers and a sniper. Enemies come and go in each one's view, and now and then hit it.

use std::time::Duration;

use ramus::{AgentId, Compiler, Context, Engine, Entity, List, Population, Status, Task, Value, Vec3};

use crate::frames::totals;
use crate::results::{Row, interleaved};
use crate::world::{Body, bodies};
use crate::{DT, System, alloc};

mod squad {
    ramus::include_bindings!("squad");
}

const SQUAD: usize = 5;
/// Squads are spawned over this many frames, so that their services do not fire together.
const SPAWNING: usize = 100;
/// The game looks at each agent once in this many frames.
const ROUND: usize = 50;

struct Game(Vec<Body>);

impl Game {
    fn begin(&mut self, task: &Task, id: i32) -> Status {
        task.set_state(self.0[task.entity().0 as usize].latent(id).into());
        Status::Running
    }
}

fn count_down(task: &Task) -> Status {
    task.set_state(task.state() - 1);
    if task.state() == 0 { Status::Success } else { Status::Running }
}

impl squad::Host for Game {
    fn position(&mut self, _: &Context, of: Entity) -> Vec3 {
        Vec3 { x: (of.0 % 7) as f32 * 300.0, y: (of.0 % 5) as f32 * 200.0, z: 0.0 }
    }

    fn return_to_base(&mut self, _: &Context) {}

    fn move_to(&mut self, task: &Task, _: Vec3) -> Status {
        self.begin(task, 1)
    }

    fn move_to_tick(&mut self, task: &Task, _: Vec3) -> Status {
        count_down(task)
    }

    fn strike(&mut self, task: &Task, with: squad::Weapon, _: Entity) -> Status {
        self.begin(task, 10 + with as i32)
    }

    fn strike_tick(&mut self, task: &Task, _: squad::Weapon, _: Entity) -> Status {
        count_down(task)
    }

    fn play(&mut self, task: &Task, clip: squad::Clip) -> Status {
        self.begin(task, 20 + clip as i32)
    }

    fn play_tick(&mut self, task: &Task, _: squad::Clip) -> Status {
        count_down(task)
    }
}

pub struct Squads {
    all: Population<squad::Script>,
    agents: Vec<AgentId>,
    game: Game,
    frame: usize,
    bytes: usize,
}

impl Squads {
    pub fn new(engine: Engine, count: usize) -> Self {
        let script = [("squad.bt", include_str!("../../examples/squad.bt"))];
        let program = Compiler::new().engine(engine).compile(&script[..], "squad.bt").expect("the script is sound");
        let mut all = Population::new();
        all.add(squad::Soldier::crowd(&program).expect("it fits")).expect("it is new");
        all.add(squad::Sniper::crowd(&program).expect("it fits")).expect("it is new");
        let mut squads = Self { all, agents: Vec::with_capacity(count), game: Game(bodies(count)), frame: 0, bytes: 0 };
        for frame in 1..=SPAWNING {
            while squads.agents.len() < count * frame / SPAWNING {
                squads.bytes += alloc::retained(|| squads.spawn()).1;
            }
            squads.frame();
        }
        squads
    }

    fn spawn(&mut self) {
        let squad = self.all.add_squad();
        for member in 1..=SQUAD {
            let (entity, post) = (Entity(self.agents.len() as u64), Vec3 { x: 600.0, ..Vec3::default() });
            let agent = match member {
                SQUAD => self.all.spawn_with(entity, squad::Sniper { ladder: post }),
                _ => self.all.spawn_with(entity, squad::Soldier { route: [Vec3::default(), post].into() }),
            };
            self.agents.push(agent.expect("its crowd is there"));
            self.all.join(self.agents[entity.0 as usize], squad).expect("the trees agree");
        }
    }
}

impl System for Squads {
    fn frame(&mut self) {
        self.frame += 1;
        for (&agent, body) in self.agents.iter().zip(&mut self.game.0).skip(self.frame % ROUND).step_by(ROUND) {
            let Some(senses) = body.perceive() else { continue };
            let enemy = Entity(1_000_000 + senses.distance as u64 % 3);
            let in_view: List<Entity, 8> = if senses.visible { [enemy].into() } else { List::default() };
            self.all.set(agent, squad::Trooper::IN_VIEW, in_view).expect("it is alive");
            if senses.health < 8 {
                self.all.send_typed(agent, squad::Hit { by: enemy, damage: 10 * senses.health }).expect("it is alive");
            }
        }
        self.all.tick(&mut self.game, DT);
    }

    fn bodies(&mut self) -> Vec<Body> {
        self.game.0.clone()
    }

    fn bytes(&self) -> usize {
        self.bytes
    }
}

/// Both engines, after a warm-up. They must play the same game.
pub fn measure(size: usize, rounds: usize, frames: usize) -> [Row; 2] {
    let mut systems = [Engine::Jit, Engine::Interpreter].map(|engine| Squads::new(engine, size));
    let warm_up = (Duration::from_secs(10).as_millis() / DT.as_millis()) as usize;
    systems.iter_mut().for_each(|system| (0..warm_up).for_each(|_| system.frame()));
    let times = interleaved(2, rounds, |index| (0..frames).for_each(|_| systems[index].frame()));
    let rows = [(0, "jit"), (1, "interp")].map(|(index, system)| {
        let ((starts, checksum), ns) = (totals(&systems[index].game.0), times[index] / (frames * size) as f64);
        Row { workload: "squad", system, size, threads: 1, ns, bytes: systems[index].bytes / size, starts, checksum }
    });
    assert_eq!(rows[0].checksum, rows[1].checksum, "the engines differ on the squad");
    rows
}

pub fn run() -> Vec<Row> {
    println!("\n{:<8} {:>8} {:>9} {:>9} {:>7}", "", "agents", "jit", "interp", "bytes");
    let all = [1_000, 10_000, 100_000].map(|size| measure(size, 5, ROUND * (20_000 / size).max(1)));
    for [jit, interp] in &all {
        println!("{:<8} {:>8} {:>9.2} {:>9.2} {:>7}", "squad", jit.size, jit.ns, interp.ns, jit.bytes);
    }
    [all.concat(), shared_writes()].concat()
}

/// A write to the key of each of 100 squads of five, and the tick in which their members look, among few squads and
/// among many. The time of a tick without writes is taken off.
fn shared_writes() -> Vec<Row> {
    const WRITES: usize = 100;
    let script = "blackboard B { shared extern alarm: int }
        tree Main uses B { selector { @when(alarm < 0, abort: both) wait(1s)  idle() } }";
    let program = ramus::compile_str(script).expect("the script is sound");
    let measure = |size: usize| {
        let mut all = Population::new();
        all.add(program.crowd("Main").expect("it has this tree")).expect("it is new");
        let squads: Vec<_> = (0..size).map(|_| all.add_squad()).collect();
        for member in 0..size * SQUAD {
            let agent = all.spawn("Main", Entity(member as u64), &[]).expect("it needs no arguments");
            all.join(agent, squads[member / SQUAD]).expect("there is one tree");
        }
        let mut alarm = 0;
        let times = interleaved(2, 1001, |writes| {
            alarm += 1;
            for &squad in squads.iter().step_by(size / WRITES).take(writes * WRITES) {
                all.set_shared_by_name(squad, "alarm", &Value::Int(alarm)).expect("it is an int");
            }
            all.tick(&mut (), DT);
        });
        let ns = (times[1] - times[0]) / WRITES as f64;
        println!("a shared write and five looks, among {size:>6} squads: {ns:.0} ns");
        Row { workload: "write-to-a-squad", system: "jit", size, threads: 1, ns, ..Row::default() }
    };
    [100, 10_000].map(measure).into()
}
