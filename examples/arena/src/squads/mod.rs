//! The second level: two squads that fight each other, and the player. One population holds both kinds of trooper.

pub mod field;
pub mod map;

pub mod script {
    ramus::include_bindings!("squad");
}

use std::error::Error;
use std::path::Path;
use std::time::Duration;

use glam::Vec2;
use ramus::{AgentId, Carried, Entity, List, Population, SquadId};

use crate::watch::Watch;
use crate::world::{PLAYER, to_script};
use field::{Blow, Field};
use map::Side;
use script::{Hit, Script, Sniper, Soldier, Trooper};

pub const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../squad.bt");
pub const PLAYER_HEALTH: i32 = 200;
const KEPT: &str = "troopers are never removed";

pub struct Battle {
    pub field: Field,
    pub population: Population<Script>,
    /// By `Side`.
    pub squads: [SquadId; 2],
    pub player_health: i32,
    /// In the order of their entities.
    agents: Vec<AgentId>,
    watch: Watch,
}

impl Battle {
    pub fn new(script: &Path) -> Result<Self, Box<dyn Error>> {
        let program = ramus::compile_file(script)?;
        let mut population = Population::new();
        population.add(Soldier::crowd(&program)?)?;
        population.add(Sniper::crowd(&program)?)?;
        let squads = Side::BOTH.map(|_| population.add_squad());
        let (mut field, mut agents) = (Field::new(map::level()), Vec::new());
        for side in Side::BOTH {
            let first = agents.len();
            for (base, route) in side.soldiers() {
                let route = route.map(to_script).into();
                agents.push(population.spawn_with(field.enlist(side, base), Soldier { route })?);
            }
            let ladder = to_script(side.ladder());
            agents.push(population.spawn_with(field.enlist(side, side.sniper()), Sniper { ladder })?);
            for &agent in &agents[first..] {
                population.join(agent, squads[side as usize])?;
            }
        }
        let watch = Watch::new(script, &program);
        Ok(Self { field, population, squads, player_health: PLAYER_HEALTH, agents, watch })
    }

    pub fn agent(&self, trooper: Entity) -> AgentId {
        self.agents[trooper.0 as usize - 1]
    }

    pub fn health(&self, trooper: Entity) -> i32 {
        self.population.get(self.agent(trooper), Trooper::HEALTH).expect(KEPT)
    }

    pub fn free_tokens(&self, side: Side) -> i32 {
        self.population.get_shared(self.squads[side as usize], Trooper::TOKENS).expect("squads are never removed")
    }

    /// One frame: the troopers look and decide, then everyone moves, and blows land.
    pub fn step(&mut self, steering: Vec2, fires: bool, dt: Duration) {
        for (trooper, _) in self.field.troopers() {
            let in_view = List::try_from_iter(self.field.in_view(trooper)).expect("a squad has few enough enemies");
            self.population.set(self.agent(trooper), Trooper::IN_VIEW, in_view).expect(KEPT);
        }
        self.population.tick(&mut self.field, dt);
        let (over, blows) = self.field.step(steering, fires, dt.as_secs_f32());
        for (task, outcome) in over {
            self.population.finish(task, outcome).expect("an abort drops the handle, so this run is not over");
        }
        blows.into_iter().for_each(|blow| self.land(blow));
    }

    /// A trooper's script counts its own wounds. A player who falls begins again.
    pub fn land(&mut self, Blow { by, on, damage }: Blow) {
        if on != PLAYER {
            self.population.send_typed(self.agent(on), Hit { by, damage }).expect(KEPT);
        } else if damage < self.player_health {
            self.player_health -= damage;
        } else {
            self.player_health = PLAYER_HEALTH;
            self.field.world.put(PLAYER, self.field.world.level.player);
        }
    }

    /// Reloads the script if it has been saved since the last look. After an error, the old trees run on.
    pub fn reload_if_saved(&mut self) -> Option<Result<Vec<Carried>, Box<dyn Error>>> {
        Some(self.watch.compile_if_saved()?.and_then(|program| Ok(self.population.reload(&mut self.field, &program)?)))
    }
}
