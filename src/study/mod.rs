//! Whole jobs: a run with its results, a timed run, a suite of experiments, or the analysis of a recording.

mod analysis;
mod bench;
mod import;
mod run;
mod validation;

pub use analysis::Analysis;
pub(crate) use analysis::Placed;
pub use bench::{Bench, BenchResult};
pub use import::{Import, Imported};
pub use run::{RunOptions, run};
pub use validation::{Comparison, Validation, Verdict};
