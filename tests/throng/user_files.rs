//! No command changes or removes a file that is not its own, unchanged result.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use throng::{Progress, RunOptions, Status};

use crate::common::{Dice, ROOM, gpu, say, scene, summary, throng};

/// Each writes into the current folder, and reads from the one above.
const COMMANDS: [&str; 14] = [
    "new own-model",
    "run ../few.toml --out . --trajectories txt --checkpoint-every 1",
    "run ../few.toml --out . --trajectories sqlite --seeds 2",
    "run ../city.toml --out . --geojson",
    "analyze ../walks.txt --unit m --fps 2 --out .",
    "analyze ../walks.txt ../walks.txt --unit m --fps 2 --out .",
    "compare ../few.toml --models walker,orca --out .",
    "demand ../photos.csv --scales 50 --min-points 5 --out .",
    "render ../few.toml --to picture.png",
    "animate ../few.toml --to people.csv",
    "fit ../walks.txt --unit m --fps 2 --out demand.toml",
    "learn ../walks.txt --unit m --fps 2 --out trips.csv",
    "import ../plan.wkt --to plan.toml",
    "import ../town.osm --city --to town.toml",
];
/// Names that a command needs only while it is at work, or after a mishap.
const PASSING_NAMES: [&str; 10] = [
    ".throng-partial/notes.txt",
    "checkpoint.throng",
    "checkpoint.frames",
    "checkpoint.partial",
    "finished-runs.jsonl",
    "picture.png.partial",
    "interrupted/summary.json",
    "new-results/summary.json",
    "earlier-results/summary.json",
    "trajectories.parquet",
];
const RECORD: &str = ".throng-files.json";

fn inputs() -> TempDir {
    let (folder, mut dice) = (TempDir::new().unwrap(), Dice(1));
    let walk = |row: u32| {
        let (id, frame) = (row / 30, row % 30);
        format!(
            "{id} {frame} {} {}\n",
            0.6 * f64::from(frame) + dice.between(0.0, 0.1),
            f64::from(id) + dice.between(0.0, 0.2)
        )
    };
    let photos = (0..24).map(|row| format!("user {},2020-01-01 1{1}:00:00,51.05{1},13.74\n", row / 2, row % 2));
    say(folder.path(), "new commuting", 0);
    for (name, text) in [
        ("few.toml", format!("{ROOM}crowds = [{{ count = 2, area = [16, 4, 18, 6] }}]")),
        ("city.toml", "duration = 60\n[city]\npeople = 20\nmap = 'town.osm'\n[friends]\n[outliers]".into()),
        ("walks.txt", (0..600).map(walk).collect()),
        ("photos.csv", std::iter::once("user,time,lat,lon\n".into()).chain(photos).collect()),
        ("plan.wkt", "POLYGON ((0 0, 9 0, 9 9, 0 9, 0 0))".into()),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

/// By their paths within the folder.
fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let within = |name: PathBuf| match folder.join(&name) {
        path if path.is_dir() => files(&path).into_iter().map(|(inner, bytes)| (name.join(inner), bytes)).collect(),
        path => vec![(name, fs::read(path).unwrap())],
    };
    fs::read_dir(folder).unwrap().flat_map(|entry| within(entry.unwrap().file_name().into())).collect()
}

/// Puts the user's files into the folder, runs the command, and returns its exit status.
#[track_caller]
fn run_among<'a>(folder: &Path, command: &str, names: impl IntoIterator<Item = &'a PathBuf>) -> i32 {
    let paths = Vec::from_iter(names.into_iter().map(|name| folder.join(name)));
    for path in &paths {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, "a week of work").unwrap();
    }
    let output = throng(folder).args(command.split(' ')).output().unwrap();
    for path in &paths {
        assert!(fs::read(path).is_ok_and(|bytes| bytes == b"a week of work"), "throng {command} changed {path:?}");
    }
    output.status.code().unwrap()
}

#[test]
fn no_command_changes_a_users_file_under_any_name_that_throng_uses() {
    let (inputs, mut dice) = (inputs(), Dice(20));
    let fresh = || TempDir::new_in(inputs.path()).unwrap();
    let written = COMMANDS.map(|command| {
        let folder = fresh();
        say(folder.path(), command, 0);
        (BTreeSet::from_iter(files(folder.path()).into_keys()), folder)
    });
    let all = BTreeSet::from_iter(written.iter().flat_map(|(names, _)| names.clone()));
    let passing = PASSING_NAMES.map(PathBuf::from);
    for (command, (own, results)) in COMMANDS.iter().zip(&written) {
        let others = Vec::from_iter(all.difference(own));
        assert_eq!(run_among(fresh().path(), command, all.iter().chain(&passing)), 2, "{command}");
        assert_eq!(run_among(fresh().path(), command, others.iter().copied().chain(&passing[5..])), 0, "{command}");
        let some = Vec::from_iter(passing.iter().chain(others).filter(|_| dice.between(0.0, 1.0) < 0.3));
        run_among(fresh().path(), command, some);

        let own = Vec::from_iter(own.iter().filter(|name| !name.ends_with(RECORD)));
        let mut one = || [own[dice.between(0.0, own.len() as f64) as usize]];
        assert_eq!(run_among(fresh().path(), command, one()), 2, "{command}");
        assert_eq!(run_among(results.path(), command, one()), 2, "{command}, after an edit");
    }
}

#[test]
fn a_command_replaces_its_own_results_and_not_anothers() {
    let inputs = inputs();
    let folder = TempDir::new_in(inputs.path()).unwrap();
    say(folder.path(), COMMANDS[1], 0);
    say(folder.path(), COMMANDS[1], 0);
    let before = files(folder.path());
    for command in [COMMANDS[4], COMMANDS[6], COMMANDS[7], COMMANDS[9]] {
        assert!(say(folder.path(), command, 2).contains("a result of `throng run`"));
    }
    assert!(files(folder.path()) == before);
}

fn run_into(folder: &Path, count: u32, on_progress: impl FnMut(Progress) -> ControlFlow<()>) -> throng::Result<Status> {
    let mut options = RunOptions::new(folder);
    options.set_batch_steps(Some(5));
    Ok(throng::run(gpu(), scene(&format!("{ROOM}crowds = [{{ count = {count} }}]")), &options, on_progress)?.status)
}

#[test]
fn an_interrupted_run_does_not_cost_a_finished_one() {
    let folder = TempDir::new().unwrap();
    run_into(folder.path(), 2, |_| ControlFlow::Continue(())).unwrap();
    let finished = files(folder.path());
    assert_eq!(run_into(folder.path(), 3, |_| ControlFlow::Break(())).unwrap(), Status::Interrupted);
    assert!(finished.iter().all(|(name, bytes)| fs::read(folder.path().join(name)).unwrap() == *bytes));
    assert_eq!(summary(&folder.path().join("interrupted"))["people"]["entered"], 3);

    run_into(&folder.path().join("interrupted"), 4, |_| ControlFlow::Continue(())).unwrap();
    run_into(folder.path(), 2, |_| ControlFlow::Continue(())).unwrap();
    assert_eq!(summary(&folder.path().join("interrupted"))["people"]["left"], 4);
}

#[test]
fn a_result_that_cannot_be_replaced_leaves_the_old_ones_unmixed_and_the_new_ones_whole() {
    let folder = TempDir::new().unwrap();
    run_into(folder.path(), 2, |_| ControlFlow::Continue(())).unwrap();
    let mut earlier = files(folder.path());
    earlier.insert("people.csv".into(), b"saved from a spreadsheet".into());
    let save = |_| {
        fs::write(folder.path().join("people.csv"), "saved from a spreadsheet").unwrap();
        ControlFlow::Continue(())
    };
    assert!(run_into(folder.path(), 3, save).unwrap_err().to_string().contains("new-results"));
    assert!(earlier.iter().all(|(name, bytes)| fs::read(folder.path().join(name)).unwrap() == *bytes));
    let new = folder.path().join("new-results");
    assert!(files(&new).keys().eq(earlier.keys()) && summary(&new)["people"]["left"] == 3);
}

#[test]
fn results_that_no_record_lists_are_moved_aside_whole() {
    let folder = TempDir::new().unwrap();
    run_into(folder.path(), 2, |_| ControlFlow::Continue(())).unwrap();
    fs::remove_file(folder.path().join(RECORD)).unwrap();
    let earlier = files(folder.path());
    run_into(folder.path(), 3, |_| ControlFlow::Continue(())).unwrap();
    assert!(files(&folder.path().join("earlier-results")) == earlier);
}
