//! One IR function to Cranelift's IR.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{self as clif, AbiParam, InstBuilder, MemFlagsData, Value, types};
use cranelift_codegen::isa::TargetIsa;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use ramus_runtime::abi::input;
use ramus_runtime::ir::*;
use rustc_hash::FxHashMap;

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
    let sweep = own.sweeps.map(|stride| Sweep::open(&mut b, params[0], params[1], stride));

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
    sweep.into_iter().for_each(|sweep| sweep.close(&mut translator.b));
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
            Space::Shared => {
                self.b.ins().load(types::I64, MemFlagsData::trusted(), self.context, input::SHARED_POINTER as i32)
            }
            Space::Buffer => self.b.ins().stack_addr(types::I64, self.buffer, 0),
        }
    }

    fn offset(&mut self, base: Value, offset: u32) -> Value {
        let offset = self.b.ins().iconst(types::I64, i64::from(offset));
        self.b.ins().iadd(base, offset)
    }

    fn inst(&mut self, inst: &Inst) {
        let operands: Vec<Value> = inst.operands().map(|operand| self.get(operand)).collect();
        let value = match *inst {
            Inst::Copy { .. } => operands[0],
            Inst::Unary { op, a, .. } => self.unary(op, self.function.type_of(a), operands[0]),
            Inst::Binary { op, a, .. } if self.function.type_of(a).is_float() => {
                self.float_binary(op, operands[0], operands[1])
            }
            Inst::Binary { op, .. } => self.int_binary(op, operands[0], operands[1]),
            Inst::Select { .. } => self.b.ins().select(operands[0], operands[1], operands[2]),
            Inst::Load { from, .. } => {
                let (base, offset) = (self.base(from.space), from.offset as i32);
                match from.width {
                    Width::U8 => self.b.ins().uload8(types::I32, flags(), base, offset),
                    Width::U16 => self.b.ins().uload16(types::I32, flags(), base, offset),
                    width => self.b.ins().load(machine_type(width.ty()), flags(), base, offset),
                }
            }
            Inst::Store { to, .. } => {
                let (base, offset) = (self.base(to.space), to.offset as i32);
                match to.width {
                    Width::U8 => self.b.ins().istore8(flags(), operands[0], base, offset),
                    Width::U16 => self.b.ins().istore16(flags(), operands[0], base, offset),
                    _ => self.b.ins().store(flags(), operands[0], base, offset),
                };
                return;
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

    fn unary(&mut self, op: UnOp, from: Ty, a: Value) -> Value {
        let ins = self.b.ins();
        match op {
            UnOp::Convert(to) => match (from, to) {
                (Ty::I32, Ty::I64) => ins.sextend(types::I64, a),
                (Ty::I64, Ty::I32) => ins.ireduce(types::I32, a),
                (Ty::F32, Ty::F64) => ins.fpromote(types::F64, a),
                (Ty::F64, Ty::F32) => ins.fdemote(types::F32, a),
                _ if to.is_float() => ins.fcvt_from_sint(machine_type(to), a),
                _ => ins.fcvt_to_sint_sat(machine_type(to), a),
            },
            UnOp::Bits => ins.bitcast(types::I32, MemFlagsData::new(), a),
            UnOp::Neg => ins.fneg(a),
            UnOp::Abs => ins.fabs(a),
            UnOp::Sqrt => ins.sqrt(a),
            UnOp::Floor => ins.floor(a),
            UnOp::Trunc => ins.trunc(a),
            UnOp::Round => ins.nearest(a),
        }
    }

    fn float_binary(&mut self, op: BinOp, a: Value, b: Value) -> Value {
        let ins = self.b.ins();
        let truth = match op {
            BinOp::Add => return ins.fadd(a, b),
            BinOp::Sub => return ins.fsub(a, b),
            BinOp::Mul => return ins.fmul(a, b),
            BinOp::Div => return ins.fdiv(a, b),
            BinOp::Eq => ins.fcmp(FloatCC::Equal, a, b),
            BinOp::Ne => ins.fcmp(FloatCC::NotEqual, a, b),
            BinOp::Lt => ins.fcmp(FloatCC::LessThan, a, b),
            BinOp::Le => ins.fcmp(FloatCC::LessThanOrEqual, a, b),
            _ => unreachable!("the verifier refuses {op:?} on floats"),
        };
        self.b.ins().uextend(types::I32, truth)
    }

    fn int_binary(&mut self, op: BinOp, a: Value, b: Value) -> Value {
        let ins = self.b.ins();
        let truth = match op {
            BinOp::Add => return ins.iadd(a, b),
            BinOp::Sub => return ins.isub(a, b),
            BinOp::Mul => return ins.imul(a, b),
            BinOp::And => return ins.band(a, b),
            BinOp::Or => return ins.bor(a, b),
            BinOp::Xor => return ins.bxor(a, b),
            BinOp::Min => return ins.smin(a, b),
            BinOp::Max => return ins.smax(a, b),
            BinOp::Shl => return ins.ishl(a, b),
            BinOp::Shr => return ins.ushr(a, b),
            BinOp::MulHigh => return ins.umulhi(a, b),
            BinOp::Div | BinOp::Rem => return self.divide(op, a, b),
            BinOp::SaturatingAdd | BinOp::SaturatingSub | BinOp::SaturatingMul => return self.saturating(op, a, b),
            BinOp::Eq => ins.icmp(IntCC::Equal, a, b),
            BinOp::Ne => ins.icmp(IntCC::NotEqual, a, b),
            BinOp::Lt => ins.icmp(IntCC::SignedLessThan, a, b),
            BinOp::Le => ins.icmp(IntCC::SignedLessThanOrEqual, a, b),
            BinOp::Below => ins.icmp(IntCC::UnsignedLessThan, a, b),
        };
        self.b.ins().uextend(types::I32, truth)
    }

    /// The machine traps on a divisor of 0, and on `MIN / -1`. For both 0 and -1 the quotient is the product,
    /// and the remainder is that of a division by 1.
    fn divide(&mut self, op: BinOp, a: Value, b: Value) -> Value {
        let ty = self.b.func.dfg.value_type(a);
        let one = self.b.ins().iconst(ty, 1);
        let next = self.b.ins().iadd(b, one);
        let special = self.b.ins().icmp(IntCC::UnsignedLessThanOrEqual, next, one);
        let divisor = self.b.ins().select(special, one, b);
        if op == BinOp::Rem {
            return self.b.ins().srem(a, divisor);
        }
        let (quotient, product) = (self.b.ins().sdiv(a, divisor), self.b.ins().imul(a, b));
        self.b.ins().select(special, product, quotient)
    }

    fn saturating(&mut self, op: BinOp, a: Value, b: Value) -> Value {
        let ((wrapped, overflowed), sign) = match op {
            BinOp::SaturatingAdd => (self.b.ins().sadd_overflow(a, b), a),
            BinOp::SaturatingSub => (self.b.ins().ssub_overflow(a, b), a),
            _ => (self.b.ins().smul_overflow(a, b), self.b.ins().bxor(a, b)),
        };
        let [shift, largest] = [63, i64::MAX].map(|number| self.b.ins().iconst(types::I64, number));
        let negative = self.b.ins().sshr(sign, shift);
        let limit = self.b.ins().bxor(negative, largest);
        self.b.ins().select(overflowed, limit, wrapped)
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
