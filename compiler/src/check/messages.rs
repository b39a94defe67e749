//! Sending and receiving messages, and the calls that stop or restart the agent.

use ramus_grammar::{Span, ast};
use ramus_runtime::value::Base;

use super::arguments::Bound;
use super::statements::Returns;
use super::{Checker, Site};
use crate::builtins::Builtin;
use crate::diagnostics::{control, names};
use crate::hir::*;

impl<'a> Checker<'a> {
    /// The message that a built-in is given, with its name and its own arguments.
    pub(super) fn message_argument(
        &mut self,
        bound: &Bound<'a>,
    ) -> Option<(MessageId, &'a ast::Name, Option<&'a ast::Args>)> {
        let arg = bound.get("message")?;
        let (name, args) = match &arg.value.kind {
            ast::ExprKind::Name(name) if arg.out.is_none() => (name, None),
            ast::ExprKind::Call(call) => (&call.0, Some(&call.1)),
            _ => return self.refuse(names::needs_name(arg.span, "the name of a message, declared as `message Name`")),
        };
        let Some(id) = self.resolve_message(name) else {
            self.skim(args);
            return None;
        };
        match args.filter(|args| self.program[id].payload.is_none() && !args.list.is_empty()) {
            Some(args) => self.refuse(control::no_parameters(args.span, name, self.program[id].decl.span)),
            None => Some((id, name, args)),
        }
    }

    /// Checks something that sees a message's parameters.
    pub(super) fn receiving<T>(&mut self, message: Option<MessageId>, check: impl FnOnce(&mut Self) -> T) -> T {
        self.nested(|checker| {
            checker.bind_params(message.map(|id| checker.program.params_of(id).to_vec()).unwrap_or_default());
            check(checker)
        })
    }

    /// The message of a `wait_for`, or with `has_test` of an `@on`.
    pub(super) fn pattern(&mut self, bound: &Bound<'a>, has_test: bool) -> Option<Pattern> {
        let (message, name, args) = self.message_argument(bound)?;
        let (params, whole) = (self.program.params_of(message).to_vec(), self.quote(self.program[message].decl.whole));
        let wanted: Vec<_> = params.iter().map(|&id| (self.local_names[id.0 as usize], false)).collect();
        let (matched, _) = self.match_arguments((&name.text, name.span), &wanted, args, |_| whole.clone());
        let mut given: Vec<_> =
            params.into_iter().zip(matched).filter_map(|(param, arg)| Some((param, arg?))).collect();
        given.sort_by_key(|(_, arg)| arg.span);
        let args = given.into_iter().filter_map(|(param, arg)| self.received(param, arg, has_test)).flatten().collect();
        Some(Pattern { message, args })
    }

    /// The key that takes an argument, and its new value.
    fn received(&mut self, param: LocalId, arg: &'a ast::Arg, has_test: bool) -> Option<[Expr; 2]> {
        arg.name.iter().for_each(|name| self.refer(name.span, Symbol::Local(param), Access::Mention));
        let Local { ty, decl: Decl { whole, .. }, .. } = self.program[param];
        let name = if let ast::ExprKind::Name(name) = &arg.value.kind { Some(name) } else { None };
        let key_type = name.and_then(|name| match self.lookup_value(&name.text)? {
            Symbol::Key(id) => Some(self.program[id].ty),
            Symbol::Local(id) => Some(self.program[id].ty),
            _ => None,
        });
        let Some(name) = name.filter(|_| arg.out.is_some()) else {
            if let Some(name) = name.filter(|_| key_type.is_none()) {
                return self.refuse(control::binds_name(name, has_test));
            }
            let key = name.map(|name| &*name.text);
            return self.refuse(control::not_received(arg.value.span, &self.program[param].decl.name, key, has_test));
        };
        let wanted = key_type.filter(|&key| key == ty.optional() || ty == Ty::Error).unwrap_or(ty);
        if let Some(other) = key_type.filter(|&key| key != wanted && key != Ty::Error) {
            self.value(&arg.value);
            let (is, wanted) = (self.spell(other), self.spell(ty));
            return self.refuse(control::other_key(name, &is, &self.program[param].decl.name, &wanted));
        }
        let key = self.out_argument(name, wanted, whole);
        Some([key, self.coerce(Expr::leaf(ExprKind::Read(Place::Local(param)), ty, arg.span), wanted)])
    }

    /// A declaration of that name wins.
    pub(super) fn is_squad(&self, to: &'a ast::Expr) -> bool {
        matches!(&to.kind, ast::ExprKind::Name(name) if name.text == "squad" && self.lookup_value(&name.text).is_none())
    }

    /// `send`, `stop` or `restart`. In a test they are the game's.
    pub(super) fn errand(&mut self, builtin: Builtin, name: &ast::Name, args: &'a ast::Args, span: Span) -> Expr {
        if matches!(self.scope.returns, Returns::Function(_)) || self.scope.site == Site::Constant {
            let error = names::only_in(name.span, &name.text, "hooks, `do` blocks and tests");
            return self.fail(error.help("a function may be called by a condition, which must not act on the agent"));
        }
        let (bound, in_test) = (self.bind_builtin(builtin, name, Some(args)), self.scope.site == Site::Test);
        let (kind, args, target) = match builtin {
            Builtin::Stop => (ExprKind::Stop, Vec::new(), None),
            Builtin::Restart => (ExprKind::Restart, vec![self.arg(&bound, "reset")], None),
            _ => {
                let Some((id, message, given)) = self.message_argument(&bound) else { return Expr::error(span) };
                let payload = self.program[id].payload.map(|payload| self.construct(payload, message, given, span));
                let mut kind = ExprKind::Send(id);
                let receiver = match (bound.get("to"), args.list.last()) {
                    (Some(to), _) if in_test => self.refuse(control::receiver_in_test(to.span)),
                    (Some(to), _) if self.is_squad(&to.value) => {
                        kind = ExprKind::SendToSquad(id);
                        None
                    }
                    (Some(to), _) => Some(self.plain_argument("send", to, Ty::plain(Base::Entity))),
                    (None, Some(last)) if bound.sound && !in_test => self.refuse(control::no_receiver(last.span)),
                    (None, _) => None,
                };
                (kind, payload.into_iter().chain(receiver).collect(), Some(Box::new(Target::Message(id))))
            }
        };
        Expr { kind: if in_test { ExprKind::Drive(builtin, target) } else { kind }, args, ty: Ty::Nothing, span }
    }
}
