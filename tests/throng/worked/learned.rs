use glam::DVec2;
use tempfile::NamedTempFile;
use throng::Simulation;

use super::{assert_all_near, eastbound};
use crate::stage::{agents, assert_near, put, stage, step_on_course, stepped};
use crate::twins::Agent;

const HEADER: &str =
    "vx,vy,speed,goal,now_1,now_2,now_3,now_4,soon_1,soon_2,soon_3,soon_4,wall_1,wall_2,wall_3,wall_4,dvx,dvy";

fn me() -> Agent {
    eastbound(0.15, 1.3).moving(1.0, 0.0)
}

/// Each sample is its distance from the situation of `me` alone, and its action.
fn taught(keys: &str, samples: &[(f64, [f64; 2])], agents: &[Agent]) -> Simulation {
    let file = NamedTempFile::with_suffix(".csv").unwrap();
    let row = |(distance, [x, y]): &(f64, [f64; 2])| format!("\n1,0,1.3,{},{}{x},{y}", 3.0 - distance, "0,".repeat(12));
    std::fs::write(&file, HEADER.to_owned() + &String::from_iter(samples.iter().map(row))).unwrap();
    stage(&format!("kind = 'learned', collisions = false, library = {:?}, {keys}", file.path()), "", agents)
}

fn change(simulation: Simulation) -> DVec2 {
    stepped(simulation)[0].velocity - me().velocity
}

const THREE: [(f64, [f64; 2]); 3] = [(0.5, [0.2, 0.0]), (1.0, [0.0, 0.2]), (2.0, [-0.2, -0.6])];

fn left_or_right(distance: f64) -> Vec<(f64, [f64; 2])> {
    [vec![(distance, [0.0, -0.5]); 7], vec![(distance, [0.0, 0.5]); 9]].concat()
}

#[test]
fn nearer_samples_weigh_more() {
    assert_near(change(taught("merging_distance = 10", &THREE, &[me()])), [0.0920, 0.0247], 1e-3);
}

#[test]
fn takes_one_side_and_not_their_mean() {
    assert_near(change(taught("variant = 'heaviest'", &left_or_right(1.0), &[me()])), [0.0, 0.5], 1e-3);

    let apart =
        Vec::from_iter((0..121).map(|index| me().at(f64::from(index % 11 - 5) * 4.5, f64::from(index / 11 - 5) * 4.5)));
    let (mut simulation, mut lefts) = (taught("variant = 'drawn'", &left_or_right(1.0), &apart), 0.0);
    for _ in 0..20 {
        put(&mut simulation, &apart);
        simulation.step(1).unwrap();
        for next in agents(&simulation) {
            assert_near(next.velocity.abs(), [1.0, 0.5], 1e-3);
            lefts += f64::from(next.velocity.y > 0.0);
        }
    }
    // Three standard errors.
    assert_all_near([lefts / 2420.0], [0.5625], 0.03);
}

#[test]
fn walks_on_where_nothing_is_alike() {
    assert_near(change(taught("variant = 'heaviest'", &left_or_right(6.0), &[me()])), [0.3, 0.0], 1e-3);
}

#[test]
fn a_stored_state_gives_its_own_action_in_any_frame() {
    let samples = [&THREE[..], &[(0.0, [0.1, -0.3])]].concat();
    assert_near(change(taught("samples = 1", &samples, &[me()])), [0.1, -0.3], 1e-3);
    let turned = me().at(7.0, -3.0).facing(90.0).bound(0.0, 1.0).moving(0.0, 1.0);
    assert_near(stepped(taught("samples = 1", &samples, &[turned]))[0].velocity, [0.3, 1.1], 1e-3);
}

#[test]
fn a_drift_from_the_samples_velocity_is_made_up() {
    let drifting = me().moving(1.2, 0.2);
    assert_near(stepped(taught("samples = 1", &[(0.0, [0.0, 0.0])], &[drifting]))[0].velocity, [1.1, 0.0], 1e-3);
}

#[test]
fn a_library_of_people_who_stop_keeps_nobody_on_open_ground() {
    let mut simulation = taught("samples = 1, trusted_distance = 100", &[(0.0, [-1.0, 0.0])], &[me().moving(0.0, 0.0)]);
    let speeds = [0; 3].map(|_| step_on_course(&mut simulation)[0].velocity.x);
    assert_all_near(speeds, [0.4, 0.8, 0.975], 1e-3);
}
