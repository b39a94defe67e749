//! What an agent comes to when the game holds its inputs still: it may thrash, or miss a branch.
//!
//! Its draws are taken from its state, so each walk ends in a circle or in a state that another has seen. Only a circle
//! is looked at more closely, and with all draws.

use std::hash::BuildHasher;

use ramus_compiler::hir::{NodeKind, Trigger};
use ramus_compiler::plan::tree::{NodeId, Part, PartId};
use ramus_runtime::abi::{busy, header};
use ramus_runtime::outcome::Outcome;
use ramus_runtime::state::Read;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::fault::{Fault, Policy};
use crate::game::{Event, Mood, random};
use crate::machine::{Machine, Move};
use crate::model::{Model, Rival};
use crate::store::{Store, hash};

/// A walk that has not come round after this many moves is given up.
pub const PATIENCE: usize = 1200;
/// Of the combinations of answers, this many are held still.
const COMBINATIONS: u64 = 16;
/// A task that is aborted sooner than this was aborted young, in nanoseconds.
const YOUNG: i64 = 500_000_000;
/// That many such aborts make a habit.
pub const HABIT: u32 = 4;

/// The ways to hold the inputs still, and whether those are all.
pub fn policies(model: &Model) -> (Vec<Policy>, bool) {
    let mut endings = Vec::from_iter((!model.plan.layout.observers.is_empty()).then_some(None));
    if !model.rivals.is_empty() && !model.extern_tasks.is_empty() {
        endings.extend([Outcome::Success, Outcome::Failure].map(Some));
    }
    let total = functions(model).fold(1u64, |total, (_, count)| total.saturating_mul(count));
    let mut seed = 0;
    let combination = |number| if total <= COMBINATIONS { number } else { random(&mut seed, total as usize) as u64 };
    let answers: Vec<u64> = (0..total.min(COMBINATIONS)).map(combination).collect();
    let all = answers.iter().flat_map(|&answers| endings.iter().map(move |&ending| Policy { ending, answers }));
    (all.collect(), total <= COMBINATIONS || endings.is_empty())
}

/// Each function with a result, and the number of its answers. Every call of it is an extern of its own as well.
fn functions<'m>(model: &'m Model) -> impl Iterator<Item = (usize, u64)> + 'm {
    let externs = model.plan.usage.externs.iter().zip(&model.answers).enumerate();
    let own = externs.filter(|(_, ((_, call), answers))| call.is_none() && !answers.is_empty());
    own.map(|(index, (_, answers))| (index, answers.len() as u64))
}

/// An agent with its inputs held still.
pub struct Still<'m, 'a, 'e> {
    pub machine: &'m mut Machine<'a, 'e>,
    policy: Policy,
}

impl Drop for Still<'_, '_, '_> {
    fn drop(&mut self) {
        self.machine.game.held.take();
    }
}

/// The states that walks have passed.
#[derive(Default)]
pub struct Walks {
    pub passed: FxHashSet<u64>,
    /// Whether one was given up.
    pub unsettled: bool,
    /// The states of the present walk, each with the count of moves before it that could be part of thrashing.
    path: FxHashMap<u64, u32>,
    bytes: Vec<u8>,
}

/// The runs of each task that were aborted young.
#[derive(Default)]
pub struct Tally {
    /// When it last started, and how often.
    starts: FxHashMap<NodeId, (i64, u32)>,
    /// With the observer that did it first.
    pub young: FxHashMap<NodeId, (PartId, u32)>,
}

fn is_blamed(model: &Model, task: NodeId, observer: PartId) -> bool {
    let tree = &model.plan.tree;
    let is_limit = matches!(tree.parts[observer.0 as usize].1, Part::Decorator(id) if tree[id].source.kind.trigger() == Some(Trigger::TimeLimit));
    !is_limit && tree[task].source.kind.is_task() && !matches!(tree[task].source.kind, NodeKind::Idle)
}

impl<'m, 'a, 'e> Still<'m, 'a, 'e> {
    pub fn new(machine: &'m mut Machine<'a, 'e>, policy: Policy) -> Self {
        let (model, mut rest) = (machine.model, policy.answers);
        let externs = &model.plan.usage.externs;
        let mut held = vec![0; if model.answers.iter().all(Vec::is_empty) { 0 } else { externs.len() }];
        for (function, count) in functions(model) {
            let calls = held.iter_mut().zip(externs).filter(|(_, (id, _))| *id == externs[function].0);
            calls.for_each(|(answer, _)| *answer = (rest % count) as u32);
            rest /= count;
        }
        machine.game.held.replace(Some(held));
        machine.claims.clear();
        Self { machine, policy }
    }

    fn end_tasks(&mut self) {
        let Some(outcome) = self.policy.ending else { return };
        for &task in &self.machine.model.extern_tasks {
            self.machine
                .is_running(task)
                .then(|| self.machine.play_with(Move::Finish(task, outcome), &[], Mood::First));
        }
    }

    /// One tick, and any sleep after it.
    fn advance(&mut self, mood: Mood) {
        self.end_tasks();
        self.machine.play_with(Move::Tick, &[], mood);
        if self.policy.ending.is_none()
            || !self.machine.model.extern_tasks.iter().any(|&task| self.machine.is_running(task))
        {
            self.machine.sleep_on();
        }
    }

    /// Goes on until a state comes again, and says whether one did, and whether that circle could be thrashing. `None` if
    /// it has met another walk.
    pub fn settle(&mut self, known: &FxHashSet<u64>, walks: &mut Walks, patience: usize) -> Option<(bool, bool)> {
        let (salt, mut suspect, model) = (
            FxBuildHasher.hash_one((self.policy.ending.map(|it| it as u8), self.policy.answers)),
            0,
            self.machine.model,
        );
        walks.path.clear();
        let mut moves = 0..patience;
        let found = loop {
            self.machine.save(&mut walks.bytes);
            let key = hash(&walks.bytes) ^ salt;
            if known.contains(&key) || walks.passed.contains(&key) {
                break None;
            }
            if let Some(before) = walks.path.insert(key, suspect) {
                break Some((true, suspect > before));
            }
            if moves.next().is_none() {
                walks.unsettled = true;
                return Some((false, suspect > 0));
            }
            self.advance(Mood::Random(key));
            suspect += u32::from(self.machine.game.events.borrow().iter().any(|event| match *event {
                Event::Abort(task, Some(observer)) => is_blamed(model, task, observer),
                Event::Draw(_, is_delay) => !is_delay,
                _ => false,
            }));
        };
        walks.passed.extend(walks.path.keys());
        if walks.path.capacity() > 64 {
            walks.path = FxHashMap::default();
        }
        found
    }

    /// Walks from the machine's state, and gives the faults of the circle that it is the first to come to.
    pub fn walk(mut self, known: &FxHashSet<u64>, walks: &mut Walks) -> Vec<Fault> {
        let Some((endless, is_suspect)) = self.settle(known, walks, PATIENCE) else { return Vec::new() };
        let (model, policy, state) = (self.machine.model, self.policy, walks.bytes.clone());
        let mut faults = Vec::new();
        if is_suspect && policy.ending.is_none() {
            faults.extend(self.thrash(hash(&state)).map(|(task, observer)| Fault::Thrash {
                observer,
                task,
                policy,
                endless,
            }));
        }
        // Without a circle a long timer may yet end it, unless only the clock keeps the states apart.
        if (policy.ending.is_some() || model.extern_tasks.is_empty()) && (endless || model.reads_the_clock()) {
            for (index, rival) in model.rivals.iter().enumerate() {
                let Some((task, later)) = self.would_run(&state, rival) else { continue };
                let stays =
                    if endless { self.always_stays(&state, rival) } else { Some(self.stays_long(&state, rival)) };
                walks.unsettled |= stays.is_none();
                faults.extend((stays == Some(true)).then_some(Fault::Missed {
                    rival: index,
                    task,
                    later,
                    policy,
                    endless,
                }));
            }
        }
        faults
    }

    pub fn tally(&mut self, mood: Mood, tally: &mut Tally) {
        let (model, time) = (self.machine.model, self.machine.clock);
        self.advance(mood);
        for event in self.machine.game.events.borrow().iter() {
            match *event {
                Event::Start(task) => {
                    let (last, count) = tally.starts.entry(task).or_default();
                    (*last, *count) = (time, *count + 1);
                }
                Event::Abort(task, Some(observer))
                    if is_blamed(model, task, observer)
                        && tally.starts.get(&task).is_some_and(|&(last, _)| (time - last) * model.dt < YOUNG) =>
                {
                    tally.young.entry(task).or_insert((observer, 0)).1 += 1
                }
                _ => {}
            }
        }
    }

    /// A task that is aborted young in most of its runs, in each of two long stretches.
    fn thrash(&mut self, mut seed: u64) -> Option<(NodeId, PartId)> {
        let mut stretch = || {
            let mut tally = Tally::default();
            (0..PATIENCE / 2).for_each(|_| self.tally(Mood::Fair(random(&mut seed, usize::MAX) as u64), &mut tally));
            let young =
                tally.young.iter().filter(|(task, (_, count))| *count >= HABIT && 2 * count > tally.starts[task].1);
            young.map(|(&task, &(observer, _))| (task, observer)).min()
        };
        stretch().and_then(|_| stretch())
    }

    /// The later branch that the agent is in, if it has not started anything in the rival.
    fn later(machine: &Machine, rival: &Rival) -> Option<NodeId> {
        let inside = rival.branch..=machine.model.plan.tree[rival.branch].last;
        let has_run = machine
            .game
            .events
            .borrow()
            .iter()
            .any(|event| matches!(event, Event::Start(node) if inside.contains(node)));
        rival.later.iter().copied().find(|&later| !has_run && machine.model.form.is_active(machine.state(), later))
    }

    /// Has the observer look as if it had just turned true. Gives the first task to start that is more than a test.
    fn would_run(&mut self, state: &[u8], rival: &Rival) -> Option<(NodeId, NodeId)> {
        let (tree, layout) = (&self.machine.model.plan.tree, &self.machine.model.plan.layout);
        self.machine.load(state);
        self.machine.game.events.borrow_mut().clear();
        let (later, bit, block) =
            (Self::later(self.machine, rival)?, layout.bit(rival.observer)?, self.machine.state());
        for (set, on) in [(&layout.watching, 1), (&layout.changed, 1), (&layout.held, 0)] {
            let word = set[bit as usize / 64];
            block.set(word, block.read(word) & !(1 << (bit % 64)) | on << (bit % 64));
        }
        block.set_flags(header::BUSY, busy::STEP);
        self.machine.play_with(Move::Tick, &[], Mood::First);
        self.machine.game.events.borrow().contains(&Event::Fire(tree[rival.observer].part)).then_some(())?;
        let does_something = |task: NodeId| {
            let kind = &tree[task].source.kind;
            (rival.branch..=tree[rival.branch].last).contains(&task)
                && kind.is_task()
                && !matches!(kind, NodeKind::Check(_) | NodeKind::Fail)
        };
        for _ in 0..tree.subtree(rival.branch).count() + 50 {
            let started = |event: &Event| if let Event::Start(task) = *event { Some(task) } else { None };
            if let Some(task) =
                self.machine.game.events.borrow().iter().filter_map(started).find(|&task| does_something(task))
            {
                return Some((task, later));
            }
            self.advance(Mood::First);
        }
        None
    }

    /// Whether no draws lead out of the later branches. `None` if there are too many states to tell.
    fn always_stays(&mut self, state: &[u8], rival: &Rival) -> Option<bool> {
        let (mut seen, mut next, mut stays) = (Store::default(), 0, true);
        seen.insert(hash(state), state, 0);
        while stays && next < seen.len() {
            self.machine.load(seen.get(next));
            self.end_tasks();
            let is_whole = self.machine.each_way(&self.machine.saved(), &[Move::Tick], |machine, last, after| {
                stays &= Self::later(machine, rival).is_some();
                (last == Move::Tick).then(|| seen.insert(hash(after), after, 0));
            });
            next += 1;
            if !is_whole || next > 100 * PATIENCE {
                return None;
            }
        }
        Some(stays)
    }

    fn stays_long(&mut self, state: &[u8], rival: &Rival) -> bool {
        let mut seed = hash(state);
        self.machine.load(state);
        (0..PATIENCE).all(|_| {
            self.advance(Mood::Fair(random(&mut seed, usize::MAX) as u64));
            Self::later(self.machine, rival).is_some()
        })
    }
}
