//! What scripts send: how it finds its agents when the ticks are over, and how the game reads the rest (rule 10.6).

use std::collections::BTreeSet;
use std::fmt;

use super::Crowd;
use super::squads::OWN;
use crate::abi::header;
use crate::host::{Message, Parcel, TypedMessage, find_typed};
use crate::ids::AgentId;
use crate::schema::Schema;
use crate::state::{Memory, Read, Sink, Source};
use crate::trace::{Letter, Loss, Party, Report};
use crate::value::{Entity, Type, Value};

#[derive(Default)]
pub(super) struct PostOffice {
    pub lost: u64,
    /// Each agent's entity and slot, from when a script first sends to an entity.
    pub addresses: Option<BTreeSet<(u64, usize)>>,
    /// The receivers of one message. It is kept for its capacity.
    receivers: Vec<usize>,
    /// For the game: sender, receiver and message. The first `shown` are those of the last tick.
    for_game: Vec<(Entity, Entity, Parcel)>,
    arguments: Vec<u8>,
    shown: usize,
}

impl PostOffice {
    /// At the end of a tick, what has come since the one before takes the place of the older.
    pub fn turn_over(&mut self) {
        self.for_game.drain(..self.shown);
        let unused = self.for_game.first().map_or(self.arguments.len(), |(.., parcel)| parcel.start);
        self.arguments.drain(..unused);
        self.for_game.iter_mut().for_each(|(.., parcel)| parcel.start -= unused);
        self.shown = self.for_game.len();
    }
}

/// A script's message on its way.
#[derive(Clone, Copy)]
pub(super) struct Sending<'a> {
    /// The position of the sender's crowd.
    pub from: usize,
    pub sender: AgentId,
    pub entity: Entity,
    pub squad: u32,
    pub to: Party,
    pub message: u32,
    pub args: Option<(Type, Source<'a, &'a [u8]>)>,
}

pub(super) fn deliver<T>(crowds: &mut [Crowd<T>], sending: Sending) {
    let Sending { from, sender, entity, squad, to, message, args } = sending;
    let mut is_for_agent = false;
    for index in (0..crowds.len()).filter(|&index| index == from || (to, squad) != (Party::Squad, OWN)) {
        let known =
            if index == from { Some(Ok(message)) } else { crowds[from].routes[index].messages[message as usize] };
        let mut receivers = std::mem::take(&mut crowds[index].post.receivers);
        crowds[index].find_receivers(sending, index == from, &mut receivers);
        is_for_agent |= !receivers.is_empty();
        for slot in receivers.drain(..) {
            let Some(Err(loss)) = known.map(|known| crowds[index].receive(slot, known?, sending)) else { continue };
            let receiver = Entity(crowds[index].slots.state(slot).read(header::ENTITY));
            crowds[from].post.lost += 1;
            if crowds[from].contains(sender) {
                let letter = || Letter { message, args: args.map(|(ty, args)| args.value(ty)) };
                crowds[from].report(sender, |_| Report::Lost(letter(), receiver, loss));
            }
        }
        crowds[index].post.receivers = receivers;
    }
    if let (Party::Entity(to), false) = (to, is_for_agent) {
        let Crowd { post, codec, .. } = &mut crowds[from];
        let start = post.arguments.len();
        if let Some((ty, args)) = args {
            post.arguments.resize(start + ty.size() as usize, 0);
            Sink::new(Memory::new(&mut post.arguments[start..]), codec).copy(0, ty, args);
        }
        post.for_game.push((entity, to, Parcel { message, start }));
    }
}

impl<T> Crowd<T> {
    fn find_receivers(&mut self, Sending { sender, squad, to, .. }: Sending, is_home: bool, found: &mut Vec<usize>) {
        let slots = &self.slots;
        match to {
            Party::Itself | Party::Game => found.extend(slots.find(sender).ok().filter(|_| is_home)),
            Party::Squad => {
                let members = self.squads.roster.members(squad, 0..slots.wakes.len());
                found.extend(members.filter(|&slot| slots.id(slot) != sender && slots.find(slots.id(slot)).is_ok()));
            }
            Party::Entity(Entity(entity)) => {
                let address = |agent: AgentId| (slots.state(agent.slot()).read(header::ENTITY), agent.slot());
                let addresses = self.post.addresses.get_or_insert_with(|| slots.ids().map(address).collect());
                found.extend(addresses.range((entity, 0)..=(entity, usize::MAX)).map(|&(_, slot)| slot));
            }
        }
    }

    fn receive(&mut self, slot: usize, message: u32, Sending { entity, to, args, .. }: Sending) -> Result<(), Loss> {
        if self.inbox.is_full(slot) {
            return Err(Loss::Full);
        }
        let from = if to == Party::Itself { to } else { Party::Entity(entity) };
        // A faulted agent takes nothing.
        _ = self.enqueue(self.slots.id(slot), message, from, |sink, _| {
            args.into_iter().for_each(|(ty, args)| sink.copy(0, ty, args))
        });
        Ok(())
    }

    /// How many messages of its scripts have not reached an agent, as when 256 were already waiting for that one.
    pub fn lost_messages(&self) -> u64 {
        self.post.lost
    }

    /// What scripts sent in the last tick to entities that are no agents, in order. It is gone after the next tick.
    pub fn mail(&self) -> impl Iterator<Item = Mail<'_>> {
        self.post.for_game[..self.post.shown].iter().map(|&(from, to, Parcel { message, start })| Mail {
            from,
            to,
            message,
            schema: self.schema(),
            bindings: &self.link.messages,
            args: Source::new(&self.post.arguments[start..], 0, &self.codec),
        })
    }
}

/// A script's message to an entity that is no agent. It displays as `Hit(damage: 3)`.
#[derive(Clone, Copy)]
pub struct Mail<'a> {
    from: Entity,
    to: Entity,
    message: u32,
    schema: &'a Schema,
    bindings: &'a [Option<u32>],
    args: Source<'a, &'a [u8]>,
}

impl<'a> Mail<'a> {
    /// The sender's `self`.
    pub fn from(self) -> Entity {
        self.from
    }

    /// The entity that it was sent to.
    pub fn to(self) -> Entity {
        self.to
    }

    /// The message's name.
    pub fn name(self) -> &'a str {
        &self.schema.messages[self.message as usize]
    }

    /// Whether it is this message without parameters.
    pub fn is(self, message: Message) -> bool {
        message.find(self.bindings, self.schema) == Some(self.message)
    }

    /// Its arguments, if it is an `M`.
    pub fn get<M: TypedMessage>(self) -> Option<M> {
        (find_typed::<M>(self.bindings, self.schema) == Some(self.message)).then(|| M::load(self.args))
    }

    /// The names and values of its arguments, in order.
    pub fn args(self) -> impl Iterator<Item = (&'a str, Value)> {
        self.sources().map(|(name, ty, source)| (name, source.value(ty)))
    }

    /// As [`args`](Self::args), where they lie.
    #[doc(hidden)]
    pub fn sources(self) -> impl Iterator<Item = (&'a str, Type, Source<'a, &'a [u8]>)> {
        let fields =
            self.schema.payloads[self.message as usize].into_iter().flat_map(move |ty| self.args.parts(ty.base).1);
        fields.map(move |(name, (ty, offset))| (name, ty, self.args.at(offset)))
    }
}

impl fmt::Display for Mail<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let args = self.schema.payloads[self.message as usize].map(|ty| self.args.value(ty));
        f.write_str(&Letter { message: self.message, args }.text(self.schema))
    }
}

impl fmt::Debug for Mail<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{self} from {:?} to {:?}", self.from, self.to)
    }
}
