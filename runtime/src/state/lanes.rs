//! Where an agent's lanes stand.

use super::Read;
use crate::abi::status;
use crate::place::Width;
use crate::schema::{Lane, LaneNode, Schema};

impl Lane {
    #[inline]
    pub(crate) fn node_at(&self, state: impl Read, offset: u32) -> Option<&LaneNode> {
        self.nodes.get((state.load(offset, self.width()) as usize).wrapping_sub(1))
    }

    #[inline]
    pub(crate) fn is_live(&self, state: impl Read) -> bool {
        state.load(self.status, Width::U8) as i32 & status::LIVE != 0
    }
}

impl Schema {
    /// The first lane with a leaf, in order, for which `found` gives something.
    #[inline(always)]
    pub(crate) fn find_leaf<'a, T>(
        &'a self,
        state: impl Read,
        lane: u32,
        found: &mut impl FnMut(&'a Lane, &'a LaneNode) -> Option<T>,
    ) -> Option<T> {
        let lane = &self.lanes[lane as usize];
        let leaf = lane.node_at(state, lane.leaf)?;
        found(lane, leaf).or_else(|| self.find_inside(state, leaf, found))
    }

    #[inline(never)]
    fn find_inside<'a, T>(
        &'a self,
        state: impl Read,
        leaf: &LaneNode,
        found: &mut impl FnMut(&'a Lane, &'a LaneNode) -> Option<T>,
    ) -> Option<T> {
        leaf.lanes.clone().find_map(|inner| self.find_leaf(state, inner, found))
    }
}
