//! `throng compare`.

use std::path::PathBuf;
use std::process::ExitCode;

use throng::commands::ModelComparison;
use throng::{Ensemble, Result, RunOptions};

use super::analyze::stem;
use super::input::{Input, Units, caution, warn};
use super::meter::Meter;
use super::run::{MeasurePaths, exit_code, run_many};
use super::{Device, interrupt, print};

#[derive(clap::Args)]
#[command(mut_arg("model", |model| model.conflicts_with("models")))]
pub struct Arguments {
    #[command(flatten)]
    input: Input,
    /// The scenarios to set against the first, which all get the same --set and the same seeds
    #[arg(value_name = "OTHERS", required_unless_present = "models", conflicts_with_all = ["models", "recording"])]
    others: Vec<PathBuf>,
    /// The number of seeds for each scenario
    #[arg(long, value_name = "N", default_value_t = 10, conflicts_with = "models")]
    seeds: u32,
    #[command(flatten)]
    measures: MeasurePaths,
    /// Skip the runs that are finished
    #[arg(long, conflicts_with = "models")]
    resume: bool,
    /// Compare models in place of scenarios: names that `throng models` lists, or WGSL files beside the scenario
    #[arg(long, value_name = "A,B,C", value_delimiter = ',', conflicts_with = "paths")]
    models: Vec<String>,
    /// Trajectories of the same scene, in any format that `analyze` reads
    #[arg(long, value_name = "FILE")]
    recording: Option<PathBuf>,
    #[command(flatten)]
    units: Units,
    /// The folder for the results [default: the scenario's name plus -comparison]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    device: Device,
}

pub fn compare(arguments: &Arguments) -> Result<ExitCode> {
    interrupt::catch();
    let out = arguments.out.clone().unwrap_or(format!("{}-comparison", stem(&arguments.input.scenario)).into());
    if arguments.others.is_empty() { compare_models(arguments, out) } else { compare_options(arguments, out) }
}

fn compare_options(
    Arguments { input, others, seeds, measures, resume, device, .. }: &Arguments,
    out: PathBuf,
) -> Result<ExitCode> {
    let paths = Vec::from_iter([&input.scenario].into_iter().chain(others));
    let is_alone = |path: &PathBuf| paths.iter().filter(|other| stem(other) == stem(path)).count() == 1;
    let named = |path: &&PathBuf| {
        Ok((if is_alone(path) { stem(path) } else { path.display().to_string() }, input.read_like(path)?))
    };
    let (all, gpu, mut options) =
        (paths.iter().map(named).collect::<Result<Vec<_>>>()?, device.open()?, RunOptions::new(out));
    options.resume = *resume;
    let ensemble = Ensemble::of_options(&gpu, &all, *seeds)?.with_measures(&measures.paths);
    run_many(input, &ensemble, &gpu, &options).map(exit_code)
}

fn compare_models(arguments: &Arguments, out: PathBuf) -> Result<ExitCode> {
    let Arguments { input, models, recording, units, .. } = arguments;
    let comparison = ModelComparison::new(&input.read()?, models, recording.as_ref().map(|path| units.source(path)))?;
    warn(comparison.scene().warnings());
    let (mut meter, mut running) = (Meter::new(comparison.scene().duration_s()), String::new());
    let outcome = comparison.run(&arguments.device.open()?, &out, |model, progress| {
        if running != model {
            (meter, running) = (Meter::new(comparison.scene().duration_s()), model.into());
            print::note(format!("Running {model}"));
        }
        meter.show(progress);
        interrupt::check()
    })?;
    drop(meter);
    let Some((compared, warnings)) = outcome else {
        print::say("Interrupted, and nothing was written");
        return Ok(ExitCode::FAILURE);
    };
    warn(&warnings);
    caution(compared.contenders.iter().flat_map(|contender| &contender.run));
    let names = (String::new(), compared.contenders.iter().map(|contender| contender.name.clone()).collect());
    let rows = [names].into_iter().chain(compared.figures()).map(|(name, cells)| [vec![name], cells].concat());
    print::table(&Vec::from_iter(rows));
    print::say(format!("Results are in {}; start with report.html", out.display()));
    Ok(ExitCode::SUCCESS)
}
