//! From the runtime's trees and records to the lines of a recording.

use std::collections::HashMap;
use std::sync::Arc;

use ramus_runtime::schema::{Hook, Part, PartKind, Schema};
use ramus_runtime::trace::{Change, Letter, Loss, Occurrence, Party, Reason, Record, Request, RequestKind, Worths};

use super::agents::Agent;
use super::format::{self, Type};
use crate::{Outcome, Value};

/// The last text that a recording has for each file.
pub type Texts = HashMap<Arc<str>, Arc<str>>;

pub fn tree(schema: &Schema, texts: &mut Texts) -> format::Tree {
    let keys = schema.keys.iter().map(|key| format::Key {
        name: key.name.clone(),
        ty: schema.types.spell(key.ty),
        shared: key.shared,
    });
    let sources = schema.sources.iter().map(|(file, text)| format::Source {
        file: file.to_string(),
        text: (texts.insert(file.clone(), text.clone()).as_ref() != Some(text)).then(|| text.to_string()),
    });
    format::Tree {
        name: schema.tree.clone(),
        keys: keys.collect(),
        parts: schema.parts.iter().map(part).collect(),
        sources: sources.collect(),
        searches: true,
    }
}

fn part(part: &Part) -> format::Part {
    format::Part {
        index: part.index.clone(),
        kind: match part.kind {
            PartKind::Composite => format::PartKind::Composite,
            PartKind::Task => format::PartKind::Task,
            PartKind::Call => format::PartKind::Call,
            PartKind::Decorator => format::PartKind::Decorator,
            PartKind::Service => format::PartKind::Service,
        },
        name: part.name.clone(),
        args: part.args.clone(),
        subject: part.subject.clone(),
        label: part.label.clone(),
        parent: part.parent.map(|parent| parent.0),
        observer: part.observer,
        polled: part.polled,
        reads: part.reads.clone(),
        needs: part.needs.clone(),
        file: part.file.to_string(),
        line: part.line,
        column: part.column,
    }
}

fn line(ty: Type, agent: &Agent) -> format::Event {
    format::Event { ty, agent: agent.number, tick: agent.tick, time: agent.time as u64, ..Default::default() }
}

pub fn active(agent: &Agent) -> Vec<u32> {
    agent.active.iter().map(|node| node.0).collect()
}

pub fn begin(agent: &Agent, tree: u32, restarted: bool) -> format::Event {
    format::Event {
        cause: restarted.then(|| "restart".into()),
        tree: Some(tree),
        entity: agent.entity.map(|entity| Value::Entity(entity).spelt()),
        keys: Some(agent.keys.iter().map(|value| value.as_ref().map(Value::spelt)).collect()),
        active: Some(active(agent)),
        ..line(Type::Begin, agent)
    }
}

/// `agent` has followed the event.
pub fn event(agent: &Agent, Record { what, trail, .. }: &Record) -> format::Event {
    let schema = agent.image.schema();
    let plain = |ty| format::Event {
        part: what.part(schema).map(|part| part.0),
        reached: trail.reached.iter().map(|node| node.0).collect(),
        toward: trail.toward.map(|node| node.0),
        trial: trail.trial,
        slow: trail.slow,
        ..line(ty, agent)
    };
    let caused = |ty, cause: &str| format::Event { cause: Some(cause.into()), ..plain(ty) };
    let with_text = |ty, text: &str| format::Event { text: Some(text.into()), ..plain(ty) };
    let mail = |ty, letter: &Letter, party| format::Event {
        cause: (party == Party::Itself).then(|| "self".into()),
        party: match party {
            Party::Game | Party::Itself => None,
            Party::Squad => Some("squad".into()),
            Party::Entity(entity) => Some(Value::Entity(entity).spelt()),
        },
        ..with_text(ty, &letter.text(schema))
    };
    let result = |outcome: Outcome| Some(if outcome == Outcome::Success { "success" } else { "failure" }.into());
    let requested = |line, request: &Request| format::Event {
        by: Some(request.observer.0),
        writes: request.changes.iter().map(write).collect(),
        worths: spelt(&request.worths),
        steady: !request.turned,
        overrides: request.overrides.map(|(leaf, _)| leaf.0),
        result: request.overrides.and_then(|(_, outcome)| result(outcome)),
        ..line
    };
    let kind = |request: &Request| match request.kind {
        RequestKind::Leave => (Type::Leave, "leave"),
        RequestKind::Restart => (Type::Restart, "restart"),
        RequestKind::Takeover => (Type::Takeover, "takeover"),
    };
    match *what {
        Occurrence::Begin { .. } => unreachable!("a beginning is written from the agent"),
        Occurrence::Enter(_) => plain(Type::Enter),
        Occurrence::Close(_, outcome) => format::Event { result: outcome.and_then(result), ..plain(Type::Close) },
        Occurrence::Start(_, ref args) => {
            let args =
                args.iter().map(|(name, value)| format::Argument { name: name.to_string(), value: value.spelt() });
            format::Event { args: args.collect(), ..plain(Type::Start) }
        }
        Occurrence::Skip(_) => plain(Type::Skip),
        Occurrence::Finish { outcome, by_game, .. } => {
            format::Event { result: result(outcome), cause: by_game.then(|| "game".into()), ..plain(Type::Finish) }
        }
        Occurrence::Abort(_, Reason::Request(ref request)) => requested(caused(Type::Abort, kind(request).1), request),
        Occurrence::Abort(_, Reason::Decided(parallel, outcome)) => {
            format::Event { by: Some(parallel.0), result: result(outcome), ..caused(Type::Abort, "decided") }
        }
        Occurrence::Abort(_, Reason::Stop) => caused(Type::Abort, "stop"),
        Occurrence::Abort(_, Reason::Remove) => caused(Type::Abort, "remove"),
        Occurrence::Aborted(_) => plain(Type::Aborted),
        Occurrence::Block(decorator) => format::Event { by: Some(decorator.0), ..plain(Type::Blocked) },
        Occurrence::Bypass(part) => format::Event {
            by: (schema.part(part).kind == PartKind::Decorator).then_some(part.0),
            ..plain(Type::Bypass)
        },
        Occurrence::Request(ref request) => requested(plain(kind(request).0), request),
        Occurrence::Fruitless(ref request) => requested(plain(Type::Declined), request),
        Occurrence::Service(_, Hook::Enter) => caused(Type::Service, "enter"),
        Occurrence::Service(_, Hook::Exit) => caused(Type::Service, "exit"),
        Occurrence::Service(..) => caused(Type::Service, "tick"),
        Occurrence::Write(ref change) => format::Event { writes: vec![write(change)], ..plain(Type::Write) },
        Occurrence::Choice { chosen, ref worths, .. } => {
            format::Event { by: chosen.map(|child| child.0), worths: spelt(worths), ..plain(Type::Choose) }
        }
        Occurrence::Held { observer, .. } => format::Event { by: Some(observer.0), ..plain(Type::Hold) },
        Occurrence::Message { ref letter, from, taken } => {
            format::Event { ignored: !taken, ..mail(Type::Message, letter, from) }
        }
        Occurrence::Sent(ref letter, to) => mail(Type::Send, letter, to),
        Occurrence::Lost(ref letter, to, loss) => {
            let cause = Some(if loss == Loss::Full { "full" } else { "misfit" }.into());
            format::Event { cause, ..mail(Type::Lost, letter, Party::Entity(to)) }
        }
        Occurrence::Full(push) => with_text(Type::Full, &schema.pushes[push as usize].list),
        Occurrence::Log(ref text) => with_text(Type::Log, text),
        Occurrence::PassEnd(outcome) => format::Event { result: result(outcome), ..plain(Type::End) },
        Occurrence::Stop { restarts } => {
            format::Event { cause: restarts.then(|| "restart".into()), ..plain(Type::Stop) }
        }
        Occurrence::Remove => plain(Type::Remove),
        Occurrence::Fault => plain(Type::Fault),
    }
}

fn spelt(worths: &Worths) -> Vec<format::Worth> {
    worths.iter().map(|&(child, worth)| format::Worth { part: child.0, value: Value::Float(worth).spelt() }).collect()
}

fn write(change: &Change) -> format::Write {
    format::Write {
        key: change.key,
        value: change.value.spelt(),
        by: change.writer.map(|part| part.0),
        entity: change.other.map(|entity| Value::Entity(entity).spelt()),
        stranger: change.stranger.clone(),
    }
}
