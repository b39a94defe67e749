//! The operations on a list. Each takes its type, and `at`, a reference to it.

use ramus_runtime::ir::{BinOp, Operand, Ty};
use ramus_runtime::value::{Aggregate, Base, LENGTH, Type};

use crate::hir;
use crate::ir::builder::int;
use crate::lower::Emitter;
use crate::lower::routines::{Routine, scalar_types};
use crate::operations::{Scalars, constant};

pub(in crate::lower) fn list_of(ty: Type) -> Aggregate {
    let Base::List(list) = ty.base else { unreachable!("the checker has found it to be a list") };
    list
}

impl Emitter<'_, '_> {
    fn capacity(&self, list: Aggregate) -> u32 {
        self.tree.program.codec.types.list(list).capacity
    }

    /// Never more than its capacity, whatever the bytes are.
    pub(in crate::lower) fn length(&self, list: Aggregate, at: Operand) -> Operand {
        self.with(BinOp::Min, self.load_at(at, LENGTH), self.capacity(list))
    }

    pub(in crate::lower) fn has_index(&self, list: Aggregate, at: Operand, index: Operand) -> Operand {
        self.binary(BinOp::Below, index, self.length(list, at))
    }

    /// A reference to an element.
    pub(in crate::lower) fn slot(&self, list: Aggregate, at: Operand, index: Operand) -> Operand {
        self.binary(
            BinOp::Add,
            self.plus(at, LENGTH.size()),
            self.with(BinOp::Mul, index, self.element_type(list).size()),
        )
    }

    pub(in crate::lower) fn element(&self, list: Aggregate, at: Operand, index: Operand) -> Scalars {
        self.read_at(self.element_type(list), self.slot(list, at, index))
    }

    /// Gives whether the element has changed.
    pub(in crate::lower) fn write_element(
        &self,
        list: Aggregate,
        at: Operand,
        index: Operand,
        value: &[Operand],
    ) -> Operand {
        self.write_at(self.element_type(list), self.slot(list, at, index), value)
    }

    /// `list[index]`, which is `none` outside the list.
    pub(in crate::lower) fn get_element(&self, list: Aggregate, at: Operand, index: Operand) -> Scalars {
        let ty = self.element_type(list);
        let some = || (!ty.optional).then_some(int(1)).into_iter().chain(self.element(list, at, index)).collect();
        self.choose(self.has_index(list, at, index), some, || constant(Type { optional: true, ..ty }, [0; 4]))
    }

    /// The index of the first equal element, or −1.
    pub(in crate::lower) fn position(&self, list: Aggregate, at: Operand, value: &[Operand]) -> Operand {
        self.call(Routine::Find(list), &[&[at], value].concat())[0]
    }

    pub(in crate::lower) fn find(&self, list: Aggregate) {
        let (at, ty) = (self.param(Ty::I32), self.element_type(list));
        let value: Scalars = scalar_types(hir::Ty::Value(ty)).into_iter().map(|ty| self.param(ty)).collect();
        self.count(int(0), self.length(list, at), |index| {
            self.if_(self.equal(ty, &self.element(list, at, index), &value), || self.ret(&[index]));
        });
        self.ret(&[int(-1)]);
    }

    /// Gives whether there was room.
    pub(in crate::lower) fn push(&self, list: Aggregate, at: Operand, value: &[Operand]) -> Operand {
        let length = self.length(list, at);
        let has_room = self.with(BinOp::Lt, length, self.capacity(list));
        self.if_(has_room, || {
            self.write_element(list, at, length, value);
            self.store_at(at, LENGTH, self.with(BinOp::Add, length, 1));
        });
        has_room
    }

    /// Defines the function that takes out the element at an index, and answers whether there was one.
    pub(in crate::lower) fn remove_at(&self, list: Aggregate) {
        let (at, index) = (self.param(Ty::I32), self.param(Ty::I32));
        self.unless(self.has_index(list, at, index), || self.ret(&[int(0)]));
        let last = self.with(BinOp::Sub, self.length(list, at), 1);
        self.count(index, last, |index| {
            self.write_element(list, at, index, &self.element(list, at, self.with(BinOp::Add, index, 1)));
        });
        self.store_at(at, LENGTH, last);
        self.ret(&[int(1)]);
    }
}
