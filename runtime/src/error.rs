//! What can go wrong when a game uses a crowd.

use std::fmt;

/// Why a request was refused. Its display says what happened and names the things involved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: std::borrow::Cow<'static, str>,
}

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The agent has been removed.
    StaleAgent,
    /// The run of the task is over.
    StaleTask,
    /// A hook panicked for this agent, and it can only be inspected or removed.
    Faulted,
    /// The script has no tree, key or message of that name.
    UnknownName,
    /// A value is not of the type that the script declares, or a needed one is missing.
    WrongType,
    /// The script no longer fits the bindings that the game was built with, or the agents that it is to take on.
    Mismatch,
    /// The engine cannot run here, or an object was built for another runtime.
    Engine,
    /// A snapshot is damaged.
    Snapshot,
    /// There are more values than a list can hold, or more crowds than a population can.
    TooMany,
    /// The squad has been removed.
    StaleSquad,
}

impl Error {
    #[doc(hidden)]
    #[inline]
    pub fn new(kind: ErrorKind, message: impl Into<std::borrow::Cow<'static, str>>) -> Self {
        Self { kind, message: message.into() }
    }

    /// What kind of error this is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
