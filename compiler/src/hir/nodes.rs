//! Nodes and their attachments.

use ramus_grammar::Span;
use ramus_runtime::abi::status;
pub use ramus_runtime::schema::Trigger;

use super::{Block, CallableId, Expr, LocalId, MessageId, TreeId};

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
    /// Of a call, the nodes that it passes to its tree.
    pub children: Vec<Node>,
    pub origin: Origin,
    /// Of the whole branch.
    pub span: Span,
}

/// Some nodes stand for what a script says more briefly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    #[default]
    Written,
    /// The selector of a `match`. Its head's arguments are the subject.
    Match,
    /// The sequence of one arm, with its `@when`. Its head's name is the cases.
    Arm,
    /// The sequence of the steps before a cleanup. It counts as its parent wherever users see it.
    Steps,
}

#[derive(Default)]
pub enum NodeKind {
    /// `scoped` is `None` where it is not written.
    Sequence {
        scoped: Option<bool>,
        resume: bool,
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
    RandomSequence,
    RandomSelector,
    /// Its margin is a decorator.
    UtilitySelector,
    /// With its `unless`.
    Uninterruptible(Option<Box<Expr>>),
    Race,
    /// A sequence with a cleanup. Its two children are the [steps](Origin::Steps) and the cleanup.
    Finally,
    Call(TreeId, Vec<Expr>),
    /// A use of the node that the tree was given at this position.
    Passed(usize),
    Task(CallableId, Vec<Expr>),
    Wait(Box<[Expr; 2]>),
    WaitFor(Pattern),
    Succeed,
    Fail,
    Idle,
    Check(Box<Expr>),
    Do(Block),
    #[default]
    Error,
}

/// A message, and the keys that take its arguments.
pub struct Pattern {
    pub message: MessageId,
    /// In pairs: an `out` key, and its new value.
    pub args: Vec<Expr>,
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
        /// The only status that starts it.
        from: Option<i32>,
    },
    TimeLimit(Expr),
    /// `until` is the status that ends it.
    Loop {
        count: Option<Expr>,
        until: Option<i32>,
        condition: Option<Expr>,
    },
    Each {
        element: LocalId,
        list: Expr,
        until: Option<i32>,
        resume: bool,
    },
    On {
        pattern: Pattern,
        test: Option<Expr>,
        keep: Expr,
        restart: bool,
    },
    /// The `out` key that counts the free tokens.
    Claim(Expr),
    ForceSuccess,
    ForceFailure,
    Invert,
    /// These three only tell the node's parent something.
    Score(Expr),
    Weight(Expr),
    Finally,
    /// The observer that a `utility_selector` with a margin is. It comes last, and is no part of its own.
    Margin {
        margin: f32,
        poll: Option<Expr>,
    },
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
        turns: Turns,
    },
    /// Each child tops a lane.
    Parallel(Decision),
    /// Its one child, once it is expanded, is the callee's top node or the node that was passed.
    Call,
    Task,
    Error,
}

/// Which child of a series is next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Turns {
    InOrder,
    /// In order, from the one after the last that succeeded.
    Resumed,
    /// By chance and weight, of those not yet tried.
    Drawn,
    /// The best of those not yet tried.
    Scored,
}

/// What decides a parallel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    /// The end of its first lane (7.4).
    MainLane { delayed: bool },
    /// The first lane to give this status, or else the end of all (7.3).
    FirstTo(i32),
    /// The first lane to end.
    First,
    /// The end of its second lane, which begins when the first has ended and gives the first's result.
    Cleanup,
}

impl NodeKind {
    pub fn shape(&self) -> Shape {
        let series = |goes_on, scoped, turns| Shape::Series { goes_on, scoped: scoped == Some(true), turns };
        match *self {
            Self::Sequence { scoped, resume: false } => series(status::SUCCESS, scoped, Turns::InOrder),
            Self::Sequence { scoped, resume: true } => series(status::SUCCESS, scoped, Turns::Resumed),
            Self::Selector { scoped } => series(status::FAILURE, scoped, Turns::InOrder),
            Self::RandomSequence => series(status::SUCCESS, None, Turns::Drawn),
            Self::RandomSelector => series(status::FAILURE, None, Turns::Drawn),
            Self::UtilitySelector => series(status::FAILURE, None, Turns::Scored),
            Self::Uninterruptible(_) => series(status::SUCCESS, None, Turns::InOrder),
            Self::Race => Shape::Parallel(Decision::First),
            Self::Finally => Shape::Parallel(Decision::Cleanup),
            Self::SimpleParallel { delayed } => Shape::Parallel(Decision::MainLane { delayed }),
            Self::Parallel { any: true } => Shape::Parallel(Decision::FirstTo(status::SUCCESS)),
            Self::Parallel { any: false } => Shape::Parallel(Decision::FirstTo(status::FAILURE)),
            Self::Call(..) | Self::Passed(_) => Shape::Call,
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

    /// Whether it chooses its next child, so that none has priority.
    pub fn chooses(&self) -> bool {
        matches!(self.shape(), Shape::Series { turns: Turns::Drawn | Turns::Scored, .. })
    }

    pub fn is_call(&self) -> bool {
        self.shape() == Shape::Call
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
            Self::On { .. } => Some(Trigger::Message),
            Self::Claim(_) => Some(Trigger::Token),
            Self::Margin { .. } => Some(Trigger::Scores),
            Self::Loop { .. } | Self::Each { .. } | Self::ForceSuccess | Self::ForceFailure | Self::Invert => None,
            Self::Score(_) | Self::Weight(_) | Self::Finally => None,
        }
    }

    pub fn result_change(&self) -> Option<ResultChange> {
        match self {
            Self::ForceSuccess => Some(ResultChange::Force(status::SUCCESS)),
            Self::ForceFailure => Some(ResultChange::Force(status::FAILURE)),
            Self::Invert => Some(ResultChange::Invert),
            Self::When { .. } | Self::Cooldown { .. } | Self::TimeLimit(_) | Self::On { .. } | Self::Claim(_) => None,
            Self::Loop { .. } | Self::Each { .. } => None,
            Self::Score(_) | Self::Weight(_) | Self::Finally | Self::Margin { .. } => None,
        }
    }

    pub fn repeats(&self) -> bool {
        matches!(self, Self::Loop { .. } | Self::Each { .. })
    }

    /// Whether it only tells its node's parent something, and so takes no index.
    pub fn is_for_parent(&self) -> bool {
        matches!(self, Self::Score(_) | Self::Weight(_) | Self::Finally)
    }

    /// A child's score or weight.
    pub fn worth(&self) -> Option<&Expr> {
        if let Self::Score(worth) | Self::Weight(worth) = self { Some(worth) } else { None }
    }

    /// The least time between two looks of a polled observer.
    pub fn poll(&self) -> Option<&Expr> {
        if let Self::When { poll, .. } | Self::Margin { poll, .. } = self { poll.as_ref() } else { None }
    }

    pub fn changes_result(&self) -> bool {
        self.result_change().is_some()
    }
}
