//! Loading and reloading.

use bevy_asset::prelude::*;
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_ramus::RamusScript;
use bevy_ramus::prelude::*;

use crate::game::guard::{Guard, Watch};
use crate::game::*;

#[test]
fn what_a_game_does_while_the_script_loads_waits_for_it() -> Result {
    let mut game = Game::loading(plugin(), &[("ai/guard.bt", GUARD), ("common.bt", COMMON)]);
    let (squad, enemy) = (game.spawn(Squad), game.spawn(()));
    let (guard, gone) = (game.spawn((Agent(Guard {}), InSquad(squad))), game.spawn(Agent(Guard {})));
    game.world().despawn(gone);
    game.agents().set(guard, Watch::ENEMY, Some(enemy))?;
    game.agents().set_shared(squad, Watch::ALARM, 3)?;
    assert!(game.agents().get(guard, Watch::ENEMY).is_err());

    let mut game = game.loaded();
    assert_eq!(game.play(), [format!("aim at {enemy}")]);
    assert_eq!(game.agents().get(guard, Watch::ALARM)?, 3);
    Ok(())
}

#[test]
fn a_changed_import_reloads_the_tree_and_keeps_its_keys() -> Result {
    let mut game = Game::new();
    let guard = game.guard();
    game.agents().set(guard, Watch::SLOW, true)?;
    game.edit("common.bt", "const POST = vec3(0, 1, 0)");
    game.until_logged("ai/guard.bt is reloaded");
    assert_eq!(game.play(), [format!("abort walk of {guard}"), "walk [0, 1, 0]".into()]);
    assert_eq!(game.walking(guard), Some(Vec3::Y));
    assert!(game.agents().get(guard, Watch::SLOW)?);
    Ok(())
}

#[test]
fn the_old_script_runs_on_through_errors_and_comments() {
    let mut game = Game::new();
    let guard = game.guard();
    game.edit("common.bt", "\nconst POST = nowhere");
    let log = game.until_logged("ERROR ai/guard.bt has errors, so the old script runs on");
    assert!(log.contains("common.bt:2:14"), "{log}");

    game.edit("common.bt", &format!("// Mended.\n{COMMON}"));
    game.until_logged("is reloaded");
    game.edit("ai/guard.bt", &GUARD.replace("text: name", "text: name, loud: bool = true"));
    assert!(game.until_logged("the old script runs on").contains("Report"));

    game.finish::<Walking>(guard, Outcome::Success);
    assert_eq!(game.play(), ["arrived"]);
}

#[test]
fn agents_wait_for_a_script_that_begins_with_errors() {
    let mut game = Game::loading(plugin(), &[("ai/guard.bt", GUARD), ("common.bt", "const")]);
    let guard = game.spawn(Agent(Guard {}));
    game.until_logged("has errors, so its agents wait");
    assert!(game.agents().set(guard, Watch::SLOW, true).is_err());
    game.edit("common.bt", COMMON);
    assert_eq!(game.loaded().play(), ["walk [1, 2, 3]"]);
}

#[test]
fn an_import_must_be_among_the_assets() {
    for (import, why) in [("../../secret.bt", "it is outside the assets"), ("lost.bt", "not found")] {
        let mut game = Game::loading(plugin(), &[("ai/guard.bt", &format!("import \"{import}\""))]);
        let log = game.until_logged("has errors");
        assert!(log.contains(why), "{log}");
    }
}

#[test]
fn two_assets_may_import_each_other() {
    let common = format!("import \"ai/guard.bt\"\n{COMMON}");
    let mut game = Game::loading(plugin(), &[("ai/guard.bt", GUARD), ("common.bt", &common)]).loaded();
    let other: Handle<RamusScript> = game.world().resource::<AssetServer>().load("common.bt");
    game.until(|game| game.world().resource::<Assets<RamusScript>>().contains(&other));
    assert!(game.world().resource::<Assets<RamusScript>>().get(&other).unwrap().program().is_ok());
    game.edit("common.bt", &common.replace("1, 2, 3", "0, 1, 0"));
    game.until_logged("is reloaded");
    game.spawn(Agent(Guard {}));
    assert_eq!(game.play(), ["walk [0, 1, 0]"]);
}
