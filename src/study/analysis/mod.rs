//! Recorded trajectories, measured and reported like a run.

mod place;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

pub(crate) use self::place::Placed;
use crate::engine::{MOST_FOLLOWED, Scene};
use crate::error::{Diagnostics, Fault, Place, Result};
use crate::measures::Layer;
use crate::measures::shape::{Scales, shape_at};
use crate::report::html::{Analyzed, contrast_page, recording_page};
use crate::report::{Command, Contrast, Folder, RecordingSummary, Replay, Results, Trails, write_json, write_shapes};
use crate::scenario::Bounds;
use crate::site::lattice::to_units;
use crate::text::file_name;
use crate::trajectories::{Recording, Source};

const FREE_SPEED: Bounds = Bounds::new(0.01, 15.0, "m/s");
const SMOOTHING: Bounds = Bounds::new(0.0, 10.0, "s");
const SCALE: Bounds = Bounds::new(0.05, 1000.0, "m");
const INTERVAL: Bounds = Bounds::new(0.04, 600.0, "s");
/// The time from one frame of the replay to the next, in s.
const REPLAY_INTERVAL_S: f64 = 0.2;

/// What to measure in recorded trajectories, and where the results go. It needs no GPU.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Analysis {
    /// The folder for the results. It is made if it is missing.
    pub out: PathBuf,
    /// The scene that gives the plan and the exits, lines and zones to measure.
    pub scene: Option<Arc<Scene>>,
    /// A plan file in metres, if there is no scene. Without either, a recording's own plan is used.
    pub plan: Option<PathBuf>,
    /// The counting lines, each with its name and its ends `[x0, y0, x1, y1]`, in m.
    pub lines: Vec<(String, [f64; 4])>,
    /// The zones, each with its name and two opposite corners, in m.
    pub zones: Vec<(String, [f64; 4])>,
    /// Delays are counted against this speed, in m/s.
    pub free_speed_m_per_s: f64,
    /// The window, in s, of a moving mean that takes the sway of heads out of the tracks before the shapes of their
    /// paths are measured.
    pub smoothing_s: f64,
    /// The scales at which the shapes of paths are measured.
    pub scales: Scales,
}

impl Analysis {
    /// An analysis with Weidmann's free speed of 1.34 m/s, and no smoothing.
    pub fn new(out: impl Into<PathBuf>) -> Self {
        Self {
            out: out.into(),
            scene: None,
            plan: None,
            lines: Vec::new(),
            zones: Vec::new(),
            free_speed_m_per_s: 1.34,
            smoothing_s: 0.0,
            scales: Scales::default(),
        }
    }

    /// Measures one recording and writes its results, as `throng analyze FILE` does. Also returns the warnings.
    pub fn run(&self, source: &Source) -> Result<(RecordingSummary, Vec<Fault>)> {
        let (placed, warnings) = self.load(source, [false; 2])?;
        let mut folder = Folder::open(&self.out, Command::Analyze, &self.inputs(&[source]))?;
        let analyzed = self.write(&placed, &file_name(&source.path), &warnings, &mut folder)?;
        folder.publish()?;
        Ok((analyzed.summary, warnings))
    }

    /// Measures two recordings, writes their results into the subfolders `1` and `2`, and sets them side by side.
    ///
    /// If the caller gives both recordings the same unit or frame rate, one of the two files may state another value in
    /// its own contents, and is then read with that value.
    pub fn compare(&self, sources: [&Source; 2]) -> Result<(Contrast, Vec<Fault>)> {
        let shared = [sources[0].unit == sources[1].unit, sources[0].fps == sources[1].fps];
        let (first, second) = (self.load(sources[0], shared)?, self.load(sources[1], shared)?);
        // It is a fault if both files state a unit, or both a frame rate, other than the caller's. The first file is
        // loaded again without permission to differ, which reports that fault.
        let [ours, theirs] = [&first.0, &second.0].map(|placed| placed.recording.overruled);
        if (0..2).any(|flag| ours[flag] && theirs[flag]) {
            self.load(sources[0], [0, 1].map(|flag| !theirs[flag]))?;
        }
        let mut names = sources.map(|source| file_name(&source.path));
        if names[0] == names[1] {
            names = sources
                .map(|source| format!("{}/{}", file_name(source.path.parent().unwrap_or(&source.path)), names[0]));
        }
        if names[0] == names[1] {
            names = sources.map(|source| file_name(&source.path));
            names = [1, 2].map(|number| format!("{} ({number})", names[0]));
        }
        let open = |path: &Path| Folder::open(path, Command::Analyze, &self.inputs(&sources));
        let mut folder = open(&self.out)?;
        let mut parts = [open(&self.out.join("1"))?, open(&self.out.join("2"))?];
        let both = [
            self.write(&first.0, &names[0], &first.1, &mut parts[0])?,
            self.write(&second.0, &names[1], &second.1, &mut parts[1])?,
        ];
        let contrast = Contrast::new(
            both.each_ref().map(|part| part.summary.clone()),
            both.each_ref().map(|part| &part.shapes[..]),
        );
        contrast_page(both.each_ref(), &contrast).write(&folder.stage("report.html")?, None)?;
        write_json(&folder.stage("summary.json")?, &contrast)?;
        parts.into_iter().chain([folder]).try_for_each(Folder::publish)?;
        Ok((contrast, [first.1, second.1].concat()))
    }

    /// The files that the analysis reads: the recordings, the plan and the scene's inputs.
    pub(crate) fn inputs(&self, sources: &[&Source]) -> Vec<PathBuf> {
        let recordings = sources.iter().map(|source| source.path.clone());
        recordings
            .chain(self.plan.clone())
            .chain(self.scene.iter().flat_map(|scene| scene.provenance.inputs()))
            .collect()
    }

    pub(super) fn load(&self, source: &Source, shared: [bool; 2]) -> Result<(Placed, Vec<Fault>)> {
        let diagnostics = Diagnostics::default();
        let Scales { turn_step_m, dividers_m: [narrowest, widest], interval_s } = self.scales;
        for (flag, value, bounds) in [
            ("--free-speed", self.free_speed_m_per_s, FREE_SPEED),
            ("--smooth", self.smoothing_s, SMOOTHING),
            ("--turn-step", turn_step_m, SCALE),
            ("--dividers", narrowest, SCALE),
            ("--dividers", widest, Bounds { min: 2.0 * narrowest, max: 10.0 * SCALE.max, ..SCALE }),
            ("--interval", interval_s, INTERVAL),
        ] {
            if !bounds.contains(value) {
                diagnostics
                    .refuse(Place::whole(flag).fault(format!("{value} is out of range"), format!("give {bounds}")));
            }
        }
        let placed = source.read(shared, &diagnostics).and_then(|recording| Placed::new(recording, self, &diagnostics));
        diagnostics.conclude(placed)
    }

    fn write(&self, placed: &Placed, name: &str, warnings: &[Fault], folder: &mut Folder) -> Result<Analyzed> {
        let (recording, setting) = (&placed.recording, placed.setting());
        Results::file_names(&setting, &Layer::USUAL).try_for_each(|name| folder.stage(&name).map(drop))?;
        let shapes_path = folder.stage("shapes.csv")?;
        folder.claim_staged()?;
        let (measures, maps) = (recording.measures(&setting, self.free_speed_m_per_s), placed.maps());
        let shapes: Vec<_> = recording
            .tracks
            .par_iter()
            .map(|track| shape_at(&track.smoothed(self.smoothing_s, recording.interval_s), self.scales))
            .collect();
        write_shapes(&shapes_path, recording, &shapes)?;
        let summary = RecordingSummary::new(recording, &setting, &measures, maps.jams(&setting), &shapes);
        let (trails, replay) = follow(recording);
        let results = Results {
            smoke: &[],
            setting,
            measures: &measures,
            maps: &maps,
            jams: &summary.jams,
            trails: &trails,
            replay: &replay,
            present: &[],
            stuck: &[],
            name,
            headline: summary.headline(),
            provenance: "Recorded".into(),
        };
        let mut cautions: Vec<_> = warnings.iter().map(Fault::as_caution).collect();
        if placed.plan.is_none() {
            cautions
                .push("No plan was given, so walls are known only where crowds kept off. Add one with --plan.".into());
        }
        let settings = vec![
            ("Plan", placed.plan.clone().unwrap_or("none: a rectangle around everyone".into())),
            ("Free speed for delays", format!("{} m/s", self.free_speed_m_per_s)),
            ("Smoothing for shapes", format!("{} s", self.smoothing_s)),
        ];
        let analyzed = Analyzed {
            name: name.into(),
            summary: summary.clone(),
            shapes,
            pictures: results.write(folder)?,
            settings,
            scales: self.scales,
            cautions,
        };
        recording_page(&analyzed, &results).write(&folder.stage("report.html")?, Some(&results))?;
        write_json(&folder.stage("summary.json")?, &summary)?;
        Ok(analyzed)
    }
}

pub(super) fn follow(recording: &Recording) -> (Trails, Replay) {
    let followed = recording.tracks.iter().step_by(recording.tracks.len().div_ceil(MOST_FOLLOWED as usize));
    let (mut trails, mut replay) = (Trails::new(followed.len()), Replay::new(recording.span_s[0], REPLAY_INTERVAL_S));
    for (rank, track) in followed.enumerate() {
        for (sample, _, position) in track.resampled(recording.span_s[0], REPLAY_INTERVAL_S) {
            trails.add(rank, track.id, to_units(position));
            replay.add((track.id, rank), sample, to_units(position));
        }
    }
    (trails, replay)
}
