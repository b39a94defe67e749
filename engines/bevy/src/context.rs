//! What hooks are told, with Bevy's entities.

use std::ops::Deref;

use bevy_ecs::prelude::*;
use ramus::Status;

/// The agent that a service or a function is called for. It dereferences to a [`ramus::Context`].
pub struct Context<'a>(&'a ramus::Context<'a>);

/// The run of a task that a hook is called for. It dereferences to a [`ramus::Task`].
pub struct Task<'a>(&'a ramus::Task<'a>);

macro_rules! wrap {
    ($($name:ident),*) => {$(
        impl $name<'_> {
            /// The agent's entity: the script's `self`. In the hooks that wind up a despawned agent, it is gone.
            #[inline]
            pub fn entity(&self) -> Entity {
                self.0.entity().into()
            }
        }

        impl<'a> From<&'a ramus::$name<'a>> for $name<'a> {
            #[inline]
            fn from(inner: &'a ramus::$name<'a>) -> Self {
                Self(inner)
            }
        }

        impl<'a> Deref for $name<'a> {
            type Target = ramus::$name<'a>;

            #[inline]
            fn deref(&self) -> &Self::Target {
                self.0
            }
        }
    )*};
}

wrap!(Context, Task);

impl Task<'_> {
    /// Puts a component on the agent's entity for as long as this task runs, and gives the status to answer with.
    /// A system then [finishes](crate::FinishTask) it. The plugin must [know](crate::RamusPlugin::task) the component.
    ///
    /// The task fails if the component is removed, or if another task of the agent inserts one of its type.
    pub fn insert<C: Component>(&self, commands: &mut Commands, component: C) -> Status {
        let (entity, task) = (self.entity(), self.handle());
        commands.queue(move |world: &mut World| crate::tasks::start(world, entity, task, component));
        Status::Waiting
    }
}
