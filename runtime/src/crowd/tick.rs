//! A tick of the whole crowd, on one thread or cut into batches.

use std::time::Duration;

use super::batch::{Batch, Cut, Worker};
use super::squads::OWN;
use super::{Crowd, obey, watch};
use crate::abi::NEVER;
use crate::abi::flag::PAUSED;
use crate::host::Bindings;
use crate::trace::Report;

impl<T> Crowd<T> {
    /// Advances the clock by `dt` and ticks every agent that has something to do, in the order of their slots.
    ///
    /// Any `dt` is fine. With zero, lanes step and tasks tick but no timer advances; after an hour, each timer that
    /// ran out fires once.
    ///
    /// # Panics
    ///
    /// If a hook does. That agent stops at once and is [faulted](Self::is_faulted); the others finish their tick
    /// first.
    pub fn tick<H: ?Sized>(&mut self, host: &mut H, dt: Duration)
    where
        T: Bindings<H>,
    {
        self.split(dt, 1).finish(host);
    }

    /// Begins a tick in up to `batches` parts, for the game's own threads. They give the same events as one
    /// [`tick`](Self::tick). A tree that writes a shared key has one batch, unless a
    /// [`Population`](super::Population) gives it more squads.
    pub fn split(&mut self, dt: Duration, batches: usize) -> Split<'_, T> {
        if watch::holds(std::slice::from_mut(self)) {
            return Split { crowd: self, dt: 0, cut: None };
        }
        let dt = self.advance(dt);
        self.begin(dt, batches)
    }

    /// Gives how far the clock has moved.
    pub(super) fn advance(&mut self, dt: Duration) -> i64 {
        let dt = dt.as_nanos().min((NEVER - 1 - self.clock) as u128) as i64;
        self.clock += dt;
        self.ticks = self.ticks.wrapping_add(1);
        dt
    }

    pub(super) fn begin(&mut self, dt: i64, batches: usize) -> Split<'_, T> {
        self.inbox.sort();
        self.wake_unaware();
        let cut = Cut::new(self, batches);
        if self.workers.len() < cut.count {
            self.workers.resize_with(cut.count, Worker::default);
        }
        self.workers.iter_mut().for_each(|worker| worker.pending = true);
        Split { crowd: self, dt, cut: Some(cut) }
    }

    /// Runs the abort and exit hooks of the agents in these slots.
    pub(super) fn wind_up<H: ?Sized>(&mut self, host: &mut H, slots: impl Iterator<Item = usize>)
    where
        T: Bindings<H>,
    {
        let cut = Cut::new(self, 1);
        if let Some(batch) = self.batches(0, cut).next() {
            batch.enter(host, |runner| runner.wind_up(slots));
        }
        self.gather(false);
    }

    /// Takes over the workers' events, and what they know of changes to shared keys.
    fn gather(&mut self, interleaved: bool) {
        for squad in self.workers.iter_mut().flat_map(|worker| worker.outbox.changed.drain(..)) {
            self.squads.alerted.push(squad);
            (squad != OWN).then(|| self.squads.changed.push(squad));
        }
        let mut events: Vec<_> = self.workers.iter_mut().flat_map(|worker| worker.outbox.events.drain(..)).collect();
        interleaved.then(|| events.sort_by_key(|raw| raw.agent));
        for raw in events {
            if !self.tracer.board.is_empty() && !matches!(raw.report, Report::News(_)) {
                let squad = self.squads.roster.of(raw.agent.slot());
                self.tracer.tell(raw.agent, squad, (self.ticks, self.clock), self.image.schema());
            }
            self.tracer.take(raw, self.image.schema());
        }
        self.spread_news();
    }
}

/// A tick that has begun. Tick its [`batches`](Self::batches) on any threads, then [`finish`](Self::finish) it.
///
/// If it is dropped instead, batches that did not tick miss this frame, and what hooks asked for waits for the end
/// of the next tick.
#[must_use = "a tick is not over until it is finished"]
pub struct Split<'a, T> {
    crowd: &'a mut Crowd<T>,
    dt: i64,
    /// Until the tick is gathered. A tick that a live viewer holds back has none.
    cut: Option<Cut>,
}

impl<T> Split<'_, T> {
    /// The batches that have yet to tick.
    pub fn batches(&mut self) -> impl Iterator<Item = Batch<'_, T>> {
        self.cut.map(|cut| self.crowd.batches(self.dt, cut)).into_iter().flatten().filter(Batch::is_pending)
    }

    /// Ticks any batches that are left, and does what the hooks asked for.
    ///
    /// # Panics
    ///
    /// If a hook of any batch did.
    pub fn finish<H: ?Sized>(mut self, host: &mut H)
    where
        T: Bindings<H>,
    {
        self.batches().for_each(|batch| batch.tick(host));
        self.gather();
        obey::end_tick(std::slice::from_mut(self.crowd), host);
    }

    fn gather(&mut self) {
        let Some(cut) = self.cut.take() else { return };
        self.crowd.gather(cut.by_squad);
        let Crowd { slots, workers, squads, inbox, .. } = self.crowd;
        let waits = |slot| slots.has_flag(slot, PAUSED) || workers[cut.batch_of(slot, &squads.roster)].pending;
        inbox.retain(|agent| slots.find_sound(agent).is_ok_and(waits));
    }
}

impl<T> Drop for Split<'_, T> {
    fn drop(&mut self) {
        self.gather();
    }
}
