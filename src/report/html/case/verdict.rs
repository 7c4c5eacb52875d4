//! One verdict for all floors, variants and seeds, and its grounds.

use super::super::{Fact, Table, figure};
use crate::engine::Status;
use crate::error::{excerpt, rounded};
use crate::measures::estimate::SEEDS_FOR_P95;
use crate::report::{EnsembleSummary, FireOutcome, LeastMargin, Timeliness, Variant, in_natural_order};
use crate::scenario::Hazard;
use crate::scene::World;

fn unfinished(all: &EnsembleSummary) -> usize {
    all.runs.iter().filter(|run| run.summary.status != Status::Complete).count()
}

/// The least margin of the fire or of any available time, in s and as text, and where it is.
fn least_margin(EnsembleSummary { variants, .. }: &EnsembleSummary) -> Option<(f64, String, String)> {
    let all = variants.iter().flat_map(|variant| {
        let fire = variant.fire.iter().filter_map(|fire| fire.least_margin.as_ref());
        let fire = fire.map(|least| (least.margin_s, least.shown(), format!("at {}", least.place)));
        let given = variant
            .clearances()
            .filter_map(|(place, one)| Some((one.available_time_s? - one.longest_s(), excerpt(&place))))
            .map(|(margin_s, place)| (margin_s, format!("{margin_s:.1} s"), place));
        let whose = if variants.len() > 1 { format!(", with {}", excerpt(&variant.label())) } else { String::new() };
        fire.chain(given).map(move |(margin_s, shown, place)| (margin_s, shown, place + &whose))
    });
    all.min_by(|a, b| a.0.total_cmp(&b.0))
}

fn worst(all: &EnsembleSummary) -> Option<Timeliness> {
    all.variants.iter().filter_map(|variant| variant.verdict).max()
}

/// The verdict in a sentence, and whether it is bad news.
pub fn headline(all: &EnsembleSummary) -> (String, bool) {
    let (count, unfinished, floors) = (all.runs.len(), unfinished(all), all.first.floors.len());
    let runs = if count == 1 { "the one run".into() } else { format!("all {count} runs") };
    let some = |some: usize| if count == 1 { runs.clone() } else { format!("{some} of {count} runs") };
    let everywhere = if floors > 1 { format!(", on all {floors} floors") } else { String::new() };
    let late = all.runs.iter().filter(|run| run.summary.verdict() == Some(Timeliness::TooLate)).count();
    let is_all_judged =
        all.variants.iter().all(|one| one.fire.is_some() || one.floors.values().all(|floor| floor.verdict.is_some()));
    let sentence = match worst(all) {
        Some(Timeliness::TooLate) => format!("TOO LATE: the criteria are not met in {}.", some(late)),
        _ if unfinished > 0 => format!("NOT SHOWN TO BE SAFE: not everyone reaches safety in {}.", some(unfinished)),
        Some(Timeliness::Undecided) => "NOT SHOWN TO BE SAFE: the criteria cannot be judged everywhere.".into(),
        Some(Timeliness::InTime) if !is_all_judged => {
            format!("In time where judged: only some places have an available time, and each is met in {runs}.")
        }
        Some(Timeliness::InTime) => format!("In time: every criterion is met in {runs}{everywhere}."),
        None => {
            format!("No verdict: the scenario has no fire and no available time. The evacuation is complete in {runs}.")
        }
    };
    (sentence, unfinished > 0 || worst(all) > Some(Timeliness::InTime))
}

pub fn facts(all: &EnsembleSummary) -> Vec<Fact> {
    let (runs, first, seeds) = (|| all.runs.iter().map(|run| &run.summary), &all.first, all.variants[0].seeds);
    let longest_s = runs().map(|run| run.evacuation_time_s.unwrap_or(run.simulated_s)).fold(0.0, f64::max);
    let mean_s =
        all.variants[0].evacuation_time_s.filter(|_| seeds > 1 && all.variants.len() == 1).map(|time| time.spread.mean);
    let longest = all.runs.iter().position(|run| run.summary.evacuation_time_s == Some(longest_s));
    let whose = longest.filter(|_| all.variants.len() > 1).map(|run| all.variants[run / seeds as usize].label());
    let (value, detail) = match (unfinished(all), mean_s) {
        (0, _) if runs().any(|run| run.fire.as_ref().is_some_and(|fire| fire.fallen > 0)) => {
            ("Not reached".into(), "people fall".into())
        }
        (0, None) if whose.is_some() => {
            (format!("{longest_s:.1} s"), format!("the longest, with {}", excerpt(&whose.unwrap_or_default())))
        }
        (0, Some(mean_s)) => (format!("{longest_s:.1} s"), format!("the longest; mean {mean_s:.1} s")),
        (0, None) => (format!("{longest_s:.1} s"), "until the last person is safe".into()),
        _ => ("Not reached".into(), format!("over {longest_s:.1} s")),
    };
    let margin = match (worst(all), least_margin(all)) {
        (None, _) => None,
        (_, Some((margin_s, shown, place))) if margin_s < 0.0 => Some((shown, place)),
        (Some(Timeliness::Undecided), _) => Some(("Not known".into(), String::new())),
        (_, Some((_, shown, place))) => Some((shown, place)),
        (_, None) => Some(("Unlimited".into(), "nobody is on ground that becomes untenable".into())),
    };
    let counts = [
        (runs().filter_map(|run| run.helped).max(), "helped"),
        (runs().map(|run| run.sheltered()).max(), "left in refuges"),
    ];
    let counts = counts
        .into_iter()
        .filter_map(|(count, words)| Some(format!("up to {} {words}", count.filter(|&count| count > 0)?)));
    let confidence = match seeds {
        1 => "other seeds give other times".into(),
        _ if (seeds as usize) < SEEDS_FOR_P95 => "too few to bound the 95th percentile".into(),
        _ => "the worst bounds the 95th percentile, with 95 % confidence".into(),
    };
    let facts = [
        Some(Fact { label: "Required time", value, detail }),
        margin.map(|(value, detail)| Fact { label: "Least margin", value, detail }),
        Some(Fact {
            label: "People",
            value: first.people.entered.to_string(),
            detail: Vec::from_iter(counts).join(", "),
        }),
        Some(Fact {
            label: if all.variants.len() > 1 { "Seeds of each variant" } else { "Seeds" },
            value: seeds.to_string(),
            detail: confidence,
        }),
    ];
    facts.into_iter().flatten().collect()
}

/// What the first page must say beside the verdict.
pub fn findings(world: &World, all: &EnsembleSummary) -> Vec<String> {
    let (runs, fire) = (
        || all.runs.iter().map(|run| &run.summary),
        FireOutcome::of(all.runs.iter().filter_map(|run| run.summary.fire.as_ref())),
    );
    let most = |of: fn(&crate::report::FireSummary) -> f64| {
        runs().filter_map(|run| run.fire.as_ref().map(of)).fold(0.0, f64::max)
    };
    let [failing_m2, over_limits, fallen] =
        [most(|run| run.failing_m2), most(|run| run.over_limits.into()), most(|run| run.fallen.into())];
    let late = all.first.clearances().filter(|(_, one)| all.runs.len() == 1 && one.verdict > Some(Timeliness::InTime));
    let (late, sheltered) =
        (Vec::from_iter(late.map(|(place, _)| place)), runs().map(|run| run.sheltered()).max().unwrap_or(0));
    let until_s = world.spec.refuges.iter().map(|refuge| refuge.until_s).fold(f64::INFINITY, f64::min);
    let judged =
        if fire.is_some() { format!(" The air there is judged until {} s.", rounded(until_s)) } else { String::new() };
    let dropped = world.spec.fire.as_ref().map(|keys| keys.limits.dropped()).filter(|all| !all.is_empty());
    let findings = [
        dropped.map(|all| format!("Not assessed, since the scenario drops their limits: {}.", all.join(", "))),
        (!late.is_empty()).then(|| format!("{}: {}.", super::NOT_CLEAR, excerpt(&late.join(", ")))),
        (all.runs.len() == 1 && unfinished(all) > 0).then(|| format!("{}.", all.first.headline())),
        (failing_m2 > 0.0)
            .then(|| format!("People are on up to {failing_m2:.1} m² of ground after it has become untenable.")),
        (over_limits > 0.0).then(|| format!("People who pass a limit on doses: up to {over_limits}.")),
        (fallen > 0.0).then(|| format!("People who fall: up to {fallen}.")),
        (sheltered > 0)
            .then(|| format!("People who are left in refuges, and must be rescued: up to {sheltered}.{judged}")),
    ];
    let doubts = fire.into_iter().flat_map(|fire| fire.doubts).map(|doubt| format!("Not shown to be safe: {doubt}."));
    findings.into_iter().flatten().chain(doubts).collect()
}

pub fn seeds_advice(all: &EnsembleSummary) -> Option<String> {
    let needed =
        all.variants.iter().filter(|variant| !variant.enough_seeds).filter_map(|variant| variant.seeds_needed).max();
    needed
        .filter(|_| all.runs.len() > 1)
        .map(|needed| format!("Take {needed} seeds to know the mean evacuation time within 2 %."))
}

/// A hazard's name as the limits have it.
fn criterion(hazard: &str) -> &str {
    if hazard == Hazard::Extinction.name() { "visibility" } else { hazard }
}

/// The coordinates of a least margin, without its floor.
pub fn spot(LeastMargin { place, .. }: &LeastMargin) -> &str {
    place.split_inclusive(')').next().unwrap_or(place)
}

pub fn tables(world: &World, all: &EnsembleSummary) -> impl Iterator<Item = Table> {
    let whose = |variant: &Variant, what: &str| {
        if all.variants.len() > 1 { format!("{}: {what}", variant.name()) } else { what.into() }
    };
    let fires = || all.variants.iter().filter_map(|variant| Some((variant, variant.fire.as_ref()?)));
    let criteria = fires().flat_map(|(variant, fire)| {
        let [toxic_limit, heat_limit, irritants_limit] = fire.dose_limits;
        let judge = |is_failed: bool| {
            if is_failed {
                "NOT MET"
            } else if fire.doubts.is_empty() {
                "met"
            } else {
                "NOT SHOWN"
            }
            .to_string()
        };
        let margin_s = fire.least_margin.as_ref().map(|least| least.margin_s);
        let ground = vec![
            whose(variant, "Least margin, s"),
            "at least 0".into(),
            figure(margin_s, 1),
            judge(margin_s.is_some_and(|margin_s| margin_s < 0.0)),
        ];
        let doses = [
            ("Highest toxic dose", toxic_limit, fire.toxic_dose),
            ("Highest heat dose", heat_limit, fire.heat_dose),
            ("Most irritants", irritants_limit.filter(|_| fire.irritants.is_some()), fire.irritants),
        ];
        let doses = doses.into_iter().filter_map(move |(what, limit, dose)| {
            let is_failed = dose > limit;
            let is_slight = dose.is_some_and(|dose| dose > 0.0 && dose < 0.001);
            let shown = if is_slight { "under 0.001".into() } else { figure(dose, 3) };
            Some(vec![whose(variant, what), format!("at most {}", limit?), shown, judge(is_failed)])
        });
        [ground].into_iter().chain(doses)
    });
    let floors = fires().flat_map(|(variant, fire)| {
        world.site.floors.iter().map(move |floor| {
            let cells = fire.floors.get(&floor.name).map_or(
                vec!["–".into(); 5],
                |least @ LeastMargin { margin_s, available_s, required_s, hazard, .. }| {
                    [
                        vec![spot(least).into(), criterion(hazard).into()],
                        [available_s, required_s, margin_s].map(|&time_s| figure(time_s, 1)).into(),
                    ]
                    .concat()
                },
            );
            [vec![whose(variant, &floor.name)], cells].concat()
        })
    });
    let refuges =
        all.variants.iter().zip(all.runs.chunks(all.variants[0].seeds as usize)).flat_map(|(variant, runs)| {
            in_natural_order(&runs[0].summary.refuges).map(move |(name, refuge)| {
                let own = || runs.iter().filter_map(|run| run.summary.refuges.get(name));
                let counts = [own().map(|one| one.count + one.fetched).max(), own().map(|one| one.count).max()]
                    .map(|count| count.unwrap_or(0).to_string());
                let last = figure(own().filter_map(|one| one.last_s).reduce(f64::max), 1);
                [&[whose(variant, name), refuge.capacity.to_string()][..], &counts, &[last]].concat()
            })
        });
    let note = "A margin is the time at which a place becomes untenable, less the last time at which anyone is there. A floor has none \
                if nobody uses ground on it that does. So the last to leave may be later than these times, on ground that stays tenable.";
    let tables = [
        Table::schedule("The fire's criteria", &["Criterion", "Limit", "Worst of all seeds", "Verdict"], criteria),
        Table::schedule(
            "The least margin on each floor",
            &["Floor", "Place, m", "Limit passed", "Available, s", "Required, s", "Margin, s"],
            floors,
        )
        .map(|table| table.noting(note)),
        Table::schedule(
            "Refuges, at the most of any seed",
            &["Refuge", "Capacity", "People who come", "Left at the end", "Last to come, s"],
            refuges,
        ),
    ];
    tables.into_iter().flatten()
}
