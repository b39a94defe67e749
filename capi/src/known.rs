//! What a key's handle stands for.

use std::sync::atomic::{AtomicU32, Ordering};

use ramus::{Population, SquadId};
use ramus_runtime::schema::Schema;

use crate::lender::expect_type;
use crate::status::ramus_status::*;
use crate::status::{Failure, Result};

/// Names a key of one crowd, also after a reload. All zeros is no key.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ramus_key {
    pub crowd: u32,
    pub number: u32,
}

/// The keys that the game has looked up in one crowd.
pub struct Keys {
    crowd: u32,
    known: Vec<Known>,
}

struct Known {
    name: String,
    expected: Option<String>,
    /// In the crowd's schema, once it has been found there.
    index: Option<u32>,
    /// In that of each crowd of the population, if it is `shared` there, with whether its type is as expected.
    shared: Vec<Option<(u32, bool)>>,
}

impl Default for Keys {
    fn default() -> Self {
        static CROWDS: AtomicU32 = AtomicU32::new(1);
        Self { crowd: CROWDS.fetch_add(1, Ordering::Relaxed), known: Vec::new() }
    }
}

impl Keys {
    pub fn unlink(&mut self) {
        self.known.iter_mut().for_each(|known| (known.index, known.shared) = (None, Vec::new()));
    }

    fn get(&mut self, key: ramus_key) -> Option<&mut Known> {
        self.known.get_mut(key.number as usize).filter(|_| key.crowd == self.crowd)
    }

    pub fn find(&mut self, name: &str, expected: Option<&str>, schema: &Schema) -> Result<ramus_key> {
        let mut new = Known { name: name.into(), expected: expected.map(Into::into), index: None, shared: Vec::new() };
        new.index(schema)?;
        let found = self.known.iter().position(|old| (&old.name, &old.expected) == (&new.name, &new.expected));
        let number = found.unwrap_or(self.known.len()) as u32;
        self.known.extend(found.is_none().then_some(new));
        Ok(ramus_key { crowd: self.crowd, number })
    }

    pub fn index(&mut self, key: ramus_key, schema: &Schema) -> Result<u32> {
        self.get(key).ok_or_else(|| foreign("this crowd"))?.index(schema)
    }
}

fn foreign(place: &str) -> Failure {
    Failure(RAMUS_ERROR_UNKNOWN_NAME, format!("`key` was not found in {place}; use ramus_crowd_find_key"))
}

impl Known {
    fn index(&mut self, schema: &Schema) -> Result<u32> {
        if let Some(index) = self.index {
            return Ok(index);
        }
        let index = schema.find_key(&self.name)?;
        self.check(schema, index)?;
        Ok(*self.index.insert(index))
    }

    fn check(&self, schema: &Schema, index: u32) -> Result {
        let Some(expected) = &self.expected else { return Ok(()) };
        expect_type(&self.name, &schema.types.spell(schema.keys[index as usize].ty), expected)
    }
}

/// The crowd that has a squad's value of a key, and the key's index there.
pub fn holder<'a>(
    population: &Population,
    mut tables: impl Iterator<Item = &'a mut Keys>,
    squad: SquadId,
    key: ramus_key,
) -> Result<(usize, u32)> {
    let known = tables.find_map(|keys| keys.get(key)).ok_or_else(|| foreign("a crowd of this population"))?;
    let crowds = population.crowds();
    if known.shared.len() != crowds.len() {
        let find =
            |schema: &Schema| schema.shared_key(&known.name).map(|index| (index, known.check(schema, index).is_ok()));
        known.shared = crowds.iter().map(|crowd| find(crowd.schema())).collect();
    }
    let found = population.holder(squad, |crowd, _| Some(known.shared[crowd]?.0))?;
    // The search by name finds none either, and says so.
    let (crowd, index) = found.map_or_else(|| population.holder_by_name(squad, &known.name), Ok)?;
    if known.shared[crowd] != Some((index, true)) {
        known.check(crowds[crowd].schema(), index)?;
    }
    Ok((crowd, index))
}
