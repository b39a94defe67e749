//! How times are taken and stored.

use std::time::{Duration, Instant};

use serde_json::json;

#[derive(Clone, Copy, Default)]
pub struct Row {
    pub workload: &'static str,
    pub system: &'static str,
    /// Agents or nodes.
    pub size: usize,
    pub threads: usize,
    pub ns: f64,
    pub bytes: usize,
    pub starts: u64,
    pub checksum: u32,
}

/// Runs `count` contenders in turn, round after round, and gives the median nanoseconds of each.
pub fn interleaved(count: usize, rounds: usize, mut run: impl FnMut(usize)) -> Vec<f64> {
    let mut times = vec![Vec::new(); count];
    for index in (0..rounds).flat_map(|_| 0..count) {
        let began = Instant::now();
        run(index);
        times[index].push(began.elapsed());
    }
    times.into_iter().map(median).collect()
}

/// In nanoseconds.
pub fn median(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[times.len() / 2].as_nanos() as f64
}

pub fn write(rows: &[Row]) -> std::io::Result<()> {
    let object = |&Row { workload, system, size, threads, ns, bytes, starts, checksum }: &Row| {
        json!({
            "workload": workload, "system": system, "size": size, "threads": threads,
            "ns": ns, "bytes": bytes, "starts": starts, "checksum": checksum,
        })
    };
    std::fs::create_dir_all("target")?;
    std::fs::write("target/bench.json", format!("{:#}\n", rows.iter().map(object).collect::<serde_json::Value>()))
}
