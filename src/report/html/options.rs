//! The variants of an ensemble side by side, measure by measure, with the maps of their differences.

use super::ensemble::{interval, verdict};
use super::{Page, Picture, Section, Table, base64, figure};
use crate::measures::LEVELS_OF_SERVICE;
use crate::report::ensemble::{EnsembleSummary, Outcome};
use crate::report::in_natural_order;

const METHOD: &str = "Each variant is run with the same seeds, and is set against the first seed by seed. Intervals have a \
    confidence of 95 %. A variant is clearly better in a measure if the interval of the difference excludes zero, and the \
    difference is over a twentieth.";
const MAP_CAPTION: &str = "Where a variant is more or less crowded than the first, on the plan of the first.";

impl Page {
    /// Adds the measures of all variants, and the `maps` of their differences as PNG.
    pub fn add_options(&mut self, all: &EnsembleSummary, maps: &[Vec<u8>]) {
        self.cautions.splice(..0, all.unknown_measures.iter().map(|sentence| format!("{sentence}.")));
        let (is_comparison, rankings) = (all.variants.len() > 1, all.rankings());
        let section = Section {
            title: if is_comparison { "Side by side" } else { "Measures over all seeds" },
            text: if is_comparison { METHOD.into() } else { String::new() },
            points: rankings.iter().map(|ranking| format!("{ranking}.")).collect(),
            tables: measures(all).into_iter().chain(levels(all)).collect(),
            pictures: maps
                .iter()
                .map(|png| Picture { title: "Difference", caption: MAP_CAPTION, png: base64(png) })
                .collect(),
            ..Section::default()
        };
        // A sweep of evacuation times has its answer in the table of those.
        self.sections.insert(usize::from(all.first.operation.is_none()), section);
    }
}

fn measures(all: &EnsembleSummary) -> Option<Table> {
    let rows = all.measures().into_iter().flat_map(|(path, title)| {
        all.variants.iter().enumerate().map(move |(index, variant)| {
            let outcome = variant.measures.get(path);
            let difference = outcome.and_then(|outcome| outcome.difference);
            vec![
                if index == 0 { title.clone() } else { String::new() },
                if all.variants.len() > 1 { crate::error::excerpt(&variant.name()) } else { "–".into() },
                figure(outcome.map(|outcome| outcome.estimate.spread.mean), 2),
                outcome.map_or("–".into(), |Outcome { estimate, .. }| interval(estimate, 2)),
                difference.map_or("–".into(), |difference| format!("{:+.2}", difference.spread.mean)),
                difference.map_or("–".into(), |difference| interval(&difference, 2)),
                difference.map_or("–", |difference| verdict(&difference, ["higher", "lower"])).into(),
            ]
        })
    });
    let columns = ["Measure", "Variant", "Mean", "Its interval", "Less the first", "Its interval", "Verdict"];
    Table::schedule("Measures", &columns, rows).map(Table::without_blank_columns)
}

/// Each zone's level of service in its busiest minute, at the mean density of all seeds.
fn levels(all: &EnsembleSummary) -> Option<Table> {
    const MOST_COLUMNS: usize = 6;
    let variants = || all.variants.iter().take(MOST_COLUMNS);
    let rows = in_natural_order(&all.first.window.as_ref()?.zones).map(|(name, zone)| {
        let levels = variants().map(|variant| {
            let density = variant
                .measures
                .get(&format!("window.zones.{name}.peak_minute_per_m2"))
                .map(|own| own.estimate.spread.mean);
            density.map_or("–".into(), |density| {
                format!("{} ({density:.2} per m²)", LEVELS_OF_SERVICE[zone.bands.level(density)].0)
            })
        });
        [name.clone(), zone.bands.name().into()].into_iter().chain(levels).collect()
    });
    let names = Vec::from_iter(variants().map(|variant| variant.name()));
    let columns = Vec::from_iter(["Zone", "Bands"].into_iter().chain(names.iter().map(String::as_str)));
    Table::new("Level of service in the busiest minute of the window", &columns, rows)
}
