//! The workloads as state machines written by hand. They stand for the limit: 32-bit milliseconds, no generality,
//! and the game called through pointers that the optimiser cannot see through.

use std::hint::black_box;

use crate::world::{Body, Ring, Senses, bodies};
use crate::{DT_MS, System, alloc};

struct Game {
    bodies: Vec<Body>,
    ring: Ring<(u32, u32)>,
}

#[derive(Clone, Copy)]
struct Hooks {
    instant: fn(&mut Game, usize, i32),
    /// Gets the agent's slot and the task's run, and gives its frames.
    latent: fn(&mut Game, usize, i32, u32) -> u32,
    /// Each says whether the task is over. Only `guard-mixed` uses more than the first.
    tick: [fn(&mut u32) -> bool; 4],
    abort: fn(&mut Game, usize, i32),
    perceive: fn(&mut Game, usize, &mut Senses) -> bool,
}

/// What a guard is doing. The latent tasks have their ids as values.
#[derive(Clone, Copy, PartialEq)]
enum State {
    Fresh = 0,
    RunToCover = 2,
    Aim = 3,
    Reload = 5,
    MoveToTarget = 7,
    Search = 8,
    MoveToWaypoint = 10,
    LookAround = 11,
    /// The wait that ends a pass.
    Rest = 12,
    /// The wait in the middle of a patrol.
    Linger = 13,
}

struct Guard {
    senses: Senses,
    /// A latent task's remaining frames, or its run while it sleeps; or a wait's deadline.
    left: u32,
    perceive_at: u32,
    runs: u32,
    state: State,
    branch: u8,
    ammo: u8,
    /// Whether the game has finished the sleeping task.
    finished: bool,
}

fn count_down<const STEP: u32>(left: &mut u32) -> bool {
    *left -= STEP;
    *left == 0
}

/// For each state, which of the four externs of `guard-mixed` it runs.
const EXTERNS: [u8; 16] = [0, 0, 0, 1, 0, 2, 0, 3, 0, 0, 1, 2, 0, 0, 0, 0];

pub struct Guards<const SLEEP: bool, const MIXED: bool = false> {
    guards: Vec<Guard>,
    wakes: Vec<u32>,
    game: Game,
    hooks: Hooks,
    now: u32,
    bytes: usize,
}

impl<const SLEEP: bool, const MIXED: bool> Guards<SLEEP, MIXED> {
    pub fn new(count: usize) -> Self {
        let senses = || Senses { health: 64, distance: 255, visible: false };
        let guard = |_| Guard {
            senses: senses(),
            left: 0,
            perceive_at: 0,
            runs: 0,
            state: State::Fresh,
            branch: 0,
            ammo: 3,
            finished: false,
        };
        let ((guards, wakes), bytes) =
            alloc::retained(|| ((0..count).map(guard).collect(), vec![0; if SLEEP { count } else { 0 }]));
        let hooks = black_box(Hooks {
            instant: |game, slot, id| game.bodies[slot].instant(id),
            latent: |game, slot, id, run| {
                let frames = game.bodies[slot].latent(id);
                if SLEEP {
                    game.ring.put(frames, (slot as u32, run));
                }
                frames
            },
            tick: [count_down::<1>, count_down::<2>, count_down::<3>, count_down::<4>],
            abort: |game, slot, id| game.bodies[slot].abort(id),
            perceive: |game, slot, senses| game.bodies[slot].perceive().map(|new| *senses = new).is_some(),
        });
        Self { guards, wakes, game: Game { bodies: bodies(count), ring: Ring::new(count) }, hooks, now: 0, bytes }
    }
}

struct Turn<'a, const SLEEP: bool, const MIXED: bool> {
    guard: &'a mut Guard,
    game: &'a mut Game,
    hooks: &'a Hooks,
    slot: usize,
    now: u32,
}

impl<const SLEEP: bool, const MIXED: bool> Turn<'_, SLEEP, MIXED> {
    #[inline(always)]
    fn external(state: State) -> usize {
        if MIXED { usize::from(EXTERNS[state as usize]) % 4 } else { 0 }
    }

    fn wanted(&self) -> u8 {
        let Senses { health, distance, visible } = self.guard.senses;
        if health < 16 {
            0
        } else if distance < 32 {
            1
        } else {
            3 - u8::from(visible)
        }
    }

    #[inline(always)]
    fn start(&mut self, first: Option<i32>, state: State) {
        first.into_iter().for_each(|id| (self.hooks.instant)(self.game, self.slot, id));
        self.guard.runs += 1;
        let frames = (self.hooks.latent)(self.game, self.slot, state as i32, self.guard.runs);
        (self.guard.state, self.guard.left, self.guard.finished) =
            (state, if SLEEP { self.guard.runs } else { frames * (Self::external(state) as u32 + 1) }, false);
        if !SLEEP {
            self.hooks.tick[Self::external(state)](&mut self.guard.left);
        }
    }

    fn wait(&mut self, state: State, millis: u32) {
        (self.guard.state, self.guard.left) = (state, self.now + millis);
    }

    #[inline(always)]
    fn enter(&mut self) {
        self.guard.branch = self.wanted();
        match self.guard.branch {
            0 => self.start(Some(1), State::RunToCover),
            1 => self.start(None, State::Aim),
            2 => self.start(Some(6), State::MoveToTarget),
            _ => self.start(Some(9), State::MoveToWaypoint),
        }
    }

    #[inline(always)]
    fn go_on(&mut self) {
        match self.guard.state {
            State::RunToCover => self.wait(State::Rest, 200),
            State::Aim if self.guard.ammo == 0 => self.start(None, State::Reload),
            State::Aim => {
                (self.hooks.instant)(self.game, self.slot, 4);
                self.guard.ammo -= 1;
                self.wait(State::Rest, 100);
            }
            State::Reload => {
                self.guard.ammo = 3;
                self.wait(State::Rest, 100);
            }
            State::MoveToTarget => self.start(None, State::Search),
            State::MoveToWaypoint => self.wait(State::Linger, 300),
            State::Linger => self.start(None, State::LookAround),
            _ => self.guard.state = State::Fresh,
        }
    }

    #[inline(always)]
    fn run(&mut self) {
        let state = self.guard.state;
        let waits = state as u8 >= State::Rest as u8;
        if self.now >= self.guard.perceive_at {
            self.guard.perceive_at = self.now + 150;
            if (self.hooks.perceive)(self.game, self.slot, &mut self.guard.senses) && self.wanted() != self.guard.branch
            {
                if state != State::Fresh && !waits && !self.guard.finished {
                    (self.hooks.abort)(self.game, self.slot, state as i32);
                }
                return self.enter();
            }
        }
        let over = match state {
            State::Fresh => return self.enter(),
            _ if waits => self.now >= self.guard.left,
            _ if SLEEP => self.guard.finished,
            _ => self.hooks.tick[Self::external(state)](&mut self.guard.left),
        };
        if over {
            self.go_on();
        }
    }
}

impl<const SLEEP: bool, const MIXED: bool> System for Guards<SLEEP, MIXED> {
    fn frame(&mut self) {
        self.now += DT_MS;
        let Self { guards, wakes, game, hooks, now, .. } = self;
        if !SLEEP {
            return guards
                .iter_mut()
                .enumerate()
                .for_each(|(slot, guard)| Turn::<SLEEP, MIXED> { guard, game, hooks, slot, now: *now }.run());
        }
        for (slot, run) in game.ring.advance() {
            let guard = &mut guards[slot as usize];
            if guard.runs == run && (1..State::Rest as u8).contains(&(guard.state as u8)) {
                (guard.finished, wakes[slot as usize]) = (true, 0);
            }
        }
        for (group, wakes) in wakes.chunks_mut(64).enumerate() {
            let mut due = due(wakes, *now);
            while due != 0 {
                let bit = due.trailing_zeros() as usize;
                due &= due - 1;
                let (slot, guard) = (group * 64 + bit, &mut guards[group * 64 + bit]);
                Turn::<SLEEP, MIXED> { guard, game, hooks, slot, now: *now }.run();
                wakes[bit] = match guard.state {
                    State::Fresh => 0,
                    State::Rest | State::Linger => guard.left.min(guard.perceive_at),
                    _ => guard.perceive_at,
                };
            }
        }
    }

    fn bodies(&mut self) -> Vec<Body> {
        self.game.bodies.clone()
    }

    fn bytes(&self) -> usize {
        self.bytes
    }
}

/// A bit for each time that has come. Going through bytes lets the compiler use vector instructions.
#[inline]
fn due(wakes: &[u32], now: u32) -> u64 {
    let mut bytes = [0u8; 64];
    bytes.iter_mut().zip(wakes).for_each(|(byte, &wake)| *byte = u8::from(wake as i32 <= now as i32));
    let gather = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    bytes.as_chunks().0.iter().rev().fold(0, |mask, eight| mask << 8 | gather(eight))
}

pub struct Churn {
    keys: Vec<[i32; 4]>,
    bodies: Vec<Body>,
    act: fn(&mut [Body], usize, i32, &mut [i32; 4]),
}

impl Churn {
    pub fn new(count: usize) -> Self {
        let act: fn(&mut [Body], _, _, &mut [i32; 4]) = |bodies, slot: usize, id, keys| {
            let (key, value) = bodies[slot].act(id);
            keys[key] = value;
        };
        Self { keys: vec![[0; 4]; count], bodies: bodies(count), act: black_box(act) }
    }
}

impl System for Churn {
    fn frame(&mut self) {
        for (slot, keys) in self.keys.iter_mut().enumerate() {
            let branch = (0..31).find(|&branch| keys[branch as usize % 4] == branch).unwrap_or(31);
            (self.act)(&mut self.bodies, slot, branch, keys);
        }
    }

    fn bodies(&mut self) -> Vec<Body> {
        self.bodies.clone()
    }

    fn bytes(&self) -> usize {
        size_of_val(&self.keys[..])
    }
}
