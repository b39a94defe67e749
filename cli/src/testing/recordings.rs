//! Saves the recordings of failed tests, each under a name of its own.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use ramus::RingRecorder;
use ramus::recording::Failure;

use crate::console::Result;
use crate::disk;
use crate::output::Inputs;

/// Short enough for a file's name, at four bytes each.
const MAX_CHARACTERS: usize = 60;

pub struct Recordings {
    names: HashSet<String>,
    inputs: Inputs,
}

impl Recordings {
    pub fn new(inputs: Inputs) -> Self {
        Self { names: HashSet::new(), inputs }
    }

    /// The test "a wall, at night" of `ai/minion.bt` goes to `minion-a-wall-at-night.jsonl`.
    pub fn save(
        &mut self,
        folder: &Path,
        script: &str,
        recording: &RingRecorder,
        failure: &Failure,
    ) -> Result<PathBuf> {
        let text =
            format!("{} {}", Path::new(script).file_stem().unwrap_or_default().display(), failure.test).to_lowercase();
        let words: Vec<&str> = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let stem: String = words.join("-").chars().take(MAX_CHARACTERS).collect();
        let (mut name, mut number) = (format!("{stem}.jsonl"), 1);
        while !self.names.insert(name.clone()) {
            number += 1;
            name = format!("{stem}-{number}.jsonl");
        }
        let (path, mut bytes) = (folder.join(name), Vec::new());
        let ready = std::fs::create_dir_all(folder).and_then(|()| recording.save(&mut bytes));
        ready.map_err(|error| disk::unwritable(&path, &error))?;
        serde_json::to_writer(&mut bytes, failure).expect("every line can be written as JSON");
        bytes.push(b'\n');
        self.inputs.output(&path)?.write(&bytes)?;
        Ok(path)
    }
}
