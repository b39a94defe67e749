//! Hosts that learn of externs by name, with dynamic values: tools, and other languages.

use std::cell::Cell;
use std::time::Duration;

use super::table::Writer;
use super::{Bindings, Command, Context, Frame, Given, Named, Slot, Task};
use crate::abi::{OUT_KEY, input, status};
use crate::error::{Error, ErrorKind};
use crate::ids::AgentId;
use crate::outcome::Status;
use crate::schema::{Extern, ExternKind, Hook, Param};
use crate::state::{Memory, Read, Source};
use crate::value::{Type, Value};

/// Marks a [`Crowd`](crate::crowd::Crowd) that has no bindings, and is ticked with a [`DynamicHost`].
pub enum Dynamic {}

/// A host that serves any script. Every method has a default that does nothing.
pub trait DynamicHost {
    /// A task starts, ticks or is aborted. By default it waits until it is finished or aborted.
    fn task(&mut self, call: &Call, _task: &Task) -> Status {
        if call.hook() == Hook::Abort { Status::Failure } else { Status::Waiting }
    }

    /// A running task is offered a message, whose arguments [`Call::message_args`] gives. `None` leaves the task as it is.
    fn message(&mut self, _call: &Call, _task: &Task, _message: &str) -> Option<Status> {
        None
    }

    /// A service starts, ticks or stops. In a tick, `dt` is how long it has run since its last.
    fn service(&mut self, _call: &Call, _dt: Duration) {}

    /// A function is called. Unless it [gives](Call::give) a result, that is zero, `false` or `none`.
    fn function(&mut self, _call: &Call) {}

    /// The script logged a line.
    fn log(&mut self, _cx: &Context, _line: &str) {}
}

impl DynamicHost for () {}

/// One call to an extern. It dereferences to the agent's [`Context`].
pub struct Call<'a> {
    frame: Frame<'a>,
    declared: &'a Extern,
    hook: Hook,
    result: Cell<Option<Value>>,
    /// Whether a result has already taken the place of the arguments.
    has_given: Cell<bool>,
}

impl<H: DynamicHost + ?Sized> Bindings<H> for Dynamic {
    fn slot(_: u32, hook: Hook) -> Slot<H> {
        match hook {
            Hook::Tick => Slot::polled(|host: &mut H, frame| frame.dispatch(host, Hook::Tick)),
            Hook::Start => Slot::new(|host: &mut H, frame| frame.dispatch(host, Hook::Start)),
            _ => Slot::new(|host: &mut H, frame| frame.dispatch(host, frame.hook())),
        }
    }

    fn log(host: &mut H, cx: &Context, line: &str) {
        host.log(cx, line);
    }
}

/// For hosts that learn of the schema as the game runs.
#[doc(hidden)]
impl<'a> Frame<'a> {
    /// A frame again, from its [`parts`](Self::parts).
    #[inline]
    pub fn from_parts(cx: &'a Context<'a>, data: Memory<'a>, detail: u32) -> Self {
        Self { cx, data, detail, at: 0, writer: Writer::NOBODY }
    }

    /// Its bytes, and its hook's place in the schema.
    #[inline]
    pub fn parts(&self) -> (Memory<'a>, u32) {
        (self.data, self.detail)
    }

    /// Goes on to the argument at an offset.
    #[inline]
    pub fn at(self, at: u32) -> Self {
        Self { at, ..self }
    }

    #[inline]
    pub fn hook(&self) -> Hook {
        self.cx.crowd.schema.hooks[self.detail as usize].1
    }

    #[inline]
    fn declared(&self) -> &'a Extern {
        let schema = self.cx.crowd.schema;
        &schema.externs[schema.hooks[self.detail as usize].0 as usize]
    }

    /// The call, once the start of the frame has been read.
    #[inline]
    pub fn call(self, hook: Hook) -> Call<'a> {
        Call { frame: self, declared: self.declared(), hook, result: Cell::new(None), has_given: Cell::new(false) }
    }

    /// Calls the host's method for this frame's hook.
    #[inline(always)]
    pub fn dispatch<H: DynamicHost + ?Sized>(mut self, host: &mut H, hook: Hook) -> i32 {
        match hook {
            Hook::Message => {
                let (task, message) = (self.task(), self.cx.input().read(input::MESSAGE));
                let answer = host.message(&self.call(hook), &task, &self.cx.crowd.schema.messages[message as usize]);
                return answer.map_or(status::UNCHANGED, |status| status as i32);
            }
            Hook::Call => {
                let call = self.call(hook);
                host.function(&call);
                match (call.declared.result, call.result.take()) {
                    (Some(ty), Some(value)) => self.sink().value(0, ty, &value),
                    _ if call.has_given.get() => {}
                    (Some(ty), None) => self.data.part(0, ty.size()).0.iter().for_each(|byte| byte.set(0)),
                    (None, _) => {}
                }
            }
            _ if self.declared().kind == ExternKind::Task => {
                let task = self.task();
                return host.task(&self.call(hook), &task) as i32;
            }
            _ => {
                let dt = self.service();
                host.service(&self.call(hook), dt);
            }
        }
        0
    }
}

impl<'a> Call<'a> {
    /// The extern's name.
    #[inline]
    pub fn name(&self) -> &'a str {
        &self.declared.name
    }

    /// Which of its hooks this is.
    #[inline]
    pub fn hook(&self) -> Hook {
        self.hook
    }

    /// Each parameter with the offset of its argument.
    #[inline]
    fn params(&self) -> impl Iterator<Item = (&'a Param, u32)> {
        self.declared.params.iter().scan(self.frame.at, |at, param| {
            *at += param.size();
            Some((param, *at - param.size()))
        })
    }

    /// The parameters' names and values, in order. An `out` parameter gives its key's value.
    pub fn args(&self) -> impl Iterator<Item = (&'a str, Value)> {
        self.sources().map(|(name, ty, source)| (name, source.value(ty)))
    }

    /// As [`args`](Self::args), where they lie.
    #[doc(hidden)]
    pub fn sources(&self) -> impl Iterator<Item = (&'a str, Type, Source<'a, Memory<'a>>)> {
        self.params().map(|(param, at)| (&*param.name, param.ty, self.source(param, at)))
    }

    #[inline]
    fn source(&self, param: &Param, at: u32) -> Source<'a, Memory<'a>> {
        let frame = &self.frame;
        if param.out { frame.cx.key(frame.data.load(at, OUT_KEY) as u32) } else { frame.source().at(at) }
    }

    /// The value of one parameter.
    #[inline]
    pub fn arg(&self, name: &str) -> Option<Value> {
        let (param, at) = self.params().find(|(param, _)| param.name == name)?;
        Some(self.source(param, at).value(param.ty))
    }

    /// The names and values of the arguments of the message that is being offered, in order. Other hooks have none.
    pub fn message_args(&self) -> impl Iterator<Item = (&'a str, Value)> {
        self.message_sources().map(|(name, ty, source)| (name, source.value(ty)))
    }

    /// As [`message_args`](Self::message_args), where they lie.
    #[doc(hidden)]
    pub fn message_sources(&self) -> impl Iterator<Item = (&'a str, Type, Source<'a, &'a [u8]>)> {
        let cx = self.frame.cx;
        let offered = (self.hook == Hook::Message).then(|| cx.input().read(input::MESSAGE) as usize);
        offered.and_then(|message| cx.crowd.schema.payloads[message]).into_iter().flat_map(move |ty| {
            let payload = cx.payload();
            payload.parts(ty.base).1.map(move |(name, (ty, offset))| (name, ty, payload.at(offset)))
        })
    }

    /// Writes the key of an `out` parameter at once.
    pub fn set_out(&self, name: &str, value: &Value) -> Result<(), Error> {
        self.set_out_given(name, value)
    }

    #[doc(hidden)]
    pub fn set_out_given<G: Given>(&self, name: &str, value: &G) -> Result<(), G::Error> {
        let unknown =
            || Error::new(ErrorKind::UnknownName, format!("`{}` has no `out` parameter `{name}`", self.name()));
        let (param, at) = self.params().find(|(param, _)| param.out && param.name == name).ok_or_else(unknown)?;
        value.check(name, param.ty, self.crowd.codec)?;
        self.frame.writer.write(self, self.frame.data.load(at, OUT_KEY) as u32, param.ty, |sink, offset| {
            value.store(sink, offset, param.ty)
        });
        Ok(())
    }

    /// Gives a function's result.
    pub fn give(&self, value: &Value) -> Result<(), Error> {
        self.check_result(value)?;
        self.result.set(Some(value.clone()));
        Ok(())
    }

    /// As [`give`](Self::give), for a host that is done with the arguments.
    #[doc(hidden)]
    pub fn give_at_once<G: Given>(&self, value: &G) -> Result<(), G::Error> {
        value.store(&mut self.frame.sink(), 0, self.check_result(value)?);
        self.has_given.set(true);
        Ok(())
    }

    fn check_result<G: Given>(&self, value: &G) -> Result<Type, G::Error> {
        let nothing = || Error::new(ErrorKind::WrongType, format!("`{}` returns nothing", self.name()));
        let ty = self.declared.result.ok_or_else(nothing)?;
        value.check(self.name(), ty, self.crowd.codec).map(|()| ty)
    }

    #[doc(hidden)]
    pub fn declared(&self) -> &'a Extern {
        self.declared
    }

    /// The extern's place in the schema.
    #[doc(hidden)]
    #[inline]
    pub fn index(&self) -> usize {
        self.crowd.schema.hooks[self.frame.detail as usize].0 as usize
    }
}

impl<'a> std::ops::Deref for Call<'a> {
    type Target = Context<'a>;

    #[inline]
    fn deref(&self) -> &Context<'a> {
        self.frame.cx
    }
}

impl Context<'_> {
    /// The value that a key of this agent has now, by name.
    pub fn get_by_name(&self, key: &str) -> Result<Value, Error> {
        let index = self.crowd.schema.find_key(key)?;
        Ok(self.key(index).value(self.crowd.schema.keys[index as usize].ty))
    }

    /// As [`set`](Self::set), by name.
    pub fn set_by_name(&self, agent: AgentId, key: &str, value: &Value) -> Result<(), Error> {
        self.set_given(agent, key, value)
    }

    #[doc(hidden)]
    pub fn set_given<G: Given>(&self, agent: AgentId, key: &str, value: &G) -> Result<(), G::Error> {
        let crowd = self.crowd.of(agent);
        let index = crowd.schema.find_key(key)?;
        let ty = crowd.schema.keys[index as usize].ty;
        value.check(key, ty, crowd.codec)?;
        self.ask_to_set(agent, index, ty, |sink, offset| value.store(sink, offset, ty));
        Ok(())
    }

    /// As [`send`](Self::send), by name.
    pub fn send_by_name(&self, agent: AgentId, message: &str) -> Result<(), Error> {
        self.send_with(agent, message, &[])
    }

    /// As [`send_by_name`](Self::send_by_name), with arguments by name.
    pub fn send_with(&self, agent: AgentId, message: &str, args: &[(&str, Value)]) -> Result<(), Error> {
        self.send_given(agent, message, &Named(args), args.len())
    }

    #[doc(hidden)]
    pub fn send_given<G: Given>(&self, agent: AgentId, message: &str, args: &G, count: usize) -> Result<(), G::Error> {
        let crowd = self.crowd.of(agent);
        let index = crowd.schema.accept_message(crowd.codec, message, args, count)?;
        self.ask(Command::Send(agent, self.pack(crowd, index, |sink, ty| args.store(sink, 0, ty))));
        Ok(())
    }
}
