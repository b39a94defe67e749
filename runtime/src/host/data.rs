//! The Rust types of the language's values, and typed names for keys and messages.

use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;

use super::Context;
use super::table::Writer;
use crate::value::{Base, Bits, Codec, Entity, Type, Vec3, float_bits};

/// A `name`: text that is cheap to clone.
pub type Name = Arc<str>;

/// A Rust type that stands for a type of the language: `bool`, `i32`, `f32`, [`Duration`], [`Vec3`], [`Name`],
/// [`Entity`], an enum of the bindings, or an `Option` of one of those.
///
/// A negative duration reaches Rust as zero.
pub trait Data: Sized {
    /// Only its layout counts, so every enum says `Enum(0)`.
    #[doc(hidden)]
    const TYPE: Type;

    #[doc(hidden)]
    fn from_bits(bits: Bits, codec: &Codec) -> Self;

    #[doc(hidden)]
    fn to_bits(&self, codec: &Codec) -> Bits;
}

/// A type that is not optional.
pub trait Plain: Data {}

macro_rules! data {
    ($($ty:ty: $base:ident, |$bits:ident, $codec:pat_param| $from:expr, |$value:ident| $to:expr;)*) => {$(
        impl Plain for $ty {}

        impl Data for $ty {
            const TYPE: Type = Base::$base.plain();

            #[inline]
            fn from_bits($bits: Bits, $codec: &Codec) -> Self {
                $from
            }

            #[inline]
            fn to_bits(&self, $codec: &Codec) -> Bits {
                let $value = self;
                $to
            }
        }
    )*};
}

#[inline]
fn float(bits: u64) -> f32 {
    f32::from_bits(float_bits(f32::from_bits(bits as u32)) as u32)
}

data! {
    bool: Bool, |bits, _| bits[0] != 0, |value| [u64::from(*value), 0, 0, 0];
    i32: Int, |bits, _| bits[0] as i32, |value| [*value as u64, 0, 0, 0];
    f32: Float, |bits, _| float(bits[0]), |value| [float_bits(*value), 0, 0, 0];
    Duration: Duration, |bits, _| Duration::from_nanos((bits[0] as i64).max(0) as u64),
        |value| [value.as_nanos().min(i64::MAX as u128) as u64, 0, 0, 0];
    Vec3: Vec3, |bits, _| Vec3 { x: float(bits[0]), y: float(bits[1]), z: float(bits[2]) },
        |value| [float_bits(value.x), float_bits(value.y), float_bits(value.z), 0];
    Name: Name, |bits, codec| codec.name(bits[0]), |value| [codec.intern(value).into(), 0, 0, 0];
    Entity: Entity, |bits, _| Entity(bits[0]), |value| [value.0, 0, 0, 0];
}

impl<V: Plain> Data for Option<V> {
    const TYPE: Type = Type { base: V::TYPE.base, optional: true };

    #[inline]
    fn from_bits([set, a, b, c]: Bits, codec: &Codec) -> Self {
        (set != 0).then(|| V::from_bits([a, b, c, 0], codec))
    }

    #[inline]
    fn to_bits(&self, codec: &Codec) -> Bits {
        self.as_ref().map(|value| value.to_bits(codec)).map_or([0; 4], |[a, b, c, _]| [1, a, b, c])
    }
}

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

/// A message of the script. The bindings have a constant for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Message(u32);

impl Message {
    #[doc(hidden)]
    pub const fn new(index: u32) -> Self {
        Self(index)
    }

    pub(crate) fn find(self, messages: &[Option<u32>]) -> Option<u32> {
        *messages.get(self.0 as usize)?
    }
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
        V::from_bits(self.cx.read_key(self.key, V::TYPE), self.cx.crowd.codec)
    }

    /// Writes the key at once.
    #[inline(always)]
    pub fn set(&self, value: V) {
        self.writer.write(self.cx, self.key, V::TYPE, value.to_bits(self.cx.crowd.codec));
    }
}
