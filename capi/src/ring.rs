//! The last events of a game, kept in memory.

use std::mem::MaybeUninit;
use std::sync::Mutex;

use ramus::{Event, RingRecorder};

use crate::handle::{lock, ramus_crowd, ramus_population, with_lone, with_population};
use crate::saves::{ramus_bytes, save};
use crate::status::ramus_status::*;
use crate::status::{Failure, Result, given, guard, ramus_status};

/// Keeps the last events of traced agents, to be saved as a recording when something has gone wrong.
pub struct ramus_ring(Mutex<RingRecorder>);

fn record(ring: Option<&ramus_ring>, take: impl FnOnce() -> Vec<Event>) -> Result {
    lock(&given(ring, "ring")?.0, "ring", |ring| {
        ring.record(&take());
        Ok(())
    })
}

/// Makes a ring that holds at most `capacity` events, of all agents together.
///
/// The caller owns `*ring`, and frees it with ramus_ring_free.
#[unsafe(no_mangle)]
pub extern "C" fn ramus_ring_new(capacity: usize, ring: Option<&mut MaybeUninit<*mut ramus_ring>>) -> ramus_status {
    guard(|| {
        given(ring, "ring")?.write(Box::into_raw(Box::new(ramus_ring(Mutex::new(RingRecorder::new(capacity))))));
        Ok(())
    })
}

/// Frees a ring, or does nothing for NULL.
#[unsafe(no_mangle)]
pub extern "C" fn ramus_ring_free(ring: Option<Box<ramus_ring>>) {
    drop(ring);
}

/// Takes the events that ramus_crowd_take_events would visit into a ring, which drops its oldest to make room.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_crowd_take_to_ring(crowd: *mut ramus_crowd, ring: *mut ramus_ring) -> ramus_status {
    // SAFETY: the header's promise.
    let (crowd, ring) = unsafe { (crowd.as_ref(), ring.as_ref()) };
    with_lone(crowd, "take_to_ring", |lone| record(ring, || lone.crowd.take_events()))
}

/// As ramus_crowd_take_to_ring, for all crowds of a population.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_population_take_to_ring(
    population: *mut ramus_population,
    ring: *mut ramus_ring,
) -> ramus_status {
    // SAFETY: the header's promise.
    let (population, ring) = unsafe { (population.as_ref(), ring.as_ref()) };
    with_population(population, |whole| record(ring, || whole.population.take_events()))
}

/// Gives what a ring holds as a whole recording, for `ramus view`. The ring stays as it is.
///
/// The caller owns `*bytes`, and frees them with ramus_bytes_free.
#[unsafe(no_mangle)]
pub extern "C" fn ramus_ring_save(
    ring: Option<&ramus_ring>,
    bytes: Option<&mut MaybeUninit<ramus_bytes>>,
) -> ramus_status {
    guard(|| {
        lock(&given(ring, "ring")?.0, "ring", |ring| {
            save(bytes, || {
                let mut out = Vec::new();
                ring.save(&mut out).map_err(|error| Failure(RAMUS_ERROR_INTERNAL, error.to_string()))?;
                Ok(out)
            })
        })
    })
}
