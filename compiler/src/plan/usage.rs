//! What a tree uses, found before anything is laid out or lowered, so that it pays for nothing else.

use ramus_runtime::schema::Hook;
use ramus_runtime::value::Type;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::hir::walk;
use crate::hir::*;
use crate::plan::tree::{InstanceId, KeyIndex, Tree};

/// A body of at most this many operations is copied into each place that uses it.
const SMALL: usize = 32;

/// Which mocks stand in for the game.
#[derive(Clone, Copy)]
pub enum Mocks<'p> {
    None,
    Files,
    /// The test's own, and then those of the files.
    Test(&'p Test),
}

impl<'p> Mocks<'p> {
    /// The body to compile for a callable. `None` leaves it to the game.
    pub fn body(self, program: &'p Program, id: CallableId) -> Option<&'p Body> {
        let own = if let Mocks::Test(test) = self { test.mocks.iter().find(|(mocked, _)| *mocked == id) } else { None };
        let mock = own.map(|(_, body)| body).or(program[id].mock.as_ref().filter(|_| !matches!(self, Mocks::None)));
        program[id].body.as_ref().or(mock)
    }
}

#[derive(Default)]
pub struct Usage {
    /// The tasks, services and functions that can run, in the order in which they are met.
    pub callables: Vec<CallableId>,
    pub externs: Vec<CallableId>,
    /// The host's table: an index into `externs`, and a hook.
    pub hooks: Vec<(u32, Hook)>,
    pub hook_indices: FxHashMap<(CallableId, Hook), u32>,
    pub logs: Vec<Vec<Type>>,
    pub log_indices: FxHashMap<Vec<Type>, u32>,
    /// The tasks and services whose hooks are functions of their own.
    pub outlined: FxHashSet<CallableId>,
    /// The keys that something in the tree can write.
    pub written: FxHashSet<KeyIndex>,
    pub draws: bool,
    sites: FxHashMap<CallableId, usize>,
}

impl Usage {
    pub fn new(tree: &Tree, mocks: Mocks) -> Self {
        let mut usage = Self::default();
        if let Mocks::Test(test) = mocks {
            test.args.iter().for_each(|arg| usage.expr(tree, arg, None));
        }
        for node in &tree.nodes {
            let source = node.source;
            // A key that is only passed on to a tree is not written by that.
            let instance = Some(node.instance);
            source.attached_expressions().for_each(|expr| usage.expr(tree, expr, instance));
            source.args().iter().for_each(|arg| usage.expr(tree, arg, instance.filter(|_| source.kind.is_task())));
            for service in &source.services {
                usage.meet(service.callable);
                usage.draws |= !service.deviation.is(0);
            }
            match &source.kind {
                NodeKind::Task(id, _) => usage.meet(*id),
                NodeKind::Wait(args) => usage.draws |= !args[1].is(0),
                NodeKind::Do(block) => {
                    walk::expressions(block, &mut |expr| usage.expr(tree, expr, None));
                    walk::statements(block, &mut |statement| {
                        if let StatementKind::Assign(place, _) = statement.kind {
                            usage.written.extend(tree.key(place, node.instance));
                        }
                    });
                }
                _ => {}
            }
        }
        let mut next = 0;
        while let Some(&id) = usage.callables.get(next) {
            next += 1;
            match mocks.body(tree.program, id) {
                Some(body) => usage.body(tree, id, body),
                None => usage.external(id, tree.program[id].kind),
            }
        }
        usage
    }

    fn meet(&mut self, id: CallableId) {
        let sites = self.sites.entry(id).or_default();
        *sites += 1;
        self.callables.extend((*sites == 1).then_some(id));
    }

    /// `instance` is given where an `out` argument means a write.
    fn expr(&mut self, tree: &Tree, expr: &Expr, instance: Option<InstanceId>) {
        expr.walk(&mut |expr| match expr.kind {
            ExprKind::Call(id) => self.meet(id),
            ExprKind::Random => self.draws = true,
            ExprKind::Out(place) => self.written.extend(instance.and_then(|instance| tree.key(place, instance))),
            ExprKind::Log => {
                self.log_indices.entry(expr.args.iter().map(|arg| arg.ty.stored()).collect()).or_insert_with_key(
                    |types| {
                        self.logs.push(types.clone());
                        self.logs.len() as u32 - 1
                    },
                );
            }
            _ => {}
        });
    }

    fn body(&mut self, tree: &Tree, id: CallableId, body: &Body) {
        let mut operations = body.hooks.len();
        body.hooks.iter().for_each(|hook| walk::statements(&hook.block, &mut |_| operations += 1));
        body.expressions(&mut |expr| {
            expr.walk(&mut |_| operations += 1);
            self.expr(tree, expr, None);
        });
        if operations > SMALL && self.sites[&id] > 1 {
            self.outlined.insert(id);
        }
    }

    fn external(&mut self, id: CallableId, kind: CallableKind) {
        for &hook in hooks_of(kind) {
            self.hook_indices.insert((id, hook), self.hooks.len() as u32);
            self.hooks.push((self.externs.len() as u32, hook));
        }
        self.externs.push(id);
    }
}

/// The hooks that an extern of this kind has.
pub fn hooks_of(kind: CallableKind) -> &'static [Hook] {
    match kind {
        CallableKind::Task => &[Hook::Start, Hook::Tick, Hook::Abort, Hook::Message],
        CallableKind::Service => &[Hook::Enter, Hook::Tick, Hook::Exit],
        CallableKind::Function => &[Hook::Call],
    }
}
