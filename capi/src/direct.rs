//! Binding direct hooks, and making their frames ready.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;
use std::ptr::{null, null_mut};

use ramus::{Context, Hook};
use ramus_runtime::abi::{header, service, status, task};
use ramus_runtime::host::Whereabouts;
use ramus_runtime::link::head;
use ramus_runtime::schema::{ExternKind, Schema};

use crate::binding::{Offer, Target};
use crate::call::{Origin, ramus_context, ramus_hook, ramus_hook::*};
use crate::frame::{Carrier, Direct, ramus_direct, ramus_frame};
use crate::handle::{ramus_crowd, with_crowd};
use crate::host::Refused;
use crate::status::ramus_status::*;
use crate::status::{Failure, Result, array, constant, ramus_status, text};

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
    function: ramus_direct,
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

    fn is(&self, name: &str, hook: ramus_hook) -> bool {
        head(&self.declaration).1 == name && self.hook as u32 == hook as u32
    }

    /// A tree need not call its extern.
    pub fn check(&self, schema: &Schema) -> Result {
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

/// Gives a crowd direct hooks, which read their arguments where they lie and so cost far less than callbacks. Each
/// takes the place of any earlier one for its hook, and lasts through reloads. An error changes nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_crowd_bind_direct(
    crowd: *mut ramus_crowd,
    hooks: *const ramus_direct_hook,
    hook_count: usize,
) -> ramus_status {
    // SAFETY: the header's promise.
    with_crowd(unsafe { crowd.as_ref() }, |inner| {
        let mut offer = inner.side.host.offer.clone();
        // SAFETY: the header's promise.
        for hook in unsafe { array(hooks, hook_count, "hooks") }? {
            // SAFETY: the header's promise.
            let new = unsafe { DirectBinding::read(hook, &offer) }?;
            offer.direct.retain(|old| !old.is(head(&new.declaration).1, new.hook));
            offer.direct.extend(new.function.is_some().then_some(new));
        }
        offer.link(inner.crowd.schema())?;
        inner.side.host.offer = offer;
        inner.side.unlink();
        Ok(())
    })
}

/// An entry for each hook of a schema.
#[derive(Default)]
pub struct Directs {
    entries: Vec<Direct>,
    /// What their frames point to.
    _key_at: Vec<u32>,
}

impl Directs {
    pub fn new(bindings: &[DirectBinding], schema: &Schema, targets: &[Target]) -> Self {
        let key_at: Vec<u32> = schema.keys.iter().map(|key| if key.shared { u32::MAX } else { key.offset }).collect();
        let entry = |(detail, &(index, hook)): (u32, &(u32, Hook))| {
            let declared = &schema.externs[index as usize];
            let bound = bindings.iter().find(|binding| binding.is(&declared.name, ramus_hook::of(hook)));
            let mut length = match declared.kind {
                ExternKind::Task => task::ARGS,
                ExternKind::Service => service::ARGS,
                ExternKind::Function => 0,
            };
            let (mut arg_at, mut outs) = (Vec::new(), Vec::new());
            for param in &declared.params {
                arg_at.push(length);
                outs.push(Carrier::new(param.ty, length, &schema.types).filter(|_| param.out));
                length += param.size();
            }
            let frame = ramus_frame {
                user: null_mut(),
                data: targets[index as usize].1,
                bytes: null_mut(),
                arg_at: arg_at.as_ptr(),
                block: null(),
                block_size: schema.state.len(),
                key_at: key_at.as_ptr(),
                key_count: key_at.len(),
                slot: null(),
                generations: null(),
                clock: 0,
                dt: 0,
                entity_at: header::ENTITY.offset,
                birth_at: header::BIRTH.offset,
                state_at: task::STATE,
                run_at: task::RUN,
                aborting_at: task::STATUS,
                aborting_mask: status::ABORTING as u32,
                elapsed_at: service::DT,
                result: null_mut(),
                context: null(),
            };
            Direct {
                frame,
                function: bound.and_then(|binding| binding.function),
                context: MaybeUninit::uninit(),
                kind: declared.kind,
                hook,
                detail,
                length,
                _arg_at: arg_at,
                outs,
                result: declared.result.and_then(|ty| Carrier::new(ty, 0, &schema.types)),
            }
        };
        Self { entries: (0..).zip(&schema.hooks).map(entry).collect(), _key_at: key_at }
    }

    /// Points every frame at a context, and gives the first entry.
    pub fn begin(&mut self, cx: &Context, user: *mut c_void, refused: &Refused) -> *mut Direct {
        let Whereabouts { generations, clock, slot, block, .. } = cx.whereabouts();
        let (first, dt) = (self.entries.as_mut_ptr(), cx.dt().as_nanos() as i64);
        for index in 0..self.entries.len() {
            // SAFETY: it is in bounds. All pointers to an entry come from `first`, so none invalidates another.
            unsafe {
                let entry = first.add(index);
                if (*entry).function.is_none() {
                    continue;
                }
                (*entry).context.write(ramus_context::new(cx, Origin::Direct(entry), refused));
                let (context, frame) = ((&raw const (*entry).context).cast(), &mut (*entry).frame);
                (frame.user, frame.context, frame.clock, frame.dt) = (user, context, clock, dt);
                (frame.block, frame.slot, frame.generations) =
                    (block.as_ptr().cast(), slot.as_ptr(), generations.as_ptr());
            }
        }
        first
    }
}
