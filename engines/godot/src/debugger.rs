//! The game's end of `ramus attach`.

use std::cell::RefCell;

thread_local!(static IS_PAUSED: RefCell<Option<Box<dyn Fn() -> bool>>> = RefCell::default());

/// Gives the address.
#[cfg(feature = "live")]
pub fn listen(port: u16) -> Result<String, String> {
    close();
    let debugger = ramus::Debugger::listen(port).map_err(|error| format!("the debugger {error}"))?;
    let address = debugger.address().into();
    IS_PAUSED.set(Some(Box::new(move || debugger.is_paused())));
    Ok(address)
}

#[cfg(not(feature = "live"))]
pub fn listen(_: u16) -> Result<String, String> {
    Err("this build of the extension has no debugger; build it with `--features live`".into())
}

pub fn is_paused() -> bool {
    IS_PAUSED.with_borrow(|is_paused| is_paused.as_ref().is_some_and(|is_paused| is_paused()))
}

pub fn close() {
    IS_PAUSED.take();
}
