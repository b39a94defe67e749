//! `ramus run`

use std::collections::VecDeque;
use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum};
use ramus::{AgentId, Debugger, Event, Mail, Population, Recorder};
use ramus_compiler::render::render;
use ramus_compiler::{Analysis, Subject};
use ramus_runtime::schema::{Role, Schema};
use ramus_runtime::trace::{Line, Occurrence};
use ramus_runtime::value::Value;

use crate::cast::{Cast, MAX_AGENTS, counted};
use crate::console::{Console, DIM, Failure, GREEN, Result, YELLOW, paint};
use crate::live::{self, Address};
use crate::moves::{Message, Write, time, timed_message};
use crate::output::Inputs;
use crate::script::{self, EngineName, TreeChoice};
use crate::stand_in::StandIn;
use crate::{disk, events};

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    choice: TreeChoice,
    /// How many ticks to run
    #[arg(long, value_name = "N", default_value_t = 50)]
    ticks: u64,
    /// The length of a tick
    #[arg(long, value_name = "TIME", default_value = "100ms", value_parser = time)]
    dt: Duration,
    /// How many agents to run; agent n's `self` is entity n, from 0
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_AGENTS)))]
    agents: u32,
    /// Run one agent of this tree, or N. Repeat it for several trees: their agents are numbered in that order, and are
    /// one squad
    #[arg(long, value_name = "TREE[=N]", value_parser = counted, conflicts_with_all = ["tree", "agents"])]
    spawn: Vec<(String, u32)>,
    /// The seed of the random numbers
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Write a key, or give an argument of the tree: at the start, or once the clock has reached TIME. WHO is
    /// an agent's number or a tree; without it, every agent that has the key
    #[arg(long, value_name = "[WHO:]KEY=VALUE[@TIME]")]
    set: Vec<String>,
    /// Send a message, such as `Ping` or `Hit(damage: 30)`: at the start, or once the clock has reached TIME. WHO is
    /// as for --set
    #[arg(long, value_name = "[WHO:]MESSAGE[@TIME]", value_parser = timed_message)]
    send: Vec<(Duration, String)>,
    #[arg(long, default_value = "jit")]
    engine: EngineName,
    #[arg(long, default_value = "human")]
    format: Format,
    /// Also write a recording, for `ramus view`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Run without end, and watch and steer it in a web page, as `ramus attach` does with a game
    #[arg(long, conflicts_with_all = ["ticks", "format", "record"])]
    live: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    /// What started, ended and was aborted, and why
    Human,
    /// Only `TICK TEXT` for each `log` call
    Log,
    /// One event a line
    Json,
}

/// In bytes.
const MAX_MEMORY: u64 = 4 << 30;

/// The agents, ready to run, and what the game will do to them.
struct Stage<'a> {
    analysis: &'a Analysis,
    cast: Cast,
    population: Population,
    /// By number.
    agents: Vec<AgentId>,
    writes: VecDeque<Write>,
    messages: VecDeque<Message>,
    host: StandIn,
}

impl Stage<'_> {
    fn clock(&self) -> Duration {
        self.population.crowds()[0].clock()
    }

    fn tick(&mut self, dt: Duration) -> Result {
        let (clock, population, agents) = (self.clock(), &mut self.population, &self.agents);
        let those = |numbers: &Range<u32>| agents[numbers.start as usize..numbers.end as usize].iter().copied();
        while let Some(write) = self.writes.pop_front_if(|write| write.time <= clock) {
            those(&write.agents).try_for_each(|agent| population.set_by_name(agent, &write.key, &write.value))?;
        }
        while let Some(message) = self.messages.pop_front_if(|message| message.time <= clock) {
            let args = message.args();
            those(&message.agents).try_for_each(|agent| population.send_with(agent, &message.name, &args))?;
        }
        population.tick(&mut self.host, dt);
        Ok(())
    }

    /// Fails once a function without a mock has been called.
    fn check_mocks(&self, console: &mut Console) -> Result {
        let subject = self.host.caller().map(|caller| Subject::Mocked(self.cast.groups[caller.crowd()].tree));
        let Some(error) = subject.and_then(|subject| self.host.missing_mock(self.analysis, subject)) else {
            return Ok(());
        };
        console.say(render(&self.analysis.files, &error, console.colour_err).trim_end());
        Err(Failure::Scripts)
    }
}

impl Run {
    pub fn run(mut self, console: &mut Console) -> Result {
        self.send.sort_by_key(|(time, _)| *time);
        let analysis = script::load(&self.choice.file, console)?;
        let named = self.spawn.iter().map(|(tree, count)| Ok((self.choice.find(Some(tree), &analysis)?, *count)));
        let trees = match self.spawn.is_empty() {
            true => vec![(self.choice.choose(&analysis)?, self.agents)],
            false => named.collect::<Result<_>>()?,
        };
        let cast = Cast::new(&analysis, &trees, self.engine.into())?;
        let mut writes = Vec::new();
        for text in &self.set {
            let parsed = Write::parse(text, &analysis, &cast);
            writes.extend(parsed.map_err(|problem| Failure::Call(format!("--set {text}: {problem}")))?);
        }
        writes.sort_by_key(|write| write.time);
        let messages = self.send.iter().map(|(time, text)| Message::parse(text, *time, &analysis, &cast));
        let messages = messages.collect::<Result<_>>()?;
        self.check_memory(&cast)?;
        let output = self.record.as_deref().map(|path| Inputs::of(&analysis.files).output(path)).transpose()?;
        let (mut population, agents) = cast.spawn(self.seed, |schema, number| arguments(&writes, schema, number))?;
        agents.iter().try_for_each(|&agent| population.trace(agent, self.is_traced()))?;
        let (writes, host) = (writes.into(), StandIn::default());
        let stage = Stage { analysis: &analysis, cast, population, agents, writes, messages, host };
        if self.live {
            return self.play_live(stage, console);
        }
        let Some(output) = output else { return self.play(stage, &mut |_| Ok(()), console) };
        let unwritable = |error| disk::unwritable(output.path(), &error);
        let draft = output.stream().map_err(unwritable)?;
        let mut recorder = Recorder::new(draft.file());
        match self.play(stage, &mut |events| recorder.record(events).map_err(unwritable), console) {
            // The way to a missing mock is worth keeping.
            result @ (Ok(()) | Err(Failure::Scripts)) => draft.finish().map_err(unwritable).and(result),
            failed @ Err(Failure::Call(_) | Failure::Reported) => failed,
        }
    }

    fn play(&self, mut stage: Stage, record: &mut dyn FnMut(&[Event]) -> Result, console: &mut Console) -> Result {
        record(&stage.population.take_events())?;
        for tick in 1..=self.ticks {
            stage.tick(self.dt)?;
            let events = stage.population.take_events();
            record(&events)?;
            for line in stage.host.lines.drain(..).filter(|_| self.format == Format::Log) {
                console.line(format!("{tick} {line}"));
            }
            stage.check_mocks(console)?;
            let Stage { cast, population, agents, .. } = &stage;
            self.print_events(&events, cast, population, console);
            population.mail().for_each(|mail| self.print_mail(mail, (tick, stage.clock()), cast, console));
            let in_vain = console.is_closed() && self.record.is_none();
            let has_ended =
                |&agent: &AgentId| matches!(population.crowd(agent).and_then(|crowd| crowd.result(agent)), Ok(Some(_)));
            if in_vain || agents.iter().all(has_ended) {
                break;
            }
        }
        Ok(())
    }

    /// Time passes only while a page is open, and each finds the run paused.
    fn play_live(&self, mut stage: Stage, console: &mut Console) -> Result {
        let debugger = Debugger::listen_paused(0).map_err(|error| Failure::Call(error.to_string()))?;
        let _server = live::serve(Address::parse(debugger.address()).map_err(Failure::Call)?, console)?;
        loop {
            if debugger.is_attached() {
                stage.tick(self.dt)?;
                stage.host.lines.clear();
                stage.check_mocks(console)?;
            }
            std::thread::sleep(self.dt.clamp(Duration::from_millis(1), Duration::from_millis(100)));
        }
    }

    fn is_traced(&self) -> bool {
        !self.live && (self.format != Format::Log || self.record.is_some())
    }

    /// Refuses more agents than there is likely to be room for, with their events of one tick.
    fn check_memory(&self, cast: &Cast) -> Result {
        // Measured: what a crowd keeps beside an agent's block, and an event with its texts and its recorded line.
        const SLOT: usize = 64;
        const EVENT: usize = 200;
        // A search seldom meets more.
        const PARTS_MET: usize = 16;
        let mut room = MAX_MEMORY;
        for group in &cast.groups {
            let (schema, count) = (group.schema(), group.numbers.len() as u64);
            let events = 2 + self.set.len().min(schema.keys.len()) + schema.parts.len().min(PARTS_MET);
            let trace = events * EVENT + schema.keys.len() * size_of::<Value>();
            let each = (schema.state.len() + SLOT + if self.is_traced() { trace } else { 0 }) as u64;
            let (tree, most) = (&schema.tree, room / each);
            if count > most {
                let option = if self.spawn.is_empty() { "--agents ".into() } else { format!("--spawn {tree}=") };
                let hint = if self.is_traced() { ", or more with --format log and no --record" } else { "" };
                return Err(Failure::Call(format!(
                    "{option}{count} would take more than {} GiB of memory; `{tree}` can have up to {most}{hint}",
                    MAX_MEMORY >> 30,
                )));
            }
            room -= count * each;
        }
        Ok(())
    }

    fn print_mail(&self, mail: Mail, (tick, clock): (u64, Duration), cast: &Cast, console: &mut Console) {
        let (time, sender) = (clock.as_nanos().try_into().unwrap_or(i64::MAX), mail.from().0);
        let reason = format!("for the game, as entity({}) is no agent", mail.to().0);
        let line = Line { time, verb: "mail", subject: mail.to_string(), reason };
        match self.format {
            Format::Human => console.line(paint(format!("{}{line}", cast.margin(sender)), "0", console.colour_out)),
            Format::Log => {}
            Format::Json => console.line(events::mail_json(mail, tick, &line, cast.who(sender))),
        }
    }

    fn print_events(&self, events: &[Event], cast: &Cast, population: &Population, console: &mut Console) {
        let records: Vec<_> = events.iter().map(Event::record).collect();
        let about = |agent| {
            let crowd = population.crowd(agent).expect("no agent is ever removed");
            (crowd.entity(agent).map_or(0, |entity| entity.0), crowd.schema())
        };
        match self.format {
            Format::Human => {}
            Format::Log => return,
            Format::Json => {
                return records.iter().for_each(|record| {
                    let (number, schema) = about(record.agent);
                    console.line(events::json(schema, record, cast.who(number)));
                });
            }
        }
        for record in events::worth_reading(&records) {
            let (number, schema) = about(record.agent);
            let agent = cast.margin(number);
            let style = match record.what {
                Occurrence::Start(..) => GREEN,
                Occurrence::Abort(..) | Occurrence::Request(_) => YELLOW,
                Occurrence::Service(..) | Occurrence::Block(_) | Occurrence::Bypass(_) => DIM,
                Occurrence::Begin { .. }
                | Occurrence::Enter(_)
                | Occurrence::Close(..)
                | Occurrence::Skip(_)
                | Occurrence::Finish { .. }
                | Occurrence::Aborted(_)
                | Occurrence::Fruitless(_)
                | Occurrence::Write(_)
                | Occurrence::Message { .. }
                | Occurrence::Sent(..)
                | Occurrence::Lost(..)
                | Occurrence::Choice { .. }
                | Occurrence::Held { .. }
                | Occurrence::Log(_)
                | Occurrence::Full(_)
                | Occurrence::PassEnd(_)
                | Occurrence::Stop { .. }
                | Occurrence::Remove
                | Occurrence::Fault => "0",
            };
            console.line(paint(format!("{agent}{}", record.describe(schema)), style, console.colour_out));
        }
    }
}

/// The arguments that `--set` gives the tree of an agent.
fn arguments<'a>(writes: &'a [Write], schema: &Schema, agent: u32) -> Vec<(&'a str, Value)> {
    let is_parameter = |name: &str| schema.key(name).is_some_and(|key| schema.keys[key as usize].role != Role::Key);
    let first = writes.iter().filter(|write| write.time.is_zero() && write.agents.contains(&agent));
    first.filter(|write| is_parameter(&write.key)).map(|write| (&*write.key, write.value.clone())).collect()
}
