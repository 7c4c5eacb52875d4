//! A suite while it runs.

use std::ops::ControlFlow;

use super::{Comparison, Validation};
use crate::engine::{Scene, Simulation, Status};
use crate::error::Result;
use crate::gpu::Gpu;
use crate::output::Summary;
use crate::scenario::Scenario;
use crate::study::ensemble::Packs;

pub struct Trial<'a> {
    pub gpu: &'a Gpu,
    pub validation: &'a Validation,
    pub comparisons: Vec<Comparison>,
    pub on_comparison: &'a mut dyn FnMut(&Comparison),
}

impl Trial<'_> {
    /// Starts the scenario with each seed, and takes what `measure` makes of it.
    pub fn each_seed<T>(&self, scenario: &str, measure: impl Fn(Simulation) -> Result<T>) -> Result<Vec<T>> {
        let scene = self.scene(scenario)?;
        let run = |seed: u32| measure(Simulation::new(self.gpu, scene.reseeded(seed.into())?)?);
        (1..=self.validation.seeds).map(run).collect()
    }

    /// The summary for each seed, or `None` where not everyone got out.
    pub fn evacuations(&self, scenario: &str) -> Result<Vec<Option<Summary>>> {
        let (scene, mut seeds) = (self.scene(scenario)?, Vec::from_iter(1..=self.validation.seeds.into()));
        let (mut packs, mut runs) = (Packs::new(self.gpu, false, None), Vec::new());
        while !seeds.is_empty() {
            let pack = packs.fill(&scene, &mut seeds)?.unwrap_or_else(|| packs.take());
            runs.extend(packs.simulate(&pack, |_| ControlFlow::Continue(()))?);
        }
        Ok(runs.into_iter().map(|run| (run.status == Status::Complete).then_some(run)).collect())
    }

    fn scene(&self, scenario: &str) -> Result<Scene> {
        let mut scenario = Scenario::parse(scenario)?;
        scenario.set_model(&self.validation.model)?;
        self.validation.overrides.iter().try_for_each(|(key, value)| scenario.set(key, value))?;
        Scene::new(&scenario)
    }

    pub fn note(&mut self, comparison: Comparison) {
        (self.on_comparison)(&comparison);
        self.comparisons.push(comparison);
    }
}

/// One figure from each run.
pub fn pick<T>(runs: &[Option<T>], figure: impl Fn(&T) -> Option<f64>) -> Vec<Option<f64>> {
    runs.iter().map(|run| run.as_ref().and_then(&figure)).collect()
}
