//! Trains, gate lines, queues and belts, and the figures of normal operation.

use std::fs;

use tempfile::TempDir;
use throng::results::StallCause;
use throng::{Status, Summary};

use crate::common::{Results, faults, finish, number, say, summary, untimed};

/// Two doors of two lanes each, and room for 30 more at each call than stay aboard, or for none.
pub const PLATFORM: &str = "
    floors = [{ area = [0, 0, 24, 8] }]
    exits = [{ name = 'street', area = [0, 7.5, 24, 8] }]
    crowds = [
        { name = 'in', area = [1, 5, 23, 7], count = 70, goal = 'line' },
        { name = 'off', train = 'line', per_train = [40, 0, 20], goal = 'street' },
    ]
    [[trains]]
    name = 'line'
    from = [2, 0]
    to = [22, 0]
    doors = 2
    arrivals = [30, 90, 150]
    dwell = 40
    capacity = 100
    load = [60, 100, 80]";

/// The time from one person to the next in each lane of two doors, from the ascending times of those who passed.
fn time_per_person_s(times_s: &[f64]) -> f64 {
    4.0 * (times_s[times_s.len() - 1] - times_s[0]) / (times_s.len() - 2) as f64
}

#[test]
fn people_alight_before_others_board_and_a_full_train_leaves_the_rest_behind() {
    let results = Results::of(PLATFORM, |_| {});
    let (run, people) = (&results.summary, results.table("people.csv"));
    let (train, all) = (&run.trains["line"], run.operation.as_ref().unwrap());
    let counts = Vec::from_iter(
        train
            .calls
            .iter()
            .map(|call| [call.arrived_with, call.alighted, call.boarded, call.left_with, call.left_behind]),
    );
    assert_eq!(counts, [[100, 40, 40, 100, 30], [100, 0, 0, 100, 30], [100, 20, 20, 100, 10]]);
    assert_eq!((train.left_behind, train.still_waiting, all.unfinished), (30, 10, 10));
    assert_eq!((run.status, run.evacuation_time_s, run.stalled.len()), (Status::Complete, None, 0));
    assert_eq!((all.journeys["in to line"].count, all.journeys["line to street"].count), (60, 60));

    let at_first_call = |crowd: &str, column: &str| {
        let own = people.iter().filter(|row| row["crowd"] == crowd && !row[column].is_empty());
        let mut times_s = Vec::from_iter(own.map(|row| number(row, column)).filter(|&time_s| time_s < 90.0));
        times_s.sort_by(f64::total_cmp);
        times_s
    };
    let (alighting_s, boarding_s) = (at_first_call("off", "start_s"), at_first_call("in", "end_s"));
    assert_eq!((alighting_s.len(), boarding_s.len()), (40, 40));
    assert!(alighting_s[0] >= 30.0 && alighting_s[37] < boarding_s[0], "{alighting_s:?} {boarding_s:?}");
    let [off_s, on_s] = [alighting_s, boarding_s].map(|times_s| time_per_person_s(&times_s));
    assert!((1.4..=2.0).contains(&off_s) && (1.1..=2.6).contains(&on_s), "{off_s} and {on_s} s");
}

#[test]
fn a_crowd_that_buses_leave_behind_lets_others_alight_and_fills_every_bus() {
    let run = finish(
        "floors = [{ area = [0, 0, 30, 5] }]
        exits = [{ name = 'street', area = [29.5, 0, 30, 5] }]
        trains = [{ name = 'bus', from = [5, 0], to = [17, 0], arrivals = [30, 90, 150], capacity = 60, load = 45 }]
        crowds = [{ area = [1, 1, 20, 5], count = 100, goal = 'bus' }, { train = 'bus', per_train = 15, goal = 'street' }]",
    );
    let bus = &run.trains["bus"];
    assert!(bus.calls.iter().all(|call| call.left_with == 60 && call.closed_s == Some(call.due_s + 30.0)), "{bus:?}");
    assert!(bus.wait_s.is_some_and(|wait_s| wait_s.count == 100 && wait_s.max > 175.0), "{bus:?}");
}

#[test]
fn in_an_evacuation_those_who_miss_the_last_train_are_stuck() {
    let run = finish(&format!("study = 'evacuation'\nstall_after = 20\n{PLATFORM}"));
    assert_eq!((run.status, run.evacuation_time_s, run.stalled.len()), (Status::Stalled, None, 10));
    assert!(run.stalled.iter().all(|stuck| stuck.cause == StallCause::NoTrain));
}

#[test]
fn a_run_with_trains_and_a_window_is_the_same_in_any_batches() {
    let text = format!("window = 40\nduration = 100\n{PLATFORM}");
    let [short, long] = [7, 400].map(|steps| Results::of(&text, |options| options.set_batch_steps(Some(steps))));
    assert_eq!(untimed(&short.summary), untimed(&long.summary));
    assert_eq!(short.text("window-maps.csv"), long.text("window-maps.csv"));
    // Most are on their feet before the first train leaves.
    let window = short.summary.window.as_ref().unwrap();
    assert!(window.is_busiest && window.to_s - window.from_s == 40.0 && window.to_s < 65.0, "{window:?}");
}

fn hall(gates: &str) -> String {
    format!(
        "study = 'operation'
        floors = [{{ area = [0, 0, 24, 10] }}]
        exits = [{{ name = 'east', area = [23.5, 0, 24, 10] }}]
        gates = [{{ name = 'hall', from = [12, 0], to = [12, 10], {gates} }}]
        crowds = [{{ area = [4, 1, 10, 9], count = 60 }}]"
    )
}

#[test]
fn gates_pass_their_rate_and_the_wait_is_that_of_a_queue_that_drains_at_it() {
    for (kind, per_min) in [("ticket", 25.0), ("turnstile", 11.0)] {
        let run = finish(&hall(&format!("kind = '{kind}', lanes = {{ east = 3, west = 1 }}")));
        let (gates, flow_per_s) = (&run.gates["hall east"], 3.0 * per_min / 60.0);
        assert_eq!((gates.count, run.gates["hall west"].count), (60, 0));
        let measured = run.exits["east"].flow_per_s.unwrap();
        assert!((measured / flow_per_s - 1.0).abs() < 0.08, "{kind}: {measured} against {flow_per_s}");
        // All come at once, so the mean wait is half the time that the gates need, less the walk to them.
        let (wait_s, by_hand_s) = (gates.wait_s.unwrap().mean, 0.5 * 57.0 / flow_per_s);
        assert!((by_hand_s - 5.0..by_hand_s + 2.0).contains(&wait_s), "{kind}: {wait_s} against {by_hand_s}");
    }
}

#[test]
fn the_wait_at_gates_is_the_same_beside_a_platform_and_behind_barriers() {
    let by_hand_s = 0.5 * 29.0 / (25.0 / 60.0);
    let cases = [
        "trains = [{ name = 'out', from = [16, 1], to = [16, 9], arrivals = [90], capacity = 99 }]
        crowds = [{ area = [1, 1, 5, 9], count = 30, goal = 'out' }]",
        "exits = [{ area = [15.5, 0, 16, 10] }]
        queues = [{ name = 'snake', area = [5.5, 2, 10, 5], head = [10, 5], serves = 'hall' }]
        crowds = [{ area = [1, 1, 5, 9], count = 30, via = 'snake' }]",
    ];
    for text in cases {
        let run = finish(&format!(
            "study = 'operation'
            floors = [{{ area = [0, 0, 16, 10] }}]
            gates = [{{ name = 'hall', from = [12, 0], to = [12, 10], lanes = {{ east = 1 }} }}]
            {text}"
        ));
        let wait_s = run.operation.unwrap().gate_wait_s.unwrap();
        assert_eq!((wait_s.count, wait_s), (30, run.gates["hall"].wait_s.unwrap()));
        assert!((wait_s.mean - by_hand_s).abs() < 6.0, "{wait_s:?} against {by_hand_s} for {text}");
    }
}

#[test]
fn a_queue_whose_tail_is_beside_the_gates_traps_nobody_in_them() {
    let run = finish(
        "study = 'operation'
        floors = [{ area = [0, 0, 16, 10] }]
        gates = [{ name = 'hall', from = [12, 0], to = [12, 10], lanes = { east = 1 } }]
        exits = [{ area = [15.5, 0, 16, 10] }]
        queues = [{ name = 'snake', area = [5.5, 3, 10, 5], head = [10, 5], serves = 'hall' }]
        crowds = [{ area = [1, 1, 5, 9], count = 30, via = 'snake' }]",
    );
    assert_eq!((run.status, run.people.left), (Status::Complete, 30));
    // The crush at the tail is part of the wait, though people then walk freely between the barriers.
    let [wait_s, delay_s] = [run.gates["hall"].wait_s, run.travel.delay_s].map(|spread| spread.unwrap().mean);
    assert!((wait_s / delay_s - 1.0).abs() < 0.15, "{wait_s} s of {delay_s}");
}

#[test]
fn a_laid_out_queue_keeps_its_services_busy_and_serves_people_in_turn() {
    let results = Results::of(
        "floors = [{ area = [0, 0, 22, 8] }]
        exits = [{ area = [21.5, 0, 22, 8] }]
        services = [{ name = 'desk', at = [15, 6], time = 8 }]
        queues = [{ name = 'snake', area = [6, 4, 12, 7], head = [12, 7], serves = 'desk' }]
        crowds = [{ area = [1, 4, 2, 5], count = 12, rate = 0.4, via = 'desk', speed = 1.2 }]",
        |_| {},
    );
    let ends_s = Vec::from_iter(results.table("people.csv").iter().map(|row| number(row, "end_s")));
    assert!(ends_s.is_sorted() && ends_s[11] - ends_s[0] < 11.0 * (8.0 + 2.5), "{ends_s:?}");
    assert_eq!(results.summary.gates["snake"].count, 12);
}

#[test]
fn on_a_moving_walkway_some_stand_and_the_others_add_their_own_speed() {
    let travel_s = |walking: u32| {
        let run: Summary = finish(&format!(
            "floors = [{{ area = [0, 0, 34, 1.6] }}]
            exits = [{{ area = [33.5, 0, 34, 1.6] }}]
            walkways = [{{ from = [4, 0.8], to = [30, 0.8], walking = {walking} }}]
            crowds = [{{ positions = [[1, 0.8]], speed = 1.3 }}]"
        ));
        run.evacuation_time_s.unwrap()
    };
    for (walking, speed) in [(0, 0.65), (1, 0.65 + 1.3)] {
        let (measured_s, by_hand_s) = (travel_s(walking), 26.0 / speed + 6.5 / 1.3);
        assert!((measured_s - by_hand_s).abs() < 2.0, "{measured_s} against {by_hand_s}");
    }
}

#[test]
fn of_two_gate_layouts_the_one_with_more_ways_out_has_shorter_waits_and_a_clearer_platform() {
    let folder = TempDir::new().unwrap();
    for (name, lanes) in [("narrow", 2), ("wide", 5)] {
        let text = format!(
            "floors = [{{ area = [0, 0, 14, 9] }}]
            exits = [{{ name = 'street', area = [0, 8.5, 14, 9] }}]
            gates = [{{ name = 'hall', from = [0, 5], to = [14, 5], lanes = {{ north = {lanes} }} }}]
            trains = [{{ name = 'line', from = [1, 0], to = [13, 0], doors = 3, arrivals = [2], capacity = 200 }}]
            crowds = [{{ train = 'line', per_train = 80, goal = 'street' }}]
            study = 'operation'"
        );
        fs::write(folder.path().join(format!("{name}.toml")), text).unwrap();
    }
    let said =
        say(folder.path(), "compare narrow.toml wide.toml --seeds 3 --out both --measure exits.street.last_s", 0);
    assert!(said.contains("wide is better than narrow"), "{said}");
    let (out, all) = (folder.path().join("both"), summary(&folder.path().join("both")));
    for measure in ["gates.hall.wait_s.mean", "window.zones.line platform.peak_minute_per_m2", "exits.street.last_s"] {
        let difference = &all["variants"][1]["measures"][measure]["difference"];
        assert!(difference["mean_interval"][1].as_f64().is_some_and(|most| most < 0.0), "{measure} in {all:#}");
    }
    assert!(fs::read_to_string(out.join("report.html")).unwrap().contains("Level of service"));
    assert!(out.join("map-difference-2.png").exists());
}

#[test]
fn a_train_or_a_gate_line_that_cannot_work_is_refused() {
    let cases = [
        (PLATFORM.replace("load = [60, 100, 80]", "load = [61, 100, 80]"), "capacity"),
        (PLATFORM.replace("[40, 0, 20]", "[40, 0]"), "calls 3 times"),
        (PLATFORM.replace("dwell = 40", "dwell = 70"), "dwell"),
        (PLATFORM.replace("train = 'line'", "train = 'lime'"), "line"),
        (format!("max_inside = 90\n{PLATFORM}"), "comes by train"),
        (
            hall("lanes = { east = 2, west = 2 }")
                + "\nqueues = [{ area = [2, 0, 9, 1], head = [9, 1], serves = 'hall' }]",
            "hall east",
        ),
        (hall("lanes = { east = 2 }") + "\nqueues = [{ area = [2, 0, 9, 3], head = [5, 3] }]", "no corner"),
        (hall("lanes = { north = 2 }"), "north"),
        (hall("lanes = { east = 20 }"), "10 m"),
        (hall("lanes = { west = 2 }"), "reach"),
    ];
    for (text, expected) in cases {
        let said = faults(&text)[0].to_string();
        assert!(said.contains(expected), "{said}");
    }
}
