//! Whole jobs: a run or an ensemble with its results, a timed run, a suite of experiments, a comparison of models, or what is made of a recording.

mod analysis;
mod bench;
mod checkpoint;
mod city;
mod contest;
mod demand;
mod ensemble;
mod fit;
mod import;
mod learn;
mod recorder;
mod routine;
mod run;
mod schema;
mod validation;

pub use analysis::Analysis;
pub(crate) use analysis::Placed;
pub use bench::{Bench, BenchResult, Cost, PlanResult, Profile, Suite, SuiteRow};
pub use city::run_city;
pub use contest::Contest;
pub use demand::Demand;
#[cfg(feature = "probe")]
pub use ensemble::summaries;
pub use ensemble::{Distributed, Ensemble, EnsembleProgress};
pub use fit::{Fit, Fitted, FittedPerson, FittedValue, Score, StepCounts};
pub use import::{Import, Imported};
pub use learn::{Forecast, Learned, Learning};

pub use run::{RunOptions, run};
pub use schema::schema;
pub use validation::{Comparison, Validation, Verdict};
