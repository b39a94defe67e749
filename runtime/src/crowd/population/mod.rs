//! A population: the crowds of several trees, with their squads and mail. This file makes one and runs it as a whole.

mod agents;
mod squads;

use std::collections::BTreeSet;
use std::time::Duration;

use super::saves::{Loaded, install};
use super::{Crowd, Mail, Split, obey, reload, routes, sharing, watch};
use crate::engine::program::Program;
use crate::error::{Error, ErrorKind};
use crate::host::{Bindings, Dynamic};
use crate::ids::{AgentId, GENERATION_BITS};
use crate::snapshot::format::{SavedCrowd, SavedPopulation, SavedSquads, damaged};
use crate::snapshot::{Carried, PopulationSnapshot, Sealed};
use crate::trace::Event;

const MAX_CROWDS: usize = 1 << (u32::BITS - GENERATION_BITS);

/// A tree whose crowds can be in a [`Population<Self::Script>`]. The bindings implement it.
pub trait OfScript {
    /// The bindings' `Script`, or [`Dynamic`] without them.
    type Script;

    #[doc(hidden)]
    const NAME: &'static str;
}

impl OfScript for Dynamic {
    type Script = Dynamic;
    const NAME: &'static str = "";
}

/// The crowds of several trees, whose agents form squads and send each other messages.
///
/// An [`AgentId`] or a task's handle is unique in the whole population, so the methods for one agent are those of a
/// [`Crowd`]. `S` is the bindings' `Script`, or [`Dynamic`] without them.
pub struct Population<S = Dynamic> {
    crowds: Vec<Crowd<S>>,
    /// The generation of each squad, which is odd while it exists. Number 0 stands for each crowd's own.
    squads: Vec<u32>,
    free_squads: BTreeSet<u32>,
    events: Vec<Event>,
}

impl<S> Default for Population<S> {
    fn default() -> Self {
        Self { crowds: Vec::new(), squads: vec![0], free_squads: BTreeSet::new(), events: Vec::new() }
    }
}

impl<S> Population<S> {
    /// One without crowds.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a crowd that has had no agents. Crowds tick in the order in which they are added, and there can be 256.
    ///
    /// If a tree has several, new agents go into the last.
    pub fn add<T: OfScript<Script = S>>(&mut self, crowd: Crowd<T>) -> Result<(), Error> {
        self.admits(&crowd)?;
        let mut new = Crowd { squads: crowd.squads, seed: crowd.seed, ..Crowd::linked(crowd.image, crowd.link) };
        // The values of its own squad may hold names that the game has given.
        new.codec = crowd.codec;
        new.slots.position = Some(self.crowds.len() as u32);
        new.squads.grow(self.squads.len(), &new.image.schema().shared);
        self.crowds
            .first()
            .inspect(|first| (new.clock, new.ticks, new.overheard) = (first.clock, first.ticks, first.overheard));
        self.crowds.push(new);
        let known = self.crowds.len() - 1;
        routes::connect(&mut self.crowds, known);
        self.hand_on_settings(known);
        Ok(())
    }

    /// Whether [`add`](Self::add) would take a crowd.
    #[doc(hidden)]
    pub fn admits<T>(&self, crowd: &Crowd<T>) -> Result<(), Error> {
        if !crowd.slots.wakes.is_empty() {
            let message =
                format!("this crowd of `{}` has had agents; add it first, and spawn then", crowd.schema().tree);
            return Err(Error::new(ErrorKind::Mismatch, message));
        }
        if self.crowds.len() == MAX_CROWDS {
            return Err(Error::new(ErrorKind::TooMany, format!("a population holds {MAX_CROWDS} crowds at most")));
        }
        Ok(())
    }

    /// Its crowds, in order.
    pub fn crowds(&self) -> &[Crowd<S>] {
        &self.crowds
    }

    /// The crowd that an agent is in, which tells its [`result`](Crowd::result), its [`keys`](Crowd::keys) and the like.
    pub fn crowd(&self, agent: AgentId) -> Result<&Crowd<S>, Error> {
        self.home(agent).map(|index| &self.crowds[index])
    }

    #[inline]
    fn home(&self, agent: AgentId) -> Result<usize, Error> {
        let gone = || Error::new(ErrorKind::StaleAgent, "the agent is not in this population: it has been removed");
        self.crowds.get(agent.crowd()).filter(|crowd| crowd.contains(agent)).map(|_| agent.crowd()).ok_or_else(gone)
    }

    /// Lends one crowd, for anything but ticking, removing, reloading, restoring it and taking its events.
    #[doc(hidden)]
    #[inline]
    pub fn with_crowd<R>(&mut self, index: usize, act: impl FnOnce(&mut Crowd<S>) -> R) -> R {
        let result = act(&mut self.crowds[index]);
        if !self.crowds[index].overheard && !self.crowds[index].traced.is_empty() {
            self.crowds.iter_mut().for_each(|crowd| crowd.overheard = true);
        }
        sharing::pass_on(&mut self.crowds, index);
        self.crowds[index].overheard.then(|| self.keep_events());
        result
    }

    #[doc(hidden)]
    #[inline]
    pub fn with_crowd_of<R, E: From<Error>>(
        &mut self,
        agent: AgentId,
        act: impl FnOnce(&mut Crowd<S>) -> Result<R, E>,
    ) -> Result<R, E> {
        self.with_crowd(self.home(agent)?, act)
    }

    fn keep_events(&mut self) {
        self.crowds.iter_mut().for_each(|crowd| self.events.append(&mut crowd.take_events()));
    }

    /// [Ticks](Crowd::tick) each crowd in turn. Then it posts what scripts have sent, and does what hooks have asked for.
    ///
    /// # Panics
    ///
    /// If a hook does, once all other agents have had their tick.
    pub fn tick<H: ?Sized>(&mut self, host: &mut H, dt: Duration)
    where
        S: Bindings<H>,
    {
        self.tick_in_batches(host, dt, 1, |_, _| {});
    }

    /// As [`tick`](Self::tick), with the same events, on the game's own threads. `run` is called for each crowd in
    /// turn, to tick up to `batches` [batches](Split::batches) of it; those that it leaves tick with `host`.
    pub fn tick_in_batches<H: ?Sized>(
        &mut self,
        host: &mut H,
        dt: Duration,
        batches: usize,
        mut run: impl FnMut(&mut H, &mut Split<S>),
    ) where
        S: Bindings<H>,
    {
        let is_held = watch::holds(&mut self.crowds);
        self.keep_events();
        let tracing = self.crowds.iter().any(|crowd| !crowd.traced.is_empty());
        self.crowds.iter_mut().for_each(|crowd| crowd.overheard = tracing);
        if is_held {
            return obey::end_tick(&mut self.crowds, host);
        }
        // An agent that hears of another tree's write does so in this tick, even if its own turn is yet to come.
        let dt = self.crowds.iter_mut().map(|crowd| crowd.advance(dt)).max().unwrap_or(0);
        for index in 0..self.crowds.len() {
            self.with_crowd(index, |crowd| {
                let mut split = crowd.begin(dt, batches);
                run(host, &mut split);
                split.batches().for_each(|batch| batch.tick(host));
            });
        }
        obey::end_tick(&mut self.crowds, host);
    }

    /// The events of the traced agents since they were last taken.
    pub fn take_events(&mut self) -> Vec<Event> {
        self.keep_events();
        std::mem::take(&mut self.events)
    }

    /// What scripts sent in the last tick to entities that are no agents, in order. It is gone after the next tick.
    pub fn mail(&self) -> impl Iterator<Item = Mail<'_>> {
        self.crowds.iter().flat_map(Crowd::mail)
    }

    /// The [lost messages](Crowd::lost_messages) of all crowds.
    pub fn lost_messages(&self) -> u64 {
        self.crowds.iter().map(Crowd::lost_messages).sum()
    }

    /// [Reloads](Crowd::reload) every crowd, and says what became of each. Squads keep their members and their keys.
    ///
    /// The program must have all their trees, and those of one squad must still agree. An error changes nothing.
    ///
    /// # Panics
    ///
    /// If a hook does, once the reload is complete.
    pub fn reload<H: ?Sized>(&mut self, host: &mut H, program: &Program) -> Result<Vec<Carried>, Error>
    where
        S: Bindings<H>,
    {
        reload::reload(&mut self.crowds, host, program)
    }

    /// Saves every crowd and every squad, with the messages that are on their way to agents.
    pub fn snapshot(&self) -> PopulationSnapshot {
        let crowds = self.crowds.iter().map(|crowd| (crowd.save(), crowd.save_squads())).collect();
        PopulationSnapshot(Sealed::new(SavedPopulation { squads: self.squads[1..].into(), crowds }))
    }

    /// [Restores](Crowd::restore) every crowd and the squads, whose saved ids are valid again.
    ///
    /// The population must have the crowds that it had then, in that order. Any after those are left empty. An
    /// error changes nothing.
    pub fn restore(&mut self, snapshot: &PopulationSnapshot) -> Result<Vec<Carried>, Error> {
        let SavedPopulation { squads, crowds: saved } = snapshot.0.open()?;
        if let Some((lacking, _)) = saved.get(self.crowds.len()) {
            let message = format!("the snapshot has a crowd of `{}`; add one before restoring", lacking.shape.tree);
            return Err(Error::new(ErrorKind::Mismatch, message));
        }
        if saved.iter().any(|(crowd, own)| own.keys.len() != squads.len() || own.of_agents.len() != crowd.agents.len())
        {
            return Err(damaged("its crowds disagree about the squads"));
        }
        let load = |(index, crowd): (usize, &Crowd<S>)| -> Result<Loaded<S>, Error> {
            if let Some((saved, squads)) = saved.get(index) {
                return crowd.load(crowd.image.clone(), saved, squads);
            }
            let (clock, ticks) = saved.first().map_or((0, 0), |(first, _)| (first.clock, first.ticks));
            let empty = Crowd::<S>::linked(crowd.image.clone(), crowd.link.clone()).with_seed(crowd.seed).save();
            let squads = SavedSquads { keys: vec![Default::default(); squads.len()], of_agents: Vec::new() };
            crowd.load(crowd.image.clone(), &SavedCrowd { clock, ticks, ..empty }, &squads)
        };
        let loaded = self.crowds.iter().enumerate().map(load).collect::<Result<Vec<_>, _>>()?;
        routes::check_squads(&loaded.iter().map(|new| (&new.crowd.squads, new.crowd.schema())).collect::<Vec<_>>())?;
        self.squads = [&[0], &squads[..]].concat();
        self.list_free_squads();
        Ok(install(&mut self.crowds, loaded.into_iter().map(Some).collect()))
    }
}
