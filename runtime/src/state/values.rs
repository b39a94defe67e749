//! Values in memory. Whatever the bytes are, they read as some value of the type.

use std::fmt;

use super::{Memory, Read};
use crate::place::Width;
use crate::value::{Base, Bits, Codec, LENGTH, List, StructValue, Type, Value, show_parts};

/// Where a value lies.
#[derive(Clone, Copy)]
pub struct Source<'a, R> {
    memory: R,
    offset: u32,
    pub codec: &'a Codec,
}

impl<'a, R: Read> Source<'a, R> {
    #[inline(always)]
    pub fn new(memory: R, offset: u32, codec: &'a Codec) -> Self {
        Self { memory, offset, codec }
    }

    #[inline(always)]
    pub fn at(self, offset: u32) -> Self {
        Self { offset: self.offset + offset, ..self }
    }

    #[inline(always)]
    pub fn scalar(self, width: Width) -> u64 {
        self.memory.load(self.offset, width)
    }

    /// Of a simple type.
    #[inline(always)]
    pub fn bits(self, ty: Type) -> Bits {
        let mut bits = [0; 4];
        for (scalar, (offset, width)) in bits.iter_mut().zip(ty.scalars(self.offset)) {
            *scalar = self.memory.load(offset, width);
        }
        bits
    }

    #[inline(always)]
    pub fn length(self, capacity: u32) -> u32 {
        (self.scalar(LENGTH) as u32).min(capacity)
    }

    /// The value inside an optional one, or a plain one itself.
    pub fn inner(self, ty: Type) -> Option<Self> {
        (!ty.optional || self.scalar(Width::U8) != 0).then(|| self.at(ty.optional.into()))
    }

    /// The name if it is a struct, and the fields or elements with their names, types and offsets.
    pub fn parts(self, base: Base) -> (Option<&'a str>, impl Iterator<Item = (&'a str, (Type, u32))>) {
        let types = &self.codec.types;
        let structure = if let Base::Struct(id) = base { Some(types.structure(id)) } else { None };
        let list = if let Base::List(id) = base { Some(types.list(id)) } else { None };
        let fields = structure.into_iter().flat_map(|structure| &structure.fields);
        let elements = move |list: List| {
            (0..self.length(list.capacity)).map(move |index| ("", (list.element, list.offset(index))))
        };
        let parts =
            fields.map(|field| (&*field.name, (field.ty, field.offset))).chain(list.into_iter().flat_map(elements));
        (structure.map(|structure| &*structure.name), parts)
    }

    pub fn value(self, ty: Type) -> Value {
        match (self.inner(ty), ty.base) {
            (None, _) => Value::None,
            (Some(inner), Base::Struct(id)) => {
                let declared = self.codec.types.structure(id);
                let fields =
                    declared.fields.iter().map(|field| (field.name.clone(), inner.at(field.offset).value(field.ty)));
                Value::Struct(StructValue::new(declared.name.clone(), fields))
            }
            (Some(inner), Base::List(_)) => {
                Value::List(inner.parts(ty.base).1.map(|(_, (ty, offset))| inner.at(offset).value(ty)).collect())
            }
            _ => self.codec.decode(ty, self.bits(ty)),
        }
    }

    /// Values of these types that lie one after another.
    pub fn each(self, types: impl IntoIterator<Item = Type>) -> impl Iterator<Item = (Type, Self)> {
        types.into_iter().scan(self, |next, ty| Some((ty, std::mem::replace(next, next.at(ty.size())))))
    }

    /// Displays as its [`value`](Self::value) does, without allocating.
    pub fn show(self, ty: Type, f: &mut fmt::Formatter) -> fmt::Result {
        let Some(inner) = self.inner(ty).filter(|_| ty.is_aggregate()) else { return write!(f, "{}", self.value(ty)) };
        let (name, parts) = inner.parts(ty.base);
        show_parts(f, name, parts, |(ty, offset), f| inner.at(offset).show(ty, f))
    }
}

/// Takes values into memory, and notices what changes.
pub struct Sink<'a> {
    memory: Memory<'a>,
    pub codec: &'a Codec,
    differences: u64,
    /// Is told the offset of each scalar that changes.
    pub(super) watcher: Option<&'a dyn Fn(u32)>,
}

impl<'a> Sink<'a> {
    #[inline(always)]
    pub fn new(memory: Memory<'a>, codec: &'a Codec) -> Self {
        Self { memory, codec, differences: 0, watcher: None }
    }

    #[inline(always)]
    pub(super) fn has_changed(&self) -> bool {
        self.differences != 0
    }

    #[inline(always)]
    pub fn scalar(&mut self, offset: u32, width: Width, bits: u64) {
        let difference = self.memory.load(offset, width) ^ bits;
        self.memory.store(offset, width, bits);
        self.differences |= difference;
        if let Some(watcher) = self.watcher
            && difference != 0
        {
            watcher(offset);
        }
    }

    /// Of a simple type.
    #[inline(always)]
    pub fn bits(&mut self, offset: u32, ty: Type, bits: Bits) {
        for (scalar, (offset, width)) in bits.into_iter().zip(ty.scalars(offset)) {
            self.scalar(offset, width, scalar);
        }
    }

    /// Says whether an optional aggregate is set, and gives the offset of its value.
    pub fn flag(&mut self, offset: u32, ty: Type, is_set: bool) -> u32 {
        if ty.optional {
            self.scalar(offset, Width::U8, is_set.into());
        }
        offset + u32::from(ty.optional)
    }

    /// Leaves alone what does not fit the type.
    pub fn value(&mut self, offset: u32, ty: Type, value: &Value) {
        let types = &self.codec.types;
        match (ty.base, value) {
            (Base::Struct(id), Value::Struct(given)) => {
                let offset = self.flag(offset, ty, true);
                for (position, field) in types.structure(id).fields.iter().enumerate() {
                    let value = given.find(position, &field.name).or(field.first.as_ref());
                    value.into_iter().for_each(|value| self.value(offset + field.offset, field.ty, value));
                }
            }
            (Base::List(id), Value::List(elements)) => {
                let (offset, list) = (self.flag(offset, ty, true), types.list(id));
                self.scalar(offset, LENGTH, (elements.len() as u64).min(list.capacity.into()));
                for (index, element) in (0..list.capacity).zip(elements.iter()) {
                    self.value(offset + list.offset(index), list.element, element);
                }
            }
            (Base::Struct(_) | Base::List(_), _) => _ = self.flag(offset, ty, false),
            _ => self.codec.encode(ty, value).into_iter().for_each(|bits| self.bits(offset, ty, bits)),
        }
    }

    /// Takes a value from other memory, whose codec `ty` belongs to. Of another codec, only names differ in their bits.
    pub fn copy(&mut self, offset: u32, ty: Type, from: Source<impl Read>) {
        if !ty.is_aggregate() {
            let mut bits = from.bits(ty);
            if ty.base == Base::Name && !std::ptr::eq(self.codec, from.codec) {
                let name = &mut bits[usize::from(ty.optional)];
                *name = self.codec.intern(&from.codec.name(*name)).into();
            }
            return self.bits(offset, ty, bits);
        }
        let offset = self.flag(offset, ty, from.inner(ty).is_some());
        let Some(inner) = from.inner(ty) else { return };
        if let Base::List(id) = ty.base {
            self.scalar(offset, LENGTH, inner.length(from.codec.types.list(id).capacity).into());
        }
        inner.parts(ty.base).1.for_each(|(_, (ty, at))| self.copy(offset + at, ty, inner.at(at)));
    }
}
