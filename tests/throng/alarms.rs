//! People set off after detection, the alarm and their own pre-movement.

use throng::Status;
use throng::results::StallCause;

use crate::assistance::HOUSE;
use crate::common::{Results, faults, finish, number};

const TWO_ROOMS: &str = "floors = [{ area = [0, 0, 30, 4] }]
    exits = [{ name = 'west', area = [0, 0, 0.2, 4] }, { name = 'east', area = [29.8, 0, 30, 4] }]
    zones = [{ name = 'a', area = [0, 0, 15, 4] }, { name = 'b', area = [15, 0, 30, 4] }]
    crowds = [{ positions = [[10, 2], [20, 2]], speed = 1, delay = 5 }]\n";

fn leaving_times(alarms: &str) -> [f64; 2] {
    let run = finish(&format!("{TWO_ROOMS}{alarms}"));
    ["west", "east"].map(|exit| run.exits[exit].last_s.unwrap())
}

#[test]
fn each_hears_the_first_alarm_of_their_place() {
    let [alone_s, _] = leaving_times("");
    let smoke = "[fire]\navoidance = 0\nzones = [{ zone = 'b', timetable = [{ extinction = 0 }, { at = 100, extinction = 0.55 }] }]";
    for (alarms, lags_s) in [
        ("alarms = [{ at = 20, delay = 10 }]".into(), [30.0, 30.0]),
        ("alarms = [{ warns = 'a', at = 20 }, { at = 100 }]".into(), [20.0, 100.0]),
        (
            "alarms = [{ warns = 'a', at = 20 }, { warns = 'b', when_clear = 'a', delay = 7 }]".into(),
            [20.0, 27.0 + alone_s],
        ),
        (format!("alarms = [{{ when_smoke = 'b', at = 90, delay = 3 }}]\n{smoke}"), [43.0, 43.0]),
    ] {
        let times_s = leaving_times(&alarms);
        assert!(
            times_s.iter().zip(lags_s).all(|(time_s, lag_s)| (time_s - alone_s - lag_s).abs() < 0.7),
            "{times_s:?} for {alarms}"
        );
    }
}

#[test]
fn whoever_no_alarm_can_warn_is_refused_or_named() {
    let fault = faults(&format!("{TWO_ROOMS}alarms = [{{ warns = 'a', at = 20 }}]"))[0].to_string();
    assert!(fault.contains("alarm"), "{fault}");
    let run = finish(&format!("{TWO_ROOMS}alarms = [{{ warns = 'a', at = 0 }}, {{ warns = 'b', when_clear = 'b' }}]"));
    assert_eq!((run.status, run.stalled[0].cause), (Status::Stalled, StallCause::NoAlarm));
}

#[test]
fn those_who_are_stuck_do_not_end_the_run_before_an_alarm_that_is_due() {
    let run = finish(&format!(
        "{HOUSE}refuges = [{{ floor = 'first', area = [0, 3, 3, 6], capacity = 1 }}]\nalarms = [{{ warns = 'first', at = 0 }}, {{ at = 200 }}]
        crowds = [{{ floor = 'first', positions = [[5, 4], [7, 4]], profile = 'wheelchair' }}, {{ floor = 'ground', count = 3 }}]"
    ));
    assert_eq!((run.status, run.people.left), (Status::Stalled, 3));
}

#[test]
fn delays_have_the_percentiles_of_their_distributions() {
    // Each with its 10th, 50th and 90th percentile.
    let cases = [
        ("'pd7974-a-m2'", [76.8, 103.9, 140.6]),
        ("'lovreglio-hotel'", [25.7, 73.7, 144.2]),
        ("{ min = 0, mode = 30, max = 120 }", [19.0, 46.5, 87.1]),
        ("{ mean = 60, sd = 30, min = 60 }", [63.8, 80.2, 109.3]),
        ("{ table = [[10, 0], [30, 0.5], [130, 1]] }", [14.0, 30.0, 110.0]),
    ];
    let crowds = cases.map(|(delay, _)| format!("{{ count = 2000, delay = {delay} }}")).join(", ");
    let text = format!(
        "duration = 0.1\nfloors = [{{ area = [0, 0, 99, 99] }}]\nexits = [{{ area = [0, 0, 1, 9] }}]\ncrowds = [{crowds}]"
    );
    for (people, (delay, percentiles)) in Results::of(&text, |_| ()).table("people.csv").chunks(2000).zip(cases) {
        for (percentile, share) in percentiles.into_iter().zip([0.1, 0.5, 0.9]) {
            let below = people.iter().filter(|row| number(row, "pre_movement_s") < percentile).count() as f64 / 2000.0;
            assert!((below - share).abs() < 0.035, "{below} of {delay} lie below {percentile}");
        }
    }
}

#[test]
fn a_place_is_clear_once_it_has_been_used_and_whoever_is_left_is_in_a_refuge() {
    let triggered_s = |zone: &str| {
        let run = finish(&format!(
            "{HOUSE}refuges = [{{ floor = 'first', area = [0, 3, 3, 6] }}]\nzones = [{{ name = 'z', {zone} }}]
            crowds = [{{ floor = 'first', positions = [[5, 4.5]], profile = 'wheelchair' }}, {{ floor = 'first', positions = [[15, 1]] }}]
            alarms = [{{ at = 20 }}, {{ name = 'next', when_clear = 'z' }}]"
        ));
        run.alarms["next"].triggered_s.unwrap()
    };
    for zone in ["floor = 'first', area = [0, 3, 9, 6]", "floor = 'ground', area = [3, 0, 4, 6]"] {
        assert!(triggered_s(zone) > 23.0, "{zone}");
    }
}
