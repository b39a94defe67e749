//! A flag that one `do` sets and a later one clears, with a step between that can fail or be aborted.

use ramus_grammar::Span;
use ramus_runtime::value::Value;
use rustc_hash::FxHashMap;

use super::aborts;
use super::evaluate::evaluate;
use super::facts::Facts;
use super::kinds::{self, Order};
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{StatementKind, Ty};
use crate::plan::tree::{KeyIndex, NodeId};

pub static CODE: Code = Code {
    id: "W0212",
    title: "a flag that can stay set",
    explanation: "If a step between the two `do`s fails or is aborted, the second never runs. A service's `on exit` \
        runs however its branch ends, so set the flag in `on enter` and clear it there. A `@when` that aborts the \
        branch when the flag is set must stop doing so first, or the branch would start and be aborted in every tick.",
    wrong: "blackboard Guard { busy: bool }\nextern task Work()\n\ntree Main uses Guard {\n    sequence {\n        do { busy = true }\n        Work()\n        do { busy = false }\n    }\n}",
    right: "blackboard Guard { busy: bool }\nextern task Work()\n\nservice Raise(out flag: bool) {\n    on enter { flag = true }\n    on exit { flag = false }\n}\n\ntree Main uses Guard {\n    @service(Raise(out busy))\n    Work()\n}",
};

pub fn check(facts: &Facts, found: &mut Vec<Diagnostic>) {
    let (tree, threats) = (&facts.tree, aborts::threats(facts));
    let mut writes: FxHashMap<KeyIndex, usize> = FxHashMap::default();
    facts.writes.iter().for_each(|write| *writes.entry(write.key).or_default() += 1);
    for sequence in facts.nodes().filter(|&node| facts.order(node) == Order::Steps) {
        let (steps, mut raised) = (&tree[sequence].children, FxHashMap::default());
        for (position, &step) in steps.iter().enumerate() {
            // With a third write, something else may be tidying up.
            for (key, sets, span) in flags(facts, step).filter(|(key, ..)| writes[key] == 2) {
                if sets {
                    raised.insert(key, (position, span));
                } else if let Some((start, set)) = raised.remove(&key)
                    && let Some((danger, why)) =
                        danger(facts, steps.get(start + 1..position).unwrap_or_default(), threats[sequence.0 as usize])
                {
                    let warning = CODE.at(
                        set,
                        format!(
                            "`{}` will stay like this if the sequence does not get to its end",
                            facts.key_name(key)
                        ),
                    );
                    let observer = aborts_when_set(facts, sequence, key);
                    let danger = Some((danger, why)).filter(|_| observer != Some(danger));
                    let warning = danger.into_iter().fold(warning, |warning, (span, why)| warning.related(span, why));
                    let warning = warning.related(span, "this would then not run");
                    let advice = "set it in a service's `on enter` and clear it in `on exit`, which always runs";
                    found.push(match observer {
                        Some(observer) => {
                            warning.related(observer, "this can abort the branch once the flag is set").help(format!(
                                "first let the `@when` not abort its own branch, or take `{}` out of it; then {advice}",
                                facts.key_name(key)
                            ))
                        }
                        None if position + 1 == steps.len() && aborts::may_take_a_cleanup(facts, sequence) => {
                            warning.help(format!("put `@finally` on the last step; or {advice}"))
                        }
                        None => warning.help(advice),
                    });
                }
            }
        }
    }
}

/// The `bool` keys to which a `do` assigns a constant, and whether that differs from their first value.
fn flags<'a>(facts: &'a Facts, node: NodeId) -> impl Iterator<Item = (KeyIndex, bool, Span)> + 'a {
    let block = kinds::of_node(facts.kind(node)).block;
    block.into_iter().flatten().filter_map(move |statement| {
        let StatementKind::Assign(place, value) = &statement.kind else { return None };
        let key = facts.tree.key(*place, facts.tree[node].instance).filter(|_| value.ty == Ty::BOOL)?;
        Some((key, *value.constant()? != facts.first_value(key).unwrap_or(Value::Bool(false)), statement.span))
    })
}

/// An observer around the sequence that setting the flag may set off. A service would clear the flag at that abort,
/// and so open the branch again.
fn aborts_when_set(facts: &Facts, sequence: NodeId, flag: KeyIndex) -> Option<Span> {
    let tree = &facts.tree;
    let set = Value::Bool(facts.first_value(flag) != Some(Value::Bool(true)));
    let around = aborts::exposed(facts, sequence).flat_map(|node| tree.decorators_of(node)).map(|id| &tree[id]);
    let mut readers = around.filter(|found| {
        found.source.abort.own() && found.source.condition().is_some() && found.uses.keys.contains(&flag)
    });
    let observer = readers.find(|found| {
        let value = |condition| {
            evaluate(facts, condition, tree[found.node].instance, &|key| (key == flag).then(|| set.clone()))
        };
        kinds::of_decorator(&found.source.kind).on_value.is_some()
            || found.source.condition().and_then(value) != Some(Value::Bool(true))
    })?;
    Some(observer.source.head.span)
}

/// What can keep a sequence from getting past these of its steps.
fn danger(facts: &Facts, steps: &[NodeId], threat: Option<(Span, &'static str)>) -> Option<(Span, &'static str)> {
    steps.first()?;
    steps.iter().find(|&&step| facts.endings(step).fails).map(|&step| (facts.head(step), "this can fail")).or(threat)
}
