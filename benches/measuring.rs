//! What measuring adds to the steps of a run.
//!
//! Bare and measured runs take turns, so that a machine whose speed drifts slows both alike.

use std::ops::ControlFlow;
use std::time::Instant;

use throng::{Gpu, Result, RunOptions, Scenario, Scene, Simulation};

const ROUNDS: usize = 9;
/// A run always makes the maps and the replay.
const MEASURES: [(&str, &str); 2] = [
    ("maps and replay", ""),
    (
        "with a line, and a zone over everyone",
        "lines = [{ from = [50, 0], to = [50, 100] }] \n zones = [{ area = [0, 0, 130, 100] }]",
    ),
];

fn square(model: &str, duration_s: u32, measures: &str) -> Result<Scene> {
    Scene::new(&Scenario::parse(&format!(
        "model = '{model}'
        duration = {duration_s}
        floors = [{{ area = [0, 0, 130, 100] }}]
        exits = [{{ area = [129, 0, 130, 100] }}]
        crowds = [{{ count = 10000, area = [0, 0, 100, 100], profile = 'adults' }}]
        {measures}"
    ))?)
}

fn bare_s(gpu: &Gpu, scene: Scene) -> Result<f64> {
    let mut simulation = Simulation::new(gpu, scene)?;
    let began = Instant::now();
    simulation.finish()?;
    Ok(began.elapsed().as_secs_f64())
}

fn measured_s(gpu: &Gpu, scene: Scene) -> Result<f64> {
    let out = tempfile::TempDir::new().expect("a scratch folder");
    Ok(throng::run(gpu, scene, &RunOptions::new(out.path()), |_| ControlFlow::Continue(()))?.timing.stepping_s)
}

fn main() -> Result<()> {
    let gpu = Gpu::new()?;
    for (model, duration_s) in [("walker", 30), ("social-force", 15)] {
        let mut added = MEASURES.map(|_| Vec::new());
        for _ in 0..ROUNDS {
            let bare_s = bare_s(&gpu, square(model, duration_s, "")?)?;
            for (percents, (_, measures)) in added.iter_mut().zip(MEASURES) {
                percents.push(100.0 * (measured_s(&gpu, square(model, duration_s, measures)?)? / bare_s - 1.0));
            }
        }
        for (mut percents, (name, _)) in added.into_iter().zip(MEASURES) {
            percents.sort_by(f64::total_cmp);
            let [low, median, high] = [1, 2, 3].map(|quarter| percents[quarter * ROUNDS / 4]);
            println!("{model}, {name}: {median:+.0} % (quartiles {low:+.0} % and {high:+.0} %)");
        }
    }
    Ok(())
}
