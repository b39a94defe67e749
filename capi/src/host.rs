//! Calling the game: through a direct hook if there is one, and otherwise through the extern's callback.

use std::ffi::c_void;
use std::rc::Rc;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use ramus::{Call, Context, DynamicHost, Hook, Status, Task};
use ramus_runtime::crowd::Batch;
use ramus_runtime::host::{Bindings, Dynamic, Frame, Slot};
use ramus_runtime::schema::Schema;
use ramus_runtime::state::Memory;

use crate::binding::{Offer, Target};
use crate::call::frame::Direct;
use crate::call::{Origin, Refused, heed_fault, ramus_call, ramus_context, ramus_hook};
use crate::direct::Directs;
use crate::known::Keys;
use crate::lender::{Lender, Lent, Texts};
use crate::status::{Result, caught, write_c_string};

/// The game, as one thread calls it for one crowd.
pub struct Host {
    pub offer: Offer,
    /// The schema that `targets` and `directs` are for. A reload calls the game for the old one and then for the new,
    /// so it is each context that says which.
    linked: *const Schema,
    targets: Vec<Target>,
    directs: Directs,
    pub texts: Texts,
    pub user: *mut c_void,
    pub refused: Rc<Refused>,
    args: Lender,
    message_args: Lender,
    /// Kept for its capacity.
    text: Vec<u8>,
}

impl Host {
    pub fn new(offer: Offer) -> Self {
        Self {
            offer,
            linked: std::ptr::null(),
            targets: Vec::new(),
            directs: Directs::default(),
            texts: Texts::default(),
            user: std::ptr::null_mut(),
            refused: Rc::default(),
            args: Lender::default(),
            message_args: Lender::default(),
            text: Vec::new(),
        }
    }

    /// Gives one entry for each hook of the context's schema.
    fn begin(&mut self, cx: &Context) -> *mut Direct {
        let schema = cx.whereabouts().schema;
        if !std::ptr::eq(self.linked, schema) {
            let Ok(targets) = self.offer.link(schema) else { unreachable!("a crowd takes only a script that fits") };
            self.directs = Directs::new(&self.offer.direct, schema, &targets);
            (self.targets, self.linked) = (targets, schema);
        }
        self.directs.begin(cx, self.user, &self.refused)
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
        (!text.is_empty()).then(|| write_c_string(&mut self.text, text));
        let sources = || call.into_iter().flat_map(Call::sources).map(|(_, ty, source)| (ty, source));
        let args = self.args.lend(&mut self.texts, sources);
        let sources = || call.into_iter().flat_map(Call::message_sources).map(|(_, ty, source)| (ty, source));
        let message_args = self.message_args.lend(&mut self.texts, sources);
        let mut given = ramus_call {
            hook: ramus_hook::of(call.map_or(Hook::Call, Call::hook)),
            agent: cx.agent().into(),
            entity: cx.entity().0,
            now: cx.now().as_nanos() as i64,
            dt: dt.as_nanos() as i64,
            task: task.map(|task| task.handle().into()).unwrap_or_default(),
            aborting: task.is_some_and(Task::aborting),
            state: task.map_or(0, Task::state),
            text: if text.is_empty() { c"".as_ptr() } else { self.text.as_ptr().cast() },
            args: args.values,
            arg_count: args.count,
            data,
            context: &ramus_context::new(
                cx,
                call.map_or(Origin::Log, |call| Origin::Call(std::ptr::from_ref(call).cast())),
                &self.refused,
            ),
            message_args: message_args.values,
            message_arg_count: message_args.count,
        };
        // SAFETY: the header's promise.
        let answer = unsafe { callback(self.user, &mut given) };
        // SAFETY: the same.
        unsafe { heed_fault(answer) };
        task?.set_state(given.state);
        // SAFETY: the same.
        unsafe { self.refused.status(answer, call?.name()) }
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

/// The batches of one crowd in one tick. Any number of threads may use it at once, until the scheduler returns.
#[derive(Default)]
pub struct ramus_batches {
    /// They are kept between ticks, so that none allocates and the text that they have lent stays.
    pub seats: Vec<Mutex<Seat>>,
    pub count: usize,
}

#[repr(align(128))]
pub struct Seat {
    pub host: Host,
    /// Only while the scheduler runs.
    pub batch: Option<Batch<'static, Dynamic>>,
}

impl ramus_batches {
    pub fn hosts(&mut self) -> impl Iterator<Item = &mut Host> {
        self.seats.iter_mut().map(|seat| &mut seat.get_mut().unwrap_or_else(PoisonError::into_inner).host)
    }
}

/// What the library keeps beside a crowd.
pub struct Side {
    pub host: Host,
    pub batches: ramus_batches,
    pub keys: Keys,
    pub lent: Lent,
}

impl Side {
    pub fn new(offer: Offer) -> Self {
        Self { host: Host::new(offer), batches: ramus_batches::default(), keys: Keys::default(), lent: Lent::default() }
    }

    /// Forgets all that depends on the schema or the offer, one of which may be about to change.
    pub fn unlink(&mut self) {
        self.keys.unlink();
        self.host.linked = std::ptr::null();
        for host in self.batches.hosts() {
            host.offer = self.host.offer.clone();
            host.linked = std::ptr::null();
        }
    }
}

/// The game, as a lone crowd, a population or a batch calls it.
pub struct Game<'a> {
    /// One for each crowd; or none, for a batch.
    pub sides: &'a mut [Side],
    /// Those of the crowd that is running.
    host: *mut Host,
    directs: *mut Direct,
}

impl<'a> Game<'a> {
    /// Runs something that calls the game.
    pub fn play<T>(sides: &'a mut [Side], user: *mut c_void, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        sides.iter_mut().for_each(|side| side.host.user = user);
        let mut game = Self { sides, host: std::ptr::null_mut(), directs: std::ptr::null_mut() };
        let done = caught(|| work(&mut game));
        // Each is taken, so that none is left for the next call.
        game.sides.iter().fold(None, |first, side| first.or(side.host.refused.take())).map_or(done, Err)
    }

    pub fn of_batch(host: &'a mut Host) -> Self {
        Self { sides: &mut [], host, directs: std::ptr::null_mut() }
    }

    #[inline(always)]
    fn serve(&mut self, frame: Frame, hook: Hook) -> i32 {
        // SAFETY: `begin` has made an entry for each hook of this frame's schema, and pointed it at its context.
        let answer = unsafe { Direct::call(self.directs.add(frame.parts().1 as usize), frame, hook) };
        answer.unwrap_or_else(|| {
            let (data, detail) = frame.parts();
            self.call_back(frame.context(), data, detail)
        })
    }

    /// It takes the frame in parts, which stay in registers on the way to a direct hook.
    #[cold]
    #[inline(never)]
    fn call_back(&mut self, cx: &Context, data: Memory, detail: u32) -> i32 {
        let frame = Frame::from_parts(cx, data, detail);
        frame.dispatch(self.host(), frame.hook())
    }

    fn host(&mut self) -> &mut Host {
        // SAFETY: `begin` or `of_batch` took it from a borrow that this holds.
        unsafe { &mut *self.host }
    }
}

impl<'a> Bindings<Game<'a>> for Dynamic {
    fn slot(_: u32, hook: Hook) -> Slot<Game<'a>> {
        match hook {
            Hook::Tick => Slot::polled(|game: &mut Game, frame| game.serve(frame, Hook::Tick)),
            Hook::Start => Slot::new(|game: &mut Game, frame| game.serve(frame, Hook::Start)),
            Hook::Abort => Slot::new(|game: &mut Game, frame| game.serve(frame, Hook::Abort)),
            Hook::Call => Slot::new(|game: &mut Game, frame| game.serve(frame, Hook::Call)),
            _ => Slot::new(|game: &mut Game, frame| game.serve(frame, frame.hook())),
        }
    }

    fn log(game: &mut Game, cx: &Context, line: &str) {
        game.host().log(cx, line);
    }

    fn begin(game: &mut Game, cx: &Context) {
        match &mut *game.sides {
            [] => {}
            [side] => game.host = &raw mut side.host,
            sides => game.host = &raw mut sides[cx.agent().crowd()].host,
        }
        game.directs = game.host().begin(cx);
    }
}
