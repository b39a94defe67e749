//! `ramus init`

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use clap::Args;

use crate::console::{Console, Failure, Result};
use crate::output;

#[derive(Args)]
pub struct Init {
    /// Where to write it; the folder is made if it does not exist
    #[arg(default_value = ".")]
    dir: PathBuf,
}

impl Init {
    pub fn run(self, console: &mut Console) -> Result {
        let path = ramus_compiler::source::normalize(&self.dir.join("guard.bt"));
        let shown = path.display();
        fs::create_dir_all(&self.dir)
            .map_err(|error| Failure::Call(format!("cannot make the folder {}: {error}", self.dir.display())))?;
        let written = output::create(&self.dir.join("guard.bt"), include_bytes!("../../templates/guard.bt"));
        written.map_err(|error| match error.kind() {
            ErrorKind::AlreadyExists => Failure::Call(format!("{shown} already exists, and is left as it is")),
            _ => Failure::Call(format!("cannot write {shown}: {error}")),
        })?;
        let quoted = if shown.to_string().contains(' ') { format!("\"{shown}\"") } else { shown.to_string() };
        console
            .say(format!("wrote {shown}; try:\n    ramus run {quoted} --set intruder=7@2s\n    ramus test {quoted}"));
        Ok(())
    }
}
