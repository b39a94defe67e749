//! Visiting all the code that a tree can run.

use ramus_compiler::hir::{Body, CallableId, Expr, NodeKind, Statement, walk};
use ramus_compiler::plan::Plan;

pub fn bodies<'p>(plan: &Plan<'p>) -> impl Iterator<Item = (CallableId, &'p Body)> {
    plan.callables().iter().filter_map(|&id| Some((id, plan.body(id)?)))
}

/// Each statement, with the callable that it is in.
pub fn statements<'p>(plan: &Plan<'p>, visit: &mut impl FnMut(Option<CallableId>, &'p Statement)) {
    for node in &plan.tree.nodes {
        if let NodeKind::Do(block) = &node.source.kind {
            walk::statements(block, &mut |statement| visit(None, statement));
        }
    }
    for (id, body) in bodies(plan) {
        body.hooks.iter().for_each(|hook| walk::statements(&hook.block, &mut |statement| visit(Some(id), statement)));
    }
}

/// Each expression, after any that it stands in.
pub fn expressions<'p>(plan: &Plan<'p>, visit: &mut impl FnMut(&'p Expr)) {
    let (program, visit) = (plan.tree.program, &mut |expr: &'p Expr| expr.walk(visit));
    plan.tree.nodes.iter().for_each(|node| node.source.expressions(visit));
    bodies(plan).for_each(|(_, body)| body.expressions(visit));
    let derived = program.lineage(program[plan.tree.root].board).flat_map(|board| &program[board].derived);
    derived.flat_map(|&key| &program[key].derived).for_each(|derived| visit(&derived.value));
    if let Some(test) = plan.mocks.test() {
        test.args.iter().for_each(&mut *visit);
        walk::expressions(&test.block, visit);
    }
}
