//! Jump threading: where a block sets a variable and the next one only branches on it, the first goes straight on.
//!
//! This is what takes a search that has found a leaf directly to that leaf's start, with no second table.

use ramus_runtime::ir::*;
use rustc_hash::FxHashMap;

use super::simplify::folded;
use super::tidy::order_blocks;

/// How many instructions may be copied to get past a branch.
const BUDGET: usize = 10;

pub fn thread_jumps(function: &mut Function) {
    for index in 0..function.blocks.len() {
        if let Some((insts, target)) = shortcut(function, index) {
            function.blocks[index].insts.extend(insts);
            function.blocks[index].exit = Exit::Jump(target);
        }
    }
    order_blocks(function);
}

/// Follows a block's jump for as long as the way is known. Gives what runs on the way to the last branch that
/// could be decided, and where that leads.
fn shortcut(function: &Function, index: usize) -> Option<(Vec<Inst>, BlockId)> {
    let Exit::Jump(mut next) = function.blocks[index].exit else { return None };
    let mut known = Known::default();
    function.blocks[index].insts.iter().for_each(|inst| _ = known.learn(inst));
    let (mut copied, mut decided) = (Vec::new(), None);
    for _ in 0..BUDGET {
        let block = &function.blocks[next.0 as usize];
        if copied.len() + block.insts.len() > BUDGET
            || block.insts.iter().any(|inst| matches!(inst, Inst::Call { .. } | Inst::Host { .. }))
        {
            break;
        }
        copied.extend(block.insts.iter().map(|inst| known.learn(inst)));
        if let Exit::Jump(target) = block.exit {
            next = target;
            continue;
        }
        let Some(Operand::Const(_, value)) = block.exit.operands().first().map(|&operand| known.get(operand)) else {
            break;
        };
        let Some(target) = block.exit.target_for(value) else { break };
        (next, decided) = (target, Some((copied.len(), target)));
    }
    let (length, target) = decided?;
    copied.truncate(length);
    Some((copied, target))
}

/// The registers that hold constants at some point.
#[derive(Default)]
struct Known(FxHashMap<u32, Operand>);

impl Known {
    fn get(&self, operand: Operand) -> Operand {
        if let Operand::Reg(Reg(reg)) = operand { *self.0.get(&reg).unwrap_or(&operand) } else { operand }
    }

    /// Steps past an instruction, and gives it back, folded if it can be.
    fn learn(&mut self, inst: &Inst) -> Inst {
        let mut inst = inst.clone();
        inst.for_operands(|operand| *operand = self.get(*operand));
        inst.results().iter().for_each(|reg| _ = self.0.remove(&reg.0));
        let Some((from @ Operand::Const(..), &to)) = folded(&inst).zip(inst.results().first()) else { return inst };
        self.0.insert(to.0, from);
        Inst::Copy { to, from }
    }
}
