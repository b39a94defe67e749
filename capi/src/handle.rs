//! What a `ramus_crowd` holds, and the lock through which every function reaches it.

use std::cell::RefCell;
use std::ffi::{CString, c_char, c_void};
use std::io::{self, Write};
use std::mem::MaybeUninit;
use std::rc::Rc;
use std::sync::{Mutex, TryLockError};

use ramus::{Carried, Crowd, Recorder};

use crate::binding::{Binding, Host};
use crate::lender::Lender;
use crate::status::{Failure, Result, c_string, given, guard, ramus_status};

/// All agents of one tree. Its own callbacks cannot use it (RAMUS_ERROR_BUSY); they have the ramus_call functions.
pub struct ramus_crowd(pub Mutex<Inner>);

pub struct Inner {
    pub crowd: Crowd,
    pub host: Host,
    pub bindings: Vec<Binding>,
    /// The value of the key that was last read.
    pub found: Lender,
    /// What the last reload or restore had to say.
    pub report: CString,
    pub recorder: Option<Recorder<Tape>>,
    pub tape: Tape,
}

impl Inner {
    /// Runs something that calls the game.
    pub fn play<T>(&mut self, user: *mut c_void, work: impl FnOnce(&mut Crowd, &mut Host) -> Result<T>) -> Result<T> {
        self.host.user = user;
        let done = work(&mut self.crowd, &mut self.host);
        self.host.refused.take().map_or(done, Err)
    }
}

/// The reference is shared, because a callback may name its own crowd while that is in use.
pub fn with_crowd(crowd: Option<&ramus_crowd>, work: impl FnOnce(&mut Inner) -> Result) -> ramus_status {
    let busy = "the crowd is in use, by another thread or by the call that led here; in a callback, use the ramus_call \
                functions";
    guard(|| match given(crowd, "crowd")?.0.try_lock() {
        Ok(mut inner) => work(&mut inner),
        // A crowd is whole after a panic; only one agent is not.
        Err(TryLockError::Poisoned(poisoned)) => work(&mut poisoned.into_inner()),
        Err(TryLockError::WouldBlock) => Err(Failure(ramus_status::RAMUS_ERROR_BUSY, busy.into())),
    })
}

/// What became of the agents in a reload or a restore.
#[repr(C)]
pub struct ramus_carried {
    /// Whether the tree has changed, so that running tasks and timers were dropped and a new pass begins.
    pub restarted: bool,
    /// How many keys lost their values.
    pub dropped_keys: usize,
    /// The same in a sentence that names them. The crowd owns it until its next reload or restore.
    pub summary: *const c_char,
}

pub fn tell(inner: &mut Inner, report: &Carried, carried: Option<&mut MaybeUninit<ramus_carried>>) {
    inner.report = c_string(&report.to_string());
    if let Some(carried) = carried {
        let (restarted, dropped_keys) = (report.restarted(), report.dropped_keys().len());
        carried.write(ramus_carried { restarted, dropped_keys, summary: inner.report.as_ptr() });
    }
}

/// Where a crowd's recorder leaves what it has written.
#[derive(Clone, Default)]
pub struct Tape(pub Rc<RefCell<Vec<u8>>>);

impl Write for Tape {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
