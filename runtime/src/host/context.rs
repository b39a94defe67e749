//! What generated code and hooks know about the agent that is being ticked.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::sync::Mutex;
use std::time::Duration;

use super::errands::Quota;
use super::table::Table;
use super::{Data, Key, Message, TypedMessage, find_typed};
use crate::abi::{RawHook, Signal, header, input};
use crate::ids::AgentId;
use crate::ids::TaskHandle;
use crate::outcome::Outcome;
use crate::schema::Schema;
use crate::state::prefetch;
use crate::state::{Memory, Read, Shortcut, Sink, Source};
use crate::trace::{Report, StampedReport};
use crate::value::{Codec, Entity, Type};

/// What all threads of a tick see alike.
#[derive(Clone, Copy)]
pub(crate) struct CrowdView<'a> {
    pub schema: &'a Schema,
    pub codec: &'a Codec,
    pub generations: &'a [u32],
    /// For each key and message of the bindings, its index in the schema.
    pub keys: &'a [Option<u32>],
    pub messages: &'a [Option<u32>],
    /// The arguments of the messages that are being delivered.
    pub payloads: &'a [u8],
    /// For each key; or none while some agent is traced.
    pub shortcuts: &'a [Shortcut],
    pub clock: i64,
    pub ticks: u64,
}

/// The blocks of one batch: at least one.
#[derive(Clone, Copy)]
pub(crate) struct Agents<'a> {
    pub blocks: Memory<'a>,
    pub stride: usize,
    /// The slot of the first.
    pub first: usize,
}

impl<'a> Agents<'a> {
    #[inline]
    fn block(&self, index: usize) -> Memory<'a> {
        Memory(&self.blocks.0[index * self.stride..(index + 1) * self.stride])
    }
}

/// What one thread of a tick sees: all that a context is made of, but for the host.
pub(crate) struct BatchView<'a> {
    pub crowd: CrowdView<'a>,
    pub agents: Agents<'a>,
    pub shared: Memory<'a>,
    pub outbox: &'a RefCell<Outbox>,
}

/// Something that a hook asked for, to be done when the crowd's tick ends.
#[derive(Clone, Copy)]
pub(crate) enum Command {
    /// A key, and where its value lies in [`Outbox::values`].
    Set(AgentId, u32, usize),
    /// A message from the game, or one from the agent's own script.
    Send(Mail),
    Mail(Mail),
    Finish(TaskHandle, Outcome),
    Stop(AgentId),
    Restart(AgentId, bool),
    Remove(AgentId),
}

#[derive(Clone, Copy)]
pub(crate) struct Mail {
    pub agent: AgentId,
    pub message: u32,
    /// Where its arguments lie in [`Outbox::values`].
    pub start: usize,
}

/// What one thread's agents leave behind in a tick.
#[derive(Default)]
pub(crate) struct Outbox {
    pub commands: Vec<Command>,
    pub values: Vec<u8>,
    pub quota: Quota,
    pub events: Vec<StampedReport>,
    /// The line being logged. It is kept for its capacity.
    pub line: String,
    /// The first panic of the tick. The mutex only makes a crowd `Sync`.
    pub panic: Option<Mutex<Box<dyn Any + Send>>>,
    /// The agent's block and the shared keys as they were when a hook panicked.
    pub at_fault: Option<(Vec<u8>, Vec<u8>)>,
}

impl Outbox {
    /// Takes over the commands of another.
    pub fn append_commands(&mut self, other: &mut Outbox) {
        let moved = |command| match command {
            Command::Set(agent, key, start) => Command::Set(agent, key, self.values.len() + start),
            Command::Send(mail) => Command::Send(Mail { start: self.values.len() + mail.start, ..mail }),
            Command::Mail(mail) => Command::Mail(Mail { start: self.values.len() + mail.start, ..mail }),
            other @ (Command::Finish(..) | Command::Stop(_) | Command::Restart(..) | Command::Remove(_)) => other,
        };
        self.commands.extend(other.commands.drain(..).map(moved));
        self.values.append(&mut other.values);
    }
}

/// The agent that a hook is called for.
///
/// What a hook asks of other agents (and of its own) through [`set`](Self::set), [`send`](Self::send),
/// [`finish`](Self::finish), [`stop`](Self::stop), [`restart`](Self::restart) and [`remove`](Self::remove) is done
/// when the crowd's tick ends, in the order in which the askers tick. A request whose agent or task is gone by then is dropped.
#[repr(C)]
pub struct Context<'a> {
    // Native code uses the first six fields, at the offsets in `abi::input`.
    input: [Cell<u8>; input::SIZE as usize],
    pub(super) hooks: Cell<*const RawHook>,
    slot: Cell<u32>,
    /// Whether a hook of the current agent has panicked.
    pub(super) muted: Cell<bool>,
    /// The current agent's block in `agents`, the shared block, and twice the running code's scratch. Raw pointers
    /// keep this type covariant, so that a hook's `Out`s mix.
    spaces: [Cell<*const Cell<u8>>; 4],
    sizes: [Cell<u32>; 4],
    pub(super) agents: Agents<'a>,
    pub(super) host: *mut (),
    pub(super) table: &'a Table,
    pub(crate) shared: Memory<'a>,
    pub(crate) crowd: CrowdView<'a>,
    pub(crate) outbox: &'a RefCell<Outbox>,
}

#[cfg(target_pointer_width = "64")]
const _: () = {
    assert!(std::mem::offset_of!(Context, hooks) == input::HOOKS_POINTER as usize);
    assert!(std::mem::offset_of!(Context, spaces) == input::SPACE_POINTERS as usize);
    assert!(std::mem::offset_of!(Context, sizes) == input::SPACE_SIZES as usize);
    assert!(std::mem::offset_of!(Context, slot) == input::SLOT as usize);
    assert!(std::mem::offset_of!(Context, muted) == input::MUTED as usize);
};

impl<'a> Context<'a> {
    pub(super) fn new(
        table: &'a Table,
        host: *mut (),
        BatchView { crowd, agents, shared, outbox }: BatchView<'a>,
    ) -> Self {
        assert!(agents.stride >= header::SIZE as usize && shared.0.len() >= crate::abi::shared::SIZE as usize);
        let spaces = [agents.block(0), shared, shared, shared];
        Self {
            input: Default::default(),
            hooks: Cell::new(table.live.as_ptr()),
            spaces: spaces.map(|space| Cell::new(space.0.as_ptr())),
            sizes: spaces.map(|space| Cell::new(space.0.len() as u32)),
            slot: Cell::new(0),
            muted: Cell::new(false),
            agents,
            host,
            table,
            shared,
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
    pub(crate) fn prefetch(&self, index: usize) {
        let block = self.agents.blocks.0.as_ptr().cast::<u8>().wrapping_add(index * self.agents.stride);
        [0, 64].into_iter().for_each(|offset| prefetch(block.wrapping_add(offset)));
    }

    /// Turns to the agent with this index in the batch, and gives its time of birth.
    #[inline]
    pub(crate) fn turn_to(&self, index: usize) -> i64 {
        let state = self.agents.block(index);
        let birth = state.read(header::BIRTH) as i64;
        self.slot.set((self.agents.first + index) as u32);
        self.spaces[0].set(state.0.as_ptr());
        self.input().set(input::NOW, self.crowd.clock.wrapping_sub(birth) as u64);
        birth
    }

    #[inline]
    #[allow(unsafe_code)]
    pub(crate) fn state(&self) -> Memory<'a> {
        // SAFETY: `new`, `turn_to` and a sweep take the pointer from a whole block of `agents`, which lives for `'a`.
        let state = unsafe { std::slice::from_raw_parts(self.spaces[0].get(), self.agents.stride) };
        // SAFETY: `new` found that such a block holds a header. Saying so spares every hook a check.
        unsafe { std::hint::assert_unchecked(state.len() >= header::SIZE as usize) };
        Memory(state)
    }

    #[inline]
    pub(crate) fn input(&self) -> Memory<'_> {
        Memory(&self.input)
    }

    #[inline]
    pub(crate) fn is_traced(&self) -> bool {
        self.state().has(header::FLAGS, crate::abi::flag::TRACED)
    }

    #[cold]
    pub(super) fn signal(&self, signal: Signal, first: i32, second: i32) {
        self.report(|| {
            Report::read(signal, first, second, self.crowd.schema, self.crowd.codec, [self.state(), self.shared])
        });
    }

    /// Records a trace event for this agent, if it is traced.
    pub(crate) fn report(&self, report: impl FnOnce() -> Report) {
        if self.is_traced() {
            let raw =
                StampedReport { agent: self.agent(), tick: self.crowd.ticks, time: self.crowd.clock, report: report() };
            self.outbox.borrow_mut().events.push(raw);
        }
    }

    #[inline(always)]
    pub(super) fn key(&self, index: u32) -> Source<'a, Memory<'a>> {
        let key = &self.crowd.schema.keys[index as usize];
        Source::new(if key.shared { self.shared } else { self.state() }, key.offset, self.crowd.codec)
    }

    /// Asks for a key to be set to the value of `ty` that `store` gives.
    pub(super) fn ask_to_set(&self, agent: AgentId, index: u32, ty: Type, store: impl FnOnce(&mut Sink, u32)) {
        let Outbox { commands, values, .. } = &mut *self.outbox.borrow_mut();
        let start = values.len();
        values.resize(start + ty.size().max(self.crowd.schema.keys[index as usize].ty.size()) as usize, 0);
        store(&mut Sink::new(Memory::new(&mut values[start..]), self.crowd.codec), 0);
        commands.push(Command::Set(agent, index, start));
    }

    /// `store` gives the arguments, if the message has parameters.
    pub(super) fn mail(&self, agent: AgentId, message: u32, store: impl FnOnce(&mut Sink, Type)) -> Mail {
        let values = &mut self.outbox.borrow_mut().values;
        let start = values.len();
        if let Some(ty) = self.crowd.schema.payloads[message as usize] {
            values.resize(start + ty.size() as usize, 0);
            store(&mut Sink::new(Memory::new(&mut values[start..]), self.crowd.codec), ty);
        }
        Mail { agent, message, start }
    }

    pub(crate) fn ask(&self, command: Command) {
        self.outbox.borrow_mut().commands.push(command);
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
        Duration::from_nanos(self.input().read(input::NOW))
    }

    /// The length of this tick.
    #[inline]
    pub fn dt(&self) -> Duration {
        Duration::from_nanos(self.input().read(input::DT))
    }

    /// Sets a key of an agent of this crowd when the tick ends. A key that this tree lacks is left alone.
    pub fn set<V: Data, Board>(&self, agent: AgentId, key: Key<V, Board>, value: V) {
        if let Some(index) = key.find(self.crowd.keys) {
            self.ask_to_set(agent, index, V::TYPE, |sink, offset| value.store(sink, offset));
        }
    }

    /// Sends a message to an agent of this crowd when the tick ends.
    pub fn send(&self, agent: AgentId, message: Message) {
        if let Some(index) = message.find(self.crowd.messages, self.crowd.schema) {
            self.ask(Command::Send(self.mail(agent, index, |_, _| {})));
        }
    }

    /// As [`send`](Self::send), for a message with arguments.
    pub fn send_typed<M: TypedMessage>(&self, agent: AgentId, message: M) {
        if let Some(index) = find_typed::<M>(self.crowd.messages, self.crowd.schema) {
            self.ask(Command::Send(self.mail(agent, index, |sink, _| message.store(sink, 0))));
        }
    }

    /// Finishes a task of this crowd when the tick ends.
    pub fn finish(&self, task: TaskHandle, outcome: Outcome) {
        self.ask(Command::Finish(task, outcome));
    }

    /// Begins to stop an agent of this crowd when the tick ends.
    pub fn stop(&self, agent: AgentId) {
        self.ask(Command::Stop(agent));
    }

    /// Begins to [restart](crate::crowd::Crowd::restart) an agent of this crowd when the tick ends.
    pub fn restart(&self, agent: AgentId, reset: bool) {
        self.ask(Command::Restart(agent, reset));
    }

    /// Removes an agent of this crowd when the tick ends. It may be this one.
    pub fn remove(&self, agent: AgentId) {
        self.ask(Command::Remove(agent));
    }
}
