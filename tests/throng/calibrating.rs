//! `throng calibrate`.

use std::fs;
use std::ops::ControlFlow;
use std::path::Path;

use tempfile::TempDir;
use throng::calibration::{Calibrated, Calibration, Case, Certainty, FitKey, Target};
use throng::drawing::Source;
use throng::{Scenario, Trajectories};

use crate::common::{Results, finish, gpu, say, summary};

/// One person walks 20 m, so the time is 20 m over their speed and a moment to get going.
const WALK: &str = "floors = [{ area = [0, 0, 22, 3] }]
    exits = [{ area = [21, 0, 22, 3] }]
    crowds = [{ name = 'one', positions = [[1, 1.5]], speed = 1.4 }]";

const DOOR: &str = "profile = 'adults'
    floors = [{ area = [0, 0, 16, 6], obstacles = [[8, 0, 8.2, 2.4], [8, 3.6, 8.2, 6]] }]
    exits = [{ area = [15.5, 0, 16, 6] }]
    lines = [{ name = 'door', from = [8.05, 0], to = [8.05, 6] }]
    zones = [{ area = [6, 2, 7.6, 4] }]
    [[crowds]]
    count = 60
    area = [0, 0, 6, 6]";

fn of_walk(keys: &[&str], time_s: f64) -> Calibration {
    let mut case = Case::new("walk", Scenario::parse(WALK).unwrap());
    case.targets.push(Target::new("evacuation_time_s", Some(time_s), Some(0.2)));
    let mut calibration = Calibration::new(vec![case], keys.iter().map(|&key| FitKey::new(key, None)).collect());
    calibration.seeds = 1;
    calibration
}

fn calibrated(calibration: &Calibration) -> Calibrated {
    calibration.run(gpu(), TempDir::new().unwrap().path(), |_| ControlFlow::Continue(())).unwrap().unwrap()
}

fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    folder
}

#[test]
fn a_speed_follows_from_a_time_with_the_error_of_that_and_an_idle_parameter_keeps_its_start() {
    let found = calibrated(&of_walk(&["speed", "time_gap"], 20.1));
    let [speed, idle] = &found.values[..] else { panic!() };
    // 0.2 s in 20 s is 1 % of the speed.
    assert!((speed.value - 1.0).abs() < 0.01 && (speed.standard_error.unwrap() - 0.01).abs() < 0.002, "{speed:?}");
    assert_eq!((idle.value, idle.certainty, idle.standard_error), (0.63, Certainty::NoEffect, None));

    let plain = WALK.replace("speed = 1.4", "profile = 'calibrated'");
    let time_s = finish(&format!("{plain}\n{}", found.table)).evacuation_time_s;
    assert_eq!(time_s, found.figures[0].after);
}

#[test]
fn the_table_keeps_a_users_profile_and_the_overrides_that_the_fit_rests_on() {
    let profiles = "profiles = [{ name = 'slow', speed = 1.4, walker = { relaxation_time = 2 } }]";
    let own = WALK.replace("speed = 1.4", "profile = 'slow'");
    let mut calibration = of_walk(&["speed"], 21.0);
    calibration.cases[0].scenario = Scenario::parse(&format!("{profiles}\n{own}")).unwrap();
    calibration.cases[0].scenario.set("duration", "90").unwrap();
    let found = calibrated(&calibration);
    let pasted = format!("{}\n{}", own.replace("'slow'", "'calibrated'"), found.table);
    assert_eq!(finish(&pasted).evacuation_time_s, found.figures[0].after);
    assert!(found.table.contains("# Also set duration = 90") && found.cautions()[0].contains("duration=90"));
}

#[test]
fn one_figure_does_not_determine_two_values_and_a_range_may_stop_one() {
    let both = calibrated(&of_walk(&["speed", "model.relaxation_time"], 17.0));
    assert!(both.values.iter().any(|one| one.certainty == Certainty::Undetermined), "{:?}", both.values);
    let stopped = calibrated(&of_walk(&["speed"], 60.0));
    assert_eq!((stopped.values[0].value, stopped.values[0].certainty), (0.7, Certainty::AtLimit));
    assert!(stopped.cautions()[0].contains("three standard deviations"));
}

#[test]
fn an_interrupted_calibration_goes_on_to_the_same_result_without_its_earlier_runs() {
    let (mut calibration, folder) = (of_walk(&["speed"], 20.1), TempDir::new().unwrap());
    let until_round = |round| {
        move |progress: throng::calibration::CalibrationProgress| {
            if progress.round < round { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        }
    };
    assert!(calibration.run(gpu(), folder.path(), until_round(4)).unwrap().is_none());
    calibration.resume = true;
    let mut last = None;
    let resumed = calibration.run(gpu(), folder.path(), |progress| {
        last = Some(progress);
        ControlFlow::Continue(())
    });
    assert_eq!(resumed.unwrap().unwrap().table, calibrated(&calibration).table);
    assert_eq!(last.unwrap().finished, last.unwrap().runs);
    assert!(!folder.path().join("finished-trials.jsonl").exists());
}

#[test]
fn a_table_of_cases_fits_a_users_own_model_and_holds_out_every_third() {
    let own =
        "override pace = 1.0;\nfn movement(me: Person, around: Around) -> vec2f { return pace * me.speed * me.route; }";
    let cases = "Trial of 3 May;;\r\ncrowds.one.speed;figure;value\r\n1;evacuation_time_s;40\r\n1,6;evacuation_time_s;25\r\n2;evacuation_time_s;20\r\n";
    let folder = folder_with(&[("walk.toml", WALK), ("own.wgsl", own), ("cases.csv", cases)]);
    let said = say(folder.path(), "calibrate walk.toml --model own.wgsl --cases cases.csv --fit pace --seeds 1", 0);
    let found = summary(&folder.path().join("walk-calibration"));
    assert!((found["values"][0]["value"].as_f64().unwrap() - 0.5).abs() < 0.005, "{said}");
    assert_eq!([0, 1, 2].map(|row| found["figures"][row]["held_out"] == true), [false, true, false]);
    assert!(found["held_out"]["after_percent"].as_f64().unwrap() < 1.0 && said.contains("in those held out"), "{said}");
}

#[test]
fn mistakes_are_named() {
    let folder = folder_with(&[
        ("walk.toml", WALK),
        ("cases.csv", "figure,value,dors.east\nevacuation_time_s,20,1\n"),
        ("two.csv", "figure,value,crowds.one.speed\nevacuation_time_s,20,1\nevacuation_time_s,10,2\n"),
        ("torn.csv", "figure,value,held_out\nevacuation_time_s,20,yes\nsimulated_s,20,no\n"),
    ]);
    for (arguments, words) in [
        ("--fit time_gpa --target evacuation_time_s=20", "did you mean `time_gap`"),
        ("--fit speed --target evacuation_time=20", "did you mean `evacuation_time_s`"),
        ("--fit speed,crowds.one.speed --target evacuation_time_s=20", "fitted twice"),
        ("--fit speed --cases two.csv", "which are now 1 and 2"),
        ("--fit time_gap --cases torn.csv", "disagree on `held_out`"),
        ("--fit time_gap=2:1 --target evacuation_time_s=20", "no range to search"),
        ("--fit time_gap=1:50 --target evacuation_time_s=20", "out of range"),
        ("--fit speed --target evacuation_time_s=0", "standard deviation above 0"),
        ("--fit speed --target evacuation_time_s", "no value is given"),
        ("--fit speed --cases cases.csv", "cases.csv:2: unknown key `dors`"),
    ] {
        let said = say(folder.path(), &format!("calibrate walk.toml {arguments}"), 2);
        assert!(said.contains(words), "{arguments}: {said}");
    }
    assert!(!Path::exists(&folder.path().join("walk-calibration")));
}

#[test]
#[ignore = "takes a minute"]
fn three_known_parameters_return_from_a_recording() {
    let cases = [
        ("kind = 'walker', time_gap = 1.2, personal_space = 0.9", "", [("time_gap", 1.2), ("personal_space", 0.9)]),
        ("kind = 'orca', headway = 1.0", "radius = 0.2", [("headway", 1.0), ("radius", 0.2)]),
    ];
    for (model, crowd, truth) in cases.into_iter().take(crate::common::size(1, 2) as usize) {
        let true_door =
            format!("seed = 777\nmodel = {{ {model} }}\n{DOOR}\nspeed = {{ mean = 1.2, sd = 0.17 }}\n{crowd}");
        let recorded = Results::of(&true_door, |options| options.trajectories = Some(Trajectories::Txt));
        let start = format!("model = {{ {} }}\n{DOOR}", model.split(',').next().unwrap());
        let mut case = Case::new("door", Scenario::parse(&start).unwrap());
        case.recording = Some(Source::new(recorded.folder.path().join("trajectories.txt")));
        let truth = [truth[0], truth[1], ("speed", 1.2)];
        let found = calibrated(&Calibration::new(vec![case], truth.map(|(key, _)| FitKey::new(key, None)).into()));
        println!("{}", found.table);
        assert!(found.values.iter().zip(truth).all(|(one, (_, value))| (one.value / value - 1.0).abs() < 0.1));
    }
}
