//! The runs of a `@loop` or an `@each` (rules 3.3, 3.7, 3.8).

use ramus_runtime::ir::{BinOp, BlockId, Operand};
use ramus_runtime::value::Aggregate;

use super::Emitter;
use super::data::list_of;
use crate::hir::{DecoratorKind, Expr, Place};
use crate::ir::builder::int;
use crate::plan::tree::{DecoratorId, NodeId};

impl<'p> Emitter<'_, 'p> {
    /// A node's `@loop` or `@each`, and the status that ends it.
    pub(super) fn repeater(&self, node: NodeId) -> Option<(DecoratorId, Option<i32>)> {
        self.tree.decorators(node).find_map(|(id, kind)| match *kind {
            DecoratorKind::Loop { until, .. } | DecoratorKind::Each { until, .. } => Some((id, until)),
            _ => None,
        })
    }

    fn with_list(&self, id: DecoratorId, list: &'p Expr, work: impl FnOnce(Aggregate, Operand)) {
        self.scoped(|| work(list_of(list.ty.stored()), self.scalar(list, &self.scope_of(self.tree[id].node))));
    }

    pub(super) fn begin_loop(&self, id: DecoratorId) {
        let counter = || self.layout.timers[&id];
        match &self.tree[id].source.kind {
            DecoratorKind::Loop { count: Some(count), .. } => {
                self.store(counter(), self.scalar(count, &self.scope_of(self.tree[id].node)))
            }
            DecoratorKind::Each { resume: false, .. } => self.store(counter(), int(0)),
            DecoratorKind::Each { list, .. } => self.with_list(id, list, |list, at| {
                let place = self.load(self.layout.resumes[&id]);
                self.store(counter(), self.select(self.has_index(list, at, place), place, int(0)));
            }),
            _ => {}
        }
    }

    pub(super) fn unless_may_run(&self, id: DecoratorId, otherwise: BlockId) {
        let counter = || self.load(self.layout.timers[&id]);
        match &self.tree[id].source.kind {
            DecoratorKind::Loop { count, condition, .. } => {
                count.iter().for_each(|_| self.jump_if(self.with(BinOp::Lt, counter(), 1), otherwise));
                if let Some(condition) = condition {
                    let holds = self.block();
                    self.branch_on(condition, &self.scope_of(self.tree[id].node), holds, otherwise);
                    self.at(holds);
                }
            }
            DecoratorKind::Each { list, .. } => {
                self.with_list(id, list, |list, at| self.jump_unless(self.has_index(list, at, counter()), otherwise))
            }
            _ => {}
        }
    }

    pub(super) fn begin_run(&self, id: DecoratorId) {
        match &self.tree[id].source.kind {
            DecoratorKind::Loop { count: Some(_), .. } => self.update(self.layout.timers[&id], BinOp::Sub, 1),
            DecoratorKind::Each { element, list, .. } => self.with_list(id, list, |list, at| {
                let (index, scope) = (self.load(self.layout.timers[&id]), self.scope_of(self.tree[id].node));
                // A list that the game gives may have shrunk since it was last asked for.
                self.if_(self.has_index(list, at, index), || {
                    self.write(Place::Local(*element), &self.element(list, at, index), &scope)
                });
                self.store(self.layout.timers[&id], self.with(BinOp::Add, index, 1));
            }),
            _ => {}
        }
    }

    pub(super) fn run_succeeded(&self, id: DecoratorId) {
        self.layout.resumes.get(&id).inspect(|&&place| self.store(place, self.load(self.layout.timers[&id])));
    }
}
