//! Stands: leaving seats and finding them, beside the Green Guide.

use glam::DVec2;
use throng::{Status, Summary};

use crate::common::{closest_pair, example, faults, finish, positions, seeds, size, start};

/// 20 rows of 20 seats between two aisles of 1.2 m, with `more` keys.
fn small_stand(more: &str) -> String {
    format!(
        "floors = [{{ area = [-4, -8, 20, 0] }}]
        exits = [{{ name = 'out', area = [-4, -8, 20, -7.5] }}]
        stands = [{{ name = 'main', from = [0, 0], to = [12.4, 0], faces = 'south', rows = 20, {more} }}]
        crowds = [{{ seats = 'main' }}]"
    )
}

fn mean_egress_s(runs: &[Summary]) -> f64 {
    for run in runs {
        assert_eq!((run.status, run.people.left, run.stalled.len()), (Status::Complete, 400, 0), "seed {}", run.seed);
    }
    runs.iter().map(|run| run.stands["main"].egress_time_s.unwrap()).sum::<f64>() / runs.len() as f64
}

#[test]
fn a_stand_empties_in_the_green_guides_time_and_steps_pass_fewer_than_the_level() {
    let [stepped, level] = ["rise = 0.35", "rise = 0"].map(|rise| seeds(&small_stand(rise), size(1, 100)));
    let by_hand_s = [66.0, 82.0].map(|per_m_min| 400.0 / (2.0 * 1.2 * per_m_min / 60.0));
    for (runs, by_hand_s) in [&stepped, &level].into_iter().zip(by_hand_s) {
        let egress_s = mean_egress_s(runs);
        assert!((runs[0].stands["main"].green_guide_s - by_hand_s).abs() < 0.01);
        assert!((egress_s / by_hand_s - 1.0).abs() < 0.15, "{egress_s} s against {by_hand_s}");
    }
    let ratio = mean_egress_s(&level) / mean_egress_s(&stepped);
    assert!((ratio - 66.0 / 82.0).abs() < 0.06, "{ratio}");
}

#[test]
fn people_start_in_seats_that_rise_row_by_row_and_stay_there_until_the_release() {
    let mut simulation = start(&small_stand("release = 5"));
    let seats = positions(&simulation);
    assert!((closest_pair(&seats) - 0.5).abs() < 0.01);
    for person in simulation.people().unwrap() {
        let row = (person.position[1] / 0.8).floor();
        assert!((person.elevation - 0.35 * row).abs() < 0.35 && person.heading[1] < -0.99, "{person:?}");
    }
    simulation.step(45).unwrap();
    assert_eq!(positions(&simulation), seats);
    simulation.step(60).unwrap();
    assert_ne!(positions(&simulation), seats);
}

#[test]
fn spectators_come_through_a_vomitory_and_each_finds_a_seat_of_their_own() {
    let mut simulation = start(
        "floors = [{ name = 'pitch', area = [0, -4, 16, 0] }, { name = 'hall', area = [0, 0, 16, 18], elevation = 1.4 }]
        crowds = [{ floor = 'hall', area = [5, 16, 11, 18], count = 90, rate = 1.5, goal = 'main' }]
        [[stands]]
        name = 'main'
        floor = 'pitch'
        from = [0, 0]
        to = [16, 0]
        faces = 'south'
        curve = 30
        rows = 8
        blocks = 2
        gangways = [4]
        vomitories = 1
        concourse = 'hall'",
    );
    simulation.finish().unwrap();
    let (summary, people) = (Summary::of(&simulation).unwrap(), simulation.people().unwrap());
    let all = summary.operation.as_ref().unwrap();
    assert_eq!((summary.status, summary.evacuation_time_s, all.unfinished), (Status::Complete, None, 0));
    assert_eq!((all.journey_time_s.unwrap().count, summary.stands["main"].people), (90, 90));
    assert!(closest_pair(&Vec::from_iter(people.iter().map(|person| DVec2::from(person.position)))) > 0.49);
    assert!(people.iter().all(|person| person.velocity == [0.0; 2] && person.heading[1] < -0.9));
}

#[test]
fn the_last_row_of_level_chairs_fills_though_the_aisle_is_open_behind_it() {
    let run = finish(
        "floors = [{ area = [0, 0, 18, 12] }]
        stands = [{ name = 'hall', from = [3.4, 5], to = [14.6, 5], faces = 'south', rows = 4, rise = 0, side_aisles = false }]
        crowds = [{ area = [0.5, 0.5, 3, 3], count = 80, rate = 1, goal = 'hall' }]",
    );
    let times_s = run.operation.unwrap().journey_time_s.unwrap();
    assert!(run.status == Status::Complete && times_s.count == 80 && times_s.max < 45.0, "{times_s:?}");
}

/// One aisle of the example's bowl, with half a block and half a vomitory on either side.
#[test]
fn a_sector_of_the_stadium_empties_within_eight_minutes() {
    let (_, stand) = example("stadium").split_once("[[stands]]").unwrap();
    let of_the_bowl = ["around", "corner_radius", "vomitory_width", "release"];
    let keys = Vec::from_iter(stand.lines().filter(|line| !of_the_bowl.iter().any(|key| line.starts_with(key))));
    let run = finish(&format!(
        "floors = [{{ name = 'bowl', area = [0, -2, 12.8, 0] }}, {{ name = 'concourse', area = [0, 30, 12.8, 55], elevation = 12.6 }}]
        exits = [{{ floor = 'concourse', area = [0, 54.7, 12.8, 55] }}]
        crowds = [{{ seats = true }}]
        [[stands]]
        from = [0, 0]
        to = [12.8, 0]
        side_aisles = false
        vomitory_width = 1.6
        faces = 'south'
        {}",
        keys.join("\n")
    ));
    let stand = &run.stands["bowl"];
    assert_eq!((run.status, run.people.left, run.stalled.len()), (Status::Complete, stand.seats, 0));
    assert!(stand.seats > 1600);
    let egress_s = stand.egress_time_s.unwrap();
    assert!(egress_s < 480.0 && (egress_s / stand.green_guide_s - 1.0).abs() < 0.15, "{stand:?}");
}

#[test]
fn a_stand_that_cannot_be_built_or_filled_is_refused() {
    let cases = [
        (small_stand("rise = 0.35").replace("'south'", "'east'"), "runs along the stand's front"),
        (small_stand("rise = 0.35").replace("12.4", "2.8"), "no room for a seat"),
        (small_stand("release = 60") + "\nalarms = [{ at = 30 }]", "release"),
        (small_stand("vomitories = 1"), "gangway"),
        (small_stand("gangways = [21]"), "20"),
        (small_stand("around = [0, 0, 50, 50]"), "cannot go with `around`"),
        (small_stand("rise = 0.35").replace("seats = 'main'", "seats = 'main', count = 401"), "400"),
        (small_stand("rise = 0.35").replace("seats = 'main'", "seats = 'mian'"), "main"),
    ];
    for (text, expected) in cases {
        let said = faults(&text)[0].to_string();
        assert!(said.contains(expected), "{said}");
    }
}
