//! Source code that connects a game to a script's externs, keys, enums and messages.

macro_rules! emit {
    ($out:expr, $($format:tt)*) => {{
        let line = format!($($format)*);
        $out.extend([&*line, "\n"]);
    }};
}

pub mod c;
pub mod csharp;
mod declarations;
mod names;
mod rust;

pub use rust::{bevy, rust};
