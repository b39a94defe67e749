//! A lane's step (rules 2): notice, interrupt, search, and start what was found.

use ramus_runtime::abi::{Signal, busy, header, status};
use ramus_runtime::ir::{BinOp, Operand, Ty};

use super::Emitter;
use super::routines::LaneRoutine;
use super::tick::ROOT;
use crate::hir::Abort;
use crate::ir::builder::int;
use crate::plan::tree::{LaneId, NodeId};

impl Emitter<'_, '_> {
    /// Puts a lane before its top branch.
    pub(super) fn begin(&self, lane: LaneId) {
        let fields = self.lane(lane);
        [fields.request, fields.position, fields.leaf, fields.status]
            .into_iter()
            .for_each(|field| self.store(field, int(0)));
    }

    fn observes(&self, lane: LaneId) -> bool {
        let mut decorators = self.tree.lane(lane).iter().flat_map(|&node| self.tree.decorators_of(node));
        decorators.any(|decorator| self.tree[decorator].source.abort != Abort::None)
    }

    pub(super) fn step(&self, lane: LaneId) {
        let (fields, observes, parallels) =
            (self.lane(lane), self.observes(lane), self.parallels(lane).next().is_some());
        let request = || if observes { self.load(fields.request) } else { int(0) };
        let (search, commit, found) = (self.block(), self.block(), self.unset_variable(Ty::I32));

        // 2.1: an earlier step may have begun to leave. Only a decided parallel has a result and still ticks.
        let decided = status::DONE | status::TICKS;
        let decided =
            if parallels { self.with(BinOp::Eq, self.has(self.load(fields.status), decided), decided) } else { int(0) };
        self.if_ever(self.binary(BinOp::Or, request(), decided), || {
            self.if_(self.ask(lane, LaneRoutine::IsAborting, &[]), || self.ret(&[]));
            self.close_left(lane);
        });
        if observes {
            let answer = self.ask(lane, LaneRoutine::Notice, &[]);
            self.if_(answer, || {
                self.unless(self.ask(lane, LaneRoutine::Interrupt, &[]), || self.ret(&[]));
                self.assign(found, self.with(BinOp::Sub, answer, 1));
                self.branch(Operand::Reg(found), commit, search);
            });
        }
        // 2.4
        self.if_(self.has(self.load(fields.status), status::LIVE), || {
            let over = if parallels { self.ask(lane, LaneRoutine::StepParallel, &[int(0)]) } else { int(0) };
            self.unless(over, || self.ret(&[]));
        });

        self.fall_into(search);
        let failed = self.has(self.load(fields.status), status::FAILED);
        let resume = self.binary(BinOp::Add, self.with(BinOp::Mul, self.load(fields.leaf), 2), failed);
        let request = request();
        let entry = self.select(request, self.with(BinOp::Add, request, self.first_request(lane)), resume);
        self.assign(found, self.ask(lane, LaneRoutine::Search, &[entry, int(0)]));

        self.fall_into(commit);
        if observes {
            self.store(fields.request, int(0));
        }
        self.commit(lane, Operand::Reg(found));
    }

    /// 2.6: `found` is what a search returned.
    fn commit(&self, lane: LaneId, found: Operand) {
        let (fields, nodes) = (self.lane(lane), self.tree.lane(lane));
        let old = self.load(fields.leaf);
        self.switch_services_off(lane, old, found);
        self.if_(self.with(BinOp::Lt, found, self.end_of(lane)), || {
            if self.traced {
                let branches: Vec<NodeId> =
                    nodes.iter().copied().filter(|&node| !self.tree[node].source.kind.is_task()).collect();
                self.along_path(&branches, found, &|node, further| {
                    self.unless(self.is_active(node), || self.trace(Signal::Enter, self.tree[node].part));
                    further();
                });
            }
            self.store(fields.position, found);
            self.store(fields.leaf, found);
            self.switch_services_on(lane, old, found);
            self.start_leaf(lane, found);
            self.ret(&[]);
        });
        self.store(fields.position, int(0));
        self.store(fields.leaf, int(0));
        let failed = self.with(BinOp::Sub, found, self.end_of(lane));
        self.store(fields.status, self.with(BinOp::Or, failed, status::ENDED | status::DONE));
        self.unwatch(self.bits_of(nodes[0]).start..self.bits_inside(nodes[0]).end);
        if lane == ROOT {
            self.stay_busy();
        }
    }

    /// 2.3: answers whether the step may go on.
    pub(super) fn interrupt(&self, lane: LaneId) {
        // This also clears `STIRRED`, so that it tells below what the aborts did.
        self.stay_busy();
        self.tell(lane, LaneRoutine::Abort, &[]);
        self.if_(self.ask(lane, LaneRoutine::IsAborting, &[]), || self.ret(&[int(0)]));
        self.close_left(lane);
        self.ret(&[self.not(self.has(self.load(header::BUSY), busy::STIRRED))]);
    }

    /// Closes what the lane's request leaves or, without one, what is inside its decided parallel.
    fn close_left(&self, lane: LaneId) {
        let fields = self.lane(lane);
        let request = self.load(fields.request);
        let mut goal = self.has(request, !1);
        if self.parallels(lane).next().is_some() {
            goal =
                self.select(request, goal, self.with(BinOp::Add, self.with(BinOp::Mul, self.load(fields.leaf), 2), 1));
        }
        self.tell(lane, LaneRoutine::Close, &[goal]);
    }

    /// Closes active branches from the bottom up, as far as one that holds the goal. That is twice a node's number
    /// for the node itself, one more for the inside of it, and 0 for nothing.
    pub(super) fn close(&self, lane: LaneId) {
        let goal = self.param(Ty::I32);
        let (fields, nodes) = (self.lane(lane), self.tree.lane(lane));
        let blocks: Vec<_> = (0..=nodes.len()).map(|_| self.block()).collect();
        self.jump_table(self.load(fields.position), blocks.clone(), blocks[0]);
        for (&node, &block) in nodes.iter().zip(&blocks[1..]) {
            self.at(block);
            self.tree.lanes_of(node).rev().for_each(|inner| self.tell(inner, LaneRoutine::Close, &[int(0)]));
            if !self.tree[node].source.kind.is_task() {
                let [first, last] = self.tree[node].numbers;
                self.if_(self.within(goal, [2 * first + 1, 2 * last + 1]), || {
                    self.store(fields.position, int(first as i32));
                    self.ret(&[]);
                });
                self.trace(Signal::Drop, self.tree[node].part);
            }
            self.start_cooldowns(node);
            self.jump(blocks[self.tree.parent_in_lane(node).map_or(0, |parent| self.number(parent) as usize)]);
        }
        self.at(blocks[0]);
        self.store(fields.position, int(0));
    }
}
