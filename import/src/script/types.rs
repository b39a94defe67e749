//! The types of keys and parameters, the enums among them, and values as literals.

use std::collections::HashMap;

use super::names::{Names, without_kind, without_letter};
use super::text;
use crate::model::{KeyKind, Link, Reference, Value};
use crate::project::Project;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Type {
    Bool,
    Int,
    Float,
    Name,
    Vector,
    Entity,
    Enum(usize),
}

impl Type {
    /// Whether a key of it can be unset.
    pub fn is_optional(self) -> bool {
        matches!(self, Type::Vector | Type::Entity)
    }
}

/// A value that is no key, with its type.
pub fn literal(value: &Value) -> Option<(Type, String)> {
    Some(match value {
        Value::Bool(flag) => (Type::Bool, flag.to_string()),
        Value::Int(int) => (Type::Int, int.to_string()),
        Value::Float(float) => (Type::Float, format!("{float:?}")),
        Value::Text(words) | Value::Enumerator(words) => (Type::Name, text::string(words)),
        Value::Asset(asset) => (Type::Name, text::string(&format!("{}.{}", asset.package, asset.name))),
        Value::Vector([x, y, z]) => (Type::Vector, format!("vec3({x:?}, {y:?}, {z:?})")),
        Value::Key(..) | Value::Other(_) => return None,
    })
}

#[derive(Default)]
pub struct Types {
    /// Of enums and blackboards.
    pub names: Names,
    enums: Vec<Enum>,
    places: HashMap<Reference, usize>,
}

struct Enum {
    name: String,
    source: Reference,
    /// Whether its own asset was read. Otherwise only the values that the trees use are known.
    is_whole: bool,
    /// What the editor calls each value, from 0.
    shown: Vec<Option<String>>,
    variants: Vec<String>,
}

impl Types {
    pub fn of(&mut self, kind: &KeyKind, project: &Project) -> Type {
        match kind {
            KeyKind::Bool => Type::Bool,
            KeyKind::Int => Type::Int,
            KeyKind::Float => Type::Float,
            KeyKind::Name | KeyKind::String | KeyKind::Class => Type::Name,
            KeyKind::Vector | KeyKind::Rotator => Type::Vector,
            KeyKind::Object | KeyKind::Other(_) => Type::Entity,
            KeyKind::Enum(link) => Type::Enum(self.enum_for(link, project)),
        }
    }

    fn enum_for(&mut self, Link { to, found }: &Link, project: &Project) -> usize {
        *self.places.entry(to.clone()).or_insert_with(|| {
            let values = found.as_ref().map_or(&[][..], |&place| &project.enums[place]);
            let mut shown: Vec<_> = values.iter().cloned().map(Some).collect();
            shown.resize(values.len().max(1), None);
            let name = self.names.camel(without_letter(without_kind(&to.name), 'E'));
            self.enums.push(Enum {
                name,
                source: to.clone(),
                is_whole: !values.is_empty(),
                shown,
                variants: Vec::new(),
            });
            self.enums.len() - 1
        })
    }

    pub fn spell(&self, ty: Type) -> &str {
        match ty {
            Type::Bool => "bool",
            Type::Int => "int",
            Type::Float => "float",
            Type::Name => "name",
            Type::Vector => "vec3",
            Type::Entity => "entity",
            Type::Enum(place) => &self.enums[place].name,
        }
    }

    /// The variant with this number, which the editor may be known to have `shown` by some name.
    pub fn variant(&mut self, place: usize, number: u8, shown: Option<&str>) -> String {
        let (own, number) = (&mut self.enums[place], usize::from(number));
        own.shown.resize(own.shown.len().max(number + 1), None);
        if own.shown[number].is_none() {
            own.shown[number] = shown.map(String::from);
        }
        format!("{}.{}", own.name, own.variants.get(number).map_or("", |variant| variant))
    }

    /// A value for a key of this type.
    pub fn constant(&mut self, ty: Type, value: &Value) -> Option<String> {
        match (ty, value) {
            (Type::Enum(place), Value::Int(number)) => Some(self.variant(place, u8::try_from(*number).ok()?, None)),
            (Type::Name, Value::Text(text)) if text == "None" => Some("\"\"".into()),
            (Type::Entity, Value::Text(text)) if text.is_empty() => Some("none".into()),
            _ => literal(value).filter(|(own, _)| *own == ty).map(|(_, text)| text),
        }
    }

    /// Names the variants, once all uses have been seen.
    pub fn settle(&mut self) {
        for own in &mut self.enums {
            let mut names = Names::default();
            let name = |(number, shown): (usize, &Option<String>)| {
                names.camel(&shown.clone().unwrap_or(format!("Value{number}")))
            };
            own.variants = own.shown.iter().enumerate().map(name).collect();
        }
    }

    pub fn declarations(&self) -> String {
        let declare = |Enum { name, source, is_whole, variants, .. }: &Enum| {
            let note =
                format!("{}'s values are not in the assets at hand. Complete {name}, in their order.", source.name);
            let note = if *is_whole { String::new() } else { text::note(&note) };
            format!("{note}enum {name} {{ {} }}\n\n", variants.join(", "))
        };
        self.enums.iter().map(declare).collect()
    }
}
