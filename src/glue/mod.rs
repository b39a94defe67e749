//! What generated bindings call.
//!
//! Games may check bindings in, so what their text names never changes once it is released: a version's module, and
//! the inputs of its macros. What the macros expand to is compiled anew with the game, and uses [`live`].

pub mod v1;

/// The runtime as it is now. Only macros may name it.
pub mod live {
    pub use ramus_runtime::crowd::{Arguments, Interface};
    pub use ramus_runtime::engine::object::{Object, program as linked};
    pub use ramus_runtime::host::{Plain, Slot};
    pub use ramus_runtime::state::{Read, Sink, Source};
    pub use ramus_runtime::value::{Base, Type};
}
