//! `throng run`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use throng::results::{Bracket, EnsembleSummary, Outcome, Variant};
use throng::{CityEnsemble, Ensemble, Error, Gpu, Result, RunOptions, Scenario, Scene, Status, Summary, Trajectories};

use super::input::{Input, caution, key_and_values, warn};
use super::meter::Meter;
use super::{Device, STALLED, city, figures, interrupt, print};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    input: Input,
    /// The folder for the results [default: the scenario file's name plus -results]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Also write everyone's positions over time
    #[arg(long, value_name = "FORMAT", default_value = "none")]
    trajectories: Format,
    /// Frames of the trajectories per simulated second
    #[arg(long, value_name = "N", default_value_t = 10.0, allow_negative_numbers = true)]
    fps: f64,
    /// Run this many seeds, counting up from the first, and report how their times scatter
    #[arg(long, value_name = "N")]
    seeds: Option<u32>,
    /// Run a variant for each value, as in doors.east.width=0.9,1.2; if repeated, for each combination
    #[arg(long, value_name = "KEY=A,B,C", value_parser = key_and_values)]
    sweep: Vec<(String, Vec<String>)>,
    #[command(flatten)]
    measures: MeasurePaths,
    /// Save the run's state every S simulated seconds, and on Ctrl-C
    #[arg(long, value_name = "S", allow_negative_numbers = true)]
    checkpoint_every: Option<f64>,
    /// Go on from the checkpoint in the results folder, and skip the seeds and variants that are finished
    #[arg(long)]
    resume: bool,
    /// Also write maps and paths as GeoJSON, in longitude and latitude
    #[arg(long)]
    geojson: bool,
    /// Also write maps and paths to PostGIS tables with this prefix; PGHOST, PGDATABASE, PGUSER and PGPASSWORD name the
    /// server
    #[arg(long, value_name = "[SCHEMA.]NAME")]
    postgis: Option<String>,
    #[command(flatten)]
    device: Device,
}

#[derive(clap::Args)]
pub struct MeasurePaths {
    /// Also give this number of summary.json over the seeds, as in gates.hall.wait_s.p95; may be repeated
    #[arg(long = "measure", value_name = "PATH")]
    pub paths: Vec<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Txt,
    Sqlite,
    Parquet,
    None,
}

impl Format {
    pub fn chosen(self) -> Option<Trajectories> {
        match self {
            Self::Txt => Some(Trajectories::Txt),
            Self::Sqlite => Some(Trajectories::Sqlite),
            Self::Parquet => Some(Trajectories::Parquet),
            Self::None => None,
        }
    }
}

impl Arguments {
    fn options(&self) -> RunOptions {
        let mut default_out = self.input.scenario.file_stem().unwrap_or_default().to_owned();
        default_out.push("-results");
        let mut options = RunOptions::new(self.out.clone().unwrap_or(default_out.into()));
        (options.trajectories, options.fps) = (self.trajectories.chosen(), self.fps);
        (options.checkpoint_every_s, options.resume) = (self.checkpoint_every, self.resume);
        (options.geojson, options.postgis) = (self.geojson, self.postgis.clone());
        options
    }
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    interrupt::catch();
    let ((scenario, gpu), options) = (arguments.input.open(&arguments.device)?, arguments.options());
    let is_alone = arguments.seeds.is_none() && arguments.sweep.is_empty() && arguments.measures.paths.is_empty();
    let outcome = match (scenario.is_city(), is_alone) {
        (true, true) => city::run(&arguments.input, &scenario, &gpu, &options),
        (true, false) => {
            if !arguments.measures.paths.is_empty() {
                print::note("warning: --measure is left out, since it is for plans and not for cities");
            }
            let ensemble = CityEnsemble::new(&gpu, &scenario, arguments.seeds.unwrap_or(1), &arguments.sweep)?;
            city::run_many(&arguments.input, &ensemble, &gpu, &options)
        }
        (false, true) => run_alone(arguments, &scenario, &gpu, &options),
        (false, false) => {
            let ensemble = Ensemble::new(&gpu, &scenario, arguments.seeds.unwrap_or(1), &arguments.sweep)?;
            run_many(&arguments.input, &ensemble.with_measures(&arguments.measures.paths), &gpu, &options)
        }
    };
    let is_cut_short = matches!(outcome, Ok(Status::Interrupted))
        || outcome.as_ref().is_err_and(|error| !matches!(error, Error::Input(_)));
    if let Some(checkpoint) = options.checkpoint().filter(|_| is_cut_short) {
        print::note(format!("{} is kept: add --resume to the same command to go on from it", checkpoint.display()));
    }
    outcome.map(exit_code)
}

pub fn exit_code(status: Status) -> ExitCode {
    match status {
        Status::Complete | Status::TimeLimit => ExitCode::SUCCESS,
        Status::Stalled => ExitCode::from(STALLED),
        _ => ExitCode::FAILURE,
    }
}

pub fn note_resume(options: &RunOptions) {
    if options.resume {
        let none = format!("{} has no checkpoint, so the run starts from the beginning", options.out.display());
        print::note(options.checkpoint().map_or(none, |path| format!("Resuming from {}", path.display())));
    }
}

fn run_alone(arguments: &Arguments, scenario: &Scenario, gpu: &Gpu, options: &RunOptions) -> Result<Status> {
    let scene = Scene::for_device(scenario, gpu)?;
    warn(scene.warnings());
    print::note(format!("{}, on {}", arguments.input.describe(&scene), gpu.name()));
    note_resume(options);
    let mut meter = Meter::new(scene.duration_s());
    let summary = throng::run(gpu, scene, options, move |progress| {
        meter.show(progress);
        interrupt::check()
    })?;
    caution([&summary]);
    print_summary(&summary, &options.results(summary.status));
    Ok(summary.status)
}

/// Runs an ensemble and prints its results. Returns `Stalled` if any run stalled.
pub fn run_many(input: &Input, ensemble: &Ensemble, gpu: &Gpu, options: &RunOptions) -> Result<Status> {
    warn(ensemble.warnings());
    let (runs, mut meter) = (ensemble.runs(), Meter::new(ensemble.scene().duration_s()));
    print::note(format!("{}, {runs} runs on {}", input.describe(ensemble.scene()), gpu.name()));
    let mut skipped = 0;
    let outcome = ensemble.run(options, |progress| {
        skipped = progress.skipped;
        meter.show_runs(progress, runs);
        interrupt::check()
    });
    drop(meter);
    if options.resume {
        print::note(format!("Skipped {skipped} of {runs} runs, whose results {} had already", options.out.display()));
    }
    let Some(summary) = outcome? else {
        print::say("Interrupted: add --resume to the same command to skip the runs that are finished");
        return Ok(Status::Interrupted);
    };
    caution(summary.runs.iter().map(|run| &run.summary));
    print_variants(&summary, &options.out);
    let has_stalled = summary.runs.iter().any(|run| run.summary.status == Status::Stalled);
    Ok(if has_stalled { Status::Stalled } else { Status::Complete })
}

fn print_variants(summary: &EnsembleSummary, out: &Path) {
    print::say(summary.headline());
    let row = |variant: &Variant| {
        let bounds = variant.evacuation_bounds_s.map(|bounds| format!("mean {} s; ", Bracket::show(bounds.mean)));
        let times = variant.evacuation_time_s.map_or(bounds.unwrap_or_default(), |time| match time.mean_interval {
            Some([low, high]) => format!(
                "mean {:.1} s ({low:.1} to {high:.1}), 95th percentile {:.1} s; ",
                time.spread.mean, time.spread.p95
            ),
            None => format!("{:.1} s; ", time.spread.mean),
        });
        [if variant.sweep.is_empty() { "evacuation time".into() } else { variant.label() }, times + &variant.verdict()]
    };
    if summary.first.operation.is_none() {
        print::table(&figures::first_rows(summary.variants.iter().map(row)));
    }
    print_measures(summary);
    let fire = |variant: &Variant| {
        let whose = if variant.sweep.is_empty() { "fire".into() } else { format!("{}: fire", variant.label()) };
        Some([whose, variant.fire.as_ref()?.judgement()])
    };
    print::table(&figures::first_rows(Vec::from_iter(summary.variants.iter().filter_map(fire)).into_iter()));
    let judged =
        summary.variants.iter().flat_map(|variant| variant.clearances().map(move |(place, one)| (variant, place, one)));
    let mut judged = Vec::from_iter(judged.filter(|(.., one)| one.verdict.is_some()));
    judged.sort_by_key(|(.., one)| std::cmp::Reverse(one.verdict));
    print::table(&figures::first_rows(judged.into_iter().map(|(variant, place, one)| {
        let place = if variant.sweep.is_empty() { place } else { format!("{}: {place}", variant.label()) };
        [place, one.judgement(variant.seeds).unwrap_or_default()]
    })));
    for key in summary.variants[0].outcomes.keys() {
        let row = |variant: &Variant| {
            let figures = variant.outcomes.get(key).map(|Outcome { estimate, .. }| {
                let interval = estimate.mean_interval.map(|[low, high]| format!(" ({low:.2} to {high:.2})"));
                format!("mean {:.2}{}", estimate.spread.mean, interval.unwrap_or_default())
            });
            [variant.label(), figures.unwrap_or_default()]
        };
        print::say(if ["speed_m_per_s", "outbursts"].contains(key) {
            key.to_string()
        } else {
            format!("{key}, per person")
        });
        print::table(&figures::first_rows(summary.variants.iter().map(row)));
    }
    print::say(format!(
        "Results are in {} after {:.1} s; start with report.html",
        out.display(),
        summary.first.timing.wall_s
    ));
}

/// Prints the mean of each measure, with a column for each of the first few variants, and which variant is better.
fn print_measures(summary: &EnsembleSummary) {
    const MOST_COLUMNS: usize = 5;
    let variants = || summary.variants.iter().take(MOST_COLUMNS);
    let row = |(path, title): (&str, String)| {
        let mean = |variant: &Variant| {
            variant.measures.get(path).map_or("-".into(), |own| format!("{:.2}", own.estimate.spread.mean))
        };
        Vec::from_iter([title].into_iter().chain(variants().map(mean)))
    };
    let rows = Vec::from_iter(summary.measures().into_iter().map(row));
    if !rows.is_empty() {
        print::table(
            &[vec![Vec::from_iter([String::new()].into_iter().chain(variants().map(Variant::name)))], rows].concat(),
        );
    }
    summary.rankings().into_iter().take(MOST_COLUMNS).for_each(print::say);
    summary.unknown_measures.iter().for_each(|sentence| print::note(format!("warning: {sentence}")));
}

fn print_summary(summary: &Summary, out: &Path) {
    print::say(summary.headline());
    let stuck = summary
        .stalled
        .iter()
        .map(|stuck| [format!("person {}", stuck.id), format!("at {} {}", stuck.place(), stuck.cause)]);
    let mut rows = figures::run_rows(summary);
    rows.extend(figures::first_rows(stuck));
    if summary.people.waiting > 0 {
        rows.push(["yet to enter".into(), print::people(summary.people.waiting as usize)]);
    }
    print::table(&rows);
    let (timing, marks) = (summary.timing, if summary.stalled.is_empty() { "" } else { ", which marks who is stuck" });
    print::say(format!("Results are in {} after {:.1} s; start with report.html{marks}", out.display(), timing.wall_s));
}
