//! What a `ramus_crowd` and a `ramus_population` hold, and the locks through which every function reaches them.
//!
//! A function takes one of three ways in: [`with_crowd`] if it serves any crowd, [`with_lone`] if a population has a
//! function of its own for it, and [`with_population`].

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;
use std::sync::{Arc, Mutex, TryLockError};

use ramus::{Carried, Crowd, Population};

use crate::host::{Game, Side};
use crate::lender::{Lent, Texts};
use crate::recording::Recording;
use crate::status::ramus_status::*;
use crate::status::{Failure, Result, c_string, given, guard, ramus_status};

/// All agents of one tree. Its own callbacks cannot use it (RAMUS_ERROR_BUSY); they have the ramus_call functions.
pub struct ramus_crowd(pub Mutex<Home>);

/// The crowds of several trees, with their squads and mail. While it or one of its crowds is in use, all are.
pub struct ramus_population(pub Arc<Mutex<Whole>>);

pub enum Home {
    Alone(Box<Lone>),
    /// With its place among the population's crowds.
    In(Arc<Mutex<Whole>>, usize),
}

pub struct Lone {
    pub crowd: Crowd,
    pub side: Side,
    pub recording: Recording,
}

#[derive(Default)]
pub struct Whole {
    pub population: Population,
    /// One for each crowd.
    pub sides: Vec<Side>,
    pub texts: Texts,
    pub lent: Lent,
    pub recording: Recording,
    /// Its crowds' handles may outlive it.
    pub freed: bool,
}

/// A crowd, wherever it is at home.
pub struct Inner<'a> {
    pub crowd: &'a mut Crowd,
    pub side: &'a mut Side,
}

impl Lone {
    /// Runs something that calls the game.
    pub fn play<T>(&mut self, user: *mut c_void, work: impl FnOnce(&mut Crowd, &mut Game) -> Result<T>) -> Result<T> {
        Game::play(std::slice::from_mut(&mut self.side), user, |game| work(&mut self.crowd, game))
    }
}

impl Whole {
    /// Runs something that calls the game.
    pub fn play<T>(
        &mut self,
        user: *mut c_void,
        work: impl FnOnce(&mut Population, &mut Game) -> Result<T>,
    ) -> Result<T> {
        Game::play(&mut self.sides, user, |game| work(&mut self.population, game))
    }
}

/// The reference is shared, because a callback may name what is in use.
pub fn lock<T>(mutex: &Mutex<T>, what: &str, work: impl FnOnce(&mut T) -> Result) -> Result {
    match mutex.try_lock() {
        Ok(mut inner) => work(&mut inner),
        // A crowd is whole after a panic; only one agent is not.
        Err(TryLockError::Poisoned(poisoned)) => work(&mut poisoned.into_inner()),
        Err(TryLockError::WouldBlock) => Err(Failure(
            RAMUS_ERROR_BUSY,
            format!(
                "the {what} is in use, by another thread or by the call that led here; in a callback, use the \
                 ramus_call functions"
            ),
        )),
    }
}

pub fn lock_home(crowd: Option<&ramus_crowd>, work: impl FnOnce(&mut Home) -> Result) -> Result {
    lock(&given(crowd, "crowd")?.0, "crowd", work)
}

pub fn lock_whole(whole: &Mutex<Whole>, work: impl FnOnce(&mut Whole) -> Result) -> Result {
    let freed = || Failure(RAMUS_ERROR_POPULATION, "the crowd's population has been freed".into());
    lock(whole, "population", |whole| if whole.freed { Err(freed()) } else { work(whole) })
}

pub fn with_home(crowd: Option<&ramus_crowd>, work: impl FnOnce(&mut Home) -> Result) -> ramus_status {
    guard(|| lock_home(crowd, work))
}

pub fn with_crowd(crowd: Option<&ramus_crowd>, work: impl FnOnce(Inner) -> Result) -> ramus_status {
    with_home(crowd, |home| match home {
        Home::Alone(lone) => work(Inner { crowd: &mut lone.crowd, side: &mut lone.side }),
        Home::In(whole, index) => lock_whole(whole, |Whole { population, sides, .. }| {
            population.with_crowd(*index, |crowd| work(Inner { crowd, side: &mut sides[*index] }))
        }),
    })
}

/// `name` ends the name of the function, and of the population's.
pub fn with_lone(crowd: Option<&ramus_crowd>, name: &str, work: impl FnOnce(&mut Lone) -> Result) -> ramus_status {
    with_home(crowd, |home| match home {
        Home::Alone(lone) => work(lone),
        Home::In(..) => Err(Failure(
            RAMUS_ERROR_POPULATION,
            format!("the crowd is in a population, so use ramus_population_{name} in place of ramus_crowd_{name}"),
        )),
    })
}

pub fn with_population(population: Option<&ramus_population>, work: impl FnOnce(&mut Whole) -> Result) -> ramus_status {
    guard(|| lock_whole(&given(population, "population")?.0, work))
}

/// What became of the agents in a reload or a restore. For a population it sums up its crowds, and the summary has a
/// line for each.
#[repr(C)]
pub struct ramus_carried {
    /// Whether the tree has changed, so that running tasks and timers were dropped and a new pass begins.
    pub restarted: bool,
    /// How many keys lost their values.
    pub dropped_keys: usize,
    /// The same in a sentence that names them. The crowd or the population owns it until its next reload or restore.
    pub summary: *const c_char,
}

impl Lent {
    pub fn tell(&mut self, report: &Carried, carried: Option<&mut MaybeUninit<ramus_carried>>) {
        self.tell_all(std::slice::from_ref(report), &report.to_string(), carried);
    }

    fn tell_all(&mut self, reports: &[Carried], summary: &str, carried: Option<&mut MaybeUninit<ramus_carried>>) {
        self.report = c_string(summary);
        if let Some(carried) = carried {
            carried.write(ramus_carried {
                restarted: reports.iter().any(Carried::restarted),
                dropped_keys: reports.iter().map(|report| report.dropped_keys().len()).sum(),
                summary: self.report.as_ptr(),
            });
        }
    }
}

impl Whole {
    /// There is a report for each crowd.
    pub fn tell(&mut self, reports: &[Carried], carried: Option<&mut MaybeUninit<ramus_carried>>) {
        let crowds = self.population.crowds().iter().zip(reports);
        let lines: Vec<_> = crowds.map(|(crowd, report)| format!("{}: {report}", crowd.schema().tree)).collect();
        self.lent.tell_all(reports, &lines.join("\n"), carried);
    }
}
