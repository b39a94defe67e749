//! Execution indices, as Unreal gives them.

use super::{NodeId, Part, PartId, Tree};
use crate::hir::{DecoratorKind, Origin};

/// Hands out the execution indices of one called tree.
struct Counter {
    prefix: String,
    next: u32,
}

impl Tree<'_> {
    pub(super) fn index_all(&mut self, top: NodeId) {
        self.index_decorators(top, &mut None);
        self.index(top, true, &mut Some(Counter { prefix: String::new(), next: 0 }));
    }

    /// Unreal's `InitializeNodeHelper`. The decorators of a top node are numbered by whatever calls it.
    fn index(&mut self, id: NodeId, is_top: bool, counter: &mut Option<Counter>) {
        let (kind, children) = (&self[id].source.kind, self[id].children.clone());
        if !is_top {
            self.index_decorators(id, counter);
        }
        if let Some(&callee) = children.first().filter(|_| kind.is_call()) {
            self.index_decorators(callee, counter);
        }
        if kind.is_composite() {
            let part = match self[id].parent.filter(|_| self[id].source.origin == Origin::Steps) {
                Some(sequence) => self[sequence].part,
                None => self.take_index(Part::Node(id), counter),
            };
            self.nodes[id.0 as usize].part = part;
            self.margin(id).into_iter().for_each(|margin| self.decorators[margin.0 as usize].part = part);
        }
        for service in self.services_of(id) {
            self.services[service.0 as usize].part = self.take_index(Part::Service(service), counter);
        }
        if kind.is_composite() {
            return crate::deep(|| children.into_iter().for_each(|child| self.index(child, false, counter)));
        }
        self.nodes[id.0 as usize].part = self.take_index(Part::Node(id), counter);
        if let [callee] = children[..] {
            let prefix = format!("{}/", self.parts[self.parts.len() - 1].0);
            crate::deep(|| self.index(callee, true, &mut Some(Counter { prefix, next: 0 })));
        }
    }

    fn index_decorators(&mut self, id: NodeId, counter: &mut Option<Counter>) {
        for decorator in self.decorators_of(id) {
            self.decorators[decorator.0 as usize].part = match &self[decorator].source.kind {
                DecoratorKind::Margin { .. } => continue,
                kind if kind.is_for_parent() => self.take_index(Part::Decorator(decorator), &mut None),
                _ => self.take_index(Part::Decorator(decorator), counter),
            };
        }
    }

    fn take_index(&mut self, part: Part, counter: &mut Option<Counter>) -> PartId {
        let index =
            counter.as_mut().map(|Counter { prefix, next }| format!("{prefix}{}", std::mem::replace(next, *next + 1)));
        self.parts.push((index.unwrap_or_default(), part));
        PartId(self.parts.len() as u32 - 1)
    }
}
