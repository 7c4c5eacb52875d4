//! The `[[trains]]` of a scenario: trains, buses and ferries that call at a platform by a timetable.

use std::ops::Range;

use super::building::{Gate, read_ends};
use super::declared::{Bounds, Key, Kind, Section};
use super::fittings::append_unique;
use super::ground::{Bands, Exit, Zone};
use super::item::{Item, NAME, ON_FLOORS, choose, read_placed};
use super::reader::{Entry, Table};
use super::spec::{Spec, TIME};
use super::timetable::Batch;
use crate::error::rounded;
use crate::geometry::Segment;

const MOST_CALLS: u32 = 2000;
const MOST_DOORS: u32 = 100;
const MOST_ABOARD: u32 = 100_000;
const STEPPING_TIME: Bounds = Bounds::new(0.5, 60.0, "s");
/// The length of train for each door, where the scenario does not count them, in m.
const USUAL_DOOR_SPACING_M: f64 = 6.0;
/// The width of door that one file of passengers needs, in m.
const LANE_M: f64 = 0.6;
/// How far a door's exit reaches to either side of the platform's edge, in m.
const SILL_M: f64 = 0.2;

pub const PER_CALL: Kind = Kind::Either(&[Kind::Whole, Kind::List(&Kind::Whole)]);

pub const TRAIN: Section = Section {
    name: "train",
    about: "See [stations](stations.md#trains).",
    includes: None,
    keys: &[
        NAME,
        ON_FLOORS,
        Key::new("from", Kind::POINT, "where one end of it stops, on the platform's edge"),
        Key::new("to", Kind::POINT, "where its other end stops"),
        Key::whole("doors", 1, MOST_DOORS, "the number of its doors; by default one to 6 m"),
        Key::number("door_width", Bounds::new(0.6, 4.0, "m"), "the clear width of each").or(1.3),
        Key::new("arrivals", Kind::List(&Kind::Number), "when its doors open at each call").within(TIME),
        Key::number("every", Bounds { min: 1.0, ..TIME }, "the time from one call to the next, in place of `arrivals`"),
        Key::number("first", TIME, "with `every`, the time of the first call; by default `every`"),
        Key::whole("calls", 1, MOST_CALLS, "with `every`, the number of calls"),
        Key::number("dwell", Bounds { min: 1.0, ..TIME }, "how long its doors stay open").or(30.0),
        Key::whole("capacity", 1, MOST_ABOARD, "the most people that it carries"),
        Key::new("load", PER_CALL, "those who stay aboard, at every call or at each; by default none"),
        Key::number("alighting_time", STEPPING_TIME, "the time for each person, in each lane of a door").or(1.7),
        Key::number("boarding_time", STEPPING_TIME, "the time for each person, likewise").or(1.8),
        Key::number("platform_depth", Bounds::new(1.0, 30.0, "m"), "how far from the edge people wait").or(3.5),
    ],
};

#[derive(Debug, Clone)]
pub struct Train {
    /// The platform's edge along the train. Once the site is known, it has the platform on its left.
    pub edge: Segment,
    /// The indices of its doors among the exits.
    pub doors: Range<usize>,
    pub door_width_m: f64,
    pub calls: Vec<Call>,
    pub dwell_s: f64,
    pub capacity: u32,
    /// The time from one person to the next at a door, in s.
    pub alighting_gap_s: f64,
    boarding_gap_s: f64,
    pub platform_depth_m: f64,
    /// The index among the zones of the ground on which people wait.
    pub platform: usize,
}

#[derive(Debug, Clone, Copy)]
pub struct Call {
    pub at_s: f64,
    /// The people who stay aboard.
    pub load: u32,
}

/// The number of people who can pass a door side by side.
fn lanes(door_width_m: f64) -> u32 {
    (door_width_m / LANE_M + 1e-6) as u32
}

fn read_times(table: &mut Table<'_>) -> Option<Vec<f64>> {
    let (first, calls) = (table.get("first"), table.get("calls"));
    let (key, entry) = table.one_of(&["arrivals", "every"])?;
    if key == "every" {
        let (every_s, calls) = (entry.number()?, table.require("calls", "10")?.whole()?);
        let first_s = first.map_or(Some(every_s), |first| first.number())?;
        return Some((0..calls).map(|call| (first_s + f64::from(call) * every_s).min(TIME.max)).collect());
    } else if let Some(given) = first.or(calls) {
        return given.refuse("goes with `every`, and not with `arrivals`", "remove it");
    }
    let times = entry.list("arrivals = [60, 240, 420]")?;
    if !(1..=MOST_CALLS as usize).contains(&times.len()) {
        return entry.refuse(format!("has {} calls", times.len()), format!("give 1 to {MOST_CALLS}"));
    }
    times.iter().map(Entry::number).collect()
}

/// Reads a head count for each of a train's calls: one number for all, or a list.
fn read_per_call(entry: &Entry<'_>, calls: usize) -> Option<Vec<u32>> {
    let count = |entry: &Entry<'_>| Some(entry.whole_up_to(MOST_ABOARD.into())? as u32);
    if !matches!(entry.node.value, super::node::Value::List(_)) {
        return Some(vec![count(entry)?; calls]);
    }
    let counts = entry.list("a number for each call")?;
    if counts.len() != calls {
        let problem = format!("has {} numbers, and the train calls {calls} times", counts.len());
        return entry.refuse(problem, "give one for each call, or a single number for all");
    }
    counts.iter().map(count).collect()
}

impl Train {
    fn read(table: &mut Table<'_>) -> Option<Self> {
        let (ends, times_s, load, doors) =
            (read_ends(table), read_times(table), table.get("load"), table.given_whole("doors"));
        let capacity = table.require("capacity", "800").and_then(|capacity| capacity.whole());
        let [door_width_m, dwell_s, alighting_s, boarding_s, platform_depth_m] =
            ["door_width", "dwell", "alighting_time", "boarding_time", "platform_depth"].map(|key| table.number(key));
        let ([a, b], times_s, lanes) = (ends?.value, times_s?, f64::from(lanes(door_width_m)));
        let loads = load.map_or(Some(vec![0; times_s.len()]), |load| read_per_call(&load, times_s.len()))?;
        let doors = doors.unwrap_or(((a.distance(b) / USUAL_DOOR_SPACING_M).round() as u32).clamp(1, MOST_DOORS));
        if a.distance(b) < f64::from(doors) * (door_width_m + 2.0 * SILL_M) {
            let problem = format!("is {} m long, which is too short for {doors} doors", rounded(a.distance(b)));
            return table
                .refuse(problem, "lengthen it, or give it fewer `doors`; `from` and `to` run along the platform");
        } else if let Some([before_s, at_s]) =
            times_s.array_windows().find(|[before_s, at_s]| before_s + dwell_s >= *at_s)
        {
            let problem = format!("calls at {at_s} s, before the train of {before_s} s has left");
            return table.refuse(problem, format!("put its calls in order, and over the `dwell` of {dwell_s} s apart"));
        }
        Some(Self {
            edge: Segment { a, b },
            doors: 0..doors as usize,
            door_width_m,
            calls: times_s.into_iter().zip(loads).map(|(at_s, load)| Call { at_s, load }).collect(),
            dwell_s,
            capacity: capacity?,
            alighting_gap_s: alighting_s / lanes,
            boarding_gap_s: boarding_s / lanes,
            platform_depth_m,
            platform: 0,
        })
    }

    pub fn lanes(&self) -> u32 {
        lanes(self.door_width_m)
    }

    /// The opening of a door, counted from 0 along the edge.
    pub fn door(&self, index: usize) -> Segment {
        let middle = self.edge.a.lerp(self.edge.b, (index as f64 + 0.5) / self.doors.len() as f64);
        let half = self.edge.along().normalize() * self.door_width_m / 2.0;
        Segment { a: middle - half, b: middle + half }
    }

    /// The index of the first call at or after a time in s, or else of the last.
    pub fn call_from(&self, time_s: f64) -> usize {
        self.calls.partition_point(|call| call.at_s < time_s).min(self.calls.len() - 1)
    }
}

impl Spec {
    /// Reads the trains, and adds their doors to the exits and their platforms to the zones.
    pub(super) fn read_trains(&mut self, top: &mut Table<'_>) {
        self.trains = read_placed(top, "trains", &self.building.floors, Train::read);
        for train in &mut self.trains {
            let (first, count) = (self.exits.len(), train.doors.len());
            (train.value.doors, train.value.platform) = (first..first + count, self.zones.len());
            let gate = Gate { is_open: true, max_flow_per_s: Some(1.0 / train.boarding_gap_s), closes_after: None };
            let door = |index: usize| {
                let area = Some(train.area_of(train.door(index).strip(-SILL_M, SILL_M)));
                train.part_named(format!("door {}", index + 1), Exit { area, gate, width_m: None, wall_m: None })
            };
            append_unique(top, &mut self.exits, (0..count).map(door));
            let platform = train.part_named("platform", Zone::measuring(None, Some(Bands::Queue)));
            append_unique(top, &mut self.zones, [Item { family: platform.name.clone(), ..platform }]);
        }
    }

    /// The index of the train that an exit is a door of.
    pub fn train_of(&self, exit: usize) -> Option<usize> {
        self.trains.iter().position(|train| train.doors.contains(&exit))
    }

    /// Reads a crowd's `train` and `per_train`: the train's index, and the people whom each call brings.
    pub(super) fn read_alighting(&self, crowd: &mut Table<'_>, per_train: &Entry<'_>) -> Option<(usize, Vec<Batch>)> {
        let given = crowd.require("train", "\"eastbound\"")?;
        let &[train] = &choose(&given, "a train", &self.trains)?[..] else {
            return given.refuse("is several trains", "give each a crowd of its own");
        };
        let calls = &self.trains[train].calls;
        let batch = |(call, count): (&Call, u32)| Batch { span_s: [call.at_s; 2], count };
        Some((train, calls.iter().zip(read_per_call(per_train, calls.len())?).map(batch).collect()))
    }
}
