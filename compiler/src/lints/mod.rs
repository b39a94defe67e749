//! Warnings about what goes wrong in real trees, `W0xxx`. Each file is one lint: its check, message and explanation.
//!
//! Lints run only on a program without errors. Those about a tree's behaviour see it with its calls expanded.

mod allow;
mod closed_guard;
mod constant_condition;
mod deviation;
mod empty_composite;
mod facts;
mod float_equality;
mod leading_check;
mod missed_cooldown;
mod pull_back;
mod self_abort;
mod stuck_flag;
mod unreachable;
mod unused;
mod unwritten;
mod value_loop;

use std::cell::LazyCell;

use ramus_grammar::FileId;

pub use self::facts::Facts;
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::Program;
use crate::plan::tree::Tree;
use crate::source::Files;

pub static CODES: &[&Code] = &[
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

/// `is_imported` says whether some other file imports the first one. It is asked only if that matters.
pub(crate) fn check(files: &Files, program: &Program, is_imported: &dyn Fn() -> bool) -> Vec<Diagnostic> {
    let is_imported = LazyCell::new(is_imported);
    let (mut found, mut unless_imported) = (Vec::new(), Vec::new());
    unused::locals(program, &mut found);
    unused::keys(program, &mut unless_imported);
    float_equality::check(program, &mut found);
    for tree in &program.trees {
        tree.top.walk(&mut |node| {
            empty_composite::check(node, &mut found);
            constant_condition::check(node, &mut found);
            deviation::check(node, &mut found);
        });
    }
    let written = unwritten::written_keys(program);
    for root in program.roots() {
        let facts = Facts::new(Tree::expand(program, root, None), files);
        for lint in [
            unreachable::check,
            pull_back::check,
            self_abort::check,
            missed_cooldown::check,
            leading_check::check,
            value_loop::check,
            stuck_flag::check,
        ] {
            lint(&facts, &mut found);
        }
        // What nothing writes here, a tree that calls this one may.
        if program[root].decl.span.file == FileId(0) {
            unwritten::check(&facts, &written, &mut unless_imported);
            closed_guard::check(&facts, &mut unless_imported);
        }
    }
    if !unless_imported.is_empty() && !*is_imported {
        found.append(&mut unless_imported);
    }
    allow::apply(files, &mut found);
    found
}
