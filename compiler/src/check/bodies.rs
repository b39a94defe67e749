//! The bodies of tasks, services, functions and mocks.

use ramus_grammar::{Span, ast};

use super::statements::Returns;
use super::{Checker, Items, Namespace, Site};
use crate::diagnostics::{names, types};
use crate::hir::walk::always_returns;
use crate::hir::*;

impl<'a> Checker<'a> {
    pub(super) fn bodies(&mut self, items: &Items<'a>) {
        for (id, &(item, callable)) in (0..).map(CallableId).zip(&items.callables) {
            if callable.setup.is_none() {
                self.enter(item, Site::Body);
                self.program[id].body = callable.body.as_ref().map(|body| self.body(id, &callable.name, body));
            }
        }
        for &(item, mock) in &items.mocks {
            self.enter(item, Site::Mock);
            if let Some((id, body)) = self.mock(mock)
                && let Some(first) = self.program[id].mock.replace(body)
            {
                self.report(names::twice(mock.name.span, &format!("the mock of `{}`", mock.name.text), first.span));
            }
        }
    }

    pub(super) fn mock(&mut self, mock: &'a ast::Mock) -> Option<(CallableId, Body)> {
        let is_callable = |_: &Program, symbol| matches!(symbol, Symbol::Callable(_));
        let Symbol::Callable(id) = self.resolve(Namespace::Callable, &mock.name, "`extern`", is_callable)? else {
            return None;
        };
        if let Some(reference) = self.program.references.last_mut() {
            reference.access = Access::Mention;
        }
        let callable = &self.program[id];
        let problem = if callable.body.is_some() {
            "has a body of its own; only an `extern` can be mocked".to_owned()
        } else if callable.kind != mock.kind {
            let keyword = ["task", "service", "fn"][callable.kind as usize];
            format!("is {}, so its mock is a `mock {keyword}`", self.program.noun(Symbol::Callable(id)))
        } else {
            return Some((id, self.body(id, &mock.name, &mock.body)));
        };
        self.report(names::bad_mock(&mock.name, &problem, Some(callable.decl.span)));
        None
    }

    pub(super) fn body(&mut self, id: CallableId, name: &ast::Name, source: &'a ast::Body) -> Body {
        let mut body = Body { variables: Vec::new(), hooks: Vec::new(), span: name.span };
        self.nested(|checker| {
            checker.bind_params(checker.program[id].params.clone());
            match source {
                ast::Body::Block(block) => body.hooks.push(checker.function(id, block)),
                ast::Body::Hooks(members) => checker.members(checker.program[id].kind, members, &mut body),
            }
        });
        (self.scope.hook, self.scope.returns) = (None, Returns::default());
        body
    }

    pub(super) fn bind_params(&mut self, params: Vec<LocalId>) {
        for id in params {
            self.bind(self.local_names[id.0 as usize], Place::Local(id));
        }
    }

    fn function(&mut self, id: CallableId, source: &'a ast::Block) -> Hook {
        let result = self.program[id].result;
        self.scope.returns = if self.program[id].setup.is_some() { Returns::Test } else { Returns::Function(result) };
        let block = self.hook_block(source);
        if matches!(result, Ty::Value(_)) && !always_returns(&block) {
            let end = Span { start: source.span.end.saturating_sub(1), ..source.span };
            self.report(types::missing_return(end, &self.program[id].decl.name, &self.spell(result)));
        }
        Hook { kind: HookKind::Call, block }
    }

    fn members(&mut self, owner: CallableKind, members: &'a [ast::Member], body: &mut Body) {
        for member in members {
            if let ast::Member::Variable(binding) = member {
                let value = self.binding(binding);
                let id = self.new_local(&binding.name, binding.span, value.ty, LocalKind::Var);
                // A mock's variable may hide one of its test.
                match self.lookup_value(&binding.name.text) {
                    Some(Symbol::Local(_)) => self.bind_once(&binding.name, Place::Local(id)),
                    _ => self.bind(&binding.name.text, Place::Local(id)),
                }
                body.variables.push((id, value));
            }
        }
        let mut seen = rustc_hash::FxHashMap::default();
        for member in members {
            let ast::Member::Hook(hook) = member else { continue };
            let kind = self.hook_kind(owner, hook);
            // An unknown hook is checked as the one that allows most.
            self.scope.hook = Some((owner, kind.unwrap_or(HookKind::Tick)));
            self.scope.returns = match (owner, kind) {
                (CallableKind::Service, _) => Returns::Service,
                (_, Some(HookKind::Abort)) => Returns::Abort,
                _ => Returns::Task,
            };
            let message = if let Some(HookKind::Message(message)) = kind { Some(message) } else { None };
            // It may have been meant for a message, whose parameters must not be reported at each use.
            let was_open = self.scope.open;
            let names_message = matches!(self.lookup(Namespace::Callable, &hook.name.text), Some(Symbol::Message(_)));
            self.scope.open |= kind.is_none() && (names_message || hook.message.is_some());
            let block = self.receiving(message, |checker| checker.hook_block(&hook.block));
            self.scope.open = was_open;
            let Some(kind) = kind else { continue };
            match seen.insert(kind, hook.name.span) {
                Some(first) => self.report(names::twice(hook.name.span, &format!("`on {}`", hook.name.text), first)),
                None => body.hooks.push(Hook { kind, block }),
            }
        }
    }

    fn hook_kind(&mut self, owner: CallableKind, hook: &'a ast::Hook) -> Option<HookKind> {
        let is_task = owner == CallableKind::Task;
        let kind = match (&*hook.name.text, &hook.message) {
            ("message", _) if !is_task && self.scope.site == Site::Mock => Err(names::deaf_service(hook.name.span)),
            ("message", Some(message)) => return self.resolve_message(message).map(HookKind::Message),
            ("message", None) => Err(names::hook_message(hook.name.span, true)),
            ("start" | "tick" | "abort" | "enter" | "exit", Some(message)) => {
                Err(names::hook_message(message.span, false))
            }
            ("tick", _) => Ok(HookKind::Tick),
            ("start", _) if is_task => Ok(HookKind::Start),
            ("abort", _) if is_task => Ok(HookKind::Abort),
            ("enter", _) if !is_task => Ok(HookKind::Enter),
            ("exit", _) if !is_task => Ok(HookKind::Exit),
            (word, None) if matches!(self.lookup(Namespace::Callable, word), Some(Symbol::Message(_))) => {
                Err(names::bare_message_hook(&hook.name))
            }
            _ if is_task => Err(names::unknown_hook(&hook.name, "a task", &["start", "tick", "abort", "message"])),
            _ => Err(names::unknown_hook(&hook.name, "a service", &["enter", "tick", "exit", "message"])),
        };
        kind.map_err(|error| self.report(error)).ok()
    }
}
