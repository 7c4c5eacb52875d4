//! Floors, stairs, ramps, escalators and lifts.

use std::collections::HashMap;

use glam::DVec2;
use throng::{EXAMPLES, Status, Summary, Trajectories};

use crate::common::{MODELS, Results, faults, finish, in_batches, positions, start, watch};

const FLOORS: &str = "
    floors = [{ name = 'ground', area = [0, 0, 20, 10] }, { name = 'first', area = [0, 0, 20, 10], elevation = 3.2 }]
    exits = [{ name = 'street', floor = 'ground', area = [0, 4, 0.5, 6] }, { name = 'roof', floor = 'first', area = [19.5, 4, 20, 6] }]\n";

/// From x = 10 on the ground floor to x = 15 on the first.
fn flight(name: &str, south: f64, keys: &str) -> String {
    let edge = |floor, x| format!("{{ floor = '{floor}', from = [{x}, {south}], to = [{x}, {}] }}", south + 2.0);
    format!("{{ name = '{name}', bottom = {}, top = {}, {keys} }},", edge("ground", 10), edge("first", 15))
}

fn crowd(floor: &str, goal: &str, keys: &str) -> String {
    format!("{{ floor = '{floor}', goal = '{goal}', {keys} }},")
}

fn building(stairs: &str, crowds: &str) -> String {
    format!("{FLOORS}stairs = [{stairs}]\ncrowds = [{crowds}]\n")
}

#[test]
fn with_every_model_people_walk_down_without_a_jump_or_a_pass_through_anyone() {
    for model in MODELS {
        let text = format!("model = '{model}'\n")
            + &building(&flight("main", 0.0, ""), &crowd("first", "street", "count = 12, area = [15, 0, 19, 5]"));
        let mut last = HashMap::new();
        let summary = watch(&text, |_, people| {
            for person in people {
                let now = DVec2::from(person.position).extend(person.elevation);
                let before = last.insert(person.id, now).unwrap_or(now);
                assert!(before.distance(now) < 0.3, "{model}: {before} to {now}");
                let is_on_flight = (10.1..14.9).contains(&now.x) && now.y < 2.0;
                assert!(!is_on_flight || (now.z - 3.2 * (now.x - 10.0) / 5.0).abs() < 1e-6, "{model}: {now}");
            }
        });
        let stairs = &summary.stairs["main"];
        assert_eq!(
            (stairs.count, stairs.backward - stairs.forward, summary.exits["street"].count),
            (12, 12, 12),
            "{model}"
        );
    }
}

#[test]
fn streams_meet_at_the_foot_of_the_stairs_as_they_do_anywhere() {
    let crowds = crowd("first", "street", "count = 40, area = [15, 0, 20, 6]")
        + &crowd("ground", "roof", "count = 40, area = [1, 0, 5, 8]");
    let (mut closest, mut pairs_across) = (f64::INFINITY, 0);
    let summary = watch(&building(&flight("main", 0.0, ""), &crowds), |_, people| {
        for (a, b) in people.iter().flat_map(|a| people.iter().map(move |b| (a, b))) {
            let distance = DVec2::from(a.position).distance(b.position.into());
            if a.floor == "ground" && b.floor == "first" && b.elevation < 0.3 && distance < 0.5 {
                (closest, pairs_across) = (closest.min(distance), pairs_across + 1);
            }
        }
    });
    assert!(pairs_across > 50 && closest > 0.17, "{pairs_across} pairs, the closest at {closest} m");
    assert_eq!(summary.stairs["main"].count, 80);
}

#[test]
fn people_on_one_floor_never_push_those_on_another() {
    // The way leads close past the foot of the stairs.
    let walker = crowd("ground", "street", "positions = [[11, 2.6]]");
    let above = crowd("first", "roof", "density = 3, speed = 0");
    for model in MODELS {
        let [alone, beneath] = ["", above.as_str()].map(|above| {
            let mut simulation = start(
                &(format!("model = '{model}'\n") + &building(&flight("main", 0.0, ""), &(walker.clone() + above))),
            );
            simulation.step(40).unwrap();
            positions(&simulation)[0]
        });
        assert_eq!(alone, beneath, "{model}");
    }
}

#[test]
fn stairs_at_any_angle_and_with_landings_carry_everyone() {
    for degrees in [17.0, 45.0, 118.0, 260.0f64] {
        let at = |x: f64, y: f64| DVec2::from_angle(degrees.to_radians()).rotate(DVec2::new(x, y));
        let edge = |floor, a: DVec2, b: DVec2| {
            format!("{{ floor = '{floor}', from = {:?}, to = {:?} }}", a.to_array(), b.to_array())
        };
        let landing = |x0, y0, x1, y1| {
            let corners = [at(x0, y0), at(x1, y0), at(x1, y1), at(x0, y1), at(x0, y0)]
                .map(|corner| format!("{} {}", corner.x, corner.y));
            format!("'POLYGON (({}))'", corners.join(", "))
        };
        let u_turn = (edge("up", at(3.0, 1.2), at(3.0, 2.4)), landing(-1.2, 0.0, 0.0, 2.4));
        let around_a_well = (
            edge("up", at(3.0, 3.0), at(3.0, 4.2)),
            landing(-1.2, 0.0, 0.0, 1.2) + ", " + &landing(-1.2, 3.0, 0.0, 4.2),
        );
        for (top, landings) in [u_turn, around_a_well] {
            let summary = finish(&format!(
                "floors = [{{ name = 'up', area = [-9, -9, 9, 9], repeat = 3, height = 3 }}]
                stairs = [{{ name = 'A', bottom = {}, top = {top}, landings = [{landings}] }}]
                exits = [{{ floor = 'up 1', area = [8.5, -9, 9, 9] }}]
                crowds = [{{ floor = 'up', count = 8 }}]",
                edge("up", at(3.0, 0.0), at(3.0, 1.2)),
            ));
            assert_eq!(
                (summary.status, summary.stairs["A 1"].count, summary.stairs["A 2"].count),
                (Status::Complete, 16, 8),
                "{degrees}"
            );
        }
    }
}

#[test]
fn nobody_rides_an_escalator_the_wrong_way() {
    let stairs = flight("up", 0.0, "escalator = 'up'") + &flight("down", 8.0, "escalator = 'down'");
    let crowds = crowd("first", "street", "count = 40, area = [15, 0, 20, 4]")
        + &crowd("ground", "roof", "count = 40, area = [5, 6, 10, 10]");
    let summary = watch(&building(&stairs, &crowds), |_, people| {
        for person in people.iter().filter(|person| (0.2..3.0).contains(&person.elevation)) {
            let along = if person.position[1] < 5.0 { person.velocity[0] } else { -person.velocity[0] };
            // Someone who is held at the comb may be off by the rounding of its direction.
            assert!(along > -1e-4 && (person.position[1] < 5.0) == (person.id > 40), "{person:?}");
        }
    });
    let [up, down] = ["up", "down"].map(|name| &summary.stairs[name]);
    assert_eq!([up.forward, up.backward, down.forward, down.backward], [40, 0, 0, 40]);
    let refusal = faults(&building(&flight("up", 0.0, "escalator = 'up'"), &crowd("first", "street", "count = 1")));
    assert!(refusal[0].problem.contains("runs the other way"), "{refusal:?}");
}

#[test]
fn wheelchairs_take_only_ramps() {
    let wheelchairs = crowd("first", "street", "count = 3, area = [16, 0, 20, 3], profile = 'wheelchair'");
    let stairs = flight("steps", 0.0, "") + &flight("escalator", 3.0, "escalator = 'down'");
    let summary = finish(&building(&(stairs.clone() + &flight("ramp", 8.0, "ramp = true")), &wheelchairs));
    assert_eq!(["steps", "escalator", "ramp"].map(|name| summary.stairs[name].count), [0, 0, 3]);
    assert!(faults(&building(&stairs, &wheelchairs))[0].problem.contains("every way has steps"));
}

const LIFT: &str =
    "lifts = [{ name = 'A', area = [4, 8, 6, 10], floors = ['ground', 'first'], capacity = 8, travel_time = 10 }]\n";

#[test]
fn a_lift_for_eight_never_holds_nine_and_takes_its_time() {
    for model in ["walker", "social-force"] {
        let text = format!("model = '{model}'\n{LIFT}")
            + &building("", &crowd("first", "street", "count = 30, area = [1, 3, 9, 8]"));
        let (mut simulation, mut most) = (start(&text), 0);
        // Nobody steps in and out again within half a second.
        while simulation.step((0.5 / simulation.scene().time_step_s()) as u32).unwrap() == Status::Running {
            let is_in_cabin = |point: &&DVec2| (4.0..6.0).contains(&point.x) && point.y > 8.0;
            most = most.max(positions(&simulation).iter().filter(is_in_cabin).count());
        }
        let summary = Summary::of(&simulation).unwrap();
        let lift = &summary.lifts["A"];
        assert_eq!((most, lift.peak_load, lift.count, lift.trips), (8, 8, 30, 4), "{model}");
        assert!(summary.evacuation_time_s.unwrap() > 4.0 * (2.0 * 10.0 + 3.0 * 3.0));
    }
}

#[test]
fn lifts_serve_only_those_who_may_or_must() {
    let rides = |keys: &str, events: &str| {
        let people = crowd("first", "street", &format!("count = 5, area = [2, 5, 8, 8], {keys}"));
        let summary = finish(&format!("{LIFT}events = [{events}]\n{}", building(&flight("main", 0.0, ""), &people)));
        assert_eq!(summary.people.left, 5);
        summary.lifts["A"].count
    };
    let shut = |name: &str| format!("{{ at = 0, close = '{name}' }}");
    assert_eq!([rides("", ""), rides("lifts = true", &shut("A"))], [0, 0]);
    assert_eq!([rides("lifts = true", ""), rides("profile = 'wheelchair'", ""), rides("", &shut("main"))], [5; 3]);
}

#[test]
#[ignore = "takes half a minute"]
fn a_station_with_everything_in_it_repeats_whatever_the_batch_size() {
    let station = EXAMPLES.iter().find(|example| example.name == "station").unwrap().text;
    let (first, second) = (in_batches(station, 1), in_batches(station, 97));
    assert_eq!((first.0.status, first.0.people.left), (Status::Complete, 180));
    assert_eq!(first, second);
}

#[test]
fn results_are_in_the_plans_coordinates_with_their_floor() {
    let text = building(&flight("main", 0.0, ""), &crowd("first", "street", "positions = [[17, 1]]"));
    let results = Results::of(&text, |options| options.trajectories = Some(Trajectories::Txt));
    let (rows, path) = (results.text("trajectories.txt"), results.trajectories());
    assert!(rows.contains("\n1 0 17.00000 1.00000 3.2\n") && rows.ends_with(" 0\n"), "{rows}");
    assert!(path.array_windows().all(|[a, b]| a.2.distance(b.2) < 0.25));
    let floors: std::collections::BTreeSet<_> =
        results.table("maps.csv").into_iter().map(|row| row["floor"].clone()).collect();
    assert_eq!(Vec::from_iter(floors), ["first", "ground"]);
    assert!(results.text("report.html").contains("<option>first</option>"));
}

#[test]
fn faults_of_a_building_are_named() {
    let (main, someone) = (flight("main", 0.0, ""), crowd("first", "street", "count = 1"));
    for (text, expected) in [
        (building(&main, "{ count = 1 }"), "has no `floor`"),
        (building(&main, &crowd("frist", "street", "count = 1")), "did you mean `first`"),
        (
            building(
                &main.replace("'ground'", "'x'").replace("'first'", "'ground'").replace("'x'", "'first'"),
                &someone,
            ),
            "higher floor",
        ),
        (
            building(&main.replace("15", "25"), &someone),
            "no clear ground in front of it at (25.175, 1) on the floor \"first\"",
        ),
        (building(&main.replace("15", "10"), &someone), "0 m long"),
        (building(&(main.clone() + &flight("other", 1.0, "")), &someone), "overlaps"),
        (building(&flight("main", 0.0, "landings = [[0, 6, 2, 8]]"), &someone), "misses its landing"),
        (building(&main, &someone) + &LIFT.replace("4, 8, 6, 10", "4, 18, 6, 20"), "does not touch the floor"),
        (building(&main, &crowd("first", "street", "positions = [[5, 9]]")) + LIFT, "lies in a lift"),
        (building(&main, &crowd("first", "street", "positions = [[5, 21]]")), "outside the walkable area on the floor"),
    ] {
        let found = faults(&text);
        assert!(found[0].to_string().contains(expected), "{found:?} lacks {expected}");
    }
}

#[test]
#[ignore = "takes minutes"]
fn a_tower_empties_at_the_capacity_of_its_stairs() {
    let (storeys, tower) =
        (crate::common::size(4, 30), EXAMPLES.iter().find(|example| example.name == "tower").unwrap());
    let summary = finish(&tower.text.replace("repeat = 30", &format!("repeat = {storeys}")));
    assert_eq!((summary.status, summary.people.left), (Status::Complete, 100 * storeys));
    for stairs in ["west 1", "east 1"] {
        // The hydraulic method's 1.05 per metre at this pitch, on the 1.2 m less 0.15 m at each side.
        assert!(
            (summary.stairs[stairs].flow_per_s.unwrap() / (1.05 * 0.9) - 1.0).abs() < 0.2,
            "{:?}",
            summary.stairs[stairs]
        );
    }
}

#[test]
fn step_choice_gets_everyone_through_the_stairs_gates_queues_and_lift_of_a_station() {
    let summary = finish(&format!("model = 'step-choice'\n{}", include_str!("station.toml")));
    assert_eq!((summary.status, summary.people.present), (Status::Complete, 0));
}
