//! Values in memory.

use super::{Memory, Read};
use crate::value::{Bits, Codec, Type, Value};

impl Type {
    #[inline(always)]
    pub(crate) fn load(self, memory: impl Read, offset: u32) -> Bits {
        let mut bits = [0; 4];
        for (scalar, (offset, width)) in bits.iter_mut().zip(self.scalars(offset)) {
            *scalar = memory.load(offset, width);
        }
        bits
    }

    /// Stores a value, and says whether it differs from the one that was there.
    #[inline(always)]
    pub(crate) fn replace(self, memory: Memory, offset: u32, bits: Bits) -> bool {
        let differences = self.load(memory, offset).iter().zip(bits).fold(0, |any, (&old, new)| any | (old ^ new));
        self.store(memory, offset, bits);
        differences != 0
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

impl Codec {
    /// Any bytes give some value of the type.
    pub fn read(&self, ty: Type, memory: impl Read, offset: u32) -> Value {
        self.decode(ty, ty.load(memory, offset))
    }

    /// Values that lie one after another.
    pub fn read_all(&self, types: impl IntoIterator<Item = Type>, memory: impl Read) -> impl Iterator<Item = Value> {
        types
            .into_iter()
            .scan(0, move |offset, ty| Some(self.read(ty, memory, std::mem::replace(offset, *offset + ty.size()))))
    }

    /// Does nothing with a value that is not of the type.
    pub fn write(&self, ty: Type, memory: Memory, offset: u32, value: &Value) {
        self.encode(ty, value).into_iter().for_each(|bits| ty.store(memory, offset, bits));
    }
}
