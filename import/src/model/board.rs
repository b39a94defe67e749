//! Blackboards, and the Blueprint enums of their keys.

use std::collections::HashMap;

use super::{Link, Reference, Settings, at_most};
use crate::error::Result;
use crate::package::{ExportId, Package, Properties, Property};

#[derive(Default)]
pub struct Board {
    pub name: String,
    pub parent: Option<Link>,
    pub keys: Vec<Key>,
    /// Why its asset could not be read, if it only stands in for one.
    pub missing: Option<String>,
}

pub struct Key {
    pub name: String,
    pub kind: KeyKind,
    pub description: Option<String>,
    pub category: Option<String>,
    pub is_synced: bool,
    /// Those of its type, such as a base class or a default.
    pub settings: Settings,
    /// Whether it is known only from the nodes that use it.
    pub is_guessed: bool,
}

#[derive(Clone)]
pub enum KeyKind {
    Bool,
    Int,
    Float,
    Name,
    String,
    Class,
    Vector,
    Rotator,
    Object,
    Enum(Link),
    /// With its class.
    Other(String),
}

impl Key {
    /// The key in which Unreal keeps the agent's own actor.
    pub const SELF: &str = "selfactor";

    /// Unreal's names ignore case.
    pub fn identity(name: &str) -> String {
        name.to_lowercase()
    }
}

impl KeyKind {
    /// From the last word of a class, such as `BlackboardKeyType_Bool` or `BTTask_SetKeyValueBool`.
    pub fn named(word: &str) -> Option<Self> {
        Some(match word {
            "Bool" => Self::Bool,
            "Int" | "Int32" => Self::Int,
            "Float" => Self::Float,
            "Name" => Self::Name,
            "String" => Self::String,
            "Class" => Self::Class,
            "Vector" => Self::Vector,
            "Rotator" => Self::Rotator,
            "Object" => Self::Object,
            _ => return None,
        })
    }
}

pub fn read(package: &Package, id: ExportId) -> Result<Board> {
    let mut properties = package.properties(id)?;
    let entries = properties.structs("Keys")?;
    at_most(entries.len(), 4096, "keys")?;
    Ok(Board {
        name: package.name_of(id).into(),
        parent: properties.import("Parent")?.map(Link::from),
        keys: entries.into_iter().map(|entry| key(package, entry)).collect::<Result<_>>()?,
        missing: None,
    })
}

fn key(package: &Package, mut entry: Properties) -> Result<Key> {
    let (class, mut properties) = match entry.export("KeyType")? {
        Some(id) => (package.class(id)?.name, package.properties(id)?),
        None => ("None".into(), Properties::default()),
    };
    let word = class.strip_prefix("BlackboardKeyType_").unwrap_or(&class);
    let kind = if matches!(word, "Enum" | "NativeEnum") {
        let name = properties.text("EnumName").unwrap_or("Enum".into());
        KeyKind::Enum(properties.import("EnumType")?.unwrap_or(Reference { package: String::new(), name }).into())
    } else {
        KeyKind::named(word).unwrap_or(KeyKind::Other(word.into()))
    };
    Ok(Key {
        name: entry.text("EntryName").unwrap_or("None".into()),
        kind,
        description: entry.text("EntryDescription"),
        category: entry.name("EntryCategory"),
        is_synced: entry.flag("bInstanceSynced"),
        settings: Settings::read(package, properties)?,
        is_guessed: false,
    })
}

/// The names that the editor shows, which a Blueprint enum keeps apart from its own `NewEnumerator0`.
pub fn enum_values(package: &Package, id: ExportId) -> Option<Vec<String>> {
    let Property::Map(pairs) = package.properties(id).ok()?.take("DisplayNameMap")? else { return None };
    let texts = pairs.into_iter().filter_map(|pair| match pair {
        (Property::Text(name), Property::Text(shown)) => Some((name, shown)),
        _ => None,
    });
    let mut shown: HashMap<String, String> = texts.collect();
    let mut enumerators = package.enumerators(id).ok()?;
    enumerators.pop().filter(|(name, _)| name.ends_with("_MAX") && enumerators.len() <= 256)?;
    let named = |((name, value), place): ((String, i64), i64)| {
        shown.remove(name.rsplit("::").next()?).filter(|_| value == place)
    };
    enumerators.into_iter().zip(0..).map(named).collect()
}
