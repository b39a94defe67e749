//! A long task on an entity whose key is tested only before it starts.

use ramus_runtime::abi::status;
use ramus_runtime::value::{Base, Value};
use rustc_hash::FxHashSet;

use super::edits::add_option;
use super::survey::Survey;
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{Callable, ExprKind, HookKind, NodeKind, StatementKind, Ty, walk};
use crate::lints::aborts;
use crate::lints::evaluate::evaluate;
use crate::plan::tree::{Decorator, KeyIndex, NodeId};

pub static CODE: Code = Code {
    id: "H0104",
    title: "a task that outlasts its target",
    explanation: "A `@when` without `abort:` is tested only when a search reaches it, and a task's arguments are set \
        when it starts. So the task goes on with an entity after its key has been cleared or replaced. `abort: self` \
        ends it when the key is cleared, and `notify: value` also restarts it for another entity. `abort: none` says \
        that it is meant to finish.",
    wrong: "blackboard Guard { extern prey: entity? }\nextern task Chase(who: entity)\n\ntree Main uses Guard {\n    @when(prey != none)\n    Chase(prey)\n}",
    right: "blackboard Guard { extern prey: entity? }\nextern task Chase(who: entity)\n\ntree Main uses Guard {\n    @when(prey != none, abort: self, notify: value)\n    Chase(prey)\n}",
};

pub fn check(survey: &Survey, found: &mut Vec<Diagnostic>) {
    let tree = &survey.tree;
    let observed: FxHashSet<_> = tree.observers().flat_map(|id| &tree[id].uses.keys).collect();
    for task in survey.nodes() {
        let NodeKind::Task(id, args) = survey.kind(task) else { continue };
        let is_entity = |ty: Ty| ty.base() == Some(Base::Entity);
        for arg in args.iter().filter(|arg| is_entity(arg.ty) && !matches!(arg.kind, ExprKind::Out(_))) {
            let [key] = tree.uses(arg, tree[task].instance).keys[..] else { continue };
            let may_change = survey.is_written_from_outside(key)
                || tree.ancestors(Some(task)).any(|node| survey.feeds.on(node, key).next().is_some());
            if may_change
                && is_entity(tree.program.type_of(tree.keys[key as usize]))
                && !observed.contains(&key)
                && let Some(guard) = unwatched_guard(survey, task, key)
                && may_last(&tree.program[*id])
            {
                let (key, name) = (survey.key_name(key), &tree.program[*id].decl.name);
                // Watching the rest of a longer condition for new values would restart the task for no reason.
                let (options, what) = match guard.uses.keys.len() {
                    1 => ("abort: self, notify: value", "to stop or restart the task"),
                    _ => ("abort: self", "to stop the task when it is cleared"),
                };
                let hint = CODE
                    .at(guard.source.head.span, format!("`{name}` will go on after `{key}` is cleared or replaced"))
                    .label("this is tested only on the way in")
                    .related(arg.span, "this is read once, as the task starts")
                    .help(format!("add `{options}` {what}, or `abort: none` if it should finish"));
                found.push(add_option(hint, guard.source.head, options));
            }
        }
    }
}

/// The `@when` that keeps a task from starting while a key is `none`, if it names no abort mode and could have `self`.
fn unwatched_guard<'a>(survey: &'a Survey, task: NodeId, key: KeyIndex) -> Option<&'a Decorator<'a>> {
    let tree = &survey.tree;
    let guard = aborts::exposed(survey, task).flat_map(|node| survey.attached(node)).find(|guard| {
        let known = |other| (other == key).then_some(Value::None);
        let value = |condition| evaluate(survey, condition, tree[guard.node].instance, &known);
        guard.uses.keys.contains(&key) && guard.source.condition().and_then(value) == Some(Value::Bool(false))
    })?;
    let parent = tree.ancestors(tree[guard.node].parent).map(|node| survey.kind(node)).find(|kind| !kind.is_call());
    let may_observe = !matches!(parent, Some(NodeKind::SimpleParallel { .. })) && !guard.uses.polled;
    let aborts_itself = guard.uses.keys.iter().any(|&key| survey.task_writes(key, guard.node).0 > 0);
    (guard.source.abort_span == guard.source.head.span && may_observe && !aborts_itself).then_some(guard)
}

/// Whether a task may go on after its start. An extern is taken to be like its mock.
fn may_last(task: &Callable) -> bool {
    task.body.as_ref().or(task.mock.as_ref()).is_none_or(|body| {
        let mut runs = body.is_latent();
        if let Some(block) = body.hook(HookKind::Start) {
            walk::statements(block, &mut |statement| {
                runs |= matches!(&statement.kind, StatementKind::Return(Some(value)) if value.is(status::RUNNING));
            });
        }
        runs
    })
}
