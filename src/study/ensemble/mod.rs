//! Many runs of one scenario: several seeds, and variants of its values.

mod batches;
mod city;
mod distributed;
mod finished;
mod occupancies;

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Instant;

use serde_json::Value;

pub(super) use self::batches::Batches;
pub use self::batches::summaries;
pub use self::city::CityEnsemble;
pub use self::distributed::Distributed;
pub(super) use self::finished::{Finished, RunSummary};
use self::occupancies::Occupancies;
use crate::engine::{Progress, Scene, Status};
use crate::error::{Error, Fault, Place, Result, excerpt};
use crate::gpu::Gpu;
use crate::limits;
use crate::report::{Differences, EnsembleRun, EnsembleSummary, RUNS_TABLE, Summary, Sweep, write_json};
use crate::run::{Company, RUN_FEATURES, RunOptions, stage_run};
use crate::scenario::{Defaults, Scenario};

/// Runs each variant of a scenario with each of several seeds. Runs share dispatches where they can.
#[derive(Debug, Clone)]
pub struct Ensemble {
    gpu: Gpu,
    variants: Vec<(Sweep, Scenario)>,
    seeds: u32,
    /// The first variant's scene. The others are prepared in their turn, so that memory does not grow with their
    /// number.
    first: Scene,
    warnings: Vec<Fault>,
    /// The paths in a run's summary of the measures that are wanted besides the usual ones.
    measures: Vec<String>,
}

/// How far an [`Ensemble`] has come.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct EnsembleProgress {
    /// Runs that are over, with those that were skipped.
    pub finished: u32,
    /// Runs that were skipped, since the folder had their results.
    pub skipped: u32,
    /// Runs that are on the device now.
    pub under_way: u32,
    /// For the runs on the device now: the latest simulated time of any, and the sums of their head counts.
    pub joint: Progress,
}

impl Ensemble {
    /// Checks every variant. The seeds count up from the scenario's, and each sweep is a key with its values, as for
    /// [`Scenario::set`].
    pub fn new(gpu: &Gpu, scenario: &Scenario, seeds: u32, sweeps: &[(String, Vec<String>)]) -> Result<Self> {
        Self::of_variants(gpu, variants(scenario, seeds, sweeps)?, seeds)
    }

    /// Like [`Self::new`], with a scenario of its own for each variant, under a name. Those are its values of the key
    /// `option`. All take the seeds of the first.
    pub fn of_options(gpu: &Gpu, options: &[(String, Scenario)], seeds: u32) -> Result<Self> {
        if HashSet::<_>::from_iter(options.iter().map(|(name, _)| name)).len() < options.len() {
            return Err(Place::whole("options").fault("one is given twice", "give each once").into());
        }
        check(seeds, &[("option".into(), options.iter().map(|(name, _)| name.clone()).collect())])?;
        let seed_of = |scenario: &Scenario| scenario.root.get("seed").map_or("1".into(), ToString::to_string);
        let variant = |(name, scenario): &(String, Scenario)| {
            let (mut scenario, seed) = (scenario.clone(), seed_of(&options[0].1));
            if seed_of(&scenario) != seed {
                scenario.set("seed", &seed)?;
            }
            Ok((Sweep::from([("option".into(), name.as_str().into())]), scenario))
        };
        Self::of_variants(gpu, options.iter().map(variant).collect::<Result<_>>()?, seeds)
    }

    /// The ensemble with more measures in its [`Variant::measures`](crate::results::Variant::measures). Each is the path of
    /// a number in a run's `summary.json`, such as `gates.hall.wait_s.p95`.
    #[must_use]
    pub fn with_measures(self, measures: &[String]) -> Self {
        Self { measures: [&self.measures, measures].concat(), ..self }
    }

    fn of_variants(gpu: &Gpu, variants: Vec<(Sweep, Scenario)>, seeds: u32) -> Result<Self> {
        let mut first = None;
        let warnings = prepare_each(
            &variants,
            |scenario| Scene::for_device(scenario, gpu),
            Scene::warnings,
            |scene| _ = first.get_or_insert(scene),
        )?;
        let first = first.expect("there is a variant");
        Ok(Self { gpu: gpu.clone(), variants, seeds, first, warnings, measures: Vec::new() })
    }

    /// The scene of the first variant.
    pub fn scene(&self) -> &Scene {
        &self.first
    }

    /// The number of runs.
    pub fn runs(&self) -> u32 {
        self.variants.len() as u32 * self.seeds
    }

    /// The warnings of all variants.
    pub fn warnings(&self) -> &[Fault] {
        &self.warnings
    }

    /// Simulates all runs and writes their results, with the files of [`run`](crate::run) for the first.
    ///
    /// If `on_progress` breaks, it returns `None` and writes only what [`RunOptions::resume`] needs.
    pub fn run(
        &self,
        options: &RunOptions,
        on_progress: impl FnMut(EnsembleProgress) -> ControlFlow<()>,
    ) -> Result<Option<EnsembleSummary>> {
        self.run_beside(Some(&self.gpu), options, on_progress)
    }

    fn with_defaults(&self, defaults: Defaults) -> Result<Self> {
        let vary = |(sweep, scenario): &(Sweep, Scenario)| (sweep.clone(), scenario.with_defaults(defaults));
        let variants = Vec::from_iter(self.variants.iter().map(vary));
        Ok(Self { first: Scene::for_device(&variants[0].1, &self.gpu)?, variants, ..self.clone() })
    }

    /// Like [`Self::run`], but reuses the finished runs that `device` made or, if it is `None`, that any device made.
    fn run_beside(
        &self,
        device: Option<&Gpu>,
        options: &RunOptions,
        mut on_progress: impl FnMut(EnsembleProgress) -> ControlFlow<()>,
    ) -> Result<Option<EnsembleSummary>> {
        let (began, mut folder) = (Instant::now(), options.open(&self.first.provenance.inputs())?);
        let table = folder.stage(RUNS_TABLE)?;
        let scene = Arc::new(self.first.reseeded(self.first.seed)?);
        // A checkpoint of other inputs, or an output file that may not be replaced, is refused before any run is made.
        let (saved, as_begun) = options.saved_state(&scene, &folder)?;
        if let Some(Scenario { defaults, .. }) = as_begun {
            drop(folder);
            return self.with_defaults(defaults)?.run_beside(device, options, on_progress);
        }
        let occupancies = Occupancies::new(self.variants.len(), self.seeds, scene.population.spawns.len());
        options.claim(&scene, &folder).and_then(|()| folder.claim_staged())?;
        folder.claim((1..occupancies.variants).map(Differences::file_name))?;
        options.export(&scene.origins, &folder, &RUN_FEATURES)?;
        let mut finished: Finished =
            Finished::open(&options.out, options.resume, device, scene.provenance.scenario.defaults.profile)?;
        let Some(others) = self.run_others(&mut finished, &occupancies, options, &mut on_progress)? else {
            return Ok(None);
        };

        // The first run is simulated last, since its report also covers all the other runs.
        let summarise = |first: &Summary| {
            let sweeps = self.variants.iter().flat_map(|(sweep, _)| std::iter::repeat_n(sweep, self.seeds as usize));
            let summaries =
                [first].into_iter().chain(others.iter().map(|hash| finished.get(hash).expect("it has been run")));
            let runs = sweeps
                .zip(summaries)
                .map(|(sweep, summary)| EnsembleRun { sweep: sweep.clone(), summary: summary.clone() });
            EnsembleSummary::new(runs.collect(), self.seeds, &self.measures)
        };
        let skipped = finished.skipped;
        let mut on_progress =
            |joint| on_progress(EnsembleProgress { finished: others.len() as u32, skipped, under_way: 1, joint });
        let Some(differences) = &occupancies.complete(self, &mut on_progress)? else { return Ok(None) };
        let company = Company { summarise: &summarise, warnings: &self.warnings, differences };
        let staged = stage_run(&self.gpu, (scene, saved), options, &mut folder, on_progress, Some(company))?;
        let first = &staged.summary;
        if first.status == Status::Interrupted {
            return Ok(None);
        }
        let mut summary = summarise(first);
        summary.first.timing.wall_s = began.elapsed().as_secs_f64();
        summary.write_table(&table)?;
        write_json(&folder.staged("summary.json"), &summary)?;
        let hashes = Vec::from_iter(summary.runs.iter().map(|run| &run.summary.inputs_sha256));
        finished.publish(&hashes, folder, |folder| staged.publish(folder))?;
        Ok(Some(summary))
    }

    /// Finishes all runs but the first, and returns the hashes of their inputs. `None` if interrupted.
    fn run_others(
        &self,
        finished: &mut Finished,
        occupancies: &Occupancies,
        options: &RunOptions,
        on_progress: &mut dyn FnMut(EnsembleProgress) -> ControlFlow<()>,
    ) -> Result<Option<Vec<String>>> {
        let (mut hashes, mut batches, mut over) = (Vec::new(), Batches::new(&self.gpu, true, options.batch_steps), 0);
        batches.occupancies = Some(occupancies);
        let mut simulate = |batch: Vec<Arc<Scene>>, batches: &Batches<'_>, finished: &mut Finished, over: &mut u32| {
            let (under_way, skipped) = (batch.len() as u32, finished.skipped);
            let summaries = batches.simulate(&batch, |joint| {
                on_progress(EnsembleProgress { finished: *over, skipped, under_way, joint })
            })?;
            let is_whole = summaries.iter().all(|summary| summary.status != Status::Running);
            *over += under_way;
            finished.add(summaries).map(|()| is_whole)
        };
        for (index, (_, scenario)) in self.variants.iter().enumerate() {
            let prepared = (index > 0).then(|| Scene::new(scenario)).transpose()?;
            let (scene, mut seeds) = (prepared.as_ref().unwrap_or(&self.first), Vec::new());
            occupancies.expect(index, scene);
            for seed in (u64::from(index == 0)..self.seeds.into()).map(|later| scene.seed.wrapping_add(later)) {
                let hash = scene.provenance.reseeded(seed).sha256;
                if finished.get(&hash).is_some() {
                    over += 1;
                    finished.skipped += 1;
                } else {
                    seeds.push(seed);
                }
                hashes.push(hash);
            }
            while let Some(full) = batches.fill(scene, &mut seeds)? {
                if !simulate(full, &batches, finished, &mut over)? {
                    return Ok(None);
                }
            }
        }
        Ok(simulate(batches.take(), &batches, finished, &mut over)?.then_some(hashes))
    }
}

/// The scenario's variants, one for each combination of the swept values.
fn variants(scenario: &Scenario, seeds: u32, sweeps: &[(String, Vec<String>)]) -> Result<Vec<(Sweep, Scenario)>> {
    check(seeds, sweeps)?;
    let mut variants = vec![(Sweep::new(), scenario.clone())];
    for (key, values) in sweeps {
        let vary = |((sweep, scenario), value): (&(Sweep, Scenario), &String)| {
            let (mut sweep, mut scenario) = (sweep.clone(), scenario.clone());
            sweep.insert(key.clone(), value.parse().map_or_else(|_| value.as_str().into(), Value::Number));
            scenario.vary(key, value).map(|()| (sweep, scenario))
        };
        let pairs = variants.iter().flat_map(|variant| values.iter().map(move |value| (variant, value)));
        variants = pairs.map(vary).collect::<Result<_>>()?;
    }
    Ok(variants)
}

/// Prepares each variant, and passes the result to `look`. Returns the warnings of all variants or, if any has a fault,
/// the faults of all.
fn prepare_each<T>(
    variants: &[(Sweep, Scenario)],
    prepare: impl Fn(&Scenario) -> Result<T>,
    warnings_of: fn(&T) -> &[Fault],
    mut look: impl FnMut(T),
) -> Result<Vec<Fault>> {
    let (mut faults, mut warnings) = (Vec::new(), Vec::new());
    for (_, scenario) in variants {
        match prepare(scenario) {
            Ok(prepared) => {
                add_new(&mut warnings, warnings_of(&prepared));
                look(prepared);
            }
            Err(Error::Input(found)) => add_new(&mut faults, &found),
            Err(other) => return Err(other),
        }
    }
    if faults.is_empty() { Ok(warnings) } else { Err(Error::Input(faults)) }
}

fn add_new(known: &mut Vec<Fault>, found: &[Fault]) {
    let new: Vec<_> = found.iter().filter(|fault| !known.contains(fault)).cloned().collect();
    known.extend(new);
}

fn check(seeds: u32, sweeps: &[(String, Vec<String>)]) -> Result<(), Fault> {
    for (index, (key, values)) in sweeps.iter().enumerate() {
        let refuse =
            |problem: &str, remedy: &str| Err(Place::whole(format!("sweep {}", excerpt(key))).fault(problem, remedy));
        if key == "seed" {
            return refuse("seeds are not variants", "give their number with --seeds, and the first with --seed");
        } else if sweeps[..index].iter().any(|(earlier, _)| earlier == key) {
            return refuse("this key is swept twice", "give all its values in one list");
        } else if values.is_empty() || values.iter().any(String::is_empty) {
            return refuse("a value is missing", "write it as in doors.east.width=0.9,1.2,1.5");
        } else if HashSet::<_>::from_iter(values).len() < values.len() {
            return refuse(
                "a value is given twice",
                "give each once; decimals take a point, since commas part the values",
            );
        }
    }
    let runs = sweeps.iter().fold(f64::from(seeds), |runs, (_, values)| runs * values.len() as f64);
    if !(1.0..=limits::RUNS.into()).contains(&runs) {
        return Err(Place::whole("seeds")
            .fault(format!("this makes {runs} runs"), format!("give 1 to {} in all", limits::RUNS)));
    }
    Ok(())
}
