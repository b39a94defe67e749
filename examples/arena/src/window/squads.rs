//! The second level in the window.

use std::error::Error;
use std::time::Duration;

use arena::level::{Level, RADIUS, Wall};
use arena::squads::field::{BLAST, Body, Deed, FLASH_TIME, Field};
use arena::squads::map::Side;
use arena::squads::script::{Clip, Trooper, Weapon};
use arena::squads::{Battle, PLAYER_HEALTH};
use arena::world::PLAYER;
use glam::{Vec2, vec2};
use macroquad::prelude as mq;
use macroquad::prelude::{Color, GRAY, Rect, SKYBLUE, WHITE};
use ramus::{AgentId, Entity, Event};

use super::{FLOOR, Input, Scene, block, disc, draw_player, inspector, line, ring, scale};

/// By `Side`.
const COLOURS: [Color; 2] = [Color::from_hex(0xffa53d), Color::from_hex(0xd58cff)];
const TOWER: Color = Color::from_hex(0x39424e);
const FULL_HEALTH: i32 = 100;

impl Scene for Battle {
    fn play(&mut self, input: Input, dt: Duration) {
        self.step(input.steering, input.fires, dt);
    }

    fn reload(&mut self) -> Option<Result<String, Box<dyn Error>>> {
        Some(self.reload_if_saved()?.map(|crowds| {
            let mut said: Vec<_> = crowds.iter().map(ToString::to_string).collect();
            said.dedup();
            said.join("; ")
        }))
    }

    fn status(&self) -> String {
        let squads = Side::BOTH.map(|side| {
            let standing = self.field.troopers().filter(|(_, body)| body.side == side && !body.is_down).count();
            format!("{side:?}: {standing} standing, tokens = {}", self.free_tokens(side))
        });
        squads.join(". ")
    }

    fn level(&self) -> &Level {
        &self.field.world.level
    }

    fn agents(&self) -> Vec<(AgentId, Vec2)> {
        self.field.troopers().map(|(entity, _)| (self.agent(entity), self.field.place(entity))).collect()
    }

    fn draw(&self, selected: Option<AgentId>) {
        let field = &self.field;
        Side::BOTH.into_iter().for_each(draw_tower);
        for (entity, body) in field.troopers() {
            ring(body.base, 1.5 * RADIUS, 1.0, colour(field, entity).with_alpha(0.3));
            draw_trooper(self, entity, body);
            if selected == Some(self.agent(entity)) {
                ring(field.place(entity), 2.0 * RADIUS, 2.0, WHITE);
                for contact in
                    self.population.get(self.agent(entity), Trooper::CONTACTS).iter().flat_map(|all| all.iter())
                {
                    ring(vec2(contact.at.x, contact.at.y), 2.5 * RADIUS, 1.0, WHITE);
                }
            }
        }
        for flash in &field.flashes {
            let colour = colour(field, flash.by).with_alpha(1.0 - flash.age / FLASH_TIME);
            match flash.weapon {
                Weapon::Grenade => disc(flash.to, BLAST, colour.with_alpha(colour.a / 2.0)),
                Weapon::Carbine => line(field.place(flash.by), flash.to, 1.5, colour),
                Weapon::Knife | Weapon::Rifle => line(field.place(flash.by), flash.to, 4.0, colour),
            }
        }
        let player = field.place(PLAYER);
        draw_player(player);
        draw_health(player, self.player_health as f32 / PLAYER_HEALTH as f32, SKYBLUE);
        let standing = || field.troopers().filter(|(_, body)| !body.is_down);
        let mut taken = standing().map(|(entity, _)| outline(field.place(entity))).collect();
        if field.in_view(PLAYER).next().is_some() {
            caption(player, "Space: fire", SKYBLUE, &mut taken);
        }
        for (entity, body) in standing() {
            if let Some(activity) = activity(self, entity, body) {
                caption(field.place(entity), &activity, colour(field, entity), &mut taken);
            }
        }
    }

    fn trace(&mut self, agent: AgentId, on: bool) -> Result<(), ramus::Error> {
        self.population.trace(agent, on)
    }

    fn take_events(&mut self) -> Vec<Event> {
        self.population.take_events()
    }

    fn describe(&self, agent: AgentId) -> Result<Vec<String>, ramus::Error> {
        inspector::describe("trooper", self.population.crowd(agent)?, agent)
    }
}

fn colour(field: &Field, entity: Entity) -> Color {
    field.body(entity).map_or(SKYBLUE, |body| COLOURS[body.side as usize])
}

fn draw_tower(side: Side) {
    let Wall { min, max } = side.tower();
    block(Wall { min: min + 30.0, max: max - 30.0 }, TOWER);
    let (foot, across) = (side.ladder(), vec2(0.0, 1.2 * RADIUS));
    let top = foot.clamp(min, max);
    for rail in [across, -across] {
        line(foot + rail, top + rail, 1.0, GRAY);
    }
    for rung in [0.2, 0.5, 0.8].map(|part| foot.lerp(top, part)) {
        line(rung - across, rung + across, 1.0, GRAY);
    }
}

fn draw_trooper(battle: &Battle, entity: Entity, body: &Body) {
    let (field, agent) = (&battle.field, battle.agent(entity));
    let (place, colour) = (field.place(entity), colour(field, entity));
    if body.is_down {
        for arm in [vec2(RADIUS, RADIUS), vec2(RADIUS, -RADIUS)] {
            line(place - arm, place + arm, 2.0, colour.with_alpha(0.6));
        }
        return;
    }
    let deed = body.action.map(|action| action.deed);
    if let Some(action) = body.action
        && let Deed::Strike { with, at, aim } = action.deed
    {
        if with == Weapon::Grenade {
            ring(aim, BLAST, 1.0, colour);
            disc(place.lerp(aim, action.progress), RADIUS / 2.0, WHITE);
        } else {
            line(place, field.place(at), 1.0, colour.with_alpha(0.25));
        }
    }
    if body.is_armed
        && let Ok(Some(target)) = battle.population.get(agent, Trooper::TARGET)
    {
        line(place, place.move_towards(vec2(target.at.x, target.at.y), 2.5 * RADIUS), 3.0, WHITE);
    }
    disc(place, RADIUS, if deed == Some(Deed::Play(Clip::Stagger)) { WHITE } else { colour });
    draw_health(place, battle.health(entity) as f32 / FULL_HEALTH as f32, colour);
}

/// A clip's name, or else the innermost label in the script.
fn activity(battle: &Battle, entity: Entity, body: &Body) -> Option<String> {
    if let Some(Deed::Play(clip)) = body.action.map(|action| action.deed) {
        return Some(format!("{clip:?}").to_lowercase());
    }
    let agent = battle.agent(entity);
    let path = battle.population.crowd(agent).ok()?.active_path(agent).ok()?;
    path.iter().rev().find_map(|node| node.label()).map(Into::into)
}

fn draw_health(place: Vec2, part: f32, colour: Color) {
    let (left, width) = (place + vec2(-2.0, -2.6) * RADIUS, vec2(4.0 * RADIUS, 0.0));
    line(left, left + width, 3.0, TOWER);
    line(left, left + width * part.clamp(0.0, 1.0), 3.0, colour);
}

/// Writes below a body, and further down while that place is taken.
fn caption(place: Vec2, text: &str, colour: Color, taken: &mut Vec<Rect>) {
    let (at, width) = (place * scale(), mq::measure_text(text, None, 16, 1.0).width);
    let mut room = Rect::new((at.x - width / 2.0).round() - 2.0, at.y.round() + 13.0, width + 4.0, 13.0);
    while taken.iter().any(|other| other.overlaps(&room)) {
        room.y += 2.0;
    }
    mq::draw_rectangle(room.x, room.y, room.w, room.h, FLOOR.with_alpha(0.8));
    mq::draw_text(text, room.x + 2.0, room.y + 10.0, 16.0, colour);
    taken.push(room);
}

/// What a body and its health bar cover, in pixels.
fn outline(place: Vec2) -> Rect {
    let (corner, size) = ((place - vec2(2.0, 3.0) * RADIUS) * scale(), vec2(4.0, 4.0) * RADIUS * scale());
    Rect::new(corner.x, corner.y, size.x, size.y)
}
