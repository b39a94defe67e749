//! Named cells to an agent's block. Nothing that is read here is trusted.

use std::collections::{BTreeSet, HashMap};

use super::format::{Cell, Cells, SavedAgent, Shape, damaged};
use super::save::Scopes;
use super::{Carried, Waiting, cells};
use crate::abi::flag::{FAULTED, PAUSED};
use crate::abi::{NEVER, OUT_KEY, header, life};
use crate::error::{Error, ErrorKind};
use crate::place::Width;
use crate::schema::{Field, FieldKind, Role, Schema, TOKENS};
use crate::state::{Memory, Read, Sink};
use crate::trace::Party;
use crate::value::{Codec, StructValue, Value};

pub(crate) struct Loader<'a> {
    schema: &'a Schema,
    codec: &'a Codec,
    saved: &'a Shape,
    /// For each saved key, the schema's.
    keys: Vec<Option<u32>>,
    /// For each field of the schema, the saved one, if its release had that. `None` if the tree has changed.
    fields: Option<Vec<Option<u32>>>,
    /// Saved keys.
    dropped: BTreeSet<u32>,
    /// Fields and elements of others.
    dropped_parts: BTreeSet<String>,
}

/// A key's declaration without the capacities of its lists, in which alone it may differ and still be the same key.
fn without_capacities(key: &str) -> String {
    key.split(", ").map(|part| part.trim_start_matches(|c: char| c.is_ascii_digit())).collect()
}

fn places(names: &[String]) -> HashMap<&str, u32> {
    names.iter().map(String::as_str).zip(0..).collect()
}

/// For each old key, the new one.
pub(super) fn match_keys(old: &Shape, new: &Shape) -> Vec<Option<u32>> {
    let declared: Vec<_> = new.keys.iter().map(|key| without_capacities(key)).collect();
    let keys = places(&declared);
    old.keys.iter().map(|key| keys.get(&*without_capacities(key)).copied()).collect()
}

impl<'a> Loader<'a> {
    pub fn new(schema: &'a Schema, codec: &'a Codec, saved: &'a Shape) -> Result<Self, Error> {
        if saved.tree != schema.tree {
            let message =
                format!("the snapshot is of the tree `{}`, and this crowd runs `{}`", saved.tree, schema.tree);
            return Err(Error::new(ErrorKind::Mismatch, message));
        }
        let shape = Shape::of(schema);
        let (keys, fields) = (match_keys(saved, &shape), places(&saved.fields));
        let find = |name: &String| fields.get(&**name).copied();
        let fields = (saved.fingerprint == schema.fingerprint).then(|| shape.fields.iter().map(find).collect());
        let dropped = (0..).zip(&keys).filter(|(_, key)| key.is_none()).map(|(index, _)| index).collect();
        Ok(Self { schema, codec, saved, keys, fields, dropped, dropped_parts: BTreeSet::new() })
    }

    /// Fails if the tree has gained a parameter for which saved agents have no argument.
    pub fn check_arguments(&self) -> Result<(), Error> {
        let mut keys = (0..).zip(&self.schema.keys);
        let lacking = keys
            .find(|(index, key)| key.role == Role::Parameter { required: true } && !self.keys.contains(&Some(*index)));
        lacking.map_or(Ok(()), |(_, key)| {
            let (tree, ty) = (&self.schema.tree, self.codec.spell(key.ty));
            let message = format!(
                "`{tree}` now needs an argument for `{}: {ty}`, which its agents lack; give it a default",
                key.name
            );
            Err(Error::new(ErrorKind::Mismatch, message))
        })
    }

    pub fn report(&self) -> Carried {
        let dropped = self.dropped.iter().map(|&key| self.saved.keys[key as usize].clone());
        Carried {
            restarted: self.fields.is_none(),
            dropped: dropped.chain(self.dropped_parts.iter().cloned()).collect(),
        }
    }

    /// Writes the shared keys, or an agent's own.
    pub fn keys(&mut self, cells: &Cells, memory: Memory, shared: bool) -> Result<(), Error> {
        for cells in cells.chunk_by(|a, b| a.0 == b.0) {
            let index = cells[0].0;
            let found = self.keys.get(index as usize).ok_or_else(|| damaged("it has a value without a key"))?;
            let Some(key) = found.map(|key| &self.schema.keys[key as usize]) else { continue };
            let misfit = || damaged(format!("`{}` has a value of another type", key.name));
            let saved = cells::value(cells).filter(|_| key.shared == shared).ok_or_else(misfit)?;
            match cells::carry(self.codec, key.ty, &saved, &key.name, &mut |part| _ = self.dropped_parts.insert(part)) {
                Some(value) => Sink::new(memory, self.codec).value(key.offset, key.ty, &value),
                None if matches!(saved, Value::Variant(_) | Value::Struct(_)) => _ = self.dropped.insert(index),
                None => return Err(misfit()),
            }
        }
        Ok(())
    }

    /// Fills a new agent's block, in a crowd whose clock reads `clock`.
    pub fn agent(&mut self, saved: &SavedAgent, state: Memory, clock: i64) -> Result<(), Error> {
        if !(0..=NEVER).contains(&saved.age) {
            return Err(damaged("an agent's clock is out of range"));
        }
        state.set(header::ENTITY, saved.entity);
        state.set(header::BIRTH, if saved.paused { saved.age } else { clock - saved.age } as u64);
        state.set(self.schema.lanes[0].run(), saved.runs.into());
        state.set_flags(header::FLAGS, (i32::from(saved.paused) * PAUSED) | (i32::from(saved.faulted) * FAULTED));
        self.schema.generator.zip(saved.generator).inspect(|&(offset, bits)| state.store(offset, Width::I64, bits));
        self.keys(&saved.keys, state, false)?;
        let Some(places) = &self.fields else {
            state.set(header::LIFE, life::after_restart(saved.life.into()) as u64);
            return Ok(());
        };
        state.set(header::BUSY, saved.busy.into());
        state.set(header::LIFE, saved.life.into());
        let mut scopes = Scopes::default();
        for (field, place) in self.schema.fields.iter().zip(places) {
            if let (true, Some(place)) = (scopes.has(self.schema, state, field), place) {
                self.field(field, cells::at(&saved.fields, *place), state).ok_or_else(|| {
                    damaged(format!("`{}` has a value of another type", self.saved.fields[*place as usize]))
                })?;
            }
        }
        Ok(())
    }

    /// Those of an agent's messages that the script still has, each with its index, its sender and its arguments.
    pub fn messages(&mut self, saved: &SavedAgent) -> Vec<(u32, Party, Value)> {
        let carry = |Waiting { name, from, args }| {
            let index = self.schema.find_message(&name).ok()?;
            let Some(ty) = self.schema.payloads[index as usize] else { return Some((index, from, Value::None)) };
            let (path, none) = (format!("message {name}"), || Value::Struct(StructValue::new::<&str>("", [])));
            let drop = &mut |part| _ = self.dropped_parts.insert(part);
            let args = cells::carry(self.codec, ty, &args.unwrap_or_else(none), &path, drop);
            args.is_none().then(|| drop(path));
            Some((index, from, args?))
        };
        saved.waiting().filter_map(carry).collect()
    }

    /// The keys of the schema that take a saved value.
    pub fn carried_keys(&self) -> Vec<u32> {
        self.keys.iter().flatten().copied().collect()
    }

    /// The tokens that an agent held in a tree that has changed since: the name of each key, and how many.
    pub fn loose_tokens<'s>(&'s self, saved: &'s SavedAgent) -> impl Iterator<Item = (String, i32)> {
        saved.fields.iter().filter(|_| self.fields.is_none()).filter_map(|(place, cell)| {
            let key = self.saved.fields.get(*place as usize)?.strip_prefix(TOKENS)?;
            if let Cell::Number(count) = *cell { Some((key.into(), count as i32)) } else { None }
        })
    }

    fn field(&self, field: &Field, cells: &[(u32, Cell)], state: Memory) -> Option<()> {
        match (field.kind, cells.first().map_or(&Cell::Number(0), |(_, cell)| cell)) {
            (FieldKind::Value(ty), _) => {
                let value = cells::value(cells).filter(|value| self.codec.accept("", ty, value).is_ok())?;
                Sink::new(state, self.codec).value(field.offset, ty, &value);
            }
            (FieldKind::Number(width), &Cell::Number(number)) => state.store(field.offset, width, number as u64),
            (FieldKind::Bit(mask), &Cell::Number(on @ (0 | 1))) => {
                state.store(
                    field.offset,
                    Width::U8,
                    state.load(field.offset, Width::U8) | (u64::from(mask) * on as u64),
                );
            }
            (FieldKind::Key(ty), &Cell::Key(key)) => {
                // Only a skipped task can name a key that the tree has lost.
                let fits = |&index: &u32| self.schema.keys[index as usize].ty == ty;
                let key =
                    self.keys.get(key as usize)?.iter().copied().chain(0..self.schema.keys.len() as u32).find(fits)?;
                state.store(field.offset, OUT_KEY, key.into());
            }
            _ => return None,
        }
        Some(())
    }
}
