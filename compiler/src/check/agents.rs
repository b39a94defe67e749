//! The other agents of a test: `agent buddy = Sniper()`, `buddy.health` and `buddy.active(Fire)`.

use ramus_grammar::Span;
use ramus_grammar::ast::{self, TestMember};
use ramus_runtime::value::{Entity, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::size::MAX_AGENTS;
use super::{Checker, Namespace, Site};
use crate::builtins::{Builtin, Kind};
use crate::diagnostics::{names, testing, types};
use crate::hir::*;

#[derive(Default)]
pub(super) struct Squad {
    agents: Vec<Agent>,
    /// Whether the variables have their first values.
    pub has_begun: bool,
    /// How many of them the statements so far have added.
    spawned: u32,
    aliases: FxHashMap<(u32, KeyId), KeyId>,
    /// The first `shared` key of each name among the agents.
    shared: FxHashMap<String, KeyId>,
}

/// An agent's name, where it is used.
#[derive(Clone, Copy)]
pub(super) struct Named<'a> {
    name: &'a ast::Name,
    number: u32,
}

impl<'a> Checker<'a> {
    pub(super) fn declare_agent(&mut self, source: &'a ast::Agent) -> Agent {
        let name = self.new_local(&source.name, source.span, Ty::ENTITY, LocalKind::Agent);
        let entity = Entity(self.scope.squad.agents.len() as u64 + 1);
        self.program[name].default = Some(Expr::of(Value::Entity(entity), Ty::ENTITY, source.name.span));
        self.bind_once(&source.name, Place::Local(name));
        let agent = Agent { name, tree: self.tested_tree(&source.tree) };
        if self.scope.squad.agents.is_empty() {
            self.join_squad(self.scope.subject, source.tree.span);
        }
        if self.scope.squad.agents.len() < MAX_AGENTS {
            self.join_squad(agent.tree, source.tree.span);
        }
        self.scope.squad.agents.push(agent);
        agent
    }

    fn join_squad(&mut self, tree: Option<TreeId>, span: Span) {
        let (program, shared) = (&self.program, &mut self.scope.squad.shared);
        let keys = program.keys_of(tree.and_then(|tree| program[tree].board));
        let clash =
            keys.into_iter().filter(|&key| program[key].shared && program[key].ty != Ty::Error).find_map(|key| {
                let first = *shared.entry(program[key].decl.name.clone()).or_insert(key);
                (program[first].ty != program[key].ty).then(|| testing::shared_keys_differ(span, [first, key], program))
            });
        clash.into_iter().for_each(|error| self.report(error));
    }

    /// The statement that adds the next agent. Its `out` parameters are keys of its own, as when a game spawns it.
    pub(super) fn spawn(&mut self, source: &'a ast::Agent) -> Statement {
        let (number, span) = (self.scope.squad.spawned + 1, source.span);
        let spawn = match self.scope.squad.agents[number as usize - 1].tree {
            Some(tree) => {
                let mut params = self.program[tree].params.clone();
                params.retain(|&param| self.program[param].kind != LocalKind::Out);
                let args = self.arguments(&source.tree, &params, source.args.as_ref());
                Expr { kind: ExprKind::Spawn(number), args, ty: Ty::Nothing, span }
            }
            None => {
                self.skim(source.args.as_ref());
                Expr::error(span)
            }
        };
        self.scope.squad.spawned = number;
        Statement { kind: StatementKind::Evaluate(spawn), span }
    }

    pub(super) fn agent_named(&self, expr: &'a ast::Expr) -> Option<Named<'a>> {
        let ast::ExprKind::Name(name) = &expr.kind else { return None };
        let Place::Local(id) = *self.scope.locals.get(&*name.text)?.last()? else { return None };
        let index = self.scope.squad.agents.binary_search_by_key(&id, |agent| agent.name).ok()?;
        Some(Named { name, number: index as u32 + 1 })
    }

    /// The agent's tree, if the agent can be reached from here.
    fn reach_agent(&mut self, Named { name, number }: Named) -> Option<TreeId> {
        let agent = self.scope.squad.agents[number as usize - 1];
        self.refer(name.span, Symbol::Local(agent.name), Access::Read);
        match self.scope.site {
            Site::Test if number <= self.scope.squad.spawned => agent.tree,
            Site::Test => self.refuse(testing::not_added_yet(
                name,
                self.program[agent.name].decl.span,
                self.scope.squad.has_begun,
            )),
            _ => self.refuse(testing::agent_out_of_reach(name)),
        }
    }

    pub(super) fn key_of_agent(&mut self, agent: Named, name: &'a ast::Name, access: Access) -> Option<Place> {
        let tree = self.reach_agent(agent)?;
        let board = self.program[tree].board;
        let Some(key) = self.lookup_key(board, &name.text) else {
            let is_open = self.program.lineage(board).any(|board| self.open_boards.contains(&board));
            if !is_open && !self.unknown_boards.contains(&tree) {
                self.report_unknown(name, |checker| checker.unknown_key_of(agent, board, name));
            }
            return None;
        };
        self.refer(name.span, Symbol::Key(key), access);
        let (Key { decl, ty, derived, .. }, next) = (&self.program[key], KeyId(self.program.keys.len() as u32));
        if access == Access::Write && derived.is_some() {
            return self.refuse(types::not_assignable(name, "a derived key"));
        }
        let id = *self.scope.squad.aliases.entry((agent.number, key)).or_insert(next);
        if id == next {
            let value = Expr::leaf(ExprKind::Read(Place::Key(key)), *ty, decl.span);
            let derived = derived.as_ref().map(|derived| Derived { value, polled: derived.polled });
            let alias =
                Key { derived, alias: Some((agent.number, key)), ..Key::variable(decl.clone(), *ty, Value::None) };
            self.program.keys.push(alias);
        }
        Some(Place::Key(id))
    }

    fn unknown_key_of(&self, agent: Named, board: Option<BoardId>, name: &ast::Name) -> crate::diagnostics::Diagnostic {
        let program = &self.program;
        let keys = program.lineage(board).flat_map(|board| program[board].keys.iter().chain(&program[board].derived));
        let keys: Vec<&str> = keys.map(|&key| &*program[key].decl.name).collect();
        let error = names::unknown_member(name, &agent.name.text, "key", keys.into_iter());
        match Builtin::callable(&name.text).filter(|&builtin| builtin.is_method()) {
            Some(_) => error.help(format!("call it: `{}.{}(…)`", agent.name.text, name.text)),
            None => error,
        }
    }

    pub(super) fn call_for_agent(
        &mut self,
        agent: Named,
        (_, name, args): &'a (ast::Expr, ast::Name, ast::Args),
    ) -> Expr {
        let span = agent.name.span.to(args.span);
        let is_setup = |symbol: &Symbol| matches!(*symbol, Symbol::Callable(id) if self.program[id].setup.is_some());
        let builtin = Builtin::callable(&name.text).filter(|&builtin| builtin.is_method()).map(Symbol::Builtin);
        let found = self.lookup(Namespace::Callable, &name.text).filter(is_setup).or(builtin);
        found.inspect(|&symbol| self.refer(name.span, symbol, Access::Read));
        let call = match (self.reach_agent(agent), found) {
            (tree @ Some(_), Some(Symbol::Callable(id))) => self.setup_call(id, tree, name, args, span),
            (tree @ Some(_), Some(Symbol::Builtin(builtin))) if builtin.info().kind == Kind::Driver => {
                self.driver_call(builtin, tree, name, args, span)
            }
            (Some(_), Some(Symbol::Builtin(builtin))) => self.errand(builtin, name, args, span),
            (tree, _) => {
                self.skim(Some(args));
                if tree.is_some() {
                    self.report_unknown(name, |checker| {
                        let builtins = Builtin::ALL.iter().filter(|&&builtin| builtin.is_method());
                        let setups = checker.program.callables.iter().filter(|callable| callable.setup.is_some());
                        let known = builtins.map(|builtin| builtin.info().name).chain(setups.map(|it| &*it.decl.name));
                        testing::unknown_method(agent.name, name, known.collect())
                    });
                }
                Expr::error(span)
            }
        };
        if call.ty == Ty::Error {
            call
        } else {
            Expr { kind: ExprKind::ForAgent(agent.number), ty: call.ty, args: vec![call], span }
        }
    }

    /// What each agent can run, if the test has several agents and a mock.
    pub(super) fn reach_of_agents(&self, test: &Test, source: &ast::Test) -> Vec<FxHashSet<CallableId>> {
        let matters =
            !test.agents.is_empty() && source.members.iter().any(|member| matches!(member, TestMember::Mock(_)));
        let count = if matters { MAX_AGENTS.min(test.agents.len() + 1) } else { 0 };
        (0..count).map(|agent| test.reach(&self.program, agent)).collect()
    }

    /// Reports the first key of a mock that one of the agents that can run it does not have.
    pub(super) fn keys_of_mock(&mut self, test: &Test, mock: &Body, mut runners: impl Iterator<Item = usize>) {
        let (program, mut used) = (&self.program, Vec::new());
        mock.expressions(&mut |expr| {
            expr.walk(&mut |expr| {
                if let ExprKind::Read(place) = expr.kind {
                    used.push((expr.span, place));
                }
            })
        });
        for hook in &mock.hooks {
            walk::statements(&hook.block, &mut |statement| {
                used.extend(statement.kind.written().map(|place| (statement.span, place)))
            });
        }
        used.sort_unstable();
        let error = runners.find_map(|agent| {
            let tree = test.trees().nth(agent)?.filter(|tree| !self.unknown_boards.contains(tree))?;
            let lacks = |board| !program.lineage(program[tree].board).any(|known| known == board);
            let (span, key) = used.iter().find_map(|&(span, place)| match place {
                Place::Key(key) if program[key].board.is_some_and(lacks) => Some((span, key)),
                Place::Key(_) | Place::Local(_) => None,
            })?;
            let declared = agent.checked_sub(1).map_or(&test.decl, |other| &program[test.agents[other].name].decl);
            Some(testing::runner_lacks_key(span, key, tree, declared.span, program))
        });
        error.into_iter().for_each(|error| self.report(error));
    }
}
