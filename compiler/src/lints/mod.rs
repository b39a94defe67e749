//! Warnings about what goes wrong in real trees, `W0xxx`, and [`hints`]. Each file is one lint: its check, message and explanation.
//!
//! Lints run only on a program without errors. Those about a tree's behaviour see it with its calls expanded.
#![deny(clippy::wildcard_enum_match_arm)]

mod aborts;
mod allow;
mod closed_guard;
mod constant_condition;
mod deviation;
mod empty_composite;
mod evaluate;
mod facts;
mod float_equality;
mod hints;
mod kinds;
mod leading_check;
mod missed_cooldown;
mod pull_back;
mod roots;
mod self_abort;
mod stuck_flag;
mod unreachable;
mod unused;
mod unwritten;
mod value_loop;
mod writes;

use ramus_grammar::FileId;

pub use self::facts::{Facts, never_ends};
use self::roots::Roots;
use crate::diagnostics::{Code, Diagnostic, verifying};
use crate::hir::Program;
use crate::plan::tree::Tree;
use crate::source::Files;

static WARNINGS: &[&Code] = &[
    &allow::CODE,
    &unused::CODE,
    &unwritten::CODE,
    &empty_composite::CODE,
    &unreachable::CODE,
    &constant_condition::CODE,
    &pull_back::CODE,
    &self_abort::CODE,
    &missed_cooldown::CODE,
    &closed_guard::CODE,
    &leading_check::CODE,
    &value_loop::CODE,
    &float_equality::CODE,
    &deviation::CODE,
    &stuck_flag::CODE,
];

pub fn codes() -> impl Iterator<Item = &'static Code> {
    let warnings = WARNINGS.iter().copied().chain([&verifying::THRASH, &verifying::MISSED]);
    warnings.chain(hints::codes()).chain([&verifying::UNREACHED])
}

/// Whether an `allow` silences a warning or a hint that was found after checking.
pub fn is_allowed(files: &Files, diagnostic: &Diagnostic) -> bool {
    let mut found = vec![diagnostic.clone()];
    allow::apply(files, &[diagnostic.code], &mut found);
    found.iter().all(|left| left.code.id != diagnostic.code.id)
}

/// The warnings and hints of some of a program's files, each taken as a script of its own with all that it imports.
/// `is_imported` says whether some other file imports one of them. It is asked only if that matters.
pub(crate) fn check(
    files: &Files,
    program: &Program,
    scripts: &[FileId],
    is_imported: &dyn Fn(FileId) -> bool,
) -> Vec<Diagnostic> {
    let (mut found, mut unused_keys) = (Vec::new(), Vec::new());
    unused::locals(program, &mut found);
    unused::keys(program, &mut unused_keys);
    float_equality::check(program, &mut found);
    for tree in &program.trees {
        tree.top.walk(&mut |node| {
            empty_composite::check(node, &mut found);
            constant_condition::check(node, &mut found);
            deviation::check(node, &mut found);
        });
    }
    let mut unless_imported = vec![Vec::new(); files.0.len()];
    unused_keys.into_iter().for_each(|warning| unless_imported[warning.span.file.0 as usize].push(warning));
    let (writers, mut roots) = (unwritten::writers(program), Roots::new(files, program));
    for &script in scripts {
        let (reached, own) = (files.reach(script), &mut unless_imported[script.0 as usize]);
        let is_written = |key| writers.get(&key).is_some_and(|files| files.iter().any(|file| reached[file.0 as usize]));
        for root in roots.of(script, &reached) {
            let facts = Facts::new(Tree::expand(program, root), files);
            for lint in [
                unreachable::check,
                pull_back::check,
                self_abort::check,
                missed_cooldown::check,
                leading_check::check,
                value_loop::check,
                stuck_flag::check,
                hints::check,
            ] {
                lint(&facts, &mut found);
            }
            // What nothing writes here, a tree that calls this one may.
            if program[root].decl.span.file == script {
                unwritten::check(&facts, is_written, own);
                closed_guard::check(&facts, own);
            }
        }
        if !own.is_empty() && !is_imported(script) {
            found.append(own);
        }
    }
    allow::apply(files, &codes().collect::<Vec<_>>(), &mut found);
    found
}
