//! The entries, and a tick (rules 1).

use ramus_runtime::abi::{Entry, NEVER, RESTLESS, Signal, busy, header, input, life, status};
use ramus_runtime::ir::{BinOp, Operand, Ty};

use super::Emitter;
use super::routines::{LaneRoutine, Routine};
use crate::ir::builder::{int, long};
use crate::plan::tree::LaneId;

pub const ROOT: LaneId = LaneId(0);

impl Emitter<'_, '_> {
    pub(super) fn entry(&self, entry: Entry) {
        (entry != Entry::Resume).then(|| self.catch_up_with_shared());
        match entry {
            Entry::Tick if self.latches().is_empty() => return self.tick(),
            Entry::Tick => {
                let (wake, expiry) = (self.call(Routine::Tick, &[])[0], self.expire_latches());
                let wake = self.binary(BinOp::Min, wake, expiry);
                self.unless(wake, || self.if_(self.any_latch(), || self.ret(&[long(RESTLESS)])));
                return self.ret(&[wake]);
            }
            Entry::Resume if self.plan.quiet().is_empty() => {}
            Entry::Resume => return self.after_tasks(self.take_answer(ROOT, self.load(input::ANSWER))),
            Entry::Message => self.message(),
            Entry::Remove => self.remove(),
        }
        self.ret(&[long(0)]);
    }

    /// Most ticks find no step to take, and only tick a task. That way is kept apart and short.
    pub(super) fn tick(&self) {
        if let Some(alarm) = self.layout.alarm {
            self.if_ever(self.is_due(alarm), || _ = self.call(Routine::Timers, &[]));
        }
        self.if_ever(self.load(header::BUSY), || self.ret(&self.call(Routine::Steps, &[int(0), long(NEVER)])));
        self.after_tasks(self.ask(ROOT, LaneRoutine::TickTasks, &[int(status::TICKS)]));
    }

    /// The rest of a tick whose first step had nothing to do.
    fn after_tasks(&self, wake: Operand) {
        self.if_ever(self.binary(BinOp::Or, self.convert(Ty::I64, self.load(header::BUSY)), wake), || {
            self.sleep_unless_busy(wake);
            if self.steps() > 1 {
                self.ret(&self.call(Routine::Steps, &[int(1), wake]));
            }
        });
        self.ret(&[long(0)]);
    }

    pub(super) fn steps(&self) -> u32 {
        self.tree.program[self.tree.root].steps_per_tick
    }

    /// The rest of a tick, given how many steps it has had and when its tasks want their next tick.
    pub(super) fn take_steps(&self) {
        let (taken, wake) = (self.param(Ty::I32), self.param(Ty::I64));
        let (taken, wake) = (self.variable(taken), self.variable(wake));
        let (round, stepped) = (self.block(), self.block());
        self.fall_into(round);
        self.if_(self.load(header::BUSY), || {
            self.store(header::BUSY, int(0));
            if let Some(beat) = self.layout.beat {
                self.store(beat, self.with(BinOp::Add, self.has(self.load(beat), 1), 1));
            }
            let stage = self.load(header::LIFE);
            self.if_ever(self.has(stage, life::STOPPING | life::ENDED), || {
                self.stop(stage);
                self.jump(stepped);
            });
            self.tell(ROOT, LaneRoutine::Step, &[]);
        });
        self.fall_into(stepped);
        let result = self.load(self.lane(ROOT).status);
        self.if_(self.has(result, status::ENDED), || self.end_pass(result));
        self.if_(self.has(result, status::TICKS), || {
            // A task ticks once for each time it starts: after the first step, only those that have just started do.
            let which = self.select(Operand::Reg(taken), int(status::FRESH), int(status::TICKS));
            self.assign(
                wake,
                self.binary(BinOp::Min, Operand::Reg(wake), self.ask(ROOT, LaneRoutine::TickTasks, &[which])),
            );
        });
        self.sleep_unless_busy(Operand::Reg(wake));
        if self.steps() > 1 {
            self.assign(taken, self.with(BinOp::Add, Operand::Reg(taken), 1));
            self.jump_if(self.with(BinOp::Lt, Operand::Reg(taken), self.steps()), round);
        }
        self.ret(&[long(0)]);
    }

    fn sleep_unless_busy(&self, wake: Operand) {
        let sooner = || self.layout.alarm.map_or(wake, |alarm| self.binary(BinOp::Min, wake, self.load(alarm)));
        self.unless(self.load(header::BUSY), || self.ret(&[sooner()]));
    }

    /// 3.6: nothing more starts in this tick.
    fn end_pass(&self, result: Operand) {
        self.signal(Signal::PassEnd, int(0), result);
        self.store(self.lane(ROOT).status, int(0));
        if self.tree.program[self.tree.root].run_once {
            self.end_or_restart(self.select(self.has(result, status::FAILED), int(life::FAILED), int(life::SUCCEEDED)));
        }
        self.ret(&[long(0)]);
    }

    /// Makes sure that the next step is taken.
    pub(super) fn stay_busy(&self) {
        self.update(header::BUSY, BinOp::Or, busy::STEP);
    }

    /// The same, after a result. Only a cleanup has one inside an interrupt, which needs the other flags kept.
    pub(super) fn step_after_result(&self) {
        if self.tree.has_cleanups() { self.stay_busy() } else { self.store(header::BUSY, int(busy::STEP)) }
    }
}
