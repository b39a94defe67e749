//! A crowd's life: making, ticking, reloading and freeing it.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;
use std::sync::Mutex;
use std::time::Duration;

use crate::binding::{Binding, Offer, ramus_binding, ramus_direct_hook};
use crate::handle::{Home, Lone, ramus_carried, ramus_crowd, with_crowd, with_home, with_lone};
use crate::host::Side;
use crate::program::ramus_program;
use crate::recording::Recording;
use crate::status::ramus_status::*;
use crate::status::{Failure, Result, array, given, guard, ramus_status, text};
use crate::value::ramus_duration;

/// Makes an empty crowd of a tree. Every extern that the tree calls needs a binding; a script that does not fit is
/// refused, with every mismatch. The bindings are copied, but their `data` must outlive the crowd.
///
/// The caller owns `*crowd`, and frees it with ramus_crowd_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_crowd_new(
    program: Option<&ramus_program>,
    tree: *const c_char,
    bindings: *const ramus_binding,
    binding_count: usize,
    seed: u64,
    crowd: Option<&mut MaybeUninit<*mut ramus_crowd>>,
) -> ramus_status {
    guard(|| {
        let (program, result) = (given(program, "program")?, given(crowd, "crowd")?);
        // SAFETY: the header's promise.
        let (tree, bindings) = unsafe {
            let bindings = array(bindings, binding_count, "bindings")?.iter().map(|binding| Binding::read(binding));
            (text(tree, "tree")?, bindings.collect::<Result<Vec<_>>>()?)
        };
        let crowd = program.0.crowd(tree)?.with_seed(seed);
        let offer = Offer { bindings, direct: Vec::new() };
        offer.link(crowd.schema())?;
        let lone = Lone { crowd, side: Side::new(offer), recording: Recording::default() };
        result.write(Box::into_raw(Box::new(ramus_crowd(Mutex::new(Home::Alone(Box::new(lone)))))));
        Ok(())
    })
}

/// Frees a crowd and its agents without calling the game, or does nothing for NULL. If it is in a population,
/// its agents go on there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_crowd_free(crowd: *mut ramus_crowd) -> ramus_status {
    if crowd.is_null() {
        return RAMUS_OK;
    }
    // SAFETY: the header's promise.
    let status = with_home(unsafe { crowd.as_ref() }, |_| Ok(()));
    if matches!(status, RAMUS_OK) {
        // SAFETY: the caller owns it, and no call is inside it.
        drop(unsafe { Box::from_raw(crowd) });
    }
    status
}

/// Advances the clock and ticks every agent that has something to do. `user` is handed to the callbacks, and may be
/// NULL. If a callback's answer or value is refused, the tick is completed and then returns that error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_crowd_tick(
    crowd: *mut ramus_crowd,
    user: *mut c_void,
    dt: ramus_duration,
) -> ramus_status {
    // SAFETY: the header's promise.
    with_lone(unsafe { crowd.as_ref() }, "tick", |lone| {
        lone.play(user, |crowd, host| {
            crowd.tick(host, length(dt)?);
            Ok(())
        })
    })
}

/// Swaps in the tree of the same name from another program. If the tree has not changed, agents go on. Otherwise
/// each aborts its tasks and stops its services, keeps the keys whose name and type are the same, and begins a new
/// pass. A program that does not fit the crowd's bindings changes nothing. `carried` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_crowd_reload(
    crowd: *mut ramus_crowd,
    user: *mut c_void,
    program: Option<&ramus_program>,
    carried: Option<&mut MaybeUninit<ramus_carried>>,
) -> ramus_status {
    // SAFETY: the header's promise.
    with_lone(unsafe { crowd.as_ref() }, "reload", |lone| {
        let program = &given(program, "program")?.0;
        lone.side.host.offer.link(program.crowd(&lone.crowd.schema().tree)?.schema())?;
        lone.side.unlink();
        let report = lone.play(user, |crowd, game| Ok(crowd.reload(game, program)?))?;
        lone.side.lent.tell(&report, carried);
        Ok(())
    })
}

pub fn length(dt: ramus_duration) -> Result<Duration> {
    u64::try_from(dt).map(Duration::from_nanos).map_err(|_| Failure(RAMUS_ERROR_RANGE, "`dt` is negative".into()))
}

/// Gives a crowd direct hooks, which read their arguments where they lie and so cost far less than callbacks. Each
/// takes the place of any earlier one for its hook, and lasts through reloads. An error changes nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_crowd_bind_direct(
    crowd: *mut ramus_crowd,
    hooks: *const ramus_direct_hook,
    hook_count: usize,
) -> ramus_status {
    // SAFETY: the header's promise.
    with_crowd(unsafe { crowd.as_ref() }, |inner| {
        let mut offer = inner.side.host.offer.clone();
        // SAFETY: the header's promise.
        unsafe { array(hooks, hook_count, "hooks")?.iter().try_for_each(|hook| offer.bind_direct(hook)) }?;
        offer.link(inner.crowd.schema())?;
        inner.side.host.offer = offer;
        inner.side.unlink();
        Ok(())
    })
}
