//! Keys that are looked up once.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use crate::agents::{owner, typed_key};
use crate::borrowed::Borrowed;
use crate::handle::{Whole, ramus_crowd, ramus_population, with_crowd, with_population};
use crate::host::Side;
use crate::known::{holder, ramus_key};
use crate::status::{given, ramus_status};
use crate::value::{ramus_agent, ramus_squad, ramus_value};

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
        result.write(inner.side.keys.find(name, expected, inner.crowd.schema())?);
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
        let (result, holder) = (
            given(value, "value")?,
            holder(population, sides.iter_mut().map(|side| &mut side.keys), squad.into(), key)?,
        );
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
        let holder = holder(population, sides.iter_mut().map(|side| &mut side.keys), squad.into(), key)?;
        // SAFETY: the header's promise.
        population.set_shared_given(squad.into(), holder, &unsafe { Borrowed::new(value) })
    })
}
