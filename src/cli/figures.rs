//! The rows for exits, lines, zones and jams in the summary that a command prints when it ends.

use std::collections::BTreeMap;

use throng::Summary;
use throng::commands::Opening;
use throng::results::{
    ExitSummary, FireOutcome, FloorSummary, Jam, LineSummary, Spread, Timeliness, TrainSummary, ZoneSummary,
    in_natural_order,
};

use super::print;

/// The most rows of each kind, such as exits, that are printed. The result files have them all.
const MOST_ROWS: usize = 12;

pub fn rows(
    exits: &BTreeMap<String, ExitSummary>,
    lines: &BTreeMap<String, LineSummary>,
    zones: &BTreeMap<String, ZoneSummary>,
    jams: &[Jam],
) -> Vec<[String; 2]> {
    let count = |count: u32| print::people(count as usize);
    let exits = in_natural_order(exits).map(|(name, exit)| {
        [
            format!("exit {name}"),
            count(exit.count)
                + &exit.last_s.map_or(String::new(), |time| format!(", the last at {time:.1} s"))
                + &flows(exit.flow_per_s, exit.opening),
        ]
    });

    let zones = in_natural_order(zones).map(|(name, zone)| [format!("zone {name}"), describe_zone(zone)]);
    let jam = jams.iter().take(1).map(|jam @ Jam { near, duration_s, .. }| {
        let near = near.as_ref().map_or(String::new(), |near| format!(", near {near}"));
        ["worst jam".into(), format!("{duration_s:.0} s at {}{near}", jam.place())]
    });
    [first_rows(exits), crossings("line", in_natural_order(lines)), first_rows(zones), first_rows(jam)].concat()
}

fn crossings<'a>(kind: &str, lines: impl ExactSizeIterator<Item = (&'a String, &'a LineSummary)>) -> Vec<[String; 2]> {
    first_rows(lines.map(|(name, line)| {
        [format!("{kind} {name}"), print::people(line.count as usize) + &flows(line.flow_per_s, line.opening)]
    }))
}

fn flows(flow_per_s: Option<f64>, opening: Option<Opening>) -> String {
    let per_metre = opening.and_then(|Opening { width_m, flow_per_m_s, peak_flow_per_m_s, .. }| {
        Some(format!(
            " through {width_m:.2} m ({:.2} per m and s, {:.2} at the peak)",
            flow_per_m_s?, peak_flow_per_m_s?
        ))
    });
    flow_per_s.map_or(String::new(), |flow| format!(", {flow:.2} per s{}", per_metre.unwrap_or_default()))
}

/// The rows printed after a run: exits, lines, zones and jams as for a recording, and then the rows that only runs
/// have.
pub fn run_rows(summary: &Summary) -> Vec<[String; 2]> {
    let lifts = in_natural_order(&summary.lifts).map(|(name, lift)| {
        let trips = if lift.trips == 1 { "1 trip".into() } else { format!("{} trips", lift.trips) };
        [format!("lift {name}"), format!("{} in {trips}", print::people(lift.count as usize))]
    });
    let services = in_natural_order(&summary.services).map(|(name, service)| {
        let wait = service
            .wait_s
            .as_ref()
            .map(|wait| format!(", who waited {:.0} s on average and {:.0} s at most", wait.mean, wait.max));
        [format!("service {name}"), print::people(service.count as usize) + &wait.unwrap_or_default()]
    });
    let floors =
        in_natural_order(&summary.floors).filter(|(_, floor)| summary.floors.len() > 1 || floor.verdict.is_some());
    let floors = Vec::from_iter(floors.filter_map(|(name, &floor)| Some([format!("floor {name}"), clearance(floor)?])));
    let mut rooms = Vec::from_iter(in_natural_order(&summary.rooms).map(|(name, room)| (name, room.clearance)));
    let badness =
        |room: FloorSummary| (room.verdict.filter(|&verdict| verdict > Timeliness::InTime), room.lateness_s());
    rooms.sort_by(|a, b| badness(b.1).partial_cmp(&badness(a.1)).expect("times are numbers"));
    let rooms =
        Vec::from_iter(rooms.into_iter().filter_map(|(name, room)| Some([format!("room {name}"), clearance(room)?])));
    let is_lane = |name: &str| {
        summary.gates.keys().any(|gates| {
            name.strip_prefix(gates).is_some_and(|rest| rest.trim().chars().all(|digit| digit.is_ascii_digit()))
        })
    };
    let mut doors = Vec::from_iter(in_natural_order(&summary.doors).filter(|(name, _)| !is_lane(name)));
    if doors.len() > MOST_ROWS {
        doors.sort_by_key(|(_, door)| std::cmp::Reverse(door.count));
    }
    let mut exits = summary.exits.clone();
    exits.retain(|name, _| !summary.trains.keys().any(|train| name.starts_with(&format!("{train} door "))));
    let shared = rows(&exits, &summary.lines, &summary.zones, &summary.jams);
    [
        safety(summary),
        operation(summary),
        shared,
        first_rows(floors.into_iter()),
        first_rows(rooms.into_iter()),
        crossings("stairs", in_natural_order(&summary.stairs)),
        first_rows(lifts),
        crossings("door", doors.into_iter()),
        first_rows(services),
        behaviour(summary),
        happenings(summary),
    ]
    .concat()
}

/// The rows of journeys, gates, trains and stands, and of the window.
fn operation(Summary { operation, window, gates, trains, stands, .. }: &Summary) -> Vec<[String; 2]> {
    let times = |verb: &str, spread: Option<Spread>| {
        spread.map_or(String::new(), |all| {
            format!(", who {verb} {:.0} s on average and {:.0} s at most", all.mean, all.max)
        })
    };
    let journeys = Vec::from_iter(operation.iter().flat_map(|all| in_natural_order(&all.journeys)));
    let journeys = journeys
        .into_iter()
        .map(|(ends, spread)| [ends.clone(), print::people(spread.count) + &times("took", Some(*spread))]);
    let gates = in_natural_order(gates).map(|(name, gates)| {
        let kind = if gates.lanes.is_some() { "gates" } else { "queue" };
        [
            format!("{kind} {name}"),
            format!(
                "{}{}; {} in the peak minute",
                print::people(gates.count as usize),
                times("waited", gates.wait_s),
                gates.peak_minute
            ),
        ]
    });
    let trains = in_natural_order(trains).map(|(name, train)| {
        let TrainSummary { alighted, boarded, left_behind, wait_s, .. } = *train;
        [
            format!("train {name}"),
            format!("{alighted} alighted and {boarded} boarded{}; {left_behind} left behind", times("waited", wait_s)),
        ]
    });
    let stands = in_natural_order(stands).map(|(name, stand)| {
        let seated = stand.last_seated_s.map_or(String::new(), |time_s| format!(", the last seated at {time_s:.0} s"));
        let egress = stand
            .egress_time_s
            .map(|time_s| format!("; empty after {time_s:.0} s, and by the Green Guide {:.0} s", stand.green_guide_s));
        [
            format!("stand {name}"),
            format!(
                "{} in {} seats{seated}{}",
                print::people(stand.people as usize),
                stand.seats,
                egress.unwrap_or_default()
            ),
        ]
    });
    let levels = Vec::from_iter(window.iter().flat_map(|window| in_natural_order(&window.zones))).into_iter().map(
        |(name, zone)| {
            let (level, peak, density) = (zone.level_of_service, zone.peak_minute_level, zone.peak_minute_per_m2);
            [
                format!("  {name}"),
                format!(
                    "level {level}, and {peak} in its busiest minute at {density:.2} per m2 ({})",
                    zone.bands.name()
                ),
            ]
        },
    );
    let window = Vec::from_iter(window.iter().map(|window| ["window".into(), window.label()]));
    [first_rows(journeys), first_rows(gates), first_rows(trains), first_rows(stands), window, first_rows(levels)]
        .concat()
}

fn safety(Summary { fire, alarms, refuges, helped, hand_calculation, lifts, .. }: &Summary) -> Vec<[String; 2]> {
    let fire = FireOutcome::of(fire).map(|fire| ["fire".into(), fire.judgement()]);
    let rest = match (lifts.values().any(|lift| lift.count > 0), helped.is_some_and(|count| count > 0)) {
        (true, true) => "; it leaves out lifts and helpers",
        (true, false) => "; it leaves out lifts",
        (false, true) => "; it leaves out helpers",
        (false, false) => "",
    };
    let by_hand = hand_calculation
        .iter()
        .map(|all| ["by hand".into(), format!("{:.1} s, governed by {}{rest}", all.time_s, all.governing)]);
    let alarms = in_natural_order(alarms).map(|(name, alarm)| {
        let warned = print::people(alarm.warned as usize);
        [
            format!("alarm {name}"),
            alarm.sounded_s.map_or("never triggered".into(), |time_s| format!("at {time_s:.1} s, for {warned}")),
        ]
    });
    let refuges = in_natural_order(refuges).map(|(name, refuge)| {
        let fetched = if refuge.fetched > 0 { format!("; {} fetched", refuge.fetched) } else { String::new() };
        [format!("refuge {name}"), format!("{} of {} places taken{fetched}", refuge.count, refuge.capacity)]
    });
    let helped = helped.map(|count| ["helped".into(), print::people(count as usize)]);
    fire.into_iter().chain(by_hand).chain(first_rows(alarms)).chain(first_rows(refuges)).chain(helped).collect()
}

fn behaviour(Summary { groups, errands, contacts, exposure, .. }: &Summary) -> Vec<[String; 2]> {
    let groups = groups.iter().map(|(size, all)| {
        let [coherent, partially, totally] =
            [all.coherent_percent, all.partially_social_percent, all.totally_social_percent];
        let shares = format!(
            "coherent {coherent:.0} %, partially social {partially:.0} % and totally {totally:.0} % of the time"
        );
        let formation = all.formation.map_or(String::new(), |shape| {
            let depth = shape.depth_m.map_or(String::new(), |depth_m| format!(", the middle {depth_m:.2} m back"));
            format!("; {:.2} m wide{depth}", shape.width_m)
        });
        [format!("groups of {size}"), format!("{}: {shares}{formation}", all.count)]
    });
    let errands = errands.iter().map(|all| ["errands".into(), format!("{} of {} goals met", all.met, all.goals)]);
    let contacts = contacts.iter().filter_map(|all| {
        Some(["contacts".into(), format!("{} episodes, {:.1} s per person", all.episodes, all.per_person_s?.mean)])
    });
    let exposure = exposure.iter().filter_map(|all| {
        Some([
            "exposure".into(),
            format!("{:.3} particles per person, from {} infectious", all.dose?.mean, all.infectious),
        ])
    });
    groups.chain(errands).chain(contacts).chain(exposure).collect()
}

/// The rows of named states and their outbursts, and of how people moved where nobody leaves.
fn happenings(Summary { states, outbursts, circulation, .. }: &Summary) -> Vec<[String; 2]> {
    let states = states.iter().map(|(name, state)| {
        let (mean, peak, entries) = (state.mean.unwrap_or(0.0), state.peak, state.entries);
        [format!("state {name}"), format!("{mean:.1} people on average, {peak} at most; entered {entries} times")]
    });
    let largest = outbursts.iter().max_by_key(|outburst| outburst.peak).map(|one| {
        ["largest outburst".into(), format!("{} people, for {:.0} s from {:.0} s", one.peak, one.length_s, one.start_s)]
    });
    let alignment = circulation
        .as_ref()
        .and_then(|all| all.alignment)
        .map(|alignment| ["alignment".into(), format!("{alignment:.2} at the end, where 1 is everyone going one way")]);
    first_rows(states).into_iter().chain(largest).chain(alignment).collect()
}

fn describe_zone(zone: &ZoneSummary) -> String {
    let means = match (zone.mean_density_per_m2.filter(|&density| density > 0.0), zone.mean_speed_m_per_s) {
        (Some(density), Some(speed)) => format!("{density:.2} per m2 and {speed:.2} m/s on average"),
        (Some(density), None) => format!("{density:.2} per m2 on average"),
        (None, _) => "empty".into(),
    };
    let steady = zone.steady.as_ref().and_then(|steady| {
        Some(format!("; {:.2} and {:.2} in steady flow", steady.density_per_m2, steady.speed_m_per_s?))
    });
    means + &steady.unwrap_or_default() + &timeliness(zone.clearance())
}

/// When a floor or a room was clear. `None` if nobody came there.
fn clearance(one: FloorSummary) -> Option<String> {
    let state = if one.occupied { "still occupied".into() } else { format!("clear at {:.1} s", one.clearance_time_s?) };
    Some(state + &timeliness(one))
}

fn timeliness(FloorSummary { verdict, margin_s, .. }: FloorSummary) -> String {
    match (verdict, margin_s) {
        (Some(Timeliness::InTime), Some(margin_s)) => format!("; {margin_s:.1} s to spare with this seed"),
        (Some(verdict), Some(margin_s)) => format!("; {:.1} s {verdict}", -margin_s),
        (Some(verdict), None) => format!("; {verdict}"),
        (None, _) => String::new(),
    }
}

pub fn first_rows(rows: impl ExactSizeIterator<Item = [String; 2]>) -> Vec<[String; 2]> {
    let more = (rows.len() > MOST_ROWS)
        .then(|| ["...".into(), format!("and {} more in summary.json", rows.len() - MOST_ROWS)]);
    rows.take(MOST_ROWS).chain(more).collect()
}
