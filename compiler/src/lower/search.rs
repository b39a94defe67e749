//! The search (rules 3): from where a lane stands to its next leaf, as direct jumps between the blocks of its nodes.
//!
//! It is entered by number: at the start of the lane, after a leaf's result, at a request, or where it paused. It returns
//! the leaf's number; or [`Emitter::end_of`] the lane, plus one for failure; or [`Emitter::paused`]; or 0 if a trial
//! found nothing. It starts nothing, and moves the lane's position only where something can tell.

use std::cell::RefCell;

use ramus_runtime::abi::{Signal, status};
use ramus_runtime::ir::{BinOp, BlockId, Operand, Reg, Ty};
use ramus_runtime::schema::PartId;

use super::Emitter;
use super::routines::Routine;
use crate::hir::{DecoratorKind, Origin, ResultChange, Shape, Trigger, Turns};
use crate::ir::builder::{int, long};
use crate::plan::tree::{LaneId, NodeId};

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
    /// A composite chooses again, after a child's result.
    next: [BlockId; 2],
    /// The node has its own result.
    finished: [BlockId; 2],
    /// The branch has a result, but for forcing.
    close: [BlockId; 2],
    /// The branch is closed, and its parent goes on.
    passed: [BlockId; 2],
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
    /// The status that the node being closed gave itself, or 0.
    own: Reg,
    /// The places to pause, each with its number.
    pauses: RefCell<Vec<(u32, BlockId)>>,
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

    pub(super) fn paused(&self, lane: LaneId) -> u32 {
        self.end_of(lane) + 2
    }

    /// Where the places to pause begin there.
    pub(super) fn first_pause(&self, lane: LaneId) -> u32 {
        2 * self.first_request(lane)
    }

    /// Whether an observer can make the branch take over.
    fn takes_over(&self, node: NodeId) -> bool {
        self.tree[node].source.decorators.iter().any(|decorator| decorator.abort.lower())
            || self.tree[node].parent.is_some_and(|parent| self.tree.margin(parent).is_some())
    }

    pub(super) fn search(&self, lane: LaneId) {
        let (entry, fence) = (self.param(Ty::I32), self.param(Ty::I32));
        let nodes = self.tree.lane(lane);
        let pair = || [self.block(), self.block()];
        let blocks = |_| Blocks {
            climb: self.block(),
            enter: self.block(),
            test: self.block(),
            next: pair(),
            finished: pair(),
            close: pair(),
            passed: pair(),
        };
        let search = Search {
            emitter: self,
            lane,
            blocks: nodes.iter().map(blocks).collect(),
            takers: nodes.iter().copied().filter(|&node| self.takes_over(node)).map(|node| self.number(node)).collect(),
            fence,
            target: self.variable(int(0)),
            again: self.variable(int(0)),
            ran: self.variable(self.load(self.lane(lane).position)),
            own: self.variable(int(0)),
            pauses: RefCell::default(),
        };
        let resume = self.block();
        self.lane(lane)
            .pause
            .inspect(|_| self.jump_unless(self.with(BinOp::Lt, entry, self.first_pause(lane)), resume));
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
        self.at(resume);
        self.switch(self.with(BinOp::Sub, entry, self.first_pause(lane)), search.pauses.take(), |block| {
            self.jump(block)
        });
        self.jump(search.of(nodes[0]).enter);
    }
}

impl Search<'_, '_, '_> {
    fn of(&self, node: NodeId) -> Blocks {
        self.blocks[self.number(node) as usize - 1]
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
            let decorators = || self.tree[node].source.decorators.iter();
            if decorators().any(|decorator| decorator.abort.own()) {
                cases[requests + slot + 1] = Some(self.of(node).passed[self.forced(node, FAILURE)]);
            }
            if self.takes_over(node) || decorators().any(|decorator| decorator.restarts()) {
                jumps.push((*cases[requests + slot].insert(self.block()), node));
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
            self.signal(Signal::Aim, int(self.tree[node].part.0 as i32), self.fence);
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

    /// 3.1
    fn enter(&self, node: NodeId) {
        let (blocks, repeater) = (self.of(node), self.repeater(node).map(|(id, _)| id));
        self.at(blocks.enter);
        if repeater.is_some() {
            self.assign(self.again, int(0));
        }
        self.fall_into(blocks.test);
        self.note(format!("enter {}", self.plan.index(self.tree[node].part)));
        let again = if repeater.is_some() { Operand::Reg(self.again) } else { int(0) };
        if self.tree[node].source.origin != Origin::Steps {
            self.trace(Signal::Reach, self.tree[node].part);
        }
        self.note_own_result(node, 0);
        self.watch(self.bits_of(node));
        self.test_conditions(node, again);
        self.unless(again, || {
            if let Some(id) = repeater {
                self.begin_loop(id);
                self.unless_may_run(id, self.bypass(self.tree[id].part, blocks.close[self.inverted(node, SUCCESS)]));
            }
            self.start_time_limits(node);
        });
        repeater.inspect(|&id| self.begin_run(id));
        self.tick_on_search(node);
        self.go_inside(node);
    }

    /// The way to `next` for a search that turns back because of this part.
    fn bypass(&self, part: PartId, next: BlockId) -> BlockId {
        if !self.traced {
            return next;
        }
        let [told, here] = [(); 2].map(|()| self.block());
        self.jump(here);
        self.at(told);
        self.trace(Signal::Bypass, part);
        self.jump(next);
        self.at(here);
        told
    }

    fn note_own_result(&self, node: NodeId, status: i32) {
        if self.tree.decorators(node).any(|(_, kind)| matches!(kind, DecoratorKind::Cooldown { from: Some(_), .. })) {
            self.assign(self.own, int(status));
        }
    }

    /// Goes on only if the branch's conditions all pass.
    fn test_conditions(&self, node: NodeId, again: Operand) {
        let conditions = self.tree.decorators(node).filter_map(|(id, kind)| match kind.trigger()? {
            Trigger::Condition | Trigger::Token => Some((id, int(0))),
            // These span all runs of a loop.
            Trigger::Cooldown | Trigger::Message => Some((id, again)),
            Trigger::TimeLimit | Trigger::Scores => None,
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

    fn go_inside(&self, node: NodeId) {
        let ([first, last], children) = (self.tree[node].numbers, &self.tree[node].children);
        let memory = self.layout.memories.get(&node).copied();
        let chooses = memory.is_some() && self.tree[node].source.kind.chooses();
        if self.has_taker([first + 1, last]) {
            // 4.7: on the way to a takeover, earlier children are skipped and observers go on watching.
            let target = Operand::Reg(self.target);
            self.if_(self.within(target, [first + 1, last]), || {
                // No choice starts the polls of its margin.
                self.tree.margin(node).filter(|&id| self.tree[id].uses.polled).inspect(|_| self.set_alarm(long(0)));
                let ways = (0..).zip(children.iter().copied());
                let ways: Vec<_> = ways.filter(|&(_, child)| self.has_taker(self.tree[child].numbers)).collect();
                self.bisect(&ways, target, &|(_, child)| child, &|(index, child)| {
                    chooses.then(|| self.try_only(node, int(index)));
                    self.jump(self.of(child).enter);
                });
            });
        }
        self.unwatch(self.bits_inside(node));
        let entries = || children.iter().map(|&child| self.of(child).enter).collect();
        match (children.first(), memory, self.tree[node].source.kind.shape()) {
            _ if self.tree.is_leaf(node) => self.ret(&[int(first as i32)]),
            (None, ..) => self.jump(self.bypass(self.tree[node].part, self.of(node).finished[FAILURE])),
            _ if chooses => {
                self.try_only(node, int(-1));
                self.choose(node, entries());
            }
            (Some(&child), Some(place), Shape::Series { turns: Turns::Resumed, .. }) => {
                self.jump_table(self.load(place), entries(), self.of(child).enter)
            }
            (Some(&child), ..) => self.jump(self.of(child).enter),
        }
    }

    /// 9.1: goes on with a composite's first choice, and defines the others.
    fn choose(&self, node: NodeId, entries: Vec<BlockId>) {
        let (blocks, failed, [choice, none]) = (self.of(node), self.variable(int(1)), [(); 2].map(|()| self.block()));
        self.jump(choice);
        for result in [SUCCESS, FAILURE] {
            self.at(blocks.next[result]);
            self.assign(failed, int(result as i32));
            self.jump(choice);
        }
        self.at(choice);
        self.jump_table(self.call(Routine::Choose(node), &[])[0], entries, none);
        self.at(none);
        self.branch(Operand::Reg(failed), blocks.finished[FAILURE], blocks.finished[SUCCESS]);
    }

    /// 11.3: pauses with `position` as the deepest active node, if `node` can have ended a hold. A later search goes on
    /// at `resume`. `which` tells the node's four places to pause apart.
    fn pause_point(&self, (node, which): (NodeId, usize), position: NodeId, resume: BlockId) {
        let fields = self.lane(self.lane);
        let Some([pausing, pause]) = fields.pause.filter(|_| self.tree[node].contents.holds) else { return };
        let number = 4 * self.number(node) + which as u32;
        self.pauses.borrow_mut().push((number, resume));
        self.if_(self.load(pausing), || {
            self.store(pause, int(number as i32));
            self.store(fields.position, int(self.number(position) as i32));
            self.store(fields.status, int(0));
            self.ret(&[int(self.paused(self.lane) as i32)]);
        });
    }

    /// 3.3
    fn finished(&self, node: NodeId, result: usize) {
        let blocks = self.of(node);
        let done = blocks.close[self.inverted(node, result)];
        self.at(blocks.finished[result]);
        self.release(node);
        self.note_own_result(node, STATUS[result]);
        let Some((id, until)) = self.repeater(node) else { return self.jump(done) };
        if result == SUCCESS {
            self.run_succeeded(id);
        }
        if until == Some(STATUS[result]) {
            return self.jump(done);
        }
        let ran = self.contains(node, Operand::Reg(self.ran));
        if self.tree[node].source.element().is_none() {
            self.jump_unless(ran, done);
        }
        self.unless_may_run(id, done);
        self.pause_point((node, 2 + result), node, blocks.finished[result]);
        self.assign(self.ran, self.select(ran, int(self.number_above(node) as i32), Operand::Reg(self.ran)));
        self.assign(self.target, int(0));
        self.assign(self.again, int(1));
        self.jump(blocks.test);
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
        let forced = self.forced(node, result);
        self.at(self.of(node).close[result]);
        if self.shows_closing(node) {
            self.if_(self.is_active(node), || {
                self.store(self.lane(self.lane).position, int(self.number_above(node) as i32));
                self.deactivate(node, Operand::Reg(self.own));
                if self.is_reported(node) {
                    self.signal(Signal::Close, int(self.tree[node].part.0 as i32), int(STATUS[forced]));
                }
            });
        }
        if self.tree.confines(node) {
            self.unwatch(self.bits_inside(node));
        }
        self.unwatch_if_chosen(node);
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
        let (next, siblings) = (NodeId(self.tree[node].last.0 + 1), &self.tree[parent].children);
        let turns = match self.tree[parent].source.kind.shape() {
            Shape::Series { goes_on, turns, .. } => Some(turns).filter(|_| goes_on == STATUS[result]),
            Shape::Call => None,
            Shape::Parallel(_) | Shape::Task | Shape::Error => unreachable!("it has no children in its lane"),
        };
        if turns == Some(Turns::Resumed) {
            let following = siblings.partition_point(|&sibling| sibling < next) % siblings.len();
            self.store(self.layout.memories[&parent], int(following as i32));
        }
        let onward = match turns {
            Some(Turns::Drawn | Turns::Scored) => self.of(parent).next[result],
            Some(Turns::InOrder | Turns::Resumed) if next <= self.tree[parent].last => self.of(next).enter,
            _ => return self.jump(self.of(parent).finished[result]),
        };
        self.pause_point((node, result), parent, onward);
        self.jump(onward);
    }
}
