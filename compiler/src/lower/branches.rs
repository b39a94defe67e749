//! What happens as a branch becomes active, and as it is closed (rules 3.5, 10.4, 10.7).

use ramus_runtime::abi::Signal;
use ramus_runtime::ir::{BinOp, Operand};

use super::Emitter;
use super::code::Scope;
use super::paths::Way;
use crate::hir::{DecoratorKind, Expr, ExprKind, NodeKind, Origin};
use crate::ir::builder::int;
use crate::plan::tree::{DecoratorId, LaneId, NodeId};

impl<'p> Emitter<'_, 'p> {
    /// Whether a trace tells when it is entered and closed.
    pub(super) fn is_reported(&self, node: NodeId) -> bool {
        self.traced && !self.tree[node].source.kind.is_task() && self.tree[node].source.origin != Origin::Steps
    }

    fn acts_on_entry(&self, node: NodeId) -> bool {
        self.tree.decorators(node).any(|(_, kind)| matches!(kind, DecoratorKind::On { .. } | DecoratorKind::Claim(_)))
    }

    /// Whether something can tell if a search has closed it.
    pub(super) fn shows_closing(&self, node: NodeId) -> bool {
        let cools = self.tree.decorators(node).any(|(_, kind)| matches!(kind, DecoratorKind::Cooldown { .. }));
        self.traced || cools || self.acts_on_entry(node)
    }

    /// A search has settled on a leaf. This comes before the lane's position moves there.
    pub(super) fn activate(&self, lane: LaneId, leaf: Operand) {
        let holds = |node: NodeId| matches!(self.tree[node].source.kind, NodeKind::Uninterruptible(_));
        let acts = |&node: &NodeId| self.is_reported(node) || self.acts_on_entry(node) || holds(node);
        let branches: Vec<NodeId> = self.tree.lane(lane).iter().copied().filter(acts).collect();
        self.along_path(&branches, leaf, Way::Down, &|node| {
            self.unless(self.is_active(node), || {
                if self.is_reported(node) {
                    self.trace(Signal::Enter, self.tree[node].part);
                }
                for (id, kind) in self.tree.decorators(node) {
                    match kind {
                        DecoratorKind::On { .. } => self.clear_latch(id),
                        DecoratorKind::Claim(key) => self.add_tokens(id, key, -1),
                        _ => {}
                    }
                }
            });
            self.layout.memories.get(&node).filter(|_| holds(node)).inspect(|&&holding| self.store(holding, int(1)));
        });
    }

    /// `own` is the status that the node itself gave, or 0 if it gave none.
    pub(super) fn deactivate(&self, node: NodeId, own: Operand) {
        for (id, kind) in self.tree.decorators(node) {
            match kind {
                DecoratorKind::Cooldown { time, tag, from } => {
                    let starts = from.map_or(int(1), |from| self.with(BinOp::Eq, own, from));
                    self.if_(starts, || self.start_cooldown(id, time, *tag));
                    self.refresh(id);
                }
                DecoratorKind::Claim(key) => self.add_tokens(id, key, 1),
                _ => {}
            }
        }
    }

    fn add_tokens(&self, claim: DecoratorId, key: &'p Expr, count: i32) {
        let ExprKind::Out(place) = key.kind else { unreachable!("a claim names a key") };
        let instance = self.tree[self.tree[claim].node].instance;
        let scope = Scope::new(instance, int(self.tree[claim].part.0 as i32));
        self.tree.key(place, instance).inspect(|key| self.update(self.layout.tokens[key], BinOp::Sub, count));
        self.write(place, &[self.with(BinOp::Add, self.scalar(key, &scope), count)], &scope);
    }

    /// 9.3: the observers on and inside a chosen child watch only as long as it is tried.
    pub(super) fn unwatch_if_chosen(&self, node: NodeId) {
        if self.tree.is_chosen(node) {
            self.unwatch(self.bits_of(node).start..self.bits_inside(node).end);
        }
    }
}
