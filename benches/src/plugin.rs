//! The workloads on `bevy_ramus`. A frame is a whole update of the app, and the hooks are those of `crowds.rs`.

use std::time::Duration;

use bevy_app::prelude::*;
use bevy_asset::AssetPlugin;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_ramus::prelude::*;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use ramus::{OfScript, TaskHandle, Tree};

use crate::world::{Body, Ring, bodies};
use crate::{DT, System, alloc};

mod guard {
    ramus::include_bindings!("bevy_guard");
}

mod churn {
    ramus::include_bindings!("bevy_churn");
}

/// How a latent task runs.
const POLL: u8 = 0;
const SLEEP: u8 = 1;
const COMPONENT: u8 = 2;

#[derive(Resource)]
struct Game {
    /// By the index of their entities.
    bodies: Vec<Body>,
    ring: Ring<TaskHandle>,
}

/// The frames that a latent task has left.
#[derive(Component)]
#[component(storage = "SparseSet")]
struct Busy(u32);

#[derive(SystemParam)]
struct Host<'w, 's, const LATENT: u8> {
    game: ResMut<'w, Game>,
    commands: Commands<'w, 's>,
}

impl<const LATENT: u8> Host<'_, '_, LATENT> {
    #[inline]
    fn body(&mut self, entity: Entity) -> &mut Body {
        &mut self.game.bodies[entity.index_u32() as usize]
    }
}

impl<const LATENT: u8> guard::Host for Host<'_, '_, LATENT> {
    #[inline]
    fn perceive(&mut self, cx: &Context, _: Duration, health: Out<i32>, distance: Out<i32>, visible: Out<bool>) {
        if let Some(senses) = self.body(cx.entity()).perceive() {
            health.set(senses.health);
            distance.set(senses.distance);
            visible.set(senses.visible);
        }
    }

    #[inline]
    fn instant(&mut self, task: &Task, id: i32) -> Status {
        self.body(task.entity()).instant(id);
        Status::Success
    }

    #[inline]
    fn latent(&mut self, task: &Task, id: i32) -> Status {
        let frames = self.body(task.entity()).latent(id);
        match LATENT {
            POLL => {
                task.set_state(frames.into());
                Status::Running
            }
            SLEEP => {
                self.game.ring.put(frames, task.handle());
                Status::Waiting
            }
            _ => task.insert(&mut self.commands, Busy(frames)),
        }
    }

    #[inline]
    fn latent_tick(&mut self, task: &Task, _: i32) -> Status {
        task.set_state(task.state() - 1);
        if task.state() == 0 { Status::Success } else { Status::Running }
    }

    #[inline]
    fn latent_abort(&mut self, task: &Task, id: i32) -> Status {
        self.body(task.entity()).abort(id);
        Status::Failure
    }
}

impl churn::Host for Host<'_, '_, POLL> {
    #[inline]
    fn act(&mut self, task: &Task, id: i32, a: Out<i32>, b: Out<i32>, c: Out<i32>, d: Out<i32>) -> Status {
        let (key, value) = self.body(task.entity()).act(id);
        [a, b, c, d][key].set(value);
        Status::Success
    }
}

fn finish_sleepers(mut game: ResMut<Game>, mut agents: ResMut<Agents<guard::Script>>) {
    let population = agents.population_mut();
    // The handle of a task that was aborted is refused.
    game.ring.advance().for_each(|handle| _ = population.finish(handle, Outcome::Success));
}

fn count_down(mut busy: Query<(Entity, &mut Busy)>, mut commands: Commands) {
    for (entity, mut busy) in &mut busy {
        busy.0 -= 1;
        // The tree learns of it in the task's last frame.
        if busy.0 == 1 {
            commands.entity(entity).finish::<Busy>(Outcome::Success);
        }
    }
}

struct Played {
    app: App,
    entities: Vec<Entity>,
    bytes: usize,
}

impl Played {
    fn new<T>(plugin: impl Plugin, tree: T, count: usize) -> Self
    where
        T: Tree + OfScript + Clone + Send + Sync + 'static,
    {
        let assets =
            AssetPlugin { file_path: concat!(env!("CARGO_MANIFEST_DIR"), "/trees").into(), ..Default::default() };
        let mut app = App::new();
        app.add_plugins((TaskPoolPlugin::default(), TimePlugin, assets, plugin))
            .insert_resource(TimeUpdateStrategy::ManualDuration(DT))
            .insert_resource(Game { bodies: Vec::new(), ring: Ring::new(count) });
        while !app.world().resource::<Agents<T::Script>>().is_loaded() {
            app.update();
        }
        let entities: Vec<Entity> = (0..count).map(|_| app.world_mut().spawn_empty().id()).collect();
        let give = |&entity: &Entity| _ = app.world_mut().entity_mut(entity).insert(Agent(tree.clone()));
        let ((), bytes) = alloc::retained(|| entities.iter().for_each(give));
        let mut game = app.world_mut().resource_mut::<Game>();
        game.bodies = bodies(entities.iter().map(|entity| entity.index_u32() as usize + 1).max().unwrap_or(0));
        entities.iter().zip(bodies(count)).for_each(|(entity, body)| game.bodies[entity.index_u32() as usize] = body);
        Self { app, entities, bytes }
    }
}

impl System for Played {
    fn frame(&mut self) {
        self.app.update();
    }

    fn bodies(&mut self) -> Vec<Body> {
        let game = self.app.world().resource::<Game>();
        self.entities.iter().map(|entity| game.bodies[entity.index_u32() as usize]).collect()
    }

    fn bytes(&self) -> usize {
        self.bytes
    }
}

fn guards<const LATENT: u8>(count: usize) -> Box<dyn System> {
    let plugin = RamusPlugin::<guard::Script, Host<LATENT>>::new("guard.bt").tree::<guard::Main>();
    let mut played =
        Played::new(if LATENT == COMPONENT { plugin.task::<Busy>() } else { plugin }, guard::Main {}, count);
    match LATENT {
        POLL => {}
        SLEEP => _ = played.app.add_systems(PreUpdate, finish_sleepers.before(RamusSystems)),
        _ => _ = played.app.add_systems(Update, count_down),
    }
    Box::new(played)
}

pub fn systems(workload: &str, size: usize) -> Vec<(&'static str, Box<dyn System>)> {
    match workload {
        "guard-poll" => vec![("bevy_ramus", guards::<POLL>(size))],
        "guard-sleep" => vec![("bevy_ramus", guards::<SLEEP>(size)), ("bevy+tasks", guards::<COMPONENT>(size))],
        "churn" => {
            let plugin = RamusPlugin::<churn::Script, Host<POLL>>::new("churn.bt").tree::<churn::Main>();
            vec![("bevy_ramus", Box::new(Played::new(plugin, churn::Main {}, size)))]
        }
        _ => Vec::new(),
    }
}
