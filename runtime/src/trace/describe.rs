//! Records in words.

use std::fmt;

use super::{Change, Letter, Loss, MAILBOX, Occurrence, Party, Reason, Record, Request, RequestKind, Worths};
use crate::schema::{Hook, Part, PartId, PartKind, Push, Schema, Trigger};
use crate::value::Value;

/// A record as one line of a trace: when, what happened, to what, and why.
pub struct Line {
    pub time: i64,
    pub verb: &'static str,
    pub subject: String,
    pub reason: String,
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let digits = if self.time % 10_000_000 == 0 { 2 } else { 3 };
        let time = format!("{:.digits$}s", self.time as f64 / 1e9);
        let line = format!("{time:>7}  {:<8} {:<27} {}", self.verb, self.subject, self.reason);
        // A logged line or a label cannot break out of its line, or command the terminal.
        line.trim_end()
            .chars()
            .try_for_each(|c| if c.is_control() { write!(f, "{}", c.escape_default()) } else { write!(f, "{c}") })
    }
}

impl Occurrence {
    /// The node or attachment that it is about.
    pub fn part(&self, schema: &Schema) -> Option<PartId> {
        match *self {
            Occurrence::Enter(part)
            | Occurrence::Close(part, _)
            | Occurrence::Start(part, _)
            | Occurrence::Skip(part)
            | Occurrence::Finish { task: part, .. }
            | Occurrence::Abort(part, _)
            | Occurrence::Aborted(part)
            | Occurrence::Choice { composite: part, .. }
            | Occurrence::Service(part, _) => Some(part),
            Occurrence::Held { holder, .. } => Some(holder),
            Occurrence::Bypass(empty) if schema.part(empty).kind == PartKind::Composite => Some(empty),
            Occurrence::Block(observer)
            | Occurrence::Bypass(observer)
            | Occurrence::Request(Request { observer, .. })
            | Occurrence::Fruitless(Request { observer, .. }) => schema.part(observer).parent,
            _ => None,
        }
    }

    pub fn verb(&self) -> &'static str {
        match self {
            Occurrence::Begin { .. } => "begin",
            Occurrence::Enter(_) => "enter",
            Occurrence::Close(..) => "close",
            Occurrence::Start(..) => "start",
            Occurrence::Skip(_) => "skip",
            Occurrence::Finish { .. } => "finish",
            Occurrence::Abort(..) => "abort",
            Occurrence::Aborted(_) => "aborted",
            Occurrence::Block(_) => "blocked",
            Occurrence::Bypass(_) => "bypass",
            Occurrence::Request(Request { kind: RequestKind::Leave, .. }) => "leave",
            Occurrence::Request(Request { kind: RequestKind::Restart, .. }) => "restart",
            Occurrence::Request(Request { kind: RequestKind::Takeover, .. }) => "takeover",
            Occurrence::Fruitless(_) => "declined",
            Occurrence::Service(..) => "service",
            Occurrence::Write(_) => "write",
            Occurrence::Full(_) => "full",
            Occurrence::Choice { .. } => "choose",
            Occurrence::Held { .. } => "hold",
            Occurrence::Message { .. } => "message",
            Occurrence::Sent(..) => "send",
            Occurrence::Lost(..) => "lost",
            Occurrence::Log(_) => "log",
            Occurrence::PassEnd(_) => "end",
            Occurrence::Stop { .. } => "stop",
            Occurrence::Remove => "remove",
            Occurrence::Fault => "fault",
        }
    }
}

impl Record {
    pub fn describe(&self, schema: &Schema) -> Line {
        let mut subject = self.what.part(schema).map(|part| schema.part(part).title()).unwrap_or_default();
        let reason = match &self.what {
            Occurrence::Enter(_) | Occurrence::Remove => String::new(),
            Occurrence::Start(_, args) => {
                args.iter().map(|(name, value)| format!("{name}: {}", value.spelt())).collect::<Vec<_>>().join(", ")
            }
            Occurrence::Stop { restarts } => if *restarts { "to restart" } else { "" }.into(),
            Occurrence::Choice { composite, chosen, worths } => {
                let measure = if schema.part(*composite).name == "utility_selector" { "score" } else { "weight" };
                match *chosen {
                    Some(child) => {
                        format!("{} {}", schema.part(child).title(), compare(child, measure, worths, schema))
                    }
                    None => format!("nothing, as no {measure} is above 0: {}", list_worths(worths.iter(), schema)),
                }
            }
            Occurrence::Held { observer, .. } => format!("keeps {} waiting", schema.part(*observer).title()),
            Occurrence::Close(_, Some(outcome)) | Occurrence::Finish { outcome, by_game: false, .. } => {
                outcome.to_string()
            }
            Occurrence::Begin { entity, restarted, .. } => {
                subject.clone_from(&schema.tree);
                if *restarted { "after a restart".into() } else { format!("for entity({})", entity.0) }
            }
            Occurrence::Close(_, None) => "interrupted".into(),
            Occurrence::Finish { outcome, .. } => format!("{outcome}, from the game"),
            Occurrence::Skip(task) => {
                format!("fails without starting: {} is none", schema.part(*task).needs.join(" or "))
            }
            Occurrence::Abort(_, reason) => reason.describe(schema),
            Occurrence::Aborted(_) => "its abort is complete".into(),
            Occurrence::Block(decorator) => {
                let part = schema.part(*decorator);
                match part.trigger {
                    Some(Trigger::Cooldown) => format!("{} of {} has not run out", part.title(), part.subject),
                    Some(Trigger::Message) => format!("{} waits for {}", part.title(), message_name(part)),
                    Some(Trigger::Token) => format!("{} finds no token free in {}", part.title(), part.subject),
                    Some(Trigger::Condition | Trigger::TimeLimit | Trigger::Scores) | None => {
                        format!("{} is false: {}", part.title(), part.subject)
                    }
                }
            }
            Occurrence::Bypass(part) => match schema.part(*part) {
                Part { kind: PartKind::Composite, .. } => "it is empty".into(),
                repeater => format!("{} has no run to make: {}", repeater.title(), repeater.args),
            },
            Occurrence::Request(request) => request.describe(schema),
            Occurrence::Fruitless(request) => format!("nothing in it can run, though {}", request.describe(schema)),
            Occurrence::Service(_, Hook::Enter) => "starts".into(),
            Occurrence::Service(_, Hook::Exit) => "stops".into(),
            Occurrence::Service(..) => "ticks".into(),
            Occurrence::Write(change) => {
                subject = change.assignment(schema);
                format!("by {}", change.author(schema))
            }
            Occurrence::Full(push) => {
                let Push { list, capacity, line } = &schema.pushes[*push as usize];
                subject.clone_from(list);
                format!("the push in line {line} changes nothing: the list holds {capacity} at most")
            }
            Occurrence::Message { letter, from, taken } => {
                subject = letter.text(schema);
                format!("from {from}{}", if *taken { "" } else { "; nothing took it" })
            }
            Occurrence::Sent(letter, to) => {
                subject = letter.text(schema);
                format!("to {to}")
            }
            Occurrence::Lost(letter, to, loss) => {
                subject = letter.text(schema);
                match loss {
                    Loss::Full => format!("{MAILBOX} messages already wait for entity({})", to.0),
                    Loss::Misfit => format!("the script of entity({}) gives it other parameters", to.0),
                }
            }
            Occurrence::Log(line) => {
                subject.clone_from(line);
                String::new()
            }
            Occurrence::PassEnd(outcome) => {
                subject.clone_from(&schema.tree);
                format!("the pass ends in {outcome}")
            }
            Occurrence::Fault => "a hook panicked".into(),
        };
        Line { time: self.time, verb: self.what.verb(), subject, reason }
    }
}

impl Reason {
    pub fn describe(&self, schema: &Schema) -> String {
        match self {
            Reason::Request(request) => request.describe(schema),
            Reason::Decided(parallel, outcome) => format!("{} was decided: {outcome}", schema.part(*parallel).title()),
            Reason::Stop => "the agent is stopping".into(),
            Reason::Remove => "the agent is being removed or reloaded".into(),
        }
    }
}

impl Request {
    fn describe(&self, schema: &Schema) -> String {
        let part = schema.part(self.observer);
        let deed = match part.trigger {
            Some(Trigger::Condition) => self.describe_condition(part, schema),
            Some(Trigger::Message) => format!("{} got {}", part.title(), message_name(part)),
            Some(Trigger::Token) => {
                format!("{} found a token free in {}{}", part.title(), part.subject, self.cause(part, schema))
            }
            Some(Trigger::Scores) | None => {
                let child = part.parent.unwrap_or(self.observer);
                let selector = schema.part(schema.part(child).parent.unwrap_or(child));
                let (scores, cause) = (compare(child, "score", &self.worths, schema), self.cause(selector, schema));
                format!("{} passed the margin {scores}{cause}", schema.part(child).title())
            }
            Some(Trigger::Cooldown | Trigger::TimeLimit) => format!("{} of {} ran out", part.title(), part.subject),
        };
        match self.overrides {
            Some((leaf, outcome)) => format!("{deed}, which overrides the {outcome} of {}", schema.part(leaf).title()),
            None => deed,
        }
    }

    fn describe_condition(&self, part: &Part, schema: &Schema) -> String {
        let event = match self.kind {
            RequestKind::Leave => "turned false",
            RequestKind::Restart => "saw a new value",
            RequestKind::Takeover if self.turned => "turned true",
            RequestKind::Takeover => "is true",
        };
        format!("{} {event}: {}{}", part.title(), part.subject, self.cause(part, schema))
    }

    /// The writes behind what an observer saw.
    fn cause(&self, part: &Part, schema: &Schema) -> String {
        let changes =
            self.changes.iter().map(|change| format!("{} wrote {}", change.author(schema), change.assignment(schema)));
        match changes.collect::<Vec<_>>().join(", and ") {
            changes if !changes.is_empty() => format!(", as {changes}"),
            _ if part.polled => ", when it was polled".into(),
            _ => ", by a write before the trace began".into(),
        }
    }
}

/// `Hit`, of `@on(Hit(by: out attacker))`.
fn message_name(on: &Part) -> &str {
    on.subject.split('(').next().unwrap_or_default().trim_end()
}

/// `with score 0.8, against Fight [3] with 0.4`.
fn compare(child: PartId, measure: &str, worths: &Worths, schema: &Schema) -> String {
    let own = worths.iter().find(|&&(other, _)| other == child).map_or(0.0, |&(_, worth)| worth);
    let others = list_worths(worths.iter().filter(|&&(other, _)| other != child), schema);
    format!("with {measure} {}{}{others}", Value::Float(own), if others.is_empty() { "" } else { ", against " })
}

fn list_worths<'a>(worths: impl Iterator<Item = &'a (PartId, f32)>, schema: &Schema) -> String {
    let each = worths.map(|&(child, worth)| format!("{} with {}", schema.part(child).title(), Value::Float(worth)));
    each.collect::<Vec<_>>().join(" and ")
}

impl Letter {
    /// `Ping`, or `Hit(by: entity(7), damage: 30)`.
    pub fn text(&self, schema: &Schema) -> String {
        self.args.as_ref().map_or_else(|| schema.messages[self.message as usize].clone(), Value::spelt)
    }
}

impl Change {
    fn assignment(&self, schema: &Schema) -> String {
        format!("{} = {}", schema.keys[self.key as usize].name, self.value.spelt())
    }

    pub fn author(&self, schema: &Schema) -> String {
        match (self.writer.map(|part| schema.part(part).title()).or_else(|| self.stranger.clone()), self.other) {
            (None, _) => "the game".into(),
            (Some(title), None) => title,
            (Some(title), Some(entity)) => format!("{title} of entity({})", entity.0),
        }
    }
}

impl fmt::Display for Party {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Party::Game => f.write_str("the game"),
            Party::Itself => f.write_str("itself"),
            Party::Squad => f.write_str("its squad"),
            Party::Entity(entity) => write!(f, "entity({})", entity.0),
        }
    }
}
