//! Statements and expressions.

use std::sync::Arc;

use ramus_grammar::Span;
use ramus_runtime::value::Value;

use super::{CallableId, KeyId, LocalId, MessageId, Ty};
use crate::builtins::Builtin;

pub type Block = Vec<Statement>;

pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

pub enum StatementKind {
    Let(LocalId, Expr),
    Assign(Place, Expr),
    Change(Box<Change>),
    If(Vec<(Expr, Block)>, Block),
    /// The subject, and the block of each arm.
    Match(Expr, Arms, Vec<Block>),
    For(Box<For>),
    Evaluate(Expr),
    Expect(Expr),
    Return(Option<Expr>),
}

impl StatementKind {
    /// The key or local that it writes, whole or in part.
    pub fn written(&self) -> Option<Place> {
        match self {
            Self::Assign(place, _) => Some(*place),
            Self::Change(change) => Some(change.root),
            Self::Let(..)
            | Self::If(..)
            | Self::Match(..)
            | Self::For(_)
            | Self::Evaluate(_)
            | Self::Expect(_)
            | Self::Return(_) => None,
        }
    }
}

/// The cases of each arm but the last, which takes all others. A case is a variant's number; in an optional it is one
/// more, and `none` is 0.
pub type Arms = Arc<[Vec<u32>]>;

pub struct For {
    pub index: Option<LocalId>,
    pub element: LocalId,
    pub list: Expr,
    pub body: Block,
}

/// A change inside a struct or a list. If a step leads nowhere, nothing changes.
pub struct Change {
    pub root: Place,
    pub steps: Vec<Step>,
    /// Of the target, which is where the steps lead.
    pub ty: Ty,
    pub span: Span,
    pub edit: Edit,
}

pub enum Step {
    Field(u32),
    Index(Expr),
    /// Into an optional.
    Unwrap,
}

pub enum Edit {
    Set(Expr),
    Push(Expr),
    Remove(Expr),
    RemoveAt(Expr),
    Clear,
}

/// Makes a struct or a list, or looks into one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DataOp {
    /// Of all fields in order.
    Struct,
    List,
    Field(u32),
    Index,
    Len,
    /// The value, which may be optional where the elements are not; then the list.
    Contains,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Query {
    Any,
    All,
    Count,
    /// Its test, which an element must pass first, and then its score.
    Best,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Place {
    Key(KeyId),
    Local(LocalId),
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    /// The operands or arguments, in the order of evaluation.
    pub args: Vec<Expr>,
    pub ty: Ty,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    Const(Value),
    Read(Place),
    /// An `out` argument.
    Out(Place),
    Myself,
    Dt,
    Aborting,
    Now,
    Op(Op),
    Data(DataOp),
    /// Over the list that is its first argument. The others see each element as this local.
    Query(Query, LocalId),
    /// A condition, and the value for each truth.
    If,
    /// The subject, and the value of each arm.
    Match(Arms),
    /// What the target of a [`Change`] holds before it.
    Current,
    And,
    Or,
    Fallback,
    /// An optional in a task's arguments: if it is `none`, the task fails without starting.
    Require,
    Call(CallableId),
    Random,
    Log,
    /// Its arguments are the payload, if the message has one, and the entity that it is for.
    Send(MessageId),
    /// The same without an entity.
    SendToSquad(MessageId),
    Stop,
    /// Its argument is whether to reset.
    Restart,
    /// A function that only tests have, and the nodes or the message that it is about.
    Drive(Builtin, Option<Box<Target>>),
    /// Adds the agent with this number to its test. Its arguments are the tree's, but for `out` ones.
    Spawn(u32),
    /// Its argument, a `Drive` or the call of a setup, is for the agent with this number. That one's arguments are not.
    ForAgent(u32),
    Error,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    /// The tasks, or the calls of the tree, with this name.
    Named(String),
    /// The runs of a task in which these parameters have the values that the call's first arguments give.
    Runs(CallableId, Vec<LocalId>),
    Label(String),
    /// The node with this execution index.
    Index(String),
    Message(MessageId),
    /// Those that an agent has sent, with values as for `Runs`. One more argument is the entity that they were for.
    Sent {
        message: MessageId,
        params: Vec<LocalId>,
        to_squad: bool,
    },
}

impl Expr {
    pub fn leaf(kind: ExprKind, ty: Ty, span: Span) -> Self {
        Self { kind, args: Vec::new(), ty, span }
    }

    pub fn of(value: Value, ty: Ty, span: Span) -> Self {
        Self::leaf(ExprKind::Const(value), ty, span)
    }

    pub fn error(span: Span) -> Self {
        Self::leaf(ExprKind::Error, Ty::Error, span)
    }

    pub fn constant(&self) -> Option<&Value> {
        if let ExprKind::Const(value) = &self.kind { Some(value) } else { None }
    }

    /// The constant as a number, if it is a truth value, an `int`, a result or a duration.
    pub fn number(&self) -> Option<i64> {
        match *self.constant()? {
            Value::Bool(truth) => Some(truth.into()),
            Value::Int(number) => Some(number.into()),
            Value::Duration(nanos) => Some(nanos),
            _ => None,
        }
    }

    pub fn is(&self, number: impl Into<i64>) -> bool {
        self.number() == Some(number.into())
    }
}

/// An operation without effects.
#[rustfmt::skip]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Not, Negate, Add, Sub, Mul, Div, Rem, Eq, Ne, Lt, Le, Gt, Ge,
    /// `T` to `T?`.
    Wrap,
    /// `T?` to `T`, where a test against `none` guards it.
    Unwrap,
    IsSet,
    /// A list to one of a larger capacity.
    Enlarge,
    Component(u8),
    Min, Max, Abs, Clamp, Floor, Sqrt, Int, Float, Seconds, Vec3, Length, Distance, Dot, Normalize, Entity,
    Ceil, Round, Pow, Exp, Sin, Cos, Atan2, Cross, Angle, Lerp, Remap,
}
