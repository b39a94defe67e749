//! A condition that a search tests before the service that feeds it has started.

use rustc_hash::FxHashSet;

use super::edits::add_option;
use super::survey::Survey;
use crate::diagnostics::{Code, Diagnostic};

pub static CODE: Code = Code {
    id: "H0101",
    title: "a choice made before its service has ticked",
    explanation: "A service below the top node starts only once a search has found a task in its branch. The \
        conditions on the way to that task see the key's old value, so the first choice is blind. If they all block, \
        the service does not start, and the branch never opens. With `tick_on_search: true` it ticks before they are \
        tested.",
    wrong: "blackboard Guard { close: bool }\nextern service Measure(out close: bool)\nextern task Strike()\n\ntree Main uses Guard {\n    sequence {\n        wait(1s)\n        @service(Measure(out close))\n        selector {\n            @when(close)\n            Strike()\n            wait(1s)\n        }\n    }\n}",
    right: "blackboard Guard { close: bool }\nextern service Measure(out close: bool)\nextern task Strike()\n\ntree Main uses Guard {\n    sequence {\n        wait(1s)\n        @service(Measure(out close), tick_on_search: true)\n        selector {\n            @when(close)\n            Strike()\n            wait(1s)\n        }\n    }\n}",
};

pub fn check(survey: &Survey, found: &mut Vec<Diagnostic>) {
    let (tree, mut reported) = (&survey.tree, FxHashSet::default());
    for guard in &tree.decorators {
        let Some(condition) = guard.source.condition().or(guard.source.kind.worth()) else { continue };
        for feed in tree
            .uses(condition, tree[guard.node].instance)
            .keys
            .iter()
            .filter_map(|&key| survey.late_feed(key, guard.node))
        {
            // The services around a parallel start before its lanes search.
            let mut entered = survey.begun_by(guard.node).take_while(|&node| !tree.is_leaf(node));
            let head = feed.service.source.head;
            if entered.any(|node| node == feed.service.node) && reported.insert(head.span) {
                let (key, service) = (survey.key_name(feed.key), survey.files.text(head.name));
                let hint = CODE
                    .at(
                        head.span,
                        format!("`{key}` is tested before `{service}` has ticked, so the first choice is blind"),
                    )
                    .label("this starts only once a task in its branch has been chosen")
                    .related(condition.span, format!("this sees the old value of `{key}`"))
                    .help("add `tick_on_search: true` to the service");
                found.push(add_option(hint, head, "tick_on_search: true"));
            }
        }
    }
}
