//! What code costs toward the limit on operations. A loop counts once for each element that it may meet.

use crate::hir::*;

/// The bytes of a struct or a list that count as one operation when it is made, copied or compared.
pub(super) const BYTES: u64 = 64;

/// Is told of each expression, of how often it may run, and of the bytes that it makes or moves.
pub(super) type Visit<'v> = &'v mut dyn FnMut(&Expr, u64, u64);

fn capacity(program: &Program, list: &Expr) -> u64 {
    program.list(list.ty).map_or(1, |list| list.capacity.into())
}

pub(super) fn of_expr(program: &Program, expr: &Expr, times: u64, visit: Visit) {
    walk(program, expr, (times, false), visit);
}

/// `in_place` says that only a part of the value is looked at.
fn walk(program: &Program, expr: &Expr, (times, in_place): (u64, bool), visit: Visit) {
    let is_made =
        matches!(expr.kind, ExprKind::Const(_) | ExprKind::Call(_) | ExprKind::Data(DataOp::Struct | DataOp::List));
    let bytes = if expr.ty.is_aggregate() && (is_made || !in_place) { expr.ty.stored().size() } else { 0 };
    visit(expr, times, bytes.into());
    for (position, arg) in expr.args.iter().enumerate() {
        let manner = match expr.kind {
            ExprKind::Query(..) if position > 0 => (times.saturating_mul(capacity(program, &expr.args[0])), false),
            ExprKind::Query(..) | ExprKind::Data(DataOp::Field(_) | DataOp::Index | DataOp::Len) => (times, true),
            ExprKind::Op(Op::Wrap | Op::Unwrap | Op::IsSet | Op::Enlarge) | ExprKind::Require => (times, true),
            _ => (times, false),
        };
        crate::deep(|| walk(program, arg, manner, visit));
    }
}

pub(super) fn of_block(program: &Program, block: &Block, times: u64, visit: Visit) {
    for statement in block {
        statement.expressions(&mut |expr| of_expr(program, expr, times, visit));
        let runs = if let StatementKind::For(each) = &statement.kind {
            times.saturating_mul(capacity(program, &each.list))
        } else {
            times
        };
        for inner in statement.blocks() {
            // Going round a loop costs something, even with nothing in it.
            (runs > times).then(|| visit(&Expr::error(statement.span), runs, 0));
            crate::deep(|| of_block(program, inner, runs, visit));
        }
    }
}

pub(super) fn of_body(program: &Program, body: &Body, visit: Visit) {
    body.variables.iter().for_each(|(_, value)| of_expr(program, value, 1, visit));
    body.hooks.iter().for_each(|hook| of_block(program, &hook.block, 1, visit));
}
