//! Puts functions into their callers where that saves a call and costs next to no code. The rules are lowered as
//! many small functions for the reader's sake; a small tree ends as a few.

use ramus_runtime::abi::Entry;
use ramus_runtime::ir::*;

use super::tidy::order_blocks;

/// A function of this many instructions is no larger than a call of it.
const TINY: usize = 10;
/// Nothing is inlined into a function past this size: Cranelift is slower on one large function than on its parts.
const LARGE: usize = 1500;

fn callees(function: &Function) -> impl Iterator<Item = usize> {
    function
        .insts()
        .filter_map(|inst| if let Inst::Call { function, .. } = inst { Some(function.0 as usize) } else { None })
}

/// `advice` may say for a caller and a callee whether to inline. By default a function with one call is.
pub fn inline(module: &mut Module, advice: impl Fn(usize, usize) -> Option<bool>) {
    let mut sites = vec![0; module.functions.len()];
    module.functions.iter().flat_map(callees).for_each(|callee| sites[callee] += 1);
    // A function with a frame has addresses of its own, and counts as too large.
    let mut sizes = vec![LARGE; sites.len()];
    for caller in module.callees_first() {
        let mut function = std::mem::take(&mut module.functions[caller]);
        let (before, mut index) = (function.size(), 0);
        let mut grown = before;
        while index < function.blocks.len() {
            let wanted = |inst: &Inst| {
                let Inst::Call { function: FuncId(callee), .. } = *inst else { return false };
                let callee = callee as usize;
                sizes[callee] <= TINY
                    || advice(caller, callee).unwrap_or(sites[callee] == 1) && grown + sizes[callee] < LARGE
            };
            if let Some(position) = function.blocks[index].insts.iter().position(wanted) {
                grown += splice(&mut function, index, position, module);
            }
            index += 1;
        }
        if grown > before {
            order_blocks(&mut function);
        }
        if function.extent(Space::Frame) == 0 {
            sizes[caller] = function.size();
        }
        module.functions[caller] = function;
    }
    drop_unused(module);
}

/// Replaces a call by its callee's blocks, and gives their size. The rest of its block becomes a new one.
fn splice(function: &mut Function, block: usize, position: usize, module: &Module) -> usize {
    let rest = function.blocks[block].insts.split_off(position + 1);
    let Some(Inst::Call { to, function: callee, args, .. }) = function.blocks[block].insts.pop() else {
        unreachable!("it is a call")
    };
    let callee = &module.functions[callee.0 as usize];
    let (first_register, after) = (function.registers.len() as u32, function.blocks.len() as u32);
    function.registers.extend(&callee.registers);
    let exit = std::mem::replace(&mut function.blocks[block].exit, Exit::Jump(BlockId(after + 1)));
    function.blocks[block]
        .insts
        .extend((first_register..).map(Reg).zip(args).map(|(to, from)| Inst::Copy { to, from }));
    let cold = function.blocks[block].cold;
    function.blocks.push(Block { note: String::new(), cold, insts: rest, exit });
    for mut block in callee.blocks.iter().cloned() {
        block.cold |= cold;
        block.rename(|reg| Reg(first_register + reg.0));
        block.exit.retarget(|target| BlockId(after + 1 + target.0));
        if let Exit::Return(values) = &block.exit {
            block.insts.extend(to.iter().zip(values).map(|(&to, &from)| Inst::Copy { to, from }));
            block.exit = Exit::Jump(BlockId(after));
        }
        function.blocks.push(block);
    }
    callee.size()
}

fn drop_unused(module: &mut Module) {
    let mut renamed = vec![None; module.functions.len()];
    let mut kept: Vec<usize> = (0..Entry::ALL.len()).collect();
    let mut functions = Vec::new();
    while let Some(&index) = kept.get(functions.len()) {
        let mut function = std::mem::take(&mut module.functions[index]);
        for inst in function.blocks.iter_mut().flat_map(|block| &mut block.insts) {
            if let Inst::Call { function: callee, .. } = inst {
                *callee = *renamed[callee.0 as usize].get_or_insert_with(|| {
                    kept.push(callee.0 as usize);
                    FuncId(kept.len() as u32 - 1)
                });
            }
        }
        functions.push(function);
    }
    module.functions = functions;
}
