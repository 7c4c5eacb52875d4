//! Gathers runs into batches of replicas that fill the device, and simulates each batch.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Instant;

use rayon::prelude::*;

use super::occupancies::Occupancies;
use crate::engine::{Progress, Scene, Schedule, Simulation};
use crate::error::Result;
use crate::gpu::Gpu;
use crate::report::Summary;
use crate::run::{agent_steps, timing};

/// The most people in a batch: enough to keep a software adapter busy, and a GPU. A larger batch would only lose more
/// work when interrupted.
const MOST_PEOPLE: [f64; 2] = [20_000.0, 1_000_000.0];
/// The most bytes of state buffer and tables in one batch. The device's limit on one buffer may lower this, but that
/// limit is never under 128 MiB.
const MOST_BYTES: usize = 512 << 20;
const MOST_REPLICAS: f64 = 1024.0;

pub struct Batches<'a> {
    gpu: &'a Gpu,
    /// Whether to keep the maps, from which the summaries get their jams.
    has_maps: bool,
    /// The number of ticks in one submit, if the caller fixes it.
    batch_steps: Option<u32>,
    /// The replicas of the batch that is being filled.
    open: Vec<Arc<Scene>>,
    /// How full the batch that is being filled is, from 0 to 1.
    load: f64,
    /// Where to leave the occupancies that are wanted.
    pub(super) occupancies: Option<&'a Occupancies>,
}

impl<'a> Batches<'a> {
    pub fn new(gpu: &'a Gpu, has_maps: bool, batch_steps: Option<u32>) -> Self {
        Self { gpu, has_maps, batch_steps, open: Vec::new(), load: 0.0, occupancies: None }
    }

    /// Takes seeds from the front of `seeds`, and adds a replica of `scene` for each to the batch that is being filled.
    /// If seeds are left over, it returns the full batch and starts a new one.
    pub fn fill(&mut self, scene: &Scene, seeds: &mut Vec<u64>) -> Result<Option<Vec<Arc<Scene>>>> {
        let by_people = scene.head_count() as f64 / MOST_PEOPLE[usize::from(!self.gpu.is_software())];
        let by_memory = scene.replica_bytes() as f64 / MOST_BYTES.min(self.gpu.most_words() / 10 * 36) as f64;
        let share = by_people.max(by_memory).clamp(1.0 / MOST_REPLICAS, 1.0);
        let fits = self.open.first().is_none_or(|first| first.can_batch_with(scene));
        let count = seeds.len().min(if fits { ((1.0 - self.load) / share) as usize } else { 0 });
        let scenes: Vec<_> = seeds.par_drain(..count).map(|seed| scene.reseeded(seed)).collect();
        self.open.extend(scenes.into_iter().map(|scene| scene.map(Arc::new)).collect::<Result<Vec<_>>>()?);
        self.load += share * count as f64;
        Ok((!seeds.is_empty()).then(|| self.take()))
    }

    /// Calls `run` on batches that cover each scene with each seed, and returns its results by scene and then by seed.
    /// Scenes that follow each other share a batch where they can.
    pub fn map<T>(
        mut self,
        scenes: &[Scene],
        seeds: &[u64],
        run: impl Fn(&Self, &[Arc<Scene>]) -> Result<Vec<T>>,
    ) -> Result<Vec<Vec<T>>> {
        let mut results = Vec::new();
        for scene in scenes {
            let mut seeds = seeds.to_vec();
            while let Some(full) = self.fill(scene, &mut seeds)? {
                results.extend(run(&self, &full)?);
            }
        }
        if !self.open.is_empty() {
            results.extend(run(&self, &self.open)?);
        }
        let mut results = results.into_iter();
        Ok(scenes.iter().map(|_| results.by_ref().take(seeds.len()).collect()).collect())
    }

    /// Takes the batch that is being filled, even if it is not full, and starts a new one.
    pub fn take(&mut self) -> Vec<Arc<Scene>> {
        self.load = 0.0;
        std::mem::take(&mut self.open)
    }

    /// Simulates a batch, and returns each run's summary. If `on_progress` breaks, some of the runs may be unfinished.
    pub fn simulate(
        &self,
        batch: &[Arc<Scene>],
        on_progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Vec<Summary>> {
        self.drive(batch, |simulation| simulation.finish_while(on_progress).map(drop))
    }

    /// Like [`Self::simulate`], but `step` advances the simulation.
    pub fn drive(
        &self,
        batch: &[Arc<Scene>],
        step: impl FnOnce(&mut Simulation) -> Result<()>,
    ) -> Result<Vec<Summary>> {
        if batch.is_empty() {
            return Ok(Vec::new());
        }
        let (began, schedule) = (Instant::now(), Schedule { maps: self.has_maps, ..Schedule::default() });
        let mut simulation = Simulation::with_replicas(self.gpu, batch, schedule, self.batch_steps)?;
        let stepping = Instant::now();
        step(&mut simulation)?;
        let (stepping_s, bodies) = (stepping.elapsed().as_secs_f64(), simulation.agents()?);
        let summaries = simulation.replicas.par_iter().map(|replica| {
            let totals = replica.totals(&bodies)?;
            let jams = if self.has_maps { replica.maps()?.jams(&replica.scene.setting()) } else { Vec::new() };
            self.occupancies.map(|all| all.keep(replica)).transpose()?;
            let summary = Summary { jams, ..Summary::from_totals(replica, &totals) };
            Ok((agent_steps(&summary, &totals, 0.0), summary))
        });
        let (steps, summaries): (Vec<f64>, Vec<Summary>) = summaries.collect::<Result<Vec<_>>>()?.into_iter().unzip();
        let work = [steps.iter().sum(), summaries.iter().map(|summary| summary.simulated_s).sum()];
        let timing = timing(work, began.elapsed().as_secs_f64(), stepping_s);
        Ok(summaries.into_iter().map(|summary| Summary { timing, ..summary }).collect())
    }
}

/// For each scene, the summary of each of these seeds, with no files and no jams.
pub fn summaries(gpu: &Gpu, scenes: &[Scene], seeds: &[u64]) -> Result<Vec<Vec<Summary>>> {
    Batches::new(gpu, false, None)
        .map(scenes, seeds, |batches, batch| batches.simulate(batch, |_| ControlFlow::Continue(())))
}
