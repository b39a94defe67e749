//! What a direct hook is given, and what it can do with that.

use std::cell::Cell;
use std::ffi::c_void;
use std::mem::MaybeUninit;

use ramus::{Call, Entity, Hook, Status, Vec3};
use ramus_runtime::abi::header;
use ramus_runtime::host::{Data, Frame};
use ramus_runtime::schema::ExternKind;
use ramus_runtime::state::{Memory, Read, Sink, Source};
use ramus_runtime::value::{Base, Type, Types};

use crate::call::{heed_fault, ramus_answer, ramus_answer::*, ramus_context};
use crate::status::ramus_status::*;
use crate::status::{Failure, Result, caught, given, guard, ramus_status};
use crate::value::ramus_duration;

/// Room for one packed value. A `bool` is 1 byte; an `int`, a `float` and the number of an enum's variant are 4; a
/// `duration` and an `entity` 8; and a `vec3` 12. An optional has a byte before its value, which is 0 for `none`.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct ramus_packed {
    pub bytes: [u8; 16],
}

/// One call to a direct hook. It says where things are, so that a hook pays only for what it reads. None of them is
/// aligned: use memcpy. It lasts until the hook returns. Only the library makes one, so later releases may add members
/// at its end.
#[repr(C)]
pub struct ramus_frame {
    /// What the function that runs the hook was given.
    pub user: *mut c_void,
    /// That of the extern's binding.
    pub data: *const c_void,
    /// The call's own bytes.
    pub bytes: *mut u8,
    /// For each parameter, where in `bytes` its packed argument is. That of an `out` parameter is the number of its
    /// key, a uint16_t.
    pub arg_at: *const u32,
    /// `*block` is the agent's memory, to be read only.
    pub block: *const *const u8,
    pub block_size: usize,
    /// For each key, where in `*block` its packed value is. If the key's number or its value is out of bounds, as
    /// for a `shared` key, use ramus_frame_read.
    pub key_at: *const u32,
    pub key_count: usize,
    /// The agent is `{*slot, generations[*slot]}`.
    pub slot: *const u32,
    pub generations: *const u32,
    /// The agent's clock is this, less the ramus_duration at `birth_at`.
    pub clock: ramus_duration,
    /// The length of this tick.
    pub dt: ramus_duration,
    /// In `*block`: the agent's ramus_entity.
    pub entity_at: u32,
    /// In `*block`.
    pub birth_at: u32,
    /// In `bytes`, for a task: the uint64_t that the hook may change, as `state` of a ramus_call.
    pub state_at: u32,
    /// In `bytes`, for a task: the uint32_t that is `run` of its ramus_task.
    pub run_at: u32,
    /// In `bytes`, for a task: a byte that has a bit of `aborting_mask` set if it is winding down.
    pub aborting_at: u32,
    pub aborting_mask: u32,
    /// In `bytes`, for a service: the ramus_duration that it has run since its last tick.
    pub elapsed_at: u32,
    /// Where a function leaves its result. It starts as zeros.
    pub result: *mut ramus_packed,
    /// The ramus_call functions, but for ramus_call_give, take any ramus_call that has this as its `context`.
    pub context: *const ramus_context,
}

/// Serves one hook of one extern. It answers as a ramus_callback does.
pub type ramus_direct = Option<unsafe extern "C" fn(frame: *const ramus_frame) -> MaybeUninit<ramus_answer>>;

/// All that one thread knows of one hook. The game is lent its start.
#[repr(C)]
pub struct Direct {
    pub frame: ramus_frame,
    pub function: ramus_direct,
    /// From its first batch on.
    pub context: MaybeUninit<ramus_context>,
    pub kind: ExternKind,
    pub hook: Hook,
    pub detail: u32,
    /// Of the bytes that hold its arguments.
    pub length: u32,
    /// What its frame points to.
    pub _arg_at: Vec<u32>,
    /// For each parameter, if it is `out`.
    pub outs: Vec<Option<Carrier>>,
    pub result: Option<Carrier>,
}

impl Direct {
    /// Calls the hook, if the game has one. The entry must be ready for the frame's context.
    #[inline(always)]
    pub unsafe fn call(this: *mut Self, frame: Frame, hook: Hook) -> Option<i32> {
        // SAFETY: the caller's promise, and the header's.
        unsafe {
            let function = (*this).function?;
            (*this).frame.bytes = frame.parts().0.0.as_ptr().cast_mut().cast();
            // The other hooks may be called for a paused agent, whose clock is not the crowd's.
            if !matches!(hook, Hook::Start | Hook::Tick) {
                let birth = (*(*this).frame.block).add(header::BIRTH.offset as usize).cast::<i64>().read_unaligned();
                (*this).frame.clock = birth.wrapping_add(frame.context().now().as_nanos() as i64);
            }
            if hook == Hook::Call {
                let mut result = ramus_packed::default();
                (*this).frame.result = &raw mut result;
                heed_fault(function(this.cast()));
                (*this).give(frame, &result);
                return Some(0);
            }
            let answer = function(this.cast());
            let is = |known: ramus_answer| answer.as_ptr().cast::<i32>().read() == known as i32;
            Some(match hook {
                Hook::Tick if is(RAMUS_RUNNING) => Status::Running as i32,
                _ => (*this).status(answer, hook) as i32,
            })
        }
    }

    #[inline(always)]
    unsafe fn status(&self, answer: MaybeUninit<ramus_answer>, hook: Hook) -> Status {
        let unchanged = if hook == Hook::Abort { Status::Failure } else { Status::Waiting };
        let by_answer = [unchanged, Status::Success, Status::Failure, Status::Running, Status::Waiting];
        // SAFETY: an answer is an `int` that has been given a value.
        let number = unsafe { answer.as_ptr().cast::<u32>().read() };
        // SAFETY: the same.
        by_answer.get(number as usize).copied().unwrap_or_else(|| unsafe { self.refuse(answer) })
    }

    #[cold]
    unsafe fn refuse(&self, answer: MaybeUninit<ramus_answer>) -> Status {
        // SAFETY: the header's promise.
        unsafe { heed_fault(answer) };
        // SAFETY: the same.
        (self.kind == ExternKind::Task)
            .then(|| unsafe { self.context().refused().status(answer, self.as_call().name()) });
        Status::Failure
    }

    fn give(&self, frame: Frame, result: &ramus_packed) {
        let Some(carrier) = &self.result else { return };
        if carrier.fits(result) {
            return (carrier.give)(frame, result);
        }
        self.context().refused().note(self.misfit(None));
        (carrier.give)(frame, &ramus_packed::default());
    }

    #[cold]
    fn misfit(&self, param: Option<usize>) -> Failure {
        let declared = self.as_call().declared();
        let name = param.map_or(&declared.name, |index| &declared.params[index].name);
        Failure(RAMUS_ERROR_WRONG_TYPE, format!("`{name}` was given a number that is no variant of its enum"))
    }

    #[inline]
    fn context(&self) -> &ramus_context {
        // SAFETY: only a running hook leads here.
        unsafe { self.context.assume_init_ref() }
    }

    /// The running hook's frame, read up to its arguments.
    #[inline(always)]
    fn frame(&self) -> Frame<'_> {
        // SAFETY: `call` took the pointer from the hook's own bytes, which hold its arguments.
        let data = unsafe { std::slice::from_raw_parts(self.frame.bytes.cast::<Cell<u8>>(), self.length as usize) };
        let mut frame = Frame::from_parts(self.context().cx(), Memory(data), self.detail);
        match self.kind {
            ExternKind::Task => _ = frame.task(),
            ExternKind::Service => _ = frame.service(),
            ExternKind::Function => {}
        }
        frame
    }

    pub fn as_call(&self) -> Call<'_> {
        self.frame().call(self.hook)
    }

    #[inline]
    fn out(&self, index: usize) -> Result<&Carrier> {
        self.outs.get(index).and_then(Option::as_ref).ok_or_else(|| self.no_out(index))
    }

    #[cold]
    fn no_out(&self, index: usize) -> Failure {
        Failure(RAMUS_ERROR_RANGE, format!("`{}` has no `out` parameter at {index}", self.as_call().name()))
    }
}

/// Moves the values of one type between a frame and their packed form.
pub struct Carrier {
    /// Where the argument lies.
    at: u32,
    /// For an enum: whether it is optional, and how many variants it has.
    variants: Option<(bool, u32)>,
    read: fn(&Direct, u32, &mut ramus_packed),
    write: fn(&Direct, u32, &ramus_packed),
    give: fn(Frame, &ramus_packed),
}

impl Carrier {
    /// A name, a struct and a list have none.
    pub fn new(ty: Type, at: u32, types: &Types) -> Option<Self> {
        fn unpack<V: Data>(frame: &Frame, packed: &ramus_packed) -> V {
            V::load(Source::new(&packed.bytes[..], 0, frame.context().whereabouts().codec))
        }
        fn of<V: Data>(at: u32) -> Carrier {
            Carrier {
                at,
                variants: None,
                read: |direct, at, packed| {
                    let mut frame = direct.frame().at(at);
                    let mut sink = Sink::new(Memory::new(&mut packed.bytes), frame.context().whereabouts().codec);
                    frame.out::<V>().get().store(&mut sink, 0);
                },
                write: |direct, at, packed| {
                    let mut frame = direct.frame().at(at);
                    frame.out::<V>().set(unpack(&frame, packed));
                },
                give: |frame, packed| _ = frame.give::<V>(unpack(&frame, packed)),
            }
        }
        // An enum has the bytes of an `int`, and a duration those of an entity.
        let [plain, optional]: [fn(u32) -> Self; 2] = match ty.base {
            Base::Bool => [of::<bool>, of::<Option<bool>>],
            Base::Int | Base::Enum(_) => [of::<i32>, of::<Option<i32>>],
            Base::Float => [of::<f32>, of::<Option<f32>>],
            Base::Entity | Base::Duration => [of::<Entity>, of::<Option<Entity>>],
            Base::Vec3 => [of::<Vec3>, of::<Option<Vec3>>],
            Base::Name | Base::Struct(_) | Base::List(_) => return None,
        };
        let variants = match ty.base {
            Base::Enum(id) => Some((ty.optional, types.enums[id as usize].variants.len() as u32)),
            _ => None,
        };
        Some(Self { variants, ..if ty.optional { optional(at) } else { plain(at) } })
    }

    #[inline]
    fn fits(&self, packed: &ramus_packed) -> bool {
        self.variants.is_none_or(|(optional, count)| {
            (optional && packed.bytes[0] == 0)
                || u32::from_le_bytes(Read::bytes(&packed.bytes[..], optional.into())) < count
        })
    }
}

/// What is refused also fails the tick, since a generated header has nobody to tell.
#[inline(always)]
unsafe fn with_direct(frame: *const ramus_frame, work: impl FnOnce(&Direct) -> Result) -> ramus_status {
    guard(|| {
        // SAFETY: the library lends a frame only as the start of such an entry.
        let direct = given(unsafe { frame.cast::<Direct>().as_ref() }, "frame")?;
        caught(|| work(direct)).inspect_err(|failure| direct.context().refused().note(failure.clone()))
    })
}

/// Reads the key of the `out` parameter at `index`. A call that is refused also fails the tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_frame_read(
    frame: *const ramus_frame,
    index: usize,
    value: Option<&mut MaybeUninit<ramus_packed>>,
) -> ramus_status {
    let read = |direct: &Direct| {
        let carrier = direct.out(index)?;
        (carrier.read)(direct, carrier.at, given(value, "value")?.write(ramus_packed::default()));
        Ok(())
    };
    // SAFETY: the header's promise.
    unsafe { with_direct(frame, read) }
}

/// Writes keys at once: for each bit `1 << index` of `which`, `values[index]` to that of the `out` parameter at `index`.
/// A value that is refused is left out, and also fails the tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_frame_write(
    frame: *const ramus_frame,
    mut which: u32,
    values: *const ramus_packed,
) -> ramus_status {
    let write = |direct: &Direct| {
        given((!values.is_null()).then_some(()), "values")?;
        let mut refused = None;
        while which != 0 {
            let index = which.trailing_zeros() as usize;
            // SAFETY: the header's promise.
            let (carrier, value) = (direct.out(index)?, unsafe { &*values.add(index) });
            match carrier.fits(value) {
                true => (carrier.write)(direct, carrier.at, value),
                false => refused = refused.or(Some(index)),
            }
            which &= which - 1;
        }
        refused.map_or(Ok(()), |index| Err(direct.misfit(Some(index))))
    };
    // SAFETY: the header's promise.
    unsafe { with_direct(frame, write) }
}
