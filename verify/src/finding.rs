//! A fault as it is reported: a diagnostic, and a test that fails for the same reason.

use ramus_compiler::diagnostics::{Diagnostic, verifying};
use ramus_compiler::hir::{Claim, ExprKind, Op, Origin};
use ramus_compiler::plan::tree::{NodeId, Part, PartId};
use ramus_grammar::Span;
use ramus_runtime::value::Value;
use rustc_hash::FxHashSet;

use crate::example::{self, target};
use crate::fault::{Fault, Policy};
use crate::game::{Event, Mood, random};
use crate::machine::{Machine, Move, Step, with_machine};
use crate::model::Model;
use crate::shrink::{replay, shrink};
use crate::still::{HABIT, PATIENCE, Still, Tally, Walks};

/// The test of a missed branch gives the agent this long to come back, in nanoseconds.
const GRACE: i64 = 5_000_000_000;

const ATTEMPTS: u64 = 64;

pub struct Finding {
    pub diagnostic: Diagnostic,
    /// Its title and its text. A hint has none.
    pub test: Option<(String, String)>,
}

fn span(model: &Model, part: PartId) -> Span {
    let tree = &model.plan.tree;
    match tree.parts[part.0 as usize].1 {
        Part::Node(id) => tree[id].source.head.span,
        Part::Decorator(id) => tree[id].source.head.span,
        Part::Service(id) => tree[id].source.head.span,
    }
}

fn name<'m>(model: &'m Model, task: NodeId) -> &'m str {
    model.plan.tree.name(task, &model.analysis.files).unwrap_or_default()
}

fn diagnostic(model: &Model, fault: Fault) -> Diagnostic {
    let (tree, files) = (&model.plan.tree, &model.analysis.files);
    let how_long = |endless| match endless {
        true => "for ever".to_owned(),
        false => format!("for {PATIENCE} ticks at least"),
    };
    match fault {
        Fault::Claim(index) => match &model.claims[index] {
            Claim { cause: None, expected, .. } => verifying::BROKEN.at(expected.span, "this does not always hold"),
            Claim { cause: Some(cause), expected, within, .. } => {
                let message = format!(
                    "`{}` does not always follow within {}",
                    files.one_line(expected.span),
                    Value::Duration(*within)
                );
                verifying::BROKEN
                    .at(expected.span, message)
                    .label("this can stay false")
                    .related(cause.span, "while this stays true")
            }
        },
        Fault::Thrash { observer, task, endless, .. } => {
            let help = match model.schema().part(observer).polled {
                true => {
                    "a polled condition is asked anew in every tick; choose once with `random_selector`, or slow it with `poll:`"
                }
                false => "keep the branch from changing its own condition, or let it finish with `uninterruptible`",
            };
            let message = format!("`{}` is aborted soon after it starts, again and again", name(model, task));
            let error = verifying::THRASH
                .at(span(model, observer), message)
                .label(format!("with the inputs held still, this goes on {}", how_long(endless)));
            error.related(tree[task].source.head.span, "this seldom runs for half a second").help(help)
        }
        Fault::Missed { rival, later, task, endless, .. } => {
            let message = format!("`{}` could run, but the agent does not come back to it", name(model, task));
            let error = verifying::MISSED.at(tree[model.rivals[rival].observer].source.head.span, message);
            error
                .label("this holds, but takes over only at the moment it turns true")
                .related(
                    tree[later].source.head.span,
                    format!("with the inputs held still, the agent stays here {}", how_long(endless)),
                )
                .help(
                    "let the later branch end, or try again with `@cooldown(1s, from: failure, abort: lower_priority)`",
                )
        }
    }
}

pub fn is_allowed(model: &Model, fault: &Fault) -> bool {
    ramus_compiler::is_allowed(&model.analysis.files, &diagnostic(model, *fault))
}

pub fn explain(model: &Model, fault: Fault, steps: Vec<Step>) -> Option<Finding> {
    (!is_allowed(model, &fault)).then(|| {
        with_machine(model, |machine| {
            let (fault, steps) = shrink(machine, fault, steps);
            let begin = |machine: &mut Machine| {
                machine.log = Some(Vec::new());
                replay(machine, fault, &steps);
            };
            begin(machine);
            let (title, ending) = match fault {
                Fault::Claim(index) => claim(model, &model.claims[index]),
                Fault::Thrash { task, policy, .. } => thrash(machine, task, policy, begin),
                Fault::Missed { task, policy, endless, .. } => missed(machine, task, policy, endless),
            };
            let text = example::test(model, &title, machine.log.as_deref().unwrap_or_default(), &ending);
            Finding { diagnostic: diagnostic(model, fault), test: Some((title, text)) }
        })
    })
}

/// These three play any more that a test needs, and give its title and its last lines.
fn claim(model: &Model, claim: &Claim) -> (String, String) {
    let (text, title) = (|span| model.analysis.files.text(span), model.analysis.files.one_line(claim.span));
    let Some(cause) = &claim.cause else { return (title, format!("expect {}", text(claim.expected.span))) };
    let is_bare = matches!(cause.kind, ExprKind::Read(_) | ExprKind::Drive(..) | ExprKind::Op(Op::Not));
    let cause = if is_bare { text(cause.span).to_owned() } else { format!("({})", text(cause.span)) };
    (title, format!("// The time is up.\nexpect !{cause} || {}", text(claim.expected.span)))
}

fn count(machine: &Machine, is_it: impl Fn(&Event) -> bool) -> usize {
    machine.log.iter().flatten().flat_map(|played| &played.2).filter(|event| is_it(event)).count()
}

fn thrash(machine: &mut Machine, task: NodeId, policy: Policy, begin: impl Fn(&mut Machine)) -> (String, String) {
    // The plainest draws that show it soonest. Some lead elsewhere, and it may need fair ones.
    let mut attempt = |number: u64, most: usize| {
        begin(machine);
        let (mut still, mut tally, mut seed) = (Still::new(machine, policy), Tally::default(), number);
        (0..most).find(|_| {
            let mood = if number < ATTEMPTS { Mood::Random } else { Mood::Fair };
            still.tally(mood(random(&mut seed, usize::MAX) as u64), &mut tally);
            tally.young.get(&task).is_some_and(|&(_, count)| count >= HABIT)
        })
    };
    let mut best = (0, 2 * PATIENCE);
    for number in 0..2 * ATTEMPTS {
        if number < ATTEMPTS || best.1 == 2 * PATIENCE {
            best = attempt(number, best.1).map_or(best, |moves| (number, moves));
        }
    }
    attempt(best.0, best.1 + 1);
    let (model, aborts) =
        (machine.model, count(machine, |event| matches!(event, Event::Abort(node, _) if *node == task)));
    let target = target(model, task, |_| true);
    (format!("{} is left to run", name(model, task)), format!("expect aborted({target}) < {aborts}"))
}

fn missed(machine: &mut Machine, task: NodeId, policy: Policy, endless: bool) -> (String, String) {
    let (model, starts) = (machine.model, |machine: &Machine| count(machine, |event| *event == Event::Start(task)));
    Still::new(machine, policy).settle(
        &FxHashSet::default(),
        &mut Walks::default(),
        if endless { PATIENCE } else { 10 },
    );
    let (before, length) = (starts(machine), machine.log.as_ref().map_or(0, Vec::len));
    let still = Still::new(machine, policy);
    (0..(GRACE / model.dt).min(PATIENCE as i64))
        .for_each(|_| _ = still.machine.play_with(Move::Tick, &[], Mood::First));
    if starts(still.machine) > before {
        still.machine.log.iter_mut().for_each(|log| log.truncate(length));
    }
    let target = target(model, task, |_| true);
    (format!("it comes back to {}", name(model, task)), format!("expect started({target}) > {before}"))
}

/// The outermost nodes that start in no state, in none of the calls of their tree.
pub fn unreached(model: &Model, reached: &[bool]) -> Vec<Finding> {
    let (tree, files) = (&model.plan.tree, &model.analysis.files);
    let mut reached = reached.to_vec();
    for node in (1..reached.len()).rev().filter_map(|index| Some((index, tree.nodes[index].parent?))) {
        reached[node.1.0 as usize] |= reached[node.0];
    }
    let spans =
        tree.nodes.iter().zip(&reached).filter(|(_, is_reached)| **is_reached).map(|(node, _)| node.source.span);
    let mut known: FxHashSet<Span> = spans.collect();
    // What a called tree does not do for this caller, it may for another.
    let own = model.program()[tree.root].decl.whole;
    let nodes = tree.nodes.iter().zip(&reached).filter(|(node, is_reached)| {
        !**is_reached && node.parent.is_none_or(|parent| reached[parent.0 as usize]) && own.contains(node.source.span)
    });
    let hints = nodes.filter(|(node, _)| node.source.origin != Origin::Steps && known.insert(node.source.span)).map(
        |(node, _)| {
            let hint = verifying::UNREACHED.at(node.source.head.span, "nothing reaches this node");
            hint.label("it starts in none of the states")
                .help("if it needs a value that was not tried, add that with `vary`")
        },
    );
    hints
        .filter(|hint| !ramus_compiler::is_allowed(files, hint))
        .map(|diagnostic| Finding { diagnostic, test: None })
        .collect()
}
