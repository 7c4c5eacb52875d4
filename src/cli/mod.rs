//! The command line: arguments in, library calls, text out.

mod analyze;
mod animate;
mod bench;
mod calibrate;
mod check;
mod city;
mod compare;
mod demand;
mod devices;
mod edit;
mod figures;
mod fit;
mod import;
mod input;
mod interrupt;
mod learn;

mod meter;
mod models;
mod new;
mod print;
mod render;
mod run;
mod shown;
mod validate;
mod view;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use throng::{Error, Gpu, Result};

/// The exit status for bad input.
const BAD_INPUT: u8 = 2;
/// The exit status for a run that stalled.
const STALLED: u8 = 3;

/// Crowd simulation on any GPU, from one room to a city.
#[derive(Parser)]
#[command(name = "throng", version, after_help = "To start: throng new hall, then throng run hall.toml")]
enum Command {
    /// Simulate a scenario and write its results
    #[command(after_help = "Exit status: 0 finished or reached its duration, 2 bad input, 3 stalled, 1 anything else")]
    Run(run::Arguments),
    /// Watch a scenario run, or replay trajectories, in a window
    #[command(after_help = "Press ? in the window for its keys")]
    View(view::Arguments),
    /// Draw a scenario in a window, and run it there
    #[command(after_help = "Press ? in the window for the first steps and its keys")]
    Edit(edit::Arguments),
    /// Draw a scenario or trajectories into a picture or a film, without a window
    Render(render::Arguments),
    /// Write people's footsteps as CSV, or their walking figures as glTF
    Animate(animate::Arguments),
    /// List every fault of a scenario, and simulate nothing
    Check(input::Input),
    /// List the built-in examples, or write one into the current folder
    New(new::Arguments),
    /// Write a scenario to start from, for a CAD drawing, a shapefile, a street map or another plan
    Import(import::Arguments),
    /// List the adapters, and the one that `run` would pick
    Devices,
    /// List the movement models, or the parameters of one
    Models(models::Arguments),
    /// Set several scenarios side by side over many seeds, or one under several models
    Compare(compare::Arguments),
    /// Build a library of samples for the model `learned` from trajectories, and score it
    Learn(learn::Arguments),
    /// Measure recorded trajectories like a run, or compare two files of them
    Analyze(analyze::Arguments),
    /// Estimate the step-choice model's parameters from recorded trajectories
    Fit(fit::Arguments),
    /// Fit a model's parameters, or other numbers of a scenario, to observed figures or to a recording
    Calibrate(calibrate::Arguments),
    /// Find regions, flows and trips in geotagged photos or check-ins
    Demand(demand::Arguments),
    /// Measure the speed of the simulation on an open square, or profile a run
    Bench(bench::Arguments),
    /// Simulate laboratory experiments and compare them with the published figures
    #[command(after_help = "Exit status: 0 all within tolerance, 2 bad input, 1 a miss or any other failure")]
    Validate(validate::Arguments),
    /// Print a JSON Schema of scenarios, with which editors complete their keys
    Schema {
        /// Print the reference of all keys as Markdown, instead of the schema
        #[arg(long)]
        markdown: bool,
    },
    /// Print a script that completes these commands in a shell
    #[command(after_help = "For bash: throng completions bash > ~/.local/share/bash-completion/completions/throng")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(clap::Args)]
struct Device {
    /// Part of an adapter's name, as `throng devices` lists it [default: the best one]
    #[arg(long, value_name = "NAME")]
    device: Option<String>,
}

impl Device {
    fn open(&self) -> Result<Gpu> {
        self.device.as_deref().map_or_else(Gpu::new, Gpu::named)
    }
}

/// Runs the command line, and returns its exit status. The first argument is the program's name.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let outcome = match Command::parse_from(arguments) {
        Command::Schema { markdown } => {
            if markdown {
                print::say(throng::commands::reference().trim_end())
            } else {
                print::json(&throng::schema())
            }
            Ok(ExitCode::SUCCESS)
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "throng", &mut script);
            print::say(String::from_utf8_lossy(&script).trim_end());
            Ok(ExitCode::SUCCESS)
        }
        Command::Run(arguments) => run::run(&arguments),
        Command::View(arguments) => view::view(&arguments),
        Command::Edit(arguments) => edit::edit(&arguments),
        Command::Render(arguments) => render::render(&arguments),
        Command::Animate(arguments) => animate::animate(&arguments),
        Command::Check(input) => check::check(&input),
        Command::New(arguments) => new::new(&arguments),
        Command::Analyze(arguments) => analyze::analyze(&arguments),
        Command::Fit(arguments) => fit::fit(&arguments),
        Command::Calibrate(arguments) => calibrate::calibrate(&arguments),
        Command::Import(arguments) => import::import(arguments),
        Command::Models(arguments) => models::models(&arguments),
        Command::Compare(arguments) => compare::compare(&arguments),
        Command::Learn(arguments) => learn::learn(&arguments),
        Command::Demand(arguments) => demand::demand(arguments),
        Command::Devices => devices::devices(),
        Command::Validate(arguments) => validate::validate(&arguments),
        Command::Bench(arguments) => bench::bench(&arguments),
    };
    outcome.unwrap_or_else(|error| match error {
        Error::Input(faults) => {
            faults.iter().for_each(|fault| print::note(format!("error: {fault}")));
            ExitCode::from(BAD_INPUT)
        }
        other => {
            print::note(format!("error: {other}"));
            ExitCode::FAILURE
        }
    })
}
