//! A compiled script, from which crowds are made.

use std::path::PathBuf;
use std::sync::Arc;

use crate::engine::image::Image;
use crate::error::{Error, ErrorKind};

/// Where a program's trees come from: the compiler, or code that was compiled ahead of time.
pub trait Library: Send + Sync {
    fn image(&self, tree: &str) -> Result<Arc<Image>, Error>;
    fn trees(&self) -> Vec<&str>;
    fn files(&self) -> Vec<PathBuf>;

    fn locate(&self, _name: &str) -> Option<(PathBuf, u32)> {
        None
    }
}

/// A script without errors, with all that it imports. It is cheap to clone.
///
/// A tree is turned into code when its first crowd is made. That code is freed with the last program or crowd
/// that uses it.
#[derive(Clone)]
pub struct Program(Arc<dyn Library>);

impl Program {
    #[doc(hidden)]
    pub fn new(library: Arc<dyn Library>) -> Self {
        Self(library)
    }

    /// Several programs as one. Each tree comes from the first that has it.
    #[doc(hidden)]
    pub fn first_of(programs: Vec<Program>) -> Self {
        Self(Arc::new(programs))
    }

    pub(crate) fn image(&self, tree: &str) -> Result<Arc<Image>, Error> {
        let image = self.0.image(tree)?;
        image.code(false)?;
        Ok(image)
    }

    /// The names of its trees.
    pub fn trees(&self) -> Vec<&str> {
        self.0.trees()
    }

    /// The files that it was compiled from, for a game that watches them.
    pub fn files(&self) -> Vec<PathBuf> {
        self.0.files()
    }

    /// The file and the line that declare a task, a service or a function. An object file does not know.
    pub fn locate(&self, name: &str) -> Option<(PathBuf, u32)> {
        self.0.locate(name)
    }
}

impl Library for Vec<Program> {
    fn image(&self, tree: &str) -> Result<Arc<Image>, Error> {
        let lacking = || Error::new(ErrorKind::UnknownName, format!("none of the programs has a tree `{tree}`"));
        self.iter().find(|program| program.trees().contains(&tree)).ok_or_else(lacking)?.0.image(tree)
    }

    fn trees(&self) -> Vec<&str> {
        self.iter().flat_map(Program::trees).collect()
    }

    fn files(&self) -> Vec<PathBuf> {
        self.iter().flat_map(Program::files).collect()
    }
}

impl std::fmt::Debug for Program {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Program").field("trees", &self.trees()).finish_non_exhaustive()
    }
}
