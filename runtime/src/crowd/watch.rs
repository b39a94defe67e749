//! A crowd's side of live debugging. Before a tick it obeys the viewer, and after one it reports.
//!
//! The viewer's traces and the game's are apart: neither gets the events of an agent that only the other has asked for.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{Crowd, sharing};
use crate::error::Error;
use crate::ids::AgentId;
use crate::live::{Breakpoint, Entry, LISTED, Listing, Order, Viewer};
use crate::trace::Event;

pub(super) struct Watch {
    viewer: Arc<Viewer>,
    number: u64,
    /// The viewer's counts, as far as the crowd has heeded them.
    steps: u64,
    surveys: Option<u64>,
    agents: BTreeMap<AgentId, Watched>,
    events: Vec<Event>,
}

struct Watched {
    /// Whether the game traces it too.
    by_game: bool,
    breakpoints: Vec<Breakpoint>,
}

impl Watch {
    /// Keeps an event if it is the viewer's, and says whether it is the game's.
    pub fn share(&mut self, event: &Event) -> bool {
        let watched = self.agents.get(&event.agent());
        watched.inspect(|_| self.events.push(event.clone())).is_none_or(|watched| watched.by_game)
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.viewer.lock().crowds.remove(&self.number);
    }
}

/// Before a tick: whether the viewer holds it back.
#[inline]
pub(super) fn holds<T>(crowds: &mut [Crowd<T>]) -> bool {
    (Viewer::is_attached() || crowds.iter().any(|crowd| crowd.watch.is_some())) && obey(crowds)
}

#[cold]
fn obey<T>(crowds: &mut [Crowd<T>]) -> bool {
    let viewer = Viewer::current();
    crowds.iter_mut().for_each(|crowd| crowd.meet(viewer.as_ref()));
    let Some(viewer) = viewer else { return false };
    for index in 0..crowds.len() {
        let Some(number) = crowds[index].watch.as_ref().map(|watch| watch.number) else { continue };
        let orders = viewer.lock().crowds.get_mut(&number).map(|entry| std::mem::take(&mut entry.orders));
        for (agent, order) in orders.into_iter().flatten() {
            if let Err(refusal) = crowds[index].carry_out_order(agent, order) {
                viewer.lock().refusals.push(refusal.to_string());
            }
            sharing::pass_on(crowds, index);
        }
    }
    let (mut exchange, mut steps) = (viewer.lock(), false);
    for watch in crowds.iter_mut().filter_map(|crowd| crowd.watch.as_mut()) {
        steps |= std::mem::replace(&mut watch.steps, exchange.steps) != exchange.steps;
    }
    exchange.stepping &= !steps;
    exchange.paused && !steps
}

impl<T> Crowd<T> {
    /// Leaves a viewer that has gone, and joins the one that is there.
    fn meet(&mut self, viewer: Option<&Arc<Viewer>>) {
        if self.watch.as_ref().map(|watch| Arc::as_ptr(&watch.viewer)) == viewer.map(Arc::as_ptr) {
            return;
        }
        self.seal_events();
        let watched = self.watch.take().map(|mut old| std::mem::take(&mut old.agents));
        for (agent, Watched { by_game, .. }) in watched.into_iter().flatten() {
            _ = self.set_traced(agent, by_game);
        }
        self.watch = viewer.map(|viewer| {
            let mut exchange = viewer.lock();
            exchange.crowd_count += 1;
            let (viewer, number, steps) = (viewer.clone(), exchange.crowd_count, exchange.steps);
            Box::new(Watch { viewer, number, steps, surveys: None, agents: BTreeMap::new(), events: Vec::new() })
        });
    }

    fn carry_out_order(&mut self, agent: AgentId, order: Order) -> Result<(), Error> {
        match order {
            Order::Watch(breakpoints) => self.begin_watching(agent, breakpoints),
            Order::Set { key, value } => self.set_by_name(agent, &key, &value),
            Order::Send { message, args } => {
                let args: Vec<_> = args.iter().map(|(name, value)| (&**name, value.clone())).collect();
                self.send_with(agent, &message, &args)
            }
        }
    }

    fn begin_watching(&mut self, agent: AgentId, breakpoints: Vec<Breakpoint>) -> Result<(), Error> {
        let traced = self.traced.contains(&self.slots.find(agent)?);
        self.image.code(true)?;
        self.seal_events();
        let beginning = self.beginning(agent).filter(|_| traced).map(|record| self.event(record));
        let Some(watch) = &mut self.watch else { return Ok(()) };
        let by_game = watch.agents.get(&agent).map(|watched| watched.by_game);
        watch.events.extend(beginning.filter(|_| by_game.is_none()));
        watch.agents.insert(agent, Watched { by_game: by_game.unwrap_or(traced), breakpoints });
        self.set_traced(agent, true)
    }

    /// Turns the game's trace of an agent on or off if the viewer is watching it, and says whether that is so.
    pub(super) fn trace_watched(&mut self, agent: AgentId, on: bool) -> bool {
        self.watch.is_some().then(|| self.seal_events());
        let Some(watched) = self.watch.as_mut().and_then(|watch| watch.agents.get_mut(&agent)) else { return false };
        let begins = !std::mem::replace(&mut watched.by_game, on) && on;
        let beginning = self.beginning(agent).filter(|_| begins).map(|record| self.event(record));
        self.events.extend(beginning);
        true
    }

    /// After a tick, and after a restore, which may use the ids of agents that are gone again.
    #[inline]
    pub(super) fn report_to_viewer(&mut self) {
        self.watch.is_some().then(|| self.report_now());
    }

    #[cold]
    fn report_now(&mut self) {
        self.seal_events();
        let Some(mut watch) = self.watch.take() else { return };
        let events = std::mem::take(&mut watch.events);
        let hits = |event: &&Event| {
            let mut breakpoints = watch.agents.get(&event.agent()).into_iter().flat_map(|agent| &agent.breakpoints);
            breakpoints.any(|breakpoint| breakpoint.is_hit_by(event))
        };
        let hit = events.iter().find(hits).cloned();
        watch.viewer.deliver(watch.number, events, hit);
        watch.agents.retain(|&agent, _| self.contains(agent));
        self.list(&mut watch);
        self.watch = Some(watch);
    }

    fn list(&self, watch: &mut Watch) {
        let exchange = watch.viewer.lock();
        let (is_due, sought) = (watch.surveys.replace(exchange.surveys) != Some(exchange.surveys), exchange.sought);
        drop(exchange);
        let fresh = is_due.then(|| {
            let wanted = self.agents().filter(|&agent| sought.is_none_or(|sought| self.entity(agent) == Ok(sought)));
            let agents: BTreeSet<_> = wanted.take(LISTED).chain(watch.agents.keys().copied()).collect();
            agents.into_iter().filter_map(|agent| Some((agent, self.entity(agent).ok()?))).collect()
        });
        let mut exchange = watch.viewer.lock();
        let old = exchange.crowds.remove(&watch.number).map(|old| (old.listing.agents, old.orders));
        let (listed, orders) = old.unwrap_or_default();
        let (image, agents) = (self.image.clone(), fresh.unwrap_or(listed));
        let listing = Listing { image, count: self.len(), tick: self.ticks, time: self.clock, agents };
        exchange.crowds.insert(watch.number, Entry { listing, orders });
    }
}
