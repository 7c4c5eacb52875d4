//! The rows of exits, lines, zones and jams in a closing summary.

use std::collections::BTreeMap;

use throng::{ExitSummary, Jam, LineSummary, Summary, ZoneSummary};

use super::print;

/// Rows of each kind. The files have them all.
const MOST_ROWS: usize = 12;

pub fn rows(
    exits: &BTreeMap<String, ExitSummary>,
    lines: &BTreeMap<String, LineSummary>,
    zones: &BTreeMap<String, ZoneSummary>,
    jams: &[Jam],
) -> Vec<[String; 2]> {
    let count = |count: u32| print::people(count as usize);
    let exits = exits.iter().map(|(name, exit)| {
        [
            format!("exit {name}"),
            count(exit.count) + &exit.last_s.map_or(String::new(), |time| format!(", the last at {time:.1} s")),
        ]
    });

    let zones = zones.iter().map(|(name, zone)| [format!("zone {name}"), describe_zone(zone)]);
    let jam = jams.iter().take(1).map(|jam @ Jam { near, duration_s, .. }| {
        let near = near.as_ref().map_or(String::new(), |near| format!(", near {near}"));
        ["worst jam".into(), format!("{duration_s:.0} s at {}{near}", jam.place())]
    });
    [first_rows(exits), crossings("line", lines), first_rows(zones), first_rows(jam)].concat()
}

fn crossings(kind: &str, lines: &BTreeMap<String, LineSummary>) -> Vec<[String; 2]> {
    first_rows(lines.iter().map(|(name, line)| {
        let flow = line.flow_per_s.map_or(String::new(), |flow| format!(", {flow:.2} per s"));
        [format!("{kind} {name}"), print::people(line.count as usize) + &flow]
    }))
}

/// Those of a recording's rows, and a run's own.
pub fn run_rows(summary: &Summary) -> Vec<[String; 2]> {
    let lifts = summary.lifts.iter().map(|(name, lift)| {
        let trips = if lift.trips == 1 { "1 trip".into() } else { format!("{} trips", lift.trips) };
        [format!("lift {name}"), format!("{} in {trips}", print::people(lift.count as usize))]
    });
    let services = summary.services.iter().map(|(name, service)| {
        let wait = service
            .wait_s
            .as_ref()
            .map(|wait| format!(", who waited {:.0} s on average and {:.0} s at most", wait.mean, wait.max));
        [format!("service {name}"), print::people(service.count as usize) + &wait.unwrap_or_default()]
    });
    let shared = rows(&summary.exits, &summary.lines, &summary.zones, &summary.jams);
    [
        shared,
        crossings("stairs", &summary.stairs),
        first_rows(lifts),
        crossings("door", &summary.doors),
        first_rows(services),
        behaviour(summary),
    ]
    .concat()
}

fn behaviour(Summary { groups, errands, contacts, exposure, .. }: &Summary) -> Vec<[String; 2]> {
    let groups = groups.iter().map(|(size, all)| {
        let [coherent, partially, totally] =
            [all.coherent_percent, all.partially_social_percent, all.totally_social_percent];
        let shares = format!(
            "coherent {coherent:.0} %, partially social {partially:.0} % and totally {totally:.0} % of the time"
        );
        [format!("groups of {size}"), format!("{}: {shares}", all.count)]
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

fn describe_zone(zone: &ZoneSummary) -> String {
    let Some((density, speed)) = zone.mean_density_per_m2.zip(zone.mean_speed_m_per_s) else { return "empty".into() };
    let steady = zone.steady.as_ref().and_then(|steady| {
        Some(format!("; {:.2} and {:.2} in steady flow", steady.density_per_m2, steady.speed_m_per_s?))
    });
    let late =
        zone.margin_s.filter(|&margin_s| margin_s < 0.0).map(|margin_s| format!("; {:.1} s TOO LATE", -margin_s));
    format!(
        "{density:.2} per m2 and {speed:.2} m/s on average{}{}",
        steady.unwrap_or_default(),
        late.unwrap_or_default()
    )
}

pub fn first_rows(rows: impl ExactSizeIterator<Item = [String; 2]>) -> Vec<[String; 2]> {
    let more = (rows.len() > MOST_ROWS)
        .then(|| ["...".into(), format!("and {} more in summary.json", rows.len() - MOST_ROWS)]);
    rows.take(MOST_ROWS).chain(more).collect()
}
