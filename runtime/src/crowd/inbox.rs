//! The messages that wait for the next tick.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use crate::ids::AgentId;

/// They sort by agent, then in the order sent.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct PendingMessage {
    pub agent: AgentId,
    order: usize,
    pub message: u32,
}

#[derive(Default)]
pub(super) struct Inbox {
    pending: Vec<PendingMessage>,
    /// Only snapshots look up an agent's messages, so only they pay for it.
    index: Mutex<Index>,
}

/// The first `length` messages, by agent.
#[derive(Default)]
struct Index {
    length: usize,
    messages: HashMap<AgentId, Vec<u32>>,
}

impl Inbox {
    pub fn push(&mut self, agent: AgentId, message: u32) {
        self.pending.push(PendingMessage { agent, order: self.pending.len(), message });
    }

    pub fn pending(&self) -> &[PendingMessage] {
        &self.pending
    }

    /// Brings the messages into the order in which a tick delivers them.
    pub fn sort(&mut self) {
        self.pending.sort_unstable();
        self.index = Mutex::default();
    }

    pub fn retain(&mut self, waits: impl Fn(AgentId) -> bool) {
        self.pending.retain(|sent| waits(sent.agent));
        self.pending.iter_mut().enumerate().for_each(|(order, sent)| sent.order = order);
        self.index = Mutex::default();
    }

    /// An agent's messages, in the order sent.
    pub fn of(&self, agent: AgentId) -> Vec<u32> {
        let mut index = self.index.lock().unwrap_or_else(PoisonError::into_inner);
        for sent in &self.pending[std::mem::replace(&mut index.length, self.pending.len())..] {
            index.messages.entry(sent.agent).or_default().push(sent.message);
        }
        index.messages.get(&agent).cloned().unwrap_or_default()
    }
}
