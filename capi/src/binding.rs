//! The game's callbacks, and holding a script against them.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;

use ramus_runtime::link::{Expected, head, is_extern};
use ramus_runtime::schema::Schema;

use crate::call::frame::{Carrier, ramus_direct};
use crate::call::{ramus_answer, ramus_call, ramus_hook, ramus_hook::*};
use crate::status::ramus_status::*;
use crate::status::{Failure, Result, constant, text};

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
    /// Takes the place of any earlier one for its hook.
    pub unsafe fn bind_direct(&mut self, given: &ramus_direct_hook) -> Result {
        // SAFETY: the header's promise.
        let new = unsafe { DirectBinding::read(given, self) }?;
        self.direct.retain(|old| !old.is(head(&new.declaration).1, new.hook));
        self.direct.extend(new.function.is_some().then_some(new));
        Ok(())
    }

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

/// A function that takes over one hook of an extern from its callback.
#[repr(C)]
pub struct ramus_direct_hook {
    /// With its types: `task MoveTo(goal: entity)`. None may be a `name`, a struct or a list.
    pub declaration: *const c_char,
    /// Any that such an extern has, but for RAMUS_HOOK_MESSAGE.
    pub hook: MaybeUninit<ramus_hook>,
    /// NULL gives the hook back to the callback.
    pub function: ramus_direct,
}

#[derive(Clone)]
pub struct DirectBinding {
    declaration: String,
    hook: ramus_hook,
    pub function: ramus_direct,
}

impl DirectBinding {
    unsafe fn read(given: &ramus_direct_hook, offer: &Offer) -> Result<Self> {
        // SAFETY: the header's promise.
        let declaration = unsafe { text(given.declaration, "declaration") }?;
        let (keyword, name) = head(declaration);
        let hooks: &[_] = match keyword {
            "task" => &[RAMUS_HOOK_START, RAMUS_HOOK_TICK, RAMUS_HOOK_ABORT],
            "service" => &[RAMUS_HOOK_ENTER, RAMUS_HOOK_TICK, RAMUS_HOOK_EXIT],
            "fn" => &[RAMUS_HOOK_CALL],
            _ => {
                let example = "`task MoveTo(goal: entity)`";
                let message = format!("a direct hook needs its extern's types, as in {example}, not `{declaration}`");
                return Err(Failure(RAMUS_ERROR_WRONG_TYPE, message));
            }
        };
        if !offer.has_extern(name) {
            return Err(Failure(
                RAMUS_ERROR_UNKNOWN_NAME,
                format!("the crowd was made without a binding for `{name}`"),
            ));
        }
        // SAFETY: the header's promise.
        let hook = unsafe { constant(given.hook, hooks, &format!("the direct hook of `{keyword} {name}`")) }?;
        Ok(Self { declaration: declaration.into(), hook, function: given.function })
    }

    pub fn is(&self, name: &str, hook: ramus_hook) -> bool {
        head(&self.declaration).1 == name && self.hook as u32 == hook as u32
    }

    /// A tree need not call its extern.
    fn check(&self, schema: &Schema) -> Result {
        let game = &self.declaration;
        let Some(declared) = schema.externs.iter().find(|declared| declared.name == head(game).1) else {
            return Ok(());
        };
        let script = declared.signature(&schema.types);
        if script.split_whitespace().collect::<String>() != game.split_whitespace().collect::<String>() {
            let message = format!("the script has `{script}`, but the game's direct hook expects `{game}`");
            return Err(Failure(RAMUS_ERROR_MISMATCH, message));
        }
        let mut types = declared.params.iter().map(|param| param.ty).chain(declared.result);
        types.find(|&ty| Carrier::new(ty, 0, &schema.types).is_none()).map_or(Ok(()), |ty| {
            let (name, ty) = (&declared.name, schema.types.spell(ty));
            let message = format!("`{name}` cannot have a direct hook, since a `{ty}` is not packed; use its callback");
            Err(Failure(RAMUS_ERROR_WRONG_TYPE, message))
        })
    }
}
