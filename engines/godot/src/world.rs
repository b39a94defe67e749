//! All stages, and the tick that drives them. It belongs to the main thread.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::{Duration, Instant};

use godot::classes::{Engine, Os};
use godot::prelude::*;

use crate::agent::RamusAgent;
use crate::member::Member;
use crate::stage::Stage;
use crate::task::RamusTask;
use crate::{debugger, entities, report, saves};

/// How often a game that runs from the editor looks for changed scripts.
const WATCH_INTERVAL: Duration = Duration::from_millis(500);

#[derive(Default)]
struct World {
    stages: BTreeMap<String, Rc<Stage>>,
    /// By node.
    members: BTreeMap<InstanceId, Rc<Member>>,
    /// The nodes that start in the next tick, and those that could not and try again after a reload.
    waiting: Vec<InstanceId>,
    stalled: Vec<InstanceId>,
    /// Tasks that are over, and that a method may still hold.
    released: Vec<InstanceId>,
    is_connected: bool,
    is_manual: bool,
    watched: Option<Instant>,
}

thread_local! {
    static WORLD: RefCell<World> = RefCell::default();
    static TICKING: Cell<bool> = const { Cell::new(false) };
}

pub fn clear() {
    WORLD.take();
}

pub fn stage(file: &str) -> Rc<Stage> {
    WORLD.with_borrow(|world| world.stages.get(file).cloned()).unwrap_or_else(|| {
        let stage = Rc::new(Stage::new(file));
        WORLD.with_borrow_mut(|world| world.stages.insert(file.into(), stage.clone()));
        stage
    })
}

pub fn stages() -> Vec<Rc<Stage>> {
    WORLD.with_borrow(|world| world.stages.values().cloned().collect())
}

pub fn member(node: InstanceId) -> Option<Rc<Member>> {
    WORLD.with_borrow(|world| world.members.get(&node).cloned())
}

pub fn members() -> Vec<Rc<Member>> {
    WORLD.with_borrow(|world| world.members.values().cloned().collect())
}

pub fn root() -> Option<Gd<Node>> {
    Engine::singleton().get_main_loop()?.get("root").try_to().ok()
}

/// An agent starts in the next tick, when its scene has had the time to give it arguments.
pub fn enter(node: InstanceId) {
    let was_connected = WORLD.with_borrow_mut(|world| {
        world.waiting.push(node);
        std::mem::replace(&mut world.is_connected, true)
    });
    if let Some(mut tree) = Engine::singleton().get_main_loop().filter(|_| !was_connected) {
        tree.connect("physics_frame", &Callable::from_fn("Ramus", |_| physics_frame()));
    }
}

pub fn admit(member: &Rc<Member>) {
    member.stage.members.borrow_mut().insert(member.id, member.clone());
    WORLD.with_borrow_mut(|world| world.members.insert(member.owners[0], member.clone()));
}

/// Aborts the agent's tasks at once, or, if hooks of its script are running, when they have.
pub fn leave(member: Rc<Member>) {
    if !member.has_left.get() {
        member.stage.remove(member.clone());
        WORLD.with_borrow_mut(|world| world.members.remove(&member.owners[0]));
    }
}

pub fn release_again(task: InstanceId) {
    WORLD.with_borrow_mut(|world| world.released.push(task));
}

pub fn start_waiting() {
    for id in WORLD.with_borrow_mut(|world| std::mem::take(&mut world.waiting)) {
        let agent = Gd::<RamusAgent>::try_from_instance_id(id).ok();
        if agent.is_some_and(|agent| agent.is_inside_tree() && member(id).is_none() && !RamusAgent::start(agent)) {
            WORLD.with_borrow_mut(|world| {
                world.stalled.retain(|other| *other != id && other.lookup_validity());
                world.stalled.push(id);
            });
        }
    }
}

fn physics_frame() {
    if Os::singleton().has_feature("editor") {
        watch();
    }
    if let Some(root) = root().filter(|_| !WORLD.with_borrow(|world| world.is_manual)) {
        Ramus::tick(root.get_physics_process_delta_time());
    }
}

/// Reloads, unless it has just done so.
pub fn watch() {
    if WORLD.with_borrow(|world| world.watched.is_none_or(|last| last.elapsed() > WATCH_INTERVAL)) && !is_in_hook() {
        WORLD.with_borrow_mut(|world| world.watched = Some(Instant::now()));
        Ramus::reload();
    }
}

fn is_in_hook() -> bool {
    stages().iter().any(|stage| stage.all.try_borrow_mut().is_err())
}

fn refuses(method: &str, is_busy: bool) -> bool {
    is_busy.then(|| report(format!("`Ramus.{method}` cannot be called while trees run; defer the call"))).is_some()
}

/// What concerns all agents.
#[derive(GodotClass)]
#[class(no_init, base = Object)]
struct Ramus;

#[godot_api]
impl Ramus {
    /// Whether agents tick at the start of each physics frame, as they do by default.
    #[func]
    fn set_auto_tick(enabled: bool) {
        WORLD.with_borrow_mut(|world| world.is_manual = !enabled);
    }

    /// Advances all agents by `delta` seconds.
    #[func]
    fn tick(delta: f64) {
        let Ok(dt) = Duration::try_from_secs_f64(delta) else {
            return report(format!("`Ramus.tick` needs zero or more seconds, and got {delta}"));
        };
        if refuses("tick", is_in_hook() || TICKING.get()) {
            return;
        }
        TICKING.set(true);
        entities::forget_freed();
        start_waiting();
        let is_paused = debugger::is_paused();
        stages().iter().for_each(|stage| stage.tick(dt, is_paused));
        let released = WORLD.with_borrow_mut(|world| std::mem::take(&mut world.released));
        released.into_iter().filter_map(|task| Gd::try_from_instance_id(task).ok()).for_each(RamusTask::release);
        TICKING.set(false);
    }

    /// Takes in the scripts whose files have changed, and says whether any was.
    #[func]
    fn reload() -> bool {
        let any = !refuses("reload", is_in_hook()) && stages().iter().filter(|stage| stage.reload()).count() > 0;
        any.then(|| WORLD.with_borrow_mut(|world| world.waiting.append(&mut world.stalled)));
        any
    }

    /// Lets `ramus attach` look into the game, and prints the command for that. It gives the address, or "" after an error.
    #[func]
    fn listen(#[opt(default = 0)] port: u16) -> GString {
        let address = debugger::listen(port).inspect(|address| godot_print!("To debug: ramus attach {address}"));
        GString::from(&address.map_err(report).unwrap_or_default())
    }

    /// Whether the viewer of `ramus attach` has paused the agents.
    #[func]
    fn is_paused() -> bool {
        debugger::is_paused()
    }

    /// All agents and squads, for a save game.
    #[func]
    fn save_state() -> PackedByteArray {
        if refuses("save_state", is_in_hook()) { PackedByteArray::new() } else { saves::save()[..].into() }
    }

    /// Gives each agent the state that was saved for its path. After an error it is false, and nothing has changed.
    #[func]
    fn load_state(state: PackedByteArray) -> bool {
        let failed = |problem| report(format!("the saved state was not loaded: {problem}"));
        !refuses("load_state", is_in_hook()) && saves::load(state.as_slice()).map_err(failed).is_ok()
    }
}
