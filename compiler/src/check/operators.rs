//! Unary and binary operators: which types they combine.

use ramus_grammar::Span;
use ramus_grammar::ast::{self, BinaryOp, UnaryOp};
use ramus_runtime::value::Value;

use super::narrowing::set_when;
use super::{Checker, Site};
use crate::diagnostics::{Diagnostic, types};
use crate::hir::*;

impl<'a> Checker<'a> {
    pub(super) fn unary(&mut self, op: UnaryOp, operand: &'a ast::Expr, span: Span) -> Expr {
        if op == UnaryOp::Not {
            let operand = self.condition_within(operand, Some(span));
            return self.operation(Op::Not, vec![operand], Ty::BOOL, span);
        }
        let operand = self.infer(operand, None);
        let operand = self.unwrapped(operand);
        match operand.ty {
            ty @ (Ty::INT | Ty::FLOAT | Ty::DURATION | Ty::VEC3 | Ty::Error) => {
                self.operation(Op::Negate, vec![operand], ty, span)
            }
            ty => self.fail(types::bad_operand(operand.span, "-", "a number, a duration or a vector", &self.spell(ty))),
        }
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: &'a ast::Expr, right: &'a ast::Expr, hint: Option<Ty>) -> Expr {
        if matches!(op, BinaryOp::And | BinaryOp::Or) {
            return self.logical(op, left, right);
        }
        if op == BinaryOp::In {
            return self.contains(left, right);
        }
        // A bare variant or a written list takes its type from the other side, which may be the right one.
        let follows = match &left.bare().kind {
            ast::ExprKind::Name(name) => self.lookup_value(&name.text).is_none() && self.is_some_variant(name),
            ast::ExprKind::List(_) => !matches!(right.bare().kind, ast::ExprKind::List(_)),
            _ => false,
        };
        let (left, right) = match follows {
            true => {
                let right = self.infer(right, None);
                (self.infer(left, Some(right.ty)), right)
            }
            false => {
                let left = self.infer(left, hint.filter(|_| op == BinaryOp::Fallback));
                let variant = matches!(&right.bare().kind, ast::ExprKind::Name(name) if self.is_some_variant(name));
                let hint = Some(left.ty)
                    .filter(|&ty| ty != Ty::Error || variant || matches!(right.kind, ast::ExprKind::List(_)));
                (left, self.infer(right, hint))
            }
        };
        match op {
            BinaryOp::Fallback => self.fallback(left, right),
            BinaryOp::Eq | BinaryOp::Ne => self.equality(op, left, right),
            _ => self.arithmetic(op, left, right),
        }
    }

    fn is_some_variant(&self, name: &ast::Name) -> bool {
        self.variants.contains_key(&*name.text)
    }

    fn logical(&mut self, op: BinaryOp, left: &'a ast::Expr, right: &'a ast::Expr) -> Expr {
        let (span, and) = (left.span.to(right.span), op == BinaryOp::And);
        let first = self.condition(left);
        let known = self.scope.narrowed.len();
        self.scope.narrowed.extend(set_when(&first, and));
        // After an error on the left, what it was meant to guard is not held against the right.
        let guarded = first.any(&|expr| expr.ty == Ty::Error);
        let lenient = std::mem::replace(&mut self.scope.takes_none, guarded);
        self.scope.takes_none |= lenient;
        let second = self.condition(right);
        self.scope.takes_none = lenient;
        self.scope.narrowed.truncate(known);
        match first.number().filter(|_| self.scope.site != Site::Test) {
            Some(truth) => Expr { span, ..if (truth != 0) == and { second } else { first } },
            None => Expr {
                kind: if and { ExprKind::And } else { ExprKind::Or },
                args: vec![first, second],
                ty: Ty::BOOL,
                span,
            },
        }
    }

    fn fallback(&mut self, left: Expr, right: Expr) -> Expr {
        let span = left.span.to(right.span);
        match left.ty {
            Ty::Error => return Expr::error(span),
            Ty::None => return Expr { span, ..right },
            ty if !ty.is_optional() => {
                return self.fail(types::never_none(left.span, &self.quote(left.span), &self.spell(ty)));
            }
            _ => {}
        }
        let ty = if right.ty.is_optional() || right.ty == Ty::None { left.ty } else { left.ty.inner() };
        let right = self.coerce(right, ty);
        match left.constant() {
            Some(Value::None) => Expr { span, ..right },
            Some(_) if ty.is_optional() => Expr { span, ..left },
            Some(_) => self.operation(Op::Unwrap, vec![left], ty, span),
            None => Expr { kind: ExprKind::Fallback, args: vec![left, right], ty, span },
        }
    }

    fn equality(&mut self, op: BinaryOp, left: Expr, right: Expr) -> Expr {
        let span = left.span.to(right.span);
        if left.ty == Ty::Error || right.ty == Ty::Error {
            return Expr::error(span);
        }
        if (left.ty == Ty::None) != (right.ty == Ty::None) {
            let value = if left.ty == Ty::None { right } else { left };
            if !value.ty.is_optional() {
                return self.fail(types::never_none(value.span, &self.quote(value.span), &self.spell(value.ty)));
            }
            let set = self.operation(Op::IsSet, vec![value], Ty::BOOL, span);
            return if op == BinaryOp::Ne { set } else { self.operation(Op::Not, vec![set], Ty::BOOL, span) };
        }
        let left = self.widened(left, right.ty);
        let right = self.widened(right, left.ty);
        let larger =
            [(left.ty, right.ty), (right.ty, left.ty)].into_iter().find(|&(outer, inner)| self.holds(outer, inner));
        if left.ty.inner() != right.ty.inner() && larger.is_none() || left.ty == Ty::Nothing {
            return self.fail(self.bad_operands(op, &left, &right));
        }
        let ty = larger.map_or(left.ty, |(outer, _)| outer);
        let ty = if left.ty.is_optional() || right.ty.is_optional() { ty.optional() } else { ty };
        let sides = vec![self.coerce(left, ty), self.coerce(right, ty)];
        self.operation(if op == BinaryOp::Eq { Op::Eq } else { Op::Ne }, sides, Ty::BOOL, span)
    }

    /// `+ - * / %` and the comparisons of order.
    pub(super) fn arithmetic(&mut self, op: BinaryOp, left: Expr, right: Expr) -> Expr {
        use BinaryOp::*;
        let span = left.span.to(right.span);
        let (left, right) = (self.unwrapped(left), self.unwrapped(right));
        let scalar = |ty| if ty == Ty::VEC3 { Ty::FLOAT } else { ty };
        let left = self.widened(left, scalar(right.ty));
        let right = self.widened(right, scalar(left.ty));
        let ty = match (op, left.ty, right.ty) {
            (_, Ty::Error, _) | (_, _, Ty::Error) => return Expr::error(span),
            (Div | Rem, Ty::INT | Ty::DURATION, Ty::INT) if right.is(0) => {
                return self.fail(types::division_by_zero(right.span));
            }
            (Lt | Le | Gt | Ge, Ty::INT | Ty::FLOAT | Ty::DURATION, other) if other == left.ty => Ty::BOOL,
            (Add | Sub | Mul | Div | Rem, Ty::INT | Ty::FLOAT, other) | (Add | Sub, Ty::DURATION | Ty::VEC3, other)
                if other == left.ty =>
            {
                other
            }
            (Mul | Div, Ty::DURATION, Ty::INT | Ty::FLOAT) | (Mul | Div, Ty::VEC3, Ty::FLOAT) => left.ty,
            (Mul, Ty::INT | Ty::FLOAT, Ty::DURATION) | (Mul, Ty::FLOAT, Ty::VEC3) => right.ty,
            _ => return self.fail(self.bad_operands(op, &left, &right)),
        };
        let pairs = [
            (Add, Op::Add),
            (Sub, Op::Sub),
            (Mul, Op::Mul),
            (Div, Op::Div),
            (Rem, Op::Rem),
            (Lt, Op::Lt),
            (Le, Op::Le),
            (Gt, Op::Gt),
        ];
        let op = pairs.into_iter().find(|(written, _)| *written == op).map_or(Op::Ge, |(_, op)| op);
        self.operation(op, vec![left, right], ty, span)
    }

    fn bad_operands(&self, op: BinaryOp, left: &Expr, right: &Expr) -> Diagnostic {
        for (time, number) in [(left, right), (right, left)] {
            if time.ty.inner() == Ty::DURATION
                && self.is_number_literal(number)
                && !matches!(op, BinaryOp::Div | BinaryOp::Rem)
            {
                return types::missing_unit(number.span, &self.quote(number.span));
            }
        }
        let tokens = &self.files[left.span.file].syntax.tokens;
        let symbol = tokens
            .get(tokens.partition_point(|token| token.span.start < left.span.end))
            .map_or(left.span, |token| token.span);
        types::bad_operands(
            symbol,
            op.symbol(),
            [(left.span, &self.spell(left.ty)), (right.span, &self.spell(right.ty))],
        )
    }
}
