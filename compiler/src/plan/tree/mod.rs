//! A tree with its calls expanded in place, cut into lanes, and numbered as Unreal numbers it.

mod expand;
mod indices;
mod reach;

use std::ops::Range;

use rustc_hash::FxHashMap;

pub use super::uses::Uses;
use crate::hir::{self, Abort, DecoratorKind, Expr, ExprKind, NodeKind, Origin, Place, Program, TreeId};
pub use ramus_runtime::schema::PartId;

macro_rules! ids {
    ($($(#[$doc:meta])* $id:ident: $field:ident -> $item:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $id(pub u32);

        impl<'p> std::ops::Index<$id> for Tree<'p> {
            type Output = $item<'p>;

            fn index(&self, id: $id) -> &$item<'p> {
                &self.$field[id.0 as usize]
            }
        }
    )*};
}

ids! {
    /// Nodes, decorators and services are each numbered depth-first, so what lies inside a node is a range.
    NodeId: nodes -> Node,
    DecoratorId: decorators -> Decorator,
    ServiceId: services -> Service,
    InstanceId: instances -> Instance,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct LaneId(pub u32);

/// An index into [`Tree::keys`].
pub type KeyIndex = u32;

pub struct Tree<'p> {
    pub program: &'p Program,
    pub root: TreeId,
    pub nodes: Vec<Node<'p>>,
    pub decorators: Vec<Decorator<'p>>,
    pub services: Vec<Service<'p>>,
    pub instances: Vec<Instance<'p>>,
    /// The nodes of each lane, in order. The first is its top.
    pub lanes: Vec<Vec<NodeId>>,
    /// The blackboard's keys, then the variables of tests and the root's parameters, then the variables of trees. All live as keys do.
    pub keys: Vec<Place>,
    /// Everything in order of execution index, with that index.
    pub parts: Vec<(String, Part)>,
    /// For each variable of a tree or element of an `@each`, that tree and which of its name this is there, from 1.
    pub owners: FxHashMap<KeyIndex, (TreeId, u32)>,
    key_indices: FxHashMap<Place, KeyIndex>,
    derived: FxHashMap<hir::KeyId, (&'p Expr, Uses)>,
    namesakes: FxHashMap<(TreeId, &'p str), u32>,
}

#[derive(Clone, Copy)]
pub enum Part {
    Node(NodeId),
    Decorator(DecoratorId),
    Service(ServiceId),
}

pub struct Node<'p> {
    pub source: &'p hir::Node,
    pub instance: InstanceId,
    pub part: PartId,
    pub parent: Option<NodeId>,
    /// A call has one: the callee's top node, or the node that was passed. The root's own `node` parameters have none.
    pub children: Vec<NodeId>,
    /// The last node inside it, or itself.
    pub last: NodeId,
    pub lane: LaneId,
    /// Its number among the nodes of its lane, from 1, and that of the last of them inside it.
    pub numbers: [u32; 2],
    /// For a parallel, the lanes of its children.
    pub lanes: Range<u32>,
    pub decorators: Range<u32>,
    pub services: Range<u32>,
    /// How many cleanups it is in.
    pub cleanups_around: u32,
    pub contents: Contents,
}

/// What a node is, or has inside it.
#[derive(Clone, Copy, Default)]
pub struct Contents {
    /// An `uninterruptible` that holds the node's lane, and one of those with an `unless`.
    pub holds: bool,
    pub yields: bool,
    pub cleanups: bool,
}

pub struct Decorator<'p> {
    pub source: &'p hir::Decorator,
    pub node: NodeId,
    pub part: PartId,
    /// What it watches, if it is an observer or a condition.
    pub uses: Uses,
}

pub struct Service<'p> {
    pub source: &'p hir::Service,
    pub node: NodeId,
    pub part: PartId,
    /// Whether it runs for the agent's whole life.
    pub top: bool,
}

/// One call of a tree, or the inside of an `@each`. Instance 0 is outside every tree.
#[derive(Default)]
pub struct Instance<'p> {
    pub caller: InstanceId,
    tree: Option<TreeId>,
    /// What stands around an `@each`, whose names it sees too.
    around: Option<InstanceId>,
    args: FxHashMap<hir::LocalId, (&'p Expr, Uses)>,
    nodes: &'p [hir::Node],
    variables: FxHashMap<Place, KeyIndex>,
}

impl<'p> Tree<'p> {
    fn scopes(&self, instance: InstanceId) -> impl Iterator<Item = &Instance<'p>> {
        std::iter::successors(Some(&self[instance]), |scope| scope.around.map(|around| &self[around]))
    }

    /// What a tree's parameter stands for in one call, or a derived key anywhere.
    pub fn argument(&self, place: Place, instance: InstanceId) -> Option<&(&'p Expr, Uses)> {
        match place {
            Place::Local(id) => self.scopes(instance).find_map(|scope| scope.args.get(&id)),
            Place::Key(id) => self.derived.get(&id),
        }
    }

    /// The key that a place is: itself, a variable of this call, or what an `out` parameter of a tree stands for.
    pub fn key(&self, place: Place, instance: InstanceId) -> Option<KeyIndex> {
        match self.argument(place, instance) {
            Some((Expr { kind: ExprKind::Out(_), .. }, uses)) => uses.keys.first().copied(),
            Some(_) => None,
            None => self
                .scopes(instance)
                .find_map(|scope| scope.variables.get(&place))
                .or(self.key_indices.get(&place))
                .copied(),
        }
    }

    /// `from` and the nodes above it.
    pub fn ancestors(&self, from: Option<NodeId>) -> impl Iterator<Item = NodeId> {
        std::iter::successors(from, |&id| self[id].parent)
    }

    /// The parent, unless the node tops a lane.
    pub fn parent_in_lane(&self, id: NodeId) -> Option<NodeId> {
        self[id].parent.filter(|&parent| self[parent].lane == self[id].lane)
    }

    /// The node and all inside it.
    pub fn subtree(&self, id: NodeId) -> impl Iterator<Item = NodeId> + use<> {
        (id.0..=self[id].last.0).map(NodeId)
    }

    pub fn decorators_of(&self, id: NodeId) -> impl DoubleEndedIterator<Item = DecoratorId> + Clone + use<> {
        self[id].decorators.clone().map(DecoratorId)
    }

    pub fn services_of(&self, id: NodeId) -> impl DoubleEndedIterator<Item = ServiceId> + use<> {
        self[id].services.clone().map(ServiceId)
    }

    pub fn lanes_of(&self, id: NodeId) -> impl DoubleEndedIterator<Item = LaneId> + use<> {
        self[id].lanes.clone().map(LaneId)
    }

    pub fn lane(&self, lane: LaneId) -> &[NodeId] {
        &self.lanes[lane.0 as usize]
    }

    pub fn top(&self, lane: LaneId) -> &Node<'p> {
        &self[self.lane(lane)[0]]
    }

    pub fn is_cleanup(&self, lane: LaneId) -> bool {
        let top = self.top(lane);
        top.source.origin != Origin::Steps
            && top.parent.is_some_and(|owner| matches!(self[owner].source.kind, NodeKind::Finally))
    }

    /// Whether something in a lane can hold the lane around it.
    pub fn holds_beyond(&self, lane: LaneId) -> bool {
        self.top(lane).contents.holds && !self.is_cleanup(lane)
    }

    pub fn has_cleanups(&self) -> bool {
        self.nodes[0].contents.cleanups
    }

    /// The observer that a `utility_selector` with a margin is.
    pub fn margin(&self, id: NodeId) -> Option<DecoratorId> {
        self.decorators_of(id)
            .next_back()
            .filter(|&last| matches!(self[last].source.kind, DecoratorKind::Margin { .. }))
    }

    /// A task, or a parallel with something in it.
    pub fn is_leaf(&self, id: NodeId) -> bool {
        self[id].source.kind.is_task() || !self[id].lanes.is_empty()
    }

    pub fn decorators(&self, id: NodeId) -> impl Iterator<Item = (DecoratorId, &'p DecoratorKind)> {
        self.decorators_of(id).map(|decorator| (decorator, &self[decorator].source.kind))
    }

    pub fn observers(&self) -> impl Iterator<Item = DecoratorId> {
        (0..self.decorators.len() as u32)
            .map(DecoratorId)
            .filter(|&decorator| self[decorator].source.abort != Abort::None)
    }
}
