//! The report of a safety case: what an authority reads first goes before the report of the runs.

mod assumptions;
mod schedules;
mod verdict;

use rayon::prelude::*;
use serde::Serialize;

use super::ensemble::{CLEARANCES, clearances};
use super::run::{BY_HAND, MARGINS, NOT_CLEAR, ONE_SEED, WARNING};
use super::{Page, Picture, Section, Table, base64, figure};
use crate::error::excerpt;
use crate::measures::{Layer, Spread};
use crate::report::picture::sheet;
use crate::report::{EnsembleSummary, RequiredTime, Results, Summary, in_natural_order};
use crate::scene::World;

/// With more floors than this, each has one picture, so that the report stays small enough to send.
const MOST_FULL_SHEETS: usize = 12;

#[derive(Serialize)]
pub struct TitlePage {
    /// The title block: each label with its text.
    fields: Vec<(&'static str, String)>,
    purpose: String,
}

pub fn is_safety_case(World { spec, .. }: &World, all: &EnsembleSummary) -> bool {
    let has_verdict = all.variants.iter().any(|variant| variant.verdict.is_some());
    has_verdict || spec.title_block.is_some() || !spec.refuges.is_empty() || !spec.alarms.is_empty()
}

impl Page {
    /// Makes a safety case of the page of a run or of an ensemble. A single run is given as an ensemble of one.
    pub fn make_case(&mut self, world: &World, all: &EnsembleSummary, results: &Results<'_>) {
        let (given, first) = (world.spec.title_block.clone().unwrap_or_default(), &all.first);
        let own =
            [("Program", format!("Throng {}", first.version)), ("Inputs, SHA-256", first.inputs_sha256[..12].into())];
        self.title_page = Some(TitlePage { fields: [given.fields, own.into()].concat(), purpose: given.purpose });

        let is_advice = |caution: &mut String| caution.starts_with(WARNING) || caution == ONE_SEED;
        let advice = Vec::from_iter(self.cautions.extract_if(.., is_advice).chain(verdict::seeds_advice(all)));
        let is_restated = |caution: &String| caution.starts_with(NOT_CLEAR) && all.runs.len() == 1;
        self.cautions.retain(|caution| !is_restated(caution));
        self.cautions.splice(..0, verdict::findings(world, all));
        (self.headline, self.is_alarming) = verdict::headline(all);
        self.facts = verdict::facts(all);

        let tables = self.sections.iter_mut().flat_map(|section| {
            Vec::from_iter(
                section.tables.extract_if(.., |table| [BY_HAND, MARGINS, CLEARANCES].contains(&&*table.caption)),
            )
        });
        let (by_hand, margins): (Vec<_>, Vec<_>) = tables.partition(|table| table.caption == BY_HAND);
        let margins = if all.runs.len() > 1 { clearances(&all.variants).into_iter().collect() } else { margins };
        if self.sections[0].title.is_empty() {
            self.sections[0].title = "The run";
        }
        let runs = Vec::from_iter(all.runs[..all.variants[0].seeds as usize].iter().map(|run| &run.summary));
        let whose =
            if all.variants.len() > 1 { format!("This is for {}.", all.variants[0].label()) } else { String::new() };
        let front = [
            Section {
                title: "Verdict",
                tables: verdict::tables(world, all).chain(margins).collect(),
                ..Section::default()
            },
            Section {
                title: "Required time",
                text: whose.clone(),
                tables: [parts(&runs), alarms(&runs)].into_iter().flatten().chain(by_hand).collect(),
                ..Section::default()
            },
            Section { text: whose.clone(), ..assumptions::section(world, all, given.assumptions) },
            Section { text: whose, ..schedules::section(world, &runs, results) },
        ];
        self.sections.splice(..0, front.into_iter().chain(floors(all, results)));
        self.sections.push(Section { title: "Notes for the modeller", points: advice, ..Section::default() });
        // The replay is not printed, so it goes last and leaves no gap among the numbers of the parts.
        self.sections.sort_by_key(|section| section.player.is_some());
    }
}

/// The mean and the greatest of a figure over the runs that have it, as cells.
fn mean_and_most(runs: &[&Summary], of: impl Fn(&Summary) -> Option<f64>, decimals: usize) -> [String; 2] {
    let spread = Spread::of(runs.iter().filter_map(|run| of(run)));
    [figure(spread.map(|all| all.mean), 1), figure(spread.map(|all| all.max), decimals)]
}

fn parts(runs: &[&Summary]) -> Option<Table> {
    type Part = fn(&RequiredTime) -> f64;
    const PARTS: [(&str, Part); 6] = [
        ("Detection", |all| all.detection_s),
        ("Alarm", |all| all.alarm_s),
        ("Pre-movement", |all| all.pre_movement_s),
        ("Until helpers set off with them", |all| all.until_helped_s),
        ("Travel, with queues", |all| all.travel_s),
        ("Required time", |all| all.total_s),
    ];
    let times: Vec<_> = runs.iter().map(|run| Some((run.seed, run.required_time?))).collect::<Option<_>>()?;
    let (seed, longest) = times.iter().max_by(|a, b| a.1.total_s.total_cmp(&b.1.total_s))?;
    let rows =
        PARTS.iter().filter(|(name, _)| runs[0].helped.is_some() || !name.contains("helpers")).map(|&(name, part)| {
            let [mean, _] = mean_and_most(runs, |run| run.required_time.as_ref().map(part), 1);
            [name.into(), figure(part(longest), 1)].into_iter().chain((runs.len() > 1).then_some(mean)).collect()
        });
    let (worst, one) = (format!("Longest run (seed {seed})"), format!("Seed {seed}"));
    let columns: &[&str] = if runs.len() > 1 { &["Part", &worst, "Mean over seeds"] } else { &["Part", &one] };
    let note = "These are the times of the last person to reach an exit or a refuge. For someone who enters late, pre-movement \
                includes the time until then. Helpers are not listed, and travel lasts until they too are out.";
    Table::new("The parts of the required time, s", columns, rows).map(|table| table.noting(note))
}

fn alarms(runs: &[&Summary]) -> Option<Table> {
    let rows = in_natural_order(&runs[0].alarms).map(|(name, alarm)| {
        let triggered = mean_and_most(runs, |run| run.alarms[name].triggered_s, 1);
        [
            &[name.clone(), alarm.warned.to_string()][..],
            &triggered,
            &mean_and_most(runs, |run| run.alarms[name].sounded_s, 1),
        ]
        .concat()
    });
    Table::schedule("Alarms", &["Alarm", "People", "Triggered, mean, s", "Latest", "Sounds, mean, s", "Latest"], rows)
}

/// A page for each floor.
fn floors(all: &EnsembleSummary, results: &Results<'_>) -> Vec<Section> {
    let (site, variant) = (results.setting.site, &all.variants[0]);
    let layers: &[_] = match (variant.fire.is_some(), site.floors.len() <= MOST_FULL_SHEETS) {
        (true, true) => &[None, Some(Layer::Margin)],
        (true, false) => &[Some(Layer::Margin)],
        (false, _) => &[None],
    };
    let section = |floor: usize| {
        let (name, picture) = (&site.floors[floor].name, |&layer: &Option<Layer>| {
            let about = layer.map_or(("Paths", "Warm colours show congestion, and a cross what is closed."), |layer| {
                (layer.style().title, layer.style().meaning)
            });
            Picture { title: about.0, caption: about.1, png: base64(&sheet(results, floor, layer)) }
        });
        let clear = variant.floors.get(name).map(|one| match one.clearance_time_s {
            Some(time) => format!("It is clear after {:.1} s at the latest.", time.spread.max),
            None => "It is not shown to clear.".into(),
        });
        let least = variant.fire.as_ref().and_then(|fire| fire.floors.get(name));
        let least = least.map(|least| format!("Its least margin is {}, at {}.", least.shown(), verdict::spot(least)));
        Section {
            title: if site.has_several_floors() { "Floor: " } else { "Plan" },
            name: if site.has_several_floors() { excerpt(name) } else { String::new() },
            is_sheet: true,
            text: Vec::from_iter(clear.into_iter().chain(least)).join(" "),
            pictures: layers.par_iter().map(picture).collect(),
            ..Section::default()
        }
    };
    (0..site.floors.len()).into_par_iter().map(section).collect()
}
