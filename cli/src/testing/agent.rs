//! The one agent of a test, and the functions that drive it and ask about it.
//!
//! It runs twice over. The plain build, which games ship, runs on the chosen engine; a traced twin tells how often
//! each node ran, and why. They must agree.

use std::collections::VecDeque;
use std::time::Duration;

use ramus::{AgentId, Crowd, Entity, Event, Outcome, RingRecorder, Status, Value};
use ramus_compiler::builtins::Builtin;
use ramus_compiler::hir::{self, Expr, Place, Target};
use ramus_compiler::plan::tree::{InstanceId, Part};
use ramus_compiler::source::shorten;
use ramus_compiler::{Analysis, Subject, never_ends};
use ramus_grammar::Span;
use ramus_runtime::abi::status;
use ramus_runtime::crowd::set_at;
use ramus_runtime::schema::{PartId, PartKind};

use super::counts::{Counts, count};
use super::{Build, Failed};
use crate::events::worth_reading;
use crate::stand_in::StandIn;

/// A test that wants more ticks than this is taken for a mistake.
const MAX_TICKS: u64 = 10_000_000;
const EVENTS_SHOWN: usize = 12;
const EVENTS_RECORDED: usize = 100_000;

type Result<T = ()> = std::result::Result<T, Box<Failed>>;

pub struct Agent<'b, 'a> {
    pub analysis: &'a Analysis,
    pub build: &'b Build<'a>,
    /// For each part of the tree.
    pub counts: Vec<Counts>,
    /// Logged since the last `logged`.
    pub lines: Vec<String>,
    pub now: i64,
    pub recording: Option<RingRecorder>,
    plain: Crowd,
    traced: Crowd,
    id: AgentId,
    ticks: u64,
    recent: VecDeque<Event>,
}

impl<'b, 'a> Agent<'b, 'a> {
    pub fn new(
        analysis: &'a Analysis,
        build: &'b Build<'a>,
        index: usize,
        record: bool,
    ) -> crate::console::Result<Self> {
        let (program, tree) = (&analysis.program, &build.plan.tree);
        let is_shared = matches!(build.subject, Subject::Tests(_));
        let args = program[tree.root].params.iter().zip(&program.tests[index].args).filter(|_| is_shared);
        let args = args.filter_map(|(&param, arg)| Some((&*program[param].decl.name, arg.constant()?.clone())));
        let args: Vec<_> = args.collect();
        let (mut plain, mut traced) =
            (Crowd::from_image(build.shipped.clone())?, Crowd::from_image(build.interpreted.clone())?);
        let [id, _] = [plain.spawn(Entity(0), &args)?, traced.spawn(Entity(0), &args)?];
        let mut agent = Self {
            analysis,
            build,
            counts: vec![Counts::default(); tree.parts.len()],
            lines: Vec::new(),
            now: 0,
            recording: record.then(|| RingRecorder::new(EVENTS_RECORDED)),
            plain,
            traced,
            id,
            ticks: 0,
            recent: VecDeque::new(),
        };
        program.test_number.filter(|_| is_shared).inspect(|&key| agent.set(key, &Value::Int(index as i32)));
        agent.traced.trace(id, true)?;
        Ok(agent)
    }

    fn both(&mut self, act: impl Fn(&mut Crowd, AgentId)) {
        [&mut self.plain, &mut self.traced].into_iter().for_each(|crowd| act(crowd, self.id));
    }

    fn index(&self, key: hir::KeyId) -> u32 {
        let index = self.build.plan.tree.key(Place::Key(key), InstanceId(0));
        index.expect("a test sees only its tree's keys and its own variables")
    }

    pub fn get(&self, key: hir::KeyId) -> Value {
        self.plain.get_at(self.id, self.index(key)).unwrap_or(Value::None)
    }

    pub fn set(&mut self, key: hir::KeyId, value: &Value) {
        let index = self.index(key);
        self.both(|crowd, id| _ = set_at(crowd, id, index, value));
    }

    pub fn last_events(&mut self) -> Vec<String> {
        self.take_events();
        let records: Vec<_> = self.recent.iter().map(Event::record).collect();
        let lines: Vec<String> =
            worth_reading(&records).map(|record| record.describe(self.traced.schema()).to_string()).collect();
        lines[lines.len().saturating_sub(EVENTS_SHOWN)..].to_vec()
    }

    fn take_events(&mut self) {
        let events = self.traced.take_events();
        self.recording.iter_mut().for_each(|recording| recording.record(&events));
        for event in events {
            count(&mut self.counts, &event.record().what, &self.build.plan.tree);
            self.recent.push_back(event);
        }
        self.recent.drain(..self.recent.len().saturating_sub(8 * EVENTS_SHOWN));
    }

    fn run_ticks(&mut self, count: u64, dt: i64, span: Span) -> Result {
        self.ticks = self.ticks.saturating_add(count);
        if self.ticks > MAX_TICKS {
            return Err(Failed::at(span, "a test may run 10,000,000 ticks at most; give it a longer `dt`"));
        }
        let [mut host, mut twins] = [(); 2].map(|()| StandIn::default());
        for _ in 0..count {
            self.plain.tick(&mut host, Duration::from_nanos(dt as u64));
            self.traced.tick(&mut twins, Duration::from_nanos(dt as u64));
            self.now = self.now.saturating_add(dt);
            self.take_events();
            if let Some(error) = host.missing_mock(self.analysis, self.build.subject) {
                return Err(Failed::from_error(&error, span));
            }
        }
        let state =
            |crowd: &Crowd| format!("{:?}", (crowd.keys(self.id), crowd.active_parts(self.id), crowd.result(self.id)));
        if host.lines != twins.lines || state(&self.plain) != state(&self.traced) {
            return Err(Failed::at(span, "the tree ran differently when it was traced; this is a bug in Ramus"));
        }
        self.lines.append(&mut host.lines);
        Ok(())
    }

    /// The nodes that a name or a label means.
    fn parts(&self, target: Option<&Target>) -> Vec<PartId> {
        let schema = self.plain.schema();
        let nodes = (0..).map(PartId).zip(&schema.parts).filter(|(_, part)| match target {
            Some(Target::Named(name)) if *name == schema.tree => part.parent.is_none(),
            Some(Target::Named(name)) => {
                part.name == shorten(name) && matches!(part.kind, PartKind::Task | PartKind::Call)
            }
            Some(Target::Label(label)) => part.label == Some(shorten(label)),
            Some(Target::Message(_)) | None => false,
        });
        nodes.map(|(id, _)| id).collect()
    }

    fn active(&self, parts: &[PartId]) -> impl Iterator<Item = PartId> {
        self.plain.active_parts(self.id).unwrap_or_default().into_iter().filter(|part| parts.contains(part))
    }

    /// Like a stale handle, finishing what does not run changes nothing.
    fn finish(&mut self, parts: &[PartId], outcome: Outcome, span: Span) -> Result {
        let tree = &self.build.plan.tree;
        for part in self.active(parts) {
            let Part::Node(node) = tree.parts[part.0 as usize].1 else { continue };
            if never_ends(tree.program, &tree[node].source.kind) {
                let title = self.plain.schema().part(part).title();
                let mut failed = Failed::at(span, format!("{title} never ends, and a game cannot finish it"));
                failed.places.push((tree[node].source.head.span, "only an abort ends this".into()));
                failed
                    .notes
                    .push("help: a game finishes `extern` tasks; a script's task returns its own result".into());
                return Err(failed);
            }
        }
        self.both(|crowd, id| _ = crowd.finish_parts(id, |part| parts.contains(&part), outcome));
        Ok(())
    }

    /// Calls one of the functions that only tests have, but for `logged`.
    pub fn call(&mut self, builtin: Builtin, target: Option<&Target>, args: &[Value], call: &Expr) -> Result<Value> {
        let parts = self.parts(target);
        let sum = |count: fn(&Counts) -> u32| {
            Value::Int(parts.iter().map(|part| count(&self.counts[part.0 as usize])).fold(0, u32::wrapping_add) as i32)
        };
        match (builtin, args, target) {
            (Builtin::Started, ..) => return Ok(sum(|counts| counts.started)),
            (Builtin::Aborted, ..) => return Ok(sum(|counts| counts.aborted)),
            (Builtin::Active, ..) => return Ok(Value::Bool(self.active(&parts).next().is_some())),
            (Builtin::Result, ..) => {
                let result = self.plain.result(self.id).ok().flatten();
                return Ok(Value::Int(result.map_or(status::RUNNING, |outcome| Status::from(outcome) as i32)));
            }
            (Builtin::Tick, [_, Value::Duration(..0)], _) => {
                return Err(Failed::at(call.args[1].span, "time cannot run backwards"));
            }
            (Builtin::Advance, [_, Value::Duration(..1)], _) => {
                return Err(Failed::at(call.args[1].span, "with this `dt` the time would never pass"));
            }
            (Builtin::Tick, &[Value::Int(count), Value::Duration(dt)], _) => {
                self.run_ticks(count.max(0) as u64, dt, call.span)?
            }
            (Builtin::Advance, &[Value::Duration(time), Value::Duration(dt)], _) => {
                self.run_ticks((time.max(0) as u64).div_ceil(dt as u64), dt, call.span)?
            }
            (Builtin::Finish, [Value::Int(status::SUCCESS)], _) => self.finish(&parts, Outcome::Success, call.span)?,
            (Builtin::Finish, ..) => self.finish(&parts, Outcome::Failure, call.span)?,
            (Builtin::Stop, ..) => self.both(|crowd, id| _ = crowd.stop(id)),
            (Builtin::Restart, &[Value::Bool(reset)], _) => self.both(|crowd, id| _ = crowd.restart(id, reset)),
            (Builtin::Send, _, Some(&Target::Message(message))) => {
                let name = &self.analysis.program[message].decl.name;
                let fields = args.iter().filter_map(|payload| {
                    if let Value::Struct(payload) = payload { Some(payload.fields()) } else { None }
                });
                let args: Vec<_> = fields.flatten().map(|(name, value)| (name, value.clone())).collect();
                self.both(|crowd, id| _ = crowd.send_with(id, name, &args));
            }
            _ => unreachable!("the checker has passed a wrong call of {builtin:?}"),
        }
        Ok(Value::None)
    }
}
