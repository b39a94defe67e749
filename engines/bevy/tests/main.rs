//! The plugin, as a game sees it.

mod agents;
mod assets;
mod game;
mod saves;
