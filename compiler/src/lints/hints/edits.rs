//! The edits that hints offer.

use ramus_grammar::Span;

use crate::diagnostics::Diagnostic;
use crate::hir::Head;
use crate::source::Files;

/// Offers one more argument, after the last.
pub fn add_option(hint: Diagnostic, head: Head, option: &str) -> Diagnostic {
    hint.suggest(head.args.after(), format!(", {option}"))
}

/// Offers an attachment before `next`, on a line of its own if `next` begins one.
pub fn attach_before(hint: Diagnostic, files: &Files, next: Span, attachment: &str) -> Diagnostic {
    let file = &files[next.file];
    let before = &file.text[file.line_range(file.line(next.start)).start..next.start as usize];
    let newline = if file.text[..next.start as usize - before.len()].ends_with("\r\n") { "\r\n" } else { "\n" };
    let gap = if before.trim_start().is_empty() { format!("{newline}{before}") } else { " ".into() };
    hint.suggest(next.before(), format!("{attachment}{gap}"))
}
