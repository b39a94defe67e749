//! Writing the mock of an `extern` that has none.

use std::rc::Rc;

use ramus_compiler::diagnostics::names::sample;
use ramus_compiler::hir::{CallableId, CallableKind, Symbol, Ty};
use ramus_grammar::Span;
use ramus_grammar::ast::ItemKind;

use super::proposal::{Proposal, above, below};
use crate::lsp::script::Script;
use crate::lsp::workspace::Workspace;

/// For the `extern` that is declared or named at `span`.
pub fn propose(workspace: &Workspace, script: &Rc<Script>, span: Span) -> Option<Proposal> {
    let program = &script.program;
    let named = script.reference_at(span.start).map(|reference| reference.symbol);
    let is_meant =
        |&id: &CallableId| named == Some(Symbol::Callable(id)) || program[id].decl.whole.contains(span.before());
    let id = CallableId::all(program)
        .filter(|&id| program[id].body.is_none() && program[id].mock.is_none())
        .find(is_meant)?;
    let name = &program[id].decl.name;
    let mocked =
        |(other, symbol): &(Rc<Script>, _)| matches!(*symbol, Symbol::Callable(id) if other.program[id].mock.is_some());
    if workspace.sharing(script, Symbol::Callable(id), name).iter().any(mocked) {
        return None;
    }
    let mock = match (program[id].kind, program[id].result) {
        (CallableKind::Task, _) => format!("mock task {name} {{\n    on start {{ return success }}\n}}"),
        (CallableKind::Service, _) => format!("mock service {name} {{\n    on tick {{ log(\"{name}\") }}\n}}"),
        (CallableKind::Function, Ty::Nothing) => format!("mock fn {name} {{ log(\"{name}\") }}"),
        (CallableKind::Function, result @ Ty::Value(_)) => {
            format!("mock fn {name} {{ return {} }}", sample(program, result))
        }
        (CallableKind::Function, Ty::Result | Ty::None | Ty::Error) => return None,
    };
    let items = &script.main().syntax.items;
    let edit = match items.iter().find(|item| matches!(item.kind, ItemKind::Test(_))) {
        Some(test) => script.edit(above(script, test.span), &format!("{mock}\n\n")),
        None => script.edit(below(script, items.last()?.span), &format!("\n\n{mock}")),
    };
    Some((format!("Write a mock for `{name}`"), vec![edit]))
}
