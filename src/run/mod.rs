//! One scene, simulated to its end, with its results written.

mod checkpoint;
mod recorder;
mod writer_thread;

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

pub(crate) use self::checkpoint::Checkpoint;
use self::checkpoint::{Heading, State};
use self::recorder::Recorder;
use self::writer_thread::WriterThread;
use crate::database::Features;
use crate::engine::{Progress, Scene, Schedule, Simulation, Status, Totals};
use crate::error::{Fault, Place, Result, excerpt};
use crate::gpu::Gpu;
use crate::limits;
use crate::report::html::{is_safety_case, run_page};
use crate::report::picture::smoke_frames;
use crate::report::{
    Command, Differences, EnsembleRun, EnsembleSummary, Export, FireSummary, Folder, Occupancy, RUNS_TABLE, Results,
    STATE_COUNTS, Summary, Sweep, Timing, WindowSummary, write_json, write_state_counts,
};
use crate::scenario::{Bounds, DEFAULT_PROFILE, Origins, Scenario};
use crate::trajectories::{FPS, Trajectories};

/// The names of the tables of GIS features that `--geojson` and `--postgis` write for a run.
pub(super) const RUN_FEATURES: [&str; 2] = ["maps", "paths"];
const CHECKPOINT_INTERVAL: Bounds = Bounds::new(0.01, limits::TIME, "simulated seconds");

/// What [`run`] writes, and where. None of it changes the simulation.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct RunOptions {
    /// The folder for the results. It is made if it is missing.
    pub out: PathBuf,
    /// The format of the trajectories, if they are wanted.
    pub trajectories: Option<Trajectories>,
    /// Frames of the trajectories per simulated second, from 0.001 to 1000.
    pub fps: f64,
    /// Saves the run's state in `out` this often, in simulated seconds, and when the run is interrupted.
    pub checkpoint_every_s: Option<f64>,
    /// Goes on from the checkpoint in `out`, if there is one. An [`Ensemble`](crate::Ensemble) skips its finished runs.
    pub resume: bool,
    /// Also writes maps and paths as GeoJSON, in longitude and latitude.
    pub geojson: bool,
    /// Also writes maps and paths to PostGIS, in tables whose names begin with this `NAME` or `SCHEMA.NAME`.
    pub postgis: Option<String>,
    /// A fixed number of ticks per submit. With `None`, a submit holds as many ticks as take about 50 ms.
    pub(super) batch_steps: Option<u32>,
}

impl RunOptions {
    /// The default outputs, in the folder `out`.
    pub fn new(out: impl Into<PathBuf>) -> Self {
        Self {
            out: out.into(),
            trajectories: None,
            fps: 10.0,
            checkpoint_every_s: None,
            resume: false,
            geojson: false,
            postgis: None,
            batch_steps: None,
        }
    }

    /// The checkpoint that an unfinished run has left in `out`, if any has.
    pub fn checkpoint(&self) -> Option<PathBuf> {
        Some(self.out.join(Checkpoint::FILE_NAME)).filter(|path| path.exists())
    }

    /// The folder with the results of a run that ended with `status`. It is `out`, unless the run was interrupted and
    /// `out` holds the results of a finished run.
    pub fn results(&self, status: Status) -> PathBuf {
        if status == Status::Interrupted { Folder::for_interrupted(&self.out) } else { self.out.clone() }
    }

    /// Checks the options, and opens the results folder.
    pub(super) fn open(&self, inputs: &[PathBuf]) -> Result<Folder> {
        for (name, value, bounds) in
            [("fps", Some(self.fps), FPS), ("checkpoint-every", self.checkpoint_every_s, CHECKPOINT_INTERVAL)]
        {
            if let Some(value) = value.filter(|&value| !bounds.contains(value)) {
                return Err(Place::whole(name)
                    .fault(format!("{value} is out of range"), format!("give {bounds}"))
                    .into());
            }
        }
        if let Some(path) = self.checkpoint().filter(|_| self.checkpoint_every_s.is_some() && !self.resume) {
            let remedy = "add --resume to go on from it, or delete it to start afresh";
            return Err(Place::whole(path.display())
                .fault("an unfinished run has left this checkpoint", remedy)
                .into());
        }
        Folder::open(&self.out, Command::Run, inputs)
    }

    pub(super) fn export(&self, origins: &Origins, folder: &Folder, tables: &[&'static str]) -> Result<Export> {
        Export::new(origins, folder, self.geojson, self.postgis.as_deref(), tables)
    }

    /// Fails if the folder holds a file that Throng may not replace under the name of one of the scene's results.
    pub(super) fn claim(&self, scene: &Scene, folder: &Folder) -> Result<()> {
        folder.claim(self.trajectories.map(Trajectories::file_name))?;
        folder.claim(result_names(scene))
    }

    /// Like [`Self::open`], for a run that is no part of an ensemble. It refuses to resume in a folder that holds an
    /// ensemble's results and no checkpoint.
    pub(super) fn open_alone(&self, inputs: &[PathBuf]) -> Result<Folder> {
        let folder = self.open(inputs)?;
        if folder.holds(RUNS_TABLE) && self.resume && self.checkpoint().is_none() {
            let remedy = "add its --seeds and --sweep, or leave --resume out to replace them with one run";
            return Err(Place::whole(self.out.display()).fault("these results are of many runs", remedy).into());
        }
        Ok(folder)
    }

    pub(super) fn checkpoint_of_city(inputs_sha256: &str, folder: &Folder) -> Checkpoint {
        Checkpoint::new(
            folder,
            Heading { inputs_sha256: inputs_sha256.into(), fps: None, default_profile: DEFAULT_PROFILE.into() },
        )
    }

    fn checkpoint_of(&self, scene: &Scene, folder: &Folder) -> Checkpoint {
        let (inputs_sha256, default_profile) =
            (scene.provenance.sha256.clone(), scene.provenance.scenario.defaults.profile.into());
        Checkpoint::new(folder, Heading { inputs_sha256, fps: self.trajectories.map(|_| self.fps), default_profile })
    }

    /// The saved state that the scene's run is to resume from, if any. If the saved run began with other defaults,
    /// also returns the scenario with those.
    pub(super) fn saved_state(&self, scene: &Scene, folder: &Folder) -> Result<(Option<State>, Option<Scenario>)> {
        if !self.resume || self.checkpoint().is_none() {
            return Ok((None, None));
        }
        let ((state, defaults), scenario) = (self.checkpoint_of(scene, folder).load()?, &scene.provenance.scenario);
        Ok((Some(state), (defaults != scenario.defaults).then(|| scenario.with_defaults(defaults))))
    }

    /// Fixes the number of steps per submit. For this crate's own tests.
    #[cfg(feature = "probe")]
    pub fn set_batch_steps(&mut self, steps: Option<u32>) {
        self.batch_steps = steps;
    }
}

/// Simulates a scene to its end and writes its results, as `throng run` does.
///
/// `on_progress` is called many times a second. If it breaks, the run ends as
/// [`Interrupted`](crate::Status::Interrupted), with valid files in [`RunOptions::results`]. After an error,
/// earlier results in the folder are as they were.
///
/// ```
/// use std::ops::ControlFlow;
/// use throng::{EXAMPLES, Gpu, RunOptions, Scenario, Scene, Status};
///
/// let (mut scenario, out) = (Scenario::parse(EXAMPLES[0].text)?, tempfile::tempdir()?);
/// scenario.set("seed", "7")?;
/// let summary = throng::run(&Gpu::new()?, Scene::new(&scenario)?, &RunOptions::new(out.path()), |_| ControlFlow::Continue(()))?;
/// assert_eq!(summary.status, Status::Complete);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn run(
    gpu: &Gpu,
    scene: impl Into<Arc<Scene>>,
    options: &RunOptions,
    on_progress: impl FnMut(Progress) -> ControlFlow<()>,
) -> Result<Summary> {
    let scene: Arc<Scene> = scene.into();
    let mut folder = options.open_alone(&scene.provenance.inputs())?;
    let (saved, as_begun) = options.saved_state(&scene, &folder)?;
    let scene = as_begun.map_or(Ok(scene), |scenario| Scene::for_device(&scenario, gpu).map(Arc::new))?;
    let staged = stage_run(gpu, (scene, saved), options, &mut folder, on_progress, None)?;
    write_json(&folder.staged("summary.json"), &staged.summary)?;
    staged.publish(folder)
}

/// A run whose files are staged.
pub(super) struct Staged<S> {
    pub summary: S,
    pub status: Status,
    pub export: Export,
    /// The checkpoint to remove after publishing, if the run saved checkpoints and was not interrupted.
    pub spent: Option<Checkpoint>,
}

impl<S> Staged<S> {
    /// Publishes the staged files and sends any tables to PostGIS. The checkpoint is removed only once the files are in
    /// place.
    pub fn publish(self, folder: Folder) -> Result<S> {
        folder.publish_run(self.status == Status::Interrupted)?;
        self.spent.map_or(Ok(()), Checkpoint::remove)?;
        self.export.send(self.status).map(|()| self.summary)
    }
}

/// The ensemble whose first run is being made, and whose other runs are finished.
pub(super) struct Company<'a> {
    /// Sums up all runs, given the first.
    pub summarise: &'a dyn Fn(&Summary) -> EnsembleSummary,
    /// The warnings of all variants.
    pub warnings: &'a [Fault],
    pub differences: &'a Differences,
}

/// Stages all files of a run, and writes all but `summary.json`. The report and a fire's maps also cover its `company`.
pub(super) fn stage_run(
    gpu: &Gpu,
    (scene, saved): (Arc<Scene>, Option<State>),
    options: &RunOptions,
    folder: &mut Folder,
    on_progress: impl FnMut(Progress) -> ControlFlow<()>,
    company: Option<Company<'_>>,
) -> Result<Staged<Summary>> {
    let export = options.export(&scene.origins, folder, &RUN_FEATURES)?;
    let (began, RunOptions { trajectories, fps, batch_steps, .. }) = (Instant::now(), options);
    let (trajectories, schedule) =
        (*trajectories, Schedule { fps: trajectories.map(|_| *fps), samples: true, maps: true });
    let checkpoint = options.checkpoint_of(&scene, folder);
    let every_s = options.checkpoint_every_s.or(saved.as_ref().map(|saved| saved.every_s));
    options.claim(&scene, folder)?;
    let writer =
        trajectories.map(|format| format.create(&folder.stage(format.file_name())?, &scene.site, *fps)).transpose()?;
    for name in result_names(&scene) {
        folder.stage(&name)?;
    }
    // The summary is published last, so that whoever waits for it finds the other files in place.
    let (report_path, _) = (folder.stage("report.html")?, folder.stage("summary.json")?);

    let mut simulation = gpu
        .timed("uploading", || Simulation::with_replicas(gpu, std::slice::from_ref(&scene), schedule, *batch_steps))?;
    let frames = writer.map(|writer| WriterThread::new(writer, scene.head_count(), gpu.clone()));
    let mut recorder = Recorder::new(&simulation, frames, on_progress);
    let (stepping, from_s) =
        (Instant::now(), saved.as_ref().map_or(0.0, |saved| scene.clock.seconds(saved.snapshot.tick)));
    let status = match every_s {
        Some(every_s) => recorder.finish_saving(&mut simulation, &checkpoint, saved, every_s)?,
        None => recorder.finish(&mut simulation)?,
    };
    let stepping_s = stepping.elapsed().as_secs_f64();
    let spent = Some(checkpoint).filter(|_| every_s.is_some() && status != Status::Interrupted);

    let (totals, maps) = gpu.timed("read-back", || (simulation.totals(), simulation.lead().maps()));
    let (totals, mut maps, setting) = (totals?, maps?, scene.setting());
    let window_maps = simulation.lead().window_maps()?;
    let mut summary = Summary { status, jams: maps.jams(&setting), ..Summary::from_totals(simulation.lead(), &totals) };
    drop(simulation);
    totals
        .measures
        .behaviour
        .states
        .iter()
        .try_for_each(|states| write_state_counts(&folder.staged(STATE_COUNTS), states))?;
    let alone = || EnsembleSummary::new(vec![EnsembleRun { sweep: Sweep::new(), summary: summary.clone() }], 1, &[]);
    let all = company.as_ref().map_or_else(alone, |company| (company.summarise)(&summary));
    let (seeds, mut smoke) = (all.variants[0].seeds, Vec::new());
    if let Some(fire) = &scene.fire {
        let runs = all.runs[..seeds as usize].iter().filter_map(|run| run.summary.fire.as_ref());
        fire.map(&FireSummary::latest_times(runs, fire.cells.patches.len()), &mut maps.cells);
        (maps.fire_seeds, smoke) = (seeds, smoke_frames(fire, maps.grid, summary.simulated_s)?);
    }
    let results = Results {
        smoke: &smoke,
        setting,
        measures: &totals.measures,
        maps: &maps,
        jams: &summary.jams,
        trails: &recorder.trails,
        replay: &recorder.replay,
        present: &totals.present,
        stuck: &summary.stalled,
        name: &scene.name,
        headline: match (&scene.site.periodic, status) {
            (Some(_), Status::TimeLimit) => format!("A periodic floor, walked for {:.1} s", summary.simulated_s),
            (None, Status::TimeLimit) if scene.population.only_roams => {
                format!("{} people, for {:.1} s", summary.people.entered, summary.simulated_s)
            }
            _ => summary.headline(),
        },
        provenance: provenance(&scene),
    };
    let mut page =
        run_page(&scene, &summary, &results, &gpu.timed("writing tables and maps", || results.write(folder))?);
    if let Some(maps) = &window_maps {
        let label = summary.window.as_ref().map_or("a time that the run did not reach".into(), WindowSummary::label);
        page.add_window(summary.window.as_ref(), &results.write_window(maps, &label, folder)?);
    }
    if let Some(company) = &company {
        page.add_ensemble(&all, company.warnings);
        let first = Occupancy::of(&scene, &maps, window_maps.as_ref());
        page.add_options(&all, &company.differences.write(first, &all, &results, folder)?);
    }
    if is_safety_case(&scene, &all) {
        page.make_case(&scene, &all, &results);
    }
    gpu.timed("writing the report", || page.write(&report_path, Some(&results)))?;
    let export = export.stage(folder, || Features::of_run(&results))?;
    let work = [agent_steps(&summary, &totals, from_s), summary.simulated_s - from_s];
    summary.timing = timing(work, began.elapsed().as_secs_f64(), stepping_s);
    Ok(Staged { summary, status, export, spent })
}

/// The names of the tables and pictures that a run of the scene has, whatever its options.
pub(super) fn result_names(scene: &Scene) -> impl Iterator<Item = String> {
    let state_counts = (!scene.model_table.states.is_empty()).then(|| STATE_COUNTS.into());
    let window = scene.spec.window.map(|_| Results::window_file_names()).into_iter().flatten();
    Vec::from_iter(Results::file_names(&scene.setting(), &scene.layers())).into_iter().chain(state_counts).chain(window)
}

/// The models, the seed and any attribution that a street map requires, as one line for the captions of pictures.
pub(super) fn provenance(scene: &Scene) -> String {
    let names = scene.model_table.names();
    let credit = scene.origins.credit.as_ref().map_or(String::new(), |credit| format!(". Map: {credit}"));
    format!(
        "{} {}, seed {}{credit}",
        if names.len() == 1 { "Model" } else { "Models" },
        excerpt(&names.join(", ")),
        scene.seed
    )
}

/// The number of agent-steps that were taken from the simulated time `from_s` on.
pub(super) fn agent_steps(summary: &Summary, totals: &Totals, from_s: f64) -> f64 {
    let stays = totals
        .measures
        .journeys
        .iter()
        .map(|journey| journey.end_s.unwrap_or(summary.simulated_s) - journey.start_s.max(from_s));
    stays.map(|stay_s| stay_s.max(0.0)).sum::<f64>() / summary.time_step_s
}

pub(super) fn timing([agent_steps, simulated_s]: [f64; 2], wall_s: f64, stepping_s: f64) -> Timing {
    let per_second = |amount: f64| amount / stepping_s.max(1e-9);
    Timing {
        wall_s,
        stepping_s,
        agent_steps_per_s: per_second(agent_steps).round(),
        real_time_factor: per_second(simulated_s),
    }
}
