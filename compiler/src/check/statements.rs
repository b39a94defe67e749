//! Statements, and which optionals are known to be set after each.

use ramus_grammar::{Span, ast};
use ramus_runtime::abi::status;

use super::operators::set_when;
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
                if matches!(value.kind, ExprKind::Read(place) if self.scope.narrowed.contains(&place)) {
                    self.scope.narrowed.push(Place::Local(id));
                }
                StatementKind::Let(id, value)
            }
            ast::StatementKind::Assign { target, op, value } => self.assignment(target, *op, value),
            ast::StatementKind::If { arms, otherwise } => self.conditional(arms, otherwise.as_ref()),
            ast::StatementKind::Call(call) => StatementKind::Evaluate(self.infer(call, None)),
            ast::StatementKind::Return(value) => StatementKind::Return(self.returned(value.as_ref(), statement.span)),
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

    fn assignment(&mut self, target: &'a ast::Name, op: Option<ast::BinaryOp>, value: &'a ast::Expr) -> StatementKind {
        let Some(place) = self.assignable(target) else {
            return StatementKind::Evaluate(self.expect(value, Ty::Error));
        };
        let ty = self.program.type_of(place);
        let value = match op {
            None => {
                let value = self.infer(value, Some(ty));
                self.retype_counter(place, &value);
                self.coerce(value, self.program.type_of(place))
            }
            Some(op) => {
                let operand = self.infer(value, Some(Ty::Error).filter(|_| ty == Ty::Error));
                self.retype_counter(place, &operand);
                let ty = self.program.type_of(place);
                let result = self.arithmetic(op, Expr::leaf(ExprKind::Read(place), ty, target.span), operand);
                self.coerce(result, ty)
            }
        };
        // Several `out` parameters may name one key, and a tree's may be any key of their type.
        let program = &self.program;
        let is_out = |place| matches!(place, Place::Local(id) if program[id].kind == LocalKind::Out);
        let is_key = |place| is_out(place) || matches!(place, Place::Key(_));
        let may_alias =
            |other| is_key(place) && is_key(other) && (is_out(place) || is_out(other)) && program.type_of(other) == ty;
        let may_unset = value.kind != ExprKind::Op(Op::Wrap) && value.constant().is_none_or(|bits| bits[0] == 0);
        self.scope.narrowed.retain(|&other| other != place && !(may_unset && may_alias(other)));
        StatementKind::Assign(place, value)
    }

    /// A float assigned to `let x = 0` shows that the mistake is the `0`. The variable is then taken for a float.
    fn retype_counter(&mut self, place: Place, value: &Expr) {
        let Place::Local(id) = place else { return };
        let Local { decl, ty, kind, .. } = &self.program[id];
        let Some((head, digits)) = self.files.text(decl.whole).rsplit_once([' ', '=']) else { return };
        let is_bare = !head.contains(':')
            && head.trim_end().strip_suffix('=').unwrap_or(head).trim_end().ends_with(&decl.name)
            && digits.parse::<i32>().is_ok();
        if is_bare && (*ty, value.ty) == (Ty::INT, Ty::FLOAT) && matches!(kind, LocalKind::Let | LocalKind::Var) {
            let literal = Span { start: decl.whole.end - digits.len() as u32, ..decl.whole };
            self.report(types::starts_as_int(literal, digits, &decl.name, value.span));
            self.program[id].ty = Ty::FLOAT;
        }
    }

    fn assignable(&mut self, target: &'a ast::Name) -> Option<Place> {
        if self.hook_value(target).is_some() {
            self.report(types::not_assignable(target, "given by the hook"));
            return None;
        }
        let Some(symbol) = self.lookup_value(&target.text) else {
            self.unknown_value(target, None, true);
            return None;
        };
        self.refer(target.span, symbol, Access::Write);
        let error = match symbol {
            Symbol::Key(id) => return Some(Place::Key(id)),
            Symbol::Local(id) if self.program[id].kind != LocalKind::Param => return Some(Place::Local(id)),
            Symbol::Local(id) => {
                let can_be_out = !matches!(self.scope.returns, Returns::Function(_));
                types::parameter_assigned(target, self.program[id].decl.span, can_be_out)
            }
            _ => types::not_assignable(target, self.program.noun(symbol)),
        };
        self.report(error);
        None
    }

    fn conditional(&mut self, arms: &'a [(ast::Expr, ast::Block)], otherwise: Option<&'a ast::Block>) -> StatementKind {
        // What holds afterwards is what holds at the end of every arm that does not return.
        let mut after: Option<Vec<Place>> = None;
        let mut arm = |checker: &mut Self, block: Option<&'a ast::Block>, known: Vec<Place>| {
            let before = checker.scope.narrowed.clone();
            checker.scope.narrowed.extend(known);
            let block = block.map(|block| checker.block(block)).unwrap_or_default();
            let end = std::mem::replace(&mut checker.scope.narrowed, before);
            if !always_returns(&block) {
                after.get_or_insert_with(|| end.clone()).retain(|place| end.contains(place));
            }
            block
        };
        let mut checked = Vec::new();
        for (condition, block) in arms {
            let condition = self.condition(condition);
            let block = arm(self, Some(block), set_when(&condition, true));
            self.scope.narrowed.extend(set_when(&condition, false));
            checked.push((condition, block));
        }
        let otherwise = arm(self, otherwise, Vec::new());
        self.scope.narrowed = after.unwrap_or_default();
        self.scope.narrowed.sort_unstable();
        self.scope.narrowed.dedup();
        StatementKind::If(checked, otherwise)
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
            Returns::Test => ("a test", "returns nothing", &[]),
        };
        let value = self.infer(value, Some(Ty::Result));
        if value.ty == Ty::Error || value.ty == Ty::Result && allowed.iter().any(|&result| value.is(result as u64)) {
            return Some(value);
        }
        Some(self.fail(types::bad_return(value.span, place, may)))
    }
}
