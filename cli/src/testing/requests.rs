//! Runs a test's statements, and serves what they ask for.

use std::cell::{Cell, RefCell};

use ramus::Value;
use ramus_compiler::Request;
use ramus_compiler::builtins::Builtin;
use ramus_compiler::diagnostics::names;
use ramus_compiler::hir::{Expr, ExprKind, Test, Ty};
use ramus_runtime::abi::{Entry, input};
use ramus_runtime::engine::interp::{Bytecode, Environment};
use ramus_runtime::state::{Memory, Sink, Source};
use ramus_runtime::value::Entity;

use super::Failed;
use super::agent::Agent;
use super::explain::Evidence;

/// Gives `None` if the test passes.
pub fn serve<'a>(agent: &mut Agent<'_, 'a>, test: &'a Test) -> Option<Box<Failed>> {
    let (module, requests) = agent.build.plan.lower_test(test);
    let server = RefCell::new(Server { agent, evidence: Evidence::default(), draws: 0, failed: None });
    let host = Host { requests, server, zeros: Default::default(), input: Default::default() };
    let code = Bytecode::new(&module);
    code.run(&mut code.machine(), Entry::Tick, &host);
    host.server.into_inner().failed
}

struct Host<'s, 'b, 'a> {
    requests: Vec<Request<'a>>,
    server: RefCell<Server<'s, 'b, 'a>>,
    /// Of an agent's block a test reads only `self`, which is entity 0.
    zeros: [Cell<u8>; 8],
    input: [Cell<u8>; input::SIZE as usize],
}

impl Environment for Host<'_, '_, '_> {
    fn state(&self) -> Memory<'_> {
        Memory(&self.zeros)
    }

    fn shared(&self) -> Memory<'_> {
        Memory(&self.zeros)
    }

    fn input(&self) -> Memory<'_> {
        Memory(&self.input)
    }

    /// After a failure the statements run on to their end unheard.
    fn call_hook(&self, _: u32, detail: u32, data: Memory) -> i32 {
        let (request, server) = (self.requests[detail as usize], &mut *self.server.borrow_mut());
        let program = &server.agent.analysis.program;
        if server.failed.is_none() {
            let args: Vec<Value> = Source::new(data, 0, &program.codec)
                .each(request.params(program))
                .map(|(ty, arg)| arg.value(ty))
                .collect();
            match server.answer(request, args) {
                Ok(value) => request
                    .result(program)
                    .into_iter()
                    .for_each(|ty| Sink::new(data, &program.codec).value(0, ty, &value)),
                Err(failed) => server.failed = Some(failed),
            }
            self.input().set(input::NOW, server.agent.now as u64);
        }
        0
    }
}

struct Server<'s, 'b, 'a> {
    agent: &'s mut Agent<'b, 'a>,
    evidence: Evidence,
    draws: u64,
    failed: Option<Box<Failed>>,
}

impl Server<'_, '_, '_> {
    fn answer(&mut self, request: Request, mut args: Vec<Value>) -> Result<Value, Box<Failed>> {
        match request {
            Request::Read(key) => return Ok(self.agent.get(key)),
            Request::Write(key) => self.agent.set(key, &args[0]),
            Request::Draw => {
                // The golden ratio spreads them evenly.
                self.draws = self.draws.wrapping_add(0x9e37_79b9_7f4a_7c15);
                return Ok(Value::Entity(Entity(self.draws)));
            }
            Request::Call(call) => return self.call(call, &args),
            Request::Expect => self.evidence = Evidence::default(),
            Request::Saw(expr) => self.evidence.saw(expr, args.remove(0)),
            Request::Failed(condition) => return Err(self.evidence.explain(condition)),
        }
        Ok(Value::None)
    }

    fn call(&mut self, call: &Expr, args: &[Value]) -> Result<Value, Box<Failed>> {
        let program = &self.agent.analysis.program;
        let printed = || args.iter().map(Value::to_string).collect::<Vec<_>>();
        match call.kind {
            ExprKind::Drive(Builtin::Logged, _) => {
                self.evidence.logged = std::mem::take(&mut self.agent.lines);
                return Ok(Value::Bool(self.evidence.logged == printed()));
            }
            ExprKind::Drive(builtin, ref target) => return self.agent.call(builtin, target.as_deref(), args, call),
            ExprKind::Call(_) if call.ty == Ty::Nothing => {}
            ExprKind::Call(id) => {
                return Err(Failed::from_error(&names::unmocked(program, &program[id], call.span), call.span));
            }
            _ => self.agent.lines.push(printed().join(" ")),
        }
        Ok(Value::None)
    }
}
