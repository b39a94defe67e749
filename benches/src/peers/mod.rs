//! The workloads on other behaviour-tree libraries. Neither can abort a branch from outside, so both ask the
//! blackboard which branch should be running.

mod behave;
mod bonsai;

use crate::world::{Body, Senses};
use crate::{DT_MS, System};

pub fn systems(workload: &str, size: usize) -> Vec<(&'static str, Box<dyn System>)> {
    match workload {
        "guard-poll" => vec![("bonsai-bt", bonsai::guards(size)), ("bevy_behave", behave::guards::<false>(size))],
        // To the peers it is `guard-poll`: they tell their tasks apart in any case.
        "guard-mixed" => Vec::new(),
        // bonsai-bt can only poll.
        "guard-sleep" => vec![("bonsai-bt", bonsai::guards(size)), ("bevy_behave", behave::guards::<true>(size))],
        _ => vec![
            ("bonsai-bt", bonsai::churn(size, false)),
            ("bonsai-fused", bonsai::churn(size, true)),
            ("bevy_behave", behave::churn(size)),
        ],
    }
}

/// The frames between two ticks of `Perceive`.
const PERIOD: u32 = 150 / DT_MS;

#[derive(Clone, Copy, PartialEq)]
enum Branch {
    Flee,
    Fight,
    Chase,
    Patrol,
}

/// A guard's blackboard. The branch is worked out once for each change, which spares the peers their conditions.
struct Mind {
    branch: Branch,
    ammo: i32,
}

impl Mind {
    const NEW: Self = Self { branch: Branch::Patrol, ammo: 3 };

    /// Says whether another branch should run now.
    fn perceive(&mut self, body: &mut Body) -> bool {
        let branch = match body.perceive() {
            None => self.branch,
            Some(Senses { health: ..16, .. }) => Branch::Flee,
            Some(Senses { distance: ..32, .. }) => Branch::Fight,
            Some(Senses { visible: true, .. }) => Branch::Chase,
            Some(_) => Branch::Patrol,
        };
        std::mem::replace(&mut self.branch, branch) != branch
    }
}

/// The blackboard of `churn`.
#[derive(Default)]
struct Keys([i32; 4]);

impl Keys {
    const BRANCHES: i32 = 32;

    fn allow(&self, branch: i32) -> bool {
        branch == Self::BRANCHES - 1 || self.0[branch as usize % 4] == branch
    }

    fn act(&mut self, body: &mut Body, branch: i32) {
        let (key, value) = body.act(branch);
        self.0[key] = value;
    }
}
