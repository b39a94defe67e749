//! Crowds with bindings: what the generated code declares, and typed access.

use super::squads::OWN;
use super::{Crowd, Link};
use crate::engine::program::Program;
use crate::error::{Error, ErrorKind};
use crate::host::{Data, Key, Message, TypedMessage, find_typed};
use crate::ids::AgentId;
use crate::link::Expected;
use crate::schema::Schema;
use crate::state::Sink;
use crate::trace::Party;
use crate::value::Entity;

/// What the bindings know of one tree.
pub struct Interface {
    pub tree: &'static str,
    pub expected: Expected,
    /// The number of each expected key among those of all blackboards.
    pub key_numbers: &'static [u32],
}

/// A tree of the bindings. A value of the type holds the arguments for one agent.
pub trait Tree {
    #[doc(hidden)]
    const INTERFACE: fn() -> Interface;

    #[doc(hidden)]
    fn arguments(&self, arguments: &mut Arguments);
}

/// Takes the arguments of a new agent, in the order of the bindings' parameters.
pub struct Arguments<'a> {
    sink: Sink<'a>,
    schema: &'a Schema,
    params: std::slice::Iter<'a, u32>,
}

impl Arguments<'_> {
    pub fn give(&mut self, value: &impl Data) {
        self.params.next().inspect(|&&key| value.store(&mut self.sink, self.schema.keys[key as usize].offset));
    }
}

/// A tree whose parameters, if it has any, all have defaults.
pub trait NeedsNoArguments: Tree {}

/// A tree that has the keys of the blackboard `Board`.
pub trait Uses<Board>: Tree {}

impl Link {
    /// Fails with every way in which the script no longer fits the bindings.
    pub(super) fn new(bindings: Option<fn() -> Interface>, schema: &Schema) -> Result<Self, Error> {
        let Some(Interface { expected, key_numbers, .. }) = bindings.map(|interface| interface()) else {
            return Ok(Link { externs: vec![0; schema.externs.len()], ..Link::default() });
        };
        let linked = expected.link(schema)?;
        let mut keys = vec![None; key_numbers.iter().max().map_or(0, |&last| last as usize + 1)];
        key_numbers.iter().zip(linked.keys).for_each(|(&number, index)| keys[number as usize] = Some(index));
        let messages = linked.messages.into_iter().map(Some).collect();
        Ok(Link { bindings, externs: linked.externs, keys, messages, params: linked.params })
    }
}

fn foreign() -> Error {
    Error::new(ErrorKind::UnknownName, "that message belongs to the bindings of another script")
}

impl<T: Tree> Crowd<T> {
    /// Makes an empty crowd of the tree. The bindings offer this as `Tree::crowd(&program)`.
    ///
    /// A script that no longer fits the bindings gives [`ErrorKind::Mismatch`], with every difference. It may
    /// have gained keys, messages and trees.
    pub fn new(program: &Program) -> Result<Self, Error> {
        let image = program.image(T::INTERFACE().tree)?;
        let link = Link::new(Some(T::INTERFACE), image.schema())?;
        Ok(Self::linked(image, link))
    }

    /// Adds an agent, which starts in the next tick. The script sees `entity` as `self`.
    pub fn spawn(&mut self, entity: Entity) -> AgentId
    where
        T: NeedsNoArguments,
    {
        self.add(entity)
    }

    /// Adds an agent, with arguments for its tree.
    pub fn spawn_with(&mut self, entity: Entity, arguments: T) -> AgentId {
        self.add_with(entity, arguments)
    }

    /// The value of a key.
    #[inline]
    pub fn get<V: Data, Board>(&self, agent: AgentId, key: Key<V, Board>) -> Result<V, Error>
    where
        T: Uses<Board>,
    {
        self.read(agent, self.find(key)?).map(V::load)
    }

    /// Writes a key. Its observers notice in their next step; for a `shared` key, those of its whole squad.
    #[inline]
    pub fn set<V: Data, Board>(&mut self, agent: AgentId, key: Key<V, Board>, value: V) -> Result<(), Error>
    where
        T: Uses<Board>,
    {
        self.write(agent, self.find(key)?, V::TYPE, |sink, offset| value.store(sink, offset))
    }

    /// As [`get`](Self::get) for a `shared` key, which needs no agent.
    pub fn get_shared<V: Data, Board>(&self, key: Key<V, Board>) -> Result<V, Error>
    where
        T: Uses<Board>,
    {
        self.read_shared(OWN, self.find(key)?).map(V::load)
    }

    /// As [`set`](Self::set) for a `shared` key, which needs no agent.
    pub fn set_shared<V: Data, Board>(&mut self, key: Key<V, Board>, value: V) -> Result<(), Error>
    where
        T: Uses<Board>,
    {
        self.write_shared(OWN, self.find(key)?, V::TYPE, |sink, offset| value.store(sink, offset))
    }

    /// Sends a message. At the start of the agent's next tick it reaches each `@on` for it, and the running services
    /// and tasks that handle it; if there are none, it is dropped.
    pub fn send(&mut self, agent: AgentId, message: Message) -> Result<(), Error> {
        self.send_plain(agent, message)
    }

    /// As [`send`](Self::send), for a message with arguments.
    pub fn send_typed<M: TypedMessage>(&mut self, agent: AgentId, message: M) -> Result<(), Error> {
        self.send_arguments(agent, message)
    }
}

/// What a population needs too, whose crowds are not of one tree's type.
impl<T> Crowd<T> {
    pub(super) fn add_with(&mut self, entity: Entity, arguments: impl Tree) -> AgentId {
        let agent = self.add(entity);
        let sink = Sink::new(self.slots.memory(agent.slot()), &self.codec);
        arguments.arguments(&mut Arguments { sink, schema: self.image.schema(), params: self.link.params.iter() });
        agent
    }

    #[inline]
    pub(super) fn find<V, Board>(&self, key: Key<V, Board>) -> Result<u32, Error> {
        let lacking = || Error::new(ErrorKind::UnknownName, format!("`{}` does not have that key", self.schema().tree));
        key.find(&self.link.keys).ok_or_else(lacking)
    }

    pub(super) fn send_plain(&mut self, agent: AgentId, message: Message) -> Result<(), Error> {
        let index = message.find(&self.link.messages, self.schema()).ok_or_else(foreign)?;
        self.enqueue(agent, index, Party::Game, |_, _| {})
    }

    pub(super) fn send_arguments<M: TypedMessage>(&mut self, agent: AgentId, message: M) -> Result<(), Error> {
        let index = find_typed::<M>(&self.link.messages, self.schema()).ok_or_else(foreign)?;
        self.enqueue(agent, index, Party::Game, |sink, _| message.store(sink, 0))
    }
}
