//! The results of a whole run of what the window shows.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use crate::city::run::run_city;
use crate::engine::Scene;
use crate::error::{Place, Result};
use crate::gpu::Gpu;
use crate::run::{RunOptions, run};
use crate::scenario::amend::{self, Switch};
use crate::view::subject::Subject;

/// How a report is getting on, for the window's thread.
#[derive(Default)]
pub struct Reporting {
    /// The simulated time that its run has reached, in s.
    pub time_s: AtomicU32,
    pub is_cancelled: AtomicBool,
}

impl Reporting {
    fn note(&self, time_s: f64) -> ControlFlow<()> {
        self.time_s.store(time_s as u32, Ordering::Relaxed);
        if self.is_cancelled.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

/// Returns the path of the report's page. The folder is not that of `throng run`, so that a click on a button cannot
/// replace a study.
pub fn write(gpu: &Gpu, subject: &Subject, switches: &[Switch], reporting: &Reporting) -> Result<PathBuf> {
    let scenario = subject
        .scenario()
        .ok_or_else(|| Place::whole("report").fault("a recording has none here", "use `throng analyze`"))?;
    let file = subject.files().first().map_or(Path::new("scenario"), PathBuf::as_path);
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    let options = RunOptions::new(file.with_file_name(format!("{stem}-window-results")));
    let status = match subject.cityscape() {
        Some(scape) => run_city(gpu, scape.city.clone(), &options, |census| reporting.note(census.time_s))?.status,
        None => {
            let scene = Scene::for_device(&amend::overridden(scenario, switches)?, gpu)?;
            run(gpu, scene, &options, |progress| reporting.note(progress.time_s))?.status
        }
    };
    Ok(options.results(status).join("report.html"))
}
