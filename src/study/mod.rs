//! Whole jobs: a run or an ensemble with its results, a timed run, a suite of experiments, or the analysis or fit of a recording.

mod analysis;
mod bench;
mod checkpoint;
mod ensemble;
mod fit;
mod import;
mod recorder;
mod run;
mod validation;

pub use analysis::Analysis;
pub(crate) use analysis::Placed;
pub use bench::{Bench, BenchResult, Cost, PlanResult, Profile, Suite, SuiteRow};
pub use ensemble::{Ensemble, EnsembleProgress};
pub use fit::{Fit, Fitted, FittedPerson, FittedValue, Score, StepCounts};
pub use import::{Import, Imported};
pub use run::{RunOptions, run};
pub use validation::{Comparison, Validation, Verdict};
