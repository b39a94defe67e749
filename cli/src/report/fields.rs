//! What every format tells of a diagnostic.

use ramus_compiler::diagnostics::Diagnostic;
use ramus_compiler::source::Files;
use ramus_grammar::Span;

/// `hint` is what the format calls one.
pub fn severity(diagnostic: &Diagnostic, hint: &'static str) -> &'static str {
    if diagnostic.is_hint() { hint } else { diagnostic.code.severity().word() }
}

/// The message with its help, for formats that have one text.
pub fn full_message(diagnostic: &Diagnostic) -> String {
    diagnostic.help.iter().fold(diagnostic.message.clone(), |message, help| format!("{message}\nhelp: {help}"))
}

/// Lines and columns count from 1, columns in characters, and the end is exclusive.
pub struct Region<'a> {
    pub file: &'a str,
    pub start: (u32, u32),
    pub end: (u32, u32),
}

impl<'a> Region<'a> {
    pub fn of(files: &'a Files, span: Span) -> Self {
        let file = &files[span.file];
        Self { file: &file.name, start: file.position(span.start), end: file.position(span.end) }
    }
}
