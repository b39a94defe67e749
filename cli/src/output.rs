//! Writing files. The new bytes go to a draft beside the file, which takes its place only when it is whole.

use std::fs::{self, File, Metadata};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use ramus::Disk;
use ramus_compiler::source::{Files, MAX_FILE_SIZE};
use tempfile::{NamedTempFile, TempPath};

use crate::console::{Failure, Result};
use crate::disk::{is_script, unwritable};

/// The files that a command reads, which none of its outputs may replace.
pub struct Inputs(pub Vec<PathBuf>);

impl Inputs {
    /// Some scripts, and all that they import.
    pub fn of_scripts(paths: &[PathBuf]) -> Self {
        Self::of(&Files::load_many(&Disk, paths.iter().map(|path| Some(&**path)), &mut Vec::new()).0)
    }

    pub fn of(files: &Files) -> Self {
        Self(files.0.iter().map(|file| file.path.clone()).collect())
    }

    /// Refuses a path that is an input under any name, or that has a script's name.
    pub fn output<'a>(&self, path: &'a Path) -> Result<Output<'a>> {
        let refuse =
            |why: String| Err(Failure::Call(format!("{} {why}, so it will not be overwritten", path.display())));
        // Opening a pipe to compare it could wait for ever.
        let is_same = |input: &&PathBuf| {
            path.is_file() && input.is_file() && same_file::is_same_file(path, input).unwrap_or(false)
        };
        match self.0.iter().find(is_same) {
            _ if is_script(path) => refuse("is the name of a script".into()),
            Some(input) if input == path => refuse("is the input".into()),
            Some(input) => refuse(format!("is the input {} under another name", input.display())),
            None if is_script(&target(path)) => refuse(format!("is a link to the script {}", target(path).display())),
            None => Ok(Output(path)),
        }
    }
}

/// Where a command may put what it makes. Another hard link to an old file there keeps the old bytes, since nothing
/// tells whether that is somebody's script.
#[derive(Clone, Copy)]
pub struct Output<'a>(&'a Path);

impl<'a> Output<'a> {
    pub fn path(self) -> &'a Path {
        self.0
    }

    pub fn write(self, bytes: &[u8]) -> Result {
        Draft::beside(self.0).and_then(|draft| draft.with(bytes)?.finish()).map_err(|error| unwritable(self.0, &error))
    }

    /// For a format that can be read while it grows. If there is no old file to lose, the draft has the file's name.
    pub fn stream(self) -> io::Result<Draft> {
        let Ok(file) = File::create_new(self.0) else { return Draft::beside(self.0) };
        Ok(Draft::New(NamedTempFile::from_parts(file, TempPath::try_from_path(self.0)?)))
    }
}

/// A file that is being written. If it is dropped before [`Draft::finish`], all is as it was.
pub enum Draft {
    /// For the path that follows.
    Beside(NamedTempFile, PathBuf),
    New(NamedTempFile),
    /// A pipe or a device, which has nothing to lose.
    Device(File),
}

impl Draft {
    fn beside(path: &Path) -> io::Result<Self> {
        let old = if path.try_exists()? { Some(fs::metadata(path)?) } else { None };
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return File::create(path).map(Self::Device);
        }
        let target = target(path);
        Ok(Self::Beside(draft_for(&target, old.as_ref())?.0, target))
    }

    pub fn file(&self) -> &File {
        match self {
            Self::Beside(draft, _) | Self::New(draft) => draft.as_file(),
            Self::Device(file) => file,
        }
    }

    fn with(self, bytes: &[u8]) -> io::Result<Self> {
        self.file().write_all(bytes).map(|()| self)
    }

    pub fn finish(self) -> io::Result<()> {
        match self {
            Self::Beside(draft, target) => {
                draft.as_file().sync_all()?;
                draft.persist(target)?;
            }
            Self::New(draft) => _ = draft.keep()?,
            Self::Device(_) => {}
        }
        Ok(())
    }
}

/// Writes a file that must not exist yet.
pub fn create(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let (draft, _) = draft_for(path, None)?;
    draft.as_file().write_all(bytes)?;
    draft.persist_noclobber(path)?;
    Ok(())
}

/// Refuses a script's text that Ramus would not read again.
pub fn within_limit(text: &str) -> io::Result<()> {
    match text.trim_start_matches('\u{feff}').len() > MAX_FILE_SIZE {
        true => Err(io::Error::other(format!("it would be over the limit of {} MiB", MAX_FILE_SIZE >> 20))),
        false => Ok(()),
    }
}

/// Gives a script a new text. It keeps its owner, its permissions and all its names.
pub fn rewrite(path: &Path, text: &str) -> Result {
    let attempt = || {
        within_limit(text)?;
        let (target, old) = (target(path), fs::metadata(path)?);
        let (draft, can_replace) = draft_for(&target, Some(&old))?;
        draft.as_file().write_all(text.as_bytes())?;
        if can_replace {
            return Draft::Beside(draft, target).finish();
        }
        draft.as_file().sync_all()?;
        overwrite(&target, text.as_bytes(), draft)
    };
    attempt().map_err(|error| unwritable(path, &error))
}

/// Writes into the file itself. `copy` holds the same bytes, and outlives a crash or a failure that damages the file.
fn overwrite(path: &Path, bytes: &[u8], copy: NamedTempFile) -> io::Result<()> {
    let mut file = File::options().write(true).open(path)?;
    // What needs more room goes first, so that a full disk shows while the old bytes are whole.
    let length = file.seek(SeekFrom::End(0))?;
    let (head, tail) = bytes.split_at(bytes.len().min(length as usize));
    file.write_all(tail).or_else(|error| file.set_len(length).and(Err(error)))?;
    let mut rest = || {
        file.rewind()?;
        file.write_all(head)?;
        file.set_len(bytes.len() as u64)?;
        file.sync_all()
    };
    rest().or_else(|error| Err(io::Error::other(format!("{error}; its whole text is in {}", copy.keep()?.1.display()))))
}

/// Where a chain of symbolic links ends, whether or not a file is there.
fn target(path: &Path) -> PathBuf {
    let next = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(64).last().unwrap_or_default()
}

/// An empty file in the folder of `path` that is as like the `old` one as it can be, and whether it is like it in all.
fn draft_for(path: &Path, old: Option<&Metadata>) -> io::Result<(NamedTempFile, bool)> {
    if old.is_some_and(|old| old.permissions().readonly()) {
        return Err(io::Error::other("it is read-only"));
    }
    // A temporary file's own permissions would be for its owner alone.
    let create = |path: &Path| File::create_new(path);
    let draft =
        tempfile::Builder::new().prefix("ramus-").suffix(".part").make_in(path.parent().unwrap_or(path), create)?;
    let Some(old) = old else { return Ok((draft, true)) };
    let is_alike = take_owner(draft.as_file(), old);
    draft.as_file().set_permissions(old.permissions())?;
    Ok((draft, is_alike))
}

/// Whether the draft now has the old file's owner, and that file has no other name.
#[cfg(unix)]
fn take_owner(draft: &File, old: &Metadata) -> bool {
    use std::os::unix::fs::{MetadataExt, fchown};
    fchown(draft, Some(old.uid()), Some(old.gid())).is_ok() && old.nlink() == 1
}

/// The standard library tells neither the owner nor the number of names here.
#[cfg(not(unix))]
fn take_owner(_draft: &File, _old: &Metadata) -> bool {
    false
}
