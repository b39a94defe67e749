//! Turns the signals of traced code into records with reasons.

use std::collections::HashMap;

use super::{Change, Occurrence, Reason, Record, Request, RequestKind};
use crate::abi::{GAME, Signal, shared};
use crate::ids::AgentId;
use crate::outcome::Outcome;
use crate::place::Width;
use crate::schema::{Hook, PartId, Schema};
use crate::state::{Memory, Read};
use crate::value::{Bits, Codec, Entity};

/// A signal, with what had to be read from the state at that moment.
pub(crate) enum Report {
    Signal(Signal, PartId, i32),
    Write {
        key: u32,
        bits: Bits,
        part: i32,
        other: Option<Entity>,
    },
    /// The game finished a task, or without an outcome completed its abort.
    Finished {
        part: PartId,
        outcome: Option<Outcome>,
    },
    Message(u32),
    Log(String),
    Remove,
    Fault,
}

pub(crate) struct StampedReport {
    pub agent: AgentId,
    pub tick: u64,
    pub time: i64,
    pub report: Report,
}

impl Report {
    pub fn read(signal: Signal, first: i32, second: i32, schema: &Schema, state: Memory, shared: Memory) -> Report {
        match signal {
            Signal::Write | Signal::SharedWrite => {
                let key = &schema.keys[second as usize];
                let bits = key.ty.load(if key.shared { shared } else { state }, key.offset);
                let (mut part, mut other) = (first, None);
                if signal == Signal::SharedWrite {
                    part = shared.load(key.offset - shared::PART, Width::I32) as i32;
                    other = (part != GAME).then(|| Entity(shared.load(key.offset - shared::ENTITY, Width::I64)));
                }
                Report::Write { key: second as u32, bits, part, other }
            }
            Signal::Finish | Signal::Abort | Signal::Aborted => {
                let lane = &schema.lanes[first as usize];
                Report::Signal(signal, lane.node_at(state, lane.leaf).unwrap_or(&lane.nodes[0]).part, second)
            }
            _ => Report::Signal(signal, PartId(first as u32), second),
        }
    }
}

#[derive(Default)]
pub(crate) struct Tracer {
    pub records: Vec<Record>,
    agents: HashMap<AgentId, History>,
}

/// What the reasons of one agent are made from. Writes are numbered as they happen.
#[derive(Default)]
struct History {
    count: u64,
    writes: HashMap<u32, (u64, Change)>,
    /// The count at each observer's last evaluation.
    looked: HashMap<PartId, u64>,
    /// What had changed for the observer that a step last looked at.
    changes: Vec<Change>,
    /// Why tasks are aborted now.
    reason: Option<Reason>,
}

impl Tracer {
    pub fn forget(&mut self, agent: AgentId) {
        self.agents.remove(&agent);
    }

    pub fn take(&mut self, StampedReport { agent, tick, time, report }: StampedReport, schema: &Schema, codec: &Codec) {
        let history = self.agents.entry(agent).or_default();
        let what = match report {
            Report::Signal(signal, part, detail) => history.signal(signal, part, detail, schema),
            Report::Write { key, bits, part, other } => {
                let value = codec.decode(schema.keys[key as usize].ty, bits);
                let writer = ((part as usize) < schema.parts.len()).then_some(PartId(part as u32));
                let change = Change { key, value, writer, other };
                history.count += 1;
                history.writes.insert(key, (history.count, change.clone()));
                Some(Occurrence::Write(change))
            }
            Report::Finished { part, outcome: Some(outcome) } => {
                Some(Occurrence::Finish { task: part, outcome, by_game: true })
            }
            Report::Finished { part, outcome: None } => Some(Occurrence::Aborted(part)),
            Report::Message(message) => Some(Occurrence::Message(message)),
            Report::Log(line) => Some(Occurrence::Log(line)),
            Report::Remove => {
                history.reason = Some(Reason::Remove);
                Some(Occurrence::Remove)
            }
            Report::Fault => Some(Occurrence::Fault),
        };
        self.records.extend(what.map(|what| Record { agent, tick, time, what }));
    }
}

impl History {
    fn signal(&mut self, signal: Signal, part: PartId, detail: i32, schema: &Schema) -> Option<Occurrence> {
        let outcome = Outcome::of(detail);
        Some(match signal {
            Signal::Enter => Occurrence::Enter(part),
            Signal::Close => Occurrence::Close(part, Some(outcome)),
            Signal::Drop => Occurrence::Close(part, None),
            Signal::Start => Occurrence::Start(part),
            Signal::Skip => Occurrence::Skip(part),
            Signal::Finish => Occurrence::Finish { task: part, outcome, by_game: false },
            Signal::Abort => Occurrence::Abort(part, self.reason.clone().unwrap_or(Reason::Stop)),
            Signal::Aborted => Occurrence::Aborted(part),
            Signal::Block => Occurrence::Block(part),
            Signal::Leave => self.accept(RequestKind::Leave, part),
            Signal::Restart => self.accept(RequestKind::Restart, part),
            Signal::Takeover => self.accept(RequestKind::Takeover, part),
            Signal::Fruitless => Occurrence::Fruitless(self.request(RequestKind::Takeover, part)),
            Signal::ServiceEnter => Occurrence::Service(part, Hook::Enter),
            Signal::ServiceTick => Occurrence::Service(part, Hook::Tick),
            Signal::ServiceExit => Occurrence::Service(part, Hook::Exit),
            Signal::PassEnd => Occurrence::PassEnd(outcome),
            // A stopping agent says so in every step that it waits.
            Signal::Stop => {
                return (self.reason.replace(Reason::Stop) != Some(Reason::Stop)).then_some(Occurrence::Stop);
            }
            Signal::Decide => {
                self.reason = Some(Reason::Decided(part, outcome));
                return None;
            }
            Signal::Test => {
                self.looked.insert(part, self.count);
                return None;
            }
            Signal::Look => {
                let since = self.looked.insert(part, self.count).unwrap_or(0);
                let writes = schema.part(part).reads.iter().filter_map(|key| self.writes.get(key));
                let mut writes: Vec<_> = writes.filter(|(count, _)| *count > since).collect();
                writes.sort_by_key(|(count, _)| count);
                self.changes = writes.into_iter().map(|(_, change)| change.clone()).collect();
                return None;
            }
            Signal::Write | Signal::SharedWrite => return None,
        })
    }

    fn request(&mut self, kind: RequestKind, observer: PartId) -> Request {
        Request { kind, observer, changes: std::mem::take(&mut self.changes) }
    }

    fn accept(&mut self, kind: RequestKind, observer: PartId) -> Occurrence {
        let request = self.request(kind, observer);
        self.reason = Some(Reason::Request(request.clone()));
        Occurrence::Request(request)
    }
}
