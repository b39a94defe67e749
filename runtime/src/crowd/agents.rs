//! An agent's life: spawning, pausing, stopping and removing it.

use super::slots::{AT_ONCE, PARKED};
use super::squads::OWN;
use super::{Crowd, obey};
use crate::abi::flag::{FAULTED, PAUSED};
use crate::abi::{header, life, shared};
use crate::error::{Error, ErrorKind};
use crate::host::{Bindings, Dynamic, Given};
use crate::ids::AgentId;
use crate::place::Width;
use crate::schema::Role;
use crate::state::life::{Asker, age, ask_to_restart, ask_to_stop, renew};
use crate::state::{Memory, Read, Sink, tokens};
use crate::value::{Entity, Value};

impl Crowd<Dynamic> {
    /// Adds an agent, which starts in the next tick. `args` names arguments of the tree; it must give those
    /// that have no default.
    pub fn spawn(&mut self, entity: Entity, args: &[(&str, Value)]) -> Result<AgentId, Error> {
        self.spawn_given(entity, args)
    }

    #[doc(hidden)]
    pub fn spawn_given<G: Given>(&mut self, entity: Entity, args: &[(&str, G)]) -> Result<AgentId, G::Error> {
        let schema = self.image.schema();
        let mut given = Vec::new();
        for (name, value) in args {
            let found = schema.keys.iter().position(|key| key.name == *name && key.role.is_parameter());
            let unknown = || Error::new(ErrorKind::UnknownName, format!("`{}` has no parameter `{name}`", schema.tree));
            let index = found.ok_or_else(unknown)?;
            given.push((schema.keys[index].offset, self.accept(index as u32, value)?, value));
        }
        let required = schema.keys.iter().filter(|key| key.role == Role::Parameter { required: true });
        if let Some(key) = required.into_iter().find(|key| args.iter().all(|(name, _)| *name != key.name)) {
            let message =
                format!("`{}` needs an argument for `{}: {}`", schema.tree, key.name, self.codec.spell(key.ty));
            return Err(Error::new(ErrorKind::WrongType, message).into());
        }
        let agent = self.add(entity);
        let mut sink = Sink::new(self.slots.memory(agent.slot()), &self.codec);
        given.into_iter().for_each(|(offset, ty, value)| value.store(&mut sink, offset, ty));
        Ok(agent)
    }
}

/// SplitMix64's finaliser: near seeds give unrelated generators.
fn mix(mut x: u64) -> u64 {
    x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ (x >> 31)
}

impl<T> Crowd<T> {
    pub(super) fn add(&mut self, entity: Entity) -> AgentId {
        let agent = self.slots.insert(&self.image.schema().state);
        let state = self.slots.memory(agent.slot());
        state.set(header::ENTITY, entity.0);
        state.set(header::BIRTH, self.clock as u64);
        self.equip(agent.slot());
        self.register(agent.slot(), OWN);
        agent
    }

    /// Lets messages and shared writes find a new agent.
    pub(super) fn register(&mut self, slot: usize, squad: u32) {
        self.squads.roster.add(slot, squad);
        self.post.addresses.as_mut().map(|all| all.insert((self.slots.state(slot).read(header::ENTITY), slot)));
    }

    /// Gives a fresh block what it takes from its crowd.
    pub(super) fn equip(&mut self, slot: usize) {
        let equipment = self.equipment();
        self.spawned = self.spawned.wrapping_add(1);
        equipment.into_iter().flatten().for_each(|(at, bits)| self.slots.memory(slot).store(at, Width::I64, bits));
    }

    /// The block of the next agent, apart from any slot.
    pub(super) fn new_block(&self) -> Vec<u8> {
        let mut block = self.schema().state.clone();
        self.equipment()
            .into_iter()
            .flatten()
            .for_each(|(at, bits)| Memory::new(&mut block).store(at, Width::I64, bits));
        block
    }

    /// The offsets and values of the next agent's generator and epoch.
    fn equipment(&self) -> [Option<(u32, u64)>; 2] {
        let crowd = u64::from(self.slots.position.unwrap_or(0)) << 56;
        let generator = || mix(mix(self.seed).wrapping_add(self.spawned ^ crowd).wrapping_add(1));
        let epoch = || self.squads.block(OWN).read(shared::EPOCH);
        [self.schema().generator.map(|at| (at, generator())), self.schema().seen_epoch.map(|at| (at.offset, epoch()))]
    }

    /// Makes room for `more` agents, so that spawning them allocates nothing.
    pub fn reserve(&mut self, more: usize) {
        self.slots.reserve(more.saturating_sub(self.slots.free.len()));
    }

    /// Begins to stop an agent: in the next ticks its tasks are aborted, and when those aborts and its cleanups are
    /// complete its services stop and its [`result`](Self::result) is failure. It stays in the crowd until it is removed.
    pub fn stop(&mut self, agent: AgentId) -> Result<(), Error> {
        let slot = self.slots.find_sound(agent)?;
        let state = self.slots.memory(slot);
        if !state.has(header::LIFE, life::ENDED) {
            ask_to_stop(state);
            self.slots.wake(slot);
        }
        Ok(())
    }

    /// Begins to [stop](Self::stop) an agent, which then gives no result but starts again; one that has ended starts
    /// again at once. Its clock goes on.
    ///
    /// It keeps its keys, variables, cooldowns and `resume` places. With `reset` they get their first values, but for
    /// `extern` and `shared` keys and the tree's arguments.
    pub fn restart(&mut self, agent: AgentId, reset: bool) -> Result<(), Error> {
        let slot = self.slots.find_sound(agent)?;
        let state = self.slots.memory(slot);
        ask_to_restart(state, reset, Asker::Game);
        if state.has(header::LIFE, life::ENDED) {
            renew(state, self.image.schema());
            self.begin_trace(agent);
        }
        self.slots.wake(slot);
        Ok(())
    }

    /// Aborts an agent's tasks and stops its services at once, without waiting for slow aborts, gives back its tokens, and
    /// frees its slot. A faulted agent runs no hooks.
    ///
    /// # Panics
    ///
    /// If one of those hooks does, once the agent is gone.
    pub fn remove<H: ?Sized>(&mut self, host: &mut H, agent: AgentId) -> Result<(), Error>
    where
        T: Bindings<H>,
    {
        let removed = self.remove_now(host, agent);
        obey::settle(std::slice::from_mut(self), host);
        removed
    }

    pub(super) fn remove_now<H: ?Sized>(&mut self, host: &mut H, agent: AgentId) -> Result<(), Error>
    where
        T: Bindings<H>,
    {
        let slot = self.slots.find(agent)?;
        self.report(agent, |_| crate::trace::Report::Remove);
        if !self.slots.has_flag(slot, FAULTED) {
            self.wind_up(host, [slot].into_iter());
        }
        self.release(agent);
        Ok(())
    }

    pub(super) fn release(&mut self, agent: AgentId) {
        let slot = agent.slot();
        self.traced.remove(&slot).then(|| self.tracer.forget(agent));
        self.give_back_tokens(slot);
        self.squads.roster.remove(slot);
        self.post.addresses.as_mut().map(|all| all.remove(&(self.slots.state(slot).read(header::ENTITY), slot)));
        self.inbox.make_room(slot);
        self.slots.release(slot);
    }

    pub(super) fn give_back_tokens(&mut self, slot: usize) {
        if !self.schema().tokens.is_empty() {
            self.change_shared(self.squads.roster.of(slot), Some(slot), tokens::give_back);
        }
    }

    /// Stops an agent's clock. It runs no hooks until it is resumed; writes, messages and finished tasks wait for that.
    pub fn pause(&mut self, agent: AgentId) -> Result<(), Error> {
        self.set_paused(agent, true)
    }

    /// Lets a paused agent go on from where it was.
    pub fn resume(&mut self, agent: AgentId) -> Result<(), Error> {
        self.set_paused(agent, false)
    }

    fn set_paused(&mut self, agent: AgentId, paused: bool) -> Result<(), Error> {
        let slot = self.slots.find_sound(agent)?;
        if self.slots.set_flag(slot, PAUSED, paused) {
            // This turns the time of birth into the age, and back.
            let state = self.slots.memory(slot);
            state.set(header::BIRTH, (self.clock as u64).wrapping_sub(state.read(header::BIRTH)));
            self.slots.wakes[slot] = if paused { PARKED } else { AT_ONCE };
        }
        Ok(())
    }

    /// What an agent's own clock reads.
    pub(super) fn age(&self, slot: usize) -> i64 {
        age(self.slots.state(slot), self.clock)
    }
}
