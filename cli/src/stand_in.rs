//! The host of `run` and `test`. Mocks are compiled in, so it is called only for the externs that have none.

use ramus_compiler::diagnostics::{Diagnostic, names};
use ramus_compiler::{Analysis, Subject};
use ramus_runtime::host::{Call, Context, DynamicHost};
use ramus_runtime::ids::AgentId;

#[derive(Default)]
pub struct StandIn {
    pub lines: Vec<String>,
    /// The first extern that was asked for a value, and by whom. What follows from the made-up answer counts for nothing.
    unmocked: Option<(usize, AgentId)>,
}

impl DynamicHost for StandIn {
    fn function(&mut self, call: &Call) {
        if call.declared().result.is_some() {
            self.unmocked.get_or_insert((call.index(), call.agent()));
        }
    }

    fn log(&mut self, _: &Context, line: &str) {
        if self.unmocked.is_none() {
            self.lines.push(line.to_owned());
        }
    }
}

impl StandIn {
    /// The agent that has called a function without a mock.
    pub fn caller(&self) -> Option<AgentId> {
        self.unmocked.map(|(_, agent)| agent)
    }

    /// The error, if a function without a mock has been called.
    pub fn missing_mock(&self, analysis: &Analysis, subject: Subject) -> Option<Diagnostic> {
        let (external, _) = self.unmocked?;
        let (function, call) = analysis.plan(subject).unmocked_call(external)?;
        Some(names::unmocked(&analysis.program, &analysis.program[function], call))
    }
}
