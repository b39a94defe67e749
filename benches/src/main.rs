//! The benchmarks. `docs/performance.md` has their method and their current figures.

mod alloc;
mod c;
mod compile;
mod crowds;
mod debugger;
mod editor;
mod examples;
mod frames;
mod fsm;
mod generate;
#[cfg(feature = "peers")]
mod peers;
#[cfg(feature = "peers")]
mod plugin;
mod results;
mod scale;
mod squads;
mod threads;
mod verify;
mod world;

use std::time::Duration;

const DT_MS: u32 = 10;
const DT: Duration = Duration::from_millis(DT_MS as u64);

/// One workload on one system, with its game.
trait System {
    fn frame(&mut self);
    fn bodies(&mut self) -> Vec<world::Body>;
    /// What the system holds for its agents, without the game's own data.
    fn bytes(&self) -> usize;
}

fn main() -> std::io::Result<()> {
    let sections: Vec<String> = std::env::args().skip(1).collect();
    if sections == ["check"] {
        frames::check();
        return Ok(());
    }
    let mut rows = Vec::new();
    let all = ["frames", "squad", "threads", "debugger", "compile", "scale", "examples", "verify", "editor"]
        .map(String::from);
    for section in if sections.is_empty() { &all[..] } else { &sections } {
        rows.extend(match section.as_str() {
            "frames" => frames::run(&[1_000, 10_000, 100_000]),
            "squad" => squads::run(),
            "threads" => threads::run(),
            "debugger" => debugger::run()?,
            "compile" => compile::run(),
            "scale" => scale::run(),
            "examples" => examples::run(),
            "verify" => verify::run()?,
            "editor" => editor::run()?,
            "quick" => frames::run(&[10_000]),
            one if one.contains(':') => frames::spin(one),
            _ => return Err(std::io::Error::other(format!("there is no section `{section}`; see benches/run"))),
        });
    }
    results::write(&rows)
}
