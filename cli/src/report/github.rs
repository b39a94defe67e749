//! `--format github`: the workflow commands that GitHub Actions turns into annotations.

use ramus_compiler::diagnostics::Diagnostic;
use ramus_compiler::source::Files;

use super::fields::{Region, full_message, severity};

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

pub fn command(files: &Files, diagnostic: &Diagnostic) -> String {
    let Region { file, start, end } = Region::of(files, diagnostic.span);
    // An annotation over several lines cannot have columns.
    let columns = if start.0 == end.0 { format!(",col={},endColumn={}", start.1, end.1) } else { String::new() };
    let (file, title, message) = (property(file), diagnostic.code.id, data(&full_message(diagnostic)));
    format!(
        "::{} file={file},line={},endLine={}{columns},title={title}::{message}",
        severity(diagnostic, "notice"),
        start.0,
        end.0
    )
}
