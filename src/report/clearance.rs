//! Clearance times of zones and floors against their available times, in one run and over the seeds of an ensemble.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::summary::Summary;
use crate::engine::Status;
use crate::error::rounded;
use crate::measures::estimate::{Bracket, Estimate, Observed};
use crate::measures::{Clearing, Measures};
use crate::scene::World;

/// Whether a zone or a floor is clear within its available time. The variants are ordered from best to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Timeliness {
    /// The zone or floor was clear in time, and the run is complete.
    InTime,
    /// Nobody has been late so far, but the run is incomplete or the zone or floor is still occupied.
    Undecided,
    /// Someone was in the zone or floor after the available time.
    TooLate,
}

impl std::fmt::Display for Timeliness {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::InTime => "in time",
            Self::Undecided => "NOT SHOWN TO CLEAR",
            Self::TooLate => "TOO LATE",
        })
    }
}

/// The clearance time and the verdict of one floor, together with its stairs.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FloorSummary {
    /// When the last person left the floor, in s. `None` if nobody came, or if someone is still there.
    pub clearance_time_s: Option<f64>,
    /// Whether someone is still on the floor at the end.
    pub occupied: bool,
    /// The time by which the floor must be clear, in s, if the scenario gives one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub available_time_s: Option<f64>,
    /// The available time less the clearance time, in s. If the run is incomplete or the floor is still occupied, the
    /// margin is given only if it is already negative.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub margin_s: Option<f64>,
    /// Whether the floor was clear in time. `None` without an available time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Timeliness>,
}

/// One room's occupants and its clearance time.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RoomSummary {
    /// The name of the room's floor.
    pub floor: String,
    /// The room's `use`.
    #[serde(rename = "use")]
    pub purpose: Option<String>,
    /// The area of the room's outline, in m2.
    pub area_m2: f64,
    /// The number of the room's own occupants.
    pub people: u32,
    /// When the last person left the room, whether an occupant or someone who passed through.
    #[serde(flatten)]
    pub clearance: FloorSummary,
}

impl RoomSummary {
    pub(super) fn all(World { spec, site, population, .. }: &World, measures: &Measures) -> BTreeMap<String, Self> {
        let mut people = vec![0; spec.zones.len()];
        let homes = population.spawns.iter().filter_map(|spawn| spec.crowds[spawn.crowd as usize].room);
        homes.for_each(|room| people[room] += 1);
        let rooms = spec.zones.iter().zip(&measures.zones).zip(people).filter_map(|((zone, series), people)| {
            let summary = Self {
                purpose: zone.room.as_ref()?.purpose.clone(),
                floor: site.floors[zone.floor].name.clone(),
                area_m2: rounded(site.drawn_area_m2(zone.area.as_ref()?, zone.floor).ok()?),
                people,
                clearance: FloorSummary::of(series.clearing, zone.available_s, measures),
            };
            Some((zone.name.clone(), summary))
        });
        rooms.collect()
    }
}

impl FloorSummary {
    /// Judges a floor against its available time. It also serves for a zone, whose summary has the same fields.
    pub(crate) fn of(clearing: Clearing, available_time_s: Option<f64>, measures: &Measures) -> Self {
        let clearance_time_s = if let Clearing::At(time_s) = clearing { Some(time_s) } else { None };
        let unjudged = Self {
            clearance_time_s,
            occupied: clearing == Clearing::Occupied,
            available_time_s,
            margin_s: None,
            verdict: None,
        };
        let Observed { value, is_final } = unjudged.needed(measures.is_over, measures.end_s);
        let margin_s = available_time_s.map(|available_s| rounded(available_s - value));
        let verdict = margin_s.map(|margin_s| match (margin_s < 0.0, is_final) {
            (true, _) => Timeliness::TooLate,
            (false, true) => Timeliness::InTime,
            (false, false) => Timeliness::Undecided,
        });
        Self { margin_s: margin_s.filter(|_| verdict != Some(Timeliness::Undecided)), verdict, ..unjudged }
    }

    /// The clearance time in s for sorting: infinite while someone is there, and 0 if nobody came.
    pub fn lateness_s(self) -> f64 {
        self.needed(true, f64::INFINITY).value
    }

    /// The time that the zone or floor takes to clear, in a run that ended at `end_s`.
    fn needed(self, is_complete: bool, end_s: f64) -> Observed {
        let value = if self.occupied { end_s } else { self.clearance_time_s.unwrap_or(0.0) };
        Observed { value, is_final: is_complete && !self.occupied }
    }
}

/// The clearance times and the verdict of one zone or floor, over all seeds of a variant.
/// A run in which nobody came to the zone or floor counts as 0 s.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Clearances {
    /// The clearance time over all runs, in s. `None` unless every run was complete and left the zone or floor empty.
    pub clearance_time_s: Option<Estimate>,
    /// Bounds on the clearance time, in s, if some run was incomplete or left the zone or floor occupied.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clearance_bounds_s: Option<Bracket>,
    /// The time by which the zone or floor must be clear, in s.
    /// If the scenario gives none, this field, `margin_s`, `late` and `verdict` are `None`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub available_time_s: Option<f64>,
    /// The available time less the clearance time, in s, if the clearance time is known for every run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub margin_s: Option<Estimate>,
    /// The number of runs in which the zone or floor was not clear by its available time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub late: Option<u32>,
    /// The worst verdict of any run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Timeliness>,
}

impl Clearances {
    /// The clearances of the zones or floors that anyone came to or that have an available time, by name.
    /// `of` gives a run's zones or its floors.
    pub(super) fn all<'a>(
        runs: impl Iterator<Item = &'a Summary>,
        of: impl Fn(&Summary) -> Vec<(&String, FloorSummary)>,
    ) -> BTreeMap<String, Self> {
        let mut by_name = BTreeMap::<_, Vec<_>>::new();
        for run in runs {
            for (name, one) in of(run) {
                let needed = one.needed(run.status == Status::Complete, run.simulated_s);
                by_name.entry(name).or_default().push((one, needed));
            }
        }
        by_name.retain(|_, runs| runs.iter().any(|(one, needed)| needed.value > 0.0 || one.verdict.is_some()));
        by_name.into_iter().map(|(name, runs)| (name.clone(), Self::of(&runs))).collect()
    }

    fn of(runs: &[(FloorSummary, Observed)]) -> Self {
        let (needed, available_time_s) = (Vec::from_iter(runs.iter().map(|run| run.1)), runs[0].0.available_time_s);
        let verdicts = runs.iter().filter_map(|(one, _)| one.verdict);
        let clearance_time_s = Estimate::of_final(&needed);
        Self {
            clearance_time_s,
            clearance_bounds_s: Bracket::of(&needed),
            available_time_s,
            margin_s: clearance_time_s.and_then(|_| Estimate::of(runs.iter().filter_map(|(one, _)| one.margin_s))),
            late: available_time_s.map(|_| verdicts.clone().filter(|&one| one == Timeliness::TooLate).count() as u32),
            verdict: verdicts.max(),
        }
    }

    /// The longest time that the zone or floor was seen to take to clear in any run, in s.
    pub fn longest_s(&self) -> f64 {
        self.clearance_time_s
            .map(|time| time.spread.max)
            .or(self.clearance_bounds_s.map(|time| time.max.0))
            .unwrap_or(0.0)
    }

    /// The verdict over an ensemble of `seeds` runs, in a few words. `None` without an available time.
    pub fn judgement(&self, seeds: u32) -> Option<String> {
        let (verdict, margin_s) = (self.verdict?, self.available_time_s? - self.longest_s());
        let or_more = if self.clearance_time_s.is_none() { " or more" } else { "" };
        Some(match verdict {
            Timeliness::InTime => format!("{verdict} with every seed, by {margin_s:.1} s at least"),
            Timeliness::Undecided => format!("{verdict}: some runs end before it is"),
            Timeliness::TooLate => {
                format!("{verdict} with {} of {seeds} seeds, by up to {:.1} s{or_more}", self.late?, -margin_s)
            }
        })
    }
}
