//! Blackboards. Every key is `extern`, since in Unreal any code may write any key.

use std::collections::HashMap;

use super::names::{Names, without_kind, without_letter};
use super::text;
use super::types::{Type, Types};
use crate::model::{Key, KeyKind, Link, Value};
use crate::project::Project;

/// A key as a script knows it.
#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    pub kind: KeyKind,
}

impl Variable {
    pub fn is_self(&self) -> bool {
        self.name == "self"
    }
}

pub struct Boards<'a> {
    project: &'a Project,
    boards: Vec<Named>,
}

#[derive(Clone, Default)]
struct Named {
    name: String,
    /// One for each of its keys.
    variables: Vec<Variable>,
    /// By a key's identity.
    places: HashMap<String, usize>,
}

impl<'a> Boards<'a> {
    pub fn new(project: &'a Project, types: &mut Types) -> Self {
        let mut boards = vec![Named::default(); project.boards.len()];
        let mut taken = vec![Names::default(); project.boards.len()];
        let mut parents_first: Vec<usize> = (0..boards.len()).collect();
        parents_first.sort_by_cached_key(|&place| project.lineage(place).count());
        for place in parents_first {
            let (board, named) = (&project.boards[place], &mut boards[place]);
            let stem = without_kind(&board.name);
            let suffix = if stem.to_lowercase().contains("blackboard") { "" } else { "_Blackboard" };
            named.name = types.names.camel(&format!("{stem}{suffix}"));
            let mut names = Link::place(&board.parent).map(|parent| taken[parent].clone()).unwrap_or_default();
            for key in &board.keys {
                let identity = Key::identity(&key.name);
                named.variables.push(match identity == Key::SELF {
                    true => own_actor(),
                    false => Variable {
                        name: names.snake(without_letter(&key.name, 'b')),
                        ty: types.of(&key.kind, project),
                        kind: key.kind.clone(),
                    },
                });
                named.places.entry(identity).or_insert(named.variables.len() - 1);
            }
            taken[place] = names;
        }
        Self { project, boards }
    }

    pub fn name(&self, board: usize) -> &str {
        &self.boards[board].name
    }

    /// The key that a node of a tree with this blackboard means.
    pub fn variable(&self, board: Option<usize>, name: &str) -> Variable {
        let identity = Key::identity(name);
        let mut lineage = board.into_iter().flat_map(|board| self.project.lineage(board)).map(|at| &self.boards[at]);
        // The project declares every other.
        lineage.find_map(|named| Some(named.variables[*named.places.get(&identity)?].clone())).unwrap_or_else(own_actor)
    }

    pub fn declaration(&self, place: usize, types: &mut Types) -> String {
        let (board, named) = (&self.project.boards[place], &self.boards[place]);
        let mut out = String::new();
        if let Some(why) = &board.missing {
            out += &text::note(&format!("A blackboard is missing, so this has only the keys that nodes use: {why}."));
        }
        let mut heading = format!("blackboard {}", named.name);
        match &board.parent {
            Some(Link { found: Ok(parent), .. }) => heading += &format!(": {}", self.name(*parent)),
            Some(Link { found: Err(why), to }) => out += &text::note(&format!("Its parent {} {why}.", to.package)),
            None => {}
        }
        out += &format!("{heading} {{\n");
        let mut category = &None;
        for (key, variable) in board.keys.iter().zip(&named.variables) {
            if key.category != *category {
                category = &key.category;
                out += &format!("\n{}", text::comment("//", category.as_deref().unwrap_or("")));
            }
            match &key.description {
                Some(words) if variable.is_self() => out += &text::comment("//", &format!("self: {words}")),
                _ if variable.is_self() => {}
                _ => out += &declare(key, variable, types),
            }
        }
        out + "}\n"
    }
}

fn own_actor() -> Variable {
    Variable { name: "self".into(), ty: Type::Entity, kind: KeyKind::Object }
}

fn declare(key: &Key, Variable { name, ty, .. }: &Variable, types: &mut Types) -> String {
    let mut notes = Vec::from_iter(match &key.kind {
        _ if key.is_guessed => Some(format!("{} is in no blackboard at hand, so its type is a guess.", key.name)),
        KeyKind::Class => Some(format!("{} holds a class. Here it is the class's name, or \"\" for none.", key.name)),
        KeyKind::Rotator => Some(format!("{} holds a rotator. Here it is a vec3 of pitch, yaw and roll.", key.name)),
        KeyKind::Other(class) => Some(format!("{} has the type {class}. Here it is only a handle.", key.name)),
        _ => None,
    });
    let mut settings = key.settings.clone();
    let base =
        settings.take("BaseClass", |value| if let Value::Asset(class) = value { Some(class.clone()) } else { None });
    let mut default = None;
    // A vector keeps the default that it was given when that is switched off.
    if *ty == Type::Vector && settings.flag("bUseDefaultValue") != Some(true) {
        settings.ignore(&["DefaultValue"]);
    } else if *ty == Type::Vector {
        default = types.constant(*ty, &Value::Vector([0.0; 3]));
    }
    for name in ["DefaultValue", "bDefaultValue"] {
        default = settings.take(name, |value| types.constant(*ty, value)).or(default);
    }
    notes.extend(settings.0.iter().map(|(name, value)| format!("{}: {name} = {value} is left out.", key.name)));
    format!(
        "{}{}{}extern {name}: {}{}{} {}\n",
        notes.iter().map(|note| text::note(note)).collect::<String>(),
        text::comment("///", key.description.as_deref().unwrap_or("")),
        if key.is_synced { "shared " } else { "" },
        types.spell(*ty),
        if ty.is_optional() { "?" } else { "" },
        default.map_or(String::new(), |default| format!(" = {default}")),
        base.map_or(String::new(), |class| text::comment("//", &class.name.replace('\n', " "))).trim_end(),
    )
}
