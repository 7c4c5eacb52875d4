//! One scene under several models, side by side and beside a recording.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use rayon::prelude::*;

use super::analysis::follow;
use super::{Analysis, Placed};
use crate::engine::{Observer, Progress, Scene, Schedule, Simulation, Status};
use crate::error::{Fault, Place, Result};
use crate::gpu::Gpu;
use crate::measures::shape::shape;
use crate::measures::{Effort, Measures, Overlaps, Setting};
use crate::report::html::{Exhibit, comparison_page};
use crate::report::{
    Command, Compared, Contender, Folder, LineSummary, Replay, Results, Summary, Trails, Travel, overview, write_json,
};
use crate::run::{agent_steps, provenance, timing};
use crate::scenario::Scenario;
use crate::site::lattice::to_metres;
use crate::text::file_name;
use crate::trajectories::{Row, Sample, Source, Track};

const FPS: f64 = 5.0;
/// The most people whose paths are kept from one run.
const MOST_PATHS: usize = 600;
/// The most positions that are kept of one person's path.
const MOST_SAMPLES: usize = 6000;
const MOST_MODELS: usize = 16;
/// A move longer than this between two frames, in m, is a jump to another floor or across a periodic boundary.
const LONGEST_STEP: f64 = 3.9;

/// A scenario that is ready to run under each of several models.
#[derive(Debug, Clone)]
pub struct ModelComparison {
    scenes: Vec<(String, Arc<Scene>)>,
    recording: Option<Source>,
}

/// The results of one compared model, or of the recording.
struct Entry {
    contender: Contender,
    exhibit: Exhibit,
    tracks: Vec<Track>,
}

/// Measures the frames of a run as they come.
struct Watcher<'a, F> {
    scene: &'a Scene,
    overlaps: Overlaps,
    tracks: BTreeMap<u32, Vec<Track>>,
    trails: Trails,
    on_progress: F,
}

impl<F: FnMut(Progress) -> ControlFlow<()>> Observer for Watcher<'_, F> {
    fn frame(&mut self, number: u64, rows: &[Row]) -> Result<()> {
        let (spawns, time_s) = (&self.scene.population.spawns, number as f64 / FPS);
        self.overlaps.add(&Vec::from_iter(
            rows.iter().map(|row| (to_metres(row.position), spawns[row.id as usize - 1].radius.into())),
        ));
        let stride = spawns.len().div_ceil(MOST_PATHS).max(1);
        for row in rows
            .iter()
            .filter(|row| (row.id as usize - 1).is_multiple_of(stride) && spawns[row.id as usize - 1].walks())
        {
            let (tracks, position) = (self.tracks.entry(row.id).or_default(), to_metres(row.position));
            let is_next =
                |last: &Sample| time_s - last.time_s < 1.5 / FPS && last.position.distance(position) < LONGEST_STEP;
            if tracks.iter().map(|track| track.samples.len()).sum::<usize>() < MOST_SAMPLES {
                match tracks.last_mut().filter(|track| track.samples.last().is_some_and(is_next)) {
                    Some(track) => track.samples.push(Sample { time_s, position }),
                    None => tracks.push(Track { id: row.id.into(), samples: vec![Sample { time_s, position }] }),
                }
            }
            self.trails.add(0, row.id.into(), row.position);
        }
        Ok(())
    }

    fn progress(&mut self, progress: Progress) -> ControlFlow<()> {
        (self.on_progress)(progress)
    }
}

impl ModelComparison {
    /// Checks the scenario under each model. Crowds with a `model` of their own keep it.
    ///
    /// A recording must have the scenario's coordinates.
    pub fn new(scenario: &Scenario, models: &[String], recording: Option<Source>) -> Result<Self> {
        let place = Place::whole("--models");
        if !(1..=MOST_MODELS).contains(&models.len()) {
            return Err(place
                .fault(format!("{} models are given", models.len()), format!("give 1 to {MOST_MODELS}"))
                .into());
        }
        let mut scenes: Vec<(String, Arc<Scene>)> = Vec::new();
        for name in models.iter().map(|name| name.trim()) {
            if name.is_empty() || scenes.iter().any(|(known, _)| known == name) {
                return Err(place
                    .fault(format!("\"{name}\" is empty or given twice"), "name each model once, as in walker,orca")
                    .into());
            }
            let mut scenario = scenario.clone();
            scenario.set_model(name)?;
            let scene = Scene::new(&scenario)?;
            if scene.spec.crowds.iter().all(|crowd| crowd.model != 0) {
                return Err(scene
                    .place
                    .fault(
                        "no crowd takes the scenario's model, so there is nothing to compare",
                        "remove `model` from a crowd",
                    )
                    .into());
            }
            scenes.push((name.into(), scene.into()));
        }
        Ok(Self { scenes, recording })
    }

    /// The scene of the first model.
    pub fn scene(&self) -> &Scene {
        &self.scenes[0].1
    }

    /// Runs each model and writes the results into the folder `out`. Also returns the recording's warnings.
    ///
    /// `on_progress` gets the model's name. If it breaks, nothing is written and the result is `None`.
    pub fn run(
        &self,
        gpu: &Gpu,
        out: impl Into<PathBuf>,
        mut on_progress: impl FnMut(&str, Progress) -> ControlFlow<()>,
    ) -> Result<Option<(Compared, Vec<Fault>)>> {
        let (out, mut entries, mut warnings) = (out.into(), Vec::new(), Vec::new());
        let inputs = Vec::from_iter(
            self.scenes
                .iter()
                .flat_map(|(_, scene)| scene.provenance.inputs())
                .chain(self.recording.iter().map(|source| source.path.clone())),
        );
        let mut folder = Folder::open(&out, Command::Compare, &inputs)?;
        let pictures = 1..=self.scenes.len() + self.recording.iter().len();
        folder.claim(pictures.map(|number| format!("paths-{number}.png")))?;
        if let Some(source) = &self.recording {
            let analysis = Analysis { scene: Some(self.scenes[0].1.clone()), ..Analysis::new(&out) };
            let placed;
            (placed, warnings) = analysis.load(source, [false; 2])?;
            entries.push(self.measure_recording(file_name(&source.path), &placed, &analysis));
        }
        for (name, scene) in &self.scenes {
            let Some(entry) = simulate(gpu, name, scene, |progress| on_progress(name, progress))? else {
                return Ok(None);
            };
            entries.push(entry);
        }

        let shapes = Vec::from_iter(entries.iter().map(|entry| entry.tracks.par_iter().map(shape).collect::<Vec<_>>()));
        let (contenders, exhibits): (Vec<_>, Vec<_>) =
            entries.into_iter().map(|entry| (entry.contender, entry.exhibit)).unzip();
        folder.stage_pictures("paths", exhibits.iter().map(|exhibit| &exhibit.paths))?;
        let compared = Compared::new(contenders, &shapes);
        let cautions = self.scene().warnings().iter().chain(&warnings).map(Fault::as_caution);
        comparison_page(self.scene(), &compared, &exhibits, &shapes, cautions.collect())
            .write(&folder.stage("report.html")?, None)?;
        write_json(&folder.stage("summary.json")?, &compared)?;
        folder.publish()?;
        Ok(Some((compared, warnings)))
    }

    fn measure_recording(&self, name: String, placed: &Placed, analysis: &Analysis) -> Entry {
        let (recording, setting, spawns) = (&placed.recording, placed.setting(), &self.scene().population.spawns);
        let radius = spawns.iter().map(|spawn| f64::from(spawn.radius)).sum::<f64>() / spawns.len().max(1) as f64;
        let (mut frames, mut overlaps) = (BTreeMap::<_, Vec<_>>::new(), Overlaps::default());
        for (frame, _, position) in
            recording.tracks.iter().flat_map(|track| track.resampled(recording.span_s[0], 1.0 / FPS))
        {
            frames.entry(frame).or_default().push((position, radius));
        }
        frames.values().for_each(|bodies| overlaps.add(bodies));
        let (measures, maps) = (recording.measures(&setting, analysis.free_speed_m_per_s), placed.maps());
        let (trails, replay) = follow(recording);
        let results = Results {
            smoke: &[],
            jams: &maps.jams(&setting),
            setting,
            measures: &measures,
            maps: &maps,
            trails: &trails,
            replay: &replay,
            present: &[],
            stuck: &[],
            name: &name,
            headline: format!("{} people", measures.journeys.len()),
            provenance: "Recorded".into(),
        };
        Entry::new(&results, None, overlaps, recording.tracks.clone())
    }
}

/// Runs the scene under one model, and measures it. `None` if the run was interrupted.
fn simulate(
    gpu: &Gpu,
    name: &str,
    scene: &Arc<Scene>,
    on_progress: impl FnMut(Progress) -> ControlFlow<()>,
) -> Result<Option<Entry>> {
    let (began, schedule) = (Instant::now(), Schedule { fps: Some(FPS), samples: false, maps: true });
    let mut simulation = Simulation::with_replicas(gpu, std::slice::from_ref(scene), schedule, None)?;
    let mut watcher =
        Watcher { scene, overlaps: Overlaps::default(), tracks: BTreeMap::new(), trails: Trails::new(1), on_progress };
    // Drivers finish compiling a kernel when it first runs, which is no part of a model's cost.
    let _interrupted = simulation.run_observed(1, &mut watcher)?;
    let (stepping, from_s) = (Instant::now(), simulation.progress().time_s);
    if simulation.finish_observed(&mut watcher)? == Status::Interrupted {
        return Ok(None);
    }
    let stepping_s = stepping.elapsed().as_secs_f64();
    let (totals, maps, setting) = (simulation.totals()?, simulation.lead().maps()?, scene.setting());
    let mut summary = Summary { jams: maps.jams(&setting), ..Summary::from_totals(simulation.lead(), &totals) };
    let work = [agent_steps(&summary, &totals, from_s), summary.simulated_s - from_s];
    summary.timing = timing(work, began.elapsed().as_secs_f64(), stepping_s);
    let results = Results {
        smoke: &[],
        setting,
        measures: &totals.measures,
        maps: &maps,
        jams: &summary.jams,
        trails: &watcher.trails,
        replay: &Replay::new(0.0, 1.0),
        present: &totals.present,
        stuck: &summary.stalled,
        name,
        headline: summary.headline(),
        provenance: provenance(scene),
    };
    Ok(Some(Entry::new(
        &results,
        Some(summary.clone()),
        watcher.overlaps,
        watcher.tracks.into_values().flatten().collect(),
    )))
}

impl Entry {
    fn new(results: &Results<'_>, run: Option<Summary>, overlaps: Overlaps, tracks: Vec<Track>) -> Self {
        let Results { setting, measures, name, .. } = results;
        let contender = Contender {
            name: (*name).into(),
            run,
            travel: Travel::of(measures),
            lines: LineSummary::all(setting, measures),
            overlap: overlaps.total(),
            effort: Effort::of(&tracks),
            shapes: BTreeMap::new(),
            shape_distances: BTreeMap::new(),
        };
        Self {
            contender,
            exhibit: Exhibit { paths: overview(results), passed_s: passing_times(setting, measures) },
            tracks,
        }
    }
}

/// The times at which people crossed the first counting line or, without one, left by any exit. They are in s since the
/// start, and ascend.
fn passing_times(setting: &Setting<'_>, measures: &Measures) -> Vec<f64> {
    let mut times_s =
        measures.lines.first().map_or_else(|| measures.leaving_times(setting).concat(), |line| line.first_s.clone());
    times_s.sort_by(f64::total_cmp);
    times_s.into_iter().map(|time_s| time_s - measures.start_s).collect()
}
