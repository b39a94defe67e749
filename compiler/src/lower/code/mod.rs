//! The script's own code: expressions, statements, and the hooks that hold them.

mod changes;
mod data;
mod expressions;
mod hooks;
mod places;
mod statements;
mod tests;

pub(super) use places::{Binding, Scope};
pub use tests::Request;
pub(super) use tests::TestBody;
