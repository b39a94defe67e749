//! The messages that wait for the next tick.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use crate::ids::AgentId;
use crate::state::Memory;
use crate::trace::{MAILBOX, Party};

#[derive(Clone, Copy)]
pub(super) struct PendingMessage {
    pub agent: AgentId,
    order: usize,
    pub message: u32,
    pub from: Party,
    /// Where its arguments lie in the inbox's [payloads](Inbox::payloads).
    pub start: u32,
    size: u32,
}

#[derive(Default)]
pub(super) struct Inbox {
    pending: Vec<PendingMessage>,
    payloads: Vec<u8>,
    /// How many of them scripts have sent to each slot.
    counts: Vec<u16>,
    /// Kept for its capacity.
    spare: Vec<u8>,
    /// Only snapshots look up an agent's messages, so only they pay for it.
    index: Mutex<Index>,
}

/// The first `length` messages, by agent.
#[derive(Default)]
struct Index {
    length: usize,
    messages: HashMap<AgentId, Vec<PendingMessage>>,
}

impl Inbox {
    /// Gives the room for the message's arguments.
    pub fn push(&mut self, agent: AgentId, message: u32, from: Party, size: u32) -> Memory<'_> {
        let start = self.payloads.len();
        if from != Party::Game {
            self.counts.resize(self.counts.len().max(agent.slot() + 1), 0);
            self.counts[agent.slot()] = self.counts[agent.slot()].saturating_add(1);
        }
        self.pending.push(PendingMessage {
            agent,
            order: self.pending.len(),
            message,
            from,
            start: start as u32,
            size,
        });
        self.payloads.resize(start + size as usize, 0);
        Memory::new(&mut self.payloads[start..])
    }

    pub fn is_full(&self, slot: usize) -> bool {
        self.counts.get(slot).is_some_and(|&count| count >= MAILBOX)
    }

    /// For a slot whose messages have been delivered, or whose agent is gone.
    pub fn make_room(&mut self, slot: usize) {
        self.counts.get_mut(slot).into_iter().for_each(|count| *count = 0);
    }

    pub fn pending(&self) -> &[PendingMessage] {
        &self.pending
    }

    pub fn payloads(&self) -> &[u8] {
        &self.payloads
    }

    /// Brings the messages into the order in which a tick delivers them.
    pub fn sort(&mut self) {
        self.pending.sort_unstable_by_key(|sent| (sent.agent, sent.order));
        self.index = Mutex::default();
    }

    pub fn retain(&mut self, waits: impl Fn(AgentId) -> bool) {
        let mut pending = std::mem::take(&mut self.pending);
        pending.extract_if(.., |sent| !waits(sent.agent)).for_each(|sent| self.make_room(sent.agent.slot()));
        self.pending = pending;
        self.spare.clear();
        for (order, sent) in self.pending.iter_mut().enumerate() {
            self.spare.extend(&self.payloads[sent.start as usize..][..sent.size as usize]);
            (sent.order, sent.start) = (order, self.spare.len() as u32 - sent.size);
        }
        self.payloads.clone_from(&self.spare);
        self.index = Mutex::default();
    }

    /// An agent's messages, in the order sent.
    pub fn of(&self, agent: AgentId) -> Vec<PendingMessage> {
        let mut index = self.index.lock().unwrap_or_else(PoisonError::into_inner);
        for &sent in &self.pending[std::mem::replace(&mut index.length, self.pending.len())..] {
            index.messages.entry(sent.agent).or_default().push(sent);
        }
        index.messages.get(&agent).cloned().unwrap_or_default()
    }
}
