//! The game's side of a tick: what its hooks are given, and how generated code reaches them.

mod context;
mod data;
mod dynamic;
mod table;
mod task;

pub use context::Context;
pub(crate) use context::{Agents, BatchView, Command, CrowdView, Outbox};
pub use data::{Data, Key, Message, Name, Out, Plain};
pub use dynamic::{Call, Dynamic, DynamicHost};
pub(crate) use table::Table;
pub use table::{Bindings, Frame, Slot};
pub use task::Task;
