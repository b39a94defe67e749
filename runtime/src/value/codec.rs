//! What gives bits their meaning: a program's types, and the names met so far.

use std::collections::HashMap;
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard};

use super::{Base, Entity, Enum, Type, Types, Value, Vec3};
use crate::error::{Error, ErrorKind};

/// A simple value's scalars as registers hold them, with zeros after the last. An optional's first scalar says
/// whether it is set, and `none` is all zeros, so equal bits mean no change.
pub type Bits = [u64; 4];

/// The one NaN that is ever stored, so that no engine's choice of payload can show.
pub const NAN: u32 = 0x7fc0_0000;

#[inline]
pub(crate) fn float_bits(value: f32) -> u64 {
    if value.is_nan() { NAN } else { value.to_bits() }.into()
}

#[derive(Debug)]
pub struct Codec {
    pub types: Types,
    /// For each enum, the number of each variant.
    variants: Vec<HashMap<Arc<str>, u32>>,
    /// Name 0 is the empty one.
    names: RwLock<Names>,
}

#[derive(Clone, Debug, Default)]
struct Names {
    texts: Vec<Arc<str>>,
    ids: HashMap<Arc<str>, u32>,
}

impl Default for Codec {
    fn default() -> Self {
        Self::new(Types::default(), &[])
    }
}

impl Codec {
    pub fn new(mut types: Types, names: &[Arc<str>]) -> Self {
        let enums = std::mem::take(&mut types.enums);
        let mut codec = Self { types, variants: Vec::new(), names: RwLock::default() };
        enums.into_iter().for_each(|declared| codec.add_enum(declared));
        for name in std::iter::once("").chain(names.iter().map(|name| &**name)) {
            codec.intern(name);
        }
        codec
    }

    pub fn add_enum(&mut self, declared: Enum) {
        self.variants.push(declared.variants.iter().cloned().zip(0..).collect());
        self.types.enums.push(declared);
    }

    fn known(&self) -> RwLockReadGuard<'_, Names> {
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

    /// The number of a variant of an enum.
    pub fn variant(&self, id: u32, name: &str) -> Option<u32> {
        self.variants[id as usize].get(name).copied()
    }

    pub fn name(&self, id: u64) -> Arc<str> {
        self.with_name(id, Arc::clone)
    }

    pub(crate) fn with_name<T>(&self, id: u64, read: impl FnOnce(&Arc<str>) -> T) -> T {
        let names = self.known();
        read(names.texts.get(id as usize).unwrap_or(&names.texts[0]))
    }

    pub fn names(&self) -> Vec<Arc<str>> {
        self.known().texts.clone()
    }

    /// The type as a script spells it.
    pub fn spell(&self, ty: Type) -> String {
        self.types.spell(ty)
    }

    /// Any bits give some value of a simple type.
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
                let variants = &self.types.enums[id as usize].variants;
                Value::Variant(variants.get(bits[0] as usize).unwrap_or(&variants[0]).clone())
            }
            Base::Struct(_) | Base::List(_) => Value::None,
        }
    }

    /// `None` if the value is not a simple one of the type.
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
            (Base::Enum(id), Value::Variant(name)) => [self.variant(id, name)?.into(), 0, 0],
            _ => return None,
        };
        Some(if ty.optional { [1, a, b, c] } else { [a, b, c, 0] })
    }

    /// Fails unless a value that the game gives to the key or parameter `name` is of its type.
    pub(crate) fn accept(&self, name: &str, ty: Type, value: &Value) -> Result<(), Error> {
        self.misfit(ty, value)
            .map_or(Ok(()), |(kind, path, problem)| Err(Error::new(kind, format!("`{name}{path}` {problem}"))))
    }

    /// The way to the first part of a value that does not fit, and what is wrong there.
    fn misfit(&self, ty: Type, value: &Value) -> Option<(ErrorKind, String, String)> {
        let here = |kind, problem: String| {
            Some((kind, String::new(), format!("has the type `{}`, which {problem}", self.spell(ty))))
        };
        match (ty.base, value) {
            (Base::List(id), Value::List(elements)) => {
                let list = self.types.list(id);
                if elements.len() > list.capacity as usize {
                    return here(ErrorKind::TooMany, format!("cannot hold {} values", elements.len()));
                }
                elements.iter().enumerate().find_map(|(index, element)| {
                    self.misfit(list.element, element)
                        .map(|(kind, path, problem)| (kind, format!("[{index}]{path}"), problem))
                })
            }
            (Base::Struct(id), Value::Struct(given))
                if ["", &*self.types.structure(id).name].contains(&given.name()) =>
            {
                let fields = &self.types.structure(id).fields;
                let is_unknown = |&(position, (name, _)): &(usize, (&str, _))| {
                    fields.get(position).into_iter().chain(fields).all(|field| *field.name != *name)
                };
                if let Some((_, (name, _))) = given.fields().enumerate().find(is_unknown) {
                    return here(ErrorKind::WrongType, format!("has no field `{name}`"));
                }
                fields.iter().enumerate().find_map(|(position, field)| match given.find(position, &field.name) {
                    Some(value) => self
                        .misfit(field.ty, value)
                        .map(|(kind, path, problem)| (kind, format!(".{}{path}", field.name), problem)),
                    None if field.first.is_some() => None,
                    None => here(ErrorKind::WrongType, format!("needs the field `{}`", field.name)),
                })
            }
            _ if self.encode(ty, value).is_some() => None,
            _ => here(ErrorKind::WrongType, format!("cannot hold {}", value.spelt())),
        }
    }
}
