use glam::DVec2;

use super::wall_below;
use crate::stage::{assert_near, stage, stepped};
use crate::twins::Agent;

/// Checks the heading and speed of someone at the origin, among others at these points.
#[track_caller]
fn check(obstacles: &str, others: &[[f64; 2]], heading: [f64; 2], speed: f64) {
    let me = Agent { heading: DVec2::X, direction: DVec2::X, radius: 0.2, speed: 1.2, ..Agent::default() };
    let agents: Vec<_> = std::iter::once(me).chain(others.iter().map(|&[x, y]| me.at(x, y))).collect();
    let next = stepped(stage("kind = 'collision-free-speed'", obstacles, &agents))[0];
    assert_near(next.heading, heading, 1e-4);
    assert_near(next.velocity, heading.map(|part| part * speed), 1e-4);
}

#[test]
fn the_gap_ahead_sets_the_speed_at_once() {
    check("", &[], [1.0, 0.0], 1.2);
    check("", &[[1.0, 0.0]], [1.0, 0.0], 0.6);
}

#[test]
fn turns_past_a_neighbour() {
    check("", &[[0.6, 0.2]], [0.721050, -0.692883], 1.2);
}

#[test]
fn reverses_within_0_607944_m() {
    check("", &[[0.6, 0.0]], [-1.0, 0.0], 1.2);
    check("", &[[0.6079, 0.0]], [-1.0, 0.0], 1.2);
    check("", &[[0.608, 0.0]], [1.0, 0.0], 0.208);
}

#[test]
fn a_wall_turns_but_does_not_slow() {
    check(&wall_below(-0.25), &[], [0.925114, 0.379690], 1.2);
}

#[test]
fn a_single_file_goes_by_its_spacing() {
    for (spacing, speed) in [(0.8, 0.4), (1.0, 0.6), (2.0, 1.2)] {
        // The file is longer than the model's reach, so from its middle it is endless.
        check("", &[-4.0, -3.0, -2.0, -1.0, 1.0, 2.0, 3.0, 4.0].map(|place| [place * spacing, 0.0]), [1.0, 0.0], speed);
    }
}

#[test]
fn someone_behind_a_wall_has_no_effect() {
    check("[0.5, -5, 0.6, 5]", &[[1.0, 0.0]], [1.0, 0.0], 1.2);
}
