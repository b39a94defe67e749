//! Values whose types are checked as the game runs.

use crate::error::Error;
use crate::state::Sink;
use crate::value::{Codec, Type, Value};

/// A [`Value`], or what another language has in its place. It goes into memory as it is, with no allocation.
pub trait Given {
    type Error: From<Error>;

    /// Fails unless it is of the type of the key or parameter `name`.
    fn check(&self, name: &str, ty: Type, codec: &Codec) -> Result<(), Self::Error>;

    /// Only after a check.
    fn store(&self, to: &mut Sink, offset: u32, ty: Type);
}

impl Given for Value {
    type Error = Error;

    fn check(&self, name: &str, ty: Type, codec: &Codec) -> Result<(), Error> {
        codec.accept(name, ty, self)
    }

    fn store(&self, to: &mut Sink, offset: u32, ty: Type) {
        to.value(offset, ty, self);
    }
}
