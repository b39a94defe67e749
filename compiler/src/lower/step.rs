//! A lane's step (rules 2): notice, interrupt, search, and start what was found.

use ramus_runtime::abi::{Signal, busy, header, status};
use ramus_runtime::ir::{BinOp, Operand, Ty};

use super::Emitter;
use super::paths::FEW;
use super::routines::LaneRoutine;
use super::tick::ROOT;
use crate::hir::{Abort, NodeKind};
use crate::ir::builder::int;
use crate::plan::tree::LaneId;

impl Emitter<'_, '_> {
    /// Puts a lane before its top branch.
    pub(super) fn begin(&self, lane: LaneId) {
        let fields = self.lane(lane);
        [fields.request, fields.position, fields.leaf, fields.status]
            .into_iter()
            .chain(fields.pause.into_iter().flatten())
            .chain(fields.stepped)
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

        fields.pause.inspect(|&[pausing, _]| self.store(pausing, int(0)));

        // 2.1: an earlier step may have begun to leave.
        self.if_ever(self.binary(BinOp::Or, request(), self.is_decided(lane)), || {
            self.if_(self.still_aborts(lane), || self.ret(&[]));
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
        let resume = fields.pause.map_or(resume, |[_, pause]| {
            let pause = self.load(pause);
            self.select(pause, self.with(BinOp::Add, pause, self.first_pause(lane)), resume)
        });
        let request = request();
        let entry = self.select(request, self.with(BinOp::Add, request, self.first_request(lane)), resume);
        self.assign(found, self.ask(lane, LaneRoutine::Search, &[entry, int(0)]));

        self.fall_into(commit);
        if observes {
            self.store(fields.request, int(0));
        }
        if let Some([_, pause]) = fields.pause {
            self.if_(self.with(BinOp::Eq, Operand::Reg(found), self.paused(lane)), || self.ret(&[]));
            self.store(pause, int(0));
        }
        self.commit(lane, Operand::Reg(found));
    }

    /// 2.6: `found` is what a search returned.
    fn commit(&self, lane: LaneId, found: Operand) {
        let fields = self.lane(lane);
        let old = self.load(fields.leaf);
        self.switch_services_off(lane, old, found);
        self.if_(self.with(BinOp::Lt, found, self.end_of(lane)), || {
            self.activate(lane, found);
            self.store(fields.position, found);
            self.store(fields.leaf, found);
            self.switch_services_on(lane, old, found);
            self.start_leaf(lane, found);
            self.ret(&[]);
        });
        self.end_lane(lane, self.with(BinOp::Sub, found, self.end_of(lane)));
    }

    pub(super) fn end_lane(&self, lane: LaneId, failed: Operand) {
        let (fields, nodes) = (self.lane(lane), self.tree.lane(lane));
        self.store(fields.position, int(0));
        self.store(fields.leaf, int(0));
        self.store(fields.status, self.with(BinOp::Or, failed, status::ENDED | status::DONE));
        self.unwatch(self.bits_of(nodes[0]).start..self.bits_inside(nodes[0]).end);
        if lane == ROOT {
            self.step_after_result();
        }
    }

    /// 2.3: answers whether the step may go on.
    pub(super) fn interrupt(&self, lane: LaneId) {
        // `STIRRED` is cleared, so that it tells what the aborts did. A cleanup's own interrupts must not hide that.
        let before = if self.tree.has_cleanups() { self.load(header::BUSY) } else { int(0) };
        self.store(header::BUSY, int(busy::STEP));
        self.abort_lane(lane, int(0));
        let may_go_on = self.variable(int(0));
        self.unless(self.still_aborts(lane), || {
            self.close_left(lane);
            self.assign(may_go_on, self.not(self.has(self.load(header::BUSY), busy::STIRRED)));
        });
        if self.tree.has_cleanups() {
            self.store(header::BUSY, self.binary(BinOp::Or, self.load(header::BUSY), before));
        }
        self.ret(&[Operand::Reg(may_go_on)]);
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
        if self.parallels(lane).next().is_some() {
            self.update(fields.status, BinOp::And, status::FAILURE);
        }
    }

    /// Closes all branches of a lane that will not step again. What it was waiting for is void.
    pub(super) fn close_all(&self, lane: LaneId) {
        self.tell(lane, LaneRoutine::Close, &[int(0)]);
        self.store(self.lane(lane).request, int(0));
        self.update(self.lane(lane).status, BinOp::And, !status::TICKS);
    }

    /// Closes active branches from the bottom up, as far as one that holds the goal. That is twice a node's number
    /// for the node itself, one more for the inside of it, and 0 for nothing.
    pub(super) fn close(&self, lane: LaneId) {
        let goal = self.param(Ty::I32);
        let (fields, nodes) = (self.lane(lane), self.tree.lane(lane));
        let blocks: Vec<_> = (0..=nodes.len()).map(|_| self.block()).collect();
        let (next, head) = (self.variable(self.load(fields.position)), self.block());
        self.fall_into(head);
        self.jump_table(Operand::Reg(next), blocks.clone(), blocks[0]);
        for (&node, &block) in nodes.iter().zip(&blocks[1..]) {
            self.at(block);
            self.tree.lanes_of(node).rev().for_each(|inner| self.close_all(inner));
            if !self.tree[node].source.kind.is_task() {
                let [first, last] = self.tree[node].numbers;
                self.if_(self.within(goal, [2 * first + 1, 2 * last + 1]), || {
                    self.store(fields.position, int(first as i32));
                    self.ret(&[]);
                });
            }
            if self.is_reported(node) {
                self.trace(Signal::Drop, self.tree[node].part);
            }
            if let NodeKind::Uninterruptible(_) = self.tree[node].source.kind {
                // What waited for it may go on.
                self.stay_busy();
            }
            self.deactivate(node, int(0));
            self.unwatch_if_chosen(node);
            if nodes.len() > 4 * FEW {
                // A constant would be threaded into the jump below, and no two arms would be alike.
                self.assign(
                    next,
                    self.with(BinOp::Sub, Operand::Reg(next), self.number(node) - self.number_above(node)),
                );
                self.jump(head);
            } else {
                self.jump(blocks[self.number_above(node) as usize]);
            }
        }
        self.at(blocks[0]);
        self.store(fields.position, int(0));
    }
}
