//! Snapshots of a crowd or of one agent, and putting them back.

use std::sync::Arc;

use super::inbox::PendingMessage;
use super::slots::{AT_ONCE, PARKED, Slots};
use super::squads::OWN;
use super::{Crowd, Link, routes, sharing};
use crate::abi::NEVER;
use crate::engine::image::Image;
use crate::error::Error;
use crate::ids::AgentId;
use crate::snapshot::format::{SavedAgent, SavedCrowd, SavedLoneAgent, SavedSquads, Shape, damaged};
use crate::snapshot::{AgentSnapshot, Carried, Loader, Saver, Sealed, Snapshot, Verbatim, Waiting};
use crate::state::{Memory, Source, tokens};
use crate::value::Base;

/// A crowd that was built on the side, to take another's place once nothing can fail any more.
pub(super) struct Loaded<T> {
    pub crowd: Crowd<T>,
    carried: Carried,
    /// The keys that have a saved value.
    keys: Vec<u32>,
    /// What agents of a changed tree held: the squad, the key and how many.
    tokens: Vec<(u32, String, i32)>,
}

impl<T> Crowd<T> {
    /// Saves the whole crowd: its clock, its shared keys, and every agent with its timers, running tasks and
    /// waiting messages.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot(Sealed::new(self.save()))
    }

    /// Replaces all agents with those of a snapshot. No hook runs, for the old agents or the new.
    ///
    /// If the tree is the same, they go on as if nothing had happened, and the [`AgentId`]s and
    /// [`TaskHandle`](crate::ids::TaskHandle)s that the game saved with them are valid. If it has changed they keep
    /// their ids and begin a new pass, as after a [reload](Self::reload). An error leaves the crowd as it was.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<Carried, Error> {
        let loaded = self.load(self.image.clone(), snapshot.0.open()?, &SavedSquads::default())?;
        Ok(install(std::slice::from_mut(self), vec![Some(loaded)]).remove(0))
    }

    /// Saves one agent, to [restore](Self::restore_agent) it later or in another crowd of its tree.
    pub fn snapshot_agent(&self, agent: AgentId) -> Result<AgentSnapshot, Error> {
        let squad = self.squads.roster.of(self.slots.find(agent)?);
        let (shape, shared) = (Shape::of(self.schema()), self.saver(squad).shared_keys());
        let agent = self.save_agent(agent, true, &Verbatim::default());
        Ok(AgentSnapshot(Sealed::new(SavedLoneAgent { shape, shared, agent })))
    }

    /// Adds a saved agent under a new id, without running a hook. Its own clock goes on from where it was, and
    /// [`TaskHandle::moved_to`](crate::ids::TaskHandle::moved_to) renews its handles.
    ///
    /// Shared keys keep this crowd's values; the agent's observers notice those that differ from what it knew.
    /// It takes from them the tokens that it holds.
    pub fn restore_agent(&mut self, snapshot: &AgentSnapshot) -> Result<(AgentId, Carried), Error> {
        let (saved, image) = (snapshot.0.open()?, self.image.clone());
        let (schema, codec) = (image.schema(), self.codec.clone());
        let mut loader = Loader::new(schema, &codec, &saved.shape)?;
        loader.check_arguments()?;
        let (mut known, mut block) = (self.squads.block(OWN).to_vec(), self.new_block());
        loader.keys(&saved.shared, Memory::new(&mut known), true)?;
        loader.agent(&saved.agent, Memory::new(&mut block), self.clock)?;
        let agent = self.slots.insert(&block);
        self.spawned = self.spawned.wrapping_add(1);
        self.admit(agent, OWN, &saved.agent, &mut loader);
        self.arrive(agent.slot(), known);
        Ok((agent, loader.report()))
    }

    /// Takes an agent out, and gives back its tokens, without running a hook: as after [`snapshot_agent`](Self::snapshot_agent) when it moves
    /// to another crowd with its tasks still running.
    pub fn forget(&mut self, agent: AgentId) -> Result<(), Error> {
        self.slots.find(agent)?;
        self.release(agent);
        Ok(())
    }

    fn saver(&self, squad: u32) -> Saver<'_> {
        Saver { schema: self.schema(), codec: &self.codec, shared: self.squads.block(squad) }
    }

    fn save_agent(&self, agent: AgentId, whole: bool, but: &Verbatim) -> SavedAgent {
        let saver = self.saver(self.squads.roster.of(agent.slot()));
        let mut saved = saver.agent(self.slots.state(agent.slot()), self.age(agent.slot()), whole, but);
        for PendingMessage { message, from, start, .. } in self.inbox.of(agent) {
            let (name, payload) = (&self.schema().messages[message as usize], self.schema().payloads[message as usize]);
            let args = payload.map(|ty| Source::new(self.inbox.payloads(), start, &self.codec).value(ty));
            saved.add_message(Waiting { name: name.clone(), from, args });
        }
        saved
    }

    pub(super) fn save(&self) -> SavedCrowd {
        self.save_some(true, &Verbatim::default())
    }

    /// This crowd as it is under other code.
    pub(super) fn carry_to(&self, image: &Arc<Image>) -> Result<Loaded<T>, Error> {
        let (old, new) = (self.schema(), image.schema());
        let verbatim = Verbatim::between(old, new);
        let saved = self.save_some(old.fingerprint == new.fingerprint, &verbatim);
        let mut loaded = self.load(image.clone(), &saved, &self.save_squads())?;
        let Slots { states, stride, .. } = &mut loaded.crowd.slots;
        (0..).zip(states.chunks_exact_mut(*stride)).for_each(|(slot, new)| verbatim.copy(self.slots.state(slot), new));
        Ok(loaded)
    }

    /// Without `whole`, it saves only what outlives a change of the tree.
    fn save_some(&self, whole: bool, but: &Verbatim) -> SavedCrowd {
        SavedCrowd {
            shape: Shape::of(self.schema()),
            clock: self.clock,
            ticks: self.ticks,
            seed: self.seed,
            spawned: self.spawned,
            shared: self.saver(OWN).shared_keys(),
            generations: self.slots.generations.clone(),
            free: self.slots.free.clone(),
            agents: self.agents().map(|agent| self.save_agent(agent, whole, but)).collect(),
        }
    }

    pub(super) fn save_squads(&self) -> SavedSquads {
        let keys =
            (0..).zip(&self.squads.joined).skip(1).map(|(squad, &joined)| (joined, self.saver(squad).shared_keys()));
        let of_agents = self.agents().map(|agent| self.squads.roster.of(agent.slot()));
        SavedSquads { keys: keys.collect(), of_agents: of_agents.collect() }
    }

    pub(super) fn load(&self, image: Arc<Image>, saved: &SavedCrowd, squads: &SavedSquads) -> Result<Loaded<T>, Error> {
        let schema = image.schema();
        image.code(!self.traced.is_empty())?;
        let mut new = Self::linked(image.clone(), Link::new(self.link.bindings, schema)?);
        let (codec, mut tokens) = (new.codec.clone(), Vec::new());
        let mut loader = Loader::new(schema, &codec, &saved.shape)?;
        if !saved.agents.is_empty() {
            loader.check_arguments()?;
        }
        let fits = |slots: &Slots| slots.living == saved.agents.len() && (0..NEVER).contains(&saved.clock);
        let slots = self.slots.with_generations(&schema.state, &saved.generations, &saved.free).filter(fits);
        new.slots = slots.ok_or_else(|| damaged("its slots or its clock make no sense"))?;
        (new.clock, new.ticks, new.seed, new.spawned) = (saved.clock, saved.ticks, saved.seed, saved.spawned);
        loader.keys(&saved.shared, new.squads.memory(OWN), true)?;
        (!self.peers.is_empty()).then(|| new.squads.grow(squads.keys.len() + 1, &schema.shared));
        for (squad, (joined, keys)) in (1..).zip(&squads.keys) {
            new.squads.joined[squad as usize] = *joined;
            loader.keys(keys, new.squads.memory(squad), true)?;
        }
        for (index, (agent, saved)) in new.agents().collect::<Vec<_>>().into_iter().zip(&saved.agents).enumerate() {
            let squad = squads.of_agents.get(index).copied().unwrap_or(OWN);
            if new.squads.joined.get(squad as usize) != Some(&true) {
                return Err(damaged("an agent's squad is missing"));
            }
            if schema.generator.is_some() && saved.generator.is_none() {
                new.equip(agent.slot());
            }
            loader.agent(saved, new.slots.memory(agent.slot()), new.clock)?;
            new.admit(agent, squad, saved, &mut loader);
            tokens.extend(loader.loose_tokens(saved).map(|(key, count)| (squad, key, count)));
        }
        Ok(Loaded { crowd: new, carried: loader.report(), keys: loader.carried_keys(), tokens })
    }

    /// Lets a loaded agent run, and sends it the messages that were on their way.
    fn admit(&mut self, agent: AgentId, squad: u32, saved: &SavedAgent, loader: &mut Loader) {
        self.register(agent.slot(), squad);
        self.slots.wakes[agent.slot()] = if saved.paused || saved.faulted { PARKED } else { AT_ONCE };
        for (message, from, args) in loader.messages(saved) {
            _ = self.enqueue(agent, message, from, |sink, ty| sink.value(0, ty, &args));
        }
    }
}

/// Puts loaded crowds in the places of the old ones, and gives back the tokens that their agents have lost.
pub(super) fn install<T>(crowds: &mut [Crowd<T>], loaded: Vec<Option<Loaded<T>>>) -> Vec<Carried> {
    let (mut reports, mut kept, mut loose, mut traced) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (index, (old, loaded)) in crowds.iter_mut().zip(loaded).enumerate() {
        reports.push(loaded.as_ref().map(|loaded| loaded.carried.clone()).unwrap_or_default());
        kept.push(loaded.as_ref().map(|loaded| loaded.keys.clone()));
        let Some(Loaded { crowd: mut new, tokens, .. }) = loaded else { continue };
        old.seal_events();
        (new.events, new.post.lost) = (std::mem::take(&mut old.events), old.post.lost);
        (new.peers, new.overheard, new.watch) = (old.peers.clone(), old.overheard, old.watch.take());
        traced.extend(old.traced.iter().map(|&slot| (index, old.slots.id(slot))));
        loose.extend(tokens.into_iter().map(|tokens| (index, tokens)));
        *old = new;
    }
    if crowds.first().is_some_and(|first| !first.peers.is_empty()) {
        routes::connect(crowds, 0);
        // A tree that has gained a key takes the value that its squad has, or else the first tree's default.
        for squad in 1..crowds[0].squads.count() as u32 {
            for (from, kept) in kept.iter().enumerate() {
                sharing::copy_to_all(crowds, from, squad, |key| kept.as_ref().is_none_or(|kept| kept.contains(&key)));
            }
            (0..crowds.len()).for_each(|from| sharing::copy_to_all(crowds, from, squad, |_| true));
        }
    }
    for (home, (squad, name, count)) in loose {
        let others = (0..crowds.len()).filter(|&index| squad != OWN && crowds[index].squads.joined[squad as usize]);
        let counts = |index: usize| {
            let key = crowds[index].schema().shared_key(&name)?;
            (crowds[index].type_of(key) == Base::Int.plain()).then_some((index, key))
        };
        if let Some((index, key)) = std::iter::once(home).chain(others).find_map(counts) {
            crowds[index].change_shared(squad, None, |tree, _, shared| tokens::add(tree, shared, key, count));
            sharing::pass_on(crowds, index);
        }
    }
    // One that the snapshot lacks is refused, and the traced code has been built.
    traced.into_iter().for_each(|(index, agent)| _ = crowds[index].set_traced(agent, true));
    crowds.iter_mut().for_each(Crowd::report_to_viewer);
    reports
}
