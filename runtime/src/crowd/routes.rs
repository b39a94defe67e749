//! How the crowds of a population know each other's keys and messages: by name, if the types agree.

use std::sync::Arc;

use super::Crowd;
use super::squads::Squads;
use crate::error::{Error, ErrorKind};
use crate::host::Peer;
use crate::schema::Schema;
use crate::trace::Loss;
use crate::value::{Type, Types};

/// From one tree to another.
#[derive(Default)]
pub(super) struct Route {
    /// The shared keys that both have, by their index in each.
    pub keys: Vec<(u32, u32)>,
    /// For each message, its index there, if that script has it.
    pub messages: Vec<Option<Result<u32, Loss>>>,
    /// Why their agents cannot be in one squad.
    pub clash: Option<Error>,
}

/// Whether values of the two types have the same bytes and mean the same.
fn agree([a, b]: [(&Types, Type); 2]) -> bool {
    let inner = |(x, y): (Type, Type)| agree([(a.0, x), (b.0, y)]);
    a.0.spell(a.1) == b.0.spell(b.1)
        && a.0.declaration(a.1.base) == b.0.declaration(b.1.base)
        && a.0.inside(a.1.base).into_iter().zip(b.0.inside(b.1.base)).all(inner)
}

impl Route {
    pub fn new(from: &Schema, to: &Schema) -> Self {
        let mut route = Self::default();
        let fits = |a, b| agree([(&from.types, a), (&to.types, b)]);
        for (index, key) in (0..).zip(&from.keys).filter(|(_, key)| key.shared) {
            let Some(there) = to.shared_key(&key.name) else { continue };
            let other = to.keys[there as usize].ty;
            if fits(key.ty, other) {
                route.keys.push((index, there));
                continue;
            }
            let how = match (from.types.spell(key.ty), to.types.spell(other)) {
                (here, there) if here == there => format!("their scripts declare `{here}` differently"),
                (here, there) => format!("it is `{here}` in one and `{there}` in the other"),
            };
            let message = format!("`{}` and `{}` cannot share `{}`: {how}", from.tree, to.tree, key.name);
            route.clash.get_or_insert(Error::new(ErrorKind::Mismatch, message));
        }
        let message = |(name, &payload): (&String, &Option<Type>)| {
            let index = to.messages.iter().position(|other| other == name)?;
            let other = to.payloads[index];
            let same = payload.zip(other).map_or(payload == other, |(a, b)| fits(a, b));
            Some(if same { Ok(index as u32) } else { Err(Loss::Misfit) })
        };
        route.messages = from.messages.iter().zip(&from.payloads).map(message).collect();
        route
    }
}

/// Introduces the crowds of a population to each other. The first `known` are acquainted already.
pub(super) fn connect<T>(crowds: &mut [Crowd<T>], known: usize) {
    let peer = |(index, crowd): (usize, &Crowd<T>)| match index < known {
        true => crowd.peers[index].clone(),
        false => {
            let (keys, messages) = (crowd.link.keys.clone(), crowd.link.messages.clone());
            Arc::new(Peer { image: crowd.image.clone(), codec: crowd.codec.clone(), keys, messages })
        }
    };
    let peers: Arc<[Arc<Peer>]> = crowds.iter().enumerate().map(peer).collect();
    for crowd in crowds {
        crowd.routes.truncate(known);
        let new = peers[crowd.routes.len()..].iter().map(|peer| Route::new(crowd.image.schema(), peer.image.schema()));
        crowd.routes.extend(new);
        crowd.peers = peers.clone();
    }
}

/// Fails if two of these trees have joined one squad, and disagree about a key.
pub(super) fn check_squads(crowds: &[(&Squads, &Schema)]) -> Result<(), Error> {
    for (index, (squads, schema)) in crowds.iter().enumerate() {
        let meets = |other: &Squads| squads.joined.iter().zip(&other.joined).skip(1).any(|(&a, &b)| a && b);
        let mut others = crowds[..index].iter().filter(|(other, _)| meets(other));
        others.try_for_each(|(_, other)| Route::new(other, schema).clash.map_or(Ok(()), Err))?;
    }
    Ok(())
}
