//! What holds for every tree as it runs.

use std::collections::HashSet;

use ramus::{Engine, Hook, Value};
use ramus_runtime::schema::{PartId, PartKind};
use ramus_runtime::trace::{Occurrence, Reason};

use crate::game::{Game, assert_same, compile};
use crate::generate::script;
use crate::seeds;

fn game(text: &str, engine: Engine, seed: u64) -> Game {
    Game::new(&compile(text, engine), seed, 3)
}

#[test]
fn both_engines_give_the_same_events() {
    for seed in seeds(25) {
        let text = script(seed, true).extracted;
        let [jit, interpreter] = [Engine::Jit, Engine::Interpreter].map(|engine| {
            let mut game = game(&text, engine, seed).traced().play(|_| {});
            game.host.lines.extend(game.crowd.take_events().iter().map(|event| format!("{:?}", event.record())));
            game.host.lines
        });
        assert_same(seed, &text, &jit, &interpreter);
    }
}

/// Games ship this build, and tick most of their frames in native code's own loop.
#[test]
fn both_engines_call_the_game_alike_without_traces() {
    for seed in seeds(25) {
        let text = script(seed, seed % 2 == 0).extracted;
        let [jit, interpreter] =
            [Engine::Jit, Engine::Interpreter].map(|engine| game(&text, engine, seed).play(|_| {}).host.lines);
        assert_same(seed, &text, &jit, &interpreter);
    }
}

#[test]
fn tracing_changes_nothing() {
    for seed in seeds(60) {
        let text = script(seed, true).inline;
        let engine = if seed % 4 == 0 { Engine::Jit } else { Engine::Interpreter };
        let flickering = game(&text, Engine::Interpreter, seed).play(|game| {
            let on = game.host.lines.len() % 3 != 0;
            game.crowd.trace(game.agents[1], on).unwrap();
        });
        assert_same(seed, &text, &game(&text, engine, seed).play(|_| {}).host.lines, &flickering.host.lines);
    }
}

#[test]
fn moving_a_branch_into_a_tree_changes_nothing() {
    for seed in seeds(100) {
        let script = script(seed, true);
        let [inline, extracted] = [&script.inline, &script.extracted]
            .map(|text| game(text, Engine::Interpreter, seed).play(|_| {}).host.lines);
        assert_same(seed, &script.extracted, &inline, &extracted);
    }
}

#[test]
fn an_agent_that_sleeps_behaves_as_one_that_is_woken_every_tick() {
    for seed in seeds(100) {
        let text = script(seed, true).inline;
        // Resuming an agent wakes it.
        let wake = |game: &mut Game| {
            game.agents.iter().for_each(|&agent| game.crowd.pause(agent).and(game.crowd.resume(agent)).unwrap())
        };
        let woken = game(&text, Engine::Interpreter, seed).play(wake);
        assert_same(seed, &text, &game(&text, Engine::Interpreter, seed).play(|_| {}).host.lines, &woken.host.lines);
    }
}

#[test]
fn every_start_has_one_end_and_every_abort_its_reason() {
    let mut aborts = 0;
    for seed in seeds(100) {
        let text = script(seed, true).extracted;
        let mut game = game(&text, Engine::Interpreter, seed).traced().play(|_| {});
        let (events, schema, mut running) = (game.crowd.take_events(), game.crowd.schema(), HashSet::new());
        for record in events.iter().map(ramus::Event::record) {
            let balanced = match record.what {
                Occurrence::Start(part, _) | Occurrence::Service(part, Hook::Enter) => {
                    running.insert((record.agent, part))
                }
                Occurrence::Abort(part, _) if schema.part(part).kind != PartKind::Task => true,
                Occurrence::Finish { task: part, .. }
                | Occurrence::Abort(part, _)
                | Occurrence::Service(part, Hook::Exit) => running.remove(&(record.agent, part)),
                _ => true,
            };
            assert!(balanced, "seed {seed}: {record:?}\n{text}");
            if let Occurrence::Abort(_, Reason::Request(request)) = &record.what {
                let observer = schema.part(request.observer);
                let is_timed = !matches!(&*observer.name, "when" | "claim") || observer.args.contains("poll:");
                assert!(is_timed || !request.changes.is_empty(), "seed {seed}: no key caused {record:?}\n{text}");
                aborts += 1;
            }
        }
        assert!(running.is_empty(), "seed {seed}: {running:?} never ended\n{text}");
    }
    assert!(aborts > 100, "the generated trees hardly abort");
}

#[test]
fn a_token_is_either_free_or_held_by_an_active_branch() {
    let mut taken = 0;
    for seed in seeds(100) {
        let text = script(seed, true).extracted;
        let count = |game: &Game| {
            let schema = game.crowd.schema();
            let claims =
                |&node: &PartId| schema.parts.iter().any(|part| part.name == "claim" && part.parent == Some(node));
            (
                game.crowd.get_shared_by_name("tokens").unwrap(),
                game.crowd.agents().flat_map(|agent| game.crowd.active_parts(agent).unwrap()).filter(claims).count()
                    as i32,
            )
        };
        let game = game(&text, Engine::Interpreter, seed).play(|game| {
            // A task that has just ended holds its token until the next step, so some may be unaccounted for.
            let (Value::Int(free), held) = count(game) else { panic!("it is an int") };
            assert!(free + held <= 2, "seed {seed}: {free} free and {held} held\n{text}");
            taken += held;
        });
        assert_eq!(count(&game), (Value::Int(2), 0), "seed {seed}: with every agent gone\n{text}");
    }
    assert!(taken > 100, "the generated trees hardly claim");
}
