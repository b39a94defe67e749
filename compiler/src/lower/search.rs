//! The search (rules 3): from where a lane stands to its next leaf, as direct jumps between the blocks of its nodes.
//!
//! It is entered by number: at the start of the lane, after a leaf's result, or at a request. It returns
//! the leaf's number; or [`Emitter::end_of`] the lane, plus one for failure; or 0 if a trial found nothing.
//! It starts nothing, and moves the lane's position only where something can tell.

use ramus_runtime::abi::{Signal, status};
use ramus_runtime::ir::{BinOp, BlockId, Operand, Reg, Ty};

use super::Emitter;
use crate::hir::{DecoratorKind, Expr, ResultChange, Shape, Trigger};
use crate::ir::builder::int;
use crate::plan::tree::{DecoratorId, LaneId, NodeId};

/// A result, as an index into pairs of blocks.
const SUCCESS: usize = 0;
const FAILURE: usize = 1;
const STATUS: [i32; 2] = [status::SUCCESS, status::FAILURE];

#[derive(Clone, Copy)]
struct Blocks {
    /// On the way to a takeover: enters the branch, or first its parent if that is not active.
    climb: BlockId,
    enter: BlockId,
    /// The tests of a first run or a repeat.
    test: BlockId,
    /// The node has its own result.
    finished: [BlockId; 2],
    /// The branch has a result, but for forcing.
    close: [BlockId; 2],
    /// The branch is closed, and its parent goes on.
    passed: [BlockId; 2],
}

#[derive(Clone, Copy)]
struct Loop<'p> {
    id: DecoratorId,
    count: Option<&'p Expr>,
    until: Option<i32>,
    condition: Option<&'p Expr>,
}

struct Search<'e, 'a, 'p> {
    emitter: &'e Emitter<'a, 'p>,
    lane: LaneId,
    blocks: Vec<Blocks>,
    /// The numbers of the nodes that can take over, in order.
    takers: Vec<u32>,
    /// In a trial, the number of the branch that must not be passed (4.7).
    fence: Operand,
    /// The number of the branch that a takeover is on its way to.
    target: Reg,
    /// Whether the branch being tested is repeating.
    again: Reg,
    /// The branches that contain this number have started a leaf in their current run.
    ran: Reg,
}

impl<'a, 'p> std::ops::Deref for Search<'_, 'a, 'p> {
    type Target = Emitter<'a, 'p>;

    fn deref(&self) -> &Self::Target {
        self.emitter
    }
}

impl Emitter<'_, '_> {
    /// What a search returns when the lane ends in success.
    pub(super) fn end_of(&self, lane: LaneId) -> u32 {
        self.tree.lane(lane).len() as u32 + 1
    }

    /// Where the requests begin in the search's table.
    pub(super) fn first_request(&self, lane: LaneId) -> u32 {
        2 * self.end_of(lane)
    }

    pub(super) fn search(&self, lane: LaneId) {
        let (entry, fence) = (self.param(Ty::I32), self.param(Ty::I32));
        let nodes = self.tree.lane(lane);
        let pair = || [self.block(), self.block()];
        let blocks = |_| Blocks {
            climb: self.block(),
            enter: self.block(),
            test: self.block(),
            finished: pair(),
            close: pair(),
            passed: pair(),
        };
        let takes_over =
            |&node: &NodeId| self.tree[node].source.decorators.iter().any(|decorator| decorator.abort.lower());
        let search = Search {
            emitter: self,
            lane,
            blocks: nodes.iter().map(blocks).collect(),
            takers: nodes.iter().copied().filter(takes_over).map(|node| self.number(node)).collect(),
            fence,
            target: self.variable(int(0)),
            again: self.variable(int(0)),
            ran: self.variable(self.load(self.lane(lane).position)),
        };
        search.dispatch(entry);
        for &node in nodes {
            search.climb(node);
            search.enter(node);
            for result in [SUCCESS, FAILURE] {
                search.finished(node, result);
                search.close(node, result);
                search.passed(node, result);
            }
        }
    }
}

impl<'p> Search<'_, '_, 'p> {
    fn of(&self, node: NodeId) -> Blocks {
        self.blocks[self.number(node) as usize - 1]
    }

    fn has_decorator(&self, node: NodeId, test: impl Fn(&DecoratorKind) -> bool) -> bool {
        self.tree.decorators(node).any(|(_, kind)| test(kind))
    }

    /// Whether a node that can take over has a number in this range.
    fn has_taker(&self, [first, last]: [u32; 2]) -> bool {
        self.takers.get(self.takers.partition_point(|&taker| taker < first)).is_some_and(|&taker| taker <= last)
    }

    fn dispatch(&self, entry: Operand) {
        let (nodes, requests) = (self.tree.lane(self.lane), self.first_request(self.lane) as usize);
        let start = self.of(nodes[0]).enter;
        let mut cases = vec![None; 2 * requests];
        let mut jumps = Vec::new();
        for &node in nodes {
            let slot = 2 * self.number(node) as usize;
            if self.tree.is_leaf(node) {
                cases[slot..slot + 2].copy_from_slice(&self.of(node).finished.map(Some));
            }
            for decorator in &self.tree[node].source.decorators {
                if decorator.abort.own() {
                    cases[requests + slot + 1] = Some(self.of(node).passed[self.forced(node, FAILURE)]);
                }
                if decorator.abort.lower() || matches!(decorator.kind, DecoratorKind::When { on_value: Some(_), .. }) {
                    jumps.push((*cases[requests + slot].insert(self.block()), node));
                }
            }
        }
        // A table for each result. Where all its entries come to one place, as the successes of a selector's
        // children do, it is no jump at all.
        let table = |result| {
            let cases = || cases.iter().skip(result).step_by(2);
            let any = cases().find_map(|&case| case).unwrap_or(start);
            let number = self.convert(Ty::I32, self.with(BinOp::Shr, self.convert(Ty::I64, entry), 1));
            self.jump_table(number, cases().map(|case| case.unwrap_or(any)).collect(), any);
        };
        self.jump_if(self.with(BinOp::Below, entry, 2), start);
        self.if_else(self.has(entry, 1), || table(FAILURE), || table(SUCCESS));
        for (block, node) in jumps {
            self.at(block);
            self.assign(self.target, int(self.number(node) as i32));
            self.jump(self.of(node).climb);
        }
    }

    fn climb(&self, node: NodeId) {
        self.at(self.of(node).climb);
        match self.tree.parent_in_lane(node) {
            Some(parent) => self.branch(self.is_active(parent), self.of(node).enter, self.of(parent).climb),
            None => self.jump(self.of(node).enter),
        }
    }

    fn repeats(&self, node: NodeId) -> Option<Loop<'p>> {
        self.tree.decorators(node).find_map(|(id, kind)| match kind {
            DecoratorKind::Loop { count, until, condition } => {
                Some(Loop { id, count: count.as_ref(), until: *until, condition: condition.as_ref() })
            }
            _ => None,
        })
    }

    /// 3.1
    fn enter(&self, node: NodeId) {
        let (blocks, repeats) = (self.of(node), self.repeats(node));
        self.at(blocks.enter);
        if repeats.is_some() {
            self.assign(self.again, int(0));
        }
        self.fall_into(blocks.test);
        self.note(format!("enter {}", self.plan.index(self.tree[node].part)));
        let again = if repeats.is_some() { Operand::Reg(self.again) } else { int(0) };
        self.watch(self.bits_of(node));
        self.test_conditions(node, again);
        self.unless(again, || {
            if let Some(Loop { id, count, .. }) = repeats {
                count
                    .into_iter()
                    .for_each(|count| self.store(self.layout.timers[&id], self.scalar(count, &self.scope_of(node))));
                self.unless_may_run(node, blocks.close[self.inverted(node, SUCCESS)]);
            }
            self.start_time_limits(node);
        });
        if let Some(Loop { id, count: Some(_), .. }) = repeats {
            self.update(self.layout.timers[&id], BinOp::Sub, 1);
        }
        self.tick_on_search(node);
        self.go_inside(node);
    }

    /// Goes on only if the branch's `@when`s and `@cooldown`s all pass.
    fn test_conditions(&self, node: NodeId, again: Operand) {
        let conditions = self.tree.decorators(node).filter_map(|(id, kind)| match kind.trigger()? {
            Trigger::Condition => Some((id, int(0))),
            // A cooldown spans all runs of a loop.
            Trigger::Cooldown => Some((id, again)),
            Trigger::TimeLimit => None,
        });
        let conditions: Vec<_> = conditions.collect();
        // After one has failed, the rest are passed over: `rest[n]` does that from the nth on.
        let rest: Vec<BlockId> =
            conditions.iter().map(|_| self.block()).chain([self.of(node).close[FAILURE]]).collect();
        for (index, &(id, exempt)) in conditions.iter().enumerate() {
            self.unless(exempt, || {
                let (holds, fails) = (self.block(), self.block());
                self.evaluate(id, holds, fails);
                self.at(fails);
                self.trace(Signal::Block, self.tree[id].part);
                self.jump(rest[index + 1]);
                self.at(holds);
            });
        }
        let passed = self.block();
        self.jump(passed);
        for (index, &(id, exempt)) in conditions.iter().enumerate().skip(1) {
            self.at(rest[index]);
            self.unless(exempt, || self.pass_over(id));
            self.jump(rest[index + 1]);
        }
        self.at(passed);
    }

    fn unless_may_run(&self, node: NodeId, otherwise: BlockId) {
        let Some(Loop { id, count, condition, .. }) = self.repeats(node) else { return };
        if count.is_some() {
            self.jump_if(self.with(BinOp::Lt, self.load(self.layout.timers[&id]), 1), otherwise);
        }
        if let Some(condition) = condition {
            let holds = self.block();
            self.branch_on(condition, &self.scope_of(node), holds, otherwise);
            self.at(holds);
        }
    }

    fn go_inside(&self, node: NodeId) {
        let ([first, last], children) = (self.tree[node].numbers, &self.tree[node].children);
        if self.has_taker([first + 1, last]) {
            // 4.7: on the way to a takeover, earlier children are skipped and observers go on watching.
            let target = Operand::Reg(self.target);
            self.if_(self.within(target, [first + 1, last]), || {
                let ways: Vec<NodeId> =
                    children.iter().copied().filter(|&child| self.has_taker(self.tree[child].numbers)).collect();
                self.bisect(&ways, target, &|child| child, &|child| self.jump(self.of(child).enter));
            });
        }
        self.unwatch(self.bits_inside(node));
        match children.first() {
            _ if self.tree.is_leaf(node) => self.ret(&[int(first as i32)]),
            Some(&child) => self.jump(self.of(child).enter),
            None => self.jump(self.of(node).finished[FAILURE]),
        }
    }

    /// 3.3
    fn finished(&self, node: NodeId, result: usize) {
        let blocks = self.of(node);
        let done = blocks.close[self.inverted(node, result)];
        self.at(blocks.finished[result]);
        if self.repeats(node).is_some_and(|repeats| repeats.until != Some(STATUS[result])) {
            self.jump_unless(self.contains(node, Operand::Reg(self.ran)), done);
            self.unless_may_run(node, done);
            let parent = self.tree.parent_in_lane(node).map_or(0, |parent| self.number(parent));
            self.assign(self.ran, int(parent as i32));
            self.assign(self.target, int(0));
            self.assign(self.again, int(1));
            self.jump(blocks.test);
        }
        self.jump(done);
    }

    /// 3.4
    fn result_change(&self, node: NodeId) -> Option<ResultChange> {
        self.tree.decorators(node).find_map(|(_, kind)| kind.result_change())
    }

    fn inverted(&self, node: NodeId, result: usize) -> usize {
        result ^ usize::from(self.result_change(node) == Some(ResultChange::Invert))
    }

    fn forced(&self, node: NodeId, result: usize) -> usize {
        match self.result_change(node) {
            Some(ResultChange::Force(status)) => usize::from(status == STATUS[FAILURE]),
            Some(ResultChange::Invert) | None => result,
        }
    }

    /// 3.5
    fn close(&self, node: NodeId, result: usize) {
        let (kind, forced) = (&self.tree[node].source.kind, self.forced(node, result));
        self.at(self.of(node).close[result]);
        if self.traced || self.has_decorator(node, |kind| matches!(kind, DecoratorKind::Cooldown { .. })) {
            self.if_(self.is_active(node), || {
                self.deactivate(node);
                self.start_cooldowns(node);
                if !kind.is_task() {
                    self.signal(Signal::Close, int(self.tree[node].part.0 as i32), int(STATUS[forced]));
                }
            });
        }
        match kind.shape() {
            Shape::Series { scoped: true, .. } | Shape::Parallel(_) => self.unwatch(self.bits_inside(node)),
            Shape::Series { scoped: false, .. } | Shape::Call | Shape::Task | Shape::Error => {}
        }
        self.jump(self.of(node).passed[forced]);
    }

    /// 3.2
    fn passed(&self, node: NodeId, result: usize) {
        self.at(self.of(node).passed[result]);
        if self.has_taker(self.tree[node].numbers) {
            self.if_(self.contains(node, self.fence), || self.ret(&[int(0)]));
        }
        let Some(parent) = self.tree.parent_in_lane(node) else {
            return self.ret(&[int(self.end_of(self.lane) as i32 + result as i32)]);
        };
        let goes_on = match self.tree[parent].source.kind.shape() {
            Shape::Series { goes_on, .. } => goes_on == STATUS[result],
            Shape::Call => false,
            Shape::Parallel(_) | Shape::Task | Shape::Error => unreachable!("it has no children in its lane"),
        };
        let next = NodeId(self.tree[node].last.0 + 1);
        self.jump(if goes_on && next <= self.tree[parent].last {
            self.of(next).enter
        } else {
            self.of(parent).finished[result]
        });
    }
}
