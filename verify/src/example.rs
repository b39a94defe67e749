//! Writing the moves that were played as a `test` block.

use std::collections::BTreeMap;

use ramus_compiler::hir::{CallableId, CallableKind, LocalKind, Place, Target};
use ramus_compiler::plan::tree::NodeId;
use ramus_grammar::FileId;
use ramus_runtime::value::Value;

use crate::game::{DRAWS, Event, draw_at};
use crate::machine::{Move, Played};
use crate::model::Model;

/// The `dt` that a test need not name.
const USUAL_DT: i64 = 100_000_000;

/// Text as a script spells it in quotes.
fn quoted(text: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if c.is_control() => c.escape_unicode().to_string(),
        _ => c.into(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

/// The plainest name for a node that no other has, among those that `matter`.
pub fn target(model: &Model, node: NodeId, matters: impl Fn(NodeId) -> bool) -> String {
    let (tree, files) = (&model.plan.tree, &model.analysis.files);
    let is_alone =
        |target: Target| tree.targets(&target, files).into_iter().all(|other| other == node || !matters(other));
    let name = tree.name(node, files).filter(|&name| name != "do" && is_alone(Target::Named(name.into())));
    let label = tree[node].source.label.as_ref().filter(|&label| is_alone(Target::Label(label.clone())));
    name.map_or_else(|| quoted(label.unwrap_or(&model.plan.index(tree[node].part))), str::to_owned)
}

/// The shortest number that gives this draw.
fn fraction(draw: u32) -> String {
    let spellings = (0..12).map(|digits| format!("{:.digits$}", f64::from(draw) / f64::from(DRAWS)));
    let mut fitting = spellings.filter(|text| text.parse::<f32>().is_ok_and(|x| draw_at(x.into()) == draw));
    fitting.next().unwrap_or_else(|| format!("{:e}", draw as f32 / DRAWS as f32))
}

/// `ending` is its last lines.
pub fn test(model: &Model, title: &str, log: &[Played], ending: &str) -> String {
    let (heading, mut lines) = heading(model, log);
    mocks(model, log, &mut lines);
    let events = log.iter().flat_map(|played| &played.2);
    let draws: Vec<_> = events
        .filter_map(|event| if let Event::Draw(draw, _) = event { Some(fraction(*draw)) } else { None })
        .collect();
    lines.extend((!draws.is_empty()).then(|| format!("draws({})", draws.join(", "))));
    for moves in log.chunk_by(|a, b| a.1 > 0 && b.1 > 0) {
        lines.extend(statement(model, moves[0].0, moves.iter().map(|played| played.1).sum()));
    }
    let text =
        format!("test {} for {}{heading} {{\n{}\n{ending}\n}}\n", quoted(title), model.schema().tree, lines.join("\n"));
    ramus_grammar::format(&text, &ramus_grammar::parse(FileId(0), &text)).unwrap_or(text)
}

fn statement(model: &Model, played: Move, ticks: i64) -> Option<String> {
    let tree = &model.plan.tree;
    Some(match played {
        Move::Spawn => return None,
        Move::Tick | Move::Sleep => {
            let dt = (model.dt != USUAL_DT).then(|| format!("dt: {}", Value::Duration(model.dt)));
            format!(
                "tick({})",
                (ticks > 1).then(|| ticks.to_string()).into_iter().chain(dt).collect::<Vec<_>>().join(", ")
            )
        }
        Move::Write(key, value) => {
            format!(
                "{} = {}",
                model.program().name_of(tree.keys[key as usize]),
                model.keys[key as usize][value as usize].0.spelt()
            )
        }
        Move::Finish(task, outcome) => {
            format!("finish({}, {outcome})", target(model, task, |other| tree[other].lane != tree[task].lane))
        }
        Move::Send(letter) => match &model.letters[letter as usize] {
            (message, Value::None, _) => format!("send({})", model.program()[*message].decl.name),
            (_, payload, _) => format!("send({})", payload.spelt()),
        },
    })
}

/// The tree's arguments, and the lines that they and the `verify` block need.
fn heading(model: &Model, log: &[Played]) -> (String, Vec<String>) {
    let (program, text) = (model.program(), |span| model.analysis.files.text(span).to_owned());
    if let Some(verify) = model.plan.mocks.test().and_then(|test| test.verify.as_ref()) {
        return (verify.arguments.map(text).unwrap_or_default(), verify.members.iter().copied().map(text).collect());
    }
    let (mut args, mut lines) = (Vec::new(), Vec::new());
    let given = log.iter().filter(|played| played.0 == Move::Spawn).flat_map(|played| &played.2);
    for ((index, key), &place) in
        (0..).zip(&model.schema().keys).zip(&model.plan.tree.keys).filter(|((_, key), _)| key.role.is_parameter())
    {
        let chosen = given.clone().find_map(|event| match *event {
            Event::Out { key, value, .. } if key == index => Some(model.keys[key as usize][value as usize].0.spelt()),
            _ => None,
        });
        if matches!(place, Place::Local(id) if program[id].kind == LocalKind::Out) {
            let first = chosen.unwrap_or_else(|| model.first(index).spelt());
            lines.push(format!("var {}: {} = {first}", key.name, program.codec.spell(key.ty)));
            args.push(format!("{0}: out {0}", key.name));
        } else {
            args.extend(chosen.map(|value| format!("{}: {value}", key.name)));
        }
    }
    (if args.is_empty() { String::new() } else { format!("({})", args.join(", ")) }, lines)
}

/// Mocks that count their calls, and so do in each what the game did.
fn mocks(model: &Model, log: &[Played], lines: &mut Vec<String>) {
    let (program, mut calls, mut serving) = (model.program(), BTreeMap::<CallableId, Vec<String>>::new(), None);
    let callable = |external: u32| model.plan.usage.externs[external as usize].0;
    for event in log.iter().filter(|played| played.0 != Move::Spawn).flat_map(|played| &played.2) {
        match *event {
            Event::Answer(external, answer) => calls
                .entry(callable(external))
                .or_default()
                .push(model.answers[external as usize][answer as usize].0.spelt()),
            Event::Serve(external) => calls.entry(*serving.insert(callable(external))).or_default().push(String::new()),
            Event::Out { param, key, value } if let Some(id) = serving => {
                let (name, value) = (
                    &program[program[id].params[param as usize]].decl.name,
                    &model.keys[key as usize][value as usize].0,
                );
                let last = calls.entry(id).or_default().last_mut();
                last.into_iter().for_each(|writes| *writes += &format!("{name} = {}\n", value.spelt()));
            }
            _ => {}
        }
    }
    calls.retain(|_, calls| calls.iter().any(|call| !call.is_empty()));
    // Where a `vary` has set a file's mock aside, the test must too.
    let is_set_aside = |id: &&CallableId| program[**id].mock.is_some() && model.plan.body(**id).is_none();
    for &id in model.plan.callables().iter().filter(is_set_aside).filter(|id| !calls.contains_key(id)) {
        let name = &program[id].decl.name;
        lines.extend(match program[id].kind {
            CallableKind::Task => Some(format!("mock task {name} {{ on start {{ return running }} }}")),
            CallableKind::Service => Some(format!("mock service {name} {{}}")),
            CallableKind::Function => program[id].result.base().is_none().then(|| format!("mock fn {name} {{}}")),
        });
    }
    // Once it is mended, the tree may ask what it did not.
    for (&(id, _), answers) in model.plan.usage.externs.iter().zip(&model.answers) {
        if let Some((first, _)) = answers.first().filter(|_| program[id].result.base().is_some()) {
            calls.entry(id).or_insert_with(|| vec![first.spelt()]);
        }
    }
    for (id, calls) in calls {
        let name = &program[id].decl.name;
        let count = format!("{}_calls", name.to_lowercase());
        let (mut body, mut so_far) = (format!("{count} += 1\n"), 0);
        if program[id].result.base().is_none() {
            let writes = (1..).zip(&calls).filter(|(_, writes)| !writes.is_empty());
            body.extend(writes.map(|(call, writes)| format!("if {count} == {call} {{\n{writes}}}\n")));
            let kind = if program[id].kind == CallableKind::Task { "task" } else { "service" };
            lines.push(format!("var {count} = 0\nmock {kind} {name} {{\non tick {{\n{body}}}\n}}"));
            continue;
        }
        let runs: Vec<&[String]> = calls.chunk_by(|a, b| a == b).collect();
        for run in &runs[..runs.len() - 1] {
            so_far += run.len();
            body += &format!("if {count} <= {so_far} {{ return {} }}\n", run[0]);
        }
        lines.push(match (runs.len(), &calls[calls.len() - 1]) {
            (1, only) => format!("mock fn {name} {{ return {only} }}"),
            (_, last) => format!("var {count} = 0\nmock fn {name} {{\n{body}return {last}\n}}"),
        });
    }
}
