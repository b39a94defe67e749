//! Values, tasks and agents in their ordinary use.

use crate::bindings::{Base, Errand, Guard, LOOP, WAKE};
use crate::*;

#[test]
fn every_type_crosses_in_both_directions() {
    let (mut crowd, mut game, [agent]) = resting();
    crowd.set(agent, Guard::TARGET, Some(Entity(9))).unwrap();
    crowd.set(agent, Guard::MOOD, Mood::安静).unwrap();
    crowd.set(agent, Guard::STRUCT, "无名".into()).unwrap();
    crowd.set(agent, Guard::SPOT, Some(Vec3 { x: 1.0, y: 2.0, z: 3.0 })).unwrap();
    assert_eq!(game.play(&mut crowd, 2), ["0 abort rest", "0 4.5 无名@Some(2.0) 1", "0 yield 3 Some(安静) 2s"]);
    assert_eq!(crowd.get(agent, Base::TARGET), Ok(Some(Entity(9))));
    assert_eq!(crowd.get(agent, Guard::生命), Ok(1.0));
    assert_eq!(crowd.get_by_name(agent, "mood"), Ok(Value::Variant("安静".into())));
    assert_eq!(kind(crowd.set_by_name(agent, "mood", &Value::Int(1))), Some(ErrorKind::WrongType));
    assert_eq!(kind(crowd.get_by_name(agent, "moood")), Some(ErrorKind::UnknownName));
}

#[test]
fn a_task_ticks_only_if_it_asks_to() {
    let (mut crowd, mut game, [_]) = resting();
    assert!(game.play(&mut crowd, 5).is_empty());
    game.start = |_| Status::Running;
    crowd.finish(game.handles[0], Outcome::Success).unwrap();
    assert_eq!(game.play(&mut crowd, 3), ["0 start rest", "0 tick rest 0", "0 tick rest 1"]);
}

#[test]
fn a_slow_abort_holds_the_tree_until_the_game_completes_it() {
    let (mut crowd, mut game, [_]) = resting();
    game.abort = |_| Status::Waiting;
    crowd.set_shared(Guard::ALARM, true).unwrap();
    assert_eq!(game.play(&mut crowd, 5), ["0 abort rest"]);
    crowd.finish(game.handles[0], Outcome::Failure).unwrap();
    assert_eq!(game.play(&mut crowd, 1), ["0 start alarm"]);
    assert_eq!(crowd.get_shared(Guard::ALARM), Ok(true));
    assert_eq!(kind(crowd.set_shared(Guard::SEEN, 1)), Some(ErrorKind::WrongType));
}

#[test]
fn a_paused_agent_gets_its_messages_when_it_is_resumed() {
    let (mut crowd, mut game, [paused, other]) = resting();
    crowd.pause(paused).unwrap();
    [(paused, WAKE), (other, LOOP)].into_iter().for_each(|(agent, message)| crowd.send(agent, message).unwrap());
    assert_eq!(game.play(&mut crowd, 3), ["1 message rest"]);
    crowd.resume(paused).unwrap();
    assert_eq!(game.play(&mut crowd, 2), ["0 message rest", "0 start rest"]);
}

#[test]
fn stopping_and_removing_run_the_hooks() {
    let (mut crowd, mut game, [stopped, removed]) = resting();
    crowd.stop(stopped).unwrap();
    crowd.remove(&mut game, removed).unwrap();
    assert_eq!(game.play(&mut crowd, 3), ["1 abort rest", "1 exit", "0 abort rest", "0 exit"]);
    assert_eq!((crowd.result(stopped), crowd.len()), (Ok(Some(Outcome::Failure)), 1));
}

#[test]
fn a_tree_gets_its_arguments_at_spawn() {
    let (mut crowd, mut game) = (Errand::crowd(&program(&[])).unwrap(), Game::new());
    game.start = |_| Status::Success;
    let agent = crowd.spawn_with(Entity(4), Errand { goal: "well".into(), count: 7 });
    assert_eq!(game.play(&mut crowd, 4), ["4 start well"]);
    assert_eq!(crowd.result(agent), Ok(Some(Outcome::Success)));
    assert_eq!(crowd.get_by_name(agent, "count"), Ok(Value::Int(8)));
}

#[test]
fn only_chosen_agents_are_traced_and_their_aborts_have_reasons() {
    let (mut crowd, mut game, agents @ [_, chosen]) = resting();
    crowd.trace(chosen, true).unwrap();
    agents.iter().for_each(|&agent| crowd.set(agent, Guard::TARGET, Some(Entity(9))).unwrap());
    game.play(&mut crowd, 3);
    let events = crowd.take_events();
    assert!(events.iter().all(|event| event.agent() == chosen) && events[0].kind() == EventKind::Begin);
    let abort = events.iter().find(|event| event.kind() == EventKind::Abort).unwrap();
    assert_eq!((abort.node().unwrap().name(), abort.tick(), abort.time()), ("Job", 2, 2 * FRAME));
    assert_eq!(abort.reason(), "@when [4] turned true: target != none, as the game wrote target = entity(9)");
    let path: Vec<_> = crowd.active_path(chosen).unwrap().iter().map(Node::to_string).collect();
    assert_eq!(path, ["selector [0]", "sequence \"chase\" [5]", "wait_for(loop) [8]"]);
    assert!(crowd.take_events().is_empty());
}

#[test]
fn a_script_that_no_longer_fits_is_refused_with_every_mismatch() {
    let edits = [
        ("生命: float = 1.0", "生命: int"),
        ("Sense(生命", "Sense(2"),
        ("time: duration)", "span: duration)"),
        ("type, ", ""),
    ];
    let error = Main::crowd(&program(&edits)).err().unwrap();
    assert_eq!(
        error.to_string(),
        "`Main` does not fit the bindings that the game was built with:
  the script has `task yield(int: int, move: Mood?, span: duration)`, but the game expects `task yield(int: int, move: Mood?, time: duration)`
  the script has `enum Mood { Calm, Angry, 安静 }`, but the game expects `enum Mood { Calm, Angry, type, 安静 }`
  the script has `key 生命: int`, but the game expects `key 生命: float`"
    );
}
