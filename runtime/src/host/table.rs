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

use super::{Agents, BatchView, Context, Data, Message, Out, Task};
use crate::abi::{self, Entry, NativeEntry, OUT_KEY, RawHook, Signal, input};
use crate::engine::image::{Code, CodeKind};
use crate::engine::interp::{Environment, Machine};
use crate::place::Width;
use crate::schema::{Hook, Lane, LaneNode};
use crate::state::{Blocks, Memory, Read, Sink, Source, tokens};
use crate::trace::Report;
use crate::value::Type;

/// Connects the externs of a script to a host of type `H`. Generated bindings implement it.
pub trait Bindings<H: ?Sized> {
    /// A hook of the extern with this number in the bindings.
    #[doc(hidden)]
    fn slot(external: u32, hook: Hook) -> Slot<H>;

    #[doc(hidden)]
    fn log(host: &mut H, cx: &Context, line: &str);
}

/// One entry of the table, for hosts of type `H`.
pub struct Slot<H: ?Sized>(RawHook, PhantomData<fn(&mut H)>);

impl<H: ?Sized> Slot<H> {
    /// `hook` must capture nothing, so that its trampoline can call it directly.
    #[inline]
    pub fn new<F: Fn(&mut H, Frame) -> i32 + Copy + Send + Sync + 'static>(_hook: F) -> Self {
        const { assert!(size_of::<F>() == 0, "a hook captures nothing") };
        Self(trampoline::<H, F>, PhantomData)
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
    // SAFETY: `Table::enter` filled this table for `H` and holds the host's only borrow, and hooks never nest.
    let host = unsafe { &mut **cx.host.cast::<&mut H>() };
    // SAFETY: `F` has no bytes and is `Copy`, and `Slot::new` was given one.
    let hook: F = unsafe { std::mem::zeroed() };
    let call = AssertUnwindSafe(|| hook(host, Frame { cx, data, detail, at: 0, writer: Writer(0) }));
    catch_unwind(call).unwrap_or_else(|panic| cx.fault(panic))
}

extern "C" fn muted(_: *const u8, _: *const Cell<u8>, _: u32, _: u32) -> i32 {
    abi::status::LIVE
}

#[derive(Default)]
pub(crate) struct Table {
    pub(super) live: Vec<RawHook>,
    muted: Vec<RawHook>,
}

impl Table {
    /// Lends `run` a context whose hooks call `host`. `binding` gives the bindings' number for each extern of the schema.
    #[inline]
    pub fn enter<T: Bindings<H>, H: ?Sized>(
        &mut self,
        mut host: &mut H,
        binding: &[u32],
        view: BatchView,
        run: impl FnOnce(&Context),
    ) {
        let schema = view.crowd.schema;
        assert!(
            binding.len() == schema.externs.len()
                && view.agents.squad_size == schema.shared.len()
                && view.agents.stride >= schema.state.len()
        );
        let log = Slot::<H>::new(|host, frame| frame.log(|cx, line| T::log(host, cx, line)));
        let trace = Slot::<H>::new(|_, frame| frame.trace());
        let errand = Slot::<H>::new(|_, frame| frame.errand());
        self.live.clear();
        let hooks = schema.hooks.iter().map(|&(external, hook)| T::slot(binding[external as usize], hook).0);
        self.live.extend([log.0, trace.0, errand.0].into_iter().chain(hooks));
        self.muted.resize(self.live.len(), muted);
        let host = std::ptr::from_mut::<&mut H>(&mut host).cast();
        run(&Context::new(self, host, view));
    }
}

impl Context<'_> {
    /// Runs an entry of `code`, which must come from the image of this context's schema, on the current agent.
    #[inline]
    pub(crate) fn run(&self, code: &Code, machine: &mut Machine, entry: Entry) -> i64 {
        match &code.kind {
            CodeKind::Interpreted(bytecode) => bytecode.run(machine, entry, &Interpreted(self)),
            CodeKind::Native { entries, .. } => {
                let state = self.state().0;
                self.use_scratch(machine.scratch(&code.scratch));
                // SAFETY: the code is verified to stay within its schema's state, shared block and table. `Table::enter`
                // checked the sizes of all three, and the machine that of the scratch. Cells may be written through.
                unsafe { entries[entry as usize](state.as_ptr().cast_mut().cast(), std::ptr::from_ref(self).cast()) }
            }
        }
    }

    /// Runs a [sweep](abi::sweep) of such code over the agents in `list`, which is in order and counts from the
    /// slot `start`, as `wakes` does. Gives how many it ticked before a hook panicked.
    pub(crate) fn sweep(
        &self,
        (entry, scratch): (NativeEntry, Memory),
        start: usize,
        list: &[u16],
        wakes: &[Cell<i64>],
    ) -> usize {
        let Some(&last) = list.last() else { return 0 };
        let (Agents { blocks, stride, .. }, range) = (self.agents, list.as_ptr_range());
        let blocks = &blocks.0[start * stride..][..wakes.len() * stride];
        assert!(
            usize::from(last) < wakes.len() && stride == abi::stride(self.crowd.schema.state.len() as u32) as usize
        );
        debug_assert!(list.is_sorted());
        self.use_scratch(scratch);
        let [list, end] = [range.start, range.end].map(|address| address as u64);
        let (blocks, wakes) = (blocks.as_ptr() as u64, wakes.as_ptr() as u64);
        let mut words = [list, end, blocks, wakes, start as u64, self.crowd.clock as u64];
        // SAFETY: as for `run`; and every index has a block and a time, at the distances that the code assumes.
        let stopped = unsafe { entry(words.as_mut_ptr().cast(), std::ptr::from_ref(self).cast()) };
        (stopped as u64 - list) as usize / size_of::<u16>()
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

    #[cold]
    fn part(self, cx: &Context) -> i32 {
        let mut here = |lane: &Lane, leaf: &LaneNode| (Self::TASK | lane.status == self.0).then_some(leaf.part.0);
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
            _ = write!(line, "{}{}", if index == 0 { "" } else { " " }, fmt::from_fn(|f| value.show(ty, f)));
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
