//! Whole runs: one with its results, or one that is timed.

mod bench;
mod run;

pub use bench::{Bench, BenchResult};
pub use run::{RunOptions, run};
