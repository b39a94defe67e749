//! Parallels (rules 7). To its own lane a parallel is a leaf; its children top lanes of their own.

use ramus_runtime::abi::{Signal, status};
use ramus_runtime::ir::{BinOp, Operand, Ty};

use super::Emitter;
use super::routines::LaneRoutine;
use crate::hir::{Decision, Shape};
use crate::ir::builder::int;
use crate::plan::tree::{LaneId, NodeId};

impl Emitter<'_, '_> {
    /// The parallels of a lane, with their numbers.
    pub(super) fn parallels(&self, lane: LaneId) -> impl Iterator<Item = (u32, NodeId)> {
        (1..).zip(self.tree.lane(lane).iter().copied()).filter(|&(_, node)| !self.tree[node].lanes.is_empty())
    }

    /// 7.1
    pub(super) fn start_parallel(&self, node: NodeId) {
        let lane = self.tree[node].lane;
        self.store(self.lane(lane).status, int(status::RUNNING | self.fresh()));
        self.tree.lanes_of(node).for_each(|inner| self.begin(inner));
        self.ask(lane, LaneRoutine::StepParallel, &[int(1)]);
    }

    /// Steps the lanes of the lane's leaf, if that is a parallel, and answers whether the lane may search on (7.2).
    pub(super) fn step_parallel(&self, lane: LaneId) {
        let is_new = self.param(Ty::I32);
        let (verdict, decided) = (self.unset_variable(Ty::I32), self.block());
        self.switch(self.load(self.lane(lane).leaf), self.parallels(lane), |node| {
            let decide = |result| {
                self.signal(Signal::Decide, int(self.tree[node].part.0 as i32), result);
                self.assign(verdict, result);
                self.jump(decided);
            };
            match self.tree[node].source.kind.shape() {
                Shape::Parallel(Decision::MainLane { delayed }) => self.step_simple(node, delayed, is_new, &decide),
                Shape::Parallel(Decision::FirstTo(decisive)) => self.step_all(node, decisive, &decide),
                Shape::Series { .. } | Shape::Call | Shape::Task | Shape::Error => unreachable!("it has no lanes"),
            }
        });
        self.ret(&[int(0)]);
        self.at(decided);
        self.store(self.lane(lane).status, self.with(BinOp::Or, Operand::Reg(verdict), status::TICKS | self.fresh()));
        self.ret(&[self.ask(lane, LaneRoutine::Interrupt, &[])]);
    }

    fn has_ended(&self, lane: LaneId) -> Operand {
        self.has(self.load(self.lane(lane).status), status::ENDED)
    }

    /// 7.3: one lane with the `decisive` result decides; otherwise all must end.
    fn step_all(&self, node: NodeId, decisive: i32, decide: &dyn Fn(Operand)) {
        for lane in self.tree.lanes_of(node) {
            self.unless(self.has_ended(lane), || {
                self.tell(lane, LaneRoutine::Step, &[]);
                self.if_(self.with(BinOp::Eq, self.load(self.lane(lane).status), status::ENDED | decisive), || {
                    decide(int(decisive))
                });
            });
        }
        let all = self
            .tree
            .lanes_of(node)
            .fold(int(status::ENDED), |all, lane| self.binary(BinOp::And, all, self.load(self.lane(lane).status)));
        self.if_(all, || decide(int(decisive ^ status::FAILED)));
    }

    /// 7.4
    fn step_simple(&self, node: NodeId, delayed: bool, is_new: Operand, decide: &dyn Fn(Operand)) {
        let [main, background] = [0, 1].map(|index| LaneId(self.tree[node].lanes.start + index));
        let fields = self.lane(background);
        self.unless(self.has_ended(main), || self.tell(main, LaneRoutine::Step, &[]));
        let (over, result) = (self.has_ended(main), self.has(self.load(self.lane(main).status), status::FAILURE));
        self.if_(over, || {
            if delayed {
                let begun = self.binary(BinOp::Or, self.load(fields.leaf), self.load(fields.status));
                self.unless(begun, || self.if_(self.has(result, status::FAILED), || decide(result)));
            } else {
                decide(result);
            }
        });
        self.if_else(
            is_new,
            || self.stay_busy(),
            || {
                let begin_again = || self.store(fields.status, int(0));
                self.unless(over, || self.if_(self.has_ended(background), begin_again));
                self.unless(self.has_ended(background), || {
                    let ran = self.load(fields.leaf);
                    self.tell(background, LaneRoutine::Step, &[]);
                    self.unless(over, || {
                        self.if_(self.select(ran, self.has_ended(background), int(0)), || {
                            begin_again();
                            self.tell(background, LaneRoutine::Step, &[]);
                        });
                    });
                });
            },
        );
        self.if_(self.has_ended(background), || self.if_else(over, || decide(result), || self.stay_busy()));
    }
}
