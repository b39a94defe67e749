//! Trees and blackboards in Unreal's own terms, the same whichever version saved them.

mod board;
mod graph;
mod tree;
mod value;

use std::io::Read;

pub use self::board::{Board, Key, KeyKind};
pub use self::tree::{Logic, Node, Object, Tree};
pub use self::value::{Settings, Value};
use crate::error::{Error, Refusal, Result};
pub use crate::package::Reference;
use crate::package::{ExportId, Package};

const CLASSES: [&str; 4] = ["BehaviorTree", "BlackboardData", "UserDefinedEnum", "ObjectRedirector"];

pub enum Asset {
    Tree(Box<Tree>),
    Board(Board),
    /// The names of a Blueprint enum's values, from 0; none if they could not be read.
    Enum(Vec<String>),
    /// What the editor leaves behind when it moves one of the others.
    Moved(Reference),
}

/// A reference to another asset. Once the project is gathered, it has that one's place, or why it has none.
#[derive(Clone)]
pub struct Link {
    pub to: Reference,
    pub found: std::result::Result<usize, String>,
}

impl From<Reference> for Link {
    fn from(to: Reference) -> Self {
        Self { to, found: Err(String::new()) }
    }
}

impl Link {
    pub fn place(link: &Option<Link>) -> Option<usize> {
        link.as_ref()?.found.as_ref().ok().copied()
    }
}

impl Asset {
    pub fn read(file: impl Read) -> std::result::Result<Self, Refusal> {
        let (package, id) = Package::read(file, &CLASSES)?;
        Self::of(&package, id).map_err(|error| Refusal { is_other_kind: matches!(error, Error::OtherKind(_)), error })
    }

    fn of(package: &Package, id: ExportId) -> Result<Self> {
        let class = package.class(id)?.name;
        match &*class {
            "BehaviorTree" => tree::read(package, id).map(|tree| Self::Tree(tree.into())),
            "BlackboardData" => board::read(package, id).map(Self::Board),
            "UserDefinedEnum" => Ok(Self::Enum(board::enum_values(package, id).unwrap_or_default())),
            _ => package.import_of(&CLASSES).map(Self::Moved).ok_or(Error::OtherKind(class)),
        }
    }
}

fn at_most(count: usize, limit: usize, what: &str) -> Result<()> {
    if count > limit { Err(Error::TooLarge(format!("more than {limit} {what}"))) } else { Ok(()) }
}
