//! `if` and `match` as values, and the cases of any `match`.

use ramus_grammar::{Span, ast};
use ramus_runtime::value::{Base, Value};

use super::Checker;
use super::narrowing::{Path, set_when};
use crate::diagnostics::{data, types};
use crate::hir::*;

/// The head of a `match`.
pub(super) struct Cases {
    pub subject: Expr,
    pub arms: Arms,
    /// For each arm, the subject if it is known to be set there.
    pub known: Vec<Vec<Path>>,
}

impl<'a> Checker<'a> {
    pub(super) fn if_value(
        &mut self,
        [condition, then, otherwise]: &'a [ast::Expr; 3],
        hint: Option<Ty>,
        span: Span,
    ) -> Expr {
        let condition = self.condition(condition);
        let ways = [(then, set_when(&condition, true)), (otherwise, set_when(&condition, false))];
        let (mut values, ty) = self.alike(ways.into(), hint, "values of an `if`");
        match condition.number() {
            _ if ty == Ty::Error || condition.ty == Ty::Error => Expr::error(span),
            Some(truth) => Expr { span, ..values.remove(usize::from(truth == 0)) },
            None => Expr { kind: ExprKind::If, args: [condition].into_iter().chain(values).collect(), ty, span },
        }
    }

    pub(super) fn match_value(&mut self, choice: &'a ast::Match<ast::Expr>, hint: Option<Ty>, span: Span) -> Expr {
        let Cases { subject, arms, known } = self.cases(choice);
        let ways = choice.arms.iter().map(|arm| &arm.body).zip(known).collect();
        let (mut values, ty) = self.alike(ways, hint, "arms of a `match`");
        match subject.constant().and_then(|value| self.case_number(subject.ty, value)) {
            _ if ty == Ty::Error || subject.ty == Ty::Error => Expr::error(span),
            Some(case) => {
                Expr { span, ..values.remove(arms.iter().position(|arm| arm.contains(&case)).unwrap_or(arms.len())) }
            }
            None => Expr { kind: ExprKind::Match(arms), args: [subject].into_iter().chain(values).collect(), ty, span },
        }
    }

    fn case_number(&self, ty: Ty, value: &Value) -> Option<u32> {
        self.program.codec.encode(ty.stored(), value).map(|[first, second, ..]| (first + second) as u32)
    }

    /// After an error, the subject has no type.
    pub(super) fn cases<T>(&mut self, choice: &'a ast::Match<T>) -> Cases {
        let mut subject = self.value(&choice.subject);
        let variants =
            if let Some(Base::Enum(id)) = subject.ty.base() { self.program[EnumId(id)].variants.len() } else { 0 };
        if variants == 0 && subject.ty != Ty::Error {
            subject = self.fail(data::not_an_enum(subject.span, &self.spell(subject.ty)));
        }
        let (ty, mut sound) = (subject.ty, subject.ty != Ty::Error);
        let (mut taken, mut otherwise) = (vec![None; variants + usize::from(ty.is_optional())], None);
        let mut arms = Vec::new();
        for arm in &choice.arms {
            if let Some(otherwise) = otherwise.take() {
                sound = self.refuse::<()>(data::after_else(arm.head, otherwise)).is_some();
            }
            otherwise = arm.cases.is_empty().then_some(arm.head);
            let cases: Vec<_> = arm.cases.iter().map(|case| self.case(case, ty, &mut taken)).collect();
            sound &= !cases.contains(&None);
            arms.push(cases.into_iter().flatten().collect::<Vec<_>>());
        }
        if let Some(Base::Enum(id)) = ty.base().filter(|_| sound && otherwise.is_none() && taken.contains(&None)) {
            let names = ty.is_optional().then_some("none").into_iter();
            let names = names.chain(self.program[EnumId(id)].variants.iter().map(|variant| &*variant.name));
            let missing: Vec<&str> = names.zip(&taken).filter(|(_, arm)| arm.is_none()).map(|(name, _)| name).collect();
            sound = self.refuse::<()>(data::missing_cases(choice.head, &missing)).is_some();
        }
        let is_set = |cases: &Vec<u32>| {
            ty.is_optional() && taken[0].is_some() && !cases.contains(&0) || !cases.is_empty() && !cases.contains(&0)
        };
        let known =
            arms.iter().map(|cases| Path::of(&subject).filter(|_| is_set(cases)).into_iter().collect()).collect();
        arms.pop();
        Cases { subject: if sound { subject } else { Expr::error(subject.span) }, arms: arms.into(), known }
    }

    fn case(&mut self, case: &'a ast::Expr, ty: Ty, taken: &mut [Option<Span>]) -> Option<u32> {
        // A key or a constant of the same name does not hide a variant here.
        let variant = match (&case.kind, ty.base()) {
            (ast::ExprKind::Name(name), Some(Base::Enum(id))) => self.variant(EnumId(id), name),
            _ => None,
        };
        let value = match variant {
            Some(variant) => self.read(variant, case.span),
            None if let word @ ("_" | "default") = self.files.text(case.span)
                && self.lookup_value(word).is_none() =>
            {
                return self.refuse(ramus_grammar::errors::other_cases(case.span, "else"));
            }
            None => self.infer(case, Some(ty)),
        };
        let value = Some(self.coerce(value, ty)).filter(|value| value.ty != Ty::Error)?;
        let Some(number) = value.constant().and_then(|known| self.case_number(ty, known)) else {
            return self.refuse(data::not_a_case(case.span, &self.spell(ty.inner())));
        };
        match taken[number as usize].replace(case.span) {
            Some(first) => self.refuse(data::repeated_case(case.span, first)),
            None => Some(number),
        }
    }

    /// Checks values, each with what is known where it stands, and brings them to one type.
    pub(super) fn alike(
        &mut self,
        ways: Vec<(&'a ast::Expr, Vec<Path>)>,
        hint: Option<Ty>,
        what: &str,
    ) -> (Vec<Expr>, Ty) {
        let (mut values, mut leader): (Vec<Expr>, Option<(Ty, Span)>) = (Vec::new(), None);
        for (source, known) in ways {
            let guide = hint.or(leader.map(|(ty, _)| ty));
            let value = self.knowing(known, |checker| {
                let value = checker.infer(source, guide);
                let is_set = value.ty.is_optional() && checker.is_narrowed(Path::of(&value), value.span);
                if is_set { checker.unwrapped(value) } else { checker.widened(value, hint.unwrap_or(Ty::Error)) }
            });
            let all_literals =
                || values.iter().all(|earlier| earlier.ty == Ty::None || self.is_number_literal(earlier));
            leader = Some(match leader {
                None => (value.ty, value.span),
                Some((ty, span)) => match self.common_type(ty, value.ty) {
                    Some(common) => (common, if ty == Ty::None { value.span } else { span }),
                    None if ty.inner() == Ty::FLOAT && self.is_number_literal(&value) => (ty, span),
                    None if ty.inner() == Ty::INT && value.ty.inner() == Ty::FLOAT && all_literals() => {
                        (if ty.is_optional() { value.ty.optional() } else { value.ty }, value.span)
                    }
                    None => {
                        let sides = [(span, &*self.spell(ty)), (value.span, &*self.spell(value.ty))];
                        (self.fail(data::branches_differ(sides, what)).ty, span)
                    }
                },
            });
            values.push(value);
        }
        let ty = match leader {
            Some((Ty::None, _)) if let Some(hint) = hint.filter(|hint| hint.is_optional()) => hint,
            Some((ty @ (Ty::None | Ty::Nothing), span)) => self.fail(types::no_value(span, &self.spell(ty))).ty,
            Some((ty, _)) => ty,
            None => Ty::Error,
        };
        (values.into_iter().map(|value| self.coerce(value, ty)).collect(), ty)
    }

    /// The smallest type that values of both fit.
    fn common_type(&self, a: Ty, b: Ty) -> Option<Ty> {
        let inner = match (a.inner(), b.inner()) {
            (Ty::Error, _) | (_, Ty::Error) => return Some(Ty::Error),
            (a, b) if a == b => a,
            (Ty::None, other @ Ty::Value(_)) | (other @ Ty::Value(_), Ty::None) => return Some(other.optional()),
            (a, b) if self.holds(a, b) => a,
            (a, b) if self.holds(b, a) => b,
            _ => return None,
        };
        Some(if a.is_optional() || b.is_optional() { inner.optional() } else { inner })
    }
}
