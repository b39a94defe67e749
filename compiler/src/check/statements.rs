//! Statements, and which optionals are known to be set after each.

use ramus_grammar::{Span, ast};
use ramus_runtime::abi::status;

use super::choices::Cases;
use super::narrowing::{Path, set_when};
use super::{Checker, Site};
use crate::diagnostics::{names, types};
use crate::hir::walk::always_returns;
use crate::hir::*;

/// What a `return` may give.
#[derive(Clone, Copy, Default)]
pub(super) enum Returns {
    Function(Ty),
    Task,
    Abort,
    Do,
    Service,
    #[default]
    Test,
}

impl<'a> Checker<'a> {
    /// A block that begins knowing nothing about optionals.
    pub(super) fn hook_block(&mut self, block: &'a ast::Block) -> Block {
        let checked = self.block(block);
        self.scope.narrowed.clear();
        checked
    }

    fn block(&mut self, block: &'a ast::Block) -> Block {
        self.nested(|checker| block.statements.iter().map(|statement| checker.statement(statement)).collect())
    }

    pub(super) fn statement(&mut self, statement: &'a ast::Statement) -> Statement {
        let kind = crate::deep(|| match &statement.kind {
            ast::StatementKind::Let(binding) => {
                let value = self.binding(binding);
                let id = self.new_local(&binding.name, binding.span, value.ty, LocalKind::Let);
                self.bind(&binding.name.text, Place::Local(id));
                if Path::of(&value).is_some_and(|path| self.scope.narrowed.contains(&path)) {
                    self.scope.narrowed.push(Path::whole(Place::Local(id)));
                }
                StatementKind::Let(id, value)
            }
            ast::StatementKind::Assign { target, op, value } => self.assignment(target, *op, value),
            ast::StatementKind::If { arms, otherwise } => self.conditional(arms, otherwise.as_ref()),
            ast::StatementKind::Match(choice) => self.match_statement(choice),
            ast::StatementKind::For(source) => self.each(source, statement.span),
            ast::StatementKind::Call(ast::Expr { kind: ast::ExprKind::Method(call), .. })
                if self.agent_named(&call.0).is_none() =>
            {
                self.method(call)
            }
            ast::StatementKind::Call(call) => StatementKind::Evaluate(self.infer(call, None)),
            ast::StatementKind::Return(value) => returning(self.returned(value.as_ref(), statement.span)),
            ast::StatementKind::Expect(condition) => {
                if self.scope.site != Site::Test {
                    let keyword = Span { end: statement.span.start + 6, ..statement.span };
                    self.report(names::only_in(keyword, "expect", "the statements of a test"));
                }
                StatementKind::Expect(self.condition(condition))
            }
        });
        Statement { kind, span: statement.span }
    }

    /// The value of a `const`, `let` or `var`, with the type that its name will have.
    pub(super) fn binding(&mut self, binding: &'a ast::Binding) -> Expr {
        match &binding.ty {
            Some(ty) => {
                let ty = self.resolve_type(ty);
                let value = self.expect(&binding.value, ty);
                if value.ty == Ty::Error { Expr { ty, args: vec![value], ..Expr::error(binding.span) } } else { value }
            }
            None => self.value(&binding.value),
        }
    }

    /// Checks one way through a choice. What holds afterwards is what holds at the end of every way that does not return.
    fn way(&mut self, block: Option<&'a ast::Block>, known: Vec<Path>, after: &mut Option<Vec<Path>>) -> Block {
        let before = self.scope.narrowed.clone();
        self.scope.narrowed.extend(known);
        let block = block.map(|block| self.block(block)).unwrap_or_default();
        let end = std::mem::replace(&mut self.scope.narrowed, before);
        if !always_returns(&block) {
            after.get_or_insert_with(|| end.clone()).retain(|path| end.contains(path));
        }
        block
    }

    fn join(&mut self, after: Option<Vec<Path>>) {
        self.scope.narrowed = after.unwrap_or_default();
        self.scope.narrowed.sort_unstable();
        self.scope.narrowed.dedup();
    }

    fn conditional(&mut self, arms: &'a [(ast::Expr, ast::Block)], otherwise: Option<&'a ast::Block>) -> StatementKind {
        let (mut checked, mut after) = (Vec::new(), None);
        for (condition, block) in arms {
            let condition = self.condition(condition);
            let block = self.way(Some(block), set_when(&condition, true), &mut after);
            self.scope.narrowed.extend(set_when(&condition, false));
            checked.push((condition, block));
        }
        let otherwise = self.way(otherwise, Vec::new(), &mut after);
        self.join(after);
        StatementKind::If(checked, otherwise)
    }

    fn match_statement(&mut self, choice: &'a ast::Match<ast::Block>) -> StatementKind {
        let (Cases { subject, arms, known }, mut after) = (self.cases(choice), None);
        let blocks =
            choice.arms.iter().zip(known).map(|(arm, known)| self.way(Some(&arm.body), known, &mut after)).collect();
        self.join(after);
        StatementKind::Match(subject, arms, blocks)
    }

    fn each(&mut self, source: &'a ast::For, span: Span) -> StatementKind {
        let (list, ty) = self.list_operand(&source.list, None, "`for` goes through");
        self.nested(|checker| {
            let index = source.index.as_ref().map(|name| checker.bind_element(name, Ty::INT));
            let element = checker.bind_element(&source.element, ty);
            if let Some(index) = source.index.as_ref().filter(|index| index.text == source.element.text) {
                checker.report(names::twice(source.element.span, &format!("`{}`", index.text), index.span));
            }
            let body = checker.repeating(span.before().to(list.span), |checker| checker.block(&source.body));
            StatementKind::For(Box::new(For { index, element, list, body }))
        })
    }

    fn returned(&mut self, value: Option<&'a ast::Expr>, span: Span) -> Option<Expr> {
        let returns = self.scope.returns;
        let Some(value) = value else {
            if let Returns::Function(ty @ Ty::Value(_)) = returns {
                let may = format!("must return {}", crate::diagnostics::article(&self.spell(ty)));
                self.report(types::bad_return(span, "this function", &may));
            }
            return None;
        };
        let (place, may, allowed): (_, _, &[i32]) = match returns {
            Returns::Function(Ty::Nothing) => {
                ("this function", "returns nothing; declare a result with `-> type`", &[])
            }
            Returns::Function(ty) => return Some(self.expect(value, ty)),
            Returns::Task => (
                "a task's hook",
                "returns `success`, `failure` or `running`",
                &[status::SUCCESS, status::FAILURE, status::RUNNING],
            ),
            Returns::Abort => (
                "`on abort`",
                "can only return `running`, to go on aborting; otherwise the abort is complete",
                &[status::RUNNING],
            ),
            Returns::Do => {
                ("a `do` block", "is instant, and returns `success` or `failure`", &[status::SUCCESS, status::FAILURE])
            }
            Returns::Service => ("a service's hook", "returns nothing", &[]),
            Returns::Test => ("a setup", "returns nothing", &[]),
        };
        let value = self.infer(value, Some(Ty::Result));
        match wrong_result(&value, allowed) {
            Some(span) => Some(self.fail(types::bad_return(span, place, may))),
            None => Some(value),
        }
    }
}

/// The first of the values that an expression chooses from that is none of these results.
fn wrong_result(value: &Expr, allowed: &[i32]) -> Option<Span> {
    match (&value.kind, value.ty) {
        (_, Ty::Error) => None,
        (ExprKind::If | ExprKind::Match(_), Ty::Result) => {
            value.args[1..].iter().find_map(|arm| wrong_result(arm, allowed))
        }
        (_, Ty::Result) if allowed.iter().any(|&result| value.is(result)) => None,
        _ => Some(value.span),
    }
}

/// A choice among results becomes a choice among `return`s, so that later passes meet each result as a constant.
fn returning(value: Option<Expr>) -> StatementKind {
    let Some(Expr { kind: kind @ (ExprKind::If | ExprKind::Match(_)), mut args, ty: Ty::Result, .. }) = value else {
        return StatementKind::Return(value);
    };
    let block = |arm: Expr| vec![Statement { span: arm.span, kind: crate::deep(|| returning(Some(arm))) }];
    let (subject, mut blocks) = (args.remove(0), args.into_iter().map(block).collect::<Vec<_>>());
    match kind {
        ExprKind::Match(arms) => StatementKind::Match(subject, arms, blocks),
        _ => StatementKind::If(vec![(subject, blocks.remove(0))], blocks.remove(0)),
    }
}
