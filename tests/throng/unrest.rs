//! The civil-violence model.

use crate::common::{Results, finish, number, start};
use crate::stage::probe;

fn square(side_m: u32, duration_s: u32, crowds: &str) -> String {
    format!("duration = {duration_s}\nfloors = [{{ area = [0, 0, {side_m}, {side_m}] }}]\ncrowds = [{crowds}]")
}

fn crowd(place: &str, keys: &str) -> String {
    format!("{{ {place}, goal = false, behaviour = {{ kind = 'unrest', {keys} }} }},")
}

#[test]
fn the_floor_emboldens_those_who_outnumber_the_police() {
    for (floored, outnumbered) in [(1, [0.0, 1.0]), (0, [0.5354, 0.0])] {
        let mut simulation = start(&square(9, 1, &crowd("count = 1", &format!("floored = {floored}"))));
        let judge = "return vec4f(arrest_risk(1.0, 1.0), f32(dares(0.45, 0.8, 1.0, 1.0)), arrest_risk(1.0, 3.0), f32(dares(0.45, 0.8, 1.0, 3.0)));";
        let found = probe(&mut simulation, judge)[0];
        let expected = [0.8997, 0.0, outnumbered[0], outnumbered[1]];
        assert!(found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-3), "{found:?}");
    }
}

#[test]
fn without_police_all_riot_whose_grievance_passes_the_threshold() {
    for (legitimacy, share, tolerance) in [(0.82, 0.444, 0.01), (0.5, 0.8, 0.01), (0.9, 0.0, 0.0)] {
        let keys = format!("legitimacy = {legitimacy}, sight = 0.5, decision_time = 0.1");
        let mut simulation = start(&square(600, 1, &crowd("count = 100000", &keys)));
        simulation.step(1).unwrap();
        let rioting = f64::from(throng::Summary::of(&simulation).unwrap().states["rioting"].entries);
        assert!((rioting / 1e5 - share).abs() <= tolerance, "{rioting} at {legitimacy}");
    }
}

#[test]
fn everyone_is_in_one_state_and_each_arrest_has_one_officer() {
    let crowds = crowd("count = 120", "legitimacy = 0.3, hold_time = 2, longest_jail_time = 10")
        + &crowd("count = 6", "variant = 'police'");
    let results = Results::of(&square(18, 40, &crowds), |_| ());
    for row in results.table("state-counts.csv") {
        let sum = |states: &[&str]| states.iter().map(|state| number(&row, state)).sum::<f64>();
        assert_eq!(
            [sum(&["quiet", "rioting", "held", "jailed"]), sum(&["patrolling", "chasing", "arresting"])],
            [120.0, 6.0]
        );
    }
    let [held, arresting, jailed] = ["held", "arresting", "jailed"].map(|state| results.summary.states[state].entries);
    // An officer learns of an arrest one step after the rioter.
    assert!(
        held > 20 && (held - 6..=held).contains(&arresting) && (held - 6..=held).contains(&jailed),
        "{held} {arresting} {jailed}"
    );
    assert!(!results.summary.outbursts.is_empty() && !results.bytes("map-state.png").is_empty());
}

#[test]
fn two_officers_who_reach_one_rioter_make_one_arrest_and_leave_the_quiet_alone() {
    let crowds = [
        crowd("positions = [[5, 5]], speed = 0", "legitimacy = 0, threshold = 0, arrest_constant = 0"),
        crowd("positions = [[5, 6]], speed = 0", "legitimacy = 1"),
        crowd("positions = [[4.4, 5], [5.6, 5]], speed = 0.01", "variant = 'police'"),
    ];
    let states = finish(&square(10, 5, &crowds.concat())).states;
    assert_eq!(["chasing", "held", "arresting"].map(|state| states[state].entries), [2, 1, 1]);
    assert_eq!(["quiet", "held", "arresting", "patrolling"].map(|state| states[state].last), [1; 4]);
}
