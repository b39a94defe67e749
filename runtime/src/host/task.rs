//! One run of an extern task.

use super::Context;
use crate::abi::{status, task};
use crate::ids::TaskHandle;
use crate::place::Width;
use crate::state::{Memory, Read};

/// The run of a task that a hook is called for. It dereferences to the agent's [`Context`].
pub struct Task<'a> {
    cx: &'a Context<'a>,
    frame: Memory<'a>,
}

impl<'a> Task<'a> {
    #[inline]
    pub(super) fn new(cx: &'a Context<'a>, frame: Memory<'a>) -> Self {
        Self { cx, frame }
    }

    /// The handle with which the game can finish this run.
    #[inline]
    pub fn handle(&self) -> TaskHandle {
        TaskHandle { agent: self.cx.agent(), run: self.frame.load(task::RUN, Width::I32) as u32 }
    }

    /// Whether the task has been aborted and is winding down.
    #[inline]
    pub fn aborting(&self) -> bool {
        self.frame.load(task::STATUS, Width::U8) as i32 & status::ABORTING != 0
    }

    /// The 64 bits that the game keeps for this run. They start as zero, and are saved in snapshots.
    #[inline]
    pub fn state(&self) -> u64 {
        self.frame.load(task::STATE, Width::I64)
    }

    /// Replaces the [`state`](Self::state).
    #[inline]
    pub fn set_state(&self, state: u64) {
        self.frame.store(task::STATE, Width::I64, state);
    }
}

impl<'a> std::ops::Deref for Task<'a> {
    type Target = Context<'a>;

    #[inline]
    fn deref(&self) -> &Context<'a> {
        self.cx
    }
}
