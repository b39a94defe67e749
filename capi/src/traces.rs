//! Looking inside: active paths, traces and recordings.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;

use ramus::{Event, Node};

use crate::handle::{ramus_crowd, ramus_population, with_crowd, with_lone, with_population};
use crate::saves::{ramus_bytes, save};
use crate::status::{Result, c_string, given, ramus_status};
use crate::value::{ramus_agent, ramus_duration};

/// A node or a service of a tree. It and its text last until the visitor returns. Later releases may add members.
#[repr(C)]
pub struct ramus_node {
    /// Its execution index, such as `4` or `12/3`.
    pub index: *const c_char,
    /// `selector`, `wait`, or the name of a task, a service or a called tree.
    pub name: *const c_char,
    /// Empty if it has none.
    pub label: *const c_char,
    pub file: *const c_char,
    pub line: u32,
}

/// Something that a traced agent did. It and its text last until the visitor returns. Later releases may add members.
#[repr(C)]
pub struct ramus_event<'a> {
    pub agent: ramus_agent,
    /// The crowd's tick, from 1.
    pub tick: u64,
    /// The crowd's clock.
    pub time: ramus_duration,
    /// `start`, `finish`, `abort`, `write`, `choose`, `hold`, `send`, `lost` and so on, as in `ramus run --format json`.
    pub kind: *const c_char,
    /// What it happened to, or NULL.
    pub node: Option<&'a ramus_node>,
    /// Why, in words for people. For an abort they name the observer, the key and its writer.
    pub reason: *const c_char,
    /// All of it as one line of `ramus run`.
    pub text: *const c_char,
}

fn with_node(node: Option<Node>, visit: impl FnOnce(Option<&ramus_node>)) {
    let Some(node) = node else { return visit(None) };
    let texts = [node.index(), node.name(), node.label().unwrap_or_default(), node.file()].map(c_string);
    let [index, name, label, file] = texts.each_ref().map(|text| text.as_ptr());
    visit(Some(&ramus_node { index, name, label, file, line: node.line() }));
}

/// Visits an agent's active nodes from the top down. `user` is handed to `visit`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_crowd_active_path(
    crowd: *mut ramus_crowd,
    agent: ramus_agent,
    visit: Option<unsafe extern "C" fn(user: *mut c_void, node: Option<&ramus_node>)>,
    user: *mut c_void,
) -> ramus_status {
    // SAFETY: the header's promise.
    with_crowd(unsafe { crowd.as_ref() }, |inner| {
        let visit = given(visit, "visit")?;
        for node in inner.crowd.active_path(agent.into())? {
            // SAFETY: the header's promise.
            with_node(Some(node), |node| unsafe { visit(user, node) });
        }
        Ok(())
    })
}

/// Turns an agent's trace on or off. The other agents go on at full speed. Events pile up until they are taken.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_crowd_trace(crowd: *mut ramus_crowd, agent: ramus_agent, on: bool) -> ramus_status {
    // SAFETY: the header's promise.
    with_crowd(unsafe { crowd.as_ref() }, |inner| Ok(inner.crowd.trace(agent.into(), on)?))
}

/// Visits the events since they were last taken, in order, and forgets them. `user` is handed to `visit`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_crowd_take_events(
    crowd: *mut ramus_crowd,
    visit: Option<unsafe extern "C" fn(user: *mut c_void, event: &ramus_event)>,
    user: *mut c_void,
) -> ramus_status {
    // SAFETY: the header's promise.
    with_lone(unsafe { crowd.as_ref() }, "take_events", |lone| unsafe {
        visit_events(visit, user, || lone.crowd.take_events())
    })
}

/// As ramus_crowd_take_events, for all crowds of a population.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_population_take_events(
    population: *mut ramus_population,
    visit: Option<unsafe extern "C" fn(user: *mut c_void, event: &ramus_event)>,
    user: *mut c_void,
) -> ramus_status {
    // SAFETY: the header's promise.
    unsafe {
        with_population(population.as_ref(), |whole| visit_events(visit, user, || whole.population.take_events()))
    }
}

unsafe fn visit_events(
    visit: Option<unsafe extern "C" fn(user: *mut c_void, event: &ramus_event)>,
    user: *mut c_void,
    take: impl FnOnce() -> Vec<Event>,
) -> Result {
    let visit = given(visit, "visit")?;
    for event in take() {
        let texts = [event.record().what.verb(), &event.reason(), &event.to_string()].map(c_string);
        let [kind, reason, text] = texts.each_ref().map(|text| text.as_ptr());
        let (agent, tick, time) = (event.agent().into(), event.tick(), event.time().as_nanos() as i64);
        // SAFETY: the header's promise.
        with_node(event.node(), |node| unsafe {
            visit(user, &ramus_event { agent, tick, time, kind, node, reason, text })
        });
    }
    Ok(())
}

/// Takes the same events as the next piece of a recording. Written one after another to a file, a crowd's pieces
/// are what `ramus view` reads.
///
/// The caller owns `*bytes`, and frees them with ramus_bytes_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_crowd_take_recording(
    crowd: *mut ramus_crowd,
    bytes: Option<&mut MaybeUninit<ramus_bytes>>,
) -> ramus_status {
    // SAFETY: the header's promise.
    with_lone(unsafe { crowd.as_ref() }, "take_recording", |lone| {
        save(bytes, || lone.recording.next_piece(&lone.crowd.take_events()))
    })
}

/// As ramus_crowd_take_recording, for all crowds of a population.
///
/// The caller owns `*bytes`, and frees them with ramus_bytes_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_population_take_recording(
    population: *mut ramus_population,
    bytes: Option<&mut MaybeUninit<ramus_bytes>>,
) -> ramus_status {
    // SAFETY: the header's promise.
    with_population(unsafe { population.as_ref() }, |whole| {
        save(bytes, || whole.recording.next_piece(&whole.population.take_events()))
    })
}
