//! The first level in the window.

use std::error::Error;
use std::time::Duration;

use arena::level::{Level, RADIUS};
use arena::minions::Game;
use arena::world::PLAYER;
use glam::Vec2;
use macroquad::prelude::{Color, DARKGRAY, WHITE};
use ramus::{AgentId, Event};

use super::{Input, Scene, disc, draw_player, inspector, line, ring};

const WALKING: Color = Color::from_hex(0xffa53d);
const STANDING: Color = Color::from_hex(0xff5252);

impl Scene for Game {
    fn play(&mut self, input: Input, dt: Duration) {
        self.step(input.steering, dt);
    }

    fn reload(&mut self) -> Option<Result<String, Box<dyn Error>>> {
        Some(self.reload_if_saved()?.map(|carried| carried.to_string()))
    }

    fn status(&self) -> String {
        let walking = self.minions().filter(|&(_, entity)| self.world.is_walking(entity)).count();
        format!("{walking} walking, {} standing", self.crowd.len() - walking)
    }

    fn level(&self) -> &Level {
        &self.world.level
    }

    fn agents(&self) -> Vec<(AgentId, Vec2)> {
        self.minions().map(|(agent, entity)| (agent, self.world.place(entity))).collect()
    }

    fn draw(&self, selected: Option<AgentId>) {
        let (world, player) = (&self.world, self.world.place(PLAYER));
        for (agent, entity) in self.minions() {
            let place = world.place(entity);
            disc(place, RADIUS, if world.is_walking(entity) { WALKING } else { STANDING });
            if selected == Some(agent) {
                ring(place, 1.75 * RADIUS, 2.0, WHITE);
                line(place, player, 1.0, if world.level.is_visible(place, player) { WHITE } else { DARKGRAY });
            }
        }
        draw_player(player);
    }

    fn trace(&mut self, agent: AgentId, on: bool) -> Result<(), ramus::Error> {
        self.crowd.trace(agent, on)
    }

    fn take_events(&mut self) -> Vec<Event> {
        self.crowd.take_events()
    }

    fn describe(&self, agent: AgentId) -> Result<Vec<String>, ramus::Error> {
        inspector::describe("minion", &self.crowd, agent)
    }
}
