//! Looking inside a crowd: its agents, where each stands, and the traces of chosen ones.

use super::Crowd;
use crate::abi::flag::{FAULTED, PAUSED, TRACED};
use crate::abi::{header, life};
use crate::error::Error;
use crate::ids::AgentId;
use crate::outcome::Outcome;
use crate::schema::{PartId, PartKind};
use crate::state::Read;
use crate::trace::{Event, Node, Occurrence, Record, Trail};
use crate::value::{Entity, Value};

impl<T> Crowd<T> {
    /// How many agents there are.
    pub fn len(&self) -> usize {
        self.slots.living
    }

    /// Whether there are no agents.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[doc(hidden)]
    pub fn clock(&self) -> std::time::Duration {
        std::time::Duration::from_nanos(self.clock as u64)
    }

    /// The agents, in the order in which they tick.
    pub fn agents(&self) -> impl Iterator<Item = AgentId> {
        self.slots.ids()
    }

    /// Whether the agent is still in the crowd.
    pub fn contains(&self, agent: AgentId) -> bool {
        self.slots.find(agent).is_ok()
    }

    /// The entity that the agent was spawned for.
    pub fn entity(&self, agent: AgentId) -> Result<Entity, Error> {
        Ok(Entity(self.slots.state(self.slots.find(agent)?).read(header::ENTITY)))
    }

    /// The agent's result, once its `@run_once` tree has ended or it has stopped.
    pub fn result(&self, agent: AgentId) -> Result<Option<Outcome>, Error> {
        let state = self.slots.state(self.slots.find(agent)?);
        let ended = [(life::SUCCEEDED, Outcome::Success), (life::FAILED, Outcome::Failure)];
        Ok(ended.into_iter().find_map(|(stage, outcome)| state.has(header::LIFE, stage).then_some(outcome)))
    }

    /// Whether the agent is in the crowd and paused.
    pub fn is_paused(&self, agent: AgentId) -> bool {
        self.slots.find(agent).is_ok_and(|slot| self.slots.has_flag(slot, PAUSED))
    }

    /// Whether the agent is in the crowd, and was stopped by a panic in one of its hooks.
    pub fn is_faulted(&self, agent: AgentId) -> bool {
        self.slots.find(agent).is_ok_and(|slot| self.slots.has_flag(slot, FAULTED))
    }

    /// The names and values of the agent's keys, then of its tree's parameters, and of the variables of trees as
    /// `Patrol.next`.
    pub fn keys(&self, agent: AgentId) -> Result<Vec<(&str, Value)>, Error> {
        self.slots.find(agent)?;
        (0..).zip(&self.schema().keys).map(|(index, key)| Ok((&*key.name, self.get_at(agent, index)?))).collect()
    }

    /// The agent's active nodes, from the top down; under a parallel, those of every branch. A task counts while
    /// it is running or aborting.
    pub fn active_path(&self, agent: AgentId) -> Result<Vec<Node<'_>>, Error> {
        Ok(self.active_parts(agent)?.into_iter().map(|part| Node(self.schema().part(part))).collect())
    }

    #[doc(hidden)]
    pub fn active_parts(&self, agent: AgentId) -> Result<Vec<PartId>, Error> {
        self.parts_on_path(agent, false)
    }

    /// With the tasks that have their result, and whose branch the next step will close.
    #[doc(hidden)]
    pub fn open_parts(&self, agent: AgentId) -> Result<Vec<PartId>, Error> {
        self.parts_on_path(agent, true)
    }

    fn parts_on_path(&self, agent: AgentId, with_finished: bool) -> Result<Vec<PartId>, Error> {
        let (schema, state) = (self.schema(), self.slots.state(self.slots.find(agent)?));
        let mut active = Vec::new();
        let mut lanes = vec![0];
        while let Some(lane) = lanes.pop().map(|index| &schema.lanes[index as usize]) {
            let Some(node) = lane.node_at(state, lane.position) else { continue };
            let path = std::iter::successors(Some(node.part), |&part| schema.part(part).parent);
            let over = !with_finished && schema.part(node.part).kind == PartKind::Task && !lane.is_live(state);
            active.extend(path.skip(usize::from(over)));
            lanes.extend(node.lanes.clone());
        }
        active.sort_unstable_by_key(|&part| {
            (std::iter::successors(Some(part), |&part| schema.part(part).parent).count(), part)
        });
        active.dedup();
        Ok(active)
    }

    /// Turns an agent's trace on or off. The other agents go on at full speed.
    ///
    /// The first trace of a tree compiles it a second time. Events pile up until they are taken.
    pub fn trace(&mut self, agent: AgentId, on: bool) -> Result<(), Error> {
        self.slots.find(agent)?;
        if self.trace_watched(agent, on) { Ok(()) } else { self.set_traced(agent, on) }
    }

    pub(super) fn set_traced(&mut self, agent: AgentId, on: bool) -> Result<(), Error> {
        let slot = self.slots.find(agent)?;
        self.image.code(on)?;
        if self.slots.set_flag(slot, TRACED, on) {
            _ = if on { self.traced.insert(slot) } else { self.traced.remove(&slot) };
            self.slots.wake(slot);
            self.begin_trace(agent);
        }
        Ok(())
    }

    /// Drops what the tracer remembers of an agent, and records where it stands if it is traced.
    pub(super) fn begin_trace(&mut self, agent: AgentId) {
        self.tracer.forget(agent);
        if self.slots.has_flag(agent.slot(), TRACED) {
            let beginning = self.beginning(agent);
            self.tracer.records.extend(beginning);
        }
    }

    pub(super) fn beginning(&self, agent: AgentId) -> Option<Record> {
        let (entity, active) = (self.entity(agent).ok()?, self.active_parts(agent).ok()?);
        let keys = self.keys(agent).ok()?.into_iter().map(|(_, value)| value).collect();
        let what = Occurrence::Begin { entity, keys, active, restarted: false };
        Some(Record { agent, tick: self.ticks, time: self.clock, what, trail: Trail::default() })
    }

    /// The events of the traced agents since they were last taken, in the order in which they happened.
    pub fn take_events(&mut self) -> Vec<Event> {
        self.seal_events();
        std::mem::take(&mut self.events)
    }

    /// Ties the records so far to the tree that they speak of.
    pub(super) fn seal_events(&mut self) {
        let events = self.tracer.records.drain(..).map(|record| Event { image: self.image.clone(), record });
        self.events.extend(events.filter(|event| self.watch.as_mut().is_none_or(|watch| watch.share(event))));
    }

    pub(super) fn event(&self, record: Record) -> Event {
        Event { image: self.image.clone(), record }
    }
}
