//! The report of a recording, and that of two side by side.

use super::chart::{Chart, Curve};
use super::sections::{crowding_facts, map_pictures, shared_sections};
use super::{Fact, Page, Section, Table, figure};
use crate::error::excerpt;
use crate::measures::Spread;
use crate::measures::shape::{MEASURES, Scales, Shape};
use crate::report::analysis::shape_values;
use crate::report::analysis::{Contrast, RecordingSummary};
use crate::report::results::{Pictures, Results};

const OWN_REPORTS: &str =
    "The folders 1 and 2 beside this file hold each recording's own report, with its curves and its replay.";
/// The measures of a path's shape whose distributions the report draws.
const DRAWN: [&str; 4] = ["speed_m_per_s", "mean_turn_deg", "mean_fractal_dimension", "speed_entropy"];
/// The most points along the curve of a distribution.
const POINTS: usize = 200;

/// What a page needs to know of one recording.
pub struct Analyzed {
    pub scales: Scales,
    pub name: String,
    pub summary: RecordingSummary,
    pub shapes: Vec<Shape>,
    pub pictures: Pictures,
    /// The settings with which the recording was analysed, each as a name and a value.
    pub settings: Vec<(&'static str, String)>,
    pub cautions: Vec<String>,
}

pub fn recording_page(analyzed: &Analyzed, results: &Results<'_>) -> Page {
    let Analyzed { name, summary, pictures, .. } = analyzed;
    let mut sections = shared_sections(results, pictures);
    let rows = MEASURES.iter().filter_map(|&(key, words)| {
        let Spread { count, p25, median, p75, .. } = summary.shapes[key]?;
        Some([&[words.into(), count.to_string()][..], &[p25, median, p75].map(|value| figure(value, 3))].concat())
    });
    let table = Table::new("Per path", &["Measure", "Paths", "First quartile", "Median", "Third quartile"], rows);
    sections.extend([shapes(table, &[analyzed]), inputs(&[analyzed])]);
    let people = Fact {
        label: "People",
        value: summary.people.to_string(),
        detail: format!("from {:.1} s to {:.1} s", summary.start_s, summary.end_s),
    };
    let speed = summary.shapes["speed_m_per_s"].map(|speed| speed.median);
    let speed = Fact { label: "Speed", value: format!("{} m/s", figure(speed, 2)), detail: "median over paths".into() };
    Page {
        title: excerpt(name),
        headline: format!("A recording of {}", summary.headline()),
        title_page: None,
        is_alarming: false,
        facts: [people, speed].into_iter().chain(crowding_facts(results)).collect(),
        cautions: analyzed.cautions.clone(),
        sections,
    }
}

pub fn contrast_page(both: [&Analyzed; 2], contrast: &Contrast) -> Page {
    let [first, second] = both.map(|analyzed| figures(&analyzed.summary));
    let rows = first.into_iter().zip(second).map(|((name, decimals, a), (.., b))| {
        let change =
            a.zip(b).filter(|&(a, _)| a != 0.0).map_or("–".into(), |(a, b)| format!("{:+.1}", 100.0 * (b / a - 1.0)));
        vec![name, figure(a, decimals), figure(b, decimals), change]
    });
    let overall = Table::new("Side by side", &["Figure", &both[0].name, &both[1].name, "Difference, %"], rows);
    let rows = MEASURES.iter().filter_map(|&(key, words)| {
        let spreads = both.map(|analyzed| analyzed.summary.shapes[key]);
        let cell = |spread: Option<Spread>| {
            spread.map_or("–".into(), |Spread { count, p25, median, p75, .. }| {
                format!("{median:.3} ({p25:.3} to {p75:.3}), n = {count}")
            })
        };
        let distance = contrast.distances[key];
        let row = vec![
            words.into(),
            cell(spreads[0]),
            cell(spreads[1]),
            figure(distance.between, 2),
            figure(distance.within_first, 2),
        ];
        spreads.iter().any(Option::is_some).then_some(row)
    });
    let columns = ["Measure", &both[0].name, &both[1].name, "Distance", "By chance"];
    let mut shapes = shapes(Table::new("Medians and quartiles per path", &columns, rows), &both);
    shapes.text += " The distance is Kolmogorov and Smirnov's, from 0 for alike to 1. “By chance” is that between two halves of the first file.";
    let maps = map_pictures(&both[0].pictures.maps)
        .zip(map_pictures(&both[1].pictures.maps))
        .flat_map(<[_; 2]>::from)
        .collect();
    let cautions = both
        .iter()
        .flat_map(|analyzed| analyzed.cautions.iter().map(|caution| format!("{}: {caution}", excerpt(&analyzed.name))));
    Page {
        title: format!("{} and {}", excerpt(&both[0].name), excerpt(&both[1].name)),
        headline: format!("{}, beside {}", both[0].summary.headline(), both[1].summary.headline()),
        title_page: None,
        is_alarming: false,
        facts: Vec::new(),
        cautions: cautions.collect(),
        sections: vec![
            Section { text: OWN_REPORTS.into(), tables: overall.into_iter().collect(), ..Section::default() },
            shapes,
            Section { title: "Maps", text: "Each map has its own scale.".into(), pictures: maps, ..Section::default() },
            inputs(&both),
        ],
    }
}

/// A recording's main figures, each as a name, a number of decimals and a value.
/// Two recordings that were analysed together have the same list of figures.
fn figures(summary: &RecordingSummary) -> Vec<(String, usize, Option<f64>)> {
    let median = |spread: Option<Spread>| spread.map(|spread| spread.median);
    let mut figures = vec![
        ("People".into(), 0, Some(summary.people as f64)),
        ("Length, s".into(), 1, Some(summary.end_s - summary.start_s)),
        ("Median travel time, s".into(), 1, median(summary.travel.time_s)),
        ("Median distance, m".into(), 1, median(summary.travel.distance_m)),
        ("Worst jam, s".into(), 0, Some(summary.jams.first().map_or(0.0, |jam| jam.duration_s))),
    ];
    figures.extend(
        summary.exits.iter().map(|(name, exit)| (format!("People at exit {name}"), 0, Some(exit.count.into()))),
    );
    for (name, line) in &summary.lines {
        figures.push((format!("People over line {name}"), 0, Some(line.count.into())));
        figures.push((format!("Flow over line {name}, per s"), 2, line.flow_per_s));
    }
    for (name, zone) in &summary.zones {
        let steady = zone.steady.as_ref();
        figures.push((format!("Mean density in zone {name}, per m²"), 2, zone.mean_density_per_m2));
        figures.push((format!("Mean speed in zone {name}, m/s"), 2, zone.mean_speed_m_per_s));
        figures.push((format!("Steady density in zone {name}, per m²"), 2, steady.map(|steady| steady.density_per_m2)));
        figures.push((format!("Steady speed in zone {name}, m/s"), 2, steady.and_then(|steady| steady.speed_m_per_s)));
    }
    figures
}

fn shapes(table: Option<Table>, recordings: &[&Analyzed]) -> Section {
    let named = Vec::from_iter(recordings.iter().map(|analyzed| (analyzed.name.as_str(), &analyzed.shapes[..])));
    Section {
        title: "Shapes of paths",
        text: shape_method(recordings[0].scales),
        tables: table.into_iter().collect(),
        charts: distribution_charts(&named),
        ..Section::default()
    }
}

/// Charts of the cumulative distributions of the measures of a path's shape that `DRAWN` lists. Each chart has a curve
/// for every named set of paths.
pub(super) fn distribution_charts(sets: &[(&str, &[Shape])]) -> Vec<Chart> {
    let drawn = MEASURES.iter().enumerate().filter(|(_, (key, _))| DRAWN.contains(key));
    let chart = |(index, &(_, words))| {
        Chart::new(
            "Share of paths up to a value, %",
            words,
            sets.iter().map(|&(name, shapes)| distribution(name, shapes, index)),
        )
    };
    drawn.filter_map(chart).collect()
}

fn distribution(name: &str, shapes: &[Shape], measure: usize) -> Curve {
    let mut values = shape_values(shapes, measure);
    values.sort_by(f64::total_cmp);
    let points = values.iter().enumerate().rev().step_by(values.len().div_ceil(POINTS).max(1));
    (name.into(), points.map(|(rank, &value)| (value, Some(100.0 * (rank + 1) as f64 / values.len() as f64))).collect())
}

fn inputs(recordings: &[&Analyzed]) -> Section {
    let tables = recordings.iter().filter_map(|Analyzed { summary, settings, .. }| {
        let stated = [
            ("File", summary.file.clone()),
            ("Version", format!("Throng {}", summary.version)),
            ("Unit", format!("{} m", summary.unit_m)),
            ("Frames per second", summary.fps.map_or("none: the file has times".into(), |fps| fps.to_string())),
        ];
        Table::new(
            "Recording",
            &[],
            stated.iter().chain(settings).map(|(name, value)| vec![name.to_string(), value.clone()]),
        )
    });
    Section { title: "Inputs", tables: tables.collect(), ..Section::default() }
}

pub(super) fn shape_method(Scales { turn_step_m, dividers_m: [narrowest, widest], interval_s }: Scales) -> String {
    let [path_m, least_s, ample_s] = [4.0 * widest, 50.0 * interval_s, 200.0 * interval_s].map(crate::error::rounded);
    format!(
        "Turns are between steps of {turn_step_m} m. Fractal dimensions use dividers of {narrowest} to {widest} m and need \
         {path_m} m of path. Entropies use a value every {interval_s} s and need {least_s} s; below {ample_s} s they are rough."
    )
}
