//! The files that a run or an analysis writes.

mod account;
mod analysis;
mod behaviour;
pub(crate) mod city;
mod comparison;
mod demand;
mod ensemble;
mod features;
mod figures;
mod folder;
mod grids;
mod picture;
mod replay;
pub(crate) mod report;
mod states;
mod summary;
mod tables;
mod trails;
mod trajectories;
mod usage;

pub use behaviour::{ContactSummary, ErrandSummary, ExposureSummary, GroupSummary};
pub use usage::{LiftSummary, PlaceSummary, ServiceSummary};

pub(crate) use account::{Account, Pictures};
pub use analysis::{Contrast, RecordingSummary, ShapeDistance};
pub use comparison::{Compared, Contender};
pub use demand::{Demanded, Routine};

pub use city::{CitySummary, CityTiming, Clearance, ContagionSummary, Detection, FriendsSummary, ModeSummary};
pub use ensemble::{EnsembleRun, EnsembleSummary, Outcome, Variant};
pub(crate) use ensemble::{RUNS_TABLE, Sweep, is_runs_table, retire_runs_table};
pub(crate) use features::{Column, Export, Features};
pub use figures::{ExitSummary, LineSummary, SteadySummary, Travel, ZoneSummary};
pub(crate) use folder::Folder;
pub(crate) use picture::{LEVEL_COLOURS, fittings, round_down, survey, town};
pub(crate) use picture::{flow_map, overview};
pub(crate) use replay::Replay;
pub use states::StateSummary;
pub(crate) use states::{STATE_COUNTS, write_state_counts};
pub(crate) use summary::write_json;
pub use summary::{HeadCounts, Summary, Timing};
pub(crate) use tables::{as_text, write_shapes};
pub(crate) use trails::Trails;
pub(crate) use trajectories::Aside;
pub use trajectories::Trajectories;
