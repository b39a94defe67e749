//! Sequences with a cleanup (rules 11.4, 11.5). One is a leaf with two lanes, and an abort does not reach the second.

use ramus_runtime::abi::{Signal, status};
use ramus_runtime::ir::{BinOp, Operand};

use super::Emitter;
use super::routines::LaneRoutine;
use crate::hir::NodeKind;
use crate::ir::builder::int;
use crate::plan::tree::{LaneId, NodeId};

impl Emitter<'_, '_> {
    /// `move_on` is what the steps' lane does. If that ends as the sequence starts, no leaf has started in it.
    pub(super) fn step_finally(&self, node: NodeId, move_on: LaneRoutine, is_new: Operand, decide: &dyn Fn(Operand)) {
        let [steps, cleanup] = self.two_lanes(node);
        let (stepped, beat) = self.lane(cleanup).stepped.zip(self.layout.beat).expect("a cleanup has both");
        self.unless(self.has_ended(steps), || self.tell(steps, move_on, &[]));
        self.if_(self.has_ended(steps), || {
            self.if_(is_new, || decide(self.result_of(steps)));
            // It may have stepped before a parallel around it was decided.
            self.if_else(
                self.binary(BinOp::Eq, self.load(stepped), self.load(beat)),
                || self.stay_busy(),
                || {
                    self.store(stepped, self.load(beat));
                    self.tell(cleanup, LaneRoutine::Step, &[]);
                },
            );
            self.if_(self.has_ended(cleanup), || decide(self.result_of(steps)));
        });
    }

    /// Moves on the cleanups that a lane's aborts wait for, and answers whether those aborts are still going on.
    pub(super) fn still_aborts(&self, lane: LaneId) -> Operand {
        self.step_cleanups(lane);
        self.ask(lane, LaneRoutine::IsAborting, &[])
    }

    fn step_cleanups(&self, lane: LaneId) {
        if self.tree.top(lane).contents.cleanups {
            self.tell(lane, LaneRoutine::StepCleanups, &[]);
        }
    }

    pub(super) fn step_cleanups_in(&self, lane: LaneId) {
        let fields = self.lane(lane);
        self.switch(
            self.load(fields.leaf),
            self.parallels(lane).filter(|&(_, node)| self.tree[node].contents.cleanups),
            |node| {
                let NodeKind::Finally = self.tree[node].source.kind else {
                    return self.tree.lanes_of(node).for_each(|inner| self.step_cleanups(inner));
                };
                self.if_(self.has(self.load(fields.status), status::ABORTING), || {
                    self.step_finally(node, LaneRoutine::WindDown, int(0), &|_| {
                        self.store(fields.status, int(0));
                        self.signal(Signal::Aborted, int(lane.0 as i32), int(0));
                    });
                });
            },
        );
    }

    /// Ends an aborted lane once its aborts are complete.
    pub(super) fn wind_down(&self, lane: LaneId) {
        self.unless(self.still_aborts(lane), || {
            self.close_all(lane);
            self.stop_all_services(lane);
            self.end_lane(lane, int(status::FAILED));
        });
    }
}
