//! `ramus view`

use std::fs::File;
use std::io::{self, BufReader, IsTerminal};
use std::path::PathBuf;

use clap::Args;

use crate::console::{Console, Failure, Result, printable};
use crate::output::Inputs;
use crate::{disk, view};

#[derive(Args)]
pub struct View {
    /// A recording, from `ramus run --record`, `ramus test --record` or a game
    record: PathBuf,
    /// Write the page to this file, not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl View {
    pub fn run(self, console: &mut Console) -> Result {
        let file = File::open(&self.record).map_err(|error| disk::unreadable(&self.record, &error))?;
        let about = |problem: &str| printable(&format!("{} {problem}", self.record.display()));
        let recording = view::read(BufReader::new(file)).map_err(|problem| Failure::Call(about(&problem)))?;
        if recording.cut_off {
            console.say(format!("note: {}", about("was cut off; the page ends with its last whole event")));
        }
        let page = view::page(&self.record.file_name().unwrap_or_default().to_string_lossy(), &recording);
        match &self.output {
            Some(path) => Inputs(vec![self.record]).output(path)?.write(page.as_bytes())?,
            None if io::stdout().is_terminal() => {
                let page = self.record.with_extension("html");
                return Err(Failure::Call(format!("the page is for a browser; add `-o {}`", page.display())));
            }
            None => console.write(page),
        }
        Ok(())
    }
}
