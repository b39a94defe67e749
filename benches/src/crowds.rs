//! The workloads on Ramus, through its public, typed interface.

use std::time::Duration;

use ramus::{
    AgentId, Bindings, Compiler, Context, Crowd, Engine, Entity, NeedsNoArguments, Out, Outcome, Status, Task,
    TaskHandle,
};

use crate::world::{Body, Ring, bodies};
use crate::{DT, System, alloc};

pub mod guard {
    ramus::include_bindings!("guard");
}

mod mixed {
    ramus::include_bindings!("mixed");
}

mod churn {
    ramus::include_bindings!("churn");
}

/// A crowd, and the bytes that its agents take.
pub fn crowd<T: NeedsNoArguments>(script: &str, engine: Engine, count: usize) -> (Crowd<T>, usize) {
    let program =
        Compiler::new().engine(engine).compile(&[("tree.bt", script)][..], "tree.bt").expect("the script is sound");
    let mut crowd = Crowd::<T>::new(&program).expect("the bindings come from this script");
    let ((), bytes) = alloc::retained(|| (0..count as u64).for_each(|number| _ = crowd.spawn(Entity(number))));
    (crowd, bytes)
}

pub const GUARD: &str = include_str!("../trees/guard.bt");
pub const CHURN: &str = include_str!("../trees/churn.bt");
pub const MIXED: &str = include_str!("../trees/mixed.bt");

/// The host for the agents from `first` on.
pub struct Game<'a, const SLEEP: bool> {
    pub bodies: &'a mut [Body],
    pub first: u64,
    pub ring: &'a mut Ring<TaskHandle>,
}

impl<const SLEEP: bool> Game<'_, SLEEP> {
    #[inline]
    fn body(&mut self, cx: &Context) -> &mut Body {
        &mut self.bodies[(cx.entity().0 - self.first) as usize]
    }

    #[inline(always)]
    fn sense(&mut self, cx: &Context, health: Out<i32>, distance: Out<i32>, visible: Out<bool>) {
        if let Some(senses) = self.body(cx).perceive() {
            health.set(senses.health);
            distance.set(senses.distance);
            visible.set(senses.visible);
        }
    }
}

impl<const SLEEP: bool> guard::Host for Game<'_, SLEEP> {
    #[inline]
    fn perceive(&mut self, cx: &Context, _: Duration, health: Out<i32>, distance: Out<i32>, visible: Out<bool>) {
        self.sense(cx, health, distance, visible);
    }

    #[inline]
    fn instant(&mut self, task: &Task, id: i32) -> Status {
        self.body(task).instant(id);
        Status::Success
    }

    #[inline]
    fn latent(&mut self, task: &Task, id: i32) -> Status {
        let frames = self.body(task).latent(id);
        if SLEEP {
            self.ring.put(frames, task.handle());
            return Status::Waiting;
        }
        task.set_state(frames.into());
        Status::Running
    }

    #[inline]
    fn latent_tick(&mut self, task: &Task, _: i32) -> Status {
        task.set_state(task.state() - 1);
        if task.state() == 0 { Status::Success } else { Status::Running }
    }

    #[inline]
    fn latent_abort(&mut self, task: &Task, id: i32) -> Status {
        self.body(task).abort(id);
        Status::Failure
    }
}

/// Each of the four counts down in steps of its own size, so that the optimiser cannot merge their hooks.
macro_rules! latent_tasks {
    ($($step:literal: $start:ident, $tick:ident, $abort:ident;)*) => {$(
        #[inline]
        fn $start(&mut self, task: &Task, id: i32) -> Status {
            task.set_state(u64::from(self.body(task).latent(id)) * $step);
            Status::Running
        }

        #[inline]
        fn $tick(&mut self, task: &Task, _: i32) -> Status {
            task.set_state(task.state() - $step);
            if task.state() == 0 { Status::Success } else { Status::Running }
        }

        #[inline]
        fn $abort(&mut self, task: &Task, id: i32) -> Status {
            guard::Host::latent_abort(self, task, id)
        }
    )*};
}

impl<const SLEEP: bool> mixed::Host for Game<'_, SLEEP> {
    #[inline]
    fn perceive(&mut self, cx: &Context, _: Duration, health: Out<i32>, distance: Out<i32>, visible: Out<bool>) {
        self.sense(cx, health, distance, visible);
    }

    #[inline]
    fn instant(&mut self, task: &Task, id: i32) -> Status {
        guard::Host::instant(self, task, id)
    }

    latent_tasks! {
        1: walk, walk_tick, walk_abort;
        2: turn, turn_tick, turn_abort;
        3: climb, climb_tick, climb_abort;
        4: work, work_tick, work_abort;
    }
}

pub type Mixed = Guards<false, mixed::Main>;

/// What else happens to a crowd in each frame.
#[derive(Clone, Copy, PartialEq)]
pub enum Extra {
    Nothing,
    /// One agent gets one.
    Message,
    /// One agent's is taken.
    Trace,
}

pub struct Guards<const SLEEP: bool, T = guard::Main> {
    crowd: Crowd<T>,
    extra: Extra,
    /// One in the middle.
    chosen: AgentId,
    bodies: Vec<Body>,
    ring: Ring<TaskHandle>,
    bytes: usize,
}

impl<const SLEEP: bool, T: NeedsNoArguments> Guards<SLEEP, T> {
    pub fn new(script: &str, engine: Engine, count: usize, extra: Extra) -> Self {
        let (mut crowd, bytes) = crowd(script, engine, count);
        let chosen = crowd.agents().nth(count / 2).expect("there are agents");
        crowd.trace(chosen, extra == Extra::Trace).expect("it is alive");
        Self { crowd, extra, chosen, bodies: bodies(count), ring: Ring::new(count), bytes }
    }
}

impl<const SLEEP: bool, T: for<'a> Bindings<Game<'a, SLEEP>>> System for Guards<SLEEP, T> {
    fn frame(&mut self) {
        match self.extra {
            Extra::Nothing => {}
            Extra::Message => self.crowd.send_by_name(self.chosen, "Ping").expect("the script has it"),
            Extra::Trace => _ = std::hint::black_box(self.crowd.take_events()),
        }
        // The handle of a task that was aborted is refused.
        self.ring.advance().for_each(|handle| _ = self.crowd.finish(handle, Outcome::Success));
        self.crowd.tick(&mut Game::<SLEEP> { bodies: &mut self.bodies, first: 0, ring: &mut self.ring }, DT);
    }

    fn bodies(&mut self) -> Vec<Body> {
        self.bodies.clone()
    }

    fn bytes(&self) -> usize {
        self.bytes
    }
}

struct Actors(Vec<Body>);

impl churn::Host for Actors {
    #[inline]
    fn act(&mut self, task: &Task, id: i32, a: Out<i32>, b: Out<i32>, c: Out<i32>, d: Out<i32>) -> Status {
        let (key, value) = self.0[task.entity().0 as usize].act(id);
        [a, b, c, d][key].set(value);
        Status::Success
    }
}

pub struct Churn {
    crowd: Crowd<churn::Main>,
    actors: Actors,
    bytes: usize,
}

impl Churn {
    pub fn new(engine: Engine, count: usize) -> Self {
        let (crowd, bytes) = crowd(CHURN, engine, count);
        Self { crowd, actors: Actors(bodies(count)), bytes }
    }
}

impl System for Churn {
    fn frame(&mut self) {
        self.crowd.tick(&mut self.actors, DT);
    }

    fn bodies(&mut self) -> Vec<Body> {
        self.actors.0.clone()
    }

    fn bytes(&self) -> usize {
        self.bytes
    }
}
