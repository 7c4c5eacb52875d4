//! Cases that were worked out from each model's equations, run on the GPU.

mod collision_free_speed;
mod group_forces;
mod orca;
mod social_force;
mod step_choice;
mod walker;

use glam::DVec2;

use crate::twins::Agent;

/// An obstacle whose upper face runs along this height.
fn wall_below(y: f64) -> String {
    format!("[-10, -5, 10, {y}]")
}

impl Agent {
    fn at(self, x: f64, y: f64) -> Self {
        Self { position: DVec2::new(x, y), ..self }
    }

    fn moving(self, x: f64, y: f64) -> Self {
        Self { velocity: DVec2::new(x, y), ..self }
    }

    fn bound(self, x: f64, y: f64) -> Self {
        Self { direction: DVec2::new(x, y), ..self }
    }
}
