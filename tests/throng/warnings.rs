//! Sound scenarios whose answers could mislead get a warning, and others get none.

use crate::common::{ROOM, scene};

fn warnings(text: &str) -> Vec<String> {
    scene(text).warnings().iter().map(|warning| warning.problem.clone()).collect()
}

#[track_caller]
fn assert_warns(text: &str, expected: Option<&str>) {
    let warnings = warnings(text);
    assert_eq!(warnings.len(), usize::from(expected.is_some()), "{warnings:?}");
    assert!(warnings.iter().zip(expected).all(|(warning, expected)| warning.contains(expected)), "{warnings:?}");
}

#[test]
fn things_that_have_no_effect() {
    assert_warns(&format!("duration = 60 {ROOM} crowds = [{{ count = 5, start = 90 }}]"), Some("when the run is over"));
    assert_warns(
        &format!("{ROOM} crowds = [{{ count = 5 }}] \n events = [{{ at = 9, open = 'east' }}]"),
        Some("already open"),
    );
    let far_obstacle =
        "floors = [{ area = [0, 0, 9, 9], obstacles = [[20, 0, 21, 1]] }] \n crowds = [{ count = 1, speed = 0 }]";
    assert_warns(far_obstacle, Some("lies outside the plan"));
    assert_warns(ROOM, Some("has no people"));
}

#[test]
fn a_share_of_less_than_one_person() {
    let mix = |count| format!("{ROOM} crowds = [{{ count = {count}, profile = {{ design = 98, wheelchair = 2 }} }}]");
    assert_warns(&mix(20), Some("less than one person for \"wheelchair\""));
    assert_warns(&mix(50), None);
}

#[test]
fn a_door_that_is_short_of_its_gap_is_told_that_it_narrows_nothing() {
    let with_door = |from_m: f64, to_m: f64| {
        warnings(&format!(
            "floors = [{{ area = [0, 0, 20, 10], obstacles = [[9.9, 0, 10.1, 4], [9.9, 6, 10.1, 10]] }}]
            exits = [{{ area = [19.5, 0, 20, 3] }}]
            crowds = [{{ count = 4, area = [2, 0, 8, 4] }}]
            doors = [{{ from = [10, {from_m}], to = [10, {to_m}] }}]"
        ))
    };
    assert_eq!([with_door(4.05, 5.95), with_door(3.8, 6.2)], [Vec::<String>::new(), Vec::new()]);
    let short = with_door(4.25, 5.75);
    assert!(short.len() == 1 && short[0].contains("is 1.5 m long") && short[0].contains("which is 2 m"), "{short:?}");
    assert!(with_door(4.5, 6.0)[0].contains("ends in the open"));
}

#[test]
fn a_door_that_ends_at_the_next_one_does_not_end_in_the_open() {
    let with_second = |ends: &str| {
        format!(
            "floors = [{{ area = [0, 0, 20, 10], obstacles = [[9.9, 0, 10.1, 4], [9.9, 6, 10.1, 10]] }}]
            exits = [{{ area = [19.5, 0, 20, 3] }}]
            crowds = [{{ count = 4, area = [2, 0, 8, 4] }}]
            doors = [{{ from = [10, 4], to = [10, 5] }}, {{ {ends} }}]"
        )
    };
    for ends in ["from = [10, 5], to = [10, 6]", "from = [10, 6], to = [10, 4.8]", "from = [0, 5], to = [10, 5]"] {
        assert_warns(&with_second(ends), None);
    }
    for ends in ["from = [10, 4], to = [10, 5]", "from = [10, 5.4], to = [10, 6]"] {
        let told = warnings(&with_second(ends));
        assert_eq!(told.iter().filter(|text| text.contains("ends in the open")).count(), 2, "{told:?}");
    }
}

#[test]
fn an_exit_or_a_door_that_nobody_fits_through() {
    let with = |exit: &str, doors: &str| {
        format!(
            "floors = [{{ area = [0, 0, 20, 10], obstacles = [[9, 0, 11, 4]] }}]
            exits = [{{ area = [19.7, 0, 20, 3] }}, {exit}]
            crowds = [{{ count = 4, area = [2, 0, 8, 4] }}]
            doors = [{doors}]"
        )
    };
    assert_warns(&with("{ area = [20, 9.8, 20.2, 11.3] }", ""), Some("m open, which is too narrow for anyone"));
    assert_warns(&with("", "{ from = [11, 1], to = [11, 3] }"), Some("leaves 0 m open"));
    assert_warns(&with("", "{ from = [11, 1], to = [11, 3], through_wall = 0.4 }"), Some("leaves 0 m open"));
    assert_warns(&with("", "{ from = [10, 1], to = [10, 3], through_wall = 2 }"), None);
}
