//! What a game and `ramus attach` say to each other: one JSON object in each WebSocket message.
//!
//! Games are built once and attached to for years, so a field or a kind of message may be added, but to change one
//! takes a new version, which `ramus attach` must speak beside the old. `viewer/src/live-protocol.ts` is the page's share.
#![allow(missing_docs)]

pub use ramus_runtime::live::Order;
use serde::{Deserialize, Serialize};

pub const VERSION: u64 = 1;

/// From the game. Those of a later release are passed over.
#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Report {
    /// The first message.
    Hello { version: u64 },
    /// Twice a second, and when a pause begins or ends. Each must be answered, if only with [`Request::Alive`].
    Status { paused: bool, hit: Option<Hit>, crowds: Vec<Crowd> },
    /// The next lines of a recording of the watched agents.
    Lines { text: String },
    /// A request could not be met.
    Refused { text: String },
    #[serde(other)]
    Unknown,
}

/// The event at which a breakpoint paused the game.
#[derive(Serialize, Deserialize)]
pub struct Hit {
    pub agent: u64,
    pub text: String,
}

#[derive(Serialize, Deserialize)]
pub struct Crowd {
    pub tree: String,
    pub count: usize,
    pub tick: u64,
    /// In nanoseconds.
    pub time: i64,
    /// A script that declares the tree's types and messages.
    pub declarations: String,
    /// An example of each message.
    pub messages: Vec<String>,
    /// The first of its agents, or those that were sought; and those that are watched.
    pub agents: Vec<Agent>,
}

#[derive(Serialize, Deserialize)]
pub struct Agent {
    /// As in the recording and in orders.
    pub number: u64,
    pub entity: String,
}

/// From the viewer.
#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Request {
    Alive,
    Pause,
    Resume,
    /// Pauses, after one more tick.
    Step,
    /// Lists only the agents of this entity, or all again.
    Seek {
        entity: Option<u64>,
    },
    Order {
        agent: u64,
        order: Order,
    },
}
