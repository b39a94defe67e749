//! An observer that can pull execution back from a later step of a sequence.

use super::aborts;
use super::facts::Facts;
use super::kinds::{self, Order};
use crate::diagnostics::{Code, Diagnostic};
use crate::plan::tree::NodeId;

pub static CODE: Code = Code {
    id: "W0204",
    title: "an observer that can pull execution back",
    explanation: "An observer with `lower_priority` or `both` goes on watching after its selector has ended. It can \
        then abort a later step of a sequence around that selector, and the steps between run again. `scoped: true` \
        ends the watch with the selector; `scoped: false` says that the jump back is meant.",
    wrong: "blackboard Guard { extern armed: bool }\n\ntree Main uses Guard {\n    sequence {\n        selector {\n            @when(armed, abort: lower_priority)\n            wait(1s)\n            wait(2s)\n        }\n        idle()\n    }\n}",
    right: "blackboard Guard { extern armed: bool }\n\ntree Main uses Guard {\n    sequence {\n        selector(scoped: true) {\n            @when(armed, abort: lower_priority)\n            wait(1s)\n            wait(2s)\n        }\n        idle()\n    }\n}",
};

pub fn check(facts: &Facts, found: &mut Vec<Diagnostic>) {
    let tree = &facts.tree;
    for selector in facts.nodes().filter(|&node| facts.order(node) == Order::Choices) {
        let mut guards = tree[selector].children.iter().flat_map(|&child| facts.decorators_through_calls(child));
        let Some(observer) = guards.find(|&id| tree[id].source.abort.lower()) else { continue };
        let Some(step) = later_step(facts, selector) else { continue };
        let head = tree[selector].source.head;
        let warning =
            CODE.at(tree[observer].source.head.span, "this observer goes on watching after its selector has ended");
        let warning = warning.related(facts.head(step), "it will abort this later step, and go back");
        let warning = warning
            .help("write `selector(scoped: true)` to end the watch with it, or `scoped: false` if this is meant");
        found.push(warning.related(head.name, "its selector").suggest(head.span, "selector(scoped: true)"));
    }
}

/// The first step that can follow the selector while its observers still watch, unless the script says what it means.
fn later_step(facts: &Facts, selector: NodeId) -> Option<NodeId> {
    let scoped = |node| kinds::of_node(facts.kind(node)).scoped;
    // What watches inside a chosen child stops with it.
    let above = |&node: &NodeId| facts.tree.parent_in_lane(node).filter(|&parent| facts.order(parent) != Order::Chosen);
    let path = std::iter::successors(Some(selector), above);
    let next_exposed = |node| {
        let mut later = std::iter::successors(facts.next_step(node), |&step| facts.next_step(step));
        later.find(|&step| !aborts::holds(facts, step))
    };
    let step = path
        .take_while(|&node| scoped(node).is_none())
        .find_map(|node| next_exposed(node).filter(|_| facts.endings(node).succeeds))?;
    (scoped(facts.tree[step].parent?) != Some(false)).then_some(step)
}
