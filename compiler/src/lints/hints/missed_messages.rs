//! A loop that takes note of messages with `wait_for`.

use super::survey::Survey;
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::NodeKind;
use crate::lints::kinds;
use crate::plan::tree::NodeId;

pub static CODE: Code = Code {
    id: "H0109",
    title: "a loop that misses messages",
    explanation: "`wait_for` hears only while it runs, and ends at the first message. Others in the same tick, and \
        those that arrive while the rest of the loop runs, are dropped. A running service gets every message. This is \
        reported where the next step takes no time, so that a hook could do its work.",
    wrong: "message Hit\nblackboard Guard { hits: int }\n\ntree Main uses Guard {\n    @loop\n    sequence {\n        wait_for(Hit)\n        do { hits += 1 }\n    }\n}",
    right: "message Hit\nblackboard Guard { hits: int }\n\nservice Count(out hits: int) {\n    on message Hit { hits += 1 }\n}\n\ntree Main uses Guard {\n    @service(Count(out hits))\n    idle()\n}",
};

pub fn check(survey: &Survey, found: &mut Vec<Diagnostic>) {
    let tree = &survey.tree;
    for listener in survey.nodes().filter(|&node| matches!(survey.kind(node), NodeKind::WaitFor(_))) {
        let Some(step) = survey.next_step(listener).filter(|&step| is_instant(survey, step)) else { continue };
        let around = survey.begun_by(listener).take_while(|&node| !tree.is_leaf(node));
        let mut decorators = around.flat_map(|node| survey.attached(node));
        let Some(repeat) = decorators.find(|found| kinds::of_decorator(&found.source.kind).repeats_until.is_some())
        else {
            continue;
        };
        let name = survey.files.text(tree[listener].source.head.subject).split('(').next().unwrap_or_default();
        found.push(
            CODE.at(
                survey.head(listener),
                format!("this loop misses a `{name}` that comes with or soon after another"),
            )
            .label("this takes one message, and ends")
            .related(survey.head(step), "nothing listens while this runs")
            .related(repeat.source.head.span, "this comes back to it too late")
            .help(format!("to get every one, do the work in a service's `on message {name}`")),
        );
    }
}

fn is_instant(survey: &Survey, node: NodeId) -> bool {
    let (kind, program) = (survey.kind(node), survey.tree.program);
    matches!(kind, NodeKind::Do(_))
        || matches!(kind, NodeKind::Task(id, _) if program[*id].body.as_ref().is_some_and(|body| !body.is_latent()))
}
