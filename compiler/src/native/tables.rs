//! Turns the arms of a large switch that differ only in their numbers into one arm and a table of those numbers.
//!
//! A large tree repeats a few patterns thousands of times, and Cranelift's time goes by the instruction. What comes out
//! is no longer verified IR: a reference of type `I64` is an address. Each is that of a cell of a table, or of a place in
//! the state that the verifier has seen, since nothing can write to the tables.

use ramus_runtime::abi::input;
use ramus_runtime::ir::*;
use rustc_hash::FxHashMap;

use crate::ir::builder::{int, long};

/// A switch stays as it is unless this many instructions and cases go, so that small trees read no tables.
const WORTHWHILE: usize = 256;
/// Nor is one with fewer cases looked at.
const FEW_CASES: usize = 8;

/// It must outlive the code that reads it.
pub type Table = Vec<u64>;

/// The blocks that only one target of a switch leads to. None, if other ways lead to the target too.
struct Arm {
    target: BlockId,
    blocks: Vec<usize>,
    /// Its constants and its offsets in the state, in the order of [`for_numbers`].
    numbers: Vec<u64>,
}

/// An arm without its numbers. Its own blocks and registers are numbered from the top down, in the order of their use.
#[derive(PartialEq, Eq, Hash)]
enum Step {
    Inst(Inst),
    Exit(Exit, bool),
    Register(Ty),
}

enum Number<'a> {
    Constant(&'a mut Operand),
    Offset(&'a mut Inst),
}

fn state_place(inst: &mut Inst) -> Option<&mut Place> {
    let (Inst::Load { from: place, .. } | Inst::Store { to: place, .. }) = inst else { return None };
    (place.space == Space::State).then_some(place)
}

fn for_constant(operand: &mut Operand, visit: &mut impl FnMut(Number)) {
    matches!(operand, Operand::Const(..)).then(|| visit(Number::Constant(operand)));
}

fn for_numbers(inst: &mut Inst, visit: &mut impl FnMut(Number)) {
    inst.for_operands(|operand| for_constant(operand, visit));
    state_place(inst).is_some().then(|| visit(Number::Offset(inst)));
}

/// The function with tables, if any is worthwhile.
pub fn tabulate(function: &Function) -> Option<(Function, Vec<Table>)> {
    let is_large = |block: &Block| matches!(&block.exit, Exit::Switch { cases, .. } if cases.len() >= FEW_CASES);
    let switches: Vec<_> = (0..function.blocks.len()).filter(|&index| is_large(&function.blocks[index])).collect();
    let mut survey = (!switches.is_empty()).then(|| Survey::new(function))?;
    let found: Vec<_> =
        switches.into_iter().filter_map(|switch| Some((switch, survey.kinds_of_arm(switch)?))).collect();
    if found.is_empty() {
        return None;
    }
    let Function { name, params, registers, results, blocks } = function;
    let mut is_kept = vec![true; blocks.len()];
    let dropped = found.iter().flat_map(|(_, kinds)| kinds).flat_map(|arms| &arms[1..]).flat_map(|arm| &arm.blocks);
    dropped.for_each(|&block| is_kept[block] = false);
    let empty = || Block { note: String::new(), cold: false, insts: Vec::new(), exit: Exit::Return(Vec::new()) };
    let blocks = blocks.iter().zip(is_kept).map(|(block, kept)| if kept { block.clone() } else { empty() }).collect();
    let mut new = Function {
        name: name.clone(),
        params: *params,
        registers: registers.clone(),
        results: results.clone(),
        blocks,
    };
    let tables = found.iter().map(|(switch, kinds)| rewrite(&mut new, *switch, kinds)).collect();
    crate::ir::order_blocks(&mut new);
    Some((new, tables))
}

struct Survey<'a> {
    function: &'a Function,
    /// How many edges lead to each block, and how often each register is named.
    edges: Vec<u32>,
    mentions: Vec<u32>,
    /// Of the blocks and registers that are an arm's own, the names that its shape has for them; otherwise 0.
    block_names: Vec<u32>,
    register_names: Vec<u32>,
    /// The blocks of arms that share their code.
    taken: Vec<bool>,
}

impl<'a> Survey<'a> {
    fn new(function: &'a Function) -> Self {
        let mut edges = vec![0; function.blocks.len()];
        function.blocks.iter().flat_map(|block| block.exit.targets()).for_each(|target| edges[target.0 as usize] += 1);
        let mut mentions: Vec<_> = (0..function.registers.len()).map(|reg| u32::from(reg < function.params)).collect();
        function.blocks.iter().for_each(|block| block.for_registers(|reg| mentions[reg.0 as usize] += 1));
        let (block_names, register_names) = (vec![0; edges.len()], vec![0; mentions.len()]);
        Self { function, taken: vec![false; edges.len()], edges, mentions, block_names, register_names }
    }

    /// The arms of a switch, with those that are alike together.
    fn kinds_of_arm(&mut self, switch: usize) -> Option<Vec<Vec<Arm>>> {
        let blocks = &self.function.blocks;
        if self.taken[switch] {
            return None;
        }
        let mut targets: Vec<u32> = blocks[switch].exit.targets().map(|target| target.0).collect();
        targets.sort_unstable();
        let (mut kinds, mut shapes, mut shape) = (Vec::<Vec<Arm>>::new(), FxHashMap::default(), Vec::new());
        for cases in targets.chunk_by(|a, b| a == b) {
            let arm = self.arm(BlockId(cases[0]), cases.len() as u32, &mut shape);
            let kind = shapes.get(&shape).copied().unwrap_or_else(|| {
                shapes.insert(std::mem::take(&mut shape), kinds.len());
                kinds.push(Vec::new());
                kinds.len() - 1
            });
            kinds[kind].push(arm);
        }
        let dropped = kinds.iter().flat_map(|arms| &arms[1..]).flat_map(|arm| &arm.blocks);
        if dropped.map(|&block| blocks[block].insts.len() + 1).sum::<usize>() + targets.len() - kinds.len() < WORTHWHILE
        {
            return None;
        }
        let shared = kinds.iter().filter(|arms| arms.len() > 1).flatten().flat_map(|arm| &arm.blocks);
        shared.for_each(|&block| self.taken[block] = true);
        Some(kinds)
    }

    /// Finds the arm at a target that the switch has so many edges to, and writes down its shape.
    fn arm(&mut self, target: BlockId, cases: u32, shape: &mut Vec<Step>) -> Arm {
        let (all, mut blocks, mut numbers) = (&self.function.blocks, Vec::new(), Vec::new());
        shape.clear();
        if self.edges[target.0 as usize] != cases {
            shape.push(Step::Exit(Exit::Jump(target), false));
            return Arm { target, blocks, numbers };
        }
        // What has no edges or mentions left once the arm's own are taken away is the arm's own.
        blocks.push(target.0 as usize);
        let mut next = 0;
        while let Some(&block) = blocks.get(next) {
            next += 1;
            for target in all[block].exit.targets().map(|target| target.0 as usize) {
                self.edges[target] -= 1;
                blocks.extend((self.edges[target] == 0).then_some(target));
            }
            all[block].for_registers(|reg| self.mentions[reg.0 as usize] -= 1);
        }
        (0..).zip(&blocks).for_each(|(index, &block)| self.block_names[block] = !index);
        let mut own = Vec::new();
        let mut rename = |reg: Reg| {
            let name = &mut self.register_names[reg.0 as usize];
            if self.mentions[reg.0 as usize] == 0 && *name == 0 {
                *name = !(own.len() as u32);
                own.push(reg.0 as usize);
            }
            if *name == 0 { reg } else { Reg(*name) }
        };
        let mut take = |number: Number| match number {
            Number::Constant(Operand::Const(_, bits)) => numbers.push(std::mem::take(bits)),
            Number::Constant(Operand::Reg(_)) => {}
            Number::Offset(inst) => {
                numbers.extend(state_place(inst).map(|place| u64::from(std::mem::take(&mut place.offset))))
            }
        };
        for block in blocks.iter().map(|&block| &all[block]) {
            for mut inst in block.insts.iter().cloned() {
                inst.rename(&mut rename);
                for_numbers(&mut inst, &mut take);
                shape.push(Step::Inst(inst));
            }
            let mut exit = block.exit.clone();
            exit.rename(&mut rename);
            exit.retarget(|BlockId(target)| BlockId(self.block_names[target as usize].max(target)));
            exit.operands_mut().iter_mut().for_each(|operand| for_constant(operand, &mut take));
            shape.push(Step::Exit(exit, block.cold));
        }
        for reg in own {
            shape.push(Step::Register(self.function.registers[reg]));
            self.register_names[reg] = 0;
        }
        for &block in &blocks {
            self.block_names[block] = 0;
            all[block].exit.targets().for_each(|target| self.edges[target.0 as usize] += 1);
            all[block].for_registers(|reg| self.mentions[reg.0 as usize] += 1);
        }
        Arm { target, blocks, numbers }
    }
}

/// Instructions in the making.
struct Writer<'a> {
    registers: &'a mut Vec<Ty>,
    insts: Vec<Inst>,
}

impl Writer<'_> {
    fn compute(&mut self, ty: Ty, inst: impl FnOnce(Reg) -> Inst) -> Operand {
        let to = Reg(self.registers.len() as u32);
        self.registers.push(ty);
        self.insts.push(inst(to));
        Operand::Reg(to)
    }

    fn binary(&mut self, ty: Ty, op: BinOp, a: Operand, b: Operand) -> Operand {
        self.compute(ty, |to| Inst::Binary { to, op, a, b })
    }

    fn widen(&mut self, a: Operand) -> Operand {
        self.compute(Ty::I64, |to| Inst::Unary { to, op: UnOp::Convert(Ty::I64), a })
    }

    fn read(&mut self, ty: Ty, address: Operand, offset: usize) -> Operand {
        let at = self.binary(Ty::I64, BinOp::Add, address, long(offset as i64));
        let width = [Width::I32, Width::F32].into_iter().find(|width| width.ty() == ty).unwrap_or(Width::I64);
        let a = self.compute(width.ty(), |to| Inst::LoadAt { to, at, width });
        if ty == Ty::F64 { self.compute(ty, |to| Inst::Unary { to, op: UnOp::Bits, a }) } else { a }
    }
}

/// For each number of a kind of arm, its column if the arms differ in it. Numbers that always agree share one.
fn columns(arms: &[Arm]) -> (Vec<Option<usize>>, Vec<usize>) {
    let mut sources: Vec<usize> = Vec::new();
    let column = |number: usize| {
        arms.iter().any(|arm| arm.numbers[number] != arms[0].numbers[number]).then(|| {
            let same =
                sources.iter().position(|&other| arms.iter().all(|arm| arm.numbers[other] == arm.numbers[number]));
            same.unwrap_or_else(|| {
                sources.push(number);
                sources.len() - 1
            })
        })
    };
    ((0..arms[0].numbers.len()).map(column).collect(), sources)
}

/// Has a switch go to the first arm of each kind, and that read its numbers from a row.
///
/// The table begins with a word for each case and for the default: its kind, and above that the offset of its row.
fn rewrite(function: &mut Function, switch: usize, kinds: &[Vec<Arm>]) -> Table {
    let Function { blocks, registers, .. } = function;
    let cases: Vec<BlockId> = blocks[switch].exit.targets().collect();
    let (mut table, mut entries) = (vec![0; cases.len()], FxHashMap::default());
    let columns: Vec<_> = kinds.iter().map(|arms| columns(arms)).collect();
    for ((kind, arms), (_, sources)) in (0..).zip(kinds).zip(&columns) {
        for arm in arms {
            entries.insert(arm.target, kind | (8 * table.len() as u64) << 32);
            table.extend(sources.iter().map(|&number| arm.numbers[number]));
        }
    }
    table.iter_mut().zip(&cases).for_each(|(entry, target)| *entry = entries[target]);

    let Block { insts, exit, .. } = &mut blocks[switch];
    let mut writer = Writer { registers, insts: std::mem::take(insts) };
    let (value, last, start) = (exit.operands()[0], int(cases.len() as i32 - 1), table.as_ptr().expose_provenance());
    let condition = writer.binary(Ty::I32, BinOp::Below, value, last);
    let case = writer.compute(Ty::I32, |to| Inst::Select { to, condition, a: value, b: last });
    let case = writer.widen(case);
    let offset = writer.binary(Ty::I64, BinOp::Shl, case, long(3));
    let entry = writer.binary(Ty::I64, BinOp::Add, offset, long(start as i64));
    let (value, offset) = (writer.read(Ty::I32, entry, 0), writer.read(Ty::I32, entry, 4));
    let offset = writer.widen(offset);
    let row = writer.binary(Ty::I64, BinOp::Add, offset, long(start as i64));
    let mut cases: Vec<_> = kinds.iter().map(|arms| arms[0].target).collect();
    let default = cases.pop().expect("a switch has a default");
    (*insts, *exit) = (std::mem::take(&mut writer.insts), Exit::Switch { value, cases, default });

    for (arms, (columns, _)) in kinds.iter().zip(columns).filter(|(arms, _)| arms.len() > 1) {
        let mut columns = columns.into_iter();
        let mut look_up = |number: Number, writer: &mut Writer| {
            columns.next().flatten().inspect(|column| read_number(number, writer, row, 8 * column));
        };
        for &index in &arms[0].blocks {
            let Block { insts, exit, .. } = &mut blocks[index];
            for mut inst in insts.drain(..) {
                for_numbers(&mut inst, &mut |number| look_up(number, &mut writer));
                writer.insts.push(inst);
            }
            for operand in exit.operands_mut() {
                for_constant(operand, &mut |number| look_up(number, &mut writer));
            }
            *insts = std::mem::take(&mut writer.insts);
        }
    }
    table
}

/// Replaces a number by what a row has at an offset.
fn read_number(number: Number, writer: &mut Writer, row: Operand, offset: usize) {
    match number {
        Number::Constant(operand) => {
            if let Operand::Const(ty, _) = *operand {
                *operand = writer.read(ty, row, offset);
            }
        }
        Number::Offset(inst) => {
            let from = Place::new(Space::Input, input::SPACE_POINTERS, Width::I64);
            let (state, offset) =
                (writer.compute(Ty::I64, |to| Inst::Load { to, from }), writer.read(Ty::I64, row, offset));
            let at = writer.binary(Ty::I64, BinOp::Add, state, offset);
            *inst = match *inst {
                Inst::Load { to, from } => Inst::LoadAt { to, at, width: from.width },
                Inst::Store { to, from } => Inst::StoreAt { at, width: to.width, from },
                _ => unreachable!("it has no place"),
            };
        }
    }
}
