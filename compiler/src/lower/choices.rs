//! Composites that choose their next child, by score or by chance (rules 9).
//!
//! What the children are worth is written to a row of floats in the scratch, so that one loop serves every composite.

use ramus_runtime::abi::Signal;
use ramus_runtime::host::probe::Ask;
use ramus_runtime::ir::{BinOp, BlockId, Operand, Place, Space, Ty, UnOp, Width};

use super::Emitter;
use super::data::reference_to;
use super::routines::{LaneRoutine, Routine};
use crate::hir::{Expr, Shape, Turns};
use crate::ir::builder::int;
use crate::operations::float;
use crate::plan::tree::{DecoratorId, NodeId, PartId};

const WORTH: Width = Width::F32;

impl<'p> Emitter<'_, 'p> {
    fn children(&self, node: NodeId) -> impl Iterator<Item = (u32, NodeId)> {
        (0..).zip(self.tree[node].children.iter().copied())
    }

    fn child_count(&self, node: NodeId) -> Operand {
        int(self.tree[node].children.len() as i32)
    }

    fn tried(&self, node: NodeId) -> Operand {
        reference_to(Space::State, self.layout.memories[&node].offset)
    }

    fn in_row(&self, row: Operand, index: Operand) -> Operand {
        self.binary(BinOp::Add, row, self.with(BinOp::Mul, index, WORTH.size()))
    }

    /// Makes the child with this index the only one tried, or with -1 none.
    pub(super) fn try_only(&self, node: NodeId, index: Operand) {
        self.call(Routine::SetTried, &[self.tried(node), self.child_count(node), index]);
    }

    pub(super) fn set_tried(&self) {
        let [tried, count, only] = [Ty::I32; 3].map(|ty| self.param(ty));
        self.count(int(0), count, |index| {
            self.store_at(self.binary(BinOp::Add, tried, index), Width::U8, self.binary(BinOp::Eq, index, only));
        });
    }

    /// A score or a weight, or 0 if it needs an optional that is `none`.
    fn or_zero(&self, worth: &'p Expr, node: NodeId) -> Operand {
        let (value, mut scope, done) = (self.variable(float(0.0)), self.scope_of(node), self.block());
        scope.on_none = Some(done);
        self.assign(value, self.scalar(worth, &scope));
        self.fall_into(done);
        Operand::Reg(value)
    }

    /// 9.1: answers with the row. A child that has been tried is worth 0, unless the parameter asks for all.
    pub(super) fn weigh(&self, node: NodeId) {
        let (all, row) = (self.param(Ty::I32), self.reserve(WORTH.size() * self.tree[node].children.len() as u32));
        self.trace(Signal::Weigh, self.tree[node].part);
        for (index, child) in self.children(node) {
            let place = Place::new(Space::Scratch, row + index * WORTH.size(), WORTH);
            let is_tried = self.load_at(self.plus(self.tried(node), index), Width::U8);
            self.store(place, float(0.0));
            self.unless(self.select(all, int(0), is_tried), || {
                let worth = self.tree[child].source.worth().map_or(float(1.0), |worth| self.or_zero(worth, node));
                let worth = self.select(self.binary(BinOp::Eq, worth, worth), worth, float(0.0));
                self.store(place, worth);
                if self.traced {
                    self.signal(Signal::Worth, int(self.tree[child].part.0 as i32), self.unary(UnOp::Bits, worth));
                }
            });
        }
        self.ret(&[reference_to(Space::Scratch, row)]);
    }

    /// Answers with the index of the next child, or with the number of children.
    pub(super) fn choose_child(&self, node: NodeId) {
        let (row, count) = (self.call(Routine::Weigh(node), &[int(0)])[0], self.child_count(node));
        if let Some(margin) = self.tree.margin(node) {
            self.looked(margin);
            self.trace_observer(Signal::Saw, margin, true);
        }
        let index = match self.tree[node].source.kind.shape() {
            Shape::Series { turns: Turns::Drawn, .. } => self.call(Routine::PickByChance, &[row, count]),
            _ => self.call(Routine::PickBest, &[row, count, float(0.0)]),
        }[0];
        let is_child = self.binary(BinOp::Lt, index, count);
        self.if_(is_child, || self.store_at(self.binary(BinOp::Add, self.tried(node), index), Width::U8, int(1)));
        if self.traced {
            let chosen = self.variable(int(-1));
            self.switch(index, self.children(node), |child| self.assign(chosen, int(self.tree[child].part.0 as i32)));
            self.signal(Signal::Choose, int(self.tree[node].part.0 as i32), Operand::Reg(chosen));
        }
        self.ret(&[index]);
    }

    /// The first of the highest in a row, if that is above a bar.
    pub(super) fn pick_best(&self) {
        let (row, count, bar) = (self.param(Ty::I32), self.param(Ty::I32), self.param(Ty::F32));
        let (best, highest) = (self.variable(count), self.variable(bar));
        self.count(int(0), count, |index| {
            let worth = self.load_at(self.in_row(row, index), WORTH);
            self.if_(self.binary(BinOp::Lt, Operand::Reg(highest), worth), || {
                self.assign(best, index);
                self.assign(highest, worth);
            });
        });
        self.ret(&[Operand::Reg(best)]);
    }

    /// 9.2. The sums are doubles, so that neither many weights nor large ones lose a share.
    pub(super) fn pick_by_chance(&self) {
        let (row, count) = (self.param(Ty::I32), self.param(Ty::I32));
        let double = |x: f64| Operand::Const(Ty::F64, x.to_bits());
        let (left, last) = (self.variable(double(0.0)), self.variable(count));
        let for_candidates = |op, then: &dyn Fn(Operand)| {
            self.count(int(0), count, |index| {
                let weight = self.load_at(self.in_row(row, index), WORTH);
                self.if_(self.binary(BinOp::Lt, float(0.0), weight), || {
                    let weight = self.select(self.binary(BinOp::Lt, weight, float(f32::MAX)), weight, float(f32::MAX));
                    self.assign(left, self.binary(op, Operand::Reg(left), self.convert(Ty::F64, weight)));
                    (op == BinOp::Add).then(|| self.announce_draw(Ask::Weight, [weight; 2]));
                    then(index);
                });
            });
        };
        for_candidates(BinOp::Add, &|index| self.assign(last, index));
        self.if_(self.binary(BinOp::Eq, Operand::Reg(last), count), || self.ret(&[count]));
        let bits = self.convert(Ty::F64, self.with(BinOp::Shr, self.call(Routine::Draw, &[])[0], 11));
        let share = self.binary(BinOp::Mul, bits, double(1.0 / (1u64 << 53) as f64));
        self.assign(left, self.binary(BinOp::Mul, Operand::Reg(left), share));
        for_candidates(BinOp::Sub, &|index| {
            self.if_(self.binary(BinOp::Lt, Operand::Reg(left), double(0.0)), || self.ret(&[index]))
        });
        self.ret(&[Operand::Reg(last)]);
    }

    fn score_part(&self, child: NodeId) -> PartId {
        let score = self.tree.decorators(child).find(|(_, kind)| kind.worth().is_some());
        score.map_or(self.tree[child].part, |(id, _)| self.tree[id].part)
    }

    /// 9.4: returns as [`notice`](Self::notice) does if a child takes over, and otherwise goes to `next`.
    pub(super) fn look_at_scores(&self, id: DecoratorId, margin: f32, next: BlockId) {
        let node = self.tree[id].node;
        let (lane, [first, last], count) = (self.tree[node].lane, self.tree[node].numbers, self.child_count(node));
        let position = self.load(self.lane(lane).position);
        self.unless(self.within(position, [first + 1, last]), || {
            // Between two children it keeps its reason to look.
            self.stay_busy();
            self.jump(next);
        });
        self.trace(Signal::Look, self.tree[id].part);
        self.looked(id);
        self.trace_observer(Signal::Saw, id, true);
        let (row, current) = (self.call(Routine::Weigh(node), &[int(1)])[0], self.variable(int(0)));
        let children: Vec<_> = self.children(node).collect();
        self.bisect(&children, position, &|(_, child)| child, &|(index, _)| self.assign(current, int(index as i32)));
        let bar = self.binary(BinOp::Add, self.load_at(self.in_row(row, Operand::Reg(current)), WORTH), float(margin));
        let bar = self.select(self.binary(BinOp::Lt, float(0.0), bar), bar, float(0.0));

        let (again, number, score) = (self.block(), self.variable(int(0)), self.variable(int(0)));
        self.fall_into(again);
        let index = self.call(Routine::PickBest, &[row, count, bar])[0];
        self.jump_if(self.binary(BinOp::Eq, index, count), next);
        self.store_at(self.in_row(row, index), WORTH, float(0.0));
        self.switch(index, self.children(node), |child| {
            self.assign(number, int(self.number(child) as i32));
            self.assign(score, int(self.score_part(child).0 as i32));
        });
        let (number, score) = (Operand::Reg(number), Operand::Reg(score));
        let request = self.with(BinOp::Mul, number, 2);
        let found =
            self.ask(lane, LaneRoutine::Search, &[self.with(BinOp::Add, request, self.first_request(lane)), number]);
        self.if_(found, || {
            self.try_only(node, index);
            self.switch(index, self.children(node), |child| self.unwatch_rest(lane, self.bits_inside(child).end));
            self.accept(lane, (Signal::Takeover, score), request, self.with(BinOp::Add, found, 1));
        });
        self.signal(Signal::Fruitless, score, int(0));
        self.jump(again);
    }
}
