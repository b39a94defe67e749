//! A test's own statements, and the functions that they call. They play the game, so they run apart from the agent
//! and reach it, as all else, through requests to whatever runs them.

use std::cell::RefCell;

use ramus_grammar::Span;
use ramus_runtime::abi::Entry;
use ramus_runtime::ir::{Operand, Verified};
use ramus_runtime::value::{Base, Type};

use super::Scope;
use crate::hir::{Expr, ExprKind, KeyId, Place, Program, Test, Ty};
use crate::ir::builder::{int, long};
use crate::lower::Emitter;
use crate::operations::Scalars;
use crate::plan::Plan;
use crate::plan::tree::InstanceId;

/// A call to the host, by its detail. The data holds its arguments, and then its result in their place.
#[derive(Clone, Copy)]
pub enum Request<'p> {
    Read(KeyId),
    Write(KeyId),
    /// 64 random bits, which leave the agent's generator alone.
    Draw,
    /// A `log`, a new agent, a function that only tests have, or an extern function without a mock.
    Call(&'p Expr),
    /// Until its `Leave`, the requests are about this agent, and made by the setup of this call.
    Enter(Option<u32>, Option<Span>),
    Leave,
    /// An `expect` begins.
    Expect,
    /// A part of its condition has this value.
    Saw(&'p Expr),
    /// The condition is false.
    Failed(&'p Expr),
}

impl Request<'_> {
    pub fn params(self, program: &Program) -> Vec<Type> {
        match self {
            Request::Write(key) => vec![program[key].ty.stored()],
            Request::Call(call) => call.args.iter().map(|arg| arg.ty.stored()).collect(),
            Request::Saw(expr) => vec![expr.ty.stored()],
            Request::Read(_)
            | Request::Draw
            | Request::Enter(..)
            | Request::Leave
            | Request::Expect
            | Request::Failed(_) => Vec::new(),
        }
    }

    pub fn result(self, program: &Program) -> Option<Type> {
        match self {
            Request::Read(key) => Some(program[key].ty.stored()),
            Request::Draw => Some(Base::Entity.plain()),
            Request::Call(call) => (call.ty != Ty::Nothing).then(|| call.ty.stored()),
            Request::Write(_)
            | Request::Enter(..)
            | Request::Leave
            | Request::Expect
            | Request::Saw(_)
            | Request::Failed(_) => None,
        }
    }
}

pub(in crate::lower) struct TestBody<'p> {
    pub test: &'p Test,
    requests: RefCell<Vec<Request<'p>>>,
}

impl<'p> Plan<'p> {
    /// A module whose [`Entry::Tick`] runs the statements of a test of this tree.
    pub fn lower_test(&self, test: &'p Test) -> (Verified, Vec<Request<'p>>) {
        let body = TestBody { test, requests: RefCell::default() };
        (self.lower_with(false, Some(&body), None), body.requests.into_inner())
    }
}

impl<'p> Emitter<'_, 'p> {
    pub(in crate::lower) fn test_entry(&self, TestBody { test, .. }: &TestBody<'p>, entry: Entry) {
        if entry == Entry::Tick {
            let scope = Scope::new(InstanceId(0), int(0));
            test.variables
                .iter()
                .for_each(|(key, value)| self.write(Place::Key(*key), &self.value(value, &scope), &scope));
            self.run_block(&test.block, &scope, &[]);
        }
        self.ret(&[long(0)]);
    }

    pub(in crate::lower) fn request(&self, request: Request<'p>, args: &[Scalars]) -> Vec<Operand> {
        let (program, requests) = (self.tree.program, &self.test.expect("only a test makes requests").requests);
        requests.borrow_mut().push(request);
        let detail = requests.borrow().len() as u32 - 1;
        self.exchange([0, detail], &request.params(program), args, request.result(program))
    }

    pub(super) fn turning(&self, agent: Option<u32>, setup: Option<Span>, work: impl FnOnce() -> Scalars) -> Scalars {
        if agent.is_none() && setup.is_none() {
            return work();
        }
        self.request(Request::Enter(agent, setup), &[]);
        let value = work();
        self.request(Request::Leave, &[]);
        value
    }

    /// A call that only a test can make, perhaps for another agent.
    pub(super) fn drive(&self, call: &'p Expr, agent: Option<u32>, scope: &Scope) -> Scalars {
        let args = self.values(&call.args, scope);
        match call.kind {
            ExprKind::Call(setup) => {
                self.turning(agent, Some(call.span), || self.call_function_with(setup, call, &args))
            }
            _ => self.turning(agent, None, || self.request(Request::Call(call), &args)),
        }
    }

    pub(super) fn expect(&self, condition: &'p Expr, scope: &Scope) {
        self.request(Request::Expect, &[]);
        scope.explains.set(true);
        let holds = self.scalar(condition, scope);
        scope.explains.set(false);
        self.unless(holds, || _ = self.request(Request::Failed(condition), &[]));
    }
}
