//! The language's types in C, and their way to a `ramus_value` and back.
//!
//! A packed struct or list points to its parts. Those lie in a *room*, an array on the stack of whoever packs it.

use ramus_runtime::value::{Aggregate, Base, List, Type};

use super::Generator;
use crate::hir::*;

impl Generator<'_> {
    /// What stands for a type in the names of types and functions.
    pub(super) fn stem(&self, ty: Type) -> String {
        match ty.base {
            base if ty.optional => format!("optional_{}", self.stem(base.plain())),
            Base::Enum(id) => format!("enum_{}", self.enums[id as usize]),
            Base::Struct(id) => format!("struct_{}", self.structs[id.id as usize]),
            Base::List(id) => {
                let List { element, capacity } = self.program.codec.types.list(id);
                format!("list_{}_{capacity}", self.stem(element))
            }
            base => base.keyword().unwrap_or_default().into(),
        }
    }

    /// With the space that a name after it needs.
    pub(super) fn c_type(&self, ty: Type) -> String {
        match (ty.optional, ty.base) {
            (true, _) | (_, Base::Enum(_) | Base::Struct(_) | Base::List(_)) => {
                format!("{}_{} ", self.prefix, self.stem(ty))
            }
            (_, Base::Bool) => "bool ".into(),
            (_, Base::Int) => "int32_t ".into(),
            (_, Base::Float) => "float ".into(),
            (_, Base::Name) => "const char *".into(),
            _ => format!("ramus_{} ", self.stem(ty)),
        }
    }

    /// The line that declares a room for a value, if it needs one.
    pub(super) fn room(&self, ty: Type, name: &str) -> String {
        match self.program.codec.types.most_parts(ty.base) {
            0 => String::new(),
            parts => format!("    ramus_value {name}[{parts}];\n"),
        }
    }

    /// An expression that turns a typed value into a `ramus_value`. A struct or a list must have an address.
    pub(super) fn pack(&self, ty: Type, value: &str, room: &str) -> String {
        let (prefix, stem) = (self.prefix, self.stem(ty));
        match ty.base {
            _ if ty.is_aggregate() => format!("{prefix}_pack_{stem}(&{value}, {room})"),
            _ if ty.optional => format!("{prefix}_pack_{stem}({value})"),
            Base::Enum(_) => format!("ramus_variant_value({prefix}_name_{stem}({value}))"),
            _ => format!("ramus_{stem}_value({value})"),
        }
    }

    /// And back.
    pub(super) fn unpack(&self, ty: Type, value: &str) -> String {
        let (prefix, stem) = (self.prefix, self.stem(ty));
        match ty.base {
            _ if ty.optional || ty.is_aggregate() => format!("{prefix}_unpack_{stem}({value})"),
            Base::Enum(_) => format!("{prefix}_find_{stem}({value}.as.text)"),
            Base::Bool => format!("{value}.as.boolean"),
            Base::Int => format!("{value}.as.integer"),
            Base::Float => format!("{value}.as.real"),
            Base::Name => format!("{value}.as.text"),
            _ => format!("{value}.as.{stem}"),
        }
    }

    /// Whether `new` is still what was unpacked as `old`. It reads no padding, and nothing that has no meaning.
    pub(super) fn same(&self, ty: Type, old: &str, new: &str) -> String {
        if ty.optional {
            let same = self.same(ty.base.plain(), &format!("{old}.value"), &format!("{new}.value"));
            format!("{old}.some == {new}.some && (!{old}.some || {same})")
        } else if ty.is_aggregate() {
            format!("{}_same_{}(&{old}, &{new})", self.prefix, self.stem(ty))
        } else {
            format!("memcmp(&{old}, &{new}, sizeof {old}) == 0")
        }
    }

    pub(super) fn types(&mut self) {
        let program = self.program;
        let keys = program.keys.iter().filter(|key| key.board.is_some() || !key.ty.is_aggregate());
        let is_param = |local: &Local| matches!(local.kind, LocalKind::Param | LocalKind::Out);
        let locals = program.locals.iter().filter(|local| is_param(local) || !local.ty.is_aggregate());
        (program.structs.iter().map(|declared| declared.ty))
            .chain(keys.map(|key| key.ty))
            .chain(locals.map(|local| local.ty))
            .chain(program.callables.iter().map(|callable| callable.result))
            .for_each(|ty| self.define(ty.stored()));
    }

    /// Writes a type once, after those inside it.
    fn define(&mut self, ty: Type) {
        let types = &self.program.codec.types;
        if !self.defined.insert(ty) {
            return;
        }
        let inside = if ty.optional { vec![ty.base.plain()] } else { types.inside(ty.base) };
        inside.into_iter().for_each(|inner| self.define(inner));
        match ty.base {
            _ if ty.optional => self.optional(ty),
            Base::Struct(id) => self.structure(id),
            Base::List(id) => self.list(ty, types.list(id)),
            _ => {}
        }
    }

    /// Ends a type's `typedef`, and writes the functions that turn a `value` of it into `packed` and back.
    fn functions(&mut self, ty: Type, pack: &str, unpack: &str) {
        let (prefix, stem) = (self.prefix, self.stem(ty));
        let params = match ty.is_aggregate() {
            true => format!("const {prefix}_{stem} *value, ramus_value *room"),
            false => format!("{prefix}_{stem} value"),
        };
        emit!(
            self.out,
            "}} {prefix}_{stem};

static inline ramus_value {prefix}_pack_{stem}({params}) {{
{pack}
}}

static inline {prefix}_{stem} {prefix}_unpack_{stem}(ramus_value packed) {{
    {prefix}_{stem} value;
    memset(&value, 0, sizeof value);
{unpack}
    return value;
}}"
        );
    }

    fn comparison(&mut self, ty: Type, body: &str) {
        let (prefix, stem) = (self.prefix, self.stem(ty));
        emit!(
            self.out,
            "\nstatic inline bool {prefix}_same_{stem}(const {prefix}_{stem} *old, const {prefix}_{stem} *value) {{\n{body}\n}}"
        );
    }

    fn optional(&mut self, ty: Type) {
        let (inner, of) = (ty.base.plain(), if ty.is_aggregate() { "value->" } else { "value." });
        emit!(self.out, "\ntypedef struct {}{{\n    bool some;\n    {}value;", self.c_type(ty), self.c_type(inner));
        let (pack, unpack) = (self.pack(inner, &format!("{of}value"), "room"), self.unpack(inner, "packed"));
        self.functions(
            ty,
            &format!("    return {of}some ? {pack} : ramus_none_value();"),
            &format!("    value.some = packed.kind != RAMUS_KIND_NONE;\n    if (value.some) value.value = {unpack};"),
        );
    }

    fn structure(&mut self, id: Aggregate) {
        let (program, ty, mut names) = (self.program, Base::Struct(id).plain(), super::Scope::new(&[]));
        let Struct { decl, fields, .. } = &program[StructId(id.id)];
        self.doc("", decl.whole, &format!("`{}`", super::declarations::title(&program[StructId(id.id)])));
        emit!(self.out, "typedef struct {}{{", self.c_type(ty));
        let (mut pack, mut same, mut used) = (String::new(), Vec::new(), fields.len());
        let mut unpack = format!("    if (packed.as.parts.count != {}) return value;", fields.len());
        for (index, field) in fields.iter().map(|&field| &program[field]).enumerate() {
            let (name, ty) = (self.parameter(&mut names, &field.decl.name), field.ty.stored());
            let ours = format!("`{}`", self.analysis.files.one_line(field.decl.whole));
            emit!(self.out, "    {}", super::comment(&format!("{} {ours}", self.analysis.files.doc(field.decl.whole))));
            emit!(self.out, "    {}{name};", self.c_type(ty));
            emit!(pack, "    room[{index}] = {};", self.pack(ty, &format!("value->{name}"), &format!("room + {used}")));
            unpack +=
                &format!("\n    value.{name} = {};", self.unpack(ty, &format!("packed.as.parts.values[{index}]")));
            same.push(self.same(ty, &format!("old->{name}"), &format!("value->{name}")));
            used += program.codec.types.most_parts(ty.base);
        }
        self.functions(ty, &format!("{pack}    return ramus_struct_value(room, {});", fields.len()), &unpack);
        self.comparison(ty, &format!("    return {};", same.join("\n        && ")));
    }

    /// A `count` past the capacity is handed on for the library to refuse.
    fn list(&mut self, ty: Type, List { element, capacity }: List) {
        let types = &self.program.codec.types;
        emit!(self.out, "\n{}", super::comment(&format!("`{}`: the first `count` items.", types.spell(ty))));
        emit!(
            self.out,
            "typedef struct {}{{\n    size_t count;\n    {}items[{capacity}];",
            self.c_type(ty),
            self.c_type(element)
        );
        let room = format!("room + {capacity} + index * {}", types.most_parts(element.base));
        let each =
            |count| format!("    for (size_t index = 0; index < {count} && index < {capacity}; index++)\n        ");
        let pack = format!(
            "{}room[index] = {};\n    return ramus_list_value(value->count ? room : NULL, value->count);",
            each("value->count"),
            self.pack(element, "value->items[index]", &room)
        );
        let unpack = format!(
            "{}value.items[value.count++] = {};",
            each("packed.as.parts.count"),
            self.unpack(element, "packed.as.parts.values[index]")
        );
        self.functions(ty, &pack, &unpack);
        let same = self.same(element, "old->items[index]", "value->items[index]");
        let body = format!(
            "    if (old->count != value->count) return false;\n{}if (!({same})) return false;\n    return true;",
            each("old->count")
        );
        self.comparison(ty, &body);
    }
}
