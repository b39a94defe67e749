//! The IR to the interpreter's operations.

use std::collections::HashMap;

use super::fuse::{Fuser, specialise};
use super::{Bytecode, Op, Pc, R};
use crate::abi::ENTRIES;
use crate::ir::{Block, Exit, Function, Inst, Operand, Space, Ty, Verified};

/// Where a function's registers lie in the file.
#[derive(Clone, Copy)]
struct Window {
    first: R,
    link: R,
    frame: R,
    has_frame: bool,
    is_entry: bool,
    results: R,
    /// The label of its block 0.
    label: u32,
}

struct Assembler {
    code: Bytecode,
    windows: Vec<Window>,
    constants: HashMap<u64, R>,
}

impl Bytecode {
    pub fn new(module: &Verified) -> Self {
        let (mut first, mut label) = (0, 0);
        let windows = module.functions.iter().enumerate().map(|(index, function)| {
            let link = first + function.registers.len() as R;
            let window = Window {
                first,
                link,
                frame: link + 1,
                has_frame: function.extent(Space::Frame) > 0,
                is_entry: index < ENTRIES,
                results: link + 2,
                label,
            };
            first = window.results + function.results.len() as R;
            label += function.blocks.len() as u32;
            window
        });
        let mut assembler =
            Assembler { windows: windows.collect(), code: Bytecode::default(), constants: HashMap::new() };
        assembler.code.registers = vec![0; first as usize];
        let mut labels = Vec::new();
        for (index, function) in module.functions.iter().enumerate() {
            let fuser = Fuser::new(function);
            for (number, block) in function.blocks.iter().enumerate() {
                labels.push(assembler.code.ops.len() as Pc);
                assembler.block(function, &fuser, assembler.windows[index], number as u32, block);
            }
        }
        let mut code = assembler.code;
        code.entries = assembler.windows[..ENTRIES].iter().map(|window| labels[window.label as usize]).collect();
        code.resolve(&labels);
        code.join_tests();
        code.skip_jumps();
        code.scratch = module.scratch.clone();
        code.buffer_size =
            module.functions.iter().map(|function| function.extent(Space::Buffer)).max().unwrap_or(0) as usize;
        code
    }

    /// Replaces labels by positions.
    fn resolve(&mut self, labels: &[Pc]) {
        let resolve = |target: &mut Pc| *target = labels[*target as usize];
        self.tables.iter_mut().for_each(resolve);
        for op in &mut self.ops {
            match op {
                Op::Jump(target) | Op::Call { target, .. } => resolve(target),
                Op::Test { then, otherwise, .. }
                | Op::TestByte { then, otherwise, .. }
                | Op::Less { then, otherwise, .. }
                | Op::Equal { then, otherwise, .. }
                | Op::Within { then, otherwise, .. }
                | Op::IntWithin { then, otherwise, .. } => [then, otherwise].into_iter().for_each(resolve),
                _ => {}
            }
        }
    }
}

impl Assembler {
    fn constant(&mut self, bits: u64) -> R {
        *self.constants.entry(bits).or_insert_with(|| {
            self.code.registers.push(bits);
            self.code.registers.len() as R - 1
        })
    }

    fn operand(&mut self, window: Window, operand: Operand) -> R {
        match operand {
            Operand::Reg(reg) => window.first + reg.0,
            Operand::Const(_, bits) => self.constant(bits),
        }
    }

    fn copy(&mut self, window: Window, to: R, from: Operand) {
        let from = self.operand(window, from);
        self.code.ops.push(Op::Copy { to, from });
    }

    fn block<'a>(&mut self, function: &Function, fuser: &Fuser<'a>, window: Window, number: u32, block: &'a Block) {
        let mut insts = &block.insts[..];
        let branch = fuser.branch(&mut insts, &block.exit, window.label, |operand| self.operand(window, operand));
        while let Some(first) = insts.first() {
            let update = fuser.update(insts);
            match update {
                Some(op) => self.code.ops.push(op),
                None => self.inst(function, window, first),
            }
            insts = &insts[if update.is_some() { 3 } else { 1 }..];
        }
        self.code.ops.extend(branch);
        self.exit(window, number + 1, &block.exit);
    }

    fn inst(&mut self, function: &Function, window: Window, inst: &Inst) {
        let (frame, to) = (window.frame, inst.results().first().map_or(0, |reg| window.first + reg.0));
        let op = match *inst {
            Inst::Copy { from, .. } => Op::Copy { to, from: self.operand(window, from) },
            Inst::Unary { op, a, .. } => Op::Unary { op, ty: function.type_of(a), to, a: self.operand(window, a) },
            Inst::Binary { op, a, b, .. } => {
                Op::Binary { op, ty: function.type_of(a), to, a: self.operand(window, a), b: self.operand(window, b) }
            }
            Inst::Select { condition, a, b, .. } => {
                let [condition, a, b] = [condition, a, b].map(|operand| self.operand(window, operand));
                Op::Select { to, condition, a, b }
            }
            Inst::Load { from, .. } => Op::Load { to, from, frame },
            Inst::Store { to, from } => Op::Store { from: self.operand(window, from), to, frame },
            Inst::LoadAt { at, width, .. } => Op::LoadAt { to, at: self.operand(window, at), width },
            Inst::StoreAt { at, width, from } => {
                Op::StoreAt { from: self.operand(window, from), at: self.operand(window, at), width }
            }
            Inst::Host { hook, detail, data, .. } => Op::Host { to, hook, detail, data, frame },
            Inst::Call { ref to, function, ref args, frame } => {
                let callee = self.windows[function.0 as usize];
                (callee.first..).zip(args).for_each(|(param, &arg)| self.copy(window, param, arg));
                if callee.has_frame {
                    self.copy(window, callee.frame, Operand::Const(Ty::I64, frame.into()));
                }
                self.code.ops.push(Op::Call { target: callee.label, link: callee.link });
                let results = (callee.results..).zip(to);
                return self.code.ops.extend(results.map(|(from, reg)| Op::Copy { to: window.first + reg.0, from }));
            }
        };
        self.code.ops.push(specialise(op));
    }

    /// Any but a branch, which has been fused.
    fn exit(&mut self, window: Window, next: u32, exit: &Exit) {
        let op = match *exit {
            Exit::Jump(target) if target.0 == next => return,
            Exit::Jump(target) => Op::Jump(window.label + target.0),
            Exit::Branch { .. } => return,
            Exit::Switch { value, ref cases, .. } => {
                let table = self.code.tables.len() as u32;
                self.code.tables.extend(exit.targets().map(|target| window.label + target.0));
                Op::Switch { value: self.operand(window, value), table, count: cases.len() as u32 }
            }
            Exit::Return(ref values) if window.is_entry => Op::Halt { result: self.operand(window, values[0]) },
            Exit::Return(ref values) => {
                (window.results..).zip(values).for_each(|(result, &value)| self.copy(window, result, value));
                Op::Return { link: window.link }
            }
        };
        self.code.ops.push(op);
    }
}
