//! Describes a laid-out tree for the crowd.

use std::sync::Arc;

use ramus_grammar::Span;
use ramus_runtime::ir::Width;
use ramus_runtime::schema::{self, ExternKind, PartKind, Schema};
use ramus_runtime::value::Base;
use rustc_hash::FxHashSet;

use super::Plan;
use crate::hir::{Abort, CallableId, ExprKind, LocalKind, NodeKind, Origin, Program, Shape};
use crate::plan::tree::{Part, Tree};
use crate::source::{Files, shorten};

impl Plan<'_> {
    pub fn schema(&self, files: &Files) -> Schema {
        let Plan { tree, layout, usage, .. } = self;
        let program = tree.program;
        let push = |&(span, capacity): &(Span, u32)| {
            let (line, _) = files[span.file].position(span.start);
            schema::Push { list: files.one_line(span), capacity, line }
        };
        let parts = parts(tree, files);
        Schema {
            tree: program[tree.root].decl.name.clone(),
            fingerprint: self.fingerprint(files),
            sources: sources(&parts, files),
            parts,
            keys: layout.keys.clone(),
            types: program.codec.types.clone(),
            names: program.codec.names(),
            messages: program.messages.iter().map(|message| message.decl.name.clone()).collect(),
            payloads: program
                .messages
                .iter()
                .map(|message| message.payload.map(|id| program[id].ty.stored()))
                .collect(),
            externs: usage.externs.iter().map(|&(id, _)| signature(program, id)).collect(),
            hooks: usage.hooks.clone(),
            logs: usage.logs.clone(),
            pushes: usage.pushes.iter().map(push).collect(),
            lanes: (0..tree.lanes.len()).map(|index| self.lane(index)).collect(),
            fields: layout.fields.clone(),
            state: layout.state.clone(),
            shared: layout.shared.clone(),
            generator: layout.generator.map(|place| place.offset),
            alarm: layout.alarm,
            seen_epoch: layout.seen_epoch,
            writes_shared: self.writes_shared(),
            tokens: layout.tokens.iter().map(|(&key, &held)| (key, held)).collect(),
        }
    }

    pub(crate) fn writes_shared(&self) -> bool {
        self.usage.written.iter().any(|&key| self.layout.keys[key as usize].shared)
    }

    fn lane(&self, index: usize) -> schema::Lane {
        let fields = self.layout.lanes[index];
        let nodes = self.tree.lanes[index].iter().map(|&id| &self.tree[id]).map(|node| schema::LaneNode {
            part: node.part,
            lanes: node.lanes.clone(),
            is_extern: matches!(node.source.kind, NodeKind::Task(id, _) if self.body(id).is_none()),
        });
        let wide = fields.leaf.width != Width::U8;
        schema::Lane {
            request: fields.request,
            position: fields.position.offset,
            leaf: fields.leaf.offset,
            wide,
            status: fields.status.offset,
            nodes: nodes.collect(),
        }
    }
}

pub fn signature(program: &Program, id: CallableId) -> schema::Extern {
    let callable = &program[id];
    let params = callable.params.iter().map(|&param| &program[param]);
    schema::Extern {
        name: callable.decl.name.clone(),
        kind: [ExternKind::Task, ExternKind::Service, ExternKind::Function][callable.kind as usize],
        params: params
            .map(|param| schema::Param {
                name: param.decl.name.clone(),
                ty: param.ty.stored(),
                out: param.kind == LocalKind::Out,
            })
            .collect(),
        result: callable.result.base().map(|_| callable.result.stored()),
    }
}

/// A larger script was generated, and would outweigh the events of a recording.
const MAX_SOURCE: usize = 256 << 10;

fn sources(parts: &[schema::Part], files: &Files) -> Vec<(Arc<str>, Arc<str>)> {
    let names: FxHashSet<&str> = parts.iter().map(|part| &*part.file).collect();
    let kept = files.0.iter().filter(|file| names.contains(&*file.name) && file.text.len() <= MAX_SOURCE);
    kept.map(|file| (file.name.as_str().into(), file.text.as_str().into())).collect()
}

/// The nodes and attachments of a tree, in order of execution index.
pub fn parts(tree: &Tree, files: &Files) -> Vec<schema::Part> {
    let file_names: Vec<Arc<str>> = files.0.iter().map(|file| file.name.as_str().into()).collect();
    let describe = |(index, part): &(String, Part)| {
        let (kind, head, parent) = match *part {
            Part::Decorator(id) => (PartKind::Decorator, tree[id].source.head, Some(tree[id].node)),
            Part::Service(id) => (PartKind::Service, tree[id].source.head, Some(tree[id].node)),
            Part::Node(id) => {
                let kind = match tree[id].source.kind.shape() {
                    Shape::Series { .. } | Shape::Parallel(_) => PartKind::Composite,
                    Shape::Task => PartKind::Task,
                    Shape::Call | Shape::Error => PartKind::Call,
                };
                (kind, tree[id].source.head, tree[id].parent)
            }
        };
        let (line, column) = files[head.span.file].position(head.span.start);
        let mut described = schema::Part {
            index: index.clone(),
            kind,
            name: shorten(files.text(head.name)),
            args: files.one_line(head.args),
            subject: files.one_line(head.subject),
            label: None,
            parent: parent.map(|parent| tree[parent].part),
            observer: false,
            trigger: None,
            polled: false,
            reads: Vec::new(),
            needs: Vec::new(),
            shown: Vec::new(),
            file: file_names[head.span.file.0 as usize].clone(),
            line,
            column,
        };
        match *part {
            Part::Decorator(id) => {
                described.observer = tree[id].source.abort != Abort::None;
                described.trigger = tree[id].source.kind.trigger();
                (described.reads, described.polled) = (tree[id].uses.keys.clone(), tree[id].uses.polled);
                if let Some(arm) = parent.filter(|&node| tree[node].source.origin == Origin::Arm) {
                    let subject = tree[arm].parent.map(|choice| files.one_line(tree[choice].source.head.subject));
                    let cases = if described.subject == "else" { "anything else" } else { &described.subject };
                    described.subject = format!("{} is {cases}", subject.unwrap_or_default());
                    (described.name, described.args) = ("when".into(), format!("{}, abort: both", described.subject));
                }
            }
            Part::Service(id) => described.name = shorten(&tree.program[tree[id].source.callable].decl.name),
            Part::Node(id) => {
                described.label = tree[id].source.label.as_deref().map(shorten);
                if let Some(margin) = tree.margin(id).map(|margin| &tree[margin]) {
                    described.trigger = margin.source.kind.trigger();
                    (described.reads, described.polled) = (margin.uses.keys.clone(), margin.uses.polled);
                }
                if tree[id].source.origin == Origin::Arm {
                    described.name = format!("{} =>", described.subject);
                }
                for arg in tree[id].source.args() {
                    arg.walk(&mut |expr| {
                        described.needs.extend((expr.kind == ExprKind::Require).then(|| files.one_line(expr.span)))
                    });
                }
                match &tree[id].source.kind {
                    NodeKind::Task(callable, _) => {
                        described.name = shorten(&tree.program[*callable].decl.name);
                        let params = tree.program[*callable].params.iter().map(|&param| &tree.program[param]);
                        let given = params.filter(|param| param.kind != LocalKind::Out);
                        described.shown =
                            given.map(|param| (param.decl.name.as_str().into(), param.ty.stored())).collect();
                    }
                    NodeKind::Wait(args) if !(is_literal(files.text(args[0].span)) && args[1].is(0)) => {
                        described.shown = vec![("time".into(), Base::Duration.plain())];
                    }
                    NodeKind::Call(callee, _) => described.name = shorten(&tree.program[*callee].decl.name),
                    NodeKind::Do(block) => {
                        let statements = block.first().zip(block.last()).map(|(first, last)| first.span.to(last.span));
                        described.subject = statements.map(|span| files.one_line(span)).unwrap_or_default();
                    }
                    _ => {}
                }
            }
        }
        described
    };
    tree.parts.iter().map(describe).collect()
}

/// Whether an expression is one number with its unit.
fn is_literal(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit()) && text.chars().all(|c| c.is_alphanumeric() || "._".contains(c))
}
