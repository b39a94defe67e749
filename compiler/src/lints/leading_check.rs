//! A leading `check` under a cooldown or a takeover, where a `@when` is meant.

use ramus_runtime::abi::status;

use super::facts::Facts;
use super::kinds::{self, Order};
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::Origin;
use crate::plan::tree::{Decorator, NodeId};

pub static CODE: Code = Code {
    id: "W0208",
    title: "a leading `check` where a `@when` is meant",
    explanation: "`check` is a task, so a branch that begins with one has run even if the check fails. Its cooldown is \
        then spent, and its takeover has aborted another task for nothing. A `@when` is tested before either. \
        A check is not reported where a `@when` could not take its place: where a `@loop` tries it again (a blocked \
        branch ends a loop), where its failure becomes a success, or where a service of the branch writes its key.",
    wrong: "blackboard Guard { extern near: bool }\nextern task Throw()\n\ntree Main uses Guard {\n    @cooldown(5s)\n    sequence {\n        check(near)\n        Throw()\n    }\n}",
    right: "blackboard Guard { extern near: bool }\nextern task Throw()\n\ntree Main uses Guard {\n    @cooldown(5s)\n    @when(near)\n    Throw()\n}",
};

pub fn check(facts: &Facts, found: &mut Vec<Diagnostic>) {
    let tree = &facts.tree;
    for gate in facts.nodes().filter(|&node| tree[node].decorators.is_empty() && facts.next_step(node).is_some()) {
        let Some(test) = kinds::of_node(facts.kind(gate)).test else { continue };
        // The branches that begin with it.
        let above = |&node: &NodeId| {
            tree[node].parent.filter(|&parent| match facts.order(parent) {
                // A `@when` would not see an element, and would also be tested where a resumed sequence skips the check.
                Order::Steps | Order::Call => {
                    parent.0 + 1 == node.0
                        && tree[parent].source.element().is_none()
                        && !kinds::of_node(facts.kind(parent)).resumes
                }
                Order::Choices | Order::Lanes | Order::Chosen | Order::Cleanup | Order::Childless => false,
            })
        };
        let mut decorators =
            std::iter::successors(above(&gate), above).flat_map(|node| tree.decorators_of(node)).map(|id| &tree[id]);
        let cools_down =
            |kind| matches!(kinds::of_decorator(kind), effect if effect.cools_down && !effect.spares_failure);
        // The arm that a `match` leaves for another is aborted in any case.
        let takes_over =
            |found: &Decorator| found.source.abort.lower() && tree[found.node].source.origin != Origin::Arm;
        let Some(costly) = decorators.find(|found| takes_over(found) || cools_down(&found.source.kind)) else {
            continue;
        };
        let keys = tree.uses(test, tree[gate].instance).keys;
        let inside = &facts.writes[facts.writes.partition_point(|write| write.node < costly.node)..];
        let mut before = inside.iter().take_while(|write| write.node <= gate);
        let is_fed = before.any(|write| write.service == Some(false) && keys.contains(&write.key));
        if is_fed || failure_is_replaced(facts, gate, costly.node) || is_retried(facts, gate) {
            continue;
        }
        let (cost, label) = if cools_down(&costly.source.kind) {
            ("the cooldown will be spent all the same", "this starts whenever a task in the branch has run")
        } else {
            (
                "the takeover will already have aborted the running task",
                "this takes over if any task in the branch can start",
            )
        };
        let warning =
            CODE.at(facts.head(gate), format!("if this check fails, {cost}")).related(costly.source.head.span, label);
        found.push(warning.help(format!(
            "put `@when({})` on the branch instead",
            facts.files.one_line(tree[gate].source.head.subject)
        )));
    }
}

/// Whether the branch would end otherwise if it were blocked than it does when the check fails.
fn failure_is_replaced(facts: &Facts, gate: NodeId, branch: NodeId) -> bool {
    facts
        .tree
        .ancestors(Some(gate))
        .take_while(|&node| node >= branch)
        .any(|node| facts.effects(node).any(|effect| effect.inverts || effect.forces == Some(true) && node != branch))
}

/// Whether a loop goes on after a run in which this check may have been the only leaf. Without a leaf it would end.
fn is_retried(facts: &Facts, gate: NodeId) -> bool {
    let (tree, mut node, mut may_succeed) = (&facts.tree, gate, false);
    while let Some(parent) = tree.parent_in_lane(node) {
        may_succeed |= facts.effects(node).any(|effect| effect.inverts || effect.forces == Some(true));
        let is_selector = match facts.order(parent) {
            Order::Choices | Order::Chosen => true,
            Order::Steps | Order::Call => false,
            Order::Lanes | Order::Cleanup | Order::Childless => return false,
        };
        let mut others = tree[parent].children.iter().filter(|&&other| other < node || other > node && is_selector);
        if facts.order(parent) != Order::Chosen && others.any(|&other| !facts.endings(other).at_once) {
            return false;
        }
        let mut loops = facts.effects(parent).filter_map(|effect| effect.repeats_until);
        if loops.any(|until| may_succeed || until != Some(status::FAILURE)) {
            return true;
        }
        node = parent;
    }
    false
}
