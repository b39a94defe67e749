//! The game's callbacks: holding a script against them, and calling them.

use std::cell::Cell;
use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;
use std::time::Duration;

use ramus::{Call, Context, DynamicHost, Hook, Status, Task};
use ramus_runtime::link::{Expected, head, is_extern};
use ramus_runtime::schema::Schema;

use crate::call::{ramus_answer, ramus_answer::*, ramus_call, ramus_context, ramus_hook::*};
use crate::lender::{Lender, Lent, Texts};
use crate::status::{Failure, Result, constant, text, write_c_string};

/// Serves every hook of one extern. `user` is what the function that runs it was given.
pub type ramus_callback =
    Option<unsafe extern "C" fn(user: *mut c_void, call: &mut ramus_call) -> MaybeUninit<ramus_answer>>;

/// One thing that the game offers a script, or expects of it. `ramus build --emit c` writes these for you.
#[repr(C)]
pub struct ramus_binding {
    /// With a callback: `log`; an extern's name; or, to have its types checked, `task MoveTo(goal: entity)`.
    /// Without one: `key target: entity?`, `parameter home: vec3`, `message Arrived`, `message Hit(by: entity)`,
    /// `enum Mood { Calm, Angry }` or `struct Contact { who: entity, threat: float }`.
    pub declaration: *const c_char,
    pub callback: ramus_callback,
    /// Handed to the callback as `call->data`. It may be NULL.
    pub data: *const c_void,
}

pub struct Binding {
    declaration: String,
    target: Target,
}

#[derive(Clone, Copy)]
pub struct Target(ramus_callback, *const c_void);

impl Binding {
    pub unsafe fn read(binding: &ramus_binding) -> Result<Self> {
        // SAFETY: the header's promise.
        let declaration = unsafe { text(binding.declaration, "declaration") }?.into();
        Ok(Self { declaration, target: Target(binding.callback, binding.data) })
    }
}

/// The callback for each extern of a schema, and then that for `log`. Fails with every mismatch.
pub fn link(bindings: &[Binding], schema: &Schema) -> Result<Vec<Target>> {
    let (mut externs, others): (Vec<_>, Vec<_>) = bindings.iter().partition(|binding| is_extern(&binding.declaration));
    externs.retain(|binding| binding.target.0.is_some());
    let declarations = externs.iter().chain(&others).map(|binding| binding.declaration.clone()).collect();
    let linked = Expected { declarations, always_given: None }.link(schema)?;
    let log = externs.iter().find(|binding| head(&binding.declaration) == ("", "log"));
    let log = log.map_or(Target(None, std::ptr::null()), |binding| binding.target);
    Ok(linked.externs.iter().map(|&position| externs[position as usize].target).chain([log]).collect())
}

/// The game, as a crowd calls it.
pub struct Host {
    pub targets: Vec<Target>,
    pub texts: Texts,
    pub user: *mut c_void,
    pub refused: Cell<Option<Failure>>,
    args: Lender,
    message_args: Lender,
    /// Kept for its capacity.
    text: Vec<u8>,
}

impl Host {
    pub fn new(targets: Vec<Target>) -> Self {
        Self {
            targets,
            texts: Texts::default(),
            user: std::ptr::null_mut(),
            refused: Cell::new(None),
            args: Lender::default(),
            message_args: Lender::default(),
            text: Vec::new(),
        }
    }

    fn call(
        &mut self,
        cx: &Context,
        call: Option<&Call>,
        task: Option<&Task>,
        dt: Duration,
        text: &str,
    ) -> Option<Status> {
        let Target(callback, data) = self.targets[call.map_or(self.targets.len() - 1, Call::index)];
        let callback = callback?;
        write_c_string(&mut self.text, text);
        let sources = || call.into_iter().flat_map(Call::sources).map(|(_, ty, source)| (ty, source));
        let args = self.args.lend(&mut self.texts, sources);
        let sources = || call.into_iter().flat_map(Call::message_sources).map(|(_, ty, source)| (ty, source));
        let message_args = self.message_args.lend(&mut self.texts, sources);
        let mut given = ramus_call {
            hook: match call.map(Call::hook) {
                Some(Hook::Start) => RAMUS_HOOK_START,
                Some(Hook::Tick) => RAMUS_HOOK_TICK,
                Some(Hook::Abort) => RAMUS_HOOK_ABORT,
                Some(Hook::Message) => RAMUS_HOOK_MESSAGE,
                Some(Hook::Enter) => RAMUS_HOOK_ENTER,
                Some(Hook::Exit) => RAMUS_HOOK_EXIT,
                _ => RAMUS_HOOK_CALL,
            },
            agent: cx.agent().into(),
            entity: cx.entity().0,
            now: cx.now().as_nanos() as i64,
            dt: dt.as_nanos() as i64,
            task: task.map(|task| task.handle().into()).unwrap_or_default(),
            aborting: task.is_some_and(Task::aborting),
            state: task.map_or(0, Task::state),
            text: self.text.as_ptr().cast(),
            args: args.values,
            arg_count: args.count,
            data,
            context: &ramus_context { cx, call, refused: &self.refused },
            message_args: message_args.values,
            message_arg_count: message_args.count,
        };
        // SAFETY: the header's promise.
        let answer = unsafe { callback(self.user, &mut given) };
        task?.set_state(given.state);
        let answers = [RAMUS_UNCHANGED, RAMUS_SUCCESS, RAMUS_FAILURE, RAMUS_RUNNING, RAMUS_WAITING];
        // SAFETY: the same.
        match unsafe { constant(answer, &answers, "its answer") } {
            Ok(RAMUS_UNCHANGED) => None,
            Ok(RAMUS_SUCCESS) => Some(Status::Success),
            Ok(RAMUS_FAILURE) => Some(Status::Failure),
            Ok(RAMUS_RUNNING) => Some(Status::Running),
            Ok(RAMUS_WAITING) => Some(Status::Waiting),
            Err(Failure(status, problem)) => {
                self.refused
                    .get_mut()
                    .get_or_insert(Failure(status, format!("`{}` has failed: {problem}", call?.name())));
                Some(Status::Failure)
            }
        }
    }
}

impl DynamicHost for Host {
    fn task(&mut self, call: &Call, task: &Task) -> Status {
        self.call(call, Some(call), Some(task), call.dt(), "").unwrap_or_else(|| ().task(call, task))
    }

    fn message(&mut self, call: &Call, task: &Task, message: &str) -> Option<Status> {
        self.call(call, Some(call), Some(task), call.dt(), message)
    }

    fn service(&mut self, call: &Call, dt: Duration) {
        self.call(call, Some(call), None, dt, "");
    }

    fn function(&mut self, call: &Call) {
        self.call(call, Some(call), None, call.dt(), "");
    }

    fn log(&mut self, cx: &Context, line: &str) {
        self.call(cx, None, None, cx.dt(), line);
    }
}

/// What the library keeps beside a crowd.
pub struct Side {
    pub host: Host,
    pub bindings: Vec<Binding>,
    pub lent: Lent,
}

/// The game, as a population calls it: each crowd has callbacks of its own.
pub struct Hosts<'a>(pub &'a mut [Side]);

impl Hosts<'_> {
    fn of(&mut self, cx: &Context) -> &mut Host {
        &mut self.0[cx.agent().crowd()].host
    }
}

impl DynamicHost for Hosts<'_> {
    fn task(&mut self, call: &Call, task: &Task) -> Status {
        self.of(call).task(call, task)
    }

    fn message(&mut self, call: &Call, task: &Task, message: &str) -> Option<Status> {
        self.of(call).message(call, task, message)
    }

    fn service(&mut self, call: &Call, dt: Duration) {
        self.of(call).service(call, dt);
    }

    fn function(&mut self, call: &Call) {
        self.of(call).function(call);
    }

    fn log(&mut self, cx: &Context, line: &str) {
        self.of(cx).log(cx, line);
    }
}
