//! `ramus import`

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use clap::Args;
use ramus_compiler::builtins::Builtin;
use ramus_compiler::diagnostics::count;
use ramus_import::{Assets, Layout, Script};

use crate::console::{Console, Failure, Result, printable};
use crate::report::MAX_SHOWN;
use crate::{disk, output};

#[derive(Args)]
pub struct Import {
    /// Behavior Tree and Blackboard .uasset files, or folders of assets, such as a project's Content
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// One script, if the name ends in .bt; else a folder, with a script for each asset [default: standard output]
    #[arg(short, long, value_name = "FILE|DIR")]
    output: Option<PathBuf>,
    /// Overwrite scripts that exist
    #[arg(long, requires = "output")]
    force: bool,
}

impl Import {
    pub fn run(self, console: &mut Console) -> Result {
        let folder = self.output.as_deref().filter(|path| !disk::is_script(path));
        if let Some(file) = folder.filter(|path| path.is_file()) {
            let message = format!("{} is a file; -o takes a folder, or a name that ends in .bt", file.display());
            return Err(Failure::Call(message));
        }
        let assets = self.read(console)?;
        let layout = if folder.is_some() { Layout::Folder } else { Layout::OneScript };
        let builtins: Vec<&str> = Builtin::ALL.iter().map(|builtin| builtin.info().name).collect();
        let open = |path: &Path| path.is_file().then(|| File::open(path).ok()).flatten();
        let scripts =
            assets.import(open, layout, &builtins).map_err(|error| Failure::Call(format!("a script {error}")))?;
        let path = |script: &Script| match (folder, &self.output) {
            (Some(folder), _) => folder.join(&script.name),
            (None, file) => file.clone().unwrap_or("<stdout>".into()),
        };
        let files: Vec<(PathBuf, &Script)> = scripts.iter().map(|script| (path(script), script)).collect();
        match self.output {
            Some(_) => self.write(&files)?,
            None => scripts.iter().for_each(|script| console.write(&script.text)),
        }
        let mut notes = 0;
        for (path, script) in &files {
            for (line, note) in script.notes() {
                console.say(printable(&format!("{}:{line}: {note}", path.display())));
                notes += 1;
            }
        }
        let rest = match notes {
            0 => "nothing was left out".into(),
            _ => format!("{} to look at, marked TODO(import)", count(notes, "place")),
        };
        console.say(format!("wrote {}; {rest}", count(files.len(), "script")));
        Ok(())
    }

    /// Reports what cannot be read, and goes on with the rest.
    fn read(&self, console: &mut Console) -> Result<Assets> {
        let (mut assets, mut problems) = (Assets::default(), Vec::new());
        for given in &self.paths {
            let is_folder = given.is_dir();
            let mut files = Vec::new();
            if is_folder {
                // Assets are often kept out of Git, so `.gitignore` does not count.
                let entries =
                    ignore::WalkBuilder::new(given).standard_filters(false).sort_by_file_name(Ord::cmp).build();
                disk::walk(entries, is_asset, &mut files, &mut problems);
            } else {
                files.push(given.clone());
            }
            for path in files {
                match File::open(&path).and_then(|file| Ok(assets.add(fs::canonicalize(&path)?, file))) {
                    Err(error) => problems.push(disk::unreadable(&path, &error)),
                    Ok(Err(refusal)) if !(is_folder && refusal.is_other_kind) => {
                        problems.push(Failure::Call(printable(&format!("{} {}", path.display(), refusal.error))));
                    }
                    Ok(_) => {}
                }
            }
        }
        let total = problems.len();
        for problem in problems.into_iter().take(MAX_SHOWN) {
            console.carry_on::<()>(Err(problem))?;
        }
        if total > MAX_SHOWN {
            console.error(&format!("and {} more that cannot be read", total - MAX_SHOWN));
        }
        let paths: Vec<String> = self.paths.iter().map(|path| path.display().to_string()).collect();
        match assets.is_empty() {
            true if total > 0 => Err(Failure::Reported),
            true => Err(Failure::Call(format!("there is no Behavior Tree or Blackboard in {}", paths.join(", ")))),
            false => Ok(assets),
        }
    }

    /// Writes none if one is in the way.
    fn write(&self, files: &[(PathBuf, &Script)]) -> Result {
        if let Some((path, _)) = files.iter().find(|(path, _)| !self.force && path.symlink_metadata().is_ok()) {
            let message = format!("{} already exists, so nothing was written; --force overwrites it", path.display());
            return Err(Failure::Call(message));
        }
        for (path, script) in files {
            if self.force && path.is_file() {
                output::rewrite(path, &script.text)?;
            } else {
                let path = Path::new(".").join(path);
                let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
                let written = folder.and_then(|()| output::create(&path, script.text.as_bytes()));
                written.map_err(|error| disk::unwritable(&ramus_compiler::source::normalize(&path), &error))?;
            }
        }
        Ok(())
    }
}

fn is_asset(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("uasset"))
}
