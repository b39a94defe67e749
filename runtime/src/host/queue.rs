//! The loops over agents that are due. Most ticks are so short that every instruction here counts.
#![allow(unsafe_code)]

use std::cell::Cell;

use super::{Context, Engine};
use crate::abi::{Entry, header, input, status, word};
use crate::state::{Memory, Read};

/// The agents that native code may go on to, as [`crate::abi::sweep`] lays them out.
#[derive(Default)]
#[repr(C)]
pub(super) struct Sweep {
    next: Cell<*const u16>,
    end: Cell<*const u16>,
    word: Cell<*const Cell<i64>>,
    words: Cell<*const Cell<i64>>,
    blocks: Cell<*const Cell<u8>>,
    threshold: Cell<u64>,
    clock: Cell<i64>,
    first_slot: Cell<u64>,
}

impl Sweep {
    /// Has it end with the current agent.
    pub fn cut_short(&self) {
        self.end.set(std::ptr::null());
    }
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
    /// See [`crate::abi::sweep::THRESHOLD`].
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
        let (threshold, frame) =
            ((word::QUIET | cx.crowd.clock << 1 | word::HOOK) as u64, cx.crowd.schema.lanes[0].frame());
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
        let Engine::Native(entries, scratch) = *engine else {
            self.tick(cx, |_, _| cx.run(engine, Entry::Tick), || true);
            return;
        };
        let (sweep, end) = (&cx.sweep, self.due.as_ptr_range().end);
        sweep.words.set(self.wakes.as_ptr());
        sweep.blocks.set(self.blocks.0.as_ptr());
        sweep.threshold.set(self.threshold);
        sweep.clock.set(cx.crowd.clock);
        sweep.first_slot.set(self.start.into());
        cx.use_scratch(scratch);
        let run = |due: &mut &[u16], word: &Cell<i64>| {
            sweep.next.set(due.as_ptr());
            sweep.end.set(if cx.is_muted() { due.as_ptr() } else { end });
            sweep.word.set(word);
            // SAFETY: the scratch is this code's. The sweep's indices are checked, and its blocks have the code's stride.
            let word = unsafe { cx.enter(entries[Entry::Tick as usize]) };
            *due = &due[(sweep.next.get().addr() - due.as_ptr().addr()) / size_of::<u16>()..];
            word
        };
        self.tick(cx, run, || true);
        sweep.cut_short();
    }

    /// Ticks them through `run`, for as long as `goes_on` says so after each call of that; and says if it got through.
    /// `run` is given the agents after the current one, to take off any that it ticks too, and the current one's word.
    #[inline(always)]
    pub fn tick(
        mut self,
        cx: &Context,
        mut run: impl FnMut(&mut &'a [u16], &Cell<i64>) -> i64,
        mut goes_on: impl FnMut() -> bool,
    ) -> bool {
        let current = |queue: &Self| queue.word((cx.slot() as u32 - queue.start) as u16);
        while let [index, ref rest @ ..] = *self.due {
            let found = self.word(index).get() as u64;
            let answer = if found > self.threshold {
                let Some(answer) = cx.serve(&mut self, found as u8) else { continue };
                answer
            } else {
                self.due = rest;
                self.glance_at(cx, index);
                0
            };
            cx.input().set(input::ANSWER, answer as u64);
            cx.input().set(input::NOW, (cx.crowd.clock as u64).wrapping_sub(cx.state().read(header::BIRTH)));
            let first = current(&self);
            let mut next = run(&mut self.due, first);
            if cx.is_muted() {
                cx.recover();
                next = word::PARKED;
            }
            current(&self).set(next);
            if !goes_on() {
                return false;
            }
        }
        true
    }
}
