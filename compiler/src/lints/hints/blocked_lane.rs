//! A lane whose condition decides its whole parallel.

use super::edits::attach_before;
use super::survey::Survey;
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::NodeKind;

pub static CODE: Code = Code {
    id: "H0105",
    title: "a blocked lane that fails its whole parallel",
    explanation: "A blocked branch fails, and a `parallel` or a `race` fails as soon as one lane does. So a condition \
        on one lane does not skip that lane: it stops them all. A lane with `abort: self`, or one that only watches \
        with `idle()`, is taken to be meant so. A condition that all lanes need \
        belongs on the parallel.",
    wrong: "blackboard Guard { extern happy: bool }\nextern task Wave()\nextern task Walk()\n\ntree Main uses Guard {\n    parallel {\n        @when(happy)\n        Wave()\n        Walk()\n    }\n}",
    right: "blackboard Guard { extern happy: bool }\nextern task Wave()\nextern task Walk()\n\ntree Main uses Guard {\n    parallel {\n        selector {\n            @when(happy)\n            Wave()\n            succeed()\n        }\n        Walk()\n    }\n}",
};

pub fn check(survey: &Survey, found: &mut Vec<Diagnostic>) {
    let tree = &survey.tree;
    for parallel in survey.nodes().filter(|&node| tree[node].children.len() > 1) {
        let is_race = matches!(survey.kind(parallel), NodeKind::Race);
        if !is_race && !matches!(survey.kind(parallel), NodeKind::Parallel { any: false }) {
            continue;
        }
        for &lane in &tree[parallel].children {
            let Some(guard) = survey.blocker(survey.first_steps(lane)) else { continue };
            if guard.source.abort.own() || matches!(survey.kind(guard.node), NodeKind::Idle | NodeKind::Succeed) {
                continue;
            }
            let name = tree[parallel].source.head.name;
            let hint = CODE
                .at(
                    guard.source.head.span,
                    format!("when this blocks its lane, the whole {} fails", survey.files.text(name)),
                )
                .related(name, "this fails as soon as one lane does");
            found.push(if is_race {
hint.help("to let the other lanes go on, put this one in a selector that ends in `idle()`")
} else {
let help = "to let the other lanes go on, give this one `@force_success` or a selector that ends in `succeed()`";
attach_before(hint.help(help), survey.files, survey.head(lane), "@force_success")
});
        }
    }
}
