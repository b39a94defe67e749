//! Keys that are looked up once.

use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicU32, Ordering};

use ramus::{Population, SquadId};
use ramus_runtime::schema::Schema;

use crate::agents::{owner, typed_key};
use crate::borrowed::Borrowed;
use crate::handle::{Whole, ramus_crowd, ramus_population, with_crowd, with_population};
use crate::host::Side;
use crate::lender::expect_type;
use crate::status::ramus_status::*;
use crate::status::{Failure, Result, given, ramus_status};
use crate::value::{ramus_agent, ramus_squad, ramus_value};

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

    fn index(&mut self, key: ramus_key, schema: &Schema) -> Result<u32> {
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
fn holder(population: &Population, sides: &mut [Side], squad: SquadId, key: ramus_key) -> Result<(usize, u32)> {
    let known =
        sides.iter_mut().find_map(|side| side.keys.get(key)).ok_or_else(|| foreign("a crowd of this population"))?;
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

/// Looks up a key or a parameter of the tree, for the functions that end in `_key`. `name` may have a type, as in
/// `target: entity?`, to have it checked. After a reload that takes the key away or changes that type, they refuse it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_crowd_find_key(
    crowd: *mut ramus_crowd,
    name: *const c_char,
    key: Option<&mut MaybeUninit<ramus_key>>,
) -> ramus_status {
    // SAFETY: the header's promise.
    with_crowd(unsafe { crowd.as_ref() }, |inner| {
        given((!name.is_null()).then_some(()), "name")?;
        // SAFETY: the header's promise.
        let ((name, expected), result) = (unsafe { typed_key(name) }?, given(key, "key")?);
        let mut new = Known { name: name.into(), expected: expected.map(Into::into), index: None, shared: Vec::new() };
        new.index(inner.crowd.schema())?;
        let Keys { crowd, known } = &mut inner.side.keys;
        let number = known.iter().position(|old| (&old.name, &old.expected) == (&new.name, &new.expected));
        result.write(ramus_key { crowd: *crowd, number: number.unwrap_or(known.len()) as u32 });
        known.extend(number.is_none().then_some(new));
        Ok(())
    })
}

/// As ramus_crowd_get. The parts of a value last until either is next called for that crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_crowd_get_key(
    crowd: *mut ramus_crowd,
    agent: ramus_agent,
    key: ramus_key,
    value: Option<&mut MaybeUninit<ramus_value>>,
) -> ramus_status {
    // SAFETY: the header's promise.
    with_crowd(unsafe { crowd.as_ref() }, |inner| {
        let (Side { host, lent, keys, .. }, result) = (inner.side, given(value, "value")?);
        let source = inner.crowd.source_at(owner(agent), keys.index(key, inner.crowd.schema())?)?;
        result.write(lent.found.one(&mut host.texts, source));
        Ok(())
    })
}

/// As ramus_crowd_set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_crowd_set_key(
    crowd: *mut ramus_crowd,
    agent: ramus_agent,
    key: ramus_key,
    value: ramus_value,
) -> ramus_status {
    // SAFETY: the header's promise.
    with_crowd(unsafe { crowd.as_ref() }, |inner| {
        let index = inner.side.keys.index(key, inner.crowd.schema())?;
        // SAFETY: the header's promise.
        inner.crowd.set_given_at(owner(agent), index, &unsafe { Borrowed::new(value) })
    })
}

/// As ramus_squad_get, with a key that was found in any crowd of the population. The parts of a value last until either
/// is next called for it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_squad_get_key(
    population: *mut ramus_population,
    squad: ramus_squad,
    key: ramus_key,
    value: Option<&mut MaybeUninit<ramus_value>>,
) -> ramus_status {
    // SAFETY: the header's promise.
    with_population(unsafe { population.as_ref() }, |Whole { population, sides, texts, lent, .. }| {
        let (result, holder) = (given(value, "value")?, holder(population, sides, squad.into(), key)?);
        result.write(lent.found.one(texts, population.shared_source(squad.into(), holder)?));
        Ok(())
    })
}

/// As ramus_squad_set, with such a key.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_squad_set_key(
    population: *mut ramus_population,
    squad: ramus_squad,
    key: ramus_key,
    value: ramus_value,
) -> ramus_status {
    // SAFETY: the header's promise.
    with_population(unsafe { population.as_ref() }, |Whole { population, sides, .. }| {
        let holder = holder(population, sides, squad.into(), key)?;
        // SAFETY: the header's promise.
        population.set_shared_given(squad.into(), holder, &unsafe { Borrowed::new(value) })
    })
}
