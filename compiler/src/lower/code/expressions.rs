//! Expressions, and what their names stand for where they are lowered.

use std::cell::{Cell, RefCell};

use ramus_runtime::abi::{header, hook};
use ramus_runtime::ir::{BinOp, BlockId, Bytes, Operand, Reg, Space, Ty};
use ramus_runtime::schema::Hook;
use rustc_hash::FxHashMap;

use super::Request;
use crate::hir::{self, Expr, ExprKind, HookKind, LocalId, Op, Place};
use crate::ir::builder::int;
use crate::lower::Emitter;
use crate::lower::routines::Routine;
use crate::operations::{self, Scalars};
use crate::plan::tree::{InstanceId, KeyIndex, NodeId};

/// An argument of a called tree with more operations than this is a function, not a copy.
const SMALL: usize = 8;

/// What a local stands for.
#[derive(Clone)]
pub enum Binding {
    Value(Scalars),
    Variable(Vec<Reg>),
    Memory(Space, u32),
    Key(KeyIndex),
    /// The key with this index.
    AnyKey(Operand),
    /// A key of the agent, as a test reaches it.
    Tested(hir::KeyId),
}

pub struct Scope {
    pub instance: InstanceId,
    pub locals: RefCell<FxHashMap<LocalId, Binding>>,
    /// The part that key writes are put down to.
    pub writer: Operand,
    /// A service's `dt`. A task's is the tick's.
    pub dt: Option<Operand>,
    /// A task's status.
    pub status: Option<ramus_runtime::ir::Place>,
    /// What `running` is for this task: whether it asks for ticks.
    pub running: i32,
    /// Where to go if a task's argument turns out to be `none`.
    pub on_none: Option<BlockId>,
    /// Whether every value is reported, in case an `expect` fails.
    pub explains: Cell<bool>,
}

impl Scope {
    pub fn new(instance: InstanceId, writer: Operand) -> Self {
        let (locals, explains) = Default::default();
        Self { instance, locals, writer, dt: None, status: None, running: 0, on_none: None, explains }
    }
}

impl<'p> Emitter<'_, 'p> {
    /// The scope of what is written at a node.
    pub(in crate::lower) fn scope_of(&self, node: NodeId) -> Scope {
        Scope::new(self.tree[node].instance, int(self.tree[node].part.0 as i32))
    }

    pub(in crate::lower) fn scalar(&self, expr: &'p Expr, scope: &Scope) -> Operand {
        self.value(expr, scope)[0]
    }

    fn values(&self, exprs: &'p [Expr], scope: &Scope) -> Vec<Scalars> {
        exprs.iter().map(|expr| self.value(expr, scope)).collect()
    }

    pub(in crate::lower) fn value(&self, expr: &'p Expr, scope: &Scope) -> Scalars {
        use ramus_runtime::abi::{input, status};
        let value = crate::deep(|| match expr.kind {
            ExprKind::Const(bits) => operations::constant(expr.ty.stored(), bits),
            ExprKind::Read(place) | ExprKind::Out(place) => self.read(place, scope),
            ExprKind::Myself => vec![self.load(header::ENTITY)],
            ExprKind::Now => vec![self.now()],
            ExprKind::Dt => vec![scope.dt.unwrap_or_else(|| self.load(input::DT))],
            ExprKind::Aborting => vec![
                scope
                    .status
                    .map_or(int(0), |place| self.with(BinOp::Ne, self.has(self.load(place), status::ABORTING), 0)),
            ],
            ExprKind::Op(op) => operations::apply(self, op, &self.values(&expr.args, scope)),
            ExprKind::And | ExprKind::Or => self.logical(expr, scope),
            ExprKind::Fallback => self.fallback(expr, scope),
            ExprKind::Require => {
                let value = self.value(&expr.args[0], scope);
                scope.on_none.into_iter().for_each(|none| self.jump_unless(value[0], none));
                value[1..].to_vec()
            }
            ExprKind::Call(id) => self.function_call(id, expr, scope),
            ExprKind::Random => vec![self.random(&self.values(&expr.args, scope))],
            ExprKind::Log if self.test.is_none() => self.log(&expr.args, scope),
            ExprKind::Log | ExprKind::Drive(..) => self.request(Request::Call(expr), &self.values(&expr.args, scope)),
            ExprKind::Error => unreachable!("a program with errors is not lowered"),
        });
        if scope.explains.get() && expr.ty != hir::Ty::Nothing {
            self.request(Request::Saw(expr), std::slice::from_ref(&value));
        }
        value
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

    /// What a place stands for, unless it is a plain parameter of a called tree.
    pub(in crate::lower) fn binding(&self, place: Place, scope: &Scope) -> Option<Binding> {
        let local = match place {
            Place::Local(id) => scope.locals.borrow().get(&id).cloned(),
            Place::Key(id) => self.test.map(|_| Binding::Tested(id)),
        };
        local.or_else(|| self.tree.key(place, scope.instance).map(Binding::Key))
    }

    fn read(&self, place: Place, scope: &Scope) -> Scalars {
        let ty = self.tree.program.type_of(place).stored();
        match (self.binding(place, scope), place) {
            (Some(Binding::Value(value)), _) => value,
            // A copy, since the variable may be assigned while this value is still in use.
            (Some(Binding::Variable(registers)), _) => {
                registers.iter().map(|&reg| Operand::Reg(self.variable(Operand::Reg(reg)))).collect()
            }
            (Some(Binding::Memory(space, offset)), _) => self.load_value(ty, space, offset),
            (Some(Binding::Key(index)), _) => self.read_key(index),
            (Some(Binding::AnyKey(index)), _) => self.call(Routine::ReadKey(ty), &[index]),
            (Some(Binding::Tested(key)), _) => self.request(Request::Read(key), &[]),
            (None, Place::Local(param)) if self.size(place, scope.instance, SMALL) > SMALL => {
                self.call(Routine::Argument(scope.instance, param), &[])
            }
            (None, _) => self.argument_value(scope.instance, place),
        }
    }

    /// A tree's parameters are live: each use evaluates the argument, as the caller wrote it.
    fn argument_value(&self, instance: InstanceId, param: Place) -> Scalars {
        let (arg, _) = self.tree.argument(param, instance).expect("a place is a local, a key or a tree's parameter");
        self.value(arg, &Scope::new(self.tree[instance].caller, int(0)))
    }

    pub(in crate::lower) fn argument(&self, instance: InstanceId, param: LocalId) {
        self.ret(&self.argument_value(instance, Place::Local(param)));
    }

    /// The operations that reading a place expands to. Counting stops a little past `limit`.
    fn size(&self, place: Place, instance: InstanceId, limit: usize) -> usize {
        let (mut pending, mut size) =
            (Vec::from_iter(self.tree.argument(place, instance).map(|(arg, _)| (*arg, self.tree[instance].caller))), 0);
        while let Some((expr, instance)) = pending.pop().filter(|_| size <= limit) {
            size += 1;
            pending.extend(expr.args.iter().map(|arg| (arg, instance)));
            if let ExprKind::Read(place) = expr.kind {
                pending.extend(self.tree.argument(place, instance).map(|(arg, _)| (*arg, self.tree[instance].caller)));
            }
        }
        size
    }

    fn function_call(&self, id: hir::CallableId, call: &'p Expr, scope: &Scope) -> Scalars {
        let args = self.values(&call.args, scope);
        if self.test.is_some() || !self.plan.usage.mocks_of_tests.contains_key(&id) {
            return self.call_function_with(id, call, &args);
        }
        let answer = self.call(Routine::MockOfTest(id), &args.concat());
        self.choose(answer[0], || answer[1..].to_vec(), || self.call_function_with(id, call, &args))
    }

    fn call_function_with(&self, id: hir::CallableId, call: &'p Expr, args: &[Scalars]) -> Scalars {
        if self.body(id).is_some() {
            return self.call(Routine::Hook(id, HookKind::Call), &args.concat());
        }
        if self.test.is_some() {
            return self.request(Request::Call(call), args);
        }
        let (usage, result) = (&self.plan.usage, call.ty.stored());
        let types: Vec<_> =
            self.tree.program[id].params.iter().map(|&param| self.tree.program[param].ty.stored()).collect();
        let length = self.store_values(&types, args, Space::Buffer).max(result.size());
        let index = *usage.unmocked_calls.get(&call.span).unwrap_or(&usage.hook_indices[&(id, Hook::Call)]);
        self.host(hook::FIRST_EXTERN + index, index, Bytes { space: Space::Buffer, offset: 0, length });
        if call.ty == hir::Ty::Nothing { Vec::new() } else { self.load_value(result, Space::Buffer, 0) }
    }

    fn random(&self, bounds: &[Scalars]) -> Operand {
        let unit = || {
            // 24 bits fill a float exactly, so the result stays below 1.
            let bits = self.convert(Ty::F32, self.with(BinOp::Shr, self.call(Routine::Draw, &[])[0], 40));
            self.binary(BinOp::Mul, bits, operations::float(1.0 / 16_777_216.0))
        };
        let [low, high] = bounds else { return unit() };
        let (low, high, ty) = (low[0], high[0], self.type_of(low[0]));
        if ty.is_float() {
            return operations::between(self, low, high, unit());
        }
        let [low, high] = [BinOp::Min, BinOp::Max].map(|op| self.convert(Ty::I64, self.binary(op, low, high)));
        self.convert(ty, self.draw_between(low, high))
    }

    fn log(&self, args: &'p [Expr], scope: &Scope) -> Scalars {
        let types: Vec<_> = args.iter().map(|arg| arg.ty.stored()).collect();
        let length = self.store_values(&types, &self.values(args, scope), Space::Buffer);
        self.host(hook::LOG, self.plan.usage.log_indices[&types], Bytes { space: Space::Buffer, offset: 0, length });
        Vec::new()
    }
}
