//! A deviation larger than its interval.

use super::kinds;
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::Node;

pub static CODE: Code = Code {
    id: "W0211",
    title: "a deviation larger than its interval",
    explanation: "A delay is drawn from the interval give or take the deviation, but never below zero. With a larger \
        deviation some delays are next to nothing, and on average they are longer than the interval.",
    wrong: "tree Main {\n    wait(100ms, deviation: 1s)\n}",
    right: "tree Main {\n    wait(1s, deviation: 100ms)\n}",
};

pub fn check(node: &Node, found: &mut Vec<Diagnostic>) {
    let own = kinds::of_node(&node.kind).delay.map(|[time, deviation]| (time, deviation));
    for (time, deviation) in node.services.iter().map(|service| (&service.interval, &service.deviation)).chain(own) {
        if time.number().zip(deviation.number()).is_some_and(|(time, deviation)| deviation > time.max(0)) {
            let warning = CODE.at(
                deviation.span,
                "this deviation is larger than its interval, so delays will be longer than that on average",
            );
            found.push(
                warning.related(time.span, "the interval").help("a delay cannot be below zero; the two may be swapped"),
            );
        }
    }
}
