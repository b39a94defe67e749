//! What can abort a branch, given the holds and the cleanups around it.

use ramus_grammar::Span;

use super::facts::Facts;
use super::kinds::{self, Order};
use crate::hir::{NodeKind, Origin};
use crate::plan::tree::{DecoratorId, NodeId};

pub fn holds(facts: &Facts, node: NodeId) -> bool {
    kinds::of_node(facts.kind(node)).holds
}

pub fn is_cleanup(facts: &Facts, node: NodeId) -> bool {
    facts.tree[node].parent.is_some_and(|parent| facts.order(parent) == Order::Cleanup && parent.0 + 1 != node.0)
}

/// Whether a node is a sequence whose last step could be made its cleanup.
pub fn may_take_a_cleanup(facts: &Facts, node: NodeId) -> bool {
    matches!(facts.kind(node), NodeKind::Sequence { resume: false, .. })
        && facts.tree[node].source.origin == Origin::Written
}

/// A node and those around it whose observers can interrupt it, from the inside out.
pub fn exposed(facts: &Facts, node: NodeId) -> impl Iterator<Item = NodeId> {
    let above = |&node: &NodeId| facts.tree[node].parent.filter(|_| !is_cleanup(facts, node));
    std::iter::successors(Some(node), above).take_while(|&node| !holds(facts, node))
}

/// By node, the nearest thing that can abort it, and what to say of that.
pub fn threats(facts: &Facts) -> Vec<Option<(Span, &'static str)>> {
    let (tree, mut threats) = (&facts.tree, vec![None; facts.tree.nodes.len()]);
    let of_observer = |id: DecoratorId| (tree[id].source.head.span, "this can abort it");
    for node in facts.nodes() {
        let own = tree
            .decorators_of(node)
            .find(|&id| tree[id].source.abort.own() || kinds::of_decorator(&tree[id].source.kind).restarts);
        let threat = own.map(of_observer).or(threats[node.0 as usize]).filter(|_| !holds(facts, node));
        threats[node.0 as usize] = threat;
        let mut nearer =
            (facts.order(node) == Order::Lanes).then(|| (facts.head(node), "this can end while the sequence runs"));
        for &child in &tree[node].children {
            threats[child.0 as usize] = nearer.or(threat).filter(|_| !is_cleanup(facts, child));
            let takeover = || facts.decorators_through_calls(child).find(|&id| tree[id].source.abort.lower());
            nearer = nearer.or_else(|| takeover().map(of_observer));
        }
    }
    threats
}
