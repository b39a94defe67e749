//! The battlefield. Places are written for the west, and the east has them turned half a circle.

use glam::{Vec2, vec2};

use crate::level::{Level, RADIUS, SIZE, Wall};

const TOWER: Wall = Wall::new(2500.0, 2800.0, 400.0, 400.0);
const COVER: [Wall; 4] = [
    Wall::new(1700.0, 1500.0, 200.0, 900.0),
    Wall::new(1700.0, 3600.0, 200.0, 900.0),
    Wall::new(3500.0, 1900.0, 900.0, 200.0),
    Wall::new(3700.0, 3500.0, 200.0, 900.0),
];
const KEEP: Wall = Wall::new(4500.0, 2700.0, 600.0, 600.0);
/// The player starts behind this.
const SHELTER: Wall = Wall::new(3600.0, 5000.0, 2400.0, 200.0);
const NORTH: [Vec2; 4] = [vec2(1300.0, 1200.0), vec2(3000.0, 1400.0), vec2(4700.0, 1500.0), vec2(3100.0, 2400.0)];
const SOUTH: [Vec2; 4] = [vec2(1300.0, 4700.0), vec2(3000.0, 4500.0), vec2(4400.0, 4600.0), vec2(3200.0, 3500.0)];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    West,
    East,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::West, Self::East];

    fn turn(self, place: Vec2) -> Vec2 {
        if self == Self::West { place } else { SIZE - place }
    }

    fn turn_wall(self, wall: Wall) -> Wall {
        let (a, b) = (self.turn(wall.min), self.turn(wall.max));
        Wall { min: a.min(b), max: a.max(b) }
    }

    /// Where each soldier starts, and its route. They patrol in pairs.
    pub fn soldiers(self) -> [(Vec2, [Vec2; 4]); 4] {
        [(2400.0, NORTH, 0.0), (2700.0, NORTH, 300.0), (3300.0, SOUTH, -300.0), (3600.0, SOUTH, 0.0)]
            .map(|(y, route, aside)| (self.turn(vec2(500.0, y)), route.map(|point| self.turn(point + aside))))
    }

    /// Where the sniper starts.
    pub fn sniper(self) -> Vec2 {
        self.turn(vec2(500.0, 3000.0))
    }

    pub fn tower(self) -> Wall {
        self.turn_wall(TOWER)
    }

    /// The foot of the tower's ladder.
    pub fn ladder(self) -> Vec2 {
        self.turn(vec2(TOWER.min.x - 4.0 * RADIUS, 3000.0))
    }

    /// The top of the tower.
    pub fn perch(self) -> Vec2 {
        self.turn(TOWER.min.midpoint(TOWER.max))
    }
}

pub fn level() -> Level {
    let halves = COVER.into_iter().chain([TOWER]).flat_map(|wall| Side::BOTH.map(|side| side.turn_wall(wall)));
    Level { walls: halves.chain([KEEP, SHELTER]).collect(), player: vec2(4800.0, 5400.0) }
}
