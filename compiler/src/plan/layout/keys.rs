//! Where keys lie, what they start as, and which observers watch them.

use std::collections::BTreeMap;

use ramus_runtime::abi;
use ramus_runtime::ir::{Place, Space, Width};
use ramus_runtime::schema::{Key, Role, TOKENS, Watch};
use ramus_runtime::state::{Memory, Sink};

use super::{Allocator, PLAIN};
use crate::hir::{self, DecoratorKind, ExprKind, LocalId, LocalKind, Program};

/// Whether a parameter of an agent's own tree needs an argument. An `out` one is then a key, and starts as one does.
pub fn is_required(program: &Program, param: LocalId) -> bool {
    let hir::Local { default, kind, ty, .. } = &program[param];
    default.is_none() && (*kind != LocalKind::Out || program.codec.types.first_value(ty.stored()).is_none())
}

impl Allocator<'_, '_> {
    pub(super) fn keys(&mut self) {
        let (tree, program) = (self.tree, self.tree.program);
        let defaults = program.new_defaults(program[tree.root].board);
        self.layout.shared.resize(abi::shared::SIZE as usize, 0);
        for (index, &place) in (0..).zip(&tree.keys) {
            let (ty, mut name) = (program.type_of(place).stored(), program.name_of(place).to_owned());
            let (shared, role, first) = match place {
                hir::Place::Key(id) => {
                    (program[id].shared, Role::Key, Some(*defaults.get(&id).unwrap_or(&&program[id].default)))
                }
                hir::Place::Local(id) => {
                    let parameter = Role::Parameter { required: is_required(program, id) };
                    let role = if tree.owners.contains_key(&index) { Role::Variable } else { parameter };
                    (false, role, program[id].default.as_ref().and_then(hir::Expr::constant))
                }
            };
            if let Some(&(owner, call)) = tree.owners.get(&index) {
                let call = if call > 1 { format!("#{call}") } else { String::new() };
                name = format!("{}{call}.{name}", program[owner].decl.name);
            }
            // A squad must not take a test's variable for the key that it hides.
            if shared && matches!(place, hir::Place::Key(id) if program[id].board.is_none()) {
                name = format!("test.{name}");
            }
            let stamp = abi::shared::WRITTEN.0;
            let offset = if shared { self.take_shared(stamp + ty.size()) + stamp } else { self.take(ty.size()) };
            if let Some(first) = first.cloned().or_else(|| program.codec.types.first_value(ty)) {
                let block = if shared { &mut self.layout.shared } else { &mut self.layout.state };
                Sink::new(Memory::new(block), &program.codec).value(offset, ty, &first);
            }
            let external = role.is_parameter() || matches!(place, hir::Place::Key(id) if program[id].external);
            self.layout.keys.push(Key {
                name,
                ty,
                shared,
                external,
                role,
                offset,
                marks: Vec::new(),
                watches: Vec::new(),
            });
        }
    }

    fn take_shared(&mut self, size: u32) -> u32 {
        self.layout.shared.resize(self.layout.shared.len() + size as usize, 0);
        self.layout.shared.len() as u32 - size
    }

    pub(super) fn tokens(&mut self) {
        let tree = self.tree;
        for decorator in &tree.decorators {
            if let DecoratorKind::Claim(hir::Expr { kind: ExprKind::Out(place), .. }) = decorator.source.kind
                && let Some(key) = tree.key(place, tree[decorator.node].instance)
                && !self.layout.tokens.contains_key(&key)
            {
                let held =
                    self.number(None, format!("{TOKENS}{}", self.layout.keys[key as usize].name), Width::U16, PLAIN);
                self.layout.tokens.insert(key, held);
            }
        }
    }

    /// Tells each key which observers read it, or which read what fields of it.
    pub(super) fn readers(&mut self) {
        let mut readers = BTreeMap::<_, Vec<u32>>::new();
        for (bit, observer) in (0..).zip(self.tree.observers()) {
            let uses = &self.tree[observer].uses;
            for &key in &uses.keys {
                let mut watched: Vec<_> = uses.watched(key).collect();
                watched.extend(watched.is_empty().then(|| 0..self.layout.keys[key as usize].ty.size()));
                watched
                    .into_iter()
                    .for_each(|bytes| readers.entry((key as usize, bytes.start, bytes.end)).or_default().push(bit));
            }
        }
        for ((key, start, end), bits) in readers {
            let (marks, Key { ty, shared, offset, .. }) = (self.layout.marks(&bits), &self.layout.keys[key]);
            if end - start == ty.size() {
                self.layout.keys[key].marks = marks;
                continue;
            }
            let bytes = offset + start..offset + end;
            let written = shared.then(|| Place::new(Space::Shared, self.take_shared(8), Width::I64));
            self.layout.keys[key].watches.push(Watch { bytes, marks, written });
        }
    }
}
