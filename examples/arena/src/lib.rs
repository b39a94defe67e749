//! The arena without its window: two games, and the world that both are played in.

pub mod level;
pub mod minions;
pub mod squads;
mod watch;
pub mod world;

use std::time::Duration;

pub const FRAME: Duration = Duration::from_micros(16_667);
