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
        self.layout.memories.get(&node).inspect(|&&verdict| self.store(verdict, int(0)));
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
                Shape::Parallel(Decision::FirstTo(decisive)) => self.step_all(node, Some(decisive), &decide),
                Shape::Parallel(Decision::First) => self.step_all(node, None, &decide),
                Shape::Parallel(Decision::Cleanup) => self.step_finally(node, LaneRoutine::Step, is_new, &decide),
                Shape::Series { .. } | Shape::Call | Shape::Task | Shape::Error => unreachable!("it has no lanes"),
            }
        });
        self.ret(&[int(0)]);
        self.at(decided);
        self.store(self.lane(lane).status, self.with(BinOp::Or, Operand::Reg(verdict), status::TICKS | self.fresh()));
        self.ret(&[self.ask(lane, LaneRoutine::Interrupt, &[])]);
    }

    /// Whether the lane's leaf is a parallel that is decided, but whose lanes are yet to be closed. No other leaf has a
    /// result and still ticks.
    pub(super) fn is_decided(&self, lane: LaneId) -> Operand {
        let flags = status::DONE | status::TICKS;
        let is_decided = |_| self.with(BinOp::Eq, self.has(self.load(self.lane(lane).status), flags), flags);
        self.parallels(lane).next().map_or(int(0), is_decided)
    }

    pub(super) fn two_lanes(&self, node: NodeId) -> [LaneId; 2] {
        [0, 1].map(|index| LaneId(self.tree[node].lanes.start + index))
    }

    pub(super) fn result_of(&self, lane: LaneId) -> Operand {
        self.has(self.load(self.lane(lane).status), status::FAILURE)
    }

    pub(super) fn has_ended(&self, lane: LaneId) -> Operand {
        self.has(self.load(self.lane(lane).status), status::ENDED)
    }

    /// 7.3: one lane with the `decisive` result decides, or without that any; otherwise all must end.
    fn step_all(&self, node: NodeId, decisive: Option<i32>, decide: &dyn Fn(Operand)) {
        // Where a hold can put the decision off, the first verdict is kept.
        let kept = self.layout.memories.get(&node).copied();
        let check = || {
            kept.inspect(|&kept| {
                self.if_(self.load(kept), || self.unless(self.is_held(node), || decide(self.load(kept))))
            });
        };
        for lane in self.tree.lanes_of(node) {
            self.unless(self.has_ended(lane), || {
                check();
                self.tell(lane, LaneRoutine::Step, &[]);
                let is_it =
                    |decisive| self.with(BinOp::Eq, self.load(self.lane(lane).status), status::ENDED | decisive);
                self.if_(decisive.map_or_else(|| self.has_ended(lane), is_it), || {
                    let result = decisive.map_or_else(|| self.result_of(lane), int);
                    match kept {
                        Some(kept) => self.unless(self.load(kept), || self.store(kept, result)),
                        None => decide(result),
                    }
                });
            });
        }
        check();
        let Some(decisive) = decisive else { return };
        let all = self
            .tree
            .lanes_of(node)
            .fold(int(status::ENDED), |all, lane| self.binary(BinOp::And, all, self.load(self.lane(lane).status)));
        self.if_(all, || decide(int(decisive ^ status::FAILED)));
    }

    /// 7.4
    fn step_simple(&self, node: NodeId, delayed: bool, is_new: Operand, decide: &dyn Fn(Operand)) {
        let [main, background] = self.two_lanes(node);
        let fields = self.lane(background);
        self.unless(self.has_ended(main), || self.tell(main, LaneRoutine::Step, &[]));
        let (over, result) = (self.has_ended(main), self.result_of(main));
        let decide_unless_held = || self.unless(self.is_held(node), || decide(result));
        self.if_(over, || {
            if delayed {
                let begun = self.binary(BinOp::Or, self.load(fields.leaf), self.load(fields.status));
                self.unless(begun, || self.if_(self.has(result, status::FAILED), decide_unless_held));
            } else {
                decide_unless_held();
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
                    self.unless(self.binary(BinOp::Or, over, self.is_pausing(background)), || {
                        self.if_(self.select(ran, self.has_ended(background), int(0)), || {
                            begin_again();
                            self.tell(background, LaneRoutine::Step, &[]);
                        });
                    });
                });
            },
        );
        self.if_(self.has_ended(background), || self.if_else(over, || decide(result), || self.stay_busy()));
        if !delayed && self.tree[node].contents.holds {
            self.if_(over, decide_unless_held);
        }
    }
}
