//! One IR function to Cranelift's IR.

use cranelift_codegen::ir::{self as clif, AbiParam, InstBuilder, MemFlagsData, Value, types};
use cranelift_codegen::isa::TargetIsa;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use ramus_runtime::abi::input;
use ramus_runtime::ir::*;
use rustc_hash::FxHashMap;

use super::arithmetic::{float_binary, int_binary, unary};
use super::registers::Registers;
use super::sweep::Sweep;
use super::{Declared, flags, machine_type};

struct Translator<'a> {
    b: FunctionBuilder<'a>,
    function: &'a Function,
    declared: &'a [Declared],
    registers: Registers,
    blocks: Vec<clif::Block>,
    callees: FxHashMap<u32, clif::FuncRef>,
    hook_signature: clif::SigRef,
    buffer: clif::StackSlot,
    state: Value,
    context: Value,
    frame: Value,
    /// Where a return goes, in a sweep.
    tail: Option<clif::Block>,
}

pub(super) fn translate(
    function: &Function,
    own: &Declared,
    declared: &[Declared],
    isa: &dyn TargetIsa,
    into: &mut clif::Function,
    scratch: &mut FunctionBuilderContext,
) {
    let mut b = FunctionBuilder::new(into, scratch);
    let blocks: Vec<_> = function.blocks.iter().map(|_| b.create_block()).collect();
    let entry = b.create_block();
    b.append_block_params_for_function_params(entry);
    b.switch_to_block(entry);
    let (params, has_frame) = (b.block_params(entry).to_vec(), own.has_frame);
    let sweep = own.sweeps.map(|_| Sweep::open(&mut b, params[0], params[1]));

    let registers = Registers::new(&mut b, function);

    let mut hook = clif::Signature::new(isa.default_call_conv());
    hook.params.extend([types::I64, types::I64, types::I32, types::I32].map(AbiParam::new));
    hook.returns.push(AbiParam::new(types::I32));
    let buffer = clif::StackSlotData::new(clif::StackSlotKind::ExplicitSlot, function.extent(Space::Buffer) as u32, 3);
    let mut translator = Translator {
        hook_signature: b.import_signature(hook),
        buffer: b.create_sized_stack_slot(buffer),
        b,
        function,
        declared,
        registers,
        blocks,
        callees: FxHashMap::default(),
        state: sweep.as_ref().map_or(params[0], |sweep| sweep.state),
        tail: sweep.as_ref().map(|sweep| sweep.tail),
        context: params[1],
        frame: params[if has_frame { 2 } else { 0 }],
    };
    (0..).zip(&params[2 + usize::from(has_frame)..]).for_each(|(index, &value)| translator.set(Reg(index), value));
    for (index, block) in function.blocks.iter().enumerate() {
        if index > 0 {
            translator.b.switch_to_block(translator.blocks[index]);
        }
        if block.cold && index > 0 {
            translator.b.set_cold_block(translator.blocks[index]);
        }
        block.insts.iter().for_each(|inst| translator.inst(inst));
        translator.exit(&block.exit);
    }
    sweep.into_iter().zip(own.sweeps).for_each(|(sweep, stride)| sweep.close(&mut translator.b, params[1], stride));
    translator.b.seal_all_blocks();
    translator.b.finalize(isa.frontend_config());
}

impl Translator<'_> {
    fn get(&mut self, operand: Operand) -> Value {
        match operand {
            Operand::Const(Ty::I32, bits) => self.b.ins().iconst(types::I32, i64::from(bits as u32)),
            Operand::Const(Ty::I64, bits) => self.b.ins().iconst(types::I64, bits as i64),
            Operand::Const(Ty::F32, bits) => self.b.ins().f32const(clif::immediates::Ieee32::with_bits(bits as u32)),
            Operand::Const(Ty::F64, bits) => self.b.ins().f64const(clif::immediates::Ieee64::with_bits(bits)),
            Operand::Reg(reg) => self.registers.get(&mut self.b, reg),
        }
    }

    fn set(&mut self, reg: Reg, value: Value) {
        self.registers.set(&mut self.b, reg, value);
    }

    fn base(&mut self, space: Space) -> Value {
        match space {
            Space::State => self.state,
            Space::Frame => self.frame,
            Space::Input => self.context,
            Space::Shared => self.in_context(types::I64, self.context, input::SHARED_POINTER),
            Space::Scratch => self.in_context(types::I64, self.context, input::SCRATCH_POINTER),
            Space::Buffer => self.b.ins().stack_addr(types::I64, self.buffer, 0),
        }
    }

    fn offset(&mut self, base: Value, offset: u32) -> Value {
        let offset = self.b.ins().iconst(types::I64, i64::from(offset));
        self.b.ins().iadd(base, offset)
    }

    fn in_context(&mut self, ty: clif::Type, base: Value, offset: u32) -> Value {
        self.b.ins().load(ty, MemFlagsData::trusted(), base, offset as i32)
    }

    /// The address behind a reference, moved back as far as it takes for `width` to lie within its space.
    fn follow(&mut self, at: Value, width: Width) -> Value {
        if self.b.func.dfg.value_type(at) == types::I64 {
            // Only `tables.rs` makes these, which are addresses already.
            return at;
        }
        let at = self.b.ins().uextend(types::I64, at);
        let numbers =
            [reference::OFFSET_BITS, reference::SPACES.len() as u32 - 1, reference::OFFSET_MASK, width.size(), 2, 3];
        let [bits, last, mask, size, two, three] =
            numbers.map(|number| self.b.ins().iconst(types::I64, i64::from(number)));
        let high = self.b.ins().ushr(at, bits);
        let space = self.b.ins().band(high, last);
        let [sizes, pointers] = [two, three].map(|shift| {
            let entry = self.b.ins().ishl(space, shift);
            self.b.ins().iadd(self.context, entry)
        });
        let length = self.b.ins().uload32(MemFlagsData::trusted(), sizes, input::SPACE_SIZES as i32);
        let (limit, wanted) = (self.b.ins().isub(length, size), self.b.ins().band(at, mask));
        let (base, offset) =
            (self.in_context(types::I64, pointers, input::SPACE_POINTERS), self.b.ins().umin(wanted, limit));
        self.b.ins().iadd(base, offset)
    }

    fn load(&mut self, width: Width, base: Value, offset: i32) -> Value {
        match width {
            Width::U8 => self.b.ins().uload8(types::I32, flags(), base, offset),
            Width::U16 => self.b.ins().uload16(types::I32, flags(), base, offset),
            width => self.b.ins().load(machine_type(width.ty()), flags(), base, offset),
        }
    }

    fn store(&mut self, width: Width, value: Value, base: Value, offset: i32) {
        match width {
            Width::U8 => self.b.ins().istore8(flags(), value, base, offset),
            Width::U16 => self.b.ins().istore16(flags(), value, base, offset),
            _ => self.b.ins().store(flags(), value, base, offset),
        };
    }

    fn inst(&mut self, inst: &Inst) {
        let operands: Vec<Value> = inst.operands().map(|operand| self.get(operand)).collect();
        let value = match *inst {
            Inst::Copy { .. } => operands[0],
            Inst::Unary { op, a, .. } => unary(&mut self.b, op, self.function.type_of(a), operands[0]),
            Inst::Binary { op, a, .. } if self.function.type_of(a).is_float() => {
                float_binary(&mut self.b, op, operands[0], operands[1])
            }
            Inst::Binary { op, .. } => int_binary(&mut self.b, op, operands[0], operands[1]),
            Inst::Select { .. } => self.b.ins().select(operands[0], operands[1], operands[2]),
            Inst::Load { from, .. } => {
                let base = self.base(from.space);
                self.load(from.width, base, from.offset as i32)
            }
            Inst::LoadAt { width, .. } => {
                let address = self.follow(operands[0], width);
                self.load(width, address, 0)
            }
            Inst::Store { to, .. } => {
                let base = self.base(to.space);
                return self.store(to.width, operands[0], base, to.offset as i32);
            }
            Inst::StoreAt { width, .. } => {
                let address = self.follow(operands[0], width);
                return self.store(width, operands[1], address, 0);
            }
            Inst::Call { ref to, function, frame, .. } => return self.call(function, frame, operands, to),
            Inst::Host { hook, detail, data, .. } => self.host(hook, detail, data),
        };
        self.set(inst.results()[0], value);
    }

    fn call(&mut self, function: FuncId, frame: u32, operands: Vec<Value>, to: &[Reg]) {
        let declared = &self.declared[function.0 as usize];
        let callee = *self.callees.entry(function.0).or_insert_with(|| {
            let name = self.b.func.declare_imported_user_function(clif::UserExternalName::new(0, function.0));
            let (name, signature) =
                (clif::ExternalName::user(name), self.b.import_signature(declared.signature.clone()));
            self.b.import_function(clif::ExtFuncData { name, signature, colocated: true, patchable: false })
        });
        let frame = declared.has_frame.then(|| self.offset(self.state, frame));
        let args: Vec<Value> = [self.state, self.context].into_iter().chain(frame).chain(operands).collect();
        let call = self.b.ins().call(callee, &args);
        for (index, &reg) in to.iter().enumerate() {
            self.set(reg, self.b.inst_results(call)[index]);
        }
    }

    fn host(&mut self, hook: u32, detail: u32, data: Bytes) -> Value {
        // The table is read anew each time, since a panic swaps it.
        let table = self.b.ins().load(types::I64, MemFlagsData::trusted(), self.context, input::HOOKS_POINTER as i32);
        let callee = self.b.ins().load(types::I64, MemFlagsData::trusted(), table, 8 * hook as i32);
        let base = self.base(data.space);
        let address = self.offset(base, data.offset);
        let [length, detail] = [data.length, detail].map(|number| self.b.ins().iconst(types::I32, i64::from(number)));
        let call = self.b.ins().call_indirect(self.hook_signature, callee, &[self.context, address, length, detail]);
        self.b.inst_results(call)[0]
    }

    /// A small switch with few targets as tests of bits, which are cheaper than an indirect jump.
    fn membership(&mut self, value: Value, targets: &[clif::Block]) -> Option<clif::Inst> {
        let (&default, cases) = targets.split_last().filter(|(_, cases)| cases.len() < 64)?;
        let mut sets: Vec<(clif::Block, u64)> = Vec::new();
        for (case, &target) in cases.iter().enumerate().filter(|(_, target)| **target != default) {
            let index = sets.iter().position(|set| set.0 == target).unwrap_or(sets.len());
            sets.resize(sets.len().max(index + 1), (target, 0));
            sets[index].1 |= 1 << case;
        }
        if sets.len() > 3 {
            return None;
        }
        sets.sort_by_key(|set| set.1.count_zeros());
        let [one, last] = [(types::I64, 1), (types::I32, 63)].map(|(ty, number)| self.b.ins().iconst(ty, number));
        let index = self.b.ins().umin(value, last);
        let bit = self.b.ins().ishl(one, index);
        for (target, set) in sets {
            let (set, next) = (self.b.ins().iconst(types::I64, set as i64), self.b.create_block());
            let member = self.b.ins().band(bit, set);
            self.b.ins().brif(member, target, &[], next, &[]);
            self.b.switch_to_block(next);
        }
        Some(self.b.ins().jump(default, &[]))
    }

    fn exit(&mut self, exit: &Exit) {
        let operands: Vec<Value> = exit.operands().iter().map(|&operand| self.get(operand)).collect();
        let targets: Vec<clif::Block> = exit.targets().map(|target| self.blocks[target.0 as usize]).collect();
        match exit {
            Exit::Jump(_) => self.b.ins().jump(targets[0], &[]),
            Exit::Branch { .. } => self.b.ins().brif(operands[0], targets[0], &[], targets[1], &[]),
            Exit::Return(_) if let Some(tail) = self.tail => self.b.ins().jump(tail, &[operands[0].into()]),
            Exit::Return(_) => self.b.ins().return_(&operands),
            Exit::Switch { .. } if let Some(test) = self.membership(operands[0], &targets) => test,
            Exit::Switch { .. } => self.table(operands[0], &targets[..targets.len() - 1], targets[targets.len() - 1]),
        };
    }

    /// Cranelift's time grows with the square of a table's length, so a long one is a table of tables.
    fn table(&mut self, value: Value, cases: &[clif::Block], default: clif::Block) -> clif::Inst {
        const BITS: i64 = 8;
        if cases.len() <= 1 << BITS {
            let [default, cases] = [&[default], cases]
                .map(|blocks| blocks.iter().map(|&block| self.b.func.dfg.block_call(block, &[])).collect::<Vec<_>>());
            let table = self.b.create_jump_table(clif::JumpTableData::new(default[0], &cases));
            return self.b.ins().br_table(value, table);
        }
        let [shift, mask] = [BITS, (1 << BITS) - 1].map(|number| self.b.ins().iconst(types::I32, number));
        let (page, index) = (self.b.ins().ushr(value, shift), self.b.ins().band(value, mask));
        let pages: Vec<_> = cases.chunks(1 << BITS).map(|_| self.b.create_block()).collect();
        let jump = self.table(page, &pages, default);
        for (&block, cases) in pages.iter().zip(cases.chunks(1 << BITS)) {
            self.b.switch_to_block(block);
            self.table(index, cases, default);
        }
        jump
    }
}
