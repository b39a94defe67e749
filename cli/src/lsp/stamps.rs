//! The state of the files that a check read. Editors tell of few changes: not of a renamed folder, nor of any outside
//! the workspace, and some of none.

use std::cell::RefCell;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use ramus::Sources;

/// `None` for a file that is not there.
type Stamp = Option<(SystemTime, u64)>;

fn stamp(path: &Path) -> Stamp {
    let found = path.metadata().ok()?;
    Some((found.modified().ok()?, found.len()))
}

#[derive(Default)]
pub struct Stamps(RefCell<Vec<(PathBuf, Stamp)>>);

impl Stamps {
    pub fn are_stale(&self) -> bool {
        self.0.borrow().iter().any(|(path, then)| stamp(path) != *then)
    }

    /// Forgets the files so far, and notes those that are read through the result.
    pub fn noting<'a>(&'a self, sources: &'a dyn Sources) -> impl Sources {
        self.0.take();
        Noting { stamps: self, sources }
    }
}

struct Noting<'a> {
    stamps: &'a Stamps,
    sources: &'a dyn Sources,
}

impl Sources for Noting<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.stamps.0.borrow_mut().push((path.into(), stamp(path)));
        self.sources.read(path)
    }

    fn identity(&self, path: &Path) -> PathBuf {
        self.sources.identity(path)
    }

    fn is_imported(&self, path: &Path) -> bool {
        self.sources.is_imported(path)
    }
}
