//! The script's own code: expressions, statements, and the hooks that hold them.

mod expressions;
mod hooks;
mod statements;
mod tests;

pub(super) use expressions::Scope;
pub use tests::Request;
pub(super) use tests::TestBody;
