//! Each kind of bad input is refused with its line, its value and a remedy.

use crate::common::{ROOM, faults};

/// The scenario has exactly one fault, on this line, and its message holds each of the texts.
#[track_caller]
fn refused(text: &str, line: u32, expected: &[&str]) {
    let faults = faults(text);
    let [fault] = faults.as_slice() else { panic!("expected one fault, but got {faults:#?}") };
    assert_eq!(fault.line, Some(line), "{fault}");
    assert!(expected.iter().all(|text| fault.to_string().contains(text)), "{fault}\nlacks one of {expected:?}");
    assert!(!fault.remedy.is_empty());
}

#[track_caller]
fn refused_crowd(keys: &str, expected: &[&str]) {
    refused(&format!("{ROOM} crowds = [{{ name = 'guests', {keys} }}]"), 4, expected);
}

#[test]
fn unknown_keys_and_names_get_the_nearest_known_one() {
    refused_crowd("count = 5, sped = 1", &["unknown key `crowds.guests.sped`", "did you mean `speed`"]);
    refused_crowd("count = 5, goal = 'est'", &["\"est\" is not an exit", "east"]);
    refused_crowd("count = 5, profile = 'adult'", &["did you mean `adults`"]);
    refused(&format!("model = 'social force' {ROOM}"), 1, &["did you mean `social-force`"]);
    refused(&format!("model = {{ kind = 'orca', horizont = 2 }} {ROOM}"), 1, &["did you mean `horizon`"]);
    refused(&format!("durations = 5 {ROOM}"), 1, &["did you mean `duration`"]);
}

#[test]
fn numbers_that_make_no_sense() {
    refused_crowd("count = -5", &["count = -5 is out of range"]);
    refused_crowd("count = 2.5", &["count = 2.5 is not a whole number"]);
    refused_crowd("count = 5, speed = -1", &["speed = -1 is out of range", "0 to 15 m/s"]);
    refused_crowd("count = 5, speed = nan", &["speed = nan is not a number"]);
    refused_crowd("count = 5, delay = inf", &["delay = inf is out of range"]);
    refused_crowd("count = 5, speed = '1.3'", &["is text", "without quotes"]);
    refused_crowd("count = 5, speed = { min = 2, max = 1 }", &["min above max"]);
    refused_crowd("count = 5, speed = { mean = 1 }", &["is not a distribution"]);
    refused_crowd("count = 5, rate = 0", &["rate = 0 is out of range"]);
    refused_crowd("count = 5, area = [0, 0, nan, 1]", &["no coordinate"]);
    refused_crowd("count = 5, density = 1", &["both `count` and `density`"]);
    refused(&format!("model = {{ kind = 'social-force', time_step = 0.5 }} {ROOM}"), 1, &["0.5 is out of range"]);
}

#[test]
fn things_outside_the_plan() {
    refused_crowd("positions = [[1, 1], [25, 3]]", &["positions.2 = [25, 3] lies outside", "(0, 0) to (20, 10)"]);
    refused_crowd("count = 5, area = [30, 0, 40, 10]", &["area = [30, 0, 40, 10] lies outside"]);
    refused(
        "floors = [{ area = [0, 0, 9, 9] }]\nexits = [{ name = 'far', area = [20, 0, 21, 1] }]\ncrowds = [{ count = 1 }]",
        2,
        &["exits.far.area", "outside"],
    );
    refused(
        "floors = [{ area = [0, 0, 9, 9], obstacles = [[2, 2, 4, 4]] }]\ncrowds = [{ positions = [[3, 3]], speed = 0 }]",
        2,
        &["outside"],
    );
    refused(&format!("{ROOM} lines = [{{ from = [30, 0], to = [30, 5] }}]"), 4, &["lines.1 lies outside"]);
}

#[test]
fn goals_that_cannot_be_reached() {
    let behind = |obstacles: &str, people: &str| {
        format!(
            "floors = [{{ area = [0, 0, 20, 10], obstacles = [{obstacles}] }}]
            exits = [{{ name = 'east', area = [19.5, 4, 20, 6] }}, {{ name = 'west', area = [0, 4, 0.5, 6] }}]
            crowds = [{{ name = 'guests', goal = 'east', {people} }}]"
        )
    };
    for people in [
        "count = 9, area = [0, 0, 5, 5]",
        "positions = [[3, 3]]",
        "count = 9, rate = 1, area = [0, 0, 5, 5]",
        "count = 9",
    ] {
        refused(
            &behind("[10, 0, 10.02, 10]", people),
            3,
            &["crowds.guests", "cannot reach the exit \"east\"", "walls cut it off"],
        );
        refused(
            &behind("[10, 0, 10.2, 5], [10, 5.28, 10.2, 10]", people),
            3,
            &["\"east\"", "too narrow for a body 0.3 m wide"],
        );
    }
    refused(&behind("[10, 0, 10.2, 5], [10, 5.7, 10.2, 10]", "positions = [[3, 3]], radius = 0.4"), 3, &["0.8 m wide"]);
    refused("floors = [{ area = [0, 0, 9, 9] }]\ncrowds = [{ count = 1 }]", 2, &["has no exit to walk to"]);
}

#[test]
fn more_people_than_fit_or_than_the_limit() {
    refused_crowd(
        "count = 500, area = [0, 0, 4, 4]",
        &["count = 500 is more people than fit", "16 m2 have room for 195"],
    );
    refused_crowd("density = 20", &["more people than fit"]);
    refused_crowd("count = 20_000_000", &["out of range", "16000000"]);
    refused(
        "floors = [{ area = [0, 0, 2000, 2000] }]\ncrowds = [{ density = 5, speed = 0 }]",
        2,
        &["20000000 people", "the limit is 16000000"],
    );
}

#[test]
fn plans_in_the_wrong_unit_or_past_a_limit() {
    refused("floors = [{ area = [0, 0, 20000, 10000] }]", 1, &["probably in millimetres", "units = \"mm\""]);
    refused("floors = [{ area = [0, 0, 90000, 10], units = 'm' }]", 1, &["90000 m across", "the limit is 40000 m"]);
    refused("floors = [{ area = [7.1, 51.2, 7.101, 51.201] }]", 1, &["degrees"]);
}

#[test]
fn broken_outlines() {
    refused("floors = [{ area = 'POLYGON ((0 0, 10 10, 10 0, 0 10, 0 0))' }]", 1, &["crosses itself at (5, 5)"]);
    refused("floors = [{ area = 'POLYGON ((0 0, 10 0, 10 nan, 0 0))' }]", 1, &["`nan` is not a finite number"]);
    refused("floors = [{ area = 'POLYGON ((0 0, 10 0, 10 10' }]", 1, &["never closed"]);
    refused("floors = [{ area = 'LINESTRING (0 0, 10 0)' }]", 1, &["has no area"]);
    refused("floors = [{ area = [0, 0, 10, 0] }]", 1, &["has no area"]);
    refused("floors = [{ file = 'missing.wkt' }]", 1, &["cannot read \"missing.wkt\""]);
    refused("name = 'a'\nseed = 1,5", 2, &["not valid TOML"]);
}

#[test]
fn all_faults_come_at_once_in_the_order_of_their_lines() {
    let faults = faults(
        "seed = -1
        [[floors]]
        area = [0, 0, 20, 10]
        [[exits]]
        area = [19.5, 4, 20, 6]
        colour = 'red'
        [[crowds]]
        count = 900
        area = [0, 0, 2, 2]
        [[crowds]]
        positions = [[50, 50]]
        speed = nan
        [[zones]]
        area = [40, 0, 50, 5]",
    );
    assert_eq!(faults.iter().map(|fault| fault.line.unwrap()).collect::<Vec<_>>(), [1, 6, 8, 11, 12, 14]);
}

#[test]
fn obstacles_in_the_floors_unit_or_without_their_brackets() {
    refused(
        "floors = [{ area = [0, 0, 9000, 9000], units = 'mm', obstacles = [[4000, 0, 4200, 7000]] }]",
        1,
        &["obstacles are in metres"],
    );
    refused("floors = [{ area = [0, 0, 9, 9], obstacles = [1, 1, 2, 2] }]", 1, &["[[8, 4, 9, 5]]"]);
}

#[test]
fn a_character_that_cannot_be_seen_is_spelled_out() {
    refused("seed =\u{a0}1", 1, &["seed =\\u{a0}1"]);
}

#[test]
fn geometry_that_is_too_detailed_or_too_long() {
    let strips: String =
        (0..1100).map(|at| format!("[{at}.2, 0, {at}.4, 1100], [0, {at}.2, 1100, {at}.4], ")).collect();
    refused(
        &format!("floors = [{{ area = [0, 0, 1100, 1100], obstacles = [{strips}] }}]"),
        1,
        &["cross each other more than"],
    );
    let teeth: String =
        (0..5000).map(|at| format!("{} {}, ", 4.0 + f64::from(at) * 4e-4, 5.0 + f64::from(at % 2) * 0.01)).collect();
    refused(
        &format!("floors = [{{ area = [0, 0, 9, 9], obstacles = ['POLYGON (({teeth} 6 3, 4 3, 4 5))'] }}]"),
        1,
        &["too detailed", "the limit is 4000"],
    );
    refused(
        "floors = [{ area = [0, 0, 30000, 60], units = 'm' }]\nlines = [{ from = [0, 2], to = [30000, 2] }]",
        2,
        &["the limit is 20000 m"],
    );
}
