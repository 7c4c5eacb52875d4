//! Whole runs: one with its results, one that is timed, or a suite of experiments.

mod bench;
mod run;
mod validation;

pub use bench::{Bench, BenchResult};
pub use run::{RunOptions, run};
pub use validation::{Comparison, Validation, Verdict};
