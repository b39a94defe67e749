//! What names an agent, a run of a task, and a part of a tree.

use serde::{Deserialize, Serialize};

/// Names an agent of one crowd. Once the agent is removed its id is refused, even if its slot is used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct AgentId {
    slot: u32,
    generation: u32,
}

impl AgentId {
    #[doc(hidden)]
    #[inline]
    pub fn new(slot: u32, generation: u32) -> Self {
        Self { slot, generation }
    }

    #[doc(hidden)]
    #[inline]
    pub fn generation(self) -> u32 {
        self.generation
    }

    /// The agent's slot: a small number that no other living agent of the crowd has, fit to index the game's own
    /// arrays. Agents tick in the order of their slots.
    #[inline]
    pub fn slot(self) -> usize {
        self.slot as usize
    }
}

/// Names one run of one task, so that the game can finish it later. It is void once that run is over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TaskHandle {
    pub(crate) agent: AgentId,
    pub(crate) run: u32,
}

impl TaskHandle {
    #[doc(hidden)]
    pub fn new(agent: AgentId, run: u32) -> Self {
        Self { agent, run }
    }

    #[doc(hidden)]
    pub fn run(self) -> u32 {
        self.run
    }

    /// The agent that runs the task.
    #[inline]
    pub fn agent(self) -> AgentId {
        self.agent
    }

    /// The handle of the same run, after its agent was [restored](crate::crowd::Crowd::restore_agent) as `agent`.
    #[must_use]
    pub fn moved_to(self, agent: AgentId) -> Self {
        Self { agent, ..self }
    }
}

/// A node, a decorator or a service, by its position in its schema.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PartId(pub u32);
