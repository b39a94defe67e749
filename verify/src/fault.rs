//! What a search can find.

use ramus_compiler::plan::tree::{NodeId, PartId};
use ramus_runtime::outcome::Outcome;

/// One way to hold the inputs still.
#[derive(Clone, Copy)]
pub struct Policy {
    /// How every extern task ends, after one tick. Without that they run on.
    pub ending: Option<Outcome>,
    /// The number of the combination of answers that the extern functions give.
    pub answers: u64,
}

#[derive(Clone, Copy)]
pub enum Fault {
    /// The claim with this index is broken.
    Claim(usize),
    /// Without `endless` the agent never repeated itself, so it was seen only for a while.
    Thrash { observer: PartId, task: NodeId, policy: Policy, endless: bool },
    /// `task` would start in the rival with this index, but the agent stays in `later`.
    Missed { rival: usize, task: NodeId, later: NodeId, policy: Policy, endless: bool },
}

impl Fault {
    /// Whether both would be reported in one place.
    pub fn is_like(&self, other: &Fault) -> bool {
        match (self, other) {
            (Fault::Claim(a), Fault::Claim(b)) | (Fault::Missed { rival: a, .. }, Fault::Missed { rival: b, .. }) => {
                a == b
            }
            (Fault::Thrash { observer: a, .. }, Fault::Thrash { observer: b, .. }) => a == b,
            _ => false,
        }
    }

    /// Adds it to a list that has none like it, with where it was found.
    pub fn add_to<T>(self, faults: &mut Vec<(Fault, T)>, place: impl FnOnce() -> T) {
        if faults.iter().all(|(known, _)| !known.is_like(&self)) {
            faults.push((self, place()));
        }
    }
}
