//! The part of a tick that one thread does.
//!
//! Every batch can see the blocks of the whole crowd, and touches only those of its own agents and their squads. A
//! [`Cut`] gives each agent to one batch, and if the tree can write shared keys, each squad too.
#![allow(unsafe_code)]

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::marker::PhantomData;
use std::ops::Range;

use super::Crowd;
use super::inbox::PendingMessage;
use super::runner::Runner;
use super::squads::Roster;
use crate::engine::image::Image;
use crate::engine::interp::Machine;
use crate::host::{Agents, BatchView, Bindings, CrowdView, Outbox, Table};
use crate::ids::AgentId;
use crate::state::Memory;

/// A run of slots is a multiple of this, so that threads seldom write to one cache line.
const GROUP: usize = 64;

/// What one thread needs to tick agents. It is kept between ticks, so that none allocates.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Worker {
    table: Table,
    /// For the plain and the traced build, if they are interpreted.
    machines: [Option<Machine>; 2],
    pub outbox: Outbox,
    /// Whether its batch has yet to tick.
    pub pending: bool,
}

impl Worker {
    pub fn forget_code(&mut self) {
        self.machines = Default::default();
    }
}

/// How a tick is divided: into `count` runs of `size` slots, or of `size` squads.
#[derive(Clone, Copy)]
pub(super) struct Cut {
    pub by_squad: bool,
    pub count: usize,
    size: usize,
}

impl Cut {
    pub fn new<T>(crowd: &Crowd<T>, wanted: usize) -> Self {
        let (slots, squads, writes) = (crowd.slots.wakes.len(), crowd.squads.count(), crowd.schema().writes_shared);
        let by_squad = writes && wanted > 1 && squads > 1 && slots > 0;
        let (total, size) = match by_squad {
            true => (squads, squads.div_ceil(wanted)),
            false => (slots, slots.div_ceil(if writes { 1 } else { wanted.max(1) }).max(1).next_multiple_of(GROUP)),
        };
        Self { by_squad, count: total.div_ceil(size), size }
    }

    #[inline]
    pub fn batch_of(self, slot: usize, roster: &Roster) -> usize {
        (if self.by_squad { roster.of(slot) as usize } else { slot }) / self.size
    }
}

/// What a batch ticks, and with what.
pub(super) struct Work<'a> {
    pub crowd: CrowdView<'a>,
    pub image: &'a Image,
    binding: &'a [u32],
    agents: Agents<'a>,
    pub wakes: &'a [Cell<i64>],
    pub roster: &'a Roster,
    pub inbox: &'a [PendingMessage],
    pub slots: Range<usize>,
    /// If only the members of these squads are its own.
    pub squads: Option<Range<u32>>,
    pub traced: &'a BTreeSet<usize>,
    /// Whether anyone is to be told of writes to shared keys.
    pub is_heard: bool,
    dt: i64,
}

impl Work<'_> {
    #[inline]
    pub fn owns(&self, slot: usize) -> bool {
        self.squads.as_ref().is_none_or(|squads| squads.contains(&self.roster.of(slot)))
    }
}

impl<T> Crowd<T> {
    pub(super) fn batches(&mut self, dt: i64, cut: Cut) -> impl Iterator<Item = Batch<'_, T>> {
        let (traced, roster) = (&self.traced, &self.squads.roster);
        let crowd = CrowdView {
            schema: self.image.schema(),
            codec: &self.codec,
            generations: &self.slots.generations,
            squads: &roster.squads,
            keys: &self.link.keys,
            messages: &self.link.messages,
            peers: &self.peers,
            payloads: self.inbox.payloads(),
            shortcuts: &self.shortcuts,
            clock: self.clock,
            ticks: self.ticks,
        };
        let (blocks, squads) = (Memory::new(&mut self.slots.states), Memory::new(&mut self.squads.blocks));
        let agents = Agents { blocks, stride: self.slots.stride, squads, squad_size: self.squads.size };
        let wakes = Cell::from_mut(&mut self.slots.wakes[..]).as_slice_of_cells();
        let (image, binding, inbox) = (&*self.image, &self.link.externs[..], self.inbox.pending());
        let is_heard = !traced.is_empty() || self.overheard;
        self.workers[..cut.count].iter_mut().enumerate().map(move |(index, worker)| {
            let (start, end) = (index * cut.size, (index + 1) * cut.size);
            let (slots, squads) = match cut.by_squad {
                true => (0..wakes.len(), Some(start as u32..end as u32)),
                false => (start..end.min(wakes.len()), None),
            };
            let work =
                Work { crowd, image, binding, agents, wakes, roster, inbox, slots, squads, traced, is_heard, dt };
            Batch { work, worker, tree: PhantomData }
        })
    }
}

/// Some of a crowd's agents, ready to tick on any thread.
///
/// It is a run of neighbouring slots; or, for a tree of a population that writes shared keys, some whole squads.
pub struct Batch<'a, T> {
    work: Work<'a>,
    worker: &'a mut Worker,
    tree: PhantomData<fn() -> T>,
}

// SAFETY: of the cells that it can reach, no other batch touches one that it writes, or writes one that it reads.
unsafe impl<T> Send for Batch<'_, T> {}
// SAFETY: it touches no cell until it is consumed.
unsafe impl<T> Sync for Batch<'_, T> {}

impl<'a, T> Batch<'a, T> {
    /// The [slots](crate::ids::AgentId::slot) of its agents. A batch of squads gives all slots of the crowd.
    pub fn slots(&self) -> Range<usize> {
        self.work.slots.clone()
    }

    /// Its agents, in order.
    pub fn agents(&self) -> impl Iterator<Item = AgentId> {
        let own = self.slots().filter(|&slot| self.work.owns(slot));
        own.map(|slot| AgentId::new(slot as u32, self.work.crowd.generations[slot]))
            .filter(|id| id.generation() % 2 == 1)
    }

    /// Ticks its agents. A panic in a hook is kept for the end of the tick.
    pub fn tick<H: ?Sized>(self, host: &mut H)
    where
        T: Bindings<H>,
    {
        self.enter(host, |runner| runner.tick()).pending = false;
    }

    pub(super) fn is_pending(&self) -> bool {
        self.worker.pending
    }

    pub(super) fn enter<H: ?Sized>(self, host: &mut H, run: impl FnOnce(Runner)) -> &'a mut Worker
    where
        T: Bindings<H>,
    {
        let Batch { work, worker, .. } = self;
        let Worker { table, machines, outbox, .. } = &mut *worker;
        let lent = RefCell::new(std::mem::take(outbox));
        table.enter::<T, H>(
            host,
            work.binding,
            BatchView { crowd: work.crowd, agents: work.agents, outbox: &lent },
            work.dt,
            |cx| run(Runner::new(cx, &work, machines)),
        );
        *outbox = lent.into_inner();
        worker
    }
}
