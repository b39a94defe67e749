//! An agent's clock; finishing its task; asking it to stop or to restart, and the new beginning of a restart (rules 11.6, 11.7).

use super::{Memory, Read};
use crate::abi::{busy, flag, header, life, status};
use crate::outcome::{Outcome, Status};
use crate::place::Width;
use crate::schema::Schema;

/// Who asks for a restart. Only the game can turn a stop into one.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Asker {
    Game,
    Script,
}

fn ask(state: Memory, set: i32, clear: i32) {
    state.set(header::LIFE, (state.read(header::LIFE) as i32 & !clear | set) as u64);
    state.set_flags(header::BUSY, busy::STEP);
}

pub(crate) fn ask_to_stop(state: Memory) {
    ask(state, life::STOPPING, life::RESTARTING | life::RESETTING);
}

pub(crate) fn ask_to_restart(state: Memory, reset: bool, asker: Asker) {
    if asker == Asker::Game || !state.has(header::LIFE, life::STOPPING) || state.has(header::LIFE, life::RESTARTING) {
        ask(state, life::STOPPING | life::RESTARTING | if reset { life::RESETTING } else { 0 }, 0);
    }
}

/// Makes the next tick of an agent that has stopped for a restart its first.
pub(crate) fn renew(state: Memory, schema: &Schema) {
    let reset = state.has(header::LIFE, life::RESETTING);
    let fields = schema.fields.iter().filter(|field| reset || !field.lasting);
    let keys = schema.keys.iter().filter(|key| reset && !key.shared && !key.external);
    let places = [header::BUSY, header::LIFE].into_iter().chain(schema.alarm);
    let bytes = fields
        .map(|field| (field.offset, field.kind.size()))
        .chain(keys.map(|key| (key.offset, key.ty.size())))
        .chain(places.map(|place| (place.offset, place.width.size())));
    bytes.for_each(|(offset, size)| state.write(offset, &schema.state[offset as usize..][..size as usize]));
}

/// Ends the task whose status lies at an offset, and says whether that has only completed its abort (5.3).
#[inline]
pub(crate) fn conclude(state: Memory, offset: u32, outcome: Outcome) -> bool {
    let aborting = state.load(offset, Width::U8) as i32 & status::ABORTING != 0;
    state.store(offset, Width::U8, if aborting { 0 } else { Status::from(outcome) as u64 });
    state.set_flags(header::BUSY, busy::STEP);
    aborting
}

/// What an agent's own clock reads.
#[inline]
pub(crate) fn age(state: impl Read, clock: i64) -> i64 {
    let birth = state.read(header::BIRTH) as i64;
    if state.has(header::FLAGS, flag::PAUSED) { birth } else { clock.wrapping_sub(birth) }
}
