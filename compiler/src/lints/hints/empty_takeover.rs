//! A takeover into a leaf whose lanes may be blocked at their first step.

use ramus_runtime::abi::status;

use super::survey::Survey;
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{Decision, Origin, Shape};
use crate::lints::kinds::Order;
use crate::plan::tree::{Decorator, NodeId};

pub static CODE: Code = Code {
    id: "H0112",
    title: "a takeover that may abort a task for nothing",
    explanation: "A takeover is declined if its branch has nothing to run. But a parallel, or a sequence with a \
        `@finally`, always counts as something to run: the conditions inside it are tested only after the running task \
        has been aborted. A condition on the branch itself is tested before.",
    wrong: "blackboard Guard { extern enemy: bool, extern armed: bool }\nextern task Shoot()\nextern task Relax()\nextern task Patrol()\n\ntree Main uses Guard {\n    selector {\n        @when(enemy, abort: both)\n        sequence {\n            @when(armed)\n            Shoot()\n            @finally\n            Relax()\n        }\n        Patrol()\n    }\n}",
    right: "blackboard Guard { extern enemy: bool, extern armed: bool }\nextern task Shoot()\nextern task Relax()\nextern task Patrol()\n\ntree Main uses Guard {\n    selector {\n        @when(enemy, abort: both)\n        @when(armed)\n        sequence {\n            Shoot()\n            @finally\n            Relax()\n        }\n        Patrol()\n    }\n}",
};

pub fn check(survey: &Survey, found: &mut Vec<Diagnostic>) {
    let tree = &survey.tree;
    // The arm that a `match` leaves for another is aborted in any case.
    for branch in survey.nodes().filter(|&node| tree[node].source.origin != Origin::Arm) {
        let Some(observer) = survey.attached(branch).find(|found| found.source.abort.lower()) else { continue };
        let Some(leaf) = survey.first_steps(branch).last() else { continue };
        let lanes = &tree[leaf].children;
        let deciding = match survey.kind(leaf).shape() {
            Shape::Parallel(Decision::First | Decision::FirstTo(status::FAILURE)) => lanes.len(),
            Shape::Parallel(Decision::Cleanup | Decision::MainLane { .. }) => 1,
            Shape::Parallel(Decision::FirstTo(_)) | Shape::Series { .. } | Shape::Call | Shape::Task | Shape::Error => {
                continue;
            }
        };
        let mut guards = lanes.iter().take(deciding).filter_map(|&lane| survey.blocker(survey.first_steps(lane)));
        let Some(guard) = guards.find(|guard| should_move(survey, guard, branch, leaf)) else { continue };
        let name = survey.files.text(guard.source.head.name);
        let what = if survey.order(leaf) == Order::Cleanup { "with a `@finally`, this" } else { "this" };
        found.push(
            CODE.at(observer.source.head.span, "this can abort the running task for a branch that is then blocked")
                .related(tree[leaf].source.head.name, format!("{what} counts as something to run"))
                .related(guard.source.head.span, "this is tested only after the abort")
                .help(format!("move the inner `@{name}` up to the branch, where it is tested first")),
        );
    }
}

/// Whether nothing on the way to the leaf tests the same already, or gives the keys their values only then.
fn should_move(survey: &Survey, guard: &Decorator, branch: NodeId, leaf: NodeId) -> bool {
    let way = || survey.tree.ancestors(Some(guard.node)).take_while(|&node| node >= branch);
    let before = || way().filter(|&node| node <= leaf).flat_map(|node| survey.attached(node));
    let text = |decorator: &Decorator| survey.files.text(decorator.source.head.subject);
    let is_tested = |key| before().any(|earlier| earlier.uses.keys.contains(key));
    let is_fed = |&key| way().any(|node| survey.feeds.on(node, key).next().is_some());
    let keys = &guard.uses.keys;
    (keys.is_empty() || !keys.iter().all(is_tested))
        && !before().any(|earlier| text(earlier) == text(guard))
        && !keys.iter().any(is_fed)
        && way().all(|node| survey.tree[node].source.element().is_none())
}
