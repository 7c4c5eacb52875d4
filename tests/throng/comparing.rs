//! `throng compare` and `throng models`.

use std::fs;

use serde_json::Value;

use crate::common::{ALL_MODELS, LIBRARY, say, summary, with_room};

#[test]
fn a_comparison_has_each_models_own_run_beside_the_recording() {
    let folder = with_room();
    let here = folder.path();
    say(here, "run room.toml --trajectories txt", 0);
    let text = say(here, "compare room.toml --models walker,continuum --recording room-results/trajectories.txt", 0);
    assert!(text.contains("continuum") && text.contains("report.html"), "{text}");

    let out = here.join("room-comparison");
    let compared: Value = serde_json::from_slice(&fs::read(out.join("summary.json")).unwrap()).unwrap();
    let [recording, walker, continuum] = [0, 1, 2].map(|index| &compared["contenders"][index]);
    assert_eq!(walker["run"]["travel"], summary(&here.join("room-results"))["travel"]);
    // The recording is the walker's own run, and the continuum has no bodies.
    let figure = |contender: &Value, pointer: &str| contender.pointer(pointer).unwrap().as_f64().unwrap();
    assert!(
        (figure(walker, "/effort/energy_j_per_kg_m") / figure(recording, "/effort/energy_j_per_kg_m") - 1.0).abs()
            < 0.03
    );
    assert!(figure(continuum, "/overlap/deepest_m") > figure(walker, "/overlap/deepest_m"));
    assert_eq!(fs::read_to_string(out.join("report.html")).unwrap().matches("data:image/png").count(), 3);
}

#[test]
fn a_wrong_list_of_models_is_refused_before_any_run() {
    let folder = with_room();
    assert!(say(folder.path(), "compare room.toml --models walker,vison", 2).contains("vision"));
    assert!(say(folder.path(), "compare room.toml --models orca,orca", 2).contains("twice"));
    assert!(!folder.path().join("room-comparison").exists());
}

#[test]
fn models_lists_each_with_its_parameters() {
    let folder = with_room();
    let listing = say(folder.path(), "models", 0);
    assert!(ALL_MODELS.iter().chain(&LIBRARY).all(|model| listing.contains(model)), "{listing}");
    assert!(say(folder.path(), "models vision", 0).contains("5 to 90 degrees"));
}
