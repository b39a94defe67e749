//! Code actions: the fixes that diagnostics bring, and what the server can write itself.

mod declare;
mod extract;
mod mock;
mod proposal;

use std::rc::Rc;

use gen_lsp_types::{CodeAction, CodeActionKind, Range};
use ramus_compiler::diagnostics::{Edit, names, types};
use ramus_grammar::Span;

use self::proposal::Proposal;
use super::diagnostics;
use super::script::{MAIN, Script};
use super::workspace::Workspace;

/// `only` has the kinds that the editor asks for, if not all.
pub fn actions(workspace: &Workspace, script: &Rc<Script>, range: Range, only: Option<&[&str]>) -> Vec<CodeAction> {
    let (span, mut found) = (script.span(range), Vec::new());
    let wanted = |kind: &str| {
        only.is_none_or(|only| only.iter().any(|asked| format!("{kind}.").starts_with(&format!("{asked}."))))
    };
    let action = |kind, (title, edits): Proposal| CodeAction {
        title,
        kind: Some(kind),
        edit: Some(script.workspace_edit(&edits)),
        ..CodeAction::default()
    };
    let meets = |other: Span| other.file == MAIN && other.start <= span.end && span.start <= other.end;
    // A declaration costs several checks of the program, and a selection may hold any number of errors.
    let mut declarations = 0..4;
    for diagnostic in script.diagnostics.iter().filter(|found| wanted("quickfix") && meets(found.span)) {
        let fix = |proposal, certain| CodeAction {
            diagnostics: Some(vec![diagnostics::convert(script, diagnostic)]),
            is_preferred: Some(certain),
            ..action(CodeActionKind::QuickFix, proposal)
        };
        if let Some(known) = &diagnostic.fix {
            let titled = |edits: Vec<Edit>| (proposal::title(script, &edits), edits);
            found.push(fix(titled(known.edits.clone()), known.certain));
            if diagnostic.code.id == types::UNIT.id && !known.certain {
                found.push(fix(titled(vec![script.edit(diagnostic.span.after(), "ms")]), false));
            }
        }
        if diagnostic.code.id == names::UNKNOWN.id && declarations.next().is_some() {
            found.extend(declare::propose(workspace, script, diagnostic.span).map(|proposal| fix(proposal, false)));
        }
    }
    if wanted("quickfix") {
        found.extend(mock::propose(workspace, script, span).map(|proposal| action(CodeActionKind::QuickFix, proposal)));
    }
    if wanted("refactor.extract") {
        let proposal = extract::propose(workspace, script, span);
        found.extend(proposal.map(|proposal| action(CodeActionKind::RefactorExtract, proposal)));
    }
    found
}
