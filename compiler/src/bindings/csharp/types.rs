//! The language's types in C#. All but a name are structs that hold their parts in themselves, so none allocates.
//!
//! A *codec* moves the values of one type to the library and back.

use ramus_runtime::value::{Aggregate, Base, List, Type, Value};

use super::Generator;
use super::text::{code, float, pascal, string};
use crate::bindings::declarations;
use crate::bindings::names::Names;
use crate::hir::*;

/// A `TimeSpan` counts these.
const NANOS_PER_TICK: i64 = 100;

fn equality(name: &str, same: &str) -> String {
    format!(
        "    public static bool operator ==({name} left, {name} right) => left.Equals(right);
    public static bool operator !=({name} left, {name} right) => !left.Equals(right);
    public readonly override bool Equals(object? obj) => obj is {name} other && this.Equals(other);
    public readonly bool Equals({name} other) => {same};"
    )
}

fn message(name: &str, decl: &Decl, codec: &str) -> String {
    format!(
        "    readonly string glue::IMessage<{name}>.Name => {};
    readonly glue::Codec<{name}>? glue::IMessage<{name}>.Codec => {codec};",
        string(&decl.name)
    )
}

impl Generator<'_> {
    pub(super) fn spell(&self, ty: Type) -> String {
        let base = match ty.base {
            Base::Bool => "bool",
            Base::Int => "int",
            Base::Float => "float",
            Base::Duration => "system::TimeSpan",
            Base::Vec3 => "ramus::Vec3",
            Base::Name => "string",
            Base::Entity => "ramus::Entity",
            Base::Enum(id) => &self.enums[id as usize].0,
            Base::Struct(id) => &self.structs[id.id as usize].0,
            Base::List(id) => self.lists.iter().find(|(known, _)| *known == id).map_or("", |(_, name)| name),
        };
        format!("{base}{}", if ty.optional { "?" } else { "" })
    }

    /// Names each list that a game can meet: `list<int?, 4>` is `OptionalIntList4`.
    pub(super) fn name_lists(&mut self) {
        let program = self.program;
        let externs = declarations::externs(program).into_iter().map(|id| &program[id]);
        let locals = (program.structs.iter().flat_map(|declared| &declared.fields))
            .chain(program.runnable().flat_map(|id| &program[id].params))
            .chain(externs.clone().flat_map(|callable| &callable.params));
        (locals.map(|&local| program[local].ty))
            .chain(program.boards.iter().flat_map(|board| &board.keys).map(|&key| program[key].ty))
            .chain(externs.map(|callable| callable.result))
            .filter_map(Ty::base)
            .for_each(|base| self.name_list(base));
    }

    fn name_list(&mut self, base: Base) {
        let Base::List(id) = base else { return };
        let List { element, capacity } = self.program.codec.types.list(id);
        if self.lists.iter().all(|(known, _)| *known != id) {
            self.name_list(element.base);
            let stem = element.base.keyword().map_or_else(|| self.spell(element.base.plain()), pascal);
            let name = format!("{}{stem}List{capacity}", if element.optional { "Optional" } else { "" });
            self.lists.push((id, self.types.free(name)));
        }
    }

    /// An expression for a type's codec, which this declares if it is new.
    pub(super) fn codec(&mut self, ty: Type) -> String {
        if let Some(known) = self.codecs.get(&ty) {
            return known.clone();
        }
        let (name, types) = (self.spell(ty), &self.program.codec.types);
        let ready = |codec| format!("glue::Codecs.{codec}");
        let made = match ty.base {
            Base::Name if ty.optional => return ready("OptionalName"),
            base if ty.optional => format!("Optional({})", self.codec(base.plain())),
            Base::Int => return ready("Whole"),
            Base::Float => return ready("Real"),
            Base::Bool => return ready("Bool"),
            Base::Duration => return ready("Duration"),
            Base::Vec3 => return ready("Vec3"),
            Base::Name => return ready("Name"),
            Base::Entity => return ready("Entity"),
            Base::Enum(id) => {
                let variants: Vec<_> = types.enums[id as usize].variants.iter().map(|name| string(name)).collect();
                format!(
                    "Enum<{name}>(\n    number => ({name})number, variant => (int)variant, {})",
                    variants.join(", ")
                )
            }
            Base::Struct(id) => {
                let (fields, mut reads, mut writes) = (&types.structure(id).fields, String::new(), String::new());
                for (index, (field, member)) in fields.iter().zip(self.structs[id.id as usize].1.clone()).enumerate() {
                    let codec = self.codec(field.ty);
                    emit!(reads, "        {member} = fields.Get({index}, {codec}),");
                    emit!(writes, "        fields.Set({index}, {codec}, value.{member});");
                }
                format!(
                    "Struct<{name}>(
    {},
    fields => new {name}\n    {{\n{reads}    }},
    (fields, value) =>\n    {{\n{writes}    }})",
                    fields.len()
                )
            }
            Base::List(id) => {
                let element = types.list(id).element;
                format!("List<{name}, {}>({})", self.spell(element), self.codec(element))
            }
        };
        let field = format!("Codec{}", self.codecs.len());
        emit!(self.glue, "internal static readonly glue::Codec<{name}> {field} = glue::Codecs.{made};");
        self.codecs.entry(ty).or_insert(format!("_Glue.{field}")).clone()
    }

    /// An expression for a constant of the type.
    fn literal(&self, ty: Type, value: &Value) -> String {
        let (name, types) = (self.spell(ty.base.plain()), &self.program.codec.types);
        match (ty.base, value) {
            (Base::Enum(id), Value::Variant(variant)) => {
                let index = types.enums[id as usize].variants.iter().position(|known| known == variant);
                format!("script::{name}.{}", self.enums[id as usize].1[index.unwrap_or_default()])
            }
            (Base::Struct(id), Value::Struct(given)) => {
                let fields = self.structs[id.id as usize].1.iter().zip(&types.structure(id).fields).zip(given.fields());
                let fields =
                    fields.map(|((name, field), (_, value))| format!("{name} = {}", self.literal(field.ty, value)));
                format!("new {name} {{ {} }}", fields.collect::<Vec<_>>().join(", "))
            }
            (Base::List(id), Value::List(elements)) => {
                let elements = elements.iter().map(|element| self.literal(types.list(id).element, element));
                format!("new {name} {{ {} }}", elements.collect::<Vec<_>>().join(", "))
            }
            (_, Value::None) => "null".into(),
            (_, Value::Float(value)) => float(*value),
            (_, Value::Duration(nanos)) => format!("new {name}({})", nanos / NANOS_PER_TICK),
            (_, Value::Vec3(v)) => format!("new {name}({}, {}, {})", float(v.x), float(v.y), float(v.z)),
            (_, Value::Name(text)) => string(text),
            (_, Value::Entity(entity)) => format!("new {name}({})", entity.0),
            _ => value.to_string(),
        }
    }

    pub(super) fn enumeration(&mut self, id: EnumId) {
        let (Enum { decl, variants }, (name, names)) = (&self.program[id], self.enums[id.0 as usize].clone());
        emit!(self.out, "");
        self.doc("", decl.whole, &code(&format!("enum {}", decl.name)));
        emit!(self.out, "public enum {name}\n{{");
        for (variant, member) in variants.iter().zip(names) {
            self.doc("    ", variant.whole, &code(&variant.name));
            emit!(self.out, "    {member},");
        }
        emit!(self.out, "}}");
    }

    /// A message without parameters.
    pub(super) fn signal(&mut self, decl: &Decl, name: &str) {
        emit!(self.out, "");
        self.doc("", decl.whole, &code(&format!("message {}", decl.name)));
        emit!(
            self.out,
            "public readonly struct {name} : glue::IMessage<{name}>\n{{\n{}\n}}",
            message(name, decl, "null")
        );
    }

    pub(super) fn structure(&mut self, id: StructId) {
        let (program, (name, members)) = (self.program, self.structs[id.0 as usize].clone());
        let (declared, ty) = (&program[id], program[id].ty.stored());
        emit!(self.out, "");
        self.doc("", declared.decl.whole, &code(&declarations::title(declared)));
        let also = declared.message.map(|_| format!(", glue::IMessage<{name}>")).unwrap_or_default();
        emit!(self.out, "[system::Serializable]\npublic struct {name} : system::IEquatable<{name}>{also}\n{{");
        let [mut same, mut hashes, mut shown] = [const { Vec::new() }; 3];
        for (field, member) in declared.fields.iter().map(|&field| &program[field]).zip(&members) {
            self.doc("    ", field.decl.whole, &code(&self.analysis.files.one_line(field.decl.whole)));
            emit!(self.out, "    public {} {member};", self.spell(field.ty.stored()));
            same.push(format!("\n        && {}.Same(this.{member}, other.{member})", self.codec(field.ty.stored())));
            hashes.push(format!("        hash.Add(this.{member});\n"));
            shown.push(format!(" {member} = {{this.{member}}}"));
        }
        self.constructor(id);
        if let Some(first) = program.codec.types.first_value(ty) {
            emit!(self.out, "\n    /// <summary>Each field has its first value in the script.</summary>");
            emit!(self.out, "    public static {name} Default => {};", self.literal(ty, &first));
        }
        if declared.message.is_some() {
            let codec = self.codec(ty);
            emit!(self.out, "\n{}", message(&name, &declared.decl, &codec));
        }
        emit!(
            self.out,
            "
{}

    public readonly override int GetHashCode()
    {{
        var hash = default(system::HashCode);
{}        return hash.ToHashCode();
    }}

    public readonly override string ToString() => system::FormattableString.Invariant($\"{name} {{{{{} }}}}\");
}}",
            equality(&name, &format!("true{}", same.concat())),
            hashes.concat(),
            shown.join(",")
        );
    }

    fn constructor(&mut self, id: StructId) {
        let (program, (name, members)) = (self.program, &self.structs[id.0 as usize]);
        let defaults = program[id].fields.iter().map(|&field| (field, program[field].default.as_ref()));
        let defaults: Vec<_> = defaults.map(|(field, default)| (field, default.and_then(Expr::constant))).collect();
        let required: Vec<_> = defaults.iter().map(|(field, default)| (*field, default.is_none())).collect();
        let (declared, arguments) = self.parameters(Names::of(&[]), &required);
        let mut body = String::new();
        for (((field, default), member), argument) in defaults.into_iter().zip(members).zip(arguments) {
            let or = default.map(|value| format!(".Or({})", self.literal(program[field].ty.stored(), value)));
            emit!(body, "        this.{member} = {argument}{};", or.unwrap_or_default());
        }
        if !declared.is_empty() {
            emit!(self.out, "\n    public {name}({})\n    {{\n{body}    }}", declared.join(", "));
        }
    }

    /// C# 9 has no array inside a struct but of numbers, so a list has a field for each element.
    pub(super) fn list(&mut self, id: Aggregate) {
        let (ty, List { element, capacity }) = (Base::List(id).plain(), self.program.codec.types.list(id));
        let (name, item, codec) = (self.spell(ty), self.spell(element), self.codec(ty));
        let each = |line: fn(u32) -> String| (0..capacity).map(line).collect::<String>();
        emit!(
            self.out,
            "
/// <summary>{}. It is a value: a copy shares nothing with it.</summary>
[system::Serializable]
public struct {name} : glue::IFixedList<{item}>, system::IEquatable<{name}>
{{
    public const int Capacity = {capacity};

    private int count;
    private {item} {};

    public readonly int Count => count;

    public {item} this[int index]
    {{
        readonly get => glue::Lists.Index(index, count) switch
        {{
{}            _ => default!,
        }};
        set
        {{
            switch (glue::Lists.Index(index, count))
            {{
{}            }}
        }}
    }}

    /// <summary>Throws if the list is full.</summary>
    public void Add({item} item) => this[glue::Lists.Grow(ref count, Capacity)] = item;

    public void Clear() => this = default;

    public readonly glue::ListEnumerator<{name}, {item}> GetEnumerator() => new glue::ListEnumerator<{name}, {item}>(this);
    readonly system::Collections.Generic.IEnumerator<{item}> system::Collections.Generic.IEnumerable<{item}>.GetEnumerator() => GetEnumerator();
    readonly system::Collections.IEnumerator system::Collections.IEnumerable.GetEnumerator() => GetEnumerator();

{}
    public readonly override int GetHashCode() => glue::Lists.Hash<{name}, {item}>(this);
    public readonly override string ToString() => \"[\" + string.Join<{item}>(\", \", this) + \"]\";
}}",
            code(&self.program.codec.types.spell(ty)),
            each(|index| format!("item{index}, ")).trim_end_matches(", "),
            each(|index| format!("            {index} => item{index},\n")),
            each(|index| format!("                case {index}: item{index} = value; break;\n")),
            equality(&name, &format!("{codec}.Same(this, other)"))
        );
    }
}
