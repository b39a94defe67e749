//! Syntax to a checked program. Checking never stops: what has an error becomes an `Error` node, which fits
//! everywhere, so that one mistake gives one diagnostic.

mod agents;
mod arguments;
mod attachments;
mod boards;
mod bodies;
mod calls;
mod changes;
mod choices;
mod claims;
mod composites;
mod cost;
mod data;
mod declarations;
mod drivers;
mod expressions;
mod graph;
mod limits;
mod messages;
mod names;
mod narrowing;
mod nodes;
mod operators;
mod shape;
mod size;
mod statements;
mod tests;
mod types;
mod verify;

use ramus_grammar::{FileId, Span, ast};
use rustc_hash::FxHashMap;

pub use names::Namespace;
pub use types::BASES;

use crate::diagnostics::Diagnostic;
use crate::hir::*;
use crate::source::Files;

/// Past this many errors, no effort goes into guessing what a name was meant to be.
const MAX_GUESSES: usize = 200;

/// With `bare_entities`, a whole number in a test serves as an entity.
pub(crate) fn check(files: &Files, bare_entities: bool, diagnostics: &mut Vec<Diagnostic>) -> Program {
    let mut checker = Checker {
        files,
        bare_entities,
        program: Program::default(),
        diagnostics,
        table: FxHashMap::default(),
        keys: FxHashMap::default(),
        variants: FxHashMap::default(),
        types: types::Known::default(),
        local_names: Vec::new(),
        open_boards: Vec::new(),
        unknown_boards: Vec::new(),
        view: names::View::default(),
        scope: Scope::default(),
    };
    let items = checker.declare();
    checker.constants_and_structs(&items);
    checker.blackboards(&items.boards);
    checker.signatures(&items);
    checker.derived_keys(&items.boards);
    checker.bodies(&items);
    checker.trees(&items.trees);
    checker.setups(&items);
    items.tests.iter().for_each(|&(item, test)| checker.test(item, test));
    let Checker { mut program, .. } = checker;

    let mut found = Vec::new();
    let order = limits::check(&mut program, &mut found);
    shape::check(&program, &order, &mut found);
    claims::check(&program, &order, &mut found);
    verify::check(&program, &mut found);
    let damaged = |span: Span| {
        let items = &files[span.file].syntax.items;
        items.get(items.partition_point(|item| item.span.end <= span.start)).is_some_and(|item| item.damaged)
    };
    diagnostics.extend(found.into_iter().filter(|error| !damaged(error.span)));
    program
}

struct Checker<'a> {
    files: &'a Files,
    bare_entities: bool,
    program: Program,
    diagnostics: &'a mut Vec<Diagnostic>,
    /// The declarations of all files. A name has several only where that has been reported.
    table: FxHashMap<(Namespace, &'a str), Vec<Symbol>>,
    keys: FxHashMap<(BoardId, &'a str), KeyId>,
    /// The variants of each name.
    variants: FxHashMap<&'a str, FxHashMap<EnumId, u32>>,
    types: types::Known<'a>,
    /// By [`LocalId`], borrowed from the syntax.
    local_names: Vec<&'a str>,
    /// Blackboards that may have more keys than are known, because of an error.
    open_boards: Vec<BoardId>,
    /// Trees that name a blackboard that is not known.
    unknown_boards: Vec<TreeId>,
    view: names::View,
    scope: Scope<'a>,
}

/// Where the checker is, within one declaration.
#[derive(Default)]
struct Scope<'a> {
    /// Whether the declaration has a syntax error, so that nothing more is reported in it.
    muted: bool,
    site: Site,
    board: Option<BoardId>,
    /// Whether an unknown name may be a key of a blackboard that had an error.
    open: bool,
    /// The tree that a test or a setup is for.
    subject: Option<TreeId>,
    squad: agents::Squad,
    /// Directly in a test, its [`draws`](Test::draws) so far.
    draws: Option<Vec<Option<f32>>>,
    /// In a test's mock, a constant or a variant hides a key.
    keys_last: bool,
    /// The parameters of the tree that are nodes.
    nodes: Vec<LocalId>,
    /// What each name means, innermost last.
    locals: FxHashMap<&'a str, Vec<Place>>,
    /// The names in `locals`, in the order of their declarations.
    declared: Vec<&'a str>,
    hook: Option<(CallableKind, HookKind)>,
    returns: statements::Returns,
    /// The optionals that are known to be set.
    narrowed: Vec<narrowing::Path>,
    /// The uses that have relied on that.
    relied: Vec<(narrowing::Path, Span)>,
    /// In a task's arguments, a score or a weight, where an optional may stand for its value.
    takes_none: bool,
    /// In a `const` or a setup's defaults, which may hold an `entity(n)` although they are constants.
    may_make_up: bool,
    has_made_up: bool,
    /// The diagnostic for each unknown name, so that later uses join it.
    unknown: FxHashMap<&'a str, usize>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Site {
    /// A constant or a default.
    #[default]
    Constant,
    Body,
    Mock,
    Tree,
    Test,
}

/// The declarations of all files by kind, each list in the order of its ids.
#[derive(Default)]
struct Items<'a> {
    consts: Vec<(&'a ast::Item, &'a ast::Binding)>,
    structs: Vec<(&'a ast::Item, &'a ast::Struct)>,
    boards: Vec<(&'a ast::Item, &'a ast::Blackboard)>,
    callables: Vec<(&'a ast::Item, &'a ast::Callable)>,
    mocks: Vec<(&'a ast::Item, &'a ast::Mock)>,
    trees: Vec<(&'a ast::Item, &'a ast::Tree)>,
    tests: Vec<(&'a ast::Item, &'a ast::Test)>,
}

impl<'a> Checker<'a> {
    /// Turns to a declaration.
    fn enter(&mut self, item: &ast::Item, site: Site) {
        self.look_from(item.span.file);
        self.scope = Scope { muted: item.damaged, site, ..Scope::default() };
    }

    fn look_from(&mut self, file: FileId) {
        if self.view.file != Some(file) {
            self.view = names::View::new(self.files, file);
        }
    }

    fn report(&mut self, error: Diagnostic) {
        if !self.scope.muted {
            self.diagnostics.push(error);
        }
    }

    /// Reports an error and gives the expression that stands for it.
    fn fail(&mut self, error: Diagnostic) -> Expr {
        let span = error.span;
        self.report(error);
        Expr::error(span)
    }

    /// Reports an error and gives up.
    fn refuse<T>(&mut self, error: Diagnostic) -> Option<T> {
        self.report(error);
        None
    }

    fn refer(&mut self, span: Span, symbol: Symbol, access: Access) {
        self.program.references.push(Reference { span, symbol, access });
    }

    fn spell(&self, ty: Ty) -> String {
        self.program.spell(ty)
    }

    /// Source text, short enough for a message.
    fn quote(&self, span: Span) -> String {
        self.files.one_line(span)
    }
}

fn decl(name: &ast::Name, whole: Span) -> Decl {
    Decl { name: name.text.clone(), span: name.span, whole }
}
