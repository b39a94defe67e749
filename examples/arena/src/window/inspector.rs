//! The selected agent: what it runs, what it knows, and a recording of its recent past.

use std::collections::VecDeque;
use std::error::Error;
use std::fs::File;

use ramus::{AgentId, Crowd, EventKind, RingRecorder};

use super::{Scene, columns};

const EVENTS_SHOWN: usize = 4;

pub struct Inspector {
    pub agent: AgentId,
    ring: RingRecorder,
    recent: VecDeque<String>,
}

impl Inspector {
    pub fn open(scene: &mut dyn Scene, agent: AgentId) -> Result<Self, ramus::Error> {
        scene.trace(agent, true)?;
        Ok(Self { agent, ring: RingRecorder::new(10_000), recent: VecDeque::new() })
    }

    pub fn close(self, scene: &mut dyn Scene) {
        _ = scene.trace(self.agent, false);
        scene.take_events();
    }

    pub fn follow(&mut self, scene: &mut dyn Scene) {
        let events = scene.take_events();
        self.ring.record(&events);
        let shown = events.iter().filter(|event| matches!(event.kind(), EventKind::Start | EventKind::Abort));
        self.recent.extend(shown.map(|event| event.to_string()));
        self.recent.drain(..self.recent.len().saturating_sub(EVENTS_SHOWN));
    }

    /// Gives the name of the new file.
    pub fn save(&self) -> Result<String, Box<dyn Error>> {
        let mut names = (1..).map(|number| format!("agent-{number}.jsonl"));
        let name = names.find(|name| !std::path::Path::new(name).exists()).unwrap_or_default();
        self.ring.save(File::create_new(&name)?)?;
        Ok(name)
    }

    pub fn lines(&self, scene: &dyn Scene) -> Result<Vec<String>, ramus::Error> {
        Ok(scene.describe(self.agent)?.into_iter().chain(self.recent.iter().cloned()).collect())
    }
}

/// An agent's active branch and its keys.
pub fn describe<T>(kind: &str, crowd: &Crowd<T>, agent: AgentId) -> Result<Vec<String>, ramus::Error> {
    let path = crowd.active_path(agent)?.into_iter().map(|node| node.to_string());
    let keys = crowd.keys(agent)?.into_iter().map(|(name, value)| format!("{name} = {value}"));
    let mut lines = fill(format!("{kind} {}: ", crowd.entity(agent)?.0), path, " > ");
    lines.extend(fill("  ".into(), keys, "   "));
    Ok(lines)
}

/// Puts as many parts on each line as fit.
fn fill(mut line: String, parts: impl IntoIterator<Item = String>, between: &str) -> Vec<String> {
    let mut lines = Vec::new();
    for (index, part) in parts.into_iter().enumerate() {
        if index > 0 {
            line += between;
            if line.len() + part.len() + between.len() > columns() {
                lines.push(std::mem::replace(&mut line, "  ".into()));
            }
        }
        line += &part;
    }
    lines.push(line);
    lines
}
