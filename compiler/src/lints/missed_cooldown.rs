//! An observing `@when` beside a `@cooldown` that does not observe.

use super::facts::Facts;
use super::kinds;
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::Abort;

pub static CODE: Code = Code {
    id: "W0206",
    title: "a branch that is not taken up when its cooldown ends",
    explanation: "A `@when` takes over at the moment it turns true. If the branch is cooling down then, that chance is \
        lost: when the cooldown ends nothing looks again, unless the cooldown observes too.",
    wrong: "blackboard Guard { extern hurt: bool }\nextern task Heal()\n\ntree Main uses Guard {\n    selector {\n        @when(hurt, abort: both)\n        @cooldown(5s)\n        Heal()\n        idle()\n    }\n}",
    right: "blackboard Guard { extern hurt: bool }\nextern task Heal()\n\ntree Main uses Guard {\n    selector {\n        @when(hurt, abort: both)\n        @cooldown(5s, abort: lower_priority)\n        Heal()\n        idle()\n    }\n}",
};

pub fn check(facts: &Facts, found: &mut Vec<Diagnostic>) {
    for node in facts.nodes().filter(|&node| facts.next_sibling(node).is_some()) {
        let decorators = || facts.decorators_through_calls(node).map(|id| facts.tree[id].source);
        let Some(observer) = decorators().find(|decorator| decorator.abort.lower() && decorator.condition().is_some())
        else {
            continue;
        };
        for cooldown in decorators()
            .filter(|decorator| decorator.abort == Abort::None && kinds::of_decorator(&decorator.kind).cools_down)
        {
            let warning = CODE.at(cooldown.head.span, "when this cooldown ends, its branch will not take over");
            let warning = warning.related(observer.head.span, "this takes over only at the moment it turns true");
            let warning = warning.help("add `abort: lower_priority` to the cooldown");
            let is_written = cooldown.abort_span != cooldown.head.span;
            found.push(if is_written {
                warning.suggest(cooldown.abort_span, "lower_priority")
            } else {
                warning.suggest(cooldown.head.args.after(), ", abort: lower_priority")
            });
        }
    }
}
