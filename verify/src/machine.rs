//! One agent on the real engine, and the game's moves. Only a tick takes time, so the inputs of one tick are moves of
//! their own, and orders of them that come to the same state are merged.

use std::sync::atomic::{AtomicUsize, Ordering};

use ramus_compiler::plan::tree::NodeId;
use ramus_runtime::abi::{Entry, NEVER};
use ramus_runtime::host::probe::Probe;
use ramus_runtime::outcome::Outcome;
use ramus_runtime::state::Memory;

use crate::game::{Event, Game, MOST_WAYS, Mood};
use crate::model::Model;
use crate::state::{put, take};

/// Quiet time is skipped by this many ticks at most.
const LONGEST_SLEEP: i64 = 100_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Move {
    /// Its choices are the tree's arguments.
    Spawn,
    Tick,
    /// A tick, and those after it in which the agent sleeps.
    Sleep,
    /// A key, and the index of its value.
    Write(u32, u32),
    Finish(NodeId, Outcome),
    /// The index of a letter.
    Send(u32),
}

/// A move, and the choices within it.
#[derive(Clone)]
pub struct Step(pub Move, pub Vec<u32>);

/// A move that was made, the ticks that it took, and what happened.
pub struct Played(pub Move, pub i64, pub Vec<Event>);

#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    Unborn,
    /// Just after a tick.
    Rested,
    Stirred,
    /// The next tick has begun with its messages, so it is too late for any other input.
    Hearing,
}

/// What a claim is doing. Any greater number is one more than the ticks that it may yet wait.
const IDLE: u64 = 0;
const MET: u64 = 1;

pub struct Machine<'a, 'e> {
    pub model: &'a Model<'a>,
    pub game: &'a Game<'a>,
    pub probe: Probe<'e>,
    pub phase: Phase,
    /// In ticks.
    pub clock: i64,
    /// For each claim. It is empty while they are not followed.
    pub claims: Vec<u64>,
    /// Those that the last move broke.
    pub broken: Vec<usize>,
    /// For how many ticks after the last the agent would sleep.
    sleep: i64,
    /// If every move is to be noted.
    pub log: Option<Vec<Played>>,
    new: Vec<u8>,
}

/// Lends `run` a new agent.
pub fn with_machine<T>(model: &Model, run: impl FnOnce(&mut Machine) -> T) -> T {
    let game = &Game::new(model);
    let lent = Probe::with(&model.image, &model.program().codec, game, |probe| {
        let phase = if model.parameters.is_empty() { Phase::Stirred } else { Phase::Unborn };
        let (claims, (broken, log, new)) = (vec![IDLE; model.claims.len()], Default::default());
        let mut machine = Machine { model, game, probe, phase, clock: 0, claims, broken, sleep: 0, log, new };
        machine.new = machine.saved();
        run(&mut machine)
    });
    lent.expect("the model has built its code")
}

/// Does some jobs on several threads, and gives their results in order.
pub fn in_parallel<T: Send>(
    model: &Model,
    threads: usize,
    jobs: usize,
    job: impl Fn(&mut Machine, usize) -> T + Sync,
) -> Vec<T> {
    let next = AtomicUsize::new(0);
    let work = || {
        let taken = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|&index| index < jobs);
        with_machine(model, |machine| taken.map(|index| (index, job(machine, index))).collect::<Vec<_>>())
    };
    let mut done = std::thread::scope(|scope| {
        // If there are no more threads to be had, the others do the work.
        let spawn = |_| std::thread::Builder::new().spawn_scoped(scope, work).ok();
        let others: Vec<_> = (1..threads.min(jobs)).map_while(spawn).collect();
        let own = work();
        let joined =
            others.into_iter().map(|other| other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        joined.flatten().chain(own).collect::<Vec<_>>()
    });
    done.sort_by_key(|&(index, _)| index);
    done.into_iter().map(|(_, result)| result).collect()
}

impl<'e> Machine<'_, 'e> {
    pub fn state(&self) -> Memory<'e> {
        self.probe.agent.state()
    }

    pub fn save(&self, out: &mut Vec<u8>) {
        self.save_after(0, out);
    }

    pub fn saved(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.save(&mut bytes);
        bytes
    }

    /// The state as it will be after some ticks of sleep.
    fn save_after(&self, ticks: i64, out: &mut Vec<u8>) {
        let (clock, mail) = (self.clock + ticks, self.game.mail.borrow());
        out.clear();
        put(out, (mail.len() as u64) << 2 | self.phase as u64);
        put(out, self.model.horizon.map_or(clock, |horizon| clock.min(horizon)) as u64);
        self.model.form.write(self.probe.agent, clock * self.model.dt, out);
        for (message, payload) in mail.iter() {
            put(out, (*message).into());
            out.extend(payload);
        }
        self.claims.iter().for_each(|&claim| put(out, if claim > MET { claim - ticks as u64 } else { claim }));
    }

    pub fn load(&mut self, mut bytes: &[u8]) {
        let (bytes, mut mail) = (&mut bytes, self.game.mail.borrow_mut());
        let first = take(bytes);
        self.phase = [Phase::Unborn, Phase::Rested, Phase::Stirred, Phase::Hearing][first as usize & 3];
        self.clock = take(bytes) as i64;
        self.model.form.read(self.probe.agent, self.clock * self.model.dt, bytes);
        mail.clear();
        for _ in 0..first >> 2 {
            let message = take(bytes) as u32;
            let size = self.model.schema().payloads[message as usize].map_or(0, |ty| ty.size());
            mail.push((message, bytes.split_off(..size as usize).unwrap_or_default().to_vec()));
        }
        self.claims.clear();
        while !bytes.is_empty() {
            self.claims.push(take(bytes));
        }
    }

    pub fn restart(&mut self) {
        self.load(&self.new.clone());
    }

    pub fn is_running(&self, task: NodeId) -> bool {
        self.model.form.is_running(self.state(), task)
    }

    fn may(&self, next: Move) -> bool {
        match (self.phase, next) {
            (phase, Move::Spawn) => phase == Phase::Unborn,
            (Phase::Unborn, _) | (Phase::Hearing, Move::Write(..) | Move::Finish(..)) => false,
            (_, Move::Tick | Move::Sleep | Move::Write(..) | Move::Send(_)) => true,
            (_, Move::Finish(task, _)) => self.is_running(task),
        }
    }

    /// All that the game can do next, but for [`Move::Sleep`].
    pub fn moves(&self, moves: &mut Vec<Move>) {
        let model = self.model;
        moves.clear();
        moves.push(if self.phase == Phase::Unborn { Move::Spawn } else { Move::Tick });
        for &key in model.inputs.iter().filter(|&&key| self.may(Move::Write(key, 0))) {
            moves.extend((0..model.keys[key as usize].len() as u32).map(|value| Move::Write(key, value)));
        }
        for &task in model.extern_tasks.iter().filter(|&&task| self.may(Move::Finish(task, Outcome::Success))) {
            moves.extend([Outcome::Success, Outcome::Failure].map(|outcome| Move::Finish(task, outcome)));
        }
        moves.extend((0..model.letters.len() as u32).map(Move::Send).filter(|&send| self.may(send)));
    }

    /// Makes a move with the game's tape. If the move is barred or would change nothing, it gives `false`.
    pub fn play(&mut self, next: Move) -> bool {
        let (model, game, agent, before) = (self.model, self.game, self.probe.agent, self.clock);
        game.made.set(0);
        game.events.borrow_mut().clear();
        self.broken.clear();
        self.sleep = 0;
        if !self.may(next) {
            return false;
        }
        match next {
            Move::Spawn => {
                for &key in &model.parameters {
                    let value = game.choose(model.keys[key as usize].len());
                    agent.write(key, &model.keys[key as usize][value].1);
                    game.events.borrow_mut().push(Event::Out { param: 0, key, value: value as u32 });
                }
            }
            Move::Write(key, value) => {
                if !agent.write(key, &model.keys[key as usize][value as usize].1) {
                    return false;
                }
            }
            Move::Finish(task, outcome) => agent.finish(model.plan.tree[task].lane.0, outcome),
            Move::Send(letter) => {
                let (message, _, payload) = &model.letters[letter as usize];
                self.begin_tick();
                self.deliver(message.0, payload);
            }
            Move::Tick | Move::Sleep => self.tick(),
        }
        self.phase = match next {
            Move::Spawn | Move::Write(..) | Move::Finish(..) => Phase::Stirred,
            Move::Send(_) => Phase::Hearing,
            Move::Tick | Move::Sleep => Phase::Rested,
        };
        game.tape.borrow_mut().truncate(game.made.get());
        self.log.iter_mut().for_each(|log| log.push(Played(next, self.clock - before, game.events.borrow().clone())));
        (next == Move::Sleep).then(|| self.sleep_on());
        true
    }

    /// Skips the ticks after the last in which the agent would sleep.
    pub fn sleep_on(&mut self) {
        let ticks = std::mem::take(&mut self.sleep);
        self.clock += ticks;
        self.claims.iter_mut().filter(|claim| **claim > MET).for_each(|claim| *claim -= ticks as u64);
        self.log.iter_mut().flat_map(|log| log.last_mut()).for_each(|last| last.1 += ticks);
    }

    /// Makes a move with these choices, and with more from a mood.
    pub fn play_with(&mut self, next: Move, choices: &[u32], mood: Mood) -> bool {
        self.game.tape.borrow_mut().splice(.., choices.iter().map(|&choice| (choice, 0)));
        self.game.mood.set(mood);
        self.play(next)
    }

    /// The last move, with its choices.
    pub fn step(&self, last: Move) -> Step {
        Step(last, self.game.tape.borrow().iter().map(|&(choice, _)| choice).collect())
    }

    fn run(&self, entry: Entry, message: u32) -> i64 {
        self.probe.run(entry, [(self.clock + 1) * self.model.dt, self.model.dt], message)
    }

    fn deliver(&self, message: u32, payload: &[u8]) {
        payload.clone_into(&mut self.game.payload.borrow_mut());
        self.run(Entry::Message, message);
    }

    /// What the agent has sent to itself comes first.
    fn begin_tick(&self) {
        if self.phase != Phase::Hearing {
            self.game.mail.take().into_iter().for_each(|(message, payload)| self.deliver(message, &payload));
        }
    }

    fn tick(&mut self) {
        self.begin_tick();
        let (wake, dt) = (self.run(Entry::Tick, 0), self.model.dt);
        if !self.claims.is_empty() {
            self.game.truths.borrow_mut().clear();
            self.run(Entry::Remove, 0);
        }
        self.clock += 1;
        if wake < NEVER / 2 && self.game.mail.borrow().is_empty() {
            self.sleep = ((wake - 1) / dt - self.clock).clamp(0, LONGEST_SLEEP);
        }
        for (index, (claim, &[cause, expected])) in self.claims.iter_mut().zip(&*self.game.truths.borrow()).enumerate()
        {
            let declared = &self.model.claims[index];
            let left = if *claim == IDLE { (declared.within / dt) as u64 } else { claim.saturating_sub(2) };
            *claim = match *claim {
                _ if !cause => IDLE,
                MET => MET,
                _ if expected || left == 0 => {
                    self.broken.extend((!expected).then_some(index));
                    if declared.cause.is_some() { MET } else { IDLE }
                }
                _ => left + 1,
            };
            if *claim > MET {
                self.sleep = self.sleep.min(*claim as i64 - 2);
            }
        }
        // A broken `always` is broken anew in each tick.
        self.sleep *= i64::from(self.broken.is_empty());
    }

    /// Visits the state after each way in which some moves can go from a state. Gives `false` if there were too many.
    pub fn each_way(&mut self, from: &[u8], moves: &[Move], mut visit: impl FnMut(&Self, Move, &[u8])) -> bool {
        let (mut after, mut is_whole, mut is_there) = (Vec::with_capacity(2 * from.len()), true, false);
        self.game.mood.set(Mood::First);
        for &next in moves {
            self.game.tape.borrow_mut().clear();
            for ways in 1.. {
                (!is_there).then(|| self.load(from));
                is_there = !self.play(next);
                if is_there {
                    break;
                }
                self.save(&mut after);
                visit(self, next, &after);
                if self.sleep > 1 {
                    self.save_after(self.sleep, &mut after);
                    visit(self, Move::Sleep, &after);
                }
                let has_more = self.game.next_tape();
                if !has_more || ways == MOST_WAYS {
                    is_whole &= !has_more;
                    break;
                }
            }
        }
        is_whole
    }
}
