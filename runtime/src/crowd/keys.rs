//! Keys as the game reads and writes them.

use super::Crowd;
use super::squads::OWN;
use crate::abi::GAME;
use crate::error::{Error, ErrorKind};
use crate::host::Given;
use crate::ids::AgentId;
use crate::schema::{Key, Schema};
use crate::state::{BY_THE_GAME, Blocks, Memory, Sink, Source};
use crate::trace::{Change, Report};
use crate::value::{Bits, Type, Value};

fn shared_key(schema: &Schema, index: u32) -> Result<&Key, Error> {
    let key = &schema.keys[index as usize];
    let own = || Error::new(ErrorKind::WrongType, format!("`{}` is not `shared`, so it needs an agent", key.name));
    key.shared.then_some(key).ok_or_else(own)
}

/// Writes the key with this index. It is no method, since games can call those.
pub fn set_at<T>(crowd: &mut Crowd<T>, agent: AgentId, index: u32, value: &Value) -> Result<(), Error> {
    let ty = crowd.accept(index, value)?;
    crowd.write(agent, index, ty, |sink, offset| sink.value(offset, ty, value))
}

impl<T> Crowd<T> {
    /// The value of a key, or of a parameter of the tree, by name.
    pub fn get_by_name(&self, agent: AgentId, key: &str) -> Result<Value, Error> {
        self.get_at(agent, self.schema().find_key(key)?)
    }

    /// Writes a key, or a parameter of the tree, by name. Its observers notice in their next step.
    pub fn set_by_name(&mut self, agent: AgentId, key: &str, value: &Value) -> Result<(), Error> {
        self.set_given(Some(agent), key, value)
    }

    /// As [`get_by_name`](Self::get_by_name) for a `shared` key, which needs no agent.
    pub fn get_shared_by_name(&self, key: &str) -> Result<Value, Error> {
        self.source(None, key).map(|(ty, source)| source.value(ty))
    }

    /// As [`set_by_name`](Self::set_by_name) for a `shared` key, which needs no agent.
    pub fn set_shared_by_name(&mut self, key: &str, value: &Value) -> Result<(), Error> {
        self.set_given(None, key, value)
    }

    /// Where a key lies. A `shared` one needs no agent.
    #[doc(hidden)]
    pub fn source(&self, agent: Option<AgentId>, key: &str) -> Result<(Type, Source<'_, &[u8]>), Error> {
        self.source_at(agent, self.schema().find_key(key)?)
    }

    #[doc(hidden)]
    #[inline]
    pub fn source_at(&self, agent: Option<AgentId>, index: u32) -> Result<(Type, Source<'_, &[u8]>), Error> {
        Ok((self.type_of(index), agent.map_or_else(|| self.read_shared(OWN, index), |agent| self.read(agent, index))?))
    }

    #[doc(hidden)]
    pub fn set_given<G: Given>(&mut self, agent: Option<AgentId>, key: &str, value: &G) -> Result<(), G::Error> {
        self.set_given_at(agent, self.schema().find_key(key)?, value)
    }

    #[doc(hidden)]
    pub fn set_given_at<G: Given>(&mut self, agent: Option<AgentId>, index: u32, value: &G) -> Result<(), G::Error> {
        let ty = self.accept(index, value)?;
        let store = |sink: &mut Sink, offset| value.store(sink, offset, ty);
        Ok(match agent {
            Some(agent) => self.write(agent, index, ty, store),
            None => self.write_shared(OWN, index, ty, store),
        }?)
    }

    #[doc(hidden)]
    pub fn get_at(&self, agent: AgentId, index: u32) -> Result<Value, Error> {
        Ok(self.read(agent, index)?.value(self.type_of(index)))
    }

    #[doc(hidden)]
    pub fn get_bits(&self, agent: AgentId, index: u32) -> Result<Bits, Error> {
        Ok(self.read(agent, index)?.bits(self.simple_type_of(index)?))
    }

    #[doc(hidden)]
    pub fn set_bits(&mut self, agent: AgentId, index: u32, bits: Bits) -> Result<(), Error> {
        let ty = self.simple_type_of(index)?;
        self.write(agent, index, ty, |sink, offset| sink.bits(offset, ty, bits))
    }

    pub(super) fn type_of(&self, index: u32) -> Type {
        self.schema().keys[index as usize].ty
    }

    fn simple_type_of(&self, index: u32) -> Result<Type, Error> {
        let ty = Some(self.type_of(index)).filter(|ty| !ty.is_aggregate());
        ty.ok_or_else(|| Error::new(ErrorKind::WrongType, "a struct or a list is more than four words"))
    }

    /// The key's type, if the value is of it.
    pub(super) fn accept<G: Given>(&self, index: u32, value: &G) -> Result<Type, G::Error> {
        let key = &self.schema().keys[index as usize];
        value.check(&key.name, key.ty, &self.codec).map(|()| key.ty)
    }

    #[inline]
    pub(super) fn read(&self, agent: AgentId, index: u32) -> Result<Source<'_, &[u8]>, Error> {
        let (slot, key) = (self.slots.find(agent)?, &self.schema().keys[index as usize]);
        Ok(Source::new(
            if key.shared { self.squads.block(self.squads.roster.of(slot)) } else { self.slots.state(slot) },
            key.offset,
            &self.codec,
        ))
    }

    pub(super) fn read_shared(&self, squad: u32, index: u32) -> Result<Source<'_, &[u8]>, Error> {
        shared_key(self.schema(), index).map(|key| Source::new(self.squads.block(squad), key.offset, &self.codec))
    }

    #[inline(never)]
    pub(super) fn write_shared(
        &mut self,
        squad: u32,
        index: u32,
        ty: Type,
        store: impl FnOnce(&mut Sink, u32),
    ) -> Result<(), Error> {
        shared_key(self.schema(), index)?;
        self.change_shared(squad, None, |tree, nobody, shared| {
            Blocks::new(nobody, shared).write(tree, (&tree.0.keys[index as usize], ty), BY_THE_GAME, store);
        });
        Ok(())
    }

    #[inline]
    pub(super) fn write(
        &mut self,
        agent: AgentId,
        index: u32,
        ty: Type,
        store: impl FnOnce(&mut Sink, u32),
    ) -> Result<(), Error> {
        let (slot, schema) = (self.slots.find_sound(agent)?, self.image.schema());
        let key = &schema.keys[index as usize];
        if key.shared {
            return self.write_shared(self.squads.roster.of(slot), index, ty, store);
        }
        if Blocks::new(self.slots.memory(slot), Memory(&[])).write((schema, &self.codec), (key, ty), BY_THE_GAME, store)
        {
            key.is_observed().then(|| self.slots.wake(slot));
            self.report(agent, |crowd| {
                Report::Write(Change::read((crowd.schema(), &crowd.codec), crowd.slots.state(slot), index, GAME))
            });
        }
        Ok(())
    }
}
