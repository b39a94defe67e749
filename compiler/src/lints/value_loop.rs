//! `notify: value` on a key that a task inside the branch writes.

use super::facts::Facts;
use super::{aborts, kinds};
use crate::diagnostics::{Code, Diagnostic};

pub static CODE: Code = Code {
    id: "W0209",
    title: "a branch that its own write interrupts",
    explanation: "With `notify: value`, every change of a key that the condition reads interrupts the branch: it \
        restarts if the condition is still true, and fails if not. If one of its own tasks makes that change, the \
        branch never gets past that task, and does not succeed even if that is its last.",
    wrong: "blackboard Guard { post: int }\n\ntree Main uses Guard {\n    @when(post < 9, abort: self, notify: value)\n    sequence {\n        wait(1s)\n        do { post += 1 }\n    }\n}",
    right: "blackboard Guard { post: int }\n\ntree Main uses Guard {\n    @when(post < 9)\n    sequence {\n        wait(1s)\n        do { post += 1 }\n    }\n}",
};

pub fn check(facts: &Facts, found: &mut Vec<Diagnostic>) {
    let tree = &facts.tree;
    for write in facts.writes_of_tasks() {
        for guard in aborts::exposed(facts, write.node).flat_map(|node| tree.decorators_of(node)).map(|id| &tree[id]) {
            if let Some(option) = kinds::of_decorator(&guard.source.kind).on_value
                && guard.source.abort.own()
                && guard.uses.keys.binary_search(&write.key).is_ok()
                && write.touches(guard.uses.watched(write.key))
            {
                let key = facts.key_name(write.key);
                let mend = if guard.source.abort.lower() {
                    "write `abort: lower_priority`"
                } else {
                    "drop `abort: self` and `notify: value`"
                };
                let warning = CODE
                    .at(option, format!("this branch will be interrupted whenever its own task changes `{key}`"))
                    .label("it restarts if the condition is still true, and fails if not");
                found.push(
                    warning
                        .related(write.span, "written here")
                        .help(format!("{mend}, or let the task write another key")),
                );
            }
        }
    }
}
