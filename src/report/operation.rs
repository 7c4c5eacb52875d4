//! The figures of normal operation, and those of a run's window.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::fittings::{ends_of, waits_within};
use crate::error::rounded;
use crate::measures::{LEVELS_OF_SERVICE, Measures, Spread, ZoneSeries, busiest_minute, titled};
use crate::scenario::{Bands, GateKind, Window};
use crate::scene::World;

/// Someone who enters this much later than they were due has been held outside, in s.
const HELD_OUTSIDE_S: f64 = 10.0;

/// How a site works in normal operation.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Operation {
    /// The time from setting off to reaching their destination, with any time held outside, for all who did, in s.
    pub journey_time_s: Option<Spread>,
    /// The same for each origin and destination, under a name such as "street to eastbound".
    pub journeys: BTreeMap<String, Spread>,
    /// The waits at all gate lines and queues together, in s.
    pub gate_wait_s: Option<Spread>,
    /// The most people who passed within one minute, for each exit, train, gate line, door, stairs and line.
    pub peak_minute: BTreeMap<String, u32>,
    /// The people who have not reached their destination at the end, with those who are still held outside.
    pub unfinished: u32,
    /// The people who were kept from entering for over 10 s, since the ground where they start was full.
    pub held_outside: u32,
}

/// The figures of a part of a run.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct WindowSummary {
    /// When it begins, in s.
    pub from_s: f64,
    /// When it ends, in s.
    pub to_s: f64,
    /// Whether it was found as the time with the most people on their feet, and not given.
    pub is_busiest: bool,
    /// Whether it is the whole run, as it is if that is shorter than the busiest time that was asked for.
    pub is_whole_run: bool,
    /// The times of the journeys that ended in it, in s.
    pub journey_time_s: Option<Spread>,
    /// The waits that ended in it, in s, for each gate line, queue and train.
    pub waits_s: BTreeMap<String, Spread>,
    /// The people who passed in it, for each exit, train, gate line, door, stairs and line.
    pub counts: BTreeMap<String, u32>,
    /// The zones, by name.
    pub zones: BTreeMap<String, ZoneLevel>,
}

/// How crowded a zone was in a window.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ZoneLevel {
    /// The kind of ground whose levels of service apply.
    pub bands: Bands,
    /// Its mean density, in people per m2.
    pub density_per_m2: f64,
    /// Fruin's level of service at that density, from A to F.
    pub level_of_service: char,
    /// Its mean density in its busiest minute, in people per m2.
    pub peak_minute_per_m2: f64,
    /// The level of service in that minute.
    pub peak_minute_level: char,
}

/// A journey that has reached its destination. Times are in s.
struct Trip<'a> {
    ends: (&'a str, &'a str),
    time_s: f64,
    end_s: f64,
}

/// How much later than they were due each person entered, by id, in s. It is zero for anyone who is not listed.
fn lateness_s(world: &World, measures: &Measures) -> FxHashMap<i64, f64> {
    let due = FxHashMap::from_iter(
        world.population.arrivals.iter().map(|arrival| (i64::from(arrival.person) + 1, arrival.due)),
    );
    measures
        .journeys
        .iter()
        .filter_map(|one| Some((one.id, one.start_s - world.clock.seconds(*due.get(&one.id)?))))
        .collect()
}

fn trips<'a>(world: &'a World, measures: &Measures, late_s: &FxHashMap<i64, f64>) -> Vec<Trip<'a>> {
    let spec = &*world.spec;
    let trips = measures.journeys.iter().filter_map(|journey| {
        let crowd = &spec.crowds[journey.crowd as usize];
        let left = journey.exit.zip(journey.end_s).map(|(exit, end_s)| (&spec.exits[exit as usize].family, end_s));
        let seated =
            || Some((&spec.building.stands[crowd.stand?].name, *measures.usage.fittings.seated_s.get(&journey.id)?));
        let (destination, end_s) = left.or_else(|| seated().filter(|_| crowd.stays_seated))?;
        let time_s = (end_s - journey.set_off_s()).max(0.0) + late_s.get(&journey.id).unwrap_or(&0.0);
        Some(Trip { ends: (crowd.origin.as_ref().unwrap_or(&crowd.name), destination), time_s, end_s })
    });
    trips.collect()
}

/// Each thing that people pass, with the times at which they did, ascending. A train stands for its doors, and a gate line
/// for its lanes.
fn passages(world: &World, measures: &Measures) -> Vec<(String, Vec<f64>)> {
    let (spec, usage, leaving) = (&*world.spec, &measures.usage, measures.leaving_times(&world.setting()));
    let exits = (0..leaving.len()).filter(|&exit| spec.train_of(exit).is_none());
    let exits = exits.map(|exit| (titled("exit", &spec.exits[exit].name), leaving[exit].clone()));
    let trains = spec.trains.iter().map(|train| {
        let mut times_s = leaving[train.doors.clone()].concat();
        times_s.sort_unstable_by(f64::total_cmp);
        (format!("boarding {}", train.name), times_s)
    });
    let lines = &spec.building.gate_lines;
    let gates = lines
        .iter()
        .zip(&usage.fittings.gate_waits)
        .map(|(line, waits)| (title_of(&line.kind, &line.name), ends_of(waits)));
    let doors = (0..usage.doors.len()).filter(|door| !lines.iter().any(|line| line.doors.contains(door)));
    let doors = doors.map(|door| ("door", &spec.building.doors[door].name, &usage.doors[door]));
    let stairs = world.site.stairs.iter().zip(&usage.stairs).map(|(stairs, counted)| ("stairs", &stairs.name, counted));
    let drawn = world.elements.lines.iter().zip(&measures.lines).map(|(line, counted)| ("line", &line.name, counted));
    let counted =
        doors.chain(stairs).chain(drawn).map(|(kind, name, counted)| (titled(kind, name), counted.first_s.clone()));
    exits.chain(trains).chain(gates).chain(counted).collect()
}

fn title_of(kind: &GateKind, name: &str) -> String {
    titled(if matches!(kind, GateKind::Lanes(_)) { "gates" } else { "queue" }, name)
}

impl Operation {
    /// `None` unless the study is of normal operation.
    pub(super) fn of(world: &World, measures: &Measures) -> Option<Self> {
        let late_s = world.spec.is_operation.then(|| lateness_s(world, measures))?;
        let trips = trips(world, measures, &late_s);
        let mut by_ends = BTreeMap::<_, Vec<f64>>::new();
        trips.iter().for_each(|trip| by_ends.entry(trip.ends).or_default().push(trip.time_s));
        let journeys = by_ends.into_iter().filter_map(|((origin, destination), times_s)| {
            // A crowd or an exit without a name has only its number.
            let [origin, destination] = [("crowd", origin), ("exit", destination)]
                .map(|(kind, name)| if name.parse::<u32>().is_ok() { titled(kind, name) } else { name.into() });
            Some((format!("{origin} to {destination}"), Spread::of(times_s.into_iter())?))
        });
        let has_goal =
            |id: i64| world.population.spawns.get(id as usize - 1).is_none_or(|spawn| world.waits_for(spawn));
        let lines = world.spec.building.gate_lines.iter().zip(&measures.usage.fittings.gate_waits);
        let counted_once = lines.filter(|(line, _)| line.called_by().is_empty());
        let outside =
            world.population.arrivals.iter().filter(|arrival| !late_s.contains_key(&(i64::from(arrival.person) + 1)));
        let outside =
            outside.filter(|arrival| world.clock.seconds(arrival.due) + HELD_OUTSIDE_S < measures.end_s).count() as u32;
        let is_seated = |id: i64| {
            world.spec.crowds[measures.journey(id).crowd as usize].stays_seated
                && measures.usage.fittings.seated_s.contains_key(&id)
        };
        let inside =
            measures.journeys.iter().filter(|one| one.end_s.is_none() && has_goal(one.id) && !is_seated(one.id));
        let is_held = |&(&id, &late_s): &(&i64, &f64)| {
            late_s > HELD_OUTSIDE_S && world.spec.crowds[measures.journey(id).crowd as usize].train.is_none()
        };
        Some(Self {
            journey_time_s: Spread::of(trips.iter().map(|trip| trip.time_s)),
            journeys: journeys.collect(),
            gate_wait_s: waits_within(counted_once.flat_map(|(_, waits)| waits), [0.0, measures.end_s]),
            peak_minute: passages(world, measures)
                .into_iter()
                .map(|(name, times_s)| (name, busiest_minute(&times_s)))
                .collect(),
            unfinished: inside.count() as u32 + outside,
            held_outside: late_s.iter().filter(is_held).count() as u32 + outside,
        })
    }
}

impl ZoneLevel {
    fn of(series: &ZoneSeries, bands: Bands, span_s @ [from_s, to_s]: [f64; 2]) -> Option<Self> {
        const STEP_S: f64 = 5.0;
        let starts_s =
            (0..).map(|step| from_s + f64::from(step) * STEP_S).take_while(|start_s| start_s + 60.0 <= to_s + 1e-6);
        let density_per_m2 = series.density(span_s)?;
        let peak_minute_per_m2 =
            starts_s.filter_map(|start_s| series.density([start_s, start_s + 60.0])).fold(density_per_m2, f64::max);
        let [level_of_service, peak_minute_level] =
            [density_per_m2, peak_minute_per_m2].map(|density| LEVELS_OF_SERVICE[bands.level(density)].0);
        Some(Self { bands, density_per_m2, level_of_service, peak_minute_per_m2, peak_minute_level })
    }
}

impl WindowSummary {
    /// `None` unless the scene has a window, and the run has reached it.
    pub(super) fn of(world: &World, measures: &Measures) -> Option<Self> {
        let (spec, used) = (&*world.spec, &measures.usage.fittings);
        let span_s @ [from_s, to_s] = used.window_s?;
        let gates = spec.building.gate_lines.iter().map(|line| title_of(&line.kind, &line.name)).zip(&used.gate_waits);
        let trains =
            spec.trains.iter().zip(&used.trains).map(|(train, own)| (titled("train", &train.name), &own.waits));
        let is_within = |time_s: f64| from_s < time_s && time_s <= to_s;
        let count = |(name, times_s): (String, Vec<f64>)| {
            (name, times_s.into_iter().filter(|&time_s| is_within(time_s)).count() as u32)
        };
        let trips = trips(world, measures, &lateness_s(world, measures));
        let zones = world.setting().zones.iter().zip(&measures.zones).zip(world.zone_bands());
        Some(Self {
            from_s: rounded(from_s),
            to_s: rounded(to_s),
            is_whole_run: from_s == 0.0 && to_s == measures.end_s,
            is_busiest: matches!(spec.window, Some(Window::Busiest(_))),
            journey_time_s: Spread::of(trips.iter().filter(|trip| is_within(trip.end_s)).map(|trip| trip.time_s)),
            waits_s: gates
                .chain(trains)
                .filter_map(|(name, waits)| Some((name, waits_within(waits, span_s)?)))
                .collect(),
            counts: passages(world, measures).into_iter().map(count).collect(),
            zones: zones
                .filter_map(|((zone, series), bands)| Some((zone.name.clone(), ZoneLevel::of(series, bands, span_s)?)))
                .collect(),
        })
    }

    /// Its times in words, as in "the busiest 15 minutes, from 120 to 1020 s".
    pub fn label(&self) -> String {
        let (Self { from_s, to_s, .. }, minutes) = (self, (self.to_s - self.from_s) / 60.0);
        match self.is_busiest {
            _ if self.is_whole_run => format!("the whole run of {to_s:.0} s"),
            true => format!("the busiest {} minutes, from {from_s:.0} to {to_s:.0} s", (minutes * 10.0).round() / 10.0),
            false => format!("the time from {from_s:.0} to {to_s:.0} s"),
        }
    }
}
