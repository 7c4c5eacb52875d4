//! The answers of many runs, as `summary.json` and `runs.csv` hold them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::Serialize;
use serde_json::Value;

use super::clearance::{Clearances, Timeliness};
use super::fire::FireOutcome;
use super::summary::Summary;
use super::tables::{as_text, write};
use super::usage::in_natural_order;
use super::yardsticks;
use crate::engine::Status;
use crate::error::{Result, excerpt};
use crate::measures::estimate::{Bracket, Estimate, Observed};
use crate::measures::ratio;

pub const RUNS_TABLE: &str = "runs.csv";
const COLUMNS: [&str; 8] =
    ["seed", "status", "evacuation_time_s", "simulated_s", "entered", "left", "mean_travel_time_s", "worst_jam_s"];

/// The value of each swept key in one variant. A value is a number if it parses as one, and else the text as given.
pub type Sweep = BTreeMap<String, Value>;

/// The answers of an [`Ensemble`](crate::Ensemble).
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct EnsembleSummary {
    /// The summary of the first run, which the other result files describe too.
    /// Its `timing.wall_s` is the whole ensemble's.
    #[serde(flatten)]
    pub first: Summary,
    /// One variant for each combination of the swept values.
    pub variants: Vec<Variant>,
    /// All runs, ordered by variant and then by seed.
    pub runs: Vec<EnsembleRun>,
    /// For each measure that was asked for and that no variant has, a sentence that says so.
    #[serde(skip)]
    pub unknown_measures: Vec<String>,
}

/// One run of an ensemble.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct EnsembleRun {
    /// The swept values of the run's variant.
    #[serde(skip_serializing_if = "Sweep::is_empty")]
    pub sweep: Sweep,
    /// The summary that the run would give alone, except that `timing` is that of its whole batch of replicas.
    #[serde(flatten)]
    pub summary: Summary,
}

/// The runs of one variant, taken together.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Variant {
    /// The swept values that define the variant.
    pub sweep: Sweep,
    /// The number of the variant's runs, one for each seed.
    pub seeds: u32,
    /// The number of runs that stalled or reached the time limit. Such a run's duration is a lower bound on its
    /// evacuation time.
    pub unfinished: u32,
    /// The evacuation time over all runs, in s. `None` unless every run was complete.
    pub evacuation_time_s: Option<Estimate>,
    /// Bounds on the evacuation time, in s, if some run was not complete.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evacuation_bounds_s: Option<Bracket>,
    /// The evacuation time less the first variant's, seed by seed, in s.
    /// `None` for the first variant, and unless all runs of both variants were complete.
    pub difference_s: Option<Estimate>,
    /// The number of seeds needed to know the mean evacuation time to within 2 %, and ten at least.
    pub seeds_needed: Option<u32>,
    /// Whether the variant has at least `seeds_needed` runs, and all its runs were complete.
    pub enough_seeds: bool,
    /// The clearance times of the zones that anyone came to or that have an available time, by name.
    pub zones: BTreeMap<String, Clearances>,
    /// The clearance times of the floors that anyone came to or that have an available time, by name.
    pub floors: BTreeMap<String, Clearances>,
    /// The clearance times of the rooms, likewise.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub rooms: BTreeMap<String, Clearances>,
    /// The margins, the doses and the verdict of the fire, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fire: Option<FireOutcome>,
    /// The worst [`Summary::verdict`] of any run.
    pub verdict: Option<Timeliness>,
    /// The figures `contact_s`, `dose` and `risk_percent`, as far as the runs have them.
    /// Each run contributes its mean over people.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub outcomes: BTreeMap<&'static str, Outcome>,
    /// The measures that were asked for, and those of normal operation, gates, trains and stands, by their paths in a run's
    /// summary.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub measures: BTreeMap<String, Outcome>,
}

/// A figure other than the evacuation time, such as the dose, over the runs of a variant.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The figure's statistics over all runs. A variant has no `Outcome` at all if a run stalled, or if only some runs
    /// reached the time limit.
    #[serde(flatten)]
    pub estimate: Estimate,
    /// The figure less the first variant's, seed by seed. `None` for the first variant.
    pub difference: Option<Estimate>,
}

/// The value of a measure in each of some runs.
type Values<'a> = &'a [Option<f64>];

/// A figure's name in `summary.json`, its title for readers, and a function that gives its value in a run.
type Figure = (&'static str, &'static str, fn(&Summary) -> Option<f64>);

pub const OUTCOMES: [Figure; 5] = [
    ("contact_s", "Time in contact per person, s", |run| Some(run.contacts.as_ref()?.per_person_s?.mean)),
    ("dose", "Dose per person, particles", |run| Some(run.exposure.as_ref()?.dose?.mean)),
    ("risk_percent", "Risk per person, %", |run| ratio(100.0 * run.exposure.as_ref()?.risk?.mean, 1.0)),
    ("speed_m_per_s", "Mean speed, m/s", |run| run.circulation.as_ref()?.mean_speed_m_per_s),
    ("outbursts", "Outbursts", |run| {
        run.circulation.as_ref()?.watched_state.as_ref().map(|_| run.outbursts.len() as f64)
    }),
];

impl Variant {
    /// Sums up a variant's `runs`.
    /// `first` holds the first variant's runs to compare with, and is empty for the first variant itself.
    /// `measured` has each measure's path, with its values in those two lists of runs.
    fn new(sweep: Sweep, runs: &[&Summary], first: &[&Summary], measured: &[(&str, [Values<'_>; 2])]) -> Self {
        let observed = |run: &&Summary| Observed {
            value: run.evacuation_time_s.unwrap_or(run.simulated_s),
            is_final: run.status == Status::Complete,
        };
        // A run with no evacuation in it is meant to end at its time limit.
        let evacuations = runs.iter().filter(|run| run.evacuation_time_s.is_some() || !run.is_finished());
        let (times, seeds) = (Vec::from_iter(evacuations.map(observed)), runs.len() as u32);
        let difference = |of: fn(&Summary) -> Option<f64>| {
            let pairs = runs.iter().zip(first).map(|(own, first)| Some(of(own)? - of(first)?));
            Estimate::of(pairs.collect::<Option<Vec<_>>>()?.into_iter())
        };
        // Figures such as the dose are given only if no run stalled and all ended in the same way. A study of exposure
        // may be meant to end at its time limit, but a dose is no result if a stall cut it short, or if the time limit
        // did so for only some seeds.
        let end_alike =
            |runs: &[&Summary]| runs.iter().all(|run| run.status == runs[0].status && run.status != Status::Stalled);
        let outcome = |(key, _, of): Figure| {
            let estimate = Estimate::of(runs.iter().filter_map(|run| of(run))).filter(|_| end_alike(runs))?;
            Some((key, Outcome { estimate, difference: difference(of).filter(|_| end_alike(&[runs, first].concat())) }))
        };
        // A measure is given only if every run has it and none was cut short, since the worst waits would be missing.
        let measure = |&(path, [own, of_first]): &(&str, [Values<'_>; 2])| {
            let whole = |values: Values<'_>, runs: &[&Summary]| {
                values.iter().copied().collect::<Option<Vec<_>>>().filter(|_| runs.iter().all(|run| run.is_finished()))
            };
            let (own, of_first) = (whole(own, runs)?, whole(of_first, first).unwrap_or_default());
            let difference = Estimate::of(own.iter().zip(of_first).map(|(own, of_first)| own - of_first));
            Some((path.into(), Outcome { estimate: Estimate::of(own.into_iter())?, difference }))
        };
        let evacuation_time_s = Estimate::of_final(&times);
        let seeds_needed = evacuation_time_s.as_ref().map(Estimate::seeds_needed);
        let zones = Clearances::all(runs.iter().copied(), |run| {
            run.zones.iter().map(|(name, zone)| (name, zone.clearance())).collect()
        });
        let floors = Clearances::all(runs.iter().copied(), |run| {
            run.floors.iter().map(|(name, floor)| (name, *floor)).collect()
        });
        let rooms = Clearances::all(runs.iter().copied(), |run| {
            run.rooms.iter().map(|(name, room)| (name, room.clearance)).collect()
        });
        Self {
            sweep,
            seeds,
            unfinished: times.iter().filter(|time| !time.is_final).count() as u32,
            evacuation_time_s,
            evacuation_bounds_s: Bracket::of(&times).filter(|_| runs[0].operation.is_none()),
            difference_s: difference(|run| run.evacuation_time_s),
            seeds_needed,
            enough_seeds: seeds_needed.is_some_and(|needed| needed <= seeds),
            fire: FireOutcome::of(runs.iter().filter_map(|run| run.fire.as_ref())),
            verdict: runs.iter().filter_map(|run| run.verdict()).max(),
            zones,
            floors,
            rooms,
            outcomes: OUTCOMES.into_iter().filter_map(outcome).collect(),
            measures: measured.iter().filter_map(measure).collect(),
        }
    }

    /// The variant's swept values, as in "doors.east.width=1.2". Empty without a sweep.
    pub fn label(&self) -> String {
        label(&self.sweep)
    }

    /// Its name in tables and charts: only its swept values, since all variants have the same keys.
    pub fn name(&self) -> String {
        let values = Vec::from_iter(self.sweep.values().map(shown)).join(", ");
        if values.is_empty() { "all seeds".into() } else { values }
    }

    /// The label of each zone, floor and room, as in "zone foyer", with its clearance times and verdict.
    pub fn clearances(&self) -> impl Iterator<Item = (String, &Clearances)> {
        let kinds = [("zone", &self.zones), ("floor", &self.floors), ("room", &self.rooms)];
        kinds
            .into_iter()
            .flat_map(|(kind, all)| in_natural_order(all).map(move |(name, one)| (format!("{kind} {name}"), one)))
    }

    /// Whether there were enough seeds, in a few words.
    pub fn verdict(&self) -> String {
        match self.seeds_needed {
            _ if self.unfinished > 0 => format!("{} of {} runs unfinished", self.unfinished, self.seeds),
            Some(needed) if !self.enough_seeds => format!("too few seeds: take {needed}"),
            None => "no evacuation".into(),
            _ => "enough seeds".into(),
        }
    }
}

/// The least margin of the fire and of any zone, floor or room, in s. A fire that is undecided has none.
fn least_margin_s(run: &Summary) -> Option<f64> {
    let fire = run
        .fire
        .as_ref()
        .filter(|fire| fire.verdict != Timeliness::Undecided)
        .and_then(|fire| fire.least_margin.as_ref());
    run.clearances().filter_map(|(_, one)| one.margin_s).chain(fire.map(|least| least.margin_s)).reduce(f64::min)
}

pub fn label(sweep: &Sweep) -> String {
    Vec::from_iter(sweep.iter().map(|(key, value)| format!("{key}={}", shown(value)))).join(", ")
}

/// The swept values as cells of `runs.csv`.
pub fn sweep_cells(sweep: &Sweep) -> Vec<String> {
    sweep.values().map(|value| value.as_str().map_or_else(|| value.to_string(), as_text)).collect()
}

pub fn shown(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

impl EnsembleSummary {
    /// `asked` has the paths of measures that are wanted besides the usual ones.
    pub(crate) fn new(runs: Vec<EnsembleRun>, seeds: u32, asked: &[String]) -> Self {
        let (seeds, summaries) = (seeds as usize, Vec::from_iter(runs.iter().map(|run| &run.summary)));
        let usual = summaries.iter().step_by(seeds).flat_map(|run| yardsticks::usual(run));
        let paths = Vec::from_iter(BTreeSet::from_iter(usual.chain(asked.iter().cloned())));
        let mut values = vec![Vec::new(); paths.len()];
        for tree in summaries.iter().filter(|_| !paths.is_empty()).map(|run| yardsticks::tree_of(run)) {
            paths.iter().zip(&mut values).for_each(|(path, own)| own.push(yardsticks::number_at(&tree, path)));
        }
        let variant = |start: usize| {
            let (own, first) = (start..start + seeds, 0..seeds.min(start));
            let measured =
                paths.iter().zip(&values).map(|(path, all)| (path.as_str(), [&all[own.clone()], &all[first.clone()]]));
            Variant::new(
                runs[start].sweep.clone(),
                &summaries[own.clone()],
                &summaries[first.clone()],
                &Vec::from_iter(measured),
            )
        };
        let variants = (0..runs.len()).step_by(seeds).map(variant).collect();
        let unknown =
            paths.iter().zip(&values).filter(|(_, values)| values.iter().all(Option::is_none)).map(|(path, _)| {
                format!(
                    "No run has the measure {}: {}",
                    excerpt(path),
                    yardsticks::advice(&yardsticks::tree_of(summaries[0]), path)
                )
            });
        Self { first: runs[0].summary.clone(), variants, unknown_measures: unknown.collect(), runs }
    }

    /// The path and the title of each measure that any variant has, in the order for a table.
    pub fn measures(&self) -> Vec<(&str, String)> {
        let paths = BTreeSet::from_iter(self.variants.iter().flat_map(|variant| variant.measures.keys()));
        let mut headed = Vec::from_iter(paths.into_iter().map(|path| (yardsticks::heading(path), path.as_str())));
        headed.sort();
        headed.into_iter().map(|((_, title), path)| (path, title)).collect()
    }

    /// For each variant after the first, a sentence on whether it is better than that one. It goes by the evacuation time and
    /// the usual measures, and by the differences whose interval excludes zero and that come to over a twentieth.
    pub fn rankings(&self) -> Vec<String> {
        const TELLING_SHARE: f64 = 0.05;
        let ranking = |variant: &Variant| {
            let usual = variant
                .measures
                .iter()
                .filter(|(path, _)| yardsticks::is_usual(path))
                .map(|(_, own)| (own.estimate, own.difference));
            let all = usual.chain(variant.evacuation_time_s.map(|time| (time, variant.difference_s)));
            let all = Vec::from_iter(all.filter_map(|(own, difference)| {
                Some((own.spread.mean, difference?.spread.mean, difference?.mean_interval?))
            }));
            let telling = all
                .iter()
                .filter(|(own, by, [low, high])| low * high > 0.0 && by.abs() > TELLING_SHARE * own.max(own - by));
            let (lower, higher): (Vec<&_>, Vec<&_>) = telling.partition(|(_, by, _)| *by < 0.0);
            let ([own, first], count) =
                ([variant, &self.variants[0]].map(|variant| excerpt(&variant.name())), all.len());
            (count > 0).then(|| match (lower.len(), higher.len()) {
                (0, 0) => format!("{own} and {first} do not clearly differ"),
                (lower, 0) => {
                    format!("{own} is better than {first}: clearly in {lower} of {count} measures, and worse in none")
                }
                (0, higher) => {
                    format!("{first} is better than {own}: clearly in {higher} of {count} measures, and worse in none")
                }
                (lower, higher) => {
                    format!("{own} is better than {first} in {lower} of {count} measures, and worse in {higher}")
                }
            })
        };
        self.variants[1..].iter().filter_map(ranking).collect()
    }

    /// One sentence on how the runs ended.
    pub fn headline(&self) -> String {
        let ends =
            [(Status::Complete, "complete"), (Status::TimeLimit, "at the time limit"), (Status::Stalled, "stalled")];
        let counts =
            ends.map(|(status, words)| (self.runs.iter().filter(|run| run.summary.status == status).count(), words));
        let counts = counts.iter().filter(|(count, _)| *count > 0).map(|(count, words)| format!("{count} {words}"));
        let runs = if self.runs.len() == 1 { "1 run".into() } else { format!("{} runs", self.runs.len()) };
        let is_late = |run: &&EnsembleRun| run.summary.verdict() == Some(Timeliness::TooLate);
        let late = Some(self.runs.iter().filter(is_late).count()).filter(|&late| late > 0);
        let late = late.map_or(String::new(), |late| format!("; too late in {late}"));
        let is_open =
            |variant: &Variant| variant.fire.as_ref().is_some_and(|fire| fire.verdict == Timeliness::Undecided);
        let open = if self.variants.iter().any(is_open) { "; not shown to be safe from the fire" } else { "" };
        format!("{runs}: {}{late}{open}", Vec::from_iter(counts).join(", "))
    }

    pub(crate) fn write_table(&self, path: &Path) -> Result<()> {
        let keys: Vec<_> = self.runs[0].sweep.keys().map(|key| as_text(key)).collect();
        let is_known = |(key, ..): &&Figure| self.variants.iter().any(|variant| variant.outcomes.contains_key(key));
        let outcomes: Vec<_> = OUTCOMES.iter().filter(is_known).collect();
        let has_margins = self.variants.iter().any(|variant| variant.verdict.is_some());
        let paths = Vec::from_iter(self.measures().into_iter().map(|(path, _)| path));
        let headings = Vec::from_iter(paths.iter().map(|path| as_text(path)));
        let rows = self.runs.iter().map(|EnsembleRun { sweep, summary: run }| {
            let tree = (!paths.is_empty()).then(|| yardsticks::tree_of(run));
            let (travel_s, jam_s) = (
                run.travel.time_s.filter(|_| run.status == Status::Complete).map(|time| time.mean),
                run.jams.first().map(|jam| jam.duration_s),
            );
            let end = (run.seed, run.status, run.evacuation_time_s, run.simulated_s);
            (
                end,
                run.people.entered,
                run.people.left,
                travel_s,
                jam_s,
                Vec::from_iter(has_margins.then(|| least_margin_s(run))),
                Vec::from_iter(outcomes.iter().map(|(.., of)| of(run))),
                Vec::from_iter(paths.iter().map(|path| yardsticks::number_at(tree.as_ref()?, path))),
                sweep_cells(sweep),
            )
        });
        let columns = COLUMNS
            .into_iter()
            .chain(has_margins.then_some("least_margin_s"))
            .chain(outcomes.iter().map(|(key, ..)| *key));
        write(path, &Vec::from_iter(columns.chain(headings.iter().chain(&keys).map(String::as_str))), rows)
    }
}
