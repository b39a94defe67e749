//! The loop over a list of agents, around a second copy of [`Entry::Tick`](ramus_runtime::abi::Entry::Tick).
//!
//! It does what the crowd's own loop does for the interpreter. Most ticks are so short that a call would be a
//! quarter of them.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData, Value, types};
use cranelift_frontend::FunctionBuilder;
use ramus_runtime::abi::{header, input, sweep};

use super::flags;

pub(super) struct Sweep {
    arguments: Value,
    context: Value,
    /// Takes the address of the next index in the list.
    head: Block,
    /// Takes what the tick returns.
    pub tail: Block,
    pub state: Value,
}

fn word(b: &mut FunctionBuilder, base: Value, offset: u32) -> Value {
    b.ins().load(types::I64, flags(), base, offset as i32)
}

fn times(b: &mut FunctionBuilder, value: Value, factor: u32) -> Value {
    let factor = b.ins().iconst(types::I64, i64::from(factor));
    b.ins().imul(value, factor)
}

impl Sweep {
    /// Turns to an agent, and leaves the builder where its tick begins.
    pub fn open(b: &mut FunctionBuilder, arguments: Value, context: Value, stride: u32) -> Self {
        let [head, tail] = [b.create_block(), b.create_block()];
        let [next, _] = [head, tail].map(|block| b.append_block_param(block, types::I64));
        let first = word(b, arguments, sweep::LIST);
        b.ins().jump(head, &[first.into()]);

        b.switch_to_block(head);
        let index = b.ins().uload16(types::I64, flags(), next, 0);
        let (offset, blocks) = (times(b, index, stride), word(b, arguments, sweep::BLOCKS));
        let state = b.ins().iadd(offset, blocks);
        b.ins().store(MemFlagsData::trusted(), state, context, input::STATE_POINTER as i32);
        let first = word(b, arguments, sweep::FIRST_SLOT);
        let slot = b.ins().iadd(index, first);
        b.ins().istore32(MemFlagsData::trusted(), slot, context, input::SLOT as i32);
        let (clock, birth) = (word(b, arguments, sweep::CLOCK), word(b, state, header::BIRTH.offset));
        let now = b.ins().isub(clock, birth);
        b.ins().store(flags(), now, context, input::NOW.offset as i32);
        Self { arguments, context, head, tail, state }
    }

    /// Stores the agent's next wake-up, and goes on to the next.
    pub fn close(self, b: &mut FunctionBuilder) {
        let Self { arguments, context, head, tail, state } = self;
        let (next, wake, [sound, done]) =
            (b.block_params(head)[0], b.block_params(tail)[0], [b.create_block(), b.create_block()]);
        let stopped = b.append_block_param(done, types::I64);
        b.switch_to_block(tail);
        let muted = b.ins().load(types::I8, flags(), context, input::MUTED as i32);
        b.ins().brif(muted, done, &[next.into()], sound, &[]);

        b.switch_to_block(sound);
        let (index, wakes) = (b.ins().uload16(types::I64, flags(), next, 0), word(b, arguments, sweep::WAKES));
        let [shift, step] = [3, 2].map(|number| b.ins().iconst(types::I64, number));
        let (offset, birth) = (b.ins().ishl(index, shift), word(b, state, header::BIRTH.offset));
        let (address, wake) = (b.ins().iadd(wakes, offset), b.ins().iadd(wake, birth));
        b.ins().store(flags(), wake, address, 0);
        let (next, end) = (b.ins().iadd(next, step), word(b, arguments, sweep::END));
        let more = b.ins().icmp(IntCC::NotEqual, next, end);
        b.ins().brif(more, head, &[next.into()], done, &[next.into()]);

        b.switch_to_block(done);
        b.set_cold_block(done);
        b.ins().return_(&[stopped]);
    }
}
