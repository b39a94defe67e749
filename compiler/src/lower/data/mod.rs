//! Structs and lists. One is held as a reference to its bytes, which lie in a key, a frame or the scratch.
//!
//! No expression writes, so a reference stays good to the end of its statement; what must outlast that is copied.
//! Every operation follows a list's length, and its code is the same for any capacity.

mod lists;
mod memory;
mod scratch;

pub(super) use lists::list_of;
pub(super) use memory::reference_to;
pub(super) use scratch::Scratch;
