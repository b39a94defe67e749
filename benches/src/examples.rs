//! The example scripts on their mocks: a control, to show that tuning serves trees in general.

use ramus::{Compiler, Engine, Entity, Value};

use crate::DT;
use crate::results::{Row, interleaved};

/// These never change, so figures stay comparable.
const FOLDER: &str = "tests/formats/release-0.1/examples";
const AGENTS: usize = 1000;
const FRAMES: usize = 1000;
const EXAMPLES: [(&str, &str); 6] = [
    ("boss", "Fight"),
    ("minion", "Approach"),
    ("patrol", "Patrol"),
    ("ranged_minion", "RangedMinion"),
    ("stealth_guard", "StealthGuard"),
    ("worker", "Work"),
];

pub fn run() -> Vec<Row> {
    println!("\n{:<14} {:>9} {:>9}", "example", "jit", "interp");
    let mut rows = Vec::new();
    for (workload, tree) in EXAMPLES {
        let mut crowds = [Engine::Jit, Engine::Interpreter].map(|engine| {
            let program = Compiler::new().engine(engine).mocks(true).compile_file(format!("{FOLDER}/{workload}.bt"));
            let mut crowd = program.expect("the example is sound").crowd(tree).expect("it has this tree");
            for number in 0..AGENTS as u64 {
                let agent = crowd.spawn(Entity(number), &[]).expect("the tree needs no arguments");
                // Some examples have a target, and do little without one.
                _ = crowd.set_by_name(agent, "target", &Value::Entity(Entity(u64::MAX)));
            }
            crowd
        });
        let times = interleaved(2, 5, |index| (0..FRAMES).for_each(|_| crowds[index].tick(&mut (), DT)));
        let [jit, interp] = [0, 1].map(|index| times[index] / (AGENTS * FRAMES) as f64);
        println!("{workload:<14} {jit:>9.2} {interp:>9.2}");
        let row = Row { workload, size: AGENTS, threads: 1, ..Row::default() };
        rows.extend([Row { system: "jit", ns: jit, ..row }, Row { system: "interp", ns: interp, ..row }]);
    }
    rows
}
