//! The bodies of the player and the agents, and how they walk.

use std::sync::Arc;

use glam::Vec2;
use landmass::{
    Agent, AgentState, Archipelago, ArchipelagoOptions, Character, CharacterId, FromAgentRadius, Island,
    TargetReachedCondition, Transform, XY,
};
use ramus::{Entity, Outcome, Status, Task, TaskHandle, Vec3};

use crate::level::{Level, RADIUS};

/// Agents are the entities from 1 on.
pub const PLAYER: Entity = Entity(0);
const PLAYER_SPEED: f32 = 1100.0;
const AGENT_SPEED: f32 = 600.0;

pub struct World {
    pub level: Level,
    navigation: Archipelago<XY>,
    player: CharacterId,
    bodies: Vec<Body>,
}

struct Body {
    agent: landmass::AgentId,
    /// The `MoveTo` that is running, and its goal.
    walk: Option<(TaskHandle, Goal)>,
}

#[derive(Clone, Copy)]
pub enum Goal {
    Entity(Entity),
    Place(Vec2),
}

impl World {
    pub fn new(level: Level) -> Self {
        let options = ArchipelagoOptions {
            point_sample_distance: RADIUS,
            neighbourhood: 4.0 * RADIUS,
            ..ArchipelagoOptions::from_agent_radius(RADIUS)
        };
        let mut navigation = Archipelago::new(options);
        navigation.add_island(Island::new(Transform::default(), Arc::new(level.navigation_mesh())));
        let player =
            navigation.add_character(Character { position: level.player, velocity: Vec2::ZERO, radius: RADIUS });
        navigation.update(0.0);
        Self { level, navigation, player, bodies: Vec::new() }
    }

    pub fn add_body(&mut self, place: Vec2) -> Entity {
        let agent = self.navigation.add_agent(Agent::create(place, Vec2::ZERO, RADIUS, AGENT_SPEED, 1.2 * AGENT_SPEED));
        self.bodies.push(Body { agent, walk: None });
        Entity(self.bodies.len() as u64)
    }

    /// Where an entity is. One that a script has made up is at the origin.
    pub fn place(&self, entity: Entity) -> Vec2 {
        let place = match entity {
            PLAYER => self.navigation.get_character(self.player).map(|player| player.position),
            _ => self.body(entity).and_then(|body| self.navigation.get_agent(body.agent)).map(|agent| agent.position),
        };
        place.unwrap_or_default()
    }

    pub fn is_walking(&self, entity: Entity) -> bool {
        self.body(entity).is_some_and(|body| body.walk.is_some())
    }

    /// Moves an entity at once.
    pub fn put(&mut self, entity: Entity, place: Vec2) {
        match entity {
            PLAYER => self.player().position = place,
            _ => self.agent(entity.0 as usize - 1).position = place,
        }
    }

    /// Navigation does the walking, so the task needs no ticks. It ends with `gap` between two bodies at the goal.
    pub fn walk(&mut self, task: &Task, goal: Goal, gap: f32) -> Status {
        let body = task.entity().0 as usize - 1;
        // In a parallel, a script can ask for two walks at once. The later one wins.
        if let Some((earlier, _)) = self.bodies[body].walk.replace((task.handle(), goal)) {
            task.finish(earlier, Outcome::Failure);
        }
        self.agent(body).target_reached_condition = TargetReachedCondition::Distance(Some(gap + 2.0 * RADIUS));
        Status::Waiting
    }

    pub fn halt(&mut self, task: &Task) -> Status {
        self.bodies[task.entity().0 as usize - 1].walk.take_if(|(walk, _)| *walk == task.handle());
        Status::Failure
    }

    /// The nearest place where one can stand, if there is one within `reach`.
    pub fn floor_near(&self, place: Vec2, reach: f32) -> Option<Vec2> {
        self.navigation.sample_point(place, &reach).ok().map(|nearest| nearest.point())
    }

    fn player(&mut self) -> &mut Character<XY> {
        self.navigation.get_character_mut(self.player).expect("the player is never removed")
    }

    fn body(&self, entity: Entity) -> Option<&Body> {
        self.bodies.get((entity.0 as usize).checked_sub(1)?)
    }

    fn agent(&mut self, body: usize) -> &mut Agent<XY> {
        self.navigation.get_agent_mut(self.bodies[body].agent).expect("bodies are never removed")
    }

    /// Where a step from a place ends. One into a wall slides along it.
    fn slide(&self, from: Vec2, step: Vec2) -> Vec2 {
        self.floor_near(from + step, RADIUS).unwrap_or(from)
    }

    /// Moves everyone, and gives the walks that are over.
    pub fn step(&mut self, steering: Vec2, dt: f32) -> Vec<(TaskHandle, Outcome)> {
        let velocity = steering.normalize_or_zero() * PLAYER_SPEED;
        let position = self.slide(self.place(PLAYER), velocity * dt);
        *self.player() = Character { position, velocity, radius: RADIUS };
        for body in 0..self.bodies.len() {
            self.agent(body).current_target = self.bodies[body].walk.map(|(_, goal)| match goal {
                Goal::Entity(entity) => self.place(entity),
                Goal::Place(place) => place,
            });
        }
        self.navigation.update(dt);

        let mut over = Vec::new();
        for body in 0..self.bodies.len() {
            let agent = self.agent(body);
            let (from, velocity, state) = (agent.position, *agent.get_desired_velocity(), agent.state());
            (self.agent(body).position, self.agent(body).velocity) = (self.slide(from, velocity * dt), velocity);
            if let Some((task, _)) = self.bodies[body].walk.take_if(|_| state != AgentState::Moving) {
                over.push((task, if state == AgentState::ReachedTarget { Outcome::Success } else { Outcome::Failure }));
            }
        }
        over
    }
}

pub fn to_script(Vec2 { x, y }: Vec2) -> Vec3 {
    Vec3 { x, y, z: 0.0 }
}
