//! `throng learn`.

use std::fs;

use serde_json::Value;
use tempfile::TempDir;

use crate::common::{data_folder, say, summary, with_room};

fn ade_m(learned: &Value, method: &str) -> f64 {
    let forecasts = learned["forecasts"].as_array().unwrap();
    forecasts.iter().find(|forecast| forecast["method"] == method).unwrap()["ade_m"].as_f64().unwrap()
}

/// What follows the JSON is warnings.
fn first_json(text: &str) -> Value {
    serde_json::Deserializer::from_str(text).into_iter().next().unwrap().unwrap()
}

#[test]
fn a_library_from_a_queue_foresees_it_better_than_constant_velocity() {
    let folder = with_room();
    say(folder.path(), "run room.toml --set profile=adults --trajectories sqlite", 0);
    let learned = first_json(&say(folder.path(), "learn room-results/trajectories.sqlite --json", 0));
    assert_eq!(ade_m(&learned, "recorded"), 0.0);
    assert!(ade_m(&learned, "learned, goal given") < ade_m(&learned, "constant velocity"), "{learned}");
}

/// The exit is the room's whole end, since the model does not learn what a door carries.
#[test]
fn a_library_from_a_run_takes_people_through_the_same_room() {
    let folder = with_room();
    let (here, run) = (folder.path(), "run room.toml --set exits.door.area=[9.8,0,10,8] --set profile=adults");
    say(here, &format!("{run} --trajectories sqlite"), 0);
    say(here, "learn room-results/trajectories.sqlite --out mine.csv", 0);
    say(here, &format!("{run} --model learned --set model.library=mine.csv --out again"), 0);
    let [taught, learner] =
        ["room-results", "again"].map(|out| summary(&here.join(out))["evacuation_time_s"].as_f64().unwrap());
    assert!((0.7..1.3).contains(&(learner / taught)), "{learner} s against {taught} s");
}

#[test]
fn it_overwrites_only_a_library() {
    let folder = with_room();
    let before = fs::read(folder.path().join("room.toml")).unwrap();
    assert!(say(folder.path(), "learn tracks.txt --out room.toml", 2).contains("Throng did not write this file"));
    assert_eq!(fs::read(folder.path().join("room.toml")).unwrap(), before);
}

#[test]
#[ignore = "needs THRONG_DATA"]
fn with_the_goal_given_it_beats_constant_velocity_on_the_other_ucy_scene() {
    let folder = TempDir::new().unwrap();
    let file = |scene: &str| data_folder().join("outdoor").join(scene).join("obsmat.txt.gz");
    let arguments =
        format!("learn {} --test {} --fps 25 --json", file("zara01").display(), file("students03").display());
    let learned = first_json(&say(folder.path(), &arguments, 0));
    assert!(ade_m(&learned, "learned, goal given") < ade_m(&learned, "constant velocity"), "{learned}");
}

#[test]
#[ignore = "needs THRONG_DATA"]
fn a_library_of_real_people_who_also_stand_about_gets_everyone_across_the_circle() {
    let folder = TempDir::new().unwrap();
    let file = data_folder().join("outdoor/students03/obsmat.txt.gz");
    say(folder.path(), &format!("learn {} --fps 25 --out real.csv", file.display()), 0);
    say(folder.path(), "new circle", 0);
    say(folder.path(), "run circle.toml --model learned --set model.library=real.csv --duration 30", 0);
    assert_eq!(summary(&folder.path().join("circle-results"))["people"]["left"], 12);
}
