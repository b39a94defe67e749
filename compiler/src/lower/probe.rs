//! Code for a [probe](ramus_runtime::host::probe), which makes an agent's draws and is told whether its claims hold;
//! and the draws that a test fixes.

use ramus_runtime::abi::{Signal, header, hook, life, status, task};
use ramus_runtime::host::probe::Ask;
use ramus_runtime::ir::{BinOp, Operand, Place, Space, Ty, Verified, Width};
use ramus_runtime::value::Base;

use super::Emitter;
use super::code::Scope;
use super::data::reference_to;
use crate::hir::{self, Expr, LocalId, NodeKind, Target};
use crate::ir::builder::{int, long};
use crate::operations::Scalars;
use crate::plan::layout::frame_of;
use crate::plan::tree::{InstanceId, NodeId};
use crate::plan::{Mocks, Plan};
use crate::source::Files;

/// A draw that is given has 24 bits, as `random()` has.
const STEPS: f32 = (1 << 24) as f32;

impl Plan<'_> {
    /// A traced module whose [`Entry::Remove`](ramus_runtime::abi::Entry::Remove) evaluates the claims instead.
    pub fn lower_for_probe(&self, files: &Files) -> Verified {
        self.lower_with(true, None, Some(files))
    }
}

impl<'p> Emitter<'_, 'p> {
    /// A probe needs few of the signals.
    pub(super) fn reports(&self, signal: Signal) -> bool {
        use Signal::*;
        self.probed.is_none() || matches!(signal, Enter | Skip | Abort | Leave | Restart | Takeover | Decide | Stop)
    }

    /// Tells a probe of the range that the next draw is for.
    pub(super) fn announce_draw(&self, ask: Ask, ends: [Operand; 2]) {
        if self.probed.is_some() {
            let ty = if self.type_of(ends[0]).is_float() { Base::Float } else { Base::Duration }.plain();
            self.scoped(|| self.exchange([hook::TRACE, ask.detail()], &[ty; 2], &ends.map(|end| vec![end]), None));
        }
    }

    /// Returns a draw's bits if a probe or a test gives them.
    pub(super) fn given_draw(&self) {
        if self.probed.is_some() {
            let steps = self.exchange([hook::TRACE, Ask::Draw.detail()], &[], &[], Some(Base::Int.plain()))[0];
            return self.ret(&[self.with(BinOp::Shl, self.convert(Ty::I64, steps), 40)]);
        }
        let key = self.tree.program.draw_number.and_then(|key| self.tree.key(hir::Place::Key(key), InstanceId(0)));
        let (Mocks::Test(test), Some(key)) = (self.plan.mocks, key) else { return };
        let next = Place::new(Space::State, self.layout.keys[key as usize].offset, Width::I32);
        let arms = (0..)
            .zip(&test.draws)
            .filter_map(|(index, &fraction)| Some((index, (fraction? * STEPS).min(STEPS - 1.0) as i64)));
        self.switch(self.load(next), arms, |steps| {
            self.update(next, BinOp::Add, 1);
            self.ret(&[long(steps << 40)]);
        });
    }

    pub(super) fn evaluate_claims(&self) {
        let scope = Scope::new(InstanceId(0), int(0));
        for claim in self.plan.mocks.test().map_or(&[][..], hir::Test::claims) {
            let cause = claim.cause.as_ref().map_or(int(1), |cause| self.scalar(cause, &scope));
            let truths = [vec![cause], self.value(&claim.expected, &scope)];
            self.scoped(|| self.exchange([hook::TRACE, Ask::Claim.detail()], &[Base::Bool.plain(); 2], &truths, None));
        }
    }

    /// `active(target)` in a claim, or without a target `result()`.
    pub(super) fn inspect(&self, target: Option<&Target>, args: &'p [Expr], scope: &Scope) -> Operand {
        let (Some(target), Some(files)) = (target, self.probed) else {
            let has = |stage| self.has(self.load(header::LIFE), stage);
            let otherwise = self.select(has(life::FAILED), int(status::FAILURE), int(status::RUNNING));
            return self.select(has(life::SUCCEEDED), int(status::SUCCESS), otherwise);
        };
        let params = if let Target::Runs(_, params) = target { &params[..] } else { &[] };
        let (wanted, found): (Vec<_>, _) =
            (args.iter().map(|arg| self.value(arg, scope)).collect(), self.variable(int(0)));
        for node in self.tree.targets(target, files) {
            let mut is_it = self.is_running(node);
            for (&param, wanted) in params.iter().zip(&wanted) {
                is_it = self.choose(is_it, || vec![self.started_with(node, param, wanted)], || vec![int(0)])[0];
            }
            self.if_(is_it, || self.assign(found, int(1)));
        }
        Operand::Reg(found)
    }

    /// A lane's bytes are its own only while its parallel is active.
    fn is_running(&self, node: NodeId) -> Operand {
        let owners = std::iter::successors(Some(node), |&inner| self.tree.top(self.tree[inner].lane).parent);
        let is_live = || self.has(self.load(self.lane(self.tree[node].lane).status), status::LIVE);
        let first = if self.tree[node].source.kind.is_task() { is_live() } else { int(1) };
        owners.fold(first, |all, owner| self.select(self.is_active(owner), all, int(0)))
    }

    fn started_with(&self, node: NodeId, param: LocalId, wanted: &Scalars) -> Operand {
        let NodeKind::Task(id, _) = self.tree[node].source.kind else { return int(0) };
        let (program, lane) = (self.tree.program, self.lane(self.tree[node].lane));
        let offset = match self.plan.body(id) {
            Some(body) => {
                let frame = frame_of(program, id, body);
                lane.status.offset + frame.iter().find(|(local, _)| *local == param).map_or(0, |&(_, offset)| offset)
            }
            None => {
                let position = program[id].params.iter().take_while(|&&earlier| earlier != param).count();
                let sizes = crate::plan::signature(program, id).params.into_iter().map(|earlier| earlier.size());
                lane.frame() + task::ARGS + sizes.take(position).sum::<u32>()
            }
        };
        let ty = program[param].ty.stored();
        let had = self.read_at(ty, reference_to(Space::State, offset));
        match ty.is_aggregate() {
            true => self.equal(ty, &had, wanted),
            false => crate::operations::apply(self, hir::Op::Eq, &[had, wanted.clone()])[0],
        }
    }
}
