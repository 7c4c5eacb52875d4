//! The default model keeps its calibration.

use glam::{DVec2, Vec2};
use throng::Status;
use throng::commands::{Comparison, Validation};

use crate::common::{closest_pair, finish, gpu, positions, seeds, size, start};

fn validate(suite: &str, seeds: u32, overrides: &[(&str, &str)]) -> Vec<Comparison> {
    let mut validation = Validation::default();
    (validation.suite, validation.seeds) = (suite.into(), seeds);
    validation.overrides = overrides.iter().map(|&(key, value)| (key.into(), value.into())).collect();
    validation.run(gpu(), |_| ()).unwrap().comparisons
}

fn misses(comparisons: &[Comparison]) -> Vec<&Comparison> {
    comparisons.iter().filter(|comparison| comparison.has_failed()).collect()
}

#[test]
fn nobody_stalls_or_walks_through_anyone() {
    let comparisons = validate("stalls", size(2, 5), &[]);
    assert!(comparisons.len() == 24 && misses(&comparisons).is_empty(), "{:#?}", misses(&comparisons));
}

#[test]
#[ignore = "takes minutes"]
fn the_laboratory_suite_passes_and_its_flows_hold_at_half_the_time_step() {
    // With fewer seeds, a small door's flow scatters by as much as it may differ.
    let seeds = 5;
    let (usual, halved) =
        (validate("laboratory", seeds, &[]), validate("bottlenecks", seeds, &[("model.time_step", "0.05")]));
    assert!(usual.len() == 44 && misses(&usual).is_empty(), "{:#?}", misses(&usual));
    let is_of_adults = |flow: &Comparison| flow.quantity == "flow, 1/s" && !flow.name.starts_with("children");
    for (usual, halved) in usual.iter().zip(&halved).filter(|(usual, _)| is_of_adults(usual)) {
        assert!((halved.mean.unwrap() / usual.mean.unwrap() - 1.0).abs() < 0.05, "{usual:?} against {halved:?}");
    }
}

/// So small a class varies by 5 % from seed to seed, and needs more of them than the suite gets.
#[test]
#[ignore = "takes many seeds"]
fn the_flow_of_children_holds_at_half_the_time_step() {
    let [usual, halved] = [0.1, 0.05].map(|time_step| {
        let door = format!(
            "model = {{ kind = 'walker', time_step = {time_step} }}
            floors = [{{ area = [0, 0, 10, 4.8], obstacles = [[5.7, 0, 6.25, 2], [5.7, 2.8, 6.25, 4.8]] }}]
            exits = [{{ area = [9.5, 0, 10, 4.8] }}]
            crowds = [{{ count = 46, profile = 'children', area = [1, 0, 4.7, 4.8] }}]
            lines = [{{ from = [5.75, 0], to = [5.75, 4.8] }}]"
        );
        seeds(&door, 30).iter().map(|run| run.lines["1"].flow_per_s.unwrap()).sum::<f64>()
    });
    assert!((halved / usual - 1.0).abs() < 0.05, "{usual} against {halved}");
}

/// Lower a bound whenever the model betters it, and never raise one. A mean of five seeds varies by about 0.03 m/s with
/// any change in rounding, so leave that much room.
#[test]
#[ignore = "takes many seeds"]
fn the_held_out_errors_do_not_grow() {
    let most_m_per_s = [0.073, 0.05, 0.11, 0.1, 0.059, 0.05, 0.099, 0.013];
    let comparisons = validate("held-out", 20, &[]);
    assert_eq!(comparisons.len(), most_m_per_s.len());
    for (row, most) in comparisons.iter().zip(most_m_per_s) {
        assert!(!row.fitted && (row.mean.unwrap() - row.reference).abs() < most + 0.001, "{row:?}");
    }
}

#[test]
#[ignore = "takes minutes"]
fn the_design_suite_passes() {
    let comparisons = validate(["design", "design,nine-storeys"][size(0, 1) as usize], size(1, 5), &[]);
    assert_eq!(comparisons.len(), size(65, 66) as usize);
    assert!(misses(&comparisons).is_empty(), "{:#?}", misses(&comparisons));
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
            let step_s = simulation.scene().time_step_s();
            for person in simulation.people().unwrap() {
                let (position, heading) = (DVec2::from(person.position), Vec2::from(person.heading));
                let (before, last_step, faced, turned) =
                    states[person.id as usize].unwrap_or((position, DVec2::ZERO, heading, 0.0));
                let (step, turn) = (position - before, faced.angle_to(heading));
                steps += 1.0;
                reversals += f32::from(step.dot(last_step) < -(0.1 * step_s).powi(2));
                turning += turn.abs() / step_s as f32;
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
fn the_suites_of_rimea_imo_and_iso_pass() {
    let comparisons = validate("rimea,imo,iso", size(1, 5), &[]);
    for (suite, tests) in [("rimea", 16), ("imo", 12), ("iso", 21)] {
        let is_of = |name: &str, test: u32| name.split([' ', '.']).next() == Some(&test.to_string());
        let has = |test| comparisons.iter().any(|row| row.suite == suite && is_of(&row.name, test));
        assert!((1..=tests).all(has));
    }
    assert!(misses(&comparisons).is_empty(), "{:#?}", misses(&comparisons));
    assert!(comparisons.iter().all(|row| row.judged != (row.accepted == [0.0, f64::INFINITY])));
}

#[test]
fn people_regain_their_whole_speed_after_a_queue_at_any_survey_interval() {
    for interval_s in [0.0, 0.2] {
        let mut simulation = start(&format!(
            "model = {{ kind = 'walker', survey_interval = {interval_s} }}
            floors = [{{ area = [0, 0, 80, 4], obstacles = [[4, 0, 4.2, 1.6], [4, 2.4, 4.2, 4]] }}]
            exits = [{{ area = [79.5, 0, 80, 4] }}]
            crowds = [{{ count = 6, area = [1, 0, 4, 4], speed = 1.2 }}]"
        ));
        simulation.step(400).unwrap();
        let speeds = Vec::from_iter(simulation.people().unwrap().iter().map(|one| Vec2::from(one.velocity).length()));
        assert!(speeds.len() == 6 && speeds.iter().all(|speed| (speed - 1.2).abs() < 1e-3), "{speeds:?}");
    }
}

#[test]
#[ignore = "takes a minute"]
fn each_model_shows_the_result_of_its_paper() {
    let comparisons = validate("papers", size(3, 10), &[]);
    let known = ["bearing: a circle swaps sides", "groups: 2 and 4 at 0.2/m2", "groups: of 3 at 0.2/m2"];
    let is_known = |miss: &&Comparison| known.contains(&miss.name.as_str());
    assert!(comparisons.len() == 23 && misses(&comparisons).iter().all(is_known), "{:#?}", misses(&comparisons));
}

#[test]
fn a_deep_queue_is_little_denser_than_the_densest_of_the_laboratory() {
    let summary = finish(
        "profile = 'adults'
        duration = 30
        floors = [{ area = [0, 0, 24, 20], obstacles = [[18, 0, 18.2, 9.4], [18, 10.6, 18.2, 20]] }]
        exits = [{ area = [23.5, 0, 24, 20] }]
        crowds = [{ count = 600, area = [8, 0, 18, 20] }]
        zones = [{ area = [15, 9, 17, 11] }]",
    );
    let density = summary.zones["1"].mean_density_per_m2.unwrap();
    assert!((6.0..8.0).contains(&density), "{density}");
}
