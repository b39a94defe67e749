//! Decorators, services, and the options before the word `tree`.

use ramus_grammar::{ast, errors};
use ramus_runtime::abi::status;

use super::arguments::Bound;
use super::nodes::head;
use super::{Checker, Namespace};
use crate::builtins::{Builtin, Kind};
use crate::diagnostics::{control, names, shape, types};
use crate::hir::*;

const MAX_STEPS: i32 = 1024;

type Test = fn(&DecoratorKind) -> bool;

/// The attachments of which a node takes one, with their name and what to do about a second.
const ONE_TO_A_NODE: [(Test, &str, &str); 5] = [
    (DecoratorKind::repeats, "`@loop` or `@each`", shape::WRAP),
    (DecoratorKind::changes_result, "attachment that changes its result", shape::WRAP),
    (
        |kind| matches!(kind, DecoratorKind::On { .. }),
        "`@on`",
        "give each message a branch of its own, which may call one tree",
    ),
    (|kind| kind.worth().is_some(), "`@score` or `@weight`", "combine them in one expression"),
    (|kind| matches!(kind, DecoratorKind::Finally), "`@finally`", "remove one"),
];

impl<'a> Checker<'a> {
    /// Resolves an attachment that must be of this kind.
    fn attachment(&mut self, attachment: &'a ast::Attachment, kind: Kind) -> Option<(Builtin, Bound<'a>)> {
        let (name, args) = (&attachment.name, attachment.args.as_ref());
        let Some(builtin) = Builtin::attachment(&name.text) else {
            let error = match self.lookup(Namespace::Callable, &name.text) {
                Some(other) => self.wrong_kind(name, other, "an attachment"),
                None => names::unknown(
                    name,
                    "attachment",
                    Builtin::of_kind(Kind::is_attached).map(|known| known.info().name),
                ),
            };
            self.report(error);
            self.skim(args);
            return None;
        };
        self.refer(name.span, Symbol::Builtin(builtin), Access::Read);
        if builtin.info().kind != kind {
            self.report(shape::misplaced(attachment.span, &name.text, kind == Kind::Attachment));
            return None;
        }
        Some((builtin, self.bind_builtin(builtin, name, args)))
    }

    pub(super) fn tree_options(&mut self, id: TreeId, attachments: &'a [ast::Attachment]) {
        let mut seen = rustc_hash::FxHashMap::default();
        for attachment in attachments {
            let Some((builtin, bound)) = self.attachment(attachment, Kind::TreeOption) else { continue };
            if let Some(first) = seen.insert(builtin, attachment.span) {
                self.report(shape::repeated_option(attachment.span, first));
            } else if builtin == Builtin::RunOnce {
                self.program[id].run_once = true;
            } else if let Some((steps, arg)) = self.fixed(&bound, "n").zip(bound.get("n")) {
                match steps as i32 {
                    ..1 => self.report(types::steps_below_one(arg.span)),
                    steps @ 1..=MAX_STEPS => self.program[id].steps_per_tick = steps as u32,
                    steps => self.report(shape::past_limit(arg.span, &steps.to_string(), "1,024 steps a tick")),
                }
            }
        }
    }

    pub(super) fn attach(&mut self, attachment: &'a ast::Attachment, node: &mut Node) {
        let Some((builtin, bound)) = self.attachment(attachment, Kind::Attachment) else { return };
        let head = head(attachment.span, &attachment.name, attachment.args.as_ref());
        let observes = matches!(builtin, Builtin::When | Builtin::Cooldown | Builtin::Claim);
        let mode = if observes { self.mode(&bound, "abort") } else { None };
        let kind = match builtin {
            Builtin::Service => return node.services.extend(self.service(&bound, head)),
            Builtin::When => self.when(&bound, mode),
            Builtin::Cooldown => DecoratorKind::Cooldown {
                time: self.arg(&bound, "time"),
                tag: self.fixed(&bound, "tag").map(|tag| tag as u32),
                from: self.outcome(&bound, "from"),
            },
            Builtin::TimeLimit => DecoratorKind::TimeLimit(self.arg(&bound, "time")),
            Builtin::Loop => DecoratorKind::Loop {
                count: self.given(&bound, "count"),
                until: self.outcome(&bound, "until"),
                condition: self.given(&bound, "while"),
            },
            Builtin::Each => {
                let Some((name, list, ty)) = self.each_argument(&bound, "@each") else {
                    // Its element is not known, and must not be reported at each use.
                    self.scope.open = true;
                    return;
                };
                let (until, resume) = (self.outcome(&bound, "until"), self.fixed(&bound, "resume") == Some(1));
                DecoratorKind::Each {
                    element: self.new_local(name, name.span, ty, LocalKind::Element),
                    list,
                    until,
                    resume,
                }
            }
            Builtin::On => {
                let Some(pattern) = self.pattern(&bound, true) else { return };
                let test = self.receiving(Some(pattern.message), |checker| checker.given(&bound, "if"));
                let (keep, restart) = (self.arg(&bound, "keep"), self.fixed(&bound, "restart") == Some(1));
                DecoratorKind::On { pattern, test, keep, restart }
            }
            Builtin::Claim => {
                DecoratorKind::Claim(bound.get("key").map_or(Expr::error(head.span), |arg| self.tokens(arg)))
            }
            Builtin::Score => DecoratorKind::Score(self.worth(&bound, "score")),
            Builtin::Weight => DecoratorKind::Weight(self.worth(&bound, "weight")),
            Builtin::Finally => DecoratorKind::Finally,
            Builtin::ForceSuccess => DecoratorKind::ForceSuccess,
            Builtin::ForceFailure => DecoratorKind::ForceFailure,
            Builtin::Invert => DecoratorKind::Invert,
            _ => unreachable!("`@{}` has no check", attachment.name.text),
        };
        for (same, what, help) in ONE_TO_A_NODE {
            if same(&kind)
                && let Some(first) = node.decorators.iter().rfind(|first| same(&first.kind))
            {
                self.report(shape::repeated(head.span, first.head.span, what, help));
            }
        }
        let unsaid = match builtin {
            Builtin::TimeLimit => Abort::Myself,
            Builtin::On => Abort::LowerPriority,
            _ => Abort::None,
        };
        let abort =
            [Abort::Myself, Abort::LowerPriority, Abort::Both].into_iter().find(|abort| mode == Some(abort.word()));
        let abort_span = if observes { bound.get("abort").map(|arg| arg.value.span) } else { None };
        node.decorators.push(Decorator {
            kind,
            head,
            abort: abort.unwrap_or(unsaid),
            abort_span: abort_span.unwrap_or(head.span),
        });
    }

    fn worth(&mut self, bound: &Bound<'a>, param: &str) -> Expr {
        self.scope.takes_none = true;
        let worth = self.arg(bound, param);
        self.scope.takes_none = false;
        worth
    }

    /// The status that a mode names, if it names one.
    fn outcome(&mut self, bound: &Bound<'a>, param: &str) -> Option<i32> {
        match self.mode(bound, param)? {
            "success" => Some(status::SUCCESS),
            "failure" => Some(status::FAILURE),
            _ => None,
        }
    }

    /// The key of a `@claim`, which it reads and writes.
    fn tokens(&mut self, arg: &'a ast::Arg) -> Expr {
        self.refuse_out("@claim", arg);
        let value = self.value(&arg.value);
        match value.kind {
            _ if value.ty == Ty::Error => value,
            ExprKind::Read(Place::Key(id)) if value.ty == Ty::INT && self.program[id].derived.is_none() => {
                if !self.program[id].shared {
                    return self.fail(control::not_tokens(value.span, Some(self.program[id].decl.whole)));
                }
                self.refer(value.span, Symbol::Key(id), Access::Write);
                Expr { kind: ExprKind::Out(Place::Key(id)), ..value }
            }
            _ => self.fail(control::not_tokens(value.span, None)),
        }
    }

    fn when(&mut self, bound: &Bound<'a>, abort: Option<&str>) -> DecoratorKind {
        let condition = self.arg(bound, "condition");
        let on_value = bound.get("notify").filter(|_| self.mode(bound, "notify") == Some("value")).map(|arg| arg.span);
        let poll = self.given(bound, "poll");
        let options = [(on_value, "notify: value"), (bound.get("poll").map(|arg| arg.span), "poll")];
        if abort == Some("none")
            && let Some((Some(span), option)) = options.into_iter().find(|(span, _)| span.is_some())
        {
            self.report(shape::not_an_observer(span, option));
        }
        DecoratorKind::When { condition, on_value, poll }
    }

    fn service(&mut self, bound: &Bound<'a>, mut head: Head) -> Option<Service> {
        let (interval, deviation) = (self.arg(bound, "interval"), self.arg(bound, "deviation"));
        let [tick_on_search, restart_timer] =
            ["tick_on_search", "restart_timer"].map(|flag| self.fixed(bound, flag) == Some(1));
        let arg = bound.get("call")?;
        self.refuse_out("@service", arg);
        let (name, args) = match &arg.value.kind {
            ast::ExprKind::Call(call) => (&call.0, Some(&call.1)),
            ast::ExprKind::Name(name) => (name, None),
            _ => {
                self.report(names::needs_name(arg.span, "a service with its arguments, as in `Look(out target)`"));
                return None;
            }
        };
        let is_service = |program: &Program, symbol| matches!(symbol, Symbol::Callable(id) if program[id].kind == CallableKind::Service);
        let Some(Symbol::Callable(callable)) = self.resolve(Namespace::Callable, name, "service", is_service) else {
            self.skim(args);
            return None;
        };
        if args.is_none() {
            self.report(errors::missing_parentheses(name.span, &name.text, true));
            return None;
        }
        (head.name, head.subject) = (name.span, arg.value.span);
        let args = self.arguments(name, &self.program[callable].params.clone(), args);
        Some(Service { callable, args, interval, deviation, tick_on_search, restart_timer, head })
    }
}
