//! Changes inside a struct or a list, which are made in place.

use ramus_runtime::abi::Signal;
use ramus_runtime::ir::{BinOp, Operand, Width};
use ramus_runtime::value::LENGTH;

use super::places::Binding;
use super::{Request, Scope};
use crate::hir::{Change, Edit, Step};
use crate::ir::builder::int;
use crate::lower::Emitter;
use crate::lower::data::list_of;
use crate::lower::keys::KeyPart;
use crate::lower::routines::Routine;

/// Where the steps of a change lead.
struct Target {
    at: Operand,
    is_there: Operand,
    /// The target, or else the outermost list around it: the smallest part of the root that an observer can watch.
    part: KeyPart,
    in_list: bool,
}

impl<'p> Emitter<'_, 'p> {
    fn follow(&self, change: &'p Change, root: Operand, scope: &Scope) -> Target {
        let mut ty = self.tree.program.type_of(change.root).stored();
        let mut target = Target { at: root, is_there: int(1), part: KeyPart::whole(ty), in_list: false };
        for step in &change.steps {
            let (is_there, offset) = match step {
                Step::Unwrap => {
                    ty = ty.base.plain();
                    (self.load_at(target.at, Width::U8), 1)
                }
                Step::Field(index) => {
                    let field = &self.fields(ty.base)[*index as usize];
                    ty = field.ty;
                    (int(1), field.offset)
                }
                Step::Index(index) => {
                    let (list, index) = (list_of(ty), self.scalar(index, scope));
                    let is_there = self.has_index(list, target.at, index);
                    (target.at, target.in_list) =
                        (self.slot(list, target.at, self.select(is_there, index, int(0))), true);
                    ty = self.element_type(list);
                    (is_there, 0)
                }
            };
            (target.at, target.is_there) =
                (self.plus(target.at, offset), self.binary(BinOp::And, target.is_there, is_there));
            if !target.in_list {
                target.part = KeyPart { offset: target.part.offset + offset, ty, ..target.part };
            }
        }
        target
    }

    pub(super) fn change(&self, change: &'p Change, scope: &Scope) {
        let (binding, whole) = (self.binding(change.root, scope), self.read(change.root, scope));
        let root_ty = self.tree.program.type_of(change.root).stored();
        let root = self.with(BinOp::Sub, whole[whole.len() - 1], root_ty.optional);
        let Target { at, is_there, part, in_list } = self.follow(change, root, scope);
        scope.current.set(Some(at));
        let value = match &change.edit {
            Edit::Set(value) | Edit::Push(value) | Edit::Remove(value) | Edit::RemoveAt(value) => {
                self.value(value, scope)
            }
            Edit::Clear => Vec::new(),
        };
        let is_field = matches!(change.edit, Edit::Set(_)) && !in_list;
        self.if_(is_there, || match binding {
            Some(Binding::Key(index)) if is_field => self.write_key(index, part, &value, scope.writer),
            Some(Binding::AnyKey(index)) if is_field => {
                self.call(Routine::WriteKey(None, part), &[&[index, scope.writer], &value[..]].concat());
            }
            _ => self.if_(self.edit(change, at, &value), || match binding {
                Some(Binding::Key(index)) => self.list_changed(index, part, scope.writer),
                Some(Binding::AnyKey(index)) => _ = self.call(Routine::ListChanged(part), &[index, scope.writer]),
                Some(Binding::Tested(key)) => _ = self.request(Request::Write(key), &[whole]),
                Some(Binding::Stored(_) | Binding::Memory(..) | Binding::Variable(_) | Binding::Value(_)) | None => {}
            }),
        });
    }

    /// Gives whether anything changed.
    fn edit(&self, change: &Change, at: Operand, value: &[Operand]) -> Operand {
        let ty = change.ty.stored();
        let remove_at = |index| self.call(Routine::RemoveAt(list_of(ty)), &[at, index])[0];
        match change.edit {
            Edit::Set(_) => self.write_at(ty, at, value),
            Edit::Push(_) => {
                let had_room = self.push(list_of(ty), at, value);
                if self.traced {
                    let push = self.plan.usage.push_indices[&change.span];
                    self.unless(had_room, || self.signal(Signal::Full, int(0), int(push as i32)));
                }
                had_room
            }
            Edit::Remove(_) => remove_at(self.position(list_of(ty), at, value)),
            Edit::RemoveAt(_) => remove_at(value[0]),
            Edit::Clear => self.replace_at(at, LENGTH, int(0)),
        }
    }
}
