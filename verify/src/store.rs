//! The states that have been seen, in the order in which they were found, each with the one that it was found from.

use std::hash::BuildHasher;

pub fn hash(bytes: &[u8]) -> u64 {
    let mixed = rustc_hash::FxBuildHasher.hash_one(bytes);
    (mixed ^ mixed >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

#[derive(Default)]
pub struct Store {
    bytes: Vec<u8>,
    /// Where each state ends, and its parent.
    entries: Vec<[u32; 2]>,
    /// Open addressing. A slot has the high half of a hash, which also says where it belongs, and one more than an index.
    table: Vec<u64>,
}

impl Store {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn get(&self, index: usize) -> &[u8] {
        &self.bytes
            [index.checked_sub(1).map_or(0, |before| self.entries[before][0] as usize)..self.entries[index][0] as usize]
    }

    pub fn parent(&self, index: usize) -> usize {
        self.entries[index][1] as usize
    }

    pub fn size(&self) -> u64 {
        (self.bytes.len() + 8 * self.entries.len() + 8 * self.table.len()) as u64
    }

    /// What it needs while its table next grows; or more than any limit, if it is running out of numbers.
    pub fn peak(&self) -> u64 {
        if self.bytes.len() > 7 << 29 || self.len() > 1 << 30 {
            u64::MAX / 2
        } else {
            self.size() + 16 * self.table.len() as u64
        }
    }

    fn home(&self, hash: u64) -> usize {
        (((hash >> 32) * self.table.len() as u64) >> 32) as usize
    }

    /// The free slot that a state belongs in, unless it is there.
    fn room_for(&self, hash: u64, state: &[u8]) -> Option<usize> {
        let mut at = self.home(hash);
        while let Some(&slot @ 1..) = self.table.get(at) {
            if slot >> 32 == hash >> 32 && self.get(slot as u32 as usize - 1) == state {
                return None;
            }
            at = (at + 1) & (self.table.len() - 1);
        }
        Some(at)
    }

    pub fn contains(&self, hash: u64, state: &[u8]) -> bool {
        self.room_for(hash, state).is_none()
    }

    /// Says whether it is new.
    pub fn insert(&mut self, hash: u64, state: &[u8], parent: usize) -> bool {
        if 4 * self.len() >= 3 * self.table.len() {
            self.grow();
        }
        let Some(at) = self.room_for(hash, state) else { return false };
        self.bytes.extend_from_slice(state);
        self.entries.push([self.bytes.len() as u32, parent as u32]);
        self.table[at] = hash >> 32 << 32 | self.len() as u64;
        true
    }

    fn grow(&mut self) {
        let larger = vec![0; (2 * self.table.len()).max(256)];
        for slot in std::mem::replace(&mut self.table, larger).into_iter().filter(|&slot| slot != 0) {
            let mut at = self.home(slot);
            while self.table[at] != 0 {
                at = (at + 1) & (self.table.len() - 1);
            }
            self.table[at] = slot;
        }
    }
}
