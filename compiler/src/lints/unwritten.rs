//! An observer of a key that nothing writes.

use ramus_grammar::FileId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::facts::Facts;
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::*;

pub static CODE: Code = Code {
    id: "W0102",
    title: "an observer of a key that nothing writes",
    explanation: "An observer wakes only when a key that it reads changes. If the game writes the key, say so with \
        `extern`. A key with a first value of its own may be a setting, and is reported only if the condition reads \
        nothing else.",
    wrong: "blackboard Guard { alerted: bool }\n\ntree Main uses Guard {\n    @when(!alerted, abort: self)\n    idle()\n}",
    right: "blackboard Guard { extern alerted: bool }\n\ntree Main uses Guard {\n    @when(!alerted, abort: self)\n    idle()\n}",
};

/// For each key, the files whose trees write it. A test does not count: it plays the game.
pub fn writers(program: &Program) -> FxHashMap<KeyId, FxHashSet<FileId>> {
    let setups = program.callables.iter().filter(|callable| callable.setup.is_some()).map(|setup| setup.decl.whole);
    let mut tests: Vec<_> = program.tests.iter().map(|test| test.decl.whole).chain(setups).collect();
    tests.sort_unstable();
    let in_test =
        |span| tests[..tests.partition_point(|test| *test <= span)].last().is_some_and(|test| test.contains(span));
    let writes =
        program.references.iter().filter(|reference| reference.access == Access::Write && !in_test(reference.span));
    let mut writers = FxHashMap::<_, FxHashSet<_>>::default();
    for reference in writes {
        if let Symbol::Key(id) = reference.symbol {
            writers.entry(id).or_default().insert(reference.span.file);
        }
    }
    writers
}

pub fn check(facts: &Facts, is_written: impl Fn(KeyId) -> bool, found: &mut Vec<Diagnostic>) {
    let (tree, program) = (&facts.tree, facts.tree.program);
    let (mut reported, new_defaults) = (FxHashSet::default(), program.new_defaults(program[tree.root].board));
    let is_setting = |id: KeyId| {
        let fields = program.structure(program[id].ty).filter(|_| !program[id].ty.is_optional());
        facts.files.text(program[id].decl.whole).contains('=')
            || new_defaults.contains_key(&id)
            || fields.is_some_and(|fields| program[fields].fields.iter().any(|&field| program[field].default.is_some()))
    };
    for guard in tree.observers().map(|id| &tree[id]) {
        let still = guard.uses.keys.iter().filter_map(|&key| match tree.keys[key as usize] {
            Place::Key(id) if !program[id].external && !is_written(id) => Some(id),
            Place::Key(_) | Place::Local(_) => None,
        });
        // A `match` observes whether or not it needs to, and so may choose by a setting.
        let is_arm = tree[guard.node].source.origin == Origin::Arm;
        let alone = still.clone().count() == guard.uses.keys.len() && !guard.uses.polled && !is_arm;
        for id in still.filter(|&id| alone || !is_setting(id)).filter(|&id| reported.insert(id)) {
            let decl = &program[id].decl;
            let warning = CODE.at(
                guard.source.condition().filter(|_| is_arm).map_or(guard.source.head.subject, |fits| fits.args[0].span),
                format!("nothing writes `{}`, so this observer will never see it change", decl.name),
            );
            let warning =
                warning.related(decl.span, "declared here").help("if the game writes it, declare it as `extern`");
            found.push(warning.suggest(decl.span.before(), "extern "));
        }
    }
}
