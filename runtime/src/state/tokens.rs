//! The tokens of `@claim`, as the crowd moves them for an agent that runs no code (rule 10.7).

use super::{BY_THE_GAME, Blocks, Memory, Read};
use crate::place::Width;
use crate::schema::Schema;
use crate::value::Codec;

/// Adds to the count of free tokens in a squad's key.
pub(crate) fn add(tree: (&Schema, &Codec), shared: Memory, key: u32, count: i32) {
    let key = &tree.0.keys[key as usize];
    let free = (shared.load(key.offset, Width::I32) as i32).wrapping_add(count);
    Blocks::new(Memory(&[]), shared)
        .write(tree, (key, key.ty), BY_THE_GAME, |sink, offset| sink.scalar(offset, Width::I32, free as u64));
}

/// Adds the tokens that an agent holds to a squad's keys, or with a `sign` of -1 takes them from there.
pub(crate) fn transfer(tree: (&Schema, &Codec), state: Memory, shared: Memory, sign: i32) {
    tree.0.tokens.iter().for_each(|&(key, held)| add(tree, shared, key, sign * state.read(held) as i32));
}

/// Takes them from the agent for good.
pub(crate) fn give_back(tree: (&Schema, &Codec), state: Memory, shared: Memory) {
    transfer(tree, state, shared, 1);
    tree.0.tokens.iter().for_each(|&(_, held)| state.set(held, 0));
}
