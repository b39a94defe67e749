//! The hooks, which call GDScript.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use godot::prelude::*;
use ramus::{Call, Context, DynamicHost, Hook, ParamInfo, Status, Task, TaskHandle, Value, ValueType};

use crate::convert::{dictionary, from_variant, show, to_argument, to_variant};
use crate::entities;
use crate::member::Member;
use crate::methods::{Binding, Method};
use crate::stage::Stage;
use crate::task::{RamusOut, RamusTask};

pub struct Host<'a>(pub &'a Stage);

/// The arguments of a call, with a box for each that is `out`.
pub struct Arguments {
    pub binding: Rc<Binding>,
    /// For a box, what the key was when they last agreed.
    pub values: RefCell<Vec<Value>>,
    pub outs: Vec<(usize, Gd<RamusOut>)>,
}

/// An extern task that has not ended.
pub struct Run {
    pub handle: TaskHandle,
    pub task: Gd<RamusTask>,
    pub args: Arguments,
    /// Keeps a suspended method's `completed` signal alive.
    suspended: Cell<Option<Gd<RefCounted>>>,
}

impl Arguments {
    pub fn new(binding: Rc<Binding>, values: Vec<Value>) -> Self {
        let outs = binding.declared.params.iter().zip(&values).enumerate().filter(|(_, (param, _))| param.out);
        let boxed = |ty, value| Gd::from_object(RamusOut { value: to_variant(ty, value) });
        let outs = outs.map(|(at, (param, value))| (at, boxed(&param.ty, value))).collect();
        Self { binding, values: values.into(), outs }
    }

    /// As with a `none`, a task that needs a freed node fails without starting.
    pub fn lacks_a_node(&self) -> bool {
        let lacks = |(param, value): (&ParamInfo, _)| entities::without_freed(&param.ty, value).is_none();
        self.binding.declared.params.iter().zip(&*self.values.borrow()).any(lacks)
    }

    /// `None` if it could not be called.
    pub fn call(&self, member: &Member, method: &Option<Method>, lead: Variant) -> Option<Variant> {
        let (method, Binding { declared, place, .. }) = (method.as_ref()?, &*self.binding);
        let mut args = Vec::from_iter(method.takes_lead.then_some(lead));
        for (at, (param, value)) in declared.params.iter().zip(&*self.values.borrow()).enumerate() {
            let out = self.outs.iter().find(|out| out.0 == at).map(|out| out.1.to_variant());
            args.push(out.unwrap_or_else(|| to_argument(&param.ty, value, method.types[at])));
        }
        let mut owner = Gd::<Object>::try_from_instance_id(member.owners[method.owner]).ok()?;
        let failed = |error: godot::meta::error::CallError| {
            let reason = error.to_string();
            let reason = reason.rsplit("Reason: ").next().unwrap_or_default();
            let given = Vec::from_iter(args.iter().map(show)).join(", ");
            place.report(&format!("`{}` could not call `{}` with {given}: {reason}", declared.name, method.name));
        };
        owner.try_call(&method.name, &args).map_err(failed).ok()
    }

    /// What a box holds.
    pub fn read(&self, member: &Member, (at, out): &(usize, Gd<RamusOut>)) -> Result<Value, String> {
        let param = &self.binding.declared.params[*at];
        from_variant(&param.name, &param.ty, &out.bind().value, member.owners[0])
    }

    /// Writes the boxes that have changed to their keys, and the other keys to their boxes. False after a wrong type.
    fn exchange(&self, member: &Member, call: &Call) -> bool {
        let mut fits = true;
        for out in &self.outs {
            let (param, last) = (&self.binding.declared.params[out.0], self.values.borrow()[out.0].clone());
            let agreed = entities::without_freed(&param.ty, &last);
            let written = match self.read(member, out) {
                Ok(value) if Some(&value) == agreed.as_ref() => Ok(()),
                Ok(value) => call.set_out(&param.name, &value).map_err(|error| error.to_string()),
                Err(_) if agreed.is_none() => Ok(()),
                Err(problem) => Err(problem),
            };
            if let Err(problem) = &written {
                self.binding.place.report(&format!("in `{}`, {problem}", call.name()));
                fits = false;
            }
            let now = call.arg(&param.name).unwrap_or(Value::None);
            // An array or a dictionary stays the one that the method may hold, while it is right.
            if self.read(member, out).ok().as_ref() != Some(&now) {
                let _old = std::mem::replace(&mut out.1.clone().bind_mut().value, to_variant(&param.ty, &now));
            }
            self.values.borrow_mut()[out.0] = now;
        }
        fits
    }
}

impl Run {
    pub fn new(handle: TaskHandle, args: Arguments) -> Rc<Self> {
        let task = RamusTask::create(&args.binding.declared.name, &args.binding.place);
        Rc::new(Self { handle, task, args, suspended: Cell::new(None) })
    }

    pub fn start(&self, member: &Member) {
        let result = self.args.call(member, &self.args.binding.main, self.task.to_variant()).unwrap_or_default();
        match suspended(&result) {
            Some(mut state) => {
                state.connect("completed", &Callable::from_object_method(&self.task, "_returned"));
                self.suspended.set(Some(state));
            }
            None => self.task.clone().bind_mut().returned(result),
        }
    }

    /// Ends a hook. Only a hook can write an `out` parameter, so a task that has one ticks.
    fn answer(&self, member: &Member, call: &Call) -> Status {
        let fits = self.args.exchange(member, call);
        let status = match &*self.task.bind() {
            task if !fits || task.is_aborted && !task.slow_abort => Status::Failure,
            RamusTask { outcome: Some(outcome), .. } => (*outcome).into(),
            _ if self.args.outs.is_empty() => return Status::Waiting,
            _ => return Status::Running,
        };
        member.end_run(self.handle);
        status
    }
}

/// What a method gives when it reaches an `await`.
fn suspended(result: &Variant) -> Option<Gd<RefCounted>> {
    let object = (result.get_type() == VariantType::OBJECT).then(|| result.try_to::<Gd<RefCounted>>().ok())??;
    (object.get_class() == "GDScriptFunctionState").then_some(object)
}

fn arguments(member: &Member, call: &Call) -> Option<Arguments> {
    Some(Arguments::new(member.binding(call.name())?, call.args().map(|(_, value)| value).collect()))
}

impl DynamicHost for Host<'_> {
    fn task(&mut self, call: &Call, task: &Task) -> Status {
        let answer = |member: &Member| {
            if call.hook() != Hook::Start {
                let run = member.run(task.handle())?;
                (call.hook() == Hook::Abort).then(|| RamusTask::abort(run.task.clone()));
                return Some(run.answer(member, call));
            }
            if member.has_left.get() {
                return Some(Status::Waiting);
            }
            let args = arguments(member, call).filter(|args| !args.lacks_a_node())?;
            let run = Run::new(task.handle(), args);
            member.runs.borrow_mut().push(run.clone());
            run.start(member);
            Some(run.answer(member, call))
        };
        self.in_hook(call, answer).unwrap_or(Status::Failure)
    }

    fn message(&mut self, call: &Call, task: &Task, message: &str) -> Option<Status> {
        self.in_hook(call, |member| {
            let (run, interface) = (member.run(task.handle())?, member.interface());
            let (_, params) = interface.messages.iter().find(|(name, _)| name == message)?;
            let args = [StringName::from(message).to_variant(), dictionary(params, call.message_args()).to_variant()];
            run.task.clone().emit_signal("message_received", &args);
            Some(run.answer(member, call))
        })
    }

    fn service(&mut self, call: &Call, dt: Duration) {
        self.in_hook(call, |member| {
            let args = arguments(member, call)?;
            let method = match call.hook() {
                Hook::Exit => {
                    let mut entered = member.services.borrow_mut();
                    let at = entered.iter().rposition(|(name, _)| name == call.name())?;
                    entered.remove(at);
                    &args.binding.exit
                }
                _ if member.has_left.get() => return None,
                Hook::Enter => {
                    member.services.borrow_mut().push((call.name().into(), args.values.borrow().clone()));
                    &args.binding.enter
                }
                _ => &args.binding.main,
            };
            args.call(member, method, dt.as_secs_f64().to_variant())?;
            Some(args.exchange(member, call))
        });
    }

    fn function(&mut self, call: &Call) {
        self.in_hook(call, |member| {
            let args = arguments(member, call)?;
            let result = args.call(member, &args.binding.main, Variant::nil())?;
            let ty: &ValueType = args.binding.declared.result.as_ref()?;
            let value = match suspended(&result) {
                Some(_) => Err(format!("`{}` awaits, which only a task may", call.name())),
                None => from_variant(&format!("{}()", call.name()), ty, &result, member.owners[0]),
            };
            let given = value.and_then(|value| call.give(&value).map_err(|error| error.to_string()));
            given.map_err(|problem| args.binding.place.report(&problem)).ok()
        });
    }

    fn log(&mut self, cx: &Context, line: &str) {
        let name = entities::node(cx.entity()).map(|node| node.get_name()).unwrap_or_default();
        godot_print!("{name}: {line}");
    }
}

impl Host<'_> {
    /// Lets GDScript read the agent's keys as they are now, while `act` runs.
    fn in_hook<R>(&self, cx: &Context, act: impl FnOnce(&Member) -> Option<R>) -> Option<R> {
        let member = self.0.member(cx.agent())?;
        member.live.lend(cx, || act(&member))
    }
}

/// The context of the hook that is running for an agent.
#[derive(Default)]
pub struct Live(Cell<*const ()>);

impl Live {
    fn lend<R>(&self, cx: &Context, act: impl FnOnce() -> R) -> R {
        struct TakeBack<'a>(&'a Live, *const ());
        impl Drop for TakeBack<'_> {
            fn drop(&mut self) {
                self.0.0.set(self.1);
            }
        }
        let _guard = TakeBack(self, self.0.replace(std::ptr::from_ref(cx).cast()));
        act()
    }

    pub fn get(&self, key: &str) -> Option<Value> {
        // SAFETY: the pointer is set only while `lend` borrows the context, further up this thread's stack.
        unsafe { self.0.get().cast::<Context>().as_ref() }?.get_by_name(key).ok()
    }
}
