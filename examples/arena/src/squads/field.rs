//! The troopers' bodies, their sight and their weapons: the game's side of the script's externs.

use glam::{Vec2, vec2};
use ramus::{Context, Entity, Outcome, Status, Task, TaskHandle, Vec3};

use super::map::Side;
use super::script::{Clip, Host, Weapon};
use crate::level::{Level, RADIUS};
use crate::world::{Goal, PLAYER, World, to_script};

const SIGHT: f32 = 1700.0;
const SIGHT_FROM_A_TOWER: f32 = 3100.0;
const KNIFE_REACH: f32 = 350.0;
pub const BLAST: f32 = 260.0;
/// In seconds, as all times here are.
pub const FLASH_TIME: f32 = 0.25;
const PLAYER_RELOAD: f32 = 0.5;

pub struct Field {
    pub world: World,
    pub flashes: Vec<Flash>,
    /// In the order of their entities.
    bodies: Vec<Body>,
    /// Until the player can fire again.
    reloading: f32,
}

pub struct Body {
    pub side: Side,
    pub base: Vec2,
    pub action: Option<Action>,
    pub is_armed: bool,
    pub is_down: bool,
    /// From 0 on the ground to 1 on the tower.
    pub height: f32,
}

/// A `Play` or a `Strike` that is running.
#[derive(Clone, Copy)]
pub struct Action {
    pub deed: Deed,
    /// From 0 to 1.
    pub progress: f32,
    task: TaskHandle,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Deed {
    Play(Clip),
    /// `aim` is where the victim stood as it began.
    Strike {
        with: Weapon,
        at: Entity,
        aim: Vec2,
    },
}

pub struct Blow {
    pub by: Entity,
    pub on: Entity,
    pub damage: i32,
}

/// What is left to see of a strike.
pub struct Flash {
    pub by: Entity,
    pub weapon: Weapon,
    pub to: Vec2,
    pub age: f32,
}

impl Deed {
    fn time(self) -> f32 {
        match self {
            Self::Play(Clip::Climb) => 2.5,
            Self::Play(Clip::Stagger) => 0.7,
            Self::Play(_) => 0.4,
            Self::Strike { with: Weapon::Knife | Weapon::Carbine, .. } => 0.35,
            Self::Strike { with: Weapon::Grenade | Weapon::Rifle, .. } => 1.3,
        }
    }
}

impl Field {
    pub fn new(level: Level) -> Self {
        Self { world: World::new(level), flashes: Vec::new(), bodies: Vec::new(), reloading: 0.0 }
    }

    pub fn enlist(&mut self, side: Side, base: Vec2) -> Entity {
        self.bodies.push(Body { side, base, action: None, is_armed: false, is_down: false, height: 0.0 });
        self.world.add_body(base)
    }

    pub fn troopers(&self) -> impl Iterator<Item = (Entity, &Body)> {
        (1..).map(Entity).zip(&self.bodies)
    }

    /// The player has none.
    pub fn body(&self, entity: Entity) -> Option<&Body> {
        self.bodies.get((entity.0 as usize).checked_sub(1)?)
    }

    fn body_mut(&mut self, trooper: Entity) -> &mut Body {
        &mut self.bodies[trooper.0 as usize - 1]
    }

    /// For navigation, a climber stays at the foot of the ladder.
    pub fn place(&self, entity: Entity) -> Vec2 {
        let ground = self.world.place(entity);
        self.body(entity).map_or(ground, |body| ground.lerp(body.side.perch(), body.height))
    }

    /// Everyone who is standing and on another side. The player is on nobody's.
    fn enemies(&self, of: Entity) -> impl Iterator<Item = Entity> {
        let side = move |entity| self.body(entity).map(|body| body.side);
        let standing = self.troopers().filter(|(_, body)| !body.is_down).map(|(entity, _)| entity);
        standing.chain([PLAYER]).filter(move |&other| side(other) != side(of))
    }

    /// Walls hide nothing from a tower, and nobody on one.
    pub fn in_view(&self, of: Entity) -> impl Iterator<Item = Entity> {
        let is_high = |entity| self.body(entity).is_some_and(|body| body.height > 0.5);
        let (eye, sight) = (self.place(of), if is_high(of) { SIGHT_FROM_A_TOWER } else { SIGHT });
        self.enemies(of).filter(move |&enemy| {
            let place = self.place(enemy);
            eye.distance(place) < sight && (is_high(of) || is_high(enemy) || self.world.level.is_visible(eye, place))
        })
    }

    /// Moves everyone and plays their actions on. Gives the tasks that are over, and the blows that land.
    pub fn step(&mut self, steering: Vec2, fires: bool, dt: f32) -> (Vec<(TaskHandle, Outcome)>, Vec<Blow>) {
        let (mut over, mut blows) = (self.world.step(steering, dt), Vec::new());
        self.flashes.iter_mut().for_each(|flash| flash.age += dt);
        self.flashes.retain(|flash| flash.age < FLASH_TIME);
        for trooper in (1..=self.bodies.len() as u64).map(Entity) {
            if let Some(action) = self.body_mut(trooper).act(dt) {
                over.push((action.task, Outcome::Success));
                if let Deed::Strike { with, at, aim } = action.deed {
                    blows.extend(self.resolve(trooper, with, at, aim));
                }
            }
        }
        self.reloading -= dt;
        let range = |enemy: &Entity| self.place(PLAYER).distance(self.place(*enemy));
        if fires
            && self.reloading <= 0.0
            && let Some(nearest) = self.in_view(PLAYER).min_by(|a, b| range(a).total_cmp(&range(b)))
        {
            self.reloading = PLAYER_RELOAD;
            blows.extend(self.resolve(PLAYER, Weapon::Rifle, nearest, self.place(nearest)));
        }
        (over, blows)
    }

    /// A bullet follows its victim. A grenade lands where it was aimed, so it can be dodged.
    fn resolve(&mut self, by: Entity, weapon: Weapon, at: Entity, aim: Vec2) -> Vec<Blow> {
        let (centre, reach, damage) = match weapon {
            Weapon::Knife => (self.place(by), KNIFE_REACH, 45),
            Weapon::Grenade => (aim, BLAST, 35),
            Weapon::Carbine => (self.place(by), SIGHT_FROM_A_TOWER, 7),
            Weapon::Rifle => (self.place(by), SIGHT_FROM_A_TOWER, 30),
        };
        let is_blast = weapon == Weapon::Grenade;
        if is_blast || centre.distance(self.place(at)) < reach {
            self.flashes.push(Flash { by, weapon, to: if is_blast { aim } else { self.place(at) }, age: 0.0 });
        }
        let is_hit = |&enemy: &Entity| (is_blast || enemy == at) && centre.distance(self.place(enemy)) < reach;
        self.enemies(by).filter(is_hit).map(|on| Blow { by, on, damage }).collect()
    }

    fn begin(&mut self, task: &Task, deed: Deed) -> Status {
        let action = Action { deed, progress: 0.0, task: task.handle() };
        // As with walks, the later of two at once wins.
        if let Some(earlier) = self.body_mut(task.entity()).action.replace(action) {
            task.finish(earlier.task, Outcome::Failure);
        }
        Status::Waiting
    }

    fn cancel(&mut self, task: &Task) -> Status {
        self.body_mut(task.entity()).action.take_if(|action| action.task == task.handle());
        Status::Failure
    }
}

impl Body {
    /// Plays its action on, and gives it if it is over.
    fn act(&mut self, dt: f32) -> Option<Action> {
        let action = self.action.as_mut()?;
        action.progress = (action.progress + dt / action.deed.time()).min(1.0);
        match action.deed {
            Deed::Play(Clip::Draw) => self.is_armed = true,
            Deed::Play(Clip::Holster) => self.is_armed = false,
            Deed::Play(Clip::Climb) => self.height = action.progress,
            Deed::Play(Clip::Fall) => (self.is_down, self.is_armed, self.height) = (true, false, 0.0),
            _ => {}
        }
        self.action.take_if(|action| action.progress == 1.0)
    }
}

impl Host for Field {
    fn position(&mut self, _: &Context, of: Entity) -> Vec3 {
        to_script(self.place(of))
    }

    fn return_to_base(&mut self, cx: &Context) {
        let body = self.body_mut(cx.entity());
        body.is_down = false;
        let base = body.base;
        self.world.put(cx.entity(), base);
    }

    /// The way to an enemy on a tower ends at its foot.
    fn move_to(&mut self, task: &Task, goal: Vec3) -> Status {
        match self.world.floor_near(vec2(goal.x, goal.y), 10.0 * RADIUS) {
            Some(place) => self.world.walk(task, Goal::Place(place), RADIUS / 2.0),
            None => Status::Failure,
        }
    }

    fn move_to_abort(&mut self, task: &Task, _: Vec3) -> Status {
        self.world.halt(task)
    }

    fn strike(&mut self, task: &Task, with: Weapon, at: Entity) -> Status {
        self.begin(task, Deed::Strike { with, at, aim: self.place(at) })
    }

    fn strike_abort(&mut self, task: &Task, _: Weapon, _: Entity) -> Status {
        self.cancel(task)
    }

    fn play(&mut self, task: &Task, clip: Clip) -> Status {
        self.begin(task, Deed::Play(clip))
    }

    fn play_abort(&mut self, task: &Task, _: Clip) -> Status {
        self.cancel(task)
    }

    fn log(&mut self, cx: &Context, line: &str) {
        println!("trooper {}: {line}", cx.entity().0);
    }
}
