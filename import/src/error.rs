//! Why a file cannot be imported. Each message follows the file's name.

use std::{fmt, io};

#[derive(Debug)]
pub enum Error {
    Io(io::Error),
    NotAPackage,
    LfsPointer,
    Cooked,
    /// With the version of its format.
    TooOld(i32),
    TooNew(i32),
    /// With its class.
    OtherKind(String),
    Damaged(String),
    /// With what it has too much of.
    TooLarge(String),
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

pub(crate) fn damaged<T>(why: impl Into<String>) -> Result<T> {
    Err(Error::Damaged(why.into()))
}

#[derive(Debug)]
pub struct Refusal {
    pub error: Error,
    /// Whether the file is known to hold neither a tree nor a blackboard.
    pub is_other_kind: bool,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Error::Io(error) => write!(f, "cannot be read: {error}"),
            Error::NotAPackage => write!(f, "is not an asset as Unreal's editor saves it"),
            Error::LfsPointer => write!(f, "is a Git LFS pointer; `git lfs pull` fetches the asset"),
            Error::Cooked => write!(f, "is cooked; import the editor's own file, from the project's Content folder"),
            Error::TooOld(version) => {
                write!(f, "is too old: its format, {version}, is from before Unreal 4.16; save it in a later editor")
            }
            Error::TooNew(version) => write!(f, "is too new: its format, {version}, is from after Unreal 5.8"),
            Error::OtherKind(class) => {
                write!(f, "is another kind of asset ({class}), not a Behavior Tree or a Blackboard")
            }
            Error::Damaged(why) => write!(f, "is damaged: {why}"),
            Error::TooLarge(what) => write!(f, "is too large: it has {what}"),
        }
    }
}
