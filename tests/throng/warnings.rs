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
