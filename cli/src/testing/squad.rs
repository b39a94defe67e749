//! The agents of a test, and the functions that drive them and ask about them.
//!
//! They run twice over. The plain build, which games ship, runs on the chosen engine; a traced twin tells how often
//! each node ran, and why. They must agree.

use std::time::Duration;

use ramus::{Call, Context, Crowd, DynamicHost, Entity, Outcome, Population, RingRecorder, SquadId, Status, Value};
use ramus_compiler::builtins::Builtin;
use ramus_compiler::hir::{self, Expr, LocalKind, Target, Test};
use ramus_compiler::plan::tree::Part;
use ramus_compiler::{Analysis, Subject, never_ends};
use ramus_grammar::Span;
use ramus_runtime::abi::status;
use ramus_runtime::crowd::set_at;
use ramus_runtime::schema::PartId;
use ramus_runtime::trace::Party;

use super::agent::Agent;
use super::{Build, Failed};
use crate::stand_in::StandIn;

/// A test that wants more ticks than this is taken for a mistake.
const MAX_TICKS: u64 = 10_000_000;
const EVENTS_RECORDED: usize = 100_000;

type Result<T = ()> = std::result::Result<T, Box<Failed>>;

pub struct Squad<'b, 'a> {
    pub analysis: &'a Analysis,
    pub test: &'a Test,
    /// Those added so far, by their numbers, which are their entities. Each has a crowd of its own.
    pub agents: Vec<Agent<'b, 'a>>,
    pub now: i64,
    pub recording: Option<RingRecorder>,
    /// For each agent, added or not.
    builds: Vec<&'b Build<'a>>,
    targets: Vec<&'a Target>,
    /// The plain one, and the traced one.
    twins: [(Population, SquadId); 2],
    ticks: u64,
}

/// The game of each agent.
struct StandIns(Vec<StandIn>);

impl DynamicHost for StandIns {
    fn function(&mut self, call: &Call) {
        self.0[call.entity().0 as usize].function(call);
    }

    fn log(&mut self, cx: &Context, line: &str) {
        self.0[cx.entity().0 as usize].log(cx, line);
    }
}

impl<'b, 'a> Squad<'b, 'a> {
    /// With the own agent of the test with this index. `targets` are all that the test asks about.
    pub fn new(
        analysis: &'a Analysis,
        index: usize,
        builds: Vec<&'b Build<'a>>,
        targets: Vec<&'a Target>,
        record: bool,
    ) -> std::result::Result<Self, ramus::Error> {
        let (program, test) = (&analysis.program, &analysis.program.tests[index]);
        let twins = [(); 2].map(|()| {
            let mut population = Population::new();
            let squad = population.add_squad();
            (population, squad)
        });
        let recording = record.then(|| RingRecorder::new(EVENTS_RECORDED));
        let mut squad =
            Self { analysis, test, agents: Vec::new(), now: 0, recording, builds, targets, twins, ticks: 0 };
        let is_shared = matches!(squad.builds[0].subject, Subject::Tests(_));
        let args: Vec<Value> = test.args.iter().filter(|_| is_shared).filter_map(Expr::constant).cloned().collect();
        squad.spawn(&args)?;
        program.test_number.filter(|_| is_shared).and_then(|key| squad.set(0, key, &Value::Int(index as i32)));
        Ok(squad)
    }

    /// Adds the next agent. `args` are for the parameters of its tree that are not `out`.
    pub fn spawn(&mut self, args: &[Value]) -> std::result::Result<(), ramus::Error> {
        let (program, number) = (&self.analysis.program, self.agents.len());
        let (build, entity) = (self.builds[number], Entity(number as u64));
        let tree = &program[build.plan.tree.root];
        let params = tree.params.iter().map(|&param| &program[param]).filter(|param| param.kind != LocalKind::Out);
        let args: Vec<_> = params.map(|param| &*param.decl.name).zip(args.iter().cloned()).collect();
        let add = |(population, squad): &mut (Population, SquadId), image| {
            population.add(Crowd::<ramus::Dynamic>::from_image(std::sync::Arc::clone(image))?)?;
            let id = population.spawn(&tree.decl.name, entity, &args)?;
            population.join(id, *squad).map(|()| id)
        };
        let [id, _] = [add(&mut self.twins[0], &build.shipped)?, add(&mut self.twins[1], &build.interpreted)?];
        self.agents.push(Agent::new(build, id, self.now, &self.targets));
        self.twins[1].0.trace(id, true)
    }

    /// The plain crowd of an agent.
    pub fn crowd(&self, agent: usize) -> &Crowd {
        &self.twins[0].0.crowds()[agent]
    }

    fn both<T>(&mut self, act: impl Fn(&mut Population) -> T) {
        self.twins.iter_mut().for_each(|(population, _)| _ = act(population));
    }

    /// `None` if the agent has no such key.
    pub fn get(&self, agent: usize, key: hir::KeyId) -> Option<Value> {
        self.crowd(agent).get_at(self.agents[agent].id, self.agents[agent].index(key)?).ok()
    }

    pub fn set(&mut self, agent: usize, key: hir::KeyId, value: &Value) -> Option<()> {
        let (id, index) = (self.agents[agent].id, self.agents[agent].index(key)?);
        self.both(|population| population.with_crowd(agent, |crowd| set_at(crowd, id, index, value)));
        Some(())
    }

    pub fn take_events(&mut self) {
        let events = self.twins[1].0.take_events();
        self.recording.iter_mut().for_each(|recording| recording.record(&events));
        for event in events {
            self.agents
                .iter_mut()
                .filter(|agent| agent.id == event.agent())
                .for_each(|agent| agent.note(event.record()));
        }
    }

    fn run_ticks(&mut self, count: u64, dt: i64, span: Span) -> Result {
        self.ticks = self.ticks.saturating_add(count);
        if self.ticks > MAX_TICKS {
            return Err(Failed::at(span, "a test may run 10,000,000 ticks at most; give it a longer `dt`"));
        }
        let mut hosts = [(); 2].map(|()| StandIns(self.agents.iter().map(|_| StandIn::default()).collect()));
        for _ in 0..count {
            for ((population, _), host) in self.twins.iter_mut().zip(&mut hosts) {
                population.tick(host, Duration::from_nanos(dt as u64));
            }
            self.now = self.now.saturating_add(dt);
            self.take_events();
            let mut games = hosts[0].0.iter().zip(&self.agents);
            if let Some(error) = games.find_map(|(game, agent)| game.missing_mock(self.analysis, agent.build.subject)) {
                return Err(Failed::from_error(&error, span));
            }
        }
        for (number, agent) in self.agents.iter_mut().enumerate() {
            let [plain, traced] = [0, 1].map(|twin| {
                let (crowd, id) = (&self.twins[twin].0.crowds()[number], agent.id);
                format!("{:?}", (crowd.keys(id), crowd.active_parts(id), crowd.result(id)))
            });
            if plain != traced || hosts[0].0[number].lines != hosts[1].0[number].lines {
                return Err(Failed::at(span, "the tree ran differently when it was traced; this is a bug in Ramus"));
            }
            agent.lines.append(&mut hosts[0].0[number].lines);
        }
        Ok(())
    }

    /// Like a stale handle, finishing what does not run changes nothing.
    fn finish(&mut self, agent: usize, parts: &[PartId], outcome: Outcome, span: Span) -> Result {
        let Agent { build, id, .. } = self.agents[agent];
        let tree = &build.plan.tree;
        for &part in parts {
            let Part::Node(node) = tree.parts[part.0 as usize].1 else { continue };
            if never_ends(tree.program, &tree[node].source.kind) {
                let title = build.shipped.schema().part(part).title();
                let mut failed = Failed::at(span, format!("{title} never ends, and a game cannot finish it"));
                failed.places.push((tree[node].source.head.span, "only an abort ends this".into()));
                failed
                    .notes
                    .push("help: a game finishes `extern` tasks; a script's task returns its own result".into());
                return Err(failed);
            }
        }
        self.both(|population| {
            population.with_crowd(agent, |crowd| crowd.finish_parts(id, |part| parts.contains(&part), outcome))
        });
        Ok(())
    }

    /// Calls, for the agent with this number, one of the functions that only tests have, but for `logged`.
    pub fn call(
        &mut self,
        number: usize,
        builtin: Builtin,
        target: Option<&Target>,
        args: &[Value],
        call: &Expr,
    ) -> Result<Value> {
        let (agent, crowd) = (&self.agents[number], self.crowd(number));
        if let Some(target @ Target::Index(index)) = target
            && agent.parts(target).is_empty()
        {
            return Err(Failed::at(call.span, format!("no node has the index {index}; `ramus tree` shows them")));
        }
        let (id, asked) = (agent.id, target.map(|target| agent.asked(target, args)));
        let active = || -> Vec<PartId> {
            let parts = crowd.active_parts(id).unwrap_or_default().into_iter();
            parts.filter(|&part| asked.as_ref().is_some_and(|asked| agent.is_asked(asked, part))).collect()
        };
        match (builtin, args, &asked) {
            (Builtin::Started, _, Some(asked)) => return Ok(agent.count(asked, |counts| counts.started)),
            (Builtin::Aborted, _, Some(asked)) => return Ok(agent.count(asked, |counts| counts.aborted)),
            (Builtin::Sent, _, Some(asked)) if let Some(Target::Sent { message, params, to_squad }) = target => {
                let to = match args.get(params.len()) {
                    Some(&Value::Entity(entity)) => Some(Party::Entity(entity)),
                    _ => to_squad.then_some(Party::Squad),
                };
                return Ok(agent.count_sent(*message, asked, to, Entity(number as u64)));
            }
            (Builtin::Active, ..) => return Ok(Value::Bool(!active().is_empty())),
            (Builtin::Result, ..) => {
                let result = crowd.result(id).ok().flatten();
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
            (Builtin::Finish, [.., result], _) => {
                let outcome = if *result == Value::Int(status::SUCCESS) { Outcome::Success } else { Outcome::Failure };
                self.finish(number, &active(), outcome, call.span)?
            }
            (Builtin::Draws, [first], _) => {
                _ = self.analysis.program.draw_number.and_then(|key| self.set(0, key, first))
            }
            (Builtin::Stop, ..) => self.both(|population| population.stop(id)),
            (Builtin::Restart, &[Value::Bool(reset)], _) => self.both(|population| population.restart(id, reset)),
            (Builtin::Send, ..) if let Some(&Target::Message(message)) = target => {
                let name = &self.analysis.program[message].decl.name;
                let fields = args.iter().filter_map(|payload| {
                    if let Value::Struct(payload) = payload { Some(payload.fields()) } else { None }
                });
                let args: Vec<_> = fields.flatten().map(|(name, value)| (name, value.clone())).collect();
                self.both(|population| population.send_with(id, name, &args));
            }
            _ => unreachable!("the checker has passed a wrong call of {builtin:?}"),
        }
        Ok(Value::None)
    }
}
