//! Swapping a crowd's program while its agents run.

use std::sync::Arc;

use super::routes::check_squads;
use super::{Crowd, Link, obey, saves, sharing};
use crate::abi::flag::FAULTED;
use crate::abi::{header, life};
use crate::engine::image::Image;
use crate::engine::program::Program;
use crate::error::Error;
use crate::host::Bindings;
use crate::schema::Schema;
use crate::snapshot::format::Shape;
use crate::snapshot::{Carried, Loader};
use crate::state::Read;
use crate::trace::Report;
use crate::value::Codec;

impl<T> Crowd<T> {
    /// Swaps in the tree of the same name from a newly compiled program.
    ///
    /// If the tree and all that it uses are the same but for comments and layout, agents go on where they were.
    /// Otherwise each aborts its tasks and stops its services with the old code, keeps its id and the keys whose
    /// name and type are the same (a struct field by field, a list as far as it fits), and begins a new pass in the next tick; one that has ended stays ended.
    ///
    /// A program that lacks the tree or does not fit the bindings is an error, and changes nothing.
    ///
    /// # Panics
    ///
    /// If one of those hooks does, once the reload is complete.
    pub fn reload<H: ?Sized>(&mut self, host: &mut H, program: &Program) -> Result<Carried, Error>
    where
        T: Bindings<H>,
    {
        Ok(reload(std::slice::from_mut(self), host, program)?.remove(0))
    }

    /// The tree's new code, if the agents and the bindings can go on with it.
    fn successor(&self, program: &Program) -> Result<(Arc<Image>, Link), Error> {
        let image = program.image(&self.schema().tree)?;
        image.code(!self.traced.is_empty())?;
        let (schema, link) = (image.schema(), Link::new(self.link.bindings, image.schema())?);
        if !self.is_empty() {
            let codec = Codec::new(schema.types.clone(), &[]);
            Loader::new(schema, &codec, &Shape::of(self.schema()))?.check_arguments()?;
        }
        Ok((image, link))
    }

    fn swap_code(&mut self, image: Arc<Image>, link: Link) {
        self.seal_events();
        (self.image, self.link) = (image, link);
        self.workers.iter_mut().for_each(|worker| worker.forget_code());
        (0..self.slots.wakes.len()).for_each(|slot| self.slots.wake(slot));
        self.traced.clone().into_iter().for_each(|slot| self.begin_trace(self.slots.id(slot)));
    }

    fn wind_up_all<H: ?Sized>(&mut self, host: &mut H)
    where
        T: Bindings<H>,
    {
        let sound: Vec<_> = self.agents().filter(|agent| !self.slots.has_flag(agent.slot(), FAULTED)).collect();
        let stages: Vec<_> = sound.iter().map(|agent| self.slots.state(agent.slot()).read(header::LIFE)).collect();
        sound.iter().for_each(|&agent| self.report(agent, |_| Report::Remove));
        self.wind_up(host, sound.iter().map(|agent| agent.slot()));
        // That has ended them all. They live again before the hooks' requests, which may stop some, are obeyed.
        for (agent, stage) in sound.into_iter().zip(stages) {
            self.slots.memory(agent.slot()).set(header::LIFE, life::after_restart(stage as i32) as u64);
            self.give_back_tokens(agent.slot());
        }
    }
}

/// Reloads all of some crowds, or none.
pub(super) fn reload<T: Bindings<H>, H: ?Sized>(
    crowds: &mut [Crowd<T>],
    host: &mut H,
    program: &Program,
) -> Result<Vec<Carried>, Error> {
    let new = crowds.iter().map(|crowd| crowd.successor(program)).collect::<Result<Vec<_>, _>>()?;
    check_squads(
        &crowds.iter().zip(&new).map(|(crowd, (image, _))| (&crowd.squads, image.schema())).collect::<Vec<_>>(),
    )?;
    for (index, (image, _)) in new.iter().enumerate() {
        if crowds[index].schema().fingerprint != image.schema().fingerprint {
            crowds[index].wind_up_all(host);
            sharing::pass_on(crowds, index);
        }
    }
    let panic = obey::obey(crowds, host);
    let load = |(crowd, (image, _)): (&Crowd<T>, &(Arc<Image>, Link))| {
        (!has_same_blocks(crowd.schema(), image.schema())).then(|| crowd.carry_to(image)).transpose()
    };
    let carried = crowds.iter().zip(&new).map(load).collect::<Result<Vec<_>, _>>().map(|loaded| {
        let unchanged = crowds.iter_mut().zip(new).zip(&loaded).filter(|(_, loaded)| loaded.is_none());
        unchanged.for_each(|((crowd, (image, link)), _)| crowd.swap_code(image, link));
        saves::install(crowds, loaded)
    });
    panic.map_or(carried, |panic| std::panic::resume_unwind(panic))
}

/// Whether every byte of an agent means the same under both.
fn has_same_blocks(old: &Schema, new: &Schema) -> bool {
    (old.fingerprint, &old.keys, &old.fields, &old.state) == (new.fingerprint, &new.keys, &new.fields, &new.state)
        && (&old.names, &old.types, &old.messages) == (&new.names, &new.types, &new.messages)
}
