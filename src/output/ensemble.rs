//! The answers of many runs, as `summary.json` and `runs.csv` hold them.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::Serialize;
use serde_json::Value;

use super::tables::{as_text, write};
use super::{Folder, Summary};
use crate::analysis::estimate::Estimate;
use crate::analysis::ratio;
use crate::engine::Status;
use crate::error::Result;

pub const RUNS_TABLE: &str = "runs.csv";
const COLUMNS: [&str; 8] =
    ["seed", "status", "evacuation_time_s", "simulated_s", "entered", "left", "mean_travel_time_s", "worst_jam_s"];

/// The value of each key that is swept. It is a number where it reads as one, and else the text as given.
pub type Sweep = BTreeMap<String, Value>;

/// The answers of an [`Ensemble`](crate::Ensemble).
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct EnsembleSummary {
    /// That of the first run, which the other files describe too. Its `timing.wall_s` is the whole ensemble's.
    #[serde(flatten)]
    pub first: Summary,
    /// One for each combination of the swept values.
    pub variants: Vec<Variant>,
    /// Variant by variant, and within each seed by seed.
    pub runs: Vec<EnsembleRun>,
}

/// One run of an ensemble.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct EnsembleRun {
    /// Its variant.
    #[serde(skip_serializing_if = "Sweep::is_empty")]
    pub sweep: Sweep,
    /// What it gives when run alone. Only its `timing` is that of all the runs that shared its dispatches.
    #[serde(flatten)]
    pub summary: Summary,
}

/// The runs of one variant, taken together.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Variant {
    /// What sets it apart.
    pub sweep: Sweep,
    /// The number of its runs.
    pub seeds: u32,
    /// Those that stalled or reached the time limit. The times leave them out, and are then too short.
    pub unfinished: u32,
    /// `None` if no run was complete.
    pub evacuation_time_s: Option<Estimate>,
    /// That time less the first variant's, seed by seed. `None` for the first.
    pub difference_s: Option<Estimate>,
    /// The seeds that it takes to know the mean time to within 2 %, and ten at least.
    pub seeds_needed: Option<u32>,
    /// Whether it has as many, and all its runs were complete.
    pub enough_seeds: bool,
    /// Those of `contact_s`, `dose` and `risk_percent` that its runs have, each as a run's mean over its people.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub outcomes: BTreeMap<&'static str, Outcome>,
}

/// A figure of each run of a variant, other than its time.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// Over all runs, complete or not.
    #[serde(flatten)]
    pub estimate: Estimate,
    /// That figure less the first variant's, seed by seed. `None` for the first.
    pub difference: Option<Estimate>,
}

/// Each with its key, its title, and its value in a run.
type Figure = (&'static str, &'static str, fn(&Summary) -> Option<f64>);

pub const OUTCOMES: [Figure; 3] = [
    ("contact_s", "Time in contact per person, s", |run| Some(run.contacts.as_ref()?.per_person_s?.mean)),
    ("dose", "Dose per person, particles", |run| Some(run.exposure.as_ref()?.dose?.mean)),
    ("risk_percent", "Risk per person, %", |run| ratio(100.0 * run.exposure.as_ref()?.risk?.mean, 1.0)),
];

impl Variant {
    /// Its values, as in "doors.east.width=1.2". Empty without a sweep.
    pub fn label(&self) -> String {
        Vec::from_iter(self.sweep.iter().map(|(key, value)| format!("{key}={}", shown(value)))).join(", ")
    }

    /// Whether there were enough seeds, in a few words.
    pub fn verdict(&self) -> String {
        match self.seeds_needed {
            _ if self.unfinished > 0 => format!("{} of {} runs unfinished", self.unfinished, self.seeds),
            Some(needed) if !self.enough_seeds => format!("too few seeds: take {needed}"),
            _ => "enough seeds".into(),
        }
    }
}

pub fn shown(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

impl EnsembleSummary {
    pub(crate) fn new(runs: Vec<EnsembleRun>, seeds: u32) -> Self {
        let time_s = |run: &EnsembleRun| run.summary.evacuation_time_s;
        let variant = |(index, own): (usize, &[EnsembleRun])| {
            let evacuation_time_s = Estimate::of(own.iter().filter_map(time_s));
            let differences = own.iter().zip(&runs).filter_map(|(own, first)| Some(time_s(own)? - time_s(first)?));
            let unfinished = own.iter().filter(|run| run.summary.status != Status::Complete).count() as u32;
            let seeds_needed = evacuation_time_s.as_ref().map(Estimate::seeds_needed);
            let outcome = |(key, _, of): Figure| {
                let differences =
                    own.iter().zip(&runs).filter_map(|(own, first)| Some(of(&own.summary)? - of(&first.summary)?));
                let estimate = Estimate::of(own.iter().filter_map(|run| of(&run.summary)))?;
                Some((key, Outcome { estimate, difference: Estimate::of(differences).filter(|_| index > 0) }))
            };
            Variant {
                outcomes: OUTCOMES.into_iter().filter_map(outcome).collect(),
                sweep: own[0].sweep.clone(),
                difference_s: Estimate::of(differences).filter(|_| index > 0),
                enough_seeds: unfinished == 0 && seeds_needed.is_some_and(|needed| needed <= seeds),
                seeds,
                unfinished,
                evacuation_time_s,
                seeds_needed,
            }
        };
        let variants = runs.chunks(seeds as usize).enumerate().map(variant).collect();
        Self { first: runs[0].summary.clone(), variants, runs }
    }

    /// One sentence on how the runs ended.
    pub fn headline(&self) -> String {
        let ends =
            [(Status::Complete, "complete"), (Status::TimeLimit, "at the time limit"), (Status::Stalled, "stalled")];
        let counts =
            ends.map(|(status, words)| (self.runs.iter().filter(|run| run.summary.status == status).count(), words));
        let counts = counts.iter().filter(|(count, _)| *count > 0).map(|(count, words)| format!("{count} {words}"));
        let runs = if self.runs.len() == 1 { "1 run".into() } else { format!("{} runs", self.runs.len()) };
        format!("{runs}: {}", Vec::from_iter(counts).join(", "))
    }

    pub(crate) fn write_table(&self, path: &Path) -> Result<()> {
        let keys: Vec<_> = self.runs[0].sweep.keys().map(|key| as_text(key)).collect();
        let is_known = |(key, ..): &&Figure| self.variants.iter().any(|variant| variant.outcomes.contains_key(key));
        let outcomes: Vec<_> = OUTCOMES.iter().filter(is_known).collect();
        let rows = self.runs.iter().map(|EnsembleRun { sweep, summary: run }| {
            let values = sweep.values().map(|value| value.as_str().map_or_else(|| value.to_string(), as_text));
            let (travel_s, jam_s) =
                (run.travel.time_s.map(|time| time.mean), run.jams.first().map(|jam| jam.duration_s));
            let end = (run.seed, run.status, run.evacuation_time_s, run.simulated_s);
            (
                end,
                run.people.entered,
                run.people.left,
                travel_s,
                jam_s,
                Vec::from_iter(outcomes.iter().map(|(.., of)| of(run))),
                Vec::from_iter(values),
            )
        });
        let columns = COLUMNS.into_iter().chain(outcomes.iter().map(|(key, ..)| *key));
        write(path, &Vec::from_iter(columns.chain(keys.iter().map(String::as_str))), rows)
    }
}

/// The table of an earlier ensemble must not stay beside other results.
pub fn retire_runs_table(folder: &mut Folder, path: &Path) {
    if is_runs_table(&path.join(RUNS_TABLE)) {
        folder.retire(RUNS_TABLE);
    }
}

/// Whether Throng wrote this file.
pub fn is_runs_table(path: &Path) -> bool {
    let header = COLUMNS.join(",");
    let mut start = vec![0; header.len()];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == header.as_bytes()
}
