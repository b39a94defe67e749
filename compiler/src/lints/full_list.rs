//! A `push` on a variable whose first value leaves it no room.

use ramus_runtime::value::Value;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostics::{Code, Diagnostic};
use crate::hir::*;

pub static CODE: Code = Code {
    id: "W0213",
    title: "a `push` on a list that is always full",
    explanation: "A list never grows past its capacity. A variable without a written type has the capacity of its \
        first value, so `[a]` holds one element and no more. If nothing takes an element out, each `push` is lost.",
    wrong: "fn pair(a: int, b: int) -> list<int, 4> {\n    let both = [a]\n    both.push(b)\n    return both\n}",
    right: "fn pair(a: int, b: int) -> list<int, 4> {\n    let both: list<int, 4> = [a]\n    both.push(b)\n    return both\n}",
};

pub fn check(program: &Program, found: &mut Vec<Diagnostic>) {
    let tree_variables = LocalId::all(program).filter(|&id| program[id].kind == LocalKind::TreeVar);
    let mut variables: Vec<_> = tree_variables.filter_map(|id| Some((id, program[id].default.as_ref()?))).collect();
    let (mut blocks, mut pushes, mut may_shrink) = (Vec::new(), FxHashMap::default(), FxHashSet::default());
    for body in program.callables.iter().flat_map(|callable| callable.body.iter().chain(&callable.mock)) {
        variables.extend(body.variables.iter().map(|(id, value)| (*id, value)));
        blocks.extend(body.hooks.iter().map(|hook| &hook.block));
    }
    for tree in &program.trees {
        tree.top.walk(&mut |node| {
            node.expressions(&mut |expr| {
                if let ExprKind::Out(place) = expr.kind {
                    may_shrink.insert(place);
                }
            });
            if let NodeKind::Do(block) = &node.kind {
                blocks.push(block);
            }
        });
    }
    for block in blocks {
        walk::statements(block, &mut |statement| {
            if let StatementKind::Let(id, value) = &statement.kind {
                variables.push((*id, value));
            } else if let StatementKind::Change(change) = &statement.kind
                && change.steps.is_empty()
                && matches!(change.edit, Edit::Push(_))
            {
                pushes.entry(change.root).or_insert(change.span);
            } else {
                may_shrink.extend(statement.kind.written());
            }
        });
    }
    for (id, value) in variables {
        let (Local { decl: Decl { name, .. }, ty, .. }, place) = (&program[id], Place::Local(id));
        if let Some(&push) = pushes.get(&place).filter(|_| !may_shrink.contains(&place))
            && let Some(length) = length(value)
            && program.list(*ty).is_some_and(|list| list.capacity as usize == length)
        {
            found.push(
                CODE.at(push, format!("`{name}` is always full, so this `push` changes nothing"))
                    .related(value.span, format!("this fills its capacity of {length}"))
                    .help(format!("declare it with more room: `{name}: list<…, N>`")),
            );
        }
    }
}

/// Of a list that is written out, or constant.
fn length(list: &Expr) -> Option<usize> {
    if let Some(Value::List(elements)) = list.constant() {
        return Some(elements.len());
    }
    (list.kind == ExprKind::Data(DataOp::List)).then_some(list.args.len())
}
