//! A pack of wolves hunts down a flock, without a window. Edit the scripts in `assets/` while it runs.
//!
//! An argument makes time pass that many times faster.

mod host;

mod wolf {
    ramus::include_bindings!("wolf");
}

use std::time::Duration;

use bevy_app::ScheduleRunnerPlugin;
use bevy_app::prelude::*;
use bevy_asset::AssetPlugin;
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_log::LogPlugin;
use bevy_math::{Vec3, vec3};
use bevy_ramus::prelude::*;
use bevy_time::TimePlugin;
use bevy_time::prelude::*;
use bevy_transform::components::Transform;

/// In metres a second.
const WALK: f32 = 2.0;
const RUN: f32 = 5.0;

#[derive(Component)]
struct Sheep {
    health: i32,
}

/// On a wolf for as long as its `Walk` runs.
#[derive(Component)]
struct Walking {
    to: Vec3,
}

/// On a wolf for as long as its `Chase` runs.
#[derive(Component)]
struct Chasing {
    sheep: Entity,
    within: f32,
}

fn main() -> Result {
    let speed: u16 =
        std::env::args().nth(1).map_or(Ok(1), |speed| speed.parse().map_err(|_| "usage: wolves [SPEED]"))?;
    let wolves = RamusPlugin::<wolf::Script, host::Host>::new("wolf.bt")
        .tree::<wolf::Hunt>()
        .task::<Walking>()
        .task::<Chasing>()
        .mail_typed::<wolf::Bite>()
        .in_schedule(FixedUpdate);

    let mut app = App::new();
    let log = LogPlugin { filter: "cranelift_jit=warn".into(), ..Default::default() };
    app.add_plugins((TaskPoolPlugin::default(), TimePlugin, log, AssetPlugin::default()))
        .add_plugins((ScheduleRunnerPlugin::run_loop(Duration::from_millis(16)), wolves))
        .add_systems(Startup, populate)
        .add_systems(FixedUpdate, (walk, chase, tell).chain().after(RamusSystems))
        .add_observer(bleed);
    app.world_mut().resource_mut::<Time<Virtual>>().set_relative_speed(speed.into());
    app.run();
    Ok(())
}

fn populate(mut commands: Commands) {
    let pack = commands.spawn(Squad).id();
    for (name, z) in [("Ash", 0.0), ("Birch", 15.0), ("Cedar", -15.0)] {
        let route = [vec3(90.0, 0.0, z), vec3(0.0, 0.0, z)].into();
        let wolf = (Name::new(name), Transform::from_xyz(0.0, 0.0, z), Inspect::default());
        commands.spawn((wolf, Agent(wolf::Hunt { route }), InSquad(pack)));
    }
    for (name, x, z) in [("Dolly", 20.0, -3.0), ("Molly", 50.0, 20.0), ("Polly", 80.0, -12.0)] {
        commands.spawn((Name::new(name), Transform::from_xyz(x, 0.0, z), Sheep { health: 4 }));
    }
}

fn walk(mut wolves: Query<(Entity, &mut Transform, &Walking)>, time: Res<Time>, mut commands: Commands) {
    for (wolf, mut at, Walking { to }) in &mut wolves {
        at.translation = at.translation.move_towards(*to, WALK * time.delta_secs());
        if at.translation == *to {
            commands.entity(wolf).finish::<Walking>(Outcome::Success);
        }
    }
}

fn chase(
    mut wolves: Query<(Entity, &mut Transform, &Chasing), Without<Sheep>>,
    flock: Query<&Transform, With<Sheep>>,
    time: Res<Time>,
    mut commands: Commands,
) {
    for (wolf, mut at, chasing) in &mut wolves {
        match flock.get(chasing.sheep).map(|sheep| sheep.translation) {
            Ok(sheep) if sheep.distance(at.translation) > chasing.within => {
                at.translation = at.translation.move_towards(sheep, RUN * time.delta_secs());
            }
            Ok(_) => _ = commands.entity(wolf).finish::<Chasing>(Outcome::Success),
            Err(_) => _ = commands.entity(wolf).finish::<Chasing>(Outcome::Failure),
        }
    }
}

fn bleed(
    bite: On<Mail<wolf::Bite>>,
    mut flock: Query<(&Name, &mut Sheep)>,
    names: Query<&Name>,
    mut commands: Commands,
) {
    let (Ok((name, mut sheep)), Ok(wolf)) = (flock.get_mut(bite.entity), names.get(bite.from)) else { return };
    sheep.health -= bite.message.damage;
    println!("{wolf} {} {name}", if sheep.health > 0 { "bites" } else { "eats" });
    if sheep.health <= 0 {
        commands.entity(bite.entity).try_despawn();
    }
}

/// Says what each wolf turns to, and ends the game with the flock.
fn tell(
    wolves: Query<(Entity, &Name, &Inspect)>,
    flock: Query<&Sheep>,
    mut told: Local<EntityHashMap<String>>,
    mut exit: MessageWriter<AppExit>,
) {
    if flock.is_empty() {
        exit.write(AppExit::Success);
        return;
    }
    for (wolf, name, inspect) in wolves.iter().sort::<&Name>() {
        // The innermost label, as in `sequence "attack"`.
        if let Some(label) = inspect.active_path.iter().rev().find_map(|node| node.split('"').nth(1))
            && told.insert(wolf, label.into()).as_deref() != Some(label)
        {
            println!("{name}: {label}");
        }
    }
}
