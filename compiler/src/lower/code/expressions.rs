//! Expressions.

use ramus_runtime::abi::{Errand, header, hook, input, status};
use ramus_runtime::host::probe::Ask;
use ramus_runtime::ir::{BinOp, BlockId, Operand, Reg, Ty};
use ramus_runtime::schema::Hook;
use ramus_runtime::value::Base;

use super::{Request, Scope};
use crate::hir::{self, Arms, Expr, ExprKind, HookKind, Op, Place};
use crate::ir::builder::int;
use crate::lower::Emitter;
use crate::lower::routines::{Routine, scalar_types};
use crate::operations::{self, Scalars};

impl<'p> Emitter<'_, 'p> {
    pub(in crate::lower) fn scalar(&self, expr: &'p Expr, scope: &Scope) -> Operand {
        self.value(expr, scope)[0]
    }

    pub(super) fn values(&self, exprs: &'p [Expr], scope: &Scope) -> Vec<Scalars> {
        exprs.iter().map(|expr| self.value(expr, scope)).collect()
    }

    pub(in crate::lower) fn value(&self, expr: &'p Expr, scope: &Scope) -> Scalars {
        let evaluate = || crate::deep(|| self.evaluate_expr(expr, scope));
        // A struct or a list may lie in a temporary, which must outlive this.
        let value = if expr.ty.is_aggregate() { evaluate() } else { self.scoped(evaluate) };
        if scope.explains.get() && expr.ty != hir::Ty::Nothing {
            self.scoped(|| self.request(Request::Saw(expr), std::slice::from_ref(&value)));
        }
        value
    }

    fn evaluate_expr(&self, expr: &'p Expr, scope: &Scope) -> Scalars {
        match expr.kind {
            ExprKind::Const(ref value) => self.constant(expr.ty.stored(), value),
            // A mock of a function may change it in the middle of an expression.
            ExprKind::Read(place @ Place::Key(key))
                if self.tree.program[key].board.is_none() || self.plan.usage.written_by_mocks.contains(&key) =>
            {
                self.copied(expr.ty.stored(), self.read(place, scope))
            }
            ExprKind::Current => self.read_at(expr.ty.stored(), scope.current.get().expect("it stands in a change")),
            ExprKind::Read(place) | ExprKind::Out(place) => self.read(place, scope),
            ExprKind::Myself => vec![self.load(header::ENTITY)],
            ExprKind::Now => vec![self.now()],
            ExprKind::Dt => vec![scope.dt.unwrap_or_else(|| self.load(input::DT))],
            ExprKind::Aborting => vec![
                scope
                    .status
                    .map_or(int(0), |place| self.with(BinOp::Ne, self.has(self.load(place), status::ABORTING), 0)),
            ],
            ExprKind::Op(op) => self.operation(op, expr, scope),
            ExprKind::Data(op) => self.data(op, expr, scope),
            ExprKind::Query(query, element) => self.query(query, element, &expr.args, scope),
            ExprKind::If => {
                let way = |index: usize| move || self.value(&expr.args[index], scope);
                self.choose(self.scalar(&expr.args[0], scope), way(1), way(2))
            }
            ExprKind::Match(ref arms) => self.match_value(expr, arms, scope),
            ExprKind::And | ExprKind::Or => self.logical(expr, scope),
            ExprKind::Fallback => self.fallback(expr, scope),
            ExprKind::Require => {
                let value = self.value(&expr.args[0], scope);
                scope.on_none.into_iter().for_each(|none| self.jump_unless(value[0], none));
                value[1..].to_vec()
            }
            ExprKind::Call(id) if self.tree.program[id].setup.is_some() => self.drive(expr, None, scope),
            ExprKind::Call(id) => self.function_call(id, expr, scope),
            ExprKind::Random => vec![self.random(&self.values(&expr.args, scope))],
            ExprKind::Log if self.probed.is_some() => {
                self.values(&expr.args, scope);
                Vec::new()
            }
            ExprKind::Drive(_, ref target) if self.probed.is_some() => {
                vec![self.inspect(target.as_deref(), &expr.args, scope)]
            }
            ExprKind::Log if self.test.is_none() => self.log(&expr.args, scope),
            ExprKind::Log | ExprKind::Drive(..) | ExprKind::Spawn(_) => self.drive(expr, None, scope),
            ExprKind::ForAgent(agent) => self.drive(&expr.args[0], Some(agent), scope),
            ExprKind::Send(_) | ExprKind::SendToSquad(_) | ExprKind::Stop | ExprKind::Restart => {
                self.run_errand(expr, scope)
            }
            ExprKind::Error => unreachable!("a program with errors is not lowered"),
        }
    }

    fn operation(&self, op: Op, expr: &'p Expr, scope: &Scope) -> Scalars {
        let (args, ty) = (self.values(&expr.args, scope), expr.args[0].ty.stored());
        match op {
            Op::Eq if ty.is_aggregate() => vec![self.equal(ty, &args[0], &args[1])],
            Op::Ne if ty.is_aggregate() => vec![self.not(self.equal(ty, &args[0], &args[1]))],
            _ if operations::outlined(op).is_some() => self.call(Routine::Operation(op), &args.concat()),
            _ => operations::apply(self, op, &args),
        }
    }

    pub(in crate::lower) fn long_operation(&self, op: Op) {
        let arg = |&floats: &usize| (0..floats).map(|_| self.param(Ty::F32)).collect();
        let args: Vec<Scalars> = operations::outlined(op).unwrap_or_default().iter().map(arg).collect();
        self.ret(&operations::apply(self, op, &args));
    }

    /// Runs the arm of a `match`, by its position, that the subject fits.
    pub(super) fn match_arm(&self, subject: &'p Expr, arms: &Arms, scope: &Scope, mut run: impl FnMut(usize)) {
        let case =
            self.value(subject, scope).into_iter().fold(int(0), |sum, scalar| self.binary(BinOp::Add, scalar, sum));
        let (cases, after) =
            (arms.iter().enumerate().flat_map(|(arm, cases)| cases.iter().map(move |&case| (case, arm))), self.block());
        self.switch(case, cases, |arm| {
            run(arm);
            self.jump(after);
        });
        run(arms.len());
        self.fall_into(after);
    }

    fn match_value(&self, expr: &'p Expr, arms: &Arms, scope: &Scope) -> Scalars {
        let result: Vec<Reg> = scalar_types(expr.ty).into_iter().map(|ty| self.unset_variable(ty)).collect();
        self.match_arm(&expr.args[0], arms, scope, |arm| {
            result.iter().zip(self.value(&expr.args[1 + arm], scope)).for_each(|(&to, from)| self.assign(to, from));
        });
        result.into_iter().map(Operand::Reg).collect()
    }

    /// Jumps by a condition, without making a value of it.
    pub(in crate::lower) fn branch_on(&self, condition: &'p Expr, scope: &Scope, holds: BlockId, fails: BlockId) {
        crate::deep(|| match (&condition.kind, &condition.args[..]) {
            (ExprKind::Op(Op::Not), [inner]) => self.branch_on(inner, scope, fails, holds),
            (kind @ (ExprKind::And | ExprKind::Or), [left, right]) => {
                let undecided = self.block();
                let (left_holds, left_fails) =
                    if *kind == ExprKind::And { (undecided, fails) } else { (holds, undecided) };
                self.branch_on(left, scope, left_holds, left_fails);
                self.at(undecided);
                self.branch_on(right, scope, holds, fails);
            }
            _ => self.branch(self.scalar(condition, scope), holds, fails),
        });
    }

    fn logical(&self, expr: &'p Expr, scope: &Scope) -> Scalars {
        let (truth, holds, after) = (self.variable(int(0)), self.block(), self.block());
        self.branch_on(expr, scope, holds, after);
        self.at(holds);
        self.assign(truth, int(1));
        self.fall_into(after);
        vec![Operand::Reg(truth)]
    }

    fn fallback(&self, expr: &'p Expr, scope: &Scope) -> Scalars {
        let first = self.value(&expr.args[0], scope);
        let result: Vec<Reg> =
            first[usize::from(!expr.ty.is_optional())..].iter().map(|&scalar| self.variable(scalar)).collect();
        self.unless(first[0], || {
            result.iter().zip(self.value(&expr.args[1], scope)).for_each(|(&to, from)| self.assign(to, from))
        });
        result.into_iter().map(Operand::Reg).collect()
    }

    fn function_call(&self, id: hir::CallableId, call: &'p Expr, scope: &Scope) -> Scalars {
        let args = self.values(&call.args, scope);
        if self.test.is_some() || !self.plan.usage.mocks_of_tests.contains_key(&id) {
            return self.call_function_with(id, call, &args);
        }
        let answer = self.call(Routine::MockOfTest(id), &args.concat());
        self.choose(
            answer[0],
            || self.copied(call.ty.stored(), answer[1..].to_vec()),
            || self.call_function_with(id, call, &args),
        )
    }

    pub(super) fn call_function_with(&self, id: hir::CallableId, call: &'p Expr, args: &[Scalars]) -> Scalars {
        if self.body(id).is_some() {
            // The result may lie in the function's own temporaries, which its next call uses again.
            return self.copied(call.ty.stored(), self.call(Routine::Hook(id, HookKind::Call), &args.concat()));
        }
        if self.test.is_some() {
            return self.request(Request::Call(call), args);
        }
        let (usage, types) = (&self.plan.usage, call.args.iter().map(|arg| arg.ty.stored()).collect::<Vec<_>>());
        let index = *usage.unmocked_calls.get(&call.span).unwrap_or(&usage.hook_indices[&(id, Hook::Call)]);
        self.exchange([hook::FIRST_EXTERN + index, index], &types, args, call.ty.base().map(|_| call.ty.stored()))
    }

    fn random(&self, bounds: &[Scalars]) -> Operand {
        let unit = || {
            // 24 bits fill a float exactly, so the result stays below 1.
            let bits = self.convert(Ty::F32, self.with(BinOp::Shr, self.call(Routine::Draw, &[])[0], 40));
            self.binary(BinOp::Mul, bits, operations::float(1.0 / 16_777_216.0))
        };
        let [low, high] = bounds else {
            self.announce_draw(Ask::Float, [0.0, 1.0].map(operations::float));
            return unit();
        };
        let (low, high, ty) = (low[0], high[0], self.type_of(low[0]));
        if ty.is_float() {
            self.announce_draw(Ask::Float, [low, high]);
            return operations::between(self, low, high, unit());
        }
        let [low, high] = [BinOp::Min, BinOp::Max].map(|op| self.convert(Ty::I64, self.binary(op, low, high)));
        self.announce_draw(if ty == Ty::I64 { Ask::Duration } else { Ask::Int }, [low, high]);
        self.convert(ty, self.draw_between(low, high))
    }

    fn run_errand(&self, expr: &'p Expr, scope: &Scope) -> Scalars {
        let (errand, message) = match expr.kind {
            ExprKind::Send(message) => (Errand::Send, Some(message)),
            ExprKind::SendToSquad(message) => (Errand::SendToSquad, Some(message)),
            ExprKind::Stop => (Errand::Stop, None),
            _ => (Errand::Restart, None),
        };
        let args = expr.args.iter().map(|arg| (arg.ty.stored(), self.value(arg, scope)));
        let (types, values): (Vec<_>, Vec<_>) =
            message.map(|id| (Base::Int.plain(), vec![int(id.0 as i32)])).into_iter().chain(args).unzip();
        self.errand(errand, &types, &values);
        Vec::new()
    }

    fn log(&self, args: &'p [Expr], scope: &Scope) -> Scalars {
        let types: Vec<_> = args.iter().map(|arg| arg.ty.stored()).collect();
        self.exchange([hook::LOG, self.plan.usage.log_indices[&types]], &types, &self.values(args, scope), None)
    }
}
