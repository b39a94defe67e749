//! Ticks that are cut into batches, for the game's own threads.

use std::ffi::c_void;
use std::sync::{Mutex, PoisonError};

use ramus_runtime::crowd::{Batch, Split};
use ramus_runtime::host::Dynamic;

use crate::crowd::length;
use crate::handle::{lock, ramus_crowd, ramus_population, with_lone, with_population};
use crate::host::{Game, Host, Seat, Side, ramus_batches};
use crate::status::ramus_status::*;
use crate::status::{Failure, given, guard, ramus_status};
use crate::value::ramus_duration;

/// Has ramus_batch_tick called for each index below `count`, on any threads, and returns when all those calls have.
/// Batches that it leaves out then tick on its own thread, with its `user`.
pub type ramus_scheduler = Option<unsafe extern "C" fn(user: *mut c_void, batches: &ramus_batches, count: usize)>;

fn schedule(
    side: &mut Side,
    split: &mut Split<Dynamic>,
    scheduler: unsafe extern "C" fn(*mut c_void, &ramus_batches, usize),
) {
    let Side { host, batches, .. } = side;
    batches.count = 0;
    for batch in split.batches() {
        if batches.seats.len() == batches.count {
            batches.seats.push(Mutex::new(Seat { host: Host::new(host.offer.clone()), batch: None }));
        }
        // SAFETY: it is taken out again below, while `split` is still borrowed.
        let batch = unsafe { std::mem::transmute::<Batch<'_, Dynamic>, Batch<'static, Dynamic>>(batch) };
        batches.seats[batches.count].get_mut().unwrap_or_else(PoisonError::into_inner).batch = Some(batch);
        batches.count += 1;
    }
    if batches.count > 0 {
        // SAFETY: the header's promise.
        unsafe { scheduler(host.user, batches, batches.count) };
    }
    for seat in &batches.seats[..batches.count] {
        let mut seat = seat.lock().unwrap_or_else(PoisonError::into_inner);
        seat.batch = None;
        seat.host.refused.take().into_iter().for_each(|failure| host.refused.note(failure));
    }
}

/// As ramus_crowd_tick, with the same events, in up to `most` batches. A tree that writes a shared key has one batch,
/// unless a population gives it more squads. `scheduler` is called once, unless the crowd has never had an agent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_crowd_tick_in_batches(
    crowd: *mut ramus_crowd,
    user: *mut c_void,
    dt: ramus_duration,
    most: usize,
    scheduler: ramus_scheduler,
) -> ramus_status {
    // SAFETY: the header's promise.
    with_lone(unsafe { crowd.as_ref() }, "tick_in_batches", |lone| {
        let (dt, scheduler) = (length(dt)?, given(scheduler, "scheduler")?);
        lone.play(user, |crowd, game| {
            let mut split = crowd.split(dt, most);
            schedule(&mut game.sides[0], &mut split, scheduler);
            split.finish(game);
            Ok(())
        })
    })
}

/// The same for a population: `scheduler` is called for each crowd in turn.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_population_tick_in_batches(
    population: *mut ramus_population,
    user: *mut c_void,
    dt: ramus_duration,
    most: usize,
    scheduler: ramus_scheduler,
) -> ramus_status {
    // SAFETY: the header's promise.
    with_population(unsafe { population.as_ref() }, |whole| {
        let (dt, scheduler, mut index) = (length(dt)?, given(scheduler, "scheduler")?, 0);
        whole.play(user, |population, game| {
            population.tick_in_batches(game, dt, most, |game, split| {
                schedule(&mut game.sides[index], split, scheduler);
                index += 1;
            });
            Ok(())
        })
    })
}

/// Ticks the agents of one batch on this thread, and hands `user` to their callbacks. If an answer or a value of theirs
/// is refused, it is the whole tick that returns the error.
#[unsafe(no_mangle)]
pub extern "C" fn ramus_batch_tick(batches: Option<&ramus_batches>, index: usize, user: *mut c_void) -> ramus_status {
    guard(|| {
        let ramus_batches { seats, count } = given(batches, "batches")?;
        let missing = || Failure(RAMUS_ERROR_RANGE, format!("`index` is {index}, but must be below {count}"));
        lock(seats[..*count].get(index).ok_or_else(missing)?, "batch", |Seat { host, batch }| {
            let batch =
                batch.take().ok_or_else(|| Failure(RAMUS_ERROR_RANGE, format!("batch {index} has had its tick")))?;
            host.user = user;
            batch.tick(&mut Game::of_batch(host));
            Ok(())
        })
    })
}
