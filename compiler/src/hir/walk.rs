//! Visiting the parts of a checked program. Nothing here follows a call.

use crate::hir::*;

impl Expr {
    /// This expression and every one inside it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        self.args.iter().for_each(|arg| arg.walk(visit));
    }

    pub fn any(&self, test: &impl Fn(&Expr) -> bool) -> bool {
        test(self) || self.args.iter().any(|arg| arg.any(test))
    }

    /// The keys and locals that it reads, each once.
    pub fn reads(&self) -> Vec<Place> {
        let mut places = Vec::new();
        self.walk(&mut |expr| {
            if let ExprKind::Read(place) = expr.kind {
                places.push(place);
            }
        });
        places.sort_unstable();
        places.dedup();
        places
    }

    /// Whether its value can change while no key does. What a tree's parameters stand for is not known here.
    pub fn is_polled(&self, program: &Program) -> bool {
        self.any(&|expr| match expr.kind {
            ExprKind::Call(id) => program[id].polled,
            ExprKind::Read(place) => program.derived(place).is_some_and(|derived| derived.polled),
            _ => matches!(expr.kind, ExprKind::Now | ExprKind::Random),
        })
    }
}

impl Statement {
    /// The blocks directly inside it.
    pub fn blocks(&self) -> Vec<&Block> {
        match &self.kind {
            StatementKind::If(arms, otherwise) => arms.iter().map(|(_, block)| block).chain([otherwise]).collect(),
            StatementKind::Match(.., blocks) => blocks.iter().collect(),
            StatementKind::For(each) => vec![&each.body],
            StatementKind::Let(..)
            | StatementKind::Assign(..)
            | StatementKind::Change(_)
            | StatementKind::Evaluate(_)
            | StatementKind::Expect(_)
            | StatementKind::Return(_) => Vec::new(),
        }
    }

    /// Its outermost expressions, without those of its blocks.
    pub fn expressions<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        match &self.kind {
            StatementKind::Let(_, expr) | StatementKind::Assign(_, expr) | StatementKind::Match(expr, ..) => {
                visit(expr)
            }
            StatementKind::Evaluate(expr) | StatementKind::Expect(expr) => visit(expr),
            StatementKind::Return(value) => value.iter().for_each(visit),
            StatementKind::If(arms, _) => arms.iter().for_each(|(condition, _)| visit(condition)),
            StatementKind::For(each) => visit(&each.list),
            StatementKind::Change(change) => {
                for step in &change.steps {
                    if let Step::Index(index) = step {
                        visit(index);
                    }
                }
                match &change.edit {
                    Edit::Set(value) | Edit::Push(value) | Edit::Remove(value) | Edit::RemoveAt(value) => visit(value),
                    Edit::Clear => {}
                }
            }
        }
    }
}

/// Every statement of a block, those in nested blocks included.
pub fn statements<'a>(block: &'a Block, visit: &mut impl FnMut(&'a Statement)) {
    for statement in block {
        visit(statement);
        statement.blocks().into_iter().for_each(|block| statements(block, visit));
    }
}

/// The outermost expressions of a block.
pub fn expressions<'a>(block: &'a Block, visit: &mut impl FnMut(&'a Expr)) {
    statements(block, &mut |statement| statement.expressions(visit));
}

/// Whether every way through a block ends in a `return`.
pub fn always_returns(block: &Block) -> bool {
    block.iter().any(|statement| match &statement.kind {
        StatementKind::Return(_) => true,
        StatementKind::If(..) | StatementKind::Match(..) => statement.blocks().into_iter().all(always_returns),
        _ => false,
    })
}

impl Body {
    /// Its outermost expressions.
    pub fn expressions<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        self.variables.iter().for_each(|(_, value)| visit(value));
        self.hooks.iter().for_each(|hook| expressions(&hook.block, visit));
    }
}

impl Decorator {
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        let mut rest = &[][..];
        let pair = match &self.kind {
            DecoratorKind::When { condition, poll, .. } => [Some(condition), poll.as_ref()],
            DecoratorKind::Cooldown { time, .. } | DecoratorKind::TimeLimit(time) => [Some(time), None],
            DecoratorKind::Loop { count, condition, .. } => [count.as_ref(), condition.as_ref()],
            DecoratorKind::On { pattern, test, keep, .. } => {
                rest = &pattern.args;
                [test.as_ref(), Some(keep)]
            }
            DecoratorKind::Each { list: only, .. }
            | DecoratorKind::Claim(only)
            | DecoratorKind::Score(only)
            | DecoratorKind::Weight(only) => [Some(only), None],
            DecoratorKind::Margin { poll, .. } => [poll.as_ref(), None],
            DecoratorKind::ForceSuccess
            | DecoratorKind::ForceFailure
            | DecoratorKind::Invert
            | DecoratorKind::Finally => [None, None],
        };
        pair.into_iter().flatten().chain(rest)
    }

    /// Whether it can ask for its active branch to start again.
    pub fn restarts(&self) -> bool {
        matches!(self.kind, DecoratorKind::On { restart: true, .. })
            || self.abort.own() && matches!(self.kind, DecoratorKind::When { on_value: Some(_), .. })
    }

    /// Whether it can leave or restart its own branch.
    pub fn aborts_own(&self) -> bool {
        self.abort.own() || self.restarts()
    }

    /// The condition, if this is a `@when`.
    pub fn condition(&self) -> Option<&Expr> {
        if let DecoratorKind::When { condition, .. } = &self.kind { Some(condition) } else { None }
    }
}

impl Node {
    /// This node and every one inside it, in order.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Node)) {
        visit(self);
        self.children.iter().for_each(|child| child.walk(visit));
    }

    /// The element of its `@each`.
    pub fn element(&self) -> Option<LocalId> {
        self.decorators.iter().find_map(|decorator| match decorator.kind {
            DecoratorKind::Each { element, .. } => Some(element),
            _ => None,
        })
    }

    /// Its `@score` or `@weight`.
    pub fn worth(&self) -> Option<&Expr> {
        self.decorators.iter().find_map(|decorator| decorator.kind.worth())
    }

    /// The node's own arguments.
    pub fn args(&self) -> &[Expr] {
        match &self.kind {
            NodeKind::Call(_, args) | NodeKind::Task(_, args) => args,
            NodeKind::Wait(args) => &args[..],
            NodeKind::Check(condition) | NodeKind::Uninterruptible(Some(condition)) => std::slice::from_ref(condition),
            NodeKind::WaitFor(pattern) => &pattern.args,
            NodeKind::Sequence { .. }
            | NodeKind::Selector { .. }
            | NodeKind::SimpleParallel { .. }
            | NodeKind::Parallel { .. }
            | NodeKind::RandomSequence
            | NodeKind::RandomSelector
            | NodeKind::UtilitySelector
            | NodeKind::Uninterruptible(None)
            | NodeKind::Race
            | NodeKind::Finally
            | NodeKind::Passed(_)
            | NodeKind::Succeed
            | NodeKind::Fail
            | NodeKind::Idle
            | NodeKind::Do(_)
            | NodeKind::Error => &[],
        }
    }

    /// The outermost expressions of its attachments.
    pub fn attached_expressions(&self) -> impl Iterator<Item = &Expr> {
        let services =
            self.services.iter().flat_map(|service| service.args.iter().chain([&service.interval, &service.deviation]));
        self.decorators.iter().flat_map(Decorator::expressions).chain(services)
    }

    /// The outermost expressions of the node and its attachments, without its children's.
    pub fn expressions<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        self.attached_expressions().chain(self.args()).for_each(&mut *visit);
        if let NodeKind::Do(block) = &self.kind {
            expressions(block, visit);
        }
    }
}

impl Program {
    /// A tree and every tree that it calls, however indirectly.
    pub fn reachable(&self, root: TreeId) -> Vec<TreeId> {
        let mut found = vec![root];
        let mut seen = rustc_hash::FxHashSet::from_iter([root]);
        let mut next = 0;
        while let Some(&tree) = found.get(next) {
            next += 1;
            self[tree].top.walk(&mut |node| match node.kind {
                NodeKind::Call(callee, _) if seen.insert(callee) => found.push(callee),
                _ => {}
            });
        }
        found
    }

    /// The trees that no other calls, and that an agent can run.
    pub fn roots(&self) -> Vec<TreeId> {
        self.uncalled().filter(|&tree| self[tree].nodes.is_empty()).collect()
    }

    /// The trees that no other calls.
    pub fn uncalled(&self) -> impl Iterator<Item = TreeId> {
        let mut called = vec![false; self.trees.len()];
        for tree in &self.trees {
            tree.top.walk(&mut |node| {
                if let NodeKind::Call(callee, _) = node.kind {
                    called[callee.0 as usize] = true;
                }
            });
        }
        TreeId::all(self).filter(move |tree| !called[tree.0 as usize])
    }
}
