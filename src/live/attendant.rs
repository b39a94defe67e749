//! The thread that stands between one viewer and the game's crowds. All that is slow happens here.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use ramus_runtime::link::message_declaration;
use ramus_runtime::live::{Exchange, Listing, Order, Viewer};
use ramus_runtime::schema::Schema;
use ramus_runtime::value::{Aggregate, Base};

use super::protocol::{self, Hit, Report, Request, VERSION};
use super::socket::{Ended, POLL, Socket};
use crate::record::{Agent, Pending};
use crate::{AgentId, Entity, Event, Value};

/// Between two reports of the status.
const BEAT: Duration = Duration::from_millis(500);
/// A viewer that has not answered so many is gone. They are counted, not timed, as the game may have been stopped.
const UNANSWERED: u32 = 10;
/// How many requests are read in a round, and how many orders may wait for a crowd's next tick.
const REQUESTS: usize = 256;
const EVENTS_IN_A_MESSAGE: usize = 500;

/// A crowd's number, and an agent of it.
type Who = (u64, AgentId);

struct Attendant {
    viewer: Arc<Viewer>,
    /// Of the agents that were last listed, and of those that have been watched.
    numbers: BTreeMap<Who, u64>,
    count: u64,
    watched: BTreeSet<Who>,
    recorded: BTreeMap<u64, Agent>,
    recording: Pending,
    /// When the last beat was.
    beat: Instant,
    /// What is reported as soon as it changes: the number of crowds, and during a pause the sum of their ticks.
    reported: Option<(usize, Option<u64>)>,
    unanswered: u32,
}

pub fn attend(mut socket: Socket, paused: bool) {
    let mut attendant = Attendant {
        viewer: Viewer::attach(paused),
        numbers: BTreeMap::new(),
        count: 0,
        watched: BTreeSet::new(),
        recorded: BTreeMap::new(),
        recording: Pending::new(0),
        beat: Instant::now(),
        reported: None,
        unanswered: 0,
    };
    let Err(why) = attendant.serve(&mut socket);
    drop(attendant);
    socket.close(&why);
}

/// However its thread ends, the game goes on.
impl Drop for Attendant {
    fn drop(&mut self) {
        self.viewer.detach();
    }
}

impl Attendant {
    fn serve(&mut self, socket: &mut Socket) -> Result<std::convert::Infallible, Ended> {
        socket.send(&Report::Hello { version: VERSION })?;
        loop {
            self.report(socket)?;
            for _ in 0..REQUESTS {
                let Some(text) = socket.receive()? else { break };
                self.unanswered = 0;
                let request = serde_json::from_str(&text).map_err(|error| format!("the game cannot do that: {error}"));
                if let Err(text) = request.and_then(|request| self.obey(request).map_err(String::from)) {
                    socket.send(&Report::Refused { text })?;
                }
            }
            std::thread::sleep(POLL);
        }
    }

    fn obey(&mut self, request: Request) -> Result<(), &'static str> {
        let mut exchange = self.viewer.lock();
        match request {
            Request::Alive => {}
            Request::Pause => exchange.paused = true,
            Request::Resume => (exchange.paused, exchange.hit) = (false, None),
            Request::Step => {
                (exchange.paused, exchange.stepping, exchange.hit) = (true, true, None);
                exchange.steps += 1;
            }
            Request::Seek { entity } => {
                exchange.sought = entity.map(Entity);
                exchange.surveys += 1;
            }
            Request::Order { agent, order } => {
                let gone = "the agent is no longer there";
                let (&who, _) = self.numbers.iter().find(|&(_, &number)| number == agent).ok_or(gone)?;
                let orders = &mut exchange.crowds.get_mut(&who.0).ok_or(gone)?.orders;
                if orders.len() >= REQUESTS {
                    return Err("the agent's crowd is not being ticked");
                }
                matches!(order, Order::Watch(_)).then(|| self.watched.insert(who));
                orders.push((who.1, order));
            }
        }
        Ok(())
    }

    fn report(&mut self, socket: &mut Socket) -> Result<(), Ended> {
        let viewer = self.viewer.clone();
        let mut exchange = viewer.lock();
        let (events, refusals) = (std::mem::take(&mut exchange.events), std::mem::take(&mut exchange.refusals));
        let (ended, status) = (exchange.ended, self.status(&mut exchange));
        drop(exchange);
        for events in events.chunks(EVENTS_IN_A_MESSAGE) {
            socket.send(&Report::Lines { text: self.record(events) })?;
        }
        refusals.into_iter().try_for_each(|text| socket.send(&Report::Refused { text }))?;
        status.map(|status| socket.send(&self.spell(status))).transpose()?;
        let silent = (self.unanswered > UNANSWERED).then_some("the viewer did not answer for five seconds");
        ended.or(silent).map_or(Ok(()), |why| Err(why.into()))
    }

    fn record(&mut self, events: &[(u64, Event)]) -> String {
        for (crowd, event) in events {
            let number = self.number((*crowd, event.agent()));
            let agent = self.recorded.entry(number).or_insert_with(|| Agent::unknown(number, event));
            self.recording.event(agent.before(event), event);
        }
        String::from_utf8(std::mem::take(&mut self.recording.bytes)).expect("JSON is UTF-8")
    }

    fn number(&mut self, who: Who) -> u64 {
        *self.numbers.entry(who).or_insert_with(|| {
            self.count += 1;
            self.count - 1
        })
    }

    /// Copies the status out, if it is time to report it.
    fn status(&mut self, exchange: &mut Exchange) -> Option<Status> {
        let ticks = || exchange.crowds.values().fold(0, |sum, entry| entry.listing.tick.wrapping_add(sum));
        let state = (exchange.crowds.len(), exchange.paused.then(ticks));
        let has_changed = self.reported.replace(state) != Some(state);
        if self.beat.elapsed() >= BEAT {
            self.beat = Instant::now();
            self.unanswered += 1;
            exchange.surveys += 1;
        } else if !has_changed {
            return None;
        }
        let crowds = exchange.crowds.iter().map(|(&number, entry)| (number, entry.listing.clone()));
        Some(Status { paused: exchange.paused, hit: exchange.hit.clone(), crowds: crowds.collect() })
    }

    fn spell(&mut self, Status { paused, hit, crowds }: Status) -> Report {
        let listed =
            crowds.iter().flat_map(|(crowd, listing)| listing.agents.iter().map(|&(agent, _)| (*crowd, agent)));
        let listed: BTreeSet<Who> = listed.collect();
        self.numbers.retain(|who, _| listed.contains(who) || self.watched.contains(who));
        let hit = hit.map(|(crowd, event)| Hit {
            agent: self.number((crowd, event.agent())),
            text: event.to_string().split_whitespace().collect::<Vec<_>>().join(" "),
        });
        let crowds = crowds.into_iter().map(|(crowd, listing)| {
            let (schema, agents) = (listing.image.schema(), listing.agents.iter());
            let agents = agents.map(|&(agent, entity)| protocol::Agent {
                number: self.number((crowd, agent)),
                entity: Value::Entity(entity).spelt(),
            });
            protocol::Crowd {
                tree: schema.tree.clone(),
                count: listing.count,
                tick: listing.tick,
                time: listing.time,
                declarations: declarations(schema),
                messages: (0..schema.messages.len()).map(|message| example(schema, message)).collect(),
                agents: agents.collect(),
            }
        });
        Report::Status { paused, hit, crowds: crowds.collect() }
    }
}

struct Status {
    paused: bool,
    hit: Option<(u64, Event)>,
    crowds: Vec<(u64, Listing)>,
}

fn declarations(schema: &Schema) -> String {
    let types = &schema.types;
    let enums = (0..types.enums.len() as u32).map(Base::Enum);
    // Declaring a struct does not need its size.
    let structs =
        (0..).zip(&types.structs).filter(|(_, found)| !schema.messages.iter().any(|name| **name == *found.name));
    let structs = structs.map(|(id, _)| Base::Struct(Aggregate { id, size: 0 }));
    let messages = schema.messages.iter().zip(&schema.payloads);
    let messages = messages.map(|(name, &payload)| message_declaration(name, payload, types));
    enums.chain(structs).filter_map(|base| types.declaration(base)).chain(messages).collect::<Vec<_>>().join("\n")
}

/// A message with the first values of its parameters: `Hit(damage: 0)`.
fn example(schema: &Schema, message: usize) -> String {
    let name = &schema.messages[message];
    let Some(Base::Struct(id)) = schema.payloads[message].map(|ty| ty.base) else { return name.clone() };
    let fields = schema.types.structure(id).fields.iter();
    let args = fields.map(|field| format!("{}: {}", field.name, field.first.as_ref().map_or("…".into(), Value::spelt)));
    format!("{name}({})", args.collect::<Vec<_>>().join(", "))
}
