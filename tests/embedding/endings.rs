//! Restarts, and what becomes of claims and cleanups when an agent goes.

use ramus::*;

use crate::kind;
use crate::messages::{Game, listening, program};
use crate::post::{Duel, Note, Post};

#[test]
fn a_restart_keeps_or_resets_the_keys_of_a_running_an_ended_and_a_paused_agent() {
    for (reset, passes) in [(false, 4), (true, 2)] {
        for (ended, paused) in [(false, false), (true, false), (false, true), (true, true)] {
            let (mut crowd, mut game, agent) = listening();
            crowd.set(agent, Post::POST, 7).unwrap();
            crowd.set_shared(Post::TOKENS, 3).unwrap();
            if ended {
                crowd.stop(agent).unwrap();
                assert_eq!(game.play(&mut crowd, 1), ["0 stops listening"]);
                assert_eq!(crowd.result(agent), Ok(Some(Outcome::Failure)));
            }
            paused.then(|| crowd.pause(agent).unwrap());
            crowd.restart(agent, reset).unwrap();
            assert_eq!(crowd.result(agent), Ok(None));
            if paused {
                assert!(game.play(&mut crowd, 3).is_empty() && crowd.is_paused(agent));
                crowd.resume(agent).unwrap();
            }
            assert_eq!(game.play(&mut crowd, 3), ["0 stops listening", "0 listens"][usize::from(ended)..]);
            let keys = [Post::PASSES, Post::POST, Post::TOKENS].map(|key| crowd.get(agent, key).unwrap());
            assert_eq!((keys, crowd.result(agent)), ([passes, 7, 3], Ok(None)), "{ended} {paused}");
        }
    }
}

#[test]
fn a_hook_restarts_an_agent_when_the_tick_ends() {
    let (mut crowd, mut game, agent) = listening();
    game.react = Some(|task, _| task.restart(task.agent(), false));
    crowd.send_typed(agent, Note { number: 1 }).unwrap();
    assert!(game.play(&mut crowd, 1).is_empty());
    assert_eq!(game.play(&mut crowd, 2), ["0 stops listening", "0 listens"]);
    crowd.remove(&mut game, agent).unwrap();
    assert_eq!(kind(crowd.restart(agent, false)), Some(ErrorKind::StaleAgent));
}

/// Two agents, of which the first has the token and is in its cleanup.
fn holstering() -> (Crowd<Duel>, Game, AgentId) {
    let (mut crowd, mut game) = (Duel::crowd(&program("", "")).unwrap(), Game::default());
    let [first, _] = [0, 1].map(|number| crowd.spawn(Entity(number)));
    assert_eq!(game.play(&mut crowd, 1), ["0 listens"]);
    crowd.finish(game.handles[0], Outcome::Success).unwrap();
    assert_eq!(game.play(&mut crowd, 2), ["0 holsters"]);
    assert_eq!(crowd.get_shared(Post::TOKENS), Ok(0));
    (crowd, game, first)
}

#[test]
fn removing_an_agent_aborts_its_cleanup_at_once_and_gives_its_token_back() {
    let (mut crowd, mut game, first) = holstering();
    crowd.remove(&mut game, first).unwrap();
    assert_eq!(game.play(&mut crowd, 0), ["0 stops holstering"]);
    assert_eq!(crowd.get_shared(Post::TOKENS), Ok(1));
    assert_eq!(game.play(&mut crowd, 2), ["1 listens"]);

    // A cleanup that has not begun does not.
    let second = crowd.agents().next().unwrap();
    crowd.remove(&mut game, second).unwrap();
    assert_eq!(game.play(&mut crowd, 1), ["1 stops listening"]);
    assert_eq!(crowd.get_shared(Post::TOKENS), Ok(1));
}

#[test]
fn so_does_a_reload_that_changes_the_tree() {
    let (mut crowd, mut game, _) = holstering();
    crowd.reload(&mut game, &program("enum Arm", "message First\nenum Arm")).unwrap();
    assert!(game.play(&mut crowd, 1).is_empty());
    assert_eq!(crowd.get_shared(Post::TOKENS), Ok(0));

    crowd.reload(&mut game, &program("idle()", "wait(9s)")).unwrap();
    assert_eq!(game.play(&mut crowd, 0), ["0 stops holstering"]);
    assert_eq!(crowd.get_shared(Post::TOKENS), Ok(1));
    assert_eq!(game.play(&mut crowd, 2), ["0 listens"]);
}
