//! Writing a key.

use super::{Memory, Read};
use crate::abi::{busy, header, shared};
use crate::place::Width;
use crate::schema::{Key, Schema};
use crate::value::{Bits, Type};

/// Writes a key as generated code does, and says whether it changed. `state` is the agent whose key it is, or
/// that writes a shared one from a hook. `ty` is the key's, passed apart so that typed callers give a constant.
#[inline(always)]
pub(crate) fn write_key(
    schema: &Schema,
    (key, ty): (&Key, Type),
    bits: Bits,
    state: Option<Memory>,
    shared: Memory,
    part: impl FnOnce() -> i32,
) -> bool {
    let Some(memory) = (if key.shared { Some(shared) } else { state }) else { return false };
    let changed = ty.load(memory, key.offset).iter().zip(bits).any(|(&old, new)| old != new);
    ty.store(memory, key.offset, bits);
    if !key.marks.is_empty() && changed {
        if key.shared {
            stamp(schema, key, state, shared, part());
        }
        state.inspect(|&state| mark(&key.marks, state));
    }
    changed
}

/// The short way to write most keys: those of the agent's own whose observers have their bits in one byte.
#[derive(Clone, Copy)]
pub(crate) struct Port {
    /// Out of bounds for a key that has no short way.
    offset: u32,
    mark: u16,
    bits: u8,
}

impl Port {
    pub fn of(key: &Key) -> Self {
        match (key.shared, &key.marks[..]) {
            (false, []) => Self { offset: key.offset, mark: 0, bits: 0 },
            (false, &[(mark @ ..=0xffff, bits)]) => Self { offset: key.offset, mark: mark as u16, bits },
            _ => Self { offset: u32::MAX, mark: 0, bits: 0 },
        }
    }

    /// Does what [`write_key`] does, unless the key has no short way. Whether a value changes is hard to foresee,
    /// so that is no branch.
    #[inline(always)]
    pub fn write(self, state: Memory, ty: Type, bits: Bits) -> Option<()> {
        let value = Memory(state.0.get(self.offset as usize..self.offset as usize + ty.size() as usize)?);
        if self.bits != 0 {
            let differences = ty.load(value, 0).iter().zip(bits).fold(0, |any, (&old, new)| any | (old ^ new));
            let (changed, mark) = (u8::from(differences != 0), state.0.get(usize::from(self.mark))?);
            mark.set(mark.get() | (self.bits & changed.wrapping_neg()));
            state.set_flags(header::BUSY, busy::STIRRED * i32::from(changed));
        }
        ty.store(value, 0, bits);
        Some(())
    }
}

#[cold]
fn stamp(schema: &Schema, key: &Key, state: Option<Memory>, shared: Memory, part: i32) {
    let epoch = shared.read(shared::EPOCH).wrapping_add(1);
    shared.set(shared::EPOCH, epoch);
    shared.store(key.offset - shared::WRITTEN, Width::I64, epoch);
    shared.store(key.offset - shared::ENTITY, Width::I64, state.map_or(0, |state| state.read(header::ENTITY)));
    shared.store(key.offset - shared::PART, Width::I32, part as u64);
    state.zip(schema.seen_epoch).inspect(|(state, seen)| state.store(*seen, Width::I64, epoch));
}

/// Tells the observers of a key that it has changed.
#[inline]
pub(crate) fn mark(marks: &[(u32, u8)], state: Memory) {
    for &(offset, bits) in marks {
        state.store(offset, Width::U8, state.load(offset, Width::U8) | u64::from(bits));
    }
    state.set_flags(header::BUSY, busy::STIRRED);
}
