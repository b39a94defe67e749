//! Seeded property tests. `SEEDS=5000` runs more than the few that keep the suite quick.

mod data;
mod execution;
mod game;
mod generate;
mod large;
mod recordings;
mod saves;
mod squads;
mod text;
mod viewer;

fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("SEEDS").map_or(usual, |count| count.parse().expect("SEEDS is a number"))
}
