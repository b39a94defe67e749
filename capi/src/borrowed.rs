//! Values on their way from C into memory. Nothing is allocated unless one is refused.

use ramus::{Entity, Value, Vec3};
use ramus_runtime::host::Given;
use ramus_runtime::state::Sink;
use ramus_runtime::value::{Base, Codec, LENGTH, Type};

use crate::status::ramus_status::*;
use crate::status::{Failure, Result, array, constant, text};
use crate::value::{ramus_kind::*, ramus_parts, ramus_value};

/// A value whose pointers are as the header promises.
pub struct Borrowed(ramus_value);

enum Contents<'a> {
    Simple(Value),
    Name(&'a str),
    Variant(&'a str),
    Struct(ramus_parts),
    List(ramus_parts),
}

/// The way to the part of a value that is being looked at.
type Path<'a> = &'a dyn Fn() -> String;

impl Borrowed {
    /// It must not outlive the call that was given the value.
    pub unsafe fn new(value: ramus_value) -> Self {
        Self(value)
    }

    fn contents(&self) -> Result<Contents<'_>> {
        #[rustfmt::skip]
        let kinds = [
            RAMUS_KIND_NONE, RAMUS_KIND_BOOL, RAMUS_KIND_INT, RAMUS_KIND_FLOAT, RAMUS_KIND_DURATION, RAMUS_KIND_VEC3,
            RAMUS_KIND_NAME, RAMUS_KIND_ENTITY, RAMUS_KIND_VARIANT, RAMUS_KIND_STRUCT, RAMUS_KIND_LIST,
        ];
        let payload = self.0.r#as;
        // SAFETY: the kind says which member has a value, and any bits are one of a number.
        unsafe {
            Ok(Contents::Simple(match constant(self.0.kind, &kinds, "a value's kind")? {
                RAMUS_KIND_NONE => Value::None,
                RAMUS_KIND_BOOL => Value::Bool(payload.boolean.as_ptr().cast::<u8>().read() != 0),
                RAMUS_KIND_INT => Value::Int(payload.integer),
                RAMUS_KIND_FLOAT => Value::Float(payload.real),
                RAMUS_KIND_DURATION => Value::Duration(payload.duration),
                RAMUS_KIND_VEC3 => Value::Vec3(Vec3 { x: payload.vec3.x, y: payload.vec3.y, z: payload.vec3.z }),
                RAMUS_KIND_ENTITY => Value::Entity(Entity(payload.entity)),
                RAMUS_KIND_NAME => return text(payload.text, "text").map(Contents::Name),
                RAMUS_KIND_VARIANT => return text(payload.text, "text").map(Contents::Variant),
                RAMUS_KIND_STRUCT => return Ok(Contents::Struct(payload.parts)),
                RAMUS_KIND_LIST => return Ok(Contents::List(payload.parts)),
            }))
        }
    }

    /// Checks the value, and with a sink stores it. The type leads the way, so a value that holds itself is refused.
    fn walk(&self, (ty, offset): (Type, u32), path: Path, codec: &Codec, to: &mut Option<&mut Sink>) -> Result {
        let refuse = |status, problem: String| {
            Err(Failure(status, format!("`{}` has the type `{}`, which {problem}", path(), codec.spell(ty))))
        };
        let cannot_hold = |what: &str| refuse(RAMUS_ERROR_WRONG_TYPE, format!("cannot hold {what}"));
        // SAFETY: the header's promise.
        let parts = |parts: ramus_parts| unsafe { array(parts.values, parts.count, "values") };
        let numbered = |number: u32| if ty.optional { [1, number.into(), 0, 0] } else { [number.into(), 0, 0, 0] };
        let inner = offset + u32::from(ty.optional);
        match (ty.base, self.contents()?) {
            (Base::Struct(id), Contents::Struct(given)) => {
                let fields = &codec.types.structure(id).fields;
                if given.count > fields.len() {
                    return cannot_hold(&format!("{} fields", given.count));
                }
                to.iter_mut().for_each(|to| _ = to.flag(offset, ty, true));
                for (field, &value) in fields.iter().zip(parts(given)?) {
                    let path = || format!("{}.{}", path(), field.name);
                    Self(value).walk((field.ty, inner + field.offset), &path, codec, to)?;
                }
                for field in &fields[given.count..] {
                    let Some(first) = &field.first else {
                        return refuse(RAMUS_ERROR_WRONG_TYPE, format!("needs the field `{}`", field.name));
                    };
                    to.iter_mut().for_each(|to| to.value(inner + field.offset, field.ty, first));
                }
            }
            (Base::List(id), Contents::List(given)) => {
                let list = codec.types.list(id);
                if given.count > list.capacity as usize {
                    return refuse(RAMUS_ERROR_TOO_MANY, format!("cannot hold {} values", given.count));
                }
                if let Some(to) = to {
                    to.flag(offset, ty, true);
                    to.scalar(inner, LENGTH, given.count as u64);
                }
                for (index, &value) in (0..).zip(parts(given)?) {
                    let path = || format!("{}[{index}]", path());
                    Self(value).walk((list.element, inner + list.offset(index)), &path, codec, to)?;
                }
            }
            (Base::Name, Contents::Name(text)) => {
                to.iter_mut().for_each(|to| to.bits(offset, ty, numbered(codec.intern(text))));
            }
            (Base::Enum(id), Contents::Variant(name)) => {
                let Some(number) = codec.variant(id, name) else { return cannot_hold(name) };
                to.iter_mut().for_each(|to| to.bits(offset, ty, numbered(number)));
            }
            (_, Contents::Simple(value)) => match to {
                Some(to) => to.value(offset, ty, &value),
                None if codec.encode(ty, &value).is_some() => {}
                None => return cannot_hold(&value.spelt()),
            },
            (_, Contents::Name(text)) => return cannot_hold(&format!("{text:?}")),
            (_, Contents::Variant(name)) => return cannot_hold(name),
            (_, Contents::Struct(_)) => return cannot_hold("a struct"),
            (_, Contents::List(_)) => return cannot_hold("a list"),
        }
        Ok(())
    }
}

impl Given for Borrowed {
    type Error = Failure;

    fn check(&self, name: &str, ty: Type, codec: &Codec) -> Result {
        self.walk((ty, 0), &|| name.into(), codec, &mut None)
    }

    fn store(&self, to: &mut Sink, offset: u32, ty: Type) {
        _ = self.walk((ty, offset), &String::new, to.codec, &mut Some(to));
    }
}
