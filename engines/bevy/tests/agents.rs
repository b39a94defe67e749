//! Agents, their tasks, messages and squads.

use std::time::Duration;

use bevy_app::FixedUpdate;
use bevy_ecs::prelude::*;
use bevy_ecs::reflect::ReflectComponent;
use bevy_math::Vec3;
use bevy_ramus::KeyValue;
use bevy_ramus::prelude::*;
use bevy_reflect::GetPath;
use bevy_time::{Fixed, Time};

use crate::game::guard::{self, Contact, Guard, Hit, Runner, Twice, Watch};
use crate::game::*;

const NOTHING: [&str; 0] = [];

#[test]
fn a_task_is_a_component_until_a_system_finishes_it() {
    let mut game = Game::new();
    for (outcome, report) in [(Outcome::Success, "arrived"), (Outcome::Failure, "stuck")] {
        let guard = game.guard();
        assert_eq!(game.walking(guard), Some(POST));
        game.finish::<Walking>(guard, outcome);
        assert_eq!(game.walking(guard), None);
        assert_eq!(game.play(), [report]);
        game.finish::<Walking>(guard, outcome);
        assert_eq!(game.play(), NOTHING);
    }
}

#[test]
fn a_task_fails_when_its_component_is_removed_or_taken_by_another() {
    let mut game = Game::new();
    let guard = game.guard();
    game.world().entity_mut(guard).remove::<Walking>();
    assert_eq!(game.play(), ["stuck"]);

    let twice = game.spawn(Agent(Twice {}));
    assert_eq!(game.play(), ["walk [1, 2, 3]", "walk [2, 4, 6]", "ousted"]);
    assert_eq!(game.walking(twice), Some(POST * 2.0));
}

#[test]
fn an_abort_removes_the_component_once_it_is_complete() -> Result {
    let mut game = Game::new();
    let (guard, enemy) = (game.guard(), game.spawn(()));
    game.agents().set(guard, Watch::SLOW, true)?;
    game.agents().set(guard, Watch::ENEMY, Some(enemy))?;
    game.app.update();
    assert_eq!(game.walking(guard), None);
    assert_eq!(game.play(), [format!("abort walk of {guard}"), format!("aim at {enemy}")]);
    assert_eq!(game.agents().get(guard, Watch::CONTACTS)?[..], [Contact { who: Some(enemy), at: Vec3::Z }]);

    game.agents().set(guard, Watch::ENEMY, None)?;
    assert_eq!(game.play(), [format!("abort aim at {enemy}")]);
    assert!(game.world().entity(guard).contains::<Aiming>());
    game.finish::<Aiming>(guard, Outcome::Failure);
    assert_eq!(game.play(), ["walk [1, 2, 3]"]);
    Ok(())
}

#[test]
fn despawning_or_removing_the_agent_aborts_its_tasks() {
    let mut game = Game::new();
    let (despawned, retired) = (game.guard(), game.guard());
    game.world().despawn(despawned);
    game.world().entity_mut(retired).remove::<Agent<Guard>>();
    assert_eq!(game.play(), [format!("abort walk of {despawned}"), format!("abort walk of {retired}")]);
    assert_eq!(game.walking(retired), None);
    assert_eq!(game.agents().population().agents().count(), 0);
    let error = game.agents().get(retired, Watch::SLOW).unwrap_err().to_string();
    assert!(error.starts_with(&format!("{retired} has no `Agent` of this script")), "{error}");
    game.finish::<Walking>(despawned, Outcome::Success);
}

#[test]
fn a_new_agent_takes_the_place_of_the_old() {
    let mut game = Game::new();
    let entity = game.guard();
    for goal in [Vec3::X, Vec3::Y] {
        game.world().entity_mut(entity).insert(Agent(Runner { goal }));
        assert_eq!(game.play(), [format!("abort walk of {entity}"), format!("walk {goal}")]);
        assert_eq!(game.walking(entity), Some(goal));
        assert!(!game.world().entity(entity).contains::<Agent<Guard>>());
        assert_eq!(game.agents().population().agents().count(), 1);
    }
}

#[test]
fn a_tree_that_the_plugin_lacks_is_an_error_in_the_log() {
    Game::new().spawn(Agent(guard::Unlisted {}));
    assert!(logged().contains("add `.tree::<plugin::game::guard::Unlisted>()`"));
}

#[test]
#[should_panic = "add `.task::<plugin::game::Walking>()`"]
fn a_component_that_the_plugin_lacks_is_an_error_of_the_command() {
    let plugin = Guards::new("ai/guard.bt").tree::<Guard>();
    Game::loading(plugin, &[("ai/guard.bt", GUARD), ("common.bt", COMMON)]).loaded().guard();
}

#[test]
fn messages_reach_agents_and_observers() -> Result {
    let mut game = Game::new();
    let (guard, player) = (game.guard(), game.spawn(()));
    game.world()
        .entity_mut(player)
        .observe(|hit: On<Mail<Hit>>, mut calls: ResMut<Calls>| {
            calls.0.push(format!("{} hits from {}", hit.message.by, hit.message.at));
        })
        .observe(|knock: On<Mail>, mut calls: ResMut<Calls>| calls.0.push(format!("{} knocks", knock.from)));
    game.agents().send_typed(guard, Hit { by: player, at: Vec3::ZERO })?;
    assert_eq!(game.play()[1..3], [format!("{guard} hits from [1, 0, 0]"), format!("{guard} knocks")]);
    assert_eq!(logged(), format!("INFO {guard}: hit\n"));

    let runner = game.spawn(Agent(Runner { goal: Vec3::X }));
    game.play();
    game.agents().send(runner, guard::HALT)?;
    assert_eq!(game.play(), [format!("abort walk of {runner}")]);
    Ok(())
}

#[test]
fn squads_follow_their_components() -> Result {
    let mut game = Game::new();
    let (red, blue) = (game.spawn(Squad), game.spawn(()));
    game.agents().set_shared(red, Watch::ALARM, 5)?;
    let guard = game.spawn((Agent(Guard {}), InSquad(red)));
    let runner = game.spawn((InSquad(red), Agent(Runner { goal: Vec3::X })));
    game.play();
    game.agents().send_typed(guard, Hit { by: blue, at: Vec3::ZERO })?;
    game.play();
    assert_eq!(game.agents().get(runner, Watch::ALARM)?, 6);

    game.world().entity_mut(runner).insert(InSquad(blue));
    game.agents().set_shared(blue, Watch::ALARM, 2)?;
    assert_eq!(game.agents().get(runner, Watch::ALARM)?, 2);
    game.world().entity_mut(guard).remove::<InSquad>();
    assert_eq!((game.agents().get(guard, Watch::ALARM)?, game.agents().get_shared(red, Watch::ALARM)?), (0, 6));
    game.world().despawn(blue);
    assert_eq!(game.agents().get(runner, Watch::ALARM)?, 0);
    assert!(game.agents().get_shared(blue, Watch::ALARM).is_err());
    Ok(())
}

#[test]
fn agents_tick_in_the_chosen_schedule_by_its_time() -> Result {
    let plugin = plugin().in_schedule(FixedUpdate);
    let mut game = Game::loading(plugin, &[("ai/guard.bt", GUARD), ("common.bt", COMMON)]).loaded();
    game.world().resource_mut::<Time<Fixed>>().set_timestep(Duration::from_secs(3600));
    let guard = game.spawn(Agent(Guard {}));
    assert_eq!(game.play(), NOTHING);
    game.world().run_schedule(FixedUpdate);
    assert_eq!(game.walking(guard), Some(POST));
    Ok(())
}

#[test]
fn the_active_path_and_the_keys_show_through_reflection() -> Result {
    let mut game = Game::new();
    let (guard, enemy) = (game.spawn((Agent(Guard {}), Inspect::default())), game.spawn(()));
    game.agents().set(guard, Watch::ENEMY, Some(enemy))?;
    game.play();

    let registry = game.world().resource::<AppTypeRegistry>().clone();
    let reflect = registry.read().get_with_short_type_path("Inspect").unwrap().data::<ReflectComponent>().cloned();
    let seen = reflect.unwrap().reflect(game.world().entity(guard)).unwrap();
    assert_eq!(seen.path::<Vec<String>>("active_path").unwrap(), &["selector", "Aim \"fight\""]);
    let keys = seen.path::<std::collections::BTreeMap<String, KeyValue>>("keys").unwrap();
    let contact = [("who".into(), KeyValue::Entity(enemy)), ("at".into(), KeyValue::Vec3(Vec3::Z))];
    assert_eq!(keys["contacts"], KeyValue::List(vec![KeyValue::Struct(contact.into())]));
    assert_eq!((&keys["mood"], &keys["attacker"]), (&KeyValue::Name("Calm".into()), &KeyValue::None));

    game.world().entity_mut(guard).remove::<Agent<Guard>>();
    assert_eq!(game.world().get::<Inspect>(guard), Some(&Inspect::default()));
    Ok(())
}

#[test]
fn defaults_are_in_bevy_types() {
    assert_eq!(Contact::default(), Contact { who: None, at: Vec3::Y });
    assert_eq!(Entity::from(ramus::Entity(0)), Entity::PLACEHOLDER);
}
