//! A branch that can never run, because of the sibling before it.

use super::facts::Facts;
use super::kinds::{self, Order};
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::NodeKind;

pub static CODE: Code = Code {
    id: "W0202",
    title: "a branch that can never run",
    explanation: "A selector goes on only when a child fails, and a sequence only when one succeeds. `@force_success` \
        also replaces the failure of a blocked branch. `idle()` and a `@loop` that nothing ends give no result at all.",
    wrong: "blackboard Guard { extern tired: bool }\n\ntree Main uses Guard {\n    selector {\n        @when(tired)\n        @force_success\n        wait(5s)\n        idle()\n    }\n}",
    right: "blackboard Guard { extern tired: bool }\n\ntree Main uses Guard {\n    selector {\n        @when(tired)\n        wait(5s)\n        idle()\n    }\n}",
};

pub fn check(facts: &Facts, found: &mut Vec<Diagnostic>) {
    for parent in facts.nodes() {
        let is_selector = match facts.order(parent) {
            Order::Choices => true,
            Order::Steps => false,
            Order::Lanes | Order::Chosen | Order::Cleanup | Order::Call | Order::Childless => continue,
        };
        let stops = |&child: &_| if is_selector { !facts.endings(child).fails } else { !facts.endings(child).succeeds };
        let Some(blocker) = facts.tree[parent].children.iter().copied().find(stops) else { continue };
        // An empty composite has a warning of its own.
        let is_empty = facts.kind(blocker).is_composite() && facts.tree[blocker].children.is_empty();
        let Some(next) = facts.next_sibling(blocker).filter(|_| !is_empty) else { continue };
        // Another call of this tree may pass it a node that lets it go on.
        let mut is_passed = false;
        facts.tree[blocker].source.walk(&mut |node| is_passed |= matches!(node.kind, NodeKind::Passed(_)));
        if is_passed {
            continue;
        }
        let endings = facts.endings(blocker);
        let mut decorators = facts.tree.decorators_of(blocker).map(|id| facts.tree[id].source);
        let forced = decorators.find(|decorator| kinds::of_decorator(&decorator.kind).forces == Some(true));
        let (span, why) = match forced {
            _ if !endings.succeeds && !endings.fails => (facts.head(blocker), "this never ends"),
            Some(forced) => (forced.head.span, "this succeeds even when it is blocked, so the selector stops here"),
            None if is_selector => (facts.head(blocker), "this cannot fail, so the selector stops here"),
            None => (facts.head(blocker), "this cannot succeed, so the sequence stops here"),
        };
        found.push(CODE.at(facts.head(next), "this branch will never run").related(span, why));
    }
}
