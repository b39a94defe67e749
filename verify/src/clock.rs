//! How much of an agent's clock its script can tell.
//!
//! Two states that differ only in when they are have the same future, unless the script reads `now()`. Two uses of that
//! are understood: comparing it with a constant, and with a `var` that was set once to `now() + time`.

use ramus_compiler::hir::{Expr, ExprKind, LocalId, Op, Place};
use ramus_compiler::plan::Plan;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::code;

pub struct Clock {
    /// All times after this are alike. `None` if no two are.
    pub horizon: Option<i64>,
    /// The variables that matter only by how far they are from now.
    pub moments: FxHashSet<LocalId>,
}

fn is_now(expr: &Expr) -> bool {
    expr.kind == ExprKind::Now
}

/// What an expression compares the clock with.
fn compared(expr: &Expr) -> Option<&Expr> {
    let is_comparison = matches!(expr.kind, ExprKind::Op(Op::Eq | Op::Ne | Op::Lt | Op::Le | Op::Gt | Op::Ge));
    match &expr.args[..] {
        [now, other] | [other, now] if is_comparison && is_now(now) => Some(other),
        _ => None,
    }
}

fn local(expr: &Expr) -> Option<LocalId> {
    if let ExprKind::Read(Place::Local(id)) = expr.kind { Some(id) } else { None }
}

impl Clock {
    pub fn of(plan: &Plan) -> Self {
        let is_moment =
            |value: &Expr| is_now(value) || value.kind == ExprKind::Op(Op::Add) && value.args.iter().any(is_now);
        let variables = code::bodies(plan).flat_map(|(_, body)| &body.variables);
        // For each, its uses that are no comparison with the clock.
        let mut uses: FxHashMap<LocalId, i32> = variables.filter(|it| is_moment(&it.1)).map(|it| (it.0, 0)).collect();
        code::statements(plan, &mut |_, statement| {
            if let Some(Place::Local(id)) = statement.kind.written() {
                uses.remove(&id);
            }
        });
        let (mut unexplained, mut horizon) = (-(uses.len() as i64), 0);
        code::expressions(plan, &mut |expr| {
            unexplained += i64::from(is_now(expr));
            local(expr).and_then(|id| uses.get_mut(&id)).into_iter().for_each(|count| *count += 1);
            let Some(other) = compared(expr) else { return };
            if let Some(time) = other.number() {
                (unexplained, horizon) = (unexplained - 1, horizon.max(time));
            } else if let Some(count) = local(other).and_then(|id| uses.get_mut(&id)) {
                (unexplained, *count) = (unexplained - 1, *count - 1);
            }
        });
        match unexplained == 0 && uses.values().all(|&count| count == 0) {
            true => Self { horizon: Some(horizon), moments: uses.into_keys().collect() },
            false => Self { horizon: None, moments: FxHashSet::default() },
        }
    }
}
