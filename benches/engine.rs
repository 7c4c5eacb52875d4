//! Criterion benchmarks of the step for each model, and of preparing a scene.

#![allow(missing_docs, reason = "criterion's macros make an undocumented public function")]

use std::sync::Arc;
use std::time::{Duration, Instant};

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use throng::commands::Bench;
use throng::{EXAMPLES, Gpu, Scenario, Scene, Simulation};

const STEPS: u32 = 20;

fn step(criterion: &mut Criterion) {
    let gpu = Gpu::new().expect("an adapter");
    let mut group = criterion.benchmark_group("step");
    for model in ["walker", "social-force", "orca", "collision-free-speed"] {
        for agents in [100, 10_000] {
            let mut bench = Bench::default();
            (bench.model, bench.agents, bench.steps) = (model.into(), agents, STEPS);
            let scene = Arc::new(bench.scene().expect("a valid square"));
            // Every sample starts afresh, or later ones would time a crowd that has spread out or left.
            let timed = |_| {
                let mut simulation = Simulation::new(&gpu, scene.clone()).expect("room on the device");
                simulation.step(3).expect("a sound step");
                let began = Instant::now();
                simulation.step(STEPS).expect("a sound step");
                began.elapsed()
            };
            group.throughput(Throughput::Elements((agents * STEPS).into()));
            group.bench_function(BenchmarkId::new(model, agents), |bencher| {
                bencher.iter_custom(|runs| (0..runs).map(timed).sum())
            });
        }
    }
}

fn prepare(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("prepare");
    // Ten samples of the festival's million people, or of the stadium's routes, would take minutes.
    for example in EXAMPLES.iter().filter(|example| !["festival", "stadium"].contains(&example.name)) {
        let scenario = Scenario::parse(example.text).expect("a valid example");
        group.bench_function(example.name, |bencher| bencher.iter(|| Scene::new(&scenario).expect("a valid example")));
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10).warm_up_time(Duration::from_secs(1)).measurement_time(Duration::from_secs(3));
    targets = step, prepare
}
criterion_main!(benches);
