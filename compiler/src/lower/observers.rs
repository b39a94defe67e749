//! Observers (rules 4). Each has one bit in three sets: it is watching, it has a reason to look, it last saw `true`.
//!
//! A write to a key and a timer that runs out both only set the second, so a step looks at `watching & changed`
//! and at nothing else. The observers inside a branch are neighbours, so they stop watching by one mask.

use std::ops::Range;

use ramus_runtime::abi::Signal;
use ramus_runtime::ir::{BinOp, BlockId, Operand, Place, Ty, UnOp};

use super::Emitter;
use super::data::reference_to;
use super::holds::Hold;
use super::paths::FEW;
use super::routines::LaneRoutine;
use crate::hir::{DecoratorKind, Trigger};
use crate::ir::builder::{int, long};
use crate::plan::layout::by_word;
use crate::plan::tree::{DecoratorId, LaneId, NodeId};

/// The words that a range of bits touches, with the mask of each.
fn masks(bits: Range<u32>) -> impl Iterator<Item = (usize, i64)> {
    let below =
        |bit: u32, word: u32| u64::MAX.checked_shl(bit.saturating_sub(64 * word)).map_or(u64::MAX, |above| !above);
    let words = bits.start / 64..bits.end.div_ceil(64);
    words
        .map(move |word| (word as usize, (below(bits.end, word) & !below(bits.start, word)) as i64))
        .filter(|&(_, mask)| mask != 0)
}

impl Emitter<'_, '_> {
    /// The bits of a node's own observers.
    pub(super) fn bits_of(&self, node: NodeId) -> Range<u32> {
        self.layout.bit_from(self.tree[node].decorators.start)..self.layout.bit_from(self.tree[node].decorators.end)
    }

    /// The bits of the observers that a branch contains.
    pub(super) fn bits_inside(&self, node: NodeId) -> Range<u32> {
        self.bits_of(node).end..self.bits_of(self.tree[node].last).end
    }

    pub(super) fn watch(&self, bits: Range<u32>) {
        masks(bits).for_each(|(word, mask)| self.update(self.layout.watching[word], BinOp::Or, mask));
    }

    pub(super) fn unwatch(&self, bits: Range<u32>) {
        self.unwatch_words(masks(bits));
    }

    /// The words of those bits that an interrupt in a lane reaches: a cleanup inside it goes on, observers and all.
    fn in_reach(&self, lane: LaneId, bits: Range<u32>) -> impl Iterator<Item = (usize, i64)> {
        let spared = self.layout.in_cleanups.get(self.tree.top(lane).cleanups_around as usize);
        masks(bits).map(move |(word, mask)| (word, mask & !spared.map_or(0, |spared| spared[word])))
    }

    fn unwatch_words(&self, words: impl Iterator<Item = (usize, i64)>) {
        for (word, mask) in words {
            let place = self.layout.watching[word];
            match masks(64 * word as u32..self.layout.observers.len() as u32).next() == Some((word, mask)) {
                true => self.store(place, Operand::Const(place.width.ty(), 0)),
                false => self.update(place, BinOp::And, !mask),
            }
        }
    }

    /// Gives observers a reason to look.
    pub(super) fn mark(&self, bits: &[u32]) {
        self.layout.marks(bits).into_iter().for_each(|(word, mask)| self.update(word, BinOp::Or, mask as i64));
    }

    pub(super) fn test_bit(&self, set: &[Place], bit: u32) -> Operand {
        self.has(self.load(set[bit as usize / 64]), 1i64 << (bit % 64))
    }

    pub(super) fn set_bit(&self, set: &[Place], bit: u32, on: bool) {
        let (op, mask) = if on { (BinOp::Or, 1i64 << (bit % 64)) } else { (BinOp::And, !(1 << (bit % 64))) };
        self.update(set[bit as usize / 64], op, mask);
    }

    /// Stops the watch of every observer of the lane from this bit on.
    pub(super) fn unwatch_rest(&self, lane: LaneId, from: u32) {
        let end = self.bits_inside(self.tree.lane(lane)[0]).end;
        if end - from <= 128 {
            self.unwatch_words(self.in_reach(lane, from..end))
        } else {
            self.tell(lane, LaneRoutine::UnwatchFrom, &[long(from.into())])
        }
    }

    /// The same for any bit, so that a lane with many observers has this code once.
    pub(super) fn unwatch_from(&self, lane: LaneId) {
        let (from, top) = (self.param(Ty::I64), self.tree.lane(lane)[0]);
        for (word, mask) in self.in_reach(lane, self.bits_of(top).start..self.bits_inside(top).end) {
            let kept = self.with(BinOp::Sub, from, 64 * word as u32);
            self.if_(self.with(BinOp::Lt, kept, 64), || {
                let gone = self.has(self.binary(BinOp::Shl, long(-1), self.with(BinOp::Max, kept, 0)), mask);
                let place = self.layout.watching[word];
                self.store(place, self.binary(BinOp::And, self.load(place), self.with(BinOp::Xor, gone, -1)));
            });
        }
    }

    /// Whether a takeover depends on what the observer saw before.
    fn remembers(&self, id: DecoratorId) -> bool {
        let source = self.tree[id].source;
        source.abort.lower()
            && !matches!(source.kind, DecoratorKind::When { on_value: Some(_), .. } | DecoratorKind::On { .. })
    }

    /// Evaluates a condition or a timer, for a search or a step (4.3).
    pub(super) fn evaluate(&self, id: DecoratorId, holds: BlockId, fails: BlockId) {
        let (yes, no) = (self.block(), self.block());
        let node = self.tree[id].node;
        self.looked(id);
        match &self.tree[id].source.kind {
            DecoratorKind::When { condition, .. } => self.branch_on(condition, &self.scope_of(node), yes, no),
            DecoratorKind::Cooldown { .. } => self.branch(self.is_due(self.layout.timers[&id]), yes, no),
            DecoratorKind::TimeLimit(_) => self.branch(self.is_due(self.layout.timers[&id]), no, yes),
            DecoratorKind::Claim(key) => {
                let is_free = self.binary(BinOp::Lt, int(0), self.scalar(key, &self.scope_of(node)));
                self.branch(self.binary(BinOp::Or, is_free, self.is_active(node)), yes, no)
            }
            DecoratorKind::On { .. } => {
                let bit = self.layout.bit(id).expect("an `@on` is an observer");
                self.jump_unless(self.test_bit(&self.layout.held, bit), no);
                self.keep_looking(bit);
                self.jump(yes);
            }
            DecoratorKind::Loop { .. }
            | DecoratorKind::Each { .. }
            | DecoratorKind::Score(_)
            | DecoratorKind::Weight(_)
            | DecoratorKind::Finally
            | DecoratorKind::Margin { .. }
            | DecoratorKind::ForceSuccess
            | DecoratorKind::ForceFailure
            | DecoratorKind::Invert => {
                unreachable!("it is no condition and no timer")
            }
        }
        for (block, truth, next) in [(yes, true, holds), (no, false, fails)] {
            self.at(block);
            self.trace_observer(Signal::Saw, id, truth);
            if let Some(bit) = self.layout.bit(id).filter(|_| self.remembers(id)) {
                self.set_bit(&self.layout.held, bit, truth);
                if !truth && self.tree[id].source.kind.trigger() == Some(Trigger::Cooldown) {
                    self.set_alarm(self.load(self.layout.timers[&id]));
                }
            }
            self.jump(next);
        }
    }

    /// Evaluates an observer only for it to remember the result.
    pub(super) fn refresh(&self, id: DecoratorId) {
        if self.layout.bit(id).is_some() {
            let after = self.block();
            self.evaluate(id, after, after);
            self.at(after);
        }
    }

    pub(super) fn looked(&self, id: DecoratorId) {
        if let Some(bit) = self.layout.bit(id) {
            self.set_bit(&self.layout.changed, bit, false);
            self.start_poll(id);
        }
    }

    /// 4.3: what happens to a condition after an earlier one has blocked its branch.
    pub(super) fn pass_over(&self, id: DecoratorId) {
        match self.tree[id].source.kind.trigger() {
            Some(Trigger::Condition | Trigger::Token) => self.trace_observer(Signal::PassedOver, id, false),
            Some(Trigger::Cooldown | Trigger::TimeLimit | Trigger::Message | Trigger::Scores) | None => {
                return self.refresh(id);
            }
        }
        self.looked(id);
        self.layout
            .bit(id)
            .filter(|_| self.remembers(id))
            .into_iter()
            .for_each(|bit| self.set_bit(&self.layout.held, bit, false));
    }

    pub(super) fn trace_observer(&self, signal: Signal, id: DecoratorId, truth: bool) {
        if self.layout.bit(id).is_some() {
            self.signal(signal, int(self.tree[id].part.0 as i32), int(truth.into()));
        }
    }

    /// 2.2: stores the first request that holds, and answers one more than the leaf that a takeover found;
    /// 1 for another request; 0 for none.
    pub(super) fn notice(&self, lane: LaneId) {
        let bits: Vec<u32> = self.tree.lane(lane).iter().flat_map(|&node| self.bits_of(node)).collect();
        let hold = self.hold(lane);
        if bits.len() > 2 * FEW {
            let arms = || bits.iter().map(|&bit| (bit - bits[0], bit));
            self.for_pending(bits[0]..bits[bits.len() - 1] + 1, |bit| {
                self.switch(self.with(BinOp::Sub, bit, bits[0]), arms(), |bit| self.look(lane, bit, hold))
            });
        } else {
            for (word, _, bits) in by_word(&bits) {
                self.for_set_bits(int(word as i32), bits, &|bit| self.look(lane, bit, hold));
            }
        }
        self.ret(&[int(0)]);
    }

    /// A word of `watching & changed`. A trial search can change both sets, so they are read anew for each observer.
    fn pending(&self, word: Operand) -> Operand {
        let [watching, changed] =
            [self.layout.watching[0], self.layout.changed[0]].map(|Place { space, offset, width }| {
                let offset =
                    self.binary(BinOp::Add, self.with(BinOp::Mul, word, width.size()), reference_to(space, offset));
                self.load_at(offset, width)
            });
        self.binary(BinOp::And, watching, changed)
    }

    /// Visits the pending bits of the words that a range touches, in order.
    fn for_pending(&self, bits: Range<u32>, visit: impl FnOnce(Operand)) {
        let for_words = |first, end| {
            self.count(first, end, |word| {
                let first = self.with(BinOp::Mul, word, 64);
                self.for_ones(|| self.pending(word), |bit| visit(self.binary(BinOp::Add, first, bit)));
            })
        };
        let Some(summary) = self.layout.summary else {
            return for_words(int(bits.start as i32 / 64), int(bits.end.div_ceil(64) as i32));
        };
        let (first, last, words) =
            (self.layout.section(bits.start), self.layout.section(bits.end - 1), self.layout.words_in_section());
        let sections = masks(first..last + 1).next().map_or(0, |(_, mask)| mask);
        self.for_ones(
            || self.has(self.load(summary), sections),
            |section| {
                let first = self.with(BinOp::Mul, section, words);
                let end = self.with(BinOp::Min, self.with(BinOp::Add, first, words), self.layout.changed.len() as u32);
                for_words(first, end);
                let left = self.variable(long(0));
                self.count(first, end, |word| {
                    self.assign(left, self.binary(BinOp::Or, self.pending(word), Operand::Reg(left)))
                });
                self.unless(Operand::Reg(left), || {
                    let bit = self.binary(BinOp::Shl, long(1), self.convert(Ty::I64, section));
                    self.store(summary, self.binary(BinOp::And, self.load(summary), self.with(BinOp::Xor, bit, -1)));
                });
            },
        );
    }

    /// Visits the positions of the ones in an `I64`, from the lowest up. The word is read anew after each.
    fn for_ones(&self, word: impl FnOnce() -> Operand, visit: impl FnOnce(Operand)) {
        let (higher, head, after) = (self.variable(long(-1)), self.block(), self.block());
        self.fall_into(head);
        let ones = self.binary(BinOp::And, word(), Operand::Reg(higher));
        self.jump_unless(ones, after);
        let negated = self.binary(BinOp::Sub, long(0), ones);
        self.assign(higher, self.binary(BinOp::Xor, ones, negated));
        // The lowest alone is a power of two, whose position is its exponent as a float.
        let float = self.unary(UnOp::Bits, self.convert(Ty::F64, self.binary(BinOp::And, ones, negated)));
        visit(self.with(BinOp::Sub, self.has(self.convert(Ty::I32, self.with(BinOp::Shr, float, 52)), 0x7ff), 1023));
        self.jump(head);
        self.at(after);
    }

    /// Visits those of some bits of a word that are pending, in order, and passes over a whole eighth of them in one test.
    fn for_set_bits(&self, word: Operand, bits: &[u32], visit: &dyn Fn(u32)) {
        let mask = bits.iter().fold(0_i64, |mask, bit| mask | 1 << (bit % 64));
        self.if_(self.has(self.pending(word), mask), || match *bits {
            [only] => visit(only),
            _ => bits.chunks(bits.len().div_ceil(8)).for_each(|some| self.for_set_bits(word, some, visit)),
        });
    }

    /// Stores an observer's request, and returns the answer from [`notice`](Self::notice).
    pub(super) fn accept(&self, lane: LaneId, (signal, part): (Signal, Operand), request: Operand, answer: Operand) {
        self.signal(signal, part, int(lane.0 as i32));
        self.store(self.lane(lane).request, request);
        self.ret(&[answer]);
    }

    /// 4.4
    fn look(&self, lane: LaneId, bit: u32, hold: Option<Hold>) {
        let id = self.layout.observers[bit as usize];
        let (node, part, source) = (self.tree[id].node, self.tree[id].part, self.tree[id].source);
        let (fields, number) = (self.lane(lane), self.number(node));
        let (inside, [holds, fails, next]) = (self.bits_inside(node), [(); 3].map(|()| self.block()));
        let accept =
            |signal, request: u32, answer| self.accept(lane, (signal, int(part.0 as i32)), int(request as i32), answer);
        self.note(format!("look at {}", self.plan.index(part)));

        // 4.8. With no request waiting, the subtraction wraps round to the largest number.
        self.if_(self.with(BinOp::Below, self.with(BinOp::Sub, self.load(fields.request), 1), 2 * number), || {
            self.ret(&[int(0)])
        });
        let mut active = self.is_active(node);
        if !source.abort.lower() {
            // 4.1: it stopped watching when its branch was closed; its bit is only now told so.
            self.unless(active, || {
                self.unwatch(bit..bit + 1);
                self.jump(next);
            });
            active = int(1);
        }
        if let Some(Hold { free: [first, last], holder }) = hold {
            let number = int(number as i32);
            self.if_(
                self.binary(BinOp::Or, self.binary(BinOp::Lt, number, first), self.binary(BinOp::Lt, last, number)),
                || {
                    self.signal(Signal::Held, int(part.0 as i32), holder);
                    self.wait_for_hold(self.tree.lane(lane)[0]);
                    self.jump(next);
                },
            );
        }
        if let DecoratorKind::Margin { margin, .. } = source.kind {
            self.look_at_scores(id, margin, next);
            return self.at(next);
        }
        self.trace(Signal::Look, part);
        let held_before = if self.remembers(id) { self.test_bit(&self.layout.held, bit) } else { int(0) };
        self.evaluate(id, holds, fails);

        self.at(fails);
        if source.abort.own() {
            self.if_(active, || {
                self.unwatch_words(self.in_reach(lane, inside.clone()));
                accept(Signal::Leave, 2 * number + 1, int(1));
            });
        }
        self.jump(next);

        self.at(holds);
        self.if_(active, || {
            if source.restarts() {
                self.unwatch_rest(lane, inside.start);
                accept(Signal::Restart, 2 * number, int(1));
            }
            self.jump(next);
        });
        if source.abort.lower() {
            self.jump_if(held_before, next);
            let found = self.ask(
                lane,
                LaneRoutine::Search,
                &[int((self.first_request(lane) + 2 * number) as i32), int(number as i32)],
            );
            self.if_(found, || {
                self.unwatch_rest(lane, inside.end);
                accept(Signal::Takeover, 2 * number, self.with(BinOp::Add, found, 1));
            });
            self.trace(Signal::Fruitless, part);
        }
        self.fall_into(next);
    }
}
