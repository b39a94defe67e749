//! An observed branch that can fail, above one that never ends.

use ramus_runtime::abi::status;

use super::edits::attach_before;
use super::survey::Survey;
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{DecoratorKind, NodeKind};
use crate::lints::kinds::{self, Order};
use crate::plan::tree::NodeId;

pub static CODE: Code = Code {
    id: "H0106",
    title: "a branch that is not tried again after it fails",
    explanation: "A `@when` takes over at the moment it turns true. If its branch fails while it stays true, the \
        selector goes on, and comes back only when a later branch ends. If that never ends, the agent stays there. A \
        `@cooldown` with `abort: lower_priority` takes over when its time is up. Above a plain `idle()` this is \
        reported only if the script itself shows a way to fail.",
    wrong: "blackboard Guard { extern alarm: bool }\nextern task Hunt()\nextern task Patrol()\n\ntree Main uses Guard {\n    selector {\n        @when(alarm, abort: both)\n        Hunt()\n        @loop\n        Patrol()\n    }\n}",
    right: "blackboard Guard { extern alarm: bool }\nextern task Hunt()\nextern task Patrol()\n\ntree Main uses Guard {\n    selector {\n        @when(alarm, abort: both)\n        @cooldown(1s, from: failure, abort: lower_priority)\n        Hunt()\n        @loop\n        Patrol()\n    }\n}",
};

const RETRY: &str = "@cooldown(1s, from: failure, abort: lower_priority)";

pub fn check(survey: &Survey, found: &mut Vec<Diagnostic>) {
    let tree = &survey.tree;
    for selector in survey.nodes().filter(|&node| survey.order(node) == Order::Choices) {
        let Some((&last, others)) = tree[selector].children.split_last() else { continue };
        let (endings, is_busy) = (survey.endings(last), loops_for_good(survey, last));
        let is_timed = tree
            .ancestors(Some(selector))
            .any(|node| survey.order(node) == Order::Lanes || survey.effects(node).any(|effect| effect.cuts_short));
        if is_timed || !is_busy && (endings.succeeds || endings.fails) || survey.begun_by(last).next().is_none() {
            continue;
        }
        for &branch in others {
            let decorators = || survey.decorators_through_calls(branch).map(|id| &tree[id]);
            let observer = decorators().find(|found| found.source.abort.lower() && found.source.condition().is_some());
            let Some(observer) = observer else { continue };
            // A cooldown, a message or a token may bring it back.
            let has_other_gates = decorators()
                .any(|found| kinds::of_decorator(&found.source.kind).blocks && found.source.condition().is_none());
            let turns_it_off = observer.uses.keys.iter().any(|&key| survey.task_writes(key, branch).0 > 0);
            if has_other_gates
                || turns_it_off
                || !fails_once_inside(survey, branch)
                || !is_busy && !shows_failure(survey, branch)
            {
                continue;
            }
            let hint = CODE
                .at(observer.source.head.span, "if this branch fails, it is not tried again while this stays true")
                .label("this takes over only at the moment it turns true")
                .related(survey.head(last), "the agent then stays here for good")
                .help(format!("add `{RETRY}` to try again after a while"));
            found.push(attach_before(hint, survey.files, survey.head(observer.node), RETRY));
        }
    }
}

/// Whether a branch repeats for as long as all goes well.
fn loops_for_good(survey: &Survey, branch: NodeId) -> bool {
    let kinds = || survey.decorators_through_calls(branch).map(|id| &survey.tree[id].source.kind);
    let is_endless = |kind: &DecoratorKind| matches!(kind, DecoratorKind::Loop { count: None, condition: None, until } if *until != Some(status::SUCCESS));
    kinds().any(is_endless) && kinds().map(kinds::of_decorator).all(|effect| !effect.blocks && !effect.cuts_short)
}

/// Whether a branch may fail though its conditions hold.
fn fails_once_inside(survey: &Survey, branch: NodeId) -> bool {
    let effects = || survey.effects(branch);
    let repeats = effects().any(|effect| effect.repeats_until.is_some_and(|until| until != Some(status::FAILURE)));
    let fails = match survey.order(branch) {
        Order::Call => crate::deep(|| fails_once_inside(survey, NodeId(branch.0 + 1))),
        Order::Steps | Order::Choices | Order::Lanes | Order::Chosen | Order::Cleanup | Order::Childless => {
            survey.own_endings(branch).fails
        }
    };
    !survey.changes_result(branch) && (fails && !repeats || effects().any(|effect| effect.cuts_short))
}

/// Whether a branch has a time limit, or a task that the script itself lets fail.
fn shows_failure(survey: &Survey, branch: NodeId) -> bool {
    survey.tree.subtree(branch).any(|node| {
        let (kind, program) = (survey.kind(node), survey.tree.program);
        let is_extern = matches!(kind, NodeKind::Task(id, _) if program[*id].body.is_none());
        survey.effects(node).any(|effect| effect.cuts_short)
            || kind.is_task() && !is_extern && survey.own_endings(node).fails
    })
}
