//! What a `verify` block has beyond a test: `vary`, `always` and `whenever`.

use ramus_grammar::Span;
use ramus_grammar::ast::{self, TestMember};
use ramus_runtime::value::Value;

use super::{Checker, Namespace, Site};
use crate::builtins::Builtin;
use crate::diagnostics::{names, types, verifying};
use crate::hir::*;

impl<'a> Checker<'a> {
    pub(super) fn verify(&mut self, test: &mut Test, source: &'a ast::Test) -> Verify {
        let mut verify = Verify { arguments: source.args.as_ref().map(|args| args.span), ..Verify::default() };
        test.variables.iter().for_each(|(_, value)| _ = self.known(value, "the first value of this `var`"));
        let mut spans = Vec::new();
        for member in &source.members {
            match member {
                TestMember::Variable(ast::Binding { span, .. }) | TestMember::Mock(ast::Mock { span, .. }) => {
                    verify.members.push(*span)
                }
                TestMember::Vary(vary) => {
                    let Some((varied, values)) = self.vary(test, vary) else { continue };
                    if let Some(first) = verify.varied.iter().position(|(known, _)| *known == varied) {
                        self.report(names::twice(vary.span, "this `vary`", spans[first]));
                    }
                    verify.varied.push((varied, values));
                    spans.push(vary.span);
                }
                TestMember::Claim(claim) => verify.claims.push(self.claim_of_block(claim)),
                TestMember::Agent(_) | TestMember::Statement(_) => {}
            }
        }
        let conditions = verify.claims.iter().flat_map(|claim| claim.cause.iter().chain([&claim.expected]));
        test.block =
            conditions.map(|it| Statement { kind: StatementKind::Expect(it.clone()), span: it.span }).collect();
        verify
    }

    pub(super) fn known(&mut self, value: &Expr, what: &str) -> Option<Value> {
        if value.constant().is_none() && !value.any(&|part| part.ty == Ty::Error) {
            self.report(types::not_constant(value.span, what));
        }
        value.constant().cloned()
    }

    fn vary(&mut self, test: &Test, vary: &'a ast::Vary) -> Option<(Varied, Vec<Value>)> {
        let (varied, ty) = self.varied(test, vary)?;
        match &vary.values {
            Some(_) if ty == Ty::Nothing => return self.refuse(verifying::gives_no_value(&vary.name, vary.span)),
            Some(values) if values.is_empty() => return self.refuse(verifying::no_values(vary.span)),
            _ => {}
        }
        self.scope.site = Site::Mock;
        let mut values = Vec::new();
        for value in vary.values.iter().flatten() {
            let value = self.expect(value, ty);
            values.extend(self.known(&value, "each value of a `vary`").filter(|value| !values.contains(value)));
        }
        self.scope.site = Site::Test;
        Some((varied, values))
    }

    fn varied(&mut self, test: &Test, ast::Vary { name, param, .. }: &'a ast::Vary) -> Option<(Varied, Ty)> {
        if let Some(param) = param {
            let message = self.resolve_message(name)?;
            let params = self.program.params_of(message).iter().map(|&id| (id, self.local_names[id.0 as usize]));
            let Some((id, _)) = params.clone().find(|&(_, known)| known == param.text) else {
                let error = names::unknown_member(param, &name.text, "parameter", params.map(|(_, known)| known));
                return self.refuse(error);
            };
            self.refer(param.span, Symbol::Local(id), Access::Mention);
            return Some((Varied::Place(Place::Local(id)), self.program[id].ty));
        }
        let Some(symbol) = self.lookup_value(&name.text).or(self.lookup(Namespace::Callable, &name.text)) else {
            self.unknown_value(name, None, true);
            return None;
        };
        self.refer(name.span, symbol, Access::Mention);
        let program = &self.program;
        match symbol {
            Symbol::Key(id) if program[id].derived.is_none() => Some((Varied::Place(Place::Key(id)), program[id].ty)),
            Symbol::Callable(id) if let Some(mock) = test.mock(id) => {
                self.refuse(verifying::varied_and_mocked(name, mock.span))
            }
            Symbol::Callable(id) if program[id].body.is_none() => Some((Varied::Result(id), program[id].result)),
            _ => self.refuse(verifying::cannot_vary(name, symbol, program)),
        }
    }

    fn claim_of_block(&mut self, claim: &'a ast::Claim) -> Claim {
        let cause = claim.whenever.as_ref().map(|pair| self.condition(&pair[0]));
        let expected = self.condition(&claim.expected);
        let mut within = 0;
        if let Some([_, time]) = claim.whenever.as_deref() {
            let time = self.expect(time, Ty::DURATION);
            match self.known(&time, "this time") {
                Some(Value::Duration(nanos @ 0..)) => within = nanos,
                Some(_) => self.report(verifying::negative_time(time.span)),
                None => {}
            }
        }
        Claim { cause, expected, within, span: claim.span }
    }

    /// `draws(0.2, 0.9)`. Its one argument becomes the place of the first among the test's.
    pub(super) fn draws(&mut self, name: &ast::Name, args: &'a ast::Args, span: Span) -> Expr {
        let mut fractions = vec![None];
        for arg in &args.list {
            let fraction = self.plain_argument(&name.text, arg, Ty::FLOAT);
            match self.known(&fraction, "a draw") {
                Some(Value::Float(known @ 0.0..=1.0)) => fractions.push(Some(known)),
                Some(_) => self.report(verifying::no_fraction(arg.span)),
                None => {}
            }
        }
        let Some(draws) = &mut self.scope.draws else {
            return self.fail(names::only_in(name.span, &name.text, "a test itself, not in a setup"));
        };
        let first = Expr::of(Value::Int(draws.len() as i32 + 1), Ty::INT, span);
        draws.extend(fractions.into_iter().chain([None]));
        Expr { kind: ExprKind::Drive(Builtin::Draws, None), args: vec![first], ty: Ty::Nothing, span }
    }
}

/// A claim is about one state, so it may not count, ask the game, or read the clock.
pub(super) fn check(program: &Program, found: &mut Vec<crate::diagnostics::Diagnostic>) {
    let claims = program.tests.iter().flat_map(Test::claims);
    for condition in claims.flat_map(|claim| claim.cause.iter().chain([&claim.expected])) {
        let mut culprit = None;
        condition.walk(&mut |expr| {
            let is_barred = match expr.kind {
                ExprKind::Drive(builtin, _) => !matches!(builtin, Builtin::Active | Builtin::Result),
                ExprKind::Call(id) => program[id].polled,
                ExprKind::Read(place) => program.derived(place).is_some_and(|derived| derived.polled),
                _ => matches!(expr.kind, ExprKind::Now | ExprKind::Random),
            };
            culprit = culprit.or(is_barred.then_some(expr.span));
        });
        found.extend(culprit.map(verifying::not_of_one_state));
    }
}
