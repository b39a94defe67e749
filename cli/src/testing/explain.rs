//! Why an `expect` failed, from the values that its parts had.

use std::collections::HashMap;

use ramus::Value;
use ramus_compiler::Analysis;
use ramus_compiler::builtins::Builtin;
use ramus_compiler::hir::{DataOp, Expr, ExprKind, Op, Place, Ty};
use ramus_runtime::abi::status;

use super::Failed;
use super::state::spell;
use crate::console::printable;

const MAX_NOTES: usize = 12;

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

    pub fn explain(&self, condition: &Expr, analysis: &Analysis) -> Box<Failed> {
        let mut failed = Failed::at(condition.span, "this expectation does not hold");
        self.blame(condition, analysis, &mut failed);
        let keys = condition
            .reads()
            .into_iter()
            .filter_map(|place| if let Place::Key(key) = place { Some(key) } else { None });
        failed.keys = keys.map(|key| analysis.program[key].alias.map_or(key, |(_, key)| key)).collect();
        if failed.places.len() > 1 {
            failed.places.remove(0);
        }
        failed
    }

    /// Labels the values that made a condition come out as it did.
    fn blame(&self, expr: &Expr, analysis: &Analysis, failed: &mut Failed) {
        let call = if let ExprKind::ForAgent(_) = expr.kind { &expr.args[0] } else { expr };
        match (&call.kind, &call.args[..]) {
            (ExprKind::And | ExprKind::Or, sides) => {
                let decisive = sides.iter().filter(|side| self.truth(side) == self.truth(expr));
                decisive.for_each(|side| self.blame(side, analysis, failed));
            }
            (ExprKind::Op(Op::Not), [inner]) => self.blame(inner, analysis, failed),
            (
                ExprKind::Op(Op::Eq | Op::Ne | Op::Lt | Op::Le | Op::Gt | Op::Ge | Op::IsSet)
                | ExprKind::Data(DataOp::Contains),
                sides,
            ) => {
                let names = if sides.len() == 2 { &["left", "right"][..] } else { &["this"] };
                failed.places.extend(
                    sides.iter().zip(names).map(|(side, name)| (side.span, format!("{name} is {}", self.show(side)))),
                );
                sides.iter().for_each(|side| self.inside(side, analysis, &mut failed.notes));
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
            _ => {
                failed.places.push((expr.span, format!("this is {}", self.show(expr))));
                self.inside(expr, analysis, &mut failed.notes);
            }
        }
    }

    /// Notes the values that an expression was made from, where its text does not tell them.
    fn inside(&self, expr: &Expr, analysis: &Analysis, notes: &mut Vec<String>) {
        for part in &expr.args {
            let is_told = part.span == expr.span
                || matches!(expr.kind, ExprKind::Data(DataOp::Field(_)))
                || matches!(part.kind, ExprKind::Const(_) | ExprKind::Data(DataOp::Struct | DataOp::List));
            let note = format!("`{}` is {}", printable(&analysis.files.one_line(part.span)), self.show(part));
            if !is_told && self.value(part).is_some() && notes.len() < MAX_NOTES && !notes.contains(&note) {
                notes.push(note);
            }
            ramus_compiler::deep(|| self.inside(part, analysis, notes));
        }
    }

    fn show(&self, expr: &Expr) -> String {
        match (expr.ty, self.value(expr)) {
            (Ty::Result, Some(Value::Int(status::SUCCESS))) => "success".into(),
            (Ty::Result, Some(Value::Int(status::FAILURE))) => "failure".into(),
            (Ty::Result, _) => "running".into(),
            (Ty::Value(_), Some(value)) => spell(value),
            _ => "none".into(),
        }
    }
}
