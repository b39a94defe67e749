//! Conditions on keys, and how they are joined and negated.

use std::fmt;

use super::Writer;
use crate::model::{KeyKind, Object, Reference, Settings};
use crate::script::boards::Variable;
use crate::script::externs::{Argument, Kind, Source};
use crate::script::text;
use crate::script::types::Type;

/// In the order of Unreal's arithmetic operations, each with its opposite and with how the editor describes it.
const COMPARISONS: [(&str, &str, &str); 6] = [
    ("==", "!=", " Is Equal To "),
    ("!=", "==", " Is Not Equal To "),
    ("<", ">=", " Is Less Than "),
    ("<=", ">", " Is Less Than Or Equal To "),
    (">", "<=", " Is Greater Than "),
    (">=", "<", " Is Greater Than Or Equal To "),
];

pub enum Condition {
    Always(bool),
    Key(String),
    /// Of the game.
    Call(String),
    Compare(String, &'static str, String),
    Not(Box<Condition>),
    Join(&'static str, Vec<Condition>),
}

impl Condition {
    pub fn negated_if(self, negate: bool) -> Self {
        match self {
            _ if !negate => self,
            Self::Always(value) => Self::Always(!value),
            Self::Compare(left, operator, right)
                if let Some((_, opposite, _)) = COMPARISONS.iter().find(|(own, ..)| *own == operator) =>
            {
                Self::Compare(left, opposite, right)
            }
            Self::Not(inner) => *inner,
            other => Self::Not(Box::new(other)),
        }
    }

    pub fn is_polled(&self) -> bool {
        match self {
            Self::Call(_) => true,
            Self::Always(_) | Self::Key(_) | Self::Compare(..) => false,
            Self::Not(inner) => inner.is_polled(),
            Self::Join(_, parts) => parts.iter().any(Self::is_polled),
        }
    }

    /// Equal within Unreal's tolerance.
    fn near(left: &str, right: &str) -> Self {
        let difference = if right == "0.0" { left.into() } else { format!("{left} - {right}") };
        Self::Compare(format!("abs({difference})"), "<", "0.0001".into())
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Always(value) => write!(f, "{value}"),
            Self::Key(text) | Self::Call(text) => write!(f, "{text}"),
            Self::Compare(left, operator, right) => write!(f, "{left} {operator} {right}"),
            Self::Not(inner) if matches!(**inner, Self::Key(_) | Self::Call(_)) => write!(f, "!{inner}"),
            Self::Not(inner) => write!(f, "!({inner})"),
            Self::Join(operator, parts) => {
                let spell =
                    |part: &Self| if matches!(part, Self::Join(..)) { format!("({part})") } else { part.to_string() };
                write!(f, "{}", parts.iter().map(spell).collect::<Vec<_>>().join(&format!(" {operator} ")))
            }
        }
    }
}

impl Writer<'_> {
    /// What a decorator tests, before any inversion.
    pub(super) fn condition(&mut self, object: &Object, settings: &mut Settings) -> Condition {
        let known = match object.builtin() {
            "BTDecorator_Blackboard" | "BTDecorator_ConditionalLoop" => self.query(settings),
            "BTDecorator_CompareBBEntries" => self.comparison(settings),
            _ => return Condition::Call(self.call(Kind::Function, object, settings)),
        };
        known.unwrap_or_else(|| {
            self.note(format!(
                "{}: its keys are not chosen, or do not fit its test, so it is false.",
                object.class.name
            ));
            Condition::Always(false)
        })
    }

    fn query(&mut self, settings: &mut Settings) -> Option<Condition> {
        // Unreal runs by the number. The editor keeps a named operation, and a value, for every kind of key.
        let operation = usize::try_from(settings.int("OperationType").unwrap_or(0)).ok()?;
        settings.ignore(&["BasicOperation", "ArithmeticOperation", "TextOperation"]);
        let (int, float) = (settings.int("IntValue").unwrap_or(0), settings.float("FloatValue").unwrap_or(0.0));
        let [words, description] =
            ["StringValue", "CachedDescription"].map(|name| settings.text(name).unwrap_or_default());
        let key = self.key(settings, "BlackboardKey", |_| true)?;
        let (name, &(operator, _, described)) = (key.name.clone(), COMPARISONS.get(operation)?);
        let is_set = match key.ty {
            Type::Int => return Some(Condition::Compare(name, operator, int.to_string())),
            Type::Float if operation < 2 => {
                return Some(Condition::near(&name, &format!("{float:?}")).negated_if(operation == 1));
            }
            Type::Float => return Some(Condition::Compare(name, operator, format!("{float:?}"))),
            Type::Enum(place) => {
                let shown =
                    description.rsplit_once(described).map(|(_, shown)| shown).filter(|shown| *shown != "UNKNOWN!");
                return Some(self.enum_query(name, place, operator, int.try_into().ok()?, shown));
            }
            Type::Name if !matches!(key.kind, KeyKind::Class) => return self.text_query(key, operation, &words),
            Type::Name => Condition::Compare(name, "!=", "\"\"".into()),
            Type::Bool => Condition::Key(name),
            Type::Entity if key.is_self() => Condition::Always(true),
            Type::Entity | Type::Vector => Condition::Compare(name, "!=", "none".into()),
        };
        (operation < 2).then(|| is_set.negated_if(operation == 1))
    }

    fn enum_query(
        &mut self,
        key: String,
        place: usize,
        operator: &'static str,
        number: u8,
        shown: Option<&str>,
    ) -> Condition {
        let variant = self.types.variant(place, number, shown);
        if matches!(operator, "==" | "!=") {
            return Condition::Compare(key, operator, variant);
        }
        // Variants have no order. Those below are listed, since the ones above may not be known.
        let mut below: Vec<String> = (0..number).map(|lower| self.types.variant(place, lower, None)).collect();
        below.extend(matches!(operator, "<=" | ">").then_some(variant));
        let is_below = match &below[..] {
            [] => Condition::Always(false),
            _ => Condition::Compare(key, "in", format!("[{}]", below.join(", "))),
        };
        is_below.negated_if(operator.starts_with('>'))
    }

    /// Equal, Not Equal, Contains and Not Contains.
    fn text_query(&mut self, key: Variable, operation: usize, words: &str) -> Option<Condition> {
        let is_empty = words == "None" && matches!(key.kind, KeyKind::Name);
        let test =
            match operation {
                0 | 1 => Condition::Compare(key.name, "==", text::string(if is_empty { "" } else { words })),
                2 | 3 => {
                    let arguments = [("text", key.name), ("part", text::string(words))].map(|(property, text)| {
                        Argument { property: property.into(), ty: Type::Name, text, source: Source::Key }
                    });
                    let class = Reference { package: "/Script/AIModule".into(), name: "Contains".into() };
                    self.note("A script cannot search a name, so the game is asked.");
                    Condition::Call(self.externs.call(Kind::Function, &class, &arguments).0)
                }
                _ => return None,
            };
        Some(test.negated_if(operation % 2 == 1))
    }

    fn comparison(&mut self, settings: &mut Settings) -> Option<Condition> {
        let differ = settings.case("Operator", &["Equal", "NotEqual"]) == Some("NotEqual");
        let a = self.key(settings, "BlackboardKeyA", |_| true)?;
        let b = self.key(settings, "BlackboardKeyB", |ty| ty == a.ty)?;
        if a.ty == Type::Vector {
            self.note("Unreal compares vectors within a small tolerance, and this exactly.");
        }
        let same = if a.ty == Type::Float {
            Condition::near(&a.name, &b.name)
        } else {
            Condition::Compare(a.name, "==", b.name)
        };
        Some(same.negated_if(differ))
    }
}
