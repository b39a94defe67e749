//! `notify: value` on a key that a task inside the branch writes.

use super::Facts;
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::DecoratorKind;

pub static CODE: Code = Code {
    id: "W0209",
    title: "a branch that restarts itself",
    explanation: "With `notify: value`, every change of a key that the condition reads restarts the branch. If one of \
        its own tasks makes that change, the branch never gets past that task.",
    wrong: "blackboard Guard { post: int }\n\ntree Main uses Guard {\n    @when(post < 9, abort: self, notify: value)\n    sequence {\n        wait(1s)\n        do { post += 1 }\n    }\n}",
    right: "blackboard Guard { post: int }\n\ntree Main uses Guard {\n    @when(post < 9, abort: self)\n    sequence {\n        wait(1s)\n        do { post += 1 }\n    }\n}",
};

pub fn check(facts: &Facts, found: &mut Vec<Diagnostic>) {
    let tree = &facts.tree;
    for write in facts.writes.iter().filter(|write| write.service.is_none()) {
        for guard in tree.ancestors(Some(write.node)).flat_map(|node| tree.decorators_of(node)).map(|id| &tree[id]) {
            if let DecoratorKind::When { on_value: Some(option), .. } = guard.source.kind
                && guard.source.abort.own()
                && guard.uses.keys.binary_search(&write.key).is_ok()
            {
                let warning = CODE.at(
                    option,
                    format!("this branch will restart whenever its own task changes `{}`", facts.key_name(write.key)),
                );
                found.push(
                    warning
                        .related(write.span, "written here")
                        .help("drop `notify: value`, or let the task write another key"),
                );
            }
        }
    }
}
