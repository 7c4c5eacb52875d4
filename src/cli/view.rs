//! `throng view`.

use std::process::ExitCode;

use throng::Result;

use super::shown::Shown;
use super::{Device, print};

#[derive(clap::Args)]
pub struct Arguments {
    /// Simulated seconds per second, or max
    #[arg(long, value_name = "X", default_value = "1", value_parser = speed, allow_negative_numbers = true)]
    speed: f64,
    /// Open the window paused
    #[arg(long)]
    paused: bool,
    #[command(flatten)]
    device: Device,
    #[command(flatten)]
    shown: Shown,
}

fn speed(text: &str) -> Result<f64, &'static str> {
    if text == "max" { Ok(f64::INFINITY) } else { text.parse().or(Err("write a number such as 0.5, or max")) }
}

#[cfg(feature = "view")]
pub fn view(arguments: &Arguments) -> Result<ExitCode> {
    let (mut viewer, watched) = (throng::drawing::Viewer::default(), arguments.shown.watched.clone());
    (viewer.look, viewer.speed, viewer.is_paused) = (arguments.shown.look()?, arguments.speed, arguments.paused);
    super::interrupt::catch();
    viewer.goes_on = super::interrupt::check;
    viewer.show(&arguments.device.open()?, move || watched.subject()).map(conclude)
}

/// Prints how the run stood when its window was closed.
#[cfg(feature = "view")]
pub fn conclude(viewed: throng::drawing::Viewed) -> ExitCode {
    if let Some(mut summary) = viewed.summary {
        if summary.status == throng::Status::Running {
            summary.status = throng::Status::Interrupted;
        }
        print::say(summary.headline());
        print::table(&super::figures::run_rows(&summary));
    }
    if !viewed.tried_options.is_empty() {
        print::say(format!("This run had the further options {}", viewed.tried_options));
    }
    if !viewed.unsaved_events.is_empty() {
        print::say(format!(
            "To repeat this run, keep its options and add to the scenario:\n{}",
            viewed.unsaved_events.trim_end()
        ));
    }
    ExitCode::SUCCESS
}

#[cfg(not(feature = "view"))]
pub fn view(_: &Arguments) -> Result<ExitCode> {
    no_window()
}

#[cfg(not(feature = "view"))]
pub fn no_window() -> Result<ExitCode> {
    print::note("error: this build of Throng has no window");
    print::note("  install it with the feature `view`, or write a file with `throng render`");
    Ok(ExitCode::FAILURE)
}
