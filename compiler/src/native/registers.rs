//! Where a function's registers live in Cranelift's IR.

use cranelift_codegen::ir::{InstBuilder, StackSlot, StackSlotData, StackSlotKind, Type, Value, types};
use cranelift_frontend::{FunctionBuilder, Variable};
use ramus_runtime::ir::{Function, Reg};

use super::machine_type;

/// Cranelift's time grows with the blocks that each value lives through. Where more values than this do so for the
/// average block, most would be spilled anyway, and the long-lived ones go on the stack from the start.
const CROWDED: usize = 32;
/// In blocks.
const LONG_LIFE: usize = 8;
/// A variable that lives through more blocks than this goes there too: each block where paths meet would take it as a parameter.
const VARIABLE_LIFE: usize = 500;

#[derive(Clone, Copy)]
enum Home {
    /// A register that is assigned once is a plain value; only the others cost the search for SSA form.
    Value(Option<Value>),
    Variable(Variable),
    Stack(StackSlot, Type),
}

pub(super) struct Registers(Vec<Home>);

/// For each register, how far its last block lies from its first.
fn lives(function: &Function) -> Vec<usize> {
    let mut spans: Vec<_> = (0..function.registers.len()).map(|reg| (reg < function.params).then_some(0..0)).collect();
    for (index, block) in function.blocks.iter().enumerate() {
        block.for_registers(|Reg(reg)| spans[reg as usize].get_or_insert(index..index).end = index);
    }
    spans.into_iter().map(|span| span.map_or(0, |span| span.len())).collect()
}

impl Registers {
    pub fn new(b: &mut FunctionBuilder, function: &Function) -> Self {
        let lives = lives(function);
        let is_crowded = lives.iter().sum::<usize>() > CROWDED * function.blocks.len();
        let home = |((&ty, assignments), life)| match assignments {
            _ if is_crowded && life > LONG_LIFE || assignments > 1 && life > VARIABLE_LIFE => {
                let ty = machine_type(ty);
                Home::Stack(
                    b.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, ty.bytes(), 3)),
                    ty,
                )
            }
            0 | 1 => Home::Value(None),
            _ => Home::Variable(b.declare_var(machine_type(ty))),
        };
        Self(function.registers.iter().zip(function.assignments()).zip(lives).map(home).collect())
    }

    pub fn get(&self, b: &mut FunctionBuilder, reg: Reg) -> Value {
        match self.0[reg.0 as usize] {
            Home::Value(value) => value.expect("a block comes after those that dominate it"),
            Home::Variable(variable) => b.use_var(variable),
            Home::Stack(slot, ty) => b.ins().stack_load(types::I64, ty, slot, 0),
        }
    }

    pub fn set(&mut self, b: &mut FunctionBuilder, reg: Reg, value: Value) {
        match &mut self.0[reg.0 as usize] {
            Home::Value(once) => *once = Some(value),
            Home::Variable(variable) => b.def_var(*variable, value),
            Home::Stack(slot, _) => _ = b.ins().stack_store(types::I64, value, *slot, 0),
        }
    }
}
