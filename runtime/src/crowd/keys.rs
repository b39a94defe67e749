//! Keys as the game reads and writes them.

use super::Crowd;
use crate::abi::GAME;
use crate::error::{Error, ErrorKind};
use crate::ids::AgentId;
use crate::schema::{Key, Schema};
use crate::state::{Memory, write_key};
use crate::trace::Report;
use crate::value::{Bits, Value};

fn shared_key(schema: &Schema, index: u32) -> Result<&Key, Error> {
    let key = &schema.keys[index as usize];
    let own = || Error::new(ErrorKind::WrongType, format!("`{}` is not `shared`, so it needs an agent", key.name));
    key.shared.then_some(key).ok_or_else(own)
}

impl<T> Crowd<T> {
    /// The value of a key, or of a parameter of the tree, by name.
    pub fn get_by_name(&self, agent: AgentId, key: &str) -> Result<Value, Error> {
        self.get_at(agent, self.schema().find_key(key)?)
    }

    /// Writes a key, or a parameter of the tree, by name. Its observers notice in their next step.
    pub fn set_by_name(&mut self, agent: AgentId, key: &str, value: &Value) -> Result<(), Error> {
        let index = self.schema().find_key(key)?;
        let bits = self.codec.accept(key, self.schema().keys[index as usize].ty, value)?;
        self.set_bits(agent, index, bits)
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
        if write_key(schema, (key, key.ty), bits, None, shared, || GAME) && !key.marks.is_empty() {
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
        let state = (!key.shared).then(|| self.slots.memory(slot));
        if !write_key(schema, (key, key.ty), bits, state, Memory::new(&mut self.shared), || GAME) {
            return Ok(());
        }
        match (key.marks.is_empty(), key.shared) {
            (true, _) => {}
            (false, false) => self.slots.wake(slot),
            // Each agent traces the write when it learns of it.
            (false, true) => {
                self.unaware = usize::MAX;
                return Ok(());
            }
        }
        self.report(agent, || Report::Write { key: index, bits, part: GAME, other: None });
        Ok(())
    }
}
