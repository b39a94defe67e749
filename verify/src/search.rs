//! The search, breadth first. Threads expand runs of states against what was known before them, and their results are
//! merged in order, so the number of threads changes nothing.

use std::ops::Range;
use std::time::Instant;

use rustc_hash::FxHashSet;

use crate::fault::{Fault, Policy};
use crate::game::Event;
use crate::machine::{Machine, Phase, Step, in_parallel, with_machine};
use crate::model::Model;
use crate::report::{Limits, Progress, Report, Stop};
use crate::still::{self, Still, Walks};
use crate::store::{Store, hash};

/// Runs are expanded this many at a time, and are this long at most.
const RUNS: usize = 32;
const LONGEST_RUN: usize = 512;
/// A run ends early when it has found this many bytes.
const RUN_BYTES: u64 = 1 << 20;
/// The search's share of the time. Random play has the rest.
const SHARE: f64 = 0.75;

pub struct Search<'m> {
    pub model: &'m Model<'m>,
    pub limits: &'m Limits,
    pub began: Instant,
    pub store: Store,
    pub policies: Vec<Policy>,
    pub passed: FxHashSet<u64>,
    /// For each node, whether a search has come to it.
    pub reached: Vec<bool>,
    pub report: Report,
    /// Each with its state, and for a claim the step from there.
    found: Vec<(Fault, (usize, Option<Step>))>,
}

/// What came of a run of states.
#[derive(Default)]
struct Run {
    /// The first that was not expanded.
    end: usize,
    new: Store,
    found: Vec<(Fault, (usize, Option<Step>))>,
    walks: Walks,
    reached: Vec<bool>,
    moves: u64,
    has_gaps: bool,
}

impl<'m> Search<'m> {
    pub fn new(model: &'m Model<'m>, limits: &'m Limits) -> Self {
        let (mut store, first, (policies, are_all)) =
            (Store::default(), with_machine(model, |machine| machine.saved()), still::policies(model));
        store.insert(hash(&first), &first, 0);
        let (report, reached) =
            (Report { unsettled: !are_all, ..Report::default() }, vec![false; model.plan.tree.nodes.len()]);
        Self {
            model,
            limits,
            began: Instant::now(),
            store,
            policies,
            passed: FxHashSet::default(),
            reached,
            report,
            found: Vec::new(),
        }
    }

    /// Of the time, from 0 to 1.
    pub fn time_spent(&self) -> f64 {
        self.limits.time.map_or(0.0, |time| self.began.elapsed().div_duration_f64(time).min(1.0))
    }

    fn limit(&self) -> Option<Stop> {
        if self.limits.states.is_some_and(|most| self.store.len() as u64 >= most) {
            Some(Stop::States)
        } else if self.store.peak() + 32 * self.passed.len() as u64 > self.limits.memory {
            Some(Stop::Memory)
        } else {
            (self.time_spent() >= SHARE).then_some(Stop::Time)
        }
    }

    pub fn run(&mut self, progress: &mut dyn FnMut(Progress)) {
        let (mut next, mut length, mut level_end, mut stop) = (0, LONGEST_RUN, 1, None);
        while next < self.store.len() && stop.is_none() {
            // One level at a time, so that a run's walks can see those of the level before.
            let (start, step) = (next, length.min((level_end - next).div_ceil(RUNS).max(32)));
            let range = |index: usize| start + index * step..level_end.min(start + (index + 1) * step);
            let count = (level_end - start).div_ceil(step).min(RUNS);
            let runs = in_parallel(self.model, self.limits.threads, count, |machine, index| {
                self.expand(machine, range(index))
            });
            for (run, range) in runs.into_iter().zip((0..).map(range)) {
                next = run.end;
                self.merge(run);
                stop = self.limit().filter(|_| next < self.store.len());
                if next < range.end {
                    length = ((next - range.start) / 2).max(1);
                }
                if next < range.end || stop.is_some() {
                    break;
                }
            }
            if next == level_end {
                self.report.depth += u64::from(self.report.stop.is_none());
                level_end = self.store.len();
            }
            let states = self.store.len() as u64;
            let spent = self.limits.states.map_or(0.0, |most| states as f64 / most as f64 / 2.0).max(self.time_spent());
            progress(Progress { states, played: 0, spent });
        }
        self.report.stop = stop.or(self.report.stop);
        (self.report.states, self.report.bytes) = (self.store.len() as u64, self.store.size());
    }

    fn expand(&self, machine: &mut Machine, states: Range<usize>) -> Run {
        let (mut run, mut moves) =
            (Run { end: states.start, reached: self.reached.clone(), ..Run::default() }, Vec::new());
        for index in states.clone() {
            if run.new.size() > RUN_BYTES || self.time_spent() >= SHARE {
                break;
            }
            let state = self.store.get(index);
            machine.load(state);
            machine.moves(&mut moves);
            let is_rested = machine.phase == Phase::Rested;
            run.has_gaps |= !machine.each_way(state, &moves, |machine, last, after| {
                run.moves += 1;
                for event in machine.game.events.borrow().iter() {
                    if let Event::Start(node) | Event::Skip(node) = event {
                        run.reached[node.0 as usize] = true;
                    }
                }
                for &claim in &machine.broken {
                    Fault::Claim(claim).add_to(&mut run.found, || (index, Some(machine.step(last))));
                }
                let hash = hash(after);
                (!self.store.contains(hash, after)).then(|| run.new.insert(hash, after, index));
            });
            // A walk that is given up is dear, so a run takes no more after one. Each state begins with another policy.
            for turn in (0..self.policies.len()).filter(|_| is_rested) {
                if !run.walks.unsettled {
                    machine.load(state);
                    let faults = Still::new(machine, self.policies[(index + turn) % self.policies.len()])
                        .walk(&self.passed, &mut run.walks);
                    faults.into_iter().for_each(|fault| fault.add_to(&mut run.found, || (index, None)));
                }
            }
            run.end = index + 1;
        }
        run
    }

    fn merge(&mut self, run: Run) {
        for index in 0..run.new.len() {
            self.store.insert(hash(run.new.get(index)), run.new.get(index), run.new.parent(index));
        }
        run.found.into_iter().for_each(|(fault, place)| fault.add_to(&mut self.found, || place));
        self.passed.extend(run.walks.passed);
        self.reached.iter_mut().zip(run.reached).for_each(|(all, own)| *all |= own);
        self.report.moves += run.moves;
        self.report.unsettled |= run.walks.unsettled;
        self.report.stop = self.report.stop.or(run.has_gaps.then_some(Stop::Choices));
    }

    /// The steps from a new agent to a state.
    pub fn path(&self, mut index: usize) -> Vec<Step> {
        let (mut steps, mut moves) = (Vec::new(), Vec::new());
        with_machine(self.model, |machine| {
            while index > 0 {
                let (parent, mut step) = (self.store.parent(index), None);
                machine.load(self.store.get(parent));
                machine.moves(&mut moves);
                machine.each_way(self.store.get(parent), &moves, |machine, last, after| {
                    step = step.take().or_else(|| (after == self.store.get(index)).then(|| machine.step(last)));
                });
                steps.push(step.expect("a state follows from its parent"));
                index = parent;
            }
        });
        steps.reverse();
        steps
    }

    pub fn faults(&self) -> Vec<(Fault, Vec<Step>)> {
        let steps = |(index, last): &(usize, Option<Step>)| self.path(*index).into_iter().chain(last.clone()).collect();
        self.found.iter().map(|(fault, place)| (*fault, steps(place))).collect()
    }
}
