//! Starts the arena, in a window or without one.

mod window;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use arena::level::Level;
use arena::minions::{self, Game};
use arena::squads::{self, Battle};
use clap::Parser;
use window::{Input, Scene};

/// Hide from minions, or come between two squads. All run Ramus scripts.
#[derive(Parser)]
struct Options {
    /// Play the second level, with two squads
    #[arg(long, conflicts_with = "minions")]
    squads: bool,
    /// How many minions there are
    #[arg(long, value_name = "N", default_value_t = 12, value_parser = clap::value_parser!(u16).range(1..=2000))]
    minions: u16,
    /// Another script; it must fit the bindings of minion.bt, or of squad.bt
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
    /// Play for this long without a window, with the player standing still
    #[arg(long, value_name = "SECONDS")]
    headless: Option<u32>,
}

fn main() -> ExitCode {
    let options = Options::parse();
    match (load(&options), options.headless) {
        (Ok(scene), Some(seconds)) => headless(scene, seconds),
        (Ok(scene), None) => window::open(scene),
        (Err(error), _) => {
            eprintln!("{error}");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}

fn load(options: &Options) -> Result<Box<dyn Scene>, Box<dyn Error>> {
    let script = |default| options.script.as_deref().unwrap_or(Path::new(default));
    if options.squads {
        return Ok(Box::new(Battle::new(script(squads::SCRIPT))?));
    }
    let mut game = Game::new(Level::default(), script(minions::SCRIPT))?;
    for place in game.world.level.starting_places(options.minions.into()).collect::<Vec<_>>() {
        game.spawn(place);
    }
    Ok(Box::new(game))
}

fn headless(mut scene: Box<dyn Scene>, seconds: u32) {
    for second in 1..=seconds {
        (0..60).for_each(|_| scene.play(Input::default(), arena::FRAME));
        println!("{second}s: {}", scene.status());
    }
}
