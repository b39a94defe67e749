//! The game's end of `ramus attach`.

use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;

use crate::status::ramus_status::*;
use crate::status::{Failure, given, guard, ramus_status};

/// Lets `ramus attach` look into every crowd and population of this process, for as long as it lives.
pub struct ramus_debugger {
    address: CString,
    is_paused: Box<dyn Fn() -> bool>,
}

#[cfg(feature = "live")]
fn listen(port: u16) -> Result<ramus_debugger, String> {
    let debugger = ramus::Debugger::listen(port).map_err(|error| error.to_string())?;
    let address = crate::status::c_string(debugger.address());
    Ok(ramus_debugger { address, is_paused: Box::new(move || debugger.is_paused()) })
}

#[cfg(not(feature = "live"))]
fn listen(_: u16) -> Result<ramus_debugger, String> {
    Err("this build of the library has no debugger; build it with the feature `live`, or RAMUS_LIVE in CMake".into())
}

/// Listens on this port of 127.0.0.1, or on a free one if that is 0. The library must have the feature `live`.
///
/// The caller owns `*debugger`, and frees it with ramus_debugger_free.
#[unsafe(no_mangle)]
pub extern "C" fn ramus_debugger_listen(
    port: u16,
    debugger: Option<&mut MaybeUninit<*mut ramus_debugger>>,
) -> ramus_status {
    guard(|| {
        let debugger = given(debugger, "debugger")?;
        let listening = listen(port).map_err(|why| Failure(RAMUS_ERROR_DEBUGGER, why))?;
        debugger.write(Box::into_raw(Box::new(listening)));
        Ok(())
    })
}

/// What to give to `ramus attach`, or empty text for NULL. It lasts as long as the debugger.
#[unsafe(no_mangle)]
pub extern "C" fn ramus_debugger_address(debugger: Option<&ramus_debugger>) -> *const c_char {
    debugger.map_or(c"", |debugger| &debugger.address).as_ptr()
}

/// Whether a viewer has paused the game, so that the next tick will do nothing but answer it; false for NULL. A game
/// that stops the rest of its world meanwhile must go on ticking its crowds.
#[unsafe(no_mangle)]
pub extern "C" fn ramus_debugger_is_paused(debugger: Option<&ramus_debugger>) -> bool {
    debugger.is_some_and(|debugger| (debugger.is_paused)())
}

/// Stops listening and drops any viewer, or does nothing for NULL.
#[unsafe(no_mangle)]
pub extern "C" fn ramus_debugger_free(debugger: Option<Box<ramus_debugger>>) {
    drop(debugger);
}
