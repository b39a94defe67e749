//! `ramus test`

use std::path::PathBuf;
use std::time::Instant;

use clap::{Args, ValueEnum};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use ramus_grammar::FileId;
use serde_json::json;

use crate::console::{Console, Failure, GREEN, RED, Result, paint, printable};
use crate::disk;
use crate::output::Inputs;
use crate::report::placed;
use crate::script::{self, EngineName};
use crate::testing::{Coverage, Recordings, Runner, Verdict, junit};

#[derive(Args)]
pub struct Test {
    /// Scripts, or folders of them [default: .]
    paths: Vec<PathBuf>,
    /// Run only the tests whose title contains this
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    #[arg(long, default_value = "jit")]
    engine: EngineName,
    /// Write a JUnit report for CI
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// List the nodes that never ran and the observers that never fired
    #[arg(long)]
    coverage: bool,
    /// Write a recording of each test that fails into this folder, for `ramus view`
    #[arg(long, value_name = "DIR")]
    record: Option<PathBuf>,
    #[arg(long, default_value = "human", conflicts_with = "coverage")]
    format: Format,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    /// A verdict for each test, and why it failed
    Human,
    /// One test a line
    Json,
}

impl Test {
    pub fn run(self, console: &mut Console) -> Result {
        let scripts = disk::scripts(&self.paths, console)?;
        let inputs = Inputs::of_scripts(if self.junit.is_some() || self.record.is_some() { &scripts } else { &[] });
        let junit = self.junit.as_deref().map(|path| inputs.output(path)).transpose()?;
        let (mut report, mut coverage) = (Report::new("ramus"), Coverage::default());
        let mut recordings = Recordings::new(inputs);
        for path in scripts {
            let mut suite = TestSuite::new(ramus_compiler::source::normalize(&path).display().to_string());
            match script::load(&path, console) {
                Ok(analysis) => self.run_file(&analysis, &mut suite, &mut coverage, &mut recordings, console)?,
                Err(Failure::Scripts) => _ = suite.add_test_case(junit::uncompiled()),
                Err(failure) => _ = console.carry_on::<()>(Err(failure))?,
            }
            report.add_test_suites((suite.tests > 0).then_some(suite));
        }
        if report.tests == 0 {
            let filter = self.filter.map(|filter| format!(" with `{filter}` in its title")).unwrap_or_default();
            return Err(Failure::Call(format!("there is no test{filter}")));
        }
        if self.coverage {
            coverage.print(console);
        }
        let failed = report.failures + report.errors;
        if self.format == Format::Human {
            console.line(format!("{} passed, {failed} failed", report.tests - failed));
        }
        junit.map_or(Ok(()), |output| junit::write(&report, output))?;
        if failed == 0 { Ok(()) } else { Err(Failure::Scripts) }
    }

    fn run_file(
        &self,
        analysis: &std::sync::Arc<ramus_compiler::Analysis>,
        suite: &mut TestSuite,
        coverage: &mut Coverage,
        recordings: &mut Recordings,
        console: &mut Console,
    ) -> Result {
        if self.coverage {
            coverage.expect_trees_of(analysis);
        }
        let file = &analysis.files[FileId(0)].name;
        let mut runner = Runner::new(analysis, self.engine.into(), self.record.is_some());
        for (index, test) in analysis.program.tests.iter().enumerate() {
            let title = &test.decl.name;
            if test.decl.span.file != FileId(0)
                || test.verify.is_some()
                || self.filter.as_ref().is_some_and(|filter| !title.contains(filter))
            {
                continue;
            }
            let began = Instant::now();
            let Verdict { printed, failed: failure } = runner.run(index, coverage)?;
            let printed: Vec<String> = printed.iter().map(|line| printable(line)).collect();
            match self.format {
                Format::Human => {
                    let (word, colour) = if failure.is_some() { ("FAIL", RED) } else { ("ok  ", GREEN) };
                    let verdict = paint(word, colour, console.colour_out);
                    console.line(format!("{verdict}  {}: {}", printable(file), printable(title)));
                    printed.iter().for_each(|line| console.line(format!("      | {line}")));
                    if let Some(failure) = &failure {
                        console.line(format!("\n{}", failure.render(analysis, console.colour_out)));
                    }
                }
                Format::Json => {
                    let failure = failure.as_ref().map(|failure| {
                        let words = json!({ "message": failure.message, "text": failure.render(analysis, false) });
                        placed(&analysis.files, failure.span(), words)
                    });
                    let verdict = json!({ "title": title, "log": printed, "failure": failure });
                    console.line(placed(&analysis.files, test.decl.span, verdict));
                    console.flush();
                }
            }
            let mut status = TestCaseStatus::success();
            if let Some(failure) = failure {
                if let Some((folder, recording)) = self.record.as_ref().zip(failure.recording.as_ref()) {
                    let path = recordings.save(folder, file, recording, &failure.line(&analysis.files, title))?;
                    if self.format == Format::Human {
                        console.line(format!("Recorded in {}\n", printable(&path.display().to_string())));
                    }
                }
                status = TestCaseStatus::non_success(NonSuccessKind::Failure);
                status.set_message(&failure.message).set_description(failure.render(analysis, false));
            }
            let mut case = TestCase::new(title, status);
            case.set_classname(file).set_time(began.elapsed());
            if !printed.is_empty() {
                case.set_system_out(printed.join("\n"));
            }
            suite.add_test_case(case);
        }
        Ok(())
    }
}
