//! Memory: a dropped program leaves nothing behind, and a tick allocates nothing.
#![allow(unsafe_code)]

#[path = "../benches/src/alloc.rs"]
mod alloc;
#[rustfmt::skip]
#[path = "embedding/post.rs"]
mod post;

use std::time::Duration;

use ramus::{Compiler, Engine, Entity, Status, Task, Value};

/// The bytes of anonymous executable memory, where the system tells.
fn mapped_code() -> u64 {
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap_or_default();
    let code = maps
        .lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>())
        .filter(|fields| fields.len() == 5 && fields[1].contains('x'));
    let ends =
        code.map(|fields| fields[0].split('-').map(|end| u64::from_str_radix(end, 16).unwrap()).collect::<Vec<_>>());
    ends.map(|ends| ends[1] - ends[0]).sum()
}

#[test]
fn a_thousand_programs_leave_nothing_behind() {
    let cycle = || {
        let mut crowd = ramus::compile_str("tree Main { wait(1s) }").unwrap().crowd("Main").unwrap();
        crowd.spawn(Entity(0), &[]).unwrap();
        crowd.tick(&mut (), Duration::ZERO);
    };
    (0..10).for_each(|_| cycle());
    let code = mapped_code();
    let ((), heap) = alloc::retained(|| (0..1000).for_each(|_| cycle()));
    assert_eq!(heap, 0);
    // Another test may hold some at this moment, but not a page for each program.
    assert!(mapped_code() < code + 100 * 4096);
}

#[test]
fn a_tick_allocates_nothing() {
    for engine in [Engine::Jit, Engine::Interpreter] {
        let program = Compiler::new().engine(engine).mocks(true).compile_file("examples/minion.bt").unwrap();
        let mut crowd = program.crowd("Approach").unwrap();
        for number in 0..100 {
            let agent = crowd.spawn(Entity(number), &[]).unwrap();
            crowd.set_by_name(agent, "target", &Value::Entity(Entity(1000))).unwrap();
        }
        // The first ticks size the worker's buffers, the line for `log` among them.
        let mut run = |ticks| (0..ticks).for_each(|_| crowd.tick(&mut (), Duration::from_millis(100)));
        run(16);
        assert_eq!(alloc::calls(|| run(100)), 0);
    }
}

#[test]
fn nor_does_one_with_structs_and_lists() {
    for engine in [Engine::Jit, Engine::Interpreter] {
        let program = Compiler::new().engine(engine).compile_file("tests/fixtures/rules/data.bt").unwrap();
        for tree in ["Structs", "Lists", "Queries"] {
            let mut crowd = program.crowd(tree).unwrap();
            crowd.spawn(Entity(0), &[]).unwrap();
            let mut run = |ticks| (0..ticks).for_each(|_| crowd.tick(&mut (), Duration::from_millis(100)));
            run(16);
            assert_eq!(alloc::calls(|| run(100)), 0, "{tree}");
        }
    }
}

#[test]
fn nor_does_one_with_messages_choices_latches_and_a_restart() {
    /// Answers a note with a blow, and counts the starts of its task.
    struct Game(post::Struck, u32);

    impl post::Host for Game {
        fn listen(&mut self, _: &Task) -> Status {
            self.1 += 1;
            Status::Waiting
        }

        fn listen_message_with(&mut self, task: &Task, message: post::Payload) -> Option<Status> {
            matches!(message, post::Payload::Note(_)).then(|| task.send_typed(task.agent(), self.0.clone()));
            None
        }

        fn holster(&mut self, _: &Task) -> Status {
            Status::Success
        }
    }

    for engine in [Engine::Jit, Engine::Interpreter] {
        let program = Compiler::new().engine(engine).compile_file("tests/embedding/post.bt").unwrap();
        let mut crowd = post::Sentry::crowd(&program).unwrap();
        let agent = crowd.spawn(Entity(0));
        let mut game = Game(post::Struck { by: Entity(9), damage: 30, arm: None, marks: ["left".into()].into() }, 0);
        let mut round = |number: u32| {
            crowd.restart(agent, number.is_multiple_of(2)).unwrap();
            (0..3).for_each(|_| crowd.tick(&mut game, Duration::from_millis(100)));
            crowd.send_by_name(agent, "Wake").unwrap();
            crowd.send_typed(agent, post::Flood { notes: [1, 2].into() }).unwrap();
            (0..5).for_each(|_| crowd.tick(&mut game, Duration::from_millis(100)));
        };
        (0..2).for_each(&mut round);
        assert_eq!(alloc::calls(|| (2..20).for_each(&mut round)), 0);
        // It starts after each restart, and after each blow.
        assert_eq!(game.1, 2 * 20);
    }
}

#[test]
fn nor_does_one_of_a_population_with_squads_and_mail() {
    let script = "message Hi(word: name)
        blackboard B { shared word: name  shared turns: int = 1  extern friend: entity? }
        tree Main uses B {
            selector {
                @claim(turns, abort: lower_priority)
                sequence {
                    do {
                        word = if word == \"a\" { \"b\" } else { \"a\" }
                        send(Hi(word), to: squad)
                        if friend != none { send(Hi(word), to: friend) }
                    }
                    wait(200ms)
                }
                wait_for(Hi)
            }
        }";
    let (program, mut all) = (ramus::compile_str(script).unwrap(), ramus::Population::new());
    let squads = [all.add_squad(), all.add_squad()];
    for number in 0..12 {
        (number % 6 == 0).then(|| all.add(program.crowd("Main").unwrap()).unwrap());
        let agent = all.spawn("Main", Entity(number), &[]).unwrap();
        all.join(agent, squads[number as usize % 2]).unwrap();
        all.set_by_name(agent, "friend", &Value::Entity(Entity(number * 20 + 7))).unwrap();
    }
    let mut letters = 0;
    let mut run = |ticks| {
        for _ in 0..ticks {
            all.tick(&mut (), Duration::from_millis(100));
            letters += all.mail().count();
        }
    };
    run(40);
    assert_eq!(alloc::calls(|| run(100)), 0);
    assert!(letters > 20);
}

#[test]
fn a_recorder_does_not_grow_with_reloads() {
    let compile =
        || Compiler::new().engine(Engine::Interpreter).compile(&[("a.bt", "tree Main { idle() }")][..], "a.bt");
    let (mut crowd, mut recorder) = (compile().unwrap().crowd("Main").unwrap(), ramus::Recorder::new(std::io::sink()));
    let agent = crowd.spawn(Entity(0), &[]).unwrap();
    crowd.trace(agent, true).unwrap();
    let mut cycle = || {
        crowd.reload(&mut (), &compile().unwrap()).unwrap();
        recorder.record(&crowd.take_events()).unwrap();
    };
    (0..10).for_each(|_| cycle());
    assert_eq!(alloc::retained(|| (0..200).for_each(|_| cycle())).1, 0);
}

/// A call in native code reaches 2 GB. Here the next two pages that the system maps lie further apart than that.
#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
#[test]
fn native_code_runs_in_a_process_with_gigabytes_mapped() {
    let program = Compiler::new().mocks(true).compile_file("examples/boss.bt").unwrap();
    let map = |bytes| memmap2::MmapOptions::new().len(bytes).no_reserve_swap().map_anon().unwrap();
    let pages = || (0..2000).map(|_| map(4096)).collect::<Vec<_>>();
    let (mut older, _heap, _newer) = (pages(), map(3 << 30), pages());
    older.swap_remove(1500);
    let mut crowd = program.crowd(program.trees().last().unwrap()).unwrap();
    let agent = crowd.spawn(Entity(0), &[]).unwrap();
    crowd.tick(&mut (), Duration::ZERO);
    assert!(!crowd.active_path(agent).unwrap().is_empty());
}
