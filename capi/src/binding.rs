//! The game's callbacks, and holding a script against them.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;

use ramus_runtime::link::{Expected, head, is_extern};
use ramus_runtime::schema::Schema;

use crate::call::{ramus_answer, ramus_call};
use crate::direct::DirectBinding;
use crate::status::{Result, text};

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

#[derive(Clone)]
pub struct Binding {
    declaration: String,
    target: Target,
}

#[derive(Clone, Copy)]
pub struct Target(pub ramus_callback, pub *const c_void);

impl Binding {
    pub unsafe fn read(binding: &ramus_binding) -> Result<Self> {
        // SAFETY: the header's promise.
        let declaration = unsafe { text(binding.declaration, "declaration") }?.into();
        Ok(Self { declaration, target: Target(binding.callback, binding.data) })
    }
}

/// All that the game offers one crowd, and expects of it.
#[derive(Clone)]
pub struct Offer {
    pub bindings: Vec<Binding>,
    pub direct: Vec<DirectBinding>,
}

impl Offer {
    pub fn has_extern(&self, name: &str) -> bool {
        self.bindings.iter().any(|Binding { declaration, .. }| is_extern(declaration) && head(declaration).1 == name)
    }

    /// The callback for each extern of a schema, and then that for `log`. Fails with every mismatch.
    pub fn link(&self, schema: &Schema) -> Result<Vec<Target>> {
        let (mut externs, others): (Vec<_>, Vec<_>) =
            self.bindings.iter().partition(|binding| is_extern(&binding.declaration));
        externs.retain(|binding| binding.target.0.is_some());
        let declarations = externs.iter().chain(&others).map(|binding| binding.declaration.clone()).collect();
        let linked = Expected { declarations, always_given: None }.link(schema)?;
        self.direct.iter().try_for_each(|direct| direct.check(schema))?;
        let log = externs.iter().find(|binding| head(&binding.declaration) == ("", "log"));
        let log = log.map_or(Target(None, std::ptr::null()), |binding| binding.target);
        Ok(linked.externs.iter().map(|&position| externs[position as usize].target).chain([log]).collect())
    }
}
