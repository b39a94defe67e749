//! The loops that run the agents of one batch. They do not depend on the host's type, so they are compiled once.

use super::due::{List, SPAN, due};
use super::slots::PARKED;
use super::tick::Common;
use crate::abi::{Entry, NativeEntry, input, shared};
use crate::engine::image::CodeKind;
use crate::engine::interp::Machine;
use crate::host::Context;
use crate::state::{Memory, Read};
use crate::trace::Report;

pub(super) struct Runner<'r> {
    pub cx: &'r Context<'r>,
    pub common: &'r Common<'r>,
    /// The slot of the batch's first agent.
    pub first: usize,
    pub machines: &'r mut [Option<Machine>; 2],
    pub unaware: &'r mut usize,
}

impl Runner<'_> {
    pub fn tick(mut self, wakes: &mut [i64]) {
        let Common { crowd, inbox, unaware, any_traced, .. } = *self.common;
        *self.unaware = 0;
        let shares = crowd.schema.seen_epoch.is_some() && (crowd.schema.writes_shared || unaware > self.first);
        match self.common.image.built(false).map(|code| (code, &code.kind)) {
            Some((code, CodeKind::Native { entries: [.., sweep], .. }))
                if !shares && !any_traced && inbox.is_empty() =>
            {
                let scratch = self.machines[0].get_or_insert_with(|| code.machine()).scratch(&code.scratch);
                sweep_all(self.cx, (*sweep, scratch), wakes, &mut [0; _]);
            }
            _ => self.tick_carefully(wakes, &mut [0; _]),
        }
    }

    fn tick_carefully(&mut self, wakes: &mut [i64], list: &mut List) {
        let (cx, Common { crowd, mut inbox, mut unaware, .. }) = (self.cx, *self.common);
        let (mut epoch, mut start) = (cx.shared.read(shared::EPOCH), 0);
        while start < wakes.len() {
            let (everyone, mut end) = (self.first + start < unaware, wakes.len().min(start + SPAN));
            let due = find(cx, &wakes[start..end], start, if everyone { PARKED - 1 } else { crowd.clock }, list);
            for index in due.iter().map(|&index| start + usize::from(index)) {
                let birth = cx.turn_to(index);
                if inbox.first().is_some_and(|sent| sent.agent < cx.agent()) {
                    inbox = &inbox[inbox.partition_point(|sent| sent.agent < cx.agent())..];
                }
                for sent in inbox.iter().take_while(|sent| sent.agent == cx.agent() && !cx.is_muted()) {
                    cx.input().set(input::MESSAGE, sent.message.into());
                    cx.input().set(input::PAYLOAD, sent.start.into());
                    cx.report(|| Report::Message(cx.letter(sent.message, cx.payload()), sent.own));
                    self.run(Entry::Message);
                }
                wakes[index] = next_wake(cx, self.run(Entry::Tick), birth);
                if std::mem::replace(&mut epoch, cx.shared.read(shared::EPOCH)) != epoch {
                    // Those after the writer learn of it now, and those before it in the next tick.
                    (unaware, *self.unaware) = (usize::MAX, self.first + index);
                    if !everyone {
                        end = index + 1;
                        break;
                    }
                }
            }
            start = end;
        }
    }

    pub fn run(&mut self, entry: Entry) -> i64 {
        let traced = self.cx.is_traced();
        let code = self.common.image.built(traced).expect("an agent's build is made when it is spawned or traced");
        self.cx.run(code, self.machines[usize::from(traced)].get_or_insert_with(|| code.machine()), entry)
    }
}

/// The agents that are due, among times that begin with the batch's agent `start`.
#[inline]
fn find<'l>(cx: &Context, wakes: &[i64], start: usize, now: i64, list: &'l mut List) -> &'l [u16] {
    let found = due(wakes, now, list);
    // A processor foresees a dense run by itself.
    if found.len() < SPAN / 4 {
        found.iter().for_each(|&index| cx.prefetch(start + usize::from(index)));
    }
    found
}

/// Native code has a loop of its own for a tick without messages, traces or shared writes.
fn sweep_all(cx: &Context, sweep: (NativeEntry, Memory), wakes: &mut [i64], list: &mut List) {
    for (start, wakes) in (0..).step_by(SPAN).zip(wakes.chunks_mut(SPAN)) {
        let mut due = find(cx, wakes, start, cx.crowd.clock, list);
        while let [faulted, rest @ ..] = &due[cx.sweep(sweep, start, due, wakes)..] {
            cx.recover();
            (wakes[usize::from(*faulted)], due) = (PARKED, rest);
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
