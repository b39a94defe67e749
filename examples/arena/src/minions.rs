//! The first level: a crowd of minions that close in on the player.

pub mod script {
    ramus::include_bindings!("minion");
}

use std::error::Error;
use std::path::Path;
use std::time::Duration;

use glam::Vec2;
use ramus::{AgentId, Carried, Context, Crowd, Entity, Status, Task, Vec3};

use crate::level::Level;
use crate::watch::Watch;
use crate::world::{Goal, PLAYER, World, to_script};
use script::{Approach, Minion};

pub const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../minion.bt");

pub struct Game {
    pub world: World,
    pub crowd: Crowd<Approach>,
    watch: Watch,
}

impl Game {
    pub fn new(level: Level, script: &Path) -> Result<Self, Box<dyn Error>> {
        let program = ramus::compile_file(script)?;
        Ok(Self { world: World::new(level), crowd: Approach::crowd(&program)?, watch: Watch::new(script, &program) })
    }

    pub fn spawn(&mut self, place: Vec2) -> AgentId {
        let agent = self.crowd.spawn(self.world.add_body(place));
        self.crowd.set(agent, Minion::TARGET, Some(PLAYER)).expect("it has just been spawned");
        agent
    }

    pub fn minions(&self) -> impl Iterator<Item = (AgentId, Entity)> {
        self.crowd.agents().filter_map(|agent| Some((agent, self.crowd.entity(agent).ok()?)))
    }

    /// One frame: the minions decide, and then everyone moves.
    pub fn step(&mut self, steering: Vec2, dt: Duration) {
        self.crowd.tick(&mut self.world, dt);
        for (task, outcome) in self.world.step(steering, dt.as_secs_f32()) {
            self.crowd.finish(task, outcome).expect("an abort drops the handle, so this run is not over");
        }
    }

    /// Reloads the script if it has been saved since the last look. After an error, the old tree runs on.
    pub fn reload_if_saved(&mut self) -> Option<Result<Carried, Box<dyn Error>>> {
        Some(self.watch.compile_if_saved()?.and_then(|program| Ok(self.crowd.reload(&mut self.world, &program)?)))
    }
}

impl script::Host for World {
    fn position(&mut self, _: &Context, of: Entity) -> Vec3 {
        to_script(self.place(of))
    }

    fn line_of_sight(&mut self, cx: &Context, to: Entity) -> bool {
        self.level.is_visible(self.place(cx.entity()), self.place(to))
    }

    fn move_to(&mut self, task: &Task, goal: Entity, radius: f32) -> Status {
        self.walk(task, Goal::Entity(goal), radius)
    }

    fn move_to_abort(&mut self, task: &Task, _: Entity, _: f32) -> Status {
        self.halt(task)
    }

    fn log(&mut self, cx: &Context, line: &str) {
        println!("minion {}: {line}", cx.entity().0);
    }
}
