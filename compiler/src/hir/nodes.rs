//! Nodes and their attachments.

use ramus_grammar::Span;
use ramus_runtime::abi::status;
pub use ramus_runtime::schema::Trigger;

use super::{Block, CallableId, Expr, MessageId, TreeId};

/// Where a node or an attachment is written.
#[derive(Clone, Copy, Debug, Default)]
pub struct Head {
    pub name: Span,
    /// What stands between the parentheses; empty without them.
    pub args: Span,
    /// The argument that says most about it: a condition, a time.
    pub subject: Span,
    /// From its first character to the end of its arguments.
    pub span: Span,
}

#[derive(Default)]
pub struct Node {
    pub kind: NodeKind,
    pub head: Head,
    pub label: Option<String>,
    pub decorators: Vec<Decorator>,
    pub services: Vec<Service>,
    pub children: Vec<Node>,
    /// Of the whole branch.
    pub span: Span,
}

#[derive(Default)]
pub enum NodeKind {
    /// `scoped` is `None` where it is not written.
    Sequence {
        scoped: Option<bool>,
    },
    Selector {
        scoped: Option<bool>,
    },
    SimpleParallel {
        delayed: bool,
    },
    Parallel {
        any: bool,
    },
    Call(TreeId, Vec<Expr>),
    Task(CallableId, Vec<Expr>),
    Wait(Box<[Expr; 2]>),
    WaitFor(MessageId),
    Succeed,
    Fail,
    Idle,
    Check(Box<Expr>),
    Do(Block),
    #[default]
    Error,
}

pub struct Decorator {
    pub kind: DecoratorKind,
    pub head: Head,
    pub abort: Abort,
    /// Where the mode is written, or else the head.
    pub abort_span: Span,
}

pub enum DecoratorKind {
    /// `on_value` is the place of `notify: value`.
    When {
        condition: Expr,
        on_value: Option<Span>,
        poll: Option<Expr>,
    },
    Cooldown {
        time: Expr,
        tag: Option<u32>,
    },
    TimeLimit(Expr),
    /// `until` is the status that ends it.
    Loop {
        count: Option<Expr>,
        until: Option<i32>,
        condition: Option<Expr>,
    },
    ForceSuccess,
    ForceFailure,
    Invert,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Abort {
    None,
    Myself,
    LowerPriority,
    Both,
}

impl Abort {
    pub fn own(self) -> bool {
        matches!(self, Abort::Myself | Abort::Both)
    }

    pub fn lower(self) -> bool {
        matches!(self, Abort::LowerPriority | Abort::Both)
    }

    pub fn word(self) -> &'static str {
        ["none", "self", "lower_priority", "both"][self as usize]
    }
}

pub struct Service {
    pub callable: CallableId,
    pub args: Vec<Expr>,
    pub interval: Expr,
    pub deviation: Expr,
    pub tick_on_search: bool,
    pub restart_timer: bool,
    pub head: Head,
}

/// How a node takes part in a search. All rules that treat several kinds alike ask for this.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Its children run one after another, for as long as they give the status `goes_on`.
    Series {
        goes_on: i32,
        scoped: bool,
    },
    /// Each child tops a lane.
    Parallel(Decision),
    /// Its one child is the callee's top node.
    Call,
    Task,
    Error,
}

/// What decides a parallel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    /// The end of its first lane (7.4).
    MainLane { delayed: bool },
    /// The first lane to give this status, or else the end of all (7.3).
    FirstTo(i32),
}

impl NodeKind {
    pub fn shape(&self) -> Shape {
        match *self {
            Self::Sequence { scoped } => Shape::Series { goes_on: status::SUCCESS, scoped: scoped == Some(true) },
            Self::Selector { scoped } => Shape::Series { goes_on: status::FAILURE, scoped: scoped == Some(true) },
            Self::SimpleParallel { delayed } => Shape::Parallel(Decision::MainLane { delayed }),
            Self::Parallel { any: true } => Shape::Parallel(Decision::FirstTo(status::SUCCESS)),
            Self::Parallel { any: false } => Shape::Parallel(Decision::FirstTo(status::FAILURE)),
            Self::Call(..) => Shape::Call,
            Self::Task(..)
            | Self::Wait(_)
            | Self::WaitFor(_)
            | Self::Succeed
            | Self::Fail
            | Self::Idle
            | Self::Check(_)
            | Self::Do(_) => Shape::Task,
            Self::Error => Shape::Error,
        }
    }

    pub fn is_parallel(&self) -> bool {
        matches!(self.shape(), Shape::Parallel(_))
    }

    pub fn is_composite(&self) -> bool {
        matches!(self.shape(), Shape::Series { .. } | Shape::Parallel(_))
    }

    pub fn is_task(&self) -> bool {
        self.shape() == Shape::Task
    }
}

/// What a decorator does to its branch's result (3.4).
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ResultChange {
    Invert,
    /// To this status.
    Force(i32),
}

impl DecoratorKind {
    /// What it tests, if it can block or abort its branch.
    pub fn trigger(&self) -> Option<Trigger> {
        match self {
            Self::When { .. } => Some(Trigger::Condition),
            Self::Cooldown { .. } => Some(Trigger::Cooldown),
            Self::TimeLimit(_) => Some(Trigger::TimeLimit),
            Self::Loop { .. } | Self::ForceSuccess | Self::ForceFailure | Self::Invert => None,
        }
    }

    pub fn result_change(&self) -> Option<ResultChange> {
        match self {
            Self::ForceSuccess => Some(ResultChange::Force(status::SUCCESS)),
            Self::ForceFailure => Some(ResultChange::Force(status::FAILURE)),
            Self::Invert => Some(ResultChange::Invert),
            Self::When { .. } | Self::Cooldown { .. } | Self::TimeLimit(_) | Self::Loop { .. } => None,
        }
    }

    pub fn changes_result(&self) -> bool {
        self.result_change().is_some()
    }
}
