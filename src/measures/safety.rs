//! What a run has counted of a fire, of alarms, and of those who cannot take stairs. A recording has none of it.

use std::collections::{BTreeMap, BTreeSet};

#[derive(Debug, Clone, Default)]
pub struct Safety {
    /// Each person's doses, in the order of `Measures::journeys`. Empty without a fire.
    pub doses: Vec<Dose>,
    /// Whether the fire gives any gas, heat, irritants and smoke.
    pub are_given: [bool; 4],
    /// For each of the fire's patches, the last time at which anyone was on it, in s.
    pub required_s: Vec<Option<f64>>,
    /// For each alarm, when it was triggered and when it sounded, if it has been triggered.
    pub alarms: Vec<Option<Sounding>>,
    /// By id, the index of the first alarm that warned each person.
    pub warned_by: BTreeMap<i64, usize>,
    /// By id, those who have come to a refuge.
    pub sheltered: BTreeMap<i64, Sheltered>,
    /// By id, when helpers set off with each person whom they moved, in s.
    pub helped_s: BTreeMap<i64, f64>,
}

#[derive(Debug, Clone, Copy)]
pub struct Dose {
    /// The fractional effective doses, of which 1 incapacitates half of all people.
    pub toxic: f64,
    pub heat: f64,
    /// The highest fractional concentration of irritants.
    pub irritants: f64,
    /// The thickest smoke, in 1/m.
    pub extinction: f64,
    /// When either dose reached 1, in s.
    pub incapacitated_s: Option<f64>,
    pub fell_s: Option<f64>,
}

#[derive(Debug, Clone, Copy)]
pub struct Sounding {
    pub triggered_s: f64,
    pub sounds_s: f64,
}

#[derive(Debug, Clone, Copy)]
pub struct Sheltered {
    /// An index into `Setting::refuges`.
    pub refuge: usize,
    pub since_s: f64,
    /// False if helpers have taken them on.
    pub is_there: bool,
}

/// The times of a fire in one cell of the maps, in s.
#[derive(Debug, Clone, Copy, Default)]
pub struct Margin {
    /// When it becomes untenable. `None` if it does not while there are data.
    pub available_s: Option<f64>,
    /// The last time at which anyone was there.
    pub required_s: Option<f64>,
    pub margin_s: Option<f64>,
    /// Whether it has no data.
    pub is_unknown: bool,
    /// Whether someone was there with no data, or after their end.
    pub is_undecided: bool,
}

impl Safety {
    /// The indices of the refuges in which someone is at the end.
    pub fn occupied_refuges(&self) -> BTreeSet<usize> {
        self.sheltered.values().filter(|stay| stay.is_there).map(|stay| stay.refuge).collect()
    }

    /// Whether the person with this id is in a refuge at the end.
    pub fn is_in_refuge(&self, id: i64) -> bool {
        self.sheltered.get(&id).is_some_and(|stay| stay.is_there)
    }
}
