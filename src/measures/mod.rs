//! Measures of walking, simulated or recorded. Nothing here needs a GPU.

mod behaviour;
mod counts;
pub(crate) mod estimate;
mod fittings;
mod grid;
pub mod hydraulic;
mod jams;
mod landmarks;
pub mod local;
mod maps;
mod motion;
mod recorded;
mod safety;
pub mod shape;
mod spread;
mod states;
mod untrodden;
mod zones;

pub use self::behaviour::{Behaviour, Exposed, GroupLife, Visits};
pub use self::counts::{Crossings, busiest_minute, flow, peak_flow, steady_span};
pub use self::fittings::{CallMade, FittingUse, TrainService, Wait};
pub use self::grid::Grid;
pub use self::jams::Jam;
pub(crate) use self::landmarks::titled;
pub use self::maps::{CellSums, LEVELS_OF_SERVICE, Layer, Maps};
pub use self::motion::{Effort, Overlap, Overlaps};
pub use self::safety::{Dose, Margin, Safety, Sheltered, Sounding};
pub use self::spread::{Spread, ks_distance};
pub use self::states::{Outburst, States};
pub use self::zones::{Clearing, Spent, ZoneSeries};
use crate::geometry::{Rectangle, Segment};
use crate::scenario::Thing;
use crate::site::{Named, Region, Site};

/// The site where the walking took place, and the named exits, lines, crowds and so on that the measures refer to.
#[derive(Clone)]
pub struct Setting<'a> {
    pub site: &'a Site,
    pub exits: &'a [Named<Region>],
    /// The clear width of each exit that has one, in m.
    pub exit_widths_m: Vec<Option<f64>>,
    /// The name of each train, with the indices of the exits that are its doors.
    pub trains: Vec<(&'a str, std::ops::Range<usize>)>,
    pub lines: &'a [Named<Segment>],
    pub zones: &'a [Named<Region>],
    /// The rooms. They are measured like zones, and follow those in every list of measures.
    pub rooms: &'a [Named<Region>],
    pub doors: &'a [Named<Segment>],
    pub services: &'a [Named<Region>],
    pub places: &'a [Named<Region>],
    pub refuges: &'a [Named<Region>],
    /// The exits, doors, stairs and lifts that are shut for good, each with the time from which it is, in s.
    pub closures: rustc_hash::FxHashMap<Thing, f64>,
    /// For each zone that a scenario gives, the time by which the zone must be clear, in s.
    pub available_s: Vec<Option<f64>>,
    /// The ground of each one-way zone, with its direction as a unit vector.
    pub one_ways: Vec<(&'a Region, glam::DVec2)>,
    pub crowds: Vec<&'a str>,
    pub profiles: Vec<&'a str>,
    /// People's ids, where a recording has them as text.
    pub ids: &'a [String],
    /// The coordinate reference system of the plan's coordinates.
    pub crs: Option<&'a str>,
}

impl<'a> Setting<'a> {
    /// The exits as pictures name them, with a train for all its doors: each name with its exits' indices and bounds.
    pub fn named_exits(&self) -> impl Iterator<Item = (&'a str, std::ops::Range<usize>, Rectangle)> {
        let plain = (0..self.exits.len()).filter(|exit| !self.trains.iter().any(|(_, doors)| doors.contains(exit)));
        let all = plain.map(|exit| (self.exits[exit].name.as_str(), exit..exit + 1)).chain(self.trains.iter().cloned());
        all.filter_map(|(name, own)| {
            Some((name, own.clone(), self.exits[own].iter().map(|exit| exit.shape.bounds()).reduce(Rectangle::joined)?))
        })
    }
}

/// All that was counted, apart from the maps.
#[derive(Debug, Clone)]
pub struct Measures {
    pub start_s: f64,
    pub end_s: f64,
    /// Whether everyone who was to leave has left. Until then, more people may come to a zone or a floor.
    pub is_over: bool,
    /// What was measured of each person from entering to leaving, in the order of people's ids.
    pub journeys: Vec<Journey>,
    /// The crossings of each counting line, in the order of `Setting::lines`.
    pub lines: Vec<Crossings>,
    pub zones: Vec<ZoneSeries>,
    /// Whether and when each floor was cleared. Empty for a recording.
    pub floors: Vec<Clearing>,
    pub usage: Usage,
    pub behaviour: Behaviour,
    pub safety: Safety,
}

/// What a run has counted at each door, stairs, lift, service and place. Empty for a recording.
#[derive(Debug, Clone, Default)]
pub struct Usage {
    pub doors: Vec<Crossings>,
    pub stairs: Vec<Crossings>,
    /// For each lift: the people who rode, the trips, and the most people inside at once.
    pub lifts: Vec<[u32; 3]>,
    /// The number of visitors of each service, and then of each place.
    pub visits: Vec<u32>,
    /// For each service, the wait of each person whose turn has come, in s.
    pub waits_s: Vec<Vec<f64>>,
    /// For each door, each stairs and then each exit, those who pass it on their own way out. Helpers do not count.
    pub streams: Vec<Stream>,
    /// The id of whoever would be last out if everyone walked alone at the hydraulic method's speeds, and their walk in s.
    pub longest_walk: Option<(i64, f64)>,
    pub fittings: FittingUse,
}

/// Those who pass a door, stairs or an exit. Times are in s.
#[derive(Debug, Clone, Default)]
pub struct Stream {
    /// When each of them set off.
    pub set_off_s: Vec<f64>,
    /// When the first passed, and that person's walks to there and from there at the hydraulic method's speeds.
    pub first: Option<(f64, [f64; 2])>,
}

/// What was measured of one person, from entering the site to leaving it.
#[derive(Debug, Clone, Copy)]
pub struct Journey {
    pub id: i64,
    /// An index into `Setting::crowds`.
    pub crowd: u32,
    /// An index into `Setting::profiles`.
    pub profile: u32,
    /// The exit by which the person left, as an index into `Setting::exits`.
    pub exit: Option<u32>,
    pub radius_m: f32,
    pub free_speed_m_per_s: f32,
    pub start_s: f64,
    /// The time from appearing until an alarm has warned them, in s.
    pub unwarned_s: f64,
    /// The time from then to setting off, in s. `None` for someone who stands still.
    pub pre_movement_s: Option<f64>,
    pub end_s: Option<f64>,
    pub distance_m: f64,
}

impl Journey {
    /// The time from setting off to leaving, in s.
    pub fn travel_time_s(&self) -> Option<f64> {
        Some((self.end_s? - self.start_s - self.unwarned_s - self.pre_movement_s?).max(0.0))
    }

    /// When they set off, or for someone who stands still when they appeared, in s.
    pub fn set_off_s(&self) -> f64 {
        self.start_s + self.unwarned_s + self.pre_movement_s.unwrap_or(0.0)
    }

    /// How much longer the person's walk took than it would have at the free speed, in s.
    pub fn delay_s(&self) -> Option<f64> {
        Some((self.travel_time_s()? - self.distance_m / f64::from(self.free_speed_m_per_s)).max(0.0))
    }
}

impl Measures {
    /// For each entry of a run's `journeys`, the engine's number for that person, which is their id less one.
    pub fn people(&self) -> impl Iterator<Item = u32> {
        self.journeys.iter().map(|journey| journey.id as u32 - 1)
    }

    pub fn journey(&self, id: i64) -> &Journey {
        &self.journeys[self.journeys.partition_point(|journey| journey.id < id)]
    }

    /// For each of the setting's exits, the times at which people left through the exit, ascending.
    pub fn leaving_times(&self, setting: &Setting<'_>) -> Vec<Vec<f64>> {
        let mut exits = vec![Vec::new(); setting.exits.len()];
        for (exit, end_s) in self.journeys.iter().filter_map(|journey| journey.exit.zip(journey.end_s)) {
            exits[exit as usize].push(end_s);
        }
        exits.iter_mut().for_each(|times| times.sort_by(f64::total_cmp));
        exits
    }

    /// Times in s from the start of the run or recording to its end, a whole number of seconds apart, with at most
    /// `most` steps between them. The last step may be shorter.
    pub fn instants(&self, most: usize) -> Vec<f64> {
        let duration_s = self.end_s - self.start_s;
        let step_s = (duration_s / most.max(1) as f64).ceil().max(1.0);
        let steps = (duration_s / step_s - 1e-9).ceil() as u32;
        (0..=steps).map(|step| (self.start_s + f64::from(step) * step_s).min(self.end_s)).collect()
    }
}

/// `amount / per` to six decimals, which is finer than any model's accuracy. `None` unless `per` is positive.
pub fn ratio(amount: f64, per: f64) -> Option<f64> {
    (per > 0.0).then(|| (amount / per * 1e6).round() / 1e6)
}
