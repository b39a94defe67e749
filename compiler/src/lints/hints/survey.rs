//! What several hints want to know: how far a search gets before a leaf starts, and where each key is written.

use std::ops::Deref;

use rustc_hash::FxHashMap;

use super::feeds::{Feed, Feeds};
use crate::lints::facts::Facts;
use crate::lints::kinds::{self, Order};
use crate::plan::tree::{Decorator, KeyIndex, NodeId};

pub struct Survey<'a> {
    facts: &'a Facts<'a>,
    pub feeds: Feeds<'a>,
    /// By node, whether a search that goes inside its parent may get to it before any of its siblings has run.
    leads: Vec<bool>,
    /// The nodes that write each key other than by a service, in order.
    writers: FxHashMap<KeyIndex, Vec<NodeId>>,
}

impl<'a> Deref for Survey<'a> {
    type Target = Facts<'a>;

    fn deref(&self) -> &Facts<'a> {
        self.facts
    }
}

impl<'a> Survey<'a> {
    pub fn new(facts: &'a Facts<'a>) -> Self {
        let tree = &facts.tree;
        let (mut leads, mut may_refuse) = (vec![false; tree.nodes.len()], vec![false; tree.nodes.len()]);
        for node in facts.nodes().rev() {
            let children = &tree[node].children;
            let refusing = children.iter().take_while(|child| may_refuse[child.0 as usize]).count();
            let (leading, refuses) = match facts.order(node) {
                Order::Steps | Order::Call => (1, refusing > 0),
                Order::Choices => (refusing + 1, refusing == children.len()),
                Order::Chosen => (children.len(), refusing == children.len()),
                Order::Cleanup => (1, false),
                Order::Lanes | Order::Childless => (children.len(), false),
            };
            children.iter().take(leading).for_each(|child| leads[child.0 as usize] = true);
            may_refuse[node.0 as usize] =
                facts.endings(node).fails && (refuses || facts.effects(node).any(|effect| effect.blocks));
        }
        let mut writers = FxHashMap::<_, Vec<_>>::default();
        for write in facts.writes.iter().filter(|write| write.service.is_none()) {
            writers.entry(write.key).or_default().push(write.node);
        }
        Self { facts, feeds: Feeds::new(facts), leads, writers }
    }

    /// The branches around a node that may begin with it, from the inside out.
    pub fn begun_by(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let above = |&node: &NodeId| self.tree[node].parent.filter(|_| self.leads[node.0 as usize]);
        std::iter::successors(above(&node), above)
    }

    /// A node, then each first step or called top node that a search must enter next.
    pub fn first_steps(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), |&node| {
            self.tree[node].children.first().copied().filter(|_| matches!(self.order(node), Order::Steps | Order::Call))
        })
    }

    /// The first decorator that can block one of these nodes and so fail the first. Each is inside the one before it.
    pub fn blocker(&self, path: impl Iterator<Item = NodeId>) -> Option<&Decorator<'a>> {
        path.take_while(|&node| !self.changes_result(node))
            .flat_map(|node| self.attached(node))
            .find(|decorator| kinds::of_decorator(&decorator.source.kind).blocks)
    }

    pub fn changes_result(&self, node: NodeId) -> bool {
        self.effects(node).any(|effect| effect.inverts || effect.forces.is_some())
    }

    pub fn attached(&self, node: NodeId) -> impl Iterator<Item = &Decorator<'a>> {
        self.tree.decorators_of(node).map(|id| &self.tree[id])
    }

    /// How many tasks write a key inside a branch, and how many outside it.
    pub fn task_writes(&self, key: KeyIndex, branch: NodeId) -> (usize, usize) {
        let all = self.writers.get(&key).map_or(&[][..], Vec::as_slice);
        let inside =
            all.partition_point(|&node| node <= self.tree[branch].last) - all.partition_point(|&node| node < branch);
        (inside, all.len() - inside)
    }

    /// Whether the game or another agent may write a key.
    pub fn is_written_from_outside(&self, key: KeyIndex) -> bool {
        self.key(key).is_some_and(|key| key.external || key.shared)
    }

    /// The one service that keeps a key fresh for a node, if `tick_on_search` would make it do so sooner.
    pub fn late_feed(&self, key: KeyIndex, node: NodeId) -> Option<&Feed<'a>> {
        let mut feeds = self.tree.ancestors(Some(node)).flat_map(|above| self.feeds.on(above, key));
        let feed = feeds.next().filter(|_| feeds.next().is_none())?;
        let (service, branch) = (feed.service, feed.service.node);
        let is_chosen = self.files.text(service.source.head.args).contains("tick_on_search");
        let is_alone = !self.is_written_from_outside(key) && self.task_writes(key, branch).1 == 0;
        (feed.senses && is_alone && !service.top && !is_chosen).then_some(feed)
    }
}
