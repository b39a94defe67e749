//! Doing what hooks and scripts have asked for, once the ticks are over. A lone crowd is a population of one here.

use std::any::Any;

use super::mail::{Sending, deliver};
use super::{Crowd, sharing};
use crate::error::Error;
use crate::host::{Bindings, Command, Parcel};
use crate::ids::AgentId;
use crate::state::Source;
use crate::trace::Party;

/// Obeys, then resumes a panic if one was caught.
pub(super) fn settle<T: Bindings<H>, H: ?Sized>(crowds: &mut [Crowd<T>], host: &mut H) {
    if let Some(panic) = obey(crowds, host) {
        std::panic::resume_unwind(panic);
    }
}

/// As [`settle`], at the end of a tick.
pub(super) fn end_tick<T: Bindings<H>, H: ?Sized>(crowds: &mut [Crowd<T>], host: &mut H) {
    let panic = obey(crowds, host);
    crowds.iter_mut().for_each(|crowd| crowd.post.turn_over());
    crowds.iter_mut().for_each(Crowd::report_to_viewer);
    if let Some(panic) = panic {
        std::panic::resume_unwind(panic);
    }
}

/// Gives the first panic that was caught.
pub(super) fn obey<T: Bindings<H>, H: ?Sized>(crowds: &mut [Crowd<T>], host: &mut H) -> Option<Box<dyn Any + Send>> {
    // Removing an agent runs hooks, which may ask for more.
    while crowds.iter_mut().map(Crowd::collect_orders).sum::<usize>() > 0 {
        // What scripts have sent arrives before what the game has.
        (0..crowds.len()).for_each(|from| post_mail(crowds, from));
        for from in 0..crowds.len() {
            let mut orders = std::mem::take(&mut crowds[from].orders);
            for &(_, command) in &orders.commands {
                let Some(agent) = receiver(command) else { continue };
                let home = if crowds[from].peers.is_empty() { from } else { agent.crowd() };
                if let Some(crowd) = crowds.get_mut(home) {
                    _ = crowd.carry_out(host, command, &orders.values);
                    sharing::pass_on(crowds, home);
                }
            }
            orders.clear();
            crowds[from].orders = orders;
        }
    }
    let first = |crowd: &mut Crowd<T>| {
        crowd.workers.iter_mut().filter_map(|worker| worker.outbox.panic.take()).min_by_key(|&(slot, _)| slot)
    };
    crowds.iter_mut().filter_map(first).reduce(|first, _| first)?.1.into_inner().ok()
}

fn receiver(command: Command) -> Option<AgentId> {
    match command {
        Command::Set(agent, ..)
        | Command::Send(agent, _)
        | Command::Stop(agent)
        | Command::Restart(agent, _)
        | Command::Remove(agent) => Some(agent),
        Command::Finish(task, _) => Some(task.agent),
        Command::Mail { .. } => None,
    }
}

fn post_mail<T>(crowds: &mut [Crowd<T>], from: usize) {
    let (orders, image, codec) =
        (std::mem::take(&mut crowds[from].orders), crowds[from].image.clone(), crowds[from].codec.clone());
    for &(_, command) in &orders.commands {
        if let Command::Mail { sender, entity, squad, to, parcel: Parcel { message, start } } = command {
            let args = image.schema().payloads[message as usize]
                .map(|ty| (ty, Source::new(&orders.values[start..], 0, &codec)));
            deliver(crowds, Sending { from, sender, entity, squad, to, message, args });
        }
    }
    crowds[from].orders = orders;
}

impl<T> Crowd<T> {
    /// Takes the workers' orders as one thread would have left them, and counts them.
    fn collect_orders(&mut self) -> usize {
        let busy = self.workers.iter().filter(|worker| !worker.outbox.orders.commands.is_empty()).count();
        self.workers.iter_mut().for_each(|worker| self.orders.append(&mut worker.outbox.orders));
        if busy > 1 {
            self.orders.commands.sort_unstable_by_key(|&(order, _)| order);
        }
        self.orders.commands.len()
    }

    fn carry_out<H: ?Sized>(&mut self, host: &mut H, command: Command, values: &[u8]) -> Result<(), Error>
    where
        T: Bindings<H>,
    {
        match command {
            Command::Set(agent, key, start) => {
                let ty = self.type_of(key);
                self.write(agent, key, ty, |sink, at| sink.copy(at, ty, Source::new(&values[start..], 0, sink.codec)))
            }
            Command::Send(agent, Parcel { message, start }) => self.enqueue(agent, message, Party::Game, |sink, ty| {
                sink.copy(0, ty, Source::new(&values[start..], 0, sink.codec))
            }),
            Command::Mail { .. } => Ok(()),
            Command::Finish(task, outcome) => self.finish(task, outcome),
            Command::Stop(agent) => self.stop(agent),
            Command::Restart(agent, reset) => self.restart(agent, reset),
            Command::Remove(agent) => self.remove_now(host, agent),
        }
    }
}
