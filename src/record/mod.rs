//! Recordings: the events of traced agents, with their trees, in the format that `ramus view` reads.

mod agents;
pub mod format;
mod lines;

use std::collections::VecDeque;
use std::sync::{Arc, Weak};
use std::{fmt, io};

use ramus_runtime::engine::image::Image;
use ramus_runtime::trace::Occurrence;

use crate::Event;
pub(crate) use agents::Agent;
use agents::Agents;

/// Writes a recording as the game runs, for `ramus view`. What has been written survives a crash.
///
/// Give it all events of the chosen agents from the moment that their [traces](crate::Crowd::trace) are turned on.
/// Crowds of different trees may share a recorder. A recording holds the whole text of the trees' scripts.
///
/// ```
/// # use std::time::Duration;
/// # struct Game;
/// # impl ramus::DynamicHost for Game {}
/// # let mut crowd = ramus::compile_str("tree Main { wait(1s) }")?.crowd("Main")?;
/// # let (agent, mut game, file) = (crowd.spawn(ramus::Entity(7), &[])?, Game, Vec::new());
/// let mut recorder = ramus::Recorder::new(file);
/// crowd.trace(agent, true)?;
/// for _frame in 0..100 {
///     crowd.tick(&mut game, Duration::from_millis(16));
///     recorder.record(&crowd.take_events())?;
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Recorder<W> {
    out: W,
    agents: Agents,
    pending: Pending,
    failed: bool,
}

impl<W: io::Write> Recorder<W> {
    /// Nothing is written until the first call of [`record`](Self::record).
    pub fn new(out: W) -> Self {
        Self { out, agents: Agents::default(), pending: Pending::new(0), failed: false }
    }

    /// Writes the events in one piece and flushes, so the writer needs no buffer.
    ///
    /// After an error the recording ends there, as after a crash, and every later call fails.
    pub fn record(&mut self, events: &[Event]) -> io::Result<()> {
        if self.failed {
            return Err(io::Error::other("the recording has ended, because an earlier write failed"));
        }
        events.iter().for_each(|event| self.pending.event(self.agents.of(event), event));
        self.pending.send(&mut self.out).inspect_err(|_| self.failed = true)
    }

    /// Gives the writer back.
    pub fn into_inner(self) -> W {
        self.out
    }
}

/// Keeps the last events of a game in memory, to be saved as a recording when something has gone wrong.
///
/// It is fed as a [`Recorder`] is. It remembers the keys and the active path that the dropped events led to.
pub struct RingRecorder {
    events: VecDeque<Event>,
    capacity: usize,
    dropped: u64,
    /// As they were before the first of `events`.
    agents: Agents,
}

impl RingRecorder {
    /// A ring that holds at most `capacity` events, of all agents together.
    pub fn new(capacity: usize) -> Self {
        Self { events: VecDeque::new(), capacity, dropped: 0, agents: Agents::default() }
    }

    /// Adds the events, and drops the oldest to make room.
    pub fn record(&mut self, events: &[Event]) {
        for event in events {
            self.events.push_back(event.clone());
            if self.events.len() > self.capacity
                && let Some(oldest) = self.events.pop_front()
            {
                self.agents.of(&oldest).follow(oldest.record());
                self.dropped += 1;
            }
        }
    }

    /// Writes what the ring holds as a whole recording. The ring stays as it is.
    pub fn save(&self, mut out: impl io::Write) -> io::Result<()> {
        let (mut agents, mut pending) = (self.agents.clone(), Pending::new(self.dropped));
        agents.iter_mut().filter(|agent| !agent.removed).for_each(|agent| pending.begin(agent, false));
        self.events.iter().for_each(|event| pending.event(agents.of(event), event));
        pending.send(&mut out)
    }
}

impl<W> fmt::Debug for Recorder<W> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Recorder").finish_non_exhaustive()
    }
}

impl fmt::Debug for RingRecorder {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("RingRecorder").field("capacity", &self.capacity).finish_non_exhaustive()
    }
}

/// Whole lines that have yet to be written.
pub(crate) struct Pending {
    pub bytes: Vec<u8>,
    /// The trees that have their line and are still alive, with their numbers.
    trees: Vec<(Weak<Image>, u32)>,
    tree_count: u32,
    texts: lines::Texts,
}

impl Pending {
    pub fn new(dropped: u64) -> Self {
        let mut pending = Self { bytes: Vec::new(), trees: Vec::new(), tree_count: 0, texts: lines::Texts::new() };
        pending.line(&format::Header { format: format::FORMAT.into(), version: format::VERSION, dropped });
        pending
    }

    fn line(&mut self, line: &impl serde::Serialize) {
        serde_json::to_writer(&mut self.bytes, line).expect("every line can be written as JSON");
        self.bytes.push(b'\n');
    }

    fn begin(&mut self, agent: &mut Agent, restarted: bool) {
        let known = self.trees.iter().find(|(tree, _)| tree.as_ptr() == Arc::as_ptr(&agent.image));
        let tree = known.map(|&(_, number)| number).unwrap_or_else(|| {
            let line = lines::tree(agent.image.schema(), &mut self.texts);
            self.line(&line);
            self.trees.retain(|(tree, _)| tree.strong_count() > 0);
            self.trees.push((Arc::downgrade(&agent.image), self.tree_count));
            self.tree_count += 1;
            self.tree_count - 1
        });
        self.line(&lines::begin(agent, tree, restarted));
        agent.introduced = true;
    }

    pub fn event(&mut self, agent: &mut Agent, event: &Event) {
        let record = event.record();
        if let Occurrence::Begin { restarted, .. } = record.what {
            agent.follow(record);
            return self.begin(agent, restarted);
        }
        if !agent.introduced {
            self.begin(agent, false);
        }
        let before = agent.active.clone();
        agent.follow(record);
        let active = (agent.active != before).then(|| lines::active(agent));
        self.line(&format::Event { active, ..lines::event(agent, record) });
    }

    fn send(&mut self, out: &mut impl io::Write) -> io::Result<()> {
        if !self.bytes.is_empty() {
            out.write_all(&self.bytes)?;
            self.bytes.clear();
            out.flush()?;
        }
        Ok(())
    }
}
