//! The value of an expression, if the keys that are known settle it.

use ramus_runtime::value::Value;

use super::facts::Facts;
use crate::hir::{Expr, ExprKind};
use crate::operations::{fold, fold_data};
use crate::plan::tree::{InstanceId, KeyIndex};

pub fn evaluate(
    facts: &Facts,
    expr: &Expr,
    instance: InstanceId,
    known: &impl Fn(KeyIndex) -> Option<Value>,
) -> Option<Value> {
    let tree = &facts.tree;
    let args = || expr.args.iter().map(|arg| crate::deep(|| evaluate(facts, arg, instance, known))).collect::<Vec<_>>();
    match expr.kind {
        ExprKind::Const(ref value) => Some(value.clone()),
        ExprKind::Read(place) | ExprKind::Out(place) => match tree.argument(place, instance) {
            Some((arg, _)) => crate::deep(|| evaluate(facts, arg, tree[instance].caller, known)),
            None => known(tree.key(place, instance)?),
        },
        ExprKind::And | ExprKind::Or => {
            let (sides, decisive) = (args(), Some(Value::Bool(expr.kind == ExprKind::Or)));
            if sides.contains(&decisive) { decisive } else { sides[0].clone().and(sides[1].clone()) }
        }
        ExprKind::Op(op) => {
            let values = args().into_iter().collect::<Option<Vec<_>>>()?;
            Some(fold(tree.program, op, expr.args.iter().map(|arg| arg.ty).zip(values).collect(), expr.ty))
        }
        ExprKind::Data(op) => Some(fold_data(tree.program, op, args().into_iter().collect::<Option<_>>()?, expr.ty)),
        ExprKind::Myself
        | ExprKind::Query(..)
        | ExprKind::If
        | ExprKind::Match(_)
        | ExprKind::Current
        | ExprKind::Dt
        | ExprKind::Aborting
        | ExprKind::Now
        | ExprKind::Fallback
        | ExprKind::Require
        | ExprKind::Call(_)
        | ExprKind::Random
        | ExprKind::Log
        | ExprKind::Send(_)
        | ExprKind::SendToSquad(_)
        | ExprKind::Stop
        | ExprKind::Restart
        | ExprKind::Drive(..)
        | ExprKind::Spawn(_)
        | ExprKind::ForAgent(_)
        | ExprKind::Error => None,
    }
}
