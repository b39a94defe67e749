//! The loops that run the agents of one batch. They do not depend on the host's type, so they are compiled once.

use std::cell::Cell;
use std::ops::Range;

use super::batch::Work;
use super::due::{List, SPAN, due};
use super::slots::{AT_ONCE, PARKED};
use crate::abi::{Entry, GAME, NativeEntry, input, shared};
use crate::engine::image::CodeKind;
use crate::engine::interp::Machine;
use crate::host::Context;
use crate::state::{Memory, Read};
use crate::trace::{Change, News, Report};

pub(super) struct Runner<'r> {
    pub cx: &'r Context<'r>,
    pub work: &'r Work<'r>,
    pub machines: &'r mut [Option<Machine>; 2],
}

impl Runner<'_> {
    pub fn tick(mut self) {
        let Work { crowd, inbox, any_traced, roster, .. } = *self.work;
        let shares =
            crowd.schema.writes_shared || (!roster.is_lone() && crowd.schema.shared.len() > shared::SIZE as usize);
        match self.work.image.built(false).map(|code| (code, &code.kind)) {
            Some((code, CodeKind::Native { entries: [.., sweep], .. }))
                if !shares && !any_traced && inbox.is_empty() =>
            {
                let scratch = self.machines[0].get_or_insert_with(|| code.machine()).scratch(&code.scratch);
                sweep_all(self.cx, (*sweep, scratch), self.work, &mut [0; _]);
            }
            _ => self.tick_carefully(&mut [0; _]),
        }
    }

    fn tick_carefully(&mut self, list: &mut List) {
        let (cx, &Work { mut inbox, wakes, ref slots, .. }) = (self.cx, self.work);
        let mut start = slots.start;
        while start < slots.end {
            let mut end = slots.end.min(start + SPAN);
            for slot in find(cx, self.work, start..end, list).iter().map(|&index| start + usize::from(index)) {
                let (birth, epoch) = (cx.turn_to(slot), cx.shared().read(shared::EPOCH));
                if inbox.first().is_some_and(|sent| sent.agent < cx.agent()) {
                    inbox = &inbox[inbox.partition_point(|sent| sent.agent < cx.agent())..];
                }
                for sent in inbox.iter().take_while(|sent| sent.agent == cx.agent() && !cx.is_muted()) {
                    cx.input().set(input::MESSAGE, sent.message.into());
                    cx.input().set(input::PAYLOAD, sent.start.into());
                    cx.report(|| Report::Message(cx.letter(sent.message, cx.payload()), sent.from));
                    self.run(Entry::Message);
                }
                wakes[slot].set(next_wake(cx, self.run(Entry::Tick), birth));
                if cx.shared().read(shared::EPOCH) != epoch && self.note_writes(epoch) && self.wake_squad(slot) < end {
                    end = slot + 1;
                    break;
                }
            }
            start = end;
        }
    }

    /// Runs the abort and exit hooks of the agents in these slots.
    pub fn wind_up(mut self, slots: impl Iterator<Item = usize>) {
        let cx = self.cx;
        for slot in slots {
            cx.turn_to(slot);
            cx.input().set(input::NOW, super::agents::age(cx.state(), cx.crowd.clock) as u64);
            let epoch = cx.shared().read(shared::EPOCH);
            self.run(Entry::Remove);
            if cx.is_muted() {
                cx.recover();
                self.work.wakes[slot].set(PARKED);
            }
            if cx.shared().read(shared::EPOCH) != epoch && self.note_writes(epoch) {
                cx.shared().set(shared::UNAWARE, u32::MAX.into());
            }
        }
    }

    fn run(&mut self, entry: Entry) -> i64 {
        let traced = self.cx.is_traced();
        let code = self.work.image.built(traced).expect("an agent's build is made when it is spawned or traced");
        self.cx.run(code, self.machines[usize::from(traced)].get_or_insert_with(|| code.machine()), entry)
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

    /// The members after a writer learn of it in this tick, and those before it in the next. Gives the first slot
    /// that this has woken.
    fn wake_squad(&self, writer: usize) -> usize {
        let (block, &Work { wakes, roster, crowd, .. }) = (self.cx.shared(), self.work);
        let (is_first, mut woken) = (block.read(shared::UNAWARE) == 0, usize::MAX);
        block.set(shared::UNAWARE, writer.max(1) as u64);
        // The first writer of a tick has woken all that come after any other.
        for slot in roster.members(self.cx.squad(), writer + 1..if is_first { wakes.len() } else { writer + 1 }) {
            if (crowd.clock + 1..PARKED).contains(&wakes[slot].get()) {
                wakes[slot].set(AT_ONCE);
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

/// Native code has a loop of its own for a tick without messages, traces or squads.
fn sweep_all(cx: &Context, sweep: (NativeEntry, Memory), work: &Work, list: &mut List) {
    for start in work.slots.clone().step_by(SPAN) {
        let slots = start..work.slots.end.min(start + SPAN);
        let (mut due, wakes) = (find(cx, work, slots.clone(), list), &work.wakes[slots]);
        while let [faulted, rest @ ..] = &due[cx.sweep(sweep, start, due, wakes)..] {
            cx.recover();
            wakes[usize::from(*faulted)].set(PARKED);
            due = rest;
        }
    }
}

/// Turns the time that a tick returned into the crowd's.
#[inline]
fn next_wake(cx: &Context, wake: i64, birth: i64) -> i64 {
    if cx.is_muted() {
        cx.recover();
        return PARKED;
    }
    wake.wrapping_add(birth)
}
