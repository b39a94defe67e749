//! The commands, a file for each.

mod attach;
mod build;
mod check;
mod completions;
mod explain;
mod fmt;
mod import;
mod init;
mod lsp;
mod run;
mod test;
mod tree;
mod verify;
mod view;

use clap::{ColorChoice, CommandFactory, Parser, Subcommand};

use crate::console::{Console, Result};

/// Checks, runs and tests behaviour trees that are written as `.bt` scripts.
#[derive(Parser)]
#[command(name = "ramus", version, after_help = EXIT_STATUS)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// When to use colour; `auto` honours NO_COLOR
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    pub color: ColorChoice,
}

const EXIT_STATUS: &str = "Exit status: 0 fine; 1 a script has errors, a test or `verify` failed or a file is not formatted; \
    2 a wrong call, an unreadable path, or nothing matched.";

#[derive(Subcommand)]
pub enum Command {
    /// Report the errors and warnings of scripts
    Check(check::Check),
    /// Run a tree on its mocks, and tell what it did and why
    Run(run::Run),
    /// Run the `test` blocks of scripts
    Test(test::Test),
    /// Try all that the game can do to a tree, and turn each fault into a test
    Verify(verify::Verify),
    /// Show a tree with its execution indices
    Tree(tree::Tree),
    /// Make a web page that replays a recording
    View(view::View),
    /// Watch and steer the agents of a running game, in a web page
    Attach(attach::Attach),
    /// Compile a script to something else
    Build(build::Build),
    /// Put scripts in the one style
    Fmt(fmt::Fmt),
    /// Serve an editor, with the Language Server Protocol on standard input and output
    Lsp(lsp::Lsp),
    /// Explain a diagnostic's code, with a wrong and a right script
    Explain(explain::Explain),
    /// Turn Unreal's Behavior Tree and Blackboard assets into scripts
    Import(import::Import),
    /// Write a small working project with a test
    Init(init::Init),
    /// Print the completion script for a shell
    Completions(completions::Completions),
}

impl Command {
    pub fn run(self, console: &mut Console) -> Result {
        match self {
            Command::Check(command) => command.run(console),
            Command::Run(command) => command.run(console),
            Command::Test(command) => command.run(console),
            Command::Verify(command) => command.run(console),
            Command::Tree(command) => command.run(console),
            Command::View(command) => command.run(console),
            Command::Attach(command) => command.run(console),
            Command::Build(command) => command.run(console),
            Command::Fmt(command) => command.run(console),
            Command::Lsp(command) => command.run(),
            Command::Explain(command) => command.run(console),
            Command::Import(command) => command.run(console),
            Command::Init(command) => command.run(console),
            Command::Completions(command) => command.run(Cli::command(), console),
        }
    }
}
