//! Traces and nodes as a game sees them.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use super::{Occurrence, Record, Request, RequestKind};
use crate::engine::image::Image;
use crate::ids::AgentId;
use crate::schema::Part;

/// Something that a traced agent did, or that was done to it. It displays as one line of `ramus run`.
#[derive(Clone)]
pub struct Event {
    /// The tree as it was then: an event outlives a reload.
    pub(crate) image: Arc<Image>,
    pub(crate) record: Record,
}

/// The kinds of [`Event`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EventKind {
    /// The agent's trace begins, or begins anew after a reload, a restore or a restart.
    Begin,
    /// A composite or a call became active.
    Enter,
    /// A composite or a call was closed.
    Close,
    /// A task started.
    Start,
    /// A task failed without starting, because an argument was `none`.
    Skip,
    /// A task gave its result.
    Finish,
    /// A task or a parallel is being aborted.
    Abort,
    /// An abort that took time is complete.
    Aborted,
    /// A decorator kept a search out of its branch.
    Blocked,
    /// An observer asked to leave its branch.
    Leave,
    /// An observer asked to start its branch again.
    Restart,
    /// An observer's branch takes over from one of lower priority.
    Takeover,
    /// A takeover found nothing to run.
    Declined,
    /// A service started, ticked or stopped.
    Service,
    /// A key changed.
    Write,
    /// A message arrived.
    Message,
    /// The script logged a line.
    Log,
    /// A pass through the tree ended.
    End,
    /// The agent began to stop.
    Stop,
    /// The agent is being removed or reloaded.
    Remove,
    /// A hook panicked.
    Fault,
    /// A push on a full list changed nothing.
    Full,
    /// A random or a utility composite chose a child, or found none to choose.
    Choose,
    /// An observer waits for an `uninterruptible`.
    Hold,
    /// The script sent a message.
    Send,
    /// A message that the script sent could not be delivered.
    Lost,
    /// A search turned back at a loop that had no run to make, or at an empty composite.
    Bypass,
}

impl Event {
    /// Whose event it is.
    pub fn agent(&self) -> AgentId {
        self.record.agent
    }

    /// The crowd's tick, from 1. What the game does between two ticks counts to the earlier.
    pub fn tick(&self) -> u64 {
        self.record.tick
    }

    /// The crowd's clock.
    pub fn time(&self) -> Duration {
        Duration::from_nanos(self.record.time as u64)
    }

    /// What happened.
    pub fn kind(&self) -> EventKind {
        match self.record.what {
            Occurrence::Begin { .. } => EventKind::Begin,
            Occurrence::Enter(_) => EventKind::Enter,
            Occurrence::Close(..) => EventKind::Close,
            Occurrence::Start(..) => EventKind::Start,
            Occurrence::Skip(_) => EventKind::Skip,
            Occurrence::Finish { .. } => EventKind::Finish,
            Occurrence::Abort(..) => EventKind::Abort,
            Occurrence::Aborted(_) => EventKind::Aborted,
            Occurrence::Bypass(_) => EventKind::Bypass,
            Occurrence::Block(_) => EventKind::Blocked,
            Occurrence::Request(Request { kind: RequestKind::Leave, .. }) => EventKind::Leave,
            Occurrence::Request(Request { kind: RequestKind::Restart, .. }) => EventKind::Restart,
            Occurrence::Request(Request { kind: RequestKind::Takeover, .. }) => EventKind::Takeover,
            Occurrence::Fruitless(_) => EventKind::Declined,
            Occurrence::Service(..) => EventKind::Service,
            Occurrence::Write(_) => EventKind::Write,
            Occurrence::Full(_) => EventKind::Full,
            Occurrence::Choice { .. } => EventKind::Choose,
            Occurrence::Held { .. } => EventKind::Hold,
            Occurrence::Message { .. } => EventKind::Message,
            Occurrence::Sent(..) => EventKind::Send,
            Occurrence::Lost(..) => EventKind::Lost,
            Occurrence::Log(_) => EventKind::Log,
            Occurrence::PassEnd(_) => EventKind::End,
            Occurrence::Stop { .. } => EventKind::Stop,
            Occurrence::Remove => EventKind::Remove,
            Occurrence::Fault => EventKind::Fault,
        }
    }

    /// The node or service that it happened to.
    pub fn node(&self) -> Option<Node<'_>> {
        let schema = self.image.schema();
        self.record.what.part(schema).map(|part| Node(schema.part(part)))
    }

    /// Why, in words for people, which may change between releases. For an abort they name the observer, the key
    /// and its writer, and for a start the arguments.
    pub fn reason(&self) -> String {
        self.record.describe(self.image.schema()).reason
    }

    #[doc(hidden)]
    pub fn record(&self) -> &Record {
        &self.record
    }

    #[doc(hidden)]
    pub fn image(&self) -> &Arc<Image> {
        &self.image
    }
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.record.describe(self.image.schema()).fmt(f)
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Event({:?}, {})", self.agent(), self.to_string().trim_start())
    }
}

/// A node or a service of a tree. It displays as a trace names it: `sequence "close in" [3]`.
#[derive(Clone, Copy, Debug)]
pub struct Node<'a>(pub(crate) &'a Part);

impl<'a> Node<'a> {
    /// Its execution index, such as `4`, or `12/3` inside a called tree.
    pub fn index(self) -> &'a str {
        &self.0.index
    }

    /// `selector`, `wait`, or the name of a task, a service or a called tree.
    pub fn name(self) -> &'a str {
        &self.0.name
    }

    /// The label that the script gives it.
    pub fn label(self) -> Option<&'a str> {
        self.0.label.as_deref()
    }

    /// The file that it is written in.
    pub fn file(self) -> &'a str {
        &self.0.file
    }

    /// Its line, from 1.
    pub fn line(self) -> u32 {
        self.0.line
    }
}

impl fmt::Display for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.title())
    }
}
