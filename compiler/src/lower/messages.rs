//! A message on its way to latches, services and tasks, and the end of a latch (rules 1.2, 10).
//!
//! An `@on` is an observer whose `held` bit is its latch. While that is set, so is its reason to look.

use ramus_runtime::abi::{Errand, NEVER, Signal, busy, header, hook, input, life};
use ramus_runtime::ir::{BinOp, Bytes, Operand, Space};

use super::Emitter;
use super::code::Scope;
use super::paths::Way;
use super::routines::{LaneRoutine, Routine};
use super::tick::ROOT;
use crate::hir::{DecoratorKind, ExprKind, HookKind, MessageId, Pattern};
use crate::ir::builder::{int, long};
use crate::plan::layout::by_word;
use crate::plan::tree::{DecoratorId, LaneId, NodeId, ServiceId};

/// What [`LaneRoutine::IsWaiting`] answers beside 0: the lane or one around it waits; the lane is not running.
const WAITS: i32 = 1;
const IDLE: i32 = 2;

impl<'p> Emitter<'_, 'p> {
    /// The bits of the `@on`s.
    pub(super) fn latches(&self) -> Vec<u32> {
        let is_on = |&(_, &id): &(u32, &DecoratorId)| matches!(self.tree[id].source.kind, DecoratorKind::On { .. });
        (0..).zip(&self.layout.observers).filter(is_on).map(|(bit, _)| bit).collect()
    }

    fn heard_by(&self, id: ServiceId) -> impl Iterator<Item = MessageId> {
        let hooks = self.plan.body(self.tree[id].source.callable).into_iter().flat_map(|body| &body.hooks);
        hooks.filter_map(|hook| if let HookKind::Message(message) = hook.kind { Some(message) } else { None })
    }

    /// Whether a message can matter in a first tick, when no task is running yet.
    pub(super) fn listens_at_once(&self) -> bool {
        !self.latches().is_empty() || self.top_services().any(|id| self.heard_by(id).next().is_some())
    }

    pub(super) fn heard(&self) {
        self.signal(Signal::Heard, int(0), int(0));
    }

    pub(super) fn message(&self) {
        if self.listens_at_once() {
            let stage = self.load(header::LIFE);
            self.if_(self.has(stage, life::ENDED), || self.ret(&[long(0)]));
            if self.top_services().next().is_some() {
                self.if_ever(self.has(stage, life::NEW), || {
                    self.call(Routine::Timers, &[]);
                    self.update(header::BUSY, BinOp::Or, busy::SERVED);
                });
            }
        }
        if let length @ 1.. = self.plan.usage.payload_size {
            self.host(hook::ERRAND, Errand::Receive as u32, Bytes { space: Space::Scratch, offset: 0, length });
        }
        self.latches().into_iter().for_each(|bit| self.offer_to_latch(bit));
        self.top_services().for_each(|id| self.inform(id));
        self.inform_running(ROOT);
        self.tell(ROOT, LaneRoutine::Deliver, &[]);
    }

    /// Runs `take` if the message is that of a pattern.
    pub(super) fn if_message_is(&self, pattern: &Pattern, take: impl FnOnce()) {
        self.if_(self.with(BinOp::Eq, self.load(input::MESSAGE), pattern.message.0), take);
    }

    /// Takes the message, and writes its arguments to keys.
    pub(super) fn unpack(&self, pattern: &'p Pattern, scope: &Scope) {
        self.heard();
        for [key, value] in pattern.args.as_chunks().0 {
            let ExprKind::Out(place) = key.kind else { unreachable!("a pattern names keys") };
            self.scoped(|| self.write(place, &self.value(value, scope), scope));
        }
    }

    /// 10.3
    fn offer_to_latch(&self, bit: u32) {
        let id = self.layout.observers[bit as usize];
        let DecoratorKind::On { pattern, test, keep, .. } = &self.tree[id].source.kind else { return };
        let scope = Scope::new(self.tree[self.tree[id].node].instance, int(self.tree[id].part.0 as i32));
        self.if_message_is(pattern, || {
            self.if_(test.as_ref().map_or(int(1), |test| self.scalar(test, &scope)), || {
                self.unpack(pattern, &scope);
                self.store(self.layout.timers[&id], self.after(self.scalar(keep, &scope)));
                // For the trace, each message turns it true anew.
                self.trace_observer(Signal::Saw, id, false);
                self.set_bit(&self.layout.held, bit, true);
                self.keep_looking(bit);
            });
        });
    }

    /// 10.5: an `@on` whose latch is set is looked at in every step.
    pub(super) fn keep_looking(&self, bit: u32) {
        self.mark(&[bit]);
        self.stay_busy();
    }

    pub(super) fn clear_latch(&self, id: DecoratorId) {
        let bit = self.layout.bit(id).expect("an `@on` is an observer");
        [&self.layout.held, &self.layout.changed].into_iter().for_each(|set| self.set_bit(set, bit, false));
    }

    pub(super) fn any_latch(&self) -> Operand {
        let is_set = |(word, mask, _): (usize, i64, _)| {
            self.with(BinOp::Ne, self.has(self.load(self.layout.held[word]), mask), 0)
        };
        self.any(by_word(&self.latches()).map(is_set))
    }

    /// 10.4: at the end of a tick. Gives the time at which the next latch runs out.
    pub(super) fn expire_latches(&self) -> Operand {
        let soonest = self.variable(long(NEVER));
        let expire = |bit: u32| {
            let id = self.layout.observers[bit as usize];
            let (deadline, lane) = (self.layout.timers[&id], self.tree[self.tree[id].node].lane);
            self.if_else(
                self.is_due(deadline),
                || {
                    self.if_(self.with(BinOp::Ne, self.ask(lane, LaneRoutine::IsWaiting, &[]), WAITS), || {
                        self.clear_latch(id)
                    })
                },
                || self.assign(soonest, self.binary(BinOp::Min, Operand::Reg(soonest), self.load(deadline))),
            );
        };
        for (word, mask, bits) in by_word(&self.latches()) {
            self.if_ever(self.has(self.load(self.layout.held[word]), mask), || {
                bits.iter().for_each(|&bit| self.if_(self.test_bit(&self.layout.held, bit), || expire(bit)));
            });
        }
        Operand::Reg(soonest)
    }

    /// Answers whether the lane or one around it waits for aborts, or to carry out a request.
    pub(super) fn is_waiting(&self, lane: LaneId) {
        match self.tree.top(lane).parent {
            None => self.if_(self.has(self.load(header::LIFE), life::WINDING), || self.ret(&[int(WAITS)])),
            Some(owner) => {
                let outer = self.tree[owner].lane;
                let answer = self.ask(outer, LaneRoutine::IsWaiting, &[]);
                self.if_(answer, || self.ret(&[answer]));
                self.if_(self.with(BinOp::Ne, self.load(self.lane(outer).leaf), self.number(owner)), || {
                    self.ret(&[int(IDLE)])
                });
            }
        }
        self.ret(&[self.select(
            self.binary(BinOp::Or, self.load(self.lane(lane).request), self.is_decided(lane)),
            int(WAITS),
            int(0),
        )]);
    }

    /// The nodes of a lane with a service that listens, on them or in their lanes.
    fn listeners(&self, lane: LaneId) -> Vec<NodeId> {
        let listens = |&node: &NodeId| {
            let last = if self.tree.is_leaf(node) { self.tree[node].last } else { node };
            let mut services = (self.tree[node].services.start..self.tree[last].services.end).map(ServiceId);
            services.any(|id| !self.tree[id].top && self.heard_by(id).next().is_some())
        };
        self.tree.lane(lane).iter().copied().filter(listens).collect()
    }

    fn inform_running(&self, lane: LaneId) {
        if !self.listeners(lane).is_empty() {
            self.tell(lane, LaneRoutine::InformServices, &[]);
        }
    }

    pub(super) fn inform_services(&self, lane: LaneId) {
        self.along_path(&self.listeners(lane), self.load(self.lane(lane).leaf), Way::Down, &|node| {
            self.switched(node).for_each(|id| self.inform(id));
            self.tree.lanes_of(node).for_each(|inner| self.inform_running(inner));
        });
    }

    fn inform(&self, id: ServiceId) {
        let Some(any) = self.heard_by(id).next() else { return };
        // One call serves all its message hooks.
        let heard = self.heard_by(id).map(|message| (message.0, any));
        self.switch(self.load(input::MESSAGE), heard, |any| self.service_hook(id, HookKind::Message(any), long(0)));
    }
}
