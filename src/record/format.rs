//! The lines of a recording, as docs/debugging.md describes them.
//!
//! These types are the stored format, and share nothing with the runtime's own. A field or a kind of line may be
//! added; to change or remove one takes a new version, and a reader for the old.
#![allow(missing_docs)]

use serde::{Deserialize, Serialize};

pub const FORMAT: &str = "ramus-recording";
pub const VERSION: u64 = 1;

/// The first line.
#[derive(Serialize, Deserialize)]
pub struct Header {
    pub format: String,
    pub version: u64,
    /// How many earlier events a ring has dropped.
    #[serde(default)]
    pub dropped: u64,
}

/// Trees are numbered from 0, in the order of their lines.
#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename = "tree")]
pub struct Tree {
    pub name: String,
    pub keys: Vec<Key>,
    pub parts: Vec<Part>,
    #[serde(default)]
    pub sources: Vec<Source>,
    /// Whether the events of its agents have `reached` and `slow`.
    #[serde(default)]
    pub searches: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Source {
    pub file: String,
    /// `None` if it is the last text that an earlier tree has for this file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

/// Why the test that was recorded failed.
#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename = "failure")]
pub struct Failure {
    pub test: String,
    pub message: String,
    /// The expectation or the statement, as it is written.
    pub text: String,
    pub file: String,
    pub line: u32,
    pub time: u64,
}

#[derive(Serialize, Deserialize)]
pub struct Key {
    pub name: String,
    #[serde(rename = "type")]
    pub ty: String,
    pub shared: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Part {
    pub index: String,
    pub kind: PartKind,
    pub name: String,
    pub args: String,
    pub subject: String,
    pub label: Option<String>,
    pub parent: Option<u32>,
    pub observer: bool,
    pub polled: bool,
    pub reads: Vec<u32>,
    pub needs: Vec<String>,
    pub file: String,
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PartKind {
    Composite,
    Task,
    Call,
    Decorator,
    Service,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Type {
    Tree,
    Begin,
    Enter,
    Close,
    Start,
    Skip,
    Finish,
    Abort,
    Aborted,
    Blocked,
    Leave,
    Restart,
    Takeover,
    Declined,
    Service,
    Write,
    Message,
    Log,
    End,
    Stop,
    Remove,
    Fault,
    Full,
    Choose,
    Hold,
    Send,
    Lost,
    Bypass,
    Failure,
    /// Of a later release. Readers pass over the line.
    #[default]
    #[serde(other)]
    Unknown,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Event {
    #[serde(rename = "type")]
    pub ty: Type,
    pub agent: u64,
    pub tick: u64,
    /// In nanoseconds.
    pub time: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tree: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entity: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub keys: Option<Vec<Option<String>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub part: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by: Option<u32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub writes: Vec<Write>,
    /// What a task started with.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<Argument>,
    /// The scores or weights behind a choice, or behind a takeover in a `utility_selector`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub worths: Vec<Worth>,
    /// The other end of a message, unless that is the game or the agent itself: `squad`, or an entity.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub party: Option<String>,
    /// For a message: whether nothing took it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub ignored: bool,
    /// For a takeover: whether its condition was not seen to be false before.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub steady: bool,
    /// The leaf whose `result` a leave takes the place of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub overrides: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// The nodes that a search went down to on its way to this event, from the top.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reached: Vec<u32>,
    /// The branch that this search set out for, to take over or to restart.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub toward: Option<u32>,
    /// Whether it only tried if that branch has something to run.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub trial: bool,
    /// For the abort of a task: whether it takes time.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub slow: bool,
    /// The deepest active nodes from now on, if they have changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub active: Option<Vec<u32>>,
}

#[derive(Serialize, Deserialize)]
pub struct Argument {
    pub name: String,
    pub value: String,
}

#[derive(Serialize, Deserialize)]
pub struct Worth {
    pub part: u32,
    pub value: String,
}

#[derive(Serialize, Deserialize)]
pub struct Write {
    pub key: u32,
    pub value: String,
    /// `None` is the game, or a stranger.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by: Option<u32>,
    /// Whose part that is, if not this agent's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entity: Option<String>,
    /// In the place of `by`, the title of a part of another tree.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stranger: Option<String>,
}
