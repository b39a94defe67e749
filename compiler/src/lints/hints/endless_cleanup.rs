//! A cleanup that cannot end.

use super::edits::attach_before;
use super::survey::Survey;
use crate::diagnostics::{Code, Diagnostic};
use crate::lints::aborts;
use crate::lints::facts::Endings;

pub static CODE: Code = Code {
    id: "H0111",
    title: "a cleanup that cannot end",
    explanation: "No abort reaches into a cleanup: an interrupt waits for it, and so does stopping the agent. One that \
        never ends keeps the agent there for good. Its own `@time_limit`, or its own `@when` with `abort: self`, can \
        end it.",
    wrong: "extern task Work()\n\ntree Main {\n    sequence {\n        Work()\n        @finally\n        idle()\n    }\n}",
    right: "extern task Work()\n\ntree Main {\n    sequence {\n        Work()\n        @finally\n        @time_limit(1s)\n        idle()\n    }\n}",
};

pub fn check(survey: &Survey, found: &mut Vec<Diagnostic>) {
    let ends = |endings: Endings| endings.succeeds || endings.fails;
    for cleanup in survey.nodes().filter(|&node| aborts::is_cleanup(survey, node)) {
        // A condition that only keeps it from beginning is no way out.
        let holds = aborts::holds(survey, cleanup);
        let is_watched = !holds && survey.attached(cleanup).any(|decorator| decorator.source.abort.own());
        if !ends(survey.endings(cleanup)) || !is_watched && !ends(survey.own_endings(cleanup)) {
            let hint = CODE
                .at(survey.head(cleanup), "this cleanup never ends, so the agent will stay in it for good")
                .label("nothing outside a cleanup can abort it, not even stopping the agent");
            found.push(if holds {
                hint.help("put a `@time_limit` inside the `uninterruptible`, or give it a way to succeed or fail")
            } else {
                let hint = hint.help("give it a `@time_limit`, or a way to succeed or fail");
                attach_before(hint, survey.files, survey.head(cleanup), "@time_limit(1s)")
            });
        }
    }
}
