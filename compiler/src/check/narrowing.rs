//! Which optionals are known to be set: what a test against `none` makes known, and what a write makes unknown again.

use ramus_grammar::Span;

use super::Checker;
use crate::diagnostics::data;
use crate::hir::*;

/// A key or a local, or a part of one.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Path {
    pub root: Place,
    pub turns: Vec<Turn>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Turn {
    Field(u32),
    At(i64),
    /// At the index that this holds.
    AtPlace(Place),
    /// At some index that cannot be named again.
    Anywhere,
}

impl Turn {
    pub fn index(index: &Expr) -> Self {
        match (&index.kind, index.number()) {
            (_, Some(number)) => Turn::At(number),
            (ExprKind::Read(place), _) => Turn::AtPlace(*place),
            _ => Turn::Anywhere,
        }
    }

    fn may_be(self, other: Turn) -> bool {
        self == other || !matches!((self, other), (Turn::Field(_), _) | (Turn::At(_), Turn::At(_)))
    }
}

impl Path {
    pub fn whole(root: Place) -> Self {
        Self { root, turns: Vec::new() }
    }

    pub fn of(expr: &Expr) -> Option<Self> {
        let turn = match expr.kind {
            ExprKind::Read(root) => return Some(Self::whole(root)),
            ExprKind::Op(Op::Unwrap) | ExprKind::Require => return Self::of(&expr.args[0]),
            ExprKind::Data(DataOp::Field(index)) => Turn::Field(index),
            ExprKind::Data(DataOp::Index) => Turn::index(&expr.args[1]),
            _ => return None,
        };
        let mut path = Self::of(&expr.args[0]).filter(|_| turn != Turn::Anywhere)?;
        path.turns.push(turn);
        Some(path)
    }
}

/// The optionals that are set whenever `condition` has this truth value.
pub(super) fn set_when(condition: &Expr, truth: bool) -> Vec<Path> {
    match (&condition.kind, &condition.args[..], truth) {
        (ExprKind::Op(Op::IsSet), [value], true) => Path::of(value).into_iter().collect(),
        (ExprKind::Op(Op::Not), [inner], _) => set_when(inner, !truth),
        (ExprKind::And, sides, true) | (ExprKind::Or, sides, false) => {
            sides.iter().flat_map(|side| set_when(side, truth)).collect()
        }
        _ => Vec::new(),
    }
}

impl Checker<'_> {
    /// Whether an optional is known to be set, for a use at `span`.
    pub(super) fn is_narrowed(&mut self, path: Option<Path>, span: Span) -> bool {
        let known = path.filter(|path| self.scope.narrowed.contains(path));
        known.map(|path| self.scope.relied.push((path, span))).is_some()
    }

    /// Checks something with more that is known.
    pub(super) fn knowing<T>(&mut self, known: Vec<Path>, check: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.scope.narrowed.len();
        self.scope.narrowed.extend(known);
        let result = check(self);
        self.scope.narrowed.truncate(before);
        result
    }

    /// Forgets what a write to `written` may unset. `stays_set` says that its new value is not `none`.
    pub(super) fn forget(&mut self, written: &Path, stays_set: bool) {
        // Several `out` parameters may name one key, and a tree's may be any key of their type.
        let (program, place) = (&self.program, written.root);
        let is_kind = |place, kind| matches!(place, Place::Local(id) if program[id].kind == kind);
        let is_out = |place| is_kind(place, LocalKind::Out);
        let is_key = |place| is_out(place) || is_kind(place, LocalKind::TreeVar) || matches!(place, Place::Key(_));
        let may_alias = |other| {
            is_key(place)
                && is_key(other)
                && (is_out(place) || is_out(other))
                && program.type_of(other) == program.type_of(place)
        };
        let may_change =
            |other| other == place || may_alias(other) || is_key(place) && program.derived(other).is_some();
        self.scope.narrowed.retain(|known| {
            let is_index = |turn: &Turn| matches!(*turn, Turn::AtPlace(index) if may_change(index));
            let is_inside = known.turns.len() >= written.turns.len()
                && known.turns.iter().zip(&written.turns).all(|(known, &written)| known.may_be(written));
            let is_safe_alias = stays_set && known.root != place && known.turns.len() == written.turns.len();
            let is_hit =
                may_change(known.root) && (is_inside && !is_safe_alias || program.derived(known.root).is_some());
            !is_hit && !known.turns.iter().any(is_index)
        });
    }

    /// Checks a loop's body. What it makes unknown is unknown from its start, in a later run.
    pub(super) fn repeating(&mut self, head: Span, check: impl FnOnce(&mut Self) -> Block) -> Block {
        let (mut before, relied) = (self.scope.narrowed.clone(), self.scope.relied.len());
        let body = check(self);
        if !walk::always_returns(&body) {
            let is_lost = |(path, _): &&(Path, Span)| before.contains(path) && !self.scope.narrowed.contains(path);
            if let Some(&(_, span)) = self.scope.relied[relied..].iter().find(is_lost) {
                self.report(data::unset_in_loop(span, &self.quote(span), head));
            }
            before.retain(|path| self.scope.narrowed.contains(path));
        }
        self.scope.narrowed = before;
        body
    }
}
