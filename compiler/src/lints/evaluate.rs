//! The value of an expression, if the keys that are known settle it.

use ramus_runtime::value::Bits;

use super::facts::Facts;
use crate::hir::{Expr, ExprKind};
use crate::operations::fold;
use crate::plan::tree::{InstanceId, KeyIndex};

pub fn evaluate(
    facts: &Facts,
    expr: &Expr,
    instance: InstanceId,
    known: &impl Fn(KeyIndex) -> Option<Bits>,
) -> Option<Bits> {
    let tree = &facts.tree;
    let args = || expr.args.iter().map(|arg| crate::deep(|| evaluate(facts, arg, instance, known))).collect::<Vec<_>>();
    match expr.kind {
        ExprKind::Const(bits) => Some(bits),
        ExprKind::Read(place) | ExprKind::Out(place) => match tree.argument(place, instance) {
            Some((arg, _)) => crate::deep(|| evaluate(facts, arg, tree[instance].caller, known)),
            None => known(tree.key(place, instance)?),
        },
        ExprKind::And | ExprKind::Or => {
            let (sides, decisive) = (args(), Some([u64::from(expr.kind == ExprKind::Or), 0, 0, 0]));
            if sides.contains(&decisive) { decisive } else { sides[0].and(sides[1]) }
        }
        ExprKind::Op(op) => {
            let values = args().into_iter().collect::<Option<Vec<_>>>()?;
            Some(fold(op, expr.args.iter().map(|arg| arg.ty.stored()).zip(values)))
        }
        ExprKind::Myself
        | ExprKind::Dt
        | ExprKind::Aborting
        | ExprKind::Now
        | ExprKind::Fallback
        | ExprKind::Require
        | ExprKind::Call(_)
        | ExprKind::Random
        | ExprKind::Log
        | ExprKind::Drive(..)
        | ExprKind::Error => None,
    }
}
