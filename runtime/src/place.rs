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

    pub const fn size(self) -> u32 {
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
    /// The constants and the temporaries that are too large for registers. Nothing else in it outlives an entry.
    Scratch,
}

/// A reference is an `I32` whose high bits name one of [`SPACES`](reference::SPACES), and whose low bits are an
/// offset. An access through it is moved back as far as it takes to lie within that space, so any number is safe.
pub mod reference {
    use super::Space;

    pub const OFFSET_BITS: u32 = 28;
    pub const OFFSET_MASK: u32 = (1 << OFFSET_BITS) - 1;
    pub const SPACES: [Space; 4] = [Space::State, Space::Shared, Space::Scratch, Space::Scratch];

    pub fn to(space: Space, offset: u32) -> u32 {
        let index = SPACES.iter().position(|&known| known == space).expect("no reference leads into that space");
        (index as u32) << OFFSET_BITS | offset
    }

    /// The index of its space, and its offset.
    #[inline(always)]
    pub fn split(reference: u32) -> (usize, u32) {
        ((reference >> OFFSET_BITS) as usize % SPACES.len(), reference & OFFSET_MASK)
    }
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
