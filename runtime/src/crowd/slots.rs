//! Where agents live: one flat array of blocks, beside dense arrays of wake-up times and generations.

use crate::abi::flag::FAULTED;
use crate::abi::header;
pub(super) use crate::abi::word::{AT_ONCE, PARKED};
use crate::error::{Error, ErrorKind};
use crate::ids::{AgentId, GENERATION_BITS};
use crate::state::{Memory, Read};

pub(super) struct Slots {
    pub stride: usize,
    pub states: Vec<u8>,
    /// Each slot's [word](crate::abi::word).
    pub wakes: Vec<i64>,
    /// Odd while the slot holds an agent.
    pub generations: Vec<u32>,
    pub free: Vec<u32>,
    pub living: usize,
    /// The position of the crowd in its population, which its generations carry.
    pub position: Option<u32>,
}

impl Slots {
    pub fn new(state_size: usize) -> Self {
        let stride = crate::abi::stride(state_size as u32) as usize;
        Self {
            stride,
            states: Vec::new(),
            wakes: Vec::new(),
            generations: Vec::new(),
            free: Vec::new(),
            living: 0,
            position: None,
        }
    }

    /// Slots as a snapshot had them, all parked and filled with `state`. `None` if `free` is not the free ones.
    pub fn with_generations(&self, state: &[u8], generations: &[u32], free: &[u32]) -> Option<Self> {
        let mut listed = free.to_vec();
        listed.sort_unstable();
        let unused =
            (0..).zip(generations).filter(|&(_, &generation)| generation % 2 == 0 && !self.is_retired(generation));
        let stride = Self::new(state.len()).stride;
        unused.map(|(slot, _)| slot).eq(listed).then(|| Self {
            stride,
            states: [state, &[0; 4][..stride - state.len()]].concat().repeat(generations.len()),
            wakes: vec![PARKED; generations.len()],
            generations: generations.into(),
            free: free.into(),
            living: generations.iter().filter(|&&generation| generation % 2 == 1).count(),
            position: self.position,
        })
    }

    /// Takes a slot and fills it with `state`.
    pub fn insert(&mut self, state: &[u8]) -> AgentId {
        let slot = self.free.pop().map_or_else(|| self.grow(), |slot| slot as usize);
        self.states[slot * self.stride..][..state.len()].copy_from_slice(state);
        self.wakes[slot] = AT_ONCE;
        self.generations[slot] += 1;
        self.living += 1;
        self.id(slot)
    }

    fn grow(&mut self) -> usize {
        let slot = self.wakes.len();
        assert!(slot < u32::MAX as usize, "a crowd holds fewer than 2^32 agents");
        if slot == self.wakes.capacity() {
            // Doubling would leave up to half of a large crowd's memory unused.
            self.reserve(slot / 16 + 16);
        }
        self.states.resize((slot + 1) * self.stride, 0);
        self.wakes.push(PARKED);
        self.generations.push(self.position.unwrap_or(0) << GENERATION_BITS);
        slot
    }

    pub fn reserve(&mut self, more: usize) {
        self.states.reserve_exact(more * self.stride);
        self.wakes.reserve_exact(more);
        self.generations.reserve_exact(more);
    }

    pub fn release(&mut self, slot: usize) {
        self.wakes[slot] = PARKED;
        self.generations[slot] = self.generations[slot].wrapping_add(1);
        self.living -= 1;
        if !self.is_retired(self.generations[slot]) {
            self.free.push(slot as u32);
        }
    }

    /// A slot that has used up its generations is retired, so that no id comes round again.
    fn is_retired(&self, generation: u32) -> bool {
        generation.trailing_zeros() >= if self.position.is_some() { GENERATION_BITS } else { u32::BITS }
    }

    pub fn id(&self, slot: usize) -> AgentId {
        AgentId::new(slot as u32, self.generations[slot])
    }

    pub fn ids(&self) -> impl Iterator<Item = AgentId> {
        (0..self.generations.len()).map(|slot| self.id(slot)).filter(|id| id.generation() % 2 == 1)
    }

    #[inline]
    pub fn find(&self, agent: AgentId) -> Result<usize, Error> {
        if agent.generation() % 2 == 1 && self.generations.get(agent.slot()) == Some(&agent.generation()) {
            Ok(agent.slot())
        } else {
            Err(Error::new(ErrorKind::StaleAgent, "the agent is not in this crowd: it has been removed"))
        }
    }

    /// As [`find`](Self::find), for a change, which a faulted agent refuses.
    #[inline]
    pub fn find_sound(&self, agent: AgentId) -> Result<usize, Error> {
        let slot = self.find(agent)?;
        if self.has_flag(slot, FAULTED) {
            return Err(Error::new(
                ErrorKind::Faulted,
                "a hook of this agent panicked; it can only be inspected or removed",
            ));
        }
        Ok(slot)
    }

    #[inline]
    pub fn state(&self, slot: usize) -> &[u8] {
        &self.states[slot * self.stride..][..self.stride]
    }

    #[inline]
    pub fn memory(&mut self, slot: usize) -> Memory<'_> {
        Memory::new(&mut self.states[slot * self.stride..][..self.stride])
    }

    #[inline]
    pub fn has_flag(&self, slot: usize, flag: i32) -> bool {
        self.state(slot).has(header::FLAGS, flag)
    }

    /// Sets or clears a flag, and says whether that changed it.
    pub fn set_flag(&mut self, slot: usize, flag: i32, on: bool) -> bool {
        let changed = self.has_flag(slot, flag) != on;
        if changed {
            let state = self.memory(slot);
            state.set(header::FLAGS, state.read(header::FLAGS) ^ flag as u64);
        }
        changed
    }

    /// Has the agent ticked next time, unless it is parked.
    #[inline]
    pub fn wake(&mut self, slot: usize) {
        if self.wakes[slot] != PARKED {
            self.wakes[slot] = AT_ONCE;
        }
    }
}
