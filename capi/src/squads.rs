//! A population's squads, and their `shared` keys.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use crate::agents::typed_key;
use crate::borrowed::Borrowed;
use crate::handle::{ramus_population, with_population};
use crate::status::{given, ramus_status, text};
use crate::value::{ramus_agent, ramus_squad, ramus_value};

/// Makes a squad: a new set of values for the `shared` keys.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_squad_add(
    population: *mut ramus_population,
    squad: Option<&mut MaybeUninit<ramus_squad>>,
) -> ramus_status {
    // SAFETY: the header's promise.
    with_population(unsafe { population.as_ref() }, |whole| {
        given(squad, "squad")?.write(whole.population.add_squad().into());
        Ok(())
    })
}

/// Ends a squad. Its members leave it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_squad_remove(population: *mut ramus_population, squad: ramus_squad) -> ramus_status {
    // SAFETY: the header's promise.
    with_population(unsafe { population.as_ref() }, |whole| Ok(whole.population.remove_squad(squad.into())?))
}

/// Moves an agent into a squad. Its observers notice the keys that differ there, and its tokens move with it.
///
/// Shared keys of one name are one key, so a tree that gives one another type than the squad's other trees is refused.
/// The first tree to join gives a key its default.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_squad_join(
    population: *mut ramus_population,
    agent: ramus_agent,
    squad: ramus_squad,
) -> ramus_status {
    // SAFETY: the header's promise.
    with_population(unsafe { population.as_ref() }, |whole| Ok(whole.population.join(agent.into(), squad.into())?))
}

/// Moves an agent back into its crowd's own squad, where it was spawned.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_squad_leave(population: *mut ramus_population, agent: ramus_agent) -> ramus_status {
    // SAFETY: the header's promise.
    with_population(unsafe { population.as_ref() }, |whole| Ok(whole.population.leave(agent.into())?))
}

/// The squad that an agent has joined, or all zeros if it is in its crowd's own.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_squad_of(
    population: *mut ramus_population,
    agent: ramus_agent,
    squad: Option<&mut MaybeUninit<ramus_squad>>,
) -> ramus_status {
    // SAFETY: the header's promise.
    with_population(unsafe { population.as_ref() }, |whole| {
        given(squad, "squad")?.write(whole.population.squad_of(agent.into())?.map(Into::into).unwrap_or_default());
        Ok(())
    })
}

/// Counts the agents of a squad, and writes up to `capacity` of them to `agents`, in the order in which they tick. With
/// a capacity of 0, `agents` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_squad_members(
    population: *mut ramus_population,
    squad: ramus_squad,
    agents: *mut ramus_agent,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> ramus_status {
    // SAFETY: the header's promise.
    with_population(unsafe { population.as_ref() }, |whole| {
        given((capacity == 0 || !agents.is_null()).then_some(()), "agents")?;
        let (result, mut count) = (given(count, "count")?, 0);
        for agent in whole.population.members(squad.into())? {
            if count < capacity {
                // SAFETY: the header's promise.
                unsafe { agents.add(count).write(agent.into()) };
            }
            count += 1;
        }
        result.write(count);
        Ok(())
    })
}

/// Reads a `shared` key of a squad. `key` is its name or, to have its type checked, `tokens: int`. Text in the value
/// belongs to the population. So do the parts of a struct or a list, which last until this function is next called for it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_squad_get(
    population: *mut ramus_population,
    squad: ramus_squad,
    key: *const c_char,
    value: Option<&mut MaybeUninit<ramus_value>>,
) -> ramus_status {
    // SAFETY: the header's promise.
    with_population(unsafe { population.as_ref() }, |whole| {
        // SAFETY: the header's promise.
        let ((key, expected), result) = (unsafe { typed_key(key) }?, given(value, "value")?);
        let source =
            whole.population.shared_source(squad.into(), whole.population.holder_by_name(squad.into(), key)?)?;
        result.write(whole.lent.found.key(&mut whole.texts, (key, expected), source)?);
        Ok(())
    })
}

/// Writes a `shared` key of a squad, also of one that has no members yet.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_squad_set(
    population: *mut ramus_population,
    squad: ramus_squad,
    key: *const c_char,
    value: ramus_value,
) -> ramus_status {
    // SAFETY: the header's promise.
    with_population(unsafe { population.as_ref() }, |whole| {
        // SAFETY: the header's promise.
        let (key, value) = unsafe { (text(key, "key")?, Borrowed::new(value)) };
        let holder = whole.population.holder_by_name(squad.into(), key)?;
        whole.population.set_shared_given(squad.into(), holder, &value)
    })
}
