//! The parts of a run's report on normal operation, its window, and its gates, trains and stands.

use std::collections::BTreeMap;

use super::sections::map_pictures;
use super::{Fact, Page, Section, Table, figure};
use crate::error::excerpt;
use crate::measures::{Layer, Spread};
use crate::report::summary::Summary;
use crate::report::{Operation, WindowSummary, in_natural_order};

const SPREAD: [&str; 4] = ["Mean, s", "Median", "95th percentile", "Longest"];

fn spread_cells(spread: Option<Spread>) -> [String; 4] {
    spread.map_or([None; 4], |all| [all.mean, all.median, all.p95, all.max].map(Some)).map(|time_s| figure(time_s, 1))
}

/// A table of times, each under a name and with the number of people whom it is of.
fn times(caption: &str, kind: &str, all: &BTreeMap<String, Spread>) -> Option<Table> {
    let row = |(name, spread): (&String, &Spread)| {
        [&[name.clone(), spread.count.to_string()][..], &spread_cells(Some(*spread))].concat()
    };
    Table::new(caption, &[&[kind, "People"][..], &SPREAD].concat(), in_natural_order(all).map(row))
}

/// A table of head counts, with the highest first.
fn counts(caption: &str, heading: &str, all: &BTreeMap<String, u32>) -> Option<Table> {
    let mut rows = Vec::from_iter(in_natural_order(all).filter(|(_, count)| **count > 0));
    rows.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
    Table::new(caption, &["At", heading], rows.into_iter().map(|(name, count)| vec![name.clone(), count.to_string()]))
}

/// What stands in place of the evacuation time.
pub fn facts(summary: &Summary, all: &Operation) -> Vec<Fact> {
    let of_times = |label: &'static str, times: Option<Spread>| {
        times.map(|times| Fact {
            label,
            value: format!("{:.0} s", times.mean),
            detail: format!("95 % under {:.0} s", times.p95),
        })
    };
    let left_behind = (!summary.trains.is_empty()).then(|| Fact {
        label: "Left behind",
        value: summary.trains.values().map(|train| train.left_behind).sum::<u32>().to_string(),
        detail: format!("{} wait at the end", summary.trains.values().map(|train| train.still_waiting).sum::<u32>()),
    });
    [of_times("Mean journey time", all.journey_time_s), of_times("Mean wait at gates", all.gate_wait_s), left_behind]
        .into_iter()
        .flatten()
        .collect()
}

pub fn caution(all: &Operation) -> Option<String> {
    (all.held_outside > 0).then(|| {
        format!(
            "{} people entered late, since a queue reached the ground where they start. Their journey times include that, and \
             the waits at gates do not: give the queue more room.",
            all.held_outside
        )
    })
}

/// The tables of journeys, gates, trains, stands and peak flows, as far as a run has those.
pub fn tables(summary: &Summary) -> Vec<Table> {
    let journeys =
        summary.operation.as_ref().and_then(|all| times("Journey times", "Origin and destination", &all.journeys));
    let gates = in_natural_order(&summary.gates).map(|(name, gates)| {
        let sizes = [figure(gates.lanes.map(f64::from), 0), figure(gates.capacity_per_min, 0)];
        [
            &[name.clone()][..],
            &sizes,
            &[gates.count, gates.peak_minute].map(|count| count.to_string()),
            &spread_cells(gates.wait_s),
        ]
        .concat()
    });
    let columns = [&["Gates or queue", "Lanes", "Capacity, per min", "People", "Peak minute"][..], &SPREAD].concat();
    let gates = Table::new("Waits at gates and in queues", &columns, gates);
    let trains = in_natural_order(&summary.trains).map(|(name, train)| {
        let counts =
            [train.alighted, train.boarded, train.left_behind, train.still_waiting].map(|count| count.to_string());
        [&[name.clone()][..], &counts, &spread_cells(train.wait_s)].concat()
    });
    let columns = [&["Train", "Alighted", "Boarded", "Left behind", "Still waiting"][..], &SPREAD].concat();
    let trains = Table::new("Trains, and the waits for them", &columns, trains);
    let calls = in_natural_order(&summary.trains).filter_map(|(name, train)| {
        let rows = (1..).zip(&train.calls).map(|(number, call): (u32, _)| {
            let times = [Some(call.due_s), Some(call.opened_s), call.closed_s].map(|time_s| figure(time_s, 0));
            let counts = [call.arrived_with, call.alighted, call.boarded, call.left_with, call.left_behind]
                .map(|count| count.to_string());
            [&[number.to_string()][..], &times, &counts].concat()
        });
        let columns =
            ["Call", "Due, s", "Opened", "Closed", "Came with", "Alighted", "Boarded", "Left with", "Left behind"];
        Table::new(&format!("Calls of {}, which holds {}", excerpt(name), train.capacity), &columns, rows)
    });
    let stands = in_natural_order(&summary.stands).map(|(name, stand)| {
        let times =
            [stand.last_seated_s, stand.egress_time_s, Some(stand.green_guide_s)].map(|time_s| figure(time_s, 1));
        [&[name.clone(), stand.seats.to_string(), stand.people.to_string()][..], &times].concat()
    });
    let stands = Table::new("Stands", &["Stand", "Seats", "People", "Last seated, s", "Egress time, s", "Green Guide, s"], stands).map(|table| {
        table.without_blank_columns().noting(
            "The egress time runs from the release until the rows, aisles and gangways are empty. The Green Guide's is the people over \
             the flow of all aisles or all vomitories, at 66 per metre and minute on steps and 82 on the level. It takes them to be \
             evenly loaded, and has no time for walking.",
        )
    });
    let peaks = summary
        .operation
        .as_ref()
        .and_then(|all| counts("Peak-minute flows", "People in the busiest minute", &all.peak_minute));
    [journeys, gates, trains].into_iter().flatten().chain(calls).chain(stands).chain(peaks).collect()
}

impl Page {
    /// Adds the figures and the `maps` of a run's window, which is `None` if the run ended before it.
    pub fn add_window(&mut self, window: Option<&WindowSummary>, maps: &[(Layer, Vec<u8>)]) {
        let Some(window) = window else {
            return self.cautions.insert(0, "The run ended before its window began.".into());
        };
        let zones = in_natural_order(&window.zones).map(|(name, zone)| {
            let [mean, peak] = [zone.density_per_m2, zone.peak_minute_per_m2].map(|density| figure(density, 2));
            vec![
                name.clone(),
                zone.bands.name().into(),
                mean,
                zone.level_of_service.into(),
                peak,
                zone.peak_minute_level.into(),
            ]
        });
        let columns = ["Zone", "Bands", "Mean density, per m²", "Level", "In its busiest minute", "Level"];
        let journeys = window.journey_time_s.map(|times_s| ("whole journeys".into(), times_s));
        let tables = [
            Table::new("Level of service", &columns, zones),
            times(
                "Journeys and waits that ended in the window",
                "What",
                &window.waits_s.clone().into_iter().chain(journeys).collect(),
            ),
            counts("People who passed in the window", "People", &window.counts),
        ];
        let section = Section {
            title: if window.is_busiest { "The peak" } else { "The window" },
            text: format!("These figures and maps are of {}.", window.label()),
            tables: tables.into_iter().flatten().collect(),
            pictures: map_pictures(maps).collect(),
            ..Section::default()
        };
        self.sections.insert(1, section);
    }
}
