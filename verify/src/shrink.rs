//! Cutting the way to a fault down to the inputs that matter.

use rustc_hash::FxHashSet;

use crate::fault::Fault;
use crate::game::Mood;
use crate::machine::{Machine, Move, Step};
use crate::still::{PATIENCE, Still, Walks};

/// Shrinking ends after about this many moves.
const EFFORT: usize = 1_000_000;

/// Plays steps from a new agent, as far as it takes to break a claim, and gives those that did anything.
pub fn replay(machine: &mut Machine, fault: Fault, steps: &[Step]) -> Vec<Step> {
    let mut played = Vec::new();
    machine.restart();
    for Step(next, choices) in steps {
        if machine.play_with(*next, choices, Mood::First) {
            played.push(machine.step(*next));
        }
        if matches!(fault, Fault::Claim(claim) if machine.broken.contains(&claim)) {
            break;
        }
    }
    played
}

/// If some steps lead to a fault like this one, that fault and the steps that it needs.
fn attempt(machine: &mut Machine, fault: Fault, steps: &[Step]) -> Option<(Fault, Vec<Step>)> {
    let played = replay(machine, fault, steps);
    let found = match fault {
        Fault::Claim(claim) => (!played.is_empty() && machine.broken.contains(&claim)).then_some(fault),
        Fault::Thrash { policy, .. } | Fault::Missed { policy, .. } => {
            let faults = Still::new(machine, policy).walk(&FxHashSet::default(), &mut Walks::default());
            faults.into_iter().find(|found| found.is_like(&fault))
        }
    };
    found.map(|found| (found, played))
}

pub fn shrink(machine: &mut Machine, mut fault: Fault, mut steps: Vec<Step>) -> (Fault, Vec<Step>) {
    let (cost, mut effort) = (if let Fault::Claim(_) = fault { 1 } else { PATIENCE }, EFFORT);
    let mut improve = |steps: &mut Vec<Step>, fewer: Vec<Step>| {
        effort = effort.saturating_sub(fewer.len() + cost);
        let found = (effort > 0).then(|| attempt(machine, fault, &fewer)).flatten();
        found.map(|found| (fault, *steps) = found).is_some()
    };
    let mut has_shrunk = true;
    while std::mem::take(&mut has_shrunk) {
        let halves =
            std::iter::successors(Some(steps.len()), |&length| Some(length.div_ceil(2)).filter(|_| length > 1));
        for length in halves.filter(|&length| length > 0) {
            let mut start = 0;
            while start + length <= steps.len() {
                let fewer = [&steps[..start], &steps[start + length..]].concat();
                if improve(&mut steps, fewer) { has_shrunk = true } else { start += length.div_ceil(2) }
            }
        }
        for index in 0..steps.len() {
            for position in 0..steps.get(index).map_or(0, |step| step.1.len()) {
                if steps.get(index).is_some_and(|step| step.1.get(position) > Some(&0)) {
                    let mut plainer = steps.clone();
                    plainer[index].1[position] = 0;
                    has_shrunk |= improve(&mut steps, plainer);
                }
            }
            if steps.get(index).is_some_and(|step| step.0 == Move::Sleep) {
                let mut shorter = steps.clone();
                shorter[index].0 = Move::Tick;
                has_shrunk |= improve(&mut steps, shorter);
            }
        }
    }
    (fault, steps)
}
