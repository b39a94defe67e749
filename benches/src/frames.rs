//! The time of a frame: every workload on every system, interleaved, and the checks that make that fair.

use ramus::Engine;

use crate::crowds::{self, Extra, GUARD, MIXED};
use crate::results::{Row, interleaved};
use crate::{System, alloc, fsm};

const WORKLOADS: [&str; 4] = ["guard-poll", "guard-mixed", "guard-sleep", "churn"];

type Systems = Vec<(&'static str, Box<dyn System>)>;

/// The state machine, then Ramus in all its forms.
fn ours(workload: &str, size: usize) -> Systems {
    let ramus = |engine, extra| -> Box<dyn System> {
        match workload {
            "guard-poll" => Box::new(crowds::Guards::<false>::new(GUARD, engine, size, extra)),
            "guard-mixed" => Box::new(crowds::Mixed::new(MIXED, engine, size, extra)),
            "guard-sleep" => Box::new(crowds::Guards::<true>::new(GUARD, engine, size, extra)),
            _ => Box::new(crowds::Churn::new(engine, size)),
        }
    };
    let fsm: Box<dyn System> = match workload {
        "guard-poll" => Box::new(fsm::Guards::<false>::new(size)),
        "guard-mixed" => Box::new(fsm::Guards::<false, true>::new(size)),
        "guard-sleep" => Box::new(fsm::Guards::<true>::new(size)),
        _ => Box::new(fsm::Churn::new(size)),
    };
    let mut all = vec![
        ("fsm", fsm),
        ("jit", ramus(Engine::Jit, Extra::Nothing)),
        ("interp", ramus(Engine::Interpreter, Extra::Nothing)),
        ("c", Box::new(crate::c::Game::new(workload, size))),
    ];
    if workload == "guard-poll" {
        all.extend([
            ("jit+message", ramus(Engine::Jit, Extra::Message)),
            ("jit+trace", ramus(Engine::Jit, Extra::Trace)),
        ]);
    }
    all
}

/// With how many of them are ours, which come first.
fn systems(workload: &str, size: usize) -> (Systems, usize) {
    let all = ours(workload, size).into_iter();
    let count = all.len();
    #[cfg(feature = "peers")]
    let all = all.chain(crate::plugin::systems(workload, size)).chain(crate::peers::systems(workload, size));
    (all.collect(), count)
}

/// The sum of the task starts, and one checksum for all agents.
pub fn totals(bodies: &[crate::world::Body]) -> (u64, u32) {
    let starts = bodies.iter().map(|body| u64::from(body.starts)).sum();
    (starts, bodies.iter().fold(0, |sum: u32, body| sum.wrapping_mul(16_777_619) ^ body.checksum))
}

/// Ramus must do exactly what the state machine does, and a peer about as much.
fn assert_fair(rows: &[Row], ours: usize) {
    for (index, row) in rows.iter().enumerate() {
        if index < ours {
            assert_eq!(
                (row.starts, row.checksum),
                (rows[0].starts, rows[0].checksum),
                "{} differs on {}",
                row.system,
                row.workload
            );
        }
        assert!(
            row.starts.abs_diff(rows[0].starts) * 20 <= rows[0].starts,
            "{} starts {} tasks on {}, not {}",
            row.system,
            row.starts,
            row.workload,
            rows[0].starts
        );
    }
}

fn measure(workload: &'static str, size: usize, rounds: usize, frames: usize) -> Vec<Row> {
    let (mut systems, ours) = systems(workload, size);
    // The peers take up to thousands of times as long, so they are timed over fewer frames. What the systems did is
    // therefore compared after the warm-up, which `churn` hardly needs.
    let (warm_up, few) =
        if workload == "churn" { (15, frames.div_ceil(100)) } else { (300, frames.div_ceil(150) * 15) };
    let is_slow: Vec<bool> =
        systems.iter().map(|(name, _)| name.contains("bonsai") || name.contains("behave")).collect();
    let frames = |index: usize| if is_slow[index] { few } else { frames };
    let mut done = Vec::new();
    for (name, system) in &mut systems {
        (0..warm_up).for_each(|_| system.frame());
        done.push(totals(&system.bodies()));
        if done.len() <= ours {
            let allocations = alloc::calls(|| (0..30).for_each(|_| system.frame()));
            assert!(
                allocations == 0 || matches!(*name, "fsm" | "jit+trace"),
                "{name} allocates in a tick of {workload}"
            );
        }
    }
    let times = interleaved(systems.len(), rounds, |index| (0..frames(index)).for_each(|_| systems[index].1.frame()));
    let ends: Vec<_> = systems[..ours].iter_mut().map(|(_, system)| totals(&system.bodies())).collect();
    assert!(ends.iter().all(|end| *end == ends[0]), "Ramus and the state machine drift apart on {workload}: {ends:?}");
    let row = |index: usize| {
        let ((system, running), (starts, checksum)) = (&systems[index], done[index]);
        Row {
            workload,
            system,
            size,
            threads: 1,
            ns: times[index] / (frames(index) * size) as f64,
            bytes: running.bytes() / size,
            starts,
            checksum,
        }
    };
    let rows: Vec<Row> = (0..systems.len()).map(row).collect();
    assert_fair(&rows, ours);
    rows
}

pub fn check() {
    let [jit, _] = crate::squads::measure(1000, 1, 100);
    println!("squad: {} starts, checksum {:08x} on both engines", jit.starts, jit.checksum);
    for workload in WORKLOADS {
        let rows = measure(workload, 1000, 1, 300);
        println!(
            "{workload}: {} starts, checksum {:08x} on the state machine, on both engines and in C; no allocation in a tick",
            rows[0].starts, rows[0].checksum
        );
    }
}

pub fn run(sizes: &[usize]) -> Vec<Row> {
    let mut all = Vec::new();
    println!(
        "\n{:<12} {:>8} {:<12} {:>9} {:>8} {:>7} {:>10} {:>9}",
        "workload", "agents", "system", "ns", "÷ jit", "bytes", "starts", "checksum"
    );
    for (workload, &size) in WORKLOADS.into_iter().flat_map(|workload| sizes.iter().map(move |size| (workload, size))) {
        // Whole periods of the service, so that every round does the same work.
        let rows = measure(workload, size, 7, 15 * (200_000 / size).max(1));
        for Row { system, ns, bytes, starts, checksum, .. } in &rows {
            println!(
                "{workload:<12} {size:>8} {system:<12} {ns:>9.2} {:>8.2} {bytes:>7} {starts:>10} {checksum:>9x}",
                ns / rows[1].ns
            );
        }
        println!("{:>34} {:>9.2}", "jit ÷ fsm", rows[1].ns / rows[0].ns);
        all.extend(rows);
    }
    all
}

/// Runs one `WORKLOAD:SYSTEM` alone, for a profiler.
pub fn spin(which: &str) -> Vec<Row> {
    let (workload, wanted) = which.split_once(':').unwrap_or_default();
    let squads = |engine| -> Box<dyn System> { Box::new(crate::squads::Squads::new(engine, 10_000)) };
    let all = match workload {
        "squad" => vec![("jit", squads(Engine::Jit)), ("interp", squads(Engine::Interpreter))],
        _ => systems(workload, 10_000).0,
    };
    for (_, mut system) in all.into_iter().filter(|(name, _)| *name == wanted) {
        (0..3000).for_each(|_| system.frame());
    }
    Vec::new()
}
