//! Runs the experiments of a validation suite, and gathers their comparisons.

use std::collections::HashMap;
use std::ops::ControlFlow;

use super::{Comparison, PAPERS, Validation};
use crate::city::City;
use crate::city::results::CitySummary;
use crate::city::run::summarise;
use crate::engine::{Person, Scene, Schedule, Simulation, Status};
use crate::error::Result;
use crate::gpu::Gpu;
use crate::models::MODELS;
use crate::report::Summary;
use crate::scenario::Scenario;
use crate::study::ensemble::{Batches, summaries};

/// The summary for each seed, or `None` where not everyone got out.
pub type Evacuations = Vec<Option<Summary>>;

pub struct Trial<'a> {
    gpu: &'a Gpu,
    validation: &'a Validation,
    on_comparison: &'a mut dyn FnMut(&Comparison),
    /// A cache of the runs by the text of their scenario, since the suites have some scenarios in common.
    evacuated: HashMap<String, Evacuations>,
    pub comparisons: Vec<Comparison>,
    /// The name of the suite that the next comparisons belong to.
    pub suite: &'static str,
    /// What the names of the next comparisons start with: the number of their test in a standard.
    pub test: String,
    /// Whether the model was fitted to the reference values of the next comparisons.
    is_fitted: bool,
}

/// The outcome of a run that `Trial::watch` sampled as it went. `seen` is what the callback gathered.
pub struct Watched<T> {
    pub seen: T,
    pub status: Status,
    pub evacuation_time_s: Option<f64>,
}

impl<'a> Trial<'a> {
    pub fn new(gpu: &'a Gpu, validation: &'a Validation, on_comparison: &'a mut dyn FnMut(&Comparison)) -> Self {
        let (evacuated, comparisons) = Default::default();
        Self {
            gpu,
            validation,
            on_comparison,
            evacuated,
            comparisons,
            suite: "",
            test: String::new(),
            is_fitted: false,
        }
    }

    /// Runs experiments that the default model was fitted to. Under that model, their comparisons are marked as fitted.
    pub fn fitted(&mut self, experiments: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.is_fitted = self.validation.model == MODELS[0].name;
        experiments(self)?;
        self.is_fitted = false;
        Ok(())
    }

    /// Starts a simulation of the scenario with each seed in turn, and returns what `measure` gives for each.
    pub fn each_seed<T>(&self, scenario: &str, measure: impl Fn(Simulation) -> Result<T>) -> Result<Vec<T>> {
        let scene = self.scene(scenario)?;
        self.seeds().into_iter().map(|seed| measure(Simulation::new(self.gpu, scene.reseeded(seed)?)?)).collect()
    }

    /// What `measure` gives for the scene of each seed, with no run.
    pub fn each_scene<T>(&self, scenario: &str, measure: impl Fn(&Scene) -> T) -> Result<Vec<T>> {
        let scene = self.scene(scenario)?;
        self.seeds().into_iter().map(|seed| Ok(measure(&scene.reseeded(seed)?))).collect()
    }

    pub fn evacuations(&mut self, scenario: &str) -> Result<Evacuations> {
        Ok(self.all_evacuations(&[scenario.into()])?.remove(0))
    }

    /// For each scenario, the summary of each seed's run. They are run together, since a batch of small runs takes
    /// little longer than one of them alone.
    pub fn all_evacuations(&mut self, scenarios: &[String]) -> Result<Vec<Evacuations>> {
        let new: Vec<_> = scenarios.iter().filter(|text| !self.evacuated.contains_key(*text)).cloned().collect();
        let all = summaries(self.gpu, &self.scenes(&new)?, &self.seeds())?;
        let complete = |run: Summary| (run.status == Status::Complete).then_some(run);
        self.evacuated
            .extend(new.into_iter().zip(all.into_iter().map(|runs| runs.into_iter().map(complete).collect())));
        Ok(scenarios.iter().map(|text| self.evacuated[text].clone()).collect())
    }

    /// The summary of each seed's run of a scenario that lasts until its time limit. `None` where it stalled.
    pub fn endings(&self, scenario: &str) -> Result<Vec<Option<Summary>>> {
        let runs = summaries(self.gpu, &[self.scene(scenario)?], &self.seeds())?.remove(0);
        Ok(runs.into_iter().map(|run| (run.status != Status::Stalled).then_some(run)).collect())
    }

    /// For each scenario, the summaries of so many runs, for a test that sets their number itself.
    pub fn repeated(&self, scenarios: &[String], runs: u64) -> Result<Vec<Vec<Summary>>> {
        summaries(self.gpu, &self.scenes(scenarios)?, &Vec::from_iter(1..=runs))
    }

    /// Runs a city with each seed, and returns what `figure` takes from each.
    pub fn cities(&self, scenario: &str, figure: fn(&CitySummary) -> Option<f64>) -> Result<Vec<Option<f64>>> {
        let run = |seed| {
            let city = City::new(&Scenario::parse(scenario)?.with_seed(seed)?)?;
            Ok(figure(&summarise(self.gpu, &city.into(), |_| ControlFlow::Continue(()))?))
        };
        self.seeds().into_iter().map(run).collect()
    }

    /// Runs each scenario with each seed, until all have ended or `until_s`.
    /// Every `interval_s` it calls `look` for each run, with what `look` has gathered so far, the scene, the time and
    /// the people.
    pub fn watch<T: Default>(
        &self,
        scenarios: &[String],
        [interval_s, until_s]: [f64; 2],
        look: impl Fn(&mut T, &Scene, f64, &[Person<'_>]),
    ) -> Result<Vec<Vec<Watched<T>>>> {
        Batches::new(self.gpu, false, None).map(&self.scenes(scenarios)?, &self.seeds(), |_, batch| {
            let mut simulation = Simulation::with_replicas(self.gpu, batch, Schedule::default(), None)?;
            let (steps, mut bodies) = (batch[0].clock.period(interval_s), Vec::new());
            let mut seen: Vec<T> = batch.iter().map(|_| T::default()).collect();
            while simulation.is_running() && simulation.progress().time_s < until_s {
                simulation.step(steps)?;
                bodies = simulation.agents()?;
                for (seen, run) in seen.iter_mut().zip(&simulation.replicas) {
                    look(seen, &run.scene, run.progress().time_s, &run.people(&bodies));
                }
            }
            let ends = seen.into_iter().zip(&simulation.replicas).map(|(seen, run)| {
                Ok(Watched { seen, status: run.status(), evacuation_time_s: run.totals(&bodies)?.evacuation_time_s })
            });
            ends.collect()
        })
    }

    fn seeds(&self) -> Vec<u64> {
        (1..=self.validation.seeds.into()).collect()
    }

    fn scenes(&self, scenarios: &[String]) -> Result<Vec<Scene>> {
        scenarios.iter().map(|scenario| self.scene(scenario)).collect()
    }

    fn scene(&self, scenario: &str) -> Result<Scene> {
        let mut scenario = Scenario::parse(scenario)?;
        if self.suite != PAPERS {
            scenario.set_model(&self.validation.model)?;
        }
        self.validation.overrides.iter().try_for_each(|(key, value)| scenario.set(key, value))?;
        Scene::new(&scenario)
    }

    pub fn note(&mut self, comparison: Comparison) {
        let name = self.test.clone() + &comparison.name;
        let comparison = Comparison { suite: self.suite.into(), name, fitted: self.is_fitted, ..comparison };
        (self.on_comparison)(&comparison);
        self.comparisons.push(comparison);
    }
}

/// The value that `figure` takes from each run, such as its flow. A run that is `None` gives `None`.
pub fn pick<T>(runs: &[Option<T>], figure: impl Fn(&T) -> Option<f64>) -> Vec<Option<f64>> {
    runs.iter().map(|run| run.as_ref().and_then(&figure)).collect()
}
