//! Holding a script against what a game was built to expect, for bindings in any language.
//!
//! The game's side is a list of declarations, much as a script spells them, so it can grow without new types.

use std::collections::HashSet;

use crate::error::{Error, ErrorKind};
use crate::schema::{Role, Schema};
use crate::value::{Base, Type, Types};

#[derive(Clone, Default)]
pub struct Expected {
    /// `key target: entity?`, `parameter home: vec3`, `message Hit(by: entity)`, `enum Mood { Calm, Angry }`,
    /// `struct Contact { who: entity, threat: float }`, or an extern: `task MoveTo(goal: entity)`, or its bare name to leave its types unchecked.
    pub declarations: Vec<String>,
    /// The parameters for which the game gives an argument without fail, if that is known before it spawns.
    pub always_given: Option<Vec<&'static str>>,
}

/// How the game's declarations and the schema correspond.
#[derive(Default)]
pub struct Linked {
    /// For each extern of the schema, its position among those that the game declares.
    pub externs: Vec<u32>,
    /// For each of the game's declarations of that kind, its index in the schema.
    pub keys: Vec<u32>,
    pub params: Vec<u32>,
    pub messages: Vec<u32>,
}

/// A declaration's keyword, which a bare name lacks, and its name.
pub fn head(declaration: &str) -> (&str, &str) {
    let head = declaration.split(['(', ':', '{']).next().unwrap_or_default().trim();
    head.split_once(' ').map_or(("", head), |(keyword, name)| (keyword, name.trim()))
}

pub fn is_extern(declaration: &str) -> bool {
    matches!(head(declaration).0, "" | "task" | "service" | "fn")
}

/// As a script declares a message, without defaults: `message Arrived`, `message Hit(by: entity, damage: int)`.
pub fn message_declaration(name: &str, payload: Option<Type>, types: &Types) -> String {
    let Some(Base::Struct(id)) = payload.map(|ty| ty.base) else { return format!("message {name}") };
    let params = types.structure(id).fields.iter().map(|field| format!("{}: {}", field.name, types.spell(field.ty)));
    format!("message {name}({})", params.collect::<Vec<_>>().join(", "))
}

fn is_type(declaration: &str, name: &str) -> bool {
    matches!(head(declaration), ("enum" | "struct", found) if found == name)
}

impl Expected {
    /// Fails with every way in which the script does not fit.
    pub fn link(&self, schema: &Schema) -> Result<Linked, Error> {
        let mut linker = Linker {
            expected: self,
            schema,
            linked: Linked::default(),
            mismatches: Vec::new(),
            compared: HashSet::new(),
        };
        linker.externs();
        for declaration in &self.declarations {
            match head(declaration) {
                (keyword @ ("key" | "parameter"), name) => linker.key(declaration, keyword, name),
                ("message", name) => linker.message(declaration, name),
                _ => {}
            }
        }
        linker.arguments();
        match linker.mismatches.join("\n  ") {
            list if list.is_empty() => Ok(linker.linked),
            list => {
                let message =
                    format!("`{}` does not fit the bindings that the game was built with:\n  {list}", schema.tree);
                Err(Error::new(ErrorKind::Mismatch, message))
            }
        }
    }
}

struct Linker<'a> {
    expected: &'a Expected,
    schema: &'a Schema,
    linked: Linked,
    mismatches: Vec<String>,
    compared: HashSet<Base>,
}

impl Linker<'_> {
    fn report(&mut self, mismatch: String) {
        if !self.mismatches.contains(&mismatch) {
            self.mismatches.push(mismatch);
        }
    }

    fn lacks(&mut self, game: &str) {
        self.report(format!("the game expects `{game}`, which the script lacks"));
    }

    fn compare(&mut self, script: &str, game: &str) {
        let [first, second] = [script, game].map(|text| text.split_whitespace().collect::<String>());
        if first != second {
            self.report(format!("the script has `{script}`, but the game expects `{game}`"));
        }
    }

    /// An enum crosses as the number of its variant and a struct as its bytes, so both sides must declare the same.
    fn crosses(&mut self, ty: Type) {
        if !self.compared.insert(ty.base) {
            return;
        }
        if let Some(script) = self.schema.types.declaration(ty.base)
            && let Some(game) = self.expected.declarations.iter().find(|game| is_type(game, head(&script).1))
        {
            self.compare(&script, game);
        }
        self.schema.types.inside(ty.base).into_iter().for_each(|inner| self.crosses(inner));
    }

    fn externs(&mut self) {
        for declared in &self.schema.externs {
            let signature = declared.signature(&self.schema.types);
            let mut known = (0..).zip(self.expected.declarations.iter().filter(|game| is_extern(game)));
            let Some((position, game)) = known.find(|(_, game)| head(game).1 == declared.name) else {
                self.report(format!("the script calls `extern {signature}`, which the game lacks"));
                continue;
            };
            if !head(game).0.is_empty() {
                self.compare(&signature, game);
            }
            declared.params.iter().map(|param| param.ty).chain(declared.result).for_each(|ty| self.crosses(ty));
            self.linked.externs.push(position);
        }
    }

    fn key(&mut self, game: &str, keyword: &str, name: &str) {
        let is_key = keyword == "key";
        let mut keys = (0..).zip(&self.schema.keys);
        let Some((index, key)) = keys
            .find(|(_, key)| key.name == name && if is_key { key.role == Role::Key } else { key.role.is_parameter() })
        else {
            return self.lacks(game);
        };
        self.compare(&format!("{keyword} {name}: {}", self.schema.types.spell(key.ty)), game);
        self.crosses(key.ty);
        if is_key { &mut self.linked.keys } else { &mut self.linked.params }.push(index);
    }

    fn message(&mut self, game: &str, name: &str) {
        let Ok(index) = self.schema.find_message(name) else { return self.lacks(game) };
        let (payload, types) = (self.schema.payloads[index as usize], &self.schema.types);
        self.compare(&message_declaration(name, payload, types), game.trim_end().trim_end_matches("()"));
        payload.into_iter().for_each(|ty| self.crosses(ty));
        self.linked.messages.push(index);
    }

    fn arguments(&mut self) {
        let Some(given) = &self.expected.always_given else { return };
        for key in self.schema.keys.iter().filter(|key| key.role == Role::Parameter { required: true }) {
            if !given.contains(&&*key.name) {
                self.report(format!("the parameter `{}` needs an argument, which the game may not give", key.name));
            }
        }
    }
}
