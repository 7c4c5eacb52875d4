//! One scene, simulated to its end, with its results written.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use crate::analysis::FPS;
use crate::engine::{Observer, Progress, Row, Scene, Schedule, Simulation, Status, Totals};
use crate::error::{Place, Result};
use crate::gpu::Gpu;
use crate::output::report::run_page;
use crate::output::{Account, Folder, FrameWriter, Replay, Summary, Timing, Trails, Trajectories, write_json};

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
    /// Steps per submit, instead of as many as take about 50 ms.
    batch_steps: Option<u32>,
}

impl RunOptions {
    /// The default outputs, in the folder `out`.
    pub fn new(out: impl Into<PathBuf>) -> Self {
        Self { out: out.into(), trajectories: None, fps: 10.0, batch_steps: None }
    }

    /// Fixes the number of steps per submit. For this crate's own tests.
    #[cfg(feature = "probe")]
    pub fn set_batch_steps(&mut self, steps: Option<u32>) {
        self.batch_steps = steps;
    }
}

struct Recorder<F> {
    frames: Option<Box<dyn FrameWriter>>,
    trails: Trails,
    replay: Replay,
    /// Every n-th person is followed.
    stride: u32,
    on_progress: F,
}

impl<F: FnMut(Progress) -> ControlFlow<()>> Observer for Recorder<F> {
    fn frame(&mut self, number: u64, rows: &[Row]) -> Result<()> {
        self.frames.as_mut().map_or(Ok(()), |frames| frames.write(number, rows))
    }

    fn sample(&mut self, number: u64, rows: &[Row]) {
        for &Row { id, position, .. } in rows {
            self.trails.add(((id - 1) / self.stride) as usize, id.into(), position);
            self.replay.add((id.into(), 0), number, position);
        }
    }

    fn progress(&mut self, progress: Progress) -> ControlFlow<()> {
        (self.on_progress)(progress)
    }
}

/// Simulates a scene to its end and writes its results, as `throng run` does.
///
/// `on_progress` is called many times a second. If it breaks, the run ends as
/// [`Interrupted`](crate::Status::Interrupted), with valid files. After an error, earlier results
/// in the folder are as they were.
pub fn run(
    gpu: &Gpu,
    scene: impl Into<Arc<Scene>>,
    options: &RunOptions,
    on_progress: impl FnMut(Progress) -> ControlFlow<()>,
) -> Result<Summary> {
    let (began, scene) = (Instant::now(), scene.into());
    let RunOptions { trajectories, fps, batch_steps, .. } = *options;
    if !FPS.contains(fps) {
        return Err(Place::whole("fps").fault(format!("{fps} is out of range"), format!("give {FPS}")).into());
    }
    let mut folder = Folder::open(&options.out)?;
    let frames =
        trajectories.map(|format| format.create(&folder.stage(format.file_name())?, &scene, fps)).transpose()?;
    for format in Trajectories::ALL.into_iter().filter(|&format| Some(format) != trajectories) {
        if format.wrote(&options.out.join(format.file_name())) {
            folder.retire(format.file_name());
        }
    }
    Account::stage(&mut folder, scene.site.has_several_floors())?;
    // The summary comes last, so that whoever waits for it finds the rest in place.
    let (report_path, summary_path) = (folder.stage("report.html")?, folder.stage("summary.json")?);

    let schedule = Schedule { fps: trajectories.map(|_| fps), measures: true };
    let mut simulation = Simulation::reporting(gpu, scene.clone(), schedule, batch_steps)?;
    let (stride, interval_s) = simulation.sampling();
    let (trails, replay) = (Trails::new(scene.head_count().div_ceil(stride as usize)), Replay::new(0.0, interval_s));
    let mut recorder = Recorder { frames, trails, replay, stride, on_progress };
    let stepping = Instant::now();
    let status = simulation.finish_observed(&mut recorder)?;
    let stepping_s = stepping.elapsed().as_secs_f64();

    recorder.frames.map(FrameWriter::finish).transpose()?;
    let (totals, maps, setting) = (simulation.totals()?, simulation.maps()?, scene.setting());
    let mut summary = Summary { status, jams: maps.jams(&setting), ..Summary::from_totals(&simulation, &totals) };
    drop(simulation);
    let account = Account {
        setting,
        measures: &totals.measures,
        maps: &maps,
        jams: &summary.jams,
        trails: &recorder.trails,
        replay: &recorder.replay,
        present: &totals.present,
        stuck: &summary.stalled,
        name: &scene.name,
        headline: match (&scene.site.ring, status) {
            (Some(_), Status::TimeLimit) => format!("A periodic floor, walked for {:.1} s", summary.simulated_s),
            _ => summary.headline(),
        },
        provenance: format!("Model {}, seed {}", summary.model, summary.seed),
    };
    run_page(&scene, &summary, &account, &account.write(&folder)?).write(&report_path, Some(&account))?;
    summary.timing = timing(&summary, &totals, began.elapsed().as_secs_f64(), stepping_s);
    write_json(&summary_path, &summary)?;
    folder.publish()?;
    Ok(summary)
}

fn timing(summary: &Summary, totals: &Totals, wall_s: f64, stepping_s: f64) -> Timing {
    let stays =
        totals.measures.journeys.iter().map(|journey| journey.end_s.unwrap_or(summary.simulated_s) - journey.start_s);
    let per_second = |amount: f64| amount / stepping_s.max(1e-9);
    Timing {
        wall_s,
        stepping_s,
        agent_steps_per_s: per_second(stays.sum::<f64>() / summary.time_step_s).round(),
        real_time_factor: per_second(summary.simulated_s),
    }
}
