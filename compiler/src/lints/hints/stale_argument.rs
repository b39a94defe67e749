//! A task whose argument comes from a service that need not tick as their branch is entered.

use rustc_hash::FxHashSet;

use super::edits::add_option;
use super::survey::Survey;
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{Expr, ExprKind, NodeKind};

pub static CODE: Code = Code {
    id: "H0102",
    title: "an argument left over from the last run",
    explanation: "A task's arguments are set when it starts. A service does not tick as it starts if it ticked less \
        than an interval ago, or has `restart_timer`. So when the branch is entered again soon, its first task gets \
        what the service made of its old inputs. With `tick_on_search: true` it ticks on every entry.",
    wrong: "blackboard Guard { extern goal: vec3, step: vec3 }\nextern service Plan(to: vec3, out step: vec3)\nextern task Walk(to: vec3)\n\ntree Main uses Guard {\n    @service(Plan(goal, out step), interval: 3s)\n    Walk(step)\n}",
    right: "blackboard Guard { extern goal: vec3, step: vec3 }\nextern service Plan(to: vec3, out step: vec3)\nextern task Walk(to: vec3)\n\ntree Main uses Guard {\n    @service(Plan(goal, out step), interval: 3s, tick_on_search: true)\n    Walk(step)\n}",
};

pub fn check(survey: &Survey, found: &mut Vec<Diagnostic>) {
    let (tree, mut reported) = (&survey.tree, FxHashSet::default());
    let is_input = |arg: &&Expr| !matches!(arg.kind, ExprKind::Out(_));
    for task in survey.nodes().filter(|&node| matches!(survey.kind(node), NodeKind::Task(..))) {
        for arg in tree[task].source.args().iter().filter(is_input) {
            for feed in tree.uses(arg, tree[task].instance).keys.iter().filter_map(|&key| survey.late_feed(key, task)) {
                let (service, branch) = (feed.service.source, feed.service.node);
                // Without inputs, the value is no older than it may be at any other time.
                let mut inputs = service.args.iter().filter(is_input);
                let has_inputs = inputs.any(|input| !tree.uses(input, tree[branch].instance).keys.is_empty());
                let when = if service.restart_timer {
                    "with `restart_timer`, this does not tick as it starts"
                } else if has_inputs && !service.interval.is(0) {
                    "this does not tick as it starts if it ticked less than an interval ago"
                } else {
                    continue;
                };
                let is_first = task == branch || survey.begun_by(task).any(|node| node == branch);
                if is_first && reported.insert(service.head.span) {
                    let (key, name) = (survey.key_name(feed.key), survey.files.text(tree[task].source.head.name));
                    let hint = CODE
                        .at(service.head.span, format!("`{name}` can start with the `{key}` of an earlier run"))
                        .label(when)
                        .related(arg.span, "this is read once, as the task starts")
                        .help("add `tick_on_search: true` to the service");
                    found.push(add_option(hint, service.head, "tick_on_search: true"));
                }
            }
        }
    }
}
