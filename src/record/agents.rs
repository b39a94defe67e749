//! Where each recorded agent stands, as far as its events tell.

use std::collections::BTreeMap;
use std::iter::successors;
use std::sync::Arc;

use ramus_runtime::engine::image::Image;
use ramus_runtime::schema::{PartId, PartKind};
use ramus_runtime::trace::{Occurrence, Record};

use crate::{AgentId, Entity, Event, Value};

/// By tree, crowd and slot, so that there are never more of them than the crowds have slots.
#[derive(Clone, Default)]
pub struct Agents {
    known: BTreeMap<String, BTreeMap<(usize, usize), Agent>>,
    count: u64,
}

#[derive(Clone)]
pub struct Agent {
    id: AgentId,
    /// In the recording. It stays the same through a reload.
    pub number: u64,
    pub image: Arc<Image>,
    /// This and the keys are unknown if the recorder missed the beginning of the trace.
    pub entity: Option<Entity>,
    pub keys: Vec<Option<Value>>,
    /// The deepest active nodes, in order.
    pub active: Vec<PartId>,
    pub tick: u64,
    pub time: i64,
    pub removed: bool,
    /// Whether a `begin` line has been written for it.
    pub introduced: bool,
}

impl Agents {
    /// The agent of an event, as it was before it.
    pub fn of(&mut self, event: &Event) -> &mut Agent {
        let (id, image) = (event.agent(), event.image());
        let tree = &image.schema().tree;
        if !self.known.contains_key(tree) {
            self.known.insert(tree.clone(), BTreeMap::new());
        }
        let mut next_number = || {
            self.count += 1;
            self.count - 1
        };
        let slots = self.known.get_mut(tree).expect("it has just been added");
        let agent = slots.entry((id.crowd(), id.slot())).or_insert_with(|| Agent::unknown(next_number(), event));
        if agent.id != id {
            *agent = Agent::unknown(next_number(), event);
        }
        agent.before(event)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Agent> {
        self.known.values_mut().flat_map(BTreeMap::values_mut)
    }
}

impl Agent {
    pub fn unknown(number: u64, event: &Event) -> Self {
        Self {
            id: event.agent(),
            number,
            image: event.image().clone(),
            entity: None,
            keys: vec![None; event.image().schema().keys.len()],
            active: Vec::new(),
            tick: event.tick(),
            time: event.record().time,
            removed: false,
            introduced: false,
        }
    }

    /// Forgets what it knew, if the event is of another tree.
    pub fn before(&mut self, event: &Event) -> &mut Self {
        if !Arc::ptr_eq(&self.image, event.image()) {
            *self = Agent { entity: self.entity, ..Agent::unknown(self.number, event) };
        }
        self
    }

    /// Takes one of its events into account.
    pub fn follow(&mut self, record: &Record) {
        (self.tick, self.time) = (record.tick, record.time);
        match record.what {
            Occurrence::Begin { entity, ref keys, ref active, .. } => {
                (self.entity, self.removed) = (Some(entity), false);
                self.keys = keys.iter().cloned().map(Some).collect();
                self.active.clear();
                active.iter().for_each(|&node| self.enter(node));
            }
            Occurrence::Write(ref change) => self.keys[change.key as usize] = Some(change.value.clone()),
            Occurrence::Enter(node) | Occurrence::Start(node, _) => self.enter(node),
            Occurrence::Close(node, _) | Occurrence::Finish { task: node, .. } | Occurrence::Aborted(node) => {
                self.leave(node)
            }
            // A parallel is closed after its abort. Nothing more is heard of a task, unless its abort takes time.
            Occurrence::Abort(node, _) if self.image.schema().part(node).kind == PartKind::Task => self.leave(node),
            Occurrence::PassEnd(_) => self.active.clear(),
            Occurrence::Remove => (self.active, self.removed) = (Vec::new(), true),
            _ => {}
        }
    }

    fn enter(&mut self, node: PartId) {
        self.active.retain(|&other| !holds(&self.image, other, node) && !holds(&self.image, node, other));
        self.active.insert(self.active.partition_point(|&other| other < node), node);
    }

    fn leave(&mut self, node: PartId) {
        let before = self.active.len();
        self.active.retain(|&other| !holds(&self.image, node, other));
        if let Some(parent) = self.image.schema().part(node).parent
            && self.active.len() < before
            && !self.active.iter().any(|&other| holds(&self.image, parent, other))
        {
            self.enter(parent);
        }
    }
}

/// Whether `inner` is `outer` or lies inside it. A node comes after all that are above it.
fn holds(image: &Image, outer: PartId, inner: PartId) -> bool {
    successors(Some(inner), |&node| image.schema().part(node).parent).find(|&node| node <= outer) == Some(outer)
}
