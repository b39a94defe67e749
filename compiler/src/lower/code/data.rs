//! Expressions that make structs and lists, look into them, or go through a list.

use ramus_runtime::ir::{BinOp, Operand, Ty};
use ramus_runtime::value::LENGTH;

use super::Scope;
use super::places::Binding;
use crate::hir::{DataOp, Expr, LocalId, Query};
use crate::ir::builder::int;
use crate::lower::Emitter;
use crate::lower::data::list_of;
use crate::operations::Scalars;

impl<'p> Emitter<'_, 'p> {
    pub(super) fn data(&self, op: DataOp, expr: &'p Expr, scope: &Scope) -> Scalars {
        let (ty, args) = (expr.ty.stored(), &expr.args[..]);
        let (arg, type_of) = (|index: usize| self.scalar(&args[index], scope), |index: usize| args[index].ty.stored());
        match op {
            DataOp::Struct => {
                let at = self.temporary(ty);
                for (field, arg) in self.fields(ty.base).iter().zip(args) {
                    self.scoped(|| self.write_at(field.ty, self.plus(at, field.offset), &self.value(arg, scope)));
                }
                vec![at]
            }
            DataOp::List => {
                let at = self.temporary(ty);
                self.store_at(at, LENGTH, int(args.len() as i32));
                for (index, arg) in (0..).zip(args) {
                    self.scoped(|| self.write_element(list_of(ty), at, int(index), &self.value(arg, scope)));
                }
                vec![at]
            }
            DataOp::Field(index) => self.field(&self.fields(type_of(0).base)[index as usize], arg(0)),
            DataOp::Index => self.get_element(list_of(type_of(0)), arg(0), arg(1)),
            DataOp::Len => vec![self.length(list_of(type_of(0)), arg(0))],
            DataOp::Contains => {
                let (value, list, at) = (self.value(&args[0], scope), list_of(type_of(1)), arg(1));
                let is_there = |value| vec![self.with(BinOp::Ne, self.position(list, at, value), -1)];
                match type_of(0) == self.element_type(list) {
                    true => is_there(&value),
                    false => self.choose(value[0], || is_there(&value[1..]), || vec![int(0)]),
                }
            }
        }
    }

    /// Runs `body` for each element of a list, with its index, and with a local that stands for it.
    pub(super) fn each(&self, list: &Expr, at: Operand, element: LocalId, scope: &Scope, body: impl FnOnce(Operand)) {
        let list = list_of(list.ty.stored());
        self.count(int(0), self.length(list, at), |index| {
            scope.locals.borrow_mut().insert(element, Binding::Value(self.element(list, at, index)));
            body(index);
        });
    }

    pub(super) fn query(&self, query: Query, element: LocalId, args: &'p [Expr], scope: &Scope) -> Scalars {
        let (at, explains) = (self.scalar(&args[0], scope), scope.explains.replace(false));
        let first = match query {
            Query::Any | Query::Count => 0,
            Query::All => 1,
            Query::Best => -1,
        };
        let (result, done) = (self.variable(int(first)), self.block());
        let highest = args.get(2).map(|score| self.variable(Operand::Const(score.ty.stored().widths()[0].ty(), 0)));
        self.each(&args[0], at, element, scope, |index| {
            let (counts, next) = (self.block(), self.block());
            let [holds, fails] = if query == Query::All { [next, counts] } else { [counts, next] };
            self.branch_on(&args[1], scope, holds, fails);
            self.at(counts);
            match (query, highest) {
                (Query::Count, _) => self.assign(result, self.with(BinOp::Add, Operand::Reg(result), 1)),
                (Query::Best, Some(highest)) => {
                    let score = self.scalar(&args[2], scope);
                    let is_number =
                        if self.type_of(score) == Ty::F32 { self.binary(BinOp::Eq, score, score) } else { int(1) };
                    let is_first = self.with(BinOp::Lt, Operand::Reg(result), 0);
                    self.if_(
                        self.select(is_first, is_number, self.binary(BinOp::Lt, Operand::Reg(highest), score)),
                        || {
                            self.assign(highest, score);
                            self.assign(result, index);
                        },
                    );
                }
                (Query::Any | Query::All | Query::Best, _) => {
                    self.assign(result, int(1 - first));
                    self.jump(done);
                }
            }
            self.fall_into(next);
        });
        self.fall_into(done);
        scope.explains.set(explains);
        match query {
            Query::Best => self.get_element(list_of(args[0].ty.stored()), at, Operand::Reg(result)),
            Query::Any | Query::All | Query::Count => vec![Operand::Reg(result)],
        }
    }
}
