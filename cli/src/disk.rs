//! Finding scripts, and saying why a file cannot be read or written.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use ramus_compiler::source::normalize;

use crate::console::{Console, Failure, Result};

pub fn unreadable(path: &Path, error: &io::Error) -> Failure {
    Failure::Call(match error.kind() {
        io::ErrorKind::NotFound => format!("there is no file {}", path.display()),
        _ => format!("cannot read {}: {error}", path.display()),
    })
}

pub fn unwritable(path: &Path, error: &io::Error) -> Failure {
    Failure::Call(format!("cannot write {}: {error}", path.display()))
}

pub fn is_script(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("bt"))
}

pub fn or_here(paths: &[PathBuf]) -> Vec<PathBuf> {
    if paths.is_empty() { vec![".".into()] } else { paths.into() }
}

/// A folder and all under it, in order, less what `.gitignore` hides.
pub fn entries(folder: &Path) -> ignore::Walk {
    ignore::WalkBuilder::new(folder).require_git(false).sort_by_file_name(Ord::cmp).build()
}

/// The files that some paths mean. A folder means its `.bt` files, less what `.gitignore` hides; no path means `.`.
/// What cannot be read is reported, and left out.
pub fn scripts(paths: &[PathBuf], console: &mut Console) -> Result<Vec<PathBuf>> {
    let paths = or_here(paths);
    let (mut found, mut problems) = (Vec::new(), Vec::new());
    for path in &paths {
        match fs::metadata(path) {
            Ok(metadata) if metadata.is_dir() => walk(entries(path), is_script, &mut found, &mut problems),
            Ok(_) => found.push(path.clone()),
            Err(error) => problems.push(unreadable(path, &error)),
        }
    }
    let complete = problems.is_empty();
    for problem in problems {
        console.carry_on::<()>(Err(problem))?;
    }
    let mut seen = std::collections::HashSet::new();
    found.retain(|path| seen.insert(fs::canonicalize(path).unwrap_or_else(|_| normalize(path))));
    if found.is_empty() && !complete {
        return Err(Failure::Reported);
    }
    if found.is_empty() {
        let paths: Vec<String> = paths.iter().map(|path| path.display().to_string()).collect();
        return Err(Failure::Call(format!("there are no .bt files in {}", paths.join(", "))));
    }
    Ok(found)
}

/// Adds the files that are `wanted`, and what cannot be read.
pub fn walk(entries: ignore::Walk, wanted: fn(&Path) -> bool, found: &mut Vec<PathBuf>, problems: &mut Vec<Failure>) {
    for entry in entries {
        match entry {
            Ok(entry) if wanted(entry.path()) && entry.path().is_file() => found.push(entry.into_path()),
            Ok(_) => {}
            Err(error) => problems.push(Failure::Call(match &error {
                // The error's own text has the path twice.
                ignore::Error::WithPath { path, err } if let Some(cause) = err.io_error() => {
                    format!("cannot read {}: {}", path.display(), cause.kind())
                }
                _ => format!("cannot read {error}"),
            })),
        }
    }
}
