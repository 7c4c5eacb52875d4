//! The report of a run.

use super::sections::{crossings, crowding_facts, shared_sections};
use super::{Fact, Page, Section, Table, behaviour, figure, operation};
use crate::engine::{Scene, Status};
use crate::error::{Fault, excerpt};
use crate::measures::Spread;
use crate::report::clearance::{FloorSummary, Timeliness};
use crate::report::results::{Pictures, Results};
use crate::report::summary::Summary;
use crate::report::{Circulation, in_natural_order};
use crate::scenario::Manner;

/// The most characters of the scenario's name that the title shows.
const LONGEST_TITLE: usize = 300;
/// The most characters of the scenario's text that the report shows.
const LONGEST_LISTING: usize = 20_000;
const MOST_WARNINGS: usize = 5;
/// The most stuck people that the table lists. The overview picture marks them all.
const MOST_STUCK: usize = 8;

pub const ONE_SEED: &str =
    "This is one run with one seed, and other seeds give other times. The flag --seeds shows how far they scatter.";

pub const VERDICT: &str = "Against the available time";
pub const MARGINS: &str = "Time to clear";
pub const BY_HAND: &str = "By hand: the hydraulic method";
pub const NOT_CLEAR: &str = "Not clear within the available time";

pub fn run_page(scene: &Scene, summary: &Summary, results: &Results<'_>, pictures: &Pictures) -> Page {
    let mut sections = shared_sections(results, pictures);
    let stuck = summary
        .stalled
        .iter()
        .take(MOST_STUCK)
        .map(|stuck| vec![format!("Person {}", stuck.id), stuck.place(), stuck.cause.to_string()]);
    let left_out = summary.stalled.len().saturating_sub(MOST_STUCK);
    let stuck = Table::new("Who is stuck", &["Who", "Place, m", "Why"], stuck).map(|table| table.leaving_out(left_out));
    sections[0].tables.splice(..0, stuck.into_iter().chain(margins(summary)));
    sections[0].tables.extend(by_hand(summary));
    let first = usize::from(!summary.stalled.is_empty());
    sections[0].tables.splice(first..first, operation::tables(summary));
    sections[2].tables.splice(..0, behaviour::tables(summary).chain(fixtures(summary)));
    if let Some(states) = &results.measures.behaviour.states {
        sections.insert(1, behaviour::states(summary, states));
    }
    sections.push(inputs(scene, summary, results));
    let answers = match (&summary.operation, &summary.circulation) {
        (Some(all), _) => operation::facts(summary, all),
        (None, Some(all)) => vec![circulation(all)],
        (None, None) => vec![evacuation(summary)],
    };
    Page {
        title: if scene.name.is_empty() {
            "Crowd simulation".into()
        } else {
            scene.name.chars().take(LONGEST_TITLE).collect()
        },
        headline: results.headline.clone(),
        title_page: None,
        is_alarming: !summary.is_finished() && !scene.is_endless()
            || summary.status == Status::Stalled
            || summary.verdict() > Some(Timeliness::InTime),
        facts: answers.into_iter().chain([population(summary)]).chain(crowding_facts(results)).collect(),
        cautions: cautions(scene, summary),
        sections,
    }
}

/// The zones and floors that are not clear in time.
fn failing(summary: &Summary) -> impl Iterator<Item = String> {
    summary.clearances().filter(|(_, one)| one.verdict > Some(Timeliness::InTime)).map(|(place, _)| place)
}

/// The table of clearance times against available times, with the worst first.
/// On a site with several floors it also lists the floors that have no available time.
fn margins(summary: &Summary) -> Option<Table> {
    let is_listed = |(place, one): &(String, FloorSummary)| {
        one.verdict.is_some() || (summary.floors.len() > 1 && place.starts_with("floor "))
    };
    let mut listed = Vec::from_iter(summary.clearances().filter(is_listed));
    let badness = |one: &FloorSummary| (one.verdict, one.margin_s.map(|margin_s| -margin_s), one.clearance_time_s);
    listed.sort_by(|a, b| badness(&b.1).partial_cmp(&badness(&a.1)).expect("times are finite"));
    let rows = listed.into_iter().map(|(place, one)| {
        vec![
            place,
            cleared(one),
            figure(one.available_time_s, 1),
            figure(one.margin_s, 1),
            one.verdict.map_or("–".into(), |verdict| verdict.to_string()),
        ]
    });
    Table::new(MARGINS, &["Place", "Clear at, s", "Available, s", "Margin, s", "With this seed"], rows)
}

fn by_hand(summary: &Summary) -> Option<Table> {
    let all = summary.hand_calculation.as_ref()?;
    let elements = all.elements.iter().map(|one| {
        let times = [one.first_s, f64::from(one.people) / one.flow_per_s, one.onward_s, one.time_s]
            .map(|time_s| figure(time_s, 1));
        [&[one.name.clone(), figure(one.width_m, 2), figure(one.flow_per_s, 2), one.people.to_string()][..], &times]
            .concat()
    });
    let walk = [vec!["the longest walk".into()], vec!["–".into(); 6], vec![figure(all.free_walk_s, 1)]].concat();
    let columns =
        ["Element", "Clear width, m", "Flow, per s", "People", "Start, s", "Passage, s", "Onward, s", "Total, s"];
    let note = format!(
        "By hand {:.1} s, governed by {}; simulated {} s, with seed {}. An element's total is when its flow can start and not run dry, plus its \
         people over its flow, plus the first one's way on from it. The flow is the SFPE's 1.3 per s for each metre of clear width less \
         0.3 m, and less on stairs. The longest walk is the latest end of anyone's way at 1.19 m/s, with no queue. The method knows \
         nothing of lifts, services, helpers or smoke.",
        all.time_s,
        excerpt(&all.governing),
        figure(summary.evacuation_time_s, 1),
        summary.seed
    );
    Table::new(BY_HAND, &columns, elements.chain([walk])).map(|table| table.noting(note))
}

fn cleared(one: FloorSummary) -> String {
    if one.occupied { "still occupied".into() } else { figure(one.clearance_time_s, 1) }
}

fn fixtures(summary: &Summary) -> impl Iterator<Item = Table> {
    let lifts = in_natural_order(&summary.lifts).map(|(name, lift)| {
        [&[name.clone()][..], &[lift.count, lift.trips, lift.peak_load].map(|count| count.to_string())].concat()
    });
    let services = in_natural_order(&summary.services).map(|(name, service)| {
        let waits =
            service.wait_s.as_ref().map_or([None; 4], |wait| [wait.mean, wait.median, wait.p95, wait.max].map(Some));
        [&[name.clone(), service.count.to_string()][..], &waits.map(|wait| figure(wait, 1))].concat()
    });
    let mut rooms = Vec::from_iter(in_natural_order(&summary.rooms));
    rooms.sort_by(|a, b| b.1.clearance.lateness_s().total_cmp(&a.1.clearance.lateness_s()));
    let rooms = rooms.into_iter().map(|(name, room)| {
        let (purpose, people) = (room.purpose.clone().unwrap_or("–".into()), room.people.to_string());
        vec![name.clone(), room.floor.clone(), purpose, figure(room.area_m2, 1), people, cleared(room.clearance)]
    });
    let tables = [
        Table::new("Rooms", &["Room", "Floor", "Use", "Area, m²", "Occupants", "Clear at, s"], rooms),
        crossings("Stairs, ramps and escalators", ["Name", "Up", "Down"], summary.stairs.clone()),
        Table::new("Lifts", &["Lift", "People", "Trips", "Most at once"], lifts),
        crossings("Doors", ["Door", "Passages forward", "Passages back"], summary.doors.clone()),
        Table::new(
            "Services",
            &["Service", "Served", "Mean wait, s", "Median", "95th percentile", "Longest"],
            services,
        ),
    ];
    tables.into_iter().flatten()
}

fn evacuation(summary: &Summary) -> Fact {
    let (value, detail) = match summary.evacuation_time_s {
        Some(time_s) if time_s >= 60.0 => {
            (format!("{time_s:.1} s"), format!("{} min {} s", time_s.round() as u64 / 60, time_s.round() as u64 % 60))
        }
        Some(time_s) => (format!("{time_s:.1} s"), "until the last person left".into()),
        None => ("Not reached".into(), format!("{} inside after {:.1} s", summary.people.present, summary.simulated_s)),
    };
    Fact { label: "Evacuation time", value, detail }
}

/// The mean speed and density, which replace the evacuation time in a scene where nobody leaves.
fn circulation(Circulation { mean_speed_m_per_s, density_per_m2, alignment, .. }: &Circulation) -> Fact {
    Fact {
        label: "Mean speed",
        value: format!("{} m/s", figure(*mean_speed_m_per_s, 2)),
        detail: format!(
            "at {} per m², with an alignment of {} at the end",
            figure(*density_per_m2, 2),
            figure(*alignment, 2)
        ),
    }
}

fn population(summary: &Summary) -> Fact {
    let names: Vec<_> = summary.profiles.keys().map(String::as_str).collect();
    let label = if names.len() == 1 { "profile" } else { "profiles" };
    Fact {
        label: "People",
        value: summary.people.entered.to_string(),
        detail: excerpt(&format!("{label} {}", names.join(", "))),
    }
}

fn cautions(scene: &Scene, summary: &Summary) -> Vec<String> {
    let mut cautions = Vec::new();
    let used = scene.spec.profiles.iter().filter(|profile| summary.profiles.contains_key(&profile.name));
    let attentive: Vec<_> =
        used.filter(|profile| profile.manner != Manner::Cautious).map(|profile| profile.name.as_str()).collect();
    let advice = "A safety case should use the profile “design”, the cautious population of the codes.";
    if attentive == ["adults"] {
        cautions.push(format!(
            "The profile “adults” stands for fit and attentive people, as in laboratory experiments. {advice}"
        ));
    } else if !attentive.is_empty() {
        let names = excerpt(&attentive.join(", "));
        cautions.push(format!(
            "These profiles keep as close as the fit and attentive “adults” of laboratory experiments, or closer: {names}. {advice}"
        ));
    }
    cautions.extend(Summary::uncalibrated([summary]));
    cautions.extend(summary.operation.as_ref().and_then(operation::caution));
    cautions.extend(summary.exposure.as_ref().map(|_| behaviour::NO_PREDICTION.into()));
    let late = Vec::from_iter(failing(summary));
    if !late.is_empty() {
        cautions.insert(0, format!("{NOT_CLEAR}: {}.", excerpt(&late.join(", "))));
    }
    cautions.extend(scenario_cautions(scene.warnings()));
    cautions.push(ONE_SEED.into());
    cautions
}

pub const WARNING: &str = "Warning about the scenario";

pub(super) fn scenario_cautions(warnings: &[Fault]) -> impl Iterator<Item = String> {
    let caution = |warning: &Fault| format!("{WARNING}: {} ({}).", warning.problem, warning.remedy);
    warnings.iter().take(MOST_WARNINGS).map(caution)
}

pub fn listing(scenario: &str) -> String {
    let mut listing = scenario.lines().collect::<Vec<_>>().join("\n");
    if let Some((end, _)) = listing.char_indices().nth(LONGEST_LISTING) {
        listing.replace_range(end.., "\n(The rest is left out.)");
    }
    listing
}

fn inputs(scene: &Scene, summary: &Summary, results: &Results<'_>) -> Section {
    let variant = summary.variant.as_ref().map_or(String::new(), |variant| format!(" ({variant})"));
    let run = [
        ("Scenario", scene.place.source.to_string()),
        ("Version", format!("Throng {}", summary.version)),
        ("Model", format!("{}{variant}, time step {} s", summary.model, summary.time_step_s)),
        ("Seed", summary.seed.to_string()),
        ("Walkable area", format!("{:.0} m²", scene.area_m2())),
        ("Device", summary.device.clone()),
        ("SHA-256 of the inputs", summary.inputs_sha256.clone()),
    ];
    let overrides = scene.provenance.texts[1..].iter().map(|text| ("Override", excerpt(text)));
    let run = Table::new(
        "Run",
        &[],
        run.into_iter()
            .chain(summary.credit.clone().map(|credit| ("Map", credit)))
            .chain(overrides)
            .map(|(name, value)| vec![name.into(), value]),
    );
    let models = in_natural_order(&summary.crowd_models)
        .map(|(crowd, names)| vec![crowd.clone(), excerpt(&names.join(", led by "))]);
    let models = Table::new("Models", &["Crowd", "Model"], models);
    let mut speeds = vec![Vec::new(); scene.spec.profiles.len()];
    results
        .measures
        .journeys
        .iter()
        .for_each(|journey| speeds[journey.profile as usize].push(journey.free_speed_m_per_s.into()));
    let profiles = scene.spec.profiles.iter().zip(speeds).filter_map(|(profile, speeds)| {
        let Spread { count, mean, .. } = Spread::of(speeds.into_iter())?;
        let manner = format!("{:?}", profile.manner).to_lowercase();
        Some(vec![profile.name.clone(), count.to_string(), figure(mean, 2), manner])
    });
    let profiles = Table::new("Profiles", &["Profile", "People", "Mean free speed, m/s", "Manner"], profiles);
    let listing = listing(&scene.provenance.texts[0]);
    Section {
        title: "Inputs",
        tables: run.into_iter().chain(models).chain(profiles).collect(),
        listings: vec![listing],
        ..Section::default()
    }
}
