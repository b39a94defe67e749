//! Where an expanded tree writes its keys, and which of their fields.

use std::ops::Range;

use ramus_grammar::Span;

use crate::hir::*;
use crate::plan::tree::{KeyIndex, NodeId, Tree};

pub struct Write {
    pub key: KeyIndex,
    pub node: NodeId,
    pub span: Span,
    /// `None` for a task; for a service, whether it is a top service.
    pub service: Option<bool>,
    /// The bytes of the key that it may change. Never empty.
    parts: Vec<Range<u32>>,
}

const WHOLE: Range<u32> = 0..u32::MAX;

impl Write {
    /// Whether it may change one of these parts of a struct. Any other key has no parts, and changes as a whole.
    pub fn touches(&self, read: impl Iterator<Item = Range<u32>>) -> bool {
        let mut read = read.peekable();
        read.peek().is_none()
            || read.any(|read| self.parts.iter().any(|part| part.start < read.end && read.start < part.end))
    }
}

/// In the order of their nodes.
pub fn of(tree: &Tree) -> Vec<Write> {
    let mut writes = Vec::new();
    (0..tree.nodes.len() as u32).for_each(|node| of_node(tree, NodeId(node), &mut writes));
    writes
}

fn of_node(tree: &Tree, node: NodeId, writes: &mut Vec<Write>) {
    let program = tree.program;
    let mut note = |place, parts: Vec<_>, span, service| {
        let key = tree.key(place, tree[node].instance).filter(|_| !parts.is_empty());
        writes.extend(key.map(|key| Write { key, node, span, service, parts }));
    };
    let mut through_arguments = |id: CallableId, args: &[Expr], service| {
        for (&param, arg) in program[id].params.iter().zip(args) {
            if let ExprKind::Out(place) = arg.kind {
                note(place, through(program, &program[id], param), arg.span, service);
            }
        }
    };
    tree.services_of(node)
        .map(|id| &tree[id])
        .for_each(|service| through_arguments(service.source.callable, &service.source.args, Some(service.top)));
    match &tree[node].source.kind {
        NodeKind::Task(id, args) => through_arguments(*id, args, None),
        NodeKind::Do(block) => walk::statements(block, &mut |statement| {
            if let Some(place) = statement.kind.written() {
                note(place, vec![part(program, &statement.kind)], statement.span, None);
            }
        }),
        NodeKind::WaitFor(pattern) => {
            outs(pattern.args.iter()).for_each(|(place, span)| note(place, vec![WHOLE], span, None))
        }
        // The `out` parameters of a called tree are written by its own nodes.
        NodeKind::Call(..)
        | NodeKind::RandomSequence
        | NodeKind::RandomSelector
        | NodeKind::UtilitySelector
        | NodeKind::Uninterruptible(_)
        | NodeKind::Race
        | NodeKind::Finally
        | NodeKind::Passed(_)
        | NodeKind::Sequence { .. }
        | NodeKind::Selector { .. }
        | NodeKind::SimpleParallel { .. }
        | NodeKind::Parallel { .. }
        | NodeKind::Wait(_)
        | NodeKind::Succeed
        | NodeKind::Fail
        | NodeKind::Idle
        | NodeKind::Check(_)
        | NodeKind::Error => {}
    }
    for decorator in &tree[node].source.decorators {
        outs(decorator.expressions()).for_each(|(place, span)| note(place, vec![WHOLE], span, None));
    }
    tree[node]
        .source
        .element()
        .inspect(|&element| note(Place::Local(element), vec![WHOLE], program[element].decl.span, None));
}

/// The keys that take a message's arguments, or count a claim's tokens.
fn outs<'a>(args: impl Iterator<Item = &'a Expr>) -> impl Iterator<Item = (Place, Span)> {
    args.filter_map(|arg| if let ExprKind::Out(place) = arg.kind { Some((place, arg.span)) } else { None })
}

/// What a task or a service writes of an `out` parameter.
fn through(program: &Program, callable: &Callable, param: LocalId) -> Vec<Range<u32>> {
    let Some(body) = &callable.body else { return vec![WHOLE] };
    let mut parts = Vec::new();
    for hook in &body.hooks {
        walk::statements(&hook.block, &mut |statement| {
            if statement.kind.written() == Some(Place::Local(param)) {
                parts.push(part(program, &statement.kind));
            }
        });
    }
    parts.sort_unstable_by_key(|part| (part.start, part.end));
    parts.dedup();
    parts
}

/// The bytes that a statement writes. A list counts as a whole.
fn part(program: &Program, kind: &StatementKind) -> Range<u32> {
    let StatementKind::Change(change) = kind else { return WHOLE };
    let (mut start, mut ty) = (0, program.type_of(change.root));
    for step in &change.steps {
        match (step, program.structure(ty)) {
            (Step::Unwrap, _) => (start, ty) = (start + 1, ty.inner()),
            (&Step::Field(index), Some(id)) => {
                let field = &program.codec.types.structs[id.0 as usize].fields[index as usize];
                (start, ty) = (start + field.offset, Ty::Value(field.ty));
            }
            (Step::Field(_) | Step::Index(_), _) => break,
        }
    }
    start..start + ty.stored().size()
}
