//! The window: input, and what both levels draw.

mod inspector;
mod minions;
mod squads;

use std::error::Error;
use std::time::Duration;

use arena::level::{Level, RADIUS, SIZE, Wall};
use glam::{Vec2, vec2};
use macroquad::prelude as mq;
use macroquad::prelude::{Color, KeyCode};
use ramus::{AgentId, Event};

use inspector::Inspector;

const FLOOR: Color = Color::from_hex(0x1a2027);
const WALL: Color = Color::from_hex(0x6b7684);
const HELP: &str = "WASD or arrows: move   click: inspect an agent   R: save its recording   Esc: quit";
/// In seconds. After a longer frame the game slows down, so that nobody steps through a wall.
const LONGEST_STEP: f32 = 1.0 / 30.0;

#[derive(Clone, Copy, Default)]
pub struct Input {
    steering: Vec2,
    fires: bool,
}

/// What the window needs of a level.
pub trait Scene {
    fn play(&mut self, input: Input, dt: Duration);
    /// Reloads the script if it has been saved, and says what was carried over.
    fn reload(&mut self) -> Option<Result<String, Box<dyn Error>>>;
    fn status(&self) -> String;
    fn level(&self) -> &Level;
    fn agents(&self) -> Vec<(AgentId, Vec2)>;
    fn draw(&self, selected: Option<AgentId>);
    fn trace(&mut self, agent: AgentId, on: bool) -> Result<(), ramus::Error>;
    fn take_events(&mut self) -> Vec<Event>;
    fn describe(&self, agent: AgentId) -> Result<Vec<String>, ramus::Error>;
}

pub fn open(scene: Box<dyn Scene>) {
    let (window_title, window_width, window_height) = ("Ramus arena".into(), 1280, 800);
    macroquad::Window::from_config(
        mq::Conf { window_title, window_width, window_height, ..Default::default() },
        play(scene),
    );
}

async fn play(mut scene: Box<dyn Scene>) {
    let scene = scene.as_mut();
    let (mut inspector, mut news): (Option<Inspector>, _) = (None, "Save the script to reload it.".to_owned());
    while !mq::is_key_pressed(KeyCode::Escape) {
        match scene.reload() {
            Some(Ok(carried)) => news = format!("Reloaded: {carried}."),
            Some(Err(error)) => {
                eprintln!("{error}");
                news = format!("Not reloaded: {}", error.to_string().lines().next().unwrap_or_default());
            }
            None => {}
        }
        if mq::is_mouse_button_pressed(mq::MouseButton::Left) {
            inspector.take().into_iter().for_each(|inspector| inspector.close(scene));
            let opened = pointed_at(scene).map(|agent| Inspector::open(scene, agent)).transpose();
            inspector = opened.inspect_err(|error| news = error.to_string()).unwrap_or_default();
        }
        scene.play(input(), Duration::from_secs_f32(mq::get_frame_time().clamp(0.0, LONGEST_STEP)));
        if let Some(inspector) = &mut inspector {
            inspector.follow(scene);
            if mq::is_key_pressed(KeyCode::R) {
                news = match inspector.save() {
                    Ok(name) => format!("Saved. See it with: ramus view {name} -o agent.html"),
                    Err(error) => format!("Not saved: {error}"),
                };
            }
        }
        block(Wall { min: Vec2::ZERO, max: SIZE }, FLOOR);
        scene.level().walls.iter().for_each(|&wall| block(wall, WALL));
        scene.draw(inspector.as_ref().map(|inspector| inspector.agent));
        panel(&inspector.as_ref().and_then(|inspector| inspector.lines(scene).ok()).unwrap_or_default(), 0.0);
        let status = format!("{}. {} fps. {news}", scene.status(), mq::get_fps());
        panel(&[status, HELP.into()], mq::screen_height() - 44.0);
        mq::next_frame().await;
    }
}

fn input() -> Input {
    let held = |keys: [KeyCode; 2]| f32::from(keys.into_iter().any(mq::is_key_down));
    let right = held([KeyCode::D, KeyCode::Right]) - held([KeyCode::A, KeyCode::Left]);
    let down = held([KeyCode::S, KeyCode::Down]) - held([KeyCode::W, KeyCode::Up]);
    Input { steering: vec2(right, down), fires: mq::is_key_down(KeyCode::Space) }
}

/// Pixels to a centimetre.
fn scale() -> f32 {
    (vec2(mq::screen_width(), mq::screen_height()) / SIZE).min_element()
}

fn pointed_at(scene: &dyn Scene) -> Option<AgentId> {
    let mouse = Vec2::from(mq::mouse_position());
    let distances = scene.agents().into_iter().map(|(agent, place)| (agent, mouse.distance(place * scale())));
    distances.filter(|&(_, pixels)| pixels < 24.0).min_by(|a, b| a.1.total_cmp(&b.1)).map(|(agent, _)| agent)
}

// These take places and radii in centimetres, and the widths of strokes in pixels.

fn block(wall: Wall, colour: Color) {
    let (min, size) = (wall.min * scale(), (wall.max - wall.min) * scale());
    mq::draw_rectangle(min.x, min.y, size.x, size.y, colour);
}

fn disc(centre: Vec2, radius: f32, colour: Color) {
    mq::draw_circle(centre.x * scale(), centre.y * scale(), radius * scale(), colour);
}

fn ring(centre: Vec2, radius: f32, width: f32, colour: Color) {
    mq::draw_circle_lines(centre.x * scale(), centre.y * scale(), radius * scale(), width, colour);
}

fn line(from: Vec2, to: Vec2, width: f32, colour: Color) {
    let (from, to) = (from * scale(), to * scale());
    mq::draw_line(from.x, from.y, to.x, to.y, width, colour);
}

fn draw_player(place: Vec2) {
    disc(place, RADIUS, mq::SKYBLUE);
    ring(place, 1.6 * RADIUS, 1.0, mq::SKYBLUE);
}

/// How many letters fit across a panel, with room for dots after them.
fn columns() -> usize {
    ((mq::screen_width() - 40.0) / mq::measure_text("m", None, 16, 1.0).width) as usize
}

fn panel(lines: &[String], top: f32) {
    if !lines.is_empty() {
        mq::draw_rectangle(0.0, top, mq::screen_width(), 18.0 * lines.len() as f32 + 8.0, mq::BLACK.with_alpha(0.6));
    }
    for (row, line) in (1u16..).zip(lines) {
        let cut = line.char_indices().nth(columns()).map(|(end, _)| format!("{}...", &line[..end]));
        mq::draw_text(cut.as_ref().unwrap_or(line), 10.0, top + 18.0 * f32::from(row), 16.0, mq::WHITE);
    }
}
