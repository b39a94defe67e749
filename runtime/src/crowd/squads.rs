//! Where a crowd keeps the values of its `shared` keys: a block for each squad, and who is in which.
//!
//! Squad 0 is the crowd's own, and a lone crowd has no other. In a population each crowd has a block, in its own
//! layout, for every squad; `sharing.rs` keeps those in step.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::abi::shared::UNAWARE;
use crate::state::{Memory, Read};

pub(super) const OWN: u32 = 0;

pub(super) struct Squads {
    pub size: usize,
    pub blocks: Vec<u8>,
    pub roster: Roster,
    /// For each squad, whether an agent of this crowd has ever joined it. Only then is its block kept in step.
    pub joined: Vec<bool>,
    /// Those with members to wake when the next tick begins.
    pub alerted: Vec<u32>,
    /// Those whose changes the other crowds have yet to get.
    pub changed: Vec<u32>,
}

/// Empty in a lone crowd.
#[derive(Default)]
pub(super) struct Roster {
    /// By slot.
    pub squads: Vec<u32>,
    members: Vec<BTreeSet<u32>>,
}

impl Squads {
    pub fn new(first: &[u8]) -> Self {
        let (roster, joined) = (Roster::default(), vec![true]);
        Self { size: first.len(), blocks: first.into(), roster, joined, alerted: Vec::new(), changed: Vec::new() }
    }

    pub fn count(&self) -> usize {
        self.joined.len()
    }

    /// Makes it those of a population, with new blocks up to `count`.
    pub fn grow(&mut self, count: usize, first: &[u8]) {
        (self.count()..count).for_each(|_| self.blocks.extend(first));
        self.joined.resize(count, false);
        self.roster.members.resize(count, BTreeSet::new());
    }

    #[inline]
    pub fn block(&self, squad: u32) -> &[u8] {
        &self.blocks[squad as usize * self.size..][..self.size]
    }

    #[inline]
    pub fn memory(&mut self, squad: u32) -> Memory<'_> {
        Memory::new(&mut self.blocks[squad as usize * self.size..][..self.size])
    }

    /// Has all members woken when the next tick begins.
    pub fn alert(&mut self, squad: u32) {
        (self.block(squad).read(UNAWARE) == 0).then(|| self.alerted.push(squad));
        self.memory(squad).set(UNAWARE, u32::MAX.into());
    }
}

impl Roster {
    #[inline]
    pub fn is_lone(&self) -> bool {
        self.members.is_empty()
    }

    #[inline]
    pub fn of(&self, slot: usize) -> u32 {
        self.squads.get(slot).copied().unwrap_or(OWN)
    }

    /// The slots of a squad's members among `slots`, in order. A lone crowd's include the free ones.
    pub fn members(&self, squad: u32, slots: Range<usize>) -> impl Iterator<Item = usize> {
        let listed =
            self.members.get(squad as usize).map(|members| members.range(slots.start as u32..slots.end as u32));
        listed.into_iter().flatten().map(|&slot| slot as usize).chain(if self.is_lone() { slots } else { 0..0 })
    }

    pub fn add(&mut self, slot: usize, squad: u32) {
        if let Some(members) = self.members.get_mut(squad as usize) {
            members.insert(slot as u32);
            self.squads.resize(self.squads.len().max(slot + 1), OWN);
            self.squads[slot] = squad;
        }
    }

    pub fn remove(&mut self, slot: usize) {
        let squad = self.of(slot);
        self.members.get_mut(squad as usize).map(|members| members.remove(&(slot as u32)));
    }
}
