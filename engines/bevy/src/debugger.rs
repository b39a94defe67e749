//! The game's end of `ramus attach`.

use std::ops::Deref;

use bevy_app::{App, Plugin};
use bevy_ecs::prelude::*;

/// Lets `ramus attach` look into the agents of every script, and logs the command for that. It needs the feature `live`.
#[derive(Clone, Debug, Default)]
pub struct DebuggerPlugin {
    port: u16,
}

impl DebuggerPlugin {
    /// Listens on this port of 127.0.0.1, and not on any free one.
    pub fn on_port(port: u16) -> Self {
        Self { port }
    }
}

impl Plugin for DebuggerPlugin {
    fn build(&self, app: &mut App) {
        match ramus::Debugger::listen(self.port) {
            Ok(debugger) => {
                log::info!("to debug: ramus attach {}", debugger.address());
                app.insert_resource(Debugger(debugger));
            }
            Err(error) => log::error!("the debugger {error}"),
        }
    }
}

/// What [`DebuggerPlugin`] inserts. It dereferences to a [`ramus::Debugger`].
#[derive(Resource, Debug)]
pub struct Debugger(ramus::Debugger);

impl Debugger {
    /// A run condition for the systems that should stand still while a viewer has paused the agents.
    pub fn lets_run(debugger: Option<Res<Self>>) -> bool {
        !debugger.is_some_and(|debugger| debugger.is_paused())
    }
}

impl Deref for Debugger {
    type Target = ramus::Debugger;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}
