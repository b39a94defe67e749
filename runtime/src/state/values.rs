//! Values in memory.

use super::{Memory, Read};
use crate::value::{Bits, Type};

impl Type {
    #[inline(always)]
    pub(crate) fn load(self, memory: impl Read, offset: u32) -> Bits {
        let mut bits = [0; 4];
        for (scalar, (offset, width)) in bits.iter_mut().zip(self.scalars(offset)) {
            *scalar = memory.load(offset, width);
        }
        bits
    }

    /// Writes a value into plain bytes.
    pub fn put(self, bytes: &mut [u8], offset: u32, bits: Bits) {
        self.store(Memory::new(bytes), offset, bits);
    }

    #[inline(always)]
    pub(crate) fn store(self, memory: Memory, offset: u32, bits: Bits) {
        for (scalar, (offset, width)) in bits.into_iter().zip(self.scalars(offset)) {
            memory.store(offset, width, scalar);
        }
    }
}
