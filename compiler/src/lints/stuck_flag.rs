//! A flag that one `do` sets and a later one clears, with a step between that can fail or be aborted.

use ramus_grammar::Span;
use rustc_hash::FxHashMap;

use super::Facts;
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{NodeKind, StatementKind, Ty};
use crate::plan::tree::{KeyIndex, NodeId};

pub static CODE: Code = Code {
    id: "W0212",
    title: "a flag that can stay set",
    explanation: "If a step between the two `do`s fails or is aborted, the second never runs. A service's `on exit` \
        runs however its branch ends, so set the flag in `on enter` and clear it there.",
    wrong: "blackboard Guard { busy: bool }\nextern task Work()\n\ntree Main uses Guard {\n    sequence {\n        do { busy = true }\n        Work()\n        do { busy = false }\n    }\n}",
    right: "blackboard Guard { busy: bool }\nextern task Work()\n\nservice Raise(out flag: bool) {\n    on enter { flag = true }\n    on exit { flag = false }\n}\n\ntree Main uses Guard {\n    @service(Raise(out busy))\n    Work()\n}",
};

pub fn check(facts: &Facts, found: &mut Vec<Diagnostic>) {
    let tree = &facts.tree;
    let mut writes: FxHashMap<KeyIndex, usize> = FxHashMap::default();
    facts.writes.iter().for_each(|write| *writes.entry(write.key).or_default() += 1);
    for sequence in facts.nodes().filter(|&node| matches!(facts.kind(node), NodeKind::Sequence { .. })) {
        let (steps, mut raised) = (&tree[sequence].children, FxHashMap::default());
        for (position, &step) in steps.iter().enumerate() {
            // With a third write, something else may be tidying up.
            for (key, sets, span) in flags(facts, step).filter(|(key, ..)| writes[key] == 2) {
                if sets {
                    raised.insert(key, (position, span));
                } else if let Some((start, set)) = raised.remove(&key)
                    && let Some((danger, why)) =
                        danger(facts, sequence, steps.get(start + 1..position).unwrap_or_default())
                {
                    let warning = CODE.at(
                        set,
                        format!(
                            "`{}` will stay like this if the sequence does not get to its end",
                            facts.key_name(key)
                        ),
                    );
                    let warning = warning.related(danger, why).related(span, "this would then not run");
                    found.push(
                        warning.help("set it in a service's `on enter` and clear it in `on exit`, which always runs"),
                    );
                }
            }
        }
    }
}

/// The `bool` keys to which a `do` assigns a constant, and whether that differs from their first value.
fn flags<'a>(facts: &'a Facts, node: NodeId) -> impl Iterator<Item = (KeyIndex, bool, Span)> + 'a {
    let block = if let NodeKind::Do(block) = facts.kind(node) { &block[..] } else { &[] };
    block.iter().filter_map(move |statement| {
        let StatementKind::Assign(place, value) = &statement.kind else { return None };
        let key = facts.tree.key(*place, facts.tree[node].instance).filter(|_| value.ty == Ty::BOOL)?;
        Some((key, value.constant()? != facts.key(key).map_or([0; 4], |key| key.default), statement.span))
    })
}

/// What can keep a sequence from getting past these of its steps.
fn danger(facts: &Facts, sequence: NodeId, steps: &[NodeId]) -> Option<(Span, &'static str)> {
    let tree = &facts.tree;
    steps.first()?;
    if let Some(&step) = steps.iter().find(|&&step| facts.endings(step).fails) {
        return Some((facts.head(step), "this can fail"));
    }
    tree.ancestors(Some(sequence)).find_map(|node| {
        let own = tree.decorators_of(node).find(|&id| tree[id].source.abort.own());
        let earlier =
            tree[node].parent.iter().flat_map(|&parent| &tree[parent].children).take_while(|&&sibling| sibling < node);
        let observer = own.or_else(|| {
            earlier
                .flat_map(|&sibling| facts.decorators_through_calls(sibling))
                .find(|&id| tree[id].source.abort.lower())
        });
        let parallel =
            || facts.kind(node).is_parallel().then(|| (facts.head(node), "this can end while the sequence runs"));
        observer.map(|id| (tree[id].source.head.span, "this can abort it")).or_else(parallel)
    })
}
