//! Rooms: their occupant loads, their crowds and their clearance times.

use crate::common::{Results, faults, finish, scene, start};
use throng::Summary;

/// An office of 60 m2, a meeting room of 20 m2 and a corridor, in a row from the far end to the exit.
fn building(more: &str) -> String {
    format!(
        "floors = [{{ area = [0, 0, 20, 5] }}]
        exits = [{{ area = [19.8, 2, 20, 3] }}]
        rooms = [
            {{ name = 'far', area = [0, 0, 12, 5], use = 'office' }},
            {{ name = 'middle', area = [12, 0, 16, 5], use = 'Meeting' }},
            {{ name = 'near', area = [16, 0, 20, 5], use = 'circulation', available_time = 5 }},
        ]
        {more}"
    )
}

fn at_start(text: &str) -> Summary {
    let mut simulation = start(text);
    simulation.step(1).unwrap();
    Summary::of(&simulation).unwrap()
}

#[test]
fn the_load_is_the_area_over_the_tables_figure_rounded_up() {
    for (occupancy, far, middle) in [
        ("", 5, 15),
        ("occupancy = 'adb'", 10, 20),
        ("occupancy = { office = 20 }", 3, 15),
        ("occupancy = { like = 'adb', meeting = 3 }", 10, 7),
    ] {
        let rooms = at_start(&building(occupancy)).rooms;
        assert_eq!(["far", "middle", "near"].map(|name| rooms[name].people), [far, middle, 0], "{occupancy}");
    }
    let furnished = building("").replace("[0, 0, 20, 5]", "[0, 0, 20, 5], obstacles = [[1, 1, 11, 4]]");
    assert_eq!(at_start(&furnished.replace("use = 'Meeting'", "people = 2")).people.entered, 5 + 2);
}

#[test]
fn shares_of_profiles_hold_over_all_rooms() {
    let cells = (0..20).map(|x| format!("{{ area = [{x}, 0, {}, 5], people = 1 }}, ", x + 1));
    let text = format!(
        "profile = {{ design = 0.9, elderly = 0.1 }}\nfloors = [{{ area = [0, 0, 20, 5] }}]
        exits = [{{ area = [19.8, 2, 20, 3] }}]\nrooms = [{}]",
        String::from_iter(cells)
    );
    assert_eq!(scene(&text).warnings(), []);
    for seed in 1..=5 {
        assert_eq!(at_start(&format!("seed = {seed}\n{text}")).profiles["elderly"], 2);
    }
}

#[test]
fn a_later_crowd_takes_its_rooms_and_each_room_has_its_time() {
    let results =
        Results::of(&building("crowds = [{ rooms = true, delay = 10 }, { rooms = 'meeting', delay = 40 }]"), |_| ());
    let [far, middle, near] = ["far", "middle", "near"].map(|name| results.summary.rooms[name].clearance);
    assert_eq!(results.summary.people.left, 20);
    assert!((12.0..25.0).contains(&far.clearance_time_s.unwrap()) && middle.clearance_time_s > Some(42.0));
    assert!((near.clearance_time_s.unwrap() - results.summary.evacuation_time_s.unwrap()).abs() < 0.3);
    assert!(results.summary.headline().contains("TOO LATE") && results.summary.zones.is_empty());
    assert!(results.text("report.html").contains("Occupants"));
    assert_eq!(finish(&building("crowds = [{ count = 4 }]")).people.left, 24);
}

#[test]
fn unknown_uses_and_rooms_are_named() {
    for (text, words) in [
        (building("").replace("'office'", "'ofice'"), "office"),
        (building("occupancy = 'adb'").replace("'office'", "'classroom'"), "m2 per person"),
        (building("occupancy = 'abd'"), "adb"),
        (building("occupancy = { office = 0 }"), "0.1"),
        (building("crowds = [{ rooms = 'fur' }]"), "far"),
        (building("crowds = [{ rooms = true, area = [0, 0, 1, 1] }]"), "each room says where"),
    ] {
        let found = faults(&text);
        assert!(found[0].to_string().contains(words), "{found:?}");
    }
}

#[test]
fn rooms_that_overlap_or_lie_off_the_floor_get_a_warning() {
    for (area, words) in
        [("[10, 0, 16, 5]", "overlaps the room \"far\""), ("[12, 0, 16, 20]", "only 20.0 of its 80.0 m2")]
    {
        let scene = scene(&building("").replace("[12, 0, 16, 5]", area));
        assert!(scene.warnings()[0].problem.contains(words), "{:?}", scene.warnings());
    }
}
