//! The Rust types of the language's values.

use std::sync::Arc;
use std::time::Duration;

use crate::place::Width;
use crate::state::{Memory, Read, Sink, Source};
use crate::value::{Base, Bits, Codec, Entity, Type, Vec3, float_bits};

/// A `name`: text that is cheap to clone.
pub type Name = Arc<str>;

/// A Rust type that stands for a type of the language: `bool`, `i32`, `f32`, [`Duration`], [`Vec3`], [`Name`],
/// [`Entity`], an enum or a struct of the bindings, a [`List`](super::List), or an `Option` of one of those.
///
/// A negative duration reaches Rust as zero.
pub trait Data: Sized {
    /// Only its layout counts, so the id of an enum, a struct or a list is 0.
    #[doc(hidden)]
    const TYPE: Type;

    // A game can make neither a source nor a sink, and so cannot come to depend on these two.
    #[doc(hidden)]
    fn load(from: Source<impl Read>) -> Self;

    #[doc(hidden)]
    fn store(&self, to: &mut Sink, offset: u32);

    /// Of a simple type.
    #[doc(hidden)]
    fn from_bits(bits: Bits, codec: &Codec) -> Self {
        let mut bytes = [0; size_of::<Bits>()];
        Sink::new(Memory::new(&mut bytes), codec).bits(0, Self::TYPE, bits);
        Self::load(Source::new(&bytes[..], 0, codec))
    }

    /// Of a simple type.
    #[doc(hidden)]
    fn to_bits(&self, codec: &Codec) -> Bits {
        let mut bytes = [0; size_of::<Bits>()];
        self.store(&mut Sink::new(Memory::new(&mut bytes), codec), 0);
        Source::new(&bytes[..], 0, codec).bits(Self::TYPE)
    }
}

/// A type that is not optional.
pub trait Plain: Data {}

macro_rules! data {
    ($($ty:ty: $base:ident, |$bits:ident, $codec:pat_param| $from:expr, |$value:ident| $to:expr;)*) => {$(
        impl Plain for $ty {}

        impl Data for $ty {
            const TYPE: Type = Base::$base.plain();

            #[inline(always)]
            fn load(from: Source<impl Read>) -> Self {
                let ($bits, $codec) = (from.bits(Self::TYPE), from.codec);
                $from
            }

            #[inline(always)]
            fn store(&self, to: &mut Sink, offset: u32) {
                let ($value, $codec) = (self, to.codec);
                to.bits(offset, Self::TYPE, $to);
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

#[cfg(feature = "bevy")]
data! {
    bevy_glam::Vec3: Vec3, |bits, _| Self::new(float(bits[0]), float(bits[1]), float(bits[2])),
        |value| [float_bits(value.x), float_bits(value.y), float_bits(value.z), 0];
    bevy_ecs::entity::Entity: Entity, |bits, _| Entity(bits[0]).into(), |value| [(*value).to_bits(), 0, 0, 0];
}

#[cfg(feature = "bevy")]
impl From<bevy_ecs::entity::Entity> for Entity {
    #[inline]
    fn from(entity: bevy_ecs::entity::Entity) -> Self {
        Self(entity.to_bits())
    }
}

/// A number that cannot be one of Bevy's entities gives its placeholder.
#[cfg(feature = "bevy")]
impl From<Entity> for bevy_ecs::entity::Entity {
    #[inline]
    fn from(entity: Entity) -> Self {
        Self::try_from_bits(entity.0).unwrap_or(Self::PLACEHOLDER)
    }
}

impl<V: Plain> Data for Option<V> {
    const TYPE: Type = Type { base: V::TYPE.base, optional: true };

    #[inline(always)]
    fn load(from: Source<impl Read>) -> Self {
        (from.scalar(Width::U8) != 0).then(|| V::load(from.at(1)))
    }

    #[inline(always)]
    fn store(&self, to: &mut Sink, offset: u32) {
        to.scalar(offset, Width::U8, self.is_some().into());
        match self {
            Some(value) => value.store(to, offset + 1),
            None if V::TYPE.is_aggregate() => {}
            None => to.bits(offset + 1, V::TYPE, [0; 4]),
        }
    }
}
