//! The functions with which a test drives an agent, and asks about it.

use ramus_grammar::Span;
use ramus_grammar::ast::{self, Literal};
use ramus_runtime::abi::status;

use super::arguments::Bound;
use super::nodes::is_node;
use super::{Checker, Namespace};
use crate::builtins::{Builtin, Kind};
use crate::diagnostics::{closest, names, testing, types};
use crate::hir::*;

impl<'a> Checker<'a> {
    /// `tree` is that of the agent.
    pub(super) fn driver_call(
        &mut self,
        builtin: Builtin,
        tree: Option<TreeId>,
        name: &ast::Name,
        args: &'a ast::Args,
        span: Span,
    ) -> Expr {
        let drive = |target: Option<Target>, args, ty| Expr {
            kind: ExprKind::Drive(builtin, target.map(Box::new)),
            args,
            ty,
            span,
        };
        if builtin == Builtin::Logged {
            return drive(None, self.printed(name, args), Ty::BOOL);
        }
        if builtin == Builtin::Draws {
            return self.draws(name, args, span);
        }
        let bound = self.bind_builtin(builtin, name, Some(args));
        let mut values = Vec::new();
        if builtin == Builtin::Sent {
            return drive(self.sent(&bound, &mut values), values, Ty::INT);
        }
        let mut target = || self.target(builtin, tree, bound.all().next()??, &mut values);
        match builtin {
            Builtin::Active => drive(target(), values, Ty::BOOL),
            Builtin::Started | Builtin::Aborted => drive(target(), values, Ty::INT),
            Builtin::Finish => {
                let target = target();
                let result = bound.get("result").map(|arg| self.expect(&arg.value, Ty::Result));
                if let Some(result) = result.as_ref().filter(|result| result.is(status::RUNNING)) {
                    self.report(types::bad_return(result.span, "a task", "is finished with `success` or `failure`"));
                }
                drive(target, values.into_iter().chain(result).collect(), Ty::Nothing)
            }
            Builtin::Result => drive(None, Vec::new(), Ty::Result),
            _ => drive(
                None,
                builtin.info().params.iter().map(|param| self.arg(&bound, param.name)).collect(),
                Ty::Nothing,
            ),
        }
    }

    /// The labels in a tree and in those that it calls.
    fn labels(&self, tree: Option<TreeId>) -> Vec<&str> {
        let mut labels = Vec::new();
        for tree in tree.into_iter().flat_map(|tree| self.program.reachable(tree)) {
            self.program[tree].top.walk(&mut |node| labels.extend(node.label.as_deref()));
        }
        labels
    }

    /// `Fire(at: enemy)`. Adds the values that it names.
    fn runs(&mut self, name: &'a ast::Name, args: &'a ast::Args, values: &mut Vec<Expr>) -> Option<Target> {
        let id = match self.resolve(Namespace::Callable, name, "task", is_node) {
            Some(Symbol::Callable(id)) => id,
            other => {
                self.skim(Some(args));
                return self.refuse(testing::arguments_of_no_task(name, args.span, other?, &self.program));
            }
        };
        let (params, whole) = (self.program[id].params.clone(), self.program[id].decl.whole);
        let named = self.some_arguments(name, (params, whole), Some(args), values)?;
        Some(if named.is_empty() { Target::Named(name.text.clone()) } else { Target::Runs(id, named) })
    }

    /// The arguments of `sent`. Adds the values that they name.
    fn sent(&mut self, bound: &Bound<'a>, values: &mut Vec<Expr>) -> Option<Target> {
        let (message, name, args) = self.message_argument(bound)?;
        let declared = (self.program.params_of(message).to_vec(), self.program[message].decl.whole);
        let params = self.some_arguments(name, declared, args, values)?;
        let to_squad = bound.get("to").is_some_and(|to| self.is_squad(&to.value));
        values.extend(bound.get("to").filter(|_| !to_squad).map(|to| self.plain_argument("sent", to, Ty::ENTITY)));
        Some(Target::Sent { message, params, to_squad })
    }

    /// Gives those of a declaration's parameters that have an argument, and adds their values.
    fn some_arguments(
        &mut self,
        name: &'a ast::Name,
        (params, whole): (Vec<LocalId>, Span),
        args: Option<&'a ast::Args>,
        values: &mut Vec<Expr>,
    ) -> Option<Vec<LocalId>> {
        let whole = self.quote(whole);
        let wanted: Vec<_> = params.iter().map(|&param| (self.local_names[param.0 as usize], false)).collect();
        let (matched, _) = self.match_arguments((&name.text, name.span), &wanted, args, |_| whole.clone());
        let mut named = Vec::new();
        for (param, arg) in params.into_iter().zip(matched).filter_map(|(param, arg)| Some((param, arg?))) {
            if self.program[param].kind == LocalKind::Out {
                return self.refuse(testing::out_has_no_value(arg.span, &self.program[param].decl));
            }
            values.push(self.argument(&name.text, param, arg));
            named.push(param);
        }
        Some(named)
    }

    fn target(
        &mut self,
        builtin: Builtin,
        tree: Option<TreeId>,
        arg: &'a ast::Arg,
        values: &mut Vec<Expr>,
    ) -> Option<Target> {
        self.refuse_out(builtin.info().name, arg);
        let span = arg.value.span;
        let takes_trees = matches!(builtin, Builtin::Active | Builtin::Started);
        let error = match &arg.value.kind {
            ast::ExprKind::Literal(Literal::String(label)) => {
                let labels = self.labels(tree);
                let index = label.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
                if let Some(index) = index.filter(|_| !labels.contains(&label.as_str()))
                    && index.split('/').all(|number| number.parse::<u32>().is_ok())
                {
                    return Some(Target::Index(index.to_owned()));
                }
                let damaged = self.files.0.iter().any(|file| file.syntax.incomplete || !file.syntax.errors.is_empty());
                if labels.contains(&label.as_str()) || tree.is_none() || damaged {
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
                if self.lookup(Namespace::Callable, &name.text).is_none()
                    && self.labels(tree).contains(&&*name.text) =>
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
            ast::ExprKind::Call(call) => return self.runs(&call.0, &call.1, values),
            _ => names::needs_name(span, "a task's name, or a node's label in quotes"),
        };
        self.report(error);
        None
    }
}
