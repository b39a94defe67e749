//! The loop around [`Entry::Tick`](ramus_runtime::abi::Entry::Tick) that [`sweep`] describes.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, InstBuilder, Value, types};
use cranelift_frontend::FunctionBuilder;
use ramus_runtime::abi::{header, input, stride, sweep};
use ramus_runtime::ir::{Function, Module, Space};

use super::flags;

/// What it takes to get from one agent to the next.
#[derive(Clone, Copy)]
pub(super) struct Stride {
    bytes: u32,
    /// Code that never asks for an answer makes no agent quiet.
    may_be_quiet: bool,
}

impl Stride {
    pub fn of(module: &Module) -> Self {
        let asks = |function: &Function| function.extent(Space::Input) > input::ANSWER.offset.into();
        Self { bytes: stride(module.state_size), may_be_quiet: module.functions.iter().any(asks) }
    }
}

pub(super) struct Sweep {
    /// Takes an agent's block, and where the next index lies.
    head: Block,
    /// Takes what the tick returns.
    pub tail: Block,
    pub state: Value,
}

impl Sweep {
    /// Leaves the builder where a tick begins.
    pub fn open(b: &mut FunctionBuilder, first: Value, context: Value) -> Self {
        let [head, tail] = [b.create_block(), b.create_block()];
        let [state, _, _] = [head, head, tail].map(|block| b.append_block_param(block, types::I64));
        let next = b.ins().load(types::I64, flags(), context, sweep::NEXT as i32);
        b.ins().jump(head, &[first.into(), next.into()]);
        b.switch_to_block(head);
        Self { head, tail, state }
    }

    pub fn close(self, b: &mut FunctionBuilder, context: Value, stride: Stride) {
        let load = |b: &mut FunctionBuilder, offset: u32| b.ins().load(types::I64, flags(), context, offset as i32);
        let store =
            |b: &mut FunctionBuilder, offset: u32, value| _ = b.ins().store(flags(), value, context, offset as i32);
        let number = |b: &mut FunctionBuilder, number: u32| b.ins().iconst(types::I64, i64::from(number));
        let (word, [more, done]) = (b.block_params(self.tail)[0], [(); 2].map(|()| b.create_block()));

        b.switch_to_block(self.tail);
        let (next, end) = (b.block_params(self.head)[1], load(b, sweep::END));
        let is_last = b.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, next, end);
        b.ins().brif(is_last, done, &[], more, &[]);

        b.switch_to_block(more);
        let (index, three) = (b.ins().uload16(types::I64, flags(), next, 0), number(b, 3));
        let (offset, words) = (b.ins().ishl(index, three), load(b, sweep::WORDS));
        let address = b.ins().iadd(words, offset);
        if stride.may_be_quiet {
            let (found, threshold) = (b.ins().load(types::I64, flags(), address, 0), load(b, sweep::THRESHOLD));
            let (is_quiet, turn) = (b.ins().icmp(IntCC::UnsignedGreaterThan, found, threshold), b.create_block());
            b.ins().brif(is_quiet, done, &[], turn, &[]);
            b.switch_to_block(turn);
            let zero = b.ins().iconst(types::I32, 0);
            store(b, input::ANSWER.offset, zero);
        }
        let (last, two) = (load(b, sweep::WORD), number(b, 2));
        b.ins().store(flags(), word, last, 0);
        store(b, sweep::WORD, address);
        let after = b.ins().iadd(next, two);
        let stride = number(b, stride.bytes);
        let (offset, blocks) = (b.ins().imul(index, stride), load(b, sweep::BLOCKS));
        let state = b.ins().iadd(offset, blocks);
        store(b, input::STATE_POINTER, state);
        let first = load(b, sweep::FIRST_SLOT);
        let slot = b.ins().iadd(index, first);
        b.ins().istore32(flags(), slot, context, sweep::SLOT as i32);
        let (clock, birth) =
            (load(b, sweep::CLOCK), b.ins().load(types::I64, flags(), state, header::BIRTH.offset as i32));
        let now = b.ins().isub(clock, birth);
        store(b, input::NOW.offset, now);
        b.ins().jump(self.head, &[state.into(), after.into()]);

        b.switch_to_block(done);
        store(b, sweep::NEXT, next);
        b.ins().return_(&[word]);
    }
}
