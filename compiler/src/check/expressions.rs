//! Expressions: literals and names, and fitting a value to the type that is wanted.

use ramus_grammar::ast::{self, Literal};
use ramus_grammar::{Span, errors};
use ramus_runtime::abi::status;
use ramus_runtime::value::{Base, Entity, Value};

use super::narrowing::Path;
use super::{Checker, Namespace, Site};
use crate::diagnostics::{data, names, types};
use crate::hir::*;
use crate::operations::fold;

impl<'a> Checker<'a> {
    /// An expression of exactly this type.
    pub(super) fn expect(&mut self, expr: &'a ast::Expr, ty: Ty) -> Expr {
        let value = self.infer(expr, Some(ty));
        self.coerce(value, ty)
    }

    /// An expression whose value can be stored or logged.
    pub(super) fn value(&mut self, expr: &'a ast::Expr) -> Expr {
        let value = self.infer(expr, None);
        match value.ty {
            Ty::Value(_) | Ty::Error => value,
            other => self.fail(types::no_value(value.span, &self.spell(other))),
        }
    }

    pub(super) fn condition(&mut self, expr: &'a ast::Expr) -> Expr {
        self.condition_within(expr, None)
    }

    /// `negation` is the span of the `!` expression, if this is its operand.
    pub(super) fn condition_within(&mut self, expr: &'a ast::Expr, negation: Option<Span>) -> Expr {
        let value = self.infer(expr, Some(Ty::BOOL));
        if !value.ty.is_optional() || value.ty.inner() == Ty::BOOL {
            return self.coerce(value, Ty::BOOL);
        }
        let (text, ty) = (self.quote(expr.span), self.spell(value.ty));
        // An `int?` as a condition may as well mean "not zero".
        let certain = matches!(expr.kind, ast::ExprKind::Name(_)) && value.ty.inner() != Ty::INT;
        self.fail(types::optional_condition(negation.unwrap_or(expr.span), &text, &ty, negation.is_some(), certain))
    }

    /// Checks an expression. `hint` is the type that would fit, which gives bare variants and literals theirs.
    pub(super) fn infer(&mut self, expr: &'a ast::Expr, hint: Option<Ty>) -> Expr {
        let span = expr.span;
        crate::deep(|| match &expr.kind {
            ast::ExprKind::Literal(literal) => self.literal(literal, false, hint, span),
            ast::ExprKind::Unary(ast::UnaryOp::Negate, inner)
                if let ast::ExprKind::Literal(literal @ Literal::Int(_)) = &inner.kind =>
            {
                self.literal(literal, true, hint, span)
            }
            ast::ExprKind::Myself => Expr::leaf(ExprKind::Myself, Ty::ENTITY, span),
            ast::ExprKind::Name(name) => self.name(name, hint),
            ast::ExprKind::Call(call) => self.call(&call.0, &call.1, hint, span),
            ast::ExprKind::Field(base, key) if let Some(agent) = self.agent_named(base) => {
                let place = self.key_of_agent(agent, key, Access::Read);
                place.map_or(Expr::error(span), |place| {
                    Expr::leaf(ExprKind::Read(place), self.program.type_of(place), span)
                })
            }
            ast::ExprKind::Method(call) if let Some(agent) = self.agent_named(&call.0) => {
                self.call_for_agent(agent, call)
            }
            ast::ExprKind::Field(base, field) => self.field(base, field, span),
            ast::ExprKind::Index(list, index) => self.index(list, index, span),
            ast::ExprKind::Method(call) => self.method_value(call),
            ast::ExprKind::List(elements) => self.list(elements, hint, span),
            ast::ExprKind::If(parts) => self.if_value(parts, hint, span),
            ast::ExprKind::Match(choice) => self.match_value(choice, hint, span),
            ast::ExprKind::Paren(inner) => Expr { span, ..self.infer(inner, hint) },
            ast::ExprKind::Unary(op, operand) => self.unary(*op, operand, span),
            ast::ExprKind::Binary(op, left, right) => self.binary(*op, left, right, hint),
            ast::ExprKind::Error => Expr::error(span),
        })
    }

    fn literal(&mut self, literal: &Literal, negative: bool, hint: Option<Ty>, span: Span) -> Expr {
        let wants_entity =
            self.bare_entities && self.scope.site == Site::Test && hint.map(Ty::inner) == Some(Ty::ENTITY);
        let (value, ty) = match *literal {
            Literal::Int(digits) if wants_entity && !negative => (Value::Entity(Entity(digits)), Ty::ENTITY),
            Literal::Int(digits) => {
                let value = if negative { -i128::from(digits) } else { digits.into() };
                match i32::try_from(value) {
                    Ok(value) => (Value::Int(value), Ty::INT),
                    Err(_) if hint.map(Ty::inner) == Some(Ty::FLOAT) => (Value::Float(value as f32), Ty::FLOAT),
                    Err(_) => {
                        return self.fail(errors::number_too_large(
                            span,
                            "an `int` holds at most 2147483647; a `float` has a point",
                        ));
                    }
                }
            }
            Literal::Bool(value) => (Value::Bool(value), Ty::BOOL),
            Literal::Float(value) => (Value::Float(value), Ty::FLOAT),
            Literal::Duration(nanos) => (Value::Duration(nanos), Ty::DURATION),
            Literal::String(ref text) => {
                (Value::Name(self.program.codec.name(self.program.codec.intern(text).into())), Ty::NAME)
            }
            Literal::None => (Value::None, Ty::None),
            Literal::Success => (Value::Int(status::SUCCESS), Ty::Result),
            Literal::Failure => (Value::Int(status::FAILURE), Ty::Result),
            Literal::Running => (Value::Int(status::RUNNING), Ty::Result),
        };
        Expr::of(value, ty, span)
    }

    /// `dt` or `aborting`, where the hook gives it and no `let` hides it.
    pub(super) fn hook_value(&self, name: &'a ast::Name) -> Option<Expr> {
        let (kind, ty) = match (&*name.text, self.scope.hook?) {
            ("dt", (_, HookKind::Tick)) => (ExprKind::Dt, Ty::DURATION),
            ("aborting", (CallableKind::Task, HookKind::Tick | HookKind::Message(_))) => (ExprKind::Aborting, Ty::BOOL),
            _ => return None,
        };
        let hidden = matches!(self.lookup_value(&name.text), Some(Symbol::Local(id)) if matches!(self.program[id].kind, LocalKind::Let | LocalKind::Element | LocalKind::Field));
        (!hidden).then(|| Expr::leaf(kind, ty, name.span))
    }

    fn name(&mut self, name: &'a ast::Name, hint: Option<Ty>) -> Expr {
        if let Some(value) = self.hook_value(name) {
            return value;
        }
        let variant = || match hint?.base()? {
            Base::Enum(id) => self.variant(EnumId(id), name),
            _ => None,
        };
        let found = match self.lookup_value(&name.text) {
            Some(key @ Symbol::Key(id)) if self.scope.keys_last && self.program[id].board.is_some() => {
                variant().or(Some(key))
            }
            found => found.or_else(variant),
        };
        let Some(symbol) = found else {
            return self.unknown_value(name, hint, false);
        };
        self.read(symbol, name.span)
    }

    pub(super) fn variant(&self, id: EnumId, name: &ast::Name) -> Option<Symbol> {
        Some(Symbol::Variant(id, *self.variants.get(&*name.text)?.get(&id)?))
    }

    /// Notes the use of an entity that does not come from the game, and says whether that is allowed here.
    pub(super) fn make_up_entity(&mut self) -> bool {
        self.scope.has_made_up = true;
        self.scope.may_make_up || matches!(self.scope.site, Site::Test | Site::Mock)
    }

    pub(super) fn read(&mut self, symbol: Symbol, span: Span) -> Expr {
        self.refer(span, symbol, Access::Read);
        let place = match symbol {
            Symbol::Key(id) => Place::Key(id),
            Symbol::Local(id)
                if let Local { kind: LocalKind::Agent, default: Some(entity), .. } = &self.program[id] =>
            {
                return Expr { span, ..entity.clone() };
            }
            Symbol::Local(id) => Place::Local(id),
            Symbol::Variant(id, index) => {
                let name = self.program.codec.types.enums[id.0 as usize].variants[index as usize].clone();
                return Expr::of(Value::Variant(name), Ty::plain(Base::Enum(id.0)), span);
            }
            Symbol::Const(id) if self.program[id].is_made_up && !self.make_up_entity() => {
                return self.fail(names::made_up_constant(
                    span,
                    &self.program[id].decl.name,
                    self.program[id].decl.span,
                ));
            }
            Symbol::Const(id) if self.program[id].ty != Ty::Error => {
                return Expr::of(self.program[id].value.clone(), self.program[id].ty, span);
            }
            _ => return Expr::error(span),
        };
        Expr::leaf(ExprKind::Read(place), self.program.type_of(place), span)
    }

    /// Whether an unknown name before a `.` looks more like a value than like an enum.
    fn is_misspelt_value(&self, owner: &'a ast::Name) -> bool {
        self.lookup(Namespace::Type, &owner.text).is_none() && !owner.text.starts_with(char::is_uppercase)
    }

    fn field(&mut self, base: &'a ast::Expr, field: &'a ast::Name, span: Span) -> Expr {
        let component = ["x", "y", "z"].iter().position(|axis| *axis == field.text);
        if let ast::ExprKind::Name(owner) = &base.kind
            && (self.lookup_value(&owner.text).is_none() && component.is_none() && !self.is_misspelt_value(owner)
                || matches!(self.lookup(Namespace::Type, &owner.text), Some(Symbol::Enum(id)) if self.variant(id, field).is_some()))
        {
            let is_enum = |_: &Program, symbol| matches!(symbol, Symbol::Enum(_));
            let Some(Symbol::Enum(id)) = self.resolve(Namespace::Type, owner, "enum", is_enum) else {
                return Expr::error(span);
            };
            if let Some(variant) = self.variant(id, field) {
                return Expr { span, ..self.read(variant, field.span) };
            }
            self.report_unknown(field, |checker| {
                names::unknown_member(
                    field,
                    &owner.text,
                    "variant",
                    checker.program[id].variants.iter().map(|variant| &*variant.name),
                )
            });
            return Expr::error(span);
        }
        let base = self.infer(base, None);
        let base = self.unwrapped(base);
        match (base.ty, component) {
            (Ty::Error, _) => base,
            (ty, _) if ty.is_aggregate() => self.member(base, field, span),
            (Ty::VEC3, Some(index)) => self.operation(Op::Component(index as u8), vec![base], Ty::FLOAT, span),
            (Ty::VEC3, None) => self.fail(names::unknown_member(field, "vec3", "field", ["x", "y", "z"].into_iter())),
            (ty, _) => self.fail(names::unknown_member(field, &self.spell(ty), "field", [].into_iter())),
        }
    }

    /// Builds a pure operation, or its value if the operands are known.
    pub(super) fn operation(&mut self, op: Op, args: Vec<Expr>, ty: Ty, span: Span) -> Expr {
        if args.iter().any(|arg| arg.ty == Ty::Error) {
            return Expr::error(span);
        }
        // A failed `expect` shows both sides of its comparison.
        let shown = self.scope.site == Site::Test && ty == Ty::BOOL;
        if shown || args.iter().any(|arg| arg.constant().is_none()) {
            return Expr { kind: ExprKind::Op(op), args, ty, span };
        }
        let operands = args.iter().filter_map(|arg| Some((arg.ty, arg.constant()?.clone())));
        Expr::of(fold(&self.program, op, operands.collect(), ty), ty, span)
    }

    /// Uses a `T?` as a `T`, where that is allowed. Anything else is returned as it is.
    pub(super) fn unwrapped(&mut self, value: Expr) -> Expr {
        let (ty, span) = (value.ty.inner(), value.span);
        match value.kind {
            _ if !value.ty.is_optional() => value,
            _ if self.is_narrowed(Path::of(&value), span) => self.operation(Op::Unwrap, vec![value], ty, span),
            // An element of a constant list at a constant index is known to be there.
            ExprKind::Const(ref known) if *known != Value::None && self.files.text(span).ends_with(']') => {
                Expr { ty, ..value }
            }
            _ if self.scope.takes_none => Expr { kind: ExprKind::Require, args: vec![value], ty, span },
            _ => {
                let (text, ty) = (self.quote(span), self.spell(value.ty));
                let is_element = value.kind == ExprKind::Data(DataOp::Index);
                let error = if is_element { data::element_may_be_none } else { types::may_be_none }(span, &text, &ty);
                self.fail(if Path::of(&value).is_some() { error } else { error.help(types::UNTESTABLE) })
            }
        }
    }

    /// Whether a value is written as a bare number, perhaps with a sign or in parentheses.
    pub(super) fn is_number_literal(&self, value: &Expr) -> bool {
        let text =
            self.files.text(value.span).trim_matches(|c: char| matches!(c, '(' | ')' | '-') || c.is_whitespace());
        matches!(value.ty, Ty::INT | Ty::FLOAT)
            && value.constant().is_some()
            && text.starts_with(|c: char| c.is_ascii_digit())
            && text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'_' || byte == b'.')
    }

    /// Lets an integer literal serve as a float, if `ty` asks for one.
    pub(super) fn widened(&mut self, value: Expr, ty: Ty) -> Expr {
        if value.ty == Ty::INT && ty.inner() == Ty::FLOAT && self.is_number_literal(&value) {
            let span = value.span;
            return self.operation(Op::Float, vec![value], Ty::FLOAT, span);
        }
        value
    }

    /// A list as one of a larger capacity.
    fn enlarged(&mut self, value: Expr, ty: Ty) -> Expr {
        let (span, same) = (value.span, if ty.is_optional() { value.ty.optional() } else { value.ty.inner() });
        let value = self.coerce(value, same);
        self.operation(Op::Enlarge, vec![value], ty, span)
    }

    pub(super) fn coerce(&mut self, value: Expr, ty: Ty) -> Expr {
        let value = self.widened(value, ty);
        let span = value.span;
        match value.ty {
            found if found == ty => value,
            _ if value.ty == Ty::Error || ty == Ty::Error => Expr::error(span),
            Ty::None if ty.is_optional() => Expr { ty, ..value },
            Ty::Nothing => self.fail(types::no_value(span, "nothing")),
            found if found.inner() != ty.inner() && self.holds(ty, found) => self.enlarged(value, ty),
            found if found.inner() != ty.inner() && self.holds(found, ty) => {
                self.fail(data::too_small(span, &self.spell(found.inner()), &self.spell(ty.inner())))
            }
            found if found.optional() == ty => self.operation(Op::Wrap, vec![value], ty, span),
            found if found.inner() == ty => self.unwrapped(value),
            _ if ty.inner() == Ty::DURATION && self.is_number_literal(&value) => {
                self.fail(types::missing_unit(span, &self.quote(span)))
            }
            found => self.fail(types::mismatch(span, &self.quote(span), &self.spell(ty), &self.spell(found))),
        }
    }
}
