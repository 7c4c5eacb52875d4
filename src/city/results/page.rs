//! The report of a city's run.

use super::pictures::{ACTIVITY_KINDS, KINDS, STAGE_KINDS};
use super::{CityResults, CitySummary};
use crate::city::keys::{DAY_S, HOUR_S, show_clock};
use crate::city::{Activity, Census};
use crate::engine::Status;
use crate::error::{Fault, excerpt};
use crate::report::html::run::listing;
use crate::report::html::{Chart, Fact, Page, Picture, Section, Table, base64, figure};

const UNCALIBRATED: &str = "The schedule, the speeds and the rates are the scenario's, and its defaults only illustrate. Fit them to data before relying on a figure.";
const DETECTORS: &str = "Detectors see only what people did. Precision is the share of flagged days that were made outliers, and recall the share of made ones that were flagged. A detector that has nobody to judge, or that would flag most people, cannot tell and flags nobody.";
/// About the most points that one curve of a chart has.
const MOST_POINTS: usize = 600;

/// The pictures of a city's report, as PNG, and the data for its chart of the evacuation.
pub struct CityPictures {
    /// For each alarm, the times after it at which people were safe, ascending.
    pub safe_after_s: Vec<Vec<f64>>,
    pub people: Vec<Vec<u8>>,
    pub communities: Option<Vec<u8>>,
    pub flows: Vec<u8>,
}

fn picture(title: &'static str, png: &[u8]) -> Picture {
    Picture { title, caption: "", png: base64(png) }
}

fn minutes(span_s: impl Into<Option<f64>>) -> String {
    figure(span_s.into().map(|span_s| span_s / 60.0), 1)
}

/// A chart of the censuses over time. Each of `curves` is the index and the name of an activity or a stage of
/// infection. `kinds` maps that index to the colour in `KINDS` that the pictures use too.
fn chart(
    title: &str,
    censuses: &[Census],
    curves: &[(usize, &str)],
    kinds: &[usize],
    count: fn(&Census, usize) -> u32,
) -> Option<Chart> {
    let is_long = censuses[censuses.len() - 1].time_s > 3.0 * DAY_S;
    let (unit_s, label) =
        if is_long { (DAY_S, "Days from the first midnight") } else { (HOUR_S, "Hours from the first midnight") };
    let shown = censuses.iter().step_by(censuses.len().div_ceil(MOST_POINTS)).chain(censuses.last());
    let curve = |&(kind, name): &(usize, &str)| {
        (name.into(), shown.clone().map(|census| (census.time_s / unit_s, Some(count(census, kind).into()))).collect())
    };
    Some(
        Chart::new(title, label, curves.iter().map(curve))?
            .coloured(curves.iter().map(|&(class, _)| KINDS[kinds[class]])),
    )
}

fn clearance_chart(summary: &CitySummary, safe_after_s: &[Vec<f64>]) -> Option<Chart> {
    let curves = summary.evacuations.iter().zip(safe_after_s).map(|(clearance, times_s)| {
        let points = times_s.iter().zip(1..).map(|(time_s, count)| (time_s / 60.0, Some(f64::from(count))));
        let shown = points.clone().step_by(times_s.len().div_ceil(MOST_POINTS).max(1)).chain(points.last());
        (show_clock(clearance.alarm_s), [(0.0, Some(0.0))].into_iter().chain(shown).collect())
    });
    Chart::new("People who are safe", "Minutes from the alarm", curves)
}

pub fn city_page(results: &CityResults<'_>, summary: &CitySummary, pictures: &CityPictures) -> Page {
    let (city, censuses) = (results.city, &results.censuses);

    let peak = censuses.iter().rev().max_by_key(|census| census.under_way()).expect("there is a census");
    let stages = city.spec.contagion.iter().filter_map(|contagion| {
        chart("People in each stage", censuses, &Vec::from_iter(contagion.stages()), &STAGE_KINDS, |census, stage| {
            census.stages[stage]
        })
    });
    let clearances = summary.evacuations.iter().map(|one| {
        [show_clock(one.alarm_s)]
            .into_iter()
            .chain([one.half_s, one.nine_tenths_s, one.all_s].map(minutes))
            .chain([one.not_safe.to_string()])
            .collect()
    });
    let clearances = Table::new(
        "Minutes from the alarm until people are safe",
        &["Alarm", "50 %", "90 %", "100 %", "Not safe at the end"],
        clearances,
    );
    let detections = summary.outliers.iter().map(|(kind, one)| {
        let counts = [one.made, one.flagged, one.found].map(|count| count.to_string());
        [kind.clone()]
            .into_iter()
            .chain(counts)
            .chain(
                [one.precision, one.recall]
                    .map(|share| if one.cannot_tell { "cannot tell".into() } else { figure(share, 2) }),
            )
            .collect()
    });
    let detections =
        Table::new("People's days", &["Kind", "Made", "Flagged", "Both", "Precision", "Recall"], detections);
    let people = pictures.people.iter().map(|png| picture("Where people are", png));
    Page {
        title: if summary.name.is_empty() { "A city".into() } else { excerpt(&summary.name) },
        headline: summary.headline(),
        title_page: None,
        is_alarming: summary.status != Status::Complete,
        facts: vec![
            Fact {
                label: "People",
                value: summary.people.to_string(),
                detail: format!("in {} buildings", summary.buildings),
            },
            Fact {
                label: if summary.evacuations.is_empty() { "Trips" } else { "Trips before the alarm" },
                value: summary.trips.to_string(),
                detail: format!("{} unfinished", summary.unfinished_trips),
            },
            Fact {
                label: "Most under way",
                value: peak.under_way().to_string(),
                detail: format!("at {}", show_clock(peak.time_s)),
            },
        ],
        cautions: [UNCALIBRATED.into()].into_iter().chain(city.warnings().iter().map(Fault::as_caution)).collect(),
        sections: vec![
            Section {
                title: "Evacuation",
                tables: clearances.into_iter().collect(),
                charts: clearance_chart(summary, &pictures.safe_after_s).into_iter().collect(),
                ..Section::default()
            },
            Section { title: "Spread", charts: stages.collect(), ..Section::default() },
            states(results),
            Section { title: "The city by the clock", pictures: people.collect(), ..Section::default() },
            travel(summary, pictures),
            friends(summary, pictures),
            Section {
                title: "Outliers",
                text: DETECTORS.into(),
                tables: detections.into_iter().collect(),
                ..Section::default()
            },
            inputs(results, summary),
        ],
    }
}

fn states(CityResults { city, censuses, .. }: &CityResults<'_>) -> Section {
    let named = Vec::from_iter(city.activities().into_iter().map(|activity| (activity as usize, activity.name())));
    let moving = Vec::from_iter(
        named
            .iter()
            .copied()
            .filter(|&(class, _)| [Activity::Travelling, Activity::Fleeing].contains(&Activity::ALL[class])),
    );
    let charts = [("People in each state", &named), ("People under way", &moving)]
        .map(|(title, curves)| chart(title, censuses, curves, &ACTIVITY_KINDS, |census, class| census.doing[class]));
    let hourly = censuses.iter().filter(|census| census.time_s % HOUR_S == 0.0).map(|census| {
        [show_clock(census.time_s)]
            .into_iter()
            .chain(named.iter().map(|&(class, _)| census.doing[class].to_string()))
            .collect()
    });
    let columns = Vec::from_iter(["Time"].into_iter().chain(named.iter().map(|&(_, name)| name)));
    Section {
        title: "States",
        charts: charts.into_iter().flatten().collect(),
        tables: Table::new("People by the hour", &columns, hourly).into_iter().collect(),
        ..Section::default()
    }
}

fn travel(summary: &CitySummary, pictures: &CityPictures) -> Section {
    let modes = summary.modes.iter().map(|(name, one)| {
        vec![
            name.clone(),
            one.time_s.count.to_string(),
            figure(one.distance_m.mean, 0),
            minutes(one.time_s.mean),
            minutes(one.time_s.p95),
        ]
    });
    let table = Table::new(
        "Finished trips",
        &["Mode", "Trips", "Mean length, m", "Mean time, min", "95th percentile, min"],
        modes,
    );
    Section {
        title: "Travel",
        tables: table.into_iter().collect(),
        pictures: vec![picture("Flows", &pictures.flows)],
        ..Section::default()
    }
}

fn friends(summary: &CitySummary, pictures: &CityPictures) -> Section {
    let rows = summary.friends.iter().flat_map(|friends| {
        [
            ("Friendships", friends.friendships.to_string()),
            ("Communities", friends.communities.len().to_string()),
            ("Modularity", figure(friends.modularity, 4)),
            ("Mean time of a trip near a friend, s", figure(friends.together_s, 2)),
        ]
    });
    Section {
        title: "Friends",
        tables: Table::new("The graph", &[], rows.map(|(name, value)| vec![name.into(), value])).into_iter().collect(),
        pictures: pictures.communities.iter().map(|png| picture("Communities", png)).collect(),
        ..Section::default()
    }
}

fn inputs(CityResults { city, .. }: &CityResults<'_>, summary: &CitySummary) -> Section {
    let run = [
        ("Version", Some(format!("Throng {}", summary.version))),
        ("Seed", Some(summary.seed.to_string())),
        ("Map", summary.credit.clone()),
        ("Projection", summary.crs.as_deref().map(excerpt)),
        ("Device", Some(summary.device.clone())),
        ("SHA-256 of the inputs", Some(summary.inputs_sha256.clone())),
    ];
    let overrides = city.provenance.texts[1..].iter().map(|text| ("Override", Some(excerpt(text))));
    let rows = run.into_iter().chain(overrides).filter_map(|(name, value)| Some(vec![name.into(), value?]));
    Section {
        title: "Inputs",
        tables: Table::new("Run", &[], rows).into_iter().collect(),
        listings: vec![listing(&city.provenance.texts[0])],
        ..Section::default()
    }
}
