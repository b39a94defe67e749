//! `test` blocks and setups.

use ramus_grammar::Span;
use ramus_grammar::ast::{self, TestMember};
use ramus_runtime::value::Value;

use super::{Checker, Items, Namespace, Site, decl};
use crate::diagnostics::{control, names, testing, types};
use crate::hir::*;

impl<'a> Checker<'a> {
    /// A tree that an agent can run.
    pub(super) fn tested_tree(&mut self, name: &'a ast::Name) -> Option<TreeId> {
        match self.resolve(Namespace::Callable, name, "tree", |_, symbol| matches!(symbol, Symbol::Tree(_))) {
            Some(Symbol::Tree(id)) if !self.program[id].nodes.is_empty() => {
                let error = control::NODES.at(name.span, control::needs_nodes(&name.text));
                self.refuse(error.help("test a small tree that calls it"))
            }
            Some(Symbol::Tree(id)) => Some(id),
            _ => None,
        }
    }

    /// Makes the keys of a tree visible.
    pub(super) fn use_keys_of(&mut self, tree: Option<TreeId>) {
        let board = tree.and_then(|tree| self.program[tree].board);
        self.use_board(board, tree.is_none_or(|tree| self.unknown_boards.contains(&tree)));
    }

    /// They name labels, so they come after the trees; and they may call each other.
    pub(super) fn setups(&mut self, items: &Items<'a>) {
        let all = (0..).map(CallableId).zip(&items.callables);
        let setups = all.filter_map(|(id, &(item, source))| Some((id, item, source, source.setup.as_ref()?)));
        for (id, item, _, tree) in setups.clone() {
            self.enter(item, Site::Test);
            self.program[id].setup = Some(Setup { tree: self.tested_tree(tree) });
        }
        for (id, item, source, _) in setups {
            self.enter(item, Site::Test);
            self.scope.subject = self.program[id].setup.and_then(|setup| setup.tree);
            self.use_keys_of(self.scope.subject);
            self.program[id].body = source.body.as_ref().map(|body| self.body(id, &source.name, body));
        }
    }

    /// `tree` is that of the agent for which it runs.
    pub(super) fn setup_call(
        &mut self,
        id: CallableId,
        tree: Option<TreeId>,
        name: &'a ast::Name,
        args: &'a ast::Args,
        span: Span,
    ) -> Expr {
        let args = self.arguments(name, &self.program[id].params.clone(), Some(args));
        let program = &self.program;
        if self.scope.site != Site::Test {
            return self.fail(names::only_in(name.span, &name.text, "the statements of a test"));
        }
        if let Some((wanted, tree)) = program[id].setup.and_then(|setup| setup.tree).zip(tree)
            && let Some(board) = program[wanted].board
            && !program.lineage(program[tree].board).any(|known| known == board)
            && !self.unknown_boards.contains(&tree)
        {
            return self.fail(testing::setup_of_other_tree(name, &program[id].decl, [wanted, tree], board, program));
        }
        // It may write any key.
        self.scope.narrowed.retain(|known| matches!(known.root, Place::Local(_)));
        Expr { kind: ExprKind::Call(id), args, ty: Ty::Nothing, span }
    }

    pub(super) fn test(&mut self, item: &'a ast::Item, source: &'a ast::Test) {
        self.enter(item, Site::Test);
        let tree = self.tested_tree(&source.tree);
        self.use_keys_of(tree);
        self.scope.subject = tree;
        let decl = decl(&source.title, item.span);
        let (args, agents, variables, mocks, block, draws, verify) = Default::default();
        let mut test = Test { decl, tree, args, agents, variables, mocks, block, draws, verify };

        if self.program.test_number.is_none() {
            let mut hidden = |name: &str| {
                let decl = Decl { name: name.into(), ..test.decl.clone() };
                self.program.keys.push(Key::variable(decl, Ty::INT, Value::Int(0)));
                Some(KeyId(self.program.keys.len() as u32 - 1))
            };
            (self.program.test_number, self.program.draw_number) =
                (hidden("the test's number"), hidden("the next draw"));
        }

        for member in &source.members {
            if let TestMember::Agent(agent) = member {
                test.agents.push(self.declare_agent(agent));
            }
        }
        let mut first_statement = None;
        for member in &source.members {
            match (member, first_statement) {
                (TestMember::Statement(statement), None) => first_statement = Some(statement.span),
                (
                    TestMember::Variable(ast::Binding { name, .. }) | TestMember::Mock(ast::Mock { name, .. }),
                    Some(first),
                ) => {
                    self.report(types::late_variable(name.span, first));
                }
                _ => {}
            }
            if let TestMember::Variable(binding) = member {
                test.variables.push(self.test_variable(binding));
            }
        }
        // The mocks of all agents see the same variables.
        test.variables.iter().for_each(|&(key, _)| self.program[key].shared = !test.agents.is_empty());
        // The arguments are live, and run inside the tree as a mock does.
        self.scope.site = Site::Mock;
        if let Some(tree) = tree {
            test.args = self.arguments(&source.tree, &self.program[tree].params.clone(), source.args.as_ref());
        }
        self.mocks_of_test(&mut test, source);
        (self.scope.site, self.scope.squad.has_begun) = (Site::Test, true);
        self.use_keys_of(tree);
        self.scope.draws = Some(Vec::new());
        for member in &source.members {
            match member {
                TestMember::Statement(statement) => test.block.push(self.statement(statement)),
                TestMember::Agent(agent) => test.block.push(self.spawn(agent)),
                TestMember::Variable(_) | TestMember::Mock(_) | TestMember::Vary(_) | TestMember::Claim(_) => {}
            }
        }
        test.draws = self.scope.draws.take().unwrap_or_default();
        test.verify = source.is_verify.then(|| self.verify(&mut test, source));
        self.program.tests.push(test);
    }

    /// Each sees the keys of the first agent that can run it.
    fn mocks_of_test(&mut self, test: &mut Test, source: &'a ast::Test) {
        let reach = self.reach_of_agents(test, source);
        self.scope.keys_last = true;
        for member in &source.members {
            let TestMember::Mock(mock) = member else { continue };
            let mocked = self.lookup(Namespace::Callable, &mock.name.text);
            let runner =
                reach.iter().position(|reached| matches!(mocked, Some(Symbol::Callable(id)) if reached.contains(&id)));
            self.use_keys_of(test.trees().nth(runner.unwrap_or(0)).flatten());
            let Some((id, body)) = self.mock(mock) else { continue };
            match test.mock(id) {
                Some(first) => {
                    self.report(names::twice(mock.name.span, &format!("the mock of `{}`", mock.name.text), first.span))
                }
                None => test.mocks.push((id, body)),
            }
        }
        self.scope.keys_last = false;
        // One mock may have brought another into reach.
        let reach = self.reach_of_agents(test, source);
        for (id, body) in &test.mocks {
            let runners = (0..).zip(&reach).filter(|(_, reached)| reached.contains(id));
            self.keys_of_mock(test, body, runners.map(|(agent, _)| agent));
        }
    }

    fn test_variable(&mut self, binding: &'a ast::Binding) -> (KeyId, Expr) {
        let value = self.binding(binding);
        let id = KeyId(self.program.keys.len() as u32);
        let (decl, default) = (decl(&binding.name, binding.span), value.constant().cloned().unwrap_or(Value::None));
        self.program.keys.push(Key::variable(decl, value.ty, default));
        self.refer(binding.name.span, Symbol::Key(id), Access::Declare);
        self.bind_once(&binding.name, Place::Key(id));
        (id, value)
    }
}
