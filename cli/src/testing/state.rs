//! Where each agent stood when its test failed, and how it got there.

use ramus::Value;
use ramus_compiler::hir::{KeyId, Place};
use ramus_runtime::schema::PartId;
use ramus_runtime::trace::Change;

use super::squad::Squad;
use crate::console::printable;

const WIDTH: usize = 100;
/// Of one value.
const MAX_CHARACTERS: usize = 400;

/// A value as a script spells it, cut short if it is long.
pub fn spell(value: &Value) -> String {
    let text = value.spelt();
    text.char_indices().nth(MAX_CHARACTERS).map_or(text.clone(), |(end, _)| format!("{}…", &text[..end]))
}

/// `named` are the keys that the failed expectation reads.
pub fn describe(squad: &Squad, named: &[KeyId]) -> String {
    let mut lines = Vec::new();
    let variables = squad.test.variables.iter().filter_map(|&(key, _)| {
        Some(format!("{} = {}", squad.analysis.program[key].decl.name, spell(&squad.get(0, key)?)))
    });
    let variables: Vec<String> = variables.collect();
    if !variables.is_empty() {
        lines.push("The test:".into());
        entry(&mut lines, "vars", ",", variables);
        lines.push(String::new());
    }
    for number in 0..squad.agents.len() {
        agent(&mut lines, squad, number, named);
        lines.push(String::new());
    }
    lines.iter().map(|line| printable(line)).collect::<Vec<_>>().join("\n")
}

fn agent(lines: &mut Vec<String>, squad: &Squad, number: usize, named: &[KeyId]) {
    let (program, agent, crowd) = (&squad.analysis.program, &squad.agents[number], squad.crowd(number));
    let (schema, places, time) = (agent.schema(), &agent.build.plan.tree.keys, squad.now as f64 / 1e9);
    lines.push(match number.checked_sub(1).map(|other| &program[squad.test.agents[other].name].decl.name) {
        Some(name) => format!("{name} = {}, entity({number}):", schema.tree),
        None => format!("{}, entity(0), after {time}s:", schema.tree),
    });

    let active = crowd.active_parts(agent.id).unwrap_or_default();
    let is_end = |&part: &PartId| active.iter().all(|&other| schema.part(other).parent != Some(part));
    let mut ends: Vec<PartId> = active.iter().copied().filter(is_end).collect();
    ends.sort_unstable();
    for end in ends {
        let path = std::iter::successors(Some(end), |&part| schema.part(part).parent);
        let path: Vec<String> = path.map(|part| schema.part(part).title()).collect();
        entry(lines, "active", " >", path.into_iter().rev().collect());
    }
    match crowd.result(agent.id) {
        Ok(Some(outcome)) => entry(lines, "active", "", vec![format!("nothing: it has ended in {outcome}")]),
        _ if active.is_empty() => entry(lines, "active", "", vec!["nothing".into()]),
        _ => {}
    }

    let is_variable = |index: usize| matches!(places[index], Place::Key(key) if program[key].board.is_none());
    let keys =
        crowd.keys(agent.id).unwrap_or_default().into_iter().enumerate().filter(|&(index, _)| !is_variable(index));
    entry(lines, "keys", ",", keys.map(|(_, (name, value))| format!("{name} = {}", spell(&value))).collect());

    let matters = |change: &Change| {
        let is_named = named.iter().any(|&key| agent.index(key) == Some(change.key));
        is_named
            || schema.parts.iter().any(|part| part.reads.contains(&change.key))
            || change.writer.is_none() && !is_variable(change.key as usize)
    };
    let decisions = agent.decisions.last(matters);
    lines.extend((!decisions.is_empty()).then(|| "  its last decisions:".into()));
    lines.extend(decisions.iter().map(|record| format!("  {}", record.describe(schema))));
}

/// A heading and its items, on as many lines as they need.
fn entry(lines: &mut Vec<String>, heading: &str, separator: &str, items: Vec<String>) {
    for (index, item) in items.iter().enumerate() {
        match lines.last_mut() {
            Some(line) if index > 0 => {
                line.push_str(separator);
                match line.chars().count() + item.chars().count() < WIDTH {
                    true => line.extend([" ", item]),
                    false => lines.push(format!("{:10}{item}", "")),
                }
            }
            _ => lines.push(format!("  {:8}{item}", format!("{heading}:"))),
        }
    }
}
