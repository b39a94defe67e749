//! Typed names for keys and messages, and `out` parameters.

use std::marker::PhantomData;

use super::table::Writer;
use super::{Context, Data};
use crate::schema::Schema;

/// A key that holds a `V` and is declared in `Board`. The bindings have a constant for each.
pub struct Key<V, Board> {
    index: u32,
    types: PhantomData<fn() -> (V, Board)>,
}

impl<V, Board> Key<V, Board> {
    #[doc(hidden)]
    pub const fn new(index: u32) -> Self {
        Self { index, types: PhantomData }
    }

    #[inline]
    pub(crate) fn find(self, keys: &[Option<u32>]) -> Option<u32> {
        *keys.get(self.index as usize)?
    }
}

impl<V, Board> Clone for Key<V, Board> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<V, Board> Copy for Key<V, Board> {}

/// A message of the script that has no parameters. The bindings have a constant for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Message(u32);

impl Message {
    #[doc(hidden)]
    pub const fn new(index: u32) -> Self {
        Self(index)
    }

    /// `None` for one of another script's bindings.
    pub(crate) fn find(self, messages: &[Option<u32>], schema: &Schema) -> Option<u32> {
        messages.get(self.0 as usize)?.filter(|&index| schema.payloads[index as usize].is_none())
    }
}

/// A message with its arguments. The bindings have a struct for each message that has parameters.
pub trait TypedMessage: Data {
    /// Its number in the bindings.
    #[doc(hidden)]
    const NUMBER: u32;

    #[doc(hidden)]
    const NAME: &'static str;
}

/// `None` for one of another script's bindings.
pub(crate) fn find_typed<M: TypedMessage>(messages: &[Option<u32>], schema: &Schema) -> Option<u32> {
    let fits = |index: usize| {
        schema.messages[index] == M::NAME && schema.payloads[index].is_some_and(|ty| ty.size() == M::TYPE.size())
    };
    messages.get(M::NUMBER as usize)?.filter(|&index| fits(index as usize))
}

/// An `out` parameter: the key that the script named for it.
pub struct Out<'a, V> {
    cx: &'a Context<'a>,
    writer: Writer,
    key: u32,
    value: PhantomData<fn(V) -> V>,
}

impl<'a, V: Data> Out<'a, V> {
    #[inline]
    pub(super) fn new(cx: &'a Context<'a>, writer: Writer, key: u32) -> Self {
        Self { cx, writer, key, value: PhantomData }
    }

    /// The key's value.
    #[inline]
    pub fn get(&self) -> V {
        V::load(self.cx.key(self.key))
    }

    /// Writes the key at once.
    #[inline(always)]
    pub fn set(&self, value: V) {
        let (cx, shortcut) = (self.cx, self.cx.crowd.shortcuts.get(self.key as usize));
        if shortcut
            .filter(|_| !cx.is_traced())
            .and_then(|short| short.write(cx.state(), cx.crowd.codec, V::TYPE, |sink, at| value.store(sink, at)))
            .is_none()
        {
            Self::set_the_long_way(cx, self.writer, self.key, value);
        }
    }

    #[inline(never)]
    fn set_the_long_way(cx: &Context, writer: Writer, key: u32, value: V) {
        writer.write(cx, key, V::TYPE, |sink, offset| value.store(sink, offset));
    }
}
