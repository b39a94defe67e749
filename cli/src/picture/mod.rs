//! Pictures of a tree, laid out as in Unreal's editor: top down, priority from left to right, and each node in a
//! stack between its decorators and its services.

mod cards;
mod dot;
mod layout;
mod svg;

pub use cards::place_in_stack;
pub use dot::dot;
pub use svg::svg;
