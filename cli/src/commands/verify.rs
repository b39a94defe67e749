//! `ramus verify`

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use clap::Args;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};
use ramus_compiler::{Analysis, Subject};
use ramus_grammar::FileId;
use ramus_verify::{Limits, Model};

use crate::console::{Console, Failure, GREEN, RED, Result, YELLOW, paint, printable};
use crate::moves::time;
use crate::output::Inputs;
use crate::report::{Format, Reporter};
use crate::script::EngineName;
use crate::testing::Recordings;
use crate::verifying::{Bar, Story, conclusion};
use crate::{disk, testing};

const USUAL_TIME: Duration = Duration::from_secs(10);

#[derive(Args)]
pub struct Verify {
    /// Scripts, or folders of them [default: .]
    paths: Vec<PathBuf>,
    /// Verify only the blocks whose title contains this, and the trees whose name does
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// The time for each tree or block [default: 10s, unless --states is given]
    #[arg(long, value_name = "TIME", value_parser = time)]
    time: Option<Duration>,
    /// The most states for each; without --time, the report is then always the same
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    states: Option<u64>,
    /// The most memory for the states
    #[arg(long, value_name = "MIB", default_value_t = 1024, value_parser = clap::value_parser!(u32).range(1..))]
    memory: u32,
    /// For random play
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    threads: Option<u16>,
    /// The length of a tick
    #[arg(long, value_name = "TIME", default_value = "100ms", value_parser = tick_length)]
    dt: Duration,
    #[arg(long, default_value = "jit")]
    engine: EngineName,
    #[arg(long, default_value = "human")]
    format: Format,
    /// Write a JUnit report for CI
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write a recording of each fault into this folder, for `ramus view`
    #[arg(long, value_name = "DIR")]
    record: Option<PathBuf>,
}

fn tick_length(text: &str) -> std::result::Result<Duration, String> {
    let is_sane = |dt: &Duration| (Duration::from_millis(1)..=Duration::from_secs(60)).contains(dt);
    Some(time(text)?).filter(is_sane).ok_or_else(|| "a tick lasts from 1ms to 1min".into())
}

/// What a run gathers from file to file.
struct Output {
    reporter: Reporter,
    recordings: Recordings,
    /// Those that passed without all their states being seen.
    partial: usize,
}

impl Verify {
    pub fn run(self, console: &mut Console) -> Result {
        let scripts = disk::scripts(&self.paths, console)?;
        let inputs = Inputs::of_scripts(if self.junit.is_some() || self.record.is_some() { &scripts } else { &[] });
        let junit = self.junit.as_deref().map(|path| inputs.output(path)).transpose()?;
        let mut output =
            Output { reporter: Reporter::new(self.format), recordings: Recordings::new(inputs), partial: 0 };
        let mut report = quick_junit::Report::new("ramus");
        for path in scripts {
            let mut suite = TestSuite::new(ramus_compiler::source::normalize(&path).display().to_string());
            let analysis =
                Analysis::without_lints(&ramus::Disk, &path).map_err(|error| disk::unreadable(&path, &error));
            match console.carry_on(analysis)? {
                Some(analysis) if analysis.has_errors() => {
                    let errors = analysis.diagnostics.iter().take(self.format.most_shown());
                    errors.for_each(|error| output.reporter.report(&analysis.files, error, console));
                    suite.add_test_case(testing::junit::uncompiled());
                }
                Some(analysis) => self.run_file(&Arc::new(analysis), &mut suite, &mut output, console)?,
                None => {}
            }
            report.add_test_suites((suite.tests > 0).then_some(suite));
        }
        output.reporter.finish(console);
        if report.tests == 0 {
            let filter = self.filter.map(|filter| format!(" with `{filter}` in its name")).unwrap_or_default();
            return Err(Failure::Call(format!("there is no tree or `verify` block{filter}")));
        }
        let (failed, partial) = (report.failures + report.errors, output.partial);
        self.tell(
            console,
            format!("{} passed, {partial} passed in part, {failed} failed", report.tests - failed - partial),
        );
        junit.map_or(Ok(()), |output| testing::junit::write(&report, output))?;
        if failed == 0 { Ok(()) } else { Err(Failure::Scripts) }
    }

    /// Standard output is for the diagnostics alone, if a program reads it.
    fn tell(&self, console: &mut Console, line: String) {
        if matches!(self.format, Format::Human | Format::Short) { console.line(line) } else { console.say(line) }
    }

    fn limits(&self) -> Limits {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        Limits {
            time: self.time.or(self.states.is_none().then_some(USUAL_TIME)),
            states: self.states,
            memory: u64::from(self.memory) << 20,
            threads: self.threads.map_or_else(cores, usize::from),
            seed: self.seed,
        }
    }

    fn run_file(
        &self,
        analysis: &Arc<Analysis>,
        suite: &mut TestSuite,
        output: &mut Output,
        console: &mut Console,
    ) -> Result {
        let (file, mut shown) = (&analysis.files[FileId(0)].name, HashSet::new());
        for (title, subject) in subjects(analysis) {
            if self.filter.as_ref().is_some_and(|filter| !title.contains(filter)) {
                continue;
            }
            let (began, name) = (Instant::now(), printable(&format!("{file}: {title}")));
            let model = Model::new(analysis, subject, self.engine.into(), self.dt.as_nanos() as i64)?;
            console.flush();
            let mut bar = Bar::new(title);
            let report = ramus_verify::verify(&model, &self.limits(), &mut |progress| bar.show(progress));
            drop(bar);
            let (word, style) = match (report.has_failed(), report.is_whole()) {
                (true, _) => ("FAIL", RED),
                (_, true) => ("ok  ", GREEN),
                _ => ("part", YELLOW),
            };
            output.partial += usize::from(style == YELLOW);
            let colour = console.colour_out && matches!(self.format, Format::Human | Format::Short);
            self.tell(console, format!("{}  {name}", paint(word, style, colour)));
            let conclusion = conclusion(&model, &report, self.dt).join("\n");
            self.tell(console, textwrap::indent(&conclusion, "      "));
            let (mut status, mut texts) = (TestCaseStatus::success(), Vec::new());
            for finding in &report.findings {
                let story = Story::of(analysis, finding, self.engine.into(), self.record.is_some())?;
                if !finding.diagnostic.is_hint() {
                    texts.push(story.render(analysis, false));
                    status = TestCaseStatus::non_success(NonSuccessKind::Failure);
                    status.set_message(&report.findings[0].diagnostic.message).set_description(texts.join("\n"));
                }
                if !shown.insert((finding.diagnostic.code.id, finding.diagnostic.span)) {
                    self.tell(console, format!("      {} is as above", finding.diagnostic.code.id));
                    continue;
                }
                match self.format {
                    Format::Human => console.write(format!("\n{}", story.render(analysis, console.colour_out))),
                    _ => output.reporter.report(&analysis.files, &story.diagnostic(), console),
                }
                if let Some((folder, (recording, failure))) = self.record.as_ref().zip(story.recording()) {
                    let path = output.recordings.save(folder, file, recording, failure)?;
                    self.tell(
                        console,
                        format!("Recorded in {}; `ramus view` opens it\n", printable(&path.display().to_string())),
                    );
                }
            }
            let mut case = TestCase::new(title, status);
            case.set_classname(file).set_time(began.elapsed()).set_system_out(conclusion);
            suite.add_test_case(case);
        }
        Ok(())
    }
}

/// The file's own `verify` blocks, and its trees that have none and that no other tree calls.
fn subjects(analysis: &Analysis) -> Vec<(&str, Subject)> {
    let program = &analysis.program;
    let blocks =
        program.tests.iter().enumerate().filter(|(_, test)| test.verify.is_some() && test.decl.span.file == FileId(0));
    let mut trees = program.roots();
    trees
        .retain(|&id| program[id].decl.span.file == FileId(0) && blocks.clone().all(|(_, test)| test.tree != Some(id)));
    let trees = trees.into_iter().map(|id| (&*program[id].decl.name, Subject::Mocked(id)));
    trees.chain(blocks.map(|(index, test)| (&*test.decl.name, Subject::Test(index)))).collect()
}
