//! A `@when` on a key that only a service inside its own branch writes.

use ramus_runtime::value::Value;
use rustc_hash::FxHashMap;

use super::evaluate::evaluate;
use super::facts::Facts;
use super::writes::Write;
use crate::diagnostics::{Code, Diagnostic};
use crate::plan::tree::KeyIndex;

pub static CODE: Code = Code {
    id: "W0207",
    title: "a condition that can never open",
    explanation: "A service runs only while its branch is active, and that includes the services on the guarded node \
        itself. If only such a service writes the key that the `@when` needs, the branch waits for itself.",
    wrong: "blackboard Guard { seen: bool }\nextern service Look(out seen: bool)\n\ntree Main uses Guard {\n    selector {\n        @when(seen, abort: both)\n        @service(Look(out seen))\n        wait(1s)\n        idle()\n    }\n}",
    right: "blackboard Guard { seen: bool }\nextern service Look(out seen: bool)\n\ntree Main uses Guard {\n    @service(Look(out seen))\n    selector {\n        @when(seen, abort: both)\n        wait(1s)\n        idle()\n    }\n}",
};

pub fn check(facts: &Facts, found: &mut Vec<Diagnostic>) {
    let tree = &facts.tree;
    // The first and the last write to each key, if they are all by services that start and stop.
    let mut writers: FxHashMap<KeyIndex, Option<[&Write; 2]>> = FxHashMap::default();
    for write in &facts.writes {
        let known = writers.entry(write.key).or_insert(Some([write; 2]));
        *known = known.filter(|_| write.service == Some(false)).map(|[first, _]| [first, write]);
    }
    for guard in &tree.decorators {
        let trapped = |key| {
            let [first, last] = (*writers.get(&key)?)?;
            let is_private = tree.owners.contains_key(&key) || !facts.key(key)?.external;
            (guard.node <= first.node && last.node <= tree[guard.node].last && is_private).then_some(first)
        };
        let Some((condition, write)) =
            guard.source.condition().zip(guard.uses.keys.iter().find_map(|&key| trapped(key)))
        else {
            continue;
        };
        let known = |key| trapped(key).and(facts.first_value(key));
        if evaluate(facts, condition, tree[guard.node].instance, &known) == Some(Value::Bool(false)) {
            let warning = CODE.at(
                condition.span,
                format!(
                    "this will never be true: only a service inside its branch writes `{}`",
                    facts.key_name(write.key)
                ),
            );
            found.push(
                warning
                    .related(write.span, "this runs only once the branch is active")
                    .help("attach the service to a node further up"),
            );
        }
    }
}
