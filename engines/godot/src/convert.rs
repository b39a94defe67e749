//! Values to variants and back. None of it runs GDScript.

use godot::builtin::{AnyArray, AnyDictionary};
use godot::meta::{Element, GodotImmutable};
use godot::prelude::*;
use ramus::{ParamInfo, StructValue, Value, ValueType, Vec3};

use crate::entities;

/// The type that a value has in GDScript, with its name there. It is `NIL` if it may be of two.
pub fn godot_type(ty: &ValueType) -> (VariantType, &'static str) {
    match ty {
        ValueType::Bool => (VariantType::BOOL, "bool"),
        ValueType::Int => (VariantType::INT, "int"),
        ValueType::Float | ValueType::Duration => (VariantType::FLOAT, "float"),
        ValueType::Vec3 => (VariantType::VECTOR3, "Vector3"),
        ValueType::Name | ValueType::Enum(..) => (VariantType::STRING_NAME, "StringName"),
        ValueType::Entity => (VariantType::OBJECT, "Node"),
        ValueType::Optional(inner) if matches!(**inner, ValueType::Entity) => godot_type(inner),
        ValueType::Struct(..) => (VariantType::DICTIONARY, "Dictionary"),
        ValueType::List(..) => (VariantType::ARRAY, "Array"),
        _ => (VariantType::NIL, "Variant"),
    }
}

pub fn to_variant(ty: &ValueType, value: &Value) -> Variant {
    match (ty, value) {
        (ValueType::Optional(inner), _) => {
            entities::without_freed(inner, value).map_or_else(Variant::nil, |value| to_variant(inner, &value))
        }
        (_, Value::Bool(value)) => value.to_variant(),
        (_, Value::Int(value)) => value.to_variant(),
        (_, Value::Float(value)) => value.to_variant(),
        (_, Value::Duration(nanos)) => (*nanos as f64 / 1e9).to_variant(),
        (_, Value::Vec3(Vec3 { x, y, z })) => Vector3::new(*x, *y, *z).to_variant(),
        (_, Value::Name(text) | Value::Variant(text)) => StringName::from(&**text).to_variant(),
        (_, Value::Entity(entity)) => entities::node(*entity).to_variant(),
        (ValueType::Struct(_, fields), Value::Struct(value)) => dictionary(fields, value.fields()).to_variant(),
        (ValueType::List(element, _), Value::List(all)) => {
            let all = all.iter().filter_map(|value| entities::without_freed(element, value));
            let all = all.map(|value| to_variant(element, &value));
            match godot_type(element).0 {
                VariantType::BOOL => array::<bool>(all),
                VariantType::INT => array::<i64>(all),
                VariantType::FLOAT => array::<f64>(all),
                VariantType::VECTOR3 => array::<Vector3>(all),
                VariantType::STRING_NAME => array::<StringName>(all),
                VariantType::OBJECT => array::<Option<Gd<Node>>>(all),
                VariantType::DICTIONARY => array::<VarDictionary>(all),
                _ => array::<Variant>(all),
            }
        }
        _ => Variant::nil(),
    }
}

fn array<T: Element + FromGodot>(all: impl Iterator<Item = Variant>) -> Variant {
    all.map(|element| element.to::<T>()).collect::<Array<T>>().to_variant()
}

/// As [`to_variant`], for a parameter that may ask for a vector in the plane or the number of a variant.
pub fn to_argument(ty: &ValueType, value: &Value, declared: VariantType) -> Variant {
    match (ty, value, declared) {
        (_, Value::Vec3(Vec3 { x, y, .. }), VariantType::VECTOR2) => Vector2::new(*x, *y).to_variant(),
        (ValueType::Enum(_, variants), Value::Variant(name), VariantType::INT) => {
            (variants.iter().position(|variant| variant == name).unwrap_or(0) as i64).to_variant()
        }
        _ => to_variant(ty, value),
    }
}

/// The fields of a struct, or the arguments of a message.
pub fn dictionary<'a>(
    fields: &[ParamInfo],
    values: impl Iterator<Item = (&'a str, impl std::borrow::Borrow<Value>)>,
) -> VarDictionary {
    let mut all = VarDictionary::new();
    for (field, (name, value)) in fields.iter().zip(values) {
        all.set(&name.to_variant(), &to_variant(&field.ty, value.borrow()));
    }
    all
}

/// The value for what is called `name`, or why there is none. Paths lead from the node `base`.
pub fn from_variant(name: &str, ty: &ValueType, given: &Variant, base: InstanceId) -> Result<Value, String> {
    let value = read(ty, given, base).map_err(|problem| format!("`{name}{problem}"))?;
    entities::without_freed(ty, &value).ok_or_else(|| format!("`{name}` needs a node that has not been freed"))
}

/// An error goes on from the name of the whole, as in ``[2].who` is missing``.
fn read(ty: &ValueType, given: &Variant, base: InstanceId) -> Result<Value, String> {
    let number = || given.try_to::<f64>().or_else(|_| given.try_to::<i64>().map(|whole| whole as f64)).ok();
    let value = match (ty, given.get_type()) {
        (ValueType::Optional(_), VariantType::NIL) => Some(Value::None),
        (ValueType::Optional(inner), _) => Some(read(inner, given, base)?),
        (ValueType::Bool, _) => given.try_to().ok().map(Value::Bool),
        (ValueType::Int, VariantType::INT) => {
            Some(Value::Int(given.to::<i64>().try_into().map_err(|_| format!("` has 32 bits, too few for {given}"))?))
        }
        (ValueType::Float, _) => number().map(|number| Value::Float(number as f32)),
        (ValueType::Duration, _) => {
            number().filter(|seconds| !seconds.is_nan()).map(|seconds| Value::Duration((seconds * 1e9).round() as i64))
        }
        (ValueType::Vec3, VariantType::VECTOR3) => Some(Value::Vec3(given.to::<Vector3>().to_array().into())),
        (ValueType::Vec3, VariantType::VECTOR2) => {
            let Vector2 { x, y } = given.to();
            Some(Value::Vec3(Vec3 { x, y, z: 0.0 }))
        }
        (ValueType::Name, _) => text(given).map(|text| Value::Name(text.into())),
        (ValueType::Enum(name, variants), _) => {
            let by_name = text(given).and_then(|text| variants.iter().find(|variant| ***variant == text));
            let found = by_name.or_else(|| variants.get(usize::try_from(given.try_to::<i64>().ok()?).ok()?));
            let unknown = || format!("` is of type `{name}` ({}), and got {}", variants.join(", "), show(given));
            Some(Value::Variant(found.ok_or_else(unknown)?.clone()))
        }
        (ValueType::Entity, VariantType::OBJECT) if !given.booleanize() => Some(Value::Entity(entities::FREED)),
        (ValueType::Entity, VariantType::OBJECT) => given.try_to().ok().map(entity),
        (ValueType::Entity, VariantType::NODE_PATH) => {
            let found = Gd::<Node>::try_from_instance_id(base).ok();
            let found = found.and_then(|base| base.get_node_or_null(&given.to::<NodePath>()));
            Some(entity(found.ok_or_else(|| format!("` needs a node, and there is none at \"{given}\""))?))
        }
        (ValueType::Struct(name, fields), VariantType::DICTIONARY) => {
            Some(Value::Struct(StructValue::new(&**name, read_fields(fields, &given.to(), base)?)))
        }
        (ValueType::List(element, capacity), _) => match given.try_to_relaxed::<AnyArray>() {
            Ok(all) if all.len() > *capacity => {
                return Err(format!("` holds {capacity} values, and got {}", all.len()));
            }
            Ok(all) => {
                let read = |(at, given)| read(element, &given, base).map_err(|problem| format!("[{at}]{problem}"));
                Some(Value::List(all.iter_shared().enumerate().map(read).collect::<Result<_, _>>()?))
            }
            Err(_) => None,
        },
        _ => None,
    };
    value.ok_or_else(|| format!("` is of type `{ty}` ({} in GDScript), and got {}", godot_type(ty).1, show(given)))
}

fn read_fields(fields: &[ParamInfo], given: &AnyDictionary, base: InstanceId) -> Result<Vec<(String, Value)>, String> {
    let known = |key: &Variant| text(key).is_some_and(|key| fields.iter().any(|field| field.name == key));
    if let Some(key) = given.keys_shared().find(|key| !known(key)) {
        return Err(format!("` has no {}; it has {}", show(&key), names(fields.iter().map(|field| &*field.name))));
    }
    let read = |field: &ParamInfo| {
        let value = match given.get(&field.name.to_variant()) {
            Some(given) => read(&field.ty, &given, base),
            None => field.default.clone().ok_or_else(|| "` is missing".into()),
        };
        Ok((field.name.clone(), value.map_err(|problem| format!(".{}{problem}", field.name))?))
    };
    fields.iter().map(read).collect()
}

/// A dictionary that GDScript may leave out.
#[derive(Clone, Debug, GodotConvert)]
#[godot(transparent)]
pub struct MessageArgs(pub AnyDictionary);

impl Default for MessageArgs {
    fn default() -> Self {
        Self(VarDictionary::new().into_read_only().upcast_any_dictionary())
    }
}

// SAFETY: Godot shares only the default, which is empty and read-only.
unsafe impl GodotImmutable for MessageArgs {}

/// All the arguments of a message.
pub fn arguments(
    (name, params): &(String, Vec<ParamInfo>),
    given: &AnyDictionary,
    base: InstanceId,
) -> Result<Vec<(String, Value)>, String> {
    read_fields(params, given, base).map_err(|problem| format!("`{name}{problem}"))
}

pub fn borrowed(all: &[(String, Value)]) -> Vec<(&str, Value)> {
    all.iter().map(|(name, value)| (&**name, value.clone())).collect()
}

/// Names in a sentence.
pub fn names<'a>(all: impl Iterator<Item = &'a str>) -> String {
    let all: Vec<_> = all.map(|name| format!("`{name}`")).collect();
    if all.is_empty() { "none".into() } else { all.join(", ") }
}

fn entity(node: Gd<Node>) -> Value {
    Value::Entity(entities::of(node.instance_id()))
}

fn text(given: &Variant) -> Option<String> {
    matches!(given.get_type(), VariantType::STRING | VariantType::STRING_NAME).then(|| given.to_string())
}

/// What may hold an object is shown by its type alone, since `_to_string` is GDScript.
pub fn show(given: &Variant) -> String {
    match given.get_type() {
        VariantType::STRING | VariantType::STRING_NAME => format!("{:?}", given.to_string()),
        VariantType::NIL => "null".into(),
        VariantType::BOOL | VariantType::INT | VariantType::FLOAT => given.to_string(),
        VariantType::OBJECT if let Ok(object) = given.try_to::<Gd<Object>>() => format!("a {}", object.get_class()),
        other => format!("a value of type {}", type_name(other)),
    }
}

pub fn type_name(ty: VariantType) -> String {
    godot::global::type_string(ty.ord().into()).to_string()
}
