//! The host of `run` and `test`. Mocks are compiled in, so it is called only for the externs that have none.

use ramus_compiler::diagnostics::{Diagnostic, names};
use ramus_compiler::{Analysis, Subject};
use ramus_runtime::host::{Call, Context, DynamicHost};

#[derive(Default)]
pub struct StandIn {
    pub lines: Vec<String>,
    /// The first extern that was asked for a value. What follows from the made-up answer counts for nothing.
    unmocked: Option<usize>,
}

impl DynamicHost for StandIn {
    fn function(&mut self, call: &Call) {
        if call.declared().result.is_some() {
            self.unmocked.get_or_insert(call.index());
        }
    }

    fn log(&mut self, _: &Context, line: &str) {
        if self.unmocked.is_none() {
            self.lines.push(line.to_owned());
        }
    }
}

impl StandIn {
    /// The error, if a function without a mock has been called.
    pub fn missing_mock(&self, analysis: &Analysis, subject: Subject) -> Option<Diagnostic> {
        let external = self.unmocked?;
        let (function, call) = analysis.plan(subject).unmocked_call(external)?;
        Some(names::unmocked(&analysis.program, &analysis.program[function], call))
    }
}
