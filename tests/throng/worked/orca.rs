use glam::DVec2;

use super::wall_below;
use crate::common::Dice;
use crate::stage::{assert_near, probe, stage, step_on_course, stepped};
use crate::twins::Agent;
use crate::twins::orca::Constraint;

const SYMMETRIC: &str = "kind = 'orca', keep_right = 0, noise = 0";
const TOLERANCE: f64 = 1e-4;

fn eastbound() -> Agent {
    Agent { heading: DVec2::X, direction: DVec2::X, radius: 0.2, speed: 1.3, ..Agent::default() }
}

fn westbound() -> Agent {
    eastbound().bound(-1.0, 0.0)
}

/// The first one's constraint, and both new velocities.
fn meet(pair: [Agent; 2]) -> (Constraint, [DVec2; 2]) {
    let mut simulation = stage(SYMMETRIC, "", &pair);
    let [x, y, offset, _] =
        probe(&mut simulation, "decide(me); return vec4f(constraints[0].normal, constraints[0].offset, 0.0);")[0];
    let after = stepped(simulation);
    (Constraint { normal: DVec2::new(x, y), offset }, [after[0].velocity, after[1].velocity])
}

#[test]
fn two_who_would_graze_share_the_effort() {
    let (constraint, velocities) = meet([eastbound().moving(1.3, 0.0), westbound().at(4.0, 0.2).moving(-1.3, 0.0)]);
    assert_near(constraint.normal, [-0.050063, -0.998746], TOLERANCE);
    assert!(constraint.offset.abs() < TOLERANCE);
    assert_near(velocities[0], [1.296742, -0.065], TOLERANCE);
    assert_near(velocities[1], [-1.296742, 0.065], TOLERANCE);
}

#[test]
fn a_tie_goes_to_the_right() {
    let (constraint, velocities) = meet([eastbound().moving(1.3, 0.0), westbound().at(4.0, 0.0).moving(-1.3, 0.0)]);
    assert_near(constraint.normal, [-0.1, -0.994987], TOLERANCE);
    assert_near(velocities[0], [1.287, -0.129348], TOLERANCE);
}

#[test]
fn from_rest_they_approach_slowly_or_undo_an_overlap() {
    for (distance, offset) in [(2.0, -0.266667), (0.3, 0.5)] {
        let (constraint, velocities) = meet([eastbound(), westbound().at(distance, 0.0)]);
        assert_near(constraint.normal, [-1.0, 0.0], TOLERANCE);
        assert!((constraint.offset - offset).abs() < TOLERANCE);
        assert_near(velocities[0], [-offset, 0.0], TOLERANCE);
    }
}

#[test]
fn a_wall_limits_only_the_approach() {
    let (direction, speed) = DVec2::new(0.8, -1.0).normalize_and_length();
    let after = stepped(stage(SYMMETRIC, &wall_below(-0.5), &[Agent { direction, speed, ..eastbound() }]));
    assert_near(after[0].velocity, [0.8, -0.6], TOLERANCE);
}

#[test]
fn with_no_way_out_the_worst_violation_is_least_and_walls_hold() {
    // The first agent has three people around them, and the second a wall and two.
    let answers = probe(
        &mut stage(SYMMETRIC, "", &[eastbound(), eastbound().at(5.0, 0.0)]),
        "constraints[0] = Constraint(vec2f(1.0, 0.0), select(0.6, 0.0, me.person == 1u));
        constraints[1] = Constraint(vec2f(-0.5, sqrt(0.75)), 0.3);
        constraints[2] = Constraint(vec2f(-0.5, -sqrt(0.75)), 0.3);
        let velocity = best_velocity(me.person, 3u, vec2f(1.3, 0.0), 2.0);
        return vec4f(velocity, 0.3 - dot(constraints[1].normal, velocity), 0.0);",
    );
    for ([x, y, worst, _], expected) in answers.into_iter().zip([[0.2, 0.4], [0.0, 0.3]]) {
        assert_near([x, worst], expected, TOLERANCE);
        assert!(y.abs() < TOLERANCE);
    }
}

#[test]
fn no_point_of_a_grid_beats_the_solution_of_random_constraints() {
    // Each agent carries a set of six constraints, coded in its velocity and heading.
    let mut dice = Dice(11);
    let carrier = |_| Agent {
        velocity: dice.direction(),
        heading: dice.direction(),
        remaining: dice.between(-1.2, 0.3),
        ..eastbound()
    };
    let carriers: Vec<_> = (0..200).map(carrier).collect();
    let answers = probe(
        &mut stage(SYMMETRIC, "", &carriers),
        "var normal = me.heading;
        for (var index = 0u; index < 6u; index++) {
            constraints[index] = Constraint(normal, me.remaining + 0.7 * normal.x * normal.y + 0.1 * f32(index));
            normal = normal * me.velocity.x + perp(normal) * me.velocity.y;
        }
        return vec4f(best_velocity(0u, 6u, vec2f(1.3, 0.0), 2.0), 0.0, 0.0);",
    );
    let grid = (0..101 * 101).map(|index| DVec2::new(f64::from(index % 101), f64::from(index / 101)) * 0.04 - 2.0);
    let (goal, mut infeasible) = (DVec2::new(1.3, 0.0), 0);
    for (carrier, [x, y, ..]) in carriers.iter().zip(answers) {
        let normals = std::iter::successors(Some(carrier.heading), |normal| Some(carrier.velocity.rotate(*normal)));
        let constraint = |(index, normal): (i32, DVec2)| Constraint {
            normal,
            offset: carrier.remaining + 0.7 * normal.x * normal.y + 0.1 * f64::from(index),
        };
        let constraints: Vec<_> = (0..6).zip(normals).map(constraint).collect();
        let worst = |velocity| constraints.iter().map(|line| line.violation(velocity)).fold(0.0, f64::max);
        let solution = DVec2::new(x, y);
        assert!(solution.length() <= 2.0 + TOLERANCE);
        for point in grid.clone().filter(|point| point.length() <= 2.0) {
            assert!(worst(point) >= worst(solution) - TOLERANCE, "{point} violates less than {solution}");
            assert!(
                worst(point) > 0.0 || point.distance(goal) >= solution.distance(goal) - TOLERANCE,
                "{point} beats {solution}"
            );
        }
        infeasible += i32::from(worst(solution) > TOLERANCE);
    }
    assert!((30..170).contains(&infeasible), "both kinds of set must occur, but {infeasible} of 200 were infeasible");
}

/// How far east of the first the second is, and their distance, after each step.
fn head_on(model: &str, steps: u32) -> Vec<(f64, f64)> {
    let mut simulation = stage(model, "", &[eastbound().at(-1.0, 0.0), westbound().at(1.0, 0.0)]);
    let apart = (0..steps).map(|_| step_on_course(&mut simulation)).map(|pair| pair[1].position - pair[0].position);
    apart.map(|offset| (offset.x, offset.length())).collect()
}

#[test]
fn a_symmetric_pair_halts_unless_it_keeps_right() {
    assert_near(head_on(SYMMETRIC, 300)[299], [0.40006, 0.40006], TOLERANCE);
    let passing = head_on("kind = 'orca'", 20);
    assert!(passing[19].0 < 0.0);
    assert!(passing.iter().all(|&(_, distance)| distance > 0.4 - TOLERANCE));
}
