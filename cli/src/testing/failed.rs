//! Why a test failed, and how that is shown.

use codespan_reporting::diagnostic::Diagnostic as Report;
use ramus::{RingRecorder, recording};
use ramus_compiler::Analysis;
use ramus_compiler::diagnostics::Diagnostic;
use ramus_compiler::hir::KeyId;
use ramus_compiler::render::excerpt;
use ramus_compiler::source::Files;
use ramus_grammar::Span;

pub struct Failed {
    pub message: String,
    /// If one was asked for.
    pub recording: Option<RingRecorder>,
    /// On the test's clock.
    pub(super) time: i64,
    /// The first is the main one.
    pub(super) places: Vec<(Span, String)>,
    /// The expectation or the statement, of which the places may be parts.
    whole: Span,
    pub(super) notes: Vec<String>,
    /// The keys that the expectation reads.
    pub(super) keys: Vec<KeyId>,
    /// Of the agents.
    pub state: String,
}

impl Failed {
    pub(super) fn at(span: Span, message: impl Into<String>) -> Box<Self> {
        Box::new(Self {
            message: message.into(),
            recording: None,
            time: 0,
            whole: span,
            places: vec![(span, String::new())],
            notes: Vec::new(),
            keys: Vec::new(),
            state: String::new(),
        })
    }

    pub(super) fn from_error(error: &Diagnostic, during: Span) -> Box<Self> {
        let mut failed = Self::at(error.span, &error.message);
        failed.places.extend(error.related.iter().cloned());
        failed.places.extend((during != error.span).then(|| (during, "during this".into())));
        failed.notes.extend(error.help.iter().map(|help| format!("help: {help}")));
        failed
    }

    /// Where it failed.
    pub fn span(&self) -> Span {
        self.places[0].0
    }

    /// The last line of its recording.
    pub fn line(&self, files: &Files, test: &str) -> recording::Failure {
        let span = self.whole;
        recording::Failure {
            test: test.into(),
            message: self.message.clone(),
            text: files.one_line(span),
            file: files[span.file].name.clone(),
            line: files[span.file].position(span.start).0,
            time: self.time as u64,
        }
    }

    pub fn render(&self, analysis: &Analysis, colour: bool) -> String {
        let report = Report::error().with_message(&self.message).with_notes(self.notes.clone());
        excerpt(&analysis.files, report, self.places.iter().cloned(), colour) + &self.state
    }
}
