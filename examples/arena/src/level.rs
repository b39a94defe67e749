//! Walls, and what follows from them: where one can walk, and what one can see. Lengths are in centimetres.

use geo::Intersects;
use glam::{Vec2, vec2};
use landmass::{NavigationMesh, ValidNavigationMesh, XY};

pub const SIZE: Vec2 = vec2(9600.0, 6000.0);
/// Of the player and of every agent.
pub const RADIUS: f32 = 40.0;

#[derive(Clone, Copy)]
pub struct Wall {
    pub min: Vec2,
    pub max: Vec2,
}

impl Wall {
    pub const fn new(x: f32, y: f32, width: f32, height: f32) -> Self {
        Self { min: vec2(x, y), max: vec2(x + width, y + height) }
    }

    /// All places where the centre of a body cannot be.
    fn grown(self) -> Self {
        Self { min: self.min - RADIUS, max: self.max + RADIUS }
    }
}

pub struct Level {
    pub walls: Vec<Wall>,
    pub player: Vec2,
}

impl Default for Level {
    fn default() -> Self {
        let walls = vec![
            Wall::new(2800.0, 1000.0, 200.0, 1400.0),
            Wall::new(2800.0, 3600.0, 200.0, 1400.0),
            Wall::new(4200.0, 2400.0, 1000.0, 1200.0),
            Wall::new(4200.0, 1000.0, 2400.0, 200.0),
            Wall::new(4200.0, 4800.0, 2400.0, 200.0),
            Wall::new(6400.0, 2200.0, 200.0, 1600.0),
            Wall::new(7800.0, 1000.0, 200.0, 1400.0),
            Wall::new(7800.0, 3600.0, 200.0, 1400.0),
        ];
        Self { walls, player: vec2(7100.0, 3000.0) }
    }
}

impl Level {
    pub fn is_visible(&self, from: Vec2, to: Vec2) -> bool {
        let sight = geo::Line::new(from.to_array(), to.to_array());
        !self.walls.iter().any(|wall| geo::Rect::new(wall.min.to_array(), wall.max.to_array()).intersects(&sight))
    }

    pub fn is_free(&self, place: Vec2) -> bool {
        !self
            .walls
            .iter()
            .map(|wall| wall.grown())
            .any(|wall| place.cmpgt(wall.min).all() && place.cmplt(wall.max).all())
    }

    /// Cuts the floor along every side of every wall, and keeps the cells that are free.
    pub fn navigation_mesh(&self) -> ValidNavigationMesh<XY> {
        let [xs, ys] = [0, 1].map(|axis| {
            let sides = self.walls.iter().map(|wall| wall.grown()).flat_map(|wall| [wall.min[axis], wall.max[axis]]);
            let (first, last) = (RADIUS, SIZE[axis] - RADIUS);
            let mut cuts: Vec<f32> = sides.chain([first, last]).map(|cut| cut.clamp(first, last)).collect();
            cuts.sort_by(f32::total_cmp);
            cuts.dedup();
            cuts
        });
        let vertices: Vec<Vec2> = ys.iter().flat_map(|&y| xs.iter().map(move |&x| vec2(x, y))).collect();
        let row = xs.len();
        let corners = (0..vertices.len() - row).filter(|corner| corner % row != row - 1);
        let cells = corners.map(|corner| vec![corner, corner + 1, corner + 1 + row, corner + row]);
        let polygons: Vec<_> =
            cells.filter(|cell| self.is_free(vertices[cell[0]].midpoint(vertices[cell[2]]))).collect();
        let polygon_type_indices = vec![0; polygons.len()];
        let mesh = NavigationMesh { vertices, polygons, polygon_type_indices, height_mesh: None };
        mesh.validate().expect("the cells of a grid are convex and meet edge to edge")
    }

    /// Free places for a crowd, column by column from the left. A few are spread over the first column.
    pub fn starting_places(&self, count: usize) -> impl Iterator<Item = Vec2> {
        const SPACING: f32 = 3.5 * RADIUS;
        let (columns, rows) = ((SIZE.x / SPACING) as usize, count.min((SIZE.y / SPACING) as usize));
        let place =
            move |n: usize| (vec2((n / rows) as f32, (n % rows) as f32) + 0.5) * vec2(SPACING, SIZE.y / rows as f32);
        (0..columns * rows).map(place).filter(|&place| self.is_free(place)).take(count)
    }
}
