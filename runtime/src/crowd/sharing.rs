//! What follows a change to a squad's keys outside a tick, and how it reaches the squad's other trees (rules 8).
//!
//! Crowds tick one after another, so copying what one has changed before the next runs gives each squad one set of
//! values.

use super::Crowd;
use super::squads::OWN;
use crate::abi::{GAME, shared};
use crate::ids::AgentId;
use crate::schema::Schema;
use crate::state::{BY_THE_GAME, Blocks, Memory, Read, Source, learn_shared, tokens};
use crate::trace::{Change, News, Report, StampedReport};
use crate::value::Codec;

impl<T> Crowd<T> {
    /// Lets the game change a squad's block. `change` is also given the block of the agent in `slot`.
    pub(super) fn change_shared(
        &mut self,
        squad: u32,
        slot: Option<usize>,
        change: impl FnOnce((&Schema, &Codec), Memory, Memory),
    ) {
        let (tree, before) = ((self.image.schema(), &*self.codec), self.squads.block(squad).read(shared::EPOCH));
        change(tree, slot.map_or(Memory(&[]), |slot| self.slots.memory(slot)), self.squads.memory(squad));
        for (index, key) in (0..).zip(&tree.0.keys) {
            if !key.is_newer(self.squads.block(squad), before) {
                continue;
            }
            key.is_observed().then(|| self.squads.alert(squad));
            (squad != OWN).then(|| self.squads.changed.push(squad));
            if self.overheard || !self.traced.is_empty() {
                let change = Change::read(tree, self.squads.block(squad), index, GAME);
                self.tracer.board.post(News { squad, change, told_by: None });
            }
        }
        self.spread_news();
    }

    /// Tells the traced agents what is on the board, and keeps it for the other crowds.
    pub(super) fn spread_news(&mut self) {
        if !self.tracer.board.is_empty() {
            for &slot in &self.traced {
                let squad = self.squads.roster.of(slot);
                self.tracer.tell(self.slots.id(slot), squad, (self.ticks, self.clock), self.image.schema());
            }
            self.news.extend(self.tracer.board.take().filter(|news| news.squad != OWN));
        }
    }

    /// Wakes those that have yet to learn of a write.
    pub(super) fn wake_unaware(&mut self) {
        while let Some(squad) = self.squads.alerted.pop() {
            let unaware = self.squads.block(squad).read(shared::UNAWARE).min(self.slots.wakes.len() as u64);
            self.squads.memory(squad).set(shared::UNAWARE, 0);
            self.squads.roster.members(squad, 0..unaware as usize).for_each(|slot| self.slots.wake(slot));
        }
    }

    /// Has an agent that knew the keys in `known` take its tokens from its squad, and notice what differs there.
    pub(super) fn arrive(&mut self, slot: usize, mut known: Vec<u8>) {
        let squad = self.squads.roster.of(slot);
        self.change_shared(squad, Some(slot), |tree, state, shared| tokens::transfer(tree, state, shared, -1));
        let (tree, now) = ((self.image.schema(), &*self.codec), self.squads.block(squad));
        for (index, key) in (0..).zip(&tree.0.keys).filter(|(_, key)| key.shared) {
            let (blocks, value) =
                (Blocks::new(self.slots.memory(slot), Memory::new(&mut known)), Source::new(now, key.offset, tree.1));
            if blocks.write(tree, (key, key.ty), Some(|| GAME), |sink, offset| sink.copy(offset, key.ty, value))
                && self.traced.contains(&slot)
            {
                let report = Report::Write(Change::read(tree, now, index, GAME));
                let (agent, tick, time) = (self.slots.id(slot), self.ticks, self.clock);
                self.tracer.take(StampedReport { agent, tick, time, report }, tree.0);
            }
        }
        tree.0.seen_epoch.inspect(|&seen| self.slots.memory(slot).set(seen, now.read(shared::EPOCH)));
        self.slots.wake(slot);
    }

    /// Moves an agent, with its tokens, into a squad whose block is in step.
    pub(super) fn move_to(&mut self, agent: AgentId, squad: u32) {
        let (slot, old) = (agent.slot(), self.squads.roster.of(agent.slot()));
        if old == squad {
            return;
        }
        let known = self.squads.block(old).to_vec();
        self.change_shared(old, Some(slot), |tree, state, shared| {
            tree.0.seen_epoch.inspect(|&seen| learn_shared(&Blocks::new(state, shared), &tree.0.keys, seen));
            tokens::transfer(tree, state, shared, 1);
        });
        self.squads.roster.remove(slot);
        self.squads.roster.add(slot, squad);
        self.arrive(slot, known);
    }
}

/// Copies those keys of a squad that `wanted` accepts from one crowd's block into another's.
pub(super) fn copy<T>(crowds: &mut [Crowd<T>], [from, to]: [usize; 2], squad: u32, wanted: impl Fn(u32) -> bool) {
    let Ok([source, target]) = crowds.get_disjoint_mut([from, to]) else { return };
    let tree = (target.image.schema(), &*target.codec);
    for &(here, there) in source.routes[to].keys.iter().filter(|&&(here, _)| wanted(here)) {
        let (here, there) = (&source.schema().keys[here as usize], &tree.0.keys[there as usize]);
        let value = Source::new(source.squads.block(squad), here.offset, &source.codec);
        let blocks = Blocks::new(Memory(&[]), target.squads.memory(squad));
        if blocks.write(tree, (there, there.ty), BY_THE_GAME, |sink, offset| sink.copy(offset, here.ty, value))
            && there.is_observed()
        {
            target.squads.alert(squad);
        }
    }
}

/// The same into every crowd that has joined the squad, if this one has.
pub(super) fn copy_to_all<T>(crowds: &mut [Crowd<T>], from: usize, squad: u32, wanted: impl Fn(u32) -> bool) {
    for to in 0..crowds.len() {
        if [from, to].iter().all(|&index| crowds[index].squads.joined[squad as usize]) {
            copy(crowds, [from, to], squad, &wanted);
        }
    }
}

/// Passes on what one crowd has changed in its squads.
#[inline]
pub(super) fn pass_on<T>(crowds: &mut [Crowd<T>], from: usize) {
    let changed = &mut crowds[from].squads.changed;
    if changed.is_empty() {
        return;
    }
    changed.sort_unstable();
    changed.dedup();
    while let Some(squad) = crowds[from].squads.changed.pop() {
        copy_to_all(crowds, from, squad, |_| true);
    }
    let all_news = std::mem::take(&mut crowds[from].news);
    for to in 0..crowds.len() {
        let Ok([source, target]) = crowds.get_disjoint_mut([from, to]) else { continue };
        let is_heard = |news: &&News| source.squads.joined[news.squad as usize] && !target.traced.is_empty();
        for mut news in all_news.iter().filter(is_heard).cloned() {
            let Some(&(_, key)) = source.routes[to].keys.iter().find(|keys| keys.0 == news.change.key) else {
                continue;
            };
            news.change.stranger = news.change.writer.take().map(|part| source.schema().part(part).title());
            news.change.key = key;
            target.tracer.board.post(news);
        }
        target.spread_news();
        target.news.clear();
    }
}
