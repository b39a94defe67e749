//! A tree with its calls expanded in place, cut into lanes, and numbered as Unreal numbers it.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Mocks;
pub use super::uses::Uses;
use crate::hir::{self, Abort, DecoratorKind, Expr, ExprKind, NodeKind, Place, Program, TreeId};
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
    /// For each variable of a tree, that tree and which of its calls this is, from 1.
    pub owners: FxHashMap<KeyIndex, (TreeId, u32)>,
    key_indices: FxHashMap<Place, KeyIndex>,
    derived: FxHashMap<hir::KeyId, (&'p Expr, Uses)>,
    calls: FxHashMap<TreeId, u32>,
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
    /// A call has one: the callee's top node.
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
}

pub struct Decorator<'p> {
    pub source: &'p hir::Decorator,
    pub node: NodeId,
    pub part: PartId,
    /// For a `@when`.
    pub uses: Uses,
}

pub struct Service<'p> {
    pub source: &'p hir::Service,
    pub node: NodeId,
    pub part: PartId,
    /// Whether it runs for the agent's whole life.
    pub top: bool,
}

/// One call of a tree. Instance 0 is outside every tree.
#[derive(Default)]
pub struct Instance<'p> {
    pub caller: InstanceId,
    pub args: FxHashMap<hir::LocalId, (&'p Expr, Uses)>,
    variables: FxHashMap<Place, KeyIndex>,
}

impl<'p> Tree<'p> {
    /// The program must be free of errors.
    pub fn expand(program: &'p Program, root: TreeId) -> Self {
        Self::with_mocks(program, root, Mocks::None)
    }

    /// A test of its own gives the arguments of the root.
    pub(super) fn with_mocks(program: &'p Program, root: TreeId, mocks: Mocks<'p>) -> Self {
        let test = if let Mocks::Test(test) = mocks { Some(test) } else { None };
        let tests = test.into_iter().chain(mocks.sharing(program).map(|(_, test)| test));
        let variables = tests.flat_map(|test| &test.variables).map(|&(key, _)| key);
        let number = program.test_number.filter(|_| matches!(mocks, Mocks::Tests(_)));
        let keys = program.keys_of(program[root].board).into_iter().chain(variables).chain(number).map(Place::Key);
        let params = program[root].params.iter().filter(|_| test.is_none()).copied().map(Place::Local);
        let keys: Vec<Place> = keys.chain(params).collect();
        let mut tree = Tree {
            program,
            root,
            nodes: Vec::new(),
            decorators: Vec::new(),
            services: Vec::new(),
            instances: vec![Instance::default()],
            lanes: vec![Vec::new()],
            key_indices: keys.iter().copied().zip(0..).collect(),
            keys,
            parts: Vec::new(),
            owners: FxHashMap::default(),
            derived: FxHashMap::default(),
            calls: FxHashMap::default(),
        };
        let boards: FxHashSet<_> = program.lineage(program[root].board).collect();
        for &key in
            program.derived.iter().filter(|&&key| program[key].board.is_some_and(|board| boards.contains(&board)))
        {
            let value = program[key]
                .derived
                .iter()
                .map(|derived| (key, (&derived.value, tree.uses(&derived.value, InstanceId(0)))));
            tree.derived.extend(value.collect::<Vec<_>>());
        }
        let instance = tree.instantiate(root, test.map_or(&[], |test| &test.args), InstanceId(0));
        let top = tree.add(&program[root].top, None, instance, LaneId(0));
        tree.index_decorators(top, &mut None);
        tree.index(top, true, &mut Some(Counter { prefix: String::new(), next: 0 }));
        tree
    }

    fn instantiate(&mut self, callee: TreeId, args: &'p [Expr], caller: InstanceId) -> InstanceId {
        let args =
            self.program[callee].params.iter().zip(args).map(|(&param, arg)| (param, (arg, self.uses(arg, caller))));
        let (mut instance, call) =
            (Instance { caller, args: args.collect(), ..Instance::default() }, self.calls.entry(callee).or_default());
        *call += 1;
        for place in self.program[callee].variables.iter().copied().map(Place::Local) {
            instance.variables.insert(place, self.keys.len() as KeyIndex);
            self.owners.insert(self.keys.len() as KeyIndex, (callee, *call));
            self.keys.push(place);
        }
        self.instances.push(instance);
        InstanceId(self.instances.len() as u32 - 1)
    }

    fn add(&mut self, source: &'p hir::Node, parent: Option<NodeId>, instance: InstanceId, lane: LaneId) -> NodeId {
        let (id, part) = (NodeId(self.nodes.len() as u32), PartId::default());
        let (first_decorator, first_service) = (self.decorators.len() as u32, self.services.len() as u32);
        for source in &source.decorators {
            let uses = source.condition().map(|condition| self.uses(condition, instance)).unwrap_or_default();
            self.decorators.push(Decorator { source, node: id, part, uses });
        }
        let top = !source.kind.is_task()
            && self.ancestors(parent).all(|above| matches!(self[above].source.kind, NodeKind::Call(..)));
        self.services.extend(source.services.iter().map(|source| Service { source, node: id, part, top }));
        self.lanes[lane.0 as usize].push(id);
        let number = self.lanes[lane.0 as usize].len() as u32;
        let first_lane = self.lanes.len();
        self.lanes.resize(first_lane + if source.kind.is_parallel() { source.children.len() } else { 0 }, Vec::new());
        let lanes = first_lane as u32..self.lanes.len() as u32;
        self.nodes.push(Node {
            source,
            instance,
            part,
            parent,
            children: Vec::new(),
            last: id,
            lane,
            numbers: [number; 2],
            lanes: lanes.clone(),
            decorators: first_decorator..self.decorators.len() as u32,
            services: first_service..self.services.len() as u32,
        });
        let children = crate::deep(|| match &source.kind {
            NodeKind::Call(callee, args) => {
                let inner = self.instantiate(*callee, args, instance);
                vec![self.add(&self.program[*callee].top, Some(id), inner, lane)]
            }
            _ => {
                let lanes = lanes.map(LaneId).chain(std::iter::repeat(lane));
                source
                    .children
                    .iter()
                    .zip(lanes)
                    .map(|(child, lane)| self.add(child, Some(id), instance, lane))
                    .collect()
            }
        });
        let last = NodeId(self.nodes.len() as u32 - 1);
        let node = &mut self.nodes[id.0 as usize];
        (node.children, node.last, node.numbers[1]) = (children, last, self.lanes[lane.0 as usize].len() as u32);
        id
    }

    /// Unreal's `InitializeNodeHelper`. The decorators of a top node are numbered by whatever calls it.
    fn index(&mut self, id: NodeId, is_top: bool, counter: &mut Option<Counter>) {
        let (kind, children) = (&self[id].source.kind, self[id].children.clone());
        if !is_top {
            self.index_decorators(id, counter);
        }
        if matches!(kind, NodeKind::Call(..)) {
            self.index_decorators(children[0], counter);
        }
        if kind.is_composite() {
            self.nodes[id.0 as usize].part = self.take_index(Part::Node(id), counter);
        }
        for service in self.services_of(id) {
            self.services[service.0 as usize].part = self.take_index(Part::Service(service), counter);
        }
        if kind.is_composite() {
            return crate::deep(|| children.into_iter().for_each(|child| self.index(child, false, counter)));
        }
        self.nodes[id.0 as usize].part = self.take_index(Part::Node(id), counter);
        if let [callee] = children[..] {
            let prefix = format!("{}/", self.parts[self.parts.len() - 1].0);
            crate::deep(|| self.index(callee, true, &mut Some(Counter { prefix, next: 0 })));
        }
    }

    fn index_decorators(&mut self, id: NodeId, counter: &mut Option<Counter>) {
        for decorator in self.decorators_of(id) {
            self.decorators[decorator.0 as usize].part = self.take_index(Part::Decorator(decorator), counter);
        }
    }

    fn take_index(&mut self, part: Part, counter: &mut Option<Counter>) -> PartId {
        let index =
            counter.as_mut().map(|Counter { prefix, next }| format!("{prefix}{}", std::mem::replace(next, *next + 1)));
        self.parts.push((index.unwrap_or_default(), part));
        PartId(self.parts.len() as u32 - 1)
    }

    /// What a tree's parameter stands for in one call, or a derived key anywhere.
    pub fn argument(&self, place: Place, instance: InstanceId) -> Option<&(&'p Expr, Uses)> {
        match place {
            Place::Local(id) => self[instance].args.get(&id),
            Place::Key(id) => self.derived.get(&id),
        }
    }

    /// The key that a place is: itself, a variable of this call, or what an `out` parameter of a tree stands for.
    pub fn key(&self, place: Place, instance: InstanceId) -> Option<KeyIndex> {
        match self.argument(place, instance) {
            Some((Expr { kind: ExprKind::Out(_), .. }, uses)) => uses.keys.first().copied(),
            Some(_) => None,
            None => self[instance].variables.get(&place).or(self.key_indices.get(&place)).copied(),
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

/// Hands out the execution indices of one called tree.
struct Counter {
    prefix: String,
    next: u32,
}
