//! A population's methods for one agent, which its crowd carries out.

use super::{OfScript, Population};
#[cfg(doc)]
use crate::crowd::Crowd;
use crate::crowd::{Tree, obey};
use crate::error::{Error, ErrorKind};
use crate::host::{Bindings, Data, Dynamic, Key, Message, TypedMessage};
use crate::ids::{AgentId, TaskHandle};
use crate::outcome::Outcome;
use crate::snapshot::{AgentSnapshot, Carried};
use crate::value::{Entity, Value};

impl Population<Dynamic> {
    /// Adds an agent to the crowd of a tree, as [`Crowd::spawn`] does.
    pub fn spawn(&mut self, tree: &str, entity: Entity, args: &[(&str, Value)]) -> Result<AgentId, Error> {
        self.with_crowd(self.crowd_of_tree(tree)?, |crowd| crowd.spawn(entity, args))
    }
}

impl<S> Population<S> {
    fn crowd_of_tree(&self, tree: &str) -> Result<usize, Error> {
        let lacking = || Error::new(ErrorKind::UnknownName, format!("no crowd of `{tree}` has been added"));
        self.crowds.iter().rposition(|crowd| crowd.schema().tree == tree).ok_or_else(lacking)
    }

    /// Adds an agent to the crowd of a tree, as [`Crowd::spawn_with`] does.
    pub fn spawn_with<T: Tree + OfScript<Script = S>>(&mut self, entity: Entity, tree: T) -> Result<AgentId, Error> {
        let index = self.crowd_of_tree(T::NAME)?;
        Ok(self.crowds[index].add_with(entity, tree))
    }

    /// The agents of all crowds, in the order in which they tick.
    pub fn agents(&self) -> impl Iterator<Item = AgentId> {
        self.crowds.iter().flat_map(|crowd| crowd.agents())
    }

    /// As [`Crowd::get`]. A key that the agent's tree lacks is an error.
    pub fn get<V: Data, Board>(&self, agent: AgentId, key: Key<V, Board>) -> Result<V, Error> {
        let crowd = self.crowd(agent)?;
        crowd.read(agent, crowd.find(key)?).map(V::load)
    }

    /// As [`Crowd::set`]. A key that the agent's tree lacks is an error.
    pub fn set<V: Data, Board>(&mut self, agent: AgentId, key: Key<V, Board>, value: V) -> Result<(), Error> {
        self.with_crowd_of(agent, |crowd| {
            crowd.write(agent, crowd.find(key)?, V::TYPE, |sink, at| value.store(sink, at))
        })
    }

    /// As [`Crowd::get_by_name`].
    pub fn get_by_name(&self, agent: AgentId, key: &str) -> Result<Value, Error> {
        self.crowd(agent)?.get_by_name(agent, key)
    }

    /// As [`Crowd::set_by_name`].
    pub fn set_by_name(&mut self, agent: AgentId, key: &str, value: &Value) -> Result<(), Error> {
        self.with_crowd_of(agent, |crowd| crowd.set_by_name(agent, key, value))
    }

    /// As [`Crowd::send`].
    pub fn send(&mut self, agent: AgentId, message: Message) -> Result<(), Error> {
        self.with_crowd_of(agent, |crowd| crowd.send_plain(agent, message))
    }

    /// As [`Crowd::send_typed`].
    pub fn send_typed<M: TypedMessage>(&mut self, agent: AgentId, message: M) -> Result<(), Error> {
        self.with_crowd_of(agent, |crowd| crowd.send_arguments(agent, message))
    }

    /// As [`Crowd::send_by_name`].
    pub fn send_by_name(&mut self, agent: AgentId, message: &str) -> Result<(), Error> {
        self.with_crowd_of(agent, |crowd| crowd.send_by_name(agent, message))
    }

    /// As [`Crowd::send_with`].
    pub fn send_with(&mut self, agent: AgentId, message: &str, args: &[(&str, Value)]) -> Result<(), Error> {
        self.with_crowd_of(agent, |crowd| crowd.send_with(agent, message, args))
    }

    /// As [`Crowd::finish`].
    pub fn finish(&mut self, task: TaskHandle, outcome: Outcome) -> Result<(), Error> {
        self.with_crowd_of(task.agent, |crowd| crowd.finish(task, outcome))
    }

    /// As [`Crowd::stop`].
    pub fn stop(&mut self, agent: AgentId) -> Result<(), Error> {
        self.with_crowd_of(agent, |crowd| crowd.stop(agent))
    }

    /// As [`Crowd::restart`].
    pub fn restart(&mut self, agent: AgentId, reset: bool) -> Result<(), Error> {
        self.with_crowd_of(agent, |crowd| crowd.restart(agent, reset))
    }

    /// As [`Crowd::pause`].
    pub fn pause(&mut self, agent: AgentId) -> Result<(), Error> {
        self.with_crowd_of(agent, |crowd| crowd.pause(agent))
    }

    /// As [`Crowd::resume`].
    pub fn resume(&mut self, agent: AgentId) -> Result<(), Error> {
        self.with_crowd_of(agent, |crowd| crowd.resume(agent))
    }

    /// As [`Crowd::trace`].
    pub fn trace(&mut self, agent: AgentId, on: bool) -> Result<(), Error> {
        self.with_crowd_of(agent, |crowd| crowd.trace(agent, on))
    }

    /// As [`Crowd::forget`].
    pub fn forget(&mut self, agent: AgentId) -> Result<(), Error> {
        self.with_crowd_of(agent, |crowd| crowd.forget(agent))
    }

    /// As [`Crowd::remove`].
    pub fn remove<H: ?Sized>(&mut self, host: &mut H, agent: AgentId) -> Result<(), Error>
    where
        S: Bindings<H>,
    {
        self.with_crowd_of(agent, |crowd| crowd.remove_now(host, agent))?;
        obey::settle(&mut self.crowds, host);
        Ok(())
    }

    /// As [`Crowd::restore_agent`]. It is in its crowd's own squad until it joins another.
    pub fn restore_agent(&mut self, snapshot: &AgentSnapshot) -> Result<(AgentId, Carried), Error> {
        self.with_crowd(self.crowd_of_tree(&snapshot.0.open()?.shape.tree)?, |crowd| crowd.restore_agent(snapshot))
    }
}
