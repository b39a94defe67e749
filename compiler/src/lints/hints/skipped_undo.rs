//! A sequence whose last step undoes its first, and which can be aborted between them.

use rustc_hash::FxHashMap;

use super::edits::attach_before;
use super::survey::Survey;
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{Expr, ExprKind, NodeKind, Op, StatementKind, Ty};
use crate::lints::{aborts, kinds};
use crate::plan::tree::{KeyIndex, NodeId};

pub static CODE: Code = Code {
    id: "H0110",
    title: "a last step that an abort skips",
    explanation: "An aborted sequence does not get to its last step, so what its first step did stays done. `@finally` \
        makes the last step a cleanup, which runs however the others end. Two steps are taken for a pair if their \
        names are opposites, as `Draw` and `Holster` or `Lock` and `Unlock` are, if they give one task `true` and \
        `false`, or if they change a key and change it back.",
    wrong: "blackboard Guard { extern enemy: bool }\nextern task Draw()\nextern task Shoot()\nextern task Holster()\n\ntree Main uses Guard {\n    @when(enemy, abort: self)\n    sequence {\n        Draw()\n        Shoot()\n        Holster()\n    }\n}",
    right: "blackboard Guard { extern enemy: bool }\nextern task Draw()\nextern task Shoot()\nextern task Holster()\n\ntree Main uses Guard {\n    @when(enemy, abort: self)\n    sequence {\n        Draw()\n        Shoot()\n        @finally\n        Holster()\n    }\n}",
};

/// A word, and the words that undo it. So does the word itself after `un`, `de` or `dis`.
const OPPOSITES: &[(&str, &[&str])] = &[
    ("acquire", &["release"]),
    ("attach", &["detach"]),
    ("begin", &["end", "stop"]),
    ("claim", &["release"]),
    ("crouch", &["stand"]),
    ("disable", &["enable"]),
    ("draw", &["holster", "sheathe", "stow"]),
    ("enable", &["disable"]),
    ("enter", &["exit", "leave"]),
    ("grab", &["release"]),
    ("hide", &["show"]),
    ("on", &["off"]),
    ("open", &["close"]),
    ("pause", &["resume"]),
    ("raise", &["lower"]),
    ("reserve", &["release", "free"]),
    ("show", &["hide"]),
    ("sit", &["stand"]),
    ("start", &["stop", "end"]),
];

pub fn check(survey: &Survey, found: &mut Vec<Diagnostic>) {
    let (tree, threats) = (&survey.tree, aborts::threats(survey));
    for sequence in survey.nodes().filter(|&node| aborts::may_take_a_cleanup(survey, node)) {
        let Some((threat, why)) = threats[sequence.0 as usize] else { continue };
        let steps = &tree[sequence].children;
        let checks = steps.iter().take_while(|&&step| kinds::of_node(survey.kind(step)).test.is_some()).count();
        let [first, _, .., last] = steps[checks..] else { continue };
        if are_opposite_calls(survey, first, last) || restores_a_key(survey, first, last) {
            let hint = CODE
                .at(survey.head(last), "this undoes the first step, but an abort of the sequence skips it")
                .related(survey.head(first), "this then stays done")
                .related(threat, why)
                .help("add `@finally`, so that it runs however the sequence ends");
            found.push(attach_before(hint, survey.files, tree[last].source.span, "@finally"));
        }
    }
}

fn are_opposite_calls(survey: &Survey, first: NodeId, last: NodeId) -> bool {
    let [first, last] = [first, last].map(|step| survey.tree[step].source);
    if [first, last].iter().any(|step| !matches!(step.kind, NodeKind::Task(..) | NodeKind::Call(..))) {
        return false;
    }
    let [name, other] = [first, last].map(|step| survey.files.text(step.head.name));
    let pairs = first.args().iter().zip(last.args());
    let mut differing = pairs.filter(|(a, b)| survey.files.text(a.span) != survey.files.text(b.span));
    match (differing.next(), differing.next()) {
        (None, _) => are_opposite_names(&words(name), &words(other)),
        (Some((a, b)), None) => name == other && a.ty == Ty::BOOL && a.number().zip(b.number()).is_some(),
        (Some(_), Some(_)) => false,
    }
}

/// Whether two names differ by one pair of opposites, as `TurnOnTorch` and `TurnOff` do.
fn are_opposite_names(first: &[String], last: &[String]) -> bool {
    let is_opposite = |(word, other): (&String, &String)| {
        other.strip_suffix(word).is_some_and(|prefix| matches!(prefix, "un" | "de" | "dis"))
            || OPPOSITES.iter().any(|(known, opposites)| known == word && opposites.contains(&other.as_str()))
    };
    let mut differing = first.iter().zip(last).filter(|(word, other)| word != other);
    differing.next().is_some_and(is_opposite) && differing.next().is_none()
}

/// The words of a name in either `CamelCase` or `snake_case`.
fn words(name: &str) -> Vec<String> {
    let spaced: String = name.chars().flat_map(|c| c.is_uppercase().then_some('_').into_iter().chain([c])).collect();
    spaced.split('_').filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

/// Whether one `do` adds to a key what the other takes away, or sets one to which the other gives its first value.
/// A `bool` has a warning of its own.
fn restores_a_key(survey: &Survey, first: NodeId, last: NodeId) -> bool {
    let changed: FxHashMap<_, _> = assignments(survey, first).collect();
    assignments(survey, last).any(|(key, back)| {
        let Some(there) = changed.get(&key).filter(|there| there.ty != Ty::BOOL) else { return false };
        match (&there.kind, &back.kind) {
            (ExprKind::Const(there), ExprKind::Const(back)) => {
                there != back && survey.first_value(key).as_ref() == Some(back)
            }
            (ExprKind::Op(Op::Add), ExprKind::Op(Op::Sub)) | (ExprKind::Op(Op::Sub), ExprKind::Op(Op::Add)) => {
                let is_same = |(a, b): (&Expr, &Expr)| a.args.is_empty() && a.kind == b.kind;
                let reads_itself = |place| survey.tree.key(place, survey.tree[last].instance) == Some(key);
                there.args.iter().zip(&back.args).all(is_same)
                    && matches!(back.args[0].kind, ExprKind::Read(place) if reads_itself(place))
            }
            (_, _) => false,
        }
    })
}

fn assignments<'a>(survey: &'a Survey, step: NodeId) -> impl Iterator<Item = (KeyIndex, &'a Expr)> {
    kinds::of_node(survey.kind(step)).block.into_iter().flatten().filter_map(move |statement| {
        let StatementKind::Assign(place, value) = &statement.kind else { return None };
        Some((survey.tree.key(*place, survey.tree[step].instance)?, value))
    })
}
