//! Stairs that are laid step by step: winders, spirals, open sides and the ground under them.

use std::collections::HashMap;

use crate::common::{faults, finish, seeds, watch};

/// Two floors 3.06 m apart, with an exit in the west of the lower. `ends` are the edges of the first and last steps.
fn building(ends: [[f64; 4]; 2], keys: &str, crowd: &str) -> String {
    let [bottom, top] = ends.map(|[x0, y0, x1, y1]| format!("from = [{x0}, {y0}], to = [{x1}, {y1}]"));
    format!(
        "floors = [{{ name = 'low', area = [-6, -4, 6, 4] }}, {{ name = 'high', area = [-6, -4, 6, 4], elevation = 3.06 }}]
        exits = [{{ floor = 'low', area = [-6, -3, -5.8, 3] }}]
        crowds = [{{ {crowd} }}]
        [[stairs]]
        bottom = {{ floor = 'low', {bottom} }}
        top = {{ floor = 'high', {top} }}
        {keys}"
    )
}

fn of_edges(edges: &[[f64; 4]], keys: &str, crowd: &str) -> String {
    let [bottom, between @ .., top] = edges else { unreachable!() };
    building([*bottom, *top], &format!("steps = {between:?}\n{keys}"), crowd)
}

fn straight(width: f64) -> Vec<[f64; 4]> {
    (0..17).map(|step| 0.28 * f64::from(step)).map(|x| [x, 0.0, x, width]).collect()
}

/// Three tapered treads turn it left by a quarter.
fn winder(width: f64) -> Vec<[f64; 4]> {
    let lower = (0..8).map(|step| 0.28 * f64::from(step - 7)).map(|x| [x, 0.0, x, -width]);
    let upper = (0..7).map(|step| 0.28 * f64::from(step)).map(|y| [0.0, y, width, y]);
    lower.chain([[0.0, 0.0, 0.577 * width, -width], [0.0, 0.0, width, -0.577 * width]]).chain(upper).collect()
}

/// A spiral of three quarters of a turn, and one of a whole turn.
fn spirals(width: f64, crowd: &str) -> [String; 2] {
    let east = [0.1, 0.0, 0.1 + width, 0.0];
    [([0.0, -0.1, 0.0, -0.1 - width], "left"), (east, "right")]
        .map(|(top, way)| building([east, top], &format!("around = [0, 0]\nwinds = '{way}'"), crowd))
}

#[test]
fn winders_and_spirals_pass_fewer_people_than_a_straight_flight() {
    let crowd = "floor = 'high', count = 40";
    for width in [0.8, 1.2] {
        let flow = |text: &str| seeds(text, 2).iter().map(|run| run.stairs["1"].flow_per_s.unwrap() / 2.0).sum::<f64>();
        let plain = flow(&building([straight(width)[0], straight(width)[16]], "", crowd));
        let [part, whole] = spirals(width, crowd);
        let shares = [of_edges(&straight(width), "", crowd), of_edges(&winder(width), "", crowd), part, whole]
            .map(|text| flow(&text) / plain);
        println!("{width} m: {plain:.2} a second; by steps, a winder and two spirals {shares:.2?} of that");
        assert!((shares[0] - 1.0).abs() < 0.1 && shares[1..].iter().all(|share| (0.5..0.95).contains(share)));
    }
}

#[test]
fn nobody_crosses_a_railing_or_skips_a_step() {
    let crowd = "floor = 'high', count = 15";
    let there = (0..9).map(|step| 0.28 * f64::from(step)).map(|x| [x, 0.0, x, 1.2]);
    let dog_leg = Vec::from_iter(there.clone().chain(there.skip(1).rev().map(|[x, ..]| [x, 1.2, x, 2.4])));
    let landing = "landings = ['POLYGON ((2.24 0, 3 0, 3.6 1.2, 3 2.4, 2.24 2.4, 2.24 0))']\nwalk_under = true";
    for text in [of_edges(&winder(1.0), "", crowd), of_edges(&dog_leg, landing, crowd), spirals(1.0, crowd)[1].clone()]
    {
        let mut before = HashMap::new();
        let summary = watch(&text, |_, people| {
            for person in people {
                let last_m = before.insert(person.id, person.elevation).unwrap_or(3.06);
                assert!((last_m - person.elevation).abs() < 0.2, "{person:?} was at {last_m} m in\n{text}");
            }
        });
        assert_eq!(summary.stairs["1"].count, 15);
    }
}

#[test]
fn people_step_off_an_open_side() {
    let crowd = "floor = 'high', positions = [[5.5, -3.4]]";
    let north = |keys| {
        let text = building([[0.0, -4.0, 0.0, -2.8], [4.48, -4.0, 4.48, -2.8]], keys, crowd);
        finish(&text.replace("[-6, -3, -5.8, 3]", "[1, 3.8, 3, 4]")).travel.distance_m.unwrap().mean
    };
    let [railed, wrong_side, open] = ["", "open_sides = 'right'", "open_sides = 'left'"].map(north);
    assert!(open < railed - 0.6 && (wrong_side - railed).abs() < 0.2, "{open}, {wrong_side} and {railed} m");
}

#[test]
fn people_walk_under_a_flight_only_where_there_is_headroom() {
    // The flight rises northwards, and lies between each person and the exit.
    let westwards = |keys: &str, y: f64| {
        let text = building(
            [[0.0, -2.5, 1.2, -2.5], [0.0, 2.9, 1.2, 2.9]],
            keys,
            &format!("floor = 'low', positions = [[1.7, {y}]]"),
        );
        finish(&text).travel.distance_m.unwrap().mean
    };
    assert!(westwards("walk_under = true", 2.2) < 7.8 && westwards("", 2.2) > 8.1);
    assert!(westwards("walk_under = true", 0.0) > 8.5);
}

#[test]
fn faulty_steps_are_named() {
    let crowd = "floor = 'high', count = 1";
    let (mut shuffled, few) = (straight(1.0), Vec::from_iter(straight(1.0).into_iter().step_by(2)));
    shuffled.swap(4, 6);
    for (text, words) in [
        (of_edges(&shuffled, "", crowd), "does not lead on to the next"),
        (of_edges(&few, "", crowd), "rises 3.06 m in 9 steps"),
        (of_edges(&straight(0.3), "", crowd), "0.3 m wide"),
        (of_edges(&straight(1.0), "landings = [[-4, -3, -3, -2]]", crowd), "between no two steps"),
        (of_edges(&straight(1.0), "escalator = 'up'", crowd), "straight and closed"),
        (spirals(1.2, crowd)[0].replace("'left'", "'right'"), "even on its outer side"),
        (spirals(1.0, crowd)[0].replace("winds = 'left'", ""), "only one of `around` and `winds`"),
    ] {
        let found = faults(&text);
        assert!(found.iter().any(|fault| fault.problem.contains(words)), "{found:?}");
    }
}
