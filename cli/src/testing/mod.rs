//! Runs `test` blocks. A test's tree and mocks are compiled for the chosen engine. Its own statements play the game:
//! they run in the interpreter, and their requests are served here.

mod agent;
mod counts;
mod coverage;
mod explain;
mod failed;
mod recordings;
mod requests;

use std::collections::HashMap;
use std::sync::Arc;

use ramus_compiler::plan::Plan;
use ramus_compiler::{Analysis, Engine, Subject};
use ramus_runtime::engine::image::Image;

pub use coverage::Coverage;
pub use failed::Failed;
pub use recordings::Recordings;

use crate::console::Result;

/// A tree as it is compiled for one test, or for several.
struct Build<'a> {
    subject: Subject,
    plan: Plan<'a>,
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

    /// Gives `None` if the test with this index passes.
    pub fn run(&mut self, index: usize, coverage: &mut Coverage) -> Result<Option<Box<Failed>>> {
        let test = &self.analysis.program.tests[index];
        let shared = test.tree.filter(|_| test.shares_code(&self.analysis.program)).map(Subject::Tests);
        let failed = self.attempt(index, shared.unwrap_or(Subject::Test(index)), coverage)?;
        // Shared code has the variables of all its tests, which a recording should not show.
        if failed.is_some() && self.record && shared.is_some() {
            return self.attempt(index, Subject::Test(index), coverage);
        }
        Ok(failed)
    }

    fn attempt(&mut self, index: usize, subject: Subject, coverage: &mut Coverage) -> Result<Option<Box<Failed>>> {
        let build = self.builds.remove(&subject).map_or_else(|| self.build(subject), Ok)?;
        let mut agent = agent::Agent::new(self.analysis, &build, index, self.record)?;
        let mut failed = requests::serve(&mut agent, &self.analysis.program.tests[index]);
        if let Some(failed) = &mut failed {
            (failed.trace, failed.recording) = (agent.last_events(), agent.recording.take());
        }
        coverage.add(&build.shipped.schema().parts, &agent.counts);
        if let Subject::Tests(_) = subject {
            self.builds.insert(subject, build);
        }
        Ok(failed)
    }

    fn build(&self, subject: Subject) -> Result<Build<'a>> {
        let shipped = crate::script::image(self.analysis, subject, self.engine)?;
        let interpreted = match self.engine {
            Engine::Interpreter => shipped.clone(),
            _ => self.analysis.image(subject, Engine::Interpreter),
        };
        Ok(Build { subject, plan: self.analysis.plan(subject), shipped, interpreted })
    }
}
