//! `bevy_behave`. Every leaf is a trigger, which spawns no entity, and a tree sleeps until its trigger is answered.
//! It ticks synchronously, since otherwise each condition would cost a frame.

// What the derive macros name, which would otherwise be the plugin's newer one.
use bevy::ecs as bevy_ecs;
use bevy::prelude::*;
use bevy_behave::prelude::*;

use super::{Branch, Keys, Mind, PERIOD};
use crate::world::{Body, Ring, bodies};
use crate::{DT, DT_MS, alloc};

/// The game's data and the blackboard, on the same entity as the tree.
#[derive(Component)]
struct Agent<B: Send + Sync + 'static> {
    body: Body,
    board: B,
}

struct Game<B: Send + Sync + 'static> {
    app: App,
    agents: QueryState<&'static Agent<B>>,
    bytes: usize,
}

impl<B: Send + Sync + 'static> Game<B> {
    fn new(count: usize, tree: Tree<Behave>, board: fn() -> B) -> Self {
        let mut app = App::new();
        app.init_resource::<Time>().add_plugins(BehavePlugin::new(Update).with_synchronous());
        let (world, tree, bodies) = (app.world_mut(), BehaveTree::new(tree), bodies(count));
        let agents = bodies.iter().map(|&body| (Agent { body, board: board() }, tree.clone()));
        let ((), bytes) = alloc::retained(|| drop(world.spawn_batch(agents)));
        Self { agents: world.query(), app, bytes: bytes - size_of_val(&bodies[..]) }
    }
}

impl<B: Send + Sync + 'static> crate::System for Game<B> {
    fn frame(&mut self) {
        let world = self.app.world_mut();
        world.resource_mut::<Time>().advance_by(DT);
        world.run_schedule(Update);
        world.clear_trackers();
    }

    fn bodies(&mut self) -> Vec<Body> {
        self.agents.iter(self.app.world()).map(|agent| agent.body).collect()
    }

    fn bytes(&self) -> usize {
        self.bytes
    }
}

#[derive(Clone, Copy)]
enum Step {
    Is(Branch),
    Instant(i32),
    Latent(i32),
    /// In milliseconds. The library's own wait cannot be aborted, and keeps its tree awake.
    Pause(u32),
    HasAmmo,
    Spend,
    Refill,
}

struct Guard {
    mind: Mind,
    /// The trigger that has not been answered yet, and the id of its task unless it is a pause.
    waiting: Option<(BehaveCtx, Option<i32>)>,
    /// When polling, the frames that are left of that task. When sleeping, its number.
    count: u32,
}

/// A sleeping task's agent and its number.
#[derive(Resource)]
struct Alarms(Ring<(Entity, u32)>);

pub fn guards<const SLEEP: bool>(count: usize) -> Box<dyn crate::System> {
    use Step::*;
    let all = |steps: &[Step]| behave! { Behave::Sequence => { @[ steps.iter().copied().map(Behave::trigger) ] } };
    let shoot = behave! { Behave::Fallback => { ... [all(&[HasAmmo, Instant(4), Spend]), all(&[Latent(5), Refill])] } };
    let fight = behave! {
        Behave::Sequence => { Behave::trigger(Is(Branch::Fight)), Behave::trigger(Latent(3)), @ shoot, Behave::trigger(Pause(100)) }
    };
    let branches = [
        all(&[Is(Branch::Flee), Instant(1), Latent(2), Pause(200)]),
        fight,
        all(&[Is(Branch::Chase), Instant(6), Latent(7), Latent(8)]),
        all(&[Is(Branch::Patrol), Instant(9), Latent(10), Pause(300), Latent(11)]),
    ];
    let tree = behave! { Behave::Forever => { Behave::Fallback => { ... branches } } };
    let mut game = Game::new(count, tree, || Guard { mind: Mind::NEW, waiting: None, count: 0 });
    game.app.insert_resource(Alarms(Ring::new(count))).add_observer(step::<SLEEP>);
    match SLEEP {
        true => game.app.add_systems(Update, (perceive, wake).chain().before(BehaveSet)),
        false => game.app.add_systems(Update, (perceive, poll).chain().before(BehaveSet)),
    };
    Box::new(game)
}

fn step<const SLEEP: bool>(
    trigger: On<BehaveTrigger<Step>>,
    mut agents: Query<&mut Agent<Guard>>,
    mut alarms: ResMut<Alarms>,
    mut commands: Commands,
) {
    let cx = *trigger.ctx();
    let Agent { body, board } = agents.get_mut(cx.behave_entity()).expect("a tree is on its agent").into_inner();
    let mut passes = true;
    let mut begin = |id, frames: u32| {
        board.waiting = Some((cx, id));
        board.count = if SLEEP { board.count + 1 } else { frames - 1 };
        if SLEEP {
            alarms.0.put(frames, (cx.behave_entity(), board.count));
        }
    };
    match *trigger.inner() {
        Step::Latent(id) => return begin(Some(id), body.latent(id)),
        Step::Pause(time) => return begin(None, time / DT_MS + 1),
        Step::Is(branch) => passes = board.mind.branch == branch,
        Step::Instant(id) => body.instant(id),
        Step::HasAmmo => passes = board.mind.ammo > 0,
        Step::Spend => board.mind.ammo -= 1,
        Step::Refill => board.mind.ammo = 3,
    }
    commands.trigger(if passes { cx.success() } else { cx.failure() });
}

/// A task fails when its branch is no longer the one to be in.
fn perceive(mut frame: Local<u32>, mut agents: Query<&mut Agent<Guard>>, mut commands: Commands) {
    if frame.is_multiple_of(PERIOD) {
        for Agent { body, board } in agents.iter_mut().map(Mut::into_inner) {
            if board.mind.perceive(body)
                && let Some((cx, id)) = board.waiting.take()
            {
                id.into_iter().for_each(|id| body.abort(id));
                commands.trigger(cx.failure());
            }
        }
    }
    *frame += 1;
}

fn poll(mut agents: Query<&mut Agent<Guard>>, mut commands: Commands) {
    agents.iter_mut().for_each(|mut agent| {
        let board = &mut agent.board;
        board.count = board.count.saturating_sub(1);
        if board.count == 0
            && let Some((cx, _)) = board.waiting.take()
        {
            commands.trigger(cx.success());
        }
    });
}

fn wake(mut alarms: ResMut<Alarms>, mut agents: Query<&mut Agent<Guard>>, mut commands: Commands) {
    for (entity, number) in alarms.0.advance() {
        let board = &mut agents.get_mut(entity).expect("no agent is removed").into_inner().board;
        if board.count == number
            && let Some((cx, _)) = board.waiting.take()
        {
            commands.trigger(cx.success());
        }
    }
}

/// A branch's condition and its action in one trigger, which saves a round through the plugin.
#[derive(Clone, Copy)]
struct Try(i32);

pub fn churn(count: usize) -> Box<dyn crate::System> {
    let branches = (0..Keys::BRANCHES).map(|id| Behave::trigger(Try(id)));
    // A wait of no time ends in the next frame.
    let tree = behave! { Behave::Forever => { Behave::Sequence => { Behave::Fallback => { @[ branches ] }, Behave::Wait(0.0) } } };
    let mut game = Game::new(count, tree, Keys::default);
    game.app.add_observer(
        |trigger: On<BehaveTrigger<Try>>, mut agents: Query<&mut Agent<Keys>>, mut commands: Commands| {
            let (cx, Try(id)) = (trigger.ctx(), *trigger.inner());
            let Agent { body, board } =
                agents.get_mut(cx.behave_entity()).expect("a tree is on its agent").into_inner();
            let allowed = board.allow(id);
            if allowed {
                board.act(body, id);
            }
            commands.trigger(if allowed { cx.success() } else { cx.failure() });
        },
    );
    Box::new(game)
}
