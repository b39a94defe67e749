//! The forms in which `check` reports diagnostics.

mod fields;
mod github;
mod json;
mod sarif;

use clap::ValueEnum;
use ramus_compiler::diagnostics::Diagnostic;
use ramus_compiler::render::render;
use ramus_compiler::source::Files;

use self::fields::Region;
pub use self::json::placed;
use crate::console::{Console, printable};

/// How many diagnostics one script and its imports show to a person. The rest are counted.
pub const MAX_SHOWN: usize = 100;

/// Puts the hints last, so that they never take the place of a warning among those that are shown.
pub fn hints_last(diagnostics: &[Diagnostic]) -> impl Iterator<Item = &Diagnostic> {
    [false, true].into_iter().flat_map(|hints| diagnostics.iter().filter(move |found| found.is_hint() == hints))
}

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

impl Format {
    pub fn most_shown(self) -> usize {
        match self {
            Format::Human | Format::Short => MAX_SHOWN,
            Format::Json | Format::Sarif | Format::Github => usize::MAX,
        }
    }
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
                let (severity, code) = (diagnostic.code.severity().word(), diagnostic.code.id);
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
