//! The loops that run the agents of one batch. They do not depend on the host's type, so they are compiled once.

use std::cell::Cell;
use std::ops::Range;

use super::batch::Work;
use super::due::{List, SPAN, due};
use super::inbox::PendingMessage;
use super::slots::{AT_ONCE, PARKED};
use crate::abi::{Entry, GAME, NEVER, RESTLESS, header, input, shared, status};
use crate::engine::interp::Machine;
use crate::host::quiet::{self, Queue};
use crate::host::{Context, Engine};
use crate::place::Width;
use crate::state::{Read, life};
use crate::trace::{Change, News, Report};

pub(super) struct Runner<'r> {
    cx: &'r Context<'r>,
    work: &'r Work<'r>,
    plain: Engine<'r>,
    traced: Option<Engine<'r>>,
    /// The messages for the agents that have yet to tick.
    inbox: &'r [PendingMessage],
    /// No agent before this slot has one, or is traced.
    next_special: usize,
}

impl<'r> Runner<'r> {
    pub fn new(cx: &'r Context<'r>, work: &'r Work<'r>, [plain, traced]: &'r mut [Option<Machine>; 2]) -> Self {
        let plain = Engine::new(work.image.built(false).expect("it is built with the crowd"), plain);
        let traced = work.image.built(true).filter(|_| !work.traced.is_empty()).map(|code| Engine::new(code, traced));
        Self { cx, work, plain, traced, inbox: work.inbox, next_special: 0 }
    }

    pub fn tick(mut self) {
        let (cx, work, list) = (self.cx, self.work, &mut [0; _]);
        let (threshold, frame) = (quiet::word(work.crowd.clock, u8::MAX) as u64, work.crowd.schema.lanes[0].frame());
        let mut start = work.slots.start;
        while start < work.slots.end {
            let end = work.slots.end.min(start + SPAN);
            let queue = Queue {
                due: find(cx, work, start..end, list),
                start,
                wakes: &work.wakes[start..end],
                threshold,
                frame,
            };
            // Most trees need only some of the loop, and it is short enough for each test to count.
            let stopped = match (work.crowd.schema.quiet.is_empty(), work.crowd.schema.writes_shared) {
                (true, false) => self.tick_queue::<false, false>(queue),
                (false, false) => self.tick_queue::<true, false>(queue),
                (_, true) => self.tick_queue::<true, true>(queue),
            };
            start = stopped.unwrap_or(end);
        }
    }

    /// Gives the slot to go on from, if an agent has woken others that the queue should have had.
    #[inline(never)]
    fn tick_queue<const QUIETS: bool, const SHARES: bool>(&mut self, mut queue: Queue) -> Option<usize> {
        let (cx, Queue { start, wakes, threshold, .. }) = (self.cx, &queue);
        let (start, wakes, threshold, mut due) = (*start, *wakes, *threshold, queue.due);
        while let [index, rest @ ..] = due {
            let (mut slot, mut entry) = (start + usize::from(*index), Entry::Tick);
            let word = if QUIETS { wakes[slot - start].get() as u64 } else { 0 };
            if word > threshold {
                queue.due = due;
                let answer = cx.serve(&mut queue, word as u8);
                due = queue.due;
                let Some(answer) = answer else { continue };
                cx.input().set(input::ANSWER, answer as u64);
                (slot, entry) = (cx.slot(), Entry::Resume);
            } else {
                due = rest;
            }
            let birth = cx.turn_to(slot);
            let epoch = if SHARES { cx.shared().read(shared::EPOCH) } else { 0 };
            let wake = if slot < self.next_special { cx.run(&mut self.plain, entry) } else { self.tick_special(entry) };
            wakes[slot - start].set(match wake {
                _ if cx.is_muted() => self.park(),
                0 if QUIETS => self.quiet_word(birth),
                _ => wake.wrapping_add(birth).max(0),
            });
            if SHARES
                && cx.shared().read(shared::EPOCH) != epoch
                && self.note_writes(epoch)
                && self.wake_squad(slot) < start + wakes.len()
            {
                return Some(slot + 1);
            }
        }
        None
    }

    /// Runs an agent that may have messages, or be traced. Neither is quiet.
    #[cold]
    fn tick_special(&mut self, entry: Entry) -> i64 {
        let (cx, agent) = (self.cx, self.cx.agent());
        self.inbox = &self.inbox[self.inbox.partition_point(|sent| sent.agent < agent)..];
        while let Some(sent) = self.inbox.first().filter(|sent| sent.agent == agent) {
            self.inbox = &self.inbox[1..];
            if !cx.is_muted() {
                cx.input().set(input::MESSAGE, sent.message.into());
                cx.input().set(input::PAYLOAD, sent.start.into());
                cx.report(|| Report::Message(cx.letter(sent.message, cx.payload()), sent.from));
                self.run(Entry::Message);
            }
        }
        let traced = self.work.traced.range(agent.slot() + 1..).next().copied();
        self.next_special =
            traced.into_iter().chain(self.inbox.first().map(|sent| sent.agent.slot())).min().unwrap_or(usize::MAX);
        match self.run(entry) {
            0 if cx.is_traced() => RESTLESS,
            wake => wake,
        }
    }

    /// The word of an agent that wants the next tick.
    #[inline(always)]
    fn quiet_word(&self, birth: i64) -> i64 {
        let (state, schema) = (self.cx.state(), self.work.crowd.schema);
        let lane = &schema.lanes[0];
        if state.read(header::BUSY) != 0 || state.load(lane.status, Width::U8) != status::RUNNING as u64 {
            return AT_ONCE;
        }
        let alarm =
            || schema.alarm.map_or(NEVER, |alarm| (state.load(alarm.offset, Width::I64) as i64).saturating_add(birth));
        match schema.quiet.get(state.load(lane.leaf, lane.width()) as usize) {
            Some(&hook @ 1..) => quiet::word(alarm(), hook),
            _ => AT_ONCE,
        }
    }

    #[cold]
    fn park(&self) -> i64 {
        self.cx.recover();
        PARKED
    }

    /// Runs the abort and exit hooks of the agents in these slots.
    pub fn wind_up(mut self, slots: impl Iterator<Item = usize>) {
        let cx = self.cx;
        for slot in slots {
            cx.turn_to(slot);
            cx.input().set(input::NOW, life::age(cx.state(), cx.crowd.clock) as u64);
            let epoch = cx.shared().read(shared::EPOCH);
            self.run(Entry::Remove);
            if cx.is_muted() {
                self.work.wakes[slot].set(self.park());
            }
            if cx.shared().read(shared::EPOCH) != epoch && self.note_writes(epoch) {
                cx.shared().set(shared::UNAWARE, u32::MAX.into());
            }
        }
    }

    fn run(&mut self, entry: Entry) -> i64 {
        self.cx.run(self.traced.as_mut().filter(|_| self.cx.is_traced()).unwrap_or(&mut self.plain), entry)
    }

    /// Notes what the agent has written to its squad's keys since an epoch, and says if any of that is observed.
    fn note_writes(&self, epoch: u64) -> bool {
        let (cx, block, squad) = (self.cx, self.cx.shared(), self.cx.squad());
        if cx.outbox.borrow().changed.last() != Some(&squad) {
            cx.outbox.borrow_mut().changed.push(squad);
        }
        let mut written = (0..).zip(&cx.crowd.schema.keys).filter(|(_, key)| key.is_newer(block, epoch));
        for (index, key) in written.clone().filter(|_| self.work.is_heard) {
            let part = block.read(key.stamp(shared::PART)) as i32;
            let mut change = Change::read((cx.crowd.schema, cx.crowd.codec), block, index, part);
            change.other = (part != GAME).then(|| cx.entity());
            cx.record(Report::News(News {
                squad,
                change,
                told_by: (part != GAME && cx.is_traced()).then(|| cx.agent()),
            }));
        }
        written.any(|(_, key)| key.is_observed())
    }

    /// The members after a writer learn of it in this tick, and those before it in the next. Gives the first
    /// sleeper that this has woken.
    fn wake_squad(&self, writer: usize) -> usize {
        let (block, &Work { wakes, roster, crowd, .. }) = (self.cx.shared(), self.work);
        let (is_first, mut woken) = (block.read(shared::UNAWARE) == 0, usize::MAX);
        block.set(shared::UNAWARE, writer.max(1) as u64);
        // The first writer of a tick has woken all that come after any other.
        for slot in roster.members(self.cx.squad(), writer + 1..if is_first { wakes.len() } else { writer + 1 }) {
            if wakes[slot].get() != PARKED && wakes[slot].replace(AT_ONCE) > crowd.clock {
                woken = woken.min(slot);
            }
        }
        woken
    }
}

/// The batch's agents that are due among some slots, counted from the first of those.
#[inline]
fn find<'l>(cx: &Context, work: &Work, slots: Range<usize>, list: &'l mut List) -> &'l [u16] {
    let (start, wakes) = (slots.start, &work.wakes[slots]);
    let found = match work.squads {
        None => due(wakes, work.crowd.clock, list),
        Some(_) => {
            let is_due = |&(index, wake): &(u16, &Cell<i64>)| {
                work.owns(start + usize::from(index)) && wake.get() <= work.crowd.clock
            };
            let count =
                (0..).zip(wakes).filter(is_due).zip(&mut *list).map(|((index, _), entry)| *entry = index).count();
            &list[..count]
        }
    };
    // A processor foresees a dense run by itself.
    if found.len() < SPAN / 4 {
        found.iter().for_each(|&index| cx.prefetch(start + usize::from(index)));
    }
    found
}
