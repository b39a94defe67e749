//! A branch that writes a key which its own self-aborting `@when` reads, before its last step.

use super::facts::Facts;
use super::writes::Write;
use super::{aborts, kinds};
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::Origin;
use crate::plan::tree::{Decorator, NodeId};

pub static CODE: Code = Code {
    id: "W0205",
    title: "a branch that can abort itself half way",
    explanation: "A `@when` with `self` or `both` is looked at before every step. If a task inside its branch makes the \
        condition false, the branch fails there, and the steps after that task never run.",
    wrong: "blackboard Gun { ammo: int = 6 }\nextern task Fire()\n\ntree Main uses Gun {\n    @when(ammo > 0, abort: self)\n    sequence {\n        do { ammo -= 1 }\n        Fire()\n    }\n}",
    right: "blackboard Gun { ammo: int = 6 }\nextern task Fire()\n\ntree Main uses Gun {\n    @when(ammo > 0, abort: self)\n    sequence {\n        Fire()\n        do { ammo -= 1 }\n    }\n}",
};

pub fn check(facts: &Facts, found: &mut Vec<Diagnostic>) {
    for write in facts.writes_of_tasks() {
        let Some((observer, step)) = skipped_step(facts, write) else { continue };
        let (leaves, mend) = if facts.tree[observer.node].source.origin == Origin::Arm {
            ("this arm is left as soon as it does not fit", "put the steps in `uninterruptible { … }`")
        } else {
            ("this leaves the branch as soon as it turns false", "let the `@when` not abort its own branch")
        };
        found.push(
            CODE.at(
                write.span,
                format!("this write to `{}` can abort its own branch half way", facts.key_name(write.key)),
            )
            .related(observer.source.head.span, leaves)
            .related(facts.head(step), "this would then not run")
            .help(format!("write the key in the last step, or {mend}")),
        );
    }
}

/// An observer that the write can set off, and the first step that no hold or cleanup keeps from its abort.
fn skipped_step<'a>(facts: &'a Facts, write: &Write) -> Option<(&'a Decorator<'a>, NodeId)> {
    let (tree, mut step) = (&facts.tree, None);
    let is_set_off = |guard: &&Decorator| {
        guard.source.abort.own()
            && guard.source.condition().is_some()
            && kinds::of_decorator(&guard.source.kind).on_value.is_none()
            && guard.uses.keys.binary_search(&write.key).is_ok()
            && write.touches(guard.uses.decisive(write.key))
    };
    for node in tree.ancestors(Some(write.node)) {
        step = step.filter(|_| !aborts::holds(facts, node));
        if let Some(both) = tree.decorators_of(node).map(|id| &tree[id]).find(is_set_off).zip(step) {
            return Some(both);
        }
        step = step.filter(|_| !aborts::is_cleanup(facts, node)).or(facts.next_step(node));
    }
    None
}
