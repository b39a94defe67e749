//! The plugin, and what it does in each frame.

use std::any::{TypeId, type_name};
use std::marker::PhantomData;
use std::sync::Arc;

use bevy_app::{App, Plugin, PreUpdate};
use bevy_asset::{AssetApp, AssetPath, AssetServer, Assets};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy_ecs::system::{StaticSystemParam, SystemParam, SystemParamItem};
use bevy_time::Time;
use ramus::{Bindings, Crowd, OfScript, Population, Program, Tree, TypedMessage};

use crate::{Agents, InSquad, Inspect, RamusScript, Squad, SquadMembers, asset, inspect, members, tasks};

/// The systems that tick agents. After them, the components of tasks are up to date.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct RamusSystems;

/// The tick itself, which the other systems follow.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
struct Tick;

/// What a script has sent to an entity that is not one of its agents. Observers get it after the tick.
#[derive(EntityEvent, Clone, Debug)]
pub struct Mail<M: Send + Sync + 'static = ramus::Message> {
    /// Where it was sent.
    pub entity: Entity,
    /// The agent that sent it.
    pub from: Entity,
    /// The message, with its arguments if it has any.
    pub message: M,
}

type AddCrowd<S> = fn(&mut Population<S>, &Program, u64) -> Result<(), ramus::Error>;
type Deliver = Arc<dyn Fn(ramus::Mail, &mut Commands) + Send + Sync>;

/// Runs one script. `S` is its bindings' `Script`, and `H` the `SystemParam` that implements their `Host`.
///
/// It needs Bevy's `AssetPlugin` before it, and its `TimePlugin`.
pub struct RamusPlugin<S, H> {
    setup: Setup<S>,
    schedule: InternedScheduleLabel,
    trees: Vec<TypeId>,
    tasks: Vec<fn(&mut App, InternedScheduleLabel)>,
    host: PhantomData<fn() -> H>,
}

/// What the tick needs to know of the plugin.
struct Setup<S> {
    path: AssetPath<'static>,
    seed: u64,
    crowds: Vec<(&'static str, AddCrowd<S>)>,
    mail: Vec<Deliver>,
}

impl<S: 'static, H> RamusPlugin<S, H> {
    /// For the script at this path among the assets.
    pub fn new(path: impl Into<AssetPath<'static>>) -> Self {
        let setup = Setup { path: path.into(), seed: 0, crowds: Vec::new(), mail: Vec::new() };
        Self { setup, schedule: PreUpdate.intern(), trees: Vec::new(), tasks: Vec::new(), host: PhantomData }
    }

    /// Lets entities run a tree. Trees tick in the order of these calls, which saves depend on: add new ones last.
    #[must_use]
    pub fn tree<T: Tree + OfScript<Script = S> + 'static>(mut self) -> Self {
        self.trees.push(TypeId::of::<T>());
        self.setup
            .crowds
            .push((type_name::<T>(), |all, program, seed| all.add(Crowd::<T>::new(program)?.with_seed(seed))));
        self
    }

    /// Lets tasks [insert](crate::Task::insert) a component. Saves depend on the order of these calls too.
    #[must_use]
    pub fn task<C: Component>(mut self) -> Self {
        self.tasks.push(|app, schedule| {
            tasks::register::<S, C>(app.world_mut());
            app.add_systems(schedule, tasks::sweep::<S, C>.in_set(RamusSystems).after(Tick));
        });
        self
    }

    /// Triggers a [`Mail`] whenever the script sends this message to an entity that is not its agent.
    #[must_use]
    pub fn mail(self, message: ramus::Message) -> Self {
        self.deliver(move |mail| mail.is(message).then_some(message))
    }

    /// As [`mail`](Self::mail), for a message with arguments, which is a `Mail<M>`.
    #[must_use]
    pub fn mail_typed<M: TypedMessage + Send + Sync + 'static>(self) -> Self {
        self.deliver(|mail| mail.get::<M>())
    }

    fn deliver<M: Send + Sync + 'static>(
        mut self,
        open: impl Fn(ramus::Mail) -> Option<M> + Send + Sync + 'static,
    ) -> Self {
        self.setup.mail.push(Arc::new(move |mail, commands| {
            if let Some(message) = open(mail) {
                commands.trigger(Mail { entity: mail.to().into(), from: mail.from().into(), message });
            }
        }));
        self
    }

    /// Ticks in this schedule, by its `Time`, and not in `PreUpdate`.
    #[must_use]
    pub fn in_schedule(self, schedule: impl ScheduleLabel) -> Self {
        Self { schedule: schedule.intern(), ..self }
    }

    /// Seeds the agents' random numbers. The default is 0.
    #[must_use]
    pub fn with_seed(mut self, seed: u64) -> Self {
        self.setup.seed = seed;
        self
    }
}

impl<S, H> Plugin for RamusPlugin<S, H>
where
    S: for<'w, 's> Bindings<SystemParamItem<'w, 's, H>> + 'static,
    H: SystemParam + 'static,
{
    fn build(&self, app: &mut App) {
        let Setup { path, seed, crowds, mail } = &self.setup;
        let server = app.world().get_resource::<AssetServer>().expect("add `AssetPlugin` before `RamusPlugin`").clone();
        assert!(!crowds.is_empty(), "the `RamusPlugin` for {path} has no tree; add one with `.tree::<T>()`");
        assert!(!app.world().contains_resource::<Agents<S>>(), "{path} has two `RamusPlugin`s");
        if !app.world().contains_resource::<Assets<RamusScript>>() {
            app.init_asset::<RamusScript>().register_asset_loader(asset::Loader::default());
            app.register_type::<Inspect>().register_type::<Squad>();
            app.register_type::<InSquad>().register_type::<SquadMembers>();
        }
        app.insert_resource(Agents::<S>::new(server.load(path.clone()), self.trees.clone()));
        members::follow_squads::<S>(app);

        let setup = Setup { path: path.clone(), seed: *seed, crowds: crowds.clone(), mail: mail.clone() };
        let mut seen = None;
        let tick = move |mut agents: ResMut<Agents<S>>,
                         (scripts, server, time): (Res<Assets<RamusScript>>, Res<AssetServer>, Res<Time>),
                         host: StaticSystemParam<H>,
                         mut commands: Commands| {
            let (agents, host) = (&mut *agents, &mut host.into_inner());
            // A hook may have removed one already.
            agents.leaving.drain(..).for_each(|agent| _ = agents.population.remove(host, agent));
            match scripts.get(&agents.script) {
                Some(script) if !seen.as_ref().is_some_and(|seen| Arc::ptr_eq(seen, &script.0)) => {
                    seen = Some(script.0.clone());
                    setup.load(agents, script, host);
                }
                // Bevy has logged why.
                None if server.load_state(&agents.script).is_failed() => agents.waiting = None,
                _ => {}
            }
            agents.population.tick(host, time.delta());
            for mail in agents.population.mail() {
                setup.mail.iter().for_each(|deliver| deliver(mail, &mut commands));
            }
        };
        app.add_systems(self.schedule, (tick.in_set(Tick), inspect::update::<S>.after(Tick)).in_set(RamusSystems));
        self.tasks.iter().for_each(|add| add(app, self.schedule));
    }
}

impl<S> Setup<S> {
    /// Takes a new version of the script into use, or logs why not.
    fn load<H>(&self, agents: &mut Agents<S>, script: &RamusScript, host: &mut H)
    where
        S: Bindings<H>,
    {
        let path = &self.path;
        let loaded = script.program().map_err(ToString::to_string).and_then(|program| {
            if agents.is_loaded() {
                let carried = agents.population.reload(host, program).map_err(|error| error.to_string())?;
                for ((tree, _), carried) in self.crowds.iter().zip(carried) {
                    log::info!("{path} is reloaded; in `{tree}`, {carried}");
                }
            } else {
                let mut population = Population::new();
                let added = self.crowds.iter().try_for_each(|(_, add)| add(&mut population, program, self.seed));
                added.map_err(|error| error.to_string())?;
                agents.begin(population);
            }
            Ok(())
        });
        if let Err(error) = loaded {
            agents.waiting = None;
            let meanwhile = if agents.is_loaded() { "the old script runs on" } else { "its agents wait" };
            log::error!("{path} has errors, so {meanwhile}:\n{error}");
        }
    }
}
