//! The figures of stairs, lifts, doors, services and places, as summaries hold them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::measures::Spread;
use crate::site::Named;

/// The use of one lift.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LiftSummary {
    /// The number of people who stepped into the lift.
    pub count: u32,
    /// The number of departures with someone in the lift.
    pub trips: u32,
    /// The most people in the lift at once.
    pub peak_load: u32,
}

/// The use of one service.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ServiceSummary {
    /// People who were served to the end.
    pub count: u32,
    /// The time from joining the service's queue to being served, in s. `None` if nobody's turn has come.
    pub wait_s: Option<Spread>,
}

/// The use of one place.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PlaceSummary {
    /// The number of people whose journey has led them to the place.
    pub count: u32,
}

pub(super) fn by_name<T, S>(things: &[Named<T>], summaries: impl IntoIterator<Item = S>) -> BTreeMap<String, S> {
    things.iter().map(|thing| thing.name.clone()).zip(summaries).collect()
}

/// The entries of a summary's map as people would sort them, with "level 2" before "level 10".
pub fn in_natural_order<Name: AsRef<str>, T>(
    entries: impl IntoIterator<Item = (Name, T)>,
) -> std::vec::IntoIter<(Name, T)> {
    let mut entries = Vec::from_iter(entries);
    entries.sort_by(|a, b| alphanumeric_sort::compare_str(&a.0, &b.0));
    entries.into_iter()
}
