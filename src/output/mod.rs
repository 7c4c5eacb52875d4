//! The files that a run writes.

mod folder;
mod overview;
mod people;
mod summary;
mod trajectories;

pub(crate) use folder::Folder;
pub(crate) use overview::{Trails, write_overview};
pub(crate) use people::write_people;
pub use summary::{ExitSummary, HeadCounts, LineSummary, Summary, Timing, ZoneSummary};
pub(crate) use trajectories::FrameWriter;
pub use trajectories::Trajectories;
