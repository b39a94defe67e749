//! The script's own code: expressions, statements, and the hooks that hold them.

mod expressions;
mod hooks;
mod statements;

pub(super) use expressions::Scope;
