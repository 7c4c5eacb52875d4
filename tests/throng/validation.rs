//! The default model keeps its calibration. `.ci/run` runs the suites with more seeds.

use glam::{DVec2, Vec2};
use throng::{Comparison, Status, Validation};

use crate::common::{closest_pair, finish, gpu, positions, start};

fn validate(suite: &str, seeds: u32, overrides: &[(&str, &str)]) -> Vec<Comparison> {
    let mut validation = Validation::default();
    (validation.suite, validation.seeds) = (suite.into(), seeds);
    validation.overrides = overrides.iter().map(|&(key, value)| (key.into(), value.into())).collect();
    validation.run(gpu(), |_| ()).unwrap().comparisons
}

fn misses(comparisons: &[Comparison]) -> Vec<&Comparison> {
    comparisons.iter().filter(|comparison| !comparison.passed).collect()
}

#[test]
fn nobody_stalls_or_walks_through_anyone() {
    let comparisons = validate("stalls", 2, &[]);
    assert!(comparisons.len() == 12 && misses(&comparisons).is_empty(), "{:#?}", misses(&comparisons));
}

#[test]
#[ignore = "takes minutes"]
fn the_laboratory_suite_passes_and_its_flows_hold_at_half_the_time_step() {
    let (usual, halved) = (validate("laboratory", 3, &[]), validate("laboratory", 3, &[("model.time_step", "0.025")]));
    assert!(usual.len() == 36 && misses(&usual).is_empty(), "{:#?}", misses(&usual));
    let is_of_adults = |flow: &Comparison| flow.quantity == "flow, 1/s" && !flow.name.starts_with("children");
    for (usual, halved) in usual.iter().zip(&halved).filter(|(usual, _)| is_of_adults(usual)) {
        assert!((halved.mean.unwrap() / usual.mean.unwrap() - 1.0).abs() < 0.05, "{usual:?} against {halved:?}");
    }
}

/// So small a class varies by 5 % from seed to seed, and needs more of them than the suite gets.
#[test]
#[ignore = "takes many seeds"]
fn the_flow_of_children_holds_at_half_the_time_step() {
    let [usual, halved] = [0.05, 0.025].map(|time_step| {
        let flow = |seed| {
            finish(&format!(
                "seed = {seed}
            model = {{ kind = 'walker', time_step = {time_step} }}
            floors = [{{ area = [0, 0, 10, 4.8], obstacles = [[5.7, 0, 6.25, 2], [5.7, 2.8, 6.25, 4.8]] }}]
            exits = [{{ area = [9.5, 0, 10, 4.8] }}]
            crowds = [{{ count = 46, profile = 'children', area = [1, 0, 4.7, 4.8] }}]
            lines = [{{ from = [5.75, 0], to = [5.75, 4.8] }}]"
            ))
            .lines["1"]
                .flow_per_s
                .unwrap()
        };
        (1..=30).map(flow).sum::<f64>()
    });
    assert!((halved / usual - 1.0).abs() < 0.05, "{usual} against {halved}");
}

#[test]
#[ignore = "takes a minute"]
fn the_design_suite_passes() {
    let comparisons = validate("design", 5, &[]);
    assert!(comparisons.len() == 19 && misses(&comparisons).is_empty(), "{:#?}", misses(&comparisons));
}

#[test]
fn a_queue_neither_jitters_nor_spins_nor_overlaps_at_any_step() {
    for profile in ["'adults'", "'design'", "{ adults = 0.5, children = 0.5 }"] {
        let mut simulation = start(&format!(
            "floors = [{{ area = [0, 0, 10, 6], obstacles = [[6, 0, 6.2, 2.6], [6, 3.4, 6.2, 6]] }}]
            exits = [{{ area = [9.5, 0, 10, 6] }}]
            crowds = [{{ count = 60, area = [0, 0, 6, 6], profile = {profile} }}]"
        ));
        // For each person, their last position, step and heading, and their turns so far with their signs.
        let mut states = vec![None::<(DVec2, DVec2, Vec2, f32)>; 61];
        let (mut steps, mut reversals, mut turning) = (0.0, 0.0, 0.0);
        while simulation.step(1).unwrap() == Status::Running && simulation.progress().time_s < 25.0 {
            assert!(closest_pair(&positions(&simulation)) > 0.2, "{profile}");
            for person in simulation.people().unwrap() {
                let (position, heading) = (DVec2::from(person.position), Vec2::from(person.heading));
                let (before, last_step, faced, turned) =
                    states[person.id as usize].unwrap_or((position, DVec2::ZERO, heading, 0.0));
                let (step, turn) = (position - before, faced.angle_to(heading));
                steps += 1.0;
                reversals += f32::from(step.dot(last_step) < -(0.005f64.powi(2)));
                turning += turn.abs() / 0.05;
                assert!((turned + turn).abs() < 1.5 * std::f32::consts::PI, "{profile}: person {} spins", person.id);
                states[person.id as usize] = Some((position, step, heading, turned + turn));
            }
        }
        assert!(
            reversals / steps < 0.005 && turning / steps < 0.35,
            "{profile}: {reversals} reversals and {turning} rad/s in {steps} steps"
        );
    }
}

/// The positions are those of a run in which each was held between a jamb and the other's core.
#[test]
fn two_people_wedged_in_a_door_come_free() {
    let mut simulation = start(
        "floors = [{ area = [-3, -3, 4, 3], obstacles = [[0, 0.25, 0.2, 3], [0, -3, 0.2, -0.25]] }]
        exits = [{ area = [3.5, -3, 4, 3] }]
        crowds = [{ positions = [[-0.058, 0.113], [-0.083, -0.126], [-0.378, 0.03]] }]
        stall_after = 5",
    );
    assert_eq!(simulation.finish().unwrap(), Status::Complete);
}

#[test]
#[ignore = "takes minutes"]
fn the_suites_of_rimea_and_imo_pass() {
    for (suite, tests) in [("rimea", 16), ("imo", 11)] {
        let comparisons = validate(suite, 1, &[]);
        assert!((1..=tests).all(|test| comparisons.iter().any(|figure| figure.name.starts_with(&format!("{test}. ")))));
        assert!(misses(&comparisons).is_empty(), "{:#?}", misses(&comparisons));
    }
}
