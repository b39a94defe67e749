//! Traces: what agents did, and why.
//!
//! Traced code reports bare signals. The `Tracer` remembers who wrote each key and when each observer last
//! looked, and from that gives every abort its reason.

mod describe;
mod event;
mod news;
mod tracer;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use describe::Line;
pub use event::{Event, EventKind, Node};
pub(crate) use news::News;
pub(crate) use tracer::{Report, StampedReport, Tracer};

use crate::ids::AgentId;
use crate::outcome::Outcome;
use crate::schema::{Hook, PartId};
use crate::value::{Entity, Value};

/// One event. Its parts, keys and messages are indices into the schema of its tree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub agent: AgentId,
    /// The crowd's tick, from 1. What the game does between ticks counts to the one before.
    pub tick: u64,
    /// The crowd's clock, in nanoseconds.
    pub time: i64,
    pub what: Occurrence,
    pub trail: Trail,
}

/// What a recording keeps beside an event, so that it can tell why a branch is not running.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trail {
    /// The nodes that a search went down to on its way to this event, from the top.
    pub reached: Vec<PartId>,
    /// The branch that this search set out for, to take over or to restart.
    pub toward: Option<PartId>,
    /// Whether it only tried if that branch has something to run (4.7).
    pub trial: bool,
    /// For the abort of a task: whether it takes time.
    pub slow: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Occurrence {
    /// Where the agent stood when its trace was turned on, or it was reloaded, restored or restarted.
    Begin {
        entity: Entity,
        keys: Vec<Value>,
        active: Vec<PartId>,
        restarted: bool,
    },
    /// A composite or a call became active.
    Enter(PartId),
    /// It was closed: with a result, or without one by an interrupt.
    Close(PartId, Option<Outcome>),
    Start(PartId, Arguments),
    /// A task failed without starting, because an argument was `none`.
    Skip(PartId),
    Finish {
        task: PartId,
        outcome: Outcome,
        by_game: bool,
    },
    /// A task or a parallel is being aborted.
    Abort(PartId, Reason),
    /// An abort that took time is complete.
    Aborted(PartId),
    /// This decorator kept a search out of its branch.
    Block(PartId),
    /// A search turned back at this loop, which had no run to make, or at this composite, which is empty.
    Bypass(PartId),
    Request(Request),
    /// A takeover found nothing to run.
    Fruitless(Request),
    Service(PartId, Hook),
    Write(Change),
    /// The push with this index changed nothing.
    Full(u32),
    /// A composite chose a child, or found none, by the scores or weights of those that it had not tried.
    Choice {
        composite: PartId,
        chosen: Option<PartId>,
        worths: Worths,
    },
    /// An observer has a reason to look, but waits for an `uninterruptible`.
    Held {
        observer: PartId,
        holder: PartId,
    },
    /// A message arrived, with something to take it or not.
    Message {
        letter: Letter,
        from: Party,
        taken: bool,
    },
    /// The script sent a message.
    Sent(Letter, Party),
    /// It did not reach the agent of this entity.
    Lost(Letter, Entity, Loss),
    Log(String),
    PassEnd(Outcome),
    Stop {
        restarts: bool,
    },
    Remove,
    Fault,
}

/// This many messages from scripts can wait for one agent.
pub const MAILBOX: u16 = 256;

/// Who sends a message, or whom it is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Party {
    Game,
    Itself,
    Squad,
    Entity(Entity),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Loss {
    Full,
    /// The receiver's script gives the message other parameters.
    Misfit,
}

/// What a task started with, by the name of each parameter that is not `out`. A `wait` has the time that it will take,
/// unless its text says so.
pub type Arguments = Vec<(Arc<str>, Value)>;

/// Children, each with its score or weight.
pub type Worths = Vec<(PartId, f32)>;

/// A message with its arguments.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Letter {
    pub message: u32,
    pub args: Option<Value>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reason {
    Request(Request),
    Decided(PartId, Outcome),
    Stop,
    Remove,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub kind: RequestKind,
    /// For a `utility_selector`, the `@score` of the child that takes over.
    pub observer: PartId,
    /// And the scores of all its children.
    pub worths: Worths,
    /// The last write to each key that it reads and that changed since it last looked, oldest first.
    pub changes: Vec<Change>,
    /// False for a takeover by a condition that was not seen to be false before: it was true, or was not asked.
    pub turned: bool,
    /// The leaf whose result a leave takes the place of.
    pub overrides: Option<(PartId, Outcome)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RequestKind {
    Leave,
    Restart,
    Takeover,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub key: u32,
    pub value: Value,
    /// `None` is the game, or a stranger.
    pub writer: Option<PartId>,
    /// The title of the writer, if that is a part of another tree.
    pub stranger: Option<String>,
    /// The entity whose part that is, if another agent wrote a shared key.
    pub other: Option<Entity>,
}
