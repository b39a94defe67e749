//! The one agent of a test, and the functions that drive it and ask about it.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use ramus::{Event, RingRecorder};
use ramus_compiler::builtins::Builtin;
use ramus_compiler::hir::{self, Expr, Target};
use ramus_compiler::plan::Mocks;
use ramus_compiler::{Analysis, Engine, Subject};
use ramus_grammar::Span;
use ramus_runtime::abi::status;
use ramus_runtime::crowd::Crowd;
use ramus_runtime::ids::AgentId;
use ramus_runtime::outcome::Outcome;
use ramus_runtime::schema::{PartId, PartKind};
use ramus_runtime::trace::Occurrence;
use ramus_runtime::value::{Bits, Entity};

use super::Failed;
use crate::console::Result;
use crate::events::worth_reading;
use crate::stand_in::StandIn;

/// A test that wants more ticks than this is taken for a mistake.
const MAX_TICKS: u64 = 10_000_000;
const EVENTS_SHOWN: usize = 12;
const EVENTS_RECORDED: usize = 100_000;

#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub started: u32,
    pub aborted: u32,
    /// For an observer, how many of its requests were accepted.
    pub fired: u32,
    active: bool,
}

pub struct Driver<'a> {
    pub analysis: &'a Analysis,
    pub test: &'a hir::Test,
    pub mocks: Mocks<'a>,
    pub crowd: Crowd,
    pub host: StandIn,
    /// For each part of the tree.
    pub counts: Vec<Counts>,
    /// What the last `logged` found.
    pub last_logged: Vec<String>,
    pub now: i64,
    pub recording: Option<RingRecorder>,
    agent: AgentId,
    keys: Vec<hir::KeyId>,
    ticks: u64,
    recent: VecDeque<Event>,
}

impl<'a> Driver<'a> {
    pub fn new(analysis: &'a Arc<Analysis>, index: usize, engine: Engine, record: bool) -> Result<Self> {
        let (program, test) = (&analysis.program, &analysis.program.tests[index]);
        let mut crowd = crate::script::crowd(analysis, Subject::Test(index), engine)?;
        let agent = crowd.spawn(Entity(0), &[])?;
        crowd.trace(agent, true)?;
        let mut keys = program.keys_of(test.tree.and_then(|tree| program[tree].board));
        keys.extend(test.variables.iter().map(|&(key, _)| key));
        let counts = vec![Counts::default(); crowd.schema().parts.len()];
        let (mocks, host, last_logged, recent) = (Mocks::Test(test), StandIn::default(), Vec::new(), VecDeque::new());
        let recording = record.then(|| RingRecorder::new(EVENTS_RECORDED));
        Ok(Self {
            analysis,
            test,
            mocks,
            crowd,
            host,
            counts,
            last_logged,
            now: 0,
            recording,
            agent,
            keys,
            ticks: 0,
            recent,
        })
    }

    fn index(&self, key: hir::KeyId) -> u32 {
        self.keys
            .iter()
            .position(|&known| known == key)
            .expect("a test sees only its tree's keys and its own variables") as u32
    }

    pub fn get(&self, key: hir::KeyId) -> Bits {
        self.crowd.get_bits(self.agent, self.index(key)).unwrap_or_default()
    }

    pub fn set(&mut self, key: hir::KeyId, bits: Bits) {
        _ = self.crowd.set_bits(self.agent, self.index(key), bits);
    }

    pub fn last_events(&mut self) -> Vec<String> {
        self.take_events();
        let records: Vec<_> = self.recent.iter().map(Event::record).collect();
        let lines: Vec<String> =
            worth_reading(&records).map(|record| record.describe(self.crowd.schema()).to_string()).collect();
        lines[lines.len().saturating_sub(EVENTS_SHOWN)..].to_vec()
    }

    fn take_events(&mut self) {
        let events = self.crowd.take_events();
        self.recording.iter_mut().for_each(|recording| recording.record(&events));
        for event in events {
            self.count(&event.record().what);
            self.recent.push_back(event);
        }
        self.recent.drain(..self.recent.len().saturating_sub(8 * EVENTS_SHOWN));
    }

    fn count(&mut self, what: &Occurrence) {
        let counts = &mut self.counts;
        match *what {
            Occurrence::Start(part) => counts[part.0 as usize].started += 1,
            Occurrence::Enter(part) => {
                counts[part.0 as usize].started += 1;
                counts[part.0 as usize].active = true;
            }
            // A parallel is aborted and then closed, which counts once.
            Occurrence::Abort(part, _) => {
                counts[part.0 as usize].aborted += 1;
                counts[part.0 as usize].active = false;
            }
            Occurrence::Close(part, outcome) => {
                let counts = &mut counts[part.0 as usize];
                counts.aborted += u32::from(std::mem::take(&mut counts.active) && outcome.is_none());
            }
            Occurrence::Stop => {
                let composites = counts
                    .iter_mut()
                    .zip(&self.crowd.schema().parts)
                    .filter(|(_, part)| !part.name.ends_with("parallel"));
                composites.for_each(|(counts, _)| counts.aborted += u32::from(std::mem::take(&mut counts.active)));
            }
            Occurrence::Request(ref request) => counts[request.observer.0 as usize].fired += 1,
            _ => {}
        }
    }

    fn run_ticks(&mut self, count: u64, dt: i64, span: Span) -> std::result::Result<(), Box<Failed>> {
        self.ticks = self.ticks.saturating_add(count);
        if self.ticks > MAX_TICKS {
            return Err(Failed::at(span, "a test may run 10,000,000 ticks at most; give it a longer `dt`"));
        }
        for _ in 0..count {
            self.crowd.tick(&mut self.host, Duration::from_nanos(dt as u64));
            self.now = self.now.saturating_add(dt);
            self.take_events();
            if let Some(error) = self.host.missing_mock(self.analysis) {
                return Err(Failed::from_error(&error, span));
            }
        }
        Ok(())
    }

    /// The nodes that a name or a label means.
    fn parts(&self, target: Option<&Target>) -> Vec<PartId> {
        let schema = self.crowd.schema();
        let nodes = (0..).map(PartId).zip(&schema.parts).filter(|(_, part)| match target {
            Some(Target::Named(name)) if *name == schema.tree => part.parent.is_none(),
            Some(Target::Named(name)) => part.name == *name && matches!(part.kind, PartKind::Task | PartKind::Call),
            Some(Target::Label(label)) => part.label.as_ref() == Some(label),
            _ => false,
        });
        nodes.map(|(id, _)| id).collect()
    }

    /// Calls one of the functions that only tests have, but for `logged`.
    pub fn call(
        &mut self,
        builtin: Builtin,
        target: Option<&Target>,
        args: &[Bits],
        expr: &Expr,
    ) -> std::result::Result<u64, Box<Failed>> {
        let (parts, arg) = (self.parts(target), |index: usize| args[index][0] as i64);
        let sum =
            |count: fn(&Counts) -> u32| parts.iter().map(|part| u64::from(count(&self.counts[part.0 as usize]))).sum();
        match builtin {
            Builtin::Started => return Ok(sum(|counts| counts.started)),
            Builtin::Aborted => return Ok(sum(|counts| counts.aborted)),
            Builtin::Active => {
                return Ok(self
                    .crowd
                    .active_parts(self.agent)
                    .unwrap_or_default()
                    .iter()
                    .any(|part| parts.contains(part))
                    .into());
            }
            Builtin::Result => {
                let result = self.crowd.result(self.agent).ok().flatten();
                return Ok(
                    result.map_or(status::RUNNING, |outcome| ramus_runtime::outcome::Status::from(outcome) as i32)
                        as u64,
                );
            }
            Builtin::Tick if arg(1) < 0 => return Err(Failed::at(expr.args[1].span, "time cannot run backwards")),
            Builtin::Advance if arg(1) <= 0 => {
                return Err(Failed::at(expr.args[1].span, "with this `dt` the time would never pass"));
            }
            Builtin::Tick => self.run_ticks(arg(0).max(0) as u64, arg(1), expr.span)?,
            Builtin::Advance => self.run_ticks((arg(0).max(0) as u64).div_ceil(arg(1) as u64), arg(1), expr.span)?,
            // Like a stale handle, finishing what does not run changes nothing.
            Builtin::Finish => {
                let outcome = if arg(0) == i64::from(status::SUCCESS) { Outcome::Success } else { Outcome::Failure };
                self.crowd.finish_parts(self.agent, |part| parts.contains(&part), outcome);
            }
            Builtin::Stop => _ = self.crowd.stop(self.agent),
            _ => {
                if let Some(Target::Message(message)) = target {
                    _ = self.crowd.send_by_name(self.agent, &self.analysis.program[*message].name);
                }
            }
        }
        Ok(0)
    }
}
