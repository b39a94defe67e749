//! A tick of the whole crowd, on one thread or cut into batches.

use std::any::Any;
use std::cell::RefCell;
use std::marker::PhantomData;
use std::time::Duration;

use super::Crowd;
use super::inbox::PendingMessage;
use super::runner::Runner;
use super::slots::PARKED;
use crate::abi::flag::PAUSED;
use crate::abi::{Entry, NEVER, input, shared};
use crate::engine::image::Image;
use crate::engine::interp::Machine;
use crate::error::Error;
use crate::host::{Agents, BatchView, Bindings, Command, CrowdView, Outbox, Table};
use crate::ids::AgentId;
use crate::state::{Memory, Read, Source};

/// A batch has a multiple of this many slots, so that threads seldom write to one cache line.
const GROUP: usize = 64;

/// What one thread needs to tick agents. It is kept between ticks, so that none allocates.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Worker {
    table: Table,
    /// For the plain and the traced build, if they are interpreted.
    machines: [Option<Machine>; 2],
    /// A copy, so that threads share nothing that they could write. A tree that does write it has one batch.
    shared: Vec<u8>,
    pub outbox: Outbox,
    /// Whether its batch has yet to tick.
    pending: bool,
    /// The slots below this must learn of a shared write in the next tick.
    unaware: usize,
}

impl Worker {
    pub fn forget_code(&mut self) {
        self.machines = Default::default();
    }
}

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
    /// [`tick`](Self::tick). A tree that writes a shared key always has one batch.
    pub fn split(&mut self, dt: Duration, batches: usize) -> Split<'_, T> {
        let dt = dt.as_nanos().min((NEVER - 1 - self.clock) as u128) as i64;
        self.clock += dt;
        self.ticks = self.ticks.wrapping_add(1);
        self.inbox.sort();
        let groups = self.slots.wakes.len().div_ceil(GROUP).max(1);
        let batches = if self.schema().writes_shared { 1 } else { batches.clamp(1, groups) };
        let size = groups.div_ceil(batches) * GROUP;
        if self.workers.len() < batches {
            self.workers.resize_with(batches, Worker::default);
        }
        self.workers.iter_mut().for_each(|worker| worker.pending = true);
        Split { crowd: self, dt, size }
    }

    /// The slots in batches of `size`, each with a worker.
    fn batches(&mut self, dt: i64, size: usize) -> impl Iterator<Item = Batch<'_, T>> {
        let crowd = CrowdView {
            schema: self.image.schema(),
            codec: &self.codec,
            generations: &self.slots.generations,
            keys: &self.link.keys,
            messages: &self.link.messages,
            payloads: self.inbox.payloads(),
            shortcuts: if self.traced > 0 { &[] } else { &self.shortcuts },
            clock: self.clock,
            ticks: self.ticks,
        };
        let common = Common {
            crowd,
            image: &self.image,
            binding: &self.link.externs,
            shared: &self.shared,
            inbox: self.inbox.pending(),
            stride: self.slots.stride,
            unaware: self.unaware,
            any_traced: self.traced > 0,
            dt,
        };
        let slots = self.slots.wakes.chunks_mut(size).zip(self.slots.states.chunks_mut(size * self.slots.stride));
        slots.zip(&mut self.workers).enumerate().map(move |(index, ((wakes, states), worker))| Batch {
            common,
            first: index * size,
            wakes,
            states,
            worker,
            tree: PhantomData,
        })
    }

    /// Runs the abort and exit hooks of the agents in these slots.
    pub(super) fn wind_up<H: ?Sized>(&mut self, host: &mut H, slots: impl Iterator<Item = usize>)
    where
        T: Bindings<H>,
    {
        let (clock, everyone) = (self.clock, self.slots.wakes.len().max(1));
        let Some(batch) = self.batches(0, everyone).next() else { return };
        batch.enter(host, |mut runner, wakes| {
            for slot in slots {
                runner.cx.turn_to(slot);
                runner.cx.input().set(input::NOW, super::agents::age(runner.cx.state(), clock) as u64);
                runner.run(Entry::Remove);
                if runner.cx.is_muted() {
                    runner.cx.recover();
                    wakes[slot] = PARKED;
                }
            }
        });
        if self.adopt_shared() {
            self.unaware = usize::MAX;
        }
        self.gather_events();
    }

    /// Takes over what the one batch wrote to shared keys, and says whether an observer reads any of it.
    fn adopt_shared(&mut self) -> bool {
        let written = &self.workers[0].shared;
        if !self.image.schema().writes_shared || written.len() != self.shared.len() {
            return false;
        }
        let observed = written.as_slice().read(shared::EPOCH) != self.shared.as_slice().read(shared::EPOCH);
        self.shared.copy_from_slice(written);
        observed
    }

    fn gather_events(&mut self) {
        for raw in self.workers.iter_mut().flat_map(|worker| worker.outbox.events.drain(..)) {
            self.tracer.take(raw, self.image.schema());
        }
    }

    /// Does what the hooks asked for, then resumes a panic if one was caught.
    pub(super) fn settle<H: ?Sized>(&mut self, host: &mut H)
    where
        T: Bindings<H>,
    {
        if let Some(panic) = self.obey(host) {
            std::panic::resume_unwind(panic);
        }
    }

    fn set_as_asked(&mut self, agent: AgentId, key: u32, start: usize) -> Result<(), Error> {
        let (values, ty) = (std::mem::take(&mut self.workers[0].outbox.values), self.type_of(key));
        let written = self
            .write(agent, key, ty, |sink, offset| sink.copy(offset, ty, Source::new(&values[start..], 0, sink.codec)));
        self.workers[0].outbox.values = values;
        written
    }

    /// Does what the hooks asked for, and gives the first panic that was caught.
    pub(super) fn obey<H: ?Sized>(&mut self, host: &mut H) -> Option<Box<dyn Any + Send>>
    where
        T: Bindings<H>,
    {
        let (first, rest) = self.workers.split_first_mut()?;
        rest.iter_mut().for_each(|worker| first.outbox.append_commands(&mut worker.outbox));
        // What scripts have sent arrives before what the game has.
        for next in 0..first.outbox.commands.len() {
            if let Command::Mail(mail) = self.workers[0].outbox.commands[next] {
                _ = self.post_as_asked(mail, true);
            }
        }
        // Removing an agent runs hooks, which may ask for more.
        let mut next = 0;
        while let Some(&command) = self.workers[0].outbox.commands.get(next) {
            next += 1;
            _ = match command {
                Command::Set(agent, key, start) => self.set_as_asked(agent, key, start),
                Command::Mail(_) => Ok(()),
                Command::Send(mail) => self.post_as_asked(mail, false),
                Command::Finish(task, outcome) => self.finish(task, outcome),
                Command::Stop(agent) => self.stop(agent),
                Command::Restart(agent, reset) => self.restart(agent, reset),
                Command::Remove(agent) => self.remove_now(host, agent),
            };
        }
        self.workers[0].outbox.commands.clear();
        self.workers[0].outbox.values.clear();
        self.lost_messages +=
            self.workers.iter_mut().map(|worker| std::mem::take(&mut worker.outbox.quota).lost).sum::<u64>();
        let panics = self.workers.iter_mut().filter_map(|worker| worker.outbox.panic.take());
        panics.reduce(|first, _| first)?.into_inner().ok()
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
    size: usize,
}

impl<T> Split<'_, T> {
    /// The batches that have yet to tick. Each is a run of neighbouring slots.
    pub fn batches(&mut self) -> impl Iterator<Item = Batch<'_, T>> {
        self.crowd.batches(self.dt, self.size).filter(|batch| batch.worker.pending)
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
        self.crowd.settle(host);
    }

    fn gather(&mut self) {
        let size = std::mem::take(&mut self.size);
        if size == 0 {
            return;
        }
        let crowd = &mut *self.crowd;
        let used = crowd.slots.wakes.len().div_ceil(size);
        if used > 0 && !crowd.workers[0].pending {
            crowd.adopt_shared();
        }
        let unaware = |worker: &Worker| if worker.pending { usize::MAX } else { worker.unaware };
        crowd.unaware = crowd.workers[..used].iter().map(unaware).max().unwrap_or(0);
        crowd.gather_events();
        let (slots, workers) = (&crowd.slots, &crowd.workers);
        let waits = |slot| slots.has_flag(slot, PAUSED) || workers[slot / size].pending;
        crowd.inbox.retain(|agent| slots.find_sound(agent).is_ok_and(waits));
    }
}

impl<T> Drop for Split<'_, T> {
    fn drop(&mut self) {
        self.gather();
    }
}

#[derive(Clone, Copy)]
pub(super) struct Common<'a> {
    pub crowd: CrowdView<'a>,
    pub image: &'a Image,
    binding: &'a [u32],
    shared: &'a [u8],
    pub inbox: &'a [PendingMessage],
    stride: usize,
    pub unaware: usize,
    pub any_traced: bool,
    dt: i64,
}

/// Some of a crowd's agents, ready to tick on any thread.
pub struct Batch<'a, T> {
    common: Common<'a>,
    first: usize,
    wakes: &'a mut [i64],
    states: &'a mut [u8],
    worker: &'a mut Worker,
    tree: PhantomData<fn() -> T>,
}

impl<T> Batch<'_, T> {
    /// The [slots](crate::ids::AgentId::slot) of its agents.
    pub fn slots(&self) -> std::ops::Range<usize> {
        self.first..self.first + self.wakes.len()
    }

    /// Ticks its agents. A panic in a hook is kept for [`Split::finish`].
    pub fn tick<H: ?Sized>(self, host: &mut H)
    where
        T: Bindings<H>,
    {
        let worker = self.enter(host, |runner, wakes| runner.tick(wakes));
        worker.pending = false;
    }
}

impl<'a, T> Batch<'a, T> {
    fn enter<H: ?Sized>(self, host: &mut H, run: impl FnOnce(Runner, &mut [i64])) -> &'a mut Worker
    where
        T: Bindings<H>,
    {
        let Batch { common, first, wakes, states, worker, .. } = self;
        let Worker { table, machines, shared, outbox, unaware, .. } = &mut *worker;
        common.shared.clone_into(shared);
        let agents = Agents { blocks: Memory::new(states), stride: common.stride, first };
        let lent = RefCell::new(std::mem::take(outbox));
        let view = BatchView { crowd: common.crowd, agents, shared: Memory::new(shared), outbox: &lent };
        table.enter::<T, H>(host, common.binding, view, |cx| {
            cx.input().set(input::DT, common.dt as u64);
            run(Runner { cx, common: &common, first, machines, unaware }, wakes);
        });
        *outbox = lent.into_inner();
        worker
    }
}
