//! What a run counts at its gate lines, trains and stands.

use rustc_hash::FxHashMap;

use super::Clearing;

#[derive(Debug, Clone, Default)]
pub struct FittingUse {
    /// For each gate line and queue, the wait of each person who has passed it.
    pub gate_waits: Vec<Vec<Wait>>,
    pub trains: Vec<TrainService>,
    /// Whether and when each stand was cleared.
    pub stands: Vec<Clearing>,
    /// By id, when each person who came to their seat sat down, in s.
    pub seated_s: FxHashMap<i64, f64>,
    /// The start and the end of the run's window, in s.
    pub window_s: Option<[f64; 2]>,
}

/// One person's wait, in s.
#[derive(Debug, Clone, Copy)]
pub struct Wait {
    pub from_s: f64,
    /// `None` if it has not ended.
    pub until_s: Option<f64>,
}

#[derive(Debug, Clone)]
pub struct TrainService {
    /// The calls that have begun.
    pub calls: Vec<CallMade>,
    /// The wait of each person who came onto the platform for this train.
    pub waits: Vec<Wait>,
}

#[derive(Debug, Clone, Copy)]
pub struct CallMade {
    pub opened_s: f64,
    pub closed_s: Option<f64>,
    pub alighted: u32,
    pub boarded: u32,
}
