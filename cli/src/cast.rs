//! Who takes part in `ramus run`: the trees, their agents, and the ways to address those.

use std::ops::Range;
use std::sync::Arc;

use ramus::{AgentId, Crowd, Population};
use ramus_compiler::diagnostics::one_of;
use ramus_compiler::hir::TreeId;
use ramus_compiler::{Analysis, Engine, Subject};
use ramus_runtime::engine::image::Image;
use ramus_runtime::schema::Schema;
use ramus_runtime::value::{Entity, Value};

use crate::console::{Failure, Result, printable};
use crate::script;

pub const MAX_AGENTS: u32 = 10_000_000;

/// The agents of one tree.
pub struct Group {
    pub tree: TreeId,
    image: Arc<Image>,
    /// An agent's number is also its entity.
    pub numbers: Range<u32>,
}

pub struct Cast {
    pub groups: Vec<Group>,
}

/// Reads `TREE` or `TREE=N`.
pub fn counted(text: &str) -> std::result::Result<(String, u32), String> {
    let (tree, count) = text.split_once('=').unwrap_or((text, "1"));
    let count = count.trim().parse().ok().filter(|count| (1..=MAX_AGENTS).contains(count));
    let count = count.filter(|_| is_word(tree.trim()));
    count
        .map(|count| (tree.trim().into(), count))
        .ok_or(format!("write it as TREE or TREE=N, with N from 1 to {MAX_AGENTS}"))
}

fn is_word(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || !c.is_ascii())
}

impl Group {
    pub fn schema(&self) -> &Schema {
        self.image.schema()
    }
}

impl Cast {
    pub fn new(analysis: &Arc<Analysis>, trees: &[(TreeId, u32)], engine: Engine) -> Result<Self> {
        let mut cast = Self { groups: Vec::new() };
        for &(tree, count) in trees {
            if cast.groups.iter().any(|group| group.tree == tree) {
                let name = &analysis.program[tree].decl.name;
                return Err(Failure::Call(format!(
                    "--spawn {name} is given twice; write --spawn {name}=N for N agents"
                )));
            }
            let image = script::image(analysis, Subject::Mocked(tree), engine)?;
            cast.groups.push(Group { tree, image, numbers: cast.count()..cast.count().saturating_add(count) });
        }
        Ok(cast)
    }

    pub fn count(&self) -> u32 {
        self.groups.last().map_or(0, |group| group.numbers.end)
    }

    /// An agent's number, with its tree if there are several.
    pub fn who(&self, number: u64) -> (u64, Option<&str>) {
        let group = self.groups.iter().find(|group| number < group.numbers.end.into());
        (number, group.filter(|_| self.groups.len() > 1).map(|group| &*group.schema().tree))
    }

    /// What stands before each line of an agent's trace.
    pub fn margin(&self, number: u64) -> String {
        let width = self.groups.iter().map(|group| group.schema().tree.chars().count()).max().unwrap_or(0);
        match self.who(number) {
            (_, Some(tree)) => format!("agent {number:<3} {tree:<width$}"),
            _ if self.count() > 1 => format!("agent {number:<3}"),
            _ => String::new(),
        }
    }

    /// The groups that have some of these agents, each with those.
    pub fn among(&self, agents: Range<u32>) -> impl Iterator<Item = (&Group, Range<u32>)> {
        let shares = self
            .groups
            .iter()
            .map(move |group| (group, group.numbers.start.max(agents.start)..group.numbers.end.min(agents.end)));
        shares.filter(|(_, share)| !share.is_empty())
    }

    /// Takes `NUMBER:` or `TREE:` off the front, and gives the agents that are meant. With neither, those are all.
    pub fn addressed<'a>(&self, text: &'a str) -> std::result::Result<(Range<u32>, &'a str), String> {
        let Some((who, rest)) =
            text.split_once(':').map(|(who, rest)| (who.trim(), rest.trim())).filter(|(who, _)| is_word(who))
        else {
            return Ok((0..self.count(), text));
        };
        if who.bytes().all(|byte| byte.is_ascii_digit()) {
            return match (who.parse::<u32>(), self.count() - 1) {
                (Ok(number), last) if number <= last => Ok((number..number + 1, rest)),
                (_, 0) => Err(format!("there is no agent {who}; the only one is 0")),
                (_, last) => Err(format!("there is no agent {who}; they are numbered from 0 to {last}")),
            };
        }
        let group = self.groups.iter().find(|group| group.schema().tree == who).ok_or_else(|| {
            let trees = one_of(self.groups.iter().map(|group| &group.schema().tree));
            format!("no agent runs a tree `{}`; before the `:`, write an agent's number or {trees}", printable(who))
        })?;
        Ok((group.numbers.clone(), rest))
    }

    /// Gives the agents by number. They are all in one squad, and `args` gives each its tree's arguments.
    pub fn spawn<'a>(
        &self,
        seed: u64,
        args: impl Fn(&Schema, u32) -> Vec<(&'a str, Value)>,
    ) -> Result<(Population, Vec<AgentId>)> {
        let (mut population, mut agents) = (Population::new(), Vec::new());
        // A crowd is a squad already.
        let squad = (self.groups.len() > 1).then(|| population.add_squad());
        for group in &self.groups {
            // Two crowds with one seed would draw the same numbers.
            let seed = seed.wrapping_add(group.numbers.start.into());
            population.add(Crowd::from_image(group.image.clone())?.with_seed(seed))?;
            for number in group.numbers.clone() {
                let agent = population
                    .spawn(&group.schema().tree, Entity(number.into()), &args(group.schema(), number))
                    .map_err(|error| {
                        let whom = if number == group.numbers.start {
                            String::new()
                        } else {
                            format!(" to agent {number} too")
                        };
                        Failure::Call(format!("{error}; give it{whom} with --set"))
                    })?;
                squad.map(|squad| population.join(agent, squad)).transpose()?;
                agents.push(agent);
            }
        }
        Ok((population, agents))
    }
}
