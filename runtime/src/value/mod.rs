//! The language's values: their types, their bits in registers, and the form in which tools see them.

mod codec;
mod types;
mod vectors;

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub(crate) use codec::float_bits;
pub use codec::{Bits, Codec, NAN};
pub use types::{Aggregate, Base, Enum, LENGTH, List, Struct, StructField, Type, Types};

/// The game's own handle for something in its world. Ramus only stores and compares it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Entity(pub u64);

/// A `vec3`. It converts to and from `[f32; 3]`, and with the features `glam` and `mint`, their vectors.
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
    /// A struct.
    Struct(StructValue),
    /// A list, of any capacity.
    List(Arc<[Value]>),
}

/// The fields of a struct, by name. It is cheap to clone.
///
/// One that the game makes may leave out the fields that have a default, and may have an empty name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StructValue(Arc<(Arc<str>, Fields)>);

type Fields = Vec<(Arc<str>, Value)>;

impl StructValue {
    /// A value of the struct `name`.
    pub fn new<N: Into<Arc<str>>>(name: impl Into<Arc<str>>, fields: impl IntoIterator<Item = (N, Value)>) -> Self {
        Self(Arc::new((name.into(), fields.into_iter().map(|(name, value)| (name.into(), value)).collect())))
    }

    /// The name of its struct.
    pub fn name(&self) -> &str {
        &self.0.0
    }

    /// Its fields in order.
    pub fn fields(&self) -> impl ExactSizeIterator<Item = (&str, &Value)> {
        self.0.1.iter().map(|(name, value)| (&**name, value))
    }

    /// The value of one field.
    pub fn get(&self, field: &str) -> Option<&Value> {
        self.fields().find_map(|(name, value)| (name == field).then_some(value))
    }

    /// As [`get`](Self::get), but at once where the field stands at its declared position.
    pub(crate) fn find(&self, position: usize, field: &str) -> Option<&Value> {
        let there = self.0.1.get(position).filter(|(name, _)| **name == *field);
        there.map(|(_, value)| value).or_else(|| self.get(field))
    }
}

/// Writes a struct or a list as `log` prints it, whatever holds its parts. Those of a list have no names.
pub(crate) fn show_parts<'a, T>(
    f: &mut fmt::Formatter,
    structure: Option<&str>,
    parts: impl Iterator<Item = (&'a str, T)>,
    show: impl Fn(T, &mut fmt::Formatter) -> fmt::Result,
) -> fmt::Result {
    write!(f, "{}{}", structure.unwrap_or_default(), if structure.is_some() { '(' } else { '[' })?;
    for (index, (name, part)) in parts.enumerate() {
        write!(f, "{}{name}{}", if index == 0 { "" } else { ", " }, if structure.is_some() { ": " } else { "" })?;
        show(part, f)?;
    }
    f.write_str(if structure.is_some() { ")" } else { "]" })
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.show(f, false)
    }
}

impl Value {
    fn show(&self, f: &mut fmt::Formatter, quoted: bool) -> fmt::Result {
        let show = |part: &Value, f: &mut fmt::Formatter| part.show(f, quoted);
        match self {
            Value::Struct(value) => show_parts(f, Some(value.name()), value.fields(), show),
            Value::List(elements) => show_parts(f, None, elements.iter().map(|element| ("", element)), show),
            Value::Name(text) if quoted => write!(f, "{text:?}"),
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

    /// As a script would spell it: like its display, but with names in quotes.
    #[doc(hidden)]
    pub fn spelt(&self) -> String {
        fmt::from_fn(|f| self.show(f, true)).to_string()
    }
}
