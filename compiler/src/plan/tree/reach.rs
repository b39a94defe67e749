//! How long an observer watches (4.1), and so what it can abort.

use std::ops::Range;

use super::{DecoratorId, NodeId, Tree};
use crate::hir::Shape;

impl Tree<'_> {
    /// Whether the observers inside a node stop watching as a search leaves it.
    pub fn confines(&self, id: NodeId) -> bool {
        matches!(self[id].source.kind.shape(), Shape::Series { scoped: true, .. } | Shape::Parallel(_))
    }

    /// Whether a node's parent chooses it, so that its own observers stop watching with those inside it (9.3).
    pub fn is_chosen(&self, id: NodeId) -> bool {
        self[id].parent.is_some_and(|parent| self[parent].source.kind.chooses())
    }

    /// The branch with which an observer's watch ends. `None` if it lasts for the whole pass.
    pub fn watched_branch(&self, id: DecoratorId) -> Option<NodeId> {
        let own = self[id].node;
        let tops_a_lane = |node: NodeId| self[node].parent != self.parent_in_lane(node);
        self.ancestors(Some(own)).find(|&node| {
            !self[id].source.abort.lower()
                || self.is_chosen(node)
                || tops_a_lane(node)
                || node != own && self.confines(node)
        })
    }

    /// The nodes after an observer's branch that can run while it watches.
    fn outranked(&self, id: DecoratorId) -> Range<u32> {
        self[self[id].node].last.0 + 1..self[self.watched_branch(id).unwrap_or(NodeId(0))].last.0 + 1
    }

    /// The outermost branches that an observer can take over from.
    pub fn outranked_branches(&self, id: DecoratorId) -> impl Iterator<Item = NodeId> {
        let Range { start, end } = self.outranked(id);
        let within = move |node: u32| (node < end).then_some(NodeId(node));
        std::iter::successors(within(start), move |&branch| within(self[branch].last.0 + 1))
    }

    /// Whether an observer's abort reaches a node. None reaches into a cleanup from outside (11.5).
    pub fn can_abort(&self, id: DecoratorId, node: NodeId) -> bool {
        let (own, later) = (self[id].node, self.outranked(id));
        let first = if self[id].source.aborts_own() { own.0 } else { later.start };
        (first..later.end).contains(&node.0) && self[node].cleanups_around == self[own].cleanups_around
    }
}
