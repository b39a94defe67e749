//! A loop until success over a branch that a `@when` can block.

use ramus_runtime::abi::status;

use super::survey::Survey;
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::DecoratorKind;
use crate::lints::kinds::Order;
use crate::plan::tree::NodeId;

pub static CODE: Code = Code {
    id: "H0103",
    title: "a retry that gives up when it is blocked",
    explanation: "A run in which no task starts ends a loop, so that no tree can spin. `@loop(until: success)` \
        therefore does not wait for a `@when`: it fails at once. `check` is a task, so a loop tries it again in each \
        tick. A `@when` beside the loop is not reported where it chooses among a selector's branches.",
    wrong: "blackboard Guard { extern ready: bool }\nextern task Go()\n\n@run_once\ntree Main uses Guard {\n    @loop(until: success)\n    @when(ready)\n    Go()\n}",
    right: "blackboard Guard { extern ready: bool }\nextern task Go()\n\n@run_once\ntree Main uses Guard {\n    @loop(until: success)\n    sequence {\n        check(ready)\n        Go()\n    }\n}",
};

pub fn check(survey: &Survey, found: &mut Vec<Diagnostic>) {
    for retry in &survey.tree.decorators {
        let DecoratorKind::Loop { count: None, condition: None, until: Some(status::SUCCESS) } = retry.source.kind
        else {
            continue;
        };
        let path = survey.first_steps(retry.node).skip(usize::from(is_a_choice(survey, retry.node)));
        if let Some(guard) = survey.blocker(path).filter(|guard| guard.source.condition().is_some()) {
            let condition = survey.files.one_line(guard.source.head.subject);
            found.push(
                CODE.at(guard.source.head.span, "while this is false, the loop gives up instead of trying again")
                    .related(retry.source.head.span, "this ends as soon as a run starts no task")
                    .help(format!(
                        "to wait for it, drop the `@when` and loop over `sequence {{ check({condition}) … }}`"
                    )),
            );
        }
    }
}

/// Whether blocking a branch only makes the agent do something else, or ask again in the next pass.
fn is_a_choice(survey: &Survey, branch: NodeId) -> bool {
    let (tree, mut node) = (&survey.tree, branch);
    while let Some(parent) = tree[node].parent {
        let has_others =
            matches!(survey.order(parent), Order::Choices | Order::Chosen) && tree[parent].children.len() > 1;
        if has_others || survey.changes_result(node) {
            return true;
        } else if tree[parent].children[0] != node || tree.is_leaf(parent) {
            return false;
        }
        node = parent;
    }
    !tree.program[tree.root].run_once
}
