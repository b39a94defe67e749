//! The loops over agents that are due. Most ticks are so short that every instruction here counts.
//!
//! An agent is *quiet* while all that its tick would do is to call the tick hook of one extern task, and that is then
//! done without entering its code. Its word in the crowd's array of wake-up times says so: the sign bit, its alarm,
//! and the hook's number in the low byte. A negative time is due, so the scan for due agents finds it, and whatever
//! wakes the agent overwrites the word.
#![allow(unsafe_code)]

use std::cell::Cell;

use super::{Context, Engine};
use crate::abi::{Entry, NEVER, header, input, status};
use crate::place::Width;
use crate::state::{Memory, Read};

/// The word of a slot that must not run: it is free, or its agent is paused or faulted.
pub(crate) const PARKED: i64 = i64::MAX;
/// The word of an agent that has something to do.
pub(crate) const AT_ONCE: i64 = i64::MIN;

/// The word of an agent that is quiet until its alarm rings, on the crowd's clock. That loses its low bits, and
/// ringing early does no harm.
#[inline]
fn quiet(alarm: i64, hook: u8) -> i64 {
    i64::MIN | (alarm.clamp(0, NEVER) << 1 & !0xff) | i64::from(hook)
}

/// Some agents that are due, in order.
#[derive(Clone, Copy)]
pub(crate) struct Queue<'a> {
    /// Their slots, less `start`.
    due: &'a [u16],
    start: u32,
    /// From `start` on.
    wakes: &'a [Cell<i64>],
    blocks: Memory<'a>,
    stride: usize,
    /// As unsigned numbers, the words above this are of quiet agents whose alarm has not rung.
    threshold: u64,
    /// Where the frame of a quiet agent's task lies in its block.
    frame: u32,
}

impl<'a> Queue<'a> {
    /// `due` is in order, and counts from the slot `start`, as `wakes` does.
    pub fn new(cx: &Context<'a>, due: &'a [u16], start: usize, wakes: &'a [Cell<i64>]) -> Self {
        debug_assert!(due.is_sorted());
        assert!(due.last().is_none_or(|&last| usize::from(last) < wakes.len()));
        let stride = cx.agents.stride;
        let blocks = Memory(&cx.agents.blocks.0[start * stride..][..wakes.len() * stride]);
        let (threshold, frame) = (quiet(cx.crowd.clock, u8::MAX) as u64, cx.crowd.schema.lanes[0].frame());
        Self { due, start: start as u32, wakes, blocks, stride, threshold, frame }
    }

    pub fn is_empty(&self) -> bool {
        self.due.is_empty()
    }

    /// Takes off the agents before a slot, and gives them. It takes at least `least`.
    pub fn split_off(&mut self, slot: usize, least: usize) -> Self {
        let count = self.due.partition_point(|&index| self.start as usize + usize::from(index) < slot);
        let (due, rest) = self.due.split_at(count.max(least).min(self.due.len()));
        self.due = rest;
        Self { due, ..*self }
    }

    #[inline(always)]
    fn word(&self, index: u16) -> &'a Cell<i64> {
        // SAFETY: the indices come from `due`, whose largest `new` has checked.
        unsafe { self.wakes.get_unchecked(usize::from(index)) }
    }

    /// Turns the context to an agent, as far as a hook needs.
    #[inline(always)]
    fn glance_at(&self, cx: &Context, index: u16) -> Memory<'a> {
        // SAFETY: as for `word`; `blocks` has one for each word.
        let state = Memory(unsafe {
            self.blocks.0.get_unchecked(usize::from(index) * self.stride..).get_unchecked(..self.stride)
        });
        // SAFETY: this is a whole block of the context's agents, and a context knows that such a one holds a header.
        unsafe {
            std::hint::assert_unchecked(self.stride >= header::SIZE as usize);
            cx.point_at(self.start + u32::from(index), state);
        }
        state
    }

    /// Ticks the agents at its front that are quiet with this hook, and takes them off. If one has more to do after
    /// that, it is the last, and this gives the hook's answer.
    #[inline(always)]
    pub(super) fn serve(&mut self, cx: &Context, hook: u8, mut call: impl FnMut(Memory) -> i32) -> Option<i32> {
        let (mut queue, mut found) = (*self, None);
        while let [index, ref rest @ ..] = *queue.due {
            let word = queue.word(index).get() as u64;
            if word <= queue.threshold || word as u8 != hook {
                break;
            }
            queue.due = rest;
            let state = queue.glance_at(cx, index);
            let answer = call(state.from(queue.frame));
            if answer != status::RUNNING || state.read(header::BUSY) != 0 {
                found = Some(answer);
                break;
            }
        }
        self.due = queue.due;
        found
    }

    /// Ticks all of them with plain code. They have no messages, and need no squad.
    pub fn hurry(self, cx: &Context, engine: &mut Engine) {
        match *engine {
            Engine::Native(entries, scratch) => {
                cx.use_scratch(scratch);
                // SAFETY: the scratch is this code's, and no other runs meanwhile.
                let run = move |state: Memory| unsafe { cx.enter(entries[Entry::Tick as usize], state) };
                match cx.crowd.schema.quiet.is_empty() {
                    true => self.tick::<false>(cx, run, || true),
                    false => self.tick::<true>(cx, run, || true),
                }
            }
            Engine::Interpreted(..) => self.tick::<true>(cx, |_| cx.run(engine, Entry::Tick), || true),
        };
    }

    /// Ticks them through `run`, for as long as `goes_on` says so after each call of that; and says if it got through.
    #[inline(never)]
    pub fn tick<const QUIETS: bool>(
        mut self,
        cx: &Context,
        mut run: impl FnMut(Memory) -> i64,
        mut goes_on: impl FnMut() -> bool,
    ) -> bool {
        let (clock, schema) = (cx.crowd.clock, cx.crowd.schema);
        let (lane, alarm) = (&schema.lanes[0], schema.alarm);
        let mut finish = inlined(
            #[inline(always)]
            |word: &Cell<i64>, state: Memory| {
                let birth = state.read(header::BIRTH) as i64;
                cx.input().set(input::NOW, clock.wrapping_sub(birth) as u64);
                word.set(match run(state) {
                    _ if cx.is_muted() => {
                        cx.recover();
                        PARKED
                    }
                    0 if QUIETS
                        && state.read(header::BUSY) == 0
                        && state.load(lane.status, Width::U8) == status::RUNNING as u64
                        && let Some(&hook @ 1..) = schema.quiet.get(state.load(lane.leaf, lane.width()) as usize) =>
                    {
                        let alarm =
                            alarm.map(|alarm| (state.load(alarm.offset, Width::I64) as i64).saturating_add(birth));
                        quiet(alarm.unwrap_or(NEVER), hook)
                    }
                    wake => wake.wrapping_add(birth).max(0),
                });
                goes_on()
            },
        );
        // A copy, so that this one can stay in registers.
        let mut served = self;
        while let [index, ref rest @ ..] = *self.due {
            let word = self.word(index).get() as u64;
            let goes_on = if QUIETS && word > self.threshold {
                served.due = self.due;
                let answer = cx.serve(&mut served, word as u8);
                self.due = served.due;
                let Some(answer) = answer else { continue };
                cx.input().set(input::ANSWER, answer as u64);
                let goes_on = finish(self.word((cx.slot() as u32 - self.start) as u16), cx.state());
                cx.input().set(input::ANSWER, 0);
                goes_on
            } else {
                self.due = rest;
                finish(self.word(index), self.glance_at(cx, index))
            };
            if !goes_on {
                return false;
            }
        }
        true
    }
}

/// Stable Rust allows an attribute on a closure only where that is an argument.
fn inlined<F: FnMut(&Cell<i64>, Memory) -> bool>(closure: F) -> F {
    closure
}
