//! Services (rules 6). None has a flag of its own: a service is running while its branch contains its lane's leaf.

use ramus_runtime::abi::{self, Signal};
use ramus_runtime::ir::{BinOp, Bytes, Operand, Place, Ty, Width};

use super::Emitter;
use super::paths::Way;
use super::routines::{LaneRoutine, Routine};
use crate::hir::{Expr, ExprKind, HookKind};
use crate::ir::builder::{int, long};
use crate::plan::layout::ServiceLayout;
use crate::plan::tree::{LaneId, NodeId, ServiceId};

/// In the place of an old leaf: every running service is meant, in inner lanes too.
const EVERY: i32 = -1;

impl Emitter<'_, '_> {
    pub(super) fn top_services(&self) -> impl DoubleEndedIterator<Item = ServiceId> {
        let count = self.tree.services.iter().take_while(|service| service.top).count();
        (0..count as u32).map(ServiceId)
    }

    /// A node's services that start and stop with it.
    pub(super) fn switched(&self, node: NodeId) -> impl DoubleEndedIterator<Item = ServiceId> {
        self.tree.services_of(node).filter(|&id| !self.tree[id].top)
    }

    /// The nodes of a lane that have such services, and its parallels that hold some.
    fn served(&self, lane: LaneId) -> Vec<NodeId> {
        let holds_some = |node: NodeId| {
            !self.tree[node].lanes.is_empty()
                && self.tree[self.tree[node].last].services.end > self.tree[node].services.end
        };
        self.tree
            .lane(lane)
            .iter()
            .copied()
            .filter(|&node| self.switched(node).next().is_some() || holds_some(node))
            .collect()
    }

    /// 6.2: whether a node on the path of one leaf keeps its services when the lane moves to or from `other`.
    fn keeps(&self, node: NodeId, other: Operand) -> Operand {
        if self.tree[node].source.kind.is_task() { int(0) } else { self.contains(node, other) }
    }

    pub(super) fn switch_services_off(&self, lane: LaneId, old: Operand, new: Operand) {
        if !self.served(lane).is_empty() {
            self.tell(lane, LaneRoutine::StopServices, &[old, new]);
        }
    }

    pub(super) fn stop_all_services(&self, lane: LaneId) {
        self.switch_services_off(lane, self.load(self.lane(lane).leaf), int(0));
    }

    pub(super) fn stop_services(&self, lane: LaneId) {
        let (old, new) = (self.param(Ty::I32), self.param(Ty::I32));
        self.along_path(&self.served(lane), old, Way::Up, &|node| {
            self.tree.lanes_of(node).rev().for_each(|inner| self.stop_all_services(inner));
            self.unless(self.keeps(node, new), || self.switched(node).rev().for_each(|id| self.stop_service(id)));
        });
    }

    pub(super) fn stop_top_services(&self) {
        self.top_services().rev().for_each(|id| self.stop_service(id));
    }

    pub(super) fn switch_services_on(&self, lane: LaneId, old: Operand, new: Operand) {
        let served = self.served(lane);
        self.along_path(&served, new, Way::Down, &|node| {
            self.unless(self.keeps(node, old), || self.switched(node).for_each(|id| self.start_service(id)));
        });
        if !served.is_empty() {
            self.tell(lane, LaneRoutine::TickServices, &[old]);
        }
    }

    pub(super) fn tick_running_services(&self, lane: LaneId) {
        if !self.served(lane).is_empty() {
            self.tell(lane, LaneRoutine::TickServices, &[int(EVERY)]);
        }
    }

    /// Ticks those that are due of the services that the lane's leaf has and an old leaf had not.
    pub(super) fn tick_services(&self, lane: LaneId) {
        let old = self.param(Ty::I32);
        self.along_path(&self.served(lane), self.load(self.lane(lane).leaf), Way::Down, &|node| {
            self.unless(self.keeps(node, old), || self.switched(node).for_each(|id| self.tick_if_due(id)));
            if !self.tree[node].lanes.is_empty() {
                self.if_(self.with(BinOp::Eq, old, EVERY), || {
                    self.tree.lanes_of(node).for_each(|inner| self.tick_running_services(inner))
                });
            }
        });
    }

    fn service(&self, id: ServiceId) -> &ServiceLayout {
        &self.layout.services[id.0 as usize]
    }

    /// Turns the time that a stopped service is owed into the time from which it counts, or back.
    fn turn_clock(&self, id: ServiceId) {
        if let Some(since) = self.service(id).since {
            self.store(since, self.binary(BinOp::Sub, self.now(), self.load(since)));
        }
    }

    /// 6.5: whether anything could tell its ticks from none.
    fn has_timer(&self, id: ServiceId) -> bool {
        let (source, instance) = (self.tree[id].source, self.tree[self.tree[id].node].instance);
        let calls = |arg: &Expr| arg.any(&|expr| matches!(expr.kind, ExprKind::Call(_)));
        self.tree.program[source.callable].body.as_ref().is_none_or(|body| body.hook(HookKind::Tick).is_some())
            || source.tick_on_search
            || source.interval.constant().is_none()
            || !source.deviation.is(0)
            || source.args.iter().any(|arg| calls(arg) || self.tree.uses(arg, instance).polled)
    }

    pub(super) fn start_service(&self, id: ServiceId) {
        let source = self.tree[id].source;
        if source.restart_timer && !source.tick_on_search && self.has_timer(id) {
            self.draw_delay(id);
        }
        self.turn_clock(id);
        self.service_hook(id, HookKind::Enter, long(0));
    }

    fn stop_service(&self, id: ServiceId) {
        self.turn_clock(id);
        self.service_hook(id, HookKind::Exit, long(0));
    }

    pub(super) fn tick_if_due(&self, id: ServiceId) {
        let &ServiceLayout { deadline, since, period, .. } = self.service(id);
        if !self.has_timer(id) {
            // A lone service's deadline is the alarm, which has rung to start it.
            (self.layout.alarm == Some(deadline)).then(|| self.store(deadline, long(abi::NEVER)));
            return;
        }
        let tick = || {
            let last = period.map(|period| {
                // Until its first delay is drawn, the deadline is 0.
                let deadline = self.load(deadline);
                self.select(deadline, self.with(BinOp::Sub, deadline, period), self.now())
            });
            let last = last.or_else(|| since.map(|since| self.load(since)));
            let dt = last.map_or(long(0), |last| self.binary(BinOp::Sub, self.now(), last));
            since.into_iter().for_each(|since| self.store(since, self.now()));
            if self.tree[id].source.tick_on_search {
                _ = self.call(Routine::TickService(id), &[dt])
            } else {
                self.tick_service(id, dt)
            }
        };
        self.if_else(self.is_due(deadline), tick, || self.set_alarm(self.load(deadline)));
    }

    /// 6.4
    pub(super) fn tick_on_search(&self, node: NodeId) {
        for id in self.tree.services_of(node).filter(|&id| self.tree[id].source.tick_on_search) {
            if let Some(since) = self.service(id).since {
                let running = if self.tree[id].top {
                    int(1)
                } else {
                    self.contains(node, self.load(self.lane(self.tree[node].lane).leaf))
                };
                self.store(since, self.select(running, self.now(), long(0)));
            }
            self.call(Routine::TickService(id), &[long(0)]);
        }
    }

    pub(super) fn tick_service(&self, id: ServiceId, dt: Operand) {
        self.service_hook(id, HookKind::Tick, dt);
        self.draw_delay(id);
    }

    fn draw_delay(&self, id: ServiceId) {
        let service = &self.tree[id];
        let deadline =
            self.draw_deadline(&service.source.interval, &service.source.deviation, &self.scope_of(service.node));
        self.store(self.service(id).deadline, deadline);
        self.set_alarm(deadline);
    }

    pub(super) fn service_hook(&self, id: ServiceId, kind: HookKind, dt: Operand) {
        self.scoped(|| self.call_service(id, kind, dt));
    }

    fn call_service(&self, id: ServiceId, kind: HookKind, dt: Operand) {
        let (service, layout) = (&self.tree[id], self.service(id));
        let (callable, part) = (service.source.callable, int(service.part.0 as i32));
        let signal = match kind {
            HookKind::Enter => Some(Signal::ServiceEnter),
            HookKind::Exit => Some(Signal::ServiceExit),
            HookKind::Tick => Some(Signal::ServiceTick),
            HookKind::Message(_) => None,
            HookKind::Start | HookKind::Abort | HookKind::Call => unreachable!("no service has it"),
        };
        signal.into_iter().for_each(|signal| self.trace(signal, service.part));
        let args = self.arguments(&service.source.args, &self.scope_of(service.node));
        if self.plan.body(callable).is_some() {
            let site = self.service_site(callable, args, layout.frame, part, dt);
            if let Some(ready) = layout.ready {
                self.unless(self.load(ready), || {
                    self.store(ready, int(1));
                    self.run_variables(&site);
                });
            }
            if let HookKind::Message(_) = kind {
                self.run_message_hooks(&site)
            } else {
                self.run_hook(&site, kind)
            };
            return;
        }
        let types = service.source.args.iter().map(|arg| arg.ty.stored());
        let Bytes { space, offset, length } =
            self.room_for(types, abi::service::ARGS + self.size_of_arguments(callable));
        self.store(Place::new(space, offset + abi::service::DT, Width::I64), dt);
        self.store(Place::new(space, offset + abi::service::PART, Width::I32), part);
        self.store_arguments(callable, &args, space, offset + abi::service::ARGS);
        self.call_game(callable, kind.hook(), space, offset..offset + length);
    }
}
