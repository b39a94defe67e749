//! Values on their way from memory to C, and what they point to.

use std::cell::Cell;
use std::collections::HashMap;
use std::ffi::{CString, c_char};
use std::sync::Arc;

use ramus::{Entity, Value, Vec3};
use ramus_runtime::state::{Read, Source};
use ramus_runtime::value::Type;

use crate::status::{Failure, Result, c_string, ramus_status};
use crate::value::*;

/// The names, variants and messages that a crowd or a population has handed to C.
#[derive(Default)]
pub struct Texts(HashMap<Arc<str>, CString>);

impl Texts {
    pub fn keep(&mut self, text: &str) -> *const c_char {
        let known = self.0.get(text).map(|kept| kept.as_ptr());
        known.unwrap_or_else(|| self.0.entry(text.into()).or_insert(c_string(text)).as_ptr())
    }

    fn value(&mut self, value: Value) -> ramus_value {
        match value {
            Value::Bool(value) => ramus_bool_value(value),
            Value::Int(value) => ramus_int_value(value),
            Value::Float(value) => ramus_float_value(value),
            Value::Duration(nanos) => ramus_duration_value(nanos),
            Value::Vec3(Vec3 { x, y, z }) => ramus_vec3_value(ramus_vec3 { x, y, z }),
            Value::Name(text) => ramus_name_value(self.keep(&text)),
            Value::Entity(Entity(id)) => ramus_entity_value(id),
            Value::Variant(text) => ramus_variant_value(self.keep(&text)),
            _ => ramus_none_value(),
        }
    }
}

/// What a crowd or a population has handed to C, and owns.
#[derive(Default)]
pub struct Lent {
    /// The value of the key that was last read.
    pub found: Lender,
    /// The arguments of the mail that is being visited.
    pub mail: Lender,
    /// What the last reload or restore had to say.
    pub report: CString,
}

/// Holds some values and their parts until it lends the next ones.
#[derive(Default)]
pub struct Lender {
    values: Vec<Cell<ramus_value>>,
    used: usize,
}

impl Lender {
    /// It makes room for full lists, so it grows only for types that are new to it.
    pub fn lend<'a, R: Read, I: Iterator<Item = (Type, Source<'a, R>)>>(
        &mut self,
        texts: &mut Texts,
        sources: impl Fn() -> I,
    ) -> ramus_parts {
        let most = sources().map(|(ty, source)| 1 + source.codec.types.most_parts(ty.base)).sum();
        self.values.resize(self.values.len().max(most), Cell::new(ramus_none_value()));
        self.used = 0;
        self.parts(texts, sources().count(), sources())
    }

    /// The value of a key, which must have the type that is expected, if any is.
    pub fn key(
        &mut self,
        texts: &mut Texts,
        (key, expected): (&str, Option<&str>),
        (ty, source): (Type, Source<impl Read>),
    ) -> Result<ramus_value> {
        expected.map_or(Ok(()), |expected| expect_type(key, &source.codec.spell(ty), expected))?;
        Ok(self.one(texts, (ty, source)))
    }

    pub fn one(&mut self, texts: &mut Texts, (ty, source): (Type, Source<impl Read>)) -> ramus_value {
        if !ty.is_aggregate() {
            return texts.value(source.value(ty));
        }
        // SAFETY: one value is lent.
        unsafe { *self.lend(texts, || std::iter::once((ty, source))).values }
    }

    fn parts<'a, R: Read>(
        &mut self,
        texts: &mut Texts,
        count: usize,
        sources: impl Iterator<Item = (Type, Source<'a, R>)>,
    ) -> ramus_parts {
        let start = self.used;
        self.used += count;
        for (index, (ty, source)) in (start..).zip(sources) {
            let value = self.value(texts, ty, source);
            self.values[index].set(value);
        }
        ramus_parts { values: self.values[start..].as_ptr().cast(), count }
    }

    fn value(&mut self, texts: &mut Texts, ty: Type, source: Source<impl Read>) -> ramus_value {
        let Some(inner) = source.inner(ty).filter(|_| ty.is_aggregate()) else { return texts.value(source.value(ty)) };
        let (structure, parts) = inner.parts(ty.base);
        let sources = parts.map(|(_, (ty, offset))| (ty, inner.at(offset)));
        let ramus_parts { values, count } = self.parts(texts, inner.parts(ty.base).1.count(), sources);
        if structure.is_some() { ramus_struct_value(values, count) } else { ramus_list_value(values, count) }
    }
}

pub fn expect_type(key: &str, found: &str, expected: &str) -> Result {
    if found == expected {
        return Ok(());
    }
    Err(Failure(ramus_status::RAMUS_ERROR_WRONG_TYPE, format!("`{key}` has the type `{found}`, not `{expected}`")))
}
