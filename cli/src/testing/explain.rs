//! Why an `expect` failed, from the values that its parts had.

use std::collections::HashMap;

use ramus::Value;
use ramus_compiler::builtins::Builtin;
use ramus_compiler::hir::{DataOp, Expr, ExprKind, Op, Ty};
use ramus_runtime::abi::status;

use super::Failed;

#[derive(Default)]
pub struct Evidence {
    values: HashMap<*const Expr, Value>,
    /// What the last `logged` found.
    pub logged: Vec<String>,
}

impl Evidence {
    pub fn saw(&mut self, expr: &Expr, value: Value) {
        self.values.insert(expr, value);
    }

    fn value(&self, expr: &Expr) -> Option<&Value> {
        self.values.get(&std::ptr::from_ref(expr))
    }

    /// `None` if it was not evaluated. Code jumps by `&&`, `||` and `!` without making a value of them.
    fn truth(&self, expr: &Expr) -> Option<bool> {
        match (&expr.kind, &expr.args[..]) {
            (ExprKind::And | ExprKind::Or, [left, right]) => self.truth(right).or_else(|| self.truth(left)),
            (ExprKind::Op(Op::Not), [inner]) => self.truth(inner).map(|truth| !truth),
            _ => self.value(expr).map(|value| *value == Value::Bool(true)),
        }
    }

    pub fn explain(&self, condition: &Expr) -> Box<Failed> {
        let mut failed = Failed::at(condition.span, "this expectation does not hold");
        self.blame(condition, &mut failed);
        if failed.places.len() > 1 {
            failed.places.remove(0);
        }
        failed
    }

    /// Labels the values that made a condition come out as it did.
    fn blame(&self, expr: &Expr, failed: &mut Failed) {
        match (&expr.kind, &expr.args[..]) {
            (ExprKind::And | ExprKind::Or, sides) => {
                let decisive = sides.iter().filter(|side| self.truth(side) == self.truth(expr));
                decisive.for_each(|side| self.blame(side, failed));
            }
            (ExprKind::Op(Op::Not), [inner]) => self.blame(inner, failed),
            (
                ExprKind::Op(Op::Eq | Op::Ne | Op::Lt | Op::Le | Op::Gt | Op::Ge | Op::IsSet)
                | ExprKind::Data(DataOp::Contains),
                sides,
            ) => {
                let names = if sides.len() == 2 { &["left", "right"][..] } else { &["this"] };
                failed.places.extend(
                    sides.iter().zip(names).map(|(side, name)| (side.span, format!("{name} is {}", self.show(side)))),
                );
            }
            (ExprKind::Drive(Builtin::Logged, _), lines) => {
                let lines: Vec<String> =
                    lines.iter().filter_map(|line| self.value(line)).map(Value::to_string).collect();
                failed.places.push((expr.span, format!("this is {}", self.show(expr))));
                failed.notes.push(format!("expected: {lines:?}"));
                let logged = &self.logged;
                if lines.len() > 1 && *logged == [lines.join(" ")] {
                    failed.notes.push("help: each argument of `logged` is a whole line".into());
                }
                let more = if logged.len() > 200 { format!(" and {} more", logged.len() - 200) } else { String::new() };
                failed.notes.push(format!("  logged: {:?}{more}", &logged[..logged.len().min(200)]));
            }
            _ => failed.places.push((expr.span, format!("this is {}", self.show(expr)))),
        }
    }

    fn show(&self, expr: &Expr) -> String {
        match (expr.ty, self.value(expr)) {
            (Ty::Result, Some(Value::Int(status::SUCCESS))) => "success".into(),
            (Ty::Result, Some(Value::Int(status::FAILURE))) => "failure".into(),
            (Ty::Result, _) => "running".into(),
            (Ty::Value(_), Some(value)) => value.spelt(),
            _ => "none".into(),
        }
    }
}
