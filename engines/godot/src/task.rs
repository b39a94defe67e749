//! What a method gets of its task, and of an `out` parameter. They only take notes, which the host reads.

use godot::classes::object::ConnectFlags;
use godot::prelude::*;
use ramus::Outcome;

use crate::convert::show;
use crate::methods::field;
use crate::{Place, world};

/// One run of an `extern task`.
#[derive(GodotClass)]
#[class(no_init)]
pub struct RamusTask {
    /// Makes an abort last until the method returns.
    #[var]
    pub slow_abort: bool,
    pub outcome: Option<Outcome>,
    pub is_aborted: bool,
    name: String,
    place: Place,
    /// Those that a method may await.
    signals: Vec<StringName>,
    base: Base<RefCounted>,
}

#[godot_api]
impl RamusTask {
    /// In every tick of the agent while the task lasts. What awaits it when the task is over is never resumed.
    #[signal]
    fn ticked(delta: f64);

    /// The tree has left the task, or the agent has left the scene.
    #[signal]
    fn aborted();

    /// The agent has got a message.
    #[signal]
    fn message_received(message: StringName, args: VarDictionary);

    /// A signal that repeats the next emission of another, unless the task is over by then.
    #[func(gd_self)]
    fn until(mut task: Gd<Self>, signal: Signal) -> Signal {
        let source = signal.object_id().map_or(0, InstanceId::to_i64);
        let (id, name) = (task.instance_id(), StringName::from(&format!("{} of {source}", signal.name())));
        if !task.bind().signals.contains(&name) {
            task.bind_mut().signals.push(name.clone());
            task.add_user_signal(&name.to_string());
        }
        let repeated = Signal::from_object_signal(&task, &name);
        let repeat = Callable::from_linked_fn("RamusTask.until", &task, move |args| {
            if let Some(mut task) = Gd::<Self>::try_from_instance_id(id).ok().filter(|task| task.bind().lasts()) {
                task.emit_signal(&name, &Vec::from_iter(args.iter().copied().cloned()));
            }
        });
        signal.connect_flags(&repeat, ConnectFlags::ONE_SHOT);
        repeated
    }

    /// Whether the task has been aborted.
    #[func]
    fn is_aborted(&self) -> bool {
        self.is_aborted
    }

    /// Ends the task before its method returns. It does nothing to one that is over.
    #[func]
    pub fn finish(&mut self, success: bool) {
        self.outcome.get_or_insert(if success { Outcome::Success } else { Outcome::Failure });
    }

    /// After an error, which Godot has shown, a method returns `false` or `null`.
    #[func(rename = _returned)]
    pub fn returned(&mut self, result: Variant) {
        if self.lasts() && !matches!(result.get_type(), VariantType::BOOL | VariantType::NIL) {
            self.place.report(&format!("the task `{}` must return true or false, not {}", self.name, show(&result)));
        }
        self.finish(result.try_to().unwrap_or(false));
    }
}

impl RamusTask {
    pub fn create(name: &str, place: &Place) -> Gd<Self> {
        let (name, place) = (name.into(), place.clone());
        let signals = ["ticked", "aborted", "message_received"].map(StringName::from).into();
        Gd::from_init_fn(|base| Self {
            slow_abort: false,
            outcome: None,
            is_aborted: false,
            name,
            place,
            signals,
            base,
        })
    }

    pub fn lasts(&self) -> bool {
        self.outcome.is_none()
    }

    /// Tells the method, once, unless it has finished.
    pub fn abort(mut task: Gd<Self>) {
        if task.bind().lasts() && !std::mem::replace(&mut task.bind_mut().is_aborted, true) {
            task.emit_signal("aborted", &[]);
        }
    }

    /// Drops the methods that await the task. One that awaits something else may come to do so later.
    pub fn release(mut task: Gd<Self>) {
        task.bind_mut().finish(false);
        let signals = task.bind().signals.clone();
        for signal in &signals {
            for connection in task.get_signal_connection_list(signal).iter_shared() {
                let callable = field(&connection, "callable").to::<Callable>();
                if task.is_connected(signal, &callable) {
                    task.disconnect(signal, &callable);
                }
            }
        }
        world::release_again(task.instance_id());
    }
}

/// An `out` parameter.
#[derive(GodotClass)]
#[class(no_init)]
pub struct RamusOut {
    /// The key's value. A change reaches the key when the method returns or awaits, or else in the next tick.
    #[var]
    pub value: Variant,
}
