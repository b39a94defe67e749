//! `ramus fmt`

use std::io::Read;
use std::path::{Path, PathBuf};

use clap::Args;
use ramus::{Disk, Sources};
use ramus_compiler::render::render;
use ramus_compiler::source::{Files, MAX_FILE_SIZE, SourceFile};
use ramus_grammar::FileId;

use crate::console::{Console, Failure, Result, printable};
use crate::report::MAX_SHOWN;
use crate::{disk, output};

#[derive(Args)]
pub struct Fmt {
    /// Scripts, or folders of them; `-` formats standard input to standard output [default: .]
    paths: Vec<PathBuf>,
    /// Change nothing: name the files that are not formatted, and fail if there are any
    #[arg(long)]
    check: bool,
}

impl Fmt {
    pub fn run(self, console: &mut Console) -> Result {
        if self.paths == [Path::new("-")] {
            return self.standard_input(console);
        }
        let mut result = Ok(());
        for path in disk::scripts(&self.paths, console)? {
            let outcome = self.file(&path, console);
            result = result.and(console.carry_on(outcome).map(drop));
        }
        result
    }

    fn file(&self, path: &Path, console: &mut Console) -> Result {
        let bytes = Disk.read(path).map_err(|error| disk::unreadable(path, &error))?;
        let formatted = format(path, bytes.clone(), console)?;
        match () {
            () if formatted.as_bytes() == bytes => Ok(()),
            () if self.check => differs(path, console),
            () => output::rewrite(path, &formatted),
        }
    }

    fn standard_input(&self, console: &mut Console) -> Result {
        let (path, mut bytes) = (Path::new("<stdin>"), Vec::new());
        std::io::stdin()
            .take(MAX_FILE_SIZE as u64 + 8)
            .read_to_end(&mut bytes)
            .map_err(|error| disk::unreadable(path, &error))?;
        let formatted = format(path, bytes.clone(), console)?;
        if !self.check {
            console.write(formatted);
        } else if formatted.as_bytes() != bytes {
            return differs(path, console);
        }
        Ok(())
    }
}

fn differs(path: &Path, console: &mut Console) -> Result {
    console.line(format!(
        "{} is not formatted",
        printable(&ramus_compiler::source::normalize(path).display().to_string())
    ));
    Err(Failure::Scripts)
}

fn format(path: &Path, bytes: Vec<u8>, console: &mut Console) -> Result<String> {
    let files = Files(vec![SourceFile::new(FileId(0), path.into(), path.into(), bytes)]);
    let file = &files[FileId(0)];
    if let Some(text) = ramus_grammar::format(&file.text, &file.syntax) {
        output::within_limit(&text).map_err(|error| Failure::Call(format!("cannot format {}: {error}", file.name)))?;
        return Ok(if file.has_bom { format!("\u{feff}{text}") } else { text });
    }
    for error in file.syntax.errors.iter().take(MAX_SHOWN) {
        console.say(render(&files, error, console.colour_err).trim_end().to_owned() + "\n");
    }
    console.say(format!("{} is left as it is, since it has syntax errors", file.name));
    Err(Failure::Scripts)
}
