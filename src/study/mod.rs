//! Whole tasks: ensembles, benchmarks, calibration, validation, comparisons of models, importing plans, the scenario schema, and
//! analysing, fitting to or learning from recordings.

pub(crate) mod analysis;
mod bench;
pub(crate) mod calibration;
mod ensemble;
mod fit;
mod import;
mod learn;
mod model_comparison;
mod schema;
mod validation;

pub use self::analysis::Analysis;
pub(crate) use self::analysis::Placed;
pub use self::bench::{Bench, BenchResult, BytesMoved, Cost, PlanResult, Profile, Suite, SuiteRow, Tuned};
#[cfg(feature = "probe")]
pub use self::ensemble::summaries;
pub use self::ensemble::{CityEnsemble, Distributed, Ensemble, EnsembleProgress};
pub use self::fit::{Fit, Fitted, FittedPerson, FittedValue, Score, StepCounts};
#[cfg(feature = "view")]
pub(crate) use self::import::{GUESS_LIST, relative};
pub use self::import::{Import, Imported};
pub use self::learn::{Forecast, Learned, Learning};
pub use self::model_comparison::ModelComparison;
#[cfg(feature = "view")]
pub(crate) use self::schema::all_keys_of;
pub use self::schema::{reference, schema};
pub use self::validation::{Comparison, Validation, Verdict};
