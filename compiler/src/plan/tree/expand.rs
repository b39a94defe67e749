//! Expanding a tree's calls in place, and cutting it into lanes.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Contents, Decorator, Instance, InstanceId, KeyIndex, LaneId, Node, NodeId, PartId, Service, Tree, Uses};
use crate::hir::{self, DecoratorKind, Expr, LocalId, NodeKind, Place, Program, TreeId};
use crate::plan::Mocks;

impl<'p> Tree<'p> {
    /// The program must be free of errors.
    pub fn expand(program: &'p Program, root: TreeId) -> Self {
        Self::with_mocks(program, root, Mocks::None)
    }

    /// A test of its own gives the arguments of the root.
    pub(in crate::plan) fn with_mocks(program: &'p Program, root: TreeId, mocks: Mocks<'p>) -> Self {
        let test = if let Mocks::Test(test) = mocks { Some(test) } else { None };
        let tests = mocks.test().into_iter().chain(mocks.sharing(program).map(|(_, test)| test));
        let variables = tests.flat_map(|test| &test.variables).map(|&(key, _)| key);
        let number = program.test_number.filter(|_| matches!(mocks, Mocks::Tests(_)));
        let number = number.or(program.draw_number.filter(|_| test.is_some_and(|test| !test.draws.is_empty())));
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
            namesakes: FxHashMap::default(),
        };
        // A test's statements read the derived keys of all its agents.
        let trees = test.into_iter().flat_map(hir::Test::trees).flatten().chain([root]);
        let boards: FxHashSet<_> = trees.flat_map(|tree| program.lineage(program[tree].board)).collect();
        for &key in
            program.derived.iter().filter(|&&key| program[key].board.is_some_and(|board| boards.contains(&board)))
        {
            let value = program[key]
                .derived
                .iter()
                .map(|derived| (key, (&derived.value, tree.uses(&derived.value, InstanceId(0)))));
            tree.derived.extend(value.collect::<Vec<_>>());
        }
        let instance = tree.instantiate(root, test.map_or(&[], |test| &test.args), &[], InstanceId(0));
        let top = tree.add(&program[root].top, None, instance, LaneId(0));
        tree.index_all(top);
        tree
    }

    fn instantiate(
        &mut self,
        callee: TreeId,
        args: &'p [Expr],
        nodes: &'p [hir::Node],
        caller: InstanceId,
    ) -> InstanceId {
        let args =
            self.program[callee].params.iter().zip(args).map(|(&param, arg)| (param, (arg, self.uses(arg, caller))));
        let instance = Instance { caller, tree: Some(callee), args: args.collect(), nodes, ..Instance::default() };
        self.add_instance(instance, &self.program[callee].variables)
    }

    /// Gives each of the variables a key.
    fn add_instance(&mut self, mut instance: Instance<'p>, variables: &[LocalId]) -> InstanceId {
        for (&id, owner) in variables.iter().zip(instance.tree.into_iter().cycle()) {
            let count = self.namesakes.entry((owner, &self.program[id].decl.name)).or_default();
            *count += 1;
            self.owners.insert(self.keys.len() as KeyIndex, (owner, *count));
            instance.variables.insert(Place::Local(id), self.keys.len() as KeyIndex);
            self.keys.push(Place::Local(id));
        }
        self.instances.push(instance);
        InstanceId(self.instances.len() as u32 - 1)
    }

    fn add(&mut self, source: &'p hir::Node, parent: Option<NodeId>, mut instance: InstanceId, lane: LaneId) -> NodeId {
        if let Some(element) = source.element() {
            let Instance { caller, tree, nodes, .. } = self[instance];
            instance = self.add_instance(
                Instance { caller, tree, nodes, around: Some(instance), ..Instance::default() },
                &[element],
            );
        }
        let (id, part) = (NodeId(self.nodes.len() as u32), PartId::default());
        let (first_decorator, first_service) = (self.decorators.len() as u32, self.services.len() as u32);
        for decorator in &source.decorators {
            let uses = self.watched(decorator, source, instance);
            self.decorators.push(Decorator { source: decorator, node: id, part, uses });
        }
        let passes_on = |above: NodeId| self[above].source.kind.is_call() && self[above].source.element().is_none();
        let top = !source.kind.is_task() && source.element().is_none() && self.ancestors(parent).all(passes_on);
        self.services.extend(source.services.iter().map(|source| Service { source, node: id, part, top }));
        self.lanes[lane.0 as usize].push(id);
        let number = self.lanes[lane.0 as usize].len() as u32;
        let first_lane = self.lanes.len();
        self.lanes.resize(first_lane + if source.kind.is_parallel() { source.children.len() } else { 0 }, Vec::new());
        self.nodes.push(Node {
            source,
            instance,
            part,
            parent,
            children: Vec::new(),
            last: id,
            lane,
            numbers: [number; 2],
            lanes: first_lane as u32..self.lanes.len() as u32,
            decorators: first_decorator..self.decorators.len() as u32,
            services: first_service..self.services.len() as u32,
            cleanups_around: parent.map_or(0, |parent| self[parent].cleanups_around),
            contents: Contents::default(),
        });
        self.nodes[id.0 as usize].cleanups_around += u32::from(number == 1 && self.is_cleanup(lane));
        let children = crate::deep(|| self.add_children(id));
        let (last, contents) = (NodeId(self.nodes.len() as u32 - 1), self.contents(id, &children));
        let node = &mut self.nodes[id.0 as usize];
        (node.children, node.last, node.contents) = (children, last, contents);
        node.numbers[1] = self.lanes[lane.0 as usize].len() as u32;
        id
    }

    fn add_children(&mut self, id: NodeId) -> Vec<NodeId> {
        let Node { source, instance, lane, .. } = self[id];
        match source.kind {
            NodeKind::Call(callee, ref args) => {
                let inner = self.instantiate(callee, args, &source.children, instance);
                vec![self.add(&self.program[callee].top, Some(id), inner, lane)]
            }
            NodeKind::Passed(position) => {
                let Instance { nodes, caller, .. } = self[instance];
                nodes.get(position).map(|passed| self.add(passed, Some(id), caller, lane)).into_iter().collect()
            }
            _ => {
                let lanes = self.lanes_of(id).chain(std::iter::repeat(lane));
                source
                    .children
                    .iter()
                    .zip(lanes)
                    .map(|(child, lane)| self.add(child, Some(id), instance, lane))
                    .collect()
            }
        }
    }

    fn watched(&self, decorator: &hir::Decorator, node: &hir::Node, instance: InstanceId) -> Uses {
        match &decorator.kind {
            DecoratorKind::When { condition: read, .. } | DecoratorKind::Claim(read) => self.uses(read, instance),
            DecoratorKind::Margin { .. } => self.uses_of(node.children.iter().filter_map(hir::Node::worth), instance),
            _ => Uses::default(),
        }
    }

    fn contents(&self, id: NodeId, children: &[NodeId]) -> Contents {
        let kind = &self[id].source.kind;
        let cleanups = matches!(kind, NodeKind::Finally);
        // Nothing inside a cleanup holds a lane outside it.
        let reaching =
            || children.iter().take(if cleanups { 1 } else { usize::MAX }).map(|&child| self[child].contents);
        Contents {
            holds: matches!(kind, NodeKind::Uninterruptible(_)) || reaching().any(|inner| inner.holds),
            yields: matches!(kind, NodeKind::Uninterruptible(Some(_))) || reaching().any(|inner| inner.yields),
            cleanups: cleanups || reaching().any(|inner| inner.cleanups),
        }
    }
}
