//! The table through which generated code calls the game, and the calls into that code.
//!
//! A hook that panics must not unwind through generated code. Its trampoline catches the panic, copies the
//! state, and swaps in a table that does nothing. The code runs on to its end unheard, and the copy is then put
//! back: the agent has stopped at the panic, and no call pays for a check.
#![allow(unsafe_code)]

use std::any::Any;
use std::cell::Cell;
use std::fmt::{self, Write};
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use super::{BatchView, Context, Data, Message, Out, Queue, Task};
use crate::abi::{self, Entry, NativeEntry, OUT_KEY, RawHook, Signal, input};
use crate::engine::image::{Code, CodeKind};
use crate::engine::interp::{Bytecode, Environment, Machine};
use crate::place::Width;
use crate::schema::{Hook, Lane, LaneNode};
use crate::state::{Blocks, Memory, Read, Sink, Source, tokens};
use crate::trace::Report;
use crate::value::{Base, Type};

/// Connects the externs of a script to a host of type `H`. Generated bindings implement it.
pub trait Bindings<H: ?Sized> {
    /// A hook of the extern with this number in the bindings.
    #[doc(hidden)]
    fn slot(external: u32, hook: Hook) -> Slot<H>;

    #[doc(hidden)]
    fn log(host: &mut H, cx: &Context, line: &str);

    /// Hooks are about to be called with this context, which stays where it is until the last has returned.
    #[doc(hidden)]
    #[inline]
    fn begin(_: &mut H, _: &Context) {}
}

/// One entry of the table, for hosts of type `H`.
pub struct Slot<H: ?Sized>(RawHook, Serve, PhantomData<fn(&mut H)>);

/// [Serves](Queue::serve) a queue with one hook.
type Serve = unsafe fn(&Context, &mut Queue, u8) -> Option<i32>;

impl<H: ?Sized> Slot<H> {
    /// `hook` must capture nothing, so that its trampoline can call it directly.
    #[inline]
    pub fn new<F: Fn(&mut H, Frame) -> i32 + Copy + Send + Sync + 'static>(_hook: F) -> Self {
        const { assert!(size_of::<F>() == 0, "a hook captures nothing") };
        Self(trampoline::<H, F>, serve_through_trampoline, PhantomData)
    }

    /// For the tick of a task, which also gets a loop of its own. If every hook did, LLVM would inline none.
    #[inline]
    pub fn polled<F: Fn(&mut H, Frame) -> i32 + Copy + Send + Sync + 'static>(hook: F) -> Self {
        Self(Self::new(hook).0, serve::<H, F>, PhantomData)
    }

    /// For a hook that is newer than the bindings. It changes nothing.
    pub fn absent() -> Self {
        Self::new(|_, _| abi::status::UNCHANGED)
    }
}

unsafe extern "C" fn trampoline<H: ?Sized, F: Fn(&mut H, Frame) -> i32 + Copy>(
    cx: *const u8,
    data: *const Cell<u8>,
    length: u32,
    detail: u32,
) -> i32 {
    // SAFETY: engines pass the context that they were entered with, and bytes that the verifier found in bounds.
    let (cx, data) = unsafe { (&*cx.cast::<Context>(), Memory(std::slice::from_raw_parts(data, length as usize))) };
    // SAFETY: this function is in the context's table.
    let (host, hook) = unsafe { conjure::<H, F>(cx) };
    let call = AssertUnwindSafe(|| hook(host, Frame { cx, data, detail, at: 0, writer: Writer::NOBODY }));
    catch_unwind(call).unwrap_or_else(|panic| cx.fault(panic))
}

/// # Safety
///
/// The context's table must have a [`Slot<H>`] that was made of an `F`, and no hook may be running.
#[inline(always)]
unsafe fn conjure<'h, H: ?Sized, F>(cx: &Context) -> (&'h mut H, F) {
    // SAFETY: `Table::enter` filled the table for `H` and holds the host's only borrow. `F` has no bytes and is `Copy`.
    unsafe { (&mut **cx.host.cast::<&mut H>(), std::mem::zeroed()) }
}

unsafe fn serve<H: ?Sized, F: Fn(&mut H, Frame) -> i32>(cx: &Context, queue: &mut Queue, number: u8) -> Option<i32> {
    // SAFETY: this function is in the context's table.
    let ((host, hook), detail) = (unsafe { conjure::<H, F>(cx) }, u32::from(number) - abi::hook::FIRST_EXTERN);
    let call = |data: Memory| hook(host, Frame { cx, data, detail, at: 0, writer: Writer::NOBODY });
    catch_unwind(AssertUnwindSafe(|| queue.serve(cx, number, call))).unwrap_or_else(|panic| {
        queue.split_off(cx.slot() + 1, 0);
        Some(cx.fault(panic))
    })
}

fn serve_through_trampoline(cx: &Context, queue: &mut Queue, number: u8) -> Option<i32> {
    let detail = u32::from(number) - abi::hook::FIRST_EXTERN;
    queue.serve(cx, number, |data| Interpreted(cx).call_hook(number.into(), detail, data))
}

extern "C" fn muted(_: *const u8, _: *const Cell<u8>, _: u32, _: u32) -> i32 {
    abi::status::LIVE
}

#[derive(Default)]
pub(crate) struct Table {
    pub(super) live: Vec<RawHook>,
    muted: Vec<RawHook>,
    serves: Vec<Serve>,
}

impl Table {
    /// Lends `run` a context whose hooks call `host`. `binding` gives the bindings' number for each extern of the schema.
    #[inline]
    pub fn enter<T: Bindings<H>, H: ?Sized>(
        &mut self,
        host: &mut H,
        binding: &[u32],
        view: BatchView,
        dt: i64,
        run: impl FnOnce(&Context),
    ) {
        let schema = view.crowd.schema;
        assert!(binding.len() == schema.externs.len());
        let log = Slot::<H>::new(|host, frame| frame.log(|cx, line| T::log(host, cx, line)));
        let trace = Slot::<H>::new(|_, frame| frame.trace());
        let errand = Slot::<H>::new(|_, frame| frame.errand());
        let hooks = schema.hooks.iter().map(|&(external, hook)| T::slot(binding[external as usize], hook));
        self.lend(host, [log, trace, errand].into_iter().chain(hooks), view, |cx| {
            cx.input().set(input::DT, dt as u64);
            // SAFETY: the table has just been filled for `H`, and no hook has run.
            T::begin(unsafe { conjure::<H, ()>(cx) }.0, cx);
            run(cx);
        });
    }

    #[inline]
    pub(super) fn lend<H: ?Sized>(
        &mut self,
        mut host: &mut H,
        slots: impl Iterator<Item = Slot<H>>,
        view: BatchView,
        run: impl FnOnce(&Context),
    ) {
        let schema = view.crowd.schema;
        self.live.clear();
        self.serves.clear();
        for Slot(hook, serve, _) in slots {
            self.live.push(hook);
            self.serves.push(serve);
        }
        assert!(
            self.live.len() == abi::hook::FIRST_EXTERN as usize + schema.hooks.len()
                && view.agents.squad_size == schema.shared.len()
                && view.agents.stride == abi::stride(schema.state.len() as u32) as usize
        );
        self.muted.resize(self.live.len(), muted);
        let host = std::ptr::from_mut::<&mut H>(&mut host).cast();
        run(&Context::new(self, host, view));
    }
}

/// A build of a tree, with the memory in which one thread runs it.
pub(crate) enum Engine<'a> {
    Interpreted(&'a Bytecode, &'a mut Machine),
    Native([NativeEntry; abi::ENTRIES], Memory<'a>),
}

impl<'a> Engine<'a> {
    pub fn new(code: &'a Code, machine: &'a mut Option<Machine>) -> Self {
        let machine = machine.get_or_insert_with(|| code.machine());
        match &code.kind {
            CodeKind::Interpreted(bytecode) => Self::Interpreted(bytecode, machine),
            CodeKind::Native { entries, .. } => Self::Native(*entries, machine.scratch(&code.scratch)),
        }
    }
}

impl Context<'_> {
    /// Runs an entry of code that comes from the image of this context's schema, on the agent that it has turned to.
    #[inline(always)]
    pub(crate) fn run(&self, engine: &mut Engine, entry: Entry) -> i64 {
        match engine {
            Engine::Interpreted(bytecode, machine) => bytecode.run(machine, entry, &Interpreted(self)),
            Engine::Native(entries, scratch) => {
                self.use_scratch(*scratch);
                // SAFETY: that is this code's scratch.
                unsafe { self.enter(entries[entry as usize]) }
            }
        }
    }

    /// # Safety
    ///
    /// The entry and the scratch in use must be of one [`Engine`] for this context's schema.
    #[inline(always)]
    pub(super) unsafe fn enter(&self, entry: NativeEntry) -> i64 {
        // SAFETY: the code is verified to stay within its schema's state, shared block and table. `Table::enter`
        // checked the sizes of all three, and the machine that of the scratch. Cells may be written through.
        unsafe { entry(self.state().0.as_ptr().cast_mut().cast(), std::ptr::from_ref(self).cast()) }
    }

    /// [Serves](Queue::serve) a queue with a hook of the table.
    #[inline]
    pub(super) fn serve(&self, queue: &mut Queue, hook: u8) -> Option<i32> {
        // SAFETY: this is the context that the table was filled for, and only the crowd, never a hook, has a queue.
        unsafe { self.table.serves[usize::from(hook)](self, queue, hook) }
    }

    #[inline]
    pub(crate) fn is_muted(&self) -> bool {
        self.muted.get()
    }

    #[cold]
    fn fault(&self, panic: Box<dyn Any + Send>) -> i32 {
        let mut outbox = self.outbox.borrow_mut();
        outbox.panic.get_or_insert((self.agent().slot(), panic.into()));
        outbox.at_fault = Some((self.state().to_vec(), self.shared().to_vec()));
        self.hooks.set(self.table.muted.as_ptr());
        self.muted.set(true);
        self.sweep.cut_short();
        abi::status::LIVE
    }

    /// Undoes what ran after a panic, and lets the next agent be heard.
    #[cold]
    pub(crate) fn recover(&self) {
        if let Some((state, shared)) = self.outbox.borrow_mut().at_fault.take() {
            self.state().write(0, &state);
            self.crowd.schema.writes_shared.then(|| self.shared().write(0, &shared));
        }
        tokens::give_back((self.crowd.schema, self.crowd.codec), self.state(), self.shared());
        self.state().set_flags(abi::header::FLAGS, crate::abi::flag::FAULTED);
        self.hooks.set(self.table.live.as_ptr());
        self.muted.set(false);
        self.report(|| Report::Fault);
    }
}

/// Private, so that a game cannot call hooks through its context.
struct Interpreted<'c, 'a>(&'c Context<'a>);

impl Environment for Interpreted<'_, '_> {
    #[inline]
    fn state(&self) -> Memory<'_> {
        self.0.state()
    }

    #[inline]
    fn shared(&self) -> Memory<'_> {
        self.0.shared()
    }

    #[inline]
    fn input(&self) -> Memory<'_> {
        self.0.input()
    }

    /// Calls the game as native code does.
    #[inline]
    fn call_hook(&self, hook: u32, detail: u32, data: Memory) -> i32 {
        let cx = self.0;
        let table = if cx.is_muted() { &cx.table.muted } else { &cx.table.live };
        // SAFETY: this is the context that the table was filled for, and `data` is a live slice.
        unsafe { table[hook as usize](std::ptr::from_ref(cx).cast(), data.0.as_ptr(), data.0.len() as u32, detail) }
    }
}

/// Who writes through an `out` parameter: a service's part, or [`Writer::TASK`] plus the offset of a task's frame.
/// It fits a register, and only a trace or a shared key needs it to be looked up.
#[derive(Clone, Copy)]
pub(super) struct Writer(u32);

impl Writer {
    const TASK: u32 = 1 << 31;
    /// Until the start of a frame has been read.
    pub(super) const NOBODY: Self = Self(0);

    #[cold]
    fn part(self, cx: &Context) -> i32 {
        let mut here = |lane: &Lane, leaf: &LaneNode| {
            (lane.status.checked_sub(abi::task::STATUS) == Some(self.0 ^ Self::TASK)).then_some(leaf.part.0)
        };
        cx.crowd.schema.find_leaf(cx.state(), 0, &mut here).unwrap_or(self.0) as i32
    }

    /// Writes one of the agent's keys at once.
    #[inline(always)]
    pub(super) fn write(self, cx: &Context, index: u32, ty: Type, store: impl FnOnce(&mut Sink, u32)) {
        let (schema, blocks) = (cx.crowd.schema, Blocks::new(cx.state(), cx.shared()));
        // Only a forged snapshot can name such a key here, and other threads may be reading it.
        if schema.keys[index as usize].shared && !schema.writes_shared {
            return;
        }
        let changed = blocks.write(
            (schema, cx.crowd.codec),
            (&schema.keys[index as usize], ty),
            Some(move || self.part(cx)),
            store,
        );
        if cx.is_traced() && changed {
            cx.signal(Signal::Write, self.part(cx), index as i32);
        }
    }
}

/// The bytes of one call to the game, read from front to back.
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    pub(super) cx: &'a Context<'a>,
    pub(super) data: Memory<'a>,
    pub(super) detail: u32,
    pub(super) at: u32,
    pub(super) writer: Writer,
}

impl<'a> Frame<'a> {
    #[inline]
    pub fn context(&self) -> &'a Context<'a> {
        self.cx
    }

    #[inline]
    pub(super) fn source(&self) -> Source<'a, Memory<'a>> {
        Source::new(self.data, 0, self.cx.crowd.codec)
    }

    #[inline]
    pub(super) fn sink(&self) -> Sink<'a> {
        Sink::new(self.data, self.cx.crowd.codec)
    }

    /// Reads the start of a task's frame.
    #[inline]
    pub fn task(&mut self) -> Task<'a> {
        let offset = self.data.0.as_ptr().addr().wrapping_sub(self.cx.state().0.as_ptr().addr());
        (self.at, self.writer) = (abi::task::ARGS, Writer(Writer::TASK | offset as u32));
        Task::new(self.cx, self.data.part(0, abi::task::ARGS))
    }

    /// Reads the start of a service's frame, and gives its `dt`.
    #[inline]
    pub fn service(&mut self) -> Duration {
        (self.at, self.writer) = (abi::service::ARGS, Writer(self.data.load(abi::service::PART, Width::I32) as u32));
        Duration::from_nanos(self.data.load(abi::service::DT, Width::I64))
    }

    /// The message that is being offered, if the bindings know it.
    pub fn message(&self) -> Option<Message> {
        let index = self.cx.input().read(input::MESSAGE) as u32;
        self.cx.crowd.messages.iter().position(|&known| known == Some(index)).map(|found| Message::new(found as u32))
    }

    /// The arguments of that message.
    pub fn payload<V: Data>(&self) -> V {
        V::load(self.cx.payload())
    }

    #[inline]
    pub fn arg<V: Data>(&mut self) -> V {
        self.at += V::TYPE.size();
        V::load(self.source().at(self.at - V::TYPE.size()))
    }

    #[inline]
    pub fn out<V: Data>(&mut self) -> Out<'a, V> {
        self.at += OUT_KEY.size();
        Out::new(self.cx, self.writer, self.data.load(self.at - OUT_KEY.size(), OUT_KEY) as u32)
    }

    /// Gives a function's result, which takes the place of its arguments.
    #[inline]
    pub fn give<V: Data>(&self, value: V) -> i32 {
        value.store(&mut self.sink(), 0);
        0
    }

    fn log(self, hand_over: impl FnOnce(&Context, &str)) -> i32 {
        let mut line = std::mem::take(&mut self.cx.outbox.borrow_mut().line);
        line.clear();
        let types = self.cx.crowd.schema.logs[self.detail as usize].iter().copied();
        for (index, (ty, value)) in self.source().each(types).enumerate() {
            line.push_str(if index == 0 { "" } else { " " });
            match ty == Base::Name.plain() {
                // Most are words.
                true => value.codec.with_name(value.scalar(Width::I32), |text| line.push_str(text)),
                false => _ = write!(line, "{}", fmt::from_fn(|f| value.show(ty, f))),
            }
        }
        self.cx.report(|| Report::Log(line.clone()));
        hand_over(self.cx, &line);
        self.cx.outbox.borrow_mut().line = line;
        0
    }

    fn errand(self) -> i32 {
        self.cx.run_errand(abi::Errand::ALL[self.detail as usize], self.data);
        0
    }

    fn trace(self) -> i32 {
        let number = |offset| self.data.load(offset, Width::I32) as i32;
        match Signal::ALL[self.detail as usize] {
            Signal::Start => self.cx.report(|| Report::start(self.data, self.cx.crowd.schema, self.cx.crowd.codec)),
            signal => self.cx.signal(signal, number(0), number(4)),
        }
        0
    }
}
