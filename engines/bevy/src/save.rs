//! Save games.

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use ramus::{AgentId, Carried, PopulationSnapshot, SquadId, TaskHandle};
use serde::{Deserialize, Serialize};

use crate::Agents;

/// All that a script's agents and squads know and are doing. Store it in any format of serde.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Save {
    population: PopulationSnapshot,
    /// The agents that had lost their component, and were yet to be wound up.
    leaving: Vec<AgentId>,
    squads: Vec<(ramus::Entity, SquadId)>,
    /// For each component that is a task, in the plugin's order.
    runs: Vec<Vec<(ramus::Entity, TaskHandle)>>,
}

impl<S> Agents<S> {
    /// Saves all agents and squads. Their components, those of tasks too, are for the game to save.
    pub fn save(&self) -> Result<Save> {
        self.check_loaded()?;
        let mut squads: Vec<_> = self.squads.iter().map(|(&entity, &id)| (entity.into(), id)).collect();
        squads.sort_unstable();
        let runs =
            self.runs.iter().map(|(_, runs)| runs.iter().filter_map(|(&on, &task)| Some((on.into(), task?))).collect());
        Ok(Save { population: self.population.snapshot(), leaving: self.leaving.clone(), squads, runs: runs.collect() })
    }

    /// Lets agents go on from a save, once the game has put back their entities and components. `map` gives the entity
    /// that a saved one is now. The result says what became of each tree, and an error changes nothing.
    ///
    /// Components decide who is an agent and in which squad: one that the save lacks starts afresh, and a saved one
    /// without its [`Agent`](crate::Agent) is wound up. No hook runs for what agents were doing until now.
    pub fn restore(&mut self, save: &Save, mut map: impl FnMut(Entity) -> Entity) -> Result<Vec<Carried>> {
        self.check_loaded()?;
        // Where nothing has been written yet there is a zero, which is no entity of Bevy's.
        let each = |saved: ramus::Entity| Entity::try_from_bits(saved.0).map_or(saved, |saved| map(saved).into());
        let carried = self.population.restore(&save.population.map_entities(each)?)?;
        let mut map = |saved: ramus::Entity| map(saved.into());

        let mut saved_squads: EntityHashMap<_> = save.squads.iter().map(|&(squad, id)| (map(squad), id)).collect();
        let mut squads: Vec<_> = self.squads.iter_mut().collect();
        squads.sort_unstable_by_key(|(entity, _)| **entity);
        for (entity, id) in squads {
            *id = saved_squads.remove(entity).unwrap_or_else(|| self.population.add_squad());
        }
        saved_squads.values().for_each(|&squad| _ = self.population.remove_squad(squad));

        self.leaving.clear();
        self.members.values_mut().for_each(|member| member.id = None);
        for (tree, crowd) in self.trees.iter().zip(self.population.crowds()) {
            for id in crowd.agents() {
                let member = crowd.entity(id).ok().and_then(|entity| self.members.get_mut(&Entity::from(entity)));
                match member.filter(|member| member.tree == *tree && !save.leaving.contains(&id)) {
                    Some(member) => self.leaving.extend(member.id.replace(id)),
                    None => self.leaving.push(id),
                }
            }
        }
        let mut entities: Vec<Entity> = self.members.keys().copied().collect();
        entities.sort_unstable();
        entities.into_iter().for_each(|entity| self.settle(entity));

        for (index, (_, runs)) in self.runs.iter_mut().enumerate() {
            // The components of the tasks that ran until now are swept away, unless a saved task takes them over.
            runs.values_mut().for_each(|task| *task = None);
            runs.extend(save.runs.get(index).into_iter().flatten().map(|&(entity, task)| (map(entity), Some(task))));
        }
        Ok(carried)
    }
}
