//! What one thread's agents leave behind in a tick.

use std::any::Any;
use std::sync::Mutex;

use crate::ids::{AgentId, TaskHandle};
use crate::outcome::Outcome;
use crate::state::{Memory, Sink};
use crate::trace::{Party, StampedReport};
use crate::value::{Codec, Entity};

/// Something that a hook or a script asked for, to be done when the tick ends.
#[derive(Clone, Copy)]
pub(crate) enum Command {
    /// A key of that agent's tree, and where its value lies in [`Orders::values`].
    Set(AgentId, u32, usize),
    /// The game's message, in the terms of that agent's tree.
    Send(AgentId, Parcel),
    /// A script's, in the terms of the sender's tree.
    Mail {
        sender: AgentId,
        entity: Entity,
        squad: u32,
        to: Party,
        parcel: Parcel,
    },
    Finish(TaskHandle, Outcome),
    Stop(AgentId),
    Restart(AgentId, bool),
    Remove(AgentId),
}

#[derive(Clone, Copy)]
pub(crate) struct Parcel {
    pub message: u32,
    /// Where its arguments lie in [`Orders::values`].
    pub start: usize,
}

#[derive(Default)]
pub(crate) struct Orders {
    /// Each after the slot of its asker and its own position, by which those of several threads are sorted.
    pub commands: Vec<((u32, u32), Command)>,
    pub values: Vec<u8>,
}

impl Orders {
    /// Keeps the value of `size` bytes that `store` gives, and says where.
    pub fn keep(&mut self, size: u32, codec: &Codec, store: impl FnOnce(&mut Sink)) -> usize {
        let start = self.values.len();
        self.values.resize(start + size as usize, 0);
        store(&mut Sink::new(Memory::new(&mut self.values[start..]), codec));
        start
    }

    pub fn push(&mut self, asker: u32, command: Command) {
        self.commands.push(((asker, self.commands.len() as u32), command));
    }

    /// Takes over those of another.
    pub fn append(&mut self, other: &mut Orders) {
        for ((asker, _), mut command) in other.commands.drain(..) {
            match &mut command {
                Command::Set(.., start) => *start += self.values.len(),
                Command::Send(_, parcel) | Command::Mail { parcel, .. } => parcel.start += self.values.len(),
                Command::Finish(..) | Command::Stop(_) | Command::Restart(..) | Command::Remove(_) => {}
            }
            self.push(asker, command);
        }
        self.values.append(&mut other.values);
    }

    pub fn clear(&mut self) {
        self.commands.clear();
        self.values.clear();
    }
}

#[derive(Default)]
pub(crate) struct Outbox {
    pub orders: Orders,
    pub events: Vec<StampedReport>,
    /// The squads whose keys have changed, perhaps more than once each.
    pub changed: Vec<u32>,
    /// The line being logged. It is kept for its capacity.
    pub line: String,
    /// The first panic of the tick, and the slot of its agent. The mutex only makes a crowd `Sync`.
    pub panic: Option<(usize, Mutex<Box<dyn Any + Send>>)>,
    /// The agent's block and its squad's as they were when a hook panicked.
    pub at_fault: Option<(Vec<u8>, Vec<u8>)>,
}
