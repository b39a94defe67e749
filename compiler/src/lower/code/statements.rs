//! Statements.

use ramus_runtime::abi::status;
use ramus_runtime::ir::{BlockId, Operand, Reg};

use super::places::{Binding, Scope};
use crate::hir::{Block, Expr, For, LocalKind, Place, StatementKind, Ty, walk};
use crate::ir::builder::int;
use crate::lower::Emitter;

/// Where a `return` puts its value, and goes.
struct Exit<'a> {
    result: &'a [Reg],
    end: BlockId,
}

impl<'p> Emitter<'_, 'p> {
    /// Runs a whole block and gives what it returns, or else `default`.
    pub(in crate::lower) fn run_block(&self, block: &'p Block, scope: &Scope, default: &[Operand]) -> Vec<Operand> {
        let mut returns = false;
        walk::statements(block, &mut |statement| returns |= matches!(statement.kind, StatementKind::Return(Some(_))));
        let result: Vec<Reg> = default.iter().filter(|_| returns).map(|&scalar| self.variable(scalar)).collect();
        let exit = Exit { result: &result, end: self.block() };
        self.statements(block, scope, &exit);
        self.fall_into(exit.end);
        if returns { result.into_iter().map(Operand::Reg).collect() } else { default.to_vec() }
    }

    fn statements(&self, block: &'p Block, scope: &Scope, exit: &Exit) {
        self.scoped(|| {
            for statement in block {
                if let StatementKind::Let(id, value) = &statement.kind
                    && value.ty.is_aggregate()
                {
                    scope.locals.borrow_mut().insert(*id, Binding::Stored(self.temporary(value.ty.stored())));
                }
                self.scoped(|| crate::deep(|| self.statement(&statement.kind, scope, exit)));
            }
        });
    }

    fn statement(&self, statement: &'p StatementKind, scope: &Scope, exit: &Exit) {
        match statement {
            StatementKind::Let(id, value) if value.ty.is_aggregate() => {
                self.write(Place::Local(*id), &self.value(value, scope), scope)
            }
            StatementKind::Let(id, value) => {
                let registers = self.value(value, scope).into_iter().map(|scalar| self.variable(scalar)).collect();
                scope.locals.borrow_mut().insert(*id, Binding::Variable(registers));
            }
            StatementKind::Assign(place, value) => self.write(*place, &self.value(value, scope), scope),
            StatementKind::Change(change) => self.change(change, scope),
            StatementKind::If(arms, otherwise) => self.conditional(arms, otherwise, scope, exit),
            StatementKind::Match(subject, arms, blocks) => {
                self.match_arm(subject, arms, scope, |arm| self.statements(&blocks[arm], scope, exit));
            }
            StatementKind::For(each) => self.for_each(each, scope, exit),
            StatementKind::Evaluate(expr) => _ = self.value(expr, scope),
            StatementKind::Expect(condition) => self.expect(condition, scope),
            StatementKind::Return(value) => {
                let value = match value {
                    Some(value) if value.ty == Ty::Result && value.is(status::RUNNING) => vec![int(scope.running)],
                    Some(value) => self.value(value, scope),
                    None => Vec::new(),
                };
                exit.result.iter().zip(value).for_each(|(&to, from)| self.assign(to, from));
                self.jump(exit.end);
            }
        }
    }

    /// It runs over the list as it was when it began: a copy, if its body could change that.
    fn for_each(&self, For { index, element, list, body }: &'p For, scope: &Scope, exit: &Exit) {
        let (program, read, mut is_at_risk) = (self.tree.program, list.reads(), false);
        walk::statements(body, &mut |statement| {
            let is_apart = |place| {
                matches!(place, Place::Local(id) if program[id].kind == LocalKind::Let) && !read.contains(&place)
            };
            is_at_risk |=
                statement.kind.written().is_some_and(|place| program.type_of(place).is_aggregate() && !is_apart(place));
        });
        let value = self.value(list, scope);
        let at = if is_at_risk { self.copied(list.ty.stored(), value) } else { value }[0];
        self.each(list, at, *element, scope, |number| {
            scope.locals.borrow_mut().extend(index.map(|index| (index, Binding::Value(vec![number]))));
            self.statements(body, scope, exit);
        });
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
}
