//! What holds for every tree when it is saved, moved, reloaded, or cut into batches.

use ramus::{Crowd, Engine, Program};

use crate::game::{Game, Host, assert_same, compile};
use crate::generate::script;
use crate::seeds;

/// The same tree, behind declarations that move its keys, names and messages.
fn shifted(text: &str) -> String {
    let board = text.find("blackboard").and_then(|at| text[at..].find('{').map(|brace| at + brace + 1)).unwrap();
    format!("const UNUSED = \"unused\"\nmessage Unused\n{}\n unused: vec3\n{}", &text[..board], &text[board..])
}

fn programs(text: &str, seed: u64) -> [Program; 2] {
    [
        compile(text, Engine::Interpreter),
        compile(&shifted(text), if seed.is_multiple_of(4) { Engine::Jit } else { Engine::Interpreter }),
    ]
}

/// Plays a game straight through, and again with `hop` to the other program before each tick.
fn goes_on(usual: u64, agents: u64, hop: impl Fn(&mut Game, &Program)) {
    for seed in seeds(usual) {
        let text = script(seed, true).extracted;
        let (programs, mut turn) = (programs(&text, seed), 0);
        let hopping = Game::new(&programs[0], seed, agents).play(|game| {
            turn += 1;
            hop(game, &programs[turn % 2]);
        });
        assert_same(seed, &text, &Game::new(&programs[0], seed, agents).play(|_| {}).host.lines, &hopping.host.lines);
    }
}

#[test]
fn a_crowd_goes_on_from_a_snapshot_of_any_tick() {
    goes_on(40, 3, |game, program| {
        let stored = serde_json::to_string(&game.crowd.snapshot()).unwrap();
        game.crowd = program.crowd("Main").unwrap();
        assert!(!game.crowd.restore(&serde_json::from_str(&stored).unwrap()).unwrap().restarted());
    });
}

#[test]
fn an_agent_goes_on_in_another_crowd() {
    goes_on(40, 1, |game, program| {
        let stored = postcard::to_stdvec(&game.crowd.snapshot_agent(game.agents[0]).unwrap()).unwrap();
        let mut crowd: Crowd = program.crowd("Main").unwrap();
        crowd.tick(&mut Host::default(), std::time::Duration::from_millis(game.host.lines.len() as u64 * 70));
        let earlier = crowd.spawn(ramus::Entity(50), &[]).unwrap();
        crowd.forget(earlier).unwrap();
        game.crowd.forget(game.agents[0]).unwrap();
        for key in ["alarm", "tokens"] {
            crowd.set_shared_by_name(key, &game.crowd.get_shared_by_name(key).unwrap()).unwrap();
        }
        game.agents[0] = crowd.restore_agent(&postcard::from_bytes(&stored).unwrap()).unwrap().0;
        game.host.handles.iter_mut().for_each(|handle| *handle = handle.moved_to(game.agents[0]));
        game.crowd = crowd;
    });
}

#[test]
fn reloading_the_same_tree_changes_nothing() {
    goes_on(40, 3, |game, program| assert!(!game.crowd.reload(&mut game.host, program).unwrap().restarted()));
}

#[test]
fn batches_on_threads_give_the_events_of_one_thread() {
    let mut split = 0;
    for seed in seeds(12) {
        let text = script(seed, false).inline;
        let program = compile(&text, if seed % 2 == 0 { Engine::Jit } else { Engine::Interpreter });
        let [mut one, mut many] = [(); 2].map(|()| Game::new(&program, seed, 150));
        [&mut one, &mut many]
            .into_iter()
            .for_each(|game| [3, 140].into_iter().for_each(|at| game.crowd.trace(game.agents[at], true).unwrap()));
        for _ in 0..20 {
            one.tick();
            let dt = many.meddle();
            let mut tick = many.crowd.split(dt, 3);
            let hosts: Vec<Host> = std::thread::scope(|scope| {
                let run = |batch: ramus::Batch<_>| {
                    let mut host = Host::default();
                    batch.tick(&mut host);
                    host
                };
                let threads: Vec<_> = tick.batches().map(|batch| scope.spawn(move || run(batch))).collect();
                threads.into_iter().map(|thread| thread.join().unwrap()).collect()
            });
            split += usize::from(hosts.len() == 3);
            for host in hosts {
                many.host.lines.extend(host.lines);
                many.host.handles.extend(host.handles);
            }
            tick.finish(&mut many.host);
        }
        for game in [&mut one, &mut many] {
            game.host.lines.extend(game.crowd.take_events().iter().map(|event| format!("{event:?}")));
        }
        assert_same(seed, &text, &one.host.lines, &many.host.lines);
    }
    assert!(split > 0, "no tick was cut into batches");
}
