//! What an ensemble adds to the report of its first run.

use std::collections::BTreeSet;

use super::chart::{Chart, Curve};
use super::run::{MARGINS, NOT_CLEAR, ONE_SEED, VERDICT, scenario_cautions};
use super::{Fact, Page, Section, Table, figure};
use crate::engine::Status;
use crate::error::{Fault, excerpt};
use crate::measures::estimate::{Bracket, Estimate, LEAST_SEEDS, PRECISION, SEEDS_FOR_P95};
use crate::measures::ratio;
use crate::report::clearance::{Clearances, Timeliness};
use crate::report::ensemble::{EnsembleRun, EnsembleSummary, Outcome, Variant};
use crate::report::ensemble::{OUTCOMES, shown};
use crate::report::summary::Summary;

const TIME: &str = "Evacuation time, s";
pub const CLEARANCES: &str = "Time to clear over all seeds, s";
const MOST_BINS: f64 = 40.0;

impl Page {
    /// Adds the ensemble's results to the page of its first run. `warnings` are the scenario warnings of all variants.
    pub fn add_ensemble(&mut self, ensemble: &EnsembleSummary, warnings: &[Fault]) {
        let EnsembleSummary { first, variants, runs, .. } = ensemble;
        let (unfinished, groups) =
            (variants.iter().map(|variant| variant.unfinished).sum::<u32>(), runs.chunks(variants[0].seeds as usize));
        let of_variant =
            if variants[0].sweep.is_empty() { String::new() } else { format!(" and {}", variants[0].label()) };
        self.sections[0].title = "The first run";
        self.sections[0].text =
            format!("From here on, all is about the run with seed {}{of_variant}. {}.", first.seed, self.headline);
        // The first run's table of margins is removed, since being in time with one seed is no verdict.
        self.sections[0].tables.retain(|table| table.caption != MARGINS);
        let fails = variants.iter().any(|variant| variant.verdict > Some(Timeliness::InTime));
        (self.headline, self.is_alarming) = (ensemble.headline(), unfinished > 0 || fails);
        let is_operation = runs.iter().all(|run| run.summary.operation.is_some());
        self.facts = verdict_fact(variants)
            .into_iter()
            .chain(if is_operation { operation_facts(variants) } else { facts(variants) })
            .collect();
        self.cautions.retain(|caution| caution != ONE_SEED && !caution.starts_with(NOT_CLEAR));
        let mut all = Vec::from_iter(cautions(ensemble, unfinished));
        all.extend(scenario_cautions(warnings));
        self.cautions.retain(|caution| !all.contains(caution));
        self.cautions.splice(..0, all);

        let times = |runs: &[EnsembleRun]| Vec::from_iter(runs.iter().filter_map(|run| run.summary.evacuation_time_s));
        let samples: Vec<_> = variants.iter().map(Variant::name).zip(groups.clone().map(times)).collect();
        let shares = samples.iter().map(|(name, times)| (name.clone(), cumulative(times.clone(), variants[0].seeds)));
        let whole =
            Vec::from_iter(samples.iter().filter(|(_, times)| times.len() == variants[0].seeds as usize).cloned());
        let charts = [Chart::new("Runs that were over by then, %", TIME, shares), histogram(&whole), settling(&whole)];
        let section = Section {
            title: "All runs",
            text: format!(
                "Intervals and bounds have a confidence of 95 %. There are enough seeds when there are {LEAST_SEEDS} or more, \
                 every run is complete, and the interval of the mean evacuation time reaches no more than {} % to either side. \
                 The 95th percentile has a bound from {SEEDS_FOR_P95} seeds on. runs.csv lists each run.",
                100.0 * PRECISION
            ),
            tables: [
                clearances(variants).filter(|_| !is_operation || variants[0].verdict.is_some()),
                times_table(variants).filter(|_| !is_operation),
                differences(variants),
                exit_use(variants, groups),
                unfinished_runs(runs),
            ]
            .into_iter()
            .flatten()
            .chain(outcomes(variants))
            .collect(),
            charts: charts.into_iter().flatten().filter(|_| runs.len() > 1).collect(),
            ..Section::default()
        };
        let text = if is_operation {
            "Intervals have a confidence of 95 %. runs.csv lists each run.".into()
        } else {
            section.text.clone()
        };
        self.sections.insert(0, Section { text, ..section });
    }
}

fn keys(variants: &[Variant]) -> String {
    Vec::from_iter(variants[0].sweep.keys().map(String::as_str)).join(", ")
}

pub(super) fn interval(estimate: &Estimate, decimals: usize) -> String {
    estimate.mean_interval.map_or("–".into(), |[low, high]| format!("{low:.decimals$} to {high:.decimals$}"))
}

/// The word `above` if a difference's confidence interval lies wholly above zero, and `below` if wholly below.
pub(super) fn verdict(difference: &Estimate, [above, below]: [&'static str; 2]) -> &'static str {
    match difference.mean_interval {
        Some([low, _]) if low > 0.0 => above,
        Some([_, high]) if high < 0.0 => below,
        _ => "no clear difference",
    }
}

/// The worst verdict of any zone or floor over all seeds. `None` if no zone or floor has an available time.
fn verdict_fact(variants: &[Variant]) -> Option<Fact> {
    let all = variants.iter().flat_map(|variant| variant.clearances().map(move |(place, one)| (variant, place, one)));
    let badness = |one: &Clearances| Some((one.verdict?, one.longest_s() - one.available_time_s?));
    let (variant, place, worst) =
        all.max_by(|a, b| badness(a.2).partial_cmp(&badness(b.2)).expect("times are finite"))?;
    let whose = if variants.len() > 1 { format!(", at {}", excerpt(&variant.label())) } else { String::new() };
    let detail = format!("{}{whose}: {}", excerpt(&place), worst.judgement(variant.seeds)?);
    Some(Fact { label: VERDICT, value: worst.verdict?.to_string(), detail })
}

fn facts(variants: &[Variant]) -> Vec<Fact> {
    let time = |label, time_s: f64, detail| Fact { label, value: format!("{time_s:.1} s"), detail };
    let bound = |label, range, detail: &str| Fact {
        label,
        value: format!("{} s", Bracket::show(range)),
        detail: detail.into(),
    };
    let mut facts = match variants {
        [Variant { evacuation_time_s: Some(estimate), .. }] => vec![
            time("Mean evacuation time", estimate.spread.mean, format!("interval {}", interval(estimate, 1))),
            time(
                "95th percentile",
                estimate.spread.p95,
                estimate
                    .p95_bound
                    .map_or(format!("no bound below {SEEDS_FOR_P95} seeds"), |bound| format!("at most {bound:.1} s")),
            ),
            time("Longest", estimate.spread.max, format!("shortest {:.1} s", estimate.min)),
        ],
        [Variant { evacuation_bounds_s: Some(bounds), .. }] => vec![
            bound("Mean evacuation time", bounds.mean, "some runs did not finish"),
            bound("Longest", bounds.max, "it may never finish"),
        ],
        _ => ranking(variants),
    };
    let worst = variants.iter().max_by_key(|variant| (variant.unfinished, variant.seeds_needed));
    let label = if variants.len() > 1 { "Seeds of each variant" } else { "Seeds" };
    facts.extend(worst.map(|worst| Fact { label, value: worst.seeds.to_string(), detail: worst.verdict() }));
    facts
}

/// The mean journey time of the first few variants, and the number of seeds.
fn operation_facts(variants: &[Variant]) -> Vec<Fact> {
    const MOST: usize = 3;
    let time = |variant: &Variant| {
        let Outcome { estimate, .. } = variant.measures.get("operation.journey_time_s.mean")?;
        let detail = format!("{}, interval {}", excerpt(&variant.name()), interval(estimate, 1));
        Some(Fact { label: "Mean journey time", value: format!("{:.1} s", estimate.spread.mean), detail })
    };
    let seeds = Fact { label: "Seeds", value: variants[0].seeds.to_string(), detail: "of each variant".into() };
    variants.iter().take(MOST).filter_map(time).chain([seeds]).collect()
}

/// The variants with the shortest and the longest mean evacuation time.
/// Each is "Not known" if a variant with unfinished runs could take that place.
fn ranking(variants: &[Variant]) -> Vec<Fact> {
    let least_mean_s = |variant: &&Variant| {
        let bound = variant.evacuation_bounds_s.map(|bounds| bounds.mean.0);
        variant.evacuation_time_s.map(|time| time.spread.mean).or(bound).unwrap_or(0.0)
    };
    let by_mean = |a: &&Variant, b: &&Variant| least_mean_s(a).total_cmp(&least_mean_s(b));
    let is_known = variants.iter().all(|variant| variant.unfinished == 0);
    let ends = [
        ("Shortest mean time", variants.iter().min_by(by_mean).filter(|variant| variant.unfinished == 0)),
        ("Longest mean time", variants.iter().max_by(by_mean).filter(|_| is_known)),
    ];
    let fact = |(label, variant): (_, Option<&Variant>)| match variant {
        Some(variant) => {
            Fact { label, value: format!("{:.1} s", least_mean_s(&variant)), detail: excerpt(&variant.label()) }
        }
        None => Fact { label, value: "Not known".into(), detail: "some runs did not finish".into() },
    };
    ends.map(fact).into()
}

fn cautions(EnsembleSummary { runs, variants, .. }: &EnsembleSummary, unfinished: u32) -> impl Iterator<Item = String> {
    let failing =
        variants.iter().flat_map(Variant::clearances).filter(|(_, one)| one.verdict > Some(Timeliness::InTime));
    let failing = Vec::from_iter(BTreeSet::from_iter(failing.map(|(place, _)| place)));
    let cautions = [
        (!failing.is_empty()).then(|| format!("{} with every seed: {}.", NOT_CLEAR, excerpt(&failing.join(", ")))),
        (unfinished > 0).then(|| {
            format!(
                "Not everyone got out in {unfinished} of {} runs. Each counts as at least as long as it ran.",
                runs.len()
            )
        }),
    ];
    cautions.into_iter().flatten().chain(Summary::uncalibrated(runs.iter().map(|run| &run.summary)))
}

/// Table cells for the mean, least, median, 95th percentile and greatest of an evacuation or clearance time over the
/// runs. Without an `estimate`, as when some runs were unfinished, the cells show the `bounds` on those figures.
fn spread_cells(estimate: Option<Estimate>, bounds: Option<Bracket>) -> [String; 5] {
    match (estimate, bounds) {
        (Some(Estimate { spread, min, .. }), _) => {
            [spread.mean, min, spread.median, spread.p95, spread.max].map(|time| figure(time, 1))
        }
        (None, Some(Bracket { mean, min, median, p95, max })) => [mean, min, median, p95, max].map(Bracket::show),
        (None, None) => [(); 5].map(|()| figure(None, 1)),
    }
}

/// The table of clearance times, with the worst verdict first.
/// A site's only floor is left out unless it has an available time, since its clearance time is the evacuation time.
pub(super) fn clearances(variants: &[Variant]) -> Option<Table> {
    let all = variants.iter().flat_map(|variant| variant.clearances().map(move |(place, one)| (variant, place, one)));
    let is_news = |(variant, place, one): &(&Variant, String, &Clearances)| {
        variant.floors.len() > 1 || one.verdict.is_some() || !place.starts_with("floor ")
    };
    let mut all = Vec::from_iter(all.filter(is_news));
    all.sort_by_key(|(.., one)| std::cmp::Reverse(one.verdict));
    let rows = all.into_iter().map(|(variant, place, one)| {
        let [mean, _, median, p95, max] = spread_cells(one.clearance_time_s, one.clearance_bounds_s);
        vec![
            if variants.len() > 1 { format!("{}: {place}", variant.name()) } else { place },
            mean,
            median,
            p95,
            max,
            figure(one.available_time_s, 1),
            figure(one.margin_s.map(|margin| margin.spread.mean), 1),
            figure(one.margin_s.map(|margin| margin.min), 1),
            one.judgement(variant.seeds).unwrap_or("–".into()),
        ]
    });
    let columns = [
        "Place",
        "Mean",
        "Median",
        "95th percentile",
        "Longest",
        "Available",
        "Mean margin",
        "Least margin",
        "Verdict",
    ];
    Table::schedule(CLEARANCES, &columns, rows).map(Table::without_blank_columns)
}

fn times_table(variants: &[Variant]) -> Option<Table> {
    let rows = variants.iter().map(|variant| {
        let time = variant.evacuation_time_s;
        let [mean, min, median, p95, max] = spread_cells(time, variant.evacuation_bounds_s);
        vec![
            variant.name(),
            mean,
            time.map_or("–".into(), |time| interval(&time, 1)),
            figure(time.and_then(|time| time.sd), 1),
            min,
            median,
            p95,
            figure(time.and_then(|time| time.p95_bound), 1),
            max,
            variant.verdict(),
        ]
    });
    let columns = [
        &keys(variants),
        "Mean",
        "Its interval",
        "SD",
        "Shortest",
        "Median",
        "95th percentile",
        "Its bound",
        "Longest",
        "Seeds",
    ];
    Table::new(TIME, &columns, rows)
}

fn differences(variants: &[Variant]) -> Option<Table> {
    let rows = variants.iter().filter_map(|variant| {
        let difference = variant.difference_s?;
        let verdict = verdict(&difference, ["slower", "quicker"]);
        Some(vec![variant.name(), format!("{:+.1}", difference.spread.mean), interval(&difference, 1), verdict.into()])
    });
    Table::new(
        "Against the first variant, seed by seed",
        &[&keys(variants), "Difference, s", "Its interval", "Verdict"],
        rows,
    )
}

fn outcomes(variants: &[Variant]) -> impl Iterator<Item = Table> {
    OUTCOMES.into_iter().filter_map(|(key, title, _)| {
        let rows = variants.iter().filter_map(|variant| {
            let Outcome { estimate, difference } = variant.outcomes.get(key)?;
            Some(vec![
                variant.name(),
                figure(estimate.spread.mean, 2),
                interval(estimate, 2),
                figure(difference.map(|difference| difference.spread.mean), 2),
                difference.map_or("–".into(), |difference| interval(&difference, 2)),
                difference.map_or("–", |difference| verdict(&difference, ["higher", "lower"])).into(),
            ])
        });
        Table::new(title, &[&keys(variants), "Mean", "Its interval", "Less the first", "Its interval", "Verdict"], rows)
    })
}

fn exit_use<'a>(variants: &[Variant], groups: impl Iterator<Item = &'a [EnsembleRun]> + Clone) -> Option<Table> {
    const MOST_COLUMNS: usize = 8;
    let exits = &groups.clone().next()?[0].summary.exits;
    let mean = |exit: &String, runs: &[EnsembleRun]| {
        let counts = runs.iter().filter_map(|run| Some(f64::from(run.summary.exits.get(exit)?.count)));
        let are_complete = runs.iter().all(|run| run.summary.status == Status::Complete);
        figure(are_complete.then(|| counts.sum::<f64>() / runs.len() as f64), 1)
    };
    let rows = crate::report::in_natural_order(exits).map(|(exit, _)| {
        [exit.clone()].into_iter().chain(groups.clone().take(MOST_COLUMNS).map(|runs| mean(exit, runs))).collect()
    });
    let names: Vec<_> = variants.iter().take(MOST_COLUMNS).map(Variant::name).collect();
    let columns = Vec::from_iter(["Exit"].into_iter().chain(names.iter().map(String::as_str)));
    Table::new("Mean number of people at each exit", &columns, rows).filter(|_| exits.len() > 1)
}

fn unfinished_runs(runs: &[EnsembleRun]) -> Option<Table> {
    let rows = runs
        .iter()
        .filter(|run| {
            run.summary.evacuation_time_s.is_none() && !(run.summary.operation.is_some() && run.summary.is_finished())
        })
        .map(|EnsembleRun { sweep, summary }| {
            let values = sweep.values().map(|value| format!(", {}", shown(value)));
            vec![format!("Seed {}{}", summary.seed, String::from_iter(values)), summary.headline()]
        });
    Table::new("Unfinished runs", &[], rows)
}

fn cumulative(mut times_s: Vec<f64>, seeds: u32) -> Vec<(f64, Option<f64>)> {
    times_s.sort_unstable_by(f64::total_cmp);
    let share = |runs: u32| Some(100.0 * f64::from(runs) / f64::from(seeds));
    (0..).zip(times_s).flat_map(|(before, time_s)| [(time_s, share(before)), (time_s, share(before + 1))]).collect()
}

fn histogram(samples: &[(String, Vec<f64>)]) -> Option<Chart> {
    let all = samples.iter().flat_map(|(_, times_s)| times_s.iter().copied());
    let (low, high) = (all.clone().reduce(f64::min)?, all.clone().reduce(f64::max)?);
    let bins = (all.count() as f64 * samples.len() as f64).sqrt().ceil().min(MOST_BINS) as u32;
    let width = (high - low).max(0.1) / f64::from(bins) * (1.0 + 1e-9);
    let outline = |(name, times_s): &(String, Vec<f64>)| -> Curve {
        let bars = (0..bins).flat_map(|bin| {
            let count = times_s.iter().filter(|&&time_s| ((time_s - low) / width) as u32 == bin).count() as f64;
            let is_filled = count > 0.0;
            [(bin, 0.0), (bin, count), (bin + 1, count), (bin + 1, 0.0)]
                .map(|(edge, count)| (low + f64::from(edge) * width, is_filled.then_some(count)))
        });
        (name.clone(), bars.collect())
    };
    Chart::new("Number of runs", TIME, samples.iter().map(outline))
}

/// A chart of how far the mean evacuation time of the first N seeds is from that of all seeds, in per cent, against N.
fn settling(samples: &[(String, Vec<f64>)]) -> Option<Chart> {
    let curve = |(name, times_s): &(String, Vec<f64>)| -> Curve {
        let mean = times_s.iter().sum::<f64>() / times_s.len() as f64;
        let sums = times_s.iter().scan(0.0, |sum, time_s| {
            *sum += time_s;
            Some(*sum)
        });
        let error =
            |(seeds, sum): (u32, f64)| (seeds.into(), ratio(100.0 * (sum / f64::from(seeds) - mean).abs(), mean));
        (name.clone(), (1..).zip(sums).map(error).collect())
    };
    Chart::new("Distance of the mean so far from the final one, %", "Seeds", samples.iter().map(curve))
}
