//! The syntax tree. It holds whatever the parser understood, and is never deeper than twice [`MAX_NESTING`].
//!
//! [`MAX_NESTING`]: crate::MAX_NESTING

use std::collections::HashSet;

use crate::diagnostic::Diagnostic;
use crate::{Span, Token};

#[derive(Debug, Default)]
pub struct File {
    pub items: Vec<Item>,
    pub tokens: Vec<Token>,
    pub comments: Vec<Span>,
    pub errors: Vec<Diagnostic>,
    /// Words in text that could not be parsed. Any of them may be declared there, so none is reported as unknown.
    pub doubtful: HashSet<String>,
    /// Whether so much was lost that any name may be declared there.
    pub incomplete: bool,
}

impl File {
    /// The comments between the token that starts at `offset` and the token before it.
    pub fn comments_before(&self, offset: u32) -> &[Span] {
        let index = self.tokens.partition_point(|token| token.span.start < offset);
        let from = index.checked_sub(1).map_or(0, |index| self.tokens[index].span.end);
        let position = |offset| self.comments.partition_point(|comment| comment.start < offset);
        &self.comments[position(from.min(offset))..position(offset)]
    }

    /// The `///` lines that document what starts at `offset`.
    pub fn doc(&self, text: &str, offset: u32) -> String {
        let lines = self.comments_before(offset).iter().filter_map(|span| text[span.range()].strip_prefix("///"));
        let lines = lines.filter(|line| !line.starts_with('/'));
        lines.map(|line| line.strip_prefix(' ').unwrap_or(line).trim_end()).collect::<Vec<_>>().join("\n")
    }
}

/// An identifier in NFC, or the value of a string.
#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Debug)]
pub struct Item {
    pub kind: ItemKind,
    pub span: Span,
    /// Whether a syntax error lies inside. Nothing more is reported there.
    pub damaged: bool,
}

#[derive(Debug)]
pub enum ItemKind {
    Import(Name),
    Const(Binding),
    Enum(Enum),
    Struct(Struct),
    /// Its parameters are as the fields of a struct, and it may have none.
    Message(Struct),
    Blackboard(Blackboard),
    Callable(Callable),
    Mock(Mock),
    Tree(Box<Tree>),
    Test(Test),
}

/// What follows `const`, `let` or `var`.
#[derive(Debug)]
pub struct Binding {
    pub name: Name,
    pub ty: Option<Type>,
    pub value: Expr,
    pub span: Span,
}

#[derive(Debug)]
pub struct Enum {
    pub name: Name,
    pub variants: Vec<Name>,
}

#[derive(Debug)]
pub struct Struct {
    pub name: Name,
    /// None of them is `out`.
    pub fields: Vec<Param>,
}

#[derive(Debug)]
pub struct Blackboard {
    pub name: Name,
    pub parent: Option<Name>,
    pub keys: Vec<Key>,
    /// `let name = value`
    pub derived: Vec<Binding>,
    pub defaults: Vec<NewDefault>,
}

/// `key = value`, for an inherited key.
#[derive(Debug)]
pub struct NewDefault {
    pub name: Name,
    pub value: Expr,
    pub span: Span,
}

#[derive(Debug)]
pub struct Key {
    pub shared: bool,
    pub external: bool,
    pub name: Name,
    pub ty: Type,
    pub default: Option<Expr>,
    pub span: Span,
}

#[derive(Debug)]
pub struct Type {
    pub name: Name,
    /// The element and the capacity of `list<T, N>`.
    pub arguments: Option<Box<(Type, Expr)>>,
    pub optional: bool,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallableKind {
    Task,
    Service,
    Function,
}

/// A task, a service or a function. A `setup` is a function too.
#[derive(Debug)]
pub struct Callable {
    pub kind: CallableKind,
    pub name: Name,
    pub params: Vec<Param>,
    pub result: Option<Type>,
    /// `None` for an `extern`.
    pub body: Option<Body>,
    /// For a `setup`, the tree that it is for.
    pub setup: Option<Name>,
}

#[derive(Debug)]
pub struct Param {
    pub out: bool,
    pub name: Name,
    pub ty: Type,
    pub default: Option<Expr>,
    pub span: Span,
}

#[derive(Debug)]
pub enum Body {
    Hooks(Vec<Member>),
    Block(Block),
}

#[derive(Debug)]
pub enum Member {
    Variable(Binding),
    Hook(Hook),
}

#[derive(Debug)]
pub struct Hook {
    pub name: Name,
    pub message: Option<Name>,
    pub block: Block,
    pub span: Span,
}

#[derive(Debug)]
pub struct Mock {
    pub kind: CallableKind,
    pub name: Name,
    pub body: Body,
    pub span: Span,
}

#[derive(Debug)]
pub struct Tree {
    pub attachments: Vec<Attachment>,
    pub name: Name,
    pub params: Vec<Param>,
    pub uses: Option<Name>,
    pub variables: Vec<Binding>,
    /// `None` only in a damaged item.
    pub top: Option<Node>,
}

/// A `test` block, or a `verify` block.
#[derive(Debug)]
pub struct Test {
    pub is_verify: bool,
    pub title: Name,
    pub tree: Name,
    pub args: Option<Args>,
    pub members: Vec<TestMember>,
}

#[derive(Debug)]
pub enum TestMember {
    Variable(Binding),
    Mock(Mock),
    Agent(Agent),
    Statement(Statement),
    Vary(Vary),
    Claim(Claim),
}

/// `vary health in [0, 100]`, `vary Hit.damage in [5, 50]` or `vary MoveTo`
#[derive(Debug)]
pub struct Vary {
    pub name: Name,
    pub param: Option<Name>,
    pub values: Option<Vec<Expr>>,
    pub span: Span,
}

/// `always expected`, or `whenever cause expect expected within time`
#[derive(Debug)]
pub struct Claim {
    /// The cause and the time.
    pub whenever: Option<Box<[Expr; 2]>>,
    pub expected: Expr,
    pub span: Span,
}

/// `agent name = Tree(args)`
#[derive(Debug)]
pub struct Agent {
    pub name: Name,
    pub tree: Name,
    pub args: Option<Args>,
    pub span: Span,
}

#[derive(Debug)]
pub struct Node {
    pub attachments: Vec<Attachment>,
    /// `do` for a `do` block, and `match` for a `match`.
    pub name: Name,
    pub args: Option<Args>,
    pub label: Option<Name>,
    pub body: NodeBody,
    /// With its attachments: the whole branch.
    pub span: Span,
}

#[derive(Debug)]
pub enum NodeBody {
    None,
    Children(Vec<Node>),
    Do(Block),
    Match(Box<Match<Node>>),
}

#[derive(Debug)]
pub struct Attachment {
    pub name: Name,
    pub args: Option<Args>,
    pub span: Span,
}

#[derive(Debug)]
pub struct Args {
    pub list: Vec<Arg>,
    /// With the parentheses.
    pub span: Span,
}

#[derive(Debug)]
pub struct Arg {
    pub name: Option<Name>,
    /// The word `out`. The value is then a name.
    pub out: Option<Span>,
    pub value: Expr,
    pub span: Span,
}

#[derive(Debug)]
pub struct Block {
    pub statements: Vec<Statement>,
    pub span: Span,
}

#[derive(Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum StatementKind {
    Let(Binding),
    Assign {
        /// A name, with any fields and indices after it.
        target: Expr,
        op: Option<BinaryOp>,
        value: Expr,
    },
    If {
        arms: Vec<(Expr, Block)>,
        otherwise: Option<Block>,
    },
    For(Box<For>),
    Match(Match<Block>),
    /// Always an [`ExprKind::Call`] or an [`ExprKind::Method`].
    Call(Expr),
    Expect(Expr),
    Return(Option<Expr>),
}

#[derive(Debug)]
pub struct For {
    pub index: Option<Name>,
    pub element: Name,
    pub list: Expr,
    pub body: Block,
}

#[derive(Debug)]
pub struct Match<T> {
    pub subject: Expr,
    pub arms: Vec<Arm<T>>,
    /// From the word `match` to the end of the subject.
    pub head: Span,
}

#[derive(Debug)]
pub struct Arm<T> {
    /// Each is `Variant`, `Enum.Variant` or `none`. `else` has none.
    pub cases: Vec<Expr>,
    /// All before the `=>`.
    pub head: Span,
    pub body: T,
    pub span: Span,
}

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
    /// How many levels lie below this one.
    pub height: u16,
}

#[derive(Debug)]
pub enum ExprKind {
    Literal(Literal),
    Myself,
    Name(Name),
    Call(Box<(Name, Args)>),
    Field(Box<Expr>, Name),
    Index(Box<Expr>, Box<Expr>),
    /// `base.name(args)`
    Method(Box<(Expr, Name, Args)>),
    List(Vec<Expr>),
    /// The condition and both values. `else if` nests in the last.
    If(Box<[Expr; 3]>),
    Match(Box<Match<Expr>>),
    Paren(Box<Expr>),
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// Stands where an error has been reported.
    Error,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Bool(bool),
    Int(u64),
    Float(f32),
    /// In nanoseconds.
    Duration(i64),
    String(String),
    None,
    Success,
    Failure,
    Running,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Not,
    Negate,
}

#[rustfmt::skip]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp { Or, And, Eq, Ne, Lt, Le, Gt, Ge, In, Fallback, Add, Sub, Mul, Div, Rem }

impl BinaryOp {
    pub fn symbol(self) -> &'static str {
        ["||", "&&", "==", "!=", "<", "<=", ">", ">=", "in", "??", "+", "-", "*", "/", "%"][self as usize]
    }

    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Eq | Self::Ne | Self::Lt | Self::Le | Self::Gt | Self::Ge | Self::In)
    }
}

impl Node {
    /// The nodes directly inside this one.
    pub fn children(&self) -> impl Iterator<Item = &Node> {
        let (children, arms) = match &self.body {
            NodeBody::Children(children) => (&children[..], &[][..]),
            NodeBody::Match(choice) => (&[][..], &choice.arms[..]),
            NodeBody::None | NodeBody::Do(_) => Default::default(),
        };
        children.iter().chain(arms.iter().map(|arm| &arm.body))
    }
}

impl Expr {
    /// The expressions directly inside this one.
    pub fn children(&self) -> impl Iterator<Item = &Expr> {
        let mut first: [Option<&Expr>; 2] = [None; 2];
        let (mut rest, mut args, mut arms): (&[Expr], &[Arg], &[Arm<Expr>]) = Default::default();
        match &self.kind {
            ExprKind::Call(call) => args = &call.1.list,
            ExprKind::Method(call) => (first[0], args) = (Some(&call.0), &call.2.list),
            ExprKind::Field(inner, _) | ExprKind::Paren(inner) | ExprKind::Unary(_, inner) => first[0] = Some(inner),
            ExprKind::Binary(_, left, right) | ExprKind::Index(left, right) => first = [Some(left), Some(right)],
            ExprKind::List(elements) => rest = elements,
            ExprKind::If(parts) => rest = &parts[..],
            ExprKind::Match(choice) => (first[0], arms) = (Some(&choice.subject), &choice.arms),
            ExprKind::Literal(_) | ExprKind::Myself | ExprKind::Name(_) | ExprKind::Error => {}
        }
        let args = args.iter().map(|arg| &arg.value);
        first.into_iter().flatten().chain(rest).chain(args).chain(arms.iter().map(|arm| &arm.body))
    }

    /// This expression without the parentheses around it.
    pub fn bare(&self) -> &Expr {
        match &self.kind {
            ExprKind::Paren(inner) => inner.bare(),
            _ => self,
        }
    }
}
