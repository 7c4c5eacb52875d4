//! Cases that were worked out from each model's equations, run on the GPU.

mod anticipation;
mod collision_free_speed;
mod group_forces;
mod learned;
mod orca;
mod social_force;
mod steering;
mod step_choice;
mod vision;
mod walker;
mod warp_driver;

use glam::DVec2;

use crate::twins::Agent;

/// An obstacle whose upper face runs along this height.
fn wall_below(y: f64) -> String {
    format!("[-10, -5, 10, {y}]")
}

/// Someone at rest at the origin, whose far goal lies along x.
fn eastbound(radius: f64, speed: f64) -> Agent {
    Agent {
        heading: DVec2::X,
        direction: DVec2::X,
        remaining: 100.0,
        radius,
        speed,
        headway: speed,
        ..Agent::default()
    }
}

#[track_caller]
fn assert_all_near<const N: usize>(actual: [f64; N], expected: [f64; N], tolerance: f64) {
    let is_near = |(actual, expected): (&f64, f64)| (actual - expected).abs() <= tolerance;
    assert!(actual.iter().zip(expected).all(is_near), "{actual:?} is not within {tolerance} of {expected:?}");
}

impl Agent {
    fn facing(self, degrees: f64) -> Self {
        Self { heading: DVec2::from_angle(degrees.to_radians()), ..self }
    }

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
