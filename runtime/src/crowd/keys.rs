//! Keys as the game reads and writes them.

use super::Crowd;
use crate::abi::GAME;
use crate::error::{Error, ErrorKind};
use crate::ids::AgentId;
use crate::schema::{Key, Schema};
use crate::state::{BY_THE_GAME, Blocks, Memory};
use crate::trace::Report;
use crate::value::{Bits, Value};

fn shared_key(schema: &Schema, index: u32) -> Result<&Key, Error> {
    let key = &schema.keys[index as usize];
    let own = || Error::new(ErrorKind::WrongType, format!("`{}` is not `shared`, so it needs an agent", key.name));
    key.shared.then_some(key).ok_or_else(own)
}

/// Writes the key with this index. It is no method, since games can call those.
pub fn set_at<T>(crowd: &mut Crowd<T>, agent: AgentId, index: u32, value: &Value) -> Result<(), Error> {
    let key = &crowd.schema().keys[index as usize];
    crowd.set_bits(agent, index, crowd.codec.accept(&key.name, key.ty, value)?)
}

impl<T> Crowd<T> {
    /// The value of a key, or of a parameter of the tree, by name.
    pub fn get_by_name(&self, agent: AgentId, key: &str) -> Result<Value, Error> {
        self.get_at(agent, self.schema().find_key(key)?)
    }

    /// Writes a key, or a parameter of the tree, by name. Its observers notice in their next step.
    pub fn set_by_name(&mut self, agent: AgentId, key: &str, value: &Value) -> Result<(), Error> {
        set_at(self, agent, self.schema().find_key(key)?, value)
    }

    /// As [`get_by_name`](Self::get_by_name) for a `shared` key, which needs no agent.
    pub fn get_shared_by_name(&self, key: &str) -> Result<Value, Error> {
        let index = self.schema().find_key(key)?;
        Ok(self.codec.decode(self.schema().keys[index as usize].ty, self.get_shared_bits(index)?))
    }

    /// As [`set_by_name`](Self::set_by_name) for a `shared` key, which needs no agent.
    pub fn set_shared_by_name(&mut self, key: &str, value: &Value) -> Result<(), Error> {
        let index = self.schema().find_key(key)?;
        self.set_shared_bits(index, self.codec.accept(key, self.schema().keys[index as usize].ty, value)?)
    }

    pub(super) fn get_shared_bits(&self, index: u32) -> Result<Bits, Error> {
        shared_key(self.schema(), index).map(|key| key.ty.load(&self.shared[..], key.offset))
    }

    pub(super) fn set_shared_bits(&mut self, index: u32, bits: Bits) -> Result<(), Error> {
        let (schema, shared) = (self.image.schema(), Memory::new(&mut self.shared));
        let key = shared_key(schema, index)?;
        if Blocks::new(Memory(&[]), shared).write(schema, key, key.ty, bits, BY_THE_GAME) && key.is_observed() {
            self.unaware = usize::MAX;
        }
        Ok(())
    }

    #[doc(hidden)]
    pub fn get_at(&self, agent: AgentId, index: u32) -> Result<Value, Error> {
        Ok(self.codec.decode(self.schema().keys[index as usize].ty, self.get_bits(agent, index)?))
    }

    #[doc(hidden)]
    #[inline]
    pub fn get_bits(&self, agent: AgentId, index: u32) -> Result<Bits, Error> {
        let (slot, key) = (self.slots.find(agent)?, &self.schema().keys[index as usize]);
        Ok(key.ty.load(if key.shared { &self.shared[..] } else { self.slots.state(slot) }, key.offset))
    }

    #[doc(hidden)]
    #[inline]
    pub fn set_bits(&mut self, agent: AgentId, index: u32, bits: Bits) -> Result<(), Error> {
        let slot = self.slots.find_sound(agent)?;
        let schema = self.image.schema();
        let key = &schema.keys[index as usize];
        let blocks = Blocks::new(self.slots.memory(slot), Memory::new(&mut self.shared));
        if !blocks.write(schema, key, key.ty, bits, BY_THE_GAME) {
            return Ok(());
        }
        match (key.is_observed(), key.shared) {
            (false, _) => {}
            (true, false) => self.slots.wake(slot),
            // Each agent traces the write when it learns of it.
            (true, true) => {
                self.unaware = usize::MAX;
                return Ok(());
            }
        }
        self.report(agent, || Report::Write { key: index, bits, part: GAME, other: None });
        Ok(())
    }
}
