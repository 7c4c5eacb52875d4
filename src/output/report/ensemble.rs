//! What an ensemble adds to the report of its first run.

use super::chart::{Chart, Curve};
use super::run::ONE_SEED;
use super::{Fact, Page, Section, Table, figure};
use crate::analysis::estimate::{Estimate, PRECISION, SEEDS_FOR_P95};
use crate::analysis::ratio;
use crate::error::excerpt;
use crate::output::ensemble::{OUTCOMES, shown};
use crate::output::{EnsembleRun, EnsembleSummary, Outcome, Variant};

const TIME: &str = "Evacuation time, s";
const MOST_BINS: f64 = 40.0;

impl Page {
    pub fn add_ensemble(&mut self, ensemble: &EnsembleSummary) {
        let EnsembleSummary { first, variants, runs } = ensemble;
        let (unfinished, groups) =
            (variants.iter().map(|variant| variant.unfinished).sum::<u32>(), runs.chunks(variants[0].seeds as usize));
        let of_variant =
            if variants[0].sweep.is_empty() { String::new() } else { format!(" and {}", variants[0].label()) };
        self.sections[0].title = "The first run";
        self.sections[0].text =
            format!("From here on, all is about the run with seed {}{of_variant}. {}.", first.seed, self.headline);
        (self.headline, self.is_alarming, self.facts) = (ensemble.headline(), unfinished > 0, facts(variants));
        self.cautions.retain(|caution| caution != ONE_SEED);
        self.cautions.splice(..0, cautions(ensemble, unfinished));

        let times = |runs: &[EnsembleRun]| Vec::from_iter(runs.iter().filter_map(|run| run.summary.evacuation_time_s));
        let samples: Vec<_> = variants.iter().map(name).zip(groups.clone().map(times)).collect();
        let shares = samples.iter().map(|(name, times)| (name.clone(), cumulative(times.clone(), variants[0].seeds)));
        let charts =
            [Chart::new("Runs that were over by then, %", TIME, shares), histogram(&samples), settling(&samples)];
        let section = Section {
            title: "All runs",
            text: format!(
                "Intervals and bounds have a confidence of 95 %. There are enough seeds when the mean is known to within \
                 {} %, and the 95th percentile has a bound from {SEEDS_FOR_P95} seeds on. runs.csv lists each run.",
                100.0 * PRECISION
            ),
            tables: [times_table(variants), differences(variants), exit_use(variants, groups), unfinished_runs(runs)]
                .into_iter()
                .flatten()
                .chain(outcomes(variants))
                .collect(),
            charts: charts.into_iter().flatten().filter(|_| runs.len() > 1).collect(),
            ..Section::default()
        };
        self.sections.insert(0, section);
    }
}

/// The values alone, since the keys are the same for all.
fn name(variant: &Variant) -> String {
    let values = Vec::from_iter(variant.sweep.values().map(shown)).join(", ");
    if values.is_empty() { "all seeds".into() } else { values }
}

fn keys(variants: &[Variant]) -> String {
    Vec::from_iter(variants[0].sweep.keys().map(String::as_str)).join(", ")
}

fn interval(estimate: &Estimate, decimals: usize) -> String {
    estimate.mean_interval.map_or("–".into(), |[low, high]| format!("{low:.decimals$} to {high:.decimals$}"))
}

/// The word for a difference that is clearly above zero, or clearly below.
fn verdict(difference: &Estimate, [above, below]: [&'static str; 2]) -> &'static str {
    match difference.mean_interval {
        Some([low, _]) if low > 0.0 => above,
        Some([_, high]) if high < 0.0 => below,
        _ => "no clear difference",
    }
}

fn facts(variants: &[Variant]) -> Vec<Fact> {
    // A mean that leaves out the slowest runs would win unfairly.
    let ranked = variants.iter().filter(|variant| variant.unfinished == 0 || variants.len() == 1);
    let timed = ranked.filter_map(|variant| Some((variant, variant.evacuation_time_s?)));
    let by_mean = |a: &(_, Estimate), b: &(_, Estimate)| a.1.spread.mean.total_cmp(&b.1.spread.mean);
    let time = |label, time_s: f64, detail| Fact { label, value: format!("{time_s:.1} s"), detail };
    let mut facts = match (variants, timed.clone().min_by(by_mean).zip(timed.max_by(by_mean))) {
        (_, None) => {
            let detail = if variants.len() == 1 { "in any run" } else { "in all runs of any variant" };
            vec![Fact { label: "Evacuation time", value: "Not reached".into(), detail: detail.into() }]
        }
        ([_], Some(((_, estimate), _))) => vec![
            time("Mean evacuation time", estimate.spread.mean, format!("interval {}", interval(&estimate, 1))),
            time(
                "95th percentile",
                estimate.spread.p95,
                estimate
                    .p95_bound
                    .map_or(format!("no bound below {SEEDS_FOR_P95} seeds"), |bound| format!("at most {bound:.1} s")),
            ),
            time("Longest", estimate.spread.max, format!("shortest {:.1} s", estimate.min)),
        ],
        (_, Some((quickest, slowest))) => [("Shortest mean time", quickest), ("Longest mean time", slowest)]
            .map(|(label, (variant, estimate))| time(label, estimate.spread.mean, excerpt(&variant.label())))
            .into(),
    };
    let worst = variants.iter().max_by_key(|variant| (variant.unfinished, variant.seeds_needed));
    let label = if variants.len() > 1 { "Seeds of each variant" } else { "Seeds" };
    facts.extend(worst.map(|worst| Fact { label, value: worst.seeds.to_string(), detail: worst.verdict() }));
    facts
}

fn cautions(EnsembleSummary { runs, .. }: &EnsembleSummary, unfinished: u32) -> impl Iterator<Item = String> {
    let is_late = |run: &&EnsembleRun| {
        run.summary.zones.values().any(|zone| zone.margin_s.is_some_and(|margin_s| margin_s < 0.0))
    };
    let (late, all) = (runs.iter().filter(is_late).count(), runs.len());
    let cautions = [
        (unfinished > 0).then(|| format!("Not everyone got out in {unfinished} of {all} runs. The times leave those runs out, and so are too short.")),
        (late > 0).then(|| format!("In {late} of {all} runs a zone was not clear within its available time.")),
    ];
    cautions.into_iter().flatten()
}

fn times_table(variants: &[Variant]) -> Option<Table> {
    let rows = variants.iter().map(|variant| {
        let time = variant.evacuation_time_s;
        let of = |pick: fn(Estimate) -> Option<f64>| figure(time.and_then(pick), 1);
        vec![
            name(variant),
            of(|time| Some(time.spread.mean)),
            time.map_or("–".into(), |time| interval(&time, 1)),
            of(|time| time.sd),
            of(|time| Some(time.min)),
            of(|time| Some(time.spread.median)),
            of(|time| Some(time.spread.p95)),
            of(|time| time.p95_bound),
            of(|time| Some(time.spread.max)),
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
        "Verdict",
    ];
    Table::new(TIME, &columns, rows)
}

fn differences(variants: &[Variant]) -> Option<Table> {
    let rows = variants.iter().filter_map(|variant| {
        let difference = variant.difference_s?;
        let verdict = match variant.unfinished + variants[0].unfinished {
            0 => verdict(&difference, ["slower", "quicker"]),
            _ => "unknown: some runs are unfinished",
        };
        Some(vec![name(variant), format!("{:+.1}", difference.spread.mean), interval(&difference, 1), verdict.into()])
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
                name(variant),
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
        figure(counts.sum::<f64>() / runs.len() as f64, 1)
    };
    let rows = exits.keys().map(|exit| {
        [exit.clone()].into_iter().chain(groups.clone().take(MOST_COLUMNS).map(|runs| mean(exit, runs))).collect()
    });
    let names: Vec<_> = variants.iter().take(MOST_COLUMNS).map(name).collect();
    let columns = Vec::from_iter(["Exit"].into_iter().chain(names.iter().map(String::as_str)));
    Table::new("Mean number of people at each exit", &columns, rows).filter(|_| exits.len() > 1)
}

fn unfinished_runs(runs: &[EnsembleRun]) -> Option<Table> {
    let rows =
        runs.iter().filter(|run| run.summary.evacuation_time_s.is_none()).map(|EnsembleRun { sweep, summary }| {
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

/// How far the mean of the first seeds is from that of all.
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
