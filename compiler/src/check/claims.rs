//! No `@claim` may stand on or inside a branch with another of the same key, also through calls.

use std::collections::BTreeMap;

use ramus_grammar::Span;

use crate::diagnostics::{Diagnostic, control};
use crate::hir::*;

/// Keys, each with a place where it is claimed.
type Claims = BTreeMap<KeyId, Span>;

#[derive(Clone, Default)]
struct Summary {
    inside: Claims,
    /// By position, what is claimed around the uses of each node that the tree is given.
    around: BTreeMap<usize, Claims>,
}

/// `order` has callees first.
pub(super) fn check(program: &Program, order: &[TreeId], found: &mut Vec<Diagnostic>) {
    let mut summaries = vec![Summary::default(); program.trees.len()];
    for &id in order {
        let mut walk = Walk { program, summaries: &summaries, own: Summary::default(), held: Vec::new(), found };
        walk.node(&program[id].top);
        summaries[id.0 as usize] = walk.own;
    }
}

struct Walk<'a> {
    program: &'a Program,
    summaries: &'a [Summary],
    own: Summary,
    /// The claims around the current node.
    held: Vec<(KeyId, Span)>,
    found: &'a mut Vec<Diagnostic>,
}

impl Walk<'_> {
    fn claim(&mut self, key: KeyId, span: Span) {
        let outer = self.held.iter().find(|(held, _)| *held == key);
        self.found.extend(outer.map(|&(_, outer)| control::claimed_twice(span, &self.program[key].decl.name, outer)));
        self.own.inside.insert(key, span);
    }

    fn node(&mut self, node: &Node) {
        let before = self.held.len();
        for decorator in &node.decorators {
            if let DecoratorKind::Claim(Expr { kind: ExprKind::Out(Place::Key(key)), .. }) = decorator.kind {
                self.claim(key, decorator.head.span);
                self.held.push((key, decorator.head.span));
            }
        }
        let callee = if let NodeKind::Call(id, _) = node.kind { Some(&self.summaries[id.0 as usize]) } else { None };
        callee.iter().flat_map(|callee| callee.inside.keys()).for_each(|&key| self.claim(key, node.head.span));
        if let NodeKind::Passed(position) = node.kind {
            self.own.around.entry(position).or_default().extend(self.held.iter().copied());
        }
        let outside = self.held.len();
        for (position, child) in node.children.iter().enumerate() {
            let around = callee.and_then(|callee| callee.around.get(&position));
            self.held.extend(around.into_iter().flatten().map(|(&key, &span)| (key, span)));
            crate::deep(|| self.node(child));
            self.held.truncate(outside);
        }
        self.held.truncate(before);
    }
}
