//! The language's values, and the ids of agents and tasks.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use ramus::{AgentId, SquadId, TaskHandle};

use self::ramus_kind::*;

/// The game's own handle for something in its world. Ramus only stores and compares it.
pub type ramus_entity = u64;

/// In nanoseconds.
pub type ramus_duration = i64;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ramus_vec3 {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

/// Names an agent of one crowd, or of one population. Once the agent is removed its id is refused. All zeros is no agent.
#[repr(C)]
#[derive(Clone, Copy, Default, PartialEq)]
pub struct ramus_agent {
    /// A small number that no other living agent of the crowd has, fit to index the game's own arrays.
    pub slot: u32,
    pub generation: u32,
}

/// Names a squad of one population. Once the squad is removed its id is refused. All zeros is no squad.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct ramus_squad {
    /// A small number that no other squad of the population has now, fit to index the game's own arrays.
    pub number: u32,
    pub generation: u32,
}

/// Names one run of one task, so that the game can finish it later. It is refused once that run is over.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct ramus_task {
    pub agent: ramus_agent,
    pub run: u32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub enum ramus_kind {
    RAMUS_KIND_NONE = 0,
    RAMUS_KIND_BOOL = 1,
    RAMUS_KIND_INT = 2,
    RAMUS_KIND_FLOAT = 3,
    RAMUS_KIND_DURATION = 4,
    RAMUS_KIND_VEC3 = 5,
    RAMUS_KIND_NAME = 6,
    RAMUS_KIND_ENTITY = 7,
    RAMUS_KIND_VARIANT = 8,
    RAMUS_KIND_STRUCT = 9,
    RAMUS_KIND_LIST = 10,
}

/// The fields of a struct, in the order of its declaration, or the elements of a list.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ramus_parts {
    pub values: *const ramus_value,
    pub count: usize,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub union ramus_payload {
    pub boolean: MaybeUninit<bool>,
    pub integer: i32,
    pub real: f32,
    pub duration: ramus_duration,
    pub vec3: ramus_vec3,
    /// Of a name or a variant. Text that comes from a crowd belongs to it, and lasts until the crowd is freed.
    pub text: *const c_char,
    pub entity: ramus_entity,
    /// Of a struct or a list.
    pub parts: ramus_parts,
}

// Games that were built with an earlier header pass and index values of this size.
#[cfg(target_pointer_width = "64")]
const _: () = assert!(size_of::<ramus_value>() == 24);

/// A value of any of the language's types. An optional that holds something is that value itself.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ramus_value {
    pub kind: MaybeUninit<ramus_kind>,
    pub r#as: ramus_payload,
}

fn pack(kind: ramus_kind, r#as: ramus_payload) -> ramus_value {
    ramus_value { kind: MaybeUninit::new(kind), r#as }
}

#[unsafe(no_mangle)]
pub extern "C" fn ramus_none_value() -> ramus_value {
    pack(RAMUS_KIND_NONE, ramus_payload { entity: 0 })
}

#[unsafe(no_mangle)]
pub extern "C" fn ramus_bool_value(boolean: bool) -> ramus_value {
    pack(RAMUS_KIND_BOOL, ramus_payload { boolean: MaybeUninit::new(boolean) })
}

#[unsafe(no_mangle)]
pub extern "C" fn ramus_int_value(integer: i32) -> ramus_value {
    pack(RAMUS_KIND_INT, ramus_payload { integer })
}

#[unsafe(no_mangle)]
pub extern "C" fn ramus_float_value(real: f32) -> ramus_value {
    pack(RAMUS_KIND_FLOAT, ramus_payload { real })
}

#[unsafe(no_mangle)]
pub extern "C" fn ramus_duration_value(duration: ramus_duration) -> ramus_value {
    pack(RAMUS_KIND_DURATION, ramus_payload { duration })
}

#[unsafe(no_mangle)]
pub extern "C" fn ramus_vec3_value(vec3: ramus_vec3) -> ramus_value {
    pack(RAMUS_KIND_VEC3, ramus_payload { vec3 })
}

/// The value borrows the text.
#[unsafe(no_mangle)]
pub extern "C" fn ramus_name_value(text: *const c_char) -> ramus_value {
    pack(RAMUS_KIND_NAME, ramus_payload { text })
}

#[unsafe(no_mangle)]
pub extern "C" fn ramus_entity_value(entity: ramus_entity) -> ramus_value {
    pack(RAMUS_KIND_ENTITY, ramus_payload { entity })
}

/// A variant of an enum, by its name alone. The value borrows the text.
#[unsafe(no_mangle)]
pub extern "C" fn ramus_variant_value(text: *const c_char) -> ramus_value {
    pack(RAMUS_KIND_VARIANT, ramus_payload { text })
}

/// A struct, from its fields in the order of its declaration. Those left off the end take their defaults. The value
/// borrows the fields.
#[unsafe(no_mangle)]
pub extern "C" fn ramus_struct_value(values: *const ramus_value, count: usize) -> ramus_value {
    pack(RAMUS_KIND_STRUCT, ramus_payload { parts: ramus_parts { values, count } })
}

/// A list. The value borrows the elements; with none, `values` may be NULL.
#[unsafe(no_mangle)]
pub extern "C" fn ramus_list_value(values: *const ramus_value, count: usize) -> ramus_value {
    pack(RAMUS_KIND_LIST, ramus_payload { parts: ramus_parts { values, count } })
}

impl From<AgentId> for ramus_agent {
    fn from(agent: AgentId) -> Self {
        Self { slot: agent.slot() as u32, generation: agent.generation() }
    }
}

impl From<ramus_agent> for AgentId {
    fn from(agent: ramus_agent) -> Self {
        Self::new(agent.slot, agent.generation)
    }
}

impl From<SquadId> for ramus_squad {
    fn from(squad: SquadId) -> Self {
        let [number, generation] = squad.parts();
        Self { number, generation }
    }
}

impl From<ramus_squad> for SquadId {
    fn from(squad: ramus_squad) -> Self {
        Self::from_parts([squad.number, squad.generation])
    }
}

impl From<TaskHandle> for ramus_task {
    fn from(task: TaskHandle) -> Self {
        Self { agent: task.agent().into(), run: task.run() }
    }
}

impl From<ramus_task> for TaskHandle {
    fn from(task: ramus_task) -> Self {
        Self::new(task.agent.into(), task.run)
    }
}
