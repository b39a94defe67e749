//! What the game does to agents between ticks.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;

use ramus::{AgentId, Entity, Outcome};

use crate::borrowed::Borrowed;
use crate::call::{outcome, ramus_answer, ramus_answer::*};
use crate::handle::{Home, lock_whole, ramus_crowd, with_crowd, with_home};
use crate::host::Side;
use crate::status::{Result, array, given, ramus_status, tell_plainly, text};
use crate::value::{ramus_agent, ramus_entity, ramus_struct_value, ramus_task, ramus_value};

/// An argument for a parameter of the tree.
#[repr(C)]
pub struct ramus_argument {
    pub name: *const c_char,
    pub value: ramus_value,
}

/// Adds an agent, which starts in the next tick. Every parameter without a default needs an argument; with none,
/// `arguments` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_crowd_spawn(
    crowd: *mut ramus_crowd,
    entity: ramus_entity,
    arguments: *const ramus_argument,
    argument_count: usize,
    agent: Option<&mut MaybeUninit<ramus_agent>>,
) -> ramus_status {
    // SAFETY: the header's promise.
    with_crowd(unsafe { crowd.as_ref() }, |inner| {
        // SAFETY: the header's promise.
        let arguments = unsafe {
            let arguments = array(arguments, argument_count, "arguments")?.iter();
            arguments
                .map(|argument| Ok((text(argument.name, "name")?, Borrowed::new(argument.value))))
                .collect::<Result<Vec<_>>>()?
        };
        given(agent, "agent")?.write(inner.crowd.spawn_given(Entity(entity), &arguments)?.into());
        Ok(())
    })
}

/// Begins to stop an agent: its tasks are aborted, slow aborts are awaited, and its result is failure.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_crowd_stop(crowd: *mut ramus_crowd, agent: ramus_agent) -> ramus_status {
    // SAFETY: the header's promise.
    with_crowd(unsafe { crowd.as_ref() }, |inner| Ok(inner.crowd.stop(agent.into())?))
}

/// Begins to stop an agent, which then gives no result but starts again; one that has ended starts again at once.
/// With `reset` its keys, variables, cooldowns and `resume` places get their first values, but for `extern` and
/// `shared` keys and the tree's arguments.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_crowd_restart(crowd: *mut ramus_crowd, agent: ramus_agent, reset: bool) -> ramus_status {
    // SAFETY: the header's promise.
    with_crowd(unsafe { crowd.as_ref() }, |inner| Ok(inner.crowd.restart(agent.into(), reset)?))
}

/// Aborts an agent's tasks and stops its services at once, and frees its slot. `user` is handed to the callbacks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_crowd_remove(
    crowd: *mut ramus_crowd,
    user: *mut c_void,
    agent: ramus_agent,
) -> ramus_status {
    // SAFETY: the header's promise.
    with_home(unsafe { crowd.as_ref() }, |home| match home {
        Home::Alone(lone) => lone.play(user, |crowd, host| Ok(crowd.remove(host, agent.into())?)),
        // What the callbacks ask for may concern other crowds.
        Home::In(whole, index) => lock_whole(whole, |whole| {
            whole.population.crowds()[*index].entity(agent.into())?;
            whole.play(user, |population, hosts| Ok(population.remove(hosts, agent.into())?))
        }),
    })
}

/// Stops an agent's clock. Writes, messages and finished tasks wait until it is resumed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_crowd_pause(crowd: *mut ramus_crowd, agent: ramus_agent) -> ramus_status {
    // SAFETY: the header's promise.
    with_crowd(unsafe { crowd.as_ref() }, |inner| Ok(inner.crowd.pause(agent.into())?))
}

/// Lets a paused agent go on from where it was.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_crowd_resume(crowd: *mut ramus_crowd, agent: ramus_agent) -> ramus_status {
    // SAFETY: the header's promise.
    with_crowd(unsafe { crowd.as_ref() }, |inner| Ok(inner.crowd.resume(agent.into())?))
}

/// RAMUS_RUNNING, until the agent's `@run_once` tree has ended or it has stopped.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_crowd_result(
    crowd: *mut ramus_crowd,
    agent: ramus_agent,
    result: Option<&mut MaybeUninit<ramus_answer>>,
) -> ramus_status {
    // SAFETY: the header's promise.
    with_crowd(unsafe { crowd.as_ref() }, |inner| {
        given(result, "result")?.write(match inner.crowd.result(agent.into())? {
            Some(Outcome::Success) => RAMUS_SUCCESS,
            Some(Outcome::Failure) => RAMUS_FAILURE,
            None => RAMUS_RUNNING,
        });
        Ok(())
    })
}

/// Whether a hook has answered RAMUS_FAULT for the agent. It is false for one that has been removed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_crowd_is_faulted(
    crowd: *mut ramus_crowd,
    agent: ramus_agent,
    faulted: Option<&mut MaybeUninit<bool>>,
) -> ramus_status {
    // SAFETY: the header's promise.
    with_crowd(unsafe { crowd.as_ref() }, |inner| {
        given(faulted, "faulted")?.write(inner.crowd.is_faulted(agent.into()));
        Ok(())
    })
}

/// All zeros stand for none.
pub fn owner(agent: ramus_agent) -> Option<AgentId> {
    (agent != ramus_agent::default()).then(|| agent.into())
}

/// Reads a key or a parameter of the tree. `key` is its name or, to have its type checked, `target: entity?`.
/// For a `shared` key, `agent` may be all zeros. Text in the value belongs to the crowd. So do the parts of a
/// struct or a list, which last until this function is next called for that crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_crowd_get(
    crowd: *mut ramus_crowd,
    agent: ramus_agent,
    key: *const c_char,
    value: Option<&mut MaybeUninit<ramus_value>>,
) -> ramus_status {
    // SAFETY: the header's promise.
    with_crowd(unsafe { crowd.as_ref() }, |inner| {
        // SAFETY: the header's promise.
        let ((key, expected), result) = (unsafe { typed_key(key) }?, given(value, "value")?);
        let Side { host, lent, .. } = inner.side;
        result.write(lent.found.key(&mut host.texts, (key, expected), inner.crowd.source(owner(agent), key)?)?);
        Ok(())
    })
}

/// Reads `target` or `target: entity?`.
pub unsafe fn typed_key<'a>(key: *const c_char) -> Result<(&'a str, Option<&'a str>)> {
    // SAFETY: the header's promise.
    let key = unsafe { text(key, "key") }?;
    Ok(key.split_once(':').map_or((key, None), |(key, ty)| (key.trim(), Some(ty.trim()))))
}

/// Writes a key or a parameter of the tree. For a `shared` key, `agent` may be all zeros.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_crowd_set(
    crowd: *mut ramus_crowd,
    agent: ramus_agent,
    key: *const c_char,
    value: ramus_value,
) -> ramus_status {
    // SAFETY: the header's promise.
    with_crowd(unsafe { crowd.as_ref() }, |inner| {
        // SAFETY: the header's promise.
        let (key, value) = unsafe { (text(key, "key")?, Borrowed::new(value)) };
        inner.crowd.set_given(owner(agent), key, &value)
    })
}

/// Sends a message without parameters. At the start of the agent's next tick it reaches each `@on` for it, and the
/// running services and tasks that handle it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_crowd_send(
    crowd: *mut ramus_crowd,
    agent: ramus_agent,
    message: *const c_char,
) -> ramus_status {
    // SAFETY: the header's promise.
    unsafe { ramus_crowd_send_with(crowd, agent, message, std::ptr::null(), 0) }
}

/// Sends a message with arguments, in the order of its parameters. Those left off the end take their defaults, but a
/// message that has parameters needs at least one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_crowd_send_with(
    crowd: *mut ramus_crowd,
    agent: ramus_agent,
    message: *const c_char,
    args: *const ramus_value,
    arg_count: usize,
) -> ramus_status {
    // SAFETY: the header's promise.
    with_crowd(unsafe { crowd.as_ref() }, |inner| {
        // SAFETY: the header's promise.
        let (message, args) =
            unsafe { (text(message, "message")?, Borrowed::new(ramus_struct_value(args, arg_count))) };
        inner.crowd.send_given(agent.into(), message, &args, arg_count)
    })
}

/// Finishes a running task with RAMUS_SUCCESS or RAMUS_FAILURE, or completes its abort.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_crowd_finish(
    crowd: *mut ramus_crowd,
    task: ramus_task,
    result: MaybeUninit<ramus_answer>,
) -> ramus_status {
    let mut stale = None;
    // SAFETY: the header's promise.
    let status = with_crowd(unsafe { crowd.as_ref() }, |inner| {
        // SAFETY: the header's promise.
        stale = inner.crowd.finish(task.into(), unsafe { outcome(result) }?).err();
        Ok(())
    });
    stale.as_ref().map_or(status, tell_plainly)
}
