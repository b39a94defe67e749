//! What the lints ask of a node's or a decorator's kind. Each answer is given for every kind by name, so that a new
//! one cannot be taken for another.

use ramus_grammar::Span;
use ramus_runtime::abi::status;

use crate::hir::{Block, DecoratorKind, Expr, NodeKind};

/// How a node goes through its children.
#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    /// One after the other, while they succeed.
    Steps,
    /// By priority, until one succeeds.
    Choices,
    Lanes,
    /// By chance or by score, so that none has priority.
    Chosen,
    /// The sequence of its steps, and then its cleanup, each in a lane.
    Cleanup,
    /// Its one child is the top node of another tree.
    Call,
    Childless,
}

/// What the lints know of a node before they look at its children.
pub struct NodeFacts<'p> {
    pub order: Order,
    /// `None` where it is not written, or cannot be.
    pub scoped: Option<bool>,
    /// Whether a search may begin at a later step than its first.
    pub resumes: bool,
    /// Whether it keeps the observers on and around it from being looked at. An `unless` is taken to be false.
    pub holds: bool,
    /// The condition that is its result.
    pub test: Option<&'p Expr>,
    /// The time and the deviation of a delay that it draws.
    pub delay: Option<&'p [Expr; 2]>,
    /// The statements that it runs on the keys.
    pub block: Option<&'p Block>,
}

pub fn of_node(kind: &NodeKind) -> NodeFacts<'_> {
    let task = NodeFacts {
        order: Order::Childless,
        scoped: None,
        resumes: false,
        holds: false,
        test: None,
        delay: None,
        block: None,
    };
    match kind {
        NodeKind::Sequence { scoped, resume } => {
            NodeFacts { order: Order::Steps, scoped: *scoped, resumes: *resume, ..task }
        }
        NodeKind::Selector { scoped } => NodeFacts { order: Order::Choices, scoped: *scoped, ..task },
        NodeKind::SimpleParallel { .. } | NodeKind::Parallel { .. } | NodeKind::Race => {
            NodeFacts { order: Order::Lanes, ..task }
        }
        NodeKind::Uninterruptible(_) => NodeFacts { order: Order::Steps, holds: true, ..task },
        NodeKind::RandomSequence | NodeKind::RandomSelector | NodeKind::UtilitySelector => {
            NodeFacts { order: Order::Chosen, ..task }
        }
        NodeKind::Finally => NodeFacts { order: Order::Cleanup, ..task },
        NodeKind::Call(..) | NodeKind::Passed(_) => NodeFacts { order: Order::Call, ..task },
        NodeKind::Check(condition) => NodeFacts { test: Some(condition), ..task },
        NodeKind::Wait(delay) => NodeFacts { delay: Some(delay), ..task },
        NodeKind::Do(block) => NodeFacts { block: Some(block), ..task },
        NodeKind::Task(..)
        | NodeKind::WaitFor(_)
        | NodeKind::Succeed
        | NodeKind::Fail
        | NodeKind::Idle
        | NodeKind::Error => task,
    }
}

/// What a decorator does to its branch.
#[derive(Default)]
pub struct DecoratorFacts {
    /// Whether it can keep a search out.
    pub blocks: bool,
    /// Whether it can fail the branch after a search has gone inside, whatever its abort mode.
    pub cuts_short: bool,
    /// Whether it blocks for a time once the branch has run.
    pub cools_down: bool,
    /// Whether it does so only after a success.
    pub spares_failure: bool,
    /// Whether a message can abort the branch to begin it anew.
    pub restarts: bool,
    /// The place of `notify: value`.
    pub on_value: Option<Span>,
    /// For a loop, the status that ends it, if one does.
    pub repeats_until: Option<Option<i32>>,
    pub inverts: bool,
    /// Whether the result that it puts in the place of any other is success.
    pub forces: Option<bool>,
}

pub fn of_decorator(kind: &DecoratorKind) -> DecoratorFacts {
    let nothing = DecoratorFacts::default();
    match *kind {
        DecoratorKind::When { on_value, .. } => DecoratorFacts { blocks: true, on_value, ..nothing },
        DecoratorKind::Cooldown { from, .. } => {
            DecoratorFacts { blocks: true, cools_down: true, spares_failure: from == Some(status::SUCCESS), ..nothing }
        }
        DecoratorKind::TimeLimit(_) => DecoratorFacts { cuts_short: true, ..nothing },
        DecoratorKind::Loop { until, .. } => DecoratorFacts { repeats_until: Some(until), ..nothing },
        DecoratorKind::Each { until, .. } => DecoratorFacts { repeats_until: Some(until), ..nothing },
        DecoratorKind::On { restart, .. } => DecoratorFacts { blocks: true, restarts: restart, ..nothing },
        DecoratorKind::Claim(_) => DecoratorFacts { blocks: true, ..nothing },
        DecoratorKind::Score(_) | DecoratorKind::Weight(_) | DecoratorKind::Finally | DecoratorKind::Margin { .. } => {
            nothing
        }
        DecoratorKind::ForceSuccess => DecoratorFacts { forces: Some(true), ..nothing },
        DecoratorKind::ForceFailure => DecoratorFacts { forces: Some(false), ..nothing },
        DecoratorKind::Invert => DecoratorFacts { inverts: true, ..nothing },
    }
}
