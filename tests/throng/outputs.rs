//! The files of a run, and the care taken of what is already in their folder.

use std::fs;
use std::ops::ControlFlow;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;
use throng::{RunOptions, Status, Trajectories};

use crate::common::{ROOM, Results, gpu, scene};

/// One person at exactly 1.25 m/s, who leaves after 2.01 s, and one who stands.
const WALK: &str = "
    model = 'collision-free-speed'
    floors = [{ area = [-10, -4, 0, 0], obstacles = [[-9, -3, -8, -2]] }]
    exits = [{ name = 'out', area = [-1, -4, 0, 0] }]
    crowds = [{ name = 'walker', positions = [[-3.655, -2]], speed = 1.25 }, { name = 'guard', positions = [[-7, -0.5]], speed = 0 }]
";

fn names(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// What every run writes, with `others`, in order.
fn results_and(others: &[&str]) -> Vec<String> {
    let maps = ["congestion", "level-of-service", "mean-density", "peak-density", "pressure", "speed"];
    let maps = maps.iter().flat_map(|map| ["asc", "png"].map(|extension| format!("map-{map}.{extension}")));
    let files = [
        ".throng-files.json",
        "counts.csv",
        "maps.csv",
        "overview.png",
        "people.csv",
        "report.html",
        "summary.json",
        "zones.csv",
    ];
    let mut names: Vec<_> = files.iter().chain(others).map(|name| name.to_string()).chain(maps).collect();
    names.sort();
    names
}

fn run_into(folder: &Path, trajectories: Option<Trajectories>) -> throng::Result<throng::Summary> {
    let mut options = RunOptions::new(folder);
    options.trajectories = trajectories;
    throng::run(gpu(), scene(WALK), &options, |_| ControlFlow::Continue(()))
}

#[test]
fn the_summary_has_the_contracts_fields() {
    let results = Results::of(WALK, |_| ());
    assert_eq!(names(results.folder.path()), results_and(&[]));
    let mut summary: Value = serde_json::from_slice(&results.bytes("summary.json")).unwrap();
    assert_eq!(summary["inputs_sha256"].take().as_str().unwrap().len(), 64);
    assert!(summary["timing"].take()["wall_s"].as_f64().unwrap() > 0.0);
    assert_eq!(summary["travel"].take()["time_s"]["median"], 2.01);
    // 2.513 m at the hydraulic method's 1.19 m/s.
    assert_eq!(summary["hand_calculation"].take()["time_s"], 2.111);
    assert_eq!(summary["required_time"].take()["travel_s"], 2.01);
    let expected = json!({
        "format": 1, "version": env!("CARGO_PKG_VERSION"), "name": "", "inputs_sha256": null, "status": "complete", "seed": 1,
        "model": "collision-free-speed", "variant": null, "time_step_s": 0.01, "device": gpu().name(), "simulated_s": 2.01, "evacuation_time_s": 2.01,
        "people": { "entered": 2, "left": 1, "present": 1, "waiting": 0 },
        "exits": { "out": {
            "count": 1, "last_s": 2.01, "flow_per_s": null, "peak_flow_per_s": null, "width_m": 4.0, "flow_per_m_s": null, "peak_flow_per_m_s": null,
        } },
        "floors": { "1": { "clearance_time_s": null, "occupied": true } },
        "profiles": { "design": 2 }, "travel": null, "jams": [],
        "lines": {}, "zones": {}, "stalled": [], "timing": null, "hand_calculation": null, "required_time": null,
        "stairs": {}, "lifts": {}, "doors": {}, "services": {}, "places": {},
    });
    assert_eq!(summary, expected);
    assert_eq!(
        results.text("people.csv"),
        "id,crowd,start_s,end_s,exit,distance_m,profile,free_speed_m_per_s,pre_movement_s,travel_time_s,delay_s\n\
         1,walker,0.0,2.01,out,2.513,design,1.25,0.0,2.01,0.0\n2,guard,0.0,,,0.0,design,0.0,,,\n"
    );
}

#[test]
fn frames_between_steps_are_interpolated() {
    let results = Results::of(WALK, |options| (options.trajectories, options.fps) = (Some(Trajectories::Txt), 16.0));
    let text = results.text("trajectories.txt");
    assert!(
        text.contains("# framerate: 16\n# id frame x/m y/m z/m\n1 0 -3.65500 -2.00000 0\n2 0 -7.00000 -0.50000 0\n"),
        "{text}"
    );
    let walk: Vec<_> = results.trajectories().into_iter().filter(|row| row.0 == 1).collect();
    assert_eq!(walk.len(), 33);
    for (expected, (_, frame, position)) in (0..).zip(walk) {
        assert_eq!(frame, expected);
        assert!((position.x - (-3.655 + 1.25 * f64::from(frame) / 16.0)).abs() < 2e-5, "frame {frame}: {position}");
    }
}

#[test]
fn the_last_frame_is_at_the_time_limit() {
    let results =
        Results::of(&format!("duration = 1 {WALK}"), |options| options.trajectories = Some(Trajectories::Txt));
    assert_eq!(
        results.trajectories().iter().map(|row| row.1).collect::<Vec<_>>(),
        (0..22).map(|row| row / 2).collect::<Vec<_>>()
    );
}

#[test]
fn the_database_has_every_frame_even_when_nobody_is_there() {
    let text = format!("{ROOM} crowds = [{{ positions = [[17, 5]], start = 1, speed = 1 }}]");
    let results = Results::of(&text, |options| options.trajectories = Some(Trajectories::Sqlite));
    let database = rusqlite::Connection::open(results.folder.path().join("trajectories.sqlite")).unwrap();
    let ask = |query: &str| database.query_row(query, [], |row| row.get::<_, String>(0)).unwrap();
    let frames = (results.summary.simulated_s * 10.0 + 1e-6) as u32 + 1;
    assert_eq!(ask("SELECT count(*) || ' ' || max(frame) FROM frame_data"), format!("{frames} {}", frames - 1));
    assert_eq!(ask("SELECT min(frame) || ' ' || pos_x || ' ' || ori_x FROM trajectory_data"), "10 17.0 1.0");
    assert_eq!(
        ask("SELECT group_concat(key || '=' || value) FROM metadata"),
        "version=2,fps=10.0,xmin=0.0,xmax=20.0,ymin=0.0,ymax=10.0"
    );
    assert!(ask("SELECT wkt FROM geometry").starts_with("POLYGON(("));
}

#[test]
fn names_stay_text_in_a_spreadsheet() {
    let text = WALK.replace("'walker'", "'=1+1'").replace("'out'", "'a, \"b\"'");
    assert!(Results::of(&text, |_| ()).text("people.csv").contains("1,'=1+1,0.0,2.01,\"a, \"\"b\"\"\","));
}

#[test]
fn a_run_removes_its_own_stale_files_and_no_others() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("notes.txt"), "mine").unwrap();
    for (format, name) in [(Trajectories::Txt, "trajectories.txt"), (Trajectories::Sqlite, "trajectories.sqlite")] {
        run_into(folder.path(), Some(format)).unwrap();
        assert_eq!(names(folder.path()), results_and(&["notes.txt", name]));
    }
    fs::write(folder.path().join("trajectories.txt"), "# framerate: 25\n# recorded in the laboratory\n").unwrap();
    run_into(folder.path(), None).unwrap();
    assert_eq!(names(folder.path()), results_and(&["notes.txt", "trajectories.txt"]));
}

#[test]
fn a_failed_run_leaves_earlier_results_as_they_were() {
    let folder = TempDir::new().unwrap();
    run_into(folder.path(), Some(Trajectories::Txt)).unwrap();
    fs::create_dir(folder.path().join("trajectories.sqlite")).unwrap();
    let state = || (names(folder.path()), fs::read(folder.path().join("summary.json")).unwrap());
    let before = state();
    assert!(run_into(folder.path(), Some(Trajectories::Sqlite)).unwrap_err().to_string().contains("this is a folder"));
    assert_eq!(state(), before);
}

#[test]
fn nothing_has_its_final_name_during_a_run_and_a_second_run_is_refused() {
    let folder = TempDir::new().unwrap();
    let mut options = RunOptions::new(folder.path());
    options.trajectories = Some(Trajectories::Txt);
    options.set_batch_steps(Some(10));
    let summary = throng::run(gpu(), scene(WALK), &options, |_| {
        assert_eq!(names(folder.path()), [".throng-partial"]);
        assert!(run_into(folder.path(), None).unwrap_err().to_string().contains("another run is writing"));
        ControlFlow::Break(())
    });
    assert_eq!(summary.unwrap().status, Status::Interrupted);
    assert_eq!(names(folder.path()), results_and(&["trajectories.txt"]));
}
