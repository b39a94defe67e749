//! What a debugger costs while nobody is attached. That is a cost for each tick, so small crowds show it best.

use std::time::Instant;

use ramus::{Debugger, Engine};

use crate::System;
use crate::crowds::{Extra, GUARD, Guards};
use crate::results::{Row, median};

const ROUNDS: usize = 15;

pub fn run() -> std::io::Result<Vec<Row>> {
    println!("\n{:>8} {:>12} {:>10}", "agents", "no debugger", "listening");
    let mut rows = Vec::new();
    for size in [1, 1_000] {
        let (mut guards, frames) = (Guards::<false>::new(GUARD, Engine::Jit, size, Extra::Nothing), 1_500_000 / size);
        let mut times = [Vec::new(), Vec::new()];
        for listens in [false, true].repeat(ROUNDS) {
            let _debugger = listens.then(|| Debugger::listen(0)).transpose()?;
            let began = Instant::now();
            (0..frames).for_each(|_| guards.frame());
            times[usize::from(listens)].push(began.elapsed());
        }
        let [plain, listening] = times.map(|times| median(times) / (frames * size) as f64);
        println!("{size:>8} {plain:>12.2} {listening:>10.2}");
        let row = Row { workload: "debugger", size, threads: 1, ..Row::default() };
        rows.extend([Row { system: "jit", ns: plain, ..row }, Row { system: "jit+listening", ns: listening, ..row }]);
    }
    Ok(rows)
}
