//! Types, and how their values lie in memory.
//!
//! Nothing is padded. An optional is a byte that says whether it is set, then its value; a struct is its fields; a
//! list is its length, then room for its elements. The value of a `none` is zero if it is simple. Otherwise it means
//! nothing, as do the elements past a list's length, so no operation costs more than what is really there.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Value;
use crate::place::Width;

/// Of a list's length.
pub const LENGTH: Width = Width::U16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Base {
    Bool,
    Int,
    Float,
    Duration,
    Vec3,
    Name,
    Entity,
    /// An index into [`Types::enums`].
    Enum(u32),
    Struct(Aggregate),
    List(Aggregate),
}

/// A struct or a list. Code holds a reference to one, where it holds a *simple* value itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Aggregate {
    /// An index into [`Types::structs`] or [`Types::lists`].
    pub id: u32,
    pub size: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Type {
    pub base: Base,
    pub optional: bool,
}

impl Base {
    pub const fn plain(self) -> Type {
        Type { base: self, optional: false }
    }

    pub fn keyword(self) -> Option<&'static str> {
        Some(match self {
            Base::Bool => "bool",
            Base::Int => "int",
            Base::Float => "float",
            Base::Duration => "duration",
            Base::Vec3 => "vec3",
            Base::Name => "name",
            Base::Entity => "entity",
            Base::Enum(_) | Base::Struct(_) | Base::List(_) => return None,
        })
    }
}

impl Type {
    #[inline(always)]
    pub const fn is_aggregate(self) -> bool {
        matches!(self.base, Base::Struct(_) | Base::List(_))
    }

    /// Its scalars in registers. Those of a simple type lie the same way in memory.
    #[inline(always)]
    pub fn widths(self) -> &'static [Width] {
        let widths: &[Width] = match self.base {
            Base::Bool => &[Width::U8, Width::U8],
            Base::Int | Base::Name | Base::Enum(_) | Base::Struct(_) | Base::List(_) => &[Width::U8, Width::I32],
            Base::Float => &[Width::U8, Width::F32],
            Base::Duration | Base::Entity => &[Width::U8, Width::I64],
            Base::Vec3 => &[Width::U8, Width::F32, Width::F32, Width::F32],
        };
        &widths[usize::from(!self.optional)..]
    }

    /// In memory.
    #[inline(always)]
    pub const fn size(self) -> u32 {
        let size = match self.base {
            Base::Bool => 1,
            Base::Int | Base::Float | Base::Name | Base::Enum(_) => 4,
            Base::Duration | Base::Entity => 8,
            Base::Vec3 => 12,
            Base::Struct(aggregate) | Base::List(aggregate) => aggregate.size,
        };
        size + self.optional as u32
    }

    /// Each scalar of a simple value at `offset`, with its own offset.
    #[inline(always)]
    pub fn scalars(self, mut offset: u32) -> impl Iterator<Item = (u32, Width)> {
        self.widths().iter().map(move |&width| {
            offset += width.size();
            (offset - width.size(), width)
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Enum {
    pub name: String,
    pub variants: Vec<Arc<str>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Struct {
    pub name: Arc<str>,
    pub fields: Vec<StructField>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StructField {
    pub name: Arc<str>,
    pub ty: Type,
    pub offset: u32,
    /// Its default, or else what a key of its type starts as. An `entity` has neither.
    pub first: Option<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct List {
    pub element: Type,
    pub capacity: u32,
}

impl List {
    /// Of the element with this index. That of the capacity is the list's size.
    pub fn offset(self, index: u32) -> u32 {
        LENGTH.size() + index * self.element.size()
    }
}

/// The types of one program that are more than a keyword.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Types {
    pub enums: Vec<Enum>,
    pub structs: Vec<Struct>,
    /// Each once.
    pub lists: Vec<List>,
}

impl Types {
    pub fn structure(&self, aggregate: Aggregate) -> &Struct {
        &self.structs[aggregate.id as usize]
    }

    pub fn list(&self, aggregate: Aggregate) -> List {
        self.lists[aggregate.id as usize]
    }

    /// The types that lie directly inside one.
    pub fn inside(&self, base: Base) -> Vec<Type> {
        match base {
            Base::Struct(id) => self.structure(id).fields.iter().map(|field| field.ty).collect(),
            Base::List(id) => vec![self.list(id).element],
            _ => Vec::new(),
        }
    }

    /// How many fields and elements a value can have, at all depths together.
    pub fn most_parts(&self, base: Base) -> usize {
        match base {
            Base::Struct(id) => self.structure(id).fields.iter().map(|field| 1 + self.most_parts(field.ty.base)).sum(),
            Base::List(id) => self.list(id).capacity as usize * (1 + self.most_parts(self.list(id).element.base)),
            _ => 0,
        }
    }

    /// A type as a script spells it.
    pub fn spell(&self, ty: Type) -> String {
        let base = match ty.base {
            Base::Enum(id) => self.enums[id as usize].name.clone(),
            Base::Struct(id) => self.structure(id).name.to_string(),
            Base::List(id) => format!("list<{}, {}>", self.spell(self.list(id).element), self.list(id).capacity),
            base => base.keyword().unwrap_or_default().into(),
        };
        base + if ty.optional { "?" } else { "" }
    }

    /// As a script declares an enum or a struct, without defaults: `enum Mood { Calm, Angry }`.
    pub fn declaration(&self, base: Base) -> Option<String> {
        let (keyword, members) = match base {
            Base::Enum(id) => ("enum", self.enums[id as usize].variants.join(", ")),
            Base::Struct(id) => {
                let fields = self.structure(id).fields.iter();
                let fields = fields.map(|field| format!("{}: {}", field.name, self.spell(field.ty)));
                ("struct", fields.collect::<Vec<_>>().join(", "))
            }
            _ => return None,
        };
        Some(format!("{keyword} {} {{ {members} }}", self.spell(base.plain())))
    }

    /// What a key starts as without a default. `None` for an `entity`, or a struct that needs one.
    pub fn first_value(&self, ty: Type) -> Option<Value> {
        Some(match ty.base {
            _ if ty.optional => Value::None,
            Base::Bool => Value::Bool(false),
            Base::Int => Value::Int(0),
            Base::Float => Value::Float(0.0),
            Base::Duration => Value::Duration(0),
            Base::Vec3 => Value::Vec3(super::Vec3::default()),
            Base::Name => Value::Name("".into()),
            Base::Entity => return None,
            Base::Enum(id) => Value::Variant(self.enums[id as usize].variants.first()?.clone()),
            Base::List(_) => Value::List([].into()),
            Base::Struct(id) => {
                let Struct { name, fields } = self.structure(id);
                let fields = fields.iter().map(|field| Some((field.name.clone(), field.first.clone()?)));
                Value::Struct(super::StructValue::new(name.clone(), fields.collect::<Option<Vec<_>>>()?))
            }
        })
    }
}
