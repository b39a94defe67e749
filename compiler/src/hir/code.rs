//! Statements and expressions.

use ramus_grammar::Span;
use ramus_runtime::value::Bits;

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
    If(Vec<(Expr, Block)>, Block),
    Evaluate(Expr),
    Expect(Expr),
    Return(Option<Expr>),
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
    Const(Bits),
    Read(Place),
    /// An `out` argument.
    Out(Place),
    Myself,
    Dt,
    Aborting,
    Now,
    Op(Op),
    And,
    Or,
    Fallback,
    /// An optional in a task's arguments: if it is `none`, the task fails without starting.
    Require,
    Call(CallableId),
    Random,
    Log,
    /// A function that only tests have, and the nodes or the message that it is about.
    Drive(Builtin, Option<Box<Target>>),
    Error,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    /// The tasks, or the calls of the tree, with this name.
    Named(String),
    Label(String),
    Message(MessageId),
}

impl Expr {
    pub fn leaf(kind: ExprKind, ty: Ty, span: Span) -> Self {
        Self { kind, args: Vec::new(), ty, span }
    }

    pub fn scalar(bits: u64, ty: Ty, span: Span) -> Self {
        Self::leaf(ExprKind::Const([bits, 0, 0, 0]), ty, span)
    }

    pub fn error(span: Span) -> Self {
        Self::leaf(ExprKind::Error, Ty::Error, span)
    }

    pub fn constant(&self) -> Option<Bits> {
        if let ExprKind::Const(bits) = self.kind { Some(bits) } else { None }
    }

    /// Whether it is the constant with this one scalar.
    pub fn is(&self, scalar: u64) -> bool {
        self.constant() == Some([scalar, 0, 0, 0])
    }
}

/// An operation without effects.
#[rustfmt::skip]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    Not, Negate, Add, Sub, Mul, Div, Rem, Eq, Ne, Lt, Le, Gt, Ge,
    /// `T` to `T?`.
    Wrap,
    /// `T?` to `T`, where a test against `none` guards it.
    Unwrap,
    IsSet,
    Component(u8),
    Min, Max, Abs, Clamp, Floor, Sqrt, Int, Float, Seconds, Vec3, Length, Distance, Dot, Normalize, Entity,
}
