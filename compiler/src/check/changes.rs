//! Statements that write: assignments to keys, variables and their parts, and the methods of lists.

use ramus_grammar::{Span, ast};
use ramus_runtime::value::Value;

use super::Checker;
use super::narrowing::{Path, Turn};
use super::statements::Returns;
use crate::diagnostics::{data, names, types};
use crate::hir::*;

/// What is written, as far as it has been followed.
struct Target {
    path: Path,
    steps: Vec<Step>,
    ty: Ty,
    span: Span,
    /// The component of the vector there, if only that is meant.
    axis: Option<u8>,
}

impl Target {
    fn change(self, edit: Edit) -> StatementKind {
        let Target { path, steps, ty, span, .. } = self;
        match edit {
            Edit::Set(value) if steps.is_empty() => StatementKind::Assign(path.root, value),
            edit => StatementKind::Change(Box::new(Change { root: path.root, steps, ty, span, edit })),
        }
    }

    fn current(&self) -> Expr {
        Expr::leaf(
            if self.steps.is_empty() { ExprKind::Read(self.path.root) } else { ExprKind::Current },
            self.ty,
            self.span,
        )
    }
}

impl<'a> Checker<'a> {
    pub(super) fn assignment(
        &mut self,
        target: &'a ast::Expr,
        op: Option<ast::BinaryOp>,
        value: &'a ast::Expr,
    ) -> StatementKind {
        let Some(mut target) = self.follow(target) else {
            return StatementKind::Evaluate(self.expect(value, Ty::Error));
        };
        let ty = if target.axis.is_some() { Ty::FLOAT } else { target.ty };
        let mut value = self.infer(value, Some(ty).filter(|&ty| op.is_none() || ty == Ty::Error));
        if target.steps.is_empty() && target.axis.is_none() {
            self.retype_counter(target.path.root, &value);
            target.ty = self.program.type_of(target.path.root);
        }
        let component = |checker: &mut Self, axis| {
            checker.operation(Op::Component(axis), vec![target.current()], Ty::FLOAT, target.span)
        };
        if let Some(op) = op {
            let current = match target.axis {
                Some(axis) => component(self, axis),
                None if ty.is_optional() && self.is_narrowed(Some(target.path.clone()), target.span) => {
                    self.operation(Op::Unwrap, vec![target.current()], ty.inner(), target.span)
                }
                None => target.current(),
            };
            value = self.arithmetic(op, current, value);
        }
        let value = match target.axis {
            Some(axis) => {
                let (mut components, span) = ([0, 1, 2].map(|axis| component(self, axis)), value.span);
                components[usize::from(axis)] = self.coerce(value, Ty::FLOAT);
                self.operation(Op::Vec3, components.into(), Ty::VEC3, span)
            }
            None => self.coerce(value, target.ty),
        };
        let stays_set =
            value.kind == ExprKind::Op(Op::Wrap) || value.constant().is_some_and(|known| *known != Value::None);
        if target.axis.is_none() {
            self.forget(&target.path, stays_set);
        }
        target.change(Edit::Set(value))
    }

    /// `list.name(args)`, as a statement.
    pub(super) fn method(&mut self, (list, name, args): &'a (ast::Expr, ast::Name, ast::Args)) -> StatementKind {
        let wrong = |checker: &mut Self, error: Option<_>| {
            checker.skim(Some(args));
            error.into_iter().for_each(|error| checker.report(error));
            StatementKind::Evaluate(Expr::error(name.span))
        };
        let Some(mut target) = self.follow(list).and_then(|target| self.step_inside(target)) else {
            return wrong(self, None);
        };
        let Some(list) = self.program.list(target.ty) else {
            return wrong(self, Some(data::unknown_method(name, &self.spell(target.ty), false)));
        };
        let element = Ty::Value(list.element);
        let edit = match (&*name.text, &args.list[..]) {
            ("push", [ast::Arg { name: None, out: None, value, .. }]) => Edit::Push(self.expect(value, element)),
            ("remove", [ast::Arg { name: None, out: None, value, .. }]) => Edit::Remove(self.expect(value, element)),
            ("remove_at", [ast::Arg { name: None, out: None, value, .. }]) => {
                Edit::RemoveAt(self.expect(value, Ty::INT))
            }
            ("clear", []) => Edit::Clear,
            (method @ ("push" | "remove"), _) => {
                return wrong(self, Some(data::method_arguments(args.span, method, "one value")));
            }
            ("remove_at", _) => return wrong(self, Some(data::method_arguments(args.span, "remove_at", "one index"))),
            ("clear", _) => return wrong(self, Some(data::method_arguments(args.span, "clear", "no arguments"))),
            _ => return wrong(self, Some(data::unknown_method(name, &self.spell(target.ty), true))),
        };
        if !matches!(edit, Edit::Push(_)) {
            target.path.turns.push(Turn::Anywhere);
            self.forget(&target.path, false);
        }
        target.change(edit)
    }

    fn whole(&self, root: Place, span: Span) -> Target {
        Target { path: Path::whole(root), steps: Vec::new(), ty: self.program.type_of(root), span, axis: None }
    }

    /// `None` after an error.
    fn follow(&mut self, expr: &'a ast::Expr) -> Option<Target> {
        let mut target = match &expr.kind {
            ast::ExprKind::Name(name) => return self.assignable(name).map(|root| self.whole(root, expr.span)),
            ast::ExprKind::Field(base, key) if let Some(agent) = self.agent_named(base) => {
                return self.key_of_agent(agent, key, Access::Write).map(|root| self.whole(root, expr.span));
            }
            ast::ExprKind::Field(base, _) | ast::ExprKind::Index(base, _) => {
                crate::deep(|| self.follow(base)).and_then(|target| self.step_inside(target))?
            }
            _ => {
                self.infer(expr, Some(Ty::Error));
                return self.refuse(data::no_target(expr.span));
            }
        };
        let (list, structure) = (self.program.list(target.ty), self.program.structure(target.ty));
        let axis = |field: &ast::Name| {
            ["x", "y", "z"].iter().position(|axis| *axis == field.text).filter(|_| target.ty == Ty::VEC3)
        };
        match &expr.kind {
            ast::ExprKind::Field(_, field) if let Some(id) = structure => {
                let (index, ty) = self.struct_field(id, field, Access::Write)?;
                target.path.turns.push(Turn::Field(index));
                target.steps.push(Step::Field(index));
                target.ty = ty;
            }
            ast::ExprKind::Field(_, field) if list.is_some() && field.text == "len" => {
                return self.refuse(data::length_assigned(expr.span));
            }
            ast::ExprKind::Field(_, field)
                if target.axis.is_none()
                    && let Some(axis) = axis(field) =>
            {
                target.axis = Some(axis as u8)
            }
            ast::ExprKind::Field(_, field) => {
                return self.refuse(names::unknown_member(field, &self.spell(target.ty), "field", [].into_iter()));
            }
            ast::ExprKind::Index(_, index) if let Some(list) = list => {
                let index = self.expect(index, Ty::INT);
                target.path.turns.push(Turn::index(&index));
                target.steps.push(Step::Index(index));
                target.ty = Ty::Value(list.element);
            }
            _ => return self.refuse(data::not_a_list(target.span, &self.spell(target.ty), "an index needs")),
        }
        Some(Target { span: expr.span, ..target })
    }

    /// Goes into an optional that is known to be set, or that is an element and so may be missing anyway.
    fn step_inside(&mut self, mut target: Target) -> Option<Target> {
        if target.ty.is_optional() {
            if !matches!(target.steps.last(), Some(Step::Index(_)))
                && !self.is_narrowed(Some(target.path.clone()), target.span)
            {
                return self.refuse(types::may_be_none(target.span, &self.quote(target.span), &self.spell(target.ty)));
            }
            target.steps.push(Step::Unwrap);
            target.ty = target.ty.inner();
        }
        (target.ty != Ty::Error).then_some(target)
    }

    /// A float assigned to `let x = 0` shows that the mistake is the `0`. The variable is then taken for a float.
    fn retype_counter(&mut self, place: Place, value: &Expr) {
        let Place::Local(id) = place else { return };
        let Local { decl, ty, kind, .. } = &self.program[id];
        let Some((head, digits)) = self.files.text(decl.whole).rsplit_once([' ', '=']) else { return };
        let is_bare = !head.contains(':')
            && head.trim_end().strip_suffix('=').unwrap_or(head).trim_end().ends_with(&decl.name)
            && digits.parse::<i32>().is_ok();
        if is_bare
            && (*ty, value.ty) == (Ty::INT, Ty::FLOAT)
            && matches!(kind, LocalKind::Let | LocalKind::Var | LocalKind::TreeVar)
        {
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
            Symbol::Key(id) if self.program[id].derived.is_none() => return Some(Place::Key(id)),
            Symbol::Local(id) if self.program[id].kind == LocalKind::Element => {
                data::element_assigned(target, self.program[id].decl.span)
            }
            Symbol::Local(id) if self.program[id].kind == LocalKind::Field => {
                types::not_assignable(target, "given by the message")
            }
            Symbol::Local(id) if self.program[id].kind == LocalKind::Agent => types::not_assignable(target, "an agent"),
            Symbol::Local(id) if self.program[id].kind != LocalKind::Param => return Some(Place::Local(id)),
            Symbol::Local(id) => {
                let can_be_out = !matches!(self.scope.returns, Returns::Function(_) | Returns::Test);
                types::parameter_assigned(target, self.program[id].decl.span, can_be_out)
            }
            _ => types::not_assignable(target, self.program.noun(symbol)),
        };
        self.report(error);
        None
    }
}
