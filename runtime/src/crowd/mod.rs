//! A crowd: all agents of one tree. This file makes one; its siblings add what can be done with it.

mod agents;
mod due;
mod inbox;
mod inspect;
mod keys;
mod messages;
mod reload;
mod runner;
mod saves;
mod slots;
mod tasks;
mod tick;
mod typed;

use std::marker::PhantomData;
use std::sync::Arc;

pub use keys::set_at;
pub use tick::{Batch, Split};
pub use typed::{Arguments, Interface, NeedsNoArguments, Tree, Uses};

use crate::abi::flag::TRACED;
use crate::engine::image::Image;
use crate::engine::program::Program;
use crate::error::Error;
use crate::host::Dynamic;
use crate::ids::AgentId;
use crate::state::Shortcut;
use crate::trace::{Event, Report, StampedReport, Tracer};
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
    shared: Vec<u8>,
    /// In nanoseconds.
    clock: i64,
    ticks: u64,
    seed: u64,
    /// How many agents have ever been spawned. It makes each one's generator its own.
    spawned: u64,
    inbox: inbox::Inbox,
    lost_messages: u64,
    /// The slots below this have yet to learn of a write to a shared key.
    unaware: usize,
    traced: usize,
    tracer: Tracer,
    events: Vec<Event>,
    workers: Vec<tick::Worker>,
    tree: PhantomData<fn() -> T>,
}

const _: fn(&Crowd) -> &(dyn Send + Sync) = |crowd| crowd;

/// How the bindings' numbers and the schema's correspond.
#[derive(Default)]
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
            shared: schema.shared.clone(),
            clock: 0,
            ticks: 0,
            seed: 0,
            spawned: 0,
            inbox: inbox::Inbox::default(),
            lost_messages: 0,
            unaware: 0,
            traced: 0,
            tracer: Tracer::default(),
            events: Vec::new(),
            workers: vec![tick::Worker::default()],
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
        if self.traced > 0 && self.slots.has_flag(agent.slot(), TRACED) {
            let raw = StampedReport { agent, tick: self.ticks, time: self.clock, report: report(self) };
            self.tracer.take(raw, self.image.schema());
        }
    }
}
