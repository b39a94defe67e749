//! A population's squads: making them, joining them, and their keys.

use super::Population;
use crate::crowd::squads::OWN;
use crate::crowd::{Crowd, sharing};
use crate::error::{Error, ErrorKind};
use crate::host::{Data, Given, Key};
use crate::ids::{AgentId, SquadId};
use crate::state::{Sink, Source};
use crate::value::{Type, Value};

fn unknown(key: &str) -> Error {
    Error::new(ErrorKind::UnknownName, format!("no tree of the population has {key}"))
}

impl<S> Population<S> {
    /// Makes a squad: a new set of values for the `shared` keys.
    pub fn add_squad(&mut self) -> SquadId {
        let number = self.free_squads.pop_first().unwrap_or(self.squads.len() as u32);
        if number as usize == self.squads.len() {
            self.squads.push(0);
            self.crowds.iter_mut().for_each(|crowd| crowd.squads.grow(self.squads.len(), &crowd.image.schema().shared));
        }
        self.squads[number as usize] += 1;
        self.squad(number)
    }

    /// Ends a squad. Its members [leave](Self::leave) it.
    pub fn remove_squad(&mut self, squad: SquadId) -> Result<(), Error> {
        let members: Vec<AgentId> = self.members(squad)?.collect();
        for agent in members {
            self.leave(agent)?;
        }
        for Crowd { squads, image, .. } in &mut self.crowds {
            squads.memory(squad.number).write(0, &image.schema().shared);
            squads.joined[squad.number as usize] = false;
        }
        self.squads[squad.number as usize] = squad.generation.wrapping_add(1);
        // A number that has used up its generations is retired.
        (squad.generation != u32::MAX).then(|| self.free_squads.insert(squad.number));
        Ok(())
    }

    /// Gives a new crowd the values that the game has set for squads, in case its tree is the first to join.
    pub(super) fn hand_on_settings(&mut self, new: usize) {
        for (from, squad) in (0..new).flat_map(|from| (1..self.squads.len() as u32).map(move |squad| (from, squad))) {
            let (image, block) = (self.crowds[from].image.clone(), self.crowds[from].squads.block(squad).to_vec());
            sharing::copy(&mut self.crowds, [from, new], squad, |key| {
                let key = &image.schema().keys[key as usize];
                let bytes = key.offset as usize..(key.offset + key.ty.size()) as usize;
                block[bytes.clone()] != image.schema().shared[bytes]
            });
        }
    }

    pub(super) fn list_free_squads(&mut self) {
        let free = (0..).zip(&self.squads).filter(|&(_, &generation)| generation % 2 == 0 && generation != 0);
        self.free_squads = free.map(|(number, _)| number).collect();
    }

    fn squad(&self, number: u32) -> SquadId {
        SquadId { number, generation: self.squads[number as usize] }
    }

    fn number(&self, SquadId { number, generation }: SquadId) -> Result<u32, Error> {
        let exists = generation % 2 == 1 && self.squads.get(number as usize) == Some(&generation);
        exists.then_some(number).ok_or_else(|| Error::new(ErrorKind::StaleSquad, "the squad has been removed"))
    }

    /// Moves an agent into a squad. Its observers notice the keys that differ there. It gives its tokens back to
    /// the old squad and takes them from the new, whether or not any are free.
    ///
    /// Shared keys of one name are one key, so a tree that gives one another type than the squad's other trees is
    /// refused. The first tree to join gives a key its default.
    pub fn join(&mut self, agent: AgentId, squad: SquadId) -> Result<(), Error> {
        let (home, squad) = (self.home(agent)?, self.number(squad)?);
        if !self.crowds[home].squads.joined[squad as usize] {
            let has_joined = |&index: &usize| self.crowds[index].squads.joined[squad as usize];
            let others: Vec<usize> = (0..self.crowds.len()).filter(has_joined).collect();
            others.iter().try_for_each(|&other| self.crowds[other].routes[home].clash.clone().map_or(Ok(()), Err))?;
            others.iter().for_each(|&other| sharing::copy(&mut self.crowds, [other, home], squad, |_| true));
            self.crowds[home].squads.joined[squad as usize] = true;
        }
        self.with_crowd(home, |crowd| crowd.move_to(agent, squad));
        Ok(())
    }

    /// Moves an agent back into its crowd's own squad, where it was spawned.
    pub fn leave(&mut self, agent: AgentId) -> Result<(), Error> {
        self.with_crowd(self.home(agent)?, |crowd| crowd.move_to(agent, OWN));
        Ok(())
    }

    /// The squad that an agent has joined.
    pub fn squad_of(&self, agent: AgentId) -> Result<Option<SquadId>, Error> {
        let number = self.crowd(agent)?.squads.roster.of(agent.slot());
        Ok((number != OWN).then(|| self.squad(number)))
    }

    /// The agents of a squad, in the order in which they tick.
    pub fn members(&self, squad: SquadId) -> Result<impl Iterator<Item = AgentId>, Error> {
        let squad = self.number(squad)?;
        Ok(self.crowds.iter().flat_map(move |Crowd { squads, slots, .. }| {
            squads.roster.members(squad, 0..slots.wakes.len()).map(|slot| slots.id(slot))
        }))
    }

    /// The value of a `shared` key in a squad.
    pub fn get_shared<V: Data, Board>(&self, squad: SquadId, key: Key<V, Board>) -> Result<V, Error> {
        let (index, key) =
            self.holder(squad, |_, crowd| key.find(&crowd.link.keys))?.ok_or_else(|| unknown("that key"))?;
        self.crowds[index].read_shared(squad.number, key).map(V::load)
    }

    /// Writes a `shared` key of a squad, also one that has no members yet.
    pub fn set_shared<V: Data, Board>(&mut self, squad: SquadId, key: Key<V, Board>, value: V) -> Result<(), Error> {
        let holder = self.holder(squad, |_, crowd| key.find(&crowd.link.keys))?.ok_or_else(|| unknown("that key"))?;
        self.write_shared(squad.number, holder, V::TYPE, |sink, offset| value.store(sink, offset))
    }

    /// As [`get_shared`](Self::get_shared), by name.
    pub fn get_shared_by_name(&self, squad: SquadId, key: &str) -> Result<Value, Error> {
        self.shared_source(squad, self.holder_by_name(squad, key)?).map(|(ty, source)| source.value(ty))
    }

    /// As [`set_shared`](Self::set_shared), by name.
    pub fn set_shared_by_name(&mut self, squad: SquadId, key: &str, value: &Value) -> Result<(), Error> {
        self.set_shared_given(squad, self.holder_by_name(squad, key)?, value)
    }

    /// Where a key lies that a [holder](Self::holder) has.
    #[doc(hidden)]
    pub fn shared_source(
        &self,
        squad: SquadId,
        (index, key): (usize, u32),
    ) -> Result<(Type, Source<'_, &[u8]>), Error> {
        Ok((self.crowds[index].type_of(key), self.crowds[index].read_shared(self.number(squad)?, key)?))
    }

    #[doc(hidden)]
    pub fn set_shared_given<G: Given>(
        &mut self,
        squad: SquadId,
        (index, key): (usize, u32),
        value: &G,
    ) -> Result<(), G::Error> {
        let (squad, ty) = (self.number(squad)?, self.crowds[index].accept(key, value)?);
        Ok(self.write_shared(squad, (index, key), ty, |sink, offset| value.store(sink, offset, ty))?)
    }

    #[doc(hidden)]
    pub fn holder_by_name(&self, squad: SquadId, key: &str) -> Result<(usize, u32), Error> {
        let holder = self.holder(squad, |_, crowd| crowd.schema().shared_key(key))?;
        holder.ok_or_else(|| unknown(&format!("a `shared` key `{key}`")))
    }

    /// The first crowd that has a key, of those that have joined the squad if any of them has; and the key's index there.
    #[doc(hidden)]
    pub fn holder(
        &self,
        squad: SquadId,
        find: impl Fn(usize, &Crowd<S>) -> Option<u32>,
    ) -> Result<Option<(usize, u32)>, Error> {
        let squad = self.number(squad)? as usize;
        let holders = self.crowds.iter().enumerate().filter_map(|(index, crowd)| Some((index, find(index, crowd)?)));
        Ok(holders.min_by_key(|&(index, _)| !self.crowds[index].squads.joined[squad]))
    }

    fn write_shared(
        &mut self,
        squad: u32,
        (index, key): (usize, u32),
        ty: Type,
        store: impl FnOnce(&mut Sink, u32),
    ) -> Result<(), Error> {
        self.with_crowd(index, |crowd| crowd.write_shared(squad, key, ty, store))?;
        // Whichever tree joins first must find the value.
        if !self.crowds[index].squads.joined[squad as usize] {
            (0..self.crowds.len())
                .for_each(|to| sharing::copy(&mut self.crowds, [index, to], squad, |other| other == key));
        }
        Ok(())
    }
}
