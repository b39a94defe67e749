//! What runs a compiled tree: the IR and its interpreter, crowds of agents, and their calls to the game.
//!
//! This crate is internal to Ramus and has no stable interface; games depend on `ramus`.

pub mod abi;
pub mod crowd;
pub mod digest;
pub mod engine;
pub mod error;
pub mod host;
pub mod ids;
pub mod ir;
pub mod link;
pub mod live;
pub mod outcome;
pub mod place;
pub mod schema;
pub mod snapshot;
pub mod state;
pub mod trace;
pub mod value;
