//! The short ways: which of the IR's instructions, and which runs of them, have an operation of their own.

use super::{Bytecode, Op, Pc, R, Range};
use crate::abi::input;
use crate::ir::{BinOp, Exit, Function, Inst, Operand, Place, Reg, Space, Ty, Width};

/// The same operation, in its fastest form.
pub(super) fn specialise(op: Op) -> Op {
    match op {
        Op::Binary { op: kind, ty: ty @ (Ty::I32 | Ty::I64), to, a, b } => match kind {
            BinOp::And => Op::And { to, a, b },
            BinOp::Or => Op::Or { to, a, b },
            BinOp::Min => Op::Min { to, a, b },
            BinOp::Max => Op::Max { to, a, b },
            BinOp::Add => Op::Add { to, a, b, narrow: ty == Ty::I32 },
            BinOp::Sub => Op::Sub { to, a, b, narrow: ty == Ty::I32 },
            _ => op,
        },
        Op::Load { to, from: input::NOW, .. } => Op::Now { to },
        Op::Load { to, from: input::ANSWER, .. } => Op::Answer { to },
        Op::Load { to, from: Place { space: Space::State, offset, width }, .. } => match width {
            Width::U8 => Op::LoadByte { to, offset },
            Width::I32 => Op::LoadInt { to, offset },
            Width::I64 => Op::LoadLong { to, offset },
            Width::U16 | Width::F32 => op,
        },
        Op::Store { from, to: Place { space: Space::State, offset, width }, .. } => match width {
            Width::U8 => Op::StoreByte { from, offset },
            Width::I32 | Width::F32 => Op::StoreInt { from, offset },
            Width::I64 => Op::StoreLong { from, offset },
            Width::U16 => Op::StoreShort { from, offset },
        },
        _ => op,
    }
}

/// Finds runs of instructions that hand a value to the next and to nothing else.
pub(super) struct Fuser<'a> {
    function: &'a Function,
    uses: Vec<u32>,
}

impl<'a> Fuser<'a> {
    pub fn new(function: &'a Function) -> Self {
        Self { function, uses: function.uses() }
    }

    /// Takes the last of `insts` if it makes `value` for one use.
    fn source(&self, insts: &mut &'a [Inst], value: Operand, fits: impl FnOnce(&Inst) -> bool) -> Option<&'a Inst> {
        let Operand::Reg(reg @ Reg(index)) = value else { return None };
        let last = insts.last().filter(|last| self.uses[index as usize] == 1 && last.results() == [reg] && fits(last));
        last.and_then(|_| insts.split_off_last())
    }

    /// The same for a load from the state, whose offset it gives.
    fn load(&self, insts: &mut &'a [Inst], value: Operand, width: Width) -> Option<u32> {
        let fits =
            |inst: &Inst| matches!(inst, Inst::Load { from, .. } if (from.space, from.width) == (Space::State, width));
        self.source(insts, value, fits)?.bytes().map(|bytes| bytes.offset)
    }

    /// The same for `a op constant`.
    fn with_constant(&self, insts: &mut &'a [Inst], value: Operand, op: BinOp) -> Option<(Operand, u64)> {
        let fits = |inst: &Inst| matches!(*inst, Inst::Binary { op: found, b: Operand::Const(..), .. } if found == op);
        match *self.source(insts, value, fits)? {
            Inst::Binary { a, b: Operand::Const(_, constant), .. } => Some((a, constant)),
            _ => None,
        }
    }

    /// Three instructions that change some bits of a byte.
    pub fn update(&self, insts: &'a [Inst]) -> Option<Op> {
        let (&Inst::Store { to: Place { space: Space::State, offset, width: Width::U8 }, from }, mut rest) =
            insts.get(..3)?.split_last()?
        else {
            return None;
        };
        let set = self.with_constant(&mut rest, from, BinOp::Or).map(|(old, set)| (old, u8::MAX, set as u8));
        let (old, keep, set) =
            set.or_else(|| self.with_constant(&mut rest, from, BinOp::And).map(|(old, keep)| (old, keep as u8, 0)))?;
        (self.load(&mut rest, old, Width::U8)? == offset).then_some(Op::UpdateByte { offset, keep, set })
    }

    /// A block's branch, with as many of its last instructions as it can take from `insts`.
    pub fn branch(
        &self,
        insts: &mut &'a [Inst],
        exit: &Exit,
        label: Pc,
        mut register: impl FnMut(Operand) -> R,
    ) -> Option<Op> {
        let Exit::Branch { mut condition, then, otherwise } = *exit else { return None };
        let (mut then, mut otherwise) = (label + then.0, label + otherwise.0);
        let compares = |inst: &Inst| {
            matches!(*inst, Inst::Binary { op: BinOp::Eq | BinOp::Ne | BinOp::Lt | BinOp::Le, a, .. } if !self.function.type_of(a).is_float())
                || matches!(inst, Inst::Binary { op: BinOp::Below, b: Operand::Const(Ty::I32, 1..), .. })
        };
        // Whether flags are all clear is their test, turned round.
        let is_zero =
            |inst: &Inst| matches!(inst, Inst::Binary { op: BinOp::Eq, b: Operand::Const(Ty::I32 | Ty::I64, 0), .. });
        if let Some(&Inst::Binary { a, .. }) = self.source(insts, condition, is_zero) {
            (condition, then, otherwise) = (a, otherwise, then);
            if let Some(offset) = self.load(insts, a, Width::I32) {
                return Some(Op::IntWithin { offset, low: 0, span: 0, then: otherwise, otherwise: then });
            }
        }
        let Some(&Inst::Binary { op, a, b, .. }) = self.source(insts, condition, compares) else {
            let (a, mask) = self.with_constant(insts, condition, BinOp::And).unwrap_or((condition, u64::MAX));
            return Some(match self.load(insts, a, Width::U8) {
                Some(offset) => Op::TestByte { offset, mask: mask as u8, then, otherwise },
                None => Op::Test { a: register(a), mask, then, otherwise },
            });
        };
        // Every comparison of an `I32` with a constant is a range, or the outside of one.
        let (lowest, below) = (i32::MIN as u32, |high: u64| (high as u32).wrapping_sub(i32::MIN as u32));
        let (a, low, span, outside) = match (op, a, b) {
            (BinOp::Eq | BinOp::Ne, _, Operand::Const(Ty::I32, bits)) => (a, bits as u32, 0, op == BinOp::Ne),
            (BinOp::Le, _, Operand::Const(Ty::I32, bits)) => (a, lowest, below(bits), false),
            (BinOp::Lt, Operand::Const(Ty::I32, bits), _) => (b, lowest, below(bits), true),
            (BinOp::Le, Operand::Const(Ty::I32, bits), _) => (b, bits as u32, !below(bits), false),
            (BinOp::Lt, _, Operand::Const(Ty::I32, bits)) => (a, bits as u32, !below(bits), true),
            (BinOp::Below, _, Operand::Const(_, end)) => {
                let (a, low) = self.with_constant(insts, a, BinOp::Sub).unwrap_or((a, 0));
                (a, low as u32, end as u32 - 1, false)
            }
            (BinOp::Eq, ..) => return Some(Op::Equal { a: register(a), b: register(b), then, otherwise }),
            (BinOp::Ne, ..) => {
                return Some(Op::Equal { a: register(a), b: register(b), then: otherwise, otherwise: then });
            }
            _ => return Some(Op::Less { a: register(a), b: register(b), or_equal: op == BinOp::Le, then, otherwise }),
        };
        if outside {
            (then, otherwise) = (otherwise, then);
        }
        Some(match self.load(insts, a, Width::I32) {
            Some(offset) => Op::IntWithin { offset, low, span, then, otherwise },
            None => Op::Within { a: register(a), low, span, then, otherwise },
        })
    }
}

/// These work on code whose labels are resolved.
impl Bytecode {
    /// Makes one operation of each run of tests of `I32`s. A jump into the middle of one tests the rest of it.
    pub(super) fn join_tests(&mut self) {
        let mut joined = vec![false; self.ops.len()];
        for start in 0..self.ops.len() {
            let (mut run, mut at) = (Vec::new(), start);
            while let Op::IntWithin { offset, low, span, then, otherwise } = self.ops[at]
                && !std::mem::replace(&mut joined[at], true)
            {
                run.push((at, Range { offset, low, span, then }));
                at = otherwise as usize;
            }
            for (count, &(place, range)) in (1..=run.len() as u32).rev().zip(&run).filter(|_| run.len() > 2) {
                self.ops[place] = Op::FirstWithin { first: self.ranges.len() as u32, count, otherwise: at as Pc };
                self.ranges.push(range);
            }
        }
    }

    /// A jump to an operation that goes elsewhere becomes that operation.
    pub(super) fn skip_jumps(&mut self) {
        for index in 0..self.ops.len() {
            if let Op::Jump(target) = self.ops[index]
                && let found @ (Op::Test { .. }
                | Op::TestByte { .. }
                | Op::Less { .. }
                | Op::Equal { .. }
                | Op::Within { .. }
                | Op::IntWithin { .. }
                | Op::Switch { .. }
                | Op::Return { .. }
                | Op::Halt { .. }) = self.ops[target as usize]
            {
                self.ops[index] = found;
            }
        }
    }
}
