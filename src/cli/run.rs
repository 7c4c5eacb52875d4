//! `throng run`.

use std::io::IsTerminal;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use throng::{Progress, Result, RunOptions, Status, Summary, Trajectories};

use super::input::Input;
use super::{Device, STALLED, figures, interrupt, print};

/// Without a terminal to draw the bar on, a line is logged this often.
const LOG_INTERVAL: Duration = Duration::from_secs(10);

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
    #[command(flatten)]
    device: Device,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Txt,
    Sqlite,
    None,
}

impl Arguments {
    fn options(&self) -> RunOptions {
        let mut default_out = self.input.scenario.file_stem().unwrap_or_default().to_owned();
        default_out.push("-results");
        let mut options = RunOptions::new(self.out.clone().unwrap_or(default_out.into()));
        options.fps = self.fps;
        options.trajectories = match self.trajectories {
            Format::Txt => Some(Trajectories::Txt),
            Format::Sqlite => Some(Trajectories::Sqlite),
            Format::None => None,
        };
        options
    }
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    interrupt::catch();
    let (scene, options) = (arguments.input.scene()?, arguments.options());
    let gpu = arguments.device.open()?;
    print::note(format!("{}, on {}", arguments.input.describe(&scene), gpu.name()));

    let mut meter = Meter::new(scene.duration_s());
    let outcome = throng::run(&gpu, scene, &options, |progress| {
        meter.show(progress);
        interrupt::check()
    });
    meter.bar.finish_and_clear();
    let summary = outcome?;
    print_summary(&summary, &options.out);
    Ok(match summary.status {
        Status::Complete | Status::TimeLimit => ExitCode::SUCCESS,
        Status::Stalled => ExitCode::from(STALLED),
        _ => ExitCode::FAILURE,
    })
}

/// Shows how near the run is to either end: everyone out, or the time limit.
struct Meter {
    bar: ProgressBar,
    duration_s: f64,
    logged_at: Instant,
}

impl Meter {
    const STEPS: f64 = 1000.0;

    fn new(duration_s: f64) -> Self {
        let style = ProgressStyle::with_template("{bar:32} {msg} [{elapsed}]").expect("the template is valid");
        Self { bar: ProgressBar::new(Self::STEPS as u64).with_style(style), duration_s, logged_at: Instant::now() }
    }

    fn show(&mut self, Progress { time_s, entered, left, to_leave, .. }: Progress) {
        let message = format!("{time_s:.1} s simulated, {left} left, {} inside", entered - left);
        if !std::io::stderr().is_terminal() && self.logged_at.elapsed() >= LOG_INTERVAL {
            print::note(&message);
            self.logged_at = Instant::now();
        }
        let share = (f64::from(left) / f64::from(left + to_leave)).max(time_s / self.duration_s);
        self.bar.set_position((share * Self::STEPS) as u64);
        self.bar.set_message(message);
    }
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
