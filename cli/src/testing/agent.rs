//! One agent of a test, and what its trace has told so far.

use std::collections::BTreeMap;

use ramus::{AgentId, Entity, Value};
use ramus_compiler::hir::{self, Place, Target};
use ramus_compiler::plan::tree::InstanceId;
use ramus_runtime::schema::{PartId, Schema};
use ramus_runtime::trace::{Arguments, Letter, Occurrence, Party, Record};

use super::Build;
use super::counts::{Counts, count};
use super::decisions::Decisions;

pub struct Agent<'b, 'a> {
    pub build: &'b Build<'a>,
    pub id: AgentId,
    /// The test's time when it was added.
    pub added: i64,
    /// For each part of the tree.
    pub counts: Vec<Counts>,
    /// Logged since the last `logged`.
    pub lines: Vec<String>,
    pub decisions: Decisions,
    /// For each part, its runs, if the test asks about its arguments.
    runs: Vec<Option<Vec<Run>>>,
    /// What it has sent of the messages that the test asks about, and how often in a row.
    sent: BTreeMap<u32, Vec<(Letter, Party, u32)>>,
}

/// Runs that followed each other with the same arguments.
struct Run {
    args: Arguments,
    counts: Counts,
}

/// What a test asks about: some nodes, and perhaps only those of their runs that had some arguments.
pub struct Asked<'v> {
    parts: Vec<PartId>,
    args: Vec<(&'v str, &'v Value)>,
}

impl Asked<'_> {
    fn fits(&self, run: &Run) -> bool {
        self.args.iter().all(|&(name, value)| run.args.iter().any(|(known, had)| **known == *name && had == value))
    }
}

impl<'b, 'a> Agent<'b, 'a> {
    /// `targets` are all that the test asks about.
    pub fn new(build: &'b Build<'a>, id: AgentId, added: i64, targets: &[&Target]) -> Self {
        let parts = &build.plan.tree.parts;
        let (counts, runs) = (vec![Counts::default(); parts.len()], parts.iter().map(|_| None).collect());
        let (lines, decisions, sent) = Default::default();
        let mut agent = Self { build, id, added, counts, lines, decisions, runs, sent };
        for target in targets {
            match target {
                Target::Runs(..) => {
                    agent.parts(target).into_iter().for_each(|part| agent.runs[part.0 as usize] = Some(Vec::new()))
                }
                Target::Sent { message, .. } => _ = agent.sent.insert(message.0, Vec::new()),
                Target::Named(_) | Target::Label(_) | Target::Index(_) | Target::Message(_) => {}
            }
        }
        agent
    }

    pub fn schema(&self) -> &'b Schema {
        self.build.shipped.schema()
    }

    pub fn index(&self, key: hir::KeyId) -> Option<u32> {
        self.build.plan.tree.key(Place::Key(key), InstanceId(0))
    }

    pub fn note(&mut self, record: &Record) {
        count(&mut self.counts, &record.what, &self.build.plan.tree);
        match &record.what {
            Occurrence::Start(part, args) if let Some(runs) = &mut self.runs[part.0 as usize] => {
                if runs.last().is_none_or(|run| run.args != *args) {
                    runs.push(Run { args: args.clone(), counts: Counts::default() });
                }
                runs.last_mut().into_iter().for_each(|run| run.counts.started += 1);
            }
            Occurrence::Abort(part, _) if let Some(runs) = &mut self.runs[part.0 as usize] => {
                runs.last_mut().into_iter().for_each(|run| run.counts.aborted += 1);
            }
            Occurrence::Sent(letter, to) if let Some(sent) = self.sent.get_mut(&letter.message) => {
                match sent.last_mut() {
                    Some((last, receiver, count)) if last.args == letter.args && receiver == to => *count += 1,
                    _ => sent.push((letter.clone(), *to, 1)),
                }
            }
            _ => {}
        }
        self.decisions.note(record);
    }

    /// The nodes that a name or a label means.
    pub fn parts(&self, target: &Target) -> Vec<PartId> {
        let tree = &self.build.plan.tree;
        tree.targets(target, self.build.files).into_iter().map(|node| tree[node].part).collect()
    }

    /// `values` are the arguments of the call that asks.
    pub fn asked<'v>(&self, target: &Target, values: &'v [Value]) -> Asked<'v>
    where
        'a: 'v,
    {
        let program = self.build.plan.tree.program;
        let params = if let Target::Runs(_, params) | Target::Sent { params, .. } = target { &params[..] } else { &[] };
        Asked {
            parts: self.parts(target),
            args: params.iter().map(|&id| &*program[id].decl.name).zip(values).collect(),
        }
    }

    pub fn count(&self, asked: &Asked, count: fn(&Counts) -> u32) -> Value {
        let of_part = |part: &PartId| match &self.runs[part.0 as usize] {
            Some(runs) => {
                runs.iter().filter(|run| asked.fits(run)).map(|run| count(&run.counts)).fold(0, u32::wrapping_add)
            }
            None => count(&self.counts[part.0 as usize]),
        };
        Value::Int(asked.parts.iter().map(of_part).fold(0, u32::wrapping_add) as i32)
    }

    /// How many of a message it has sent with some arguments, perhaps to one receiver. `own` is its entity.
    pub fn count_sent(&self, message: hir::MessageId, asked: &Asked, to: Option<Party>, own: Entity) -> Value {
        let fits = |(letter, receiver, _): &&(Letter, Party, u32)| {
            let has = |&arg| matches!(&letter.args, Some(Value::Struct(args)) if args.fields().any(|had| had == arg));
            let receiver = if *receiver == Party::Itself { Party::Entity(own) } else { *receiver };
            to.is_none_or(|to| to == receiver) && asked.args.iter().all(has)
        };
        Value::Int(self.sent[&message.0].iter().filter(fits).map(|sent| sent.2).fold(0, u32::wrapping_add) as i32)
    }

    /// Whether an active node is one of those asked about.
    pub fn is_asked(&self, asked: &Asked, part: PartId) -> bool {
        asked.parts.contains(&part)
            && self.runs[part.0 as usize].iter().flatten().next_back().is_none_or(|run| asked.fits(run))
    }
}
