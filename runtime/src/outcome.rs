//! How a task goes on, and how a task or a tree ends.

use serde::{Deserialize, Serialize};

use crate::abi::status;

/// What a task's hook answers.
///
/// From an abort hook, `Running` and `Waiting` mean that the abort takes time; either result means that it is
/// complete.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(i32)]
pub enum Status {
    /// The task is over, and succeeded.
    Success = status::SUCCESS,
    /// The task is over, and failed.
    Failure = status::FAILURE,
    /// The task goes on, and wants a tick in every frame.
    Running = status::RUNNING,
    /// The task goes on without ticks. It costs nothing until the game finishes it through its [`TaskHandle`](crate::ids::TaskHandle).
    Waiting = status::LIVE,
}

/// The result of a task or of a tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// `success`.
    Success,
    /// `failure`.
    Failure,
}

impl Outcome {
    #[inline]
    pub(crate) fn of(status: i32) -> Self {
        if status & status::FAILED == 0 { Outcome::Success } else { Outcome::Failure }
    }
}

impl From<Outcome> for Status {
    #[inline]
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Success => Status::Success,
            Outcome::Failure => Status::Failure,
        }
    }
}

impl std::fmt::Display for Outcome {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(if *self == Outcome::Success { "success" } else { "failure" })
    }
}
