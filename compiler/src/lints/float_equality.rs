//! `==` on floats.

use ramus_runtime::value::Base;

use crate::diagnostics::{Code, Diagnostic};
use crate::hir::*;

pub static CODE: Code = Code {
    id: "W0210",
    title: "`==` on floats",
    explanation: "Floats are rounded at every step, so a value that is worked out seldom lands on another exactly. Compare \
        with `<=` or `>=`, or within a margin. Tests are not reported.",
    wrong: "fn is_empty(fuel: float) -> bool {\n    return fuel == 0.0\n}",
    right: "fn is_empty(fuel: float) -> bool {\n    return fuel <= 0.0\n}",
};

fn is_rounded(base: Base) -> bool {
    match base {
        Base::Float => true,
        // A vector is mostly compared with a copy of itself, or with zero.
        Base::Vec3 | Base::Bool | Base::Int | Base::Duration | Base::Name | Base::Entity | Base::Enum(_) => false,
        Base::Struct(_) | Base::List(_) => false,
    }
}

pub fn check(program: &Program, found: &mut Vec<Diagnostic>) {
    let mut visit = |expr: &Expr| {
        expr.walk(&mut |expr| {
            if matches!(expr.kind, ExprKind::Op(Op::Eq | Op::Ne) | ExprKind::Data(DataOp::Contains))
                && expr.args[0].ty.base().is_some_and(is_rounded)
            {
                let warning = CODE.at(
                    expr.span,
                    format!("the least rounding error will make this {}", expr.kind == ExprKind::Op(Op::Ne)),
                );
                found.push(
                    warning.label("these are floats").help("compare with `<=` or `>=`, or write `abs(a - b) < 0.001`"),
                );
            }
        });
    };
    let callables = program.callables.iter().filter(|callable| callable.setup.is_none());
    callables.flat_map(|callable| &callable.body).for_each(|body| body.expressions(&mut visit));
    program.keys.iter().flat_map(|key| &key.derived).for_each(|derived| visit(&derived.value));
    program.trees.iter().for_each(|tree| tree.top.walk(&mut |node| node.expressions(&mut visit)));
}
