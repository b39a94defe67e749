//! The second level without its window.

use arena::FRAME;
use arena::squads::field::{Blow, Body, Deed};
use arena::squads::map::Side;
use arena::squads::script::{Clip, Marksman, Trooper, Weapon};
use arena::squads::{Battle, PLAYER_HEALTH, SCRIPT};
use arena::world::PLAYER;
use glam::{Vec2, vec2};
use ramus::Entity;

/// `tokens` in the script.
const TOKENS: usize = 2;
// Both are of the west.
const SOLDIER: Entity = Entity(1);
const SNIPER: Entity = Entity(5);

fn battle() -> Battle {
    Battle::new(SCRIPT.as_ref()).unwrap()
}

fn body(battle: &Battle, trooper: Entity) -> &Body {
    battle.field.body(trooper).unwrap()
}

fn plays(battle: &Battle, trooper: Entity, clip: Clip) -> bool {
    body(battle, trooper).action.is_some_and(|action| action.deed == Deed::Play(clip))
}

/// Whether a node with this label or name is active.
fn is_in(battle: &Battle, trooper: Entity, word: &str) -> bool {
    let agent = battle.agent(trooper);
    let path = battle.population.crowd(agent).unwrap().active_path(agent).unwrap();
    path.iter().any(|node| node.label() == Some(word) || node.name() == word)
}

fn squad(battle: &Battle, side: Side) -> Vec<Entity> {
    battle.field.troopers().filter(|(_, body)| body.side == side).map(|(entity, _)| entity).collect()
}

fn shoot(battle: &mut Battle, on: Entity, damage: i32) {
    battle.land(Blow { by: PLAYER, on, damage });
}

/// Plays until something holds, or the time is up.
fn within(battle: &mut Battle, seconds: f32, mut holds: impl FnMut(&Battle) -> bool) -> bool {
    (0..(seconds * 60.0) as u32).any(|_| {
        battle.step(Vec2::ZERO, false, FRAME);
        holds(battle)
    })
}

#[test]
fn through_a_long_fight_each_squad_keeps_to_its_own_tokens() {
    let (mut battle, mut most, mut waited, mut fallen, mut weapons) = (battle(), 0, false, Vec::new(), Vec::new());
    within(&mut battle, 60.0, |battle| {
        let attacking = Side::BOTH.map(|side| {
            let attacking = squad(battle, side).into_iter().filter(|&one| is_in(battle, one, "attack")).count();
            assert!(attacking <= TOKENS);
            assert_eq!(battle.free_tokens(side), (TOKENS - attacking) as i32);
            attacking
        });
        most = most.max(attacking.iter().sum());
        for (trooper, body) in battle.field.troopers() {
            waited |= attacking[body.side as usize] == TOKENS && is_in(battle, trooper, "wait for a turn");
            fallen.extend(body.is_down.then_some(body.side));
        }
        weapons.extend(battle.field.flashes.iter().map(|flash| flash.weapon));
        false
    });
    assert!(most == 2 * TOKENS && waited);
    assert!(Side::BOTH.iter().all(|side| fallen.contains(side)));
    assert!([Weapon::Carbine, Weapon::Grenade, Weapon::Rifle].iter().all(|weapon| weapons.contains(weapon)));
}

#[test]
fn a_call_for_help_brings_its_own_squad_and_then_they_holster() {
    let mut battle = battle();
    let hunts = |battle: &Battle, trooper| {
        let target = battle.population.get(battle.agent(trooper), Trooper::TARGET).unwrap();
        target.is_some_and(|target| target.who == PLAYER)
    };
    let range = |battle: &Battle, trooper| battle.field.place(trooper).distance(battle.field.place(PLAYER));
    let (west, east) = (squad(&battle, Side::West), squad(&battle, Side::East));
    let before: Vec<_> = west.iter().map(|&trooper| range(&battle, trooper)).collect();
    shoot(&mut battle, SNIPER, 5);
    assert!(within(&mut battle, 0.5, |battle| west.iter().all(|&trooper| hunts(battle, trooper))));
    assert!(!within(&mut battle, 3.5, |battle| east.iter().any(|&trooper| hunts(battle, trooper))));
    for (&soldier, before) in west.iter().zip(before).filter(|(trooper, _)| **trooper != SNIPER) {
        assert!(battle.field.in_view(soldier).next().is_none() && body(&battle, soldier).is_armed);
        assert!(range(&battle, soldier) < before - 1200.0);
    }
    assert!(within(&mut battle, 2.0, |battle| plays(battle, SOLDIER, Clip::Holster)));
    assert!(within(&mut battle, 1.0, |battle| is_in(battle, SOLDIER, "patrol")));
}

#[test]
fn a_sniper_finishes_its_climb_under_fire() {
    let mut battle = battle();
    assert!(within(&mut battle, 6.0, |battle| body(battle, SNIPER).height > 0.2));
    shoot(&mut battle, SNIPER, 40);
    assert!(within(&mut battle, 3.0, |battle| is_in(battle, SNIPER, "combat")));
    assert!(battle.population.get(battle.agent(SNIPER), Marksman::ALOFT).unwrap());
    assert!(battle.field.place(SNIPER).abs_diff_eq(Side::West.perch(), 1.0));
    assert!(battle.field.in_view(SNIPER).all(|enemy| enemy != PLAYER), "the player must start out of range");
}

#[test]
fn a_sniper_who_is_shot_off_the_ladder_respawns_and_climbs_again() {
    let mut battle = battle();
    assert!(within(&mut battle, 6.0, |battle| body(battle, SNIPER).height > 0.2));
    shoot(&mut battle, SNIPER, 60);
    assert!(within(&mut battle, 0.05, |battle| plays(battle, SNIPER, Clip::Fall)));
    assert!(within(&mut battle, 4.0, |battle| battle.health(SNIPER) == 60));
    assert!(!body(&battle, SNIPER).is_down && battle.field.place(SNIPER).distance(Side::West.sniper()) < 50.0);
    assert!(within(&mut battle, 30.0, |battle| body(battle, SNIPER).height == 1.0));
}

#[test]
fn the_player_staggers_a_soldier_and_is_fought_off() {
    let mut battle = battle();
    battle.field.world.put(PLAYER, battle.field.place(SOLDIER) + vec2(0.0, -400.0));
    battle.step(Vec2::ZERO, true, FRAME);
    assert!(within(&mut battle, 0.3, |battle| plays(battle, SOLDIER, Clip::Stagger)));
    assert_eq!(battle.health(SOLDIER), 70);
    assert!(within(&mut battle, 5.0, |battle| battle.field.flashes.iter().any(|flash| flash.weapon == Weapon::Knife)));
    assert!(battle.player_health < PLAYER_HEALTH);
    assert!(within(&mut battle, 15.0, |battle| battle.field.place(PLAYER) == battle.field.world.level.player));
}

#[test]
fn the_flag_chooses_this_level() {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_arena"));
    let said = command.args(["--squads", "--headless", "1"]).output().unwrap().stdout;
    assert_eq!(String::from_utf8(said).unwrap(), "1s: West: 5 standing, tokens = 2. East: 5 standing, tokens = 2\n");
}
