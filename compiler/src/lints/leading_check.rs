//! A leading `check` under a cooldown or a takeover, where a `@when` is meant.

use super::Facts;
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{DecoratorKind, NodeKind};

pub static CODE: Code = Code {
    id: "W0208",
    title: "a leading `check` where a `@when` is meant",
    explanation: "`check` is a task, so a branch that begins with one has run even if the check fails. Its cooldown is \
        then spent, and its takeover has aborted another task for nothing. A `@when` is tested before either.",
    wrong: "blackboard Guard { extern near: bool }\nextern task Throw()\n\ntree Main uses Guard {\n    @cooldown(5s)\n    sequence {\n        check(near)\n        Throw()\n    }\n}",
    right: "blackboard Guard { extern near: bool }\nextern task Throw()\n\ntree Main uses Guard {\n    @cooldown(5s)\n    @when(near)\n    Throw()\n}",
};

pub fn check(facts: &Facts, found: &mut Vec<Diagnostic>) {
    let tree = &facts.tree;
    let is_gate = |&node: &_| {
        matches!(facts.kind(node), NodeKind::Check(_))
            && tree[node].decorators.is_empty()
            && facts.next_step(node).is_some()
    };
    for gate in facts.nodes().filter(is_gate) {
        // The branches that begin with it.
        let above = |&node: &crate::plan::tree::NodeId| {
            tree[node].parent.filter(|&parent| {
                parent.0 + 1 == node.0 && matches!(facts.kind(parent), NodeKind::Sequence { .. } | NodeKind::Call(..))
            })
        };
        let mut decorators = std::iter::successors(above(&gate), above)
            .flat_map(|node| tree.decorators_of(node))
            .map(|id| tree[id].source);
        let Some(decorator) = decorators
            .find(|decorator| decorator.abort.lower() || matches!(decorator.kind, DecoratorKind::Cooldown { .. }))
        else {
            continue;
        };
        let (cost, label) = match decorator.kind {
            DecoratorKind::Cooldown { .. } => {
                ("the cooldown will be spent all the same", "this starts whenever a task in the branch has run")
            }
            _ => (
                "the takeover will already have aborted the running task",
                "this takes over if any task in the branch can start",
            ),
        };
        let warning =
            CODE.at(facts.head(gate), format!("if this check fails, {cost}")).related(decorator.head.span, label);
        found.push(warning.help(format!(
            "put `@when({})` on the branch instead",
            facts.files.one_line(tree[gate].source.head.subject)
        )));
    }
}
