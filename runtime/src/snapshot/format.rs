//! What a snapshot holds, in versions 1 and 2. No name may change here, nor the order of fields or variants.
//!
//! The names of fields, and the numbers in them, are given by the compiler's layout, and are part of the format too.
//! A later release may add fields: one that a snapshot lacks keeps the value that it has in a new agent.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::error::{Error, ErrorKind};

pub fn damaged(how: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Snapshot, format!("the snapshot is damaged: {how}"))
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedCrowd {
    pub shape: Shape,
    pub clock: i64,
    pub ticks: u64,
    pub seed: u64,
    pub spawned: u64,
    pub shared: Cells,
    /// Of every slot. Those that are odd hold the agents, in order.
    pub generations: Vec<u32>,
    pub free: Vec<u32>,
    pub agents: Vec<SavedAgent>,
}

/// Since version 2.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedPopulation {
    /// The generation of each squad, from number 1 on. Those that are odd exist.
    pub squads: Vec<u32>,
    pub crowds: Vec<(SavedCrowd, SavedSquads)>,
}

/// What one crowd of a population knows of the squads.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SavedSquads {
    /// From number 1 on: whether an agent of the crowd has ever joined it, and its keys.
    pub keys: Vec<(bool, Cells)>,
    /// The number of each agent's squad, where 0 is the crowd's own.
    pub of_agents: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedLoneAgent {
    pub shape: Shape,
    /// As the agent last knew them.
    pub shared: Cells,
    pub agent: SavedAgent,
}

/// The names for which cells have numbers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shape {
    pub tree: String,
    pub fingerprint: u64,
    /// Each as it is declared: `shared alarm: bool`, `parameter home: vec3`.
    pub keys: Vec<String>,
    /// Each after the position of its part, if it has one: `#4 deadline`.
    pub fields: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedAgent {
    pub entity: u64,
    pub age: i64,
    pub runs: u32,
    pub busy: u8,
    pub life: u8,
    pub paused: bool,
    pub faulted: bool,
    /// If its tree draws random numbers.
    pub generator: Option<u64>,
    pub keys: Cells,
    /// Without the numbers that are zero, and the fields of tasks that are no lane's leaf. Since version 2, the
    /// places from [`MESSAGES`] on tell more about the messages.
    pub fields: Cells,
    pub messages: Vec<String>,
}

/// Each waiting message has two places from this on: its sender, which is `true` for the agent itself, an entity,
/// or nothing for the game; and its arguments.
pub const MESSAGES: u32 = 1 << 31;

/// Values by their place in the [`Shape`], in order. The cells inside a value have the same place.
pub type Cells = Vec<(u32, Cell)>;

/// A float is kept as its bits, since JSON has no infinities.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cell {
    Number(i64),
    /// The key behind an `out` parameter.
    Key(u32),
    None,
    Bool(bool),
    Int(i32),
    Float(u32),
    Duration(i64),
    Vec3([u32; 3]),
    Name(Arc<str>),
    Entity(u64),
    Variant(Arc<str>),
    /// Since version 2: the names of its fields, with a space between. The cells of their values follow.
    Struct(Arc<str>),
    /// Since version 2: its length. The cells of its elements follow.
    List(u32),
}
