//! Snapshots, as bytes in postcard's encoding.

use std::mem::MaybeUninit;

use crate::handle::{ramus_carried, ramus_crowd, ramus_population, with_crowd, with_lone, with_population};
use crate::status::ramus_status::*;
use crate::status::{Failure, Result, array, given, ramus_status};
use crate::value::ramus_agent;

/// Bytes that the library allocated.
#[repr(C)]
pub struct ramus_bytes {
    pub data: *mut u8,
    pub length: usize,
}

impl From<postcard::Error> for Failure {
    fn from(error: postcard::Error) -> Self {
        // Postcard drops the words of an error that is not its own.
        let problem = match error {
            postcard::Error::DeserializeUnexpectedEnd => "is cut short",
            postcard::Error::SerdeDeCustom => "is from a newer release of Ramus, or damaged",
            _ => "is damaged",
        };
        Self(RAMUS_ERROR_SNAPSHOT, format!("the snapshot {problem}"))
    }
}

pub fn save(bytes: Option<&mut MaybeUninit<ramus_bytes>>, encode: impl FnOnce() -> Result<Vec<u8>>) -> Result {
    let (result, bytes) = (given(bytes, "bytes")?, encode()?);
    result.write(ramus_bytes { length: bytes.len(), data: Box::into_raw(bytes.into_boxed_slice()).cast() });
    Ok(())
}

/// Saves the whole crowd. The bytes open on every engine and platform, and in every later release.
///
/// The caller owns `*bytes`, and frees them with ramus_bytes_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_crowd_snapshot(
    crowd: *mut ramus_crowd,
    bytes: Option<&mut MaybeUninit<ramus_bytes>>,
) -> ramus_status {
    // SAFETY: the header's promise.
    with_lone(unsafe { crowd.as_ref() }, "snapshot", |lone| {
        save(bytes, || Ok(postcard::to_stdvec(&lone.crowd.snapshot())?))
    })
}

/// Replaces all agents with those of a snapshot, without calling the game. If the tree is the same, the ids and task
/// handles that the game saved with it are valid. An error leaves the crowd as it was. `carried` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_crowd_restore(
    crowd: *mut ramus_crowd,
    data: *const u8,
    length: usize,
    carried: Option<&mut MaybeUninit<ramus_carried>>,
) -> ramus_status {
    // SAFETY: the header's promise.
    with_lone(unsafe { crowd.as_ref() }, "restore", |lone| {
        // SAFETY: the header's promise.
        let report = lone.crowd.restore(&postcard::from_bytes(unsafe { array(data, length, "data") }?)?)?;
        lone.side.lent.tell(&report, carried);
        Ok(())
    })
}

/// Saves all crowds of a population, with its squads and the messages on their way.
///
/// The caller owns `*bytes`, and frees them with ramus_bytes_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_population_snapshot(
    population: *mut ramus_population,
    bytes: Option<&mut MaybeUninit<ramus_bytes>>,
) -> ramus_status {
    // SAFETY: the header's promise.
    with_population(unsafe { population.as_ref() }, |whole| {
        save(bytes, || Ok(postcard::to_stdvec(&whole.population.snapshot())?))
    })
}

/// As ramus_crowd_restore, for a population that has crowds of the same trees in the same order. The ids of the squads
/// that were saved are valid too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_population_restore(
    population: *mut ramus_population,
    data: *const u8,
    length: usize,
    carried: Option<&mut MaybeUninit<ramus_carried>>,
) -> ramus_status {
    // SAFETY: the header's promise.
    with_population(unsafe { population.as_ref() }, |whole| {
        // SAFETY: the header's promise.
        let reports = whole.population.restore(&postcard::from_bytes(unsafe { array(data, length, "data") }?)?)?;
        whole.tell(&reports, carried);
        Ok(())
    })
}

/// Saves one agent.
///
/// The caller owns `*bytes`, and frees them with ramus_bytes_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_crowd_snapshot_agent(
    crowd: *mut ramus_crowd,
    agent: ramus_agent,
    bytes: Option<&mut MaybeUninit<ramus_bytes>>,
) -> ramus_status {
    // SAFETY: the header's promise.
    with_crowd(unsafe { crowd.as_ref() }, |inner| {
        save(bytes, || Ok(postcard::to_stdvec(&inner.crowd.snapshot_agent(agent.into())?)?))
    })
}

/// Adds a saved agent under a new id. Putting that id in its task handles renews them. `carried` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_crowd_restore_agent(
    crowd: *mut ramus_crowd,
    data: *const u8,
    length: usize,
    agent: Option<&mut MaybeUninit<ramus_agent>>,
    carried: Option<&mut MaybeUninit<ramus_carried>>,
) -> ramus_status {
    // SAFETY: the header's promise.
    with_crowd(unsafe { crowd.as_ref() }, |inner| {
        // SAFETY: the header's promise.
        let (data, result) = (unsafe { array(data, length, "data") }?, given(agent, "agent")?);
        let (agent, report) = inner.crowd.restore_agent(&postcard::from_bytes(data)?)?;
        result.write(agent.into());
        inner.side.lent.tell(&report, carried);
        Ok(())
    })
}

/// Takes an agent out without calling the game, as when it has moved to another crowd with its tasks running.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_crowd_forget(crowd: *mut ramus_crowd, agent: ramus_agent) -> ramus_status {
    // SAFETY: the header's promise.
    with_crowd(unsafe { crowd.as_ref() }, |inner| Ok(inner.crowd.forget(agent.into())?))
}

/// Frees bytes from the library, or does nothing if their `data` is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_bytes_free(bytes: ramus_bytes) {
    if !bytes.data.is_null() {
        // SAFETY: `save` made them from such a box.
        drop(unsafe { Box::from_raw(std::ptr::slice_from_raw_parts_mut(bytes.data, bytes.length)) });
    }
}
