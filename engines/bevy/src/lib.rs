//! Ramus behaviour trees in Bevy. `docs/bevy.md` is the guide, and `wolves/` a whole example.
//!
//! A [`RamusPlugin`] runs one script, which is an asset. An entity runs one of its trees while it has an [`Agent`].
//! The script's externs are methods of a `SystemParam`, and systems reach agents through the [`Agents`] resource.
#![warn(missing_docs)]

mod agents;
mod asset;
mod context;
#[cfg(feature = "live")]
mod debugger;
mod inspect;
mod members;
mod plugin;
mod save;
mod tasks;

pub use agents::Agents;
pub use asset::RamusScript;
pub use context::{Context, Task};
#[cfg(feature = "live")]
pub use debugger::{Debugger, DebuggerPlugin};
pub use inspect::{Inspect, KeyValue};
pub use members::{Agent, InSquad, Squad, SquadMembers};
pub use plugin::{Mail, RamusPlugin, RamusSystems};
pub use save::Save;
pub use tasks::FinishTask;

/// What most games use.
pub mod prelude {
    pub use ramus::{List, Out, Outcome, Status};

    pub use crate::{Agent, Agents, Context, FinishTask, InSquad, Inspect, Mail, Squad, SquadMembers, Task};
    pub use crate::{RamusPlugin, RamusSystems};
}

/// What generated bindings name.
#[doc(hidden)]
pub mod glue {
    pub use bevy_ecs::entity::Entity;
    pub use glam::Vec3;

    pub use crate::{Context, Task};

    pub fn log(cx: &ramus::Context, line: &str) {
        log::info!(target: "bevy_ramus::script", "{}: {line}", Entity::from(cx.entity()));
    }
}
