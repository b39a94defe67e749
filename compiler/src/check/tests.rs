//! `test` blocks, and the functions with which they drive an agent.

use ramus_grammar::Span;
use ramus_grammar::ast::{self, Literal, TestMember};
use ramus_runtime::abi::status;
use ramus_runtime::value::Value;

use super::nodes::is_node;
use super::{Checker, Namespace, Site, decl};
use crate::builtins::{Builtin, Kind};
use crate::diagnostics::{closest, control, names, types};
use crate::hir::*;

impl<'a> Checker<'a> {
    pub(super) fn test(&mut self, item: &'a ast::Item, source: &'a ast::Test) {
        self.enter(item, Site::Test);
        let tree = match self
            .resolve(Namespace::Callable, &source.tree, "tree", |_, symbol| matches!(symbol, Symbol::Tree(_)))
        {
            Some(Symbol::Tree(id)) if !self.program[id].nodes.is_empty() => {
                let error = control::NODES.at(source.tree.span, control::needs_nodes(&source.tree.text));
                self.refuse(error.help("test a small tree that calls it"))
            }
            Some(Symbol::Tree(id)) => Some(id),
            _ => None,
        };
        let board = tree.and_then(|tree| self.program[tree].board);
        self.use_board(board, tree.is_none_or(|tree| self.unknown_boards.contains(&tree)));
        self.scope.subject = tree;
        let decl = decl(&source.title, item.span);
        let mut test =
            Test { decl, tree, args: Vec::new(), variables: Vec::new(), mocks: Vec::new(), block: Vec::new() };

        if self.program.test_number.is_none() {
            let decl = Decl { name: "the test's number".into(), ..test.decl.clone() };
            self.program.test_number = Some(KeyId(self.program.keys.len() as u32));
            self.program.keys.push(Key::variable(decl, Ty::INT, Value::Int(0)));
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
        // The arguments are live, and run inside the tree as a mock does.
        self.scope.site = Site::Mock;
        if let Some(tree) = tree {
            test.args = self.arguments(&source.tree, &self.program[tree].params.clone(), source.args.as_ref());
        }
        let open = std::mem::take(&mut self.scope.open);
        self.scope.board = None;
        for member in &source.members {
            let TestMember::Mock(mock) = member else { continue };
            let Some((id, body)) = self.mock(mock) else { continue };
            match test.mocks.iter().find(|(other, _)| *other == id) {
                Some((_, first)) => {
                    self.report(names::twice(mock.name.span, &format!("the mock of `{}`", mock.name.text), first.span))
                }
                None => test.mocks.push((id, body)),
            }
        }
        (self.scope.site, self.scope.board, self.scope.open) = (Site::Test, board, open);
        for member in &source.members {
            if let TestMember::Statement(statement) = member {
                test.block.push(self.statement(statement));
            }
        }
        self.program.tests.push(test);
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

    pub(super) fn driver_call(&mut self, builtin: Builtin, name: &ast::Name, args: &'a ast::Args, span: Span) -> Expr {
        let drive = |target: Option<Target>, args, ty| Expr {
            kind: ExprKind::Drive(builtin, target.map(Box::new)),
            args,
            ty,
            span,
        };
        if builtin == Builtin::Logged {
            return drive(None, self.printed(name, args), Ty::BOOL);
        }
        let bound = self.bind_builtin(builtin, name, Some(args));
        let mut target = || self.target(builtin, bound.all().next()??);
        match builtin {
            Builtin::Active => drive(target(), Vec::new(), Ty::BOOL),
            Builtin::Started | Builtin::Aborted => drive(target(), Vec::new(), Ty::INT),
            Builtin::Finish => {
                let target = target();
                let result = bound.get("result").map(|arg| self.expect(&arg.value, Ty::Result));
                if let Some(result) = result.as_ref().filter(|result| result.is(status::RUNNING)) {
                    self.report(types::bad_return(result.span, "a task", "is finished with `success` or `failure`"));
                }
                drive(target, result.into_iter().collect(), Ty::Nothing)
            }
            Builtin::Result => drive(None, Vec::new(), Ty::Result),
            _ => drive(
                None,
                builtin.info().params.iter().map(|param| self.arg(&bound, param.name)).collect(),
                Ty::Nothing,
            ),
        }
    }

    /// The labels in the tree under test and in those that it calls.
    fn labels(&self) -> Vec<&str> {
        let mut labels = Vec::new();
        for tree in self.scope.subject.iter().flat_map(|&tree| self.program.reachable(tree)) {
            self.program[tree].top.walk(&mut |node| labels.extend(node.label.as_deref()));
        }
        labels
    }

    fn target(&mut self, builtin: Builtin, arg: &'a ast::Arg) -> Option<Target> {
        self.refuse_out(builtin.info().name, arg);
        let span = arg.value.span;
        let takes_trees = matches!(builtin, Builtin::Active | Builtin::Started);
        let error = match &arg.value.kind {
            ast::ExprKind::Literal(Literal::String(label)) => {
                let labels = self.labels();
                let damaged = self.files.0.iter().any(|file| file.syntax.incomplete || !file.syntax.errors.is_empty());
                if labels.contains(&label.as_str()) || self.scope.subject.is_none() || damaged {
                    return Some(Target::Label(label.clone()));
                }
                let error = names::UNKNOWN.at(span, format!("no node of this tree has the label {label:?}"));
                match closest(label, labels) {
                    _ if self.lookup(Namespace::Callable, label).is_some() => {
                        error.help("name a task without quotes").suggest(span, label)
                    }
                    Some((meant, certain)) => {
                        error.help(format!("did you mean {meant:?}?")).edit(span, format!("{meant:?}"), certain)
                    }
                    None => error,
                }
            }
            ast::ExprKind::Name(name)
                if self.lookup(Namespace::Callable, &name.text).is_none() && self.labels().contains(&&*name.text) =>
            {
                let quoted = format!("{:?}", name.text);
                names::needs_name(span, "in quotes, since it is a label")
                    .help(format!("write `{quoted}`"))
                    .fix(span, quoted)
            }
            ast::ExprKind::Name(name) => {
                let fits = |program: &Program, symbol| match symbol {
                    Symbol::Tree(_) => takes_trees,
                    Symbol::Builtin(builtin) => builtin.info().kind == Kind::Task,
                    _ => is_node(program, symbol),
                };
                return self.resolve(Namespace::Callable, name, "task", fits).map(|_| Target::Named(name.text.clone()));
            }
            _ => names::needs_name(span, "a task's name without parentheses, or a node's label in quotes"),
        };
        self.report(error);
        None
    }
}
