//! Tasks (rules 5): starting, ticking and aborting a lane's leaf, and handing it messages.

use ramus_runtime::abi::{NEVER, Signal, hook, status, task};
use ramus_runtime::ir::{BinOp, Operand, Place, Space, Ty, Width};
use ramus_runtime::schema::Hook;
use ramus_runtime::value::{Base, Type};

use super::Emitter;
use super::code::{Binding, Scope};
use super::routines::LaneRoutine;
use super::tick::ROOT;
use crate::hir::{CallableId, HookKind, LocalKind, NodeKind};
use crate::ir::builder::{int, long};
use crate::operations::Scalars;
use crate::plan::tree::{LaneId, NodeId};

/// The code that serves a leaf once it runs. Leaves with equal handlers share it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Handler {
    Wait,
    WaitFor(NodeId),
    Extern(CallableId),
    Scripted(NodeId, CallableId),
    Parallel(NodeId),
}

impl<'p> Emitter<'_, 'p> {
    /// `None` for a node that is no leaf, or that nothing can happen to once it has started.
    fn handler(&self, node: NodeId) -> Option<Handler> {
        match self.tree[node].source.kind {
            NodeKind::Wait(_) => Some(Handler::Wait),
            NodeKind::WaitFor(_) => Some(Handler::WaitFor(node)),
            NodeKind::Task(id, _) if self.plan.body(id).is_none() => Some(Handler::Extern(id)),
            NodeKind::Task(id, _) => Some(Handler::Scripted(node, id)),
            NodeKind::SimpleParallel { .. } | NodeKind::Parallel { .. } | NodeKind::Race | NodeKind::Finally => {
                self.tree.is_leaf(node).then_some(Handler::Parallel(node))
            }
            NodeKind::Succeed | NodeKind::Fail | NodeKind::Idle | NodeKind::Check(_) | NodeKind::Do(_) => None,
            NodeKind::Sequence { .. }
            | NodeKind::Selector { .. }
            | NodeKind::RandomSequence
            | NodeKind::RandomSelector
            | NodeKind::UtilitySelector
            | NodeKind::Uninterruptible(_)
            | NodeKind::Call(..)
            | NodeKind::Passed(_)
            | NodeKind::Error => None,
        }
    }

    /// Switches on the lane's leaf, among those that have something to do for this hook.
    fn dispatch(&self, lane: LaneId, hook: Hook, emit: impl FnMut(Handler)) {
        let serves = |handler: &Handler| match *handler {
            Handler::Wait => hook == Hook::Tick,
            Handler::WaitFor(_) => hook == Hook::Message,
            Handler::Extern(_) => true,
            Handler::Scripted(_, id) => self.plan.body(id).is_some_and(|body| body.has(hook)),
            Handler::Parallel(_) => hook != Hook::Abort,
        };
        let arms = (1..).zip(self.tree.lane(lane));
        let arms = arms.filter_map(|(number, &node)| Some((number, self.handler(node).filter(serves)?)));
        self.switch(self.load(self.lane(lane).leaf), arms, emit);
    }

    fn wait_deadline(&self, lane: LaneId) -> Place {
        Place::new(Space::State, self.lane(lane).status.offset + 1, Width::I64)
    }

    fn extern_hook(&self, lane: LaneId, id: CallableId, hook: Hook) -> Operand {
        let start = self.lane(lane).frame();
        self.call_game(id, hook, Space::State, start..start + task::ARGS + self.size_of_arguments(id))
    }

    /// The flag for a task that has started and not yet ticked. With one step a tick, nothing asks.
    pub(super) fn fresh(&self) -> i32 {
        if self.steps() > 1 { status::FRESH } else { 0 }
    }

    pub(super) fn start_leaf(&self, lane: LaneId, number: Operand) {
        let (fields, answer) = (self.lane(lane), self.unset_variable(Ty::I32));
        let leaves = self.tree.lane(lane).iter().filter(|&&node| self.tree.is_leaf(node));
        // The leaves of one extern differ only in their arguments, and share the rest of their start.
        let (mut externs, started) = (std::collections::BTreeMap::new(), self.block());
        self.switch(number, leaves.map(|&node| (self.number(node), node)), |node| {
            self.note(format!("start {}", self.plan.index(self.tree[node].part)));
            // 5.4
            let (mut scope, none) = (self.scope_of(node), self.block());
            scope.on_none = Some(none);
            self.scoped(|| match &self.tree[node].source.kind {
                kind if kind.is_parallel() => {
                    self.start_parallel(node);
                    self.ret(&[]);
                }
                NodeKind::Task(id, args) if self.plan.body(*id).is_none() => {
                    let args = self.arguments(args, &scope);
                    self.store_arguments(*id, &args, Space::State, fields.frame() + task::ARGS);
                    self.trace_start(node, || self.given(*id, &args));
                    self.jump(*externs.entry(*id).or_insert_with(|| self.block()));
                }
                _ => {
                    self.assign(answer, self.start_task(node, &scope));
                    self.jump(started);
                }
            });
            self.at(none);
            self.trace(Signal::Skip, self.tree[node].part);
            self.store(fields.status, int(status::FAILURE));
            self.step_after_result();
            self.ret(&[]);
        });
        self.assign(answer, int(status::FAILURE));
        self.jump(started);
        for (id, block) in externs {
            self.at(block);
            self.assign(answer, self.start_extern(lane, id));
            self.jump(started);
        }
        self.at(started);
        let answer = Operand::Reg(answer);
        let runs = || {
            let fresh = self.with(BinOp::Mul, self.has(answer, status::TICKS), self.fresh() / status::TICKS);
            self.store(fields.status, self.binary(BinOp::Or, answer, fresh));
        };
        self.if_else(self.has(answer, status::LIVE), runs, || {
            self.store(fields.status, answer);
            self.signal(Signal::Finish, int(lane.0 as i32), answer);
            self.step_after_result();
        });
    }

    fn start_extern(&self, lane: LaneId, id: CallableId) -> Operand {
        let (fields, runs) = (self.lane(lane), self.lane(ROOT).run());
        let run = self.with(BinOp::Add, self.load(runs), 1);
        self.store(runs, run);
        (lane != ROOT).then(|| self.store(fields.run(), run));
        self.store(fields.status, int(status::LIVE));
        self.store(Place::new(Space::State, fields.frame() + task::STATE, Width::I64), long(0));
        self.extern_hook(lane, id, Hook::Start)
    }

    /// `shown` gives the values that go with the signal, and runs only for the traced build.
    fn trace_start(&self, node: NodeId, shown: impl FnOnce() -> Vec<(Type, Scalars)>) {
        if self.traced {
            let part = (Base::Int.plain(), vec![int(self.tree[node].part.0 as i32)]);
            let (types, values): (Vec<_>, Vec<_>) = [part].into_iter().chain(shown()).unzip();
            self.scoped(|| self.exchange([hook::TRACE, Signal::Start as u32], &types, &values, None));
        }
    }

    /// The arguments that are values, with their types.
    fn given(&self, id: CallableId, args: &[Binding]) -> Vec<(Type, Scalars)> {
        let types = self.tree.program[id].params.iter().map(|&param| self.tree.program[param].ty.stored());
        let value = |(ty, arg): (Type, &Binding)| {
            if let Binding::Value(value) = arg { Some((ty, value.clone())) } else { None }
        };
        types.zip(args).filter_map(value).collect()
    }

    /// Starts any task but an extern one, and gives its status.
    fn start_task(&self, node: NodeId, scope: &Scope) -> Operand {
        let (lane, started) = (self.tree[node].lane, || self.trace_start(node, Vec::new));
        let at_once = |status| {
            started();
            int(status)
        };
        match &self.tree[node].source.kind {
            NodeKind::Task(id, args) => {
                let args = self.arguments(args, scope);
                self.trace_start(node, || self.given(*id, &args));
                self.fill_frame(*id, &args, self.lane(lane).status.offset);
                self.run_hook(&self.task_site(node), HookKind::Start)
            }
            NodeKind::Wait(args) => {
                let deadline = self.draw_deadline(&args[0], &args[1], scope);
                self.store(self.wait_deadline(lane), deadline);
                self.trace_start(node, || {
                    vec![(Base::Duration.plain(), vec![self.binary(BinOp::Sub, deadline, self.now())])]
                });
                int(status::RUNNING)
            }
            NodeKind::Check(condition) => {
                let holds = self.scalar(condition, scope);
                started();
                self.select(holds, int(status::SUCCESS), int(status::FAILURE))
            }
            NodeKind::Do(block) => {
                started();
                self.run_block(block, scope, &[int(status::SUCCESS)])[0]
            }
            NodeKind::Succeed => at_once(status::SUCCESS),
            NodeKind::Fail => at_once(status::FAILURE),
            NodeKind::Idle | NodeKind::WaitFor(_) => at_once(status::LIVE),
            NodeKind::Sequence { .. }
            | NodeKind::Selector { .. }
            | NodeKind::SimpleParallel { .. }
            | NodeKind::Parallel { .. }
            | NodeKind::RandomSequence
            | NodeKind::RandomSelector
            | NodeKind::UtilitySelector
            | NodeKind::Uninterruptible(_)
            | NodeKind::Race
            | NodeKind::Finally
            | NodeKind::Call(..)
            | NodeKind::Passed(_)
            | NodeKind::Error => unreachable!("it is no task"),
        }
    }

    /// Takes the answer of a tick or a message. 5.2: an aborting task's result only completes its abort.
    fn settle(&self, lane: LaneId, answer: Operand) {
        let place = self.lane(lane).status;
        let aborting = self.has(self.load(place), status::ABORTING);
        let goes_on = || self.store(place, self.binary(BinOp::Or, answer, aborting));
        self.if_else(self.has(answer, status::LIVE), goes_on, || {
            self.store(place, self.select(aborting, int(0), answer));
            self.step_after_result();
            if self.traced {
                let signal = |signal| self.signal(signal, int(lane.0 as i32), answer);
                self.if_else(aborting, || signal(Signal::Aborted), || signal(Signal::Finish));
            }
        });
    }

    /// 1.5: ticks the tasks whose status has the given flag, and answers when one next wants a tick.
    pub(super) fn tick_tasks(&self, lane: LaneId) {
        let (which, place) = (self.param(Ty::I32), self.lane(lane).status);
        let before = self.load(place);
        self.if_ever(self.not(self.binary(BinOp::And, before, which)), || {
            // An abort in a later step of this tick may have asked for ticks.
            let wanted = status::ABORTING | status::TICKS;
            let asked = if self.fresh() == 0 { int(0) } else { self.with(BinOp::Eq, self.has(before, wanted), wanted) };
            self.ret(&[self.select(asked, long(0), long(NEVER))]);
        });
        let answer = self.variable(int(status::LIVE));
        self.dispatch(lane, Hook::Tick, |handler| match handler {
            Handler::Wait => {
                self.unless(self.is_due(self.wait_deadline(lane)), || {
                    if self.fresh() != 0 {
                        self.store(place, int(status::RUNNING));
                    }
                    self.ret(&[self.load(self.wait_deadline(lane))]);
                });
                self.assign(answer, int(status::SUCCESS));
            }
            Handler::Extern(id) => self.assign(answer, self.extern_hook(lane, id, Hook::Tick)),
            Handler::WaitFor(_) => {}
            Handler::Scripted(node, _) => self.assign(answer, self.run_hook(&self.task_site(node), HookKind::Tick)),
            Handler::Parallel(node) => {
                let wakes = self.tree.lanes_of(node).map(|inner| self.ask(inner, LaneRoutine::TickTasks, &[which]));
                self.ret(&[wakes.fold(long(NEVER), |soonest, wake| self.binary(BinOp::Min, soonest, wake))]);
            }
        });
        let answer = Operand::Reg(answer);
        self.if_ever(self.binary(BinOp::Ne, answer, before), || self.ret(&[self.take_answer(lane, answer)]));
        self.ret(&[long(0)]);
    }

    /// Takes the answer of a tick, and gives when the task next wants one.
    pub(super) fn take_answer(&self, lane: LaneId, answer: Operand) -> Operand {
        self.settle(lane, answer);
        self.select(self.has(answer, status::TICKS), long(0), long(NEVER))
    }

    /// 1.2
    pub(super) fn deliver(&self, lane: LaneId) {
        let answer = self.variable(int(status::UNCHANGED));
        self.unless(self.has(self.load(self.lane(lane).status), status::LIVE | status::TICKS), || self.ret(&[]));
        self.dispatch(lane, Hook::Message, |handler| match handler {
            Handler::Extern(id) => {
                self.assign(answer, self.extern_hook(lane, id, Hook::Message));
                self.if_(Operand::Reg(answer), || self.heard());
            }
            Handler::WaitFor(node) => {
                let NodeKind::WaitFor(pattern) = &self.tree[node].source.kind else { return };
                self.if_message_is(pattern, || {
                    self.unpack(pattern, &self.scope_of(node));
                    self.assign(answer, int(status::SUCCESS));
                });
            }
            Handler::Scripted(node, _) => self.assign(answer, self.run_message_hooks(&self.task_site(node))),
            Handler::Parallel(node) => {
                self.tree.lanes_of(node).for_each(|inner| self.tell(inner, LaneRoutine::Deliver, &[]))
            }
            Handler::Wait => {}
        });
        self.if_(Operand::Reg(answer), || self.settle(lane, Operand::Reg(answer)));
    }

    /// Only with `cleanups_too` does it reach into a cleanup.
    pub(super) fn abort_lane(&self, lane: LaneId, cleanups_too: Operand) {
        self.tell(lane, LaneRoutine::Abort, self.tree.top(lane).contents.cleanups.then_some(cleanups_too).as_slice());
    }

    /// Aborts the lane's running tasks, last index first. 5.2: none is aborted twice.
    pub(super) fn abort(&self, lane: LaneId) {
        let cleanups_too = if self.tree.top(lane).contents.cleanups { self.param(Ty::I32) } else { int(0) };
        let place = self.lane(lane).status;
        let before = self.load(place);
        let running = self.with(BinOp::Eq, self.has(before, status::LIVE | status::ABORTING), status::LIVE);
        let aborted = || self.signal(Signal::Abort, int(lane.0 as i32), int(0));
        self.switch(self.load(self.lane(lane).leaf), self.parallels(lane), |node| {
            for inner in self.tree.lanes_of(node).rev() {
                self.if_(if self.tree.is_cleanup(inner) { cleanups_too } else { int(1) }, || {
                    self.abort_lane(inner, cleanups_too)
                });
            }
            self.if_(running, || {
                aborted();
                match self.tree[node].source.kind {
                    NodeKind::Finally => self.update(place, BinOp::Or, status::ABORTING),
                    _ => self.store(place, self.has(before, !status::LIVE)),
                }
            });
            self.ret(&[]);
        });
        self.unless(running, || self.ret(&[]));
        aborted();
        self.store(place, int(status::LIVE | status::ABORTING));
        let answer = self.variable(int(0));
        self.dispatch(lane, Hook::Abort, |handler| match handler {
            Handler::Extern(id) => self.assign(answer, self.extern_hook(lane, id, Hook::Abort)),
            Handler::Scripted(node, _) => self.assign(answer, self.run_hook(&self.task_site(node), HookKind::Abort)),
            Handler::Wait | Handler::WaitFor(_) | Handler::Parallel(_) => {}
        });
        let answer = Operand::Reg(answer);
        if self.traced {
            self.if_(self.has(answer, status::LIVE), || self.signal(Signal::Linger, int(0), int(0)));
        }
        // One that started in this step is still owed its tick.
        let aborting =
            self.binary(BinOp::Or, self.with(BinOp::Or, answer, status::ABORTING), self.has(before, self.fresh()));
        let aborting = self.select(self.has(answer, status::TICKS), aborting, int(status::LIVE | status::ABORTING));
        self.store(place, self.select(self.has(answer, status::LIVE), aborting, int(0)));
    }

    /// Answers whether an abort is still going on in the lane, or in one inside it.
    pub(super) fn is_aborting(&self, lane: LaneId) {
        self.switch(self.load(self.lane(lane).leaf), self.parallels(lane), |node| {
            for inner in self.tree.lanes_of(node) {
                self.if_(self.ask(inner, LaneRoutine::IsAborting, &[]), || self.ret(&[int(1)]));
            }
        });
        self.ret(&[self.has(self.load(self.lane(lane).status), status::ABORTING)]);
    }

    pub(super) fn size_of_arguments(&self, id: CallableId) -> u32 {
        let params = self.tree.program[id].params.iter().map(|&param| &self.tree.program[param]);
        params
            .map(|param| {
                if param.kind == LocalKind::Out { ramus_runtime::abi::OUT_KEY.size() } else { param.ty.stored().size() }
            })
            .sum()
    }
}
