//! The resource that holds a script's agents, by entity.

use std::any::TypeId;

use bevy_asset::Handle;
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use ramus::{AgentId, Data, Key, Message, Population, SquadId, TypedMessage};

use crate::RamusScript;
use crate::members::Member;
use crate::tasks::Runs;

type Request<S> = Box<dyn FnOnce(&mut Agents<S>) -> Result + Send + Sync>;

/// All agents of one script. `S` is its bindings' `Script`.
///
/// An entity's agent is here as soon as its [`Agent`](crate::Agent) is inserted. While the script is still loading,
/// writes and messages wait for it, and reads are errors.
#[derive(Resource)]
pub struct Agents<S: 'static> {
    pub(crate) script: Handle<RamusScript>,
    /// It has no crowds until the script has loaded.
    pub(crate) population: Population<S>,
    pub(crate) trees: Vec<TypeId>,
    pub(crate) members: EntityHashMap<Member<S>>,
    pub(crate) squads: EntityHashMap<SquadId>,
    pub(crate) runs: Vec<(TypeId, Runs)>,
    /// Those that have lost their component, and need the host to be wound up.
    pub(crate) leaving: Vec<AgentId>,
    /// `None` once the first load is over, for better or worse.
    pub(crate) waiting: Option<Vec<Request<S>>>,
    /// The entities that got their agents before the script had loaded, in order.
    pub(crate) early: Vec<Entity>,
}

impl<S> Agents<S> {
    pub(crate) fn new(script: Handle<RamusScript>, trees: Vec<TypeId>) -> Self {
        Self {
            script,
            population: Population::new(),
            trees,
            members: EntityHashMap::new(),
            squads: EntityHashMap::new(),
            runs: Vec::new(),
            leaving: Vec::new(),
            waiting: Some(Vec::new()),
            early: Vec::new(),
        }
    }

    /// The script's asset.
    pub fn script(&self) -> &Handle<RamusScript> {
        &self.script
    }

    /// Whether the script has loaded, so that agents run.
    pub fn is_loaded(&self) -> bool {
        !self.population.crowds().is_empty()
    }

    pub(crate) fn check_loaded(&self) -> Result {
        if self.is_loaded() { Ok(()) } else { Err("the script has not loaded".into()) }
    }

    /// What the [population](Self::population) calls an entity's agent.
    pub fn id(&self, entity: Entity) -> Result<AgentId> {
        self.check_loaded()?;
        let id = self.members.get(&entity).and_then(|member| member.id);
        id.ok_or_else(|| format!("{entity} has no `Agent` of this script").into())
    }

    /// What the [population](Self::population) calls the squad that an entity is.
    pub fn squad_id(&self, squad: Entity) -> Result<SquadId> {
        self.squads.get(&squad).copied().ok_or_else(|| format!("{squad} is no `Squad`").into())
    }

    /// For all else that can be asked: an agent's result, its active nodes, the last tick's mail.
    pub fn population(&self) -> &Population<S> {
        &self.population
    }

    /// For all else that can be done: `finish` by a handle, `stop`, `restart`, `pause`, `trace`. Leave it to the plugin
    /// to add and remove agents and squads, to tick, to reload and to restore.
    pub fn population_mut(&mut self) -> &mut Population<S> {
        &mut self.population
    }

    fn request(&mut self, request: impl FnOnce(&mut Self) -> Result + Send + Sync + 'static) -> Result {
        if let Some(waiting) = &mut self.waiting {
            waiting.push(Box::new(request));
            return Ok(());
        }
        self.check_loaded()?;
        request(self)
    }

    /// The value of an agent's key.
    pub fn get<V: Data, Board>(&self, entity: Entity, key: Key<V, Board>) -> Result<V> {
        Ok(self.population.get(self.id(entity)?, key)?)
    }

    /// Writes an agent's key. Its observers notice in the next tick.
    pub fn set<V, Board: 'static>(&mut self, entity: Entity, key: Key<V, Board>, value: V) -> Result
    where
        V: Data + Send + Sync + 'static,
    {
        self.request(move |all| Ok(all.population.set(all.id(entity)?, key, value)?))
    }

    /// The value of a `shared` key in a [`Squad`](crate::Squad).
    pub fn get_shared<V: Data, Board>(&self, squad: Entity, key: Key<V, Board>) -> Result<V> {
        self.check_loaded()?;
        Ok(self.population.get_shared(self.squad_id(squad)?, key)?)
    }

    /// Writes a `shared` key of a [`Squad`](crate::Squad).
    pub fn set_shared<V, Board: 'static>(&mut self, squad: Entity, key: Key<V, Board>, value: V) -> Result
    where
        V: Data + Send + Sync + 'static,
    {
        self.request(move |all| Ok(all.population.set_shared(all.squad_id(squad)?, key, value)?))
    }

    /// Sends an agent a message, which arrives at the start of its next tick.
    pub fn send(&mut self, entity: Entity, message: Message) -> Result {
        self.request(move |all| Ok(all.population.send(all.id(entity)?, message)?))
    }

    /// As [`send`](Self::send), for a message with arguments.
    pub fn send_typed<M: TypedMessage + Send + Sync + 'static>(&mut self, entity: Entity, message: M) -> Result {
        self.request(move |all| Ok(all.population.send_typed(all.id(entity)?, message)?))
    }

    /// Catches up with all that the game did while the script was loading.
    pub(crate) fn begin(&mut self, population: Population<S>) {
        self.population = population;
        let mut squads: Vec<_> = self.squads.iter_mut().collect();
        squads.sort_unstable_by_key(|(entity, _)| **entity);
        squads.into_iter().for_each(|(_, id)| *id = self.population.add_squad());
        std::mem::take(&mut self.early).into_iter().for_each(|entity| self.settle(entity));
        for request in self.waiting.take().into_iter().flatten() {
            request(self).unwrap_or_else(|error| log::warn!("a request from before the script had loaded: {error}"));
        }
    }
}
