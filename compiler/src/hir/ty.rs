//! Types, as the checker sees them.

use ramus_runtime::value::{Base, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ty {
    Value(Type),
    /// `success`, `failure` or `running`, held as a status.
    Result,
    /// A `none` that nothing has given a type.
    None,
    /// What a function without a result gives.
    Nothing,
    /// Fits everything, so that one mistake gives one error.
    Error,
}

impl Ty {
    pub const BOOL: Ty = Ty::plain(Base::Bool);
    pub const INT: Ty = Ty::plain(Base::Int);
    pub const FLOAT: Ty = Ty::plain(Base::Float);
    pub const DURATION: Ty = Ty::plain(Base::Duration);
    pub const VEC3: Ty = Ty::plain(Base::Vec3);
    pub const NAME: Ty = Ty::plain(Base::Name);
    pub const ENTITY: Ty = Ty::plain(Base::Entity);

    pub const fn plain(base: Base) -> Ty {
        Ty::Value(base.plain())
    }

    pub fn base(self) -> Option<Base> {
        if let Ty::Value(ty) = self { Some(ty.base) } else { None }
    }

    pub fn is_optional(self) -> bool {
        matches!(self, Ty::Value(Type { optional: true, .. }))
    }

    pub fn is_aggregate(self) -> bool {
        self.stored().is_aggregate()
    }

    /// The type without its `?`.
    pub fn inner(self) -> Ty {
        self.base().map_or(self, Ty::plain)
    }

    pub fn optional(self) -> Ty {
        self.base().map_or(self, |base| Ty::Value(Type { base, optional: true }))
    }

    /// How a value of this type is stored. A result is stored as an `int`.
    pub fn stored(self) -> Type {
        if let Ty::Value(ty) = self { ty } else { Base::Int.plain() }
    }
}
