//! What a change of a key sets off: it marks the observers that read the key. A shared key is also stamped, so that
//! every other agent marks its own observers when it next runs (rules 8).
//!
//! The rule is written once, against a [`Machine`]. The compiler's machine emits it as IR; the one here does it.

use super::{Memory, Read, Sink};
use crate::abi::{busy, header, shared};
use crate::place::{Place, Space, Width};
use crate::schema::{Key, Schema, Watch};
use crate::value::{Codec, Type};

/// Reads and writes an agent's block and the shared one.
pub trait Machine {
    type Word: Copy;

    fn get(&self, place: Place) -> Self::Word;
    fn put(&self, place: Place, word: Self::Word);
    fn set_bits(&self, place: Place, mask: u64);
    fn successor(&self, word: Self::Word) -> Self::Word;
    fn if_less(&self, a: Self::Word, b: Self::Word, then: impl FnOnce());
}

#[inline(always)]
fn mark(machine: &impl Machine, marks: &[(Place, u64)]) {
    if !marks.is_empty() {
        for &(word, mask) in marks {
            machine.set_bits(word, mask);
        }
        machine.set_bits(header::BUSY, busy::STIRRED as u64);
    }
}

impl Watch {
    /// Records the change of a shared key's field, with the epoch that the key is about to get.
    fn publish(&self, machine: &impl Machine) {
        self.written
            .into_iter()
            .for_each(|written| machine.put(written, machine.successor(machine.get(shared::EPOCH))));
    }

    /// All that follows when an agent has changed these bytes. The key itself is announced after it.
    pub fn announce(&self, machine: &impl Machine) {
        self.publish(machine);
        mark(machine, &self.marks);
    }
}

impl Key {
    /// A field of the stamp before a shared key's value.
    pub fn stamp(&self, (distance, width): (u32, Width)) -> Place {
        Place::new(Space::Shared, self.offset - distance, width)
    }

    /// Records that a shared key has changed, and gives the new epoch.
    fn publish<M: Machine>(&self, machine: &M, part: M::Word) -> M::Word {
        let epoch = machine.successor(machine.get(shared::EPOCH));
        machine.put(shared::EPOCH, epoch);
        machine.put(self.stamp(shared::WRITTEN), epoch);
        machine.put(self.stamp(shared::PART), part);
        epoch
    }

    /// Whether it has changed since its block had this epoch.
    pub(crate) fn is_newer(&self, block: impl Read, epoch: u64) -> bool {
        self.shared && block.read(self.stamp(shared::WRITTEN)) > epoch
    }

    /// All that follows when a `part` of an agent has changed a key.
    #[inline(always)]
    pub fn announce<M: Machine>(&self, machine: &M, seen_epoch: Option<Place>, part: impl FnOnce() -> M::Word) {
        if self.shared {
            let epoch = self.publish(machine, part());
            seen_epoch.into_iter().for_each(|seen| machine.put(seen, epoch));
        }
        mark(machine, &self.marks);
    }
}

/// Marks the observers of the shared keys that have changed since the agent last ran.
pub fn learn_shared<M: Machine>(machine: &M, keys: &[Key], seen_epoch: Place) {
    let seen = machine.get(seen_epoch);
    for key in keys.iter().filter(|key| key.shared && key.is_observed()) {
        machine.if_less(seen, machine.get(key.stamp(shared::WRITTEN)), || {
            mark(machine, &key.marks);
            for (watch, written) in key.watches.iter().filter_map(|watch| Some((watch, watch.written?))) {
                machine.if_less(seen, machine.get(written), || mark(machine, &watch.marks));
            }
        });
    }
    machine.put(seen_epoch, machine.get(shared::EPOCH));
}

/// The machine that acts at once.
#[derive(Clone, Copy)]
pub(crate) struct Blocks<'a> {
    state: Memory<'a>,
    shared: Memory<'a>,
    /// All ones, or zero to set no bits. Whether a value changes is hard to foresee, so that is no branch.
    enabled: u64,
}

impl<'a> Blocks<'a> {
    #[inline(always)]
    pub fn new(state: Memory<'a>, shared: Memory<'a>) -> Self {
        Self { state, shared, enabled: u64::MAX }
    }

    #[inline(always)]
    fn memory(&self, shared: bool) -> Memory<'a> {
        if shared { self.shared } else { self.state }
    }

    /// Writes a key through `store`, which is given its offset, and says whether it changed.
    /// `part` is the agent's that writes, or `None` for the game, which
    /// needs no agent for a shared key. `ty` is the key's, passed apart so that typed callers give a constant.
    #[inline(always)]
    pub fn write(
        self,
        (schema, codec): (&Schema, &Codec),
        (key, ty): (&Key, Type),
        part: Option<impl FnOnce() -> i32>,
        store: impl FnOnce(&mut Sink, u32),
    ) -> bool {
        let has_agent = part.is_some() || !key.shared;
        let watcher = |offset| {
            let watches = key.watches.iter().filter(|watch| watch.bytes.contains(&offset));
            watches.for_each(|watch| if has_agent { watch.announce(&self) } else { watch.publish(&self) });
        };
        let mut sink = Sink::new(self.memory(key.shared), codec);
        if ty.is_aggregate() && !key.watches.is_empty() {
            sink.watcher = Some(&watcher);
        }
        store(&mut sink, key.offset);
        let changed = sink.has_changed();
        if !key.shared {
            mark(&Self { enabled: u64::from(changed).wrapping_neg(), ..self }, &key.marks);
        } else if changed {
            self.share(schema, key, part.map(|part| part()));
        }
        changed
    }

    #[cold]
    fn share(self, schema: &Schema, key: &Key, part: Option<i32>) {
        match part {
            Some(part) => key.announce(&self, schema.seen_epoch, || part as u64),
            None => _ = key.publish(&self, crate::abi::GAME as u64),
        }
    }
}

impl Machine for Blocks<'_> {
    type Word = u64;

    #[inline(always)]
    fn get(&self, place: Place) -> u64 {
        self.memory(place.space == Space::Shared).read(place)
    }

    #[inline(always)]
    fn put(&self, place: Place, word: u64) {
        self.memory(place.space == Space::Shared).set(place, word);
    }

    #[inline(always)]
    fn set_bits(&self, Place { mut offset, .. }: Place, mut mask: u64) {
        // Byte by byte, which spares the many trees with few observers a choice of width.
        loop {
            self.state.store(offset, Width::U8, self.state.load(offset, Width::U8) | mask & self.enabled);
            (offset, mask) = (offset + 1, mask >> 8);
            if mask == 0 {
                break;
            }
        }
    }

    fn successor(&self, word: u64) -> u64 {
        word.wrapping_add(1)
    }

    fn if_less(&self, a: u64, b: u64, then: impl FnOnce()) {
        if a < b {
            then();
        }
    }
}

/// All that a write needs to know of most keys: the agent's own, of a simple type, with their observers in one byte.
#[derive(Clone, Copy)]
pub(crate) struct Shortcut {
    /// Out of bounds for any other key.
    offset: u32,
    mark: u16,
    mask: u8,
}

impl Shortcut {
    pub fn of(key: &Key) -> Self {
        match key.marks[..] {
            _ if key.shared || key.ty.is_aggregate() => Self { offset: u32::MAX, mark: 0, mask: 0 },
            [] => Self { offset: key.offset, mark: 0, mask: 0 },
            [(Place { offset: mark @ ..=0xffff, .. }, mask @ ..=0xff)] => {
                Self { offset: key.offset, mark: mark as u16, mask: mask as u8 }
            }
            _ => Self { offset: u32::MAX, mark: 0, mask: 0 },
        }
    }

    /// Does what [`Blocks::write`] does, or gives `None` for any other key.
    #[inline(always)]
    pub fn write(self, state: Memory, codec: &Codec, ty: Type, store: impl FnOnce(&mut Sink, u32)) -> Option<()> {
        let mut sink =
            Sink::new(Memory(state.0.get(self.offset as usize..self.offset as usize + ty.size() as usize)?), codec);
        // Written apart, so that no comparison is compiled for a key that nothing observes.
        if self.mask == 0 {
            store(&mut sink, 0);
            return Some(());
        }
        store(&mut sink, 0);
        let blocks = Blocks { state, shared: state, enabled: u64::from(sink.has_changed()).wrapping_neg() };
        mark(&blocks, &[(Place::new(Space::State, self.mark.into(), Width::U8), self.mask.into())]);
        Some(())
    }
}

/// Stands in the place of a writing part when the game writes.
pub(crate) const BY_THE_GAME: Option<fn() -> i32> = None;
