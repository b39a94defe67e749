//! What generated code and hooks know about the agent that is being ticked.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::time::Duration;

use super::queue::Sweep;
use super::table::Table;
use super::{Command, Data, Key, Message, Outbox, Parcel, TypedMessage, find_typed};
use crate::abi::{self, RawHook, Signal, header, input};
use crate::engine::image::Image;
use crate::ids::AgentId;
use crate::ids::TaskHandle;
use crate::outcome::Outcome;
use crate::schema::Schema;
use crate::state::prefetch;
use crate::state::{Memory, Read, Shortcut, Sink, Source, life};
use crate::trace::{Report, StampedReport};
use crate::value::{Codec, Entity, Type};

/// What all threads of a tick see alike.
#[derive(Clone, Copy)]
pub(crate) struct CrowdView<'a> {
    pub schema: &'a Schema,
    pub codec: &'a Codec,
    pub generations: &'a [u32],
    /// The number of each slot's squad; or none, in a lone crowd.
    pub squads: &'a [u32],
    /// For each key and message of the bindings, its index in the schema.
    pub keys: &'a [Option<u32>],
    pub messages: &'a [Option<u32>],
    /// All crowds of the population, if it is in one.
    pub peers: &'a [Arc<Peer>],
    /// The arguments of the messages that are being delivered.
    pub payloads: &'a [u8],
    /// For each key.
    pub shortcuts: &'a [Shortcut],
    pub clock: i64,
    pub ticks: u64,
}

/// What a hook needs to know of another crowd to address its agents.
pub(crate) struct Peer {
    pub image: Arc<Image>,
    pub codec: Arc<Codec>,
    pub keys: Vec<Option<u32>>,
    pub messages: Vec<Option<u32>>,
}

impl CrowdView<'_> {
    /// With the schema, the codec and the bindings of the crowd that an agent is in.
    pub fn of(self, agent: AgentId) -> Self {
        let Some(Peer { image, codec, keys, messages }) = self.peers.get(agent.crowd()).map(|peer| &**peer) else {
            return self;
        };
        Self { schema: image.schema(), codec, keys, messages, ..self }
    }
}

/// The blocks of a crowd's agents, at least one, and those of its squads. A batch touches only its own.
#[derive(Clone, Copy)]
pub(crate) struct Agents<'a> {
    pub blocks: Memory<'a>,
    pub stride: usize,
    pub squads: Memory<'a>,
    pub squad_size: usize,
}

impl<'a> Agents<'a> {
    #[inline]
    fn block(&self, slot: usize) -> Memory<'a> {
        Memory(&self.blocks.0[slot * self.stride..][..self.stride])
    }

    #[inline]
    fn squad(&self, number: u32) -> Memory<'a> {
        Memory(&self.squads.0[number as usize * self.squad_size..][..self.squad_size])
    }
}

/// What one thread of a tick sees: all that a context is made of, but for the host.
pub(crate) struct BatchView<'a> {
    pub crowd: CrowdView<'a>,
    pub agents: Agents<'a>,
    pub outbox: &'a RefCell<Outbox>,
}

/// Where a hook in another language finds what a [`Context`] would tell it.
#[doc(hidden)]
pub struct Whereabouts<'a> {
    pub schema: &'a Schema,
    pub codec: &'a Codec,
    pub generations: &'a [u32],
    pub clock: i64,
    /// Of whichever agent a hook is called for.
    pub slot: &'a Cell<u32>,
    pub block: &'a Cell<*const Cell<u8>>,
}

/// The agent that a hook is called for.
///
/// What a hook asks of other agents (and of its own) through [`set`](Self::set), [`send`](Self::send),
/// [`finish`](Self::finish), [`stop`](Self::stop), [`restart`](Self::restart) and [`remove`](Self::remove) is done
/// when the tick ends, in the order in which the askers tick. A request whose agent or task is gone by then is
/// dropped. In a population it may be for an agent of any crowd.
#[repr(C)]
pub struct Context<'a> {
    // Native code uses the fields up to `sweep`, at the offsets in `abi`.
    input: [Cell<u8>; input::SIZE as usize],
    pub(super) hooks: Cell<*const RawHook>,
    slot: Cell<u32>,
    /// Whether a hook of the current agent has panicked.
    pub(super) muted: Cell<bool>,
    /// The current agent's block in `agents`, its squad's, and twice the running code's scratch. Raw pointers
    /// keep this type covariant, so that a hook's `Out`s mix.
    spaces: [Cell<*const Cell<u8>>; 4],
    sizes: [Cell<u32>; 4],
    pub(super) sweep: Sweep,
    pub(super) agents: Agents<'a>,
    pub(super) host: *mut (),
    pub(super) table: &'a Table,
    pub(crate) crowd: CrowdView<'a>,
    pub(crate) outbox: &'a RefCell<Outbox>,
}

#[cfg(target_pointer_width = "64")]
const _: () = {
    assert!(std::mem::offset_of!(Context, hooks) == input::HOOKS_POINTER as usize);
    assert!(std::mem::offset_of!(Context, spaces) == input::SPACE_POINTERS as usize);
    assert!(std::mem::offset_of!(Context, sizes) == input::SPACE_SIZES as usize);
    assert!(std::mem::offset_of!(Context, slot) == abi::sweep::SLOT as usize);
    assert!(std::mem::offset_of!(Context, sweep) == abi::sweep::NEXT as usize);
};

impl<'a> Context<'a> {
    pub(super) fn new(table: &'a Table, host: *mut (), BatchView { crowd, agents, outbox }: BatchView<'a>) -> Self {
        let shared = agents.squad(0);
        assert!(agents.stride >= header::SIZE as usize && shared.0.len() >= abi::shared::SIZE as usize);
        let spaces = [agents.block(0), shared, shared, shared];
        Self {
            input: Default::default(),
            hooks: Cell::new(table.live.as_ptr()),
            spaces: spaces.map(|space| Cell::new(space.0.as_ptr())),
            sizes: spaces.map(|space| Cell::new(space.0.len() as u32)),
            sweep: Sweep::default(),
            slot: Cell::new(0),
            muted: Cell::new(false),
            agents,
            host,
            table,
            crowd,
            outbox,
        }
    }

    /// Tells native code of its scratch, until the next call of this.
    #[inline]
    pub(super) fn use_scratch(&self, scratch: Memory) {
        for (pointer, size) in self.spaces.iter().zip(&self.sizes).skip(2) {
            pointer.set(scratch.0.as_ptr());
            size.set(scratch.0.len() as u32);
        }
    }

    /// Begins to fetch the start of a block, where all lies that most ticks need.
    #[inline]
    pub(crate) fn prefetch(&self, slot: usize) {
        let block = self.agents.blocks.0.as_ptr().cast::<u8>().wrapping_add(slot * self.agents.stride);
        [0, 64].into_iter().for_each(|offset| prefetch(block.wrapping_add(offset)));
    }

    /// Turns to the agent in a slot, and to its squad.
    #[allow(unsafe_code)]
    pub(crate) fn turn_to(&self, slot: usize) {
        // SAFETY: it is one of the blocks.
        unsafe { self.point_at(slot as u32, self.agents.block(slot)) };
        self.turn_to_squad();
        self.input().set(input::NOW, life::age(self.state(), self.crowd.clock) as u64);
    }

    /// # Safety
    ///
    /// `state` must be a whole block of `agents`.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub(super) unsafe fn point_at(&self, slot: u32, state: Memory) {
        self.slot.set(slot);
        self.spaces[0].set(state.0.as_ptr());
    }

    /// Tells native code of the agent's squad, and gives its block.
    #[inline]
    pub(crate) fn turn_to_squad(&self) -> Memory<'a> {
        let block = self.shared();
        self.spaces[1].set(block.0.as_ptr());
        block
    }

    #[inline]
    pub(crate) fn slot(&self) -> usize {
        self.slot.get() as usize
    }

    #[inline]
    #[allow(unsafe_code)]
    pub(crate) fn state(&self) -> Memory<'a> {
        // SAFETY: `new` and `point_at` take the pointer from a whole block of `agents`, which lives for `'a`.
        let state = unsafe { std::slice::from_raw_parts(self.spaces[0].get(), self.agents.stride) };
        // SAFETY: `new` found that such a block holds a header. Saying so spares every hook a check.
        unsafe { std::hint::assert_unchecked(state.len() >= header::SIZE as usize) };
        Memory(state)
    }

    #[doc(hidden)]
    #[inline]
    pub fn whereabouts(&self) -> Whereabouts<'_> {
        let CrowdView { schema, codec, generations, clock, .. } = self.crowd;
        Whereabouts { schema, codec, generations, clock, slot: &self.slot, block: &self.spaces[0] }
    }

    /// The block of the agent's squad.
    #[inline]
    pub(crate) fn shared(&self) -> Memory<'a> {
        self.agents.squad(self.squad())
    }

    #[inline]
    pub(crate) fn squad(&self) -> u32 {
        self.crowd.squads.get(self.slot.get() as usize).copied().unwrap_or(0)
    }

    #[inline]
    pub(crate) fn input(&self) -> Memory<'_> {
        Memory(&self.input)
    }

    #[inline]
    pub(crate) fn is_traced(&self) -> bool {
        self.state().has(header::FLAGS, abi::flag::TRACED)
    }

    #[cold]
    pub(super) fn signal(&self, signal: Signal, first: i32, second: i32) {
        self.report(|| {
            Report::read(signal, first, second, self.crowd.schema, self.crowd.codec, [self.state(), self.shared()])
        });
    }

    /// Records a trace event for this agent, if it is traced.
    pub(crate) fn report(&self, report: impl FnOnce() -> Report) {
        if self.is_traced() {
            self.record(report());
        }
    }

    pub(crate) fn record(&self, report: Report) {
        let raw = StampedReport { agent: self.agent(), tick: self.crowd.ticks, time: self.crowd.clock, report };
        self.outbox.borrow_mut().events.push(raw);
    }

    #[inline(always)]
    pub(super) fn key(&self, index: u32) -> Source<'a, Memory<'a>> {
        let key = &self.crowd.schema.keys[index as usize];
        Source::new(if key.shared { self.shared() } else { self.state() }, key.offset, self.crowd.codec)
    }

    /// Asks for a key to be set to the value of `ty` that `store` gives.
    pub(super) fn ask_to_set(&self, agent: AgentId, index: u32, ty: Type, store: impl FnOnce(&mut Sink, u32)) {
        let CrowdView { schema, codec, .. } = self.crowd.of(agent);
        let size = ty.size().max(schema.keys[index as usize].ty.size());
        let start = self.outbox.borrow_mut().orders.keep(size, codec, |sink| store(sink, 0));
        self.ask(Command::Set(agent, index, start));
    }

    /// `store` gives the arguments, if the message has parameters.
    pub(super) fn pack(&self, crowd: CrowdView, message: u32, store: impl FnOnce(&mut Sink, Type)) -> Parcel {
        let keep = |ty: Type| self.outbox.borrow_mut().orders.keep(ty.size(), crowd.codec, |sink| store(sink, ty));
        Parcel { message, start: crowd.schema.payloads[message as usize].map_or(0, keep) }
    }

    pub(crate) fn ask(&self, command: Command) {
        self.outbox.borrow_mut().orders.push(self.slot.get(), command);
    }

    /// The agent's id in its crowd.
    #[inline]
    pub fn agent(&self) -> AgentId {
        let slot = self.slot.get();
        AgentId::new(slot, self.crowd.generations[slot as usize])
    }

    /// The entity that the agent was spawned for: the script's `self`.
    #[inline]
    pub fn entity(&self) -> Entity {
        Entity(self.state().read(header::ENTITY))
    }

    /// The agent's clock: the script's `now()`.
    #[inline]
    pub fn now(&self) -> Duration {
        Duration::from_nanos(life::age(self.state(), self.crowd.clock) as u64)
    }

    /// The length of this tick.
    #[inline]
    pub fn dt(&self) -> Duration {
        Duration::from_nanos(self.input().read(input::DT))
    }

    /// Sets a key of an agent when the tick ends. A key that its tree lacks is left alone.
    pub fn set<V: Data, Board>(&self, agent: AgentId, key: Key<V, Board>, value: V) {
        if let Some(index) = key.find(self.crowd.of(agent).keys) {
            self.ask_to_set(agent, index, V::TYPE, |sink, offset| value.store(sink, offset));
        }
    }

    /// Sends a message to an agent when the tick ends.
    pub fn send(&self, agent: AgentId, message: Message) {
        let crowd = self.crowd.of(agent);
        if let Some(index) = message.find(crowd.messages, crowd.schema) {
            self.ask(Command::Send(agent, self.pack(crowd, index, |_, _| {})));
        }
    }

    /// As [`send`](Self::send), for a message with arguments.
    pub fn send_typed<M: TypedMessage>(&self, agent: AgentId, message: M) {
        let crowd = self.crowd.of(agent);
        if let Some(index) = find_typed::<M>(crowd.messages, crowd.schema) {
            self.ask(Command::Send(agent, self.pack(crowd, index, |sink, _| message.store(sink, 0))));
        }
    }

    /// Finishes a task when the tick ends.
    pub fn finish(&self, task: TaskHandle, outcome: Outcome) {
        self.ask(Command::Finish(task, outcome));
    }

    /// Begins to stop an agent when the tick ends.
    pub fn stop(&self, agent: AgentId) {
        self.ask(Command::Stop(agent));
    }

    /// Begins to [restart](crate::crowd::Crowd::restart) an agent when the tick ends.
    pub fn restart(&self, agent: AgentId, reset: bool) {
        self.ask(Command::Restart(agent, reset));
    }

    /// Removes an agent when the tick ends. It may be this one.
    pub fn remove(&self, agent: AgentId) {
        self.ask(Command::Remove(agent));
    }
}
