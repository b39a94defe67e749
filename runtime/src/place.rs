//! Where a number lies, and how wide it is.

use serde::{Deserialize, Serialize};

/// The type of a register. A truth value is an `I32` of 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ty {
    I32,
    I64,
    F32,
    F64,
}

impl Ty {
    pub fn is_float(self) -> bool {
        matches!(self, Ty::F32 | Ty::F64)
    }
}

/// The type of a place in memory. The narrow ones load as an unsigned `I32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Width {
    U8,
    U16,
    I32,
    I64,
    F32,
}

impl Width {
    pub fn ty(self) -> Ty {
        match self {
            Width::U8 | Width::U16 | Width::I32 => Ty::I32,
            Width::I64 => Ty::I64,
            Width::F32 => Ty::F32,
        }
    }

    pub fn size(self) -> u32 {
        match self {
            Width::U8 => 1,
            Width::U16 => 2,
            Width::I32 | Width::F32 => 4,
            Width::I64 => 8,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Space {
    /// The agent's block.
    State,
    /// The part of the agent's block that the caller chose, so that one function serves many nodes.
    Frame,
    /// The crowd's shared keys.
    Shared,
    /// What the crowd says about this call: see [`crate::abi::input`]. Read-only.
    Input,
    /// The arguments and the result of the next call to the game.
    Buffer,
}

/// Little-endian, at any alignment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Place {
    pub space: Space,
    pub offset: u32,
    pub width: Width,
}

impl Place {
    pub const fn new(space: Space, offset: u32, width: Width) -> Self {
        Self { space, offset, width }
    }
}
