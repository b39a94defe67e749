//! `ramus verify`: its speed on one core, its bytes for a state, and what it concludes within its usual limits.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use ramus_compiler::{Analysis, Engine, Subject};
use ramus_verify::{Limits, Model, Report};

use crate::results::Row;

/// Each script, its tree, and whether to use every core.
const TREES: [(&str, &str, bool); 11] = [
    ("benches/trees/guard.bt", "Main", false),
    ("benches/trees/mixed.bt", "Main", false),
    ("benches/trees/mixed.bt", "Main", true),
    ("examples/boss.bt", "Fight", true),
    ("examples/minion.bt", "Approach", true),
    ("examples/patrol.bt", "Patrol", true),
    ("examples/ranged_minion.bt", "RangedMinion", true),
    ("examples/squad.bt", "Soldier", true),
    ("examples/squad.bt", "Sniper", true),
    ("examples/stealth_guard.bt", "StealthGuard", true),
    ("examples/worker.bt", "Work", true),
];

/// With the time that the search took, without random play.
fn search(model: &Model, limits: &Limits) -> (Duration, Report) {
    let (began, mut time) = (Instant::now(), Duration::ZERO);
    let report = ramus_verify::verify(model, limits, &mut |progress| {
        if progress.played == 0 {
            time = began.elapsed();
        }
    });
    (time, report)
}

pub fn run() -> std::io::Result<Vec<Row>> {
    println!(
        "\n{:<38} {:>7} {:>9} {:>8} {:>10} {:>10} {:>6}  conclusion",
        "verify", "threads", "states", "ms", "states/s", "moves/s", "bytes"
    );
    let mut rows = Vec::new();
    for (workload, tree, in_parallel) in TREES {
        let analysis = Arc::new(Analysis::without_lints(&ramus::Disk, Path::new(workload))?);
        let id = analysis.tree(tree).expect("the script has this tree");
        let block = analysis.program.tests.iter().position(|test| test.verify.is_some() && test.tree == Some(id));
        let subject = block.map_or(Subject::Mocked(id), Subject::Test);
        let model = Model::new(&analysis, subject, Engine::Jit, 100_000_000).map_err(std::io::Error::other)?;
        let threads = if in_parallel { std::thread::available_parallelism()?.get() } else { 1 };
        let limits = Limits { time: Some(Duration::from_secs(10)), states: None, memory: 1 << 30, threads, seed: 0 };
        let mut runs = vec![search(&model, &limits)];
        if runs[0].0 < Duration::from_secs(1) {
            runs.extend((0..4).map(|_| search(&model, &limits)));
        }
        runs.sort_by_key(|(time, _)| *time);
        let (time, report) = &runs[runs.len() / 2];
        let conclusion = match (report.has_failed(), report.is_whole()) {
            (true, _) => report.findings.iter().map(|finding| finding.diagnostic.code.id).collect::<Vec<_>>().join(" "),
            (_, true) => "holds".into(),
            _ => format!("in part: {} moves deep, {} of random play", report.depth, report.played),
        };
        let (name, seconds, states) = (format!("{workload} {tree}"), time.as_secs_f64(), report.states);
        let ([state_rate, move_rate], bytes) =
            ([states, report.moves].map(|count| count as f64 / seconds), report.bytes / states);
        println!(
            "{name:<38} {threads:>7} {states:>9} {:>8.1} {state_rate:>10.0} {move_rate:>10.0} {bytes:>6}  {conclusion}",
            seconds * 1e3
        );
        rows.push(Row {
            workload,
            system: tree,
            size: states as usize,
            threads,
            ns: 1e9 / state_rate,
            bytes: bytes as usize,
            ..Row::default()
        });
    }
    Ok(rows)
}
