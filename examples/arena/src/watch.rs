//! Compiles a script again whenever it is saved.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use ramus::Program;

pub struct Watch {
    script: PathBuf,
    /// The script and its imports, each with the time at which it was last saved.
    saved: Vec<(PathBuf, Option<SystemTime>)>,
}

impl Watch {
    pub fn new(script: &Path, program: &Program) -> Self {
        Self { script: script.into(), saved: stamps(&program.files()) }
    }

    /// Compiles the script if it has been saved since the last look.
    pub fn compile_if_saved(&mut self) -> Option<Result<Program, Box<dyn Error>>> {
        if self.saved.iter().all(|(path, time)| modified(path) == *time) {
            return None;
        }
        let compiled = ramus::compile_file(&self.script);
        let mut files = compiled.as_ref().map_or_else(|error| error.files().to_vec(), |program| program.files());
        // An editor may save by removing the file first, and then no file has been read.
        files.push(self.script.clone());
        self.saved = stamps(&files);
        Some(compiled.map_err(Into::into))
    }
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|metadata| metadata.modified()).ok()
}

fn stamps(files: &[PathBuf]) -> Vec<(PathBuf, Option<SystemTime>)> {
    files.iter().map(|path| (path.clone(), modified(path))).collect()
}
