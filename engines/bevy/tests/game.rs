//! An app whose assets are in memory, and a host that notes what it is asked.

use std::cell::RefCell;
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use bevy_app::prelude::*;
use bevy_asset::io::memory::{Dir, MemoryAssetReader};
use bevy_asset::io::{AssetSourceBuilder, AssetSourceEvent, AssetSourceId, AssetWatcher};
use bevy_asset::prelude::*;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_math::Vec3;
use bevy_ramus::prelude::*;
use bevy_time::{TimePlugin, TimeUpdateStrategy};

pub mod guard {
    ramus::include_bindings!("guard");
}

pub const GUARD: &str = include_str!("assets/ai/guard.bt");
pub const COMMON: &str = include_str!("assets/common.bt");
pub const POST: Vec3 = Vec3::new(1.0, 2.0, 3.0);

#[derive(Component, Clone, Debug, PartialEq)]
pub struct Walking(pub Vec3);

#[derive(Component)]
pub struct Aiming;

#[derive(Resource, Default)]
pub struct Calls(pub Vec<String>);

#[derive(SystemParam)]
pub struct Host<'w, 's> {
    calls: ResMut<'w, Calls>,
    commands: Commands<'w, 's>,
}

impl guard::Host for Host<'_, '_> {
    fn position(&mut self, _: &Context, _: Entity) -> Vec3 {
        Vec3::X
    }

    fn walk(&mut self, task: &Task, to: Vec3) -> Status {
        self.calls.0.push(format!("walk {to}"));
        task.insert(&mut self.commands, Walking(to))
    }

    fn walk_abort(&mut self, task: &Task, _: Vec3) -> Status {
        self.calls.0.push(format!("abort walk of {}", task.entity()));
        Status::Failure
    }

    fn aim(&mut self, task: &Task, at: Entity, _: bool) -> Status {
        self.calls.0.push(format!("aim at {at}"));
        task.insert(&mut self.commands, Aiming)
    }

    fn aim_abort(&mut self, _: &Task, at: Entity, slow: bool) -> Status {
        self.calls.0.push(format!("abort aim at {at}"));
        if slow { Status::Waiting } else { Status::Failure }
    }

    fn report(&mut self, _: &Task, text: ramus::Name) -> Status {
        self.calls.0.push(text.to_string());
        Status::Success
    }

    fn look(&mut self, _: &Context, _: Duration, who: Option<Entity>, contacts: Out<List<guard::Contact, 4>>) {
        contacts.set([guard::Contact { who, at: Vec3::Z }].into());
    }
}

pub type Guards = RamusPlugin<guard::Script, Host<'static, 'static>>;

pub fn plugin() -> Guards {
    let plugin = Guards::new("ai/guard.bt").tree::<guard::Guard>().tree::<guard::Runner>().tree::<guard::Twice>();
    plugin.task::<Walking>().task::<Aiming>().mail(guard::KNOCK).mail_typed::<guard::Hit>()
}

// Systems run on their test's thread.
thread_local!(static LOG: RefCell<String> = RefCell::default());

struct Logger;

impl log::Log for Logger {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        LOG.with_borrow_mut(|log| *log += &format!("{} {}\n", record.level(), record.args()));
    }

    fn flush(&self) {}
}

/// What has been logged since this was last called.
pub fn logged() -> String {
    LOG.take()
}

struct Watcher;

impl AssetWatcher for Watcher {}

type Notify = Box<dyn Fn(AssetSourceEvent) + Send + Sync>;

pub struct Game {
    pub app: App,
    pub files: Dir,
    notify: Arc<OnceLock<Notify>>,
}

impl Game {
    pub fn new() -> Self {
        Self::loading(plugin(), &[("ai/guard.bt", GUARD), ("common.bt", COMMON)]).loaded()
    }

    pub fn loading(plugin: Guards, scripts: &[(&str, &str)]) -> Self {
        _ = log::set_logger(&Logger).map(|()| log::set_max_level(log::LevelFilter::Info));
        let (mut app, files, notify) = (App::new(), Dir::default(), Arc::<OnceLock<Notify>>::default());
        scripts.iter().for_each(|(path, text)| files.insert_asset_text(Path::new(path), text));
        let (root, slot) = (files.clone(), notify.clone());
        let source = AssetSourceBuilder::new(move || Box::new(MemoryAssetReader { root: root.clone() }));
        let source = source.with_watcher(move |sender| {
            _ = slot.set(Box::new(move |event| sender.try_send(event).unwrap()));
            Some(Box::new(Watcher))
        });
        let assets = AssetPlugin { watch_for_changes_override: Some(true), ..Default::default() };
        app.register_asset_source(AssetSourceId::Default, source)
            .add_plugins((TaskPoolPlugin::default(), TimePlugin, assets, plugin))
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(10)))
            .init_resource::<Calls>();
        Self { app, files, notify }
    }

    pub fn loaded(mut self) -> Self {
        self.until(|game| game.agents().is_loaded());
        self
    }

    /// For what happens on Bevy's other threads.
    pub fn until(&mut self, mut done: impl FnMut(&mut Self) -> bool) {
        let began = Instant::now();
        while !done(self) {
            assert!(began.elapsed() < Duration::from_secs(120), "it never happened; the log has:\n{}", logged());
            std::thread::sleep(Duration::from_millis(2));
            self.app.update();
        }
    }

    pub fn until_logged(&mut self, text: &str) -> String {
        self.until(|_| LOG.with_borrow(|log| log.contains(text)));
        logged()
    }

    pub fn edit(&self, path: &str, text: &str) {
        self.files.insert_asset_text(Path::new(path), text);
        self.notify.get().unwrap()(AssetSourceEvent::ModifiedAsset(path.into()));
    }

    /// Plays until the trees are at rest, and gives the host's calls since this was last called.
    pub fn play(&mut self) -> Vec<String> {
        (0..5).for_each(|_| self.app.update());
        std::mem::take(&mut self.world().resource_mut::<Calls>().0)
    }

    pub fn world(&mut self) -> &mut World {
        self.app.world_mut()
    }

    pub fn agents(&mut self) -> &mut Agents<guard::Script> {
        self.world().resource_mut::<Agents<guard::Script>>().into_inner()
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.world().spawn(bundle).id()
    }

    /// One that has begun its walk.
    pub fn guard(&mut self) -> Entity {
        let guard = self.spawn(Agent(guard::Guard {}));
        assert_eq!(self.play(), ["walk [1, 2, 3]"]);
        guard
    }

    pub fn walking(&mut self, entity: Entity) -> Option<Vec3> {
        self.world().get::<Walking>(entity).map(|walking| walking.0)
    }

    pub fn finish<C: Component>(&mut self, entity: Entity, outcome: Outcome) {
        self.world().commands().entity(entity).finish::<C>(outcome);
        self.world().flush();
    }
}
