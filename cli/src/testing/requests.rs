//! Runs a test's statements, and serves what they ask for.

use std::cell::{Cell, RefCell};

use ramus::Value;
use ramus_compiler::Request;
use ramus_compiler::builtins::Builtin;
use ramus_compiler::diagnostics::names;
use ramus_compiler::hir::{Expr, ExprKind, KeyId, Ty};
use ramus_grammar::Span;
use ramus_runtime::abi::{Entry, header, input};
use ramus_runtime::engine::interp::{Bytecode, Environment};
use ramus_runtime::ir::Verified;
use ramus_runtime::state::{Memory, Sink, Source};
use ramus_runtime::value::Entity;

use super::explain::Evidence;
use super::squad::Squad;
use super::{Failed, Verdict};

/// Runs the module of a test's statements. Gives the lines that they log, and the failure if there is one.
pub fn serve<'a>(squad: &mut Squad<'_, 'a>, module: &Verified, requests: &[Request<'a>]) -> Verdict {
    let (evidence, turns, verdict) = Default::default();
    let server = RefCell::new(Server { squad, evidence, draws: 0, turns, verdict });
    let host = Host { requests, server, header: Default::default(), input: Default::default() };
    let code = Bytecode::new(module);
    code.run(&mut code.machine(), Entry::Tick, &host);
    host.server.into_inner().verdict
}

struct Host<'s, 'b, 'a> {
    requests: &'s [Request<'a>],
    server: RefCell<Server<'s, 'b, 'a>>,
    /// Of an agent's block a test reads only `self`.
    header: [Cell<u8>; 8],
    input: [Cell<u8>; input::SIZE as usize],
}

impl Environment for Host<'_, '_, '_> {
    fn state(&self) -> Memory<'_> {
        Memory(&self.header)
    }

    fn shared(&self) -> Memory<'_> {
        Memory(&self.header)
    }

    fn input(&self) -> Memory<'_> {
        Memory(&self.input)
    }

    /// After a failure the statements run on to their end unheard.
    fn call_hook(&self, _: u32, detail: u32, data: Memory) -> i32 {
        let (request, server) = (self.requests[detail as usize], &mut *self.server.borrow_mut());
        let program = &server.squad.analysis.program;
        if server.verdict.failed.is_none() {
            let args: Vec<Value> = Source::new(data, 0, &program.codec)
                .each(request.params(program))
                .map(|(ty, arg)| arg.value(ty))
                .collect();
            match server.answer(request, args) {
                Ok(value) => request
                    .result(program)
                    .into_iter()
                    .for_each(|ty| Sink::new(data, &program.codec).value(0, ty, &value)),
                Err(failed) => server.fail(failed),
            }
            self.state().set(header::ENTITY, server.agent() as u64);
            self.input().set(input::NOW, (server.squad.now - server.squad.agents[server.agent()].added) as u64);
        }
        0
    }
}

struct Server<'s, 'b, 'a> {
    squad: &'s mut Squad<'b, 'a>,
    evidence: Evidence,
    draws: u64,
    /// What has been entered: the agent that is meant, and the call of a setup.
    turns: Vec<(usize, Option<Span>)>,
    verdict: Verdict,
}

impl Server<'_, '_, '_> {
    fn agent(&self) -> usize {
        self.turns.last().map_or(0, |&(agent, _)| agent)
    }

    /// Whose key it is, and which.
    fn resolve(&self, key: KeyId) -> (usize, KeyId) {
        self.squad.analysis.program[key].alias.map_or((self.agent(), key), |(agent, key)| (agent as usize, key))
    }

    /// Only a mock, which the test calls for an agent that never would, can name such a key.
    fn missing(&self, key: KeyId) -> Box<Failed> {
        let (decl, tree) = (&self.squad.analysis.program[key].decl, &self.squad.agents[self.agent()].schema().tree);
        let message = format!("the test calls a mock that needs the key `{}`, which `{tree}` does not have", decl.name);
        Failed::at(decl.span, message)
    }

    fn answer(&mut self, request: Request, mut args: Vec<Value>) -> Result<Value, Box<Failed>> {
        match request {
            Request::Read(key) => {
                let (agent, key) = self.resolve(key);
                return self.squad.get(agent, key).ok_or_else(|| self.missing(key));
            }
            Request::Write(key) => {
                let (agent, key) = self.resolve(key);
                self.squad.set(agent, key, &args[0]).ok_or_else(|| self.missing(key))?
            }
            Request::Draw => {
                // The golden ratio spreads them evenly.
                self.draws = self.draws.wrapping_add(0x9e37_79b9_7f4a_7c15);
                return Ok(Value::Entity(Entity(self.draws)));
            }
            Request::Call(call) => return self.call(call, &args),
            Request::Enter(agent, setup) => {
                self.turns.push((agent.map_or(self.agent(), |agent| agent as usize), setup))
            }
            Request::Leave => _ = self.turns.pop(),
            Request::Expect => self.evidence = Evidence::default(),
            Request::Saw(expr) => self.evidence.saw(expr, args.remove(0)),
            Request::Failed(condition) => return Err(self.evidence.explain(condition, self.squad.analysis)),
        }
        Ok(Value::None)
    }

    fn call(&mut self, call: &Expr, args: &[Value]) -> Result<Value, Box<Failed>> {
        let (program, agent) = (&self.squad.analysis.program, self.agent());
        let printed = || args.iter().map(Value::to_string).collect::<Vec<_>>();
        match call.kind {
            ExprKind::Drive(Builtin::Logged, _) => {
                self.evidence.logged = std::mem::take(&mut self.squad.agents[agent].lines);
                return Ok(Value::Bool(self.evidence.logged == printed()));
            }
            ExprKind::Drive(builtin, ref target) => {
                return self.squad.call(agent, builtin, target.as_deref(), args, call);
            }
            ExprKind::Spawn(_) => self.squad.spawn(args).map_err(|error| Failed::at(call.span, error.to_string()))?,
            ExprKind::Call(_) if call.ty == Ty::Nothing => {}
            ExprKind::Call(id) => {
                return Err(Failed::from_error(&names::unmocked(program, &program[id], call.span), call.span));
            }
            _ => {
                self.verdict.printed.push(printed().join(" "));
                self.squad.agents[agent].lines.push(printed().join(" "));
            }
        }
        Ok(Value::None)
    }

    fn fail(&mut self, mut failed: Box<Failed>) {
        failed.places.extend(self.turns.iter().filter_map(|&(_, setup)| Some((setup?, "during this".into()))));
        self.verdict.failed = Some(failed);
    }
}
