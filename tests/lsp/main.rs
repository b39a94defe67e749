//! The language server, driven over the standard input and output of the real binary.
//! In a script, `$0` marks the cursor, and a second one the end of a selection.

mod aborts;
mod actions;
mod capabilities;
mod completion;
mod control;
mod data;
mod diagnostics;
mod editor;
mod hover;
mod navigation;
mod protocol;
mod squads;
mod views;
