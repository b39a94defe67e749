//! What a tree uses, found before anything is laid out or lowered, so that it pays for nothing else.

use ramus_grammar::Span;
use ramus_runtime::schema::Hook;
use ramus_runtime::value::Type;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Mocks;
use crate::hir::walk;
use crate::hir::*;
use crate::plan::tree::{InstanceId, KeyIndex, Tree};

/// A body of at most this many operations is copied into each place that uses it.
const SMALL: usize = 32;

#[derive(Default)]
pub struct Usage<'p> {
    /// The tasks, services and functions that can run, in the order in which they are met.
    pub callables: Vec<CallableId>,
    /// Where mocks stand in, each call of a function that lacks one is an extern of its own, so that an error can
    /// point at it.
    pub externs: Vec<(CallableId, Option<Span>)>,
    pub unmocked_calls: FxHashMap<Span, u32>,
    /// The mocks of each function in the tests that share the code, by the number of the test.
    pub mocks_of_tests: FxHashMap<CallableId, Vec<(u32, &'p Body)>>,
    /// The host's table: an index into `externs`, and a hook.
    pub hooks: Vec<(u32, Hook)>,
    pub hook_indices: FxHashMap<(CallableId, Hook), u32>,
    pub logs: Vec<Vec<Type>>,
    pub log_indices: FxHashMap<Vec<Type>, u32>,
    /// The target and the capacity of each push.
    pub pushes: Vec<(Span, u32)>,
    pub push_indices: FxHashMap<Span, u32>,
    /// The tasks and services whose hooks are functions of their own.
    pub outlined: FxHashSet<CallableId>,
    /// The keys that something in the tree can write.
    pub written: FxHashSet<KeyIndex>,
    /// Those that the mocks of a test can write, also in the middle of an expression.
    pub written_by_mocks: FxHashSet<KeyId>,
    pub draws: bool,
    /// Where each parameter of the messages that the tree listens for lies in the scratch, and the room for all.
    pub payload_offsets: FxHashMap<LocalId, u32>,
    pub payload_size: u32,
    sites: FxHashMap<CallableId, usize>,
    calls: Vec<(CallableId, Span)>,
    derived: FxHashSet<KeyId>,
}

impl<'p> Usage<'p> {
    pub fn new(tree: &Tree<'p>, mocks: Mocks<'p>) -> Self {
        let mut usage = Self::default();
        if let Mocks::Test(test) = mocks {
            let conditions = test.claims().iter().flat_map(|claim| claim.cause.iter().chain([&claim.expected]));
            test.args.iter().chain(conditions).for_each(|expr| usage.expr(tree, expr, None));
        }
        for (number, test) in mocks.sharing(tree.program) {
            test.mocks.iter().for_each(|(id, body)| usage.mocks_of_tests.entry(*id).or_default().push((number, body)));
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
            usage.written.extend(source.element().and_then(|element| tree.key(Place::Local(element), node.instance)));
            for decorator in &source.decorators {
                if let DecoratorKind::On { pattern, .. } = &decorator.kind {
                    usage.listen(tree.program, pattern.message);
                }
            }
            match &source.kind {
                NodeKind::Task(id, _) => usage.meet(*id),
                NodeKind::WaitFor(pattern) => usage.listen(tree.program, pattern.message),
                NodeKind::RandomSelector | NodeKind::RandomSequence => usage.draws = true,
                NodeKind::Wait(args) => usage.draws |= !args[1].is(0),
                NodeKind::Do(block) => {
                    walk::expressions(block, &mut |expr| usage.expr(tree, expr, None));
                    walk::statements(block, &mut |statement| {
                        usage.statement(tree, statement);
                        usage.written.extend(statement.kind.written().and_then(|place| tree.key(place, node.instance)));
                    });
                }
                NodeKind::Succeed | NodeKind::Fail | NodeKind::Idle | NodeKind::Check(_) => {}
                NodeKind::Sequence { .. }
                | NodeKind::Selector { .. }
                | NodeKind::SimpleParallel { .. }
                | NodeKind::Parallel { .. }
                | NodeKind::UtilitySelector
                | NodeKind::Uninterruptible(_)
                | NodeKind::Race
                | NodeKind::Finally
                | NodeKind::Call(..)
                | NodeKind::Passed(_)
                | NodeKind::Error => {}
            }
        }
        let mut next = 0;
        while let Some(&id) = usage.callables.get(next) {
            next += 1;
            match mocks.body(tree.program, id) {
                Some(body) => usage.body(tree, id, body),
                None => usage.external(id, tree.program[id].kind),
            }
            for (_, body) in usage.mocks_of_tests.get(&id).cloned().unwrap_or_default() {
                usage.body(tree, id, body);
            }
        }
        for (id, span) in std::mem::take(&mut usage.calls) {
            let is_unmocked = !matches!(mocks, Mocks::None) && mocks.body(tree.program, id).is_none();
            if is_unmocked && !usage.unmocked_calls.contains_key(&span) {
                usage.unmocked_calls.insert(span, usage.hooks.len() as u32);
                usage.hooks.push((usage.externs.len() as u32, Hook::Call));
                usage.externs.push((id, Some(span)));
            }
        }
        usage
    }

    fn meet(&mut self, id: CallableId) {
        let sites = self.sites.entry(id).or_default();
        *sites += 1;
        self.callables.extend((*sites == 1).then_some(id));
    }

    fn listen(&mut self, program: &Program, message: MessageId) {
        let Some(payload) = program[message].payload else { return };
        let offsets = program.codec.types.structs[payload.0 as usize].fields.iter().map(|field| field.offset);
        self.payload_offsets.extend(program[payload].fields.iter().copied().zip(offsets));
        self.payload_size = self.payload_size.max(program[payload].ty.stored().size());
    }

    /// `instance` is given where an `out` argument means a write.
    fn expr(&mut self, tree: &Tree, expr: &Expr, instance: Option<InstanceId>) {
        expr.walk(&mut |expr| match expr.kind {
            ExprKind::Call(id) => {
                self.meet(id);
                self.calls.push((id, expr.span));
            }
            ExprKind::Read(place @ Place::Key(key))
                if let Some(derived) = tree.program.derived(place)
                    && self.derived.insert(key) =>
            {
                crate::deep(|| self.expr(tree, &derived.value, None));
            }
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

    fn statement(&mut self, tree: &Tree, statement: &Statement) {
        if let StatementKind::Change(change) = &statement.kind
            && let (Edit::Push(_), Some(list)) = (&change.edit, tree.program.list(change.ty))
        {
            self.push_indices.entry(change.span).or_insert_with(|| {
                self.pushes.push((change.span, list.capacity));
                self.pushes.len() as u32 - 1
            });
        }
    }

    fn body(&mut self, tree: &Tree, id: CallableId, body: &Body) {
        let mut operations = body.hooks.len();
        for hook in &body.hooks {
            if let HookKind::Message(message) = hook.kind {
                self.listen(tree.program, message);
            }
            walk::statements(&hook.block, &mut |statement| {
                operations += 1;
                self.statement(tree, statement);
                if let Some(place @ Place::Key(key)) = statement.kind.written() {
                    self.written.extend(tree.key(place, InstanceId(0)));
                    self.written_by_mocks.insert(key);
                }
            });
        }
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
        self.externs.push((id, None));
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
