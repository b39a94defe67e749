//! The workloads on Ramus through its C library, with the game in `world.c`.

use std::ffi::{CString, c_char, c_void};

use ramus_capi as _;

use crate::crowds::{CHURN, GUARD, MIXED};
use crate::world::{Body, bodies};
use crate::{DT, System, alloc};

unsafe extern "C" {
    fn world_new(workload: *const c_char, script: *const c_char, bodies: *mut Body) -> *mut c_void;
    fn world_spawn(world: *mut c_void, count: usize);
    fn world_frame(world: *mut c_void, dt: i64);
    fn world_free(world: *mut c_void);
}

pub struct Game {
    world: *mut c_void,
    /// The world writes to them during a frame.
    bodies: Vec<Body>,
    bytes: usize,
}

impl Game {
    pub fn new(workload: &str, count: usize) -> Self {
        let script = match workload {
            "guard-mixed" => MIXED,
            "churn" => CHURN,
            _ => GUARD,
        };
        let [workload, script] = [workload, script].map(|text| CString::new(text).expect("it has no NUL"));
        let mut bodies = bodies(count);
        // SAFETY: the texts last for the call, and a body for each agent as long as the world.
        unsafe {
            let world = world_new(workload.as_ptr(), script.as_ptr(), bodies.as_mut_ptr());
            Self { world, bodies, bytes: alloc::retained(|| world_spawn(world, count)).1 }
        }
    }
}

impl System for Game {
    fn frame(&mut self) {
        // SAFETY: the world is alive.
        unsafe { world_frame(self.world, DT.as_nanos() as i64) }
    }

    fn bodies(&mut self) -> Vec<Body> {
        self.bodies.clone()
    }

    fn bytes(&self) -> usize {
        self.bytes
    }
}

impl Drop for Game {
    fn drop(&mut self) {
        // SAFETY: this owns it.
        unsafe { world_free(self.world) }
    }
}
