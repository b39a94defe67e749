//! What `ramus verify` shows: its progress, what it concludes, and the story of each fault.

use std::io::{IsTerminal, Write};
use std::sync::Arc;
use std::time::{Duration, Instant};

use ramus::RingRecorder;
use ramus::recording::Failure;
use ramus_compiler::diagnostics::Diagnostic;
use ramus_compiler::render::render;
use ramus_compiler::{Analysis, Engine};
use ramus_verify::{Finding, Model, Progress, Report, Stop};

use crate::console::{Result, printable};
use crate::moves::with_test;
use crate::testing::{Coverage, Failed, Runner};

const WIDTH: usize = 94;

/// `1234567` as `1,234,567`.
fn grouped(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}

fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// One line of a terminal, which is wiped when this is dropped.
pub struct Bar {
    title: String,
    /// When it was made or last drawn, if there is a terminal.
    drawn: Option<Instant>,
    length: usize,
}

impl Bar {
    pub fn new(title: &str) -> Self {
        Self {
            title: printable(title).chars().take(16).collect(),
            drawn: std::io::stderr().is_terminal().then(Instant::now),
            length: 0,
        }
    }

    pub fn show(&mut self, Progress { states, played, spent }: Progress) {
        if self.drawn.is_some_and(|drawn| drawn.elapsed() >= Duration::from_millis(100)) {
            let done = if played > 0 { counted(played, "random move") } else { counted(states, "state") };
            let line = format!("[{:<20}] {}: {done}", "=".repeat((spent.min(1.0) * 20.0) as usize), self.title);
            (self.drawn, self.length) = (Some(Instant::now()), self.length.max(textwrap::core::display_width(&line)));
            _ = write!(std::io::stderr(), "\r{line:0$}", self.length);
        }
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        (self.length > 0).then(|| write!(std::io::stderr(), "\r{:1$}\r", "", self.length));
    }
}

/// How much was seen, and of what game.
pub fn conclusion(model: &Model, report: &Report, dt: Duration) -> Vec<String> {
    let states = counted(report.states, "state");
    let mut lines = vec![match report.stop {
        None if report.has_failed() => format!("saw all {states}"),
        None if report.unsettled && model.has_claims() => format!("its claims hold in all {states}"),
        None if report.unsettled => format!("saw all {states}"),
        None => format!("holds in all {states}"),
        Some(stop) => {
            let why = match stop {
                Stop::Time => "the time ran out",
                Stop::States => "that is the limit",
                Stop::Memory => "the memory ran out",
                Stop::Choices => "one tick can go too many ways",
            };
            let saw = if report.has_failed() { "saw" } else { "no fault in" };
            format!("{saw} {states}, which are not all: {why}; tried every game of {}", counted(report.depth, "move"))
        }
    }];
    lines.extend(
        (report.played > 0).then(|| format!("went on with random play for {}", counted(report.played, "move"))),
    );
    if report.stop.is_some() && model.reads_the_clock() {
        lines.push("the script depends on `now()`, so no state ever comes again".into());
    } else if report.stop.is_none() && report.unsettled {
        lines.push("thrashing and missed branches were not looked for from every state, or with all answers".into());
    }
    let values = model.values().into_iter().map(|(name, values)| format!("; {name} in [{}]", values.join(", ")));
    let messages = model.sampled_messages.iter().map(|name| format!("; the parameters of {name} one at a time"));
    let draws = model.samples_draws.then(|| "; `random` only at its ends and around its constants".into());
    let mocks =
        Some(model.mocked().join(", ")).filter(|names| !names.is_empty()).map(|names| format!("; mocks of {names}"));
    lines.push(format!(
        "with ticks of {}{}",
        ramus::Value::Duration(dt.as_nanos() as i64),
        values.chain(messages).chain(draws).chain(mocks).collect::<String>()
    ));
    let options = textwrap::Options::new(WIDTH).subsequent_indent("  ");
    lines.iter().map(|line| textwrap::fill(&printable(line), &options)).collect()
}

/// A finding, with what its test did under `ramus test`.
pub struct Story<'f> {
    finding: &'f Finding,
    failed: Option<Box<Failed>>,
    /// The last line of its recording.
    failure: Option<Failure>,
}

impl<'f> Story<'f> {
    pub fn of(analysis: &Analysis, finding: &'f Finding, engine: Engine, record: bool) -> Result<Self> {
        let extended = finding.test.as_ref().and_then(|(_, text)| with_test(analysis, text));
        let Some((extended, Some(index))) = extended.filter(|(extended, _)| !extended.has_errors()) else {
            return Ok(Self { finding, failed: None, failure: None });
        };
        let extended = Arc::new(extended);
        let last = extended.program.tests[index].block.last().map(|statement| statement.span);
        let failed = Runner::new(&extended, engine, record).run(index, &mut Coverage::default())?.failed;
        let failed = failed.filter(|failed| last.is_some_and(|last| last.contains(failed.span())));
        let failure = failed.as_ref().zip(finding.test.as_ref()).map(|(failed, (title, _))| {
            // The test is in no file yet.
            let (span, line) = (finding.diagnostic.span, failed.line(&extended.files, title));
            let file = &analysis.files[span.file];
            Failure {
                message: finding.diagnostic.message.clone(),
                file: file.name.clone(),
                line: file.position(span.start).0,
                ..line
            }
        });
        Ok(Self { finding, failed, failure })
    }

    fn test(&self) -> Option<String> {
        let lead = match self.failed {
            Some(_) => "This test fails for the same reason:",
            None => {
                "This is what the game did. As a test it needs mending; see that the script hides none of its names:"
            }
        };
        let lines = self.finding.test.as_ref()?.1.lines().map(|line| printable(line) + "\n");
        Some(format!("{lead}\n\n{}", lines.collect::<String>()))
    }

    pub fn render(&self, analysis: &Analysis, colour: bool) -> String {
        let state = self.failed.as_ref().map(|failed| format!("{}\n", failed.state)).unwrap_or_default();
        render(&analysis.files, &self.finding.diagnostic, colour)
            + &state
            + &self.test().map(|test| test + "\n").unwrap_or_default()
    }

    /// For the formats that have no room for a story. Its help ends with the test.
    pub fn diagnostic(&self) -> Diagnostic {
        let mut diagnostic = self.finding.diagnostic.clone();
        let help: Vec<String> = diagnostic.help.take().into_iter().chain(self.test()).collect();
        diagnostic.help = (!help.is_empty()).then(|| help.join("\n"));
        diagnostic
    }

    pub fn recording(&self) -> Option<(&RingRecorder, &Failure)> {
        self.failed.as_ref()?.recording.as_ref().zip(self.failure.as_ref())
    }
}
