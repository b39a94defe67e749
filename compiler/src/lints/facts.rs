//! What several lints want to know about an expanded tree: who writes each key, and how each branch can end.

use ramus_grammar::Span;
use ramus_runtime::abi::status;
use ramus_runtime::value::Value;

use super::kinds::{self, DecoratorFacts, Order};
use super::writes::{self, Write};
use crate::hir::*;
use crate::plan::tree::{DecoratorId, KeyIndex, NodeId, Tree};
use crate::source::Files;

pub struct Facts<'p> {
    pub tree: Tree<'p>,
    pub files: &'p Files,
    /// In the order of their nodes.
    pub writes: Vec<Write>,
    endings: Vec<Endings>,
}

/// The results that a branch may give. It may give fewer, never more.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Endings {
    pub succeeds: bool,
    pub fails: bool,
    /// Whether it may give one without starting a leaf.
    pub at_once: bool,
}

impl<'p> Facts<'p> {
    pub fn new(tree: Tree<'p>, files: &'p Files) -> Self {
        let (writes, endings) = (writes::of(&tree), vec![Endings::default(); tree.nodes.len()]);
        let mut facts = Self { tree, files, writes, endings };
        for node in facts.nodes().rev() {
            facts.endings[node.0 as usize] = facts.decorated(node, facts.own_endings(node));
        }
        facts
    }

    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = NodeId> + use<> {
        (0..self.tree.nodes.len() as u32).map(NodeId)
    }

    pub fn kind(&self, node: NodeId) -> &'p NodeKind {
        &self.tree[node].source.kind
    }

    pub fn order(&self, node: NodeId) -> Order {
        kinds::of_node(self.kind(node)).order
    }

    /// What each of a node's own decorators does.
    pub fn effects(&self, node: NodeId) -> impl Iterator<Item = DecoratorFacts> {
        self.tree.decorators(node).map(|(_, kind)| kinds::of_decorator(kind))
    }

    pub fn head(&self, node: NodeId) -> Span {
        self.tree[node].source.head.span
    }

    pub fn endings(&self, node: NodeId) -> Endings {
        self.endings[node.0 as usize]
    }

    pub fn key_name(&self, key: KeyIndex) -> &'p str {
        self.tree.program.name_of(self.tree.keys[key as usize])
    }

    /// The declaration of a key, unless it is a parameter of the root.
    pub fn key(&self, key: KeyIndex) -> Option<&'p Key> {
        if let Place::Key(id) = self.tree.keys[key as usize] { Some(&self.tree.program[id]) } else { None }
    }

    /// What a key of the blackboard or a variable of a tree starts as.
    pub fn first_value(&self, key: KeyIndex) -> Option<Value> {
        let program = self.tree.program;
        match self.tree.keys[key as usize] {
            Place::Key(id) => Some(
                program.new_defaults(program[self.tree.root].board).remove(&id).unwrap_or(&program[id].default).clone(),
            ),
            Place::Local(id) => {
                program[id].default.as_ref().filter(|_| program[id].kind == LocalKind::TreeVar)?.constant().cloned()
            }
        }
    }

    /// The writes of tasks. Those of an attachment stand before its node's head.
    pub fn writes_of_tasks(&self) -> impl Iterator<Item = &Write> {
        self.writes.iter().filter(|write| write.span.start >= self.head(write.node).start)
    }

    pub fn next_sibling(&self, node: NodeId) -> Option<NodeId> {
        let next = NodeId(self.tree[node].last.0 + 1);
        self.tree[node].parent.filter(|&parent| next <= self.tree[parent].last).map(|_| next)
    }

    /// The step after a node, if its parent is a sequence.
    pub fn next_step(&self, node: NodeId) -> Option<NodeId> {
        self.next_sibling(node)
            .filter(|_| self.tree[node].parent.is_some_and(|parent| self.order(parent) == Order::Steps))
    }

    /// The decorators of a node, and of the top nodes that it comes down to through calls.
    pub fn decorators_through_calls(&self, node: NodeId) -> impl Iterator<Item = DecoratorId> {
        let callee = |&node: &NodeId| (self.order(node) == Order::Call).then_some(NodeId(node.0 + 1));
        std::iter::successors(Some(node), callee).flat_map(|node| self.tree.decorators_of(node))
    }

    pub fn own_endings(&self, node: NodeId) -> Endings {
        let children = || self.tree[node].children.iter().map(|&child| self.endings(child));
        let (all, any) =
            (|test: fn(Endings) -> bool| children().all(test), |test: fn(Endings) -> bool| children().any(test));
        // The children up to the first that never lets the composite go on.
        let reached = |goes_on: fn(Endings) -> bool| {
            children().take(children().position(|child| !goes_on(child)).map_or(usize::MAX, |last| last + 1))
        };
        if self.kind(node).is_composite() && children().next().is_none() {
            return Endings { succeeds: false, fails: true, at_once: true };
        }
        let (succeeds, fails) = match self.kind(node) {
            NodeKind::RandomSequence | NodeKind::RandomSelector | NodeKind::UtilitySelector => {
                // No child may be worth anything.
                return Endings { succeeds: any(|child| child.succeeds), fails: true, at_once: true };
            }
            NodeKind::Race | NodeKind::Sequence { resume: true, .. } => {
                (any(|child| child.succeeds), any(|child| child.fails))
            }
            NodeKind::Sequence { .. } | NodeKind::Uninterruptible(_) => {
                (all(|child| child.succeeds), reached(|child| child.succeeds).any(|child| child.fails))
            }
            NodeKind::Selector { .. } => {
                (reached(|child| child.fails).any(|child| child.succeeds), all(|child| child.fails))
            }
            NodeKind::Parallel { any: false } => (all(|child| child.succeeds), any(|child| child.fails)),
            NodeKind::Parallel { any: true } => (any(|child| child.succeeds), all(|child| child.fails)),
            NodeKind::SimpleParallel { .. } | NodeKind::Finally | NodeKind::Call(..) | NodeKind::Passed(_) => {
                children().next().map_or((true, true), |first| (first.succeeds, first.fails))
            }
            kind @ (NodeKind::Task(..)
            | NodeKind::Do(_)
            | NodeKind::Wait(_)
            | NodeKind::WaitFor(_)
            | NodeKind::Succeed
            | NodeKind::Fail
            | NodeKind::Idle
            | NodeKind::Check(_)
            | NodeKind::Error) => task_endings(self.tree.program, kind),
        };
        let may_be_none =
            self.tree[node].source.args().iter().any(|arg| arg.any(&|expr| expr.kind == ExprKind::Require));
        Endings {
            succeeds,
            fails: fails || may_be_none,
            at_once: !self.tree.is_leaf(node) && any(|child| child.at_once),
        }
    }

    fn decorated(&self, node: NodeId, mut endings: Endings) -> Endings {
        for (_, kind) in self.tree.decorators(node) {
            match kind {
                // Only a run in which no leaf starts ends such a loop with another result than `until`.
                DecoratorKind::Loop { count: None, condition: None, until } => {
                    endings.succeeds &= endings.at_once || *until == Some(status::SUCCESS);
                    endings.fails &= endings.at_once || *until == Some(status::FAILURE);
                }
                DecoratorKind::Loop { count: Some(count), condition: None, .. } if count.number() > Some(0) => {}
                DecoratorKind::Loop { .. } | DecoratorKind::Each { .. } => {
                    (endings.succeeds, endings.at_once) = (true, true)
                }
                DecoratorKind::When { .. }
                | DecoratorKind::Cooldown { .. }
                | DecoratorKind::TimeLimit(_)
                | DecoratorKind::ForceSuccess
                | DecoratorKind::ForceFailure
                | DecoratorKind::Invert
                | DecoratorKind::On { .. }
                | DecoratorKind::Claim(_)
                | DecoratorKind::Score(_)
                | DecoratorKind::Weight(_)
                | DecoratorKind::Finally
                | DecoratorKind::Margin { .. } => {}
            }
        }
        if self.effects(node).any(|effect| effect.inverts) {
            (endings.succeeds, endings.fails) = (endings.fails, endings.succeeds);
        }
        endings.at_once |= self.effects(node).any(|effect| effect.blocks);
        endings.fails |= self.effects(node).any(|effect| effect.blocks || effect.cuts_short);
        let ends = endings.succeeds || endings.fails;
        match self.effects(node).filter_map(|effect| effect.forces).last() {
            Some(success) => Endings { succeeds: ends && success, fails: ends && !success, ..endings },
            None => endings,
        }
    }
}

/// Whether a task may succeed, and whether it may fail, once it has started.
fn task_endings(program: &Program, kind: &NodeKind) -> (bool, bool) {
    match kind {
        NodeKind::Task(id, _) => match &program[*id].body {
            Some(body) => {
                let may = |result| body.hooks.iter().any(|hook| returns(&hook.block, result));
                let falls_through = !body.is_latent() && !body.hook(HookKind::Start).is_some_and(always_gives_a_result);
                (may(status::SUCCESS) || falls_through, may(status::FAILURE))
            }
            None => (true, true),
        },
        NodeKind::Do(block) => {
            (returns(block, status::SUCCESS) || !always_gives_a_result(block), returns(block, status::FAILURE))
        }
        NodeKind::Wait(_) | NodeKind::WaitFor(_) | NodeKind::Succeed => (true, false),
        NodeKind::Fail => (false, true),
        NodeKind::Idle => (false, false),
        NodeKind::Check(_) | NodeKind::Error => (true, true),
        NodeKind::Sequence { .. }
        | NodeKind::Selector { .. }
        | NodeKind::SimpleParallel { .. }
        | NodeKind::Parallel { .. }
        | NodeKind::Call(..)
        | NodeKind::RandomSequence
        | NodeKind::RandomSelector
        | NodeKind::UtilitySelector
        | NodeKind::Uninterruptible(_)
        | NodeKind::Race
        | NodeKind::Finally
        | NodeKind::Passed(_) => (true, true),
    }
}

/// Whether a node is a task that only an abort can end.
pub fn never_ends(program: &Program, kind: &NodeKind) -> bool {
    task_endings(program, kind) == (false, false)
}

fn any_statement(block: &Block, test: impl Fn(&StatementKind) -> bool) -> bool {
    let mut found = false;
    walk::statements(block, &mut |statement| found |= test(&statement.kind));
    found
}

fn returns(block: &Block, result: i32) -> bool {
    any_statement(block, |kind| matches!(kind, StatementKind::Return(Some(value)) if value.is(result)))
}

fn always_gives_a_result(block: &Block) -> bool {
    walk::always_returns(block) && !any_statement(block, |kind| matches!(kind, StatementKind::Return(None)))
}
