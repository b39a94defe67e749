//! From scripts to compiled trees: imports, names, types, lints, indices, layout, lowering and Cranelift.
//!
//! This crate is internal to Ramus and has no stable interface; games depend on `ramus`.

mod analysis;
mod batch;
pub mod bindings;
pub mod builtins;
mod check;
pub mod diagnostics;
pub mod fixes;
pub mod hir;
mod ir;
mod lints;
mod lower;
#[cfg(feature = "jit")]
pub mod native;
pub mod operations;
mod parallel;
pub mod plan;
pub mod render;
pub mod source;

pub use analysis::{Analysis, Engine, Subject};
pub use batch::Batch;
pub use check::{BASES, Namespace};
pub use lints::{Facts, is_allowed, never_ends};
pub use lower::Request;

/// All codes, in order.
pub fn codes() -> impl Iterator<Item = &'static diagnostics::Code> {
    diagnostics::errors().chain(lints::codes())
}

/// Makes room for one more level of a recursive pass. The limits bound the depth, but not what stack a caller has.
pub fn deep<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 4 << 20, work)
}
