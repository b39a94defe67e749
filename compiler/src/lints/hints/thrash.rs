//! A service that turns its own branch's condition false as it starts.

use ramus_runtime::value::Value;

use super::feeds::Feed;
use super::survey::Survey;
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{ExprKind, HookKind, Op, Ty};
use crate::lints::aborts;
use crate::lints::evaluate::evaluate;

pub static CODE: Code = Code {
    id: "H0107",
    title: "a service that aborts its own branch",
    explanation: "The service's `on enter` makes the condition false, so the branch is aborted in the next tick. Its \
        `on exit` makes it true again, so the branch starts anew, and never gets anything done. A flag cannot keep \
        interrupts away, but `uninterruptible` does; `@claim` takes one of a number of tokens.",
    wrong: "blackboard Guard { extern alarm: bool, busy: bool }\nextern task Climb()\n\nservice Raise(out flag: bool) {\n    on enter { flag = true }\n    on exit { flag = false }\n}\n\ntree Main uses Guard {\n    @when(alarm && !busy, abort: self)\n    @service(Raise(out busy))\n    Climb()\n}",
    right: "blackboard Guard { extern alarm: bool }\nextern task Climb()\n\ntree Main uses Guard {\n    @when(alarm, abort: self)\n    uninterruptible {\n        Climb()\n    }\n}",
};

pub fn check(survey: &Survey, found: &mut Vec<Diagnostic>) {
    let tree = &survey.tree;
    for feed in survey.feeds.all.iter().filter(|feed| !feed.service.top && !feed.assigned(HookKind::Exit).is_empty()) {
        let Some((value, is_token)) = value_on_enter(feed) else { continue };
        if survey.first_steps(feed.service.node).any(|node| aborts::holds(survey, node)) {
            continue;
        }
        let mut guards = aborts::exposed(survey, feed.service.node).flat_map(|node| survey.attached(node));
        let Some(observer) = guards.find(|guard| {
            let known = |key| (key == feed.key).then(|| value.clone());
            let truth = |condition| evaluate(survey, condition, tree[guard.node].instance, &known);
            guard.source.abort.own()
                && guard.uses.keys.contains(&feed.key)
                && guard.source.condition().and_then(truth) == Some(Value::Bool(false))
        }) else {
            continue;
        };
        let (key, service) = (survey.key_name(feed.key), survey.files.text(feed.service.source.head.name));
        let (when, remedy) = if is_token {
            ("when it takes the last one", format!("let `@claim({key})` take the place of the service and of the test"))
        } else if survey.key(feed.key).is_some_and(|key| key.shared) {
            ("as it starts", "to let one agent in at a time, `@claim` a `shared` int that starts at 1".into())
        } else {
            let hold = "to keep interrupts away, put the work in `uninterruptible { … }`";
            ("as it starts", format!("take `{key}` out of the condition; {hold}"))
        };
        found.push(
            CODE.at(feed.span, format!("`{service}` aborts its own branch {when}, over and over"))
                .label(format!("`on enter` changes `{key}`, and `on exit` changes it back"))
                .related(observer.source.head.span, "this then turns false, and leaves the branch")
                .help(remedy),
        );
    }
}

/// What the key may be once the service has started, and whether that is because it has counted it down.
fn value_on_enter(feed: &Feed) -> Option<(Value, bool)> {
    let [value] = feed.assigned(HookKind::Enter)[..] else { return None };
    let counts_down =
        value.ty == Ty::INT && value.kind == ExprKind::Op(Op::Sub) && value.args[0].kind == ExprKind::Read(feed.param);
    if counts_down { Some((Value::Int(0), true)) } else { Some((value.constant()?.clone(), false)) }
}
