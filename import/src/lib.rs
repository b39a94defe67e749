//! Turns Unreal's Behavior Tree and Blackboard assets into scripts.
//!
//! `package` reads an asset's bytes as objects with tagged properties, `model` makes trees and blackboards of those,
//! `project` finds what they refer to, and `script` writes the text. It opens no file itself.
//!
//! This crate is internal to Ramus and has no stable interface.

mod error;
mod model;
mod package;
mod project;
mod script;

use std::io::Read;
use std::path::{Path, PathBuf};

pub use error::{Error, Refusal};
use model::Asset;
pub use script::{Layout, Script};

/// The trees and blackboards to import.
#[derive(Default)]
pub struct Assets(Vec<(PathBuf, Asset)>);

impl Assets {
    /// Reads one. Its path should be absolute, since what it refers to is looked for in the folders above it.
    pub fn add(&mut self, path: PathBuf, file: impl Read) -> Result<(), Refusal> {
        let other = |class: &str| Err(Refusal { error: Error::OtherKind(class.into()), is_other_kind: true });
        match Asset::read(file)? {
            Asset::Enum(_) => return other("UserDefinedEnum"),
            Asset::Moved(_) => return other("ObjectRedirector"),
            asset @ (Asset::Tree(_) | Asset::Board(_)) => self.0.push((path, asset)),
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The scripts for these assets and all that they refer to. `open` gives the file at a path, if there is one. No
    /// declaration takes the name of one of the `builtins`, which it would hide.
    pub fn import<R: Read>(
        self,
        open: impl Fn(&Path) -> Option<R>,
        layout: Layout,
        builtins: &[&str],
    ) -> Result<Vec<Script>, Error> {
        let project = project::gather(self.0, &|path| open(path).map(Asset::read));
        script::write(&project, layout, builtins)
    }
}
