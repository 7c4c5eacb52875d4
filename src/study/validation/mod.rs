//! Simulates experiments, and compares the results with the published values.

mod bottlenecks;
mod codes;
mod corridors;
mod hydraulic;
mod papers;
mod stalls;
mod streams;
mod trial;

use serde::Serialize;

use self::trial::Trial;
use crate::error::{Place, Result, suggest};
use crate::gpu::Gpu;
use crate::models::MODELS;
use crate::study::calibration::Case;

type Suite = fn(&mut Trial<'_>) -> Result<()>;

/// The suites by name. The first is the default.
const SUITES: [(&str, Suite); 10] = [
    ("laboratory", |trial| trial.fitted(laboratory)),
    ("bottlenecks", |trial| trial.fitted(bottlenecks::all)),
    ("design", design),
    ("nine-storeys", hydraulic::nine_storeys),
    ("held-out", streams::all),
    ("stalls", |trial| trial.fitted(stalls::all)),
    ("rimea", codes::rimea),
    ("imo", codes::imo),
    ("iso", codes::iso),
    (PAPERS, papers::all),
];
/// The suite whose experiments each name their own model.
const PAPERS: &str = "papers";
const MOST_SEEDS: u32 = 1000;
/// The accepted range of a value that is only reported, and not judged.
const ANY: [f64; 2] = [0.0, f64::INFINITY];

/// What to validate.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Validation {
    /// The suite's name, or several with commas between them.
    pub suite: String,
    /// The movement model's name.
    pub model: String,
    /// The number of seeds. Each experiment is run with the seeds from 1 to this.
    pub seeds: u32,
    /// Keys under `model` and their values, as for [`Scenario::set`](crate::Scenario::set).
    pub overrides: Vec<(String, String)>,
}

/// One simulated quantity, such as a flow, beside the reference value that it should match.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The name of the suite that the comparison belongs to.
    pub suite: String,
    /// The name of the experiment.
    pub name: String,
    /// What is measured, with its unit.
    pub quantity: String,
    /// Who measured or published the reference value.
    pub source: String,
    /// The value that the simulated quantity should match, or the limit that it should keep to.
    pub reference: f64,
    /// The least and the greatest mean that pass. The greatest may be infinite, which JSON gives as null.
    pub accepted: [f64; 2],
    /// The simulated value from each seed. `None` where the run did not complete.
    pub runs: Vec<Option<f64>>,
    /// The mean of the runs. `None` unless all of them completed.
    pub mean: Option<f64>,
    /// False for a quantity that has no criterion and is only reported. It is always true if a run did not complete.
    pub judged: bool,
    /// Whether the comparison was judged, and `mean` is within the accepted range.
    pub passed: bool,
    /// Whether the model was fitted to the reference value, so that this comparison is no independent test
    /// of the model.
    pub fitted: bool,
}

/// What a [`Validation`] found.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Verdict {
    /// The version of Throng.
    pub version: String,
    /// The suites' names, as they were given.
    pub suite: String,
    /// The movement model's name.
    pub model: String,
    /// The adapter's name.
    pub device: String,
    /// Whether no comparison failed.
    pub passed: bool,
    /// All comparisons, in the order in which the suites made them.
    pub comparisons: Vec<Comparison>,
}

impl Default for Validation {
    fn default() -> Self {
        Self { suite: SUITES[0].0.into(), model: MODELS[0].name.into(), seeds: 5, overrides: Vec::new() }
    }
}

impl Validation {
    /// Runs the suite. `on_comparison` sees each comparison as soon as it is made.
    pub fn run(&self, gpu: &Gpu, mut on_comparison: impl FnMut(&Comparison)) -> Result<Verdict> {
        let Self { suite, model, seeds, overrides } = self.clone();
        let place = Place::whole("validate");
        let names = SUITES.map(|(name, _)| name);
        let find = |given: &str| {
            let found = SUITES.into_iter().find(|(name, _)| *name == given);
            found.ok_or_else(|| place.fault(format!("no suite is named \"{given}\""), suggest(given, &names)))
        };
        let suites = suite.split(',').map(|name| find(name.trim())).collect::<Result<Vec<_>, _>>()?;
        if let Some((key, _)) = overrides.iter().find(|(key, _)| !key.starts_with("model.")) {
            return Err(place
                .fault(format!("`{key}` is no key of the model"), "set only such keys, as in model.time_step=0.05")
                .into());
        }
        if suites.iter().any(|(name, _)| *name == PAPERS) && (model != MODELS[0].name || !overrides.is_empty()) {
            let problem = "the suite \"papers\" runs each model with its published values";
            return Err(place.fault(problem, "leave out --model and --set").into());
        }
        if !(1..=MOST_SEEDS).contains(&seeds) {
            return Err(place
                .fault(format!("seeds = {seeds} is out of range"), format!("give 1 to {MOST_SEEDS}"))
                .into());
        }
        let mut trial = Trial::new(gpu, self, &mut on_comparison);
        for (name, experiments) in suites {
            (trial.suite, trial.test) = (name, String::new());
            experiments(&mut trial)?;
        }
        let comparisons = trial.comparisons;
        let passed = !comparisons.iter().any(Comparison::has_failed);
        Ok(Verdict { version: env!("CARGO_PKG_VERSION").into(), device: gpu.name(), suite, model, passed, comparisons })
    }
}

impl Case {
    /// Built-in experiments to calibrate against: `bottlenecks` or only their `doors`, with the profile `adults`, or
    /// `design-doors`, with `design` and the flows of the hydraulic method.
    pub fn of_suite(name: &str) -> Result<Vec<Self>> {
        const NAMES: [&str; 3] = ["bottlenecks", "doors", "design-doors"];
        match name {
            "bottlenecks" | "doors" => bottlenecks::cases(name == "doors"),
            "design-doors" => hydraulic::door_cases(),
            _ => Err(Place::whole("--suite")
                .fault(format!("no suite is named \"{name}\""), suggest(name, &NAMES))
                .into()),
        }
    }
}

fn laboratory(trial: &mut Trial<'_>) -> Result<()> {
    bottlenecks::all(trial)?;
    corridors::corridors(trial)?;
    corridors::single_files(trial, "adults")?;
    corridors::counterflows(trial)
}

fn design(trial: &mut Trial<'_>) -> Result<()> {
    trial.fitted(hydraulic::doors)?;
    trial.fitted(hydraulic::doors_onto_corridors)?;
    trial.fitted(hydraulic::stairs)?;
    trial.fitted(hydraulic::escalators)?;
    trial.fitted(corridors::weidmann)?;
    hydraulic::worked_examples(trial)
}

/// The range from `1 - share` to `1 + share` times the value `figure`.
fn within(share: f64, figure: f64) -> [f64; 2] {
    [1.0 - share, 1.0 + share].map(|factor| factor * figure)
}

impl Comparison {
    fn new(
        name: String,
        quantity: &str,
        source: &str,
        reference: f64,
        accepted: [f64; 2],
        runs: Vec<Option<f64>>,
    ) -> Self {
        let mean = runs.iter().copied().sum::<Option<f64>>().map(|sum| sum / runs.len() as f64);
        let judged = accepted != ANY || mean.is_none();
        let passed = judged && mean.is_some_and(|mean| (accepted[0]..=accepted[1]).contains(&mean));
        let (suite, quantity, source) = (String::new(), quantity.into(), source.into());
        Self { suite, name, quantity, source, reference, accepted, runs, mean, judged, passed, fitted: false }
    }

    /// Whether the comparison was judged and did not pass.
    pub fn has_failed(&self) -> bool {
        self.judged && !self.passed
    }

    /// How far the mean lies above the reference, as a share of it. `None` without a mean, or for a reference of zero.
    pub fn relative_error(&self) -> Option<f64> {
        self.mean.filter(|_| self.reference != 0.0).map(|mean| mean / self.reference - 1.0)
    }
}

#[cfg(test)]
mod tests {
    use super::{ANY, Comparison, bottlenecks};

    fn against_two(runs: &[Option<f64>]) -> Comparison {
        Comparison::new(String::new(), "", "", 2.0, [1.7, 2.3], runs.into())
    }

    #[test]
    fn the_mean_is_judged_and_one_unfinished_run_fails() {
        assert!(against_two(&[Some(1.5), Some(2.5)]).passed);
        assert!(!against_two(&[Some(2.2), Some(2.5)]).passed);
        assert!(!against_two(&[Some(2.0), None]).passed);
    }

    #[test]
    fn a_figure_without_a_criterion_never_passes_and_fails_only_if_a_run_does_not_end() {
        let [ended, stalled] = [Some(1.0), None].map(|run| Comparison::new(String::new(), "", "", 0.0, ANY, vec![run]));
        assert_eq!(
            [ended.passed, ended.has_failed(), stalled.passed, stalled.has_failed()],
            [false, false, false, true]
        );
    }

    #[test]
    fn errors_of_opposite_sign_do_not_cancel() {
        let overall = bottlenecks::mean_error(&[against_two(&[Some(1.75)]), against_two(&[Some(2.25)])]);
        assert_eq!((overall.mean, overall.passed), (Some(12.5), false));
    }
}
