//! The maps and the jams, against crowds whose answers are known.

use crate::common::{Results, number};

/// People who stand on a square lattice of this pitch, all over a room.
fn lattice(pitch: f64, [columns, rows]: [u32; 2]) -> Results {
    let spots: Vec<_> = (0..columns * rows)
        .map(|index| [index % columns, index / columns].map(|at| (f64::from(at) + 0.5) * pitch))
        .collect();
    let [width, depth] = [columns, rows].map(|count| f64::from(count) * pitch);
    // Somebody must be due to leave, or the run is over at once.
    let text = format!(
        "duration = 6
        floors = [{{ area = [0, 0, {width}, {depth}] }}]
        exits = [{{ area = [0, 0, 0.1, {depth}] }}]
        crowds = [{{ positions = {spots:?}, delay = 100 }}]"
    );
    Results::of(&text, |_| ())
}

#[test]
fn local_density_is_true_beside_walls_and_in_a_narrow_corridor() {
    for (pitch, size, level) in [(0.5, [12, 10], 6.0), (0.6, [20, 1], 6.0), (0.8, [10, 2], 5.0), (1.3, [6, 6], 3.0)] {
        let results = lattice(pitch, size);
        for cell in results.table("maps.csv") {
            let error = number(&cell, "peak_density_per_m2") * pitch * pitch - 1.0;
            assert!(error.abs() < 0.15, "pitch {pitch}: {cell:?}");
            assert_eq!(
                ["level_of_service", "congestion_s", "pressure_per_s2"].map(|column| number(&cell, column)),
                [level, 0.0, 0.0]
            );
        }
        assert_eq!(results.summary.jams, []);
    }
}

#[test]
fn a_lone_walker_leaves_their_speed_and_level_a_in_a_grid_that_lies_on_the_plan() {
    let results = Results::of(
        "model = 'collision-free-speed'
        floors = [{ area = [1000, -50, 1010, -44], obstacles = [[1000, -45, 1001, -44]] }]
        exits = [{ area = [1009.5, -50, 1010, -44] }]
        crowds = [{ positions = [[1001, -48.25]], speed = 1.25 }]",
        |_| (),
    );
    let text = results.text("map-speed.asc");
    let lines: Vec<_> = text.lines().collect();
    assert_eq!(
        lines[..6].join(", "),
        "ncols 20, nrows 12, xllcorner 1000.0000, yllcorner -50.0000, cellsize 0.5, NODATA_value -9999"
    );
    // Rows run from north to south.
    assert_eq!(lines[6 + 8], format!("-9999 -9999 {}-9999", "1.25 ".repeat(17)));
    assert!(results.text("map-mean-density.asc").lines().nth(6).unwrap().starts_with("-9999 -9999 0 0"));
    let cells = results.table("maps.csv");
    let people: f64 = cells.iter().map(|cell| number(cell, "mean_density_per_m2") * number(cell, "walkable_m2")).sum();
    assert!((people - 1.0).abs() < 1e-4, "{people}");
    assert!(cells.iter().all(|cell| ["1.0", ""].contains(&cell["level_of_service"].as_str())), "{cells:?}");
}

#[test]
fn a_queue_is_one_jam_with_its_place_and_duration() {
    let summary = Results::of(
        "floors = [{ area = [0, 0, 12, 8], obstacles = [[6, 0, 6.2, 3.6], [6, 4.4, 6.2, 8]] }]
        exits = [{ area = [11.5, 0, 12, 8] }]
        crowds = [{ count = 60, area = [0, 0, 6, 8], delay = 10, profile = 'adults' }]
        lines = [{ name = 'door', from = [6.1, 3], to = [6.1, 5] }]",
        |_| (),
    )
    .summary;
    let [jam] = &summary.jams[..] else { panic!("{:?}", summary.jams) };
    assert!(
        (5.0..6.0).contains(&jam.x) && (jam.y - 4.0).abs() < 1.0 && jam.near.as_deref() == Some("line door"),
        "{jam:?}"
    );
    let last_s = summary.lines["door"].last_s.unwrap();
    assert!((11.0..13.0).contains(&jam.from_s) && (last_s - 4.0..last_s).contains(&jam.to_s), "{jam:?} until {last_s}");
    assert!(jam.duration_s > 0.85 * (jam.to_s - jam.from_s) && jam.peak_density_per_m2 > 4.0, "{jam:?}");
}

/// Thousands of ticks and hundreds of metres in one record make both of its carries.
#[test]
fn the_time_and_distance_in_a_zone_and_on_the_map_are_those_of_the_people() {
    let results = Results::of(
        "model = 'social-force'
        duration = 4
        floors = [{ area = [0, 0, 2000, 1100] }]
        exits = [{ area = [1999, 0, 2000, 1100] }]
        crowds = [{ count = 200, area = [5, 5, 20, 20], speed = 4 }]
        zones = [{ area = [0, 0, 60, 60] }]",
        |_| (),
    );
    let speed = results.table("people.csv").iter().map(|person| number(person, "distance_m")).sum::<f64>() / 800.0;
    let zone = &results.summary.zones["1"];
    assert!((3600.0 * zone.mean_density_per_m2.unwrap() - 200.0).abs() < 0.01, "{zone:?}");
    assert!((zone.mean_speed_m_per_s.unwrap() - speed).abs() < 1e-5, "{zone:?} against {speed}");
    let [people, walking] = results.table("maps.csv").iter().fold([0.0; 2], |[people, walking], cell| {
        let here = number(cell, "mean_density_per_m2") * number(cell, "walkable_m2");
        [people + here, walking + here * number(cell, "speed_m_per_s")]
    });
    assert!((people - 200.0).abs() < 0.01 && (walking / people - speed).abs() < 1e-4, "{people}, {walking}");
}

#[test]
fn queues_on_two_sides_of_a_wall_are_two_jams_with_their_own_durations() {
    for [south, north] in [[5.95, 6.05], [6.05, 6.45]] {
        let jams = Results::of(
            &format!(
                "floors = [{{ area = [0, 0, 10, 12], obstacles = [[0, {south}, 10, {north}], [6, 0, 6.2, 4.6], [6, 5.4, 6.2, 7], [6, 7.8, 6.2, 12]] }}]
                exits = [{{ area = [9.5, 0, 10, 12] }}]
                crowds = [{{ count = 70, area = [0, 0, 6, 5.9] }}, {{ count = 30, area = [0, 6.5, 6, 12] }}]"
            ),
            |_| (),
        ).summary.jams;
        assert!(jams.len() == 2 && jams[0].y < south && jams[1].y > north, "{jams:?}");
        assert!(jams[1].duration_s < 0.6 * jams[0].duration_s, "{jams:?}");
    }
}

#[test]
fn queues_that_run_into_each_other_are_two_jams_each_named_after_its_door() {
    let results = Results::of(
        "duration = 25
        floors = [{ area = [0, 0, 4, 7] }]
        exits = [{ name = 'south', area = [3.8, 1, 4, 1.8] }, { name = 'north', area = [3.8, 5.2, 4, 6] }]
        crowds = [{ count = 80 }]",
        |_| (),
    );
    let mut names = Vec::from_iter(results.summary.jams.iter().map(|jam| jam.near.as_deref()));
    names.sort();
    assert_eq!(names, [Some("exit north"), Some("exit south")]);
}

#[test]
fn a_crowd_that_waits_for_an_exit_to_open_is_a_jam() {
    let results = Results::of(
        "floors = [{ area = [0, 0, 8, 2] }]
        exits = [{ name = 'out', area = [7.5, 0, 8, 2] }]
        crowds = [{ count = 24, area = [0, 0, 4, 2], profile = 'adults' }]
        events = [{ at = 1, close = 'out' }, { at = 31, open = 'out' }]",
        |_| (),
    );
    assert!((30.0..35.0).contains(&results.summary.jams[0].duration_s), "{:?}", results.summary.jams);
}
