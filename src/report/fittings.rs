//! The figures of gate lines, trains and stands, as summaries hold them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::error::rounded;
use crate::measures::{CallMade, Clearing, Measures, Spread, TrainService, Wait, busiest_minute};
use crate::scenario::{GateKind, Stand};
use crate::scene::World;

/// The Green Guide's rates of passage on steps and on the level, in people per metre and second.
const GREEN_GUIDE_FLOWS: [f64; 2] = [66.0 / 60.0, 82.0 / 60.0];

/// The use of the lanes of a gate line that lead one way, or of a laid-out queue.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GateSummary {
    /// The number of its lanes. `None` for a queue.
    pub lanes: Option<u32>,
    /// The people whom those lanes can pass in a minute. `None` for a queue.
    pub capacity_per_min: Option<f64>,
    /// The people who passed.
    pub count: u32,
    /// The most who passed within one minute.
    pub peak_minute: u32,
    /// The time that they lost in the queue before it, in s. `None` if nobody has passed.
    pub wait_s: Option<Spread>,
}

/// The use of one train over all its calls.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TrainSummary {
    /// The most people that it carries.
    pub capacity: u32,
    /// The people who alighted.
    pub alighted: u32,
    /// The people who boarded.
    pub boarded: u32,
    /// The people who were left behind by one call or more.
    pub left_behind: u32,
    /// The people who are on the platform for it at the end.
    pub still_waiting: u32,
    /// The time from coming onto the platform to boarding, or to the end for those who still wait, in s. `None` if nobody
    /// has come.
    pub wait_s: Option<Spread>,
    /// The calls that have begun.
    pub calls: Vec<CallSummary>,
}

/// One call of a train. `left_with` is always `arrived_with - alighted + boarded`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CallSummary {
    /// Its time in the timetable, in s.
    pub due_s: f64,
    /// When its doors opened, in s.
    pub opened_s: f64,
    /// When they closed, in s. `None` if they are still open.
    pub closed_s: Option<f64>,
    /// The people aboard when they opened.
    pub arrived_with: u32,
    /// The people who alighted.
    pub alighted: u32,
    /// The people who boarded.
    pub boarded: u32,
    /// The people aboard when they closed.
    pub left_with: u32,
    /// Those on the platform when they closed: all if the train was full, and else those who were there when they opened.
    pub left_behind: u32,
}

/// The use of one stand.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StandSummary {
    /// The number of its seats.
    pub seats: u32,
    /// The people who have one of them.
    pub people: u32,
    /// When the last of those who came to their seats sat down, in s.
    pub last_seated_s: Option<f64>,
    /// The time from its `release` until the last person had left its rows, aisles and gangways, in s. `None` if nobody
    /// came, or someone is still there.
    pub egress_time_s: Option<f64>,
    /// The time that its fullest aisle, its gangway or its vomitories take at the Green Guide's rates, whichever is longest, in s.
    pub green_guide_s: f64,
}

/// The spread of the waits that ended within a span of time.
pub(super) fn waits_within<'a>(waits: impl IntoIterator<Item = &'a Wait>, [from_s, to_s]: [f64; 2]) -> Option<Spread> {
    let ended = waits.into_iter().filter_map(|wait| Some((wait.until_s?, wait.from_s)));
    Spread::of(
        ended.filter(|(until_s, _)| (from_s..=to_s).contains(until_s)).map(|(until_s, since_s)| until_s - since_s),
    )
}

/// When each of some waits ended, ascending.
pub(super) fn ends_of(waits: &[Wait]) -> Vec<f64> {
    let mut ends_s = Vec::from_iter(waits.iter().filter_map(|wait| wait.until_s));
    ends_s.sort_unstable_by(f64::total_cmp);
    ends_s
}

impl GateSummary {
    pub(super) fn all(World { spec, .. }: &World, measures: &Measures) -> BTreeMap<String, Self> {
        let lines = spec.building.gate_lines.iter().zip(&measures.usage.fittings.gate_waits).map(|(line, waits)| {
            let lanes =
                Some(&spec.building.doors[line.doors.clone()]).filter(|_| matches!(line.kind, GateKind::Lanes(_)));
            let summary = Self {
                lanes: lanes.map(|lanes| lanes.len() as u32),
                capacity_per_min: lanes
                    .map(|lanes| rounded(60.0 * lanes.iter().filter_map(|lane| lane.gate.max_flow_per_s).sum::<f64>())),
                count: waits.len() as u32,
                peak_minute: busiest_minute(&ends_of(waits)),
                wait_s: waits_within(waits, [0.0, measures.end_s]),
            };
            (line.name.clone(), summary)
        });
        lines.collect()
    }
}

impl TrainSummary {
    pub(super) fn all(world: &World, measures: &Measures) -> BTreeMap<String, Self> {
        let trains = world.spec.trains.iter().zip(&measures.usage.fittings.trains).enumerate();
        trains
            .map(|(index, (train, service))| (train.name.clone(), Self::of(world, index, service, measures.end_s)))
            .collect()
    }

    fn of(world: &World, index: usize, TrainService { calls, waits }: &TrainService, end_s: f64) -> Self {
        let train = &world.spec.trains[index];
        let first_door: usize = world.spec.trains[..index].iter().map(|other| other.doors.len()).sum();
        let doors = &world.population.alighting[first_door..][..train.doors.len()];
        let brought_until = |call: usize| doors.iter().map(|door| door.ends[call]).sum::<u32>();
        let summary = |(call, &CallMade { opened_s, closed_s, alighted, boarded }): (usize, &CallMade)| {
            let arrived_with =
                train.calls[call].load + brought_until(call) - call.checked_sub(1).map_or(0, brought_until);
            let (due_s, left_with) = (train.calls[call].at_s, arrived_with - alighted + boarded);
            CallSummary { due_s, opened_s, closed_s, arrived_with, alighted, boarded, left_with, left_behind: 0 }
        };
        let (mut calls, mut left_behind) = (Vec::from_iter(calls.iter().enumerate().map(summary)), 0);
        let there_by_s =
            |call: &CallSummary| call.closed_s.filter(|_| call.left_with >= train.capacity).unwrap_or(call.opened_s);
        for wait in waits {
            let until_s = wait.until_s.unwrap_or(f64::INFINITY) - 1.5 * world.clock.tick_s;
            let first = calls.partition_point(|call| there_by_s(call) < wait.from_s);
            let end = calls.partition_point(|call| call.closed_s.is_some_and(|closed_s| closed_s < until_s));
            calls[first..end.max(first)].iter_mut().for_each(|call| call.left_behind += 1);
            left_behind += u32::from(first < end);
        }
        Self {
            capacity: train.capacity,
            alighted: calls.iter().map(|call| call.alighted).sum(),
            boarded: calls.iter().map(|call| call.boarded).sum(),
            left_behind,
            still_waiting: waits.iter().filter(|wait| wait.until_s.is_none()).count() as u32,
            wait_s: Spread::of(waits.iter().map(|wait| wait.until_s.unwrap_or(end_s) - wait.from_s)),
            calls,
        }
    }
}

/// The flow out of a stand at the Green Guide's rates, in people per second.
pub(super) fn green_guide_flow(world: &World, stand: usize) -> f64 {
    let Stand { ref seating, has_stepped_vomitories, .. } = *world.spec.building.stands[stand];
    let ([stepped, level], seats) = (GREEN_GUIDE_FLOWS, &world.site.stands[stand].shape.seats);
    // Each seat goes to its nearest aisle, before or behind the vomitories' gangway. The fullest of those takes longest.
    let gangway_m = seating.vomitories.as_ref().map_or(0.0, |all| all.gangway.depths_m[0]);
    let mut served = vec![[0u32; 2]; seating.ribs.len()];
    for seat in seats {
        let aisle = if seating.is_bowl { seat.aisle % seating.blocks() } else { seat.aisle };
        served[aisle][usize::from(seat.row_m > gangway_m)] += 1;
    }
    let fullest = served.into_iter().flatten().max().unwrap_or(1);
    let one_aisle = seating.aisle_m * if seating.row.rise_m > 0.0 { stepped } else { level };
    let aisles = one_aisle * seats.len() as f64 / f64::from(fullest);
    let Some(all) = &seating.vomitories else { return aisles };
    let sides_with_aisles = |&block: &usize| {
        let [before, after] = [true, false].map(|is_before| seating.aisles().any(|rib| (rib <= block) == is_before));
        if seating.is_bowl { 2.0 } else { f64::from(before) + f64::from(after) }
    };
    let [front_m, back_m] = all.gangway.depths_m;
    let gangway = all.blocks.iter().map(sides_with_aisles).sum::<f64>() * (back_m - front_m) * level;
    let vomitories = all.blocks.len() as f64 * all.width_m * if has_stepped_vomitories { stepped } else { level };
    let to_front = if seating.is_open { one_aisle * seating.aisles().count() as f64 } else { 0.0 };
    aisles.min(gangway).min(vomitories) + to_front
}

impl StandSummary {
    pub(super) fn all(world: &World, measures: &Measures) -> BTreeMap<String, Self> {
        let (spec, used) = (&*world.spec, &measures.usage.fittings);
        let stands = world.site.stands.iter().zip(&used.stands).enumerate().map(|(index, (stand, clearing))| {
            let is_own = |crowd: u32| spec.crowds[crowd as usize].stand == Some(index);
            let people = world.population.spawns.iter().filter(|spawn| is_own(spawn.crowd)).count() as u32;
            let seated_s = used.seated_s.iter().filter(|(id, _)| is_own(measures.journey(**id).crowd));
            let release_s = spec.building.stands[index].release_s.unwrap_or(0.0);
            let summary = Self {
                seats: stand.shape.seats.len() as u32,
                people,
                last_seated_s: seated_s.map(|(_, &time_s)| time_s).reduce(f64::max),
                egress_time_s: if let Clearing::At(time_s) = *clearing {
                    Some(rounded((time_s - release_s).max(0.0)))
                } else {
                    None
                },
                green_guide_s: rounded(f64::from(people) / green_guide_flow(world, index)),
            };
            (stand.name.clone(), summary)
        });
        stands.collect()
    }
}
