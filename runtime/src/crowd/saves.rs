//! Snapshots of a crowd or of one agent, and putting them back.

use std::sync::Arc;

use super::inbox::PendingMessage;
use super::slots::{AT_ONCE, PARKED, Slots};
use super::{Crowd, Link};
use crate::abi::flag::TRACED;
use crate::abi::{GAME, NEVER, shared};
use crate::engine::image::Image;
use crate::error::Error;
use crate::ids::AgentId;
use crate::snapshot::format::{SavedAgent, SavedCrowd, SavedLoneAgent, Shape, damaged};
use crate::snapshot::{AgentSnapshot, Carried, Loader, Saver, Sealed, Snapshot, Waiting};
use crate::state::{Blocks, Memory, Read, Source};

impl<T> Crowd<T> {
    /// Saves the whole crowd: its clock, its shared keys, and every agent with its timers, running tasks and
    /// waiting messages.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot(Sealed::new(self.save(true)))
    }

    /// Replaces all agents with those of a snapshot. No hook runs, for the old agents or the new.
    ///
    /// If the tree is the same, they go on as if nothing had happened, and the [`AgentId`]s and
    /// [`TaskHandle`](crate::ids::TaskHandle)s that the game saved with them are valid. If it has changed they keep
    /// their ids and begin a new pass, as after a [reload](Self::reload). An error leaves the crowd as it was.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<Carried, Error> {
        self.load(self.image.clone(), snapshot.0.open()?)
    }

    /// Saves one agent, to [restore](Self::restore_agent) it later or in another crowd of its tree.
    pub fn snapshot_agent(&self, agent: AgentId) -> Result<AgentSnapshot, Error> {
        self.slots.find(agent)?;
        let (shape, shared) = (Shape::of(self.schema()), self.saver().shared_keys());
        Ok(AgentSnapshot(Sealed::new(SavedLoneAgent { shape, shared, agent: self.save_agent(agent, true) })))
    }

    /// Adds a saved agent under a new id, without running a hook. Its own clock goes on from where it was, and
    /// [`TaskHandle::moved_to`](crate::ids::TaskHandle::moved_to) renews its handles.
    ///
    /// Shared keys keep this crowd's values; the agent's observers notice those that differ from what it knew.
    pub fn restore_agent(&mut self, snapshot: &AgentSnapshot) -> Result<(AgentId, Carried), Error> {
        let (saved, image) = (snapshot.0.open()?, self.image.clone());
        let (schema, codec) = (image.schema(), self.codec.clone());
        let mut loader = Loader::new(schema, &codec, &saved.shape)?;
        loader.check_arguments()?;
        let (mut known, mut block) = (self.shared.clone(), self.new_block());
        loader.keys(&saved.shared, Memory::new(&mut known), true)?;
        loader.agent(&saved.agent, Memory::new(&mut block), self.clock)?;
        // Bringing what it knew up to date marks the observers of what differs.
        let blocks = Blocks::new(Memory::new(&mut block), Memory::new(&mut known));
        for key in schema.keys.iter().filter(|key| key.shared && key.is_observed()) {
            let now = Source::new(&self.shared[..], key.offset, &codec);
            blocks.write((schema, &codec), (key, key.ty), Some(|| GAME), |sink, offset| sink.copy(offset, key.ty, now));
        }
        schema
            .seen_epoch
            .inspect(|&seen| Memory::new(&mut block).set(seen, self.shared.as_slice().read(shared::EPOCH)));
        let agent = self.slots.insert(&block);
        self.spawned = self.spawned.wrapping_add(1);
        self.admit(agent, &saved.agent, &mut loader);
        Ok((agent, loader.report()))
    }

    /// Takes an agent out without running a hook, as after [`snapshot_agent`](Self::snapshot_agent) when it moves
    /// to another crowd with its tasks still running.
    pub fn forget(&mut self, agent: AgentId) -> Result<(), Error> {
        self.slots.find(agent)?;
        self.release(agent);
        Ok(())
    }

    fn saver(&self) -> Saver<'_> {
        Saver { schema: self.schema(), codec: &self.codec, shared: &self.shared }
    }

    fn save_agent(&self, agent: AgentId, whole: bool) -> SavedAgent {
        let mut saved = self.saver().agent(self.slots.state(agent.slot()), self.age(agent.slot()), whole);
        for PendingMessage { message, own, start, .. } in self.inbox.of(agent) {
            let (name, payload) = (&self.schema().messages[message as usize], self.schema().payloads[message as usize]);
            let args = payload.map(|ty| Source::new(self.inbox.payloads(), start, &self.codec).value(ty));
            saved.add_message(Waiting { name: name.clone(), own, args });
        }
        saved
    }

    /// Without `whole`, it saves only what outlives a change of the tree.
    pub(super) fn save(&self, whole: bool) -> SavedCrowd {
        SavedCrowd {
            shape: Shape::of(self.schema()),
            clock: self.clock,
            ticks: self.ticks,
            seed: self.seed,
            spawned: self.spawned,
            shared: self.saver().shared_keys(),
            generations: self.slots.generations.clone(),
            free: self.slots.free.clone(),
            agents: self.agents().map(|agent| self.save_agent(agent, whole)).collect(),
        }
    }

    /// Builds a crowd of `image` on the side, and takes this one's place only when nothing can fail any more.
    pub(super) fn load(&mut self, image: Arc<Image>, saved: &SavedCrowd) -> Result<Carried, Error> {
        let schema = image.schema();
        let mut new = Self::linked(image.clone(), Link::new(self.link.bindings, schema)?);
        let codec = new.codec.clone();
        let mut loader = Loader::new(schema, &codec, &saved.shape)?;
        if !saved.agents.is_empty() {
            loader.check_arguments()?;
        }
        new.slots = Slots::with_generations(&schema.state, &saved.generations, &saved.free)
            .filter(|slots| slots.living == saved.agents.len() && (0..NEVER).contains(&saved.clock))
            .ok_or_else(|| damaged("its slots or its clock make no sense"))?;
        (new.clock, new.ticks, new.seed, new.spawned) = (saved.clock, saved.ticks, saved.seed, saved.spawned);
        loader.keys(&saved.shared, Memory::new(&mut new.shared), true)?;
        let agents: Vec<AgentId> = new.agents().collect();
        for (&agent, saved) in agents.iter().zip(&saved.agents) {
            if schema.generator.is_some() && saved.generator.is_none() {
                new.equip(agent.slot());
            }
            loader.agent(saved, new.slots.memory(agent.slot()), new.clock)?;
            new.admit(agent, saved, &mut loader);
        }

        self.seal_events();
        (new.events, new.lost_messages) = (std::mem::take(&mut self.events), self.lost_messages);
        let is_traced = |&&agent: &&AgentId| self.slots.find(agent).is_ok_and(|slot| self.slots.has_flag(slot, TRACED));
        agents.iter().filter(is_traced).try_for_each(|&agent| new.trace(agent, true))?;
        *self = new;
        Ok(loader.report())
    }

    /// Lets a loaded agent run, and sends it the messages that were on their way.
    fn admit(&mut self, agent: AgentId, saved: &SavedAgent, loader: &mut Loader) {
        self.slots.wakes[agent.slot()] = if saved.paused || saved.faulted { PARKED } else { AT_ONCE };
        for (message, own, args) in loader.messages(saved) {
            _ = self.post(agent, message, own, |sink, ty| sink.value(0, ty, &args));
        }
    }
}
