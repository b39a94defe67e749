//! An agent's block to named cells.

use super::format::{Cell, Cells, SavedAgent, Shape};
use super::{Verbatim, cells};
use crate::abi::flag::{FAULTED, PAUSED};
use crate::abi::header;
use crate::place::Width;
use crate::schema::{Field, FieldKind, PartId, Role, Schema};
use crate::state::{Blocks, Memory, Read, Source, learn_shared};
use crate::value::Codec;

impl Shape {
    pub fn of(schema: &Schema) -> Self {
        let keys = schema.keys.iter().map(|key| {
            let kind = match key.role {
                Role::Key if key.shared => "shared ",
                Role::Key => "",
                Role::Parameter { .. } => "parameter ",
                Role::Variable => "var ",
            };
            format!("{kind}{}: {}", key.name, schema.types.spell(key.ty))
        });
        let fields = schema.fields.iter().map(|field| match field.part {
            Some(PartId(part)) => format!("#{part} {}", field.name),
            None => field.name.clone(),
        });
        Self {
            tree: schema.tree.clone(),
            fingerprint: schema.fingerprint,
            keys: keys.collect(),
            fields: fields.collect(),
        }
    }
}

/// Says, of each of a schema's fields in turn, whether an agent has it now. The fields of a lane come before those
/// of its leaves, so this also works on a block that is being filled.
#[derive(Default)]
pub(super) struct Scopes(Vec<bool>);

impl Scopes {
    pub fn has(&mut self, schema: &Schema, state: impl Read, field: &Field) -> bool {
        self.0.resize(schema.lanes.len(), false);
        let has = field.scope.is_none_or(|(index, leaf)| {
            let lane = &schema.lanes[index as usize];
            (index == 0 || self.0[index as usize]) && state.load(lane.leaf, lane.width()) == u64::from(leaf)
        });
        if let Some((lane, leaf)) = field.scope {
            let inner = schema.lanes[lane as usize].nodes[leaf as usize - 1].lanes.clone();
            inner.for_each(|inner| self.0[inner as usize] = has);
        }
        has
    }
}

pub(crate) struct Saver<'a> {
    pub schema: &'a Schema,
    pub codec: &'a Codec,
    pub shared: &'a [u8],
}

impl Saver<'_> {
    pub fn shared_keys(&self) -> Cells {
        self.keys(self.shared, true, &Verbatim::default())
    }

    fn keys(&self, bytes: &[u8], shared: bool, but: &Verbatim) -> Cells {
        let mut saved = Cells::new();
        for (index, key) in (0..).zip(&self.schema.keys).filter(|&(index, key)| key.shared == shared && !but.has(index))
        {
            cells::push(&mut saved, index, &Source::new(bytes, key.offset, self.codec).value(key.ty));
        }
        saved
    }

    /// Without `whole`, it saves only what outlives a change of the tree.
    pub fn agent(&self, state: &[u8], age: i64, whole: bool, but: &Verbatim) -> SavedAgent {
        let aware = whole.then(|| self.aware_of_shared(state));
        let (state, mut scopes) = (aware.as_deref().unwrap_or(state), Scopes::default());
        let (all, mut fields) = ((0..).zip(if whole { &self.schema.fields[..] } else { &[] }), Cells::new());
        all.filter(|(_, field)| scopes.has(self.schema, state, field))
            .for_each(|field| self.field(state, field, &mut fields));
        SavedAgent {
            entity: state.read(header::ENTITY),
            age,
            runs: state.read(self.schema.lanes[0].run()) as u32,
            busy: state.read(header::BUSY) as u8,
            life: state.read(header::LIFE) as u8,
            paused: state.has(header::FLAGS, PAUSED),
            faulted: state.has(header::FLAGS, FAULTED),
            generator: self.schema.generator.map(|offset| state.load(offset, Width::I64)),
            keys: self.keys(state, false, but),
            fields,
            messages: Vec::new(),
        }
    }

    /// The block after what the agent's next tick would do first, so that no epoch need be saved.
    fn aware_of_shared(&self, state: &[u8]) -> Vec<u8> {
        let mut aware = state.to_vec();
        if let Some(seen) = self.schema.seen_epoch {
            let mut shared = self.shared.to_vec();
            let blocks = Blocks::new(Memory::new(&mut aware), Memory::new(&mut shared));
            learn_shared(&blocks, &self.schema.keys, seen);
        }
        aware
    }

    fn field(&self, state: &[u8], (index, field): (u32, &Field), saved: &mut Cells) {
        let cell = match field.kind {
            FieldKind::Value(ty) => {
                return cells::push(saved, index, &Source::new(state, field.offset, self.codec).value(ty));
            }
            FieldKind::Number(width) => Cell::Number(state.load(field.offset, width) as i64),
            FieldKind::Bit(mask) => Cell::Number((state.load(field.offset, Width::U8) as u8 & mask != 0).into()),
            FieldKind::Key(ty) => {
                // A task that was skipped never filled its frame, and any key will do for it.
                let stored = state.load(field.offset, crate::abi::OUT_KEY) as usize;
                let fits = |&index: &usize| self.schema.keys.get(index).is_some_and(|key| key.ty == ty);
                let key = std::iter::once(stored).chain(0..self.schema.keys.len()).find(fits);
                key.map_or(Cell::Number(0), |key| Cell::Key(key as u32))
            }
        };
        saved.extend((cell != Cell::Number(0)).then_some((index, cell)));
    }
}
