//! Swapping a crowd's program while its agents run.

use super::{Crowd, Link};
use crate::abi::flag::FAULTED;
use crate::abi::{header, life};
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
        let image = program.image(&self.schema().tree)?;
        image.code(self.traced > 0)?;
        let (schema, link) = (image.schema(), Link::new(self.link.bindings, image.schema())?);
        if has_same_blocks(self.schema(), schema) {
            self.seal_events();
            (self.image, self.link) = (image, link);
            self.workers.iter_mut().for_each(|worker| worker.forget_code());
            self.agents().collect::<Vec<_>>().into_iter().for_each(|agent| self.begin_trace(agent));
            return Ok(Carried::default());
        }
        if !self.is_empty() {
            let codec = Codec::new(schema.types.clone(), &[]);
            Loader::new(schema, &codec, &Shape::of(self.schema()))?.check_arguments()?;
        }
        let same = self.schema().fingerprint == schema.fingerprint;
        if !same {
            self.wind_up_all(host);
        }
        let panic = self.obey(host);
        let carried = self.load(image, &self.save(same));
        panic.map_or(carried, |panic| std::panic::resume_unwind(panic))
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
        }
    }
}

/// Whether every byte of an agent means the same under both.
fn has_same_blocks(old: &Schema, new: &Schema) -> bool {
    (old.fingerprint, &old.keys, &old.fields, &old.state) == (new.fingerprint, &new.keys, &new.fields, &new.state)
        && (&old.names, &old.types, &old.messages) == (&new.names, &new.types, &new.messages)
}
