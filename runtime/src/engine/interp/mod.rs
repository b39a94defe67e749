//! The interpreter: the IR as flat register code, for platforms that forbid a JIT.
//!
//! Nothing recurses, so every function has registers of its own in one file, and so have the constants,
//! each function's return address and its frame. A call is a few copies and a jump.

mod assemble;
mod fuse;

use crate::abi::{Entry, input};
use crate::ir::{BinOp, Bytes, Place, Scratch, Space, Ty, UnOp, Width, reference};
use crate::state::{Memory, Read};

/// An index into the register file.
type R = u32;
/// An index into the code.
type Pc = u32;

/// The first ones can say all of the IR. The rest are short ways for what trees do most, which take one dispatch
/// where those take several.
#[rustfmt::skip]
#[derive(Clone, Copy, Debug)]
enum Op {
    Copy { to: R, from: R },
    Unary { op: UnOp, ty: Ty, to: R, a: R },
    Binary { op: BinOp, ty: Ty, to: R, a: R, b: R },
    Select { to: R, condition: R, a: R, b: R },
    Load { to: R, from: Place, frame: R },
    Store { from: R, to: Place, frame: R },
    LoadAt { to: R, at: R, width: Width },
    StoreAt { from: R, at: R, width: Width },
    Host { to: R, hook: u32, detail: u32, data: Bytes, frame: R },
    Jump(Pc),
    /// Takes `then` if the register and the mask have a bit in common.
    Test { a: R, mask: u64, then: Pc, otherwise: Pc },
    /// `count` targets and then the default lie at `table`.
    Switch { value: R, table: u32, count: u32 },
    Call { target: Pc, link: R },
    Return { link: R },
    Halt { result: R },

    And { to: R, a: R, b: R },
    Or { to: R, a: R, b: R },
    Min { to: R, a: R, b: R },
    Max { to: R, a: R, b: R },
    /// Of `I32`s if `narrow`.
    Add { to: R, a: R, b: R, narrow: bool },
    Sub { to: R, a: R, b: R, narrow: bool },
    Now { to: R },
    Answer { to: R },
    LoadByte { to: R, offset: u32 },
    LoadInt { to: R, offset: u32 },
    LoadLong { to: R, offset: u32 },
    StoreByte { from: R, offset: u32 },
    StoreShort { from: R, offset: u32 },
    StoreInt { from: R, offset: u32 },
    StoreLong { from: R, offset: u32 },
    UpdateByte { offset: u32, keep: u8, set: u8 },
    TestByte { offset: u32, mask: u8, then: Pc, otherwise: Pc },
    /// Takes `then` if the integer `a` is less than `b`, or with `or_equal` equal to it.
    Less { a: R, b: R, or_equal: bool, then: Pc, otherwise: Pc },
    Equal { a: R, b: R, then: Pc, otherwise: Pc },
    /// Takes `then` if the `I32` lies from `low` to `span` above it.
    Within { a: R, low: u32, span: u32, then: Pc, otherwise: Pc },
    IntWithin { offset: u32, low: u32, span: u32, then: Pc, otherwise: Pc },
    /// A run of those, each the `otherwise` of the last, as the children of a selector are. They lie at `first`.
    FirstWithin { first: u32, count: u32, otherwise: Pc },
}

#[derive(Clone, Copy)]
struct Range {
    offset: u32,
    low: u32,
    span: u32,
    then: Pc,
}

/// What interpreted code runs on.
pub trait Environment {
    fn state(&self) -> Memory<'_>;
    fn shared(&self) -> Memory<'_>;
    fn input(&self) -> Memory<'_>;
    fn call_hook(&self, hook: u32, detail: u32, data: Memory) -> i32;
}

#[derive(Default)]
pub struct Bytecode {
    ops: Vec<Op>,
    tables: Vec<Pc>,
    ranges: Vec<Range>,
    entries: Vec<Pc>,
    /// The register file as it starts, with the constants in place.
    registers: Vec<u64>,
    buffer_size: usize,
    scratch: Scratch,
}

/// What one thread needs to run one build of a tree.
#[derive(Default)]
pub struct Machine {
    registers: Vec<u64>,
    buffer: Vec<u8>,
    scratch: Vec<u8>,
}

impl Machine {
    /// All that native code needs.
    pub(crate) fn with_scratch(Scratch { size, constants }: &Scratch) -> Self {
        // Every space holds the widest access.
        let mut scratch = vec![0; (*size).max(8) as usize];
        constants.iter().for_each(|(offset, bytes)| scratch[*offset as usize..][..bytes.len()].copy_from_slice(bytes));
        Self { scratch, ..Self::default() }
    }

    #[inline]
    pub(crate) fn scratch(&mut self, needed: &Scratch) -> Memory<'_> {
        assert!(self.scratch.len() >= needed.size.max(8) as usize, "the machine belongs to other code");
        Memory::new(&mut self.scratch)
    }
}

impl Bytecode {
    pub fn machine(&self) -> Machine {
        Machine {
            registers: self.registers.clone(),
            buffer: vec![0; self.buffer_size],
            ..Machine::with_scratch(&self.scratch)
        }
    }

    pub fn run(&self, machine: &mut Machine, entry: Entry, cx: &impl Environment) -> i64 {
        let (ops, registers, state) = (&self.ops[..], &mut machine.registers[..], cx.state());
        let (buffer, scratch) = (Memory::new(&mut machine.buffer), Memory::new(&mut machine.scratch));
        let memory = |space, frame: u64| match space {
            Space::State => state,
            Space::Frame => state.from(frame as u32),
            Space::Shared => cx.shared(),
            Space::Input => cx.input(),
            Space::Buffer => buffer,
            Space::Scratch => scratch,
        };
        let follow = |at: u64, width: Width| {
            let (space, offset) = reference::split(at as u32);
            let memory = memory(reference::SPACES[space], 0);
            (memory, offset.min(memory.0.len() as u32 - width.size()))
        };
        let wrap = |bits: u64, narrow| if narrow { bits as i32 as u64 } else { bits };
        let mut next = ops[self.entries[entry as usize] as usize..].iter();
        macro_rules! r {
            ($index:expr) => {
                registers[$index as usize]
            };
        }
        macro_rules! jump {
            ($target:expr) => {
                next = ops[$target as usize..].iter()
            };
        }
        // A real branch lets the processor run ahead; with a conditional move, every dispatch would wait for its data.
        macro_rules! branch {
            ($holds:expr, $then:expr, $otherwise:expr) => {
                if $holds { jump!(std::hint::black_box($then)) } else { jump!($otherwise) }
            };
        }
        loop {
            match *next.next().expect("every function ends in an exit") {
                Op::Copy { to, from } => r!(to) = r!(from),
                Op::Unary { op, ty, to, a } => r!(to) = op.apply(ty, r!(a)),
                Op::Binary { op, ty, to, a, b } => r!(to) = op.apply(ty, r!(a), r!(b)),
                Op::Select { to, condition, a, b } => r!(to) = r!(if r!(condition) != 0 { a } else { b }),
                Op::Load { to, from, frame } => r!(to) = memory(from.space, r!(frame)).read(from),
                Op::Store { from, to, frame } => memory(to.space, r!(frame)).set(to, r!(from)),
                Op::LoadAt { to, at, width } => {
                    let (memory, offset) = follow(r!(at), width);
                    r!(to) = memory.load(offset, width);
                }
                Op::StoreAt { from, at, width } => {
                    let (memory, offset) = follow(r!(at), width);
                    memory.store(offset, width, r!(from));
                }
                Op::Host { to, hook, detail, data, frame } => {
                    let data = memory(data.space, r!(frame)).part(data.offset, data.length);
                    r!(to) = cx.call_hook(hook, detail, data) as u64;
                }
                Op::Jump(target) => jump!(target),
                Op::Test { a, mask, then, otherwise } => branch!(r!(a) & mask != 0, then, otherwise),
                Op::Switch { value, table, count } => {
                    jump!(self.tables[(table + (r!(value) as u32).min(count)) as usize])
                }
                Op::Call { target, link } => {
                    r!(link) = (ops.len() - next.len()) as u64;
                    jump!(target);
                }
                Op::Return { link } => jump!(r!(link)),
                Op::Halt { result } => return r!(result) as i64,

                Op::And { to, a, b } => r!(to) = r!(a) & r!(b),
                Op::Or { to, a, b } => r!(to) = r!(a) | r!(b),
                Op::Min { to, a, b } => r!(to) = (r!(a) as i64).min(r!(b) as i64) as u64,
                Op::Max { to, a, b } => r!(to) = (r!(a) as i64).max(r!(b) as i64) as u64,
                Op::Add { to, a, b, narrow } => r!(to) = wrap(r!(a).wrapping_add(r!(b)), narrow),
                Op::Sub { to, a, b, narrow } => r!(to) = wrap(r!(a).wrapping_sub(r!(b)), narrow),
                Op::Now { to } => r!(to) = cx.input().read(input::NOW),
                Op::Answer { to } => r!(to) = cx.input().read(input::ANSWER),
                Op::LoadByte { to, offset } => r!(to) = state.load(offset, Width::U8),
                Op::LoadInt { to, offset } => r!(to) = state.load(offset, Width::I32),
                Op::LoadLong { to, offset } => r!(to) = state.load(offset, Width::I64),
                Op::StoreByte { from, offset } => state.store(offset, Width::U8, r!(from)),
                Op::StoreShort { from, offset } => state.store(offset, Width::U16, r!(from)),
                Op::StoreInt { from, offset } => state.store(offset, Width::I32, r!(from)),
                Op::StoreLong { from, offset } => state.store(offset, Width::I64, r!(from)),
                Op::UpdateByte { offset, keep, set } => {
                    state.store(offset, Width::U8, state.load(offset, Width::U8) & u64::from(keep) | u64::from(set));
                }
                Op::TestByte { offset, mask, then, otherwise } => {
                    branch!(state.load(offset, Width::U8) as u8 & mask != 0, then, otherwise)
                }
                Op::Less { a, b, or_equal, then, otherwise } => {
                    branch!(((r!(a) as i64) < r!(b) as i64) | (or_equal & (r!(a) == r!(b))), then, otherwise)
                }
                Op::Equal { a, b, then, otherwise } => branch!(r!(a) == r!(b), then, otherwise),
                Op::Within { a, low, span, then, otherwise } => {
                    branch!((r!(a) as u32).wrapping_sub(low) <= span, then, otherwise)
                }
                Op::IntWithin { offset, low, span, then, otherwise } => {
                    branch!((state.load(offset, Width::I32) as u32).wrapping_sub(low) <= span, then, otherwise)
                }
                Op::FirstWithin { first, count, otherwise } => {
                    let holds = |range: &&Range| {
                        (state.load(range.offset, Width::I32) as u32).wrapping_sub(range.low) <= range.span
                    };
                    let mut ranges = self.ranges[first as usize..][..count as usize].iter();
                    jump!(ranges.find(holds).map_or(otherwise, |range| range.then));
                }
            }
        }
    }
}
