//! Reading, writing and comparing values of any type in memory.

use ramus_runtime::ir::{BinOp, Bytes, Operand, Place, Space, Ty, UnOp, Width, reference};
use ramus_runtime::value::{Aggregate, Base, LENGTH, NAN, StructField, Type};

use crate::hir::Op;
use crate::ir::builder::int;
use crate::lower::Emitter;
use crate::lower::routines::Routine;
use crate::operations::{self, Scalars};

pub(in crate::lower) fn reference_to(space: Space, offset: u32) -> Operand {
    int(reference::to(space, offset) as i32)
}

impl<'p> Emitter<'_, 'p> {
    /// Where a reference is known to lead. That of a `none` may lead anywhere.
    fn known_place(&self, at: Operand, width: Width) -> Option<Place> {
        let Operand::Const(_, bits) = at else { return None };
        let (space, offset) = reference::split(bits as u32);
        let sizes = [self.layout.state.len() as u32, self.layout.shared.len() as u32, self.scratch.borrow().size];
        // A test's own statements have no agent's block.
        let is_there = offset + width.size() <= *sizes.get(space)? && (self.test.is_none() || space == 2);
        is_there.then(|| Place::new(reference::SPACES[space], offset, width))
    }

    pub(in crate::lower) fn plus(&self, at: Operand, offset: u32) -> Operand {
        self.with(BinOp::Add, at, offset)
    }

    pub(in crate::lower) fn load_at(&self, at: Operand, width: Width) -> Operand {
        self.known_place(at, width).map_or_else(|| self.load_through(at, width), |place| self.load(place))
    }

    pub(in crate::lower) fn store_at(&self, at: Operand, width: Width, scalar: Operand) {
        match self.known_place(at, width) {
            Some(place) => self.store(place, scalar),
            None => self.store_through(at, width, scalar),
        }
    }

    /// Stores a scalar, and gives whether its bits differ from those that were there.
    pub(in crate::lower) fn replace_at(&self, at: Operand, width: Width, scalar: Operand) -> Operand {
        let (old, new) = (self.load_at(at, width), self.one_nan(scalar));
        self.store_at(at, width, new);
        self.differs(old, new)
    }

    /// Engines may disagree on the bits of a NaN, and those bits decide what is a change.
    pub(in crate::lower) fn one_nan(&self, x: Operand) -> Operand {
        match self.type_of(x) {
            Ty::F32 => self.select(self.binary(BinOp::Eq, x, x), x, Operand::Const(Ty::F32, NAN.into())),
            _ => x,
        }
    }

    pub(in crate::lower) fn differs(&self, old: Operand, new: Operand) -> Operand {
        let bits = |x| if self.type_of(x) == Ty::F32 { self.unary(UnOp::Bits, x) } else { x };
        self.binary(BinOp::Ne, bits(old), bits(new))
    }

    pub(in crate::lower) fn any(&self, truths: impl Iterator<Item = Operand>) -> Operand {
        truths.fold(int(0), |any, truth| self.binary(BinOp::Or, truth, any))
    }

    pub(in crate::lower) fn read_at(&self, ty: Type, at: Operand) -> Scalars {
        if !ty.is_aggregate() {
            return ty.scalars(0).map(|(offset, width)| self.load_at(self.plus(at, offset), width)).collect();
        }
        let is_set = ty.optional.then(|| self.load_at(at, Width::U8));
        is_set.into_iter().chain([self.plus(at, ty.optional.into())]).collect()
    }

    /// Gives whether the value there has changed. A list may be of a smaller capacity than `ty`.
    pub(in crate::lower) fn write_at(&self, ty: Type, at: Operand, value: &[Operand]) -> Operand {
        let copy = |to, from| self.call(Routine::Copy(ty.base), &[to, from]);
        match *value {
            [from] if ty.is_aggregate() => copy(at, from)[0],
            [is_set, from] if ty.is_aggregate() => {
                let turned = self.replace_at(at, Width::U8, is_set);
                self.binary(BinOp::Or, turned, self.choose(is_set, || copy(self.plus(at, 1), from), || vec![int(0)])[0])
            }
            _ => self.any(
                ty.scalars(0)
                    .zip(value)
                    .map(|((offset, width), &new)| self.replace_at(self.plus(at, offset), width, new)),
            ),
        }
    }

    pub(in crate::lower) fn load_value(&self, ty: Type, space: Space, offset: u32) -> Scalars {
        if ty.is_aggregate() {
            return self.read_at(ty, reference_to(space, offset));
        }
        ty.scalars(offset).map(|(offset, width)| self.load(Place::new(space, offset, width))).collect()
    }

    pub(in crate::lower) fn store_value(&self, ty: Type, space: Space, offset: u32, value: &[Operand]) {
        if ty.is_aggregate() {
            self.write_at(ty, reference_to(space, offset), value);
            return;
        }
        for ((offset, width), &scalar) in ty.scalars(offset).zip(value) {
            self.store(Place::new(space, offset, width), scalar);
        }
    }

    /// Room for what passes between the code and the game in one call. A reference cannot lead into the buffer.
    pub(in crate::lower) fn room_for(&self, mut types: impl Iterator<Item = Type>, length: u32) -> Bytes {
        match types.any(Type::is_aggregate) {
            true => Bytes { space: Space::Scratch, offset: self.reserve(length), length },
            false => Bytes { space: Space::Buffer, offset: 0, length },
        }
    }

    /// Calls the host with some values, and gives the result that takes their place.
    pub(in crate::lower) fn exchange(
        &self,
        [hook, detail]: [u32; 2],
        types: &[Type],
        values: &[Scalars],
        result: Option<Type>,
    ) -> Scalars {
        let length = types.iter().map(|ty| ty.size()).sum::<u32>().max(result.map_or(0, Type::size));
        let data = self.room_for(types.iter().copied().chain(result), length);
        types.iter().zip(values).fold(data.offset, |offset, (&ty, value)| {
            self.store_value(ty, data.space, offset, value);
            offset + ty.size()
        });
        self.host(hook, detail, data);
        result.map(|ty| self.load_value(ty, data.space, data.offset)).unwrap_or_default()
    }

    pub(in crate::lower) fn fields(&self, base: Base) -> &'p [StructField] {
        if let Base::Struct(id) = base { &self.tree.program.codec.types.structure(id).fields } else { &[] }
    }

    pub(in crate::lower) fn field(&self, field: &StructField, of: Operand) -> Scalars {
        self.read_at(field.ty, self.plus(of, field.offset))
    }

    /// Defines the function that copies a struct or a list, and answers whether that changed anything.
    pub(in crate::lower) fn copy(&self, base: Base) {
        let (to, from) = (self.param(Ty::I32), self.param(Ty::I32));
        let Base::List(list) = base else {
            let copy =
                |field: &StructField| self.write_at(field.ty, self.plus(to, field.offset), &self.field(field, from));
            return self.ret(&[self.any(self.fields(base).iter().map(copy))]);
        };
        let length = self.length(list, from);
        let changed = self.variable(self.replace_at(to, LENGTH, length));
        self.count(int(0), length, |index| {
            let differs = self.write_element(list, to, index, &self.element(list, from, index));
            self.assign(changed, self.binary(BinOp::Or, Operand::Reg(changed), differs));
        });
        self.ret(&[Operand::Reg(changed)]);
    }

    /// `==`, of any type.
    pub(in crate::lower) fn equal(&self, ty: Type, a: &[Operand], b: &[Operand]) -> Operand {
        match (a, b) {
            _ if !ty.is_aggregate() => operations::apply(self, Op::Eq, &[a.into(), b.into()])[0],
            (&[a_set, a], &[b_set, b]) => {
                let both = || self.call(Routine::Equal(ty.base), &[a, b]);
                self.choose(self.binary(BinOp::And, a_set, b_set), both, || vec![self.binary(BinOp::Eq, a_set, b_set)])
                    [0]
            }
            _ => self.call(Routine::Equal(ty.base), &[a[0], b[0]])[0],
        }
    }

    /// Defines the function that compares two structs or two lists.
    pub(in crate::lower) fn compare(&self, base: Base) {
        let (a, b, unequal) = (self.param(Ty::I32), self.param(Ty::I32), self.block());
        for field in self.fields(base) {
            self.jump_unless(self.equal(field.ty, &self.field(field, a), &self.field(field, b)), unequal);
        }
        if let Base::List(list) = base {
            let (length, element) = (self.length(list, a), self.element_type(list));
            self.jump_unless(self.binary(BinOp::Eq, length, self.length(list, b)), unequal);
            self.count(int(0), length, |index| {
                self.jump_unless(
                    self.equal(element, &self.element(list, a, index), &self.element(list, b, index)),
                    unequal,
                );
            });
        }
        self.ret(&[int(1)]);
        self.at(unequal);
        self.ret(&[int(0)]);
    }

    pub(in crate::lower) fn element_type(&self, list: Aggregate) -> Type {
        self.tree.program.codec.types.list(list).element
    }
}
