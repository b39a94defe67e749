//! The components that make entities agents and squads, and how the population follows them.

use std::any::{TypeId, type_name};

use bevy_app::App;
use bevy_ecs::component::ComponentId;
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use bevy_reflect::Reflect;
use ramus::{AgentId, OfScript, Population, Tree};

use crate::{Agents, Inspect};

/// Makes its entity run a tree, with these arguments: `Agent(wolf::Hunt { den })`.
///
/// Once it is removed or replaced, or the entity is despawned, the next tick begins by aborting its tasks. An entity
/// runs one tree of a script, so inserting another removes this one.
#[derive(Component, Clone, Debug)]
#[component(immutable, on_insert = arrive::<T>, on_discard = depart::<T>)]
pub struct Agent<T: Tree + OfScript + Clone + Send + Sync + 'static>(pub T);

/// Makes its entity a squad: one set of values for the `shared` keys of each script, which lasts as long as this does.
#[derive(Component, Reflect, Clone, Debug, Default)]
#[reflect(Component)]
pub struct Squad;

/// Puts an agent into a squad. That entity becomes a [`Squad`] if it is none.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component)]
#[relationship(relationship_target = SquadMembers)]
pub struct InSquad(pub Entity);

/// The entities that are [`InSquad`] with this one.
#[derive(Component, Reflect, Debug, Default)]
#[reflect(Component)]
#[relationship_target(relationship = InSquad)]
#[require(Squad)]
pub struct SquadMembers(Vec<Entity>);

type Spawn<S> = Box<dyn Fn(&mut Population<S>) -> Result<AgentId, ramus::Error> + Send + Sync>;

/// What an entity's components ask for.
pub(crate) struct Member<S> {
    pub id: Option<AgentId>,
    pub tree: TypeId,
    component: ComponentId,
    squad: Option<Entity>,
    spawn: Spawn<S>,
}

impl<S> Agents<S> {
    /// Gives an entity its agent if it lacks one, and puts that into its squad.
    pub(crate) fn settle(&mut self, entity: Entity) {
        if self.is_loaded() {
            self.try_settle(entity).unwrap_or_else(|error| log::error!("{entity}: {error}"));
        }
    }

    fn try_settle(&mut self, entity: Entity) -> Result<(), ramus::Error> {
        let Self { members, population, squads, .. } = self;
        let Some(member) = members.get_mut(&entity) else { return Ok(()) };
        let id = member.id.map_or_else(|| (member.spawn)(population), Ok)?;
        member.id = Some(id);
        match member.squad.and_then(|squad| squads.get(&squad).copied()) {
            // A hook may have removed the agent.
            squad if population.squad_of(id).unwrap_or(squad) == squad => Ok(()),
            Some(squad) => population.join(id, squad),
            None => population.leave(id),
        }
    }

    fn found(&mut self, squad: Entity) {
        self.squads.entry(squad).or_insert_with(|| self.population.add_squad());
    }

    fn assign(&mut self, entity: Entity, squad: Option<Entity>) {
        self.members.entry(entity).and_modify(|member| member.squad = squad);
        self.settle(entity);
    }
}

fn arrive<T>(mut world: DeferredWorld, HookContext { entity, component_id: component, .. }: HookContext)
where
    T: Tree + OfScript + Clone + Send + Sync + 'static,
{
    let Some(Agent(tree)) = world.get::<Agent<T>>(entity).cloned() else { return };
    let squad = world.get::<InSquad>(entity).map(|squad| squad.0);
    let agents = world.get_resource_mut::<Agents<T::Script>>();
    let Some(mut agents) = agents.filter(|agents| agents.trees.contains(&TypeId::of::<T>())) else {
        return log::error!("{entity} cannot run `{0}`; add `.tree::<{0}>()` to a `RamusPlugin`", type_name::<T>());
    };
    let spawn = Box::new(move |all: &mut Population<T::Script>| all.spawn_with(entity.into(), tree.clone()));
    let other = agents.members.insert(entity, Member { id: None, tree: TypeId::of::<T>(), component, squad, spawn });
    if !agents.is_loaded() {
        agents.early.push(entity);
    }
    agents.settle(entity);
    if let Some(other) = other {
        agents.leaving.extend(other.id);
        let remove = move |mut entity: EntityWorldMut| _ = entity.remove_by_id(other.component);
        world.commands().entity(entity).queue_silenced(remove);
    }
}

fn depart<T: OfScript + 'static>(mut world: DeferredWorld, HookContext { entity, component_id, .. }: HookContext) {
    if let Some(mut agents) = world.get_resource_mut::<Agents<T::Script>>()
        && agents.members.get(&entity).is_some_and(|member| member.component == component_id)
    {
        let id = agents.members.remove(&entity).and_then(|member| member.id);
        agents.leaving.extend(id);
        world.get_mut::<Inspect>(entity).into_iter().for_each(|mut inspect| *inspect = Inspect::default());
    }
}

pub(crate) fn follow_squads<S: 'static>(app: &mut App) {
    let world = app.world_mut();
    let known: Vec<Entity> = world.query_filtered::<Entity, With<Squad>>().iter(world).collect();
    known.into_iter().for_each(|squad| world.resource_mut::<Agents<S>>().found(squad));

    app.add_observer(|add: On<Add, Squad>, members: Query<&SquadMembers>, mut agents: ResMut<Agents<S>>| {
        agents.found(add.entity);
        members.relationship_sources::<SquadMembers>(add.entity).for_each(|member| agents.settle(member));
    });
    app.add_observer(|remove: On<Remove, Squad>, mut agents: ResMut<Agents<S>>| {
        if let Some(squad) = agents.squads.remove(&remove.entity) {
            _ = agents.population.remove_squad(squad);
        }
    });
    app.add_observer(|insert: On<Insert, InSquad>, squads: Query<&InSquad>, mut agents: ResMut<Agents<S>>| {
        agents.assign(insert.entity, squads.get(insert.entity).ok().map(|squad| squad.0));
    });
    app.add_observer(|remove: On<Remove, InSquad>, mut agents: ResMut<Agents<S>>| agents.assign(remove.entity, None));
}
