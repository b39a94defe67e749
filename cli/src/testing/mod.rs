//! Runs one `test` block. Its tree and mocks are compiled for the chosen engine; its own statements play the game,
//! and are evaluated here.

mod coverage;
mod driver;
mod evaluate;
mod recordings;

use std::sync::Arc;

use codespan_reporting::diagnostic::Diagnostic as Report;
use ramus::RingRecorder;
use ramus_compiler::diagnostics::Diagnostic;
use ramus_compiler::render::excerpt;
use ramus_compiler::{Analysis, Engine};
use ramus_grammar::Span;

pub use coverage::Coverage;
pub use recordings::Recordings;

use crate::console::Result;

/// Why a test failed.
pub struct Failed {
    pub message: String,
    /// If one was asked for.
    pub recording: Option<RingRecorder>,
    /// The first is the main one.
    places: Vec<(Span, String)>,
    notes: Vec<String>,
    trace: Vec<String>,
}

impl Failed {
    fn at(span: Span, message: impl Into<String>) -> Box<Self> {
        Box::new(Self {
            message: message.into(),
            recording: None,
            places: vec![(span, String::new())],
            notes: Vec::new(),
            trace: Vec::new(),
        })
    }

    fn from_error(error: &Diagnostic, during: Span) -> Box<Self> {
        let mut failed = Self::at(error.span, &error.message);
        failed.places.push((during, "called during this".into()));
        failed.notes.extend(error.help.iter().map(|help| format!("help: {help}")));
        failed
    }

    pub fn render(&self, analysis: &Analysis, colour: bool) -> String {
        let report = Report::error().with_message(&self.message).with_notes(self.notes.clone());
        let mut text = excerpt(&analysis.files, report, self.places.iter().cloned(), colour);
        if !self.trace.is_empty() {
            text += &format!("The last events:\n{}\n", self.trace.join("\n"));
        }
        text
    }
}

/// Gives `None` if the test passes.
pub fn run(
    analysis: &Arc<Analysis>,
    index: usize,
    engine: Engine,
    record: bool,
    coverage: &mut Coverage,
) -> Result<Option<Box<Failed>>> {
    let mut driver = driver::Driver::new(analysis, index, engine, record)?;
    let mut failed = evaluate::test(&mut driver).err();
    if let Some(failed) = &mut failed {
        (failed.trace, failed.recording) = (driver.last_events(), driver.recording.take());
    }
    coverage.add(&driver.crowd.schema().parts, &driver.counts);
    Ok(failed)
}
