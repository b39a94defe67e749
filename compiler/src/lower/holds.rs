//! `uninterruptible` (rules 11.1 to 11.3).
//!
//! One holds while its branch is active and its own flag is set. What it holds back keeps its reason to look, and the
//! agent sleeps until the hold ends. Nothing watches an `unless`, so the agent stays awake while something waits for one.

use ramus_runtime::ir::{BinOp, Operand};

use super::Emitter;
use super::paths::Way;
use super::routines::{LaneRoutine, Routine};
use crate::hir::NodeKind;
use crate::ir::builder::int;
use crate::plan::tree::{LaneId, NodeId};

/// What holds a lane.
#[derive(Clone, Copy)]
pub(super) struct Hold {
    /// The numbers of the nodes whose observers go on.
    pub free: [Operand; 2],
    /// The part of the holder, or -1.
    pub holder: Operand,
}

impl Emitter<'_, '_> {
    /// `None` if nothing can hold the lane.
    pub(super) fn hold(&self, lane: LaneId) -> Option<Hold> {
        let found =
            self.tree.top(lane).contents.holds.then(|| self.call(Routine::Lane(lane, LaneRoutine::Hold), &[]))?;
        Some(Hold { free: [found[0], found[1]], holder: found[2] })
    }

    /// Answers with the [`Hold`] of the innermost holder.
    pub(super) fn find_holder(&self, lane: LaneId) {
        let parallels = self.parallels(lane).filter(|&(_, node)| self.tree[node].contents.holds);
        self.switch(self.load(self.lane(lane).leaf), parallels, |node| {
            for Hold { holder, .. } in self.holds_inside(node) {
                self.if_(self.with(BinOp::Ne, holder, -1), || self.ret(&[int(1), int(0), holder]));
            }
        });
        let is_holder = |node: &NodeId| {
            matches!(self.tree[*node].source.kind, NodeKind::Uninterruptible(_))
                && self.layout.memories.contains_key(node)
        };
        let holders: Vec<NodeId> = self.tree.lane(lane).iter().copied().filter(is_holder).collect();
        self.along_path(&holders, self.load(self.lane(lane).position), Way::Up, &|node| {
            self.if_(self.load(self.layout.memories[&node]), || {
                let yields = self.tree[node]
                    .source
                    .args()
                    .first()
                    .map_or(int(0), |unless| self.scalar(unless, &self.scope_of(node)));
                let [first, last] = self.tree[node].numbers;
                self.unless(yields, || {
                    self.ret(&[first + 1, last, self.tree[node].part.0].map(|number| int(number as i32)))
                });
            });
        });
        self.ret(&[int(0), int(i32::MAX), int(-1)]);
    }

    fn holds_inside(&self, node: NodeId) -> impl Iterator<Item = Hold> {
        self.tree.lanes_of(node).filter(|&inner| self.tree.holds_beyond(inner)).filter_map(|inner| self.hold(inner))
    }

    /// 11.2: whether a parallel that would be decided has to wait.
    pub(super) fn is_held(&self, node: NodeId) -> Operand {
        if self.tree[node].contents.holds { self.call(Routine::IsHeld(node), &[])[0] } else { int(0) }
    }

    pub(super) fn find_if_held(&self, node: NodeId) {
        let held = self.any(self.holds_inside(node).map(|hold| self.with(BinOp::Ne, hold.holder, -1)));
        self.if_(held, || self.wait_for_hold(node));
        self.ret(&[held]);
    }

    /// Something waits for a holder that is this node or inside it.
    pub(super) fn wait_for_hold(&self, node: NodeId) {
        if self.tree[node].contents.yields {
            self.stay_busy();
        }
    }

    /// 11.3: a run of the node has its result.
    pub(super) fn release(&self, node: NodeId) {
        let (NodeKind::Uninterruptible(_), Some(&holding)) =
            (&self.tree[node].source.kind, self.layout.memories.get(&node))
        else {
            return;
        };
        self.if_(self.select(self.is_active(node), self.load(holding), int(0)), || {
            self.store(holding, int(0));
            let outer = |&lane: &LaneId| {
                Some(self.tree[self.tree.top(lane).parent.filter(|_| self.tree.holds_beyond(lane))?].lane)
            };
            let pauses =
                std::iter::successors(Some(self.tree[node].lane), outer).filter_map(|lane| self.lane(lane).pause);
            pauses.for_each(|[pausing, _]| self.store(pausing, int(1)));
            self.stay_busy();
        });
    }

    /// Whether the lane's search may only go up for the rest of this step.
    pub(super) fn is_pausing(&self, lane: LaneId) -> Operand {
        self.lane(lane).pause.map_or(int(0), |[pausing, _]| self.load(pausing))
    }
}
