//! The checks that make a module safe to run: types agree, addresses lie in bounds, and nothing recurses.

use super::{Bytes, Exit, Function, Inst, Module, Operand, Reg, Space, Ty};
use crate::abi::{Entry, input};

/// A module that passed [`Module::verify`]. The engines take nothing else.
#[derive(Debug)]
pub struct Verified(Module);

impl std::ops::Deref for Verified {
    type Target = Module;

    fn deref(&self) -> &Module {
        &self.0
    }
}

/// What a reference can hold, which is less than native code can.
const MAX_OFFSET: u32 = super::reference::OFFSET_MASK;

fn ensure(holds: bool, fault: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(fault.to_owned()) }
}

impl Module {
    /// An error here is a bug in whatever built the module.
    pub fn verify(self) -> Result<Verified, String> {
        let frames: Vec<u64> = self.functions.iter().map(|function| function.extent(Space::Frame)).collect();
        ensure(self.functions.len() >= Entry::ALL.len(), "an entry is missing")?;
        let sizes =
            [self.state_size.into(), self.shared_size.into(), self.scratch.size.into(), 8 * u64::from(self.hooks)];
        ensure(
            sizes.into_iter().chain(frames.iter().copied()).all(|size| size <= MAX_OFFSET.into()),
            "a space is too large",
        )?;
        for (index, function) in self.functions.iter().enumerate() {
            let is_entry = function.params == 0 && function.results == [Ty::I64] && frames[index] == 0;
            ensure(index >= Entry::ALL.len() || is_entry, "an entry has the wrong signature")
                .and_then(|()| self.verify_function(function, &frames))
                .map_err(|fault| format!("in `{}`: {fault}", function.name))?;
        }
        ensure(self.callees_first().len() == self.functions.len(), "a function calls itself")?;
        Ok(Verified(self))
    }

    fn verify_function(&self, function: &Function, frames: &[u64]) -> Result<(), String> {
        ensure(!function.blocks.is_empty() && function.params <= function.registers.len(), "no entry block")?;
        let limit = |space| match space {
            Space::State => self.state_size,
            Space::Shared => self.shared_size,
            Space::Scratch => self.scratch.size,
            Space::Input => input::SIZE,
            Space::Buffer | Space::Frame => MAX_OFFSET,
        };
        let is_inside = |bytes: Bytes| u64::from(bytes.offset) + u64::from(bytes.length) <= limit(bytes.space).into();
        let known =
            |operand| !matches!(operand, Operand::Reg(Reg(index)) if index as usize >= function.registers.len());
        for (index, block) in function.blocks.iter().enumerate() {
            for inst in &block.insts {
                ensure(inst.bytes().is_none_or(is_inside), "an address is out of bounds")?;
                let mut used = inst.operands().chain(inst.results().iter().copied().map(Operand::Reg));
                if !used.all(known) || !self.is_sound(function, inst, frames) {
                    return Err(format!("block {index} has an unsound {inst:?}"));
                }
            }
            let exit = &block.exit;
            ensure(exit.operands().iter().copied().all(known), "an exit uses an unknown register")?;
            let mut types = exit.operands().iter().map(|&operand| function.type_of(operand));
            let typed = match exit {
                Exit::Return(_) => types.eq(function.results.iter().copied()),
                Exit::Switch { .. } => types.eq([Ty::I32]),
                _ => types.all(|ty| !ty.is_float()),
            };
            let lands = exit.targets().all(|target| (1..function.blocks.len()).contains(&(target.0 as usize)));
            if !typed || !lands {
                return Err(format!("block {index} has an unsound {exit:?}"));
            }
        }
        Ok(())
    }

    fn is_sound(&self, function: &Function, inst: &Inst, frames: &[u64]) -> bool {
        let ty = |operand| function.type_of(operand);
        let result = inst.results().first().map(|&reg| ty(Operand::Reg(reg)));
        match *inst {
            Inst::Copy { from, .. } => result == Some(ty(from)),
            Inst::Unary { op, a, .. } => result == op.result(ty(a)),
            Inst::Binary { op, a, b, .. } => ty(a) == ty(b) && result == op.result(ty(a)),
            Inst::Select { condition, a, b, .. } => {
                !ty(condition).is_float() && ty(a) == ty(b) && result == Some(ty(a))
            }
            Inst::Load { from, .. } => result == Some(from.width.ty()),
            Inst::Store { to, from } => to.space != Space::Input && to.width.ty() == ty(from),
            Inst::LoadAt { at, width, .. } => ty(at) == Ty::I32 && result == Some(width.ty()),
            Inst::StoreAt { at, width, from } => ty(at) == Ty::I32 && width.ty() == ty(from),
            Inst::Host { hook, data, .. } => result == Some(Ty::I32) && hook < self.hooks && data.space != Space::Input,
            Inst::Call { ref to, function: id, ref args, frame } => {
                self.functions.get(id.0 as usize).filter(|_| id.0 as usize >= Entry::ALL.len()).is_some_and(|callee| {
                    args.iter().map(|&arg| ty(arg)).eq(callee.registers.iter().take(callee.params).copied())
                        && to.iter().map(|&reg| ty(Operand::Reg(reg))).eq(callee.results.iter().copied())
                        && u64::from(frame) + frames[id.0 as usize] <= self.state_size.into()
                })
            }
        }
    }

    /// The functions, each after all that it calls. Those in a cycle are left out.
    pub fn callees_first(&self) -> Vec<usize> {
        let mut callers = vec![Vec::new(); self.functions.len()];
        let mut waiting = vec![0; self.functions.len()];
        for (caller, function) in self.functions.iter().enumerate() {
            for inst in function.insts() {
                if let Inst::Call { function: callee, .. } = inst {
                    callers[callee.0 as usize].push(caller);
                    waiting[caller] += 1;
                }
            }
        }
        let mut order: Vec<usize> = (0..waiting.len()).filter(|&index| waiting[index] == 0).collect();
        let mut next = 0;
        while let Some(&callee) = order.get(next) {
            next += 1;
            for &caller in &callers[callee] {
                waiting[caller] -= 1;
                order.extend((waiting[caller] == 0).then_some(caller));
            }
        }
        order
    }
}

#[cfg(test)]
mod tests {
    use super::super::*;

    fn verify(inst: Inst) -> Result<Verified, String> {
        let block = Block {
            note: String::new(),
            cold: false,
            insts: vec![inst],
            exit: Exit::Return(vec![Operand::Const(Ty::I64, 0)]),
        };
        let entry =
            Function { registers: vec![Ty::I64], results: vec![Ty::I64], blocks: vec![block], ..Function::default() };
        Module { functions: vec![entry; crate::abi::ENTRIES + 1], state_size: 16, ..Module::default() }.verify()
    }

    fn load(offset: u32, width: Width) -> Inst {
        Inst::Load { to: Reg(0), from: Place::new(Space::State, offset, width) }
    }

    #[test]
    fn addresses_must_lie_in_bounds() {
        assert!(verify(load(8, Width::I64)).is_ok());
        assert!(verify(load(9, Width::I64)).unwrap_err().contains("out of bounds"));
        assert!(verify(load(u32::MAX, Width::I64)).unwrap_err().contains("out of bounds"));
    }

    #[test]
    fn offsets_must_fit_native_code() {
        let far = |space| Inst::Load { to: Reg(0), from: Place::new(space, 1 << 31, Width::I64) };
        assert!(verify(far(Space::Buffer)).unwrap_err().contains("out of bounds"));
        assert!(verify(far(Space::Frame)).unwrap_err().contains("too large"));
        let module = Module { state_size: 1 << 31, ..verify(load(8, Width::I64)).unwrap().clone() };
        assert!(module.verify().unwrap_err().contains("too large"));
    }

    #[test]
    fn types_must_agree() {
        assert!(verify(load(0, Width::F32)).unwrap_err().contains("unsound"));
    }

    #[test]
    fn recursion_is_refused() {
        let call =
            Inst::Call { to: vec![Reg(0)], function: FuncId(crate::abi::ENTRIES as u32), args: Vec::new(), frame: 0 };
        assert!(verify(call).unwrap_err().contains("calls itself"));
    }
}
