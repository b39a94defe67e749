//! The nodes that a test or a claim means by a name, a label or an index.

use super::tree::{NodeId, Tree};
use crate::hir::{NodeKind, Origin, Target};
use crate::source::Files;

impl Tree<'_> {
    /// What a test calls a task or a call, without a label.
    pub fn name<'f>(&'f self, node: NodeId, files: &'f Files) -> Option<&'f str> {
        match self[node].source.kind {
            NodeKind::Task(id, _) => Some(&self.program[id].decl.name),
            NodeKind::Call(id, _) => Some(&self.program[id].decl.name),
            ref kind => (!kind.is_composite()).then(|| files.text(self[node].source.head.name)),
        }
    }

    pub fn targets(&self, target: &Target, files: &Files) -> Vec<NodeId> {
        let is_meant = |&node: &NodeId| match target {
            Target::Named(name) if *name == self.program[self.root].decl.name => node == NodeId(0),
            Target::Named(name) => self.name(node, files) == Some(name),
            Target::Runs(task, _) => matches!(self[node].source.kind, NodeKind::Task(id, _) if id == *task),
            Target::Label(label) => self[node].source.label.as_ref() == Some(label),
            Target::Index(index) => self.parts[self[node].part.0 as usize].0 == *index,
            Target::Message(_) | Target::Sent { .. } => false,
        };
        self.subtree(NodeId(0)).filter(|&node| self[node].source.origin != Origin::Steps).filter(is_meant).collect()
    }
}
