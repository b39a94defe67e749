//! The names that can be used at a cursor.

use ramus_compiler::builtins::Builtin;
use ramus_compiler::hir::*;
use ramus_grammar::Tok;

use super::cursor::{Cursor, Element, Frame, Within};
use super::placement::{self, Placement};

impl Cursor<'_> {
    /// The trees, tasks, services, functions, structs and messages, then the built-ins that none of them hides.
    pub fn callables(&self) -> Vec<Symbol> {
        let program = &self.script.program;
        let trees = TreeId::all(program).map(Symbol::Tree);
        let declared = CallableId::all(program)
            .map(Symbol::Callable)
            .chain(trees)
            .chain(self.script.structs().map(Symbol::Struct));
        let builtins = Builtin::of_kind(|kind| !kind.is_attached()).map(Symbol::Builtin);
        self.unhidden(declared.chain(MessageId::all(program).map(Symbol::Message)).chain(builtins))
    }

    fn unhidden(&self, symbols: impl Iterator<Item = Symbol>) -> Vec<Symbol> {
        let mut seen = std::collections::HashSet::new();
        symbols.filter(|&symbol| seen.insert(self.script.name(symbol))).collect()
    }

    pub fn callable(&self, name: &str) -> Option<Symbol> {
        self.callables().into_iter().find(|&symbol| self.script.name(symbol) == name)
    }

    fn may_make_up_entities(&self) -> bool {
        self.in_test() || self.mock().is_some() || self.in_declaration(Tok::Const)
    }

    pub fn functions(&self) -> Vec<Symbol> {
        let (in_test, in_mock) = (self.in_test(), self.mock().is_some());
        let constant = !self.in_derived_key()
            && !self.frames.iter().any(|frame| {
                matches!(frame.within, Within::Hooks(_) | Within::Nodes(_) | Within::Statements | Within::Test)
            });
        let in_function = !self.in_declaration(Tok::Setup)
            && matches!(self.owner(), Some(Symbol::Callable(id)) if self.script.program[id].kind == CallableKind::Function);
        let mut found = self.callables();
        found.retain(|&symbol| match symbol {
            Symbol::Callable(id) if self.script.program[id].setup.is_some() => {
                in_test && !in_mock && self.owner() != Some(symbol) && self.serves(id, self.subject())
            }
            Symbol::Callable(id) => self.script.program[id].kind == CallableKind::Function && !constant,
            Symbol::Struct(_) => true,
            Symbol::Builtin(builtin) => match placement::of(builtin) {
                Placement::Anywhere => true,
                Placement::InCode => !constant,
                Placement::InHooks => !constant && !in_function,
                Placement::InTestsAndMocks => self.may_make_up_entities(),
                Placement::InTests if self.in_declaration(Tok::Verify) => {
                    !in_mock && matches!(builtin, Builtin::Active | Builtin::Result)
                }
                Placement::InTests => in_test && !in_mock,
                Placement::Composite(_) | Placement::Task | Placement::Attached => false,
            },
            Symbol::Enum(_)
            | Symbol::Variant(..)
            | Symbol::Message(_)
            | Symbol::Const(_)
            | Symbol::Board(_)
            | Symbol::Key(_)
            | Symbol::Local(_)
            | Symbol::Tree(_) => false,
        });
        found
    }

    /// Whether the last `=` of a blackboard is that of a `let`.
    fn in_derived_key(&self) -> bool {
        let Some(keys) = self.frames.first().filter(|frame| frame.within == Within::Keys) else { return false };
        let kinds = self.tokens[keys.open..self.at].iter().rev().map(|token| token.kind);
        kinds.filter(|kind| matches!(kind, Tok::Let | Tok::Assign)).take(2).eq([Tok::Assign, Tok::Let])
    }

    /// The index of the name of the mock that the cursor is in.
    fn mock(&self) -> Option<usize> {
        self.frames.iter().find(|frame| self.is_mock(frame.open)).map(|frame| frame.open - 1)
    }

    /// The tree, task, service or function whose body the cursor is in.
    pub fn owner(&self) -> Option<Symbol> {
        let in_body = self.frames.first().is_some_and(|frame| self.kind(frame.open) == Tok::OpenBrace);
        let has_body =
            [Tok::Tree, Tok::Task, Tok::Service, Tok::Fn, Tok::Setup].into_iter().any(|kind| self.in_declaration(kind));
        let declared = self.declaration.filter(|_| in_body && has_body).map(|keyword| keyword + 1);
        self.callable(self.text(self.mock().or(declared)?))
    }

    /// The word after the `on` of the hook that the cursor is in.
    pub fn hook(&self) -> Option<&str> {
        let hooks = self.frames.iter().position(|frame| matches!(frame.within, Within::Hooks(_)))?;
        let open = self.frames.get(hooks + 1)?.open;
        (open.saturating_sub(3)..open).find(|&index| self.kind(index) == Tok::On).map(|on| self.text(on + 1))
    }

    /// The message whose parameters are seen here: in its hook, or in the `if:` of its `@on`.
    fn message(&self) -> Option<MessageId> {
        let name = self.frames.iter().find_map(|&Frame { open, within, .. }| match within {
            Within::Statements if [3, 2].map(|back| self.kind(open.wrapping_sub(back))) == [Tok::On, Tok::Message] => {
                Some(open - 1)
            }
            Within::Arguments if self.kind(open - 1) == Tok::On => {
                let starts = self.argument_starts(open);
                let own = starts.iter().rposition(|&start| start <= self.at)?;
                let is_named = |start: usize| self.kind(start + 1) == Tok::Colon;
                let is_test = if is_named(starts[own]) { self.kind(starts[own]) == Tok::If } else { own == 1 };
                is_test.then(|| open + if is_named(open + 1) { 3 } else { 1 })
            }
            _ => None,
        })?;
        if let Symbol::Message(id) = self.callable(self.text(name))? { Some(id) } else { None }
    }

    pub fn named_board(&self, name: &str) -> Option<BoardId> {
        BoardId::all(&self.script.program).find(|&id| self.script.program[id].decl.name == name)
    }

    pub fn board(&self) -> Option<BoardId> {
        let program = &self.script.program;
        if self.in_derived_key() {
            return self.named_board(self.text(self.declaration? + 1));
        }
        if !self.in_declaration(Tok::Tree) {
            return program[self.subject()?].board;
        }
        let body = self.frames.first().filter(|frame| self.kind(frame.open.wrapping_sub(2)) == Tok::Uses)?;
        self.named_board(self.text(body.open - 1))
    }

    /// The names that the loops and queries around the cursor give, nearest first. The checker may not have seen them.
    pub fn elements(&self) -> impl Iterator<Item = Element> {
        let each = self.each.iter().filter(|each| each.begun).map(|each| each.element);
        each.chain(self.frames.iter().flat_map(|frame| &frame.elements).rev().copied())
    }

    /// The locals, keys and constants, nearest first, without those that are hidden.
    pub fn values(&self) -> Vec<Symbol> {
        let program = &self.script.program;
        let declared = |in_blocks: bool| {
            let frames = self
                .frames
                .iter()
                .filter(move |frame| frame.within != Within::Keys && (frame.within == Within::Statements) == in_blocks);
            frames.flat_map(|frame| &frame.locals).rev().filter_map(|&name| self.script.symbol(name))
        };
        let received = self.message().into_iter().flat_map(|id| program.params_of(id)).copied().map(Symbol::Local);
        let locals = declared(true).chain(received).chain(declared(false));
        let params = match self.owner() {
            Some(Symbol::Callable(id)) => &program[id].params[..],
            Some(Symbol::Tree(id)) => &program[id].params,
            _ => &[],
        };
        let keys = self.script.keys(self.board()).into_iter().map(Symbol::Key);
        let may_make_up = self.may_make_up_entities();
        let constants = ConstId::all(program).filter(|&id| may_make_up || !program[id].is_made_up).map(Symbol::Const);
        self.unhidden(locals.chain(params.iter().copied().map(Symbol::Local)).chain(keys).chain(constants))
    }

    /// What the name that begins at the cursor means, also in a line that the parser has dropped.
    pub fn meaning(&self) -> Option<Symbol> {
        let word = self.text(self.at);
        self.script.symbol(self.tokens.get(self.at)?.span).or_else(|| match (self.before(), self.kind(self.at + 1)) {
            ([Tok::At], _) => Builtin::attachment(word).map(Symbol::Builtin),
            ([Tok::Dot], _) if let Some(tree) = self.agent_before(self.at - 1) => self.member_of_agent(tree, self.at),
            ([Tok::Dot], _) => self.field(self.type_before(self.at - 1)?, word).map(Symbol::Local),
            (_, Tok::OpenParen) => self.callable(word),
            (_, Tok::Colon) => None,
            _ if self.elements().any(|element| self.text(element.name) == word) => None,
            _ if self.script.main().syntax.errors.is_empty() => None,
            _ => self.values().into_iter().find(|&symbol| self.script.name(symbol) == word),
        })
    }
}
