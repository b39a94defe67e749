//! The keys that services write, and in which of their hooks.

use ramus_grammar::Span;
use rustc_hash::FxHashMap;

use crate::hir::{Body, Expr, ExprKind, HookKind, Place, StatementKind, walk};
use crate::lints::facts::Facts;
use crate::plan::tree::{KeyIndex, NodeId, Service};

/// An `out` argument of a service.
pub struct Feed<'a> {
    pub service: &'a Service<'a>,
    pub key: KeyIndex,
    pub span: Span,
    /// Whether its ticks alone give the key a value, and one that owes nothing to the old. An extern's are taken to.
    pub senses: bool,
    body: Option<&'a Body>,
    pub param: Place,
}

pub struct Feeds<'a> {
    pub all: Vec<Feed<'a>>,
    by_place: FxHashMap<(NodeId, KeyIndex), Vec<usize>>,
}

impl<'a> Feeds<'a> {
    pub fn new(facts: &'a Facts<'a>) -> Self {
        let (tree, mut feeds) = (&facts.tree, Self { all: Vec::new(), by_place: FxHashMap::default() });
        for service in &tree.services {
            let callable = &tree.program[service.source.callable];
            for (&param, arg) in callable.params.iter().zip(&service.source.args) {
                let ExprKind::Out(place) = arg.kind else { continue };
                let Some(key) = tree.key(place, tree[service.node].instance) else { continue };
                let (body, param) = (callable.body.as_ref(), Place::Local(param));
                let mut feed = Feed { service, key, span: arg.span, senses: true, body, param };
                let values = feed.assigned(HookKind::Tick);
                let is_fresh = |value: &&Expr| !value.any(&|expr| expr.kind == ExprKind::Read(param));
                feed.senses = body.is_none()
                    || !values.is_empty() && values.iter().all(is_fresh) && feed.assigned(HookKind::Enter).is_empty();
                feeds.by_place.entry((service.node, key)).or_default().push(feeds.all.len());
                feeds.all.push(feed);
            }
        }
        feeds
    }

    pub fn on(&self, node: NodeId, key: KeyIndex) -> impl Iterator<Item = &Feed<'a>> {
        self.by_place.get(&(node, key)).into_iter().flatten().map(|&index| &self.all[index])
    }
}

impl<'a> Feed<'a> {
    /// The values that a hook may give the key.
    pub fn assigned(&self, hook: HookKind) -> Vec<&'a Expr> {
        let mut values = Vec::new();
        if let Some(block) = self.body.and_then(|body| body.hook(hook)) {
            walk::statements(block, &mut |statement| {
                if let StatementKind::Assign(place, value) = &statement.kind
                    && *place == self.param
                {
                    values.push(value);
                }
            });
        }
        values
    }
}
