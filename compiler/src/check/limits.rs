//! Recursion, and the size that each tree and function would have once its calls are expanded.
//! Sizes are counted, never built, so a script that doubles at each level costs no more than its text.

use ramus_grammar::{MAX_NESTING, errors};

use super::cost;
use super::graph::{self, Edges};
use super::size::{Counter, MAX_OPERATIONS, OPERATIONS};
use crate::diagnostics::{Diagnostic, names, shape};
use crate::hir::*;

/// Of all the structs and lists that a program's code makes or copies, each of which may need a temporary.
const MAX_BYTES_IN_CODE: u64 = 64 << 20;

/// Reports what is past a limit, and finds out which functions are polled. Returns the trees, callees first.
/// Those that recurse or are too large lose their nodes, so that later passes can follow calls freely.
pub(super) fn check(program: &mut Program, found: &mut Vec<Diagnostic>) -> Vec<TreeId> {
    let costs = functions(program, found);
    let mut edges: Edges = vec![Vec::new(); program.trees.len()];
    for (calls, tree) in edges.iter_mut().zip(&program.trees) {
        tree.top.walk(&mut |node| {
            if let NodeKind::Call(callee, _) = node.kind {
                calls.push((callee.0 as usize, node.head.name));
            }
        });
    }
    let order = graph::order(&edges);
    report_cycles(&order, |index| &program.trees[index].decl, found);
    derive(program);
    let mut counter = Counter::new(program, &costs);
    for &key in &program.derived {
        found.extend(counter.derived(key).map(|limit| past_limit(&program[key].decl, limit)));
    }
    for &index in &order.sorted {
        found.extend(counter.tree(TreeId(index as u32)).map(|limit| past_limit(&program.trees[index].decl, limit)));
    }
    for test in &program.tests {
        found.extend(counter.test(test).map(|limit| shape::past_limit(test.decl.span, &test.decl.name, limit)));
    }
    if found.is_empty() {
        temporaries(program, found);
    }
    let unsound: Vec<bool> = counter.trees.iter().map(Option::is_none).collect();
    program
        .trees
        .iter_mut()
        .zip(unsound)
        .filter(|(_, unsound)| *unsound)
        .for_each(|(tree, _)| tree.top = Node::default());
    order.sorted.into_iter().map(|index| TreeId(index as u32)).collect()
}

fn past_limit(decl: &Decl, limit: &str) -> Diagnostic {
    let error = shape::past_limit(decl.span, &decl.name, limit);
    error.help("this counts every call of a tree or function anew, and every list at its capacity")
}

/// Finds out which derived keys are polled.
fn derive(program: &mut Program) {
    for key in program.derived.clone() {
        let polled = program[key].derived.as_ref().is_some_and(|derived| derived.value.is_polled(program));
        program[key].derived.iter_mut().for_each(|derived| derived.polled = polled);
    }
}

fn temporaries(program: &Program, found: &mut Vec<Diagnostic>) {
    let mut total = 0;
    let visit = &mut |expr: &Expr, _, bytes| {
        if total <= MAX_BYTES_IN_CODE && total + bytes > MAX_BYTES_IN_CODE {
            found.push(shape::past_limit(
                expr.span,
                &program.spell(expr.ty),
                "64 MiB for all structs and lists in a program's code",
            ));
        }
        total += bytes;
    };
    let bodies = program.callables.iter().flat_map(|callable| callable.body.iter().chain(&callable.mock));
    let mocks = program.tests.iter().flat_map(|test| &test.mocks).map(|(_, body)| body);
    bodies.chain(mocks).for_each(|body| cost::of_body(program, body, visit));
    program.tests.iter().for_each(|test| cost::of_block(program, &test.block, 1, visit));
}

fn report_cycles<'a>(order: &graph::Order, decl: impl Fn(usize) -> &'a Decl, found: &mut Vec<Diagnostic>) {
    for (span, cycle) in &order.cycles {
        let cycle: Vec<&str> = cycle.iter().map(|&index| &*decl(index).name).collect();
        found.push(names::cycle(*span, &cycle, "calls"));
    }
}

/// The operations in each callable, or 0 after an error. A mock counts as a body, since it takes the place of one.
fn functions(program: &mut Program, found: &mut Vec<Diagnostic>) -> Vec<u64> {
    let mut edges: Edges = vec![Vec::new(); program.callables.len()];
    let mut costs = vec![0u64; edges.len()];
    // Beside each edge, how often that call may run.
    let mut runs = vec![Vec::new(); edges.len()];
    for (index, callable) in program.callables.iter().enumerate() {
        for body in callable.body.iter().chain(&callable.mock) {
            cost::of_body(program, body, &mut |expr, times, bytes| {
                costs[index] = costs[index].saturating_add(times.saturating_mul(1 + bytes / cost::BYTES));
                if let ExprKind::Call(callee) = expr.kind {
                    edges[index].push((callee.0 as usize, expr.span));
                    runs[index].push(times);
                }
            });
        }
    }
    let order = graph::order(&edges);
    report_cycles(&order, |index| &program.callables[index].decl, found);
    let depths = graph::depths(&edges, &order);
    let mut sound = vec![false; edges.len()];
    for &index in &order.sorted {
        let callable = &program.callables[index];
        let mut polled = callable.body.is_none();
        callable.body.iter().for_each(|body| body.expressions(&mut |expr| polled |= expr.is_polled(program)));
        let calls =
            edges[index].iter().zip(&runs[index]).map(|(&(callee, _), &times)| costs[callee].saturating_mul(times));
        costs[index] = calls.fold(costs[index], u64::saturating_add);
        if edges[index].iter().all(|&(callee, _)| sound[callee]) {
            let Decl { name, span, .. } = &callable.decl;
            let error = match depths[index] {
                Some(depth) if depth > MAX_NESTING => Some(errors::chain_too_long(*span, "calls")),
                _ => (costs[index] > MAX_OPERATIONS).then(|| shape::past_limit(*span, name, OPERATIONS)),
            };
            sound[index] = error.is_none();
            found.extend(error);
        }
        costs[index] *= u64::from(sound[index]);
        program.callables[index].polled = polled;
    }
    if found.is_empty() {
        program.tests.iter().for_each(|test| mock_cycles(program, test, &edges, found));
    }
    costs
}

/// A test's own mocks can close a cycle that the file does not have.
fn mock_cycles(program: &Program, test: &Test, edges: &Edges, found: &mut Vec<Diagnostic>) {
    let calls = |body| Calls::new(program).of_body(body).into_iter().map(|(callee, span)| (callee.0 as usize, span));
    let replaced: Vec<(_, Vec<_>)> =
        test.mocks.iter().map(|(id, body)| (id.0 as usize, calls(body).collect())).collect();
    if replaced.iter().any(|(_, calls)| !calls.is_empty()) {
        let mut edges = edges.clone();
        replaced.into_iter().for_each(|(index, calls)| edges[index] = calls);
        report_cycles(&graph::order(&edges), |index| &program.callables[index].decl, found);
    }
}
