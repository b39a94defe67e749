//! Tests, their agents, setups, and `verify` blocks.

use ramus_grammar::Span;
use rustc_hash::FxHashSet;

use super::*;

pub struct Test {
    /// Its name is the title.
    pub decl: Decl,
    pub tree: Option<TreeId>,
    pub args: Vec<Expr>,
    /// Those beside its own. An agent's number is its entity, so these begin at 1.
    pub agents: Vec<Agent>,
    pub variables: Vec<(KeyId, Expr)>,
    pub mocks: Vec<(CallableId, Body)>,
    pub block: Block,
    /// The fractions of each of its `draws`, with `None` before and after each.
    pub draws: Vec<Option<f32>>,
    /// If it is a `verify` block. Its statements then only expect the conditions of its claims.
    pub verify: Option<Verify>,
}

#[derive(Default)]
pub struct Verify {
    pub varied: Vec<(Varied, Vec<Value>)>,
    pub claims: Vec<Claim>,
    /// The tree's arguments with their parentheses, and each `var` and `mock`, for a test to repeat.
    pub arguments: Option<Span>,
    pub members: Vec<Span>,
}

/// What has a value that the game chooses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Varied {
    /// A key, or a parameter.
    Place(Place),
    /// What an extern does, and what any function gives.
    Result(CallableId),
}

/// An `always` is a `whenever` without a cause or any time.
pub struct Claim {
    pub cause: Option<Expr>,
    pub expected: Expr,
    pub within: i64,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub struct Agent {
    pub name: LocalId,
    pub tree: Option<TreeId>,
}

#[derive(Clone, Copy)]
pub struct Setup {
    pub tree: Option<TreeId>,
}

impl Test {
    pub fn mock(&self, id: CallableId) -> Option<&Body> {
        self.mocks.iter().find(|(mocked, _)| *mocked == id).map(|(_, body)| body)
    }

    /// The values of a `vary`. It may have none.
    pub fn values(&self, of: Varied) -> Option<&[Value]> {
        self.verify.as_ref()?.varied.iter().find(|(varied, _)| *varied == of).map(|(_, values)| &values[..])
    }

    pub fn claims(&self) -> &[Claim] {
        self.verify.as_ref().map_or(&[], |verify| &verify.claims)
    }

    /// The tree of each agent, its own first.
    pub fn trees(&self) -> impl Iterator<Item = Option<TreeId>> {
        std::iter::once(self.tree).chain(self.agents.iter().map(|agent| agent.tree))
    }

    /// Whether its tree can be compiled once for it and others like it. Mocks of tasks and services change the layout,
    /// as does sharing variables among agents, and the mocks of several tests could together call themselves.
    pub fn shares_code(&self, program: &Program) -> bool {
        let is_plain = |(id, body): &(CallableId, Body)| {
            program[*id].kind == CallableKind::Function && Calls::new(program).of_body(body).is_empty()
        };
        let is_small = |&(key, _): &(KeyId, Expr)| !program[key].ty.is_aggregate();
        self.agents.is_empty()
            && self.draws.is_empty()
            && self.verify.is_none()
            && self.args.iter().all(|arg| arg.constant().is_some())
            && self.variables.iter().all(is_small)
            && self.mocks.iter().all(is_plain)
    }

    /// The tasks, services and functions that the agent with this number can run.
    pub fn reach(&self, program: &Program, agent: usize) -> FxHashSet<CallableId> {
        let mut calls = Calls::new(program);
        self.args.iter().filter(|_| agent == 0).for_each(|arg| calls.add(arg));
        for tree in self.trees().nth(agent).flatten().into_iter().flat_map(|root| program.reachable(root)) {
            program[tree].top.walk(&mut |node| {
                node.expressions(&mut |expr| calls.add(expr));
                calls.found.extend(node.services.iter().map(|service| (service.callable, node.head.span)));
                if let NodeKind::Task(id, _) = node.kind {
                    calls.found.push((id, node.head.span));
                }
            });
        }
        let mut reached = FxHashSet::default();
        while let Some((id, _)) = calls.found.pop() {
            let body = program[id].body.as_ref().or(self.mock(id)).or(program[id].mock.as_ref());
            if reached.insert(id)
                && let Some(body) = body
            {
                body.expressions(&mut |expr| calls.add(expr));
            }
        }
        reached
    }
}

/// Finds the calls in code, and in the derived keys that it reads.
pub struct Calls<'p> {
    program: &'p Program,
    derived: FxHashSet<KeyId>,
    found: Vec<(CallableId, Span)>,
}

impl<'p> Calls<'p> {
    pub fn new(program: &'p Program) -> Self {
        Self { program, derived: FxHashSet::default(), found: Vec::new() }
    }

    pub fn of_body(mut self, body: &Body) -> Vec<(CallableId, Span)> {
        body.expressions(&mut |expr| self.add(expr));
        self.found
    }

    fn add(&mut self, expr: &Expr) {
        expr.walk(&mut |expr| match expr.kind {
            ExprKind::Call(id) => self.found.push((id, expr.span)),
            ExprKind::Read(place @ Place::Key(key))
                if let Some(derived) = self.program.derived(place)
                    && self.derived.insert(key) =>
            {
                crate::deep(|| self.add(&derived.value));
            }
            _ => {}
        });
    }
}
