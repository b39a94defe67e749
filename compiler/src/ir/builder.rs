//! Builds one IR function with structured control flow, folding what is constant.
//!
//! Every method takes `&self`, so that nested closures read like the code that they emit. After a jump or a
//! return, what is emitted is unreachable, and is dropped.

use std::cell::{Cell, RefCell};

use ramus_runtime::ir::*;

pub const fn int(value: i32) -> Operand {
    Operand::Const(Ty::I32, value as u64)
}

pub const fn long(value: i64) -> Operand {
    Operand::Const(Ty::I64, value as u64)
}

/// The block after the entry takes what is unreachable.
const NOWHERE: BlockId = BlockId(1);

#[derive(Default)]
pub struct Builder {
    function: RefCell<Function>,
    current: Cell<u32>,
    /// Whether the blocks that are made now seldom run.
    cold: Cell<bool>,
}

impl Builder {
    pub fn new(name: String, results: Vec<Ty>) -> Self {
        let builder =
            Self { function: RefCell::new(Function { name, results, ..Function::default() }), ..Self::default() };
        (0..=NOWHERE.0).for_each(|_| _ = builder.block());
        builder
    }

    pub fn finish(self) -> Function {
        let mut function = self.function.into_inner();
        super::tidy::order_blocks(&mut function);
        function
    }

    pub fn type_of(&self, operand: Operand) -> Ty {
        self.function.borrow().type_of(operand)
    }

    fn register(&self, ty: Ty) -> Reg {
        let registers = &mut self.function.borrow_mut().registers;
        registers.push(ty);
        Reg(registers.len() as u32 - 1)
    }

    /// The next parameter. All are taken before anything else is done.
    pub fn param(&self, ty: Ty) -> Operand {
        self.function.borrow_mut().params += 1;
        Operand::Reg(self.register(ty))
    }

    fn emit(&self, inst: Inst) {
        self.function.borrow_mut().blocks[self.current.get() as usize].insts.push(inst);
    }

    fn compute(&self, ty: Ty, inst: impl FnOnce(Reg) -> Inst) -> Operand {
        let to = self.register(ty);
        self.emit(inst(to));
        Operand::Reg(to)
    }

    // Variables

    pub fn variable(&self, first: Operand) -> Reg {
        let variable = self.register(self.type_of(first));
        self.assign(variable, first);
        variable
    }

    /// A variable that every path assigns before it is read.
    pub fn unset_variable(&self, ty: Ty) -> Reg {
        self.register(ty)
    }

    pub fn assign(&self, to: Reg, from: Operand) {
        self.emit(Inst::Copy { to, from });
    }

    // Arithmetic

    pub fn unary(&self, op: UnOp, a: Operand) -> Operand {
        let result = op.result(self.type_of(a)).expect("the operand fits the operation");
        match a {
            Operand::Const(ty, bits) => Operand::Const(result, op.apply(ty, bits)),
            Operand::Reg(_) => self.compute(result, |to| Inst::Unary { to, op, a }),
        }
    }

    pub fn convert(&self, to: Ty, a: Operand) -> Operand {
        if self.type_of(a) == to { a } else { self.unary(UnOp::Convert(to), a) }
    }

    pub fn binary(&self, op: BinOp, a: Operand, b: Operand) -> Operand {
        let result = op.result(self.type_of(a)).expect("the operands fit the operation");
        match (a, b) {
            (Operand::Const(ty, a), Operand::Const(_, b)) => Operand::Const(result, op.apply(ty, a, b)),
            (_, Operand::Const(Ty::I32 | Ty::I64, 0)) if matches!(op, BinOp::Add | BinOp::Sub | BinOp::Or) => a,
            (Operand::Const(Ty::I32, 0), _) if op == BinOp::Or => b,
            _ => self.compute(result, |to| Inst::Binary { to, op, a, b }),
        }
    }

    pub fn select(&self, condition: Operand, a: Operand, b: Operand) -> Operand {
        match condition {
            Operand::Const(_, 0) => b,
            Operand::Const(..) => a,
            Operand::Reg(_) => self.compute(self.type_of(a), |to| Inst::Select { to, condition, a, b }),
        }
    }

    /// `a op constant`, with the constant in the type of `a`.
    pub fn with(&self, op: BinOp, a: Operand, constant: impl Into<i64>) -> Operand {
        let constant = constant.into();
        self.binary(op, a, if self.type_of(a) == Ty::I32 { int(constant as i32) } else { long(constant) })
    }

    /// Whether an integer is zero.
    pub fn not(&self, a: Operand) -> Operand {
        self.with(BinOp::Eq, a, 0)
    }

    /// Not zero if any of the flags is set.
    pub fn has(&self, a: Operand, flags: impl Into<i64>) -> Operand {
        self.with(BinOp::And, a, flags)
    }

    /// Whether `first <= a <= last`.
    pub fn within(&self, a: Operand, [first, last]: [u32; 2]) -> Operand {
        match last.checked_sub(first) {
            None => int(0),
            Some(0) => self.with(BinOp::Eq, a, first),
            Some(span) => self.with(BinOp::Below, self.with(BinOp::Sub, a, first), span + 1),
        }
    }

    // Memory and calls

    pub fn load(&self, from: Place) -> Operand {
        self.compute(from.width.ty(), |to| Inst::Load { to, from })
    }

    pub fn store(&self, to: Place, from: Operand) {
        self.emit(Inst::Store { to, from });
    }

    pub fn load_through(&self, at: Operand, width: Width) -> Operand {
        self.compute(width.ty(), |to| Inst::LoadAt { to, at, width })
    }

    pub fn store_through(&self, at: Operand, width: Width, from: Operand) {
        self.emit(Inst::StoreAt { at, width, from });
    }

    /// `place = place op constant`.
    pub fn update(&self, place: Place, op: BinOp, constant: impl Into<i64>) {
        self.store(place, self.with(op, self.load(place), constant));
    }

    pub fn call_function(&self, function: FuncId, args: &[Operand], results: &[Ty], frame: u32) -> Vec<Operand> {
        let to: Vec<Reg> = results.iter().map(|&ty| self.register(ty)).collect();
        self.emit(Inst::Call { to: to.clone(), function, args: args.to_vec(), frame });
        to.into_iter().map(Operand::Reg).collect()
    }

    pub fn host(&self, hook: u32, detail: u32, data: Bytes) -> Operand {
        self.compute(Ty::I32, |to| Inst::Host { to, hook, detail, data })
    }

    // Blocks

    pub fn block(&self) -> BlockId {
        let blocks = &mut self.function.borrow_mut().blocks;
        blocks.push(Block {
            note: String::new(),
            cold: self.cold.get(),
            insts: Vec::new(),
            exit: Exit::Return(Vec::new()),
        });
        BlockId(blocks.len() as u32 - 1)
    }

    /// Goes on in another block. The one that is left must have its exit.
    pub fn at(&self, block: BlockId) {
        self.current.set(block.0);
    }

    /// Says what the current block is for.
    pub fn note(&self, note: String) {
        self.function.borrow_mut().blocks[self.current.get() as usize].note = note;
    }

    fn exit(&self, exit: Exit) {
        self.function.borrow_mut().blocks[self.current.get() as usize].exit = exit;
        self.at(NOWHERE);
    }

    pub fn jump(&self, target: BlockId) {
        self.exit(Exit::Jump(target));
    }

    /// Jumps to a block and goes on there.
    pub fn fall_into(&self, block: BlockId) {
        self.function.borrow_mut().blocks[self.current.get() as usize].exit = Exit::Jump(block);
        self.at(block);
    }

    pub fn branch(&self, condition: Operand, then: BlockId, otherwise: BlockId) {
        self.exit(match condition {
            Operand::Const(_, truth) => Exit::Jump(if truth != 0 { then } else { otherwise }),
            Operand::Reg(_) => Exit::Branch { condition, then, otherwise },
        });
    }

    pub fn jump_if(&self, condition: Operand, target: BlockId) {
        let next = self.block();
        self.branch(condition, target, next);
        self.at(next);
    }

    pub fn jump_unless(&self, condition: Operand, target: BlockId) {
        let next = self.block();
        self.branch(condition, next, target);
        self.at(next);
    }

    pub fn jump_table(&self, value: Operand, mut cases: Vec<BlockId>, default: BlockId) {
        while cases.last() == Some(&default) {
            cases.pop();
        }
        self.exit(Exit::Switch { value, cases, default });
    }

    pub fn ret(&self, values: &[Operand]) {
        self.exit(Exit::Return(values.to_vec()));
    }

    // Structure

    pub fn if_(&self, condition: Operand, then: impl FnOnce()) {
        self.if_else(condition, then, || {});
    }

    /// As [`if_`](Self::if_), for what seldom happens. The usual way then runs straight on.
    pub fn if_ever(&self, condition: Operand, then: impl FnOnce()) {
        self.if_(condition, || {
            let was = self.cold.replace(true);
            self.function.borrow_mut().blocks[self.current.get() as usize].cold = true;
            then();
            self.cold.set(was);
        });
    }

    pub fn unless(&self, condition: Operand, otherwise: impl FnOnce()) {
        self.if_else(condition, || {}, otherwise);
    }

    pub fn if_else(&self, condition: Operand, then: impl FnOnce(), otherwise: impl FnOnce()) {
        if let Operand::Const(_, truth) = condition {
            return if truth != 0 { then() } else { otherwise() };
        }
        let [first, second, after] = [(); 3].map(|()| self.block());
        self.branch(condition, first, second);
        self.at(first);
        then();
        self.fall_into(after);
        self.at(second);
        otherwise();
        self.fall_into(after);
    }

    /// Runs `body` for each number from `first` up to, but without, `end`.
    pub fn count(&self, first: Operand, end: Operand, body: impl FnOnce(Operand)) {
        let (counter, head, after) = (self.variable(first), self.block(), self.block());
        self.fall_into(head);
        self.jump_unless(self.binary(BinOp::Lt, Operand::Reg(counter), end), after);
        body(Operand::Reg(counter));
        self.assign(counter, self.with(BinOp::Add, Operand::Reg(counter), 1));
        self.jump(head);
        self.at(after);
    }

    /// The scalars of one way or of the other.
    pub fn choose(
        &self,
        condition: Operand,
        then: impl FnOnce() -> Vec<Operand>,
        otherwise: impl FnOnce() -> Vec<Operand>,
    ) -> Vec<Operand> {
        if let Operand::Const(_, truth) = condition {
            return if truth != 0 { then() } else { otherwise() };
        }
        let result = RefCell::new(Vec::new());
        self.if_else(
            condition,
            || *result.borrow_mut() = then().into_iter().map(|scalar| self.variable(scalar)).collect(),
            || result.borrow().iter().zip(otherwise()).for_each(|(&to, from)| self.assign(to, from)),
        );
        result.into_inner().into_iter().map(Operand::Reg).collect()
    }

    /// Runs the arm for `value`, if it has one. Values with equal arms share their code.
    pub fn switch<A: Copy + Eq + std::hash::Hash>(
        &self,
        value: Operand,
        arms: impl IntoIterator<Item = (u32, A)>,
        mut emit: impl FnMut(A),
    ) {
        let (after, mut cases) = (self.block(), Vec::new());
        let (mut blocks, mut order) = (rustc_hash::FxHashMap::default(), Vec::new());
        for (case, arm) in arms {
            cases.resize(cases.len().max(case as usize + 1), after);
            cases[case as usize] = *blocks.entry(arm).or_insert_with(|| {
                order.push(arm);
                self.block()
            });
        }
        self.jump_table(value, cases, after);
        for arm in order {
            self.at(blocks[&arm]);
            emit(arm);
            self.fall_into(after);
        }
        self.at(after);
    }
}
