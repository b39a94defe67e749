//! The keys that a reload need not turn into cells, since their bytes mean the same to both programs.

use std::ops::Range;

use super::format::Shape;
use super::load::match_keys;
use crate::schema::Schema;
use crate::value::{Base, Types};

#[derive(Default)]
pub(crate) struct Verbatim {
    /// By the old schema's keys.
    keys: Vec<bool>,
    /// Bytes of an old block, and where they start in a new one.
    moves: Vec<(Range<usize>, usize)>,
}

impl Verbatim {
    pub fn between(old: &Schema, new: &Schema) -> Self {
        let (mut verbatim, same_types) = (Self::default(), (old.types == new.types).then_some(&old.types));
        for (key, successor) in old.keys.iter().zip(match_keys(&Shape::of(old), &Shape::of(new))) {
            let successor = successor.map(|index| &new.keys[index as usize]);
            let successor =
                successor.filter(|to| !key.shared && to.ty == key.ty && is_portable(key.ty.base, same_types));
            verbatim.keys.push(successor.is_some());
            let Some(to) = successor.map(|to| to.offset as usize) else { continue };
            let bytes = key.offset as usize..(key.offset + key.ty.size()) as usize;
            match verbatim.moves.last_mut() {
                Some((last, start)) if (last.end, *start + last.len()) == (bytes.start, to) => last.end = bytes.end,
                _ => verbatim.moves.push((bytes, to)),
            }
        }
        verbatim
    }

    pub fn has(&self, key: u32) -> bool {
        self.keys.get(key as usize) == Some(&true)
    }

    /// From an agent's old block to its new one.
    pub fn copy(&self, old: &[u8], new: &mut [u8]) {
        self.moves.iter().for_each(|(bytes, to)| new[*to..][..bytes.len()].copy_from_slice(&old[bytes.clone()]));
    }
}

/// `types` are there if both programs have the same. Names are numbered by each crowd.
fn is_portable(base: Base, types: Option<&Types>) -> bool {
    match (base, types) {
        (Base::Bool | Base::Int | Base::Float | Base::Duration | Base::Vec3 | Base::Entity, _) => true,
        (Base::Name, _) | (_, None) => false,
        (Base::Enum(_), Some(_)) => true,
        (Base::Struct(id), Some(all)) => all.structure(id).fields.iter().all(|field| is_portable(field.ty.base, types)),
        (Base::List(id), Some(all)) => is_portable(all.list(id).element.base, types),
    }
}
