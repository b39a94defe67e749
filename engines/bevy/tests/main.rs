//! The plugin, as a game sees it.

mod agents;
mod assets;
mod debugger;
mod game;
mod saves;
