//! Hot reload.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::bindings::Guard;
use crate::*;

const NAP: (&str, &str) = ("Job(\"rest\"", "Job(\"nap\"");

#[test]
fn agents_go_on_through_edits_that_leave_their_tree_alone() {
    let comment = ("selector {", "selector\n{ // the choice");
    let elsewhere = ("message Wake", "const WORD = \"new\"\nmessage Other\nmessage Wake");
    let new_key = ("    seen: int\n}", "    first: vec3\n    seen: int\n}");
    for edit in [comment, elsewhere, new_key, ("Job(goal,", "Job(\"other\",")] {
        let (mut crowd, mut game, [agent]) = resting();
        crowd.send(agent, bindings::LOOP).unwrap();
        assert_eq!(crowd.reload(&mut game, &program(&[edit])), Ok(Carried::default()), "{edit:?}");
        assert_eq!(game.play(&mut crowd, 3), ["0 message rest"]);
        assert_eq!(crowd.finish(game.handles[0], Outcome::Success), Ok(()));
    }
}

#[test]
fn a_change_to_anything_that_the_tree_uses_restarts_it() {
    let scripted =
        [("extern fn 距离(to: entity) -> float", "const K = 1.0\nfn 距离(to: entity) -> float { return K }")];
    let (mut crowd, mut game, [_]) = resting();
    assert!(crowd.reload(&mut game, &program(&scripted)).unwrap().restarted());
    assert!(crowd.reload(&mut game, &program(&[scripted[0], ("K = 1.0", "K = 2.0")])).unwrap().restarted());
    let more_steps = [scripted[0], ("K = 1.0", "K = 2.0"), ("tree Main", "@steps_per_tick(2) tree Main")];
    assert!(crowd.reload(&mut game, &program(&more_steps)).unwrap().restarted());
}

#[test]
fn a_changed_tree_winds_up_with_the_old_code_and_keeps_its_keys() {
    let (mut crowd, mut game, [agent, paused, stopped]) = resting();
    crowd.set(agent, Guard::STRUCT, "made up".into()).unwrap();
    crowd.pause(paused).and(crowd.stop(stopped)).and(crowd.trace(agent, true)).unwrap();
    assert!(crowd.reload(&mut game, &program(&[NAP])).unwrap().restarted());
    assert_eq!(
        game.play(&mut crowd, 0),
        ["0 abort rest", "0 exit", "1 abort rest", "1 exit", "2 abort rest", "2 exit"]
    );
    assert_eq!(game.play(&mut crowd, 3), ["0 start nap"]);
    assert_eq!((crowd.get(agent, Guard::SEEN), crowd.get(agent, Guard::STRUCT)), (Ok(2), Ok("made up".into())));
    assert_eq!(kind(crowd.finish(game.handles[0], Outcome::Success)), Some(ErrorKind::StaleTask));
    assert_eq!((crowd.is_paused(paused), crowd.result(stopped)), (true, Ok(Some(Outcome::Failure))));
    let kinds: Vec<_> = crowd.take_events().iter().map(Event::kind).collect();
    assert_eq!(kinds.iter().filter(|&&kind| kind == EventKind::Begin).count(), 2);
    assert!(kinds.contains(&EventKind::Abort) && kinds.contains(&EventKind::Start));
}

#[test]
fn keys_whose_name_or_type_changed_are_dropped_and_named() {
    let script = |board| compile_str(&format!("{board} tree Main uses B {{ wait(1s) }}")).unwrap();
    let mut crowd =
        script("enum E { X, Y } blackboard B { a: int  b: int  c: int  e: E  shared s: int }").crowd("Main").unwrap();
    let agent = crowd.spawn(Entity(0), &[]).unwrap();
    ["a", "b", "s"].iter().for_each(|key| crowd.set_by_name(agent, key, &Value::Int(5)).unwrap());
    crowd.set_by_name(agent, "e", &Value::Variant("Y".into())).unwrap();
    let carried = crowd
        .reload(&mut (), &script("enum E { X } blackboard B { shared s: int  e: E  b: float = 2  a: int }"))
        .unwrap();
    assert_eq!(carried.dropped_keys(), ["b: int", "c: int", "e: E"]);
    let keys: Vec<_> = crowd.keys(agent).unwrap().iter().map(|(name, value)| format!("{name}={value}")).collect();
    assert_eq!(keys, ["s=5", "e=X", "b=2.0", "a=5"]);
}

#[test]
fn each_agent_keeps_its_values_wherever_the_keys_move() {
    let script = |keys| {
        let types = "enum E { X, Y } struct P { e: E = E.Y  n: int } struct Q { w: name }";
        compile_str(&format!(
            "{types} blackboard B {{ {keys} }} tree Main uses B {{ do {{
            a += 1  p.n = a  q.w = w  l.push(a)  o = 2.5 }} }}"
        ))
    };
    let mut crowd = script("a: int  p: P  q: Q  w: name  l: list<int, 4>  o: float?").unwrap().crowd("Main").unwrap();
    let agents = [0, 1, 2].map(|number| {
        let agent = crowd.spawn(Entity(number), &[]).unwrap();
        crowd.set_by_name(agent, "w", &Value::Name(format!("word {}", 9 - number).into())).unwrap();
        crowd.tick(&mut (), FRAME);
        agent
    });
    crowd.remove(&mut (), agents[0]).unwrap();
    let values = |crowd: &Crowd| {
        ["a", "p", "q", "w", "l", "o"].map(|key| [1, 2].map(|index| crowd.get_by_name(agents[index], key).unwrap()))
    };
    let before = values(&crowd);
    let moved = script("o: float?  new: name = \"new\"  l: list<int, 4>  w: name  a: int  p: P  q: Q").unwrap();
    assert!(crowd.reload(&mut (), &moved).unwrap().dropped_keys().is_empty());
    assert_eq!(values(&crowd), before);
}

#[test]
fn a_program_that_does_not_fit_changes_nothing() {
    let (mut crowd, mut game, [_]) = resting();
    assert_eq!(kind(crowd.reload(&mut game, &program(&[("tree Main", "tree Other")]))), Some(ErrorKind::UnknownName));
    assert_eq!(kind(crowd.reload(&mut game, &program(&[NAP, ("message Wake", "")]))), Some(ErrorKind::Mismatch));
    assert!(game.play(&mut crowd, 3).is_empty());

    let mut crowd = compile_str("tree Main { idle() }").unwrap().crowd("Main").unwrap();
    crowd.spawn(Entity(0), &[]).unwrap();
    let error = crowd.reload(&mut (), &compile_str("tree Main(time: duration) { wait(time) }").unwrap()).unwrap_err();
    assert_eq!(
        error.to_string(),
        "`Main` now needs an argument for `time: duration`, which its agents lack; give it a default"
    );
}

#[test]
fn hooks_of_a_reload_may_panic_and_make_requests() {
    let (mut crowd, mut game, agents) = resting::<4>();
    game.abort = |task| {
        match task.entity().0 {
            0 => panic!("bad luck"),
            1 => task.stop(task.agent()),
            2 => task.remove(task.agent()),
            _ => task.set(task.agent(), Guard::SEEN, 40),
        }
        Status::Failure
    };
    assert!(catch_unwind(AssertUnwindSafe(|| crowd.reload(&mut game, &program(&[NAP])))).is_err());
    assert_eq!(game.play(&mut crowd, 0).iter().filter(|line| line.ends_with("exit")).count(), 3);
    assert_eq!(game.play(&mut crowd, 3), ["3 start nap"]);
    assert!(crowd.is_faulted(agents[0]) && !crowd.contains(agents[2]));
    assert_eq!(crowd.get(agents[3], Guard::SEEN), Ok(41));
}
