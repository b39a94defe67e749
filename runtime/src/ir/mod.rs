//! The IR: functions of blocks that load and store state, compute, branch and call the game.
//!
//! It knows nothing of trees. Every address is a constant or a clamped [reference](mod@reference), no function calls itself and no
//! operation traps, so a [verified](Module::verify) module is safe to run on any bytes.

mod ops;
mod text;
mod verify;

pub use ops::{BinOp, UnOp};
pub use verify::Verified;

pub use crate::place::{Place, Space, Ty, Width, reference};

/// A register of one function. It may be assigned more than once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Reg(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BlockId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FuncId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Reg(Reg),
    /// An `I32` is sign-extended; a float is its bits.
    Const(Ty, u64),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Inst {
    Copy {
        to: Reg,
        from: Operand,
    },
    Unary {
        to: Reg,
        op: UnOp,
        a: Operand,
    },
    Binary {
        to: Reg,
        op: BinOp,
        a: Operand,
        b: Operand,
    },
    Select {
        to: Reg,
        condition: Operand,
        a: Operand,
        b: Operand,
    },
    Load {
        to: Reg,
        from: Place,
    },
    Store {
        to: Place,
        from: Operand,
    },
    /// Through a [reference](mod@reference).
    LoadAt {
        to: Reg,
        at: Operand,
        width: Width,
    },
    StoreAt {
        at: Operand,
        width: Width,
        from: Operand,
    },
    /// The callee's [`Space::Frame`] starts at byte `frame` of the state.
    Call {
        to: Vec<Reg>,
        function: FuncId,
        args: Vec<Operand>,
        frame: u32,
    },
    /// Calls entry `hook` of the host's table, with a constant and some bytes that it may read and write.
    Host {
        to: Reg,
        hook: u32,
        detail: u32,
        data: Bytes,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bytes {
    pub space: Space,
    pub offset: u32,
    pub length: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Exit {
    Jump(BlockId),
    /// Takes `then` unless the integer `condition` is zero.
    Branch {
        condition: Operand,
        then: BlockId,
        otherwise: BlockId,
    },
    /// Takes `cases[value]`, or `default` past their end.
    Switch {
        value: Operand,
        cases: Vec<BlockId>,
        default: BlockId,
    },
    Return(Vec<Operand>),
}

#[derive(Clone, Debug)]
pub struct Block {
    /// What the block is for, in the text form. Often empty.
    pub note: String,
    /// Whether it seldom runs, and should lie out of the way.
    pub cold: bool,
    pub insts: Vec<Inst>,
    pub exit: Exit,
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    pub name: String,
    /// The first registers are the parameters.
    pub params: usize,
    pub registers: Vec<Ty>,
    pub results: Vec<Ty>,
    /// Block 0 is the entry, and nothing jumps to it. A block comes after those that dominate it.
    pub blocks: Vec<Block>,
}

#[derive(Clone, Debug, Default)]
pub struct Module {
    /// The first ones are the [entries](crate::abi::Entry).
    pub functions: Vec<Function>,
    pub state_size: u32,
    pub shared_size: u32,
    pub scratch: Scratch,
    /// The length of the host's table.
    pub hooks: u32,
    /// Names of places, for the text form.
    pub notes: Vec<(Place, String)>,
}

/// What [`Space::Scratch`] starts as.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Scratch {
    pub size: u32,
    /// Each at its offset.
    pub constants: Vec<(u32, Vec<u8>)>,
}

impl Function {
    #[inline]
    pub fn type_of(&self, operand: Operand) -> Ty {
        match operand {
            Operand::Reg(reg) => self.registers[reg.0 as usize],
            Operand::Const(ty, _) => ty,
        }
    }

    pub fn insts(&self) -> impl Iterator<Item = &Inst> {
        self.blocks.iter().flat_map(|block| &block.insts)
    }

    /// In instructions and exits.
    pub fn size(&self) -> usize {
        self.blocks.iter().map(|block| block.insts.len() + 1).sum()
    }

    /// How often each register is assigned. Being a parameter counts as once.
    pub fn assignments(&self) -> Vec<u32> {
        let mut counts: Vec<u32> = (0..self.registers.len()).map(|index| u32::from(index < self.params)).collect();
        self.insts().flat_map(Inst::results).for_each(|reg| counts[reg.0 as usize] += 1);
        counts
    }

    /// How often each register is read.
    pub fn uses(&self) -> Vec<u32> {
        let mut counts = vec![0; self.registers.len()];
        let mut count = |operand| {
            if let Operand::Reg(Reg(reg)) = operand {
                counts[reg as usize] += 1;
            }
        };
        self.insts().for_each(|inst| inst.operands().for_each(&mut count));
        self.blocks.iter().for_each(|block| block.exit.operands().iter().copied().for_each(&mut count));
        counts
    }

    /// How many bytes of a space this function itself reaches.
    pub fn extent(&self, space: Space) -> u64 {
        let touched = self.insts().filter_map(Inst::bytes).filter(|bytes| bytes.space == space);
        touched.map(|bytes| u64::from(bytes.offset) + u64::from(bytes.length)).max().unwrap_or(0)
    }
}

impl Inst {
    #[inline]
    pub fn results(&self) -> &[Reg] {
        match self {
            Inst::Copy { to, .. }
            | Inst::Unary { to, .. }
            | Inst::Binary { to, .. }
            | Inst::Select { to, .. }
            | Inst::Load { to, .. }
            | Inst::LoadAt { to, .. }
            | Inst::Host { to, .. } => std::slice::from_ref(to),
            Inst::Call { to, .. } => to,
            Inst::Store { .. } | Inst::StoreAt { .. } => &[],
        }
    }

    #[inline]
    pub fn operands(&self) -> impl Iterator<Item = Operand> {
        let (fixed, count, args): ([Operand; 3], usize, &[Operand]) = match *self {
            Inst::Copy { from: a, .. }
            | Inst::Unary { a, .. }
            | Inst::Store { from: a, .. }
            | Inst::LoadAt { at: a, .. } => ([a; 3], 1, &[]),
            Inst::Binary { a, b, .. } | Inst::StoreAt { at: a, from: b, .. } => ([a, b, b], 2, &[]),
            Inst::Select { condition, a, b, .. } => ([condition, a, b], 3, &[]),
            Inst::Call { ref args, .. } => ([Operand::Reg(Reg(0)); 3], args.len(), args),
            Inst::Load { .. } | Inst::Host { .. } => ([Operand::Reg(Reg(0)); 3], 0, &[]),
        };
        (0..count).map(move |index| args.get(index).copied().unwrap_or_else(|| fixed[index]))
    }

    #[inline]
    pub fn for_operands(&mut self, mut change: impl FnMut(&mut Operand)) {
        match self {
            Inst::Copy { from: a, .. }
            | Inst::Unary { a, .. }
            | Inst::Store { from: a, .. }
            | Inst::LoadAt { at: a, .. } => change(a),
            Inst::Binary { a, b, .. } | Inst::StoreAt { at: a, from: b, .. } => [a, b].into_iter().for_each(change),
            Inst::Select { condition, a, b, .. } => [condition, a, b].into_iter().for_each(change),
            Inst::Call { args, .. } => args.iter_mut().for_each(change),
            Inst::Load { .. } | Inst::Host { .. } => {}
        }
    }

    pub fn rename(&mut self, mut new: impl FnMut(Reg) -> Reg) {
        self.for_operands(|operand| operand.rename(&mut new));
        match self {
            Inst::Copy { to, .. }
            | Inst::Unary { to, .. }
            | Inst::Binary { to, .. }
            | Inst::Select { to, .. }
            | Inst::Load { to, .. }
            | Inst::LoadAt { to, .. }
            | Inst::Host { to, .. } => *to = new(*to),
            Inst::Call { to, .. } => to.iter_mut().for_each(|to| *to = new(*to)),
            Inst::Store { .. } | Inst::StoreAt { .. } => {}
        }
    }

    /// The memory that it touches, but for that behind a reference.
    #[inline]
    pub fn bytes(&self) -> Option<Bytes> {
        match *self {
            Inst::Load { from: place, .. } | Inst::Store { to: place, .. } => {
                Some(Bytes { space: place.space, offset: place.offset, length: place.width.size() })
            }
            Inst::Host { data, .. } => Some(data),
            _ => None,
        }
    }
}

impl Block {
    /// Replaces every register that it names.
    pub fn rename(&mut self, mut new: impl FnMut(Reg) -> Reg) {
        self.insts.iter_mut().for_each(|inst| inst.rename(&mut new));
        self.exit.rename(new);
    }

    /// Visits a register each time that it is named.
    pub fn for_registers(&self, mut visit: impl FnMut(Reg)) {
        let mut visit = |operand: Operand| operand.register().into_iter().for_each(&mut visit);
        for inst in &self.insts {
            inst.operands().for_each(&mut visit);
            inst.results().iter().for_each(|&reg| visit(Operand::Reg(reg)));
        }
        self.exit.operands().iter().copied().for_each(visit);
    }
}

impl Operand {
    fn register(self) -> Option<Reg> {
        if let Operand::Reg(reg) = self { Some(reg) } else { None }
    }

    fn rename(&mut self, new: impl FnOnce(Reg) -> Reg) {
        if let Operand::Reg(reg) = self {
            *reg = new(*reg);
        }
    }
}

impl Exit {
    #[inline]
    pub fn operands(&self) -> &[Operand] {
        match self {
            Exit::Jump(_) => &[],
            Exit::Branch { condition: value, .. } | Exit::Switch { value, .. } => std::slice::from_ref(value),
            Exit::Return(values) => values,
        }
    }

    #[inline]
    pub fn operands_mut(&mut self) -> &mut [Operand] {
        match self {
            Exit::Jump(_) => &mut [],
            Exit::Branch { condition: value, .. } | Exit::Switch { value, .. } => std::slice::from_mut(value),
            Exit::Return(values) => values,
        }
    }

    pub fn rename(&mut self, mut new: impl FnMut(Reg) -> Reg) {
        self.operands_mut().iter_mut().for_each(|operand| operand.rename(&mut new));
    }

    /// Where a branch or a switch goes for a value.
    pub fn target_for(&self, value: u64) -> Option<BlockId> {
        match self {
            Exit::Branch { then, otherwise, .. } => Some(if value != 0 { *then } else { *otherwise }),
            Exit::Switch { cases, default, .. } => Some(*cases.get(value as usize).unwrap_or(default)),
            Exit::Jump(_) | Exit::Return(_) => None,
        }
    }

    #[inline]
    pub fn targets(&self) -> impl DoubleEndedIterator<Item = BlockId> {
        let (cases, last): (&[BlockId], _) = match self {
            Exit::Jump(target) => (&[], Some(*target)),
            Exit::Branch { then, otherwise, .. } => (std::slice::from_ref(then), Some(*otherwise)),
            Exit::Switch { cases, default, .. } => (cases, Some(*default)),
            Exit::Return(_) => (&[], None),
        };
        cases.iter().copied().chain(last)
    }

    pub fn retarget(&mut self, mut to: impl FnMut(BlockId) -> BlockId) {
        match self {
            Exit::Jump(target) => *target = to(*target),
            Exit::Branch { then, otherwise, .. } => (*then, *otherwise) = (to(*then), to(*otherwise)),
            Exit::Switch { cases, default, .. } => cases.iter_mut().chain([default]).for_each(|case| *case = to(*case)),
            Exit::Return(_) => {}
        }
    }
}
