//! Folds what inlining has made constant, and drops what is then unused. Cranelift folds values but keeps the
//! branches on them, and the interpreter does neither.

use ramus_runtime::ir::*;

use super::tidy::order_blocks;

pub fn simplify(function: &mut Function) {
    // Dropping blocks leaves more registers with one assignment.
    for _ in 0..2 {
        if !propagate(function) {
            break;
        }
        order_blocks(function);
    }
    drop_unused(function);
    function.blocks.iter_mut().for_each(|block| join_stores(&mut block.insts));
}

/// Replaces each register that is assigned once, with a constant or another such register, by that. Says whether
/// this decided a branch.
fn propagate(function: &mut Function) -> bool {
    let assignments = function.assignments();
    let (mut values, mut decided) = (vec![None; function.registers.len()], false);
    let is_fixed = |operand| !matches!(operand, Operand::Reg(Reg(reg)) if assignments[reg as usize] != 1);
    for block in &mut function.blocks {
        let replace = |operand: &mut Operand, values: &[Option<Operand>]| {
            if let Operand::Reg(Reg(reg)) = *operand {
                *operand = values[reg as usize].unwrap_or(*operand);
            }
        };
        for inst in &mut block.insts {
            inst.for_operands(|operand| replace(operand, &values));
            if let Some((from, &to)) = folded(inst).zip(inst.results().first()) {
                *inst = Inst::Copy { to, from };
                values[to.0 as usize] = Some(from).filter(|&from| is_fixed(from) && is_fixed(Operand::Reg(to)));
            }
        }
        block.exit.operands_mut().iter_mut().for_each(|operand| replace(operand, &values));
        if let [Operand::Const(_, value)] = *block.exit.operands()
            && let Some(target) = block.exit.target_for(value)
        {
            (block.exit, decided) = (Exit::Jump(target), true);
        }
    }
    decided
}

/// The result of an instruction, if that takes no work.
pub(super) fn folded(inst: &Inst) -> Option<Operand> {
    match *inst {
        Inst::Copy { from, .. } => Some(from),
        Inst::Unary { op, a: Operand::Const(ty, a), .. } => Some(Operand::Const(op.result(ty)?, op.apply(ty, a))),
        Inst::Binary { op, a: Operand::Const(ty, a), b: Operand::Const(_, b), .. } => {
            Some(Operand::Const(op.result(ty)?, op.apply(ty, a, b)))
        }
        Inst::Binary { op: BinOp::And | BinOp::Mul, b: zero @ Operand::Const(Ty::I32 | Ty::I64, 0), .. } => Some(zero),
        Inst::Binary { op: BinOp::Or, a, b: Operand::Const(_, 0), .. } => Some(a),
        Inst::Select { condition: Operand::Const(_, truth), a, b, .. } => Some(if truth != 0 { a } else { b }),
        _ => None,
    }
}

fn drop_unused(function: &mut Function) {
    let mut uses = function.uses();
    let index = |operand| if let Operand::Reg(Reg(reg)) = operand { Some(reg as usize) } else { None };
    for block in function.blocks.iter_mut().rev() {
        block.insts.reverse();
        block.insts.retain(|inst| {
            let has_effect =
                matches!(inst, Inst::Store { .. } | Inst::StoreAt { .. } | Inst::Call { .. } | Inst::Host { .. });
            let needed = has_effect || inst.results().iter().any(|reg| uses[reg.0 as usize] > 0);
            inst.operands().filter_map(index).filter(|_| !needed).for_each(|reg| uses[reg] -= 1);
            needed
        });
        block.insts.reverse();
    }
}

/// Makes one store of two constants that lie side by side, as arguments and a lane's fields often do.
fn join_stores(insts: &mut Vec<Inst>) {
    let constant = |inst: &Inst| match *inst {
        Inst::Store { to, from: Operand::Const(_, bits) } => Some((to, bits & u64::MAX >> (64 - 8 * to.width.size()))),
        _ => None,
    };
    let join = |second: &mut Inst, first: &mut Inst| {
        let ((place, low), (next, high)) = (constant(first)?, constant(second)?);
        let size = place.width.size();
        let width = [Width::U16, Width::I32, Width::I64].into_iter().find(|width| width.size() == 2 * size)?;
        if (next.space, next.offset, next.width.size()) != (place.space, place.offset + size, size) {
            return None;
        }
        let bits = low | high << (8 * size);
        let bits = if width == Width::I32 { bits as i32 as u64 } else { bits };
        *first = Inst::Store { to: Place { width, ..place }, from: Operand::Const(width.ty(), bits) };
        Some(())
    };
    (0..2).for_each(|_| insts.dedup_by(|second, first| join(second, first).is_some()));
}
