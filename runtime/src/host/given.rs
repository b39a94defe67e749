//! Values whose types are checked as the game runs.

use crate::error::{Error, ErrorKind};
use crate::link::message_declaration;
use crate::schema::Schema;
use crate::state::Sink;
use crate::value::{Codec, StructValue, Type, Value};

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

/// A message's arguments by name. They become a struct only if it has parameters.
pub(crate) struct Named<'a>(pub &'a [(&'a str, Value)]);

impl Named<'_> {
    fn value(&self, ty: Type, codec: &Codec) -> Value {
        Value::Struct(StructValue::new(&*codec.spell(ty), self.0.iter().cloned()))
    }
}

impl Given for Named<'_> {
    type Error = Error;

    fn check(&self, name: &str, ty: Type, codec: &Codec) -> Result<(), Error> {
        self.value(ty, codec).check(name, ty, codec)
    }

    fn store(&self, to: &mut Sink, offset: u32, ty: Type) {
        self.value(ty, to.codec).store(to, offset, ty);
    }
}

impl Schema {
    /// A message's index, if `args`, a struct of `count` arguments, fits its parameters. One that has some needs
    /// at least one argument, or a game that does not know of them would send zeros.
    pub(crate) fn accept_message<G: Given>(
        &self,
        codec: &Codec,
        name: &str,
        args: &G,
        count: usize,
    ) -> Result<u32, G::Error> {
        let index = self.find_message(name)?;
        let problem = match (self.payloads[index as usize], count) {
            (None, 0) => return Ok(index),
            (Some(ty), 1..) => return args.check(name, ty, codec).map(|()| index),
            (None, _) => format!("the message `{name}` has no parameters"),
            (payload, _) => format!("`{}` was sent without arguments", message_declaration(name, payload, &self.types)),
        };
        Err(Error::new(ErrorKind::WrongType, problem).into())
    }
}
