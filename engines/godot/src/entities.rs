//! Entities are nodes. They have numbers of their own, because an instance id does not outlast a saved game.

use std::cell::RefCell;
use std::collections::HashMap;

use godot::prelude::*;
use ramus::{Entity, StructValue, Value, ValueType};
use serde::{Deserialize, Serialize};

/// Stands for a node that was freed before Ramus met it.
pub const FREED: Entity = Entity(0);

#[derive(Default)]
struct Table {
    nodes: HashMap<Entity, InstanceId>,
    entities: HashMap<InstanceId, Entity>,
    last: u64,
}

thread_local!(static TABLE: RefCell<Table> = RefCell::default());

pub fn of(node: InstanceId) -> Entity {
    TABLE.with_borrow_mut(|Table { nodes, entities, last }| {
        *entities.entry(node).or_insert_with(|| {
            *last = last.wrapping_add(1);
            nodes.insert(Entity(*last), node);
            Entity(*last)
        })
    })
}

pub fn node(entity: Entity) -> Option<Gd<Node>> {
    Gd::try_from_instance_id(TABLE.with_borrow(|table| table.nodes.get(&entity).copied())?).ok()
}

pub fn forget_freed() {
    TABLE.with_borrow_mut(|Table { nodes, entities, .. }| {
        nodes.retain(|_, node| node.lookup_validity() || entities.remove(node).is_none());
    });
}

pub fn holds_freed(value: &Value) -> bool {
    match value {
        Value::Entity(entity) => node(*entity).is_none(),
        Value::Struct(value) => value.fields().any(|(_, field)| holds_freed(field)),
        Value::List(elements) => elements.iter().any(holds_freed),
        _ => false,
    }
}

/// A freed node takes with it all up to the nearest optional, which becomes `none`, or list, which loses an element.
/// Where there is neither, nothing is left.
pub fn without_freed(ty: &ValueType, value: &Value) -> Option<Value> {
    match (ty, value) {
        _ if !holds_freed(value) => Some(value.clone()),
        (ValueType::Optional(inner), _) => Some(without_freed(inner, value).unwrap_or(Value::None)),
        (ValueType::List(element, _), Value::List(all)) => {
            Some(Value::List(all.iter().filter_map(|value| without_freed(element, value)).collect()))
        }
        (ValueType::Struct(name, fields), Value::Struct(value)) => {
            let kept = fields.iter().map(|it| Some((&*it.name, without_freed(&it.ty, value.get(&it.name)?)?)));
            Some(Value::Struct(StructValue::new(&**name, kept.collect::<Option<Vec<_>>>()?)))
        }
        _ => None,
    }
}

/// The entities that are in the scene tree, by path.
#[derive(Serialize, Deserialize)]
pub struct Saved {
    paths: Vec<(Entity, String)>,
    last: u64,
}

pub fn save() -> Saved {
    let (mut all, last) = TABLE.with_borrow(|table| (Vec::from_iter(table.nodes.keys().copied()), table.last));
    all.sort();
    let path = |entity| Some((entity, node(entity).filter(|node| node.is_inside_tree())?.get_path().to_string()));
    Saved { paths: all.into_iter().filter_map(path).collect(), last }
}

pub fn load(saved: &Saved, root: &Gd<Node>) {
    let find = |(entity, path): &(Entity, String)| Some((*entity, root.get_node_or_null(path.as_str())?.instance_id()));
    let nodes: HashMap<_, _> = saved.paths.iter().filter_map(find).collect();
    let entities = nodes.iter().map(|(entity, node)| (*node, *entity)).collect();
    TABLE.set(Table { nodes, entities, last: saved.last });
}
