//! Finishing running tasks between ticks.

use super::Crowd;
use crate::error::{Error, ErrorKind};
use crate::ids::AgentId;
use crate::ids::TaskHandle;
use crate::outcome::Outcome;
use crate::schema::{Lane, LaneNode, PartId};
use crate::state::{Read, life};
use crate::trace::Report;

impl<T> Crowd<T> {
    /// Finishes a running task, or completes its abort. The tree moves on in the next tick.
    ///
    /// A handle whose run is over gives [`ErrorKind::StaleTask`], and changes nothing.
    #[inline]
    pub fn finish(&mut self, task: TaskHandle, outcome: Outcome) -> Result<(), Error> {
        self.conclude(task.agent, self.find_run(task)?, outcome);
        Ok(())
    }

    /// Whether that run of the task goes on, be it only to complete its abort.
    #[inline]
    pub fn is_running(&self, task: TaskHandle) -> bool {
        self.find_run(task).is_ok()
    }

    #[inline]
    fn find_run(&self, task: TaskHandle) -> Result<(u32, PartId), Error> {
        let state = self.slots.state(self.slots.find_sound(task.agent)?);
        let mut is_it = |lane: &Lane, leaf: &LaneNode| {
            let found = leaf.is_extern && state.read(lane.run()) as u32 == task.run;
            (found && lane.is_live(state)).then_some((lane.status, leaf.part))
        };
        let over = || Error::new(ErrorKind::StaleTask, "that run of the task is over");
        self.schema().find_leaf(state, 0, &mut is_it).ok_or_else(over)
    }

    /// Finishes whichever of these tasks are running, extern or not, and says if there was one.
    #[doc(hidden)]
    pub fn finish_parts(&mut self, agent: AgentId, wanted: impl Fn(PartId) -> bool, outcome: Outcome) -> bool {
        let mut any = false;
        while let Ok(slot) = self.slots.find_sound(agent) {
            let state = self.slots.state(slot);
            let mut is_it = |lane: &Lane, leaf: &LaneNode| {
                (leaf.lanes.is_empty() && lane.is_live(state) && wanted(leaf.part)).then_some((lane.status, leaf.part))
            };
            let Some(found) = self.schema().find_leaf(state, 0, &mut is_it) else { break };
            self.conclude(agent, found, outcome);
            any = true;
        }
        any
    }

    #[inline]
    fn conclude(&mut self, agent: AgentId, (offset, part): (u32, PartId), outcome: Outcome) {
        let aborting = life::conclude(self.slots.memory(agent.slot()), offset, outcome);
        self.slots.wake(agent.slot());
        self.report(agent, |_| Report::Finished { part, outcome: (!aborting).then_some(outcome) });
    }
}
