//! What names an agent, a run of a task, and a part of a tree.

use serde::{Deserialize, Serialize};

/// In a population, the bits of a generation above these are the number of the crowd.
pub(crate) const GENERATION_BITS: u32 = 24;

/// Names an agent of one crowd, or of one population. Once the agent is removed its id is refused, even if its slot is used again.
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

    /// The position of its crowd, if that is in a population.
    #[doc(hidden)]
    #[inline]
    pub fn crowd(self) -> usize {
        (self.generation >> GENERATION_BITS) as usize
    }

    /// The agent's slot: a small number that no other living agent of the crowd has, fit to index the game's own
    /// arrays. Agents tick in the order of their slots.
    #[inline]
    pub fn slot(self) -> usize {
        self.slot as usize
    }
}

/// Names a squad of one population. Once the squad is removed its id is refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SquadId {
    pub(crate) number: u32,
    pub(crate) generation: u32,
}

impl SquadId {
    #[doc(hidden)]
    pub fn from_parts([number, generation]: [u32; 2]) -> Self {
        Self { number, generation }
    }

    #[doc(hidden)]
    pub fn parts(self) -> [u32; 2] {
        [self.number, self.generation]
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
