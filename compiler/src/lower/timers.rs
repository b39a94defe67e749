//! Time: deadlines, the alarm that stands for all of them, and the random generator that spreads them.
//!
//! Whatever starts a timer brings the alarm forward. When the alarm rings, every timer is looked at and sets it
//! anew. An alarm that rings for nothing is harmless, so stopping a timer costs nothing.

use ramus_runtime::abi::{NEVER, busy, header, input, life};
use ramus_runtime::host::probe::Ask;
use ramus_runtime::ir::{BinOp, Operand, Place};

use super::Emitter;
use super::code::Scope;
use super::routines::Routine;
use super::tick::ROOT;
use crate::hir::{DecoratorKind, Expr};
use crate::ir::builder::{int, long};
use crate::plan::layout::{Layout, by_word};
use crate::plan::tree::{DecoratorId, NodeId};

impl<'p> Emitter<'_, 'p> {
    pub(super) fn now(&self) -> Operand {
        self.load(input::NOW)
    }

    pub(super) fn is_due(&self, deadline: Place) -> Operand {
        self.binary(BinOp::Le, self.load(deadline), self.now())
    }

    /// The time after a delay. A negative one is none, and an endless one cannot overflow.
    pub(super) fn after(&self, delay: Operand) -> Operand {
        self.binary(BinOp::Add, self.now(), self.with(BinOp::Min, self.with(BinOp::Max, delay, 0), NEVER))
    }

    /// 6.1: the time after a delay that is drawn from around `time`.
    pub(super) fn draw_deadline(&self, time: &'p Expr, deviation: &'p Expr, scope: &Scope) -> Operand {
        let time = self.scalar(time, scope);
        if deviation.is(0) {
            return self.after(time);
        }
        let deviation = self.with(BinOp::Max, self.scalar(deviation, scope), 0);
        let [low, high] = [BinOp::SaturatingSub, BinOp::SaturatingAdd]
            .map(|op| self.with(BinOp::Max, self.binary(op, time, deviation), 0));
        self.announce_draw(Ask::Delay, [low, high]);
        self.after(self.draw_between(low, high))
    }

    /// A whole number from `low` to `high`, both included.
    pub(super) fn draw_between(&self, low: Operand, high: Operand) -> Operand {
        let count = self.with(BinOp::Add, self.binary(BinOp::Sub, high, low), 1);
        self.binary(BinOp::Add, low, self.binary(BinOp::MulHigh, self.call(Routine::Draw, &[])[0], count))
    }

    /// SplitMix64.
    pub(super) fn draw(&self) {
        self.given_draw();
        let generator = self.layout.generator.expect("the plan found that the tree draws");
        let state = self.with(BinOp::Add, self.load(generator), 0x9e37_79b9_7f4a_7c15_u64 as i64);
        self.store(generator, state);
        let fold = |x, shift: i32| self.binary(BinOp::Xor, x, self.with(BinOp::Shr, x, shift));
        let mixed = self.with(BinOp::Mul, fold(state, 30), 0xbf58_476d_1ce4_e5b9_u64 as i64);
        let mixed = self.with(BinOp::Mul, fold(mixed, 27), 0x94d0_49bb_1331_11eb_u64 as i64);
        self.ret(&[fold(mixed, 31)]);
    }

    /// The alarm, unless the only timer serves as it.
    fn own_alarm(&self) -> Option<Place> {
        self.layout.alarm.filter(|&alarm| self.layout.services.first().is_none_or(|only| only.deadline != alarm))
    }

    pub(super) fn set_alarm(&self, time: Operand) {
        if let Some(alarm) = self.own_alarm() {
            self.store(alarm, self.binary(BinOp::Min, self.load(alarm), time));
        }
    }

    /// 1.3, and the timers of observers (4.2).
    pub(super) fn timers(&self) {
        if self.listens_at_once() {
            self.if_ever(self.has(self.load(header::BUSY), busy::SERVED), || self.ret(&[]));
        }
        self.own_alarm().into_iter().for_each(|alarm| self.store(alarm, long(NEVER)));
        let stage = self.load(header::LIFE);
        self.if_ever(self.has(stage, life::ENDED), || self.ret(&[]));
        if self.tree.services.iter().any(|service| service.top) {
            self.if_ever(self.has(stage, life::NEW), || {
                self.store(header::LIFE, self.has(stage, !life::NEW));
                self.top_services().for_each(|id| self.start_service(id));
            });
            self.top_services().for_each(|id| self.tick_if_due(id));
        }
        self.tick_running_services(ROOT);

        let timed = (0..).zip(&self.layout.observers).filter(|&(_, &id)| Layout::is_timed(self.tree, id));
        let timed: Vec<u32> = timed.map(|(bit, _)| bit).collect();
        for (word, mask, bits) in by_word(&timed) {
            self.if_(self.has(self.load(self.layout.watching[word]), mask), || {
                bits.iter()
                    .for_each(|&bit| self.if_(self.test_bit(&self.layout.watching, bit), || self.check_timer(bit)));
            });
        }
    }

    /// Gives an observer a reason to look if its time is up, and otherwise sets the alarm for it.
    fn check_timer(&self, bit: u32) {
        let deadline = self.layout.timers.get(&self.layout.observers[bit as usize]).copied();
        let ring = || {
            self.mark(&[bit]);
            self.stay_busy();
        };
        let wait = || deadline.into_iter().for_each(|deadline| self.set_alarm(self.load(deadline)));
        self.if_else(deadline.map_or(int(1), |deadline| self.is_due(deadline)), ring, wait);
    }

    /// 4.2: a polled observer has been evaluated. Only the start of a tick marks it, so it looks once a tick at most.
    pub(super) fn start_poll(&self, id: DecoratorId) {
        let decorator = &self.tree[id];
        if !decorator.uses.polled {
            return;
        }
        let Some((poll, &deadline)) = decorator.source.kind.poll().zip(self.layout.timers.get(&id)) else {
            return self.set_alarm(long(0));
        };
        let time = self.after(self.scalar(poll, &self.scope_of(decorator.node)));
        self.store(deadline, time);
        self.set_alarm(time);
    }

    pub(super) fn start_time_limits(&self, node: NodeId) {
        for (id, kind) in self.tree.decorators(node) {
            if let (DecoratorKind::TimeLimit(time), Some(bit)) = (kind, self.layout.bit(id)) {
                self.store(self.layout.timers[&id], self.after(self.scalar(time, &self.scope_of(node))));
                self.check_timer(bit);
            }
        }
    }

    /// 3.5
    pub(super) fn start_cooldown(&self, id: DecoratorId, time: &'p Expr, tag: Option<u32>) {
        self.store(self.layout.timers[&id], self.after(self.scalar(time, &self.scope_of(self.tree[id].node))));
        if let Some(tag) = tag.filter(|tag| self.layout.tagged.contains_key(tag)) {
            self.call(Routine::TagChanged(tag), &[]);
            self.stay_busy();
        }
    }
}
