//! Programs that were written for an earlier release still build, and do what they did then.
//!
//! A release's folder never changes. Its bindings, headers, logs and snapshots were made by that release itself.
//! `.ci/c` runs its C program, and `tests/fixtures.rs` checks its examples.

#[rustfmt::skip]
#[path = "release-0.1/mod.rs"]
mod release_0_1;
