//! A run that is cut off goes on to the same bytes.

use std::collections::BTreeMap;
use std::fs;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use tempfile::TempDir;
use throng::{Gpu, Progress, Result, RunOptions, Status, Summary, Trajectories};

use crate::common::{ALL_MODELS, example, gpu, own_device, say, scene, summary, throng, with_room};
use crate::repeatable::scenario;

const STATION: &str = include_str!("station.toml");

fn saving(folder: &Path, trajectories: Option<Trajectories>) -> RunOptions {
    let mut options = RunOptions::new(folder);
    (options.trajectories, options.checkpoint_every_s, options.resume) = (trajectories, Some(1.7), true);
    options.set_batch_steps(Some(3));
    options
}

fn run_until(text: &str, options: &RunOptions, time_s: f64) -> Result<Summary> {
    let stop = |now: Progress| if now.time_s < time_s { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
    throng::run(gpu(), scene(text), options, stop)
}

/// Every file, and the summary without its timing.
fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let names = fs::read_dir(folder).unwrap().map(|entry| PathBuf::from(entry.unwrap().file_name()));
    let mut files: BTreeMap<_, _> = names.map(|name| (name.clone(), fs::read(folder.join(name)).unwrap())).collect();
    let mut summary = summary(folder);
    summary["timing"].take();
    files.insert("summary.json".into(), summary.to_string().into());
    files
}

#[track_caller]
fn assert_same_files(a: &Path, b: &Path) {
    let (a, b) = (files(a), files(b));
    assert_eq!(Vec::from_iter(a.keys()), Vec::from_iter(b.keys()));
    a.iter().for_each(|(name, bytes)| assert!(*bytes == b[name], "{name:?} differs"));
}

fn assert_resumes(text: &str, trajectories: Option<Trajectories>, stops_s: &[f64]) {
    let (whole, parts) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let mut plain = RunOptions::new(whole.path());
    plain.trajectories = trajectories;
    run_until(text, &plain, f64::MAX).unwrap();
    let options = saving(parts.path(), trajectories);
    for &stop_s in stops_s {
        assert_eq!(run_until(text, &options, stop_s).unwrap().status, Status::Interrupted);
    }
    let mut first_s = None;
    let note = |now: Progress| {
        first_s.get_or_insert(now.time_s);
        ControlFlow::Continue(())
    };
    throng::run(gpu(), scene(text), &options, note).unwrap();
    assert!(first_s > stops_s.last().copied(), "it began afresh");
    assert_same_files(whole.path(), parts.path());
}

#[test]
fn every_model_and_format_resumes_to_the_same_bytes() {
    let formats = [
        Some(Trajectories::Txt),
        Some(Trajectories::Sqlite),
        Some(Trajectories::Parquet),
        None,
        Some(Trajectories::Txt),
    ];
    for (model, format) in ALL_MODELS.into_iter().zip(formats) {
        assert_resumes(&scenario(model, 0.0, 0.0), format, &[0.3, 1.9, 3.1]);
    }
}

#[test]
fn a_mixture_with_states_and_knowledge_resumes_to_the_same_bytes() {
    assert_resumes(&crate::mixtures::mixed_scenario(), Some(Trajectories::Txt), &[0.3, 1.9, 3.1]);
}

#[test]
fn queues_lifts_doors_and_jams_resume_to_the_same_bytes() {
    assert_resumes(STATION, Some(Trajectories::Txt), &[2.0, 4.0, 6.5, 9.0, 13.0, 17.0, 22.0, 27.0]);
}

#[test]
fn trains_and_a_window_resume_to_the_same_bytes() {
    assert_resumes(&format!("window = 20\nduration = 60\n{}", crate::stations::PLATFORM), None, &[35.0]);
}

#[test]
fn a_killed_process_resumes_to_the_same_bytes() {
    let folder = with_room();
    let (here, run) = (folder.path(), "run room.toml --trajectories txt --set crowds.guests.count=150");
    say(here, &format!("{run} --out whole"), 0);
    let cut = format!("{run} --out cut --checkpoint-every 0.5");
    let mut child = throng(here).args(cut.split(' ')).stderr(Stdio::null()).spawn().unwrap();
    while !here.join("cut/checkpoint.throng").exists() {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(1));
    }
    child.kill().unwrap();
    assert!(!child.wait().unwrap().success());
    assert!(say(here, &cut, 2).contains("add --resume"));
    assert!(say(here, &format!("{run} --out cut --resume"), 0).contains("Resuming from"));
    assert_same_files(&here.join("whole"), &here.join("cut"));
}

#[test]
fn a_checkpoint_that_does_not_fit_is_refused_and_kept() {
    let folder = TempDir::new().unwrap();
    let (options, path) = (saving(folder.path(), Some(Trajectories::Txt)), folder.path().join("checkpoint.throng"));
    run_until(STATION, &options, 3.0).unwrap();
    let good = fs::read(&path).unwrap();
    let refusal = |text: &str, options: &RunOptions, bytes: &[u8]| {
        fs::write(&path, bytes).unwrap();
        let error = run_until(text, options, f64::MAX).unwrap_err().to_string();
        assert!(fs::read(&path).unwrap() == bytes);
        error
    };
    assert!(refusal(&format!("seed = 2\n{STATION}"), &options, &good).contains("another scenario"));
    assert!(refusal(STATION, &saving(folder.path(), None), &good).contains("--trajectories"));
    assert!(refusal(STATION, &options, b"Throng checkpoint, format 3\n").contains("has format 3"));
    assert!(refusal(STATION, &options, b"").contains("damaged"));
    for at in [50, good.len() / 2, good.len() - 6] {
        let mut flipped = good.clone();
        flipped[at] ^= 4;
        assert!([&flipped, &good[..at]].iter().all(|bytes| refusal(STATION, &options, bytes).contains("checksum")));
    }
    fs::write(path.with_extension("frames"), [0; 100]).unwrap();
    assert!(refusal(STATION, &options, &good).contains("frames are missing or damaged"));
}

#[test]
fn a_checkpoint_of_format_1_still_opens() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("checkpoint.throng"), include_bytes!("station-format-1.throng")).unwrap();
    let options = saving(folder.path(), None);
    assert!(run_until(STATION, &options, 0.0).unwrap().simulated_s > 15.0);
    let end = run_until(STATION, &options, f64::MAX).unwrap();
    assert_eq!(
        (end.status, end.people.left, end.doors["near"].count, end.services["desk"].count),
        (Status::Complete, 26, 8, 6)
    );
    assert!(end.profiles.contains_key("adults") && !end.profiles.contains_key("design"), "{:?}", end.profiles);
}

#[test]
fn a_lost_device_keeps_the_last_checkpoint() {
    let (folder, (device, queue)) = (TempDir::new().unwrap(), own_device());
    let (text, options) = (scenario("walker", 0.0, 0.0), saving(folder.path(), None));
    let lose = |now: Progress| {
        if now.time_s > 2.0 {
            device.destroy();
        }
        ControlFlow::Continue(())
    };
    let error = throng::run(&Gpu::from_device(device.clone(), queue), scene(&text), &options, lose).unwrap_err();
    assert!(error.to_string().contains("throng devices") && options.checkpoint().is_some(), "{error}");
    assert!(run_until(&text, &options, 0.0).unwrap().simulated_s > 1.7);
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_keeps_the_last_checkpoint() {
    let folder = TempDir::new().unwrap();
    let (text, options) = (scenario("walker", 0.0, 0.0), saving(folder.path(), None));
    run_until(&text, &options, 1.0).unwrap();
    let before = files(folder.path());
    let staging = folder.path().join(".throng-partial");
    fs::create_dir(&staging).and_then(|()| fs::write(staging.join("lock"), "")).unwrap();
    std::os::unix::fs::symlink("/dev/full", staging.join("checkpoint.throng")).unwrap();
    let error = run_until(&text, &options, f64::MAX).unwrap_err().to_string();
    assert!(error.contains("No space left") && error.contains("checkpoint.throng"), "{error}");
    assert!(files(folder.path()) == before);
}

#[test]
fn errands_groups_contacts_and_the_air_resume_to_the_same_bytes() {
    let text = example("supermarket").replace("[[crowds]]", "[[crowds]]\ngroups = { poisson = 1 }");
    assert_resumes(&format!("duration = 50\n{text}"), None, &[3.0, 11.5, 30.0]);
}

#[test]
fn a_run_resumes_to_the_same_bytes_before_people_have_noticed_that_an_exit_has_shut() {
    let text = "floors = [{ area = [0, 0, 12, 4] }]
        exits = [{ name = 'near', area = [0, 0, 0.5, 4], closes_after = 2 }, { area = [11.5, 0, 12, 4] }]
        crowds = [{ count = 10, area = [2, 0, 5, 4], route = 'shortest' }]";
    assert_resumes(text, None, &[crate::common::finish(text).exits["near"].last_s.unwrap()]);
}

#[test]
fn a_fire_an_alarm_a_refuge_and_helpers_resume_to_the_same_bytes() {
    let text = format!(
        "{}refuges = [{{ floor = 'first', area = [11, 3, 14, 6] }}]
        alarms = [{{ warns = 'ground', when_smoke = 'ground' }}, {{ warns = 'first', when_clear = 'ground' }}]
        crowds = [
            {{ floor = 'ground', count = 3, area = [1, 0, 4, 4] }},
            {{ floor = 'first', positions = [[15, 4], [17, 4]], profile = 'wheelchair' }},
            {{ floor = 'first', positions = [[19, 1]], helps = {{ with = 'chair', preparation = 3 }} }},
        ]
        fire = {{ zones = [{{ zone = 'ground', timetable = [{{ extinction = 0, co = 0 }}, {{ at = 20, extinction = 1, co = 900 }}] }}] }}",
        crate::assistance::HOUSE
    );
    assert_resumes(&text, None, &[2.0, 7.0, 14.0, 22.0, 35.0]);
}
