//! Reads a recording. In one that it accepts, every number refers to something that is there, and parts form a tree.

use std::collections::HashMap;
use std::io::{BufRead, Read};

use ramus::recording::{Event, FORMAT, Failure, Header, Part, PartKind, Tree, Type, VERSION};
use serde::Deserialize;

#[derive(Default)]
pub struct Recording {
    pub trees: Vec<Tree>,
    pub events: Vec<Event>,
    pub failure: Option<Failure>,
    pub dropped: u64,
    /// Whether its last line is only partly there.
    pub cut_off: bool,
    /// The tree that each agent runs.
    agents: HashMap<u64, usize>,
}

/// A file whose first line is longer is no recording, and is not read to its end to find that out.
const MAX_HEADER: u64 = 1 << 16;

/// The error completes a sentence that begins with the file's name.
pub fn read(mut input: impl BufRead) -> Result<Recording, String> {
    let unreadable = |error| format!("cannot be read: {error}");
    let mut line = Vec::new();
    input.by_ref().take(MAX_HEADER).read_until(b'\n', &mut line).map_err(unreadable)?;
    let mut recording = Recording { dropped: header(&line)?.dropped, ..Recording::default() };
    for number in 2.. {
        line.clear();
        if input.read_until(b'\n', &mut line).map_err(unreadable)? == 0 {
            break;
        }
        match recording.add(line.trim_ascii()) {
            Err(_) if !line.ends_with(b"\n") => recording.cut_off = true,
            added => added.map_err(|problem| format!("is damaged in line {number}: {problem}"))?,
        }
    }
    match (recording.events.is_empty(), recording.cut_off) {
        (true, true) => Err("was cut off before its first event".into()),
        (true, false) => Err("holds no event; a game records only the agents whose trace is on".into()),
        _ => Ok(recording),
    }
}

fn header(line: &[u8]) -> Result<Header, String> {
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
    let fields: serde_json::Value = serde_json::from_slice(line).unwrap_or_default();
    match fields["version"].as_u64() {
        _ if line.is_empty() => Err("is empty".into()),
        _ if fields["format"] != FORMAT => Err("is not a recording; `ramus run --record FILE` writes one".into()),
        Some(VERSION) => parse(line).map_err(|problem| format!("is damaged in line 1: {problem}")),
        Some(version @ VERSION..) => {
            Err(format!("is a recording of version {version}, and this ramus reads up to {VERSION}; use a newer one"))
        }
        _ => Err("is damaged in line 1: it has no valid version".into()),
    }
}

fn parse<'a, T: Deserialize<'a>>(line: &'a [u8]) -> Result<T, String> {
    serde_json::from_slice(line).map_err(|error| error.to_string().replace(" at line 1 column ", " at column "))
}

fn require(holds: bool, problem: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(problem.into()) }
}

impl Recording {
    /// Any line but the first.
    pub fn add(&mut self, line: &[u8]) -> Result<(), String> {
        #[derive(Deserialize)]
        struct Head {
            r#type: Type,
        }
        if line.is_empty() {
            return Ok(());
        }
        match parse::<Head>(line)?.r#type {
            Type::Unknown => {}
            Type::Failure => self.failure = Some(parse(line)?),
            Type::Tree => {
                let tree = parse(line)?;
                check_tree(&tree)?;
                self.trees.push(tree);
            }
            _ => {
                let event = parse(line)?;
                self.check_event(&event)?;
                self.events.push(event);
            }
        }
        Ok(())
    }

    fn check_event(&mut self, event: &Event) -> Result<(), String> {
        if event.ty == Type::Begin {
            let tree = event.tree.map(|tree| tree as usize).filter(|&tree| tree < self.trees.len());
            let tree = tree.ok_or("it names no tree that an earlier line holds")?;
            let keys = event.keys.as_ref().map(Vec::len);
            require(keys == Some(self.trees[tree].keys.len()), "it does not have one value for each key")?;
            require(event.active.is_some(), "missing field `active`")?;
            self.agents.insert(event.agent, tree);
        }
        let tree = &self.trees[*self.agents.get(&event.agent).ok_or("its agent has no `begin` line before it")?];
        let writers = event.writes.iter().filter_map(|write| write.by);
        let named = writers.chain(event.worths.iter().map(|worth| worth.part)).chain(event.overrides);
        let named = named.chain(event.reached.iter().copied()).chain(event.toward);
        let mut parts = named.chain(event.part).chain(event.by).chain(event.active.iter().flatten().copied());
        require(parts.all(|part| (part as usize) < tree.parts.len()), "it names a part that its tree lacks")?;
        let mut keys = event.writes.iter().map(|write| write.key as usize);
        require(keys.all(|key| key < tree.keys.len()), "it names a key that its tree lacks")
    }
}

fn check_tree(tree: &Tree) -> Result<(), String> {
    let is_node = |part: &Part| match part.kind {
        PartKind::Composite | PartKind::Task | PartKind::Call => true,
        PartKind::Decorator | PartKind::Service => false,
    };
    for (id, part) in tree.parts.iter().enumerate() {
        let placed = match part.parent.map(|parent| parent as usize) {
            Some(parent) => tree.parts.get(parent).is_some_and(is_node) && (parent < id || !is_node(part)),
            None => is_node(part),
        };
        require(placed, "a part has a parent that cannot hold it")?;
        require(
            part.reads.iter().all(|&key| (key as usize) < tree.keys.len()),
            "a part reads a key that is not there",
        )?;
    }
    require(tree.parts.iter().filter(|part| part.parent.is_none()).count() == 1, "the tree has no single top node")
}
