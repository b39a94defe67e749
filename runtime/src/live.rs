//! What a live viewer and the game's threads share. A process has one viewer at most, which sees every crowd that ticks.
//!
//! Nothing here waits for the viewer: its thread and the crowds only ever hold the lock to swap a few lists.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};

use crate::engine::image::Image;
use crate::ids::AgentId;
use crate::trace::{Event, Occurrence};
use crate::value::{Entity, Value};

/// How many agents of a crowd are listed.
pub const LISTED: usize = 200;
/// A viewer that leaves more events than this lying is dropped.
const BACKLOG: usize = 100_000;
pub const TOO_SLOW: &str = "the viewer could not keep up with the game";

static CURRENT: Mutex<Option<Arc<Viewer>>> = Mutex::new(None);
/// Whether `CURRENT` holds one. It is all that a tick reads while nobody is attached.
static ATTACHED: AtomicBool = AtomicBool::new(false);

pub struct Viewer(Mutex<Exchange>);

#[derive(Default)]
pub struct Exchange {
    /// Ticks do nothing, but for one of each crowd whenever `steps` has grown.
    pub paused: bool,
    pub steps: u64,
    /// Until a crowd has taken the last step.
    pub stepping: bool,
    /// The event at which a breakpoint paused the game, with its crowd.
    pub hit: Option<(u64, Event)>,
    /// When it has grown, each crowd lists its agents anew: all, or those of the entity that is `sought`.
    pub surveys: u64,
    pub sought: Option<Entity>,
    /// By a number of their own, given as they first tick.
    pub crowds: BTreeMap<u64, Entry>,
    pub crowd_count: u64,
    /// Of the watched agents, with their crowds.
    pub events: Vec<(u64, Event)>,
    /// Why orders could not be carried out.
    pub refusals: Vec<String>,
    /// Why the viewer is attached no more.
    pub ended: Option<&'static str>,
}

pub struct Entry {
    pub listing: Listing,
    pub orders: Vec<(AgentId, Order)>,
}

#[derive(Clone)]
pub struct Listing {
    pub image: Arc<Image>,
    pub count: usize,
    pub tick: u64,
    pub time: i64,
    /// Those that were asked for, and those that are watched.
    pub agents: Vec<(AgentId, Entity)>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Order {
    /// Traces the agent for the viewer, with these breakpoints in the place of any others.
    Watch(Vec<Breakpoint>),
    Set {
        key: String,
        value: Value,
    },
    Send {
        message: String,
        args: Vec<(String, Value)>,
    },
}

/// It names its node by title, so it outlives a reload that leaves the node its name, label and index.
#[derive(Serialize, Deserialize)]
pub struct Breakpoint {
    node: String,
    on: Moment,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Moment {
    Start,
    Abort,
}

impl Breakpoint {
    pub(crate) fn is_hit_by(&self, event: &Event) -> bool {
        let (part, moment) = match event.record.what {
            Occurrence::Start(part, _) | Occurrence::Enter(part) => (part, Moment::Start),
            Occurrence::Abort(part, _) | Occurrence::Close(part, None) => (part, Moment::Abort),
            _ => return false,
        };
        moment == self.on && event.image.schema().part(part).title() == self.node
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Viewer {
    #[inline]
    pub fn is_attached() -> bool {
        ATTACHED.load(Ordering::Relaxed)
    }

    pub fn current() -> Option<Arc<Self>> {
        Self::is_attached().then(|| lock(&CURRENT).clone()).flatten()
    }

    /// It takes the place of any other.
    pub fn attach(paused: bool) -> Arc<Self> {
        let viewer = Arc::new(Self(Mutex::new(Exchange { paused, ..Exchange::default() })));
        let mut current = lock(&CURRENT);
        ATTACHED.store(true, Ordering::Relaxed);
        current.replace(viewer.clone()).inspect(|old| old.lock().ended = Some("another viewer has attached"));
        viewer
    }

    /// From now on the game runs as if this viewer had never been there.
    pub fn detach(&self) {
        let mut current = lock(&CURRENT);
        current.take_if(|current| std::ptr::eq(&**current, self));
        ATTACHED.store(current.is_some(), Ordering::Relaxed);
    }

    pub fn lock(&self) -> MutexGuard<'_, Exchange> {
        lock(&self.0)
    }

    /// Hands over a crowd's events, and pauses the game if one of them has hit a breakpoint.
    pub(crate) fn deliver(&self, crowd: u64, events: Vec<Event>, hit: Option<Event>) {
        let mut exchange = self.lock();
        if exchange.events.len() > BACKLOG {
            exchange.ended = Some(TOO_SLOW);
            drop(exchange);
            return self.detach();
        }
        exchange.events.extend(events.into_iter().map(|event| (crowd, event)));
        if let Some(event) = hit {
            (exchange.paused, exchange.hit) = (true, Some((crowd, event)));
        }
    }
}
