//! A lane whose condition decides its whole parallel.

use super::edits::attach_before;
use super::survey::Survey;
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::NodeKind;

pub static CODE: Code = Code {
    id: "H0105",
    title: "a blocked lane that fails its whole parallel",
    explanation: "A blocked branch fails, and a `parallel` fails as soon as one lane does. So a condition on one lane \
        does not skip that lane: it stops them all. A lane with `abort: self`, or one that only watches with `idle()`, \
        is taken to be meant so. A condition that all lanes need belongs on the parallel.",
    wrong: "blackboard Guard { extern happy: bool }\nextern task Wave()\nextern task Walk()\n\ntree Main uses Guard {\n    parallel {\n        @when(happy)\n        Wave()\n        Walk()\n    }\n}",
    right: "blackboard Guard { extern happy: bool }\nextern task Wave()\nextern task Walk()\n\ntree Main uses Guard {\n    parallel {\n        selector {\n            @when(happy)\n            Wave()\n            succeed()\n        }\n        Walk()\n    }\n}",
};

pub fn check(survey: &Survey, found: &mut Vec<Diagnostic>) {
    let tree = &survey.tree;
    for parallel in survey.nodes().filter(|&node| tree[node].children.len() > 1) {
        let NodeKind::Parallel { any: false } = survey.kind(parallel) else { continue };
        for &lane in &tree[parallel].children {
            let Some(guard) = survey.blocker(survey.first_steps(lane)) else { continue };
            if guard.source.abort.own() || matches!(survey.kind(guard.node), NodeKind::Idle | NodeKind::Succeed) {
                continue;
            }
            let hint = CODE
                .at(guard.source.head.span, "when this blocks its lane, the whole parallel fails")
                .related(tree[parallel].source.head.name, "this fails as soon as one lane does")
                .help(
                    "to let the other lanes go on, give this one `@force_success` or a selector that ends in `succeed()`",
                );
            found.push(attach_before(hint, survey.files, survey.head(lane), "@force_success"));
        }
    }
}
