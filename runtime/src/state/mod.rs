//! An agent's block and the shared one, as Rust reads and writes them.

mod keys;
mod lanes;
pub(crate) mod life;
mod memory;
pub(crate) mod tokens;
mod values;

pub(crate) use keys::{BY_THE_GAME, Blocks, Shortcut};
pub use keys::{Machine, learn_shared};
pub(crate) use memory::prefetch;
pub use memory::{Memory, Read};
pub use values::{Sink, Source};
