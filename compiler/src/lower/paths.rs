//! Finding the nodes that contain a node, which is known only by its number.

use ramus_runtime::ir::{BinOp, Operand, Space, Width};

use super::Emitter;
use super::data::reference_to;
use crate::ir::builder::int;
use crate::plan::tree::NodeId;

/// Up to this many nodes, observers or services have code for each to find them. More are found by a loop around a switch,
/// whose arms native code can share.
pub const FEW: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    Down,
    Up,
}

impl Emitter<'_, '_> {
    /// Visits those of `nodes`, which are in order and in one lane, that contain `number`.
    pub(super) fn along_path(&self, nodes: &[NodeId], number: Operand, way: Way, visit: &dyn Fn(NodeId)) {
        if nodes.len() > FEW {
            return self.along_listed_path(nodes, number, way, visit);
        }
        let (mut branches, mut rest) = (Vec::new(), nodes);
        while let Some(&top) = rest.first() {
            let (branch, after) = rest.split_at(rest.partition_point(|&node| node <= self.tree[top].last));
            branches.push(branch);
            rest = after;
        }
        self.bisect(&branches, number, &|branch| branch[0], &|branch| {
            self.if_(self.contains(branch[0], number), || {
                (way == Way::Down).then(|| visit(branch[0]));
                self.along_path(&branch[1..], number, way, visit);
                (way == Way::Up).then(|| visit(branch[0]));
            });
        });
    }

    /// The same from a table. That has a word for each number, with the offset of its path. A path is its length and then
    /// its nodes from the top down, as indices into `nodes`.
    fn along_listed_path(&self, nodes: &[NodeId], number: Operand, way: Way, visit: &dyn Fn(NodeId)) {
        // The last number stands for any that is beyond the lane.
        let last = self.end_of(self.tree[nodes[0]].lane);
        let (mut words, mut path) = (vec![4 * (last + 1); last as usize + 1], Vec::new());
        words.push(0);
        for (index, &node) in (0..).zip(nodes) {
            let ([first, last], offset) = (self.tree[node].numbers, 4 * words.len() as u32);
            path.retain(|&above: &u32| node <= self.tree[nodes[above as usize]].last);
            path.push(index);
            words[first as usize..=last as usize].fill(offset);
            words.extend([path.len() as u32].iter().chain(&path));
        }
        let table =
            reference_to(Space::Scratch, self.constant_bytes(words.into_iter().flat_map(u32::to_le_bytes).collect()));
        let word = |at, index| self.load_at(self.binary(BinOp::Add, at, self.with(BinOp::Mul, index, 4)), Width::I32);
        let number = self.select(self.with(BinOp::Below, number, last), number, int(last as i32));
        let path = self.binary(BinOp::Add, table, word(table, number));
        let length = self.load_at(path, Width::I32);
        self.count(int(0), length, |step| {
            let step =
                if way == Way::Down { self.with(BinOp::Add, step, 1) } else { self.binary(BinOp::Sub, length, step) };
            self.switch(word(path, step), (0..).zip(nodes.iter().copied()), visit);
        });
    }

    /// Picks, from things that stand for branches side by side, the only one that can contain `number`.
    pub(super) fn bisect<T: Copy>(&self, things: &[T], number: Operand, node: &dyn Fn(T) -> NodeId, pick: &dyn Fn(T)) {
        match things.split_at(things.len() / 2) {
            ([], only) => only.iter().for_each(|&only| pick(only)),
            (left, right) => self.if_else(
                self.with(BinOp::Lt, number, self.number(node(right[0]))),
                || self.bisect(left, number, node, pick),
                || self.bisect(right, number, node, pick),
            ),
        }
    }
}
