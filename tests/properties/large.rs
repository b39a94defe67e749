//! Trees with hundreds of observers, services and keys.

use std::path::Path;
use std::time::Duration;

use ramus::{Engine, Entity, Value};
use ramus_compiler::{Analysis, Subject};

use crate::game::{Game, Host, assert_same, compile};
use crate::generate::script;
use crate::seeds;

/// Branch `n` runs while key `n` is set and `all` is, each with a service, in groups of ten.
fn wide(count: usize) -> String {
    let keys: String = (0..count).map(|n| format!("extern k{n}: bool\n")).collect();
    let branch = |n| {
        format!(
            "@when(k{n} && all, abort: both) @service(Note({n})) @cooldown(0s, tag: \"t\", abort: lower_priority) idle()\n"
        )
    };
    let groups: String = (0..count / 10)
        .map(|group| format!("selector {{ {} }}", (0..10).map(|n| branch(10 * group + n)).collect::<String>()))
        .collect();
    format!(
        "blackboard B {{ {keys} all: bool = true }}
         service Note(n: int) {{ on enter {{ log(n) }} }}
         tree Main uses B {{ selector {{ {groups} @service(Note(-1)) idle() }} }}"
    )
}

#[test]
fn the_first_open_branch_of_hundreds_runs() {
    for engine in [Engine::Jit, Engine::Interpreter] {
        let mut crowd = compile(&wide(300), engine).crowd("Main").unwrap();
        let agent = crowd.spawn(Entity(0), &[]).unwrap();
        let (mut host, mut rng, mut set) = (Host::default(), fastrand::Rng::with_seed(1), Vec::new());
        for round in 0..400 {
            let (key, on) =
                if set.len() > 2 { (set.swap_remove(rng.usize(..3)), false) } else { (rng.usize(..300), true) };
            set.retain(|&other| other != key);
            set.extend(on.then_some(key));
            let all = round % 50 < 45;
            crowd.set_by_name(agent, &format!("k{key}"), &Value::Bool(on)).unwrap();
            crowd.set_by_name(agent, "all", &Value::Bool(all)).unwrap();
            crowd.tick(&mut host, Duration::from_millis(100));
            let expected = set.iter().min().filter(|_| all).map_or(-1, |&first| first as i32);
            assert!(
                host.lines.last().unwrap().ends_with(&format!(" {expected}")),
                "round {round}: {:?}, not {expected}",
                host.lines.last()
            );
        }
    }
}

#[test]
fn code_grows_linearly_with_the_tree() {
    let size = |count| {
        let analysis = Analysis::without_lints(&[("main.bt", wide(count))][..], Path::new("main.bt")).unwrap();
        let module = analysis.plan(Subject::Game(analysis.tree("Main").unwrap())).lower(false);
        module.functions.iter().map(|function| function.insts().count()).sum::<usize>()
    };
    assert!(size(3000) <= 11 * size(300));
}

/// Past a few, observers, services and the branches to close are found by loops; past 128 observers, through a summary.
#[test]
fn observers_and_services_that_never_come_to_anything_change_nothing() {
    for seed in seeds(25) {
        let text = script(seed, true).inline.replace("blackboard Board {", "blackboard Board { extern never: bool\n");
        let text = text + "service Unused() { on enter { log(0) } }";
        let main = text.find("tree Main").unwrap();
        let (inside, _) = text[main..].match_indices('{').nth(1).unwrap();
        let (mut padded, count) = (text.clone(), if seed % 3 == 0 { 58 } else { 186 } + seed as usize % 6);
        padded.insert_str(main + inside + 1, &" @when(never, abort: both) @service(Unused()) fail() ".repeat(count));
        let play = |text, engine| Game::new(&compile(text, engine), seed, 2).play(|_| {}).host.lines;
        let engine = if seed % 4 == 0 { Engine::Jit } else { Engine::Interpreter };
        assert_same(seed, &text, &play(&text, Engine::Interpreter), &play(&padded, engine));
    }
}

/// Native code has one copy of what such branches do alike, and a table of their numbers.
#[test]
fn both_engines_agree_on_a_tree_that_calls_another_many_times() {
    for seed in seeds(4) {
        let calls = "@force_success Part()\n".repeat(12);
        let part = script(seed, true).inline.replace("tree Main", "tree Part");
        let text = format!("{part} tree Main uses Board {{ sequence {{ {calls} }} }}");
        let [jit, interpreter] = [Engine::Jit, Engine::Interpreter]
            .map(|engine| Game::new(&compile(&text, engine), seed, 2).play(|_| {}).host.lines);
        assert_same(seed, &text, &jit, &interpreter);
    }
}

/// Native code keeps that many on the stack.
#[test]
fn a_hook_with_hundreds_of_live_variables_computes_each() {
    let lines = |line: fn(i32) -> String| (0..400).map(line).collect::<String>();
    let lets = lines(|n| format!("let v{n} = step * {n}\n"));
    let branches = lines(|n| format!("if v{n} % 2 == 1 {{ v{n} += v{} }}\n", (n + 1) % 400));
    let sum = lines(|n| format!("sum += v{n}\n"));
    let text =
        format!("blackboard B {{ step: int = 3  sum: int }} tree Main uses B {{ do {{ {lets}{branches}{sum} }} }}");
    let expected: i32 = (0..400).map(|n| 3 * n + n % 2 * 3 * ((n + 1) % 400)).sum();
    for engine in [Engine::Jit, Engine::Interpreter] {
        let mut crowd = compile(&text, engine).crowd("Main").unwrap();
        let agent = crowd.spawn(Entity(0), &[]).unwrap();
        crowd.tick(&mut (), Duration::ZERO);
        assert_eq!(crowd.get_by_name(agent, "sum"), Ok(Value::Int(expected)));
    }
}
