//! Agents apart from any layout: what a save game stores, and what a reload carries from one program to the next.

mod cells;
mod envelope;
pub(crate) mod format;
mod load;
mod messages;
mod save;
mod verbatim;

use std::fmt;

use serde::{Deserialize, Serialize};

pub(crate) use envelope::Sealed;
pub(crate) use load::Loader;
pub(crate) use messages::Waiting;
pub(crate) use save::Saver;
pub(crate) use verbatim::Verbatim;

use crate::error::Error;
use crate::value::Entity;
use format::{Cell, SavedCrowd, SavedLoneAgent, SavedPopulation};

/// A whole crowd, from [`Crowd::snapshot`](crate::crowd::Crowd::snapshot). Store it in any format of serde.
///
/// It opens on either engine and in every later release. One from a newer release fails to deserialize, and says why.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Snapshot(pub(crate) Sealed<SavedCrowd>);

/// One agent, from [`Crowd::snapshot_agent`](crate::crowd::Crowd::snapshot_agent). It is stored as a [`Snapshot`] is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct AgentSnapshot(pub(crate) Sealed<SavedLoneAgent>);

/// A whole population, from [`Population::snapshot`](crate::crowd::Population::snapshot). It is stored as a
/// [`Snapshot`] is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct PopulationSnapshot(pub(crate) Sealed<SavedPopulation>);

impl Snapshot {
    /// Makes the checksum fit whatever the contents have become, so that a fuzzer reaches the checks behind it.
    #[doc(hidden)]
    pub fn resealed(self) -> Self {
        Self(Sealed::new(self.0.contents))
    }
}

impl PopulationSnapshot {
    /// The same with every entity replaced, for a game whose entities have other ids once it is loaded: each agent's
    /// own, and those in keys, running tasks and waiting messages. A damaged snapshot is refused.
    pub fn map_entities(&self, mut map: impl FnMut(Entity) -> Entity) -> Result<Self, Error> {
        let mut saved = self.0.open()?.clone();
        for (crowd, squads) in &mut saved.crowds {
            crowd.agents.iter_mut().for_each(|agent| agent.entity = map(Entity(agent.entity)).0);
            let own = crowd.agents.iter_mut().flat_map(|agent| [&mut agent.keys, &mut agent.fields]);
            let shared = squads.keys.iter_mut().map(|(_, keys)| keys).chain([&mut crowd.shared]);
            for (_, cell) in own.chain(shared).flatten() {
                if let Cell::Entity(id) = cell {
                    *id = map(Entity(*id)).0;
                }
            }
        }
        Ok(Self(Sealed::new(saved)))
    }
}

/// What became of the agents in a reload or a restore. It displays as one sentence.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Carried {
    restarted: bool,
    dropped: Vec<String>,
}

impl Carried {
    /// Whether the tree has changed, so that running tasks and timers were dropped and a new pass begins.
    pub fn restarted(&self) -> bool {
        self.restarted
    }

    /// The keys whose values were lost, as they were declared: `health: int`. Each is gone, has another type, or
    /// held a variant that is gone. After them come the lost parts of other keys: `target.threat` for a field,
    /// `route[4…]` for the end of a list that has shrunk, and `moods[…]` for some elements.
    pub fn dropped_keys(&self) -> &[String] {
        &self.dropped
    }
}

impl fmt::Display for Carried {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self.restarted {
            true => "the tree has changed, so running tasks and timers are dropped and a new pass begins",
            false => "the tree is the same, and goes on where it was",
        })?;
        match &self.dropped[..] {
            [] => Ok(()),
            keys => write!(f, "; these keys are dropped: `{}`", keys.join("`, `")),
        }
    }
}
