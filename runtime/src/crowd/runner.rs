//! The loops that run the agents of one batch. They do not depend on the host's type, so they are compiled once.

use std::cell::Cell;
use std::ops::Range;

use super::batch::Work;
use super::due::{List, SPAN, due};
use super::inbox::PendingMessage;
use super::slots::{AT_ONCE, PARKED};
use crate::abi::{Entry, GAME, input, shared};
use crate::engine::interp::Machine;
use crate::host::{Context, Engine, Queue};
use crate::state::{Memory, Read};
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
        let schema = work.crowd.schema;
        let needs_squad =
            schema.writes_shared || (!work.roster.is_lone() && schema.shared.len() > shared::SIZE as usize);
        let mut start = work.slots.start;
        while start < work.slots.end {
            let mut end = work.slots.end.min(start + SPAN);
            let mut queue = Queue::new(cx, find(cx, work, start..end, list), start, &work.wakes[start..end]);
            while !queue.is_empty() {
                if !needs_squad {
                    queue.split_off(self.next_special, 0).hurry(cx, &mut self.plain);
                }
                if !self.tick_carefully(queue.split_off(if needs_squad { end } else { 0 }, 1), end) {
                    end = cx.slot() + 1;
                    break;
                }
            }
            start = end;
        }
    }

    /// Ticks agents one by one, each with its squad. Stops early, and says so with `false`, if an agent wakes a sleeper before the slot `end`.
    fn tick_carefully(&mut self, queue: Queue, end: usize) -> bool {
        let (cx, work, before) = (self.cx, self.work, Cell::new((Memory(&[]), 0)));
        let run = |_: &mut _, _: &_| {
            let block = cx.turn_to_squad();
            before.set((block, block.read(shared::EPOCH)));
            if cx.slot() < self.next_special { cx.run(&mut self.plain, Entry::Tick) } else { self.tick_special() }
        };
        queue.tick(cx, run, || {
            let (block, epoch) = before.get();
            block.read(shared::EPOCH) == epoch || !note_writes(cx, work, epoch) || wake_squad(cx, work) >= end
        })
    }

    /// Runs an agent that may have messages, or be traced. Neither is quiet.
    #[cold]
    fn tick_special(&mut self) -> i64 {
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
        self.run(Entry::Tick)
    }

    /// Runs the abort and exit hooks of the agents in these slots.
    pub fn wind_up(mut self, slots: impl Iterator<Item = usize>) {
        let cx = self.cx;
        for slot in slots {
            cx.turn_to(slot);
            let epoch = cx.shared().read(shared::EPOCH);
            self.run(Entry::Remove);
            if cx.is_muted() {
                cx.recover();
                self.work.wakes[slot].set(PARKED);
            }
            if cx.shared().read(shared::EPOCH) != epoch && note_writes(cx, self.work, epoch) {
                cx.shared().set(shared::UNAWARE, u32::MAX.into());
            }
        }
    }

    fn run(&mut self, entry: Entry) -> i64 {
        self.cx.run(self.traced.as_mut().filter(|_| self.cx.is_traced()).unwrap_or(&mut self.plain), entry)
    }
}

/// Notes what the agent has written to its squad's keys since an epoch, and says if any of that is observed.
fn note_writes(cx: &Context, work: &Work, epoch: u64) -> bool {
    let (block, squad) = (cx.shared(), cx.squad());
    if cx.outbox.borrow().changed.last() != Some(&squad) {
        cx.outbox.borrow_mut().changed.push(squad);
    }
    let mut written = (0..).zip(&cx.crowd.schema.keys).filter(|(_, key)| key.is_newer(block, epoch));
    for (index, key) in written.clone().filter(|_| work.is_heard) {
        let part = block.read(key.stamp(shared::PART)) as i32;
        let mut change = Change::read((cx.crowd.schema, cx.crowd.codec), block, index, part);
        change.other = (part != GAME).then(|| cx.entity());
        cx.record(Report::News(News { squad, change, told_by: (part != GAME && cx.is_traced()).then(|| cx.agent()) }));
    }
    written.any(|(_, key)| key.is_observed())
}

/// The members after a writer learn of it in this tick, and those before it in the next. Gives the first
/// sleeper that this has woken.
fn wake_squad(cx: &Context, work: &Work) -> usize {
    let (block, writer, &Work { wakes, roster, crowd, .. }) = (cx.shared(), cx.slot(), work);
    let (is_first, mut woken) = (block.read(shared::UNAWARE) == 0, usize::MAX);
    block.set(shared::UNAWARE, writer.max(1) as u64);
    // The first writer of a tick has woken all that come after any other.
    for slot in roster.members(cx.squad(), writer + 1..if is_first { wakes.len() } else { writer + 1 }) {
        if wakes[slot].get() != PARKED && wakes[slot].replace(AT_ONCE) > crowd.clock {
            woken = woken.min(slot);
        }
    }
    woken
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
