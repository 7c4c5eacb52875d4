//! The step and what it needs: a checked scene, its buffers and kernels, batching and read-back.

mod adding;
mod advance;
mod batch;
mod body;
mod buffers;
mod clock;
mod errands;
mod events;
mod exposure;
mod facilities;
mod groups;
mod jams;
mod kernels;
mod layout;
mod ledger;
mod machine;
mod onlooker;
mod pack;
#[cfg(feature = "probe")]
mod probe;
mod ranges;
mod replica;
mod reports;
mod requests;
mod results;
mod scene;
mod simulation;
mod snapshot;
mod stall;
mod tables;
mod totals;
mod traffic;

pub use adding::Added;
pub use body::Body;
pub(crate) use body::Heading;
pub(crate) use layout::MOST_FOLLOWED;
pub(crate) use replica::Replica;
pub(crate) use reports::{Observer, Row, Schedule};
pub use results::{Person, StallCause, Stuck};
pub(crate) use scene::Crowd;
pub use scene::Scene;
pub use simulation::{Progress, Simulation, Status};
pub(crate) use snapshot::Snapshot;
pub(crate) use totals::Totals;
