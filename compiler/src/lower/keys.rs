//! Keys: a write compares, stores, and marks the observers that read the key. A shared key is also stamped, so
//! that every other agent marks its own observers when it next runs (rules 8).

use ramus_runtime::abi::{Signal, busy, header, shared};
use ramus_runtime::ir::{BinOp, Operand, Place, Space, Ty, UnOp, Width};
use ramus_runtime::value::{NAN, Type};

use super::Emitter;
use super::observers::by_word;
use super::routines::{Routine, scalar_types};
use crate::hir;
use crate::ir::builder::int;
use crate::operations::{Scalars, constant};
use crate::plan::tree::KeyIndex;

impl Emitter<'_, '_> {
    pub(super) fn load_value(&self, ty: Type, space: Space, offset: u32) -> Scalars {
        ty.scalars(offset).map(|(offset, width)| self.load(Place::new(space, offset, width))).collect()
    }

    pub(super) fn store_value(&self, ty: Type, space: Space, offset: u32, value: &[Operand]) {
        for ((offset, width), &scalar) in ty.scalars(offset).zip(value) {
            self.store(Place::new(space, offset, width), scalar);
        }
    }

    pub(super) fn read_key(&self, index: KeyIndex) -> Scalars {
        let key = &self.layout.keys[index as usize];
        self.load_value(key.ty, key.space, key.offset)
    }

    /// `writer` is the part that writes.
    pub(super) fn write_key(&self, index: KeyIndex, value: &[Operand], writer: Operand) {
        let key = &self.layout.keys[index as usize];
        // Engines may disagree on the bits of a NaN, and those bits decide what is a change.
        let one_nan = |&x: &Operand| match self.type_of(x) {
            Ty::F32 => self.select(self.binary(BinOp::Eq, x, x), x, Operand::Const(Ty::F32, NAN.into())),
            _ => x,
        };
        let value: Scalars = value.iter().map(one_nan).collect();
        if key.readers.is_empty() && !self.traced {
            return self.store_value(key.ty, key.space, key.offset, &value);
        }
        let bits = |x| if self.type_of(x) == Ty::F32 { self.unary(UnOp::Bits, x) } else { x };
        let differences = self
            .read_key(index)
            .into_iter()
            .zip(&value)
            .map(|(old, &new)| self.binary(BinOp::Ne, bits(old), bits(new)));
        self.if_(differences.fold(int(0), |any, differs| self.binary(BinOp::Or, differs, any)), || {
            self.store_value(key.ty, key.space, key.offset, &value);
            self.signal(Signal::Write, writer, int(index as i32));
            if let (Space::Shared, Some(seen), false) = (key.space, self.layout.seen_epoch, key.readers.is_empty()) {
                let epoch = self.with(BinOp::Add, self.load(shared::EPOCH), 1);
                [shared::EPOCH, seen, self.stamp(index, shared::WRITTEN, Width::I64)]
                    .into_iter()
                    .for_each(|place| self.store(place, epoch));
                self.store(self.stamp(index, shared::ENTITY, Width::I64), self.load(header::ENTITY));
                self.store(self.stamp(index, shared::PART, Width::I32), writer);
            }
            self.key_changed(index);
        });
    }

    fn stamp(&self, index: KeyIndex, distance: u32, width: Width) -> Place {
        Place::new(Space::Shared, self.layout.keys[index as usize].offset - distance, width)
    }

    fn key_changed(&self, index: KeyIndex) {
        let readers = &self.layout.keys[index as usize].readers;
        match by_word(readers).count() {
            0 => return,
            1 | 2 => self.mark(readers),
            _ => _ = self.call(Routine::KeyChanged(index), &[]),
        }
        self.store(header::BUSY, int(busy::STIRRED));
    }

    pub(super) fn catch_up_with_shared(&self) {
        if let Some(seen) = self.layout.seen_epoch {
            self.if_ever(self.binary(BinOp::Ne, self.load(seen), self.load(shared::EPOCH)), || {
                _ = self.call(Routine::LearnShared, &[])
            });
        }
    }

    pub(super) fn learn_shared(&self) {
        let Some(place) = self.layout.seen_epoch else { return };
        let seen = self.load(place);
        for (index, _) in
            (0..).zip(&self.layout.keys).filter(|(_, key)| key.space == Space::Shared && !key.readers.is_empty())
        {
            self.if_(self.binary(BinOp::Lt, seen, self.load(self.stamp(index, shared::WRITTEN, Width::I64))), || {
                self.signal(Signal::SharedWrite, int(0), int(index as i32));
                self.key_changed(index);
            });
        }
        self.store(place, self.load(shared::EPOCH));
    }

    /// The keys that an `out` parameter of this type can stand for.
    fn out_keys(&self, ty: Type) -> impl Iterator<Item = (u32, KeyIndex)> {
        let keys = (0..)
            .zip(&self.layout.keys)
            .filter(move |(index, key)| key.ty == ty && self.plan.usage.written.contains(index));
        keys.map(|(index, _)| (index, index))
    }

    pub(super) fn read_any_key(&self, ty: Type) {
        self.switch(self.param(Ty::I32), self.out_keys(ty), |index| self.ret(&self.read_key(index)));
        self.ret(&constant(ty, [0; 4]));
    }

    pub(super) fn write_any_key(&self, ty: Type) {
        let (index, writer) = (self.param(Ty::I32), self.param(Ty::I32));
        let value: Scalars = scalar_types(hir::Ty::Value(ty)).into_iter().map(|ty| self.param(ty)).collect();
        self.switch(index, self.out_keys(ty), |index| self.write_key(index, &value, writer));
    }
}
