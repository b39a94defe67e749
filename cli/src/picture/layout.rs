//! Where the stacks stand from left to right. Subtrees are pushed together until their outlines nearly touch, and a
//! parent stands midway between its first and its last child.

use std::collections::VecDeque;

use super::cards::Stack;

const SIBLING_GAP: i64 = 16;
/// Wider, so that the eye can tell families apart.
const COUSIN_GAP: i64 = 28;

/// How far a subtree reaches to the left and the right of its top's centre, row by row.
type Outline = VecDeque<(i64, i64)>;

/// The centre of each stack. The leftmost edge is at 0.
pub fn centres(stacks: &[Stack], widths: &[i64]) -> Vec<i64> {
    let mut outlines = vec![Outline::new(); stacks.len()];
    // Each is counted from its parent's at first.
    let mut centres = vec![0; stacks.len()];
    for (id, stack) in stacks.iter().enumerate().rev() {
        let mut outline = Outline::new();
        for &child in &stack.children {
            centres[child] = append(&mut outline, std::mem::take(&mut outlines[child]));
        }
        let middle = stack.children.last().map_or(0, |&last| centres[last] / 2);
        if middle != 0 {
            stack.children.iter().for_each(|&child| centres[child] -= middle);
            outline.iter_mut().for_each(|(left, right)| (*left, *right) = (*left - middle, *right - middle));
        }
        outline.push_front((-widths[id] / 2, widths[id] / 2));
        outlines[id] = outline;
    }
    centres[0] = outlines[0].iter().map(|(left, _)| -left).max().unwrap_or(0);
    for (id, stack) in stacks.iter().enumerate() {
        stack.children.iter().for_each(|&child| centres[child] += centres[id]);
    }
    centres
}

/// Puts `next` to the right of `outline`, and gives how far it had to move.
fn append(outline: &mut Outline, next: Outline) -> i64 {
    let gaps = std::iter::once(SIBLING_GAP).chain(std::iter::repeat(COUSIN_GAP));
    let needs = outline.iter().zip(&next).zip(gaps).map(|(((_, right), (left, _)), gap)| right + gap - left);
    let Some(shift) = needs.max() else {
        *outline = next;
        return 0;
    };
    for (row, (left, right)) in next.into_iter().enumerate() {
        match outline.get_mut(row) {
            Some(known) => known.1 = right + shift,
            None => outline.push_back((left + shift, right + shift)),
        }
    }
    shift
}
