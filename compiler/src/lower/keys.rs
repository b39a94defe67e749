//! Reading and writing keys. What a change sets off is the runtime's rule, for which this is a machine that emits IR.

use ramus_runtime::abi::{Signal, shared};
use ramus_runtime::ir::{BinOp, Operand, Place, Space, Ty, UnOp};
use ramus_runtime::state::{Machine, learn_shared};
use ramus_runtime::value::{NAN, Type};

use super::Emitter;
use super::routines::{Routine, scalar_types};
use crate::hir;
use crate::ir::builder::int;
use crate::operations::{Scalars, constant};
use crate::plan::tree::KeyIndex;

/// A key whose observers lie in more words than this has a function that marks them.
const FEW_MARKS: usize = 3;

impl Machine for Emitter<'_, '_> {
    type Word = Operand;

    fn get(&self, place: Place) -> Operand {
        self.load(place)
    }

    fn put(&self, place: Place, word: Operand) {
        self.store(place, word);
    }

    fn set_bits(&self, place: Place, mask: u64) {
        self.update(place, BinOp::Or, mask as i64);
    }

    fn successor(&self, word: Operand) -> Operand {
        self.with(BinOp::Add, word, 1)
    }

    fn if_less(&self, a: Operand, b: Operand, then: impl FnOnce()) {
        self.if_(self.binary(BinOp::Lt, a, b), then);
    }
}

impl Emitter<'_, '_> {
    pub(super) fn load_value(&self, ty: Type, space: Space, offset: u32) -> Scalars {
        ty.scalars(offset).map(|(offset, width)| self.load(Place::new(space, offset, width))).collect()
    }

    pub(super) fn store_value(&self, ty: Type, space: Space, offset: u32, value: &[Operand]) {
        for ((offset, width), &scalar) in ty.scalars(offset).zip(value) {
            self.store(Place::new(space, offset, width), scalar);
        }
    }

    /// Stores values one after another, and gives their size.
    pub(super) fn store_values(&self, types: &[Type], values: &[Scalars], space: Space) -> u32 {
        types.iter().zip(values).fold(0, |offset, (&ty, value)| {
            self.store_value(ty, space, offset, value);
            offset + ty.size()
        })
    }

    pub(super) fn read_key(&self, index: KeyIndex) -> Scalars {
        let key = &self.layout.keys[index as usize];
        self.load_value(key.ty, key.space(), key.offset)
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
        if !key.is_observed() && !self.traced {
            return self.store_value(key.ty, key.space(), key.offset, &value);
        }
        let bits = |x| if self.type_of(x) == Ty::F32 { self.unary(UnOp::Bits, x) } else { x };
        let differences = self
            .read_key(index)
            .into_iter()
            .zip(&value)
            .map(|(old, &new)| self.binary(BinOp::Ne, bits(old), bits(new)));
        self.if_(differences.fold(int(0), |any, differs| self.binary(BinOp::Or, differs, any)), || {
            self.store_value(key.ty, key.space(), key.offset, &value);
            self.signal(Signal::Write, writer, int(index as i32));
            match key.marks.len() {
                0 => {}
                1..=FEW_MARKS => self.announce(index, writer),
                _ => _ = self.call(Routine::KeyChanged(index), &[writer]),
            }
        });
    }

    pub(super) fn announce(&self, index: KeyIndex, writer: Operand) {
        self.layout.keys[index as usize].announce(self, self.layout.seen_epoch, || writer);
    }

    pub(super) fn catch_up_with_shared(&self) {
        if let Some(seen) = self.layout.seen_epoch {
            self.if_ever(self.binary(BinOp::Ne, self.load(seen), self.load(shared::EPOCH)), || {
                _ = self.call(Routine::LearnShared, &[])
            });
        }
    }

    pub(super) fn learn_shared(&self) {
        let Some(seen) = self.layout.seen_epoch else { return };
        learn_shared(self, &self.layout.keys, seen, |key| self.signal(Signal::SharedWrite, int(0), int(key as i32)));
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
