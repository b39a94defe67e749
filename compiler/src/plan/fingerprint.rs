//! What decides whether a tree is still the same, for a reload or a snapshot: the tokens of its declaration and of
//! all that it depends on. Layout, comments, separators, the order of declarations and their files do not count.
//!
//! Snapshots store the fingerprint, so a script keeps its own in every release.

use ramus_grammar::{Span, Tok};
use ramus_runtime::digest::Digest;
use rustc_hash::FxHashSet;

use super::Plan;
use crate::hir::Symbol;
use crate::source::Files;

impl Plan<'_> {
    pub(super) fn fingerprint(&self, files: &Files) -> u64 {
        let program = self.tree.program;
        let mut references = program.references.clone();
        references.sort_unstable_by_key(|reference| reference.span);
        let (mut pending, mut seen, mut digests) = (vec![Symbol::Tree(self.tree.root)], FxHashSet::default(), vec![]);
        while let Some(symbol) = pending.pop() {
            let spans = match symbol {
                _ if !seen.insert(symbol) => continue,
                // A blackboard may gain and lose the keys that the tree does not name.
                Symbol::Board(_) | Symbol::Local(_) | Symbol::Builtin(_) => continue,
                Symbol::Variant(id, _) => {
                    pending.push(Symbol::Enum(id));
                    continue;
                }
                Symbol::Key(id) => [Some(program[id].decl.whole), None],
                Symbol::Callable(id) if program[id].body.is_none() => {
                    [item(files, program[id].decl.span), self.body(id).and_then(|mock| item(files, mock.span))]
                }
                _ => [program.decl(symbol).and_then(|decl| item(files, decl.span)), None],
            };
            for span in spans.into_iter().flatten() {
                let first =
                    references.partition_point(|found| (found.span.file, found.span.start) < (span.file, span.start));
                let inside = references[first..]
                    .iter()
                    .take_while(|found| found.span.file == span.file && found.span.end <= span.end);
                pending.extend(inside.map(|reference| reference.symbol));
                digests.push(tokens(files, span));
            }
        }
        digests.sort_unstable();
        let mut digest = Digest::EMPTY;
        digest.extend(digests.into_iter().flat_map(u64::to_le_bytes));
        digest.0
    }
}

/// The top-level declaration around a name.
fn item(files: &Files, name: Span) -> Option<Span> {
    let items = &files[name.file].syntax.items;
    items.get(items.partition_point(|item| item.span.end <= name.start)).map(|item| item.span)
}

fn tokens(files: &Files, span: Span) -> u64 {
    let (tokens, mut digest) = (&files[span.file].syntax.tokens, Digest::EMPTY);
    let first = tokens.partition_point(|token| token.span.start < span.start);
    for token in tokens[first..].iter().take_while(|token| token.span.end <= span.end) {
        if !matches!(token.kind, Tok::Comma | Tok::Semicolon) {
            digest.extend(files.text(token.span).bytes().chain([0]));
        }
    }
    digest.0
}
