//! What lanes, nodes and decorators remember.

use ramus_runtime::abi::task;
use ramus_runtime::ir::Width;
use ramus_runtime::schema::FieldKind;
use rustc_hash::FxHashMap;

use super::{Allocator, Class, LaneLayout, PLAIN, frame_of};
use crate::hir::{Abort, Decision, DecoratorKind, NodeKind, Origin, Shape, Turns};
use crate::plan::tree::{DecoratorId, LaneId, NodeId};

/// The narrowest place that holds numbers up to `largest`.
fn width_for(largest: usize) -> Width {
    match largest {
        0..=0xff => Width::U8,
        0x100..=0xffff => Width::U16,
        _ => Width::I32,
    }
}

impl Allocator<'_, '_> {
    pub(super) fn timers(&mut self) {
        let mut tags = FxHashMap::default();
        for (id, decorator) in (0..).map(DecoratorId).zip(&self.tree.decorators) {
            let (part, kind) = (Some(decorator.part), &decorator.source.kind);
            let (timer, count) = (Class::Deadline(None), Class::Plain(Some(decorator.node)));
            let waits = decorator.uses.polled
                && decorator.source.abort != Abort::None
                && kind.poll().is_some_and(|poll| !poll.is(0));
            let place = match kind {
                DecoratorKind::Cooldown { tag: Some(tag), .. } => {
                    let name = format!("cooldown {}", self.tree.program.codec.name((*tag).into()));
                    *tags.entry(tag).or_insert_with(|| self.lasting(|this| this.number(None, name, Width::I64, timer)))
                }
                DecoratorKind::Cooldown { .. } => self.lasting(|this| this.number(part, "deadline", Width::I64, timer)),
                DecoratorKind::When { .. } | DecoratorKind::Margin { .. } if !waits => continue,
                DecoratorKind::When { .. } | DecoratorKind::Margin { .. } | DecoratorKind::On { .. } => {
                    self.number(part, "deadline", Width::I64, timer)
                }
                DecoratorKind::TimeLimit(_) => {
                    self.number(part, "deadline", Width::I64, Class::Deadline(Some(decorator.node)))
                }
                DecoratorKind::Loop { count: Some(_), .. } => self.number(part, "runs left", Width::I32, count),
                DecoratorKind::Each { resume, .. } => {
                    let place = resume.then(|| self.lasting(|this| this.number(part, "resume", Width::U16, PLAIN)));
                    self.layout.resumes.extend(place.map(|place| (id, place)));
                    self.number(part, "next", Width::U16, count)
                }
                DecoratorKind::Loop { count: None, .. }
                | DecoratorKind::Claim(_)
                | DecoratorKind::ForceSuccess
                | DecoratorKind::ForceFailure
                | DecoratorKind::Invert
                | DecoratorKind::Score(_)
                | DecoratorKind::Weight(_)
                | DecoratorKind::Finally => continue,
            };
            self.layout.timers.insert(id, place);
        }
    }

    /// What composites remember from one search to the next.
    pub(super) fn memories(&mut self) {
        let tree = self.tree;
        self.layout.beat = tree.has_cleanups().then(|| self.number(None, "beat", Width::U8, Class::Beat));
        for (id, node) in (0..).map(NodeId).zip(&tree.nodes).filter(|(_, node)| !node.children.is_empty()) {
            let (part, kind) = (Some(node.part), &node.source.kind);
            let place = match kind.shape() {
                Shape::Series { turns: Turns::Resumed, .. } => {
                    self.lasting(|this| this.number(part, "resume", width_for(node.children.len()), PLAIN))
                }
                Shape::Series { turns: Turns::Drawn | Turns::Scored, .. } => {
                    let tried = node
                        .children
                        .iter()
                        .map(|&child| self.number(Some(tree[child].part), "tried", Width::U8, Class::Plain(Some(id))));
                    tried.collect::<Vec<_>>()[0]
                }
                _ if matches!(kind, NodeKind::Uninterruptible(_)) => self.number(part, "holding", Width::U8, PLAIN),
                Shape::Series { .. } | Shape::Parallel(_) | Shape::Call | Shape::Task | Shape::Error => continue,
            };
            self.layout.memories.insert(id, place);
        }
    }

    pub(super) fn lane(&mut self, lane: LaneId) {
        let (tree, nodes, top) = (self.tree, self.tree.lane(lane), self.tree.top(lane));
        // The steps before a cleanup share the part of their sequence, which may top a lane too.
        let owner = if top.source.origin == Origin::Steps { "steps" } else { "lane" };
        let mut field =
            |name, largest, class| self.number(Some(top.part), format!("{owner} {name}"), width_for(largest), class);
        let pause =
            top.contents.holds.then(|| [field("pausing", 1, PLAIN), field("pause", 4 * nodes.len() + 3, PLAIN)]);
        let stepped = tree.is_cleanup(lane).then(|| field("stepped", 2, Class::Beat));
        let [request, position, leaf] =
            [("request", 2 * nodes.len() + 1), ("position", nodes.len()), ("leaf", nodes.len())]
                .map(|(name, largest)| field(name, largest, PLAIN));
        let is_extern = |&node: &NodeId| matches!(tree[node].source.kind, NodeKind::Task(id, _) if self.mocks.body(tree.program, id).is_none());
        const { assert!(task::RUN == 0 && task::STATUS == 4 && task::STATE == 5 && task::ARGS == 13) };
        (lane == LaneId(0) || nodes.iter().any(is_extern)).then(|| self.take(task::STATUS));
        let status = self.number(Some(top.part), format!("{owner} status"), Width::U8, PLAIN);
        self.layout.lanes[lane.0 as usize] = LaneLayout { pause, stepped, request, position, leaf, status };
        let (start, outer) = (self.next, self.scope);
        let mut end = start;
        for (number, &node) in (1..).zip(nodes) {
            (self.next, self.scope) = (start, Some((lane.0, number)));
            crate::deep(|| self.leaf(node));
            end = end.max(self.next);
        }
        (self.next, self.scope) = (end, outer);
    }

    fn leaf(&mut self, node: NodeId) {
        let (program, part) = (self.tree.program, self.tree[node].part);
        match self.tree[node].source.kind {
            NodeKind::Wait(_) => _ = self.number(Some(part), "deadline", Width::I64, Class::Deadline(None)),
            NodeKind::Task(id, _) => match self.mocks.body(program, id) {
                Some(body) => frame_of(program, id, body)
                    .into_iter()
                    .for_each(|(local, _)| _ = self.value(part, local, Class::Local(local))),
                None => {
                    // No other lane runs beside a task of the first, so its run is always the agent's last.
                    if let lane @ LaneId(1..) = self.tree[node].lane {
                        let run = self.layout.lanes[lane.0 as usize].run();
                        self.name(Some(part), "run", run.offset, FieldKind::Number(run.width), Class::Bookkeeping);
                    }
                    self.number(Some(part), "state", Width::I64, Class::Bookkeeping);
                    program[id].params.iter().for_each(|&param| _ = self.value(part, param, Class::Argument));
                }
            },
            NodeKind::SimpleParallel { .. } | NodeKind::Parallel { .. } | NodeKind::Race | NodeKind::Finally => {
                if let Shape::Parallel(Decision::FirstTo(_) | Decision::First) = self.tree[node].source.kind.shape()
                    && self.tree[node].contents.holds
                {
                    let verdict = self.number(Some(part), "verdict", Width::U8, PLAIN);
                    self.layout.memories.insert(node, verdict);
                }
                self.tree.lanes_of(node).for_each(|lane| self.lane(lane))
            }
            NodeKind::WaitFor(_)
            | NodeKind::Succeed
            | NodeKind::Fail
            | NodeKind::Idle
            | NodeKind::Check(_)
            | NodeKind::Do(_) => {}
            NodeKind::Sequence { .. }
            | NodeKind::Selector { .. }
            | NodeKind::RandomSequence
            | NodeKind::RandomSelector
            | NodeKind::UtilitySelector
            | NodeKind::Uninterruptible(_)
            | NodeKind::Call(..)
            | NodeKind::Passed(_)
            | NodeKind::Error => {}
        }
    }
}
