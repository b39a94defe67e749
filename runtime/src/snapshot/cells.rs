//! Values to cells and back, and into a type that has changed since. Nothing that is read here is trusted.

use super::format::{Cell, Cells};
use crate::value::{Base, Codec, Entity, StructValue, Type, Value, Vec3};

/// No type nests this deep.
const MAX_DEPTH: u32 = 64;

pub fn push(cells: &mut Cells, place: u32, value: &Value) {
    let cell = match value {
        Value::None => Cell::None,
        Value::Bool(value) => Cell::Bool(*value),
        Value::Int(value) => Cell::Int(*value),
        Value::Float(value) => Cell::Float(value.to_bits()),
        Value::Duration(nanos) => Cell::Duration(*nanos),
        Value::Vec3(Vec3 { x, y, z }) => Cell::Vec3([x, y, z].map(|x| x.to_bits())),
        Value::Name(text) => Cell::Name(text.clone()),
        Value::Entity(Entity(id)) => Cell::Entity(*id),
        Value::Variant(name) => Cell::Variant(name.clone()),
        Value::Struct(value) => {
            let names: Vec<&str> = value.fields().map(|(name, _)| name).collect();
            cells.push((place, Cell::Struct(names.join(" ").into())));
            return value.fields().for_each(|(_, field)| push(cells, place, field));
        }
        Value::List(elements) => {
            cells.push((place, Cell::List(elements.len() as u32)));
            return elements.iter().for_each(|element| push(cells, place, element));
        }
    };
    cells.push((place, cell));
}

/// The cells of one place.
pub fn at(cells: &Cells, place: u32) -> &[(u32, Cell)] {
    let from = &cells[cells.partition_point(|(index, _)| *index < place)..];
    &from[..from.partition_point(|(index, _)| *index == place)]
}

/// The value that the cells of one place hold.
pub fn value(mut cells: &[(u32, Cell)]) -> Option<Value> {
    next(&mut cells, MAX_DEPTH).filter(|_| cells.is_empty())
}

fn next(cells: &mut &[(u32, Cell)], depth: u32) -> Option<Value> {
    let ((_, cell), depth) = (cells.split_off_first()?, depth.checked_sub(1)?);
    Some(match cell {
        Cell::Number(_) | Cell::Key(_) => return None,
        Cell::None => Value::None,
        Cell::Bool(value) => Value::Bool(*value),
        Cell::Int(value) => Value::Int(*value),
        Cell::Float(bits) => Value::Float(f32::from_bits(*bits)),
        Cell::Duration(nanos) => Value::Duration(*nanos),
        Cell::Vec3(bits) => {
            let [x, y, z] = bits.map(f32::from_bits);
            Value::Vec3(Vec3 { x, y, z })
        }
        Cell::Name(text) => Value::Name(text.clone()),
        Cell::Entity(id) => Value::Entity(Entity(*id)),
        Cell::Variant(name) => Value::Variant(name.clone()),
        Cell::Struct(names) => {
            let fields = names.split_whitespace().map(|name| Some((name, next(cells, depth)?)));
            Value::Struct(StructValue::new("", fields.collect::<Option<Vec<_>>>()?))
        }
        Cell::List(length) => Value::List((0..*length).map(|_| next(cells, depth)).collect::<Option<_>>()?),
    })
}

/// As much of a saved value as a type can hold: a struct field by field, and a list as far as it fits.
/// `drop` is told the way to each part that is lost, from `path`. `None` if that is all of it.
pub fn carry(codec: &Codec, ty: Type, value: &Value, path: &str, drop: &mut impl FnMut(String)) -> Option<Value> {
    match (ty.base, value) {
        (Base::Struct(id), Value::Struct(saved)) => {
            let declared = codec.types.structure(id);
            let mut fields = Vec::new();
            for (position, field) in declared.fields.iter().enumerate() {
                let path = format!("{path}.{}", field.name);
                let old = saved.find(position, &field.name);
                let kept = old.and_then(|old| carry(codec, field.ty, old, &path, drop));
                let is_lost = old.is_some() && kept.is_none();
                fields.push((field.name.clone(), kept.or_else(|| field.first.clone())?));
                is_lost.then(|| drop(path));
            }
            let new = StructValue::new(declared.name.clone(), fields);
            let gone = saved.fields().enumerate().filter(|&(position, (name, _))| new.find(position, name).is_none());
            gone.for_each(|(_, (name, _))| drop(format!("{path}.{name}")));
            Some(Value::Struct(new))
        }
        (Base::List(id), Value::List(elements)) => {
            let (list, each) = (codec.types.list(id), format!("{path}[…]"));
            let mut kept: Vec<Value> =
                elements.iter().filter_map(|old| carry(codec, list.element, old, &each, drop)).collect();
            (kept.len() < elements.len()).then(|| drop(each));
            (kept.len() > list.capacity as usize).then(|| drop(format!("{path}[{}…]", list.capacity)));
            kept.truncate(list.capacity as usize);
            Some(Value::List(kept.into()))
        }
        _ => codec.encode(ty, value).map(|_| value.clone()),
    }
}
