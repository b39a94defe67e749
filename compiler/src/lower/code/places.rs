//! What names stand for where they are lowered, and reading and writing them.

use std::cell::{Cell, RefCell};

use ramus_runtime::ir::{BlockId, Operand, Reg, Space};
use rustc_hash::FxHashMap;

use super::Request;
use crate::hir::{self, ExprKind, LocalId, Place};
use crate::ir::builder::int;
use crate::lower::Emitter;
use crate::lower::data::reference_to;
use crate::lower::keys::KeyPart;
use crate::lower::routines::Routine;
use crate::operations::Scalars;
use crate::plan::tree::{InstanceId, KeyIndex, NodeId};

/// An argument of a called tree with more operations than this is a function, not a copy.
const SMALL: usize = 8;

/// What a local stands for.
#[derive(Clone)]
pub enum Binding {
    Value(Scalars),
    Variable(Vec<Reg>),
    /// Of a simple type.
    Memory(Space, u32),
    /// By reference, as a struct or a list must be.
    Stored(Operand),
    Key(KeyIndex),
    /// The key with this index.
    AnyKey(Operand),
    /// A key of the agent, as a test reaches it.
    Tested(hir::KeyId),
}

pub struct Scope {
    pub instance: InstanceId,
    pub locals: RefCell<FxHashMap<LocalId, Binding>>,
    /// The part that key writes are put down to.
    pub writer: Operand,
    /// A service's `dt`. A task's is the tick's.
    pub dt: Option<Operand>,
    /// A task's status.
    pub status: Option<ramus_runtime::ir::Place>,
    /// What `running` is for this task: whether it asks for ticks.
    pub running: i32,
    /// Where to go if a task's argument turns out to be `none`.
    pub on_none: Option<BlockId>,
    /// Whether every value is reported, in case an `expect` fails.
    pub explains: Cell<bool>,
    /// The target of the change that is being lowered.
    pub current: Cell<Option<Operand>>,
}

impl Scope {
    pub fn new(instance: InstanceId, writer: Operand) -> Self {
        let (locals, explains, current) = Default::default();
        Self { instance, locals, writer, dt: None, status: None, running: 0, on_none: None, explains, current }
    }
}

impl<'p> Emitter<'_, 'p> {
    /// The scope of what is written at a node.
    pub(in crate::lower) fn scope_of(&self, node: NodeId) -> Scope {
        Scope::new(self.tree[node].instance, int(self.tree[node].part.0 as i32))
    }

    /// What a place stands for, unless it is a plain parameter of a called tree or a derived key.
    pub(in crate::lower) fn binding(&self, place: Place, scope: &Scope) -> Option<Binding> {
        let local = match place {
            Place::Local(id) if let Some(&offset) = self.plan.usage.payload_offsets.get(&id) => {
                Some(Binding::Stored(reference_to(Space::Scratch, offset)))
            }
            Place::Local(id) => scope.locals.borrow().get(&id).cloned(),
            Place::Key(id) => {
                self.test.filter(|_| self.tree.program[id].derived.is_none()).map(|_| Binding::Tested(id))
            }
        };
        local.or_else(|| self.tree.key(place, scope.instance).map(Binding::Key))
    }

    pub(super) fn read(&self, place: Place, scope: &Scope) -> Scalars {
        let ty = self.tree.program.type_of(place).stored();
        match self.binding(place, scope) {
            Some(Binding::Value(value)) => value,
            // A copy, since the variable may be assigned while this value is still in use.
            Some(Binding::Variable(registers)) => {
                registers.iter().map(|&reg| Operand::Reg(self.variable(Operand::Reg(reg)))).collect()
            }
            Some(Binding::Memory(space, offset)) => self.load_value(ty, space, offset),
            Some(Binding::Stored(at)) => self.read_at(ty, at),
            Some(Binding::Key(index)) => self.read_key(index),
            Some(Binding::AnyKey(index)) => self.call(Routine::ReadKey(ty), &[index]),
            Some(Binding::Tested(key)) => self.request(Request::Read(key), &[]),
            None if let Place::Key(id) = place
                && let Some((agent, key)) = self.tree.program[id].alias =>
            {
                self.turning(Some(agent), None, || self.read(Place::Key(key), scope))
            }
            None if self.size(place, scope.instance, SMALL) > SMALL => {
                let instance = if let Place::Local(_) = place { scope.instance } else { InstanceId(0) };
                self.copied(ty, self.call(Routine::Argument(instance, place), &[]))
            }
            None => self.argument_value(scope.instance, place),
        }
    }

    /// A tree's parameters are live: each use evaluates the argument, as the caller wrote it.
    fn argument_value(&self, instance: InstanceId, param: Place) -> Scalars {
        let (arg, _) = self.tree.argument(param, instance).expect("a place is a local, a key or a tree's parameter");
        self.value(arg, &Scope::new(self.tree[instance].caller, int(0)))
    }

    pub(in crate::lower) fn argument(&self, instance: InstanceId, param: Place) {
        self.ret(&self.argument_value(instance, param));
    }

    /// The operations that reading a place expands to. Counting stops a little past `limit`.
    fn size(&self, place: Place, instance: InstanceId, limit: usize) -> usize {
        let (mut pending, mut size) =
            (Vec::from_iter(self.tree.argument(place, instance).map(|(arg, _)| (*arg, self.tree[instance].caller))), 0);
        while let Some((expr, instance)) = pending.pop().filter(|_| size <= limit) {
            size += 1;
            pending.extend(expr.args.iter().map(|arg| (arg, instance)));
            if let ExprKind::Read(place) = expr.kind {
                pending.extend(self.tree.argument(place, instance).map(|(arg, _)| (*arg, self.tree[instance].caller)));
            }
        }
        size
    }

    pub(in crate::lower) fn write(&self, place: Place, value: &[Operand], scope: &Scope) {
        let ty = self.tree.program.type_of(place).stored();
        match self.binding(place, scope) {
            Some(Binding::Variable(registers)) => {
                registers.into_iter().zip(value).for_each(|(to, &from)| self.assign(to, from))
            }
            Some(Binding::Memory(space, offset)) => self.store_value(ty, space, offset, value),
            Some(Binding::Stored(at)) => _ = self.write_at(ty, at, value),
            Some(Binding::Key(index)) => self.write_key(index, KeyPart::whole(ty), value, scope.writer),
            Some(Binding::AnyKey(index)) => {
                _ = self.call(Routine::WriteKey(None, KeyPart::whole(ty)), &[&[index, scope.writer], value].concat())
            }
            Some(Binding::Tested(key)) => _ = self.request(Request::Write(key), &[value.to_vec()]),
            Some(Binding::Value(_)) | None => unreachable!("the checker refuses to assign a parameter"),
        }
    }
}
