//! Renaming. Each program is checked again with the new name, and every name in it must mean what it meant before.

use std::collections::BTreeMap;
use std::rc::Rc;

use gen_lsp_types::{TextEdit, WorkspaceEdit};
use ramus_compiler::diagnostics::{Diagnostic, Edit, names};
use ramus_compiler::hir::{Reference, Symbol};
use ramus_grammar::Span;

use super::script::{MAIN, Script, errors};
use super::workspace::Workspace;
use crate::console::printable;

pub fn target(script: &Script, offset: u32) -> Result<Reference, String> {
    match script.reference_at(offset) {
        None => Err("there is no declared name here to rename".into()),
        Some(Reference { symbol: Symbol::Builtin(builtin), .. }) => {
            Err(format!("`{}` is built in, so it cannot be renamed", builtin.info().spelling()))
        }
        Some(reference) => Ok(reference),
    }
}

pub fn is_name(word: &str) -> bool {
    matches!(ramus_grammar::parse(MAIN, word).tokens[..], [only] if only.kind.is_name() && only.span.range() == (0..word.len()))
}

pub fn rename(workspace: &Workspace, script: &Rc<Script>, offset: u32, name: &str) -> Result<WorkspaceEdit, String> {
    let symbol = target(script, offset)?.symbol;
    let refuse = |reason: &str| format!("cannot rename `{}` to `{}`: {reason}", script.name(symbol), printable(name));
    if !is_name(name) {
        return Err(refuse("a name is one word that is not reserved and does not begin with a digit"));
    }
    let mut files = BTreeMap::new();
    // Two imports can collide in a script that mentions neither name.
    for (script, symbol) in workspace.sharing(script, symbol, "") {
        let edits: Vec<Edit> = script.references(symbol).iter().map(|found| script.edit(found.span, name)).collect();
        if let Some(reason) = hidden_use(&script, symbol).or_else(|| collision(workspace, &script, &edits)) {
            return Err(refuse(&reason));
        }
        for edits in edits.chunk_by(|a, b| a.span.file == b.span.file) {
            let (file, changes) = (edits[0].span.file, edits.iter());
            let changes = changes.map(|edit| TextEdit::new(script.range(edit.span), name.into())).collect();
            files.entry(script.files[file].identity.clone()).or_insert((script.uri(file).clone(), changes));
        }
    }
    Ok(WorkspaceEdit { changes: Some(files.into_values().collect()), ..WorkspaceEdit::default() })
}

/// An error can keep the checker from looking at a name, which would then be left behind.
fn hidden_use(script: &Script, symbol: Symbol) -> Option<String> {
    let resolved: std::collections::HashSet<_> = script.program.references.iter().map(|found| found.span).collect();
    script.diagnostics.iter().filter(|found| found.is_error()).find_map(|error| {
        let syntax = &script.files[error.span.file].syntax;
        // The declaration with the error, or else all that lies between those that could be parsed.
        let next = syntax.items.partition_point(|item| item.span.end < error.span.start);
        let (from, to) = match syntax.items.get(next) {
            Some(item) if item.span.start <= error.span.start => (item.span.start, item.span.end),
            after => (
                syntax.items[..next].last().map_or(0, |item| item.span.end),
                after.map_or(u32::MAX, |item| item.span.start),
            ),
        };
        let tokens = syntax.tokens[syntax.tokens.partition_point(|token| token.span.start < from)..].iter();
        let mut spans = tokens.map(|token| token.span).take_while(|span| span.start < to);
        let hidden = spans.find(|span| script.files.text(*span) == script.name(symbol) && !resolved.contains(span))?;
        Some(format!("the error at {} hides what the name at {} means", script.place(error.span), script.place(hidden)))
    })
}

fn collision(workspace: &Workspace, script: &Script, edits: &[Edit]) -> Option<String> {
    let after = script.after(workspace, edits)?;
    // A name holds no line break, so lines are the same before and after.
    let place = |span: Span| {
        let line = script.files[span.file].line_range(after.files[span.file].line(span.start));
        script.place(Span::new(span.file, line.start as u32, line.start as u32))
    };
    let (old, new) = (&script.program.references, &after.program.references);
    if errors(&after) > errors(script) {
        let is_new = |error: &&Diagnostic| {
            script
                .diagnostics
                .iter()
                .all(|old| old.code.id != error.code.id || script.place(old.span) != place(error.span))
        };
        // The other errors follow from a name that is declared twice.
        let new = after.diagnostics.iter().filter(is_new);
        let error = new.min_by_key(|error| error.code.id != names::TWICE.id).or(after.diagnostics.first())?;
        return Some(format!("{} ({})", error.message, place(error.span)));
    }
    let same = old.iter().zip(new).take_while(|(old, new)| old.symbol == new.symbol).count();
    let changed = new.get(same).map(|new| place(new.span)).or(old.get(same).map(|old| script.place(old.span)))?;
    Some(format!("a name at {changed} would then mean something else"))
}
