//! What holds of a script's trees wherever they are called: in that script, and in all that import it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use ramus_compiler::hir::{Node, TreeId};
use ramus_compiler::plan::tree::Tree;
use ramus_grammar::Span;

use super::describe;
use super::script::{MAIN, Script};
use super::workspace::Workspace;

/// Visits each expanded tree that has a place of the main file in it, with that place as its program has it.
/// Gives a [`doubt`] if one of those programs has an error.
pub fn visit(
    workspace: &Workspace,
    script: &Script,
    span: Span,
    mut visit: impl FnMut(&Script, &Tree, Span),
) -> Option<String> {
    let (importers, mut doubts) = (workspace.importers(script, MAIN, ""), None);
    for other in std::iter::once(script).chain(importers.iter().map(|importer| &**importer)) {
        let Some(span) = other.file(&script.main().identity).map(|file| Span { file, ..span }) else { continue };
        let (program, own) = (&other.program, other.tree_around(span));
        let has_it = |&root: &TreeId| own.is_some_and(|own| program.reachable(root).contains(&own));
        program.uncalled().filter(has_it).for_each(|root| visit(other, &Tree::expand(program, root), span));
        doubts = doubts.or_else(|| doubt(other));
    }
    doubts
}

/// In Markdown, that a list which was made from a program with errors may be too short.
pub fn doubt(script: &Script) -> Option<String> {
    let error = script.diagnostics.iter().find(|found| found.is_error())?;
    Some(format!("This may be incomplete, because of the error at {}.", describe::link(script, error.span)))
}

/// Places in several programs, each once and in order, with a line of Markdown and a span to highlight.
#[derive(Default)]
pub struct Places(BTreeMap<(PathBuf, u32), (String, Span)>);

impl Places {
    pub fn add(&mut self, script: &Script, span: Span, what: &str) {
        self.insert(script, span, what, span);
    }

    pub fn add_code(&mut self, script: &Script, span: Span) {
        self.add(script, span, &super::markdown::code(&script.files.one_line(span)));
    }

    pub fn add_branch(&mut self, script: &Script, node: &Node) {
        self.insert(script, node.head.span, &describe::node(script, node), node.span);
    }

    fn insert(&mut self, script: &Script, span: Span, what: &str, whole: Span) {
        let line = format!("{what}, {}", describe::link(script, span));
        self.0.insert((script.files[span.file].identity.clone(), span.start), (line, whole));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn lines(&self) -> Vec<String> {
        self.0.values().map(|(line, _)| line.clone()).collect()
    }

    /// Those in a script's main file.
    pub fn spans(&self, script: &Script) -> impl Iterator<Item = Span> {
        let here = self.0.iter().filter(|((file, _), _)| *file == script.main().identity);
        here.map(|(_, &(_, span))| Span { file: MAIN, ..span })
    }
}
