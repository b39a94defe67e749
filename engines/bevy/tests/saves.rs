//! Save games.

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_ramus::Save;
use bevy_ramus::prelude::*;

use crate::game::guard::{Guard, Hit, Watch};
use crate::game::*;

/// A walker, a fighter in a squad, and the fighter's enemy, whose hit is on its way to the walker.
fn save() -> Result<(String, [Entity; 4])> {
    let mut game = Game::new();
    let (walker, fighter, enemy, squad) = (game.guard(), game.guard(), game.spawn(()), game.spawn(Squad));
    game.world().entity_mut(fighter).insert(InSquad(squad));
    game.agents().set(fighter, Watch::ENEMY, Some(enemy))?;
    game.agents().set_shared(squad, Watch::ALARM, 4)?;
    game.play();
    game.agents().send_typed(walker, Hit { by: enemy, at: Vec3::ZERO })?;
    Ok((serde_json::to_string(&game.agents().save()?)?, [walker, fighter, enemy, squad]))
}

fn goes_on_among_other_entities(save: &str, saved: [Entity; 4]) -> Result {
    let mut game = Game::new();
    game.world().spawn_batch([(); 100]).for_each(drop);
    let (squad, enemy) = (game.spawn(Squad), game.spawn(()));
    let fighter = game.spawn((Agent(Guard {}), InSquad(squad), Aiming));
    let walker = game.spawn((Agent(Guard {}), Walking(POST)));
    let map: EntityHashMap<Entity> = saved.into_iter().zip([walker, fighter, enemy, squad]).collect();
    game.agents().restore(&serde_json::from_str(save)?, |saved| map[&saved])?;

    assert_eq!(game.play(), [format!("abort walk of {walker}"), "walk [1, 2, 3]".into()]);
    assert_eq!(game.agents().get(walker, Watch::ATTACKER)?, Some(enemy));
    assert_eq!(game.agents().get(fighter, Watch::CONTACTS)?[0].who, Some(enemy));
    assert_eq!((game.agents().get(fighter, Watch::ALARM)?, game.agents().get_shared(squad, Watch::ALARM)?), (4, 4));
    game.agents().set(fighter, Watch::ENEMY, None)?;
    assert_eq!(game.play(), [format!("abort aim at {enemy}"), "walk [1, 2, 3]".into()]);
    assert!(!game.world().entity(fighter).contains::<Aiming>());
    Ok(())
}

#[test]
fn a_game_goes_on_among_other_entities() -> Result {
    let (save, entities) = save()?;
    goes_on_among_other_entities(&save, entities)
}

/// The sample must never be rewritten, so `tree Guard` must stay as it is too.
#[test]
fn a_stored_save_keeps_opening() -> Result {
    let (save, entities): (Save, [u64; 4]) = serde_json::from_str(include_str!("save-1.json"))?;
    goes_on_among_other_entities(&serde_json::to_string(&save)?, entities.map(Entity::from_bits))
}

#[test]
fn components_decide_who_is_an_agent_after_a_restore() -> Result {
    let mut game = Game::new();
    let (kept, bare, gone) = (game.guard(), game.guard(), game.guard());
    let save = game.agents().save()?;
    game.world().despawn(gone);
    game.world().entity_mut(bare).remove::<Walking>();
    game.play();
    let new = game.guard();

    game.agents().restore(&save, |same| same)?;
    assert_eq!(game.play(), [format!("abort walk of {gone}"), "walk [1, 2, 3]".into(), "stuck".into()]);
    assert_eq!([kept, bare, new].map(|entity| game.walking(entity)), [Some(POST), None, Some(POST)]);
    game.finish::<Walking>(kept, Outcome::Success);
    assert_eq!(game.play(), ["arrived"]);
    Ok(())
}

#[test]
fn an_agent_that_was_being_replaced_does_not_come_back() -> Result {
    let mut game = Game::new();
    // The new agent takes the first one's slot, and so lies before the one that it replaces.
    let (first, guard) = (game.guard(), game.guard());
    game.world().despawn(first);
    game.play();
    game.world().entity_mut(guard).insert(Agent(Guard {}));
    let save = game.agents().save()?;
    game.agents().restore(&save, |same| same)?;
    assert_eq!(game.play(), [format!("abort walk of {guard}"), "walk [1, 2, 3]".into()]);
    Ok(())
}
