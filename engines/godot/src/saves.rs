//! Save games. Nodes are known by their paths. A suspended method cannot be saved, so it is called again.

use std::collections::BTreeMap;
use std::rc::Rc;

use godot::prelude::*;
use ramus::{AgentId, Carried, Outcome, Population, PopulationSnapshot, SquadId, TaskHandle, Value};
use serde::{Deserialize, Serialize};

use crate::agent::RamusAgent;
use crate::host::{Arguments, Run};
use crate::member::Member;
use crate::stage::{SquadName, Stage};
use crate::{entities, world};

/// Its last byte is the version of all that follows.
const HEADER: &[u8] = b"Ramus for Godot\x01";

#[derive(Serialize, Deserialize)]
struct Saved {
    entities: entities::Saved,
    stages: Vec<SavedStage>,
}

#[derive(Serialize, Deserialize)]
struct SavedStage {
    file: String,
    trees: Vec<String>,
    squads: BTreeMap<SquadName, SquadId>,
    agents: Vec<SavedAgent>,
    snapshot: PopulationSnapshot,
}

#[derive(Serialize, Deserialize)]
struct SavedAgent {
    path: String,
    tree: String,
    id: AgentId,
    runs: Vec<SavedRun>,
    services: Vec<(String, Vec<Value>)>,
}

#[derive(Serialize, Deserialize)]
struct SavedRun {
    handle: TaskHandle,
    name: String,
    args: Vec<Value>,
    /// Of one that has finished or is aborting, and so is not called again.
    outcome: Option<Outcome>,
    /// What the `out` parameters hold, which their keys may not yet.
    outs: Vec<Option<Value>>,
}

pub fn save() -> Vec<u8> {
    world::start_waiting();
    let stages = world::stages().into_iter().filter(|stage| !stage.members.borrow().is_empty()).map(|stage| {
        stage.catch_up();
        SavedStage {
            file: stage.file.clone(),
            trees: stage.trees.borrow().clone(),
            squads: stage.squads.borrow().clone(),
            agents: stage.members().iter().filter_map(|member| save_agent(member)).collect(),
            snapshot: stage.all.borrow().snapshot(),
        }
    });
    let saved = Saved { stages: stages.collect(), entities: entities::save() };
    let body = postcard::to_extend(&saved, Vec::new()).expect("a vector takes any bytes");
    [HEADER, &checksum(&body), &body].concat()
}

/// FNV-1a.
fn checksum(bytes: &[u8]) -> [u8; 8] {
    let add = |sum: u64, byte: &u8| (sum ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3);
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, add).to_le_bytes()
}

fn save_agent(member: &Member) -> Option<SavedAgent> {
    let save_run = |run: &Rc<Run>| SavedRun {
        handle: run.handle,
        name: run.args.binding.declared.name.clone(),
        args: run.args.values.borrow().clone(),
        outcome: run.task.bind().outcome.or(run.task.bind().is_aborted.then_some(Outcome::Failure)),
        outs: run.args.outs.iter().map(|out| run.args.read(member, out).ok()).collect(),
    };
    Some(SavedAgent {
        path: member.node()?.get_path().to_string(),
        tree: member.tree.clone(),
        id: member.id,
        runs: member.runs.borrow().iter().map(save_run).collect(),
        services: member.services.borrow().clone(),
    })
}

pub fn load(bytes: &[u8]) -> Result<(), String> {
    let rest = bytes.strip_prefix(HEADER).ok_or("it is not from `Ramus.save_state`, or is from a later release")?;
    let whole = rest.split_first_chunk().filter(|(sum, body)| **sum == checksum(body));
    let saved: Saved = whole.and_then(|(_, body)| postcard::from_bytes(body).ok()).ok_or("it is damaged")?;
    let root = world::root().ok_or("there is no scene tree")?;
    let restored = saved.stages.iter().map(restore).collect::<Result<Vec<_>, _>>()?;

    for member in world::members() {
        member.node().inspect(|node| RamusAgent::start_anew(node.clone().cast()));
    }
    entities::load(&saved.entities, &root);
    let (mut resumed, mut missing) = (Vec::new(), Vec::new());
    for (saved, (stage, mut all, carried)) in saved.stages.into_iter().zip(restored) {
        stage.trees.replace(saved.trees.clone());
        stage.squads.replace(saved.squads.clone());
        for agent in saved.agents {
            let squad = all.squad_of(agent.id).ok().flatten();
            let squad = saved.squads.iter().find(|it| Some(*it.1) == squad).map_or("", |((name, _), _)| name);
            let node = root.get_node_or_null(agent.path.as_str()).and_then(|node| node.try_cast().ok());
            let Some(member) = node.and_then(|node| RamusAgent::adopt(node, &stage, &agent.tree, agent.id, squad))
            else {
                _ = all.remove(&mut (), agent.id);
                missing.push(agent.path);
                continue;
            };
            member.result.set(all.crowd(agent.id).and_then(|crowd| crowd.result(agent.id)).ok().flatten());
            if saved.trees.iter().zip(&carried).any(|(tree, carried)| *tree == agent.tree && !carried.restarted()) {
                resumed.push((member, agent));
            }
        }
        stage.end_empty_squads(&mut all);
        stage.all.replace(all);
        stage.catch_up();
    }
    if let Some(first) = missing.first() {
        godot_warn!("the scene lacks {} of the saved agents, such as {first}; they were dropped", missing.len());
    }
    resumed.into_iter().for_each(|(member, agent)| resume(&member, agent));
    Ok(())
}

fn restore(saved: &SavedStage) -> Result<(Rc<Stage>, Population, Vec<Carried>), String> {
    let stage = world::stage(&saved.file);
    let program = stage.program().ok_or_else(|| format!("{} has errors", saved.file))?;
    let mut all = Population::new();
    let added = saved.trees.iter().try_for_each(|tree| all.add(program.crowd(tree)?));
    let carried = added.and_then(|()| all.restore(&saved.snapshot)).map_err(|error| error.to_string())?;
    Ok((stage, all, carried))
}

fn resume(member: &Member, saved: SavedAgent) {
    let arguments = |name: &str, values: Vec<Value>| {
        let binding = member.binding(name).filter(|it| it.declared.params.len() == values.len());
        Some(Arguments::new(binding.filter(|_| !member.has_left.get())?, values))
    };
    for (name, values) in saved.services {
        let Some(args) = arguments(&name, values.clone()) else { continue };
        member.services.borrow_mut().push((name, values));
        args.call(member, &args.binding.enter, Variant::nil());
    }
    for saved in saved.runs {
        let Some(args) = arguments(&saved.name, saved.args) else { continue };
        for ((at, out), value) in args.outs.iter().zip(&saved.outs) {
            if let Some(value) = value {
                out.clone().bind_mut().value = crate::convert::to_variant(&args.binding.declared.params[*at].ty, value);
            }
        }
        let run = Run::new(saved.handle, args);
        member.runs.borrow_mut().push(run.clone());
        match saved.outcome {
            Some(outcome) => run.task.clone().bind_mut().finish(outcome == Outcome::Success),
            None if run.args.lacks_a_node() => run.task.clone().bind_mut().finish(false),
            None => run.start(member),
        }
    }
}
