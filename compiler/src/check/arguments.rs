//! Matching arguments to parameters, for declared things and for built-ins.

use ramus_grammar::{Span, ast};
use ramus_runtime::value::Value;

use super::{Checker, Namespace};
use crate::builtins::{Accepts, Builtin};
use crate::diagnostics::{names, types};
use crate::hir::*;

/// The arguments of a built-in, in the order of its parameters.
pub(super) struct Bound<'a> {
    builtin: Builtin,
    args: Vec<Option<&'a ast::Arg>>,
    /// Whether they fitted. If not, a missing one may be a misspelt one.
    pub sound: bool,
    span: Span,
}

impl<'a> Bound<'a> {
    fn index(&self, param: &str) -> usize {
        let found = self.builtin.info().params.iter().position(|known| known.name == param);
        found.expect("the checker asks only for parameters that are in the table")
    }

    pub fn get(&self, param: &str) -> Option<&'a ast::Arg> {
        self.args[self.index(param)]
    }

    pub fn all(&self) -> impl Iterator<Item = Option<&'a ast::Arg>> {
        self.args.iter().copied()
    }
}

impl<'a> Checker<'a> {
    /// Gives each parameter, a name and whether it is needed, its argument; and says whether all was well.
    pub(super) fn match_arguments(
        &mut self,
        (callee, span): (&str, Span),
        params: &[(&str, bool)],
        args: Option<&'a ast::Args>,
        signature: impl Fn(&Program) -> String,
    ) -> (Vec<Option<&'a ast::Arg>>, bool) {
        let mut matched: Vec<Option<&ast::Arg>> = vec![None; params.len()];
        let (mut error, mut named) = (None, None);
        for (position, arg) in args.iter().flat_map(|args| &args.list).enumerate() {
            let index = match (&arg.name, named) {
                (Some(name), _) => {
                    named = Some(arg.span);
                    params.iter().position(|(param, _)| *param == name.text)
                }
                (None, None) => (position < params.len()).then_some(position),
                (None, Some(_)) => None,
            };
            match index.map(|index| (index, matched[index])) {
                Some((index, None)) => matched[index] = Some(arg),
                _ if error.is_some() => {}
                Some((index, Some(first))) => {
                    error = Some(types::repeated_argument(arg.span, params[index].0, first.span))
                }
                None => {
                    error = Some(match (&arg.name, named) {
                        (Some(name), _) => {
                            let is_struct = self.lookup(Namespace::Callable, callee).is_none()
                                && matches!(self.lookup(Namespace::Type, callee), Some(Symbol::Struct(_)));
                            let what = if is_struct { "field" } else { "parameter" };
                            names::unknown_member(name, callee, what, params.iter().map(|(param, _)| *param))
                        }
                        (None, Some(named)) => types::late_positional(arg.span, named),
                        (None, None) => {
                            types::extra_argument(arg.span, callee, params.len(), &signature(&self.program))
                        }
                    });
                }
            }
        }
        let missing: Vec<&str> = params
            .iter()
            .zip(&matched)
            .filter(|(param, arg)| param.1 && arg.is_none())
            .map(|(param, _)| param.0)
            .collect();
        if error.is_none() && !missing.is_empty() {
            let span = args.map_or(span, |args| span.to(args.span));
            error = Some(types::missing_arguments(span, callee, &missing, &signature(&self.program)));
        }
        let sound = error.is_none();
        error.into_iter().for_each(|error| self.report(error));
        (matched, sound)
    }

    /// The arguments of a task, service, function or tree, with defaults filled in.
    pub(super) fn arguments(
        &mut self,
        callee: &'a ast::Name,
        params: &[LocalId],
        args: Option<&'a ast::Args>,
    ) -> Vec<Expr> {
        let wanted: Vec<_> =
            params.iter().map(|&id| (self.local_names[id.0 as usize], self.program[id].default.is_none())).collect();
        let files = self.files;
        let signature = |program: &Program| {
            let params: Vec<String> =
                params.iter().take(16).map(|&id| files.one_line(program[id].decl.whole)).collect();
            format!("{}({})", callee.text, params.join(", "))
        };
        let (matched, sound) = self.match_arguments((&callee.text, callee.span), &wanted, args, signature);
        // With an argument too few or too many, the others have probably slipped out of place.
        let shifted = !sound && args.is_some_and(|args| args.list.iter().all(|arg| arg.name.is_none()));
        let muted = std::mem::replace(&mut self.scope.muted, shifted);
        self.scope.muted |= muted;
        let check = |(&id, arg): (&LocalId, Option<&'a ast::Arg>)| match arg {
            Some(arg) => self.argument(&callee.text, id, arg),
            None => Expr { span: callee.span, ..self.program[id].default.clone().unwrap_or(Expr::error(callee.span)) },
        };
        let checked = params.iter().zip(matched).map(check).collect();
        self.scope.muted = muted;
        checked
    }

    pub(super) fn argument(&mut self, callee: &str, id: LocalId, arg: &'a ast::Arg) -> Expr {
        arg.name.iter().for_each(|name| self.refer(name.span, Symbol::Local(id), Access::Mention));
        let Local { ty, kind, decl: Decl { whole: param, .. }, .. } = self.program[id];
        let name = if let ast::ExprKind::Name(name) = &arg.value.kind { Some(name) } else { None };
        match (kind == LocalKind::Out, arg.out, name) {
            _ if ty == Ty::Error => self.expect(&arg.value, ty),
            (true, Some(_), Some(name)) => self.out_argument(name, ty, param),
            (true, _, Some(name)) if self.lookup_value(&name.text).is_none() => self.unknown_value(name, None, true),
            (true, ..) => {
                let key = name.filter(|name| !matches!(self.lookup_value(&name.text), Some(Symbol::Const(_))));
                self.fail(types::forgotten_out(arg.value.span, callee, key.map(|name| &*name.text), param))
            }
            (false, ..) => self.plain_argument(callee, arg, ty),
        }
    }

    pub(super) fn refuse_out(&mut self, callee: &str, arg: &ast::Arg) {
        arg.out.iter().for_each(|&out| self.report(types::needless_out(out, arg.value.span, callee)));
    }

    pub(super) fn plain_argument(&mut self, callee: &str, arg: &'a ast::Arg, ty: Ty) -> Expr {
        self.refuse_out(callee, arg);
        if ty == Ty::BOOL { self.condition(&arg.value) } else { self.expect(&arg.value, ty) }
    }

    pub(super) fn out_argument(&mut self, name: &'a ast::Name, ty: Ty, param: Span) -> Expr {
        let Some(symbol) = self.lookup_value(&name.text) else { return self.unknown_value(name, None, true) };
        self.refer(name.span, symbol, Access::Write);
        let place = match symbol {
            Symbol::Key(id) if self.program[id].derived.is_none() => Place::Key(id),
            Symbol::Local(id) if matches!(self.program[id].kind, LocalKind::Out | LocalKind::TreeVar) => {
                Place::Local(id)
            }
            _ => return self.fail(types::out_needs_key(name, self.program.noun(symbol))),
        };
        match self.program.type_of(place) {
            found if found == ty || found == Ty::Error => Expr::leaf(ExprKind::Out(place), found, name.span),
            found => self.fail(types::out_type(name, &self.spell(found), &self.spell(ty), param)),
        }
    }

    pub(super) fn bind_builtin(
        &mut self,
        builtin: Builtin,
        name: &ast::Name,
        args: Option<&'a ast::Args>,
    ) -> Bound<'a> {
        let info = builtin.info();
        let wanted: Vec<_> = info.params.iter().map(|param| (param.name, param.default.is_none())).collect();
        let (args, sound) = self.match_arguments((&info.spelling(), name.span), &wanted, args, |_| info.signature());
        Bound { builtin, args, sound, span: name.span }
    }

    /// The argument for a parameter that takes a value, if it is given.
    pub(super) fn given(&mut self, bound: &Bound<'a>, param: &str) -> Option<Expr> {
        let info = bound.builtin.info();
        let Accepts::Value(base) = info.params[bound.index(param)].accepts else { return None };
        bound.get(param).map(|arg| self.plain_argument(info.name, arg, Ty::plain(base)))
    }

    /// As [`given`](Self::given), with the table's default otherwise.
    pub(super) fn arg(&mut self, bound: &Bound<'a>, param: &str) -> Expr {
        self.given(bound, param).unwrap_or_else(|| {
            let (value, ty) = match bound.builtin.info().params[bound.index(param)].default {
                Some("0s") => (Value::Duration(0), Ty::DURATION),
                Some("100ms") => (Value::Duration(100_000_000), Ty::DURATION),
                Some("0.5s") => (Value::Duration(500_000_000), Ty::DURATION),
                Some("1") => (Value::Int(1), Ty::INT),
                Some("false") => (Value::Bool(false), Ty::BOOL),
                _ => return Expr::error(bound.span),
            };
            Expr::of(value, ty, bound.span)
        })
    }

    /// The value of a constant argument, if it is given.
    pub(super) fn fixed(&mut self, bound: &Bound<'a>, param: &str) -> Option<u64> {
        let value = self.given(bound, param)?;
        let known = self.constant(&value, &format!("`{param}`"))?;
        self.program.codec.encode(value.ty.stored(), &known).map(|bits| bits[0])
    }

    /// The word of a mode, or its default. `None` after an error.
    pub(super) fn mode(&mut self, bound: &Bound<'a>, param: &str) -> Option<&'static str> {
        let info = bound.builtin.info();
        let Accepts::Mode(words) = info.params[bound.index(param)].accepts else { return None };
        let Some(arg) = bound.get(param) else { return Some(words[0]).filter(|_| bound.sound) };
        self.refuse_out(info.name, arg);
        let found = words.iter().copied().find(|word| *word == self.files.text(arg.value.span));
        if found.is_none() {
            let text = ramus_grammar::errors::shorten(&self.quote(arg.value.span));
            self.report(types::unknown_mode(arg.value.span, &text, &info.spelling(), param, words));
        }
        found
    }
}
