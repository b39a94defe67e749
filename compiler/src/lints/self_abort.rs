//! A branch that writes a key which its own self-aborting `@when` reads, before its last step.

use super::facts::Facts;
use super::kinds;
use crate::diagnostics::{Code, Diagnostic};

pub static CODE: Code = Code {
    id: "W0205",
    title: "a branch that can abort itself half way",
    explanation: "A `@when` with `self` or `both` is looked at before every step. If a task inside its branch makes the \
        condition false, the branch fails there, and the steps after that task never run.",
    wrong: "blackboard Gun { ammo: int = 6 }\nextern task Fire()\n\ntree Main uses Gun {\n    @when(ammo > 0, abort: self)\n    sequence {\n        do { ammo -= 1 }\n        Fire()\n    }\n}",
    right: "blackboard Gun { ammo: int = 6 }\nextern task Fire()\n\ntree Main uses Gun {\n    @when(ammo > 0, abort: self)\n    sequence {\n        Fire()\n        do { ammo -= 1 }\n    }\n}",
};

pub fn check(facts: &Facts, found: &mut Vec<Diagnostic>) {
    let tree = &facts.tree;
    for write in facts.writes.iter().filter(|write| write.service.is_none()) {
        let Some(step) = tree.ancestors(Some(write.node)).find_map(|node| facts.next_step(node)) else { continue };
        let mut guards =
            tree.ancestors(tree[step].parent).flat_map(|node| tree.decorators_of(node)).map(|id| &tree[id]);
        let observer = guards.find(|guard| {
            let plain = kinds::of_decorator(&guard.source.kind).on_value.is_none();
            plain
                && guard.source.abort.own()
                && guard.uses.keys.binary_search(&write.key).is_ok()
                && write.touches(guard.uses.decisive(write.key))
        });
        if let Some(observer) = observer {
            let warning = CODE.at(
                write.span,
                format!("this write to `{}` can abort its own branch half way", facts.key_name(write.key)),
            );
            let warning =
                warning.related(observer.source.head.span, "this leaves the branch as soon as it turns false");
            let warning = warning.related(facts.head(step), "this would then not run");
            found.push(warning.help("write the key in the last step, or let the `@when` not abort its own branch"));
        }
    }
}
