//! Long tasks that are components.

use std::any::{TypeId, type_name};
use std::collections::BTreeMap;
use std::marker::PhantomData;

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::query::Allow;
use ramus::{Outcome, TaskHandle};

use crate::Agents;

/// The tasks that one type of component stands for. They are ordered so that every run of a game does the same.
/// `None` is for a component whose task a restore has taken away.
pub(crate) type Runs = BTreeMap<Entity, Option<TaskHandle>>;

/// Leads from a component to the script whose task it is.
#[derive(Resource)]
struct Owner<C: Component> {
    exchange: fn(&mut World, Entity, Option<TaskHandle>, Outcome),
    component: PhantomData<C>,
}

/// Ends the task that an entity's `C` stands for, and says which it stands for from now on.
fn exchange<S: 'static, C: Component>(world: &mut World, entity: Entity, next: Option<TaskHandle>, outcome: Outcome) {
    let Agents { runs, population, .. } = world.resource_mut::<Agents<S>>().into_inner();
    let runs = runs_of::<C>(runs);
    let last = match next {
        Some(_) => runs.insert(entity, next),
        None => runs.remove(&entity),
    };
    // It may have been aborted since.
    if let Some(last) = last.flatten().filter(|&last| Some(last) != next) {
        _ = population.finish(last, outcome);
    }
}

fn runs_of<C: Component>(all: &mut [(TypeId, Runs)]) -> &mut Runs {
    &mut all.iter_mut().find(|(id, _)| *id == TypeId::of::<C>()).expect("it is registered with its owner").1
}

pub(crate) fn register<S: 'static, C: Component>(world: &mut World) {
    assert!(!world.contains_resource::<Owner<C>>(), "`{}` is registered as a task twice", type_name::<C>());
    world.resource_mut::<Agents<S>>().runs.push((TypeId::of::<C>(), Runs::new()));
    world.insert_resource(Owner::<C> { exchange: exchange::<S, C>, component: PhantomData });
}

fn exchange_with_owner<C: Component>(
    world: &mut World,
    entity: Entity,
    next: Option<TaskHandle>,
    end: Outcome,
) -> Result {
    let unknown = || format!("`{0}` is no task; add `.task::<{0}>()` to its `RamusPlugin`", type_name::<C>());
    let exchange = world.get_resource::<Owner<C>>().ok_or_else(unknown)?.exchange;
    exchange(world, entity, next, end);
    Ok(())
}

pub(crate) fn start<C: Component>(world: &mut World, entity: Entity, task: TaskHandle, component: C) -> Result {
    exchange_with_owner::<C>(world, entity, Some(task), Outcome::Failure)?;
    if let Ok(mut entity) = world.get_entity_mut(entity) {
        entity.insert(component);
    }
    Ok(())
}

/// Lets systems finish the tasks that are components.
pub trait FinishTask {
    /// Finishes the task that [inserted](crate::Task::insert) a `C`, and removes that. The tree moves on in its next
    /// tick. If there is no such task any more, or no such entity, nothing else happens.
    fn finish<C: Component>(&mut self, outcome: Outcome) -> &mut Self;
}

impl FinishTask for EntityCommands<'_> {
    fn finish<C: Component>(&mut self, outcome: Outcome) -> &mut Self {
        let entity = self.id();
        self.commands().queue(move |world: &mut World| exchange_with_owner::<C>(world, entity, None, outcome));
        self.try_remove::<C>()
    }
}

/// Removes the components whose tasks are over, and fails the tasks whose components are gone.
pub(crate) fn sweep<S: 'static, C: Component>(
    agents: ResMut<Agents<S>>,
    holders: Query<(), (With<C>, Allow<Disabled>)>,
    mut commands: Commands,
) {
    let Agents { runs, population, .. } = agents.into_inner();
    runs_of::<C>(runs).retain(|&entity, &mut task| {
        if !holders.contains(entity) {
            task.into_iter().for_each(|task| _ = population.finish(task, Outcome::Failure));
            return false;
        }
        let running = task.is_some_and(|task| population.crowd(task.agent()).is_ok_and(|crowd| crowd.is_running(task)));
        if !running {
            commands.entity(entity).try_remove::<C>();
        }
        running
    });
}
