//! How a failure reaches C, and the checks on what comes from there.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char, c_int};
use std::io::Write;
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

use ramus::ErrorKind;

use self::ramus_status::*;

/// How a call went. Later releases may add to these.
#[repr(C)]
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "compile"), allow(dead_code))]
pub enum ramus_status {
    RAMUS_OK = 0,
    /// A pointer is NULL.
    RAMUS_ERROR_NULL = 1,
    /// Text is not UTF-8.
    RAMUS_ERROR_UTF8 = 2,
    /// A number is out of range, or is no constant of its enum.
    RAMUS_ERROR_RANGE = 3,
    /// The crowd or its population is in use: it is ticking, or another thread is in one of its functions.
    RAMUS_ERROR_BUSY = 4,
    /// The script has errors or cannot be read. The message holds the diagnostics.
    RAMUS_ERROR_SCRIPT = 5,
    /// The agent has been removed.
    RAMUS_ERROR_STALE_AGENT = 6,
    /// The run of the task is over.
    RAMUS_ERROR_STALE_TASK = 7,
    /// The script has no tree, key or message of that name.
    RAMUS_ERROR_UNKNOWN_NAME = 8,
    /// A value is not of the type that the script declares, or a needed one is missing.
    RAMUS_ERROR_WRONG_TYPE = 9,
    /// The script does not fit the game's bindings, or the agents that it is to take on.
    RAMUS_ERROR_MISMATCH = 10,
    /// The engine cannot run here, or an object was built for another runtime.
    RAMUS_ERROR_ENGINE = 11,
    /// A snapshot is cut short, damaged, or from a newer release.
    RAMUS_ERROR_SNAPSHOT = 12,
    /// A fault in Ramus itself. An agent that it befell can only be inspected or removed.
    RAMUS_ERROR_INTERNAL = 13,
    /// There are more values than a list can hold, or more crowds than a population can.
    RAMUS_ERROR_TOO_MANY = 14,
    /// The crowd is in a population, and this can only be done to the whole; or its population has been freed.
    RAMUS_ERROR_POPULATION = 15,
    /// The squad has been removed.
    RAMUS_ERROR_STALE_SQUAD = 16,
    /// A hook has answered RAMUS_FAULT: in this call, which was completed, or earlier for the agent that it names.
    RAMUS_ERROR_FAULTED = 17,
    /// The debugger cannot listen: its port is taken, or the library was built without it.
    RAMUS_ERROR_DEBUGGER = 18,
}

#[derive(Clone)]
pub struct Failure(pub ramus_status, pub String);

pub type Result<T = ()> = std::result::Result<T, Failure>;

impl From<ramus::Error> for Failure {
    fn from(error: ramus::Error) -> Self {
        Self(ramus_status::of(&error), error.to_string())
    }
}

impl ramus_status {
    fn of(error: &ramus::Error) -> Self {
        match error.kind() {
            ErrorKind::StaleAgent => RAMUS_ERROR_STALE_AGENT,
            ErrorKind::StaleTask => RAMUS_ERROR_STALE_TASK,
            ErrorKind::UnknownName => RAMUS_ERROR_UNKNOWN_NAME,
            ErrorKind::WrongType => RAMUS_ERROR_WRONG_TYPE,
            ErrorKind::Mismatch => RAMUS_ERROR_MISMATCH,
            ErrorKind::Engine => RAMUS_ERROR_ENGINE,
            ErrorKind::Snapshot => RAMUS_ERROR_SNAPSHOT,
            ErrorKind::TooMany => RAMUS_ERROR_TOO_MANY,
            ErrorKind::StaleSquad => RAMUS_ERROR_STALE_SQUAD,
            ErrorKind::Faulted => RAMUS_ERROR_FAULTED,
            _ => RAMUS_ERROR_INTERNAL,
        }
    }
}

thread_local!(static MESSAGE: RefCell<Vec<u8>> = RefCell::new(vec![0]));

/// Why the last call on this thread that failed did so. The library owns the text until the next such call.
#[unsafe(no_mangle)]
pub extern "C" fn ramus_error_message() -> *const c_char {
    MESSAGE.try_with(|message| message.borrow().as_ptr().cast()).unwrap_or(c"".as_ptr())
}

/// Every function that can fail does its work in here, so that no panic leaves the library.
#[inline]
pub fn guard(work: impl FnOnce() -> Result) -> ramus_status {
    caught(work).map_or_else(tell, |()| RAMUS_OK)
}

#[inline]
pub fn caught<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        if let Some(failure) = panic.downcast_ref::<Failure>() {
            return Err(failure.clone());
        }
        let said = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Failure(RAMUS_ERROR_INTERNAL, format!("a fault in Ramus: {}", said.unwrap_or("a panic"))))
    })
}

#[cold]
fn tell(Failure(status, message): Failure) -> ramus_status {
    // A game's static destructors run after this thread's storage is gone.
    _ = MESSAGE.try_with(|kept| write_c_string(&mut kept.borrow_mut(), &message));
    status
}

/// For an error that is part of every frame, and quotes nothing of the game's. This allocates nothing.
pub fn tell_plainly(error: &ramus::Error) -> ramus_status {
    _ = MESSAGE.try_with(|kept| {
        let mut kept = kept.borrow_mut();
        kept.clear();
        write!(kept, "{error}\0")
    });
    ramus_status::of(error)
}

/// C's text ends at a NUL, so one inside it is replaced.
pub fn write_c_string(bytes: &mut Vec<u8>, text: &str) {
    bytes.clear();
    text.split('\0').enumerate().for_each(|(index, piece)| {
        bytes.extend(if index == 0 { "" } else { "\u{fffd}" }.bytes().chain(piece.bytes()));
    });
    bytes.push(0);
}

pub fn c_string(text: &str) -> CString {
    let mut bytes = Vec::new();
    write_c_string(&mut bytes, text);
    CString::from_vec_with_nul(bytes).unwrap_or_default()
}

#[inline]
pub fn given<T>(pointer: Option<T>, name: &str) -> Result<T> {
    pointer.ok_or_else(|| Failure(RAMUS_ERROR_NULL, format!("`{name}` is NULL")))
}

pub unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Result<&'a str> {
    given((!pointer.is_null()).then_some(()), name)?;
    // SAFETY: the header's promise.
    unsafe { CStr::from_ptr(pointer) }.to_str().map_err(|_| Failure(RAMUS_ERROR_UTF8, format!("`{name}` is not UTF-8")))
}

/// An empty array may be NULL.
pub unsafe fn array<'a, T>(pointer: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    given((!pointer.is_null()).then_some(()), name)?;
    // SAFETY: the header's promise.
    Ok(unsafe { std::slice::from_raw_parts(pointer, count) })
}

/// C lets an enum hold any number and Rust does not, so one from C is a `MaybeUninit` until it is found in `all`.
#[inline]
pub unsafe fn constant<T: Copy>(raw: MaybeUninit<T>, all: &[T], name: &str) -> Result<T> {
    const { assert!(size_of::<T>() == size_of::<c_int>()) };
    // SAFETY: each is an `int` that has been given a value.
    let number = |at: *const T| unsafe { at.cast::<c_int>().read() };
    let found = all.iter().find(|&known| number(known) == number(raw.as_ptr()));
    found.copied().ok_or_else(|| Failure(RAMUS_ERROR_RANGE, format!("{name} cannot be {}", number(raw.as_ptr()))))
}
