//! What a callback is given, and what it can do with that.

pub mod frame;

use std::cell::Cell;
use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;

use ramus::{Call, Context, Hook, Outcome, Status};

use self::frame::Direct;
use self::ramus_answer::*;
use crate::borrowed::Borrowed;
use crate::status::ramus_status::*;
use crate::status::{Failure, Result, constant, given, guard, ramus_status, text};
use crate::value::{ramus_agent, ramus_duration, ramus_entity, ramus_struct_value, ramus_task, ramus_value};

/// What a task's callback answers. From an abort, RAMUS_RUNNING and RAMUS_WAITING mean that it takes time.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum ramus_answer {
    /// A message leaves the task as it is, an abort is complete, and after a start or a tick the task waits. It is
    /// also the answer for all that is no task.
    RAMUS_UNCHANGED = 0,
    RAMUS_SUCCESS = 1,
    RAMUS_FAILURE = 2,
    /// The task goes on, and wants a tick in every frame.
    RAMUS_RUNNING = 3,
    /// The task goes on without ticks. It costs nothing until the game finishes it through its handle.
    RAMUS_WAITING = 4,
    /// From any hook, as when it has caught an exception: the agent stops at once, gives back its tokens, and can only be
    /// inspected or removed. The others go on, and the function that ran the hook then returns RAMUS_ERROR_FAULTED.
    RAMUS_FAULT = 5,
}

/// Faults the running agent if its hook asks for that. The runtime treats this as it does a panic in a hook in Rust.
#[inline(always)]
pub unsafe fn heed_fault(answer: MaybeUninit<ramus_answer>) {
    #[cold]
    fn fault() -> ! {
        std::panic::resume_unwind(Box::new(Failure(RAMUS_ERROR_FAULTED, "a hook has answered RAMUS_FAULT".into())))
    }
    // SAFETY: an answer is an `int` that has been given a value.
    if unsafe { answer.as_ptr().cast::<i32>().read() } == RAMUS_FAULT as i32 {
        fault();
    }
}

/// Why the game is being called.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum ramus_hook {
    /// A task starts.
    RAMUS_HOOK_START = 0,
    /// A task or a service ticks.
    RAMUS_HOOK_TICK = 1,
    /// A task is aborted.
    RAMUS_HOOK_ABORT = 2,
    /// A task is offered a message.
    RAMUS_HOOK_MESSAGE = 3,
    /// A service starts.
    RAMUS_HOOK_ENTER = 4,
    /// A service stops.
    RAMUS_HOOK_EXIT = 5,
    /// A function is called, or a line is logged.
    RAMUS_HOOK_CALL = 6,
}

impl ramus_hook {
    pub fn of(hook: Hook) -> Self {
        match hook {
            Hook::Start => Self::RAMUS_HOOK_START,
            Hook::Tick => Self::RAMUS_HOOK_TICK,
            Hook::Abort => Self::RAMUS_HOOK_ABORT,
            Hook::Message => Self::RAMUS_HOOK_MESSAGE,
            Hook::Enter => Self::RAMUS_HOOK_ENTER,
            Hook::Exit => Self::RAMUS_HOOK_EXIT,
            _ => Self::RAMUS_HOOK_CALL,
        }
    }
}

/// The library's own side of a call.
pub struct ramus_context {
    cx: *const Context<'static>,
    origin: Origin,
    refused: *const Refused,
}

pub enum Origin {
    Log,
    Call(*const Call<'static>),
    Direct(*const Direct),
}

impl ramus_context {
    /// All three must last for as long as the game can reach it.
    pub fn new(cx: &Context, origin: Origin, refused: &Refused) -> Self {
        Self { cx: std::ptr::from_ref(cx).cast(), origin, refused }
    }

    #[inline]
    pub fn cx(&self) -> &Context<'_> {
        // SAFETY: as `new` asks.
        unsafe { &*self.cx }
    }

    #[inline]
    pub fn refused(&self) -> &Refused {
        // SAFETY: as `new` asks.
        unsafe { &*self.refused }
    }
}

/// One call to the game. It and all that it points to last until the callback returns. Only the library makes one,
/// so later releases may add members at its end.
#[repr(C)]
pub struct ramus_call<'a> {
    pub hook: ramus_hook,
    pub agent: ramus_agent,
    /// The script's `self`.
    pub entity: ramus_entity,
    /// The agent's clock.
    pub now: ramus_duration,
    /// The length of this tick; for a service, how long it has run since its last.
    pub dt: ramus_duration,
    /// For a task: the handle with which the game can finish this run.
    pub task: ramus_task,
    /// For a task: whether it has been aborted and is winding down.
    pub aborting: bool,
    /// For a task: 64 bits that the callback may change. They start as zero for each run, and are saved in snapshots.
    pub state: u64,
    /// The message that is offered or the line that is logged; otherwise empty.
    pub text: *const c_char,
    /// One for each parameter. An `out` parameter gives its key's value.
    pub args: *const ramus_value,
    pub arg_count: usize,
    /// That of the callback's binding.
    pub data: *const c_void,
    pub context: &'a ramus_context,
    /// One for each parameter of the message that is offered; otherwise none.
    pub message_args: *const ramus_value,
    pub message_arg_count: usize,
}

/// The first answer or value of a tick that made no sense.
#[derive(Default)]
pub struct Refused(Cell<Option<Failure>>);

impl Refused {
    #[cold]
    pub fn note(&self, failure: Failure) {
        self.0.set(self.take().or(Some(failure)));
    }

    pub fn take(&self) -> Option<Failure> {
        self.0.take()
    }

    /// What the answer of the task `name` means. One that is refused is a failure.
    pub unsafe fn status(&self, answer: MaybeUninit<ramus_answer>, name: &str) -> Option<Status> {
        let answers = [RAMUS_UNCHANGED, RAMUS_SUCCESS, RAMUS_FAILURE, RAMUS_RUNNING, RAMUS_WAITING];
        // SAFETY: the header's promise.
        match unsafe { constant(answer, &answers, "its answer") } {
            Ok(RAMUS_UNCHANGED | RAMUS_FAULT) => None,
            Ok(RAMUS_SUCCESS) => Some(Status::Success),
            Ok(RAMUS_FAILURE) => Some(Status::Failure),
            Ok(RAMUS_RUNNING) => Some(Status::Running),
            Ok(RAMUS_WAITING) => Some(Status::Waiting),
            Err(Failure(status, problem)) => {
                self.note(Failure(status, format!("`{name}` has failed: {problem}")));
                Some(Status::Failure)
            }
        }
    }
}

pub unsafe fn outcome(result: MaybeUninit<ramus_answer>) -> Result<Outcome> {
    // SAFETY: the header's promise.
    let result = unsafe { constant(result, &[RAMUS_SUCCESS, RAMUS_FAILURE], "`result`") }?;
    Ok(if matches!(result, RAMUS_SUCCESS) { Outcome::Success } else { Outcome::Failure })
}

fn with_context(call: Option<&ramus_call>, work: impl FnOnce(&Context) -> Result) -> ramus_status {
    guard(|| work(given(call, "call")?.context.cx()))
}

/// A value that is refused also fails the tick, since a generated header has nobody to tell.
fn with_extern(call: Option<&ramus_call>, work: impl FnOnce(&Call) -> Result) -> ramus_status {
    guard(|| {
        let context = given(call, "call")?.context;
        let log = || Failure(RAMUS_ERROR_WRONG_TYPE, "a logged line has no result and no parameters".into());
        let done = match context.origin {
            Origin::Log => Err(log()),
            // SAFETY: it lasts as long as the context.
            Origin::Call(call) => work(unsafe { &*call }),
            // SAFETY: so does this.
            Origin::Direct(direct) => work(&unsafe { &*direct }.as_call()),
        };
        done.inspect_err(|failure| context.refused().note(failure.clone()))
    })
}

/// Gives a function's result. Without this it is zero, false or `none`. A value that is refused also fails the tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_call_give(call: Option<&ramus_call>, value: ramus_value) -> ramus_status {
    // SAFETY: the header's promise.
    with_extern(call, |call| call.give_at_once(&unsafe { Borrowed::new(value) }))
}

/// Writes the key of the `out` parameter at `index` at once. A value that is refused also fails the tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_call_write(call: Option<&ramus_call>, index: usize, value: ramus_value) -> ramus_status {
    with_extern(call, |call| {
        let missing = || Failure(RAMUS_ERROR_RANGE, format!("`{}` has no parameter at {index}", call.name()));
        let param = call.declared().params.get(index).ok_or_else(missing)?;
        // SAFETY: the header's promise.
        call.set_out_given(&param.name, &unsafe { Borrowed::new(value) })
    })
}

/// Sets a key of any agent of this crowd, or of its population, when the tick ends. This request and those that follow
/// here are dropped if their agent or task is gone by then.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_call_set(
    call: Option<&ramus_call>,
    agent: ramus_agent,
    key: *const c_char,
    value: ramus_value,
) -> ramus_status {
    // SAFETY: the header's promise.
    with_context(call, |cx| unsafe { cx.set_given(agent.into(), text(key, "key")?, &Borrowed::new(value)) })
}

/// Sends a message when the tick ends.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_call_send(
    call: Option<&ramus_call>,
    agent: ramus_agent,
    message: *const c_char,
) -> ramus_status {
    // SAFETY: the header's promise.
    unsafe { ramus_call_send_with(call, agent, message, std::ptr::null(), 0) }
}

/// Sends a message when the tick ends, with arguments as for ramus_crowd_send_with.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_call_send_with(
    call: Option<&ramus_call>,
    agent: ramus_agent,
    message: *const c_char,
    args: *const ramus_value,
    arg_count: usize,
) -> ramus_status {
    with_context(call, |cx| {
        // SAFETY: the header's promise.
        let (message, args) =
            unsafe { (text(message, "message")?, Borrowed::new(ramus_struct_value(args, arg_count))) };
        cx.send_given(agent.into(), message, &args, arg_count)
    })
}

/// Finishes a task with RAMUS_SUCCESS or RAMUS_FAILURE when the tick ends.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_call_finish(
    call: Option<&ramus_call>,
    task: ramus_task,
    result: MaybeUninit<ramus_answer>,
) -> ramus_status {
    // SAFETY: the header's promise.
    with_context(call, |cx| unsafe { outcome(result) }.map(|outcome| cx.finish(task.into(), outcome)))
}

/// Begins to stop an agent when the tick ends.
#[unsafe(no_mangle)]
pub extern "C" fn ramus_call_stop(call: Option<&ramus_call>, agent: ramus_agent) -> ramus_status {
    guard(|| given(call, "call").map(|call| call.context.cx().stop(agent.into())))
}

/// Begins to restart an agent when the tick ends, as ramus_crowd_restart does.
#[unsafe(no_mangle)]
pub extern "C" fn ramus_call_restart(call: Option<&ramus_call>, agent: ramus_agent, reset: bool) -> ramus_status {
    guard(|| given(call, "call").map(|call| call.context.cx().restart(agent.into(), reset)))
}

/// Removes an agent when the tick ends. It may be the call's own.
#[unsafe(no_mangle)]
pub extern "C" fn ramus_call_remove(call: Option<&ramus_call>, agent: ramus_agent) -> ramus_status {
    guard(|| given(call, "call").map(|call| call.context.cx().remove(agent.into())))
}
