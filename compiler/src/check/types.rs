//! Types as they are written, and the structs and lists that they make.

use ramus_grammar::{Span, ast};
use ramus_runtime::value::{self, Aggregate, Base, List, Type};
use rustc_hash::FxHashMap;

use super::{Checker, Namespace};
use crate::diagnostics::{data, shape};
use crate::hir::*;

/// The types that need no declaration.
pub const BASES: [Base; 7] = [Base::Bool, Base::Int, Base::Float, Base::Duration, Base::Vec3, Base::Name, Base::Entity];

pub(super) const MAX_CAPACITY: u32 = 256;
const MAX_SIZE: u64 = 1 << 16;
const MAX_DEPTH: u32 = 32;

#[derive(Default)]
pub(super) struct Known<'a> {
    lists: FxHashMap<List, Ty>,
    /// How many structs and lists lie inside each other in one.
    depths: FxHashMap<Base, u32>,
    fields: FxHashMap<(StructId, &'a str), u32>,
}

impl<'a> Checker<'a> {
    pub(super) fn resolve_type(&mut self, ty: &'a ast::Type) -> Ty {
        let is_type = |symbol| matches!(symbol, Symbol::Enum(_) | Symbol::Struct(_));
        let builtin = BASES.into_iter().find(|base| base.keyword() == Some(&ty.name.text));
        let declared = self.lookup(Namespace::Type, &ty.name.text).is_some_and(is_type);
        let plain = match (&ty.arguments, builtin) {
            (Some(arguments), _) if ty.name.text == "list" => {
                crate::deep(|| self.list_type(&arguments.0, &arguments.1, ty.span))
            }
            (Some(_), _) => self.fail(data::needless_arguments(&ty.name, ty.span)).ty,
            (None, Some(base)) if !declared => Ty::plain(base),
            (None, _) if !declared && ty.name.text == "list" => self.fail(data::bare_list(ty.name.span)).ty,
            (None, _) => match self.resolve(Namespace::Type, &ty.name, "type", |_, symbol| is_type(symbol)) {
                Some(Symbol::Enum(id)) if !self.program[id].variants.is_empty() => Ty::plain(Base::Enum(id.0)),
                Some(Symbol::Struct(id)) => self.program[id].ty,
                _ => Ty::Error,
            },
        };
        if ty.optional { plain.optional() } else { plain }
    }

    fn list_type(&mut self, element: &'a ast::Type, capacity: &'a ast::Expr, span: Span) -> Ty {
        let (element, capacity) = (self.resolve_type(element), self.expect(capacity, Ty::INT));
        self.constant(&capacity, "a list's capacity");
        match capacity.number() {
            Some(number) if (1..=MAX_CAPACITY.into()).contains(&number) => self.list_of(element, number as u32, span),
            Some(number) => self.fail(data::bad_capacity(capacity.span, number)).ty,
            None => Ty::Error,
        }
    }

    pub(super) fn list_of(&mut self, element: Ty, capacity: u32, span: Span) -> Ty {
        let Ty::Value(element) = element else { return Ty::Error };
        let list = List { element, capacity };
        if let Some(&known) = self.types.lists.get(&list) {
            return known;
        }
        let (id, name) = (
            self.program.codec.types.lists.len() as u32,
            format!("list<{}, {capacity}>", self.program.codec.spell(element)),
        );
        let ty = self.aggregate((&name, span), list.offset(capacity).into(), &[element], |size| {
            Base::List(Aggregate { id, size })
        });
        if ty != Ty::Error {
            self.program.codec.types.lists.push(list);
            self.types.lists.insert(list, ty);
        }
        ty
    }

    /// A new struct or list, if it is within the limits.
    fn aggregate(&mut self, (name, span): (&str, Span), size: u64, inside: &[Type], base: impl Fn(u32) -> Base) -> Ty {
        let depth = 1 + inside.iter().filter_map(|ty| self.types.depths.get(&ty.base)).max().unwrap_or(&0);
        if size > MAX_SIZE {
            return self.fail(data::too_large(span, name, size)).ty;
        }
        if depth > MAX_DEPTH {
            return self.fail(shape::past_limit(span, name, "32 structs and lists inside each other")).ty;
        }
        self.types.depths.insert(base(size as u32), depth);
        Ty::plain(base(size as u32))
    }

    /// One that is not `sound` stays without a type, and so fits everything.
    pub(super) fn structure(&mut self, id: StructId, declared: &'a ast::Struct, sound: bool) {
        self.program[id].fields = self.params(&declared.fields, false);
        let (mut fields, mut size, mut sound) = (Vec::new(), 0u64, sound);
        for (index, (field, local)) in (0..).zip(declared.fields.iter().zip(self.program[id].fields.clone())) {
            self.program[local].kind = LocalKind::Field;
            self.types.fields.insert((id, &field.name.text), index);
            let Local { ty, default, .. } = &self.program[local];
            let first = default.as_ref().and_then(Expr::constant).cloned();
            sound &= *ty != Ty::Error && first.is_some() == default.is_some();
            let first = first.or_else(|| self.program.codec.types.first_value(ty.stored()));
            fields.push(value::StructField {
                name: field.name.text.as_str().into(),
                ty: ty.stored(),
                offset: size as u32,
                first,
            });
            size += u64::from(ty.stored().size());
        }
        if fields.is_empty() {
            self.report(data::empty_struct(&declared.name));
        } else if sound {
            let (name, inside) = (&declared.name, fields.iter().map(|field| field.ty).collect::<Vec<_>>());
            self.program[id].ty = self
                .aggregate((&name.text, name.span), size, &inside, |size| Base::Struct(Aggregate { id: id.0, size }));
            self.program.codec.types.structs[id.0 as usize] = value::Struct { name: name.text.as_str().into(), fields };
        }
    }

    /// The position of a field of a struct, and its type. If there is none, that is reported.
    pub(super) fn struct_field(&mut self, id: StructId, name: &'a ast::Name, access: Access) -> Option<(u32, Ty)> {
        let Some(&index) = self.types.fields.get(&(id, &*name.text)) else {
            self.report_unknown(name, |checker| {
                let fields = checker.program[id].fields.iter().map(|&field| &*checker.program[field].decl.name);
                crate::diagnostics::names::unknown_member(name, &checker.program[id].decl.name, "field", fields)
            });
            return None;
        };
        let field = self.program[id].fields[index as usize];
        self.refer(name.span, Symbol::Local(field), access);
        Some((index, self.program[field].ty))
    }

    /// The way to the `entity` for which a struct has no first value.
    pub(super) fn field_without_start(&self, ty: Ty) -> Option<String> {
        let fields = &self.program.codec.types.structs[self.program.structure(ty)?.0 as usize].fields;
        let field = fields.iter().find(|field| field.first.is_none())?;
        let further = self.field_without_start(Ty::Value(field.ty));
        Some(further.map_or(field.name.to_string(), |further| format!("{}.{further}", field.name)))
    }
}
