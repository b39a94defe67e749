//! Making the frames of direct hooks ready.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr::{null, null_mut};

use ramus::{Context, Hook};
use ramus_runtime::abi::{header, service, status, task};
use ramus_runtime::host::Whereabouts;
use ramus_runtime::schema::{ExternKind, Schema};

use crate::binding::{DirectBinding, Target};
use crate::call::frame::{Carrier, Direct, ramus_frame};
use crate::call::{Origin, Refused, ramus_context, ramus_hook};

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
