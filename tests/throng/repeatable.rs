//! The same inputs give the same bytes.

use glam::DVec2;
use throng::Trajectories;

use crate::common::{LIBRARY, MODELS, Results, gpu, size, start, untimed};
use crate::mixtures::mixed_scenario;

/// A jam, a source, delays, an event, a line and a zone, with the plan's corner at (x, y).
pub fn scenario(model: &str, x: f64, y: f64) -> String {
    let point = |dx: f64, dy: f64| format!("{:.3}, {:.3}", x + dx, y + dy);
    let area = |x0, y0, x1, y1| format!("[{}, {}]", point(x0, y0), point(x1, y1));
    let spike =
        [(7.1, 1.003), (9.2, 1.7), (7.3, 2.6), (7.1, 1.003)].map(|(dx, dy)| point(dx, dy).replace(',', "")).join(", ");
    format!(
        "model = '{model}'
        duration = 5
        floors = [{{ area = {}, obstacles = [{}, {}, 'POLYGON (({spike}))'] }}]
        exits = [{{ name = 'east', area = {} }}, {{ name = 'north', area = {} }}]
        crowds = [
            {{ count = 70, area = {}, delay = {{ min = 0, max = 1 }} }},
            {{ count = 30, rate = 12, area = {} }},
            {{ positions = [[{}], [{}]] }},
        ]
        lines = [{{ from = [{}], to = [{}] }}]
        zones = [{{ area = {} }}]
        events = [{{ at = 2.5, close = 'north' }}]",
        area(0.0, 0.0, 10.0, 6.0),
        area(5.0, 0.0, 5.2, 2.4),
        area(5.0, 3.6, 5.2, 6.0),
        area(9.9, 2.0, 10.0, 4.0),
        area(3.0, 5.9, 4.0, 6.0),
        area(0.0, 0.0, 5.0, 6.0),
        area(0.0, 2.0, 1.0, 4.0),
        point(6.3, 3.3),
        point(6.3, 3.3),
        point(5.1, 2.4),
        point(5.1, 3.6),
        area(3.0, 2.0, 5.0, 4.0),
    )
}

fn run(text: &str, batch_steps: u32) -> Results {
    Results::of(text, |options| {
        options.trajectories = Some(Trajectories::Txt);
        options.set_batch_steps(Some(batch_steps).filter(|&steps| steps > 0));
    })
}

#[track_caller]
fn assert_same(a: &Results, b: &Results, names: &[&str]) {
    assert_eq!(untimed(&a.summary), untimed(&b.summary));
    for name in names {
        assert!(a.bytes(name) == b.bytes(name), "{name} differs for {}", a.summary.model);
    }
}

const FILES: [&str; 3] = ["people.csv", "trajectories.txt", "overview.png"];

#[test]
fn ten_runs_give_the_same_bytes_whatever_the_batch_size() {
    for model in MODELS {
        let text = scenario(model, 0.0, 0.0);
        let first = run(&text, 0);
        assert!(first.summary.people.left > 0 && first.summary.people.entered > 80);
        // Zero lets the engine choose. Batching is the same for all models, so the default stands for them in most sizes.
        let runs = if model == MODELS[0] { 9 } else { size(3, 9) };
        for batch_steps in [0, 1, 5000, 2, 7, 64, 0, 0, 0].into_iter().take(runs as usize) {
            assert_same(&first, &run(&text, batch_steps), &FILES);
        }
    }
}

#[test]
#[ignore = "takes half a minute"]
fn the_rest_of_the_library_and_mixtures_repeat_whatever_the_batch_size() {
    for text in LIBRARY.map(|model| scenario(model, 0.0, 0.0)).into_iter().chain([mixed_scenario()]) {
        let first = run(&text, 0);
        assert!(first.summary.people.left > 0 && first.summary.people.entered > 80);
        assert_same(&first, &run(&text, 7), &FILES);
    }
}

#[test]
fn a_run_that_ends_within_a_batch_ends_at_the_same_step() {
    let text = scenario("walker", 0.0, 0.0).replace("duration = 5", "stall_after = 2");
    for text in [text.clone(), text.replace("close = 'north'", "close = ['north', 'east']")] {
        let first = run(&text, 1);
        assert!(first.summary.simulated_s < 100.0);
        assert_same(&first, &run(&text, 250), &FILES);
    }
}

#[test]
fn the_outputs_asked_for_change_nothing() {
    let text = scenario("walker", 0.0, 0.0);
    let sqlite =
        || Results::of(&text, |options| (options.trajectories, options.fps) = (Some(Trajectories::Sqlite), 37.0));
    assert_same(&Results::of(&text, |_| ()), &sqlite(), &["people.csv", "overview.png"]);
    assert_same(&sqlite(), &sqlite(), &["trajectories.sqlite"]);
}

#[test]
fn another_seed_gives_another_run() {
    let text = scenario("walker", 0.0, 0.0);
    assert_ne!(run(&text, 0).text("people.csv"), run(&format!("seed = 2\n{text}"), 0).text("people.csv"));
}

#[test]
fn moving_the_plan_changes_no_result() {
    let shift = DVec2::new(500_000.0, 5_600_000.0);
    for model in MODELS {
        let (here, mut there) = (run(&scenario(model, 0.0, 0.0), 0), run(&scenario(model, shift.x, shift.y), 0));
        there.summary.inputs_sha256.clone_from(&here.summary.inputs_sha256);
        assert_same(&here, &there, &["people.csv", "overview.png"]);
        let in_units = |results: &Results, shift: DVec2| -> Vec<_> {
            results
                .trajectories()
                .into_iter()
                .map(|(id, frame, position)| (id, frame, ((position - shift) * 1e5).round()))
                .collect()
        };
        assert!(in_units(&here, DVec2::ZERO) == in_units(&there, shift), "{model}");
    }
}

#[test]
fn a_wait_that_the_host_rewinds_to_ends_the_same() {
    let reopening = "close = ['north', 'east'] }, { at = 9, open = 'east'";
    let text = scenario("walker", 0.0, 0.0)
        .replace("duration = 5", "duration = 11\nstall_after = 1")
        .replace("close = 'north'", reopening);
    let first = run(&text, 1);
    assert_eq!(first.summary.simulated_s, 11.0);
    assert_same(&first, &run(&text, 250), &FILES);
}

#[test]
fn slots_the_grids_size_and_the_times_of_sorting_change_nothing() {
    for model in MODELS {
        let crowd = |others: &str| {
            start(&format!(
                "model = '{model}'
                floors = [{{ area = [0, 0, 300, 200] }}]
                exits = [{{ area = [0, 0, 1, 1] }}]
                crowds = [{{ count = 400, area = [5, 5, 15, 15] }}, {others}]"
            ))
        };
        // People who never come still size the grid.
        let (mut plain, mut shuffled) = (crowd(""), crowd("{ count = 20000, rate = 1, start = 3000 }"));
        plain.step(30).unwrap();
        for _ in 0..30 {
            shuffled.edit_agents(|_| (), |bodies| bodies.reverse()).unwrap();
            shuffled.step(1).unwrap();
        }
        assert!(plain.raw_agents().unwrap() == shuffled.raw_agents().unwrap(), "{model}");
    }
}

#[test]
fn the_tuning_of_another_kind_of_device_changes_nothing() {
    let as_hardware = MODELS.map(|model| (model, "arrays=buffers,workgroup=128,trust=true"));
    for (model, tuning) in as_hardware.into_iter().chain([(MODELS[0], "arrays=textures,workgroup=32,sift=false")]) {
        let (text, tuned) = (scenario(model, 0.0, 0.0), gpu().with_tuning(tuning).unwrap());
        let tuned = Results::on(&tuned, &text, |options| options.trajectories = Some(Trajectories::Txt));
        assert_same(&run(&text, 0), &tuned, &FILES);
    }
}
