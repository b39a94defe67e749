//! The command line, where a test needs more than one script and its output.

mod advice;
mod check;
mod csharp;
mod files;
mod folders;
mod hints;
mod import;
mod limits;
mod outputs;
mod pictures;
mod recordings;
mod squads;
mod targets;
mod verify;
mod verify_oracle;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

/// A scratch folder in which to run `ramus`.
pub struct Project(tempfile::TempDir);

pub struct Run {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let project = Self(tempfile::Builder::new().prefix("ramus test ").tempdir().unwrap());
        // A folder of its own, so that no other test's scripts lie near.
        fs::create_dir(project.path("")).unwrap();
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("project").join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ramus"));
        command.args(args).current_dir(self.path(""));
        command
    }

    pub fn run(&self, args: &[&str]) -> Run {
        Run::of(self.command(args))
    }
}

impl Run {
    pub fn of(mut command: Command) -> Self {
        let done = command.output().unwrap();
        let [out, err] = [done.stdout, done.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Run { status: done.status.code().unwrap_or(-1), out, err }
    }
}
