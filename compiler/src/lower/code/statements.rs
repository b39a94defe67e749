//! Statements.

use ramus_runtime::abi::status;
use ramus_runtime::ir::{BlockId, Operand, Reg};

use super::Request;
use super::expressions::{Binding, Scope};
use crate::hir::{Block, Expr, Place, StatementKind, Ty};
use crate::ir::builder::int;
use crate::lower::Emitter;
use crate::lower::routines::Routine;

/// Where a `return` puts its value, and goes.
struct Exit<'a> {
    result: &'a [Reg],
    end: BlockId,
}

impl<'p> Emitter<'_, 'p> {
    /// Runs a whole block and gives what it returns, or else `default`.
    pub(in crate::lower) fn run_block(&self, block: &'p Block, scope: &Scope, default: &[Operand]) -> Vec<Operand> {
        let mut returns = false;
        crate::hir::walk::statements(block, &mut |statement| {
            returns |= matches!(statement.kind, StatementKind::Return(Some(_)))
        });
        let result: Vec<Reg> = default.iter().filter(|_| returns).map(|&scalar| self.variable(scalar)).collect();
        let exit = Exit { result: &result, end: self.block() };
        self.statements(block, scope, &exit);
        self.fall_into(exit.end);
        if returns { result.into_iter().map(Operand::Reg).collect() } else { default.to_vec() }
    }

    fn statements(&self, block: &'p Block, scope: &Scope, exit: &Exit) {
        for statement in block {
            match &statement.kind {
                StatementKind::Let(id, value) => {
                    let registers = self.value(value, scope).into_iter().map(|scalar| self.variable(scalar)).collect();
                    scope.locals.borrow_mut().insert(*id, Binding::Variable(registers));
                }
                StatementKind::Assign(place, value) => self.write(*place, &self.value(value, scope), scope),
                StatementKind::If(arms, otherwise) => crate::deep(|| self.conditional(arms, otherwise, scope, exit)),
                StatementKind::Evaluate(expr) => _ = self.value(expr, scope),
                StatementKind::Expect(condition) => self.expect(condition, scope),
                StatementKind::Return(value) => {
                    let value = match value {
                        Some(value) if value.ty == Ty::Result && value.is(status::RUNNING as u64) => {
                            vec![int(scope.running)]
                        }
                        Some(value) => self.value(value, scope),
                        None => Vec::new(),
                    };
                    exit.result.iter().zip(value).for_each(|(&to, from)| self.assign(to, from));
                    self.jump(exit.end);
                }
            }
        }
    }

    fn conditional(&self, arms: &'p [(Expr, Block)], otherwise: &'p Block, scope: &Scope, exit: &Exit) {
        let after = self.block();
        for (condition, block) in arms {
            let (holds, fails) = (self.block(), self.block());
            self.branch_on(condition, scope, holds, fails);
            self.at(holds);
            self.statements(block, scope, exit);
            self.jump(after);
            self.at(fails);
        }
        self.statements(otherwise, scope, exit);
        self.fall_into(after);
    }

    pub(in crate::lower) fn write(&self, place: Place, value: &[Operand], scope: &Scope) {
        let ty = self.tree.program.type_of(place).stored();
        match self.binding(place, scope) {
            Some(Binding::Variable(registers)) => {
                registers.into_iter().zip(value).for_each(|(to, &from)| self.assign(to, from))
            }
            Some(Binding::Memory(space, offset)) => self.store_value(ty, space, offset, value),
            Some(Binding::Key(index)) => self.write_key(index, value, scope.writer),
            Some(Binding::AnyKey(index)) => {
                _ = self.call(Routine::WriteKey(ty), &[&[index, scope.writer], value].concat())
            }
            Some(Binding::Tested(key)) => _ = self.request(Request::Write(key), &[value.to_vec()]),
            Some(Binding::Value(_)) | None => unreachable!("the checker refuses to assign a parameter"),
        }
    }
}
