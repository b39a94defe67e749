//! How often each part of a tree has started, been aborted or fired.

use ramus_compiler::hir::Origin;
use ramus_compiler::plan::tree::Tree;
use ramus_runtime::trace::Occurrence;

#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub started: u32,
    pub aborted: u32,
    /// For an observer, how many of its requests were accepted.
    pub fired: u32,
    active: bool,
}

/// `counts` has an entry for each part of the tree.
pub fn count(counts: &mut [Counts], what: &Occurrence, tree: &Tree) {
    match *what {
        Occurrence::Start(part, _) => counts[part.0 as usize].started += 1,
        Occurrence::Enter(part) => {
            counts[part.0 as usize].started += 1;
            counts[part.0 as usize].active = true;
        }
        // A parallel is aborted and then closed, which counts once.
        Occurrence::Abort(part, _) => {
            counts[part.0 as usize].aborted += 1;
            counts[part.0 as usize].active = false;
        }
        Occurrence::Close(part, outcome) => {
            let counts = &mut counts[part.0 as usize];
            counts.aborted += u32::from(std::mem::take(&mut counts.active) && outcome.is_none());
        }
        // A stop aborts all but cleanups at once, though it closes their branches only at its end.
        Occurrence::Stop { .. } => {
            for node in tree.nodes.iter().filter(|node| {
                node.lanes.is_empty() && node.cleanups_around == 0 && node.source.origin != Origin::Steps
            }) {
                let counts = &mut counts[node.part.0 as usize];
                counts.aborted += u32::from(std::mem::take(&mut counts.active));
            }
        }
        Occurrence::Request(ref request) => counts[request.observer.0 as usize].fired += 1,
        _ => {}
    }
}
