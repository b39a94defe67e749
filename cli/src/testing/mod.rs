//! Runs `test` blocks. A test's trees and mocks are compiled for the chosen engine. Its own statements play the game:
//! they run in the interpreter, and their requests are served here.

mod agent;
mod counts;
mod coverage;
mod decisions;
mod explain;
mod failed;
pub mod junit;
mod recordings;
mod requests;
mod squad;
mod state;

use std::collections::HashMap;
use std::sync::Arc;

use ramus_compiler::hir::{Expr, ExprKind};
use ramus_compiler::plan::Plan;
use ramus_compiler::source::Files;
use ramus_compiler::{Analysis, Engine, Request, Subject};
use ramus_runtime::engine::image::Image;

pub use coverage::Coverage;
pub use failed::Failed;
pub use recordings::Recordings;

use self::squad::Squad;
use crate::console::Result;

#[derive(Default)]
pub struct Verdict {
    /// What the test's own statements logged.
    pub printed: Vec<String>,
    pub failed: Option<Box<Failed>>,
}

/// A tree as it is compiled for one test, or for several.
struct Build<'a> {
    subject: Subject,
    plan: Plan<'a>,
    files: &'a Files,
    /// For the chosen engine.
    shipped: Arc<Image>,
    interpreted: Arc<Image>,
}

/// Runs the tests of one program.
pub struct Runner<'a> {
    analysis: &'a Arc<Analysis>,
    engine: Engine,
    record: bool,
    builds: HashMap<Subject, Build<'a>>,
}

impl<'a> Runner<'a> {
    pub fn new(analysis: &'a Arc<Analysis>, engine: Engine, record: bool) -> Self {
        Self { analysis, engine, record, builds: HashMap::new() }
    }

    /// Runs the test with this index.
    pub fn run(&mut self, index: usize, coverage: &mut Coverage) -> Result<Verdict> {
        let test = &self.analysis.program.tests[index];
        let shared = test.tree.filter(|_| test.shares_code(&self.analysis.program)).map(Subject::Tests);
        let verdict = self.attempt(index, shared.unwrap_or(Subject::Test(index)), coverage)?;
        // Shared code has the variables of all its tests, which a recording should not show.
        if verdict.failed.is_some() && self.record && shared.is_some() {
            return self.attempt(index, Subject::Test(index), coverage);
        }
        Ok(verdict)
    }

    /// `own` is for the test's own agent.
    fn attempt(&mut self, index: usize, own: Subject, coverage: &mut Coverage) -> Result<Verdict> {
        let test = &self.analysis.program.tests[index];
        let others = test.agents.iter().filter_map(|agent| Some(Subject::Agents(index, agent.tree?)));
        let subjects: Vec<Subject> = std::iter::once(own).chain(others).collect();
        for &subject in &subjects {
            if !self.builds.contains_key(&subject) {
                self.builds.insert(subject, self.build(subject)?);
            }
        }
        let builds = subjects.iter().map(|subject| &self.builds[subject]).collect();
        let (module, requests) = self.builds[&own].plan.lower_test(test);
        let targets = requests.iter().filter_map(|request| match request {
            Request::Call(Expr { kind: ExprKind::Drive(_, target), .. }) => target.as_deref(),
            _ => None,
        });
        let mut squad = Squad::new(self.analysis, index, builds, targets.collect(), self.record)?;
        let mut verdict = requests::serve(&mut squad, &module, &requests);
        squad.take_events();
        if let Some(failed) = &mut verdict.failed {
            failed.time = squad.now;
            (failed.state, failed.recording) = (state::describe(&squad, &failed.keys), squad.recording.take());
        }
        squad.agents.iter().for_each(|agent| coverage.add(&agent.schema().parts, &agent.counts));
        drop(squad);
        self.builds.retain(|subject, _| matches!(subject, Subject::Tests(_)));
        Ok(verdict)
    }

    fn build(&self, subject: Subject) -> Result<Build<'a>> {
        let shipped = crate::script::image(self.analysis, subject, self.engine)?;
        let interpreted = match self.engine {
            Engine::Interpreter => shipped.clone(),
            _ => self.analysis.image(subject, Engine::Interpreter),
        };
        Ok(Build { subject, plan: self.analysis.plan(subject), files: &self.analysis.files, shipped, interpreted })
    }
}
