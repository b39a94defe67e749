//! The `ramus` command. Results go to standard output, and all else to standard error.

mod cast;
mod commands;
mod console;
mod disk;
mod events;
mod library;
mod live;
mod lsp;
mod moves;
#[cfg(feature = "test-objects")]
mod objects;
mod output;
mod picture;
mod report;
mod script;
mod stand_in;
mod testing;
mod verifying;
mod view;
mod watch;

use std::process::ExitCode;

use clap::Parser;

use commands::Cli;
use console::{Console, Failure};

fn main() -> ExitCode {
    let cli = Cli::parse();
    let mut console = Console::new(cli.color);
    let result = cli.command.run(&mut console);
    // Its message must be printed, whatever else has gone wrong.
    let result = console.carry_on(result).map(drop);
    match console.finish().and(result) {
        Ok(()) => ExitCode::SUCCESS,
        Err(Failure::Scripts) => ExitCode::from(1),
        Err(Failure::Reported) => ExitCode::from(2),
        Err(Failure::Call(message)) => {
            console.error(&message);
            ExitCode::from(2)
        }
    }
}
