//! `ramus run`

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, ValueEnum};
use ramus::{Event, Recorder};
use ramus_compiler::diagnostics::closest;
use ramus_compiler::render::render;
use ramus_compiler::{Analysis, Subject};
use ramus_runtime::crowd::Crowd;
use ramus_runtime::schema::{Role, Schema};
use ramus_runtime::trace::Occurrence;
use ramus_runtime::value::{Base, Entity, Value, spell};

use crate::console::{Console, DIM, Failure, GREEN, Result, YELLOW, paint, printable};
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
    /// Send a message: at the start, or once the clock has reached TIME
    #[arg(long, value_name = "MESSAGE[@TIME]", value_parser = letter)]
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

struct Write {
    key: String,
    value: Value,
    time: Duration,
}

impl Run {
    pub fn run(mut self, console: &mut Console) -> Result {
        self.send.sort_by_key(|(time, _)| *time);
        let analysis = script::load(&self.choice.file, console)?;
        let subject = Subject::Mocked(self.choice.choose(&analysis)?);
        let mut crowd = script::crowd(&analysis, subject, self.engine.into())?.with_seed(self.seed);
        let writes = self.set.iter().map(|text| {
            Write::parse(text, crowd.schema()).map_err(|problem| Failure::Call(format!("--set {text}: {problem}")))
        });
        let mut writes = writes.collect::<Result<Vec<_>>>()?;
        writes.sort_by_key(|write| write.time);
        let agents = self.spawn(&mut crowd, &writes)?;
        let mut record = self.recorder()?;
        record(&crowd.take_events())?;

        let (mut host, mut writes, mut clock) = (StandIn::default(), writes.iter().peekable(), Duration::ZERO);
        let mut letters = self.send.iter().peekable();
        for tick in 1..=self.ticks {
            while let Some(write) = writes.next_if(|write| write.time <= clock) {
                agents.iter().try_for_each(|&agent| crowd.set_by_name(agent, &write.key, &write.value))?;
            }
            while let Some((_, message)) = letters.next_if(|(time, _)| *time <= clock) {
                agents.iter().try_for_each(|&agent| crowd.send_by_name(agent, message))?;
            }
            crowd.tick(&mut host, self.dt);
            clock = clock.saturating_add(self.dt);
            let events = crowd.take_events();
            record(&events)?;
            for line in host.lines.drain(..).filter(|_| self.format == Format::Log) {
                console.line(format!("{tick} {line}"));
            }
            if let Some(error) = host.missing_mock(&analysis) {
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

    fn spawn(&self, crowd: &mut Crowd, writes: &[Write]) -> Result<Vec<ramus_runtime::ids::AgentId>> {
        let schema = crowd.schema();
        let is_parameter = |name: &str| schema.key(name).is_some_and(|key| schema.keys[key as usize].role != Role::Key);
        let args = writes.iter().filter(|write| write.time.is_zero() && is_parameter(&write.key));
        let args: Vec<_> = args.map(|write| (&*write.key, write.value.clone())).collect();
        let spawn = |number: u32| {
            let agent = crowd
                .spawn(Entity(number.into()), &args)
                .map_err(|error| Failure::Call(format!("{error}; give it with --set")))?;
            crowd.trace(agent, self.format != Format::Log || self.record.is_some())?;
            Ok(agent)
        };
        (0..self.agents).map(spawn).collect()
    }

    /// Gives what writes events to the recording, if one is wanted.
    fn recorder(&self) -> Result<impl FnMut(&[Event]) -> Result> {
        let path = self.record.as_deref().map(|path| disk::not_the_input(path, &self.choice.file)).transpose()?;
        let create = |path| File::create(path).map_err(|error| disk::unwritable(path, &error));
        let mut recorder = path.map(create).transpose()?.map(Recorder::new).zip(path);
        Ok(move |events: &[Event]| match &mut recorder {
            Some((recorder, path)) => recorder.record(events).map_err(|error| disk::unwritable(path, &error)),
            None => Ok(()),
        })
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
                Occurrence::Start(_) => GREEN,
                Occurrence::Abort(..) | Occurrence::Request(_) => YELLOW,
                Occurrence::Service(..) | Occurrence::Block(_) => DIM,
                _ => "0",
            };
            console.line(paint(format!("{agent}{}", record.describe(schema)), style, console.colour_out));
        }
    }
}

/// Reads a value as the language does. `declarations` gives it the enums that it needs.
fn constant(declarations: &str, ty: &str, text: &str) -> Option<Value> {
    let script = format!("{declarations}\nconst VALUE: {ty} = ({text}\n)");
    let analysis = Analysis::without_lints(&[("value", script)][..], Path::new("value"))
        .ok()
        .filter(|analysis| !analysis.has_errors())?;
    let [constant] = &analysis.program.consts[..] else { return None };
    Some(analysis.program.codec.decode(constant.ty.stored(), constant.value))
}

fn time(text: &str) -> std::result::Result<Duration, String> {
    match constant("", "duration", text) {
        Some(Value::Duration(nanos @ 0..)) => Ok(Duration::from_nanos(nanos as u64)),
        _ => Err(format!("`{}` is not a time, such as 100ms, 0.5s or 2min", printable(text))),
    }
}

fn letter(text: &str) -> std::result::Result<(Duration, String), String> {
    let (message, when) = text.split_once('@').unwrap_or((text, "0s"));
    Ok((time(when)?, message.into()))
}

impl Write {
    fn parse(text: &str, schema: &Schema) -> std::result::Result<Self, String> {
        let (key, rest) = text.split_once('=').ok_or("write it as KEY=VALUE, or KEY=VALUE@TIME")?;
        let (key, rest) = (key.trim(), rest.trim());
        let Some(ty) = schema.key(key).map(|index| schema.keys[index as usize].ty) else {
            let guess = closest(key, schema.keys.iter().map(|key| &*key.name))
                .map(|(meant, _)| format!("; did you mean `{meant}`?"));
            return Err(format!("`{}` has no key `{key}`{}", schema.tree, guess.unwrap_or_default()));
        };
        let (value, time) = match rest.rsplit_once('@').filter(|_| !rest.ends_with('"')) {
            Some((value, when)) => (value.trim(), time(when)?),
            None => (rest, Duration::ZERO),
        };
        let spelling = spell(&schema.enums, ty);
        let parsed = match ty.base {
            _ if value == "none" && ty.optional => Some(Value::None),
            Base::Entity => {
                let number = value.strip_prefix("entity(").and_then(|rest| rest.strip_suffix(')')).unwrap_or(value);
                number.parse().ok().map(|number| Value::Entity(Entity(number)))
            }
            Base::Name if !value.starts_with('"') => Some(Value::Name(value.into())),
            Base::Enum(id) => constant(&schema.enums[id as usize].declaration(), &spelling, value),
            _ => constant("", &spelling, value),
        };
        let value = parsed.ok_or_else(|| format!("`{value}` is not a value of the key's type, `{spelling}`"))?;
        Ok(Self { key: key.into(), value, time })
    }
}
