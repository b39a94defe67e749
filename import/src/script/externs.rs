//! One `extern` declaration for each class that the game must supply. An asset holds only what a node changes, so a
//! class's parameters are whatever any of its nodes sets.

use std::collections::HashMap;

use super::names::{Names, without_kind, without_letter};
use super::text;
use super::types::{Type, Types};
use crate::model::Reference;

const MAX_PARAMETERS: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Kind {
    Function,
    Service,
    Task,
    /// A task in the place of a tree that cannot be called.
    Tree,
}

pub struct Argument {
    pub property: String,
    pub ty: Type,
    pub text: String,
    pub source: Source,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Literal,
    Myself,
    Key,
    /// A key that the node may write.
    Out,
}

/// What is known of Unreal's own classes: the name for their `BlackboardKey`, and their `AcceptableRadius`. The tasks
/// among them fail if the key is not set.
const KNOWN: [(&str, &str, Option<&str>); 5] = [
    ("BTTask_MoveTo", "goal", Some("5.0")),
    ("BTTask_MoveDirectlyToward", "goal", Some("5.0")),
    ("BTTask_RotateToFaceBBEntry", "target", None),
    ("BTDecorator_IsAtLocation", "goal", Some("50.0")),
    ("BTService_DefaultFocus", "target", None),
];

pub struct Externs {
    /// Of all that is called.
    pub names: Names,
    classes: Vec<Class>,
    places: HashMap<(Kind, Reference), usize>,
}

struct Class {
    name: String,
    kind: Kind,
    source: Reference,
    /// The name for its `BlackboardKey`, if it is one of the known.
    key_name: Option<&'static str>,
    parameters: Vec<Parameter>,
    is_used: bool,
}

/// A property that holds keys of several types is one of these for each.
struct Parameter {
    property: String,
    ty: Type,
    name: String,
    /// Whether every node so far gives it.
    is_always: bool,
    sources: Vec<Source>,
    default: Option<String>,
}

impl Parameter {
    fn is_for(&self, argument: &Argument) -> bool {
        self.ty == argument.ty && self.property.eq_ignore_ascii_case(&argument.property)
    }

    fn is_required(&self) -> bool {
        self.is_always && self.default.is_none()
    }

    fn takes_key(&self) -> bool {
        self.sources.iter().any(|source| matches!(source, Source::Key | Source::Out))
    }

    fn is_positional(&self) -> bool {
        self.is_required() && !self.sources.contains(&Source::Literal)
    }

    /// An `out` parameter can have no default, and takes nothing but a key.
    fn is_out(&self) -> bool {
        self.is_required() && self.sources == [Source::Out]
    }
}

impl Externs {
    pub fn new(builtins: &[&str]) -> Self {
        Self { names: Names::without(builtins), classes: Vec::new(), places: HashMap::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.classes.is_empty()
    }

    /// A call, which is right once [`Self::settle`] has followed all calls; and the arguments that find no room.
    pub fn call<'a>(
        &mut self,
        kind: Kind,
        source: &Reference,
        arguments: &'a [Argument],
    ) -> (String, Vec<&'a Argument>) {
        let place = *self.places.entry((kind, source.clone())).or_insert_with(|| {
            self.classes.push(Class::new(kind, source, &mut self.names));
            self.classes.len() - 1
        });
        let class = &mut self.classes[place];
        let left_out = class.learn(arguments);
        let written = class.parameters.iter().filter_map(|parameter| {
            let argument = arguments.iter().find(|argument| parameter.is_for(argument))?;
            let label = if parameter.is_positional() { String::new() } else { format!("{}: ", parameter.name) };
            Some(format!("{label}{}{}", if parameter.is_out() { "out " } else { "" }, argument.text))
        });
        (format!("{}({})", class.name, written.collect::<Vec<_>>().join(", ")), left_out)
    }

    pub fn settle(&mut self, types: &Types) {
        self.classes.iter_mut().for_each(|class| class.settle(types));
    }

    pub fn declarations(&self, types: &Types) -> String {
        let mut classes: Vec<&Class> = self.classes.iter().collect();
        classes.sort_by_key(|class| (class.kind, &class.name));
        classes.iter().map(|class| class.declaration(types) + "\n").collect()
    }
}

impl Class {
    fn new(kind: Kind, source: &Reference, names: &mut Names) -> Self {
        let known = KNOWN.iter().find(|(class, ..)| source.package == "/Script/AIModule" && source.name == *class);
        let radius = known.and_then(|(.., radius)| *radius).map(|radius| Parameter {
            property: "AcceptableRadius".into(),
            ty: Type::Float,
            name: String::new(),
            is_always: false,
            sources: Vec::new(),
            default: Some(radius.into()),
        });
        let stem = without_kind(&source.name);
        Self {
            name: if kind == Kind::Function { names.snake(stem) } else { names.camel(stem) },
            kind,
            source: source.clone(),
            key_name: known.map(|(_, name, _)| *name),
            parameters: Vec::from_iter(radius),
            is_used: false,
        }
    }

    fn learn<'a>(&mut self, arguments: &'a [Argument]) -> Vec<&'a Argument> {
        let mut left_out = Vec::new();
        for argument in arguments {
            // A flag is stored only where it differs from its default.
            let opposite = match &*argument.text {
                "true" => Some("false".into()),
                "false" => Some("true".into()),
                _ => None,
            };
            let has_room = self.parameters.len() < MAX_PARAMETERS;
            match self.parameters.iter_mut().find(|parameter| parameter.is_for(argument)) {
                Some(parameter) => {
                    if parameter.ty == Type::Bool && parameter.default != opposite {
                        parameter.default = None;
                    }
                    if !parameter.sources.contains(&argument.source) {
                        parameter.sources.push(argument.source);
                    }
                }
                None if has_room => self.parameters.push(Parameter {
                    property: argument.property.clone(),
                    ty: argument.ty,
                    name: String::new(),
                    is_always: !self.is_used,
                    sources: vec![argument.source],
                    default: opposite,
                }),
                None => left_out.push(argument),
            }
        }
        for parameter in &mut self.parameters {
            parameter.is_always &= arguments.iter().any(|argument| parameter.is_for(argument));
        }
        self.is_used = true;
        left_out
    }

    fn settle(&mut self, types: &Types) {
        self.parameters.sort_by_key(|own| (!own.is_positional(), !own.is_required(), !own.takes_key()));
        let properties: Vec<String> = self.parameters.iter().map(|parameter| parameter.property.clone()).collect();
        let mut names = Names::default();
        for parameter in &mut self.parameters {
            let stem = match &*parameter.property {
                "BlackboardKey" => self.key_name.unwrap_or("key"),
                property => without_letter(property.strip_prefix("EQSRequest.").unwrap_or(property), 'b'),
            };
            let suffix = match parameter.ty {
                _ if properties.iter().filter(|other| **other == parameter.property).count() == 1 => "",
                Type::Entity => "actor",
                Type::Vector => "location",
                ty => types.spell(ty),
            };
            parameter.name = names.snake(&format!("{stem} {suffix}"));
        }
    }

    fn declaration(&self, types: &Types) -> String {
        let declare = |own: &Parameter| {
            let needs_key = self.kind == Kind::Task && self.key_name.is_some() && own.property == "BlackboardKey";
            let may_be_none = own.ty.is_optional() && own.takes_key() && !needs_key;
            let (optional, default) = match &own.default {
                Some(default) => ("", format!(" = {default}")),
                None if !own.is_always => ("?", " = none".into()),
                None => (if may_be_none { "?" } else { "" }, String::new()),
            };
            format!(
                "{}{}: {}{optional}{default}",
                if own.is_out() { "out " } else { "" },
                own.name,
                types.spell(own.ty)
            )
        };
        let parameters = self.parameters.iter().map(declare).collect::<Vec<_>>().join(", ");
        let (word, result) = match self.kind {
            Kind::Function => ("fn", " -> bool"),
            Kind::Service => ("service", ""),
            Kind::Task | Kind::Tree => ("task", ""),
        };
        let Reference { package, name } = &self.source;
        let origin = match package.strip_prefix("/Script/") {
            _ if self.kind == Kind::Tree => format!("Stands in for the tree {package}."),
            Some("AIModule") => format!("Unreal's {name}."),
            Some(module) => format!("The C++ class {name}, of {module}."),
            None => format!("The Blueprint {package}."),
        };
        let (note, origin) =
            (self.note().map_or(String::new(), |note| text::note(&note)), text::comment("///", &origin));
        format!("{note}{origin}extern {word} {}({parameters}){result}\n", self.name)
    }

    /// What the assets do not tell of it.
    fn note(&self) -> Option<String> {
        let list = |test: fn(&Parameter) -> bool| {
            let names: Vec<String> =
                self.parameters.iter().filter(|own| test(own)).map(|own| format!("`{}`", own.name)).collect();
            (!names.is_empty()).then(|| names.join(", "))
        };
        let is_unreals = self.source.package == "/Script/AIModule";
        let mut note = match self.kind {
            Kind::Tree => return None,
            _ if is_unreals => {
                format!("{}: settings that no node changes have Unreal's or the project's defaults.", self.name)
            }
            _ => format!("{}: add any settings that it has besides; no asset shows them.", self.name),
        };
        if let Some(names) = list(|own| !own.is_always && own.default.is_none()) {
            note += &format!(" A node that does not set {names} passes none.");
        }
        let is_goal = |own: &Parameter| own.property == "BlackboardKey" && !own.is_always && !own.is_out();
        if let Some(names) = list(is_goal).filter(|_| self.kind == Kind::Task && self.key_name.is_some()) {
            note += &format!(" As in Unreal, the game must fail it if it gets no {}.", names.replace(", ", " and no "));
        }
        if let Some(names) = list(Parameter::is_out).filter(|_| !is_unreals) {
            note += &format!(" Drop `out` if it only reads {names}.");
        }
        let may_write = self.kind != Kind::Function && self.key_name.is_none();
        if let Some(names) = list(|own| own.takes_key() && !own.is_out()).filter(|_| may_write) {
            note += &format!(" Add `out` if it writes {names}.");
        }
        Some(note)
    }
}
