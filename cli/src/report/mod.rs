//! The forms in which `check` reports diagnostics.

mod github;
mod json;
mod sarif;

use clap::ValueEnum;
use ramus_compiler::diagnostics::Diagnostic;
use ramus_compiler::render::render;
use ramus_compiler::source::Files;
use ramus_grammar::Span;

use crate::console::{Console, printable};

/// How many diagnostics one script and its imports show. The rest are counted.
pub const MAX_SHOWN: usize = 100;

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    /// With the source lines
    Human,
    /// One line each
    Short,
    /// One object a line
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

pub struct Reporter {
    format: Format,
    sarif: sarif::Log,
}

impl Reporter {
    pub fn new(format: Format) -> Self {
        Self { format, sarif: sarif::Log::default() }
    }

    pub fn report(&mut self, files: &Files, diagnostic: &Diagnostic, console: &mut Console) {
        match self.format {
            Format::Human => console.write(render(files, diagnostic, console.colour_out)),
            Format::Short => {
                let Region { file, start: (line, column), .. } = Region::of(files, diagnostic.span);
                let (severity, code) = (severity(diagnostic), diagnostic.code.id);
                console.line(printable(&format!("{file}:{line}:{column}: {severity}[{code}]: {}", diagnostic.message)));
            }
            Format::Json => console.line(json::object(files, diagnostic)),
            Format::Github => console.line(github::command(files, diagnostic)),
            Format::Sarif => self.sarif.add(files, diagnostic),
        }
    }

    pub fn finish(self, console: &mut Console) {
        if let Format::Sarif = self.format {
            console.line(format!("{:#}", self.sarif.finish()));
        }
    }
}

fn severity(diagnostic: &Diagnostic) -> &'static str {
    if diagnostic.is_error() { "error" } else { "warning" }
}

/// The message with its help, for formats that have one text.
fn full_message(diagnostic: &Diagnostic) -> String {
    diagnostic.help.iter().fold(diagnostic.message.clone(), |message, help| format!("{message}\nhelp: {help}"))
}

/// Lines and columns count from 1, columns in characters, and the end is exclusive.
struct Region<'a> {
    file: &'a str,
    start: (u32, u32),
    end: (u32, u32),
}

impl<'a> Region<'a> {
    fn of(files: &'a Files, span: Span) -> Self {
        let file = &files[span.file];
        Self { file: &file.name, start: file.position(span.start), end: file.position(span.end) }
    }
}
