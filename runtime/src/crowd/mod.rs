//! A crowd: all agents of one tree. This file makes one; its siblings add what can be done with it.

mod agents;
mod batch;
mod due;
mod inbox;
mod inspect;
mod interface;
mod keys;
mod mail;
mod messages;
mod obey;
mod population;
mod reload;
mod routes;
mod runner;
mod saves;
mod sharing;
mod slots;
mod squads;
mod tasks;
mod tick;
mod typed;
mod watch;

use std::collections::BTreeSet;
use std::marker::PhantomData;
use std::sync::Arc;

pub use batch::Batch;
pub use interface::{ExternInfo, KeyInfo, ParamInfo, TreeInfo, ValueType};
pub use keys::set_at;
pub use mail::Mail;
pub use population::{OfScript, Population};
pub use tick::Split;
pub use typed::{Arguments, Interface, NeedsNoArguments, Tree, Uses};

use crate::abi::flag::TRACED;
use crate::engine::image::Image;
use crate::engine::program::Program;
use crate::error::Error;
use crate::host::{Dynamic, Orders, Peer};
use crate::ids::AgentId;
use crate::state::Shortcut;
use crate::trace::{Event, News, Report, StampedReport, Tracer};
use crate::value::Codec;

/// All agents of one tree.
///
/// A crowd owns no thread and no clock, and borrows the host only while it ticks. `T` is the tree's type in the
/// bindings, or [`Dynamic`] without them. Dropping a crowd runs no hook.
pub struct Crowd<T = Dynamic> {
    image: Arc<Image>,
    link: Link,
    codec: Arc<Codec>,
    shortcuts: Vec<Shortcut>,
    slots: slots::Slots,
    squads: squads::Squads,
    /// All crowds of its population, and how its keys and messages are known to each. Both are empty in a lone crowd.
    peers: Arc<[Arc<Peer>]>,
    routes: Vec<routes::Route>,
    /// In nanoseconds.
    clock: i64,
    ticks: u64,
    seed: u64,
    /// How many agents have ever been spawned. It makes each one's generator its own.
    spawned: u64,
    inbox: inbox::Inbox,
    post: mail::PostOffice,
    /// What the workers' hooks have asked for, while it is being done.
    orders: Orders,
    /// Their slots.
    traced: BTreeSet<usize>,
    /// Whether another crowd of its population may be tracing, and the writes that it has yet to be told of.
    overheard: bool,
    news: Vec<News>,
    tracer: Tracer,
    events: Vec<Event>,
    /// While a live viewer is attached.
    watch: Option<Box<watch::Watch>>,
    workers: Vec<batch::Worker>,
    tree: PhantomData<fn() -> T>,
}

const _: fn(&Crowd) -> &(dyn Send + Sync) = |crowd| crowd;

/// How the bindings' numbers and the schema's correspond.
#[derive(Clone, Default)]
struct Link {
    bindings: Option<fn() -> Interface>,
    /// For each extern of the schema, its number in the bindings.
    externs: Vec<u32>,
    /// For each key and message of the bindings, its index in the schema.
    keys: Vec<Option<u32>>,
    messages: Vec<Option<u32>>,
    /// For each parameter of the bindings, its key.
    params: Vec<u32>,
}

impl Program {
    /// Makes an empty crowd of a tree, by name and without bindings.
    pub fn crowd(&self, tree: &str) -> Result<Crowd, Error> {
        Crowd::from_image(self.image(tree)?)
    }
}

impl Crowd {
    #[doc(hidden)]
    pub fn from_image(image: Arc<Image>) -> Result<Self, Error> {
        image.code(false)?;
        let link = Link::new(None, image.schema())?;
        Ok(Self::linked(image, link))
    }
}

impl<T> Crowd<T> {
    fn linked(image: Arc<Image>, link: Link) -> Self {
        let schema = image.schema();
        Self {
            link,
            codec: Arc::new(Codec::new(schema.types.clone(), &schema.names)),
            shortcuts: schema.keys.iter().map(Shortcut::of).collect(),
            slots: slots::Slots::new(schema.state.len()),
            squads: squads::Squads::new(&schema.shared),
            peers: Arc::default(),
            routes: Vec::new(),
            clock: 0,
            ticks: 0,
            seed: 0,
            spawned: 0,
            inbox: inbox::Inbox::default(),
            post: mail::PostOffice::default(),
            orders: Orders::default(),
            traced: BTreeSet::new(),
            overheard: false,
            news: Vec::new(),
            tracer: Tracer::default(),
            events: Vec::new(),
            watch: None,
            workers: vec![batch::Worker::default()],
            tree: PhantomData,
            image,
        }
    }

    /// Seeds the random generators of the agents that are spawned from now on. The default is 0.
    #[must_use]
    pub fn with_seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    #[doc(hidden)]
    pub fn schema(&self) -> &crate::schema::Schema {
        self.image.schema()
    }

    #[doc(hidden)]
    pub fn lexicon(&self) -> &Codec {
        &self.codec
    }

    /// Records something that the game did to an agent, if it is traced.
    #[inline]
    fn report(&mut self, agent: AgentId, report: impl FnOnce(&Self) -> Report) {
        if !self.traced.is_empty() && self.slots.has_flag(agent.slot(), TRACED) {
            let raw = StampedReport { agent, tick: self.ticks, time: self.clock, report: report(self) };
            self.tracer.take(raw, self.image.schema());
        }
    }
}
