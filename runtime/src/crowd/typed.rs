//! Crowds with bindings: what the generated code declares, how a script is held against it, and typed access.

use super::{Crowd, Link};
use crate::engine::program::Program;
use crate::error::{Error, ErrorKind};
use crate::host::{Data, Key, Message};
use crate::ids::AgentId;
use crate::schema::{Role, Schema};
use crate::state::Port;
use crate::value::{Base, Bits, Codec, Entity, Type, spell};

/// What a script looked like when its bindings were generated. Types are as a script spells them.
pub struct Interface {
    pub enums: &'static [(&'static str, &'static [&'static str])],
    /// The keys of every blackboard, each with its type.
    pub keys: &'static [(&'static str, &'static str)],
    pub messages: &'static [&'static str],
    /// Name, [signature](crate::schema::Extern::signature), and the number of its first hook.
    pub externs: &'static [(&'static str, &'static str, u32)],
}

/// What the bindings know of one tree.
pub struct TreeInterface {
    pub name: &'static str,
    pub script: &'static Interface,
    /// Indices into [`Interface::keys`].
    pub keys: &'static [u32],
    /// Name, type, and whether an argument is required.
    pub params: &'static [(&'static str, &'static str, bool)],
}

/// A tree of the bindings. A value of the type holds the arguments for one agent.
pub trait Tree {
    #[doc(hidden)]
    const INTERFACE: TreeInterface;

    #[doc(hidden)]
    fn arguments(&self, codec: &Codec, give: &mut dyn FnMut(Bits));
}

/// A tree whose parameters, if it has any, all have defaults.
pub trait NeedsNoArguments: Tree {}

/// A tree that has the keys of the blackboard `Board`.
pub trait Uses<Board>: Tree {}

impl Link {
    /// Fails with every way in which the script no longer fits the bindings.
    pub(super) fn new(bindings: Option<&'static TreeInterface>, schema: &Schema) -> Result<Self, Error> {
        let ports = schema.keys.iter().map(Port::of).collect();
        let Some(tree) = bindings else {
            return Ok(Link { hooks: vec![0; schema.hooks.len()], ports, ..Link::default() });
        };
        let mut linker = Linker { tree, schema, mismatches: Vec::new() };
        let link = Link {
            bindings,
            ports,
            hooks: linker.hooks(),
            keys: linker.keys(),
            params: linker.params(),
            messages: linker.messages(),
        };
        if linker.mismatches.is_empty() {
            return Ok(link);
        }
        let message = format!(
            "`{}` no longer fits the bindings that the game was built with:\n  {}",
            tree.name,
            linker.mismatches.join("\n  ")
        );
        Err(Error::new(ErrorKind::Mismatch, message))
    }
}

struct Linker<'a> {
    tree: &'a TreeInterface,
    schema: &'a Schema,
    mismatches: Vec<String>,
}

impl Linker<'_> {
    fn differs(&mut self, mismatch: String) {
        if !self.mismatches.contains(&mismatch) {
            self.mismatches.push(mismatch);
        }
    }

    /// An enum crosses as the number of its variant, so both sides must list the same.
    fn crosses(&mut self, ty: Type) {
        let Base::Enum(id) = ty.base else { return };
        let declared = &self.schema.enums[id as usize];
        if let Some((name, known)) = self.tree.script.enums.iter().find(|(name, _)| *name == declared.name)
            && !declared.variants.iter().map(|variant| &**variant).eq(known.iter().copied())
        {
            self.differs(format!(
                "`enum {name}` has {{ {} }}, but the game expects {{ {} }}",
                declared.variants.join(", "),
                known.join(", ")
            ));
        }
    }

    fn hooks(&mut self) -> Vec<u32> {
        let mut hooks = Vec::new();
        for (index, declared) in (0..).zip(&self.schema.externs) {
            let signature = declared.signature(&self.schema.enums);
            match self.tree.script.externs.iter().find(|(name, ..)| *name == declared.name) {
                None => self.differs(format!("the script calls `extern {signature}`, which the game lacks")),
                Some((_, known, _)) if *known != signature => {
                    self.differs(format!("the script has `extern {signature}`, but the game has `{known}`"))
                }
                Some(&(.., first)) => {
                    declared.params.iter().map(|param| param.ty).chain(declared.result).for_each(|ty| self.crosses(ty));
                    hooks.extend(
                        (first..)
                            .zip(self.schema.hooks.iter().filter(|(owner, _)| *owner == index))
                            .map(|(hook, _)| hook),
                    );
                }
            }
        }
        hooks
    }

    fn key(&mut self, name: &str, ty: &str, is_parameter: bool) -> Option<u32> {
        let what = if is_parameter { "parameter" } else { "key" };
        let Some(index) =
            self.schema.keys.iter().position(|key| key.name == name && (key.role != Role::Key) == is_parameter)
        else {
            self.differs(format!("the game expects the {what} `{name}: {ty}`, which the script lacks"));
            return None;
        };
        match spell(&self.schema.enums, self.schema.keys[index].ty) {
            found if found == ty => self.crosses(self.schema.keys[index].ty),
            found => self.differs(format!("the {what} `{name}` has the type `{found}`, but the game expects `{ty}`")),
        }
        Some(index as u32)
    }

    fn keys(&mut self) -> Vec<Option<u32>> {
        let mut keys = vec![None; self.tree.script.keys.len()];
        for &index in self.tree.keys {
            let (name, ty) = self.tree.script.keys[index as usize];
            keys[index as usize] = self.key(name, ty, false);
        }
        keys
    }

    fn params(&mut self) -> Vec<u32> {
        for key in self.schema.keys.iter().filter(|key| key.role == Role::Parameter { required: true }) {
            if !self.tree.params.iter().any(|&(name, _, required)| name == key.name && required) {
                self.differs(format!("the parameter `{}` needs an argument, which the game may not give", key.name));
            }
        }
        self.tree.params.iter().filter_map(|(name, ty, _)| self.key(name, ty, true)).collect()
    }

    fn messages(&mut self) -> Vec<Option<u32>> {
        let known = self.tree.script.messages;
        let find = |name: &&str| {
            let index = self.schema.messages.iter().position(|message| message == name);
            if index.is_none() {
                self.differs(format!("the game expects `message {name}`, which the script lacks"));
            }
            index.map(|index| index as u32)
        };
        known.iter().map(find).collect()
    }
}

fn foreign(what: &str) -> Error {
    Error::new(ErrorKind::UnknownName, format!("that {what} belongs to the bindings of another script"))
}

impl<T: Tree> Crowd<T> {
    /// Makes an empty crowd of the tree. The bindings offer this as `Tree::crowd(&program)`.
    ///
    /// A script that no longer fits the bindings gives [`ErrorKind::Mismatch`], with every difference. It may
    /// have gained keys, messages and trees.
    pub fn new(program: &Program) -> Result<Self, Error> {
        let image = program.image(T::INTERFACE.name)?;
        let link = Link::new(Some(const { &T::INTERFACE }), image.schema())?;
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
        let agent = self.add(entity);
        let (state, mut params) = (self.slots.memory(agent.slot()), self.link.params.iter());
        arguments.arguments(&self.codec, &mut |bits| {
            params
                .next()
                .map(|&index| &self.image.schema().keys[index as usize])
                .inspect(|key| key.ty.store(state, key.offset, bits));
        });
        agent
    }

    /// The value of a key.
    #[inline]
    pub fn get<V: Data, Board>(&self, agent: AgentId, key: Key<V, Board>) -> Result<V, Error>
    where
        T: Uses<Board>,
    {
        Ok(V::from_bits(self.get_bits(agent, key.find(&self.link.keys).ok_or_else(|| foreign("key"))?)?, &self.codec))
    }

    /// Writes a key. Its observers notice in their next step; for a `shared` key, those of every agent.
    #[inline]
    pub fn set<V: Data, Board>(&mut self, agent: AgentId, key: Key<V, Board>, value: V) -> Result<(), Error>
    where
        T: Uses<Board>,
    {
        self.set_bits(agent, key.find(&self.link.keys).ok_or_else(|| foreign("key"))?, value.to_bits(&self.codec))
    }

    /// As [`get`](Self::get) for a `shared` key, which needs no agent.
    pub fn get_shared<V: Data, Board>(&self, key: Key<V, Board>) -> Result<V, Error>
    where
        T: Uses<Board>,
    {
        Ok(V::from_bits(self.get_shared_bits(key.find(&self.link.keys).ok_or_else(|| foreign("key"))?)?, &self.codec))
    }

    /// As [`set`](Self::set) for a `shared` key, which needs no agent.
    pub fn set_shared<V: Data, Board>(&mut self, key: Key<V, Board>, value: V) -> Result<(), Error>
    where
        T: Uses<Board>,
    {
        self.set_shared_bits(key.find(&self.link.keys).ok_or_else(|| foreign("key"))?, value.to_bits(&self.codec))
    }

    /// Sends a message. At the start of the agent's next tick it reaches the running tasks that handle it; if
    /// there are none, it is dropped.
    pub fn send(&mut self, agent: AgentId, message: Message) -> Result<(), Error> {
        self.post(agent, message.find(&self.link.messages).ok_or_else(|| foreign("message"))?)
    }
}
