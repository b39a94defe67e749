//! Sending messages to agents.

use super::Crowd;
use crate::error::Error;
use crate::host::{Given, Named};
use crate::ids::AgentId;
use crate::state::Sink;
use crate::trace::Party;
use crate::value::{Type, Value};

impl<T> Crowd<T> {
    /// Sends a message that has no parameters, by name. It arrives at the start of the agent's next tick, and is dropped
    /// if nothing listens for it then.
    pub fn send_by_name(&mut self, agent: AgentId, message: &str) -> Result<(), Error> {
        self.send_with(agent, message, &[])
    }

    /// As [`send_by_name`](Self::send_by_name), with arguments by name. It must give at least one; those that it
    /// leaves out take their defaults, as a struct's fields do.
    pub fn send_with(&mut self, agent: AgentId, message: &str, args: &[(&str, Value)]) -> Result<(), Error> {
        self.send_given(agent, message, &Named(args), args.len())
    }

    #[doc(hidden)]
    pub fn send_given<G: Given>(
        &mut self,
        agent: AgentId,
        message: &str,
        args: &G,
        count: usize,
    ) -> Result<(), G::Error> {
        let index = self.schema().accept_message(&self.codec, message, args, count)?;
        Ok(self.enqueue(agent, index, Party::Game, |sink, ty| args.store(sink, 0, ty))?)
    }

    /// `store` gives the arguments, if the message has parameters.
    pub(super) fn enqueue(
        &mut self,
        agent: AgentId,
        message: u32,
        from: Party,
        store: impl FnOnce(&mut Sink, Type),
    ) -> Result<(), Error> {
        let (slot, payload) = (self.slots.find_sound(agent)?, self.image.schema().payloads[message as usize]);
        let room = self.inbox.push(agent, message, from, payload.map_or(0, Type::size));
        payload.into_iter().zip(Some(store)).for_each(|(ty, store)| store(&mut Sink::new(room, &self.codec), ty));
        self.slots.wake(slot);
        Ok(())
    }
}
