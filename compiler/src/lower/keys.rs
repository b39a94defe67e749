//! Reading and writing keys. What a change sets off is the runtime's rule, for which this is a machine that emits IR.

use std::ops::Range;

use ramus_runtime::abi::{Signal, shared};
use ramus_runtime::ir::{BinOp, Operand, Place, Ty};
use ramus_runtime::schema::Key;
use ramus_runtime::state::{Machine, learn_shared};
use ramus_runtime::value::{Base, StructField, Type};

use super::Emitter;
use super::data::reference_to;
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

/// A key, or a field of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct KeyPart {
    /// The type of the whole key.
    pub key: Type,
    pub offset: u32,
    pub ty: Type,
}

impl KeyPart {
    pub fn whole(ty: Type) -> Self {
        Self { key: ty, offset: 0, ty }
    }

    fn bytes(self, key: &Key) -> Range<u32> {
        key.offset + self.offset..key.offset + self.offset + self.ty.size()
    }
}

fn overlap(a: &Range<u32>, b: &Range<u32>) -> bool {
    a.start < b.end && b.start < a.end
}

impl Emitter<'_, '_> {
    pub(super) fn read_key(&self, index: KeyIndex) -> Scalars {
        let key = &self.layout.keys[index as usize];
        self.load_value(key.ty, key.space(), key.offset)
    }

    /// `writer` is the part that writes.
    pub(super) fn write_key(&self, index: KeyIndex, part: KeyPart, value: &[Operand], writer: Operand) {
        let key = &self.layout.keys[index as usize];
        if key.ty.is_aggregate() {
            self.call(Routine::WriteKey(Some(index), part), &[&[writer], value].concat());
            return;
        }
        let value: Scalars = value.iter().map(|&x| self.one_nan(x)).collect();
        if !key.is_observed() && !key.shared && !self.traced {
            return self.store_value(key.ty, key.space(), key.offset, &value);
        }
        let differences = self.read_key(index).into_iter().zip(&value).map(|(old, &new)| self.differs(old, new));
        self.if_(self.any(differences), || {
            self.store_value(key.ty, key.space(), key.offset, &value);
            self.key_changed(index, writer);
        });
    }

    /// Defines the function that writes a part of one key that is a struct or a list, or of any key by its number.
    pub(super) fn write_part(&self, index: Option<KeyIndex>, part: KeyPart) {
        let (number, writer) = (index.is_none().then(|| self.param(Ty::I32)), self.param(Ty::I32));
        let value: Scalars = scalar_types(hir::Ty::Value(part.ty)).into_iter().map(|ty| self.param(ty)).collect();
        match (index, number) {
            (Some(index), _) => {
                let changed = self.write_watched(&self.layout.keys[index as usize], part, &value);
                self.if_(changed, || self.key_changed(index, writer));
            }
            (None, number) => number.into_iter().for_each(|number| {
                self.switch(number, self.out_keys(part.key), |index| self.write_key(index, part, &value, writer));
            }),
        }
    }

    /// Writes field by field as far as observers tell the fields apart, and gives whether anything changed.
    fn write_watched(&self, key: &Key, part: KeyPart, value: &[Operand]) -> Operand {
        let (bytes, KeyPart { offset, ty, .. }) = (part.bytes(key), part);
        let (at, is_inside) = (reference_to(key.space(), bytes.start), |edge| bytes.start < edge && edge < bytes.end);
        if !key.watches.iter().any(|watch| is_inside(watch.bytes.start) || is_inside(watch.bytes.end)) {
            let changed = self.write_at(ty, at, value);
            self.if_(changed, || self.announce_watches(key, bytes));
            return changed;
        }
        if !ty.optional {
            let write = |field: &StructField| {
                let part = KeyPart { offset: offset + field.offset, ty: field.ty, ..part };
                crate::deep(|| self.write_watched(key, part, &self.field(field, value[0])))
            };
            return self.any(self.fields(ty.base).iter().map(write));
        }
        let turned = self.write_watched(key, KeyPart { ty: Base::Bool.plain(), ..part }, &value[..1]);
        let inner =
            || vec![self.write_watched(key, KeyPart { offset: offset + 1, ty: ty.base.plain(), ..part }, &value[1..])];
        self.binary(BinOp::Or, turned, self.choose(value[0], inner, || vec![int(0)])[0])
    }

    fn announce_watches(&self, key: &Key, bytes: Range<u32>) {
        key.watches.iter().filter(|watch| overlap(&watch.bytes, &bytes)).for_each(|watch| watch.announce(self));
    }

    /// What follows a change that was made in place, inside a list of a key.
    pub(super) fn list_changed(&self, index: KeyIndex, list: KeyPart, writer: Operand) {
        let key = &self.layout.keys[index as usize];
        self.announce_watches(key, list.bytes(key));
        self.key_changed(index, writer);
    }

    /// Defines the function that does so for any key, by its number.
    pub(super) fn any_list_changed(&self, list: KeyPart) {
        let (number, writer) = (self.param(Ty::I32), self.param(Ty::I32));
        self.switch(number, self.out_keys(list.key), |index| self.list_changed(index, list, writer));
    }

    fn key_changed(&self, index: KeyIndex, writer: Operand) {
        let key = &self.layout.keys[index as usize];
        self.signal(Signal::Write, writer, int(index as i32));
        match key.marks.len() {
            ..=FEW_MARKS => self.announce(index, writer),
            _ => _ = self.call(Routine::KeyChanged(index), &[writer]),
        }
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
        learn_shared(self, &self.layout.keys, seen);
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
}
