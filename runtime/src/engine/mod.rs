//! Code that is ready to run, in any of the engines.

pub mod image;
pub mod interp;
pub mod object;
pub mod program;
