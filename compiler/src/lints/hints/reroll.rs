//! `random()` in conditions that draw more often than they seem to.

use ramus_runtime::value::Value;

use super::survey::Survey;
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{Abort, DecoratorKind, Expr, ExprKind, Op};
use crate::lints::kinds::Order;
use crate::plan::tree::{Decorator, NodeId};

pub static CODE: Code = Code {
    id: "H0108",
    title: "a chance that is not what it seems",
    explanation: "An observer that calls `random` draws anew in every tick, so it soon aborts whatever runs; `poll:` \
        says how often it is meant to draw. And in a selector each chance applies only to what the branches before it \
        have left over. A `random_selector` draws once, and its `@weight`s are the shares.",
    wrong: "extern task Punch()\nextern task Shoot()\n\ntree Main {\n    selector {\n        @when(random() < 0.3, abort: both)\n        Punch()\n        Shoot()\n    }\n}",
    right: "extern task Punch()\nextern task Shoot()\n\ntree Main {\n    random_selector {\n        @weight(3)\n        Punch()\n        @weight(7)\n        Shoot()\n    }\n}",
};

const REMEDY: &str = "to choose by chance, use a `random_selector` and give each branch its share as a `@weight`";

pub fn check(survey: &Survey, found: &mut Vec<Diagnostic>) {
    for observer in survey.tree.observers().map(|id| survey.tree[id].source) {
        if let DecoratorKind::When { condition, poll: None, .. } = &observer.kind
            && let Some(draw) = draw(survey, condition)
        {
            found.push(
                CODE.at(draw.span, "this is drawn anew in every tick, so it will soon abort the running task")
                    .related(observer.abort_span, "this makes the condition go on being tested")
                    .help(REMEDY),
            );
        }
    }
    for selector in survey.nodes().filter(|&node| survey.order(node) == Order::Choices) {
        let chances: Vec<_> = survey.tree[selector].children.iter().map(|&child| chance(survey, child)).collect();
        let Some(&[Some((first, taken)), Some((second, written))]) =
            chances.windows(2).find(|pair| pair.iter().all(Option::is_some))
        else {
            continue;
        };
        // Equal shares are no accident.
        let share = (1.0 - taken) * written;
        if (share - taken).abs() > 0.02 && written - share > 0.02 {
            let [share, written] = [share, written].map(|chance| (chance * 100.0).round());
            found.push(
                CODE.at(
                    second.source.head.subject,
                    format!("this branch gets {share}% of the choices, not {written}%"),
                )
                .related(first.source.head.subject, "this takes its share first")
                .help(REMEDY),
            );
        }
    }
}

/// A call of `random` in a condition, or in a derived key that it names.
fn draw<'a>(survey: &Survey, condition: &'a Expr) -> Option<&'a Expr> {
    let (program, mut first) = (survey.tree.program, None);
    let is_draw = |expr: &Expr| expr.kind == ExprKind::Random;
    condition.walk(&mut |expr| {
        let derived = if let ExprKind::Read(place) = expr.kind { program.derived(place) } else { None };
        if is_draw(expr) || derived.is_some_and(|derived| derived.polled && derived.value.any(&is_draw)) {
            first.get_or_insert(expr);
        }
    });
    first
}

/// The `@when(random() < chance)` that is a branch's only decorator, unless it observes.
fn chance<'a>(survey: &'a Survey, branch: NodeId) -> Option<(&'a Decorator<'a>, f32)> {
    let mut decorators = survey.attached(branch);
    let guard = decorators.next().filter(|guard| decorators.next().is_none() && guard.source.abort == Abort::None)?;
    let test = guard.source.condition().filter(|test| matches!(test.kind, ExprKind::Op(Op::Lt | Op::Le)))?;
    let is_plain = test.args[0].kind == ExprKind::Random && test.args[0].args.is_empty();
    let &Value::Float(chance) = test.args[1].constant()? else { return None };
    (is_plain && chance > 0.0 && chance < 1.0).then_some((guard, chance))
}
