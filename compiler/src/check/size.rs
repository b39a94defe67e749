//! The size that a tree would have once its calls are expanded, and the limits on it.

use ramus_grammar::MAX_NESTING;
use rustc_hash::FxHashMap;

use super::boards::MAX_KEYS;
use super::cost;
use crate::hir::*;

const MAX_PARTS: u64 = 65_535;
pub(super) const MAX_AGENTS: usize = 256;
const MAX_LANES: u64 = 256;
pub(super) const MAX_OPERATIONS: u64 = 1_000_000;
pub(super) const OPERATIONS: &str = "1,000,000 operations, once its calls are expanded";
const MAX_BYTES: u64 = 16 << 20;
const BYTES: &str = "16 MiB of keys, variables and arguments for one agent";

#[derive(Clone, Copy, Default)]
pub(super) struct Size {
    parts: u64,
    operations: u64,
    depth: u64,
    lanes: u64,
    /// Those of trees, and the elements of `@each`.
    variables: u64,
    /// How often a search can go round the innermost `@each`.
    rounds: u64,
    /// The bytes that last for the agent's life, and those of the tasks that can run at once.
    lasting: u64,
    frames: u64,
}

impl Size {
    fn copies(self, times: u64) -> Self {
        let [parts, operations, variables, lasting] =
            [self.parts, self.operations, self.variables, self.lasting].map(|count| count * times);
        Self { parts, operations, variables, lasting, ..self }
    }

    /// At most what a node adds to the tree that it is passed to, where that `uses` it so often.
    fn around(callee: Self, passed: Self, uses: u64) -> Self {
        let at_once = uses.min(callee.lanes);
        let (lanes, frames) = (at_once.saturating_mul(passed.lanes - 1), at_once.saturating_mul(passed.frames));
        Self {
            depth: callee.depth + passed.depth,
            rounds: callee.rounds.saturating_mul(passed.rounds),
            lanes,
            frames,
            ..passed
        }
    }

    /// `keys` is the bytes of those, if this were an agent's own tree.
    fn limit(self, keys: u64) -> Option<&'static str> {
        let limits = [
            (self.depth > MAX_NESTING as u64, "256 levels of nesting, once its calls are expanded"),
            (self.parts > MAX_PARTS, "65,535 nodes and attachments, once its calls are expanded"),
            (self.operations > MAX_OPERATIONS, OPERATIONS),
            (self.rounds > MAX_OPERATIONS, "1,000,000 runs of `@each` inside each other"),
            (self.lanes > MAX_LANES, "256 lanes running at once"),
            (self.variables > MAX_KEYS as u64, "4,096 variables of trees, once its calls are expanded"),
            (self.lasting.saturating_add(self.frames).saturating_add(keys) > MAX_BYTES, BYTES),
        ];
        limits.into_iter().find_map(|(past, limit)| past.then_some(limit))
    }
}

pub(super) struct Counter<'a> {
    program: &'a Program,
    /// The operations of each callable.
    costs: &'a [u64],
    /// `None` for a tree with an error, or one that is not counted yet.
    pub trees: Vec<Option<Size>>,
    /// The operations of each derived key.
    derived: FxHashMap<KeyId, u64>,
    /// How often each parameter of a tree is evaluated or used, once that tree is expanded.
    uses: FxHashMap<LocalId, u64>,
    /// The parameters that are nodes, of the tree being counted.
    nodes: &'a [LocalId],
    /// The bytes of each blackboard's own keys, and of each callable's arguments and variables.
    boards: Vec<u64>,
    frames: Vec<u64>,
}

fn bytes(types: impl Iterator<Item = Ty>) -> u64 {
    types.map(|ty| u64::from(ty.stored().size())).sum()
}

fn bytes_of_variables<'a>(bodies: impl Iterator<Item = &'a Body>) -> u64 {
    bytes(bodies.flat_map(|body| &body.variables).map(|(_, value)| value.ty))
}

impl<'a> Counter<'a> {
    pub fn new(program: &'a Program, costs: &'a [u64]) -> Self {
        let boards = program.boards.iter().map(|board| bytes(board.keys.iter().map(|&key| program[key].ty))).collect();
        let frame = |callable: &Callable| {
            let params = callable.params.iter().map(|&param| &program[param]);
            let params = params.filter(|param| param.kind == LocalKind::Param && callable.kind == CallableKind::Task);
            bytes(params.map(|param| param.ty)) + bytes_of_variables(callable.body.iter().chain(&callable.mock))
        };
        let (frames, trees) = (program.callables.iter().map(frame).collect(), vec![None; program.trees.len()]);
        Self {
            program,
            costs,
            trees,
            derived: FxHashMap::default(),
            uses: FxHashMap::default(),
            nodes: &[],
            boards,
            frames,
        }
    }

    /// Each of these three counts something, and gives the limit that it is past.
    pub fn derived(&mut self, key: KeyId) -> Option<&'static str> {
        let program = self.program;
        let operations = self.expr(&program[key].derived.as_ref()?.value, 1);
        self.derived.insert(key, if operations > MAX_OPERATIONS { 0 } else { operations });
        (operations > MAX_OPERATIONS).then_some(OPERATIONS)
    }

    pub fn tree(&mut self, id: TreeId) -> Option<&'static str> {
        let (program, tree) = (self.program, &self.program[id]);
        self.nodes = &program[id].nodes;
        let mut size = self.node(&tree.top, 1)?;
        let bytes_of = |locals: &[LocalId]| bytes(locals.iter().map(|&local| program[local].ty));
        (size.variables, size.lasting) =
            (size.variables + tree.variables.len() as u64, size.lasting + bytes_of(&tree.variables));
        let keys: u64 = program.lineage(tree.board).map(|board| self.boards[board.0 as usize]).sum();
        let limit = size.limit(keys + bytes_of(&tree.params));
        self.trees[id.0 as usize] = limit.is_none().then_some(size);
        limit
    }

    /// Only what a test does in loops is limited.
    pub fn test(&mut self, test: &Test) -> Option<&'static str> {
        let (program, mocks) = (self.program, || test.mocks.iter().map(|(_, body)| body));
        let mut operations = 0u64;
        let visit = &mut |expr: &Expr, times, bytes| {
            operations = operations.saturating_add(if times > 1 { self.own(expr, times, bytes) } else { 0 });
        };
        cost::of_block(program, &test.block, 1, visit);
        mocks().for_each(|body| cost::of_body(program, body, visit));
        test.args
            .iter()
            .chain(test.variables.iter().map(|(_, value)| value))
            .for_each(|expr| cost::of_expr(program, expr, 1, visit));
        let sites = test.tree.and_then(|tree| self.trees[tree.0 as usize]).map_or(1, |size| size.parts);
        let aggregates =
            mocks().flat_map(|body| &body.variables).map(|(_, value)| value.ty).filter(|ty| ty.is_aggregate());
        let size = bytes(test.variables.iter().map(|(_, value)| value.ty)) + bytes(aggregates) * sites;
        [
            (operations > MAX_OPERATIONS, OPERATIONS),
            (size > MAX_BYTES, BYTES),
            (test.agents.len() >= MAX_AGENTS, "256 agents"),
        ]
        .into_iter()
        .find_map(|(past, limit)| past.then_some(limit))
    }

    /// The operations of an expression without its operands, which runs `times` times.
    fn own(&mut self, expr: &Expr, times: u64, bytes: u64) -> u64 {
        let expanded = match expr.kind {
            ExprKind::Call(callee) => self.costs[callee.0 as usize],
            ExprKind::Read(Place::Key(key)) => self.derived.get(&key).copied().unwrap_or(0),
            ExprKind::Read(Place::Local(id)) => {
                let uses = self.uses.entry(id).or_default();
                *uses = uses.saturating_add(times);
                0
            }
            _ => 0,
        };
        times.saturating_mul(1 + bytes / cost::BYTES + expanded)
    }

    /// The operations in `times` copies of an expression.
    fn expr(&mut self, expr: &Expr, times: u64) -> u64 {
        let mut operations = 0u64;
        cost::of_expr(self.program, expr, times, &mut |expr, times, bytes| {
            operations = operations.saturating_add(self.own(expr, times, bytes))
        });
        operations
    }

    /// `times` is how many copies of the node there are, as when a tree uses one that it is given twice. All are counted.
    fn node(&mut self, node: &Node, times: u64) -> Option<Size> {
        let (program, mut size, mut inner) = (self.program, Size::default(), Vec::new());
        let mut add = |operations| size.operations = size.operations.saturating_add(operations);
        node.attached_expressions().for_each(|expr| add(self.expr(expr, times)));
        match &node.kind {
            NodeKind::Call(callee, args) => {
                inner.push(self.trees[callee.0 as usize]?.copies(times));
                for (param, arg) in program[*callee].params.iter().zip(args) {
                    add(self.expr(arg, times.saturating_mul(self.uses.get(param).copied().unwrap_or(1))));
                }
            }
            NodeKind::Passed(position) => {
                let uses = self.uses.entry(self.nodes[*position]).or_default();
                *uses = uses.saturating_add(times);
            }
            NodeKind::Do(block) => {
                cost::of_block(program, block, times, &mut |expr, times, bytes| add(self.own(expr, times, bytes)))
            }
            _ => node.args().iter().for_each(|arg| add(self.expr(arg, times))),
        }
        // Each place where a service is attached has its own variables.
        let bodies = node.services.iter().flat_map(|service| &program[service.callable].body);
        add(times * bodies.map(|body| body.variables.len() as u64).sum::<u64>());
        let services: u64 = node.services.iter().map(|service| self.frames[service.callable.0 as usize]).sum();
        size.lasting = times * (services + bytes(node.element().map(|element| program[element].ty).into_iter()));
        size.variables = times * u64::from(node.element().is_some());
        if let NodeKind::Task(id, _) = node.kind {
            size.frames = self.frames[id.0 as usize];
        }
        for (position, child) in node.children.iter().enumerate() {
            let NodeKind::Call(callee, _) = node.kind else {
                inner.push(crate::deep(|| self.node(child, times))?);
                continue;
            };
            let uses = self.uses.get(&program[callee].nodes[position]).copied().unwrap_or(0);
            let passed = crate::deep(|| self.node(child, (times * uses).min(MAX_PARTS + 1)))?;
            inner.push(Size::around(inner[0], passed, uses));
        }
        let join = if node.kind.is_parallel() { u64::saturating_add } else { u64::max };
        // A call's lanes and frames may all be in use beside those of the nodes that it passes.
        let join = if node.kind.is_call() { u64::saturating_add } else { join };
        for child in inner {
            size = Size {
                parts: size.parts.saturating_add(child.parts),
                operations: size.operations.saturating_add(child.operations),
                depth: size.depth.max(child.depth),
                rounds: size.rounds.max(child.rounds),
                lanes: join(size.lanes, child.lanes),
                variables: size.variables.saturating_add(child.variables),
                lasting: size.lasting.saturating_add(child.lasting),
                frames: join(size.frames, child.frames),
            };
        }
        let each = node.decorators.iter().find_map(|decorator| match &decorator.kind {
            DecoratorKind::Each { list, .. } => program.list(list.ty),
            _ => None,
        });
        let rounds = size.rounds.max(1).saturating_mul(each.map_or(1, |list| list.capacity.into()));
        let parts = size.parts.saturating_add(times * (1 + node.decorators.len() + node.services.len()) as u64);
        Some(Size { parts, rounds, depth: size.depth + 1, lanes: size.lanes.max(1), ..size })
    }
}
