//! Room for constants and temporaries. Nothing recurses, so each has a fixed place.

use ramus_runtime::ir::{self, Operand, Space};
use ramus_runtime::state::{Memory, Sink};
use ramus_runtime::value::{Base, Type, Value};
use rustc_hash::FxHashMap;

use super::memory::reference_to;
use crate::ir::builder::int;
use crate::lower::Emitter;
use crate::operations::{Scalars, constant};

#[derive(Default)]
pub struct Scratch {
    pub size: u32,
    constants: FxHashMap<Vec<u8>, u32>,
    /// The sizes and offsets of this function's temporaries that are in use, oldest first.
    used: Vec<(u32, u32)>,
    /// Those that it can use again, by size.
    free: FxHashMap<u32, Vec<u32>>,
}

impl Scratch {
    /// It begins with room for the arguments of the message that is being offered.
    pub fn new(payload_size: u32) -> Self {
        Self { size: payload_size, ..Self::default() }
    }

    fn grow(&mut self, size: u32) -> u32 {
        self.size += size;
        self.size - size
    }

    /// A function's temporaries may be alive while it calls any other, so it shares them with none.
    pub fn end_function(&mut self) {
        self.used.clear();
        self.free.clear();
    }

    pub fn finish(self) -> ir::Scratch {
        let mut constants: Vec<_> = self.constants.into_iter().map(|(bytes, offset)| (offset, bytes)).collect();
        constants.sort_unstable();
        ir::Scratch { size: self.size, constants }
    }
}

impl Emitter<'_, '_> {
    /// The offset of some bytes that last to the end of the innermost [`scoped`](Self::scoped).
    pub(in crate::lower) fn reserve(&self, size: u32) -> u32 {
        let scratch = &mut *self.scratch.borrow_mut();
        let offset = scratch.free.get_mut(&size).and_then(Vec::pop).unwrap_or_else(|| scratch.grow(size));
        scratch.used.push((size, offset));
        offset
    }

    /// A reference to such bytes, for a value of this type.
    pub(in crate::lower) fn temporary(&self, ty: Type) -> Operand {
        reference_to(Space::Scratch, self.reserve(ty.size()))
    }

    /// Frees the temporaries that `work` takes.
    pub(in crate::lower) fn scoped<T>(&self, work: impl FnOnce() -> T) -> T {
        let before = self.scratch.borrow().used.len();
        let result = work();
        let Scratch { used, free, .. } = &mut *self.scratch.borrow_mut();
        used.drain(before..).for_each(|(size, offset)| free.entry(size).or_default().push(offset));
        result
    }

    /// The same value, safe from changes to where it came from.
    pub(in crate::lower) fn copied(&self, ty: Type, value: Scalars) -> Scalars {
        if !ty.is_aggregate() {
            return value;
        }
        let at = self.temporary(ty);
        self.write_at(ty, at, &value);
        self.read_at(ty, at)
    }

    /// The offset of some bytes that never change.
    pub(in crate::lower) fn constant_bytes(&self, bytes: Vec<u8>) -> u32 {
        let scratch = &mut *self.scratch.borrow_mut();
        let offset = scratch.constants.get(&bytes).copied().unwrap_or_else(|| scratch.grow(bytes.len() as u32));
        scratch.constants.insert(bytes, offset);
        offset
    }

    pub(in crate::lower) fn constant(&self, ty: Type, value: &Value) -> Scalars {
        let codec = &self.tree.program.codec;
        let size = match (ty.base, value) {
            (Base::List(id), Value::List(elements)) => codec.types.list(id).offset(elements.len() as u32),
            (Base::Struct(aggregate), Value::Struct(_)) => aggregate.size,
            _ => return constant(ty, codec.encode(ty, value).unwrap_or_default()),
        };
        let mut bytes = vec![0; size as usize];
        Sink::new(Memory::new(&mut bytes), codec).value(0, ty.base.plain(), value);
        let offset = self.constant_bytes(bytes);
        ty.optional.then_some(int(1)).into_iter().chain([reference_to(Space::Scratch, offset)]).collect()
    }
}
