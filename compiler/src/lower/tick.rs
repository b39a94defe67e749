//! The entries, and a tick (rules 1).

use ramus_runtime::abi::{Entry, NEVER, Signal, busy, header, hook, input, life, status, word};
use ramus_runtime::ir::{BinOp, Operand, Ty};
use ramus_runtime::schema::Hook;

use super::Emitter;
use super::routines::{LaneRoutine, Routine};
use crate::hir::{LocalKind, NodeKind};
use crate::ir::builder::{int, long};
use crate::plan::tree::{LaneId, NodeId};

pub const ROOT: LaneId = LaneId(0);

impl Emitter<'_, '_> {
    pub(super) fn entry(&self, entry: Entry) {
        self.catch_up_with_shared();
        match entry {
            Entry::Tick if self.latches().is_empty() => return self.tick(),
            Entry::Tick => {
                let (word, expiry) = (self.call(Routine::Tick, &[])[0], self.expire_latches());
                self.unless(self.any_latch(), || self.ret(&[word]));
                let busy = self.with(BinOp::Max, word, word::AT_ONCE);
                return self.ret(&[self.binary(BinOp::Min, busy, self.on_the_crowds_clock(expiry))]);
            }
            Entry::Remove if self.probed.is_some() => self.evaluate_claims(),
            Entry::Message => self.message(),
            Entry::Remove => self.remove(),
        }
        self.ret(&[long(0)]);
    }

    pub(super) fn steps(&self) -> u32 {
        self.tree.program[self.tree.root].steps_per_tick
    }

    pub(super) fn tick(&self) {
        // How many steps it has had, and when its tasks want their next tick.
        let (taken, wake) = (self.unset_variable(Ty::I32), self.unset_variable(Ty::I64));
        let [round, stepped, tick_tasks, ticked] = [(); 4].map(|()| self.block());
        if !self.quiet_leaves().is_empty() {
            let answer = self.load(input::ANSWER);
            self.if_(answer, || {
                self.assign(taken, int(0));
                self.assign(wake, self.take_answer(ROOT, answer));
                self.jump(ticked);
            });
        }
        if let Some(alarm) = self.layout.alarm {
            self.if_ever(self.is_due(alarm), || _ = self.call(Routine::Timers, &[]));
        }
        if self.steps() > 1 {
            // Most ticks take no step, and need not keep count.
            self.unless(self.load(header::BUSY), || {
                self.assign(wake, self.ask(ROOT, LaneRoutine::TickTasks, &[int(status::TICKS)]));
                self.assign(taken, int(0));
                self.jump(ticked);
            });
            self.assign(taken, int(0));
            self.assign(wake, long(NEVER));
            self.jump(round);
        } else {
            self.branch(self.load(header::BUSY), round, tick_tasks);
        }

        self.at(round);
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
        self.fall_into(stepped);
        let result = self.load(self.lane(ROOT).status);
        self.if_(self.has(result, status::ENDED), || self.end_pass(result));
        (self.steps() == 1).then(|| self.assign(wake, long(NEVER)));
        self.branch(self.has(result, status::TICKS), tick_tasks, ticked);

        self.at(tick_tasks);
        if self.steps() > 1 {
            // A task ticks once for each time it starts: after the first step, only those that have just started do.
            let which = self.select(Operand::Reg(taken), int(status::FRESH), int(status::TICKS));
            self.assign(
                wake,
                self.binary(BinOp::Min, Operand::Reg(wake), self.ask(ROOT, LaneRoutine::TickTasks, &[which])),
            );
        } else {
            self.assign(wake, self.ask(ROOT, LaneRoutine::TickTasks, &[int(status::TICKS)]));
        }
        self.fall_into(ticked);
        self.sleep_unless_busy(Operand::Reg(wake));
        if self.steps() > 1 {
            self.assign(taken, self.with(BinOp::Add, Operand::Reg(taken), 1));
            self.jump_if(self.with(BinOp::Lt, Operand::Reg(taken), self.steps()), round);
        }
        self.ret(&[long(0)]);
    }

    fn on_the_crowds_clock(&self, time: Operand) -> Operand {
        self.with(BinOp::Max, self.binary(BinOp::Add, time, self.load(header::BIRTH)), 0)
    }

    fn sleep_unless_busy(&self, wake: Operand) {
        // Where being busy changes nothing, a task that goes on ticking need not ask.
        if self.steps() == 1 && self.quiet_leaves().is_empty() {
            self.unless(wake, || self.ret(&[long(word::AT_ONCE)]));
        }
        self.unless(self.load(header::BUSY), || {
            self.unless(wake, || {
                self.fall_quiet();
                self.ret(&[long(word::AT_ONCE)]);
            });
            let sooner = self.layout.alarm.map_or(wake, |alarm| self.binary(BinOp::Min, wake, self.load(alarm)));
            self.ret(&[self.on_the_crowds_clock(sooner)]);
        });
    }

    /// The leaves of the tree's own lane that the crowd can tick by itself, by number, each with its hook. A task
    /// that might write a shared key needs more of the crowd's attention, and so does any that is traced.
    fn quiet_leaves(&self) -> Vec<(u32, u8)> {
        let (program, writes_shared) = (self.tree.program, self.plan.writes_shared());
        let hook = |&node: &NodeId| {
            let NodeKind::Task(id, _) = self.tree[node].source.kind else { return None };
            let writes = program[id].params.iter().any(|&param| program[param].kind == LocalKind::Out);
            let index = self.plan.usage.hook_indices.get(&(id, Hook::Tick)).filter(|_| !(writes && writes_shared))?;
            Some((self.number(node), u8::try_from(hook::FIRST_EXTERN + index).ok()?))
        };
        self.tree.lane(ROOT).iter().filter(|_| !self.traced).filter_map(hook).collect()
    }

    /// Ends the tick with the word of a quiet agent, if it is one.
    fn fall_quiet(&self) {
        let (leaves, fields) = (self.quiet_leaves(), self.lane(ROOT));
        if leaves.is_empty() {
            return;
        }
        self.if_(self.with(BinOp::Eq, self.load(fields.status), status::RUNNING), || {
            let time = |alarm| self.with(BinOp::Min, self.on_the_crowds_clock(self.load(alarm)), NEVER);
            let alarm = self.has(self.with(BinOp::Shl, self.layout.alarm.map_or(long(NEVER), time), 1), !word::HOOK);
            self.switch(self.load(fields.leaf), leaves, |hook| {
                self.ret(&[self.with(BinOp::Or, alarm, word::QUIET | i64::from(hook))])
            });
        });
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
