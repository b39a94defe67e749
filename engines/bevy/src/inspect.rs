//! What an agent is doing, for inspectors.

use std::collections::BTreeMap;
use std::time::Duration;

use bevy_ecs::prelude::*;
use bevy_reflect::Reflect;
use bevy_reflect::std_traits::ReflectDefault;
use glam::Vec3;
use ramus::{Node, Value};

use crate::Agents;

/// Shows an agent through `Reflect`. Insert a default one, and the plugin fills it in after each tick.
///
/// It is a copy: to change a key, use [`Agents::set`].
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Component, Default)]
pub struct Inspect {
    /// The active nodes from the top down, each with its label if it has one: `sequence "attack"`.
    pub active_path: Vec<String>,
    /// Its keys, and its tree's parameters and variables.
    pub keys: BTreeMap<String, KeyValue>,
}

/// A value of the language.
#[derive(Reflect, Clone, Debug, PartialEq)]
#[reflect(no_field_bounds)]
#[non_exhaustive]
pub enum KeyValue {
    /// `none`. An optional that holds something is that value itself.
    None,
    /// A `bool`.
    Bool(bool),
    /// An `int`.
    Int(i32),
    /// A `float`.
    Float(f32),
    /// A `duration`, or zero for a negative one.
    Duration(Duration),
    /// A `vec3`.
    Vec3(Vec3),
    /// An `entity`.
    Entity(Entity),
    /// A `name`, or a variant of an enum.
    Name(String),
    /// A struct's fields.
    Struct(BTreeMap<String, KeyValue>),
    /// A list.
    List(Vec<KeyValue>),
}

impl From<&Value> for KeyValue {
    fn from(value: &Value) -> Self {
        match value {
            Value::None => Self::None,
            &Value::Bool(value) => Self::Bool(value),
            &Value::Int(value) => Self::Int(value),
            &Value::Float(value) => Self::Float(value),
            &Value::Duration(nanos) => Self::Duration(Duration::from_nanos(nanos.try_into().unwrap_or(0))),
            &Value::Vec3(value) => Self::Vec3(value.into()),
            &Value::Entity(value) => Self::Entity(value.into()),
            Value::Name(name) | Value::Variant(name) => Self::Name(name.to_string()),
            Value::Struct(all) => Self::Struct(all.fields().map(|(name, value)| (name.into(), value.into())).collect()),
            Value::List(all) => Self::List(all.iter().map(Self::from).collect()),
            other => Self::Name(other.to_string()),
        }
    }
}

fn title(node: Node) -> String {
    node.label().map_or_else(|| node.name().into(), |label| format!("{} {label:?}", node.name()))
}

pub(crate) fn update<S: 'static>(agents: Res<Agents<S>>, mut inspected: Query<(Entity, &mut Inspect)>) {
    for (entity, mut inspect) in &mut inspected {
        if let Some(id) = agents.members.get(&entity).and_then(|member| member.id)
            && let Ok(crowd) = agents.population.crowd(id)
            && let (Ok(path), Ok(keys)) = (crowd.active_path(id), crowd.keys(id))
        {
            let keys = keys.iter().map(|(name, value)| (name.to_string(), value.into())).collect();
            inspect.set_if_neq(Inspect { active_path: path.into_iter().map(title).collect(), keys });
        }
    }
}
