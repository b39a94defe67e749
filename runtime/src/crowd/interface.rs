//! What a tree and a game offer each other, for a host that has no bindings.

use std::fmt;
use std::sync::Arc;

use super::Crowd;
use crate::schema::{ExternKind, Role};
use crate::state::Source;
use crate::value::{Base, Type, Types, Value};

/// The keys, messages and externs of a tree, with their types.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TreeInfo {
    /// The keys of its blackboard, but for those that a parameter hides, and its parameters.
    pub keys: Vec<KeyInfo>,
    /// The name and the parameters of each message.
    pub messages: Vec<(String, Vec<ParamInfo>)>,
    /// The externs that the tree uses.
    pub externs: Vec<ExternInfo>,
}

/// A key, or a parameter of the tree.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct KeyInfo {
    /// Its name.
    pub name: String,
    /// Its type.
    pub ty: ValueType,
    /// What it starts as. A parameter that needs an argument has nothing.
    pub first: Option<Value>,
    /// Whether it is `shared`.
    pub shared: bool,
    /// Whether it is a parameter.
    pub parameter: bool,
}

/// A parameter of an extern or a message, or a field of a struct.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ParamInfo {
    /// Its name.
    pub name: String,
    /// Its type.
    pub ty: ValueType,
    /// Whether it is `out`.
    pub out: bool,
    /// What it is when the game leaves it out of a message or a struct, if the game may.
    pub default: Option<Value>,
}

/// A task, a service or a function of the game.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ExternInfo {
    /// Its name.
    pub name: String,
    /// Which of the three it is.
    pub kind: ExternKind,
    /// Its parameters.
    pub params: Vec<ParamInfo>,
    /// What a function returns.
    pub result: Option<ValueType>,
}

/// The type of a [`Value`]. It displays as a script spells it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum ValueType {
    /// `bool`.
    Bool,
    /// `int`.
    Int,
    /// `float`.
    Float,
    /// `duration`.
    Duration,
    /// `vec3`.
    Vec3,
    /// `name`.
    Name,
    /// `entity`.
    Entity,
    /// An enum's name and variants.
    Enum(String, Vec<Arc<str>>),
    /// A struct's name and fields.
    Struct(String, Vec<ParamInfo>),
    /// A list's elements and capacity.
    List(Box<ValueType>, usize),
    /// That type, or `none`.
    Optional(Box<ValueType>),
}

impl<T> Crowd<T> {
    /// Describes its tree, so that a host without bindings can check and convert what it gives.
    pub fn interface(&self) -> TreeInfo {
        let (schema, types) = (self.schema(), &self.codec.types);
        let named = (0..)
            .zip(&schema.keys)
            .filter(|(at, key)| key.role != Role::Variable && schema.key(&key.name) == Some(*at));
        let keys = named.map(|(_, key)| {
            let block = if key.shared { &schema.shared[..] } else { &schema.state[..] };
            let first = || Source::new(block, key.offset, &self.codec).value(key.ty);
            KeyInfo {
                name: key.name.clone(),
                ty: describe(types, key.ty),
                first: (key.role != Role::Parameter { required: true }).then(first),
                shared: key.shared,
                parameter: key.role.is_parameter(),
            }
        });
        let messages = schema.messages.iter().zip(&schema.payloads).map(|(name, payload)| {
            match payload.map(|ty| describe(types, ty)) {
                Some(ValueType::Struct(_, params)) => (name.clone(), params),
                _ => (name.clone(), Vec::new()),
            }
        });
        let externs = schema.externs.iter().map(|declared| {
            let params = declared.params.iter().map(|param| ParamInfo {
                name: param.name.clone(),
                ty: describe(types, param.ty),
                out: param.out,
                default: None,
            });
            let result = declared.result.map(|ty| describe(types, ty));
            ExternInfo { name: declared.name.clone(), kind: declared.kind, params: params.collect(), result }
        });
        TreeInfo { keys: keys.collect(), messages: messages.collect(), externs: externs.collect() }
    }
}

fn describe(types: &Types, ty: Type) -> ValueType {
    match ty.base {
        base if ty.optional => ValueType::Optional(describe(types, base.plain()).into()),
        Base::Bool => ValueType::Bool,
        Base::Int => ValueType::Int,
        Base::Float => ValueType::Float,
        Base::Duration => ValueType::Duration,
        Base::Vec3 => ValueType::Vec3,
        Base::Name => ValueType::Name,
        Base::Entity => ValueType::Entity,
        Base::Enum(id) => ValueType::Enum(types.spell(ty), types.enums[id as usize].variants.clone()),
        Base::List(id) => {
            ValueType::List(describe(types, types.list(id).element).into(), types.list(id).capacity as usize)
        }
        Base::Struct(id) => {
            let fields = types.structure(id).fields.iter().map(|field| ParamInfo {
                name: field.name.to_string(),
                ty: describe(types, field.ty),
                out: false,
                default: field.first.clone(),
            });
            ValueType::Struct(types.spell(ty), fields.collect())
        }
    }
}

impl fmt::Display for ValueType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Bool => "bool",
            Self::Int => "int",
            Self::Float => "float",
            Self::Duration => "duration",
            Self::Vec3 => "vec3",
            Self::Name => "name",
            Self::Entity => "entity",
            Self::Enum(name, _) | Self::Struct(name, _) => name,
            Self::List(element, capacity) => return write!(f, "list<{element}, {capacity}>"),
            Self::Optional(inner) => return write!(f, "{inner}?"),
        })
    }
}
