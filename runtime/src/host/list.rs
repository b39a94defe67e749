//! A list of the language, as Rust holds it.

use std::ops::{Deref, DerefMut};

use arrayvec::ArrayVec;

use super::{Data, Plain};
use crate::error::{Error, ErrorKind};
use crate::state::{Read, Sink, Source};
use crate::value::{Aggregate, Base, LENGTH, Type};

/// A `list<T, N>`: up to `N` values, with no allocation. It dereferences to a slice.
///
/// Make one from an array that fits, with `try_from` from a slice, or with [`try_from_iter`](Self::try_from_iter).
/// Too many values give [`ErrorKind::TooMany`].
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct List<T, const N: usize>(ArrayVec<T, N>);

impl<T, const N: usize> List<T, N> {
    /// How many values it can hold.
    pub const CAPACITY: usize = N;

    /// An empty list.
    pub const fn new() -> Self {
        Self(ArrayVec::new_const())
    }

    /// A list of all the values. To keep only as many as fit, `take(N)` of them.
    pub fn try_from_iter(values: impl IntoIterator<Item = T>) -> Result<Self, Error> {
        let mut list = Self::new();
        values.into_iter().try_for_each(|value| list.push(value)).map(|()| list)
    }

    /// Adds a value at the end, unless the list is full.
    pub fn push(&mut self, value: T) -> Result<(), Error> {
        self.0
            .try_push(value)
            .map_err(|_| Error::new(ErrorKind::TooMany, "there are more values than the list can hold"))
    }

    /// Takes out the value at an index, if there is one, and moves the later ones up.
    pub fn remove_at(&mut self, index: usize) -> Option<T> {
        self.0.pop_at(index)
    }

    /// Keeps only the values that pass a test.
    pub fn retain(&mut self, mut keep: impl FnMut(&T) -> bool) {
        self.0.retain(|value| keep(value));
    }

    /// Empties the list.
    pub fn clear(&mut self) {
        self.0.clear();
    }
}

impl<T, const N: usize> Default for List<T, N> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: std::fmt::Debug, const N: usize> std::fmt::Debug for List<T, N> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

impl<T, const N: usize> Deref for List<T, N> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T, const N: usize> DerefMut for List<T, N> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}

/// An array that is too long does not compile.
impl<T, const N: usize, const M: usize> From<[T; M]> for List<T, N> {
    fn from(values: [T; M]) -> Self {
        const { assert!(M <= N, "the array has more values than the list can hold") };
        Self(values.into_iter().collect())
    }
}

impl<T: Clone, const N: usize> TryFrom<&[T]> for List<T, N> {
    type Error = Error;

    fn try_from(values: &[T]) -> Result<Self, Error> {
        Self::try_from_iter(values.iter().cloned())
    }
}

impl<'a, T, const N: usize> IntoIterator for &'a List<T, N> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<T, const N: usize> IntoIterator for List<T, N> {
    type Item = T;
    type IntoIter = IntoIter<T, N>;

    fn into_iter(self) -> IntoIter<T, N> {
        IntoIter(self.0.into_iter())
    }
}

/// The values of a [`List`].
pub struct IntoIter<T, const N: usize>(arrayvec::IntoIter<T, N>);

impl<T, const N: usize> Iterator for IntoIter<T, N> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        self.0.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

const fn offset<T: Data>(index: usize) -> u32 {
    LENGTH.size() + index as u32 * T::TYPE.size()
}

impl<T: Data, const N: usize> Plain for List<T, N> {}

impl<T: Data, const N: usize> Data for List<T, N> {
    const TYPE: Type = Base::List(Aggregate { id: 0, size: offset::<T>(N) }).plain();

    #[inline]
    fn load(from: Source<impl Read>) -> Self {
        Self((0..from.length(N as u32) as usize).map(|index| T::load(from.at(offset::<T>(index)))).collect())
    }

    #[inline]
    fn store(&self, to: &mut Sink, start: u32) {
        to.scalar(start, LENGTH, self.len() as u64);
        self.iter().enumerate().for_each(|(index, value)| value.store(to, start + offset::<T>(index)));
    }
}
