//! The game's side of a tick: what its hooks are given, and how generated code reaches them.

mod context;
mod data;
mod dynamic;
mod errands;
mod given;
mod handles;
mod list;
mod outbox;
#[doc(hidden)]
pub mod probe;
mod queue;
mod table;
mod task;

pub(crate) use context::{Agents, BatchView, CrowdView, Peer};
pub use context::{Context, Whereabouts};
pub use data::{Data, Name, Plain};
pub use dynamic::{Call, Dynamic, DynamicHost};
pub use given::Given;
pub(crate) use given::Named;
pub(crate) use handles::find_typed;
pub use handles::{Key, Message, Out, TypedMessage};
pub use list::List;
pub(crate) use outbox::{Command, Orders, Outbox, Parcel};
pub(crate) use queue::Queue;
pub use table::{Bindings, Frame, Slot};
pub(crate) use table::{Engine, Table};
pub use task::Task;
