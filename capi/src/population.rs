//! A population's life: making it, adding crowds, ticking, reloading and freeing it.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::sync::Arc;

use ramus::{Population, Program};

use crate::crowd::length;
use crate::handle::{Home, lock_home, ramus_carried, ramus_crowd, ramus_population, with_population};
use crate::program::ramus_program;
use crate::status::ramus_status::*;
use crate::status::{Failure, Result, array, given, guard, ramus_status};
use crate::value::{ramus_agent, ramus_duration};

/// Makes a population without crowds.
///
/// The caller owns `*population`, and frees it with ramus_population_free.
#[unsafe(no_mangle)]
pub extern "C" fn ramus_population_new(population: Option<&mut MaybeUninit<*mut ramus_population>>) -> ramus_status {
    guard(|| {
        given(population, "population")?.write(Box::into_raw(Box::new(ramus_population(Arc::default()))));
        Ok(())
    })
}

/// Frees a population and all its agents without calling the game, or does nothing for NULL. Its crowds must be freed
/// too, before or after; once it is gone they refuse all else.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_population_free(population: *mut ramus_population) -> ramus_status {
    if population.is_null() {
        return RAMUS_OK;
    }
    // SAFETY: the header's promise.
    let status = with_population(unsafe { population.as_ref() }, |whole| {
        // The text that its crowds have lent lasts as long as they do.
        (whole.population, whole.freed) = (Population::new(), true);
        Ok(())
    });
    if matches!(status, RAMUS_OK) {
        // SAFETY: the caller owns it, and no call is inside it.
        drop(unsafe { Box::from_raw(population) });
    }
    status
}

/// Adds a crowd that has had no agents. Crowds tick in the order in which they are added, and there can be 256.
///
/// The crowd keeps its bindings, and the functions for its agents go on working. It is ticked, reloaded, saved and
/// restored, and its events are taken, only with the whole population. The caller still frees it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_population_add(
    population: *mut ramus_population,
    crowd: *mut ramus_crowd,
) -> ramus_status {
    // SAFETY: the header's promise.
    let (population, crowd) = unsafe { (population.as_ref(), crowd.as_ref()) };
    with_population(population, |whole| {
        lock_home(crowd, |home| {
            match home {
                Home::Alone(lone) => whole.population.admits(&lone.crowd)?,
                Home::In(..) => {
                    return Err(Failure(RAMUS_ERROR_POPULATION, "the crowd is in a population already".into()));
                }
            }
            let new = Home::In(given(population, "population")?.0.clone(), whole.sides.len());
            if let Home::Alone(lone) = std::mem::replace(home, new) {
                whole.population.add(lone.crowd)?;
                whole.sides.push(lone.side);
            }
            Ok(())
        })
    })
}

/// Which crowd an agent is in: 0 for the first that was added, and so on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_population_crowd_of(
    population: *mut ramus_population,
    agent: ramus_agent,
    index: Option<&mut MaybeUninit<usize>>,
) -> ramus_status {
    // SAFETY: the header's promise.
    with_population(unsafe { population.as_ref() }, |whole| {
        let agent = agent.into();
        whole.population.crowd(agent)?;
        given(index, "index")?.write(agent.crowd());
        Ok(())
    })
}

/// Ticks each crowd in turn, as ramus_crowd_tick does. Then it posts what scripts have sent, and does what callbacks
/// have asked for.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_population_tick(
    population: *mut ramus_population,
    user: *mut c_void,
    dt: ramus_duration,
) -> ramus_status {
    // SAFETY: the header's promise.
    with_population(unsafe { population.as_ref() }, |whole| {
        whole.play(user, |population, hosts| {
            population.tick(hosts, length(dt)?);
            Ok(())
        })
    })
}

/// Reloads every crowd as ramus_crowd_reload does, from the first of the programs that has its tree. One program is
/// enough unless the trees are in several scripts or object files. Squads keep their members and their keys. If any
/// crowd cannot be reloaded, none is. `carried` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_population_reload(
    population: *mut ramus_population,
    user: *mut c_void,
    programs: *const *mut ramus_program,
    program_count: usize,
    carried: Option<&mut MaybeUninit<ramus_carried>>,
) -> ramus_status {
    // SAFETY: the header's promise.
    with_population(unsafe { population.as_ref() }, |whole| {
        // SAFETY: the header's promise.
        let programs = unsafe {
            let programs = array(programs, program_count, "programs")?.iter();
            programs.map(|program| Ok(given(program.as_ref(), "programs[…]")?.0.clone())).collect::<Result<Vec<_>>>()?
        };
        let program = Program::first_of(programs);
        for (crowd, side) in whole.population.crowds().iter().zip(&mut whole.sides) {
            side.host.offer.link(program.crowd(&crowd.schema().tree)?.schema())?;
            side.unlink();
        }
        let reports = whole.play(user, |population, game| Ok(population.reload(game, &program)?))?;
        whole.tell(&reports, carried);
        Ok(())
    })
}
