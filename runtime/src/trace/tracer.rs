//! Turns the signals of traced code into records with reasons.

use std::collections::{HashMap, HashSet};
use std::mem::take;

use super::news::{Board, News};
use super::{Arguments, Change, Letter, Loss, Occurrence, Party, Reason, Record, Request, RequestKind, Trail, Worths};
use crate::abi::{Signal, status};
use crate::ids::AgentId;
use crate::outcome::Outcome;
use crate::place::Width;
use crate::schema::{Hook, Key, PartId, Schema};
use crate::state::{Memory, Read, Source};
use crate::value::{Codec, Entity, Value};

/// A signal, with what had to be read from the state at that moment.
pub(crate) enum Report {
    Signal(Signal, PartId, i32),
    Start(PartId, Arguments),
    /// An observer leaves its branch. A leaf there may have just given a result, which then counts for nothing (4.5).
    Leave(PartId, Option<(PartId, Outcome)>),
    Write(Change),
    /// An agent, traced or not, has changed a key of its squad.
    News(News),
    /// The game finished a task, or without an outcome completed its abort.
    Finished {
        part: PartId,
        outcome: Option<Outcome>,
    },
    Message(Letter, Party),
    Sent(Letter, Party),
    Lost(Letter, Entity, Loss),
    Renewed {
        entity: Entity,
        keys: Vec<Value>,
    },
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
    /// From the data of a [`Signal::Start`].
    pub fn start(data: Memory, schema: &Schema, codec: &Codec) -> Report {
        let task = PartId(data.load(0, Width::I32) as u32);
        let shown = &schema.part(task).shown;
        let values = Source::new(data, 4, codec).each(shown.iter().map(|&(_, ty)| ty));
        Report::Start(
            task,
            shown.iter().zip(values).map(|((name, _), (ty, at))| (name.clone(), at.value(ty))).collect(),
        )
    }

    pub fn read(
        signal: Signal,
        first: i32,
        second: i32,
        schema: &Schema,
        codec: &Codec,
        [state, shared]: [Memory; 2],
    ) -> Report {
        match signal {
            Signal::Write => {
                let block = if schema.keys[second as usize].shared { shared } else { state };
                Report::Write(Change::read((schema, codec), block, second as u32, first))
            }
            Signal::Finish | Signal::Abort | Signal::Aborted => {
                let lane = &schema.lanes[first as usize];
                Report::Signal(signal, lane.node_at(state, lane.leaf).unwrap_or(&lane.nodes[0]).part, second)
            }
            Signal::Leave => {
                let lane = &schema.lanes[second as usize];
                let result = state.load(lane.status, Width::U8) as i32;
                // Once a request waits, that result has been overridden already.
                let is_first = state.read(lane.request) == 0;
                let finished = lane.node_at(state, lane.leaf).filter(|_| is_first && result & status::DONE != 0);
                Report::Leave(PartId(first as u32), finished.map(|leaf| (leaf.part, Outcome::of(result))))
            }
            _ => Report::Signal(signal, PartId(first as u32), second),
        }
    }
}

impl Change {
    /// A key as it now is in its block. `part` wrote it, or the [game](crate::abi::GAME).
    pub(crate) fn read((schema, codec): (&Schema, &Codec), block: impl Read, key: u32, part: i32) -> Self {
        let Key { offset, ty, .. } = schema.keys[key as usize];
        let writer = ((part as usize) < schema.parts.len()).then_some(PartId(part as u32));
        Self { key, value: Source::new(block, offset, codec).value(ty), writer, stranger: None, other: None }
    }
}

#[derive(Default)]
pub(crate) struct Tracer {
    pub records: Vec<Record>,
    pub board: Board,
    agents: HashMap<AgentId, History>,
}

/// What the reasons of one agent are made from. Writes are numbered as they happen.
#[derive(Default)]
struct History {
    count: u64,
    /// How far it has read the board.
    heard: u64,
    writes: HashMap<u32, (u64, Change)>,
    /// The count at each observer's last evaluation, and whether it was really false then.
    looked: HashMap<PartId, (u64, bool)>,
    /// What had changed for the observer that a step last looked at, and whether that one had been false.
    changes: Vec<Change>,
    was_false: bool,
    /// How many records there were when its latest trial began.
    look_began: usize,
    /// What each composite found when it last weighed its children.
    worths: HashMap<PartId, Worths>,
    /// The observers that are known to wait for a hold.
    held: HashSet<PartId>,
    /// The observers whose takeover has found nothing to run since a task last started.
    declined: HashSet<PartId>,
    /// Why tasks are aborted now.
    reason: Option<Reason>,
    /// Where a search has gone that no record tells of yet.
    trail: Trail,
}

impl Tracer {
    pub fn forget(&mut self, agent: AgentId) {
        self.agents.remove(&agent);
    }

    /// Records the writes to its squad's keys that an agent has not been told of.
    pub fn tell(&mut self, agent: AgentId, squad: u32, (tick, time): (u64, i64), schema: &Schema) {
        for change in self.board.unheard(agent, squad, &mut self.agents.entry(agent).or_default().heard) {
            self.take(StampedReport { agent, tick, time, report: Report::Write(change) }, schema);
        }
    }

    pub fn take(&mut self, StampedReport { agent, tick, time, report }: StampedReport, schema: &Schema) {
        if let Report::News(news) = report {
            return self.board.post(news);
        }
        let history = self.agents.entry(agent).or_default();
        let what = match report {
            // Nothing has turned, so the trial only found again what blocked the branch before.
            Report::Signal(Signal::Fruitless, observer, _) if !history.has_news(observer, schema) => {
                self.records.extract_if(history.look_began.., |record| record.trail.trial).for_each(drop);
                history.trail = Trail::default();
                None
            }
            Report::Signal(Signal::Linger, ..) => {
                let abort = self.records.iter_mut().rfind(|record| matches!(record.what, Occurrence::Abort(..)));
                abort.into_iter().for_each(|abort| abort.trail.slow = true);
                None
            }
            Report::Signal(Signal::Heard, ..) => {
                let mut arrivals = self.records.iter_mut().rev().filter_map(|record| match &mut record.what {
                    Occurrence::Message { taken, .. } => Some(taken),
                    _ => None,
                });
                arrivals.next().into_iter().for_each(|taken| *taken = true);
                None
            }
            Report::Signal(signal, part, detail) => {
                if matches!(signal, Signal::Look | Signal::Fruitless) {
                    history.look_began = self.records.len();
                }
                history.signal(signal, part, detail, schema)
            }
            Report::Start(task, args) => {
                history.declined.clear();
                Some(Occurrence::Start(task, args))
            }
            Report::Leave(observer, overrides) => {
                let request = Request { overrides, ..history.request(RequestKind::Leave, observer, schema) };
                Some(history.accept(request))
            }
            Report::News(_) => None,
            Report::Write(change) => {
                history.count += 1;
                history.writes.insert(change.key, (history.count, change.clone()));
                Some(Occurrence::Write(change))
            }
            Report::Finished { part, outcome: Some(outcome) } => {
                Some(Occurrence::Finish { task: part, outcome, by_game: true })
            }
            Report::Finished { part, outcome: None } => Some(Occurrence::Aborted(part)),
            Report::Message(letter, from) => Some(Occurrence::Message { letter, from, taken: false }),
            Report::Sent(letter, to) => Some(Occurrence::Sent(letter, to)),
            Report::Lost(letter, to, loss) => Some(Occurrence::Lost(letter, to, loss)),
            Report::Renewed { entity, keys } => {
                *history = History { heard: history.heard, ..History::default() };
                Some(Occurrence::Begin { entity, keys, active: Vec::new(), restarted: true })
            }
            Report::Log(line) => Some(Occurrence::Log(line)),
            Report::Remove => {
                history.reason = Some(Reason::Remove);
                Some(Occurrence::Remove)
            }
            Report::Fault => Some(Occurrence::Fault),
        };
        self.records.extend(what.map(|what| Record { agent, tick, time, trail: history.trail_to(&what), what }));
    }
}

impl History {
    /// Each way down that a search takes ends in one of these events, which gets the nodes on it.
    fn trail_to(&mut self, what: &Occurrence) -> Trail {
        match what {
            Occurrence::Block(_) | Occurrence::Bypass(_) | Occurrence::Choice { .. } if self.trail.trial => {
                Trail { reached: take(&mut self.trail.reached), ..self.trail }
            }
            Occurrence::Block(_)
            | Occurrence::Bypass(_)
            | Occurrence::Choice { .. }
            | Occurrence::Enter(_)
            | Occurrence::Start(..)
            | Occurrence::Skip(_)
            | Occurrence::Request(_)
            | Occurrence::Fruitless(_) => take(&mut self.trail),
            _ => Trail::default(),
        }
    }

    /// Whether a takeover that found nothing to run had a cause that the trace has not told.
    fn has_news(&self, observer: PartId, schema: &Schema) -> bool {
        let is_score = schema.part(observer).trigger.is_none();
        self.was_false || !self.changes.is_empty() || (is_score && !self.declined.contains(&observer))
    }

    fn signal(&mut self, signal: Signal, part: PartId, detail: i32, schema: &Schema) -> Option<Occurrence> {
        let outcome = Outcome::of(detail);
        Some(match signal {
            Signal::Enter => Occurrence::Enter(part),
            Signal::Close => Occurrence::Close(part, Some(outcome)),
            Signal::Drop => Occurrence::Close(part, None),
            Signal::Skip => Occurrence::Skip(part),
            Signal::Finish => Occurrence::Finish { task: part, outcome, by_game: false },
            Signal::Abort => Occurrence::Abort(part, self.reason.clone().unwrap_or(Reason::Stop)),
            Signal::Aborted => Occurrence::Aborted(part),
            Signal::Block => Occurrence::Block(part),
            Signal::Bypass => Occurrence::Bypass(part),
            Signal::Reach => {
                self.trail.reached.push(part);
                return None;
            }
            Signal::Aim => {
                (self.trail.toward, self.trail.trial) = (Some(part), detail != 0);
                return None;
            }
            Signal::Restart | Signal::Takeover => {
                let kind = if signal == Signal::Restart { RequestKind::Restart } else { RequestKind::Takeover };
                let request = self.request(kind, part, schema);
                self.accept(request)
            }
            Signal::Fruitless => {
                self.declined.insert(part);
                Occurrence::Fruitless(self.request(RequestKind::Takeover, part, schema))
            }
            Signal::ServiceEnter => Occurrence::Service(part, Hook::Enter),
            Signal::ServiceTick => Occurrence::Service(part, Hook::Tick),
            Signal::ServiceExit => Occurrence::Service(part, Hook::Exit),
            Signal::Full => Occurrence::Full(detail as u32),
            Signal::PassEnd => Occurrence::PassEnd(outcome),
            Signal::Stop => {
                self.reason = Some(Reason::Stop);
                Occurrence::Stop { restarts: detail != 0 }
            }
            Signal::Weigh => {
                self.worths.remove(&part);
                return None;
            }
            Signal::Worth => {
                self.worths.entry(schema.part(part).parent?).or_default().push((part, f32::from_bits(detail as u32)));
                return None;
            }
            Signal::Choose => {
                let chosen = u32::try_from(detail).ok().map(PartId);
                // With no child left to try there was no choice.
                Occurrence::Choice { composite: part, chosen, worths: self.worths.remove(&part)? }
            }
            Signal::Held => {
                return self
                    .held
                    .insert(part)
                    .then_some(Occurrence::Held { observer: part, holder: PartId(detail as u32) });
            }
            Signal::Decide => {
                self.reason = Some(Reason::Decided(part, outcome));
                return None;
            }
            Signal::Saw | Signal::PassedOver => {
                self.held.remove(&part);
                self.looked.insert(part, (self.count, signal == Signal::Saw && detail == 0));
                return None;
            }
            Signal::Look => {
                let since;
                (since, self.was_false) = self.looked.get(&part).copied().unwrap_or((0, true));
                let writes = schema.part(part).reads.iter().filter_map(|key| self.writes.get(key));
                let mut writes: Vec<_> = writes.filter(|(count, _)| *count > since).collect();
                writes.sort_by_key(|(count, _)| count);
                self.changes = writes.into_iter().map(|(_, change)| change.clone()).collect();
                return None;
            }
            Signal::Start | Signal::Write | Signal::Leave | Signal::Heard | Signal::Linger => return None,
        })
    }

    fn request(&mut self, kind: RequestKind, observer: PartId, schema: &Schema) -> Request {
        let scored = Some(schema.part(observer)).filter(|part| part.trigger.is_none()).and_then(|score| score.parent);
        let worths = scored.and_then(|child| self.worths.get(&schema.part(child).parent?)).cloned().unwrap_or_default();
        let turned = kind != RequestKind::Takeover || self.was_false;
        Request { kind, observer, worths, changes: self.changes.clone(), turned, overrides: None }
    }

    fn accept(&mut self, request: Request) -> Occurrence {
        self.reason = Some(Reason::Request(request.clone()));
        Occurrence::Request(request)
    }
}
