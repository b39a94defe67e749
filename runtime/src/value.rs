//! The language's values: their types, their bits in memory, and the form in which tools see them.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, PoisonError, RwLock};

use serde::{Deserialize, Serialize};

use crate::error::{Error, ErrorKind};
use crate::place::Width;

/// The game's own handle for something in its world. Ramus only stores and compares it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Entity(pub u64);

/// A `vec3`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Vec3 {
    /// The first component.
    pub x: f32,
    /// The second component.
    pub y: f32,
    /// The third component.
    pub z: f32,
}

/// A value of any of the language's types. It displays as `log` prints it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Value {
    /// `none`. An optional that holds something is that value itself.
    None,
    /// A `bool`.
    Bool(bool),
    /// An `int`.
    Int(i32),
    /// A `float`.
    Float(f32),
    /// A `duration`, in nanoseconds.
    Duration(i64),
    /// A `vec3`.
    Vec3(Vec3),
    /// A `name`.
    Name(Arc<str>),
    /// An `entity`.
    Entity(Entity),
    /// A variant of an enum, by its name alone.
    Variant(Arc<str>),
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Value::None => f.write_str("none"),
            Value::Bool(value) => write!(f, "{value}"),
            Value::Int(value) => write!(f, "{value}"),
            Value::Float(value) => write!(f, "{value:?}"),
            Value::Vec3(Vec3 { x, y, z }) => write!(f, "vec3({x:?}, {y:?}, {z:?})"),
            Value::Name(text) | Value::Variant(text) => f.write_str(text),
            Value::Entity(Entity(id)) => write!(f, "entity({id})"),
            Value::Duration(nanos) => {
                let (whole, mut fraction) = (nanos.unsigned_abs() / 1_000_000, nanos.unsigned_abs() % 1_000_000);
                write!(f, "{}{whole}", if *nanos < 0 { "-" } else { "" })?;
                if fraction != 0 {
                    let mut digits = 6;
                    while fraction % 10 == 0 {
                        (fraction, digits) = (fraction / 10, digits - 1);
                    }
                    write!(f, ".{fraction:0digits$}")?;
                }
                f.write_str("ms")
            }
        }
    }
}

impl Value {
    /// As a script would spell it: like its display, but with a name in quotes.
    #[doc(hidden)]
    pub fn spelt(&self) -> String {
        match self {
            Value::Name(text) => format!("{text:?}"),
            _ => self.to_string(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Base {
    Bool,
    Int,
    Float,
    Duration,
    Vec3,
    Name,
    Entity,
    /// An index into the program's enums.
    Enum(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Type {
    pub base: Base,
    pub optional: bool,
}

/// A value's scalars as registers hold them, with zeros after the last. An optional's first scalar says
/// whether it is set, and `none` is all zeros, so equal bits mean no change.
pub type Bits = [u64; 4];

/// The one NaN that is ever stored, so that no engine's choice of payload can show.
pub const NAN: u32 = 0x7fc0_0000;

#[inline]
pub(crate) fn float_bits(value: f32) -> u64 {
    if value.is_nan() { NAN } else { value.to_bits() }.into()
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
            Base::Enum(_) => return None,
        })
    }
}

impl Type {
    /// Its scalars, which lie in memory one after another without padding.
    #[inline(always)]
    pub fn widths(self) -> &'static [Width] {
        let widths: &[Width] = match self.base {
            Base::Bool => &[Width::U8, Width::U8],
            Base::Int | Base::Name | Base::Enum(_) => &[Width::U8, Width::I32],
            Base::Float => &[Width::U8, Width::F32],
            Base::Duration | Base::Entity => &[Width::U8, Width::I64],
            Base::Vec3 => &[Width::U8, Width::F32, Width::F32, Width::F32],
        };
        &widths[usize::from(!self.optional)..]
    }

    #[inline(always)]
    pub fn size(self) -> u32 {
        self.widths().iter().map(|width| width.size()).sum()
    }

    /// Each scalar with its offset, for a value at `offset`.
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

impl Enum {
    /// As a script declares it: `enum Mood { Calm, Angry }`.
    pub fn declaration(&self) -> String {
        format!("enum {} {{ {} }}", self.name, self.variants.join(", "))
    }
}

/// What gives bits their meaning: a program's enums, and the names met so far. Name 0 is the empty one.
#[derive(Debug)]
pub struct Codec {
    pub enums: Vec<Enum>,
    names: RwLock<Names>,
}

#[derive(Clone, Debug, Default)]
struct Names {
    texts: Vec<Arc<str>>,
    ids: HashMap<Arc<str>, u32>,
}

impl Default for Codec {
    fn default() -> Self {
        Self::new(Vec::new(), &[])
    }
}

impl Codec {
    pub fn new(enums: Vec<Enum>, names: &[Arc<str>]) -> Self {
        let codec = Self { enums, names: RwLock::default() };
        for name in std::iter::once("").chain(names.iter().map(|name| &**name)) {
            codec.intern(name);
        }
        codec
    }

    fn known(&self) -> std::sync::RwLockReadGuard<'_, Names> {
        self.names.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn intern(&self, text: &str) -> u32 {
        if let Some(&id) = self.known().ids.get(text) {
            return id;
        }
        let Names { texts, ids } = &mut *self.names.write().unwrap_or_else(PoisonError::into_inner);
        *ids.entry(text.into()).or_insert_with_key(|text| {
            texts.push(text.clone());
            texts.len() as u32 - 1
        })
    }

    pub fn name(&self, id: u64) -> Arc<str> {
        let names = self.known();
        names.texts.get(id as usize).unwrap_or(&names.texts[0]).clone()
    }

    pub fn names(&self) -> Vec<Arc<str>> {
        self.known().texts.clone()
    }

    /// The type as a script spells it.
    pub fn spell(&self, ty: Type) -> String {
        spell(&self.enums, ty)
    }

    /// Any bits give some value of the type.
    pub fn decode(&self, ty: Type, bits: Bits) -> Value {
        if ty.optional && bits[0] == 0 {
            return Value::None;
        }
        let bits = &bits[usize::from(ty.optional)..];
        let float = |index: usize| f32::from_bits(float_bits(f32::from_bits(bits[index] as u32)) as u32);
        match ty.base {
            Base::Bool => Value::Bool(bits[0] != 0),
            Base::Int => Value::Int(bits[0] as i32),
            Base::Float => Value::Float(float(0)),
            Base::Duration => Value::Duration(bits[0] as i64),
            Base::Vec3 => Value::Vec3(Vec3 { x: float(0), y: float(1), z: float(2) }),
            Base::Name => Value::Name(self.name(bits[0])),
            Base::Entity => Value::Entity(Entity(bits[0])),
            Base::Enum(id) => {
                let variants = &self.enums[id as usize].variants;
                Value::Variant(variants.get(bits[0] as usize).unwrap_or(&variants[0]).clone())
            }
        }
    }

    /// As [`encode`](Self::encode), for a value that the game gives to the key or parameter `name`.
    pub(crate) fn accept(&self, name: &str, ty: Type, value: &Value) -> Result<Bits, Error> {
        self.encode(ty, value).ok_or_else(|| {
            let message = format!("`{name}` has the type `{}`, which cannot hold {}", self.spell(ty), value.spelt());
            Error::new(ErrorKind::WrongType, message)
        })
    }

    /// `None` if the value is not of the type.
    pub fn encode(&self, ty: Type, value: &Value) -> Option<Bits> {
        let [a, b, c] = match (ty.base, value) {
            (_, Value::None) => return ty.optional.then_some([0; 4]),
            (Base::Bool, Value::Bool(value)) => [u64::from(*value), 0, 0],
            (Base::Int, Value::Int(value)) => [*value as u64, 0, 0],
            (Base::Float, Value::Float(value)) => [float_bits(*value), 0, 0],
            (Base::Duration, Value::Duration(value)) => [*value as u64, 0, 0],
            (Base::Vec3, Value::Vec3(v)) => [v.x, v.y, v.z].map(float_bits),
            (Base::Name, Value::Name(text)) => [self.intern(text).into(), 0, 0],
            (Base::Entity, Value::Entity(entity)) => [entity.0, 0, 0],
            (Base::Enum(id), Value::Variant(name)) => {
                [self.enums[id as usize].variants.iter().position(|variant| variant == name)? as u64, 0, 0]
            }
            _ => return None,
        };
        Some(if ty.optional { [1, a, b, c] } else { [a, b, c, 0] })
    }
}

/// A type as a script spells it.
pub fn spell(enums: &[Enum], ty: Type) -> String {
    let base = match ty.base {
        Base::Enum(id) => &enums[id as usize].name,
        base => base.keyword().unwrap_or_default(),
    };
    format!("{base}{}", if ty.optional { "?" } else { "" })
}
