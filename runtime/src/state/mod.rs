//! An agent's block and the shared one, as Rust reads and writes them.

mod keys;
mod lanes;
mod memory;
mod values;

pub(crate) use keys::{Port, mark, write_key};
pub(crate) use memory::prefetch;
pub use memory::{Memory, Read};
