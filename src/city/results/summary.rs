//! A city's `summary.json`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{CityResults, MEANS};
use crate::city::Life;
use crate::city::keys::{OUTLIERS, show_clock};
use crate::engine::Status;
use crate::measures::{Spread, ratio};
use crate::report::summary::FORMAT;

/// The answers of a city's run, as `summary.json` holds them. Times of day are in s from the first midnight.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CitySummary {
    /// The version of the results' format.
    pub format: u32,
    /// The version of Throng.
    pub version: String,
    /// The scenario's `name`.
    pub name: String,
    /// A hash of the scenario, its overrides and the files that it names.
    pub inputs_sha256: String,
    /// The attribution that the map's licence requires wherever these results are shown.
    pub credit: Option<String>,
    /// The projection of all coordinates.
    pub crs: Option<String>,
    /// How the run ended. The status is `TimeLimit` only if not everyone in an evacuation was safe by the end.
    pub status: Status,
    /// The seed of all random draws.
    pub seed: u64,
    /// The adapter's name.
    pub device: String,
    /// When the run began, in simulated seconds from the first midnight.
    pub start_s: f64,
    /// When the run ended, in simulated seconds from the first midnight.
    pub end_s: f64,
    /// The number of people.
    pub people: u32,
    /// The buildings that can be reached from the streets.
    pub buildings: usize,
    /// The buildings that cannot be reached from the streets.
    pub unreachable_buildings: usize,
    /// Trips that were begun.
    pub trips: usize,
    /// Trips that were cut short by the end or by an alarm.
    pub unfinished_trips: usize,
    /// The finished trips, by `foot`, `bicycle`, `car` and `transit`.
    pub modes: BTreeMap<String, ModeSummary>,
    /// The friendships and their effect, if the scenario has `[friends]`.
    pub friends: Option<FriendsSummary>,
    /// How the detector of each kind of outlier did, if the scenario has `[outliers]`.
    pub outliers: BTreeMap<String, Detection>,
    /// How far the epidemic or the rumour spread, if the scenario has an `[epidemic]` or a `[rumour]`.
    pub contagion: Option<ContagionSummary>,
    /// How the evacuation went, for each alarm. All other results are those of the first alarm's run.
    pub evacuations: Vec<Clearance>,
    /// How long the run took to compute. Nothing else varies between identical runs.
    pub timing: CityTiming,
}

/// The finished trips of one mode.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ModeSummary {
    /// The trips' times from door to door, in s.
    pub time_s: Spread,
    /// The trips' lengths along their routes, in m.
    pub distance_m: Spread,
}

/// The friendship graph, and its effect on trips.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FriendsSummary {
    /// Pairs of friends.
    pub friendships: usize,
    /// The sizes of the communities, the largest first.
    pub communities: Vec<u32>,
    /// Newman's modularity Q of the division into communities.
    pub modularity: f64,
    /// The time spent near a friend (within 3 m on foot, 20 m by bicycle or 80 m by car) during a trip, in s, as a mean over the trips.
    pub together_s: Option<f64>,
}

/// How one detector did. Counts are of people's days.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Detection {
    /// The days on which a person was made an outlier, added up over all people.
    pub made: usize,
    /// The days that the detector flagged as outliers.
    pub flagged: usize,
    /// The days on which a person was made an outlier and the detector flagged them as one.
    pub found: usize,
    /// The share of the flagged days that were made outliers.
    pub precision: Option<f64>,
    /// The share of the days made outliers that were flagged.
    pub recall: Option<f64>,
    /// Whether the detector had nobody to judge, or would have flagged most people. It then flags nobody.
    #[serde(default)]
    pub cannot_tell: bool,
}

/// The course of an epidemic or a rumour.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ContagionSummary {
    /// The number of people whom the epidemic or the rumour reached, including the first cases.
    pub reached: u32,
    /// The greatest number of people who were infectious, or telling the rumour, at once.
    pub peak: u32,
    /// When the peak was first reached, in s from the first midnight.
    pub peak_s: f64,
    /// How many people are in each stage of the epidemic or the rumour at the end, by the stage's name.
    pub stages: BTreeMap<String, u32>,
}

/// How an evacuation went.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Clearance {
    /// When the alarm was, in s from the first midnight.
    pub alarm_s: f64,
    /// The people who reached safety.
    pub safe: usize,
    /// The people who were not safe by the end.
    pub not_safe: usize,
    /// The time from the alarm until half of all people were safe, in s.
    pub half_s: Option<f64>,
    /// The time from the alarm until nine in ten people were safe, in s.
    pub nine_tenths_s: Option<f64>,
    /// The time from the alarm until everyone was safe, in s.
    pub all_s: Option<f64>,
}

/// The wall-clock time that a city's run took, in s.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CityTiming {
    /// The whole time, from planning the daily schedules to writing the summary.
    pub wall_s: f64,
    /// The part of `wall_s` that was spent on the daily schedules and routes of the first alarm's run, or the only run.
    pub routes_s: f64,
    /// The part of `wall_s` that was spent stepping the simulation, over the runs of all alarms.
    pub stepping_s: f64,
}

impl Clearance {
    /// How an evacuation went, and the times from the alarm at which people were safe, ascending.
    pub(crate) fn of(lives: &[Life<'_>], alarm_s: f64) -> (Self, Vec<f64>) {
        let mut times_s = Vec::from_iter(lives.iter().filter_map(|life| Some(life.safe_s? - alarm_s)));
        times_s.sort_by(f64::total_cmp);
        let [half_s, nine_tenths_s, all_s] =
            [5, 9, 10].map(|tenths| times_s.get((tenths * lives.len()).div_ceil(10) - 1).copied());
        (
            Self { alarm_s, safe: times_s.len(), not_safe: lives.len() - times_s.len(), half_s, nine_tenths_s, all_s },
            times_s,
        )
    }
}

impl CitySummary {
    pub(crate) fn of(results: &CityResults<'_>, device: String, status: Status, evacuations: Vec<Clearance>) -> Self {
        let CityResults { city, trips, verdicts, censuses, .. } = results;
        let (spec, end) = (&city.spec, results.end());
        let finished = || trips.iter().filter_map(|trip| Some((trip, trip.visit.arrived_s? - trip.visit.left_s?)));
        let mode = |(means, name): (usize, &str)| {
            let own = || finished().filter(|(trip, _)| trip.means == means);
            let (time_s, distance_m) =
                (Spread::of(own().map(|(_, time_s)| time_s))?, Spread::of(own().map(|(trip, _)| trip.distance_m))?);
            Some((name.into(), ModeSummary { time_s, distance_m }))
        };
        let detection = |(kind, name): (usize, &str)| {
            let count = |must: [bool; 2]| {
                verdicts
                    .iter()
                    .filter(|one| (one.is_made[kind] || !must[0]) && (one.is_flagged[kind] || !must[1]))
                    .count()
            };
            let cannot_tell = results.cannot_tell[kind];
            let [made, flagged, found] = [[true, false], [false, true], [true, true]].map(count);
            let [precision, recall] =
                [flagged, made].map(|whole| ratio(found as f64, whole as f64).filter(|_| !cannot_tell));
            (name.into(), Detection { made, flagged, found, precision, recall, cannot_tell })
        };
        let peak = censuses.iter().rev().max_by_key(|census| census.stages[2]).unwrap_or(&end);
        Self {
            format: FORMAT,
            version: env!("CARGO_PKG_VERSION").into(),
            name: spec.name.clone(),
            inputs_sha256: city.provenance.sha256.clone(),
            credit: city.origins.credit.clone(),
            crs: city.origins.crs.clone(),
            status,
            seed: spec.seed,
            device,
            start_s: censuses[0].time_s,
            end_s: end.time_s,
            people: spec.people,
            buildings: city.network.buildings.len(),
            unreachable_buildings: city.network.cut_off.len(),
            trips: trips.len(),
            unfinished_trips: trips.len() - finished().count(),
            modes: MEANS.into_iter().enumerate().filter_map(mode).collect(),
            friends: spec.friends.as_ref().map(|_| FriendsSummary {
                friendships: city.friendships.count(),
                communities: city.communities.sizes.clone(),
                modularity: city.communities.modularity,
                together_s: ratio(trips.iter().map(|trip| trip.visit.together_s).sum(), trips.len() as f64),
            }),
            outliers: OUTLIERS.into_iter().enumerate().filter(|_| spec.outliers.is_some()).map(detection).collect(),
            contagion: spec.contagion.as_ref().map(|contagion| ContagionSummary {
                reached: spec.people - end.stages[0],
                peak: peak.stages[2],
                peak_s: peak.time_s,
                stages: contagion.stages().map(|(stage, name)| (name.into(), end.stages[stage])).collect(),
            }),
            evacuations,
            timing: CityTiming::default(),
        }
    }

    /// One sentence on how the run ended.
    pub fn headline(&self) -> String {
        let Self { people, trips, .. } = *self;
        let [start, end] = [self.start_s, self.end_s].map(show_clock);
        let outcome = match (self.evacuations.first(), &self.contagion) {
            (Some(&Clearance { alarm_s, all_s: Some(all_s), .. }), _) => {
                format!(
                    "all {people} people were safe {:.1} min after the alarm at {}",
                    all_s / 60.0,
                    show_clock(alarm_s)
                )
            }
            (Some(clearance), _) => format!("{} of {people} people were safe by {end}", clearance.safe),
            (None, Some(contagion)) => format!("it reached {} of {people} people by {end}", contagion.reached),
            (None, None) => format!("{people} people made {trips} trips from {start} to {end}"),
        };
        match self.status {
            Status::Interrupted => format!("Interrupted: {outcome}"),
            Status::TimeLimit if self.evacuations.first().is_some_and(|first| first.not_safe == 0) => {
                format!("Time limit reached after another alarm: {outcome}")
            }
            Status::TimeLimit => format!("Time limit reached: {outcome}"),
            _ => format!("Complete: {outcome}"),
        }
    }
}
