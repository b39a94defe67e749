//! `ramus completions`

use clap::Args;
use clap_complete::Shell;

use crate::console::{Console, Result};

#[derive(Args)]
pub struct Completions {
    shell: Shell,
}

impl Completions {
    pub fn run(self, mut cli: clap::Command, console: &mut Console) -> Result {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut cli, "ramus", &mut script);
        console.write(script);
        Ok(())
    }
}
