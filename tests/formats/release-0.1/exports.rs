//! All that `ramus` exported, with its signatures and traits. The compiler is the test: nothing here runs.
//!
//! `build_object` and the two macros need a build script, so `.ci/packages` has them.
#![allow(dead_code)]

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::io;
use std::ops::{Deref, Range};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use ramus::*;
use serde::{Serialize, de::DeserializeOwned};

use super::bindings::{Guard, Main, Mood};
use super::game::Game;

macro_rules! traits {
    ($($($ty:ty),+: [$($bounds:tt)+];)*) => {$(
        const _: () = {
            const fn has<T: $($bounds)+>() {}
            $(has::<$ty>();)+
        };
    )*};
}

traits! {
    AgentId, AgentSnapshot, Carried, CompileError, Compiler, Diagnostic, Disk, Dynamic, Engine, Entity, Error, ErrorKind,
    EventKind, Hook, Key<i32, Guard>, Message, Name, Node<'static>, Outcome, Snapshot, Status, TaskHandle, Value, Vec3:
        [Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static];
    Crowd, Crowd<Main>, Crowd<*const u8>, Event, Program, Recorder<Vec<u8>>, RingRecorder, Split<'static, Main>,
    Batch<'static, Main>: [Send + Sync + Unpin];
    AgentId, Entity: [Ord];
    AgentId, Engine, Entity, EventKind, Hook, Message, TaskHandle: [Copy + Debug + Eq + Hash];
    ErrorKind, Outcome, Status: [Copy + Debug + Eq];
    Key<Name, Guard>, Node<'static>, Vec3: [Copy];
    AgentId, AgentSnapshot, Entity, Hook, Outcome, Snapshot, TaskHandle, Value, Vec3:
        [Clone + Debug + PartialEq + Serialize + DeserializeOwned];
    Carried, Error: [Eq];
    Carried, CompileError, Diagnostic, Error, Event, Node<'static>, Outcome, Value: [Clone + Debug + Display];
    Compiler, Program: [Clone + Debug];
    Recorder<Vec<u8>>, RingRecorder: [Debug];
    Carried, Compiler, Engine, Vec3: [Default];
    CompileError, Error: [std::error::Error];
    Status: [From<Outcome>];
    Call<'static>, Task<'static>: [Deref<Target = Context<'static>>];
    bool, i32, f32, Duration, Vec3, Name, Entity, Mood, Option<Name>, Option<Mood>: [Data];
    Main: [Tree + NeedsNoArguments + Uses<Guard> + Bindings<Game>];
    Dynamic: [Bindings<()> + Bindings<dyn DynamicHost>];
    Disk: [Sources];
}

type Done<T = ()> = Result<T, Error>;
type Compiled = Result<Program, CompileError>;

struct Archive;

impl Sources for Archive {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        Disk.read(path)
    }

    fn identity(&self, path: &Path) -> PathBuf {
        Disk.identity(path)
    }

    fn is_imported(&self, path: &Path) -> bool {
        Disk.is_imported(path)
    }
}

fn compiling(error: &CompileError, found: &Diagnostic, program: &Program) {
    let _: () = build_bindings("a.bt");
    let _: [Compiled; 2] = [compile_file(Path::new("a.bt")), compile_str("")];
    let compiler: Compiler = Compiler::new().engine(Engine::Jit).engine(Engine::Interpreter).mocks(true);
    let _: [Compiled; 2] = [compiler.compile_file("a.bt"), compiler.compile(&[("a.bt", String::new())][..], "a.bt")];
    let _: Compiled = compiler.compile(&Archive as &dyn Sources, "a.bt");
    let _: (&[Diagnostic], &[PathBuf]) = (error.diagnostics(), error.files());
    let _: (&str, &str, &Path, u32, u32) = (found.code(), found.message(), found.file(), found.line(), found.column());
    let _: (Done<Crowd<Dynamic>>, Vec<&str>, Vec<PathBuf>) = (program.crowd(""), program.trees(), program.files());
}

fn any_crowd<T: Bindings<H>, H: ?Sized>(crowd: Crowd<T>, host: &mut H, agent: AgentId, task: TaskHandle, program: &Program) {
    let mut crowd: Crowd<T> = crowd.with_seed(0u64);
    let _: [(); 2] = [crowd.reserve(0usize), crowd.tick(host, Duration::ZERO)];
    let _: [Done; 4] = [crowd.stop(agent), crowd.pause(agent), crowd.resume(agent), crowd.forget(agent)];
    let _: [Done; 3] = [crowd.remove(host, agent), crowd.finish(task, Outcome::Success), crowd.trace(agent, true)];
    let _: [Done; 2] = [crowd.set_by_name(agent, "", &Value::None), crowd.set_shared_by_name("", &Value::None)];
    let _: Done = crowd.send_by_name(agent, "");
    let _: [Done<Value>; 2] = [crowd.get_by_name(agent, ""), crowd.get_shared_by_name("")];
    let _: [bool; 4] = [crowd.is_empty(), crowd.contains(agent), crowd.is_paused(agent), crowd.is_faulted(agent)];
    let _: (usize, Option<AgentId>) = (crowd.len(), crowd.agents().next());
    let _: (Done<Entity>, Done<Option<Outcome>>) = (crowd.entity(agent), crowd.result(agent));
    let _: (Done<Vec<(&str, Value)>>, Done<Vec<Node>>) = (crowd.keys(agent), crowd.active_path(agent));
    let _: Vec<Event> = crowd.take_events();
    let (all, one): (Snapshot, Done<AgentSnapshot>) = (crowd.snapshot(), crowd.snapshot_agent(agent));
    let _: [Done<Carried>; 2] = [crowd.restore(&all), crowd.reload(host, program)];
    let (_, carried): (AgentId, Carried) = crowd.restore_agent(&one.unwrap()).unwrap();
    let _: (bool, &[String]) = (carried.restarted(), carried.dropped_keys());
    let mut split: Split<T> = crowd.split(Duration::ZERO, 2usize);
    let batch: Batch<T> = split.batches().next().unwrap();
    let _: (Range<usize>, ()) = (batch.slots(), batch.tick(host));
    let _: () = split.finish(host);
    let _: (usize, AgentId, TaskHandle) = (agent.slot(), task.agent(), task.moved_to(agent));
}

fn typed_crowd<T: NeedsNoArguments + Uses<B>, B, V: Data + Clone>(program: &Program, arguments: T, key: Key<V, B>, message: Message) {
    let mut crowd: Crowd<T> = Crowd::<T>::new(program).unwrap();
    let [agent, _]: [AgentId; 2] = [crowd.spawn(Entity(0u64)), crowd.spawn_with(Entity(0), arguments)];
    let [Ok(first), Ok(second)]: [Done<V>; 2] = [crowd.get(agent, key), crowd.get_shared(key)] else { return };
    let _: [Done; 3] = [crowd.set(agent, key, first), crowd.set_shared(key, second), crowd.send(agent, message)];
    let _: Done<AgentId> = program.crowd("").unwrap().spawn(Entity(0), &[("", Value::None)]);
}

fn hooks<V: Data, B>(cx: &Context, task: &Task, out: Out<V>, key: Key<V, B>, message: Message) {
    let (agent, _, _, _): (AgentId, Entity, Duration, Duration) = (cx.agent(), cx.entity(), cx.now(), cx.dt());
    let (handle, _, _): (TaskHandle, bool, u64) = (task.handle(), task.aborting(), task.state());
    let _: [(); 3] = [cx.set(agent, key, out.get()), cx.send(agent, message), cx.finish(handle, Outcome::Failure)];
    let _: [(); 4] = [cx.stop(agent), cx.remove(agent), task.set_state(0u64), out.set(out.get())];
    let _: [Done; 2] = [cx.set_by_name(agent, "", &Value::None), cx.send_by_name(agent, "")];
}

struct Idle;

impl DynamicHost for Idle {}

impl DynamicHost for Archive {
    fn task(&mut self, call: &Call, _: &Task) -> Status {
        let _: (&str, Hook, Option<(&str, Value)>, Option<Value>) = (call.name(), call.hook(), call.args().next(), call.arg(""));
        let _: [Done; 2] = [call.set_out("", &Value::None), call.give(&Value::None)];
        Status::Waiting
    }

    fn message(&mut self, _: &Call, _: &Task, _: &str) -> Option<Status> {
        None
    }

    fn service(&mut self, _: &Call, _: Duration) {}

    fn function(&mut self, _: &Call) {}

    fn log(&mut self, _: &Context, _: &str) {}
}

fn traces(event: &Event, node: Node) {
    let _: (AgentId, u64, Duration) = (event.agent(), event.tick(), event.time());
    let _: (EventKind, Option<Node>, String) = (event.kind(), event.node(), event.reason());
    let _: ([&str; 3], Option<&str>, u32) = ([node.index(), node.name(), node.file()], node.label(), node.line());
    let (mut recorder, mut ring) = (Recorder::new(Vec::new()), RingRecorder::new(1usize));
    let _: (io::Result<()>, (), io::Result<()>) = (recorder.record(&[]), ring.record(&[]), ring.save(io::sink()));
    let _: Vec<u8> = recorder.into_inner();
}

fn variants(status: Status, outcome: Outcome, error: &Error, name: Name, Vec3 { x, y, z }: Vec3) {
    let (Status::Success | Status::Failure | Status::Running | Status::Waiting) = status;
    let (Outcome::Success | Outcome::Failure) = outcome;
    let (text, _): (Arc<str>, [f32; 3]) = (name, [x, y, z]);
    let _ = [Value::None, Value::Bool(true), Value::Int(0i32), Value::Float(0f32), Value::Duration(0i64)];
    let _ = [Value::Vec3(Vec3 { x, y, z }), Value::Name(text.clone()), Value::Entity(Entity(0)), Value::Variant(text)];
    let _ = [Hook::Start, Hook::Tick, Hook::Abort, Hook::Message, Hook::Enter, Hook::Exit, Hook::Call];
    {
        use ErrorKind::*;
        let _ = [StaleAgent, StaleTask, Faulted, UnknownName, WrongType, Mismatch, Engine, Snapshot, error.kind()];
    }
    use EventKind::*;
    let _ = [Begin, Enter, Close, Start, Skip, Finish, Abort, Aborted, Blocked, Leave, Restart, Takeover, Declined];
    let _ = [Service, Write, Message, Log, End, Stop, Remove, Fault];
}

/// Hidden from the documentation, but a game could call them. What some give has a type that a game cannot name.
fn hidden<T>(crowd: &mut Crowd<T>, agent: AgentId, task: TaskHandle, call: &Call, event: &Event, snapshot: Snapshot) {
    let _: (AgentId, u32) = (AgentId::new(0u32, 0u32), agent.generation());
    let _: (TaskHandle, u32) = (TaskHandle::new(agent, 0u32), task.run());
    let _: (Done<Value>, Done<[u64; 4]>) = (crowd.get_at(agent, 0u32), crowd.get_bits(agent, 0u32));
    let _: Done = crowd.set_bits(agent, 0u32, [0u64; 4]);
    let _: bool = crowd.finish_parts(agent, |_| true, Outcome::Success);
    let _: Done<Vec<_>> = crowd.active_parts(agent);
    let _: (&_, &_, &_, &_) = (crowd.schema(), crowd.lexicon(), call.declared(), event.record());
    let _: Done<Crowd> = Crowd::from_image(event.image().clone());
    let _: (usize, Snapshot, String) = (call.index(), snapshot.resealed(), Value::None.spelt());
    let _: [Error; 2] = [Error::new(ErrorKind::Engine, ""), Error::new(ErrorKind::Engine, String::new())];
    let _: (Key<i32, Guard>, Message) = const { (Key::new(0u32), Message::new(0u32)) };
    let _ = Program::new;
    let _: (&str, u64) = (recording::FORMAT, recording::VERSION);
}
