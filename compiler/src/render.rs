//! Diagnostics for people: source lines with carets, drawn by codespan-reporting.

use std::ops::Range;

use codespan_reporting::diagnostic::{self as report, Label};
use codespan_reporting::files::{self, Error};
use codespan_reporting::term::{self, termcolor};
use ramus_grammar::{FileId, Span};

use crate::diagnostics::{Diagnostic, Severity};
use crate::source::Files;

/// Lines longer than this are machine-made, and are not worth a screen of their own.
const LONGEST_LINE: usize = 1000;

impl<'a> files::Files<'a> for Files {
    type FileId = FileId;
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, id: FileId) -> Result<&'a str, Error> {
        Ok(&self[id].name)
    }

    fn source(&'a self, id: FileId) -> Result<&'a str, Error> {
        Ok(&self[id].text)
    }

    fn line_index(&'a self, id: FileId, offset: usize) -> Result<usize, Error> {
        Ok(self[id].line(offset as u32))
    }

    fn line_range(&'a self, id: FileId, line: usize) -> Result<Range<usize>, Error> {
        Ok(self[id].line_range(line))
    }
}

pub fn render(files: &Files, diagnostic: &Diagnostic, colour: bool) -> String {
    let severity = match diagnostic.code.severity() {
        Severity::Error => report::Severity::Error,
        Severity::Warning => report::Severity::Warning,
        Severity::Hint => report::Severity::Note,
    };
    let mut report = report::Diagnostic::new(severity).with_code(diagnostic.code.id).with_message(&diagnostic.message);
    report.notes.extend(diagnostic.help.iter().map(|help| format!("help: {help}")));
    let places = [(diagnostic.span, diagnostic.label.clone())].into_iter().chain(diagnostic.related.iter().cloned());
    let text = excerpt(files, report, places, colour);
    // The library has no heading for a hint.
    if diagnostic.is_hint() { text.replacen("note", Severity::Hint.word(), 1) } else { text }
}

/// Renders a report with the source lines of some places. The first is the primary one.
pub fn excerpt(
    files: &Files,
    mut report: report::Diagnostic<FileId>,
    places: impl Iterator<Item = (Span, String)>,
    colour: bool,
) -> String {
    for (index, (span, text)) in places.enumerate() {
        let file = &files[span.file];
        // Neighbouring lines are shown too, between two places or inside a long one.
        let lines = file.line(span.start).saturating_sub(3)..file.line(span.end).min(file.line(span.start) + 3) + 4;
        if lines.chain([file.line(span.end)]).all(|line| file.line_range(line).len() <= LONGEST_LINE) {
            let label = if index == 0 { Label::primary } else { Label::secondary };
            report.labels.push(label(span.file, span.range()).with_message(text));
        } else if index == 0 {
            let (line, column) = file.position(span.start);
            report.notes.insert(0, format!("at {}:{line}:{column}, among lines too long to show", file.name));
            break;
        }
    }
    let mut buffer = if colour { termcolor::Buffer::ansi() } else { termcolor::Buffer::no_color() };
    term::emit_to_write_style(&mut buffer, &term::Config::default(), files, &report)
        .expect("spans lie within their files");
    let text = String::from_utf8_lossy(buffer.as_slice());
    // A script's own control characters must not command the terminal. Our colours are the only escapes that stay.
    let ours = |at: usize| {
        colour
            && text[at + 1..]
                .strip_prefix('[')
                .is_some_and(|rest| rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';').starts_with('m'))
    };
    let safe =
        |(at, c): (usize, char)| if c.is_control() && c != '\n' && !(c == '\x1b' && ours(at)) { '\u{fffd}' } else { c };
    text.char_indices().map(safe).collect()
}
