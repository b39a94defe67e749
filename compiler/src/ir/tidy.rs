//! Tidies a function's blocks, so that the rules can be lowered without a thought for empty or dead ones.

use ramus_runtime::ir::{BlockId, Exit, Function, Operand};

/// Skips empty blocks, drops unreachable ones, joins chains, and puts each block after those that dominate it.
pub fn order_blocks(function: &mut Function) {
    skip_empty(function);
    let order = reverse_postorder(function);
    let mut uses = vec![0u32; function.blocks.len()];
    order
        .iter()
        .flat_map(|&index| function.blocks[index].exit.targets())
        .for_each(|target| uses[target.0 as usize] += 1);

    let mut old: Vec<_> = std::mem::take(&mut function.blocks).into_iter().map(Some).collect();
    let mut renamed = vec![BlockId(0); old.len()];
    for index in order {
        let Some(mut block) = old[index].take() else { continue };
        while let Exit::Jump(next) = block.exit
            && let Some(mut next) = old[next.0 as usize].take_if(|_| uses[next.0 as usize] == 1)
        {
            block.insts.append(&mut next.insts);
            block.exit = next.exit;
            if block.note.is_empty() {
                block.note = next.note;
            }
        }
        renamed[index] = BlockId(function.blocks.len() as u32);
        function.blocks.push(block);
    }
    function.blocks.iter_mut().for_each(|block| block.exit.retarget(|target| renamed[target.0 as usize]));
}

fn skip_empty(function: &mut Function) {
    let mut forward: Vec<usize> = (0..function.blocks.len()).collect();
    let find = |forward: &mut Vec<usize>, mut index: usize| {
        while forward[index] != index {
            forward[index] = forward[forward[index]];
            index = forward[index];
        }
        index
    };
    let mut return_of_zero = None;
    for (index, block) in function.blocks.iter().enumerate().skip(1).filter(|(_, block)| block.insts.is_empty()) {
        match &block.exit {
            Exit::Jump(target) => forward[index] = find(&mut forward, target.0 as usize),
            Exit::Return(values) if matches!(values[..], [Operand::Const(_, 0)]) => {
                forward[index] = *return_of_zero.get_or_insert(index);
            }
            _ => {}
        }
    }
    for block in &mut function.blocks {
        block.exit.retarget(|target| BlockId(find(&mut forward, target.0 as usize) as u32));
        let first = block.exit.targets().next();
        if let Some(only) = first.filter(|&first| block.exit.targets().all(|target| target == first)) {
            block.exit = Exit::Jump(only);
        }
    }
}

fn reverse_postorder(function: &Function) -> Vec<usize> {
    let mut seen = vec![false; function.blocks.len()];
    let mut order = Vec::new();
    let mut path = vec![(0, function.blocks[0].exit.targets())];
    while let Some((index, targets)) = path.last_mut() {
        // Last target first, so that the first comes first in the end.
        match targets.next_back().map(|target| target.0 as usize) {
            Some(next) if !std::mem::replace(&mut seen[next], true) => {
                path.push((next, function.blocks[next].exit.targets()))
            }
            Some(_) => {}
            None => {
                order.push(*index);
                path.pop();
            }
        }
    }
    order.reverse();
    order
}
