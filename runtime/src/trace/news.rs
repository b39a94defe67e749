//! Tells traced agents of what others have written to their squad's keys.
//!
//! A write whose writer is traced is in the trace already, so the others hear only of the last such to each key.
//! Otherwise a squad of traced agents would make events by the square of its size.

use std::collections::BTreeMap;

use super::Change;
use crate::ids::AgentId;

#[derive(Clone)]
pub(crate) struct News {
    pub squad: u32,
    pub change: Change,
    /// The writer, if it is traced.
    pub told_by: Option<AgentId>,
}

/// The news of a tick, or of one call of the game, by squad and numbered in order.
#[derive(Default)]
pub(crate) struct Board {
    squads: BTreeMap<u32, Vec<(u64, News)>>,
    count: u64,
}

impl Board {
    pub fn post(&mut self, news: News) {
        let posted = self.squads.entry(news.squad).or_default();
        let is_outdated = |(_, old): &(u64, News)| old.change.key == news.change.key;
        if let Some(last) = posted.iter().rposition(is_outdated).filter(|&last| posted[last].1.told_by.is_some()) {
            posted.remove(last);
        }
        self.count += 1;
        posted.push((self.count, news));
    }

    /// What a member of the squad has not heard of. `heard` is how far it has read.
    pub(super) fn unheard(&self, agent: AgentId, squad: u32, heard: &mut u64) -> Vec<Change> {
        let (posted, since) =
            (self.squads.get(&squad).map_or(&[][..], |posted| posted), std::mem::replace(heard, self.count));
        let unheard = posted[posted.partition_point(|&(number, _)| number <= since)..].iter().map(|(_, news)| news);
        unheard.filter(|news| news.told_by != Some(agent)).map(|news| news.change.clone()).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.squads.is_empty()
    }

    pub fn take(&mut self) -> impl Iterator<Item = News> {
        std::mem::take(&mut self.squads).into_values().flatten().map(|(_, news)| news)
    }
}
