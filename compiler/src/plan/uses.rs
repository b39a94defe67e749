//! What an expression depends on, through derived keys and the arguments of called trees.

use std::ops::Range;

use super::tree::{InstanceId, KeyIndex, Tree};
use crate::hir::{DataOp, Expr, ExprKind, Op};

#[derive(Clone, Default)]
pub struct Uses {
    /// Sorted.
    pub keys: Vec<KeyIndex>,
    pub polled: bool,
    /// What it reads of those keys that are structs.
    parts: Vec<(KeyIndex, Part)>,
}

/// Some bytes of a value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Part {
    start: u32,
    end: u32,
    /// A test against `none` reads all of a struct, unless it only guards the reading of a field.
    unless_guarding: bool,
}

impl Part {
    fn new(start: u32, end: u32) -> Self {
        Self { start, end, unless_guarding: false }
    }

    fn moved(self, by: i32) -> Self {
        Self { start: self.start.saturating_add_signed(by), end: self.end.saturating_add_signed(by), ..self }
    }
}

impl Uses {
    /// The bytes of a struct key that a condition watches.
    pub fn watched(&self, key: KeyIndex) -> impl Iterator<Item = Range<u32>> {
        let all = &self.parts[self.parts.partition_point(|(other, _)| *other < key)..];
        let all = &all[..all.partition_point(|(other, _)| *other == key)];
        let guards = |whole: &Part| all.iter().any(|(_, field)| whole.start < field.start && field.end <= whole.end);
        all.iter()
            .filter(move |(_, part)| !(part.unless_guarding && guards(part)))
            .map(|(_, part)| part.start..part.end)
    }

    /// The bytes of a struct key on which a condition's result depends.
    pub fn decisive(&self, key: KeyIndex) -> impl Iterator<Item = Range<u32>> {
        let parts = self.parts.iter().filter(move |(other, part)| *other == key && !part.unless_guarding);
        parts.map(|(_, part)| part.start..part.end)
    }
}

impl Tree<'_> {
    pub fn uses(&self, expr: &Expr, instance: InstanceId) -> Uses {
        self.uses_of([expr], instance)
    }

    pub(super) fn uses_of<'e>(&self, exprs: impl IntoIterator<Item = &'e Expr>, instance: InstanceId) -> Uses {
        let mut uses = Uses::default();
        for expr in exprs {
            uses.polled |= expr.is_polled(self.program);
            self.collect(expr, instance, Vec::new(), &mut uses);
        }
        uses.keys.sort_unstable();
        uses.keys.dedup();
        uses.parts.sort_unstable();
        uses.parts.dedup();
        uses
    }

    /// `parts` is what is read of the expression's value, or empty for all of it.
    fn collect(&self, expr: &Expr, instance: InstanceId, parts: Vec<Part>, uses: &mut Uses) {
        let structure =
            |expr: &Expr| self.program.structure(expr.ty).map(|id| &self.program.codec.types.structs[id.0 as usize]);
        let whole = |expr: &Expr| Part::new(0, expr.ty.stored().size());
        let moved =
            |by| parts.iter().copied().chain(parts.is_empty().then(|| whole(expr))).map(move |part| part.moved(by));
        let inner = match (&expr.kind, expr.args.first().and_then(structure)) {
            (&(ExprKind::Read(place) | ExprKind::Out(place)), _) => {
                match (self.argument(place, instance), self.key(place, instance)) {
                    (Some((arg, inner)), _) => {
                        uses.polled |= inner.polled;
                        if !parts.is_empty() {
                            return crate::deep(|| self.collect(arg, self[instance].caller, parts, uses));
                        }
                        uses.keys.extend(&inner.keys);
                        uses.parts.extend(&inner.parts);
                    }
                    (None, Some(key)) => {
                        uses.keys.push(key);
                        uses.parts.extend(moved(0).filter(|_| structure(expr).is_some()).map(|part| (key, part)));
                    }
                    (None, None) => {}
                }
                return;
            }
            (&ExprKind::Data(DataOp::Field(index)), Some(declared)) => {
                moved(declared.fields[index as usize].offset as i32).collect()
            }
            (ExprKind::Op(Op::Unwrap) | ExprKind::Require, Some(_)) => moved(1).chain([Part::new(0, 1)]).collect(),
            (ExprKind::Op(Op::Wrap), Some(_)) => moved(-1).filter(|part| part.start < part.end).collect(),
            (ExprKind::Op(Op::IsSet), Some(_)) => {
                vec![Part::new(0, 1), Part { unless_guarding: true, ..whole(&expr.args[0]) }]
            }
            _ => Vec::new(),
        };
        expr.args.iter().for_each(|arg| crate::deep(|| self.collect(arg, instance, inner.clone(), uses)));
    }
}
