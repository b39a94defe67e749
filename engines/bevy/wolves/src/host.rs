//! What the script's externs do. The host is a system parameter, so it borrows the world for one tick.

use std::time::Duration;

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_math::Vec3;
use bevy_ramus::prelude::*;
use bevy_transform::components::Transform;

use crate::wolf::{self, Scent};
use crate::{Chasing, Sheep, Walking};

#[derive(SystemParam)]
pub struct Host<'w, 's> {
    places: Query<'w, 's, &'static Transform>,
    flock: Query<'w, 's, (Entity, &'static Transform), With<Sheep>>,
    commands: Commands<'w, 's>,
}

impl wolf::Host for Host<'_, '_> {
    fn sniff(&mut self, cx: &Context, _: Duration, range: f32, scents: Out<List<Scent, 4>>) {
        let Ok(own) = self.places.get(cx.entity()) else { return };
        let scent =
            |(sheep, at): (Entity, &Transform)| Scent { sheep, distance: at.translation.distance(own.translation) };
        let mut near: Vec<Scent> = self.flock.iter().map(scent).filter(|scent| scent.distance <= range).collect();
        near.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        scents.set(List::try_from_iter(near.into_iter().take(4)).expect("four fit"));
    }

    fn walk(&mut self, task: &Task, to: Vec3) -> Status {
        task.insert(&mut self.commands, Walking { to })
    }

    fn chase(&mut self, task: &Task, sheep: Entity, within: f32) -> Status {
        task.insert(&mut self.commands, Chasing { sheep, within })
    }
}
