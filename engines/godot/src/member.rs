//! An agent that has started. Its node may be freed in the middle of a tick, so this lives apart from it.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use godot::prelude::*;
use ramus::{AgentId, Entity, Outcome, Population, TaskHandle, TreeInfo, Value};

use crate::host::{Live, Run};
use crate::methods::{Binding, Bindings};
use crate::stage::Stage;
use crate::task::RamusTask;
use crate::{convert, entities, report};

/// What the game asks of an agent. It waits while hooks run.
pub enum Order {
    Set(String, Value),
    Send(String, Vec<(String, Value)>),
    Join(String),
    Stop,
    Restart(bool),
}

pub struct Member {
    pub id: AgentId,
    pub entity: Entity,
    pub tree: String,
    pub stage: Rc<Stage>,
    /// The agent's node and its actor.
    pub owners: [InstanceId; 2],
    pub runs: RefCell<Vec<Rc<Run>>>,
    /// Those that have been entered, with their arguments.
    pub services: RefCell<Vec<(String, Vec<Value>)>>,
    pub result: Cell<Option<Outcome>>,
    pub has_left: Cell<bool>,
    pub live: Live,
    interface: RefCell<Rc<TreeInfo>>,
    bindings: RefCell<Rc<Bindings>>,
    orders: RefCell<Vec<Order>>,
    /// The keys before hooks began to run, for those of other agents.
    seen: RefCell<Vec<Value>>,
}

impl Member {
    pub fn new(stage: &Rc<Stage>, tree: &str, id: AgentId, owners: [InstanceId; 2]) -> Result<Rc<Self>, String> {
        Ok(Rc::new(Self {
            id,
            entity: entities::of(owners[1]),
            tree: tree.into(),
            stage: stage.clone(),
            owners,
            runs: RefCell::default(),
            services: RefCell::default(),
            result: Cell::default(),
            has_left: Cell::default(),
            live: Live::default(),
            interface: stage.interface(tree)?.into(),
            bindings: stage.bindings(tree, owners).into(),
            orders: RefCell::default(),
            seen: RefCell::default(),
        }))
    }

    /// After a reload.
    pub fn rebind(&self) {
        if let Ok(interface) = self.stage.interface(&self.tree) {
            self.interface.replace(interface);
        }
        self.bindings.replace(self.stage.bindings(&self.tree, self.owners));
        self.seen.take();
    }

    pub fn node(&self) -> Option<Gd<Node>> {
        Gd::try_from_instance_id(self.owners[0]).ok().filter(|_| !self.has_left.get())
    }

    pub fn interface(&self) -> Rc<TreeInfo> {
        self.interface.borrow().clone()
    }

    pub fn binding(&self, name: &str) -> Option<Rc<Binding>> {
        self.bindings.borrow().get(name).cloned()
    }

    pub fn run(&self, handle: TaskHandle) -> Option<Rc<Run>> {
        self.runs.borrow().iter().find(|run| run.handle == handle).cloned()
    }

    pub fn end_run(&self, handle: TaskHandle) {
        let Some(run) = self.run(handle) else { return };
        self.runs.borrow_mut().retain(|run| run.handle != handle);
        RamusTask::release(run.task.clone());
    }

    /// Cuts short the slow aborts of an agent that has been wound up.
    pub fn end_runs(&self) {
        self.runs.take().iter().for_each(|run| RamusTask::release(run.task.clone()));
    }

    /// The game's last write if that still waits, or else the latest value that can be had.
    pub fn get(&self, key: &str) -> Option<Value> {
        let written = self.orders.borrow().iter().rev().find_map(|order| match order {
            Order::Set(name, value) if name == key => Some(value.clone()),
            _ => None,
        });
        let seen = || self.seen.borrow().get(self.interface().keys.iter().position(|it| it.name == key)?).cloned();
        let stored = || self.stage.all.try_borrow().ok()?.get_by_name(self.id, key).ok();
        written.or_else(|| self.live.get(key)).or_else(stored).or_else(seen)
    }

    pub fn order(&self, order: Order) {
        self.orders.borrow_mut().push(order);
        if let Ok(mut all) = self.stage.all.try_borrow_mut() {
            self.obey(&mut all);
        }
    }

    /// It runs no hook.
    pub fn obey(&self, all: &mut Population) {
        for order in self.orders.take().into_iter().filter(|_| !self.has_left.get()) {
            let done = match order {
                Order::Set(key, value) => all.set_by_name(self.id, &key, &value),
                Order::Send(message, args) => all.send_with(self.id, &message, &convert::borrowed(&args)),
                Order::Join(squad) => self.stage.join(all, self, &squad),
                Order::Stop => all.stop(self.id),
                Order::Restart(reset) => all.restart(self.id, reset).map(|()| self.result.set(None)),
            };
            done.unwrap_or_else(report);
            self.stage.has_changed.set(true);
        }
    }

    /// Takes freed nodes out of the keys, and notes these for other agents' hooks.
    pub fn review_keys(&self, all: &mut Population) {
        let mut seen = self.seen.borrow_mut();
        seen.clear();
        for key in &self.interface().keys {
            let mut value = all.get_by_name(self.id, &key.name).unwrap_or(Value::None);
            if let Some(rest) =
                entities::holds_freed(&value).then(|| entities::without_freed(&key.ty, &value)).flatten()
            {
                all.set_by_name(self.id, &key.name, &rest).unwrap_or_else(report);
                value = rest;
            }
            seen.push(value);
        }
    }

    /// Tells the tree of the tasks that have finished, and gives them.
    pub fn finish_runs(&self, all: &mut Population) -> Vec<TaskHandle> {
        let finish = |run: &Rc<Run>| {
            _ = all.finish(run.handle, run.task.bind().outcome?);
            Some(run.handle)
        };
        self.runs.borrow().iter().filter(|run| run.args.outs.is_empty()).filter_map(finish).collect()
    }
}
