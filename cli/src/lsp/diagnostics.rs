//! Diagnostics for the open documents and all that they import, each once.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use gen_lsp_types::{self as lsp, DiagnosticRelatedInformation, DiagnosticSeverity, PublishDiagnosticsParams, Uri};
use ramus_compiler::diagnostics::{Diagnostic, Severity};

use super::script::Script;
use super::workspace::Workspace;
use crate::report::{MAX_SHOWN, hints_last};

/// What the editor shows now for each file, by identity, and under which spelling. No list is empty.
#[derive(Default)]
pub struct Published(BTreeMap<PathBuf, (Uri, Vec<lsp::Diagnostic>)>);

impl Published {
    /// The lists that have changed, and those of the `edited` documents in any case.
    pub fn update(&mut self, workspace: &Workspace, edited: &HashSet<PathBuf>) -> Vec<PublishDiagnosticsParams> {
        let (mut now, mut seen) = (BTreeMap::<PathBuf, (Uri, Vec<_>)>::new(), HashSet::new());
        for script in workspace.open_scripts() {
            for found in hints_last(&script.diagnostics) {
                let (file, identity) = (found.span.file, &script.files[found.span.file].identity);
                let (_, list) = now.entry(identity.clone()).or_insert_with(|| (script.uri(file).clone(), Vec::new()));
                if list.len() < MAX_SHOWN && seen.insert((identity.clone(), found.span.range(), found.code.id)) {
                    list.push(convert(&script, found));
                }
            }
        }
        let changed = self.0.keys().chain(now.keys()).filter(|&file| self.0.get(file) != now.get(file));
        let mut due: Vec<&PathBuf> = changed.chain(edited).collect();
        due.sort_by_key(|&file| (!edited.contains(file), file));
        due.dedup();
        let mut updates = Vec::new();
        for file in due {
            let (uri, version) = workspace.opened(file).unzip();
            let list = now.get(file).cloned().or(uri.map(|uri| (uri.clone(), Vec::new())));
            // An editor may take two spellings for one file or for two, so the old one is cleared, and that first.
            if let Some((old, _)) = self.0.get(file).filter(|(old, _)| list.as_ref().is_none_or(|(new, _)| new != old))
            {
                updates.push(PublishDiagnosticsParams { uri: old.clone(), version: None, diagnostics: Vec::new() });
            }
            updates.extend(list.map(|(uri, diagnostics)| PublishDiagnosticsParams { uri, version, diagnostics }));
        }
        self.0 = now;
        updates
    }
}

pub fn convert(script: &Script, found: &Diagnostic) -> lsp::Diagnostic {
    let related = found.related.iter();
    let related = related.map(|(span, text)| DiagnosticRelatedInformation::new(script.location(*span), text.clone()));
    let help = found.help.as_ref().map(|help| format!("help: {help}")).unwrap_or_default();
    let lines: Vec<&str> = [&*found.message, &found.label, &help].into_iter().filter(|line| !line.is_empty()).collect();
    lsp::Diagnostic {
        range: script.range(found.span),
        severity: Some(match found.code.severity() {
            Severity::Error => DiagnosticSeverity::Error,
            Severity::Warning => DiagnosticSeverity::Warning,
            Severity::Hint => DiagnosticSeverity::Hint,
        }),
        code: Some(lsp::Code::String(found.code.id.into())),
        source: Some("ramus".into()),
        message: lines.join("\n").into(),
        related_information: Some(related.collect()).filter(|_| !found.related.is_empty()),
        ..lsp::Diagnostic::default()
    }
}
