//! Random play, for when the states do not all fit. A game begins in a state of the search, or where an earlier game did
//! something new: started a node or fired an observer, right after another that it had never followed.

use rustc_hash::FxHashSet;

use crate::fault::Fault;
use crate::game::{Event, Mood, random};
use crate::machine::{Machine, Move, Step, in_parallel};
use crate::report::Progress;
use crate::search::Search;
use crate::still::{Still, Walks};

/// Games are played this many at a time, and have this many moves.
const GAMES: usize = 16;
const MOVES: usize = 256;
/// No game begins further than this from the search.
const FURTHEST: usize = 20 * MOVES;

/// A state of the search, the steps from there, and the state that they lead to.
#[derive(Clone)]
struct Place(usize, Vec<Step>, Vec<u8>);

#[derive(Default)]
struct Outcome {
    news: Vec<([u32; 2], Place)>,
    faults: Vec<(Fault, Place)>,
}

pub fn play(search: &mut Search, faults: &mut Vec<(Fault, Vec<Step>)>, progress: &mut dyn FnMut(Progress)) {
    let (mut seen, mut places, mut seed) = (FxHashSet::default(), Vec::new(), search.limits.seed);
    // Without any other limit, as many moves as the search made.
    let most = search.limits.states.or(search.limits.time.is_none().then_some(search.report.moves));
    while search.time_spent() < 1.0 && most.is_none_or(|most| search.report.played < most) {
        let seeds = [(); GAMES].map(|()| random(&mut seed, usize::MAX) as u64);
        let play = |machine: &mut Machine, index| game(search, machine, &places, &seen, seeds[index]);
        for outcome in in_parallel(search.model, search.limits.threads, GAMES, play) {
            let news = outcome.news.into_iter().filter(|(pair, place)| seen.insert(*pair) && place.1.len() < FURTHEST);
            places.extend(news.map(|(_, place)| place));
            for (fault, Place(root, steps, _)) in outcome.faults {
                fault.add_to(faults, || [search.path(root), steps].concat());
            }
        }
        search.report.played += (GAMES * MOVES) as u64;
        let played = search.report.played;
        let spent = most.map_or(0.0, |most| 0.5 + played as f64 / most as f64 / 2.0).max(search.time_spent());
        progress(Progress { states: search.report.states, played, spent });
    }
}

fn game(
    search: &Search,
    machine: &mut Machine,
    places: &[Place],
    seen: &FxHashSet<[u32; 2]>,
    mut seed: u64,
) -> Outcome {
    let (mut roll, mut outcome) = (|below| random(&mut seed, below), Outcome::default());
    let Place(root, mut steps, state) = match places.len() {
        // The lesser of two rolls favours the latest.
        count @ 1.. if roll(4) > 0 => places[count - 1 - roll(count).min(roll(count))].clone(),
        _ => {
            let root = roll(search.store.len());
            Place(root, Vec::new(), search.store.get(root).to_vec())
        }
    };
    machine.load(&state);
    // Some games are calm and some are hectic, and each has a move that it likes.
    let (calm, liked, mut moves, mut last) = (2 << roll(6), roll(1 << 16), Vec::new(), u32::MAX);
    for _ in 0..MOVES {
        machine.moves(&mut moves);
        let next = match moves[if roll(calm) > 0 {
            0
        } else if roll(2) == 0 {
            liked % moves.len()
        } else {
            roll(moves.len())
        }] {
            Move::Tick if roll(2) == 0 => Move::Sleep,
            next => next,
        };
        let mood = if roll(calm) < 2 { Mood::Random(roll(usize::MAX) as u64) } else { Mood::First };
        if !machine.play_with(next, &[], mood) {
            continue;
        }
        steps.push(machine.step(next));
        let here = || Place(root, steps.clone(), machine.saved());
        machine.broken.iter().for_each(|&claim| Fault::Claim(claim).add_to(&mut outcome.faults, here));
        for event in machine.game.events.borrow().iter() {
            let part = match *event {
                Event::Start(node) => machine.model.plan.tree[node].part.0,
                Event::Fire(part) => part.0,
                _ => continue,
            };
            let pair = [std::mem::replace(&mut last, part), part];
            if !seen.contains(&pair) && outcome.news.iter().all(|(known, _)| *known != pair) {
                outcome.news.push((pair, here()));
            }
        }
    }
    // Following an agent until it settles can cost as much as several games.
    if let Some(&policy) = search.policies.get(roll(4 * search.policies.len())) {
        let faults = Still::new(machine, policy).walk(&search.passed, &mut Walks::default());
        outcome.faults.extend(faults.into_iter().map(|fault| (fault, Place(root, steps.clone(), Vec::new()))));
    }
    outcome
}
