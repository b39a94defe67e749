//! What a name means where it stands, and what to say when it means nothing.

use ramus_grammar::FileId;
use ramus_grammar::ast::Name;
use ramus_runtime::value::Base;

use super::{BASES, Checker, MAX_GUESSES, Site, decl};
use crate::builtins::{Builtin, Kind};
use crate::diagnostics::{Diagnostic, Edit, control, names, testing};
use crate::hir::*;
use crate::source::Files;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Namespace {
    Type,
    /// Things that are called or sent.
    Callable,
    Value,
}

/// What one file sees.
#[derive(Default)]
pub(super) struct View {
    pub file: Option<FileId>,
    reaches: Vec<bool>,
}

impl View {
    pub fn new(files: &Files, file: FileId) -> Self {
        Self { file: Some(file), reaches: files.reach(file) }
    }
}

impl<'a> Checker<'a> {
    pub(super) fn sees(&self, symbol: Symbol) -> bool {
        self.program.decl(symbol).is_none_or(|decl| self.view.reaches[decl.span.file.0 as usize])
    }

    /// Enters a top-level declaration into the table.
    pub(super) fn define(&mut self, namespace: Namespace, name: &'a Name, symbol: Symbol) {
        self.refer(name.span, symbol, Access::Declare);
        let known = self.table.entry((namespace, &name.text)).or_default();
        let first = known.first().and_then(|&first| self.program.decl(first)).map(|first| first.span);
        // One for each file is enough to tell which a use means.
        if known.last().and_then(|&last| self.program.decl(last)).is_none_or(|last| last.span.file != name.span.file) {
            known.push(symbol);
        }
        if let Some(first) = first {
            self.report(names::twice(name.span, &format!("`{}`", name.text), first));
        }
    }

    /// A top-level declaration that this file sees, or else a built-in.
    pub(super) fn lookup(&self, namespace: Namespace, name: &'a str) -> Option<Symbol> {
        let declared = self
            .table
            .get(&(namespace, name))
            .and_then(|known| known.iter().rev().copied().find(|&symbol| self.sees(symbol)));
        declared.or_else(|| Builtin::callable(name).filter(|_| namespace == Namespace::Callable).map(Symbol::Builtin))
    }

    pub(super) fn lookup_key(&self, board: Option<BoardId>, name: &'a str) -> Option<KeyId> {
        self.program.lineage(board).find_map(|board| self.keys.get(&(board, name)).copied())
    }

    /// A local hides a key, and a key a constant.
    pub(super) fn lookup_value(&self, name: &'a str) -> Option<Symbol> {
        let local = self.scope.locals.get(name).and_then(|places| places.last()).map(|&place| place.into());
        local
            .or_else(|| self.scope.keys_last.then(|| self.lookup(Namespace::Value, name)).flatten())
            .or_else(|| self.lookup_key(self.scope.board, name).map(Symbol::Key))
            .or_else(|| self.lookup(Namespace::Value, name))
    }

    pub(super) fn bind(&mut self, name: &'a str, place: Place) {
        self.scope.locals.entry(name).or_default().push(place);
        self.scope.declared.push(name);
    }

    /// Runs `check`, and forgets the locals that it declared.
    pub(super) fn nested<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.scope.declared.len();
        let result = check(self);
        for name in self.scope.declared.drain(before..) {
            self.scope.locals.get_mut(name).and_then(Vec::pop);
        }
        result
    }

    pub(super) fn new_local(&mut self, name: &'a Name, whole: ramus_grammar::Span, ty: Ty, kind: LocalKind) -> LocalId {
        let id = LocalId(self.program.locals.len() as u32);
        self.program.locals.push(Local { decl: decl(name, whole), ty, kind, default: None });
        self.local_names.push(&name.text);
        self.refer(name.span, Symbol::Local(id), Access::Declare);
        id
    }

    /// Binds a name that must not hide another of the same declaration.
    pub(super) fn bind_once(&mut self, name: &'a Name, place: Place) {
        let first = self.scope.locals.get(&*name.text).and_then(|places| places.last());
        if let Some(first) = first.and_then(|&first| self.program.decl(first.into())) {
            self.report(names::twice(name.span, &format!("`{}`", name.text), first.span));
        }
        self.bind(&name.text, place);
    }

    pub(super) fn resolve_board(&mut self, name: &'a Name) -> Option<BoardId> {
        match self.resolve(Namespace::Type, name, "blackboard", |_, symbol| matches!(symbol, Symbol::Board(_)))? {
            Symbol::Board(id) => Some(id),
            _ => None,
        }
    }

    pub(super) fn resolve_message(&mut self, name: &'a Name) -> Option<MessageId> {
        match self.resolve(Namespace::Callable, name, "message", |_, symbol| matches!(symbol, Symbol::Message(_)))? {
            Symbol::Message(id) => Some(id),
            _ => None,
        }
    }

    /// Finds a `what` ("node", "service") that `fits`, or reports why there is none.
    pub(super) fn resolve(
        &mut self,
        namespace: Namespace,
        name: &'a Name,
        what: &str,
        fits: impl Fn(&Program, Symbol) -> bool,
    ) -> Option<Symbol> {
        let found = self.lookup(namespace, &name.text);
        if let Some(symbol) = found.filter(|&symbol| fits(&self.program, symbol)) {
            self.refer(name.span, symbol, Access::Read);
            return found;
        }
        self.report_unknown(name, |checker| {
            let elsewhere = || checker.lookup_value(&name.text).filter(|_| what == "function");
            let attachment = || Builtin::attachment(&name.text).filter(|_| what == "node").map(Symbol::Builtin);
            let message = || {
                let called = checker.lookup(Namespace::Callable, &name.text);
                called.filter(|symbol| what == "type" && matches!(symbol, Symbol::Message(_)))
            };
            if let Some(other) = found.or_else(elsewhere).or_else(attachment).or_else(message) {
                let article = if what.trim_start_matches('`').starts_with('e') { "an" } else { "a" };
                return checker.wrong_kind(name, other, &format!("{article} {what}"));
            }
            checker.not_imported(namespace, name).unwrap_or_else(|| {
                let builtins = Builtin::ALL.iter().map(|&builtin| (builtin.info().name, Symbol::Builtin(builtin)));
                let fitting =
                    checker.visible(namespace).chain(builtins).filter(|&(_, symbol)| fits(&checker.program, symbol));
                let structs = checker
                    .visible(Namespace::Type)
                    .filter(|(_, symbol)| what == "function" && matches!(symbol, Symbol::Struct(_)));
                let bases = BASES
                    .iter()
                    .filter(|_| what == "type")
                    .filter_map(|base| base.keyword())
                    .chain((what == "type").then_some("list"));
                names::unknown(name, what, fitting.chain(structs).map(|(name, _)| name).chain(bases))
            })
        });
        None
    }

    pub(super) fn wrong_kind(&self, name: &Name, is: Symbol, wanted: &str) -> Diagnostic {
        let error = names::wrong_kind(name, self.program.noun(is), wanted, self.program.decl(is).map(|decl| decl.span));
        let gives_truth = match is {
            _ if wanted != "a node" => return error,
            Symbol::Builtin(builtin) if builtin.info().kind == Kind::Driver => {
                return names::only_in(name.span, &name.text, "the statements of a test");
            }
            Symbol::Builtin(builtin) if builtin.info().kind == Kind::Function => false,
            Symbol::Callable(id) if self.program[id].kind == CallableKind::Function => {
                self.program[id].result == Ty::BOOL
            }
            _ => return error,
        };
        names::function_as_node(error, &name.text, gives_truth)
    }

    fn visible(&self, wanted: Namespace) -> impl Iterator<Item = (&str, Symbol)> {
        let all = self.table.iter().filter(move |((namespace, _), _)| *namespace == wanted);
        all.flat_map(|((_, name), symbols)| symbols.iter().map(|&symbol| (*name, symbol)))
            .filter(|&(_, symbol)| self.sees(symbol))
    }

    fn not_imported(&self, namespace: Namespace, name: &'a Name) -> Option<Diagnostic> {
        let declared = self.program.decl(*self.table.get(&(namespace, &*name.text))?.first()?)?.span;
        Some(names::not_imported(name, &self.files[declared.file].name, declared))
    }

    /// Reports a name once for each declaration, and not at all if an earlier error may have hidden it.
    pub(super) fn report_unknown(&mut self, name: &'a Name, error: impl FnOnce(&Self) -> Diagnostic) {
        let seen = self.files.0.iter().zip(&self.view.reaches).filter(|(_, reached)| **reached);
        if self.scope.muted
            || seen.into_iter().any(|(file, _)| file.syntax.incomplete || file.syntax.doubtful.contains(&name.text))
        {
            return;
        }
        if let Some(&index) = self.scope.unknown.get(&*name.text) {
            let first = &mut *self.diagnostics[index];
            if first.related.len() < 4 {
                first.related.push((name.span, "also here".into()));
            }
            if let Some(fix) = first.fix.as_mut().filter(|fix| fix.edits[0].span == first.span) {
                fix.edits.push(Edit { span: name.span, text: fix.edits[0].text.clone() });
            }
            return;
        }
        self.scope.unknown.insert(&name.text, self.diagnostics.len());
        let error =
            if self.diagnostics.len() < MAX_GUESSES { error(self) } else { names::unknown(name, "declaration", []) };
        self.diagnostics.push(error);
    }

    /// Reports a name that is no value here. `expected` is the type that would fit.
    pub(super) fn unknown_value(&mut self, name: &'a Name, expected: Option<Ty>, writes: bool) -> Expr {
        if !self.scope.open && expected != Some(Ty::Error) {
            self.report_unknown(name, |checker| checker.explain_unknown_value(name, expected, writes));
        }
        Expr::error(name.span)
    }

    /// In a tree, an element or a message's parameter that is named where it is not seen.
    fn out_of_sight(&self, name: &Name) -> Option<Diagnostic> {
        let program = &self.program;
        let tree = program.trees.iter().find(|tree| tree.decl.whole.contains(name.span))?.decl.whole;
        let mut elements = program.locals.iter().filter(|local| local.kind == LocalKind::Element);
        if let Some(element) = elements.rfind(|local| local.decl.name == name.text && tree.contains(local.decl.span)) {
            return Some(control::unseen_element(name, element.decl.span));
        }
        let is_received = |&id: &MessageId| {
            program.references.iter().any(|found| found.symbol == Symbol::Message(id) && tree.contains(found.span))
        };
        let has_it = |&id: &MessageId| program.params_of(id).iter().any(|&param| program[param].decl.name == name.text);
        let message = MessageId::all(program).filter(has_it).find(is_received)?;
        Some(control::unseen_parameter(name, &program[message].decl.name))
    }

    fn explain_unknown_value(&self, name: &'a Name, expected: Option<Ty>, writes: bool) -> Diagnostic {
        let (program, word) = (&self.program, &*name.text);
        match word {
            "dt" => return names::only_in(name.span, word, "`on tick`"),
            "aborting" => return names::only_in(name.span, word, "a task's `on tick` and `on message`"),
            _ => {}
        }
        if let Some(&id) = self.scope.nodes.iter().find(|&&id| program[id].decl.name == word) {
            return self.wrong_kind(name, Symbol::Local(id), "a value");
        }
        let key = KeyId::all(program)
            .find(|&id| program[id].decl.name == word && program[id].board.is_some() && self.sees(Symbol::Key(id)));
        if let Some((key, board)) = key.and_then(|id| Some((&program[id], program[id].board?))) {
            return match self.scope.site {
                Site::Constant => crate::diagnostics::types::not_constant(name.span, "this value"),
                Site::Mock if self.scope.keys_last => {
                    testing::key_of_no_runner(name, &program[board].decl.name, key.decl.span)
                }
                Site::Body | Site::Mock => names::key_in_body(name, &self.spell(key.ty), key.decl.span, writes),
                Site::Tree | Site::Test => {
                    let used = self.scope.board.map(|used| &*program[used].decl.name);
                    names::key_of_other_board(name, &program[board].decl.name, key.decl.span, used)
                }
            };
        }
        let has_variant = |id: &EnumId| {
            self.sees(Symbol::Enum(*id)) && program[*id].variants.iter().any(|variant| variant.name == word)
        };
        let owners: Vec<EnumId> = EnumId::all(program).filter(has_variant).collect();
        let variants = match expected.and_then(Ty::base) {
            Some(Base::Enum(id)) => &program[EnumId(id)].variants[..],
            _ if !owners.is_empty() => {
                return names::bare_variant(name, &program[owners[0]].decl.name, owners.len() == 1);
            }
            _ => &[],
        };
        if let Some(other) = self.lookup(Namespace::Callable, word).or_else(|| self.lookup(Namespace::Type, word))
            && !matches!(other, Symbol::Builtin(builtin) if builtin != Builtin::Now && builtin != Builtin::Random)
        {
            return self.wrong_kind(name, other, "a value");
        }
        self.not_imported(Namespace::Value, name).or_else(|| self.out_of_sight(name)).unwrap_or_else(|| {
            let derived = program.lineage(self.scope.board).flat_map(|board| program[board].derived.iter().copied());
            let keys = program.keys_of(self.scope.board).into_iter().chain(derived).map(|id| &*program[id].decl.name);
            let constants = self
                .visible(Namespace::Value)
                .map(|(name, _)| name)
                .chain(["true", "false", "self", "success", "failure", "running"]);
            let candidates = self.scope.declared.iter().copied().chain(keys).chain(constants.filter(|_| !writes));
            let what = if self.scope.board.is_some() && variants.is_empty() { "key" } else { "value" };
            let error = names::unknown(name, what, candidates.chain(variants.iter().map(|variant| &*variant.name)));
            match (self.scope.board, expected) {
                _ if error.help.is_some() => error,
                (_, Some(Ty::NAME)) => error.help(format!("a `name` is written in quotes: `\"{word}\"`")),
                (_, Some(ty)) if !variants.is_empty() => names::unknown_member(
                    name,
                    &self.spell(ty.inner()),
                    "variant",
                    variants.iter().map(|variant| &*variant.name),
                ),
                (Some(board), _) => error.help(format!("declare it in `blackboard {}`", program[board].decl.name)),
                _ if writes => error.help(format!("declare it with `let {word} = …`")),
                _ => error,
            }
        })
    }
}
