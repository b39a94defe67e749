//! Ticking agents without entering their code.
//!
//! An agent is *quiet* while all that its tick would do is to call the tick hook of one extern task. Its word in the
//! crowd's array of wake-up times says so: the sign bit, its alarm, and the hook's number in the low byte. A negative
//! time is due, so the scan for due agents finds it, and whatever wakes the agent overwrites the word.

use std::cell::Cell;

use super::Context;
use crate::abi::{NEVER, header, status};
use crate::state::{Memory, Read};

/// The word of an agent that is quiet until its alarm rings, on the crowd's clock. That loses its low bits, and
/// ringing early does no harm.
#[inline]
pub(crate) fn word(alarm: i64, hook: u8) -> i64 {
    i64::MIN | (alarm.clamp(0, NEVER) << 1 & !0xff) | i64::from(hook)
}

/// Some agents that are due, in order.
pub(crate) struct Queue<'a> {
    /// Their slots, less `start`.
    pub due: &'a [u16],
    pub start: usize,
    /// From `start` on.
    pub wakes: &'a [Cell<i64>],
    /// As unsigned numbers, the words above this are of quiet agents whose alarm has not rung.
    pub threshold: u64,
    /// Where the task's frame lies in a block.
    pub frame: u32,
}

impl Queue<'_> {
    /// Ticks the agents at its front that are quiet with this hook, and takes them off. If one has more to do after
    /// that, it is the last, and this gives the hook's answer.
    #[inline(always)]
    pub(super) fn serve(&mut self, cx: &Context, hook: u8, mut call: impl FnMut(Memory) -> i32) -> Option<i32> {
        let Queue { mut due, start, wakes, threshold, frame } = *self;
        let (agents, mut found) = (cx.agents, None);
        while let [index, rest @ ..] = due {
            let word = wakes[usize::from(*index)].get() as u64;
            if word <= threshold || word as u8 != hook {
                break;
            }
            due = rest;
            let state = cx.glance_at(agents, start + usize::from(*index));
            let answer = call(state.from(frame));
            if answer != status::RUNNING || state.read(header::BUSY) != 0 {
                found = Some(answer);
                break;
            }
        }
        self.due = due;
        found
    }

    /// Takes off the agents up to the context's, after a panic.
    pub(super) fn skip_past(&mut self, cx: &Context) {
        self.due = &self.due[self.due.partition_point(|&index| self.start + usize::from(index) <= cx.slot())..];
    }
}
