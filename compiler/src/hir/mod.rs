//! The checked program: names resolved, types known, constants folded, defaults filled in.
//! Where the source had an error there is an `Error` node, and such a program is never lowered.

mod code;
mod nodes;
mod tests;
mod ty;
pub mod walk;

use ramus_grammar::Span;
pub use ramus_grammar::ast::CallableKind;
use ramus_runtime::schema;
use ramus_runtime::value::{Base, Codec, List, Value};
use rustc_hash::FxHashMap;

pub use self::{code::*, nodes::*, tests::*, ty::Ty};
use crate::builtins::Builtin;

macro_rules! ids {
    ($($id:ident: $field:ident -> $item:ty,)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $id(pub u32);

        impl $id {
            /// Every one of its kind in a program.
            pub fn all(program: &Program) -> impl Iterator<Item = $id> + use<> {
                (0..program.$field.len() as u32).map($id)
            }
        }

        impl std::ops::Index<$id> for Program {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$field[id.0 as usize]
            }
        }

        impl std::ops::IndexMut<$id> for Program {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$field[id.0 as usize]
            }
        }
    )*};
}

ids! {
    EnumId: enums -> Enum,
    StructId: structs -> Struct,
    MessageId: messages -> Message,
    ConstId: consts -> Const,
    BoardId: boards -> Board,
    KeyId: keys -> Key,
    LocalId: locals -> Local,
    CallableId: callables -> Callable,
    TreeId: trees -> Tree,
}

#[derive(Default)]
pub struct Program {
    pub codec: Codec,
    pub enums: Vec<Enum>,
    pub structs: Vec<Struct>,
    pub messages: Vec<Message>,
    pub consts: Vec<Const>,
    pub boards: Vec<Board>,
    pub keys: Vec<Key>,
    pub locals: Vec<Local>,
    pub callables: Vec<Callable>,
    pub trees: Vec<Tree>,
    pub tests: Vec<Test>,
    /// The derived keys, each after those that it reads.
    pub derived: Vec<KeyId>,
    /// Which test is running, where several share their code. It lives as a key.
    pub test_number: Option<KeyId>,
    /// Which of a test's [`draws`](Test::draws) is next. It lives as a key.
    pub draw_number: Option<KeyId>,
    /// Every name that resolved, declarations included.
    pub references: Vec<Reference>,
}

#[derive(Clone, Debug)]
pub struct Decl {
    pub name: String,
    /// Of the name.
    pub span: Span,
    /// Of the whole declaration.
    pub whole: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    Enum(EnumId),
    Variant(EnumId, u32),
    Struct(StructId),
    Message(MessageId),
    Const(ConstId),
    Board(BoardId),
    Key(KeyId),
    Local(LocalId),
    Callable(CallableId),
    Tree(TreeId),
    Builtin(Builtin),
}

#[derive(Clone, Copy, Debug)]
pub struct Reference {
    pub span: Span,
    pub symbol: Symbol,
    pub access: Access,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Declare,
    Read,
    /// Assigned, or passed as `out`.
    Write,
    /// Named without being used: an argument's name, a mock's.
    Mention,
}

pub struct Enum {
    pub decl: Decl,
    pub variants: Vec<Decl>,
}

pub struct Struct {
    pub decl: Decl,
    pub fields: Vec<LocalId>,
    pub ty: Ty,
    /// The message whose parameters it holds.
    pub message: Option<MessageId>,
}

pub struct Message {
    pub decl: Decl,
    /// The struct of its parameters, if it has any. That has the message's name, but is no type that a script can name.
    pub payload: Option<StructId>,
}

pub struct Const {
    pub decl: Decl,
    pub ty: Ty,
    pub value: Value,
    /// Whether it is made with `entity(n)`, so that only tests and mocks may use it.
    pub is_made_up: bool,
}

pub struct Board {
    pub decl: Decl,
    pub parent: Option<BoardId>,
    /// Its own, without those that it inherits.
    pub keys: Vec<KeyId>,
    pub derived: Vec<KeyId>,
    /// Other first values for inherited keys.
    pub defaults: Vec<(KeyId, Value)>,
}

/// A key of a blackboard, or a variable of a test, which lives as one.
pub struct Key {
    pub decl: Decl,
    pub ty: Ty,
    pub board: Option<BoardId>,
    pub shared: bool,
    pub external: bool,
    pub default: Value,
    /// What a derived key stands for. Such a key has no value of its own.
    pub derived: Option<Derived>,
    /// For `buddy.health` in a test: the number of that agent, and the key that this stands for.
    pub alias: Option<(u32, KeyId)>,
}

impl Key {
    /// One of a test.
    pub fn variable(decl: Decl, ty: Ty, default: Value) -> Self {
        Self { decl, ty, board: None, shared: false, external: true, default, derived: None, alias: None }
    }
}

pub struct Derived {
    pub value: Expr,
    pub polled: bool,
}

pub struct Local {
    pub decl: Decl,
    pub ty: Ty,
    pub kind: LocalKind,
    /// The default of a parameter or a field, or the first value of a tree's variable.
    pub default: Option<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LocalKind {
    Param,
    Out,
    Var,
    Let,
    /// A variable of a tree, which lives as a key does.
    TreeVar,
    /// The element or the index of a loop or a query. That of an `@each` lives as a key does.
    Element,
    /// A field of a struct, or a parameter of a message. It is given as a parameter is.
    Field,
    /// A parameter of a tree that stands for a node. It has no type.
    Node,
    /// The name of an agent in a test. Its default is its entity.
    Agent,
}

/// A task, a service or a function.
pub struct Callable {
    pub decl: Decl,
    pub kind: CallableKind,
    pub params: Vec<LocalId>,
    pub result: Ty,
    /// `None` for an `extern`.
    pub body: Option<Body>,
    /// The mock at the top level of some file.
    pub mock: Option<Body>,
    /// Whether it is a function whose result can change while its arguments do not.
    pub polled: bool,
    /// If it is a `setup`: a function whose statements are those of a test.
    pub setup: Option<Setup>,
}

pub struct Body {
    pub variables: Vec<(LocalId, Expr)>,
    pub hooks: Vec<Hook>,
    /// Of the name in its declaration.
    pub span: Span,
}

pub struct Hook {
    pub kind: HookKind,
    pub block: Block,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum HookKind {
    Start,
    Tick,
    Abort,
    Message(MessageId),
    Enter,
    Exit,
    /// The one block of a function.
    Call,
}

pub struct Tree {
    pub decl: Decl,
    /// Without those that are nodes.
    pub params: Vec<LocalId>,
    pub nodes: Vec<LocalId>,
    pub board: Option<BoardId>,
    pub variables: Vec<LocalId>,
    pub run_once: bool,
    pub steps_per_tick: u32,
    pub top: Node,
}

impl HookKind {
    /// What an extern has in its place.
    pub fn hook(self) -> schema::Hook {
        match self {
            Self::Start => schema::Hook::Start,
            Self::Tick => schema::Hook::Tick,
            Self::Abort => schema::Hook::Abort,
            Self::Message(_) => schema::Hook::Message,
            Self::Enter => schema::Hook::Enter,
            Self::Exit => schema::Hook::Exit,
            Self::Call => schema::Hook::Call,
        }
    }
}

impl Body {
    pub fn hook(&self, kind: HookKind) -> Option<&Block> {
        self.hooks.iter().find(|hook| hook.kind == kind).map(|hook| &hook.block)
    }

    pub fn has(&self, hook: schema::Hook) -> bool {
        self.hooks.iter().any(|known| known.kind.hook() == hook)
    }

    /// Whether a task without a result from `on start` goes on running.
    pub fn is_latent(&self) -> bool {
        self.hooks.iter().any(|hook| matches!(hook.kind, HookKind::Tick | HookKind::Message(_)))
    }
}

impl Program {
    /// A blackboard and its ancestors.
    pub fn lineage(&self, board: Option<BoardId>) -> impl Iterator<Item = BoardId> {
        std::iter::successors(board, |&board| self[board].parent)
    }

    /// A blackboard's keys, the inherited ones first.
    pub fn keys_of(&self, board: Option<BoardId>) -> Vec<KeyId> {
        let lineage: Vec<BoardId> = self.lineage(board).collect();
        lineage.iter().rev().flat_map(|&board| self[board].keys.iter().copied()).collect()
    }

    /// The first value of each key that has another in this blackboard than where it is declared.
    pub fn new_defaults(&self, board: Option<BoardId>) -> FxHashMap<KeyId, &Value> {
        let lineage: Vec<BoardId> = self.lineage(board).collect();
        lineage.iter().rev().flat_map(|&board| &self[board].defaults).map(|(key, value)| (*key, value)).collect()
    }

    /// What a derived key stands for.
    pub fn derived(&self, place: Place) -> Option<&Derived> {
        if let Place::Key(id) = place { self[id].derived.as_ref() } else { None }
    }

    /// The element and the capacity, if the type is a list or an optional one.
    pub fn list(&self, ty: Ty) -> Option<List> {
        if let Some(Base::List(id)) = ty.base() { Some(self.codec.types.list(id)) } else { None }
    }

    /// The struct, if the type is one or an optional one.
    pub fn structure(&self, ty: Ty) -> Option<StructId> {
        if let Some(Base::Struct(aggregate)) = ty.base() { Some(StructId(aggregate.id)) } else { None }
    }

    /// A node, then the top nodes of the trees that it comes down to. It ends at a node that its own tree is given.
    pub fn through_calls<'a>(&'a self, node: &'a Node) -> impl Iterator<Item = &'a Node> {
        let mut calls = Vec::new();
        std::iter::successors(Some(node), move |&node: &&'a Node| match node.kind {
            NodeKind::Call(tree, _) => {
                calls.push(node);
                Some(&self[tree].top)
            }
            NodeKind::Passed(position) => calls.pop()?.children.get(position),
            _ => None,
        })
    }

    /// A message's parameters.
    pub fn params_of(&self, message: MessageId) -> &[LocalId] {
        self[message].payload.map_or(&[], |payload| &self[payload].fields)
    }

    /// The trees that an agent can run: those that take no nodes.
    pub fn runnable(&self) -> impl Iterator<Item = TreeId> {
        TreeId::all(self).filter(|&id| self[id].nodes.is_empty())
    }

    /// `None` for a built-in.
    pub fn decl(&self, symbol: Symbol) -> Option<&Decl> {
        Some(match symbol {
            Symbol::Enum(id) => &self[id].decl,
            Symbol::Variant(id, index) => &self[id].variants[index as usize],
            Symbol::Struct(id) => &self[id].decl,
            Symbol::Message(id) => &self[id].decl,
            Symbol::Const(id) => &self[id].decl,
            Symbol::Board(id) => &self[id].decl,
            Symbol::Key(id) => &self[id].decl,
            Symbol::Local(id) => &self[id].decl,
            Symbol::Callable(id) => &self[id].decl,
            Symbol::Tree(id) => &self[id].decl,
            Symbol::Builtin(_) => return None,
        })
    }

    pub fn name_of(&self, place: Place) -> &str {
        match place {
            Place::Key(id) => &self[id].decl.name,
            Place::Local(id) => &self[id].decl.name,
        }
    }

    pub fn type_of(&self, place: Place) -> Ty {
        match place {
            Place::Key(id) => self[id].ty,
            Place::Local(id) => self[id].ty,
        }
    }

    /// A type as a script spells it.
    pub fn spell(&self, ty: Ty) -> String {
        match ty {
            Ty::Value(ty) => self.codec.spell(ty),
            Ty::Result => "result".into(),
            Ty::None => "none".into(),
            Ty::Nothing => "nothing".into(),
            Ty::Error => "?".into(),
        }
    }

    /// What a symbol is, with its article: "a task".
    pub fn noun(&self, symbol: Symbol) -> &'static str {
        match symbol {
            Symbol::Enum(_) => "an enum",
            Symbol::Variant(..) => "a variant",
            Symbol::Struct(_) => "a struct",
            Symbol::Message(_) => "a message",
            Symbol::Const(_) => "a constant",
            Symbol::Board(_) => "a blackboard",
            Symbol::Key(id) if self[id].derived.is_some() => "a derived key",
            Symbol::Local(id) if self[id].kind == LocalKind::Field => "a field",
            Symbol::Key(id) if self[id].board.is_some() => "a key",
            Symbol::Local(id) if matches!(self[id].kind, LocalKind::Param | LocalKind::Out) => "a parameter",
            Symbol::Local(id) if self[id].kind == LocalKind::Node => "a node",
            Symbol::Local(id) if self[id].kind == LocalKind::Agent => "an agent",
            Symbol::Key(_) | Symbol::Local(_) => "a variable",
            Symbol::Callable(id) if self[id].setup.is_some() => "a setup",
            Symbol::Callable(id) => ["a task", "a service", "a function"][self[id].kind as usize],
            Symbol::Tree(_) => "a tree",
            Symbol::Builtin(builtin) => builtin.info().kind.noun(),
        }
    }
}

impl From<Place> for Symbol {
    fn from(place: Place) -> Self {
        match place {
            Place::Key(id) => Symbol::Key(id),
            Place::Local(id) => Symbol::Local(id),
        }
    }
}
