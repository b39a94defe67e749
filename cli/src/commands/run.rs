//! `ramus run`

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum};
use ramus::{AgentId, Event, Recorder};
use ramus_compiler::render::render;
use ramus_compiler::{Analysis, Subject};
use ramus_runtime::crowd::Crowd;
use ramus_runtime::schema::{Role, Schema};
use ramus_runtime::trace::Occurrence;
use ramus_runtime::value::{Entity, Value};

use crate::console::{Console, DIM, Failure, GREEN, Result, YELLOW, paint};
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
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=10_000_000))]
    agents: u32,
    /// The seed of the random numbers
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Write a key, or give an argument of the tree: at the start, or once the clock has reached TIME
    #[arg(long, value_name = "KEY=VALUE[@TIME]")]
    set: Vec<String>,
    /// Send a message, such as `Ping` or `Hit(damage: 30)`: at the start, or once the clock has reached TIME
    #[arg(long, value_name = "MESSAGE[@TIME]", value_parser = timed_message)]
    send: Vec<(Duration, String)>,
    #[arg(long, default_value = "jit")]
    engine: EngineName,
    #[arg(long, default_value = "human")]
    format: Format,
    /// Also write a recording, for `ramus view`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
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

impl Run {
    pub fn run(mut self, console: &mut Console) -> Result {
        self.send.sort_by_key(|(time, _)| *time);
        let analysis = script::load(&self.choice.file, console)?;
        let subject = Subject::Mocked(self.choice.choose(&analysis)?);
        let mut crowd = script::crowd(&analysis, subject, self.engine.into())?.with_seed(self.seed);
        let writes = self.set.iter().map(|text| {
            Write::parse(text, &analysis, crowd.schema())
                .map_err(|problem| Failure::Call(format!("--set {text}: {problem}")))
        });
        let mut writes = writes.collect::<Result<Vec<_>>>()?;
        writes.sort_by_key(|write| write.time);
        let messages = self.send.iter().map(|(time, text)| Message::parse(text, *time, &analysis, crowd.schema()));
        let messages = messages.collect::<Result<Vec<_>>>()?;
        let moves = (&writes[..], &messages[..]);
        self.check_memory(crowd.schema())?;
        let output = self.record.as_deref().map(|path| Inputs::of(&analysis.files).output(path)).transpose()?;
        let agents = self.spawn(&mut crowd, &writes)?;
        let Some(output) = output else {
            return self.play((&analysis, subject), &mut crowd, &agents, moves, &mut |_| Ok(()), console);
        };
        let unwritable = |error| disk::unwritable(output.path(), &error);
        let draft = output.stream().map_err(unwritable)?;
        let mut recorder = Recorder::new(draft.file());
        let mut record = |events: &[Event]| recorder.record(events).map_err(unwritable);
        match self.play((&analysis, subject), &mut crowd, &agents, moves, &mut record, console) {
            // The way to a missing mock is worth keeping.
            result @ (Ok(()) | Err(Failure::Scripts)) => draft.finish().map_err(unwritable).and(result),
            failed @ Err(Failure::Call(_) | Failure::Reported) => failed,
        }
    }

    fn play(
        &self,
        (analysis, subject): (&Analysis, Subject),
        crowd: &mut Crowd,
        agents: &[AgentId],
        (writes, messages): (&[Write], &[Message]),
        record: &mut dyn FnMut(&[Event]) -> Result,
        console: &mut Console,
    ) -> Result {
        record(&crowd.take_events())?;
        let (mut host, mut writes, mut clock) = (StandIn::default(), writes.iter().peekable(), Duration::ZERO);
        let mut messages = messages.iter().peekable();
        for tick in 1..=self.ticks {
            while let Some(write) = writes.next_if(|write| write.time <= clock) {
                agents.iter().try_for_each(|&agent| crowd.set_by_name(agent, &write.key, &write.value))?;
            }
            while let Some(message) = messages.next_if(|message| message.time <= clock) {
                let args = message.args();
                agents.iter().try_for_each(|&agent| crowd.send_with(agent, &message.name, &args))?;
            }
            crowd.tick(&mut host, self.dt);
            clock = clock.saturating_add(self.dt);
            let events = crowd.take_events();
            record(&events)?;
            for line in host.lines.drain(..).filter(|_| self.format == Format::Log) {
                console.line(format!("{tick} {line}"));
            }
            if let Some(error) = host.missing_mock(analysis, subject) {
                console.say(render(&analysis.files, &error, console.colour_err).trim_end());
                return Err(Failure::Scripts);
            }
            self.print_events(&events, crowd.schema(), console);
            let in_vain = console.is_closed() && self.record.is_none();
            if in_vain || agents.iter().all(|&agent| matches!(crowd.result(agent), Ok(Some(_)))) {
                break;
            }
        }
        Ok(())
    }

    fn spawn(&self, crowd: &mut Crowd, writes: &[Write]) -> Result<Vec<AgentId>> {
        let schema = crowd.schema();
        let is_parameter = |name: &str| schema.key(name).is_some_and(|key| schema.keys[key as usize].role != Role::Key);
        let args = writes.iter().filter(|write| write.time.is_zero() && is_parameter(&write.key));
        let args: Vec<_> = args.map(|write| (&*write.key, write.value.clone())).collect();
        let spawn = |number: u32| {
            let agent = crowd
                .spawn(Entity(number.into()), &args)
                .map_err(|error| Failure::Call(format!("{error}; give it with --set")))?;
            crowd.trace(agent, self.is_traced())?;
            Ok(agent)
        };
        (0..self.agents).map(spawn).collect()
    }

    fn is_traced(&self) -> bool {
        self.format != Format::Log || self.record.is_some()
    }

    /// Refuses more agents than there is likely to be room for, with their events of one tick.
    fn check_memory(&self, schema: &Schema) -> Result {
        // Measured: what a crowd keeps beside an agent's block, and an event with its texts and its recorded line.
        const SLOT: usize = 64;
        const EVENT: usize = 200;
        // A search seldom meets more.
        const PARTS_MET: usize = 16;
        let events = 2 + self.set.len().min(schema.keys.len()) + schema.parts.len().min(PARTS_MET);
        let trace = events * EVENT + schema.keys.len() * size_of::<Value>();
        let most = MAX_MEMORY / (schema.state.len() + SLOT + if self.is_traced() { trace } else { 0 }) as u64;
        if u64::from(self.agents) <= most {
            return Ok(());
        }
        let hint = if self.is_traced() { ", or more with --format log and no --record" } else { "" };
        Err(Failure::Call(format!(
            "--agents {} would take more than {} GiB of memory; `{}` can have up to {most}{hint}",
            self.agents,
            MAX_MEMORY >> 30,
            schema.tree
        )))
    }

    fn print_events(&self, events: &[Event], schema: &Schema, console: &mut Console) {
        let records: Vec<_> = events.iter().map(Event::record).collect();
        match self.format {
            Format::Human => {}
            Format::Log => return,
            Format::Json => return records.iter().for_each(|record| console.line(events::json(schema, record))),
        }
        for record in events::worth_reading(&records) {
            let agent = if self.agents > 1 { format!("agent {:<3}", record.agent.slot()) } else { String::new() };
            let style = match record.what {
                Occurrence::Start(..) => GREEN,
                Occurrence::Abort(..) | Occurrence::Request(_) => YELLOW,
                Occurrence::Service(..) | Occurrence::Block(_) => DIM,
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
