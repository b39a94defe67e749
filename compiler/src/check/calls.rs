//! Calls of functions, declared and built-in.

use ramus_grammar::{Span, ast, errors};
use ramus_runtime::value::Value;

use super::arguments::Bound;
use super::{Checker, Namespace, Site};
use crate::builtins::{Builtin, Kind};
use crate::diagnostics::{names, types};
use crate::hir::*;

fn is_function(program: &Program, symbol: Symbol) -> bool {
    match symbol {
        Symbol::Callable(id) => program[id].kind == CallableKind::Function,
        Symbol::Builtin(builtin) => matches!(builtin.info().kind, Kind::Function | Kind::Driver),
        _ => false,
    }
}

impl<'a> Checker<'a> {
    pub(super) fn call(&mut self, name: &'a ast::Name, args: &'a ast::Args, hint: Option<Ty>, span: Span) -> Expr {
        // `not (a)` and `a and (b)` parse as calls.
        if let Some(symbol) =
            errors::operator_for(&name.text).filter(|_| self.lookup(Namespace::Callable, &name.text).is_none())
        {
            let word = if symbol == "!" { name.span.to(args.span.before()) } else { name.span };
            return self.fail(errors::word_operator(word, &name.text, symbol, true));
        }
        let is_declared = matches!(self.lookup(Namespace::Callable, &name.text), Some(own @ Symbol::Callable(_)) if is_function(&self.program, own));
        if let Some(Symbol::Struct(id)) = self.lookup(Namespace::Type, &name.text).filter(|_| !is_declared) {
            self.refer(name.span, Symbol::Struct(id), Access::Read);
            return self.construct(id, name, Some(args), span);
        }
        let in_test = self.scope.site == Site::Test;
        let hidden = |symbol| {
            !in_test
                && matches!(symbol, Symbol::Builtin(builtin) if builtin.info().kind == Kind::Driver && builtin.info().name != name.text)
        };
        match self.resolve(Namespace::Callable, name, "function", |program, symbol| {
            is_function(program, symbol) && !hidden(symbol)
        }) {
            Some(Symbol::Callable(_)) if self.scope.site == Site::Constant => {
                self.fail(types::not_constant(span, "this value"))
            }
            Some(Symbol::Callable(id)) if self.program[id].setup.is_some() => {
                self.setup_call(id, self.scope.subject, name, args, span)
            }
            Some(Symbol::Callable(id)) => {
                let args = self.arguments(name, &self.program[id].params.clone(), Some(args));
                Expr { kind: ExprKind::Call(id), args, ty: self.program[id].result, span }
            }
            Some(Symbol::Builtin(builtin)) if builtin.info().kind == Kind::Function => {
                self.builtin_call(builtin, name, args, hint, span)
            }
            Some(Symbol::Builtin(builtin)) if in_test => {
                self.driver_call(builtin, self.scope.subject, name, args, span)
            }
            Some(_) => self.fail(names::only_in(name.span, &name.text, "the statements of a test")),
            None => {
                self.skim(Some(args));
                Expr::error(span)
            }
        }
    }

    /// Resolves the names in arguments that have no parameters to be held against, for the editor's sake.
    pub(super) fn skim(&mut self, args: Option<&'a ast::Args>) {
        let muted = std::mem::replace(&mut self.scope.muted, true);
        args.iter().flat_map(|args| &args.list).for_each(|arg| _ = self.infer(&arg.value, None));
        self.scope.muted = muted;
    }

    /// The arguments of `log` or `logged`.
    pub(super) fn printed(&mut self, name: &ast::Name, args: &'a ast::Args) -> Vec<Expr> {
        let print = |arg: &'a ast::Arg| {
            self.refuse_out(&name.text, arg);
            match (&arg.name, &arg.value.bare().kind) {
                (Some(param), _) => self.fail(names::unknown_member(param, &name.text, "parameter", [].into_iter())),
                (_, ast::ExprKind::Literal(ast::Literal::None)) => Expr::of(Value::None, Ty::BOOL.optional(), arg.span),
                _ => self.value(&arg.value),
            }
        };
        args.list.iter().map(print).collect()
    }

    fn builtin_call(
        &mut self,
        builtin: Builtin,
        name: &ast::Name,
        args: &'a ast::Args,
        hint: Option<Ty>,
        span: Span,
    ) -> Expr {
        match builtin {
            Builtin::Log => return Expr { kind: ExprKind::Log, args: self.printed(name, args), ty: Ty::Nothing, span },
            Builtin::Send | Builtin::Stop | Builtin::Restart => return self.errand(builtin, name, args, span),
            Builtin::Any => return self.query(Query::Any, builtin, name, args, span),
            Builtin::All => return self.query(Query::All, builtin, name, args, span),
            Builtin::Count => return self.query(Query::Count, builtin, name, args, span),
            Builtin::Best => return self.query(Query::Best, builtin, name, args, span),
            _ => {}
        }
        let bound = self.bind_builtin(builtin, name, Some(args));
        if !bound.sound {
            self.skim(Some(args));
            return Expr::error(span);
        }
        let (op, ty) = match builtin {
            Builtin::Now => return Expr::leaf(ExprKind::Now, Ty::DURATION, span),
            Builtin::Random => return self.random(&bound, args, hint, span),
            Builtin::Entity if !self.make_up_entity() => return self.fail(names::made_up_entity(name.span)),
            Builtin::Int | Builtin::Float => return self.conversion(builtin, &args.list[0], span),
            Builtin::Lerp => return self.lerp(&bound, span),
            Builtin::Min => (Op::Min, None),
            Builtin::Max => (Op::Max, None),
            Builtin::Abs => (Op::Abs, None),
            Builtin::Clamp => (Op::Clamp, None),
            Builtin::Entity => (Op::Entity, Some(Ty::ENTITY)),
            Builtin::Vec3 => (Op::Vec3, Some(Ty::VEC3)),
            Builtin::Normalize => (Op::Normalize, Some(Ty::VEC3)),
            Builtin::Floor => (Op::Floor, Some(Ty::FLOAT)),
            Builtin::Cross => (Op::Cross, Some(Ty::VEC3)),
            Builtin::Angle => (Op::Angle, Some(Ty::FLOAT)),
            Builtin::Ceil => (Op::Ceil, Some(Ty::FLOAT)),
            Builtin::Round => (Op::Round, Some(Ty::FLOAT)),
            Builtin::Pow => (Op::Pow, Some(Ty::FLOAT)),
            Builtin::Exp => (Op::Exp, Some(Ty::FLOAT)),
            Builtin::Sin => (Op::Sin, Some(Ty::FLOAT)),
            Builtin::Cos => (Op::Cos, Some(Ty::FLOAT)),
            Builtin::Atan2 => (Op::Atan2, Some(Ty::FLOAT)),
            Builtin::Remap => (Op::Remap, Some(Ty::FLOAT)),
            Builtin::Sqrt => (Op::Sqrt, Some(Ty::FLOAT)),
            Builtin::Seconds => (Op::Seconds, Some(Ty::FLOAT)),
            Builtin::Length => (Op::Length, Some(Ty::FLOAT)),
            Builtin::Distance => (Op::Distance, Some(Ty::FLOAT)),
            Builtin::Dot => (Op::Dot, Some(Ty::FLOAT)),
            _ => unreachable!("`{}` is no function", name.text),
        };
        let args: Vec<Expr> = match ty {
            Some(_) => builtin.info().params.iter().map(|param| self.arg(&bound, param.name)).collect(),
            None => self.numbers(builtin, bound.all().flatten(), hint),
        };
        let ty = ty.unwrap_or(args[0].ty);
        self.operation(op, args, ty, span)
    }

    fn conversion(&mut self, builtin: Builtin, arg: &'a ast::Arg, span: Span) -> Expr {
        self.refuse_out(builtin.info().name, arg);
        let (op, ty) = if builtin == Builtin::Int { (Op::Int, Ty::INT) } else { (Op::Float, Ty::FLOAT) };
        let value = self.infer(&arg.value, Some(Ty::FLOAT));
        let value = self.unwrapped(value);
        match value.ty {
            Ty::INT | Ty::FLOAT | Ty::Error => self.operation(op, vec![value], ty, span),
            found => {
                let error =
                    types::bad_operand(value.span, builtin.info().name, "an `int` or a `float`", &self.spell(found));
                self.fail(if found == Ty::DURATION {
                    error.help("`seconds(d)` turns a duration into a float")
                } else {
                    error
                })
            }
        }
    }

    fn lerp(&mut self, bound: &Bound<'a>, span: Span) -> Expr {
        let end = |arg: &'a ast::Arg| {
            self.refuse_out("lerp", arg);
            self.infer(&arg.value, None)
        };
        let ends: Vec<Expr> = bound.all().flatten().take(2).map(end).collect();
        let ty = if ends.iter().any(|end| end.ty.inner() == Ty::VEC3) { Ty::VEC3 } else { Ty::FLOAT };
        let mut args: Vec<Expr> = ends.into_iter().map(|end| self.coerce(end, ty)).collect();
        args.push(self.arg(bound, "t"));
        self.operation(Op::Lerp, args, ty, span)
    }

    fn random(&mut self, bound: &Bound<'a>, args: &ast::Args, hint: Option<Ty>, span: Span) -> Expr {
        if args.list.len() == 1 {
            let missing = if bound.get("low").is_some() { "high" } else { "low" };
            return self.fail(types::missing_arguments(span, "random", &[missing], "random()` or `random(low, high)"));
        }
        let args = self.numbers(Builtin::Random, bound.all().flatten(), hint);
        let ty = if args.iter().any(|arg| arg.ty == Ty::Error) {
            Ty::Error
        } else {
            args.first().map_or(Ty::FLOAT, |low| low.ty)
        };
        Expr { kind: ExprKind::Random, args, ty, span }
    }

    /// Arguments that are all ints, all floats or all durations.
    pub(super) fn numbers(
        &mut self,
        builtin: Builtin,
        args: impl IntoIterator<Item = &'a ast::Arg>,
        hint: Option<Ty>,
    ) -> Vec<Expr> {
        let number = |arg: &'a ast::Arg| {
            self.refuse_out(builtin.info().name, arg);
            let value = self.infer(&arg.value, None);
            self.unwrapped(value)
        };
        let args: Vec<Expr> = args.into_iter().map(number).collect();
        // Whole-number literals follow the other arguments, or else what is expected of the result.
        let leader = args.iter().find(|arg| !self.is_number_literal(arg)).or(args.iter().find(|arg| arg.ty != Ty::INT));
        let ty = match (leader, hint.map(Ty::inner)) {
            _ if args.iter().any(|arg| arg.ty == Ty::Error) => Ty::Error,
            (Some(leader), _) if matches!(leader.ty, Ty::INT | Ty::FLOAT | Ty::DURATION) => leader.ty,
            (Some(leader), _) => {
                self.fail(types::bad_operand(
                    leader.span,
                    builtin.info().name,
                    "numbers or durations",
                    &self.spell(leader.ty),
                ))
                .ty
            }
            (None, Some(Ty::FLOAT)) => Ty::FLOAT,
            (None, _) => Ty::INT,
        };
        args.into_iter().map(|arg| self.coerce(arg, ty)).collect()
    }
}
