//! What was set on a node or a key: a flat list of plain values, with Unreal's wrappers taken off.

use super::{KeyKind, Reference, at_most};
use crate::error::Result;
use crate::package::{Package, Properties, Property};

/// What the editor or the running game keeps for itself.
const BOOKKEEPING: [&str; 11] = [
    "TreeAsset",
    "ParentNode",
    "UberGraphFrame",
    "AIOwner",
    "ActorOwner",
    "ObservedKeyNames",
    "bShowPropertyDetails",
    "bShowEventDetails",
    "bStopOnOverlapNeedsUpdate",
    "bIsEnumNameValid",
    "EQSRequest.bInitialized",
];

#[derive(Clone)]
pub enum Value {
    Bool(bool),
    Int(i32),
    /// A finite one, as are the parts of a vector.
    Float(f32),
    Text(String),
    /// Without its enum's name.
    Enumerator(String),
    Vector([f32; 3]),
    Asset(Reference),
    /// A key of the blackboard, with the kind that it must have, if that is known.
    Key(String, Option<KeyKind>),
    /// What a script has no value for, in words.
    Other(String),
}

/// A struct's fields are named `Struct.Field`.
#[derive(Clone, Default)]
pub struct Settings(pub Vec<(String, Value)>);

impl Settings {
    pub(super) fn read(package: &Package, properties: Properties) -> Result<Self> {
        let mut settings = Self::default();
        for (name, property) in properties.0 {
            settings.add(package, name, property)?;
        }
        Ok(settings)
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }

    /// Takes a setting out if `read` makes something of it. What is left in the end is what was not understood.
    pub fn take<T>(&mut self, name: &str, read: impl FnOnce(&Value) -> Option<T>) -> Option<T> {
        let position = self.0.iter().position(|(own, _)| own.eq_ignore_ascii_case(name))?;
        let result = read(&self.0[position].1)?;
        self.0.remove(position);
        Some(result)
    }

    pub fn ignore(&mut self, names: &[&str]) {
        self.0.retain(|(own, _)| !names.iter().any(|name| own.eq_ignore_ascii_case(name)));
    }

    pub fn flag(&mut self, name: &str) -> Option<bool> {
        self.take(name, |value| if let Value::Bool(flag) = value { Some(*flag) } else { None })
    }

    pub fn int(&mut self, name: &str) -> Option<i32> {
        self.take(name, |value| if let Value::Int(int) = value { Some(*int) } else { None })
    }

    pub fn float(&mut self, name: &str) -> Option<f32> {
        self.take(name, |value| if let Value::Float(float) = value { Some(*float) } else { None })
    }

    pub fn text(&mut self, name: &str) -> Option<String> {
        self.take(name, |value| if let Value::Text(text) = value { Some(text.clone()) } else { None })
    }

    /// Which of an enum's `cases` it is, whether that is stored by name or by number.
    pub fn case<'a>(&mut self, name: &str, cases: &[&'a str]) -> Option<&'a str> {
        self.take(name, |value| match value {
            Value::Enumerator(case) => cases.iter().copied().find(|known| known.eq_ignore_ascii_case(case)),
            Value::Int(number) => cases.get(usize::try_from(*number).ok()?).copied(),
            _ => None,
        })
    }

    fn add(&mut self, package: &Package, name: String, property: Property) -> Result<()> {
        package.spend(name.len())?;
        let value = match property {
            _ if BOOKKEEPING.contains(&&*name) => return Ok(()),
            Property::Struct(ty, fields) => return self.add_struct(package, name, &ty, fields),
            Property::Array(parameters) if name.ends_with("QueryConfig") => {
                return parameters.into_iter().try_for_each(|parameter| self.add(package, name.clone(), parameter));
            }
            property => Value::of(property),
        };
        self.0.push((name, value));
        at_most(self.0.len(), 256, "settings on one node or key")
    }

    fn add_struct(&mut self, package: &Package, mut name: String, ty: &str, mut fields: Properties) -> Result<()> {
        // The key that gives its value, with that key's kind, and else the value.
        let (key, kind, value) = match ty {
            "BlackboardKeySelector" => (fields.name("SelectedKeyName"), None, None),
            "GameplayTag" => (None, None, fields.take("TagName")),
            // A parameter of a query. It keeps an int or a bool in the bits of its float.
            "AIDynamicParam" => {
                name = fields.name("ParamName").unwrap_or(name);
                let value = match fields.take("ParamType") {
                    Some(Property::Enumerator(kind)) if !kind.ends_with("Float") => Some(Property::Unread(kind)),
                    _ => fields.take("Value"),
                };
                match fields.take("BBKey") {
                    Some(Property::Struct(_, mut selector)) => (selector.name("SelectedKeyName"), None, value),
                    _ => (None, None, value),
                }
            }
            // Since Unreal 5.5, most of a built-in node's values may come from a key.
            _ if let Some(kind) = ty.strip_prefix("ValueOrBBKey_") => {
                (fields.name("Key"), KeyKind::named(kind), fields.take("DefaultValue"))
            }
            _ => {
                let mut fields = fields.0.into_iter();
                return fields
                    .try_for_each(|(field, value)| self.add(package, format!("{name}.{}", shown(&field)), value));
            }
        };
        match (key, value) {
            (Some(key), _) => self.0.push((name, Value::Key(key, kind))),
            (None, Some(value)) => self.add(package, name, value)?,
            (None, None) => {}
        }
        at_most(self.0.len(), 256, "settings on one node or key")
    }
}

/// A field of a Blueprint struct is stored with a number and a GUID after its name.
fn shown(field: &str) -> &str {
    match field.rsplitn(3, '_').collect::<Vec<_>>()[..] {
        [guid, _, name] if guid.len() == 32 => name,
        _ => field,
    }
}

impl Value {
    fn of(property: Property) -> Self {
        let list = |parts: Vec<String>| Value::Other(format!("[{}]", parts.join(", ")));
        let words = |property| Value::of(property).to_string();
        match property {
            Property::Bool(flag) => Value::Bool(flag),
            Property::Int(int) => int.try_into().map_or_else(|_| Value::Other(int.to_string()), Value::Int),
            Property::Float(float) if (float as f32).is_finite() => Value::Float(float as f32),
            Property::Float(float) => Value::Other(format!("{float:?}")),
            Property::Text(text) => Value::Text(text),
            Property::Enumerator(name) => Value::Enumerator(name.rsplit("::").next().unwrap_or(&name).into()),
            Property::Null => Value::Text(String::new()),
            Property::Export(_) => Value::Other("an object of its own".into()),
            Property::Import(reference) => Value::Asset(reference),
            Property::Vector(parts) if parts.iter().all(|&part| (part as f32).is_finite()) => {
                Value::Vector(parts.map(|part| part as f32))
            }
            Property::Vector(parts) => Value::Other(format!("{parts:?}")),
            Property::Struct(_, fields) => {
                list(fields.0.into_iter().map(|(name, value)| format!("{}: {}", shown(&name), words(value))).collect())
            }
            Property::Array(elements) => list(elements.into_iter().map(words).collect()),
            Property::Map(pairs) => {
                list(pairs.into_iter().map(|(key, value)| format!("{}: {}", words(key), words(value))).collect())
            }
            Property::Unread(ty) => Value::Other(format!("an unread {ty}")),
        }
    }
}

/// For comments.
impl std::fmt::Display for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Value::Bool(flag) => write!(f, "{flag}"),
            Value::Int(int) => write!(f, "{int}"),
            Value::Float(float) => write!(f, "{float:?}"),
            Value::Text(text) => write!(f, "\"{text}\""),
            Value::Enumerator(words) | Value::Other(words) => write!(f, "{words}"),
            Value::Vector([x, y, z]) => write!(f, "({x:?}, {y:?}, {z:?})"),
            Value::Asset(asset) => write!(f, "{}.{}", asset.package, asset.name),
            Value::Key(key, _) => write!(f, "the key {key}"),
        }
    }
}
