//! A condition that is the same whatever happens.

use super::kinds;
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{DecoratorKind, Node};

pub static CODE: Code = Code {
    id: "W0203",
    title: "a constant condition",
    explanation: "A condition that reads no key has one value for ever, so it either does nothing or shuts its branch \
        for good. For a switch that is meant to be constant, write `// ramus: allow(W0203)` before the node.",
    wrong: "const RANGE = 5.0\n\ntree Main {\n    @when(RANGE < 2.0)\n    idle()\n}",
    right: "const RANGE = 5.0\n\nblackboard Guard { extern distance: float }\n\ntree Main uses Guard {\n    @when(distance < RANGE)\n    idle()\n}",
};

pub fn check(node: &Node, found: &mut Vec<Diagnostic>) {
    let decorators = node.decorators.iter().filter_map(|decorator| match &decorator.kind {
        DecoratorKind::When { condition, .. } => {
            Some((condition, ["this branch will never run", "it will never block this branch"]))
        }
        DecoratorKind::Loop { condition: Some(condition), .. } if condition.is(0) => {
            Some((condition, ["this node will never run"; 2]))
        }
        DecoratorKind::Loop { .. }
        | DecoratorKind::Each { .. }
        | DecoratorKind::On { .. }
        | DecoratorKind::Claim(_)
        | DecoratorKind::Score(_)
        | DecoratorKind::Weight(_)
        | DecoratorKind::Finally
        | DecoratorKind::Margin { .. }
        | DecoratorKind::Cooldown { .. }
        | DecoratorKind::TimeLimit(_)
        | DecoratorKind::ForceSuccess
        | DecoratorKind::ForceFailure
        | DecoratorKind::Invert => None,
    });
    let own = kinds::of_node(&node.kind).test.map(|test| (test, ["this will always fail", "this will always succeed"]));
    for (condition, effects) in decorators.chain(own) {
        if let Some(truth) = condition.number() {
            found.push(CODE.at(
                condition.span,
                format!("this condition is always {}, so {}", truth != 0, effects[truth as usize]),
            ));
        }
    }
}
