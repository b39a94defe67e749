//! Behaviour trees for game AI: written as text, checked, and compiled to native code.
//!
//! A script compiles to a [`Program`]. A [`Crowd`] holds all agents of one of its trees, and calls the game's
//! *host* while it ticks; a [`Population`] holds several crowds, whose agents form squads and send each other messages.
//! A game gets a typed host trait and typed keys from [`build_bindings`]; a tool does the
//! same things by name, through a [`DynamicHost`]:
//!
//! ```
//! use std::time::Duration;
//! use ramus::{Call, DynamicHost, Entity, Status, Task, Value};
//!
//! struct Game(Vec<String>);
//!
//! impl DynamicHost for Game {
//!     fn task(&mut self, call: &Call, task: &Task) -> Status {
//!         self.0.push(format!("{:?} runs {}", task.entity(), call.name()));
//!         Status::Success
//!     }
//! }
//!
//! let program = ramus::compile_str(
//!     "blackboard Guard { extern hurt: bool }
//!      extern task Flee()
//!      tree Main uses Guard { selector { @when(hurt, abort: both) Flee()  idle() } }",
//! )?;
//! let mut crowd = program.crowd("Main")?;
//! let guard = crowd.spawn(Entity(7), &[])?;
//! let mut game = Game(Vec::new());
//!
//! crowd.tick(&mut game, Duration::from_millis(16));
//! crowd.set_by_name(guard, "hurt", &Value::Bool(true))?;
//! crowd.tick(&mut game, Duration::from_millis(16));
//! assert_eq!(game.0, ["Entity(7) runs Flee"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Features
//!
//! - `compile`: the compiler and the interpreter.
//! - `jit` (default): that, and native code through Cranelift.
//! - `object`: that, and `build_object`, for a build script that compiles ahead of time.
//! - `live`: `Debugger`, which lets `ramus attach` look into the running game.
//! - `glam`, `mint`: conversions between [`Vec3`] and the vectors of those crates.
//! - `bevy`: Bevy's `Entity` and `Vec3` are [`Data`]. `bevy_ramus` turns it on.
//!
//! Without the first three there is no parser and no Cranelift, and programs come from [`linked_program!`].
#![warn(missing_docs)]

#[cfg(feature = "compile")]
mod build;
#[cfg(feature = "compile")]
mod compile;
#[cfg(feature = "compile")]
mod disk;
#[doc(hidden)]
pub mod glue;
#[cfg(feature = "live")]
#[doc(hidden)]
pub mod live;
mod record;

#[cfg(feature = "compile")]
pub use {
    build::{build_bevy_bindings, build_bindings},
    compile::{CompileError, Compiler, Diagnostic, compile_file, compile_str},
    disk::Disk,
    ramus_compiler::{Engine, source::Sources},
};

#[cfg(feature = "object")]
pub use build::build_object;
#[cfg(feature = "live")]
pub use live::Debugger;

pub use ramus_runtime::crowd::{Batch, Crowd, Mail, NeedsNoArguments, OfScript, Population, Split, Tree, Uses};
pub use ramus_runtime::crowd::{ExternInfo, KeyInfo, ParamInfo, TreeInfo, ValueType};
pub use ramus_runtime::engine::program::Program;
pub use ramus_runtime::error::{Error, ErrorKind};
pub use ramus_runtime::host::{
    Bindings, Call, Context, Data, Dynamic, DynamicHost, Key, List, Message, Name, Out, Task, TypedMessage,
};
pub use ramus_runtime::ids::{AgentId, SquadId, TaskHandle};
pub use ramus_runtime::outcome::{Outcome, Status};
pub use ramus_runtime::schema::{ExternKind, Hook};
pub use ramus_runtime::snapshot::{AgentSnapshot, Carried, PopulationSnapshot, Snapshot};
pub use ramus_runtime::trace::{Event, EventKind, Node};
pub use ramus_runtime::value::{Entity, StructValue, Value, Vec3};
#[doc(hidden)]
pub use record::format as recording;
pub use record::{Recorder, RingRecorder};

/// Takes in the bindings that [`build_bindings`] generated, as in `mod minion { ramus::include_bindings!("minion"); }`.
#[macro_export]
macro_rules! include_bindings {
    ($name:literal) => {
        include!(concat!(env!("OUT_DIR"), "/", $name, ".rs"));
    };
}

/// The [`Program`] of an object file that is linked into the game, or an [`Error`] if that was built for another
/// version of Ramus. It takes the symbol that the object exports: `linked_program!(minion_object_approach)`.
#[macro_export]
macro_rules! linked_program {
    ($symbol:ident) => {{
        unsafe extern "C" {
            #[link_name = concat!(stringify!($symbol), "__ramus_object")]
            static OBJECT: *const $crate::glue::live::Object;
        }
        // SAFETY: only Ramus writes a symbol with that suffix, and what is linked in stays loaded.
        unsafe { $crate::glue::live::linked(OBJECT) }
    }};
}
