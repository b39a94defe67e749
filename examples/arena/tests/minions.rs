//! The first level without its window.

use std::path::Path;
use std::time::{Duration, SystemTime};

use arena::FRAME;
use arena::level::{Level, RADIUS, Wall};
use arena::minions::{Game, SCRIPT};
use arena::world::PLAYER;
use glam::{Vec2, vec2};
use ramus::Entity;

/// `ATTACK_RANGE` in the script.
const RANGE: f32 = 2000.0;
const MINION: Entity = Entity(1);

/// The player stands just to the right of a wall that runs from y = 2000 to 4000.
fn game(script: impl AsRef<Path>, minion: Vec2) -> Game {
    let level = Level { walls: vec![Wall::new(4900.0, 2000.0, 200.0, 2000.0)], player: vec2(5400.0, 3000.0) };
    let mut game = Game::new(level, script.as_ref()).unwrap();
    game.spawn(minion);
    game
}

fn distance(game: &Game, minion: Entity) -> f32 {
    game.world.place(minion).distance(game.world.place(PLAYER))
}

fn sees(game: &Game, minion: Entity) -> bool {
    game.world.level.is_visible(game.world.place(minion), game.world.place(PLAYER))
}

/// Gives how far the first minion has come. Nobody may be inside a wall in any frame.
fn play(game: &mut Game, seconds: f32, steering: Vec2) -> f32 {
    let from = game.world.place(MINION);
    for _ in 0..(seconds * 60.0) as u32 {
        game.step(steering, FRAME);
        for place in game.minions().map(|(_, entity)| entity).chain([PLAYER]).map(|entity| game.world.place(entity)) {
            let inside = |wall: &Wall| place.distance(place.clamp(wall.min, wall.max)) < RADIUS - 1.0;
            assert!(!game.world.level.walls.iter().any(inside), "{place} is in a wall");
        }
    }
    from.distance(game.world.place(MINION))
}

fn assert_comes_round_and_stops(game: &mut Game) {
    for _ in 0..100 {
        if sees(game, MINION) {
            break;
        }
        assert!(play(game, 0.1, Vec2::ZERO) > 10.0, "it stopped at {} without a shot", game.world.place(MINION));
    }
    play(game, 0.7, Vec2::ZERO);
    assert!(sees(game, MINION) && (300.0..RANGE).contains(&distance(game, MINION)));
    assert_eq!(play(game, 3.0, Vec2::ZERO), 0.0);
}

#[test]
fn behind_a_wall_and_in_range_it_keeps_walking_and_in_sight_it_stops() {
    let mut game = game(SCRIPT, vec2(4400.0, 3000.0));
    assert!(distance(&game, MINION) < RANGE && !sees(&game, MINION));
    assert_comes_round_and_stops(&mut game);
}

#[test]
fn in_the_open_it_walks_until_it_is_in_range() {
    let mut game = game(SCRIPT, vec2(9000.0, 3000.0));
    play(&mut game, 5.0, Vec2::ZERO);
    assert!((RANGE - 400.0..RANGE).contains(&distance(&game, MINION)) && !game.world.is_walking(MINION));
}

#[test]
fn it_follows_when_the_player_hides() {
    let mut game = game(SCRIPT, vec2(6000.0, 3000.0));
    assert_eq!(play(&mut game, 1.0, Vec2::ZERO), 0.0);
    for (seconds, steering) in [(1.0, Vec2::Y), (0.7, Vec2::NEG_X), (1.2, Vec2::NEG_Y)] {
        play(&mut game, seconds, steering);
    }
    play(&mut game, 0.5, Vec2::ZERO);
    assert!(!sees(&game, MINION) && game.world.is_walking(MINION));
    assert_comes_round_and_stops(&mut game);
}

#[test]
fn the_player_cannot_walk_through_a_wall() {
    let mut game = game(SCRIPT, vec2(9000.0, 500.0));
    play(&mut game, 1.0, Vec2::NEG_X);
    assert!(game.world.place(PLAYER).abs_diff_eq(vec2(5100.0 + RADIUS, 3000.0), 1.0));
}

#[test]
fn a_saved_script_takes_effect_and_a_broken_or_missing_one_does_not() {
    let (folder, text) = (tempfile::tempdir().unwrap(), std::fs::read_to_string(SCRIPT).unwrap());
    let script = folder.path().join("minion.bt");
    let save = |text: &str, second| {
        std::fs::write(&script, text).unwrap();
        let file = std::fs::File::options().write(true).open(&script).unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(second)).unwrap();
    };
    save(&text, 10);
    let mut game = game(&script, vec2(7000.0, 3000.0));
    assert!(game.reload_if_saved().is_none());
    save("tree {", 20);
    assert!(game.reload_if_saved().unwrap().is_err() && game.reload_if_saved().is_none());
    std::fs::remove_file(&script).unwrap();
    assert!(game.reload_if_saved().unwrap().is_err());
    assert_eq!(play(&mut game, 2.0, Vec2::ZERO), 0.0);

    save(&text.replace("ATTACK_RANGE = 2000.0", "ATTACK_RANGE = 800.0"), 30);
    assert!(game.reload_if_saved().unwrap().unwrap().restarted());
    play(&mut game, 4.0, Vec2::ZERO);
    assert!((400.0..800.0).contains(&distance(&game, MINION)));
}

#[test]
fn a_crowd_finds_the_player_without_running_into_itself() {
    let mut game = Game::new(Level::default(), SCRIPT.as_ref()).unwrap();
    game.world.level.starting_places(30).collect::<Vec<_>>().into_iter().for_each(|place| _ = game.spawn(place));
    play(&mut game, 30.0, Vec2::ZERO);
    for (_, minion) in game.minions() {
        assert!(sees(&game, minion) && distance(&game, minion) < RANGE, "{}", game.world.place(minion));
        let gap = |(_, other)| game.world.place(minion).distance(game.world.place(other));
        assert!(game.minions().filter(|&(_, other)| other != minion).map(gap).all(|gap| gap > 1.8 * RADIUS));
    }
}

#[test]
fn the_flag_spawns_a_thousand() {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_arena"));
    let done = command.args(["--minions", "1000", "--headless", "1"]).output().unwrap();
    assert_eq!(String::from_utf8(done.stdout).unwrap(), "1s: 1000 walking, 0 standing\n");
}
