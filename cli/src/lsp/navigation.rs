//! Definitions, references and highlights.

use std::rc::Rc;

use gen_lsp_types::{DocumentHighlight, DocumentHighlightKind as Kind, Location};
use ramus_compiler::hir::{Access, Reference};
use ramus_grammar::Span;

use super::aborts::Reach;
use super::script::{MAIN, Script, touches};
use super::workspace::Workspace;

pub fn definition(script: &Script, offset: u32) -> Option<Location> {
    let import = script.main().imports.iter().find(|(_, path)| touches(*path, offset));
    let declared = || Some(script.program.decl(script.reference_at(offset)?.symbol)?.span);
    import.map(|&(file, _)| Span::new(file, 0, 0)).or_else(declared).map(|span| script.location(span))
}

pub fn references(workspace: &Workspace, script: &Rc<Script>, offset: u32, declaration: bool) -> Option<Vec<Location>> {
    let symbol = script.reference_at(offset)?.symbol;
    let mut found = std::collections::BTreeMap::new();
    for (script, symbol) in workspace.sharing(script, symbol, script.name(symbol)) {
        for Reference { span, access, .. } in script.references(symbol) {
            if declaration || access != Access::Declare {
                found.entry((script.files[span.file].identity.clone(), span.start)).or_insert(script.location(span));
            }
        }
    }
    Some(found.into_values().collect())
}

/// On a decorator or its abort mode, the branches that it can abort. On a name, its other uses.
pub fn highlights(workspace: &Workspace, script: &Script, offset: u32) -> Option<Vec<DocumentHighlight>> {
    let kind = |access| match access {
        Access::Write => Kind::Write,
        Access::Read => Kind::Read,
        Access::Declare | Access::Mention => Kind::Text,
    };
    let marks: Vec<(Span, Kind)> = match Reach::at(workspace, script, offset) {
        Some(reach) => reach.branches().map(|branch| (branch, Kind::Text)).collect(),
        None => {
            let references = script.references(script.reference_at(offset)?.symbol);
            references.into_iter().map(|reference| (reference.span, kind(reference.access))).collect()
        }
    };
    let here = marks.into_iter().filter(|(span, _)| span.file == MAIN);
    Some(here.map(|(span, kind)| DocumentHighlight { range: script.range(span), kind: Some(kind) }).collect())
}
