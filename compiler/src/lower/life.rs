//! The end of an agent: its stop, its restart and its removal (rules 5.5, 11.6, 11.7).

use ramus_runtime::abi::{Errand, NEVER, Signal, header, life};
use ramus_runtime::ir::{BinOp, Operand};

use super::Emitter;
use super::routines::{LaneRoutine, Routine};
use super::tick::ROOT;
use crate::ir::builder::{int, long};

impl Emitter<'_, '_> {
    /// Takes the place of a step while the agent is stopping, and ends the tick if the stop is over.
    pub(super) fn stop(&self, stage: Operand) {
        self.if_(self.has(stage, life::ENDED), || self.ret(&[long(NEVER)]));
        self.unless(self.has(stage, life::WINDING), || {
            self.update(header::LIFE, BinOp::Or, life::WINDING);
            self.signal(Signal::Stop, int(0), self.has(stage, life::RESTARTING));
        });
        self.abort_lane(ROOT, int(0));
        self.unless(self.still_aborts(ROOT), || {
            self.tell(ROOT, LaneRoutine::Close, &[int(0)]);
            self.leave_tree();
            self.end_or_restart(int(life::FAILED));
            self.ret(&[long(NEVER)]);
        });
    }

    pub(super) fn remove(&self) {
        self.abort_lane(ROOT, int(1));
        self.leave_tree();
        self.stop_top_services_if_running();
        self.end(int(life::FAILED));
    }

    fn leave_tree(&self) {
        self.stop_all_services(ROOT);
        self.begin(ROOT);
    }

    fn stop_top_services_if_running(&self) {
        if self.top_services().next().is_some() {
            self.unless(self.has(self.load(header::LIFE), life::NEW | life::ENDED), || {
                _ = self.call(Routine::StopTopServices, &[])
            });
        }
    }

    /// A restart ends the tick.
    pub(super) fn end_or_restart(&self, stage: Operand) {
        self.stop_top_services_if_running();
        self.if_(self.has(self.load(header::LIFE), life::RESTARTING), || {
            self.errand(Errand::Renew, &[], &[]);
            self.ret(&[long(0)]);
        });
        self.end(stage);
    }

    fn end(&self, stage: Operand) {
        self.store(header::LIFE, stage);
        self.layout.alarm.into_iter().for_each(|alarm| self.store(alarm, long(NEVER)));
    }
}
