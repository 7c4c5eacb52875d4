//! The parts of the report that runs and recordings share.

use std::collections::BTreeMap;

use super::chart::{Chart, Curve};
use super::{Fact, Picture, Player, Section, Table, base64, figure};
use crate::error::excerpt;
use crate::measures::{Layer, Measures, Spread};
use crate::report::figures::{ExitSummary, LineSummary, Opening, Travel, ZoneSummary};
use crate::report::in_natural_order;
use crate::report::results::{Pictures, Results};

/// The most points along a chart's curve.
const POINTS: usize = 300;
const OVERVIEW_CAPTION: &str = "The plan with people's paths. Warm colours show congestion, and the numbers are \
    those of the table of jams.";
const MAPS_METHOD: &str = "Local density counts the people in sight within 2 m of a person, the nearer ones \
    more, once a second. White ground has no value, or zero.";
const TIME: &str = "Time, s";
const OPENING: [&str; 3] = ["Clear width, m", "Steady, per m and s", "Peak, per m and s"];

/// The sections that the reports of runs and recordings share: the overview with its exits and jams, the curves, the
/// measures, the maps and the replay.
pub fn shared_sections(results: &Results<'_>, pictures: &Pictures) -> Vec<Section> {
    let overview = Picture { title: "Overview", caption: OVERVIEW_CAPTION, png: base64(&pictures.overview) };

    let tables = [exits(results), jams(results)].into_iter().flatten().collect();
    let measured = [lines(results), zones(results), travel(results.measures)].into_iter().flatten().collect();
    vec![
        Section { tables, pictures: vec![overview], ..Section::default() },
        Section { title: "Curves", charts: charts(results), ..Section::default() },
        Section { title: "Measures", tables: measured, ..Section::default() },
        Section {
            title: "Maps",
            text: MAPS_METHOD.into(),
            pictures: map_pictures(&pictures.maps).collect(),
            ..Section::default()
        },
        Section { title: "Replay", player: Some(Player::new(results, results.replay)), ..Section::default() },
    ]
}

pub fn map_pictures(maps: &[(Layer, Vec<u8>)]) -> impl Iterator<Item = Picture> {
    let maps = maps.iter().map(|(layer, png)| (layer.style(), png));
    maps.map(|(style, png)| Picture { title: style.title, caption: style.meaning, png: base64(png) })
}

pub fn crowding_facts(Results { jams, maps, setting, .. }: &Results<'_>) -> [Fact; 2] {
    let (value, detail) = jams.first().map_or(("None".into(), "no congestion lasted 5 s".into()), |jam| {
        let place = jam.near.as_ref().map_or(format!("at {}", jam.place()), |near| format!("near {}", excerpt(near)));
        (format!("{:.0} s", jam.duration_s), place)
    });
    let densest = maps.cells.iter().enumerate().max_by(|(_, a), (_, b)| a.peak_density.total_cmp(&b.peak_density));
    let (cell, sums) = densest.expect("a grid has cells");
    let place = format!("at {}", setting.site.show(maps.grid.rectangle(cell).centre()));
    let density = Fact {
        label: "Peak local density",
        value: format!("{:.1} per m²", sums.peak_density),
        detail: if sums.samples > 0.0 { place } else { String::new() },
    };
    [Fact { label: "Worst jam", value, detail }, density]
}

fn exits(Results { setting, measures, .. }: &Results<'_>) -> Option<Table> {
    let mut exits: Vec<_> = in_natural_order(ExitSummary::all(setting, measures)).collect();
    let doors = Vec::from_iter(setting.trains.iter().flat_map(|(_, doors)| &setting.exits[doors.clone()]));
    exits.retain(|(name, _)| doors.iter().all(|door| door.name != *name));
    exits.sort_by_key(|(_, exit)| std::cmp::Reverse(exit.count));
    let total: u32 = exits.iter().map(|(_, exit)| exit.count).sum();
    let rows = exits.into_iter().map(|(name, exit)| {
        let percent = figure(100.0 * f64::from(exit.count) / f64::from(total.max(1)), 0);
        let figures = [name, exit.count.to_string(), percent, figure(exit.flow_per_s, 2)];
        [&figures[..], &opening_cells(exit.opening), &[figure(exit.last_s, 1)]].concat()
    });
    Table::new(
        "Exit use",
        &[&["Exit", "People", "Share, %", "Flow, per s"], &OPENING[..], &["Last person, s"]].concat(),
        rows,
    )
}

fn opening_cells(opening: Option<Opening>) -> [String; 3] {
    let figures = opening.map_or([None; 3], |one| [Some(one.width_m), one.flow_per_m_s, one.peak_flow_per_m_s]);
    figures.map(|value| figure(value, 2))
}

fn jams(results: &Results<'_>) -> Option<Table> {
    let rows = (1..).zip(results.jams).map(|(number, jam)| {
        vec![
            format!("{number}. {}", jam.near.as_ref().map_or(String::new(), |near| format!("Near {near}"))),
            jam.place(),
            figure(jam.duration_s, 0),
            format!("{:.0} to {:.0}", jam.from_s, jam.to_s),
            figure(jam.area_m2, 1),
            figure(jam.peak_density_per_m2, 1),
        ]
    });
    Table::new("Worst jams", &["Jam", "Place, m", "Duration, s", "Between, s", "Area, m²", "Local peak, per m²"], rows)
}

fn lines(Results { setting, measures, .. }: &Results<'_>) -> Option<Table> {
    crossings("Lines", ["Line", "Passages forward", "Passages back"], LineSummary::all(setting, measures))
}

pub fn crossings(
    caption: &'static str,
    [kind, forward, back]: [&str; 3],
    lines: BTreeMap<String, LineSummary>,
) -> Option<Table> {
    let mut lines: Vec<_> = in_natural_order(lines).collect();
    lines.sort_by_key(|(_, line)| std::cmp::Reverse(line.count));
    let widths = if lines.iter().any(|(_, line)| line.opening.is_some()) { OPENING.len() } else { 0 };
    let rows = lines.into_iter().map(|(name, line)| {
        let counts = [line.count, line.forward, line.backward].map(|count| count.to_string());
        let (flow, times) = (figure(line.flow_per_s, 2), [line.first_s, line.last_s].map(|time_s| figure(time_s, 1)));
        [&[name][..], &counts, &[flow], &opening_cells(line.opening)[..widths], &times].concat()
    });
    let columns = [&[kind, "People", forward, back, "Flow, per s"], &OPENING[..widths], &["First, s", "Last, s"]];
    Table::new(caption, &columns.concat(), rows)
}

fn zones(Results { setting, measures, .. }: &Results<'_>) -> Option<Table> {
    let rows = in_natural_order(ZoneSummary::all(setting, measures)).map(|(name, zone)| {
        let figures =
            [zone.mean_density_per_m2, zone.peak_density_per_m2, zone.mean_speed_m_per_s].map(|value| figure(value, 2));
        let steady = zone.steady.map_or("–".into(), |steady| {
            format!("{:.2} at {} m/s", steady.density_per_m2, figure(steady.speed_m_per_s, 2))
        });
        [&[name, figure(zone.area_m2, 1)][..], &figures, &[steady, figure(zone.clearance_time_s, 1)]].concat()
    });
    let columns = [
        "Zone",
        "Area, m²",
        "Mean density, per m²",
        "Peak density, per m²",
        "Mean speed, m/s",
        "Density in steady flow",
        "Clear at, s",
    ];
    Table::new("Zones", &columns, rows)
}

fn travel(measures: &Measures) -> Option<Table> {
    let Travel { time_s, distance_m, delay_s } = Travel::of(measures);
    let row = |(name, spread): (&str, Option<Spread>)| {
        let Spread { mean, median, p95, max, .. } = spread?;
        Some([&[name.into()][..], &[mean, median, p95, max].map(|value| figure(value, 1))].concat())
    };
    let rows = [("Travel time, s", time_s), ("Distance, m", distance_m), ("Delay, s", delay_s)];
    Table::new(
        "Journeys that ended",
        &["Per person", "Mean", "Median", "95th percentile", "Highest"],
        rows.into_iter().filter_map(row),
    )
}

fn count_at(times_s: &[f64], instant_s: f64) -> f64 {
    times_s.partition_point(|&time| time <= instant_s + 1e-9) as f64
}

/// The curve N(t): how many people have passed an exit or a line by each time. `times_s` holds when each one passed.
fn count_curve(name: &str, times_s: &[f64], measures: &Measures) -> Curve {
    (
        name.into(),
        measures.instants(POINTS).into_iter().map(|instant| (instant, Some(count_at(times_s, instant)))).collect(),
    )
}

fn present_curve(name: &str, measures: &Measures) -> Curve {
    let [mut starts, mut ends]: [Vec<f64>; 2] = [
        measures.journeys.iter().map(|journey| journey.start_s).collect(),
        measures.journeys.iter().filter_map(|journey| journey.end_s).collect(),
    ];
    starts.sort_unstable_by(f64::total_cmp);
    ends.sort_unstable_by(f64::total_cmp);
    let present = |instant: f64| (instant, Some(count_at(&starts, instant) - count_at(&ends, instant)));
    (name.into(), measures.instants(POINTS).into_iter().map(present).collect())
}

fn charts(Results { setting, measures, .. }: &Results<'_>) -> Vec<Chart> {
    let (instants, leaving) = (measures.instants(POINTS), measures.leaving_times(setting));
    let window_s = ((measures.end_s - measures.start_s) / 100.0).ceil().max(2.0) * 5.0;
    let flow_curve = |name: &str, times_s: &[f64]| {
        let flow = |&instant: &f64| {
            let (from_s, to_s) =
                ((instant - window_s / 2.0).max(measures.start_s), (instant + window_s / 2.0).min(measures.end_s));
            (instant, (to_s > from_s).then(|| (count_at(times_s, to_s) - count_at(times_s, from_s)) / (to_s - from_s)))
        };
        (name.into(), instants.iter().map(flow).collect())
    };
    let mut charts = vec![Chart::new("People present", TIME, [present_curve("everyone", measures)].into_iter())];
    let exits: Vec<_> = setting.exits.iter().map(|exit| &exit.name).zip(&leaving).collect();
    let lines =
        setting.lines.iter().map(|line| &line.name).zip(measures.lines.iter().map(|line| &line.first_s)).collect();
    let doors = setting.doors.iter().map(|door| &door.name).zip(measures.usage.doors.iter().map(|door| &door.first_s));
    let stairs = setting
        .site
        .stairs
        .iter()
        .map(|stairs| &stairs.name)
        .zip(measures.usage.stairs.iter().map(|stairs| &stairs.first_s));
    let kinds = [("exit", exits), ("line", lines), ("door", doors.collect()), ("stair", stairs.collect())];
    // A periodic floor gets no charts of counts and flows. They would show the first lap, and then no flow at all.
    for (kind, mut counters) in kinds.into_iter().filter(|_| setting.site.periodic.is_none()) {
        counters.sort_by_key(|(_, times)| std::cmp::Reverse(times.len()));
        let counts = counters.iter().map(|(name, times)| count_curve(name, times, measures));
        charts.push(Chart::new(format!("People past each {kind}"), TIME, counts));
        let flows = counters.iter().map(|(name, times)| flow_curve(name, times));
        charts.push(Chart::new(format!("Flow at each {kind}, per s (mean over {window_s} s)"), TIME, flows));
    }
    for (title, is_density) in [("Density in each zone, per m²", true), ("Speed in each zone, m/s", false)] {
        let curves = setting.zones.iter().zip(&measures.zones).map(|(zone, series)| {
            let value = |span_s| if is_density { series.density(span_s) } else { series.spent(span_s).speed_m_per_s() };
            (
                zone.name.clone(),
                instants
                    .array_windows()
                    .map(|&[from_s, to_s]| (from_s.midpoint(to_s), value([from_s, to_s])))
                    .collect(),
            )
        });
        charts.push(Chart::new(title, TIME, curves));
    }
    charts.into_iter().flatten().collect()
}
